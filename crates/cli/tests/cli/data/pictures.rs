//! Pictures in, and PNG out.

use super::{holding, load, loaded};
use crate::content::public;
use crate::support::{ENGINES, Shader};
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// No multiple of a workgroup, and larger than any default.
fn photograph() -> RgbImage {
    RgbImage::from_fn(203, 37, |x, y| {
        Rgb([x as u8, (7 * y) as u8, if (x / 3 + y / 5) % 2 == 0 { 250 } else { 5 }])
    })
}

#[track_caller]
fn saved(shader: &Shader, flags: &str) -> DynamicImage {
    shader.command(&format!("run {flags}=out.png")).succeeds();
    image::load_from_memory_with_format(&shader.file("out.png"), ImageFormat::Png).unwrap()
}

#[test]
fn the_blur_example_blurs_a_whole_photograph() {
    let file = encoded(photograph(), ImageFormat::Jpeg);
    let source = image::load_from_memory(&file).unwrap().into_rgb8();
    let shader =
        Shader::new("blur.hlsl", &std::fs::read_to_string(public("examples/blur.hlsl")).unwrap());
    let shader = shader.with_file("photo.JPG", file);
    for engine in ENGINES {
        let blurred =
            saved(&shader, &format!("--engine {engine} --input source=photo.JPG --output picture"))
                .into_rgba8();
        assert_eq!(blurred.dimensions(), source.dimensions());
        for (x, y, found) in blurred.enumerate_pixels() {
            let near = |at: u32, step: u32, side: u32| (at + step).saturating_sub(3).min(side - 1);
            let sum = |channel: usize| {
                (0..49)
                    .map(|n| f32::from(source[(near(x, n % 7, 203), near(y, n / 7, 37))][channel]))
                    .sum::<f32>()
            };
            assert!(
                (0..3).all(|it| (sum(it) / 49.0 - f32::from(found[it])).abs() < 0.6)
                    && found[3] == 255,
                "{x} {y}"
            );
        }
    }
}

const INVERT: &str = "
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
  if all(id.xy < textureDimensions(dst)) { textureStore(dst, id.xy, vec4(1 - textureLoad(src, id.xy, 0).rgb, 1)); }
}";

const INVERT_WORDS: &str = "
@group(0) @binding(0) var<storage> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&src) { dst[id.x] = src[id.x] ^ 0xffffff; }
}";

#[test]
fn a_picture_is_processed_whole_unless_the_script_gives_sizes() {
    let mut inverted = photograph();
    image::imageops::invert(&mut inverted);
    let run = |source: String| {
        let shader = Shader::new("a.wgsl", &source)
            .with_file("in.png", encoded(photograph(), ImageFormat::Png));
        saved(&shader, "--engine cpu --input src=in.png --output dst").into_rgb8()
    };
    for script in [
        "",
        "//! run main\n//! show dst",
        "//! texture src 8 8 = 1\n//! texture dst",
        "//! run main ceil(width(src) / 8) ceil(height(src) / 4)",
        "//! let w = width(src)\n//! texture dst w height(src)",
    ] {
        assert!(run(format!("{script}{INVERT}")) == inverted, "{script}");
    }
    assert!(run(INVERT_WORDS.into()) == inverted);
    let corner = image::imageops::crop_imm(&inverted, 0, 0, 20, 9).to_image();
    assert!(run(format!("//! texture dst 20 9{INVERT}")) == corner);
}

#[test]
fn a_size_can_follow_a_texture_that_has_no_line_and_no_file() {
    let shader =
        Shader::new("a.wgsl", &format!("//! texture dst 2 * width(src) height(src){INVERT}"));
    assert_eq!(saved(&shader, "--engine cpu --output dst").into_rgb8().dimensions(), (32, 16));
}

#[test]
fn alpha_and_sixteen_bits_are_kept_exactly() {
    let clear = RgbaImage::from_fn(256, 2, |x, y| Rgba([x as u8, 200, 3, (x * y) as u8]));
    let deep =
        ImageBuffer::from_fn(300, 2, |x, y| Rgba([x as u16 * 211 + 1, 65535, 1, (x * y) as u16]));
    let grey = ImageBuffer::from_fn(300, 2, |x, _| Luma([x as u16 * 211 + 1]));
    for (ty, image) in [
        ("texture_2d<f32>", DynamicImage::from(clear.clone())),
        ("texture_2d<u32>", clear.clone().into()),
        ("texture_storage_2d<bgra8unorm, write>", clear.into()),
        ("texture_2d<f32>", deep.clone().into()),
        ("texture_2d<i32>", deep.clone().into()),
        ("array<vec4f>", deep.into()),
        ("texture_storage_2d<r32float, write>", grey.into()),
    ] {
        let shader = holding(ty, "").with_file("in.png", encoded(image.clone(), ImageFormat::Png));
        assert!(saved(&shader, "--engine cpu --input data=in.png --output data") == image, "{ty}");
    }
}

#[test]
fn every_format_reads_whatever_its_extension() {
    let image = RgbImage::from_fn(2, 1, |x, _| Rgb([255 * x as u8, 51, 0]));
    for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Bmp] {
        for name in [&format!("a.{}", format.extensions_str()[0]), "a.jpg"] {
            assert_eq!(
                loaded("texture_2d<f32>", name, encoded(image.clone(), format)),
                "[[[0,0.2,0,1],[1,0.2,0,1]]]"
            );
        }
    }
    let grey = encoded(ImageBuffer::from_pixel(1, 1, Luma([51u8])), ImageFormat::Png);
    assert_eq!(loaded("texture_2d<f32>", "a.png", grey), "[[[0.2,0.2,0.2,1]]]");
}

#[test]
fn a_photograph_is_turned_upright() {
    let file = encoded(photograph(), ImageFormat::Jpeg);
    // An EXIF segment whose one entry is orientation 6: turn a quarter clockwise.
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let shader =
        holding("texture_2d<f32>", "").with_file("a.jpg", [&file[..2], exif, &file[2..]].concat());
    let upright = image::load_from_memory(&file).unwrap().rotate90().into_rgba8();
    assert!(
        saved(&shader, "--engine cpu --input data=a.jpg --output data").into_rgba8() == upright
    );
}

#[test]
fn a_damaged_or_oversized_picture_is_refused() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let file = encoded(photograph(), format);
        load("texture_2d<f32>", "a.png", &file[..file.len() * 2 / 3]).fails(2, &["cut short"]);
    }
    load("texture_2d<f32>", "a.png", "<html>").fails(2, &["not a PNG"]);
    let mut huge = encoded(photograph(), ImageFormat::Bmp);
    huge[18..26].copy_from_slice(&[16000u32; 2].map(u32::to_le_bytes).concat());
    load("texture_2d<f32>", "a.bmp", huge).fails(2, &["16000 × 16000", "past the limit"]);
    load("array<Point>", "a.png", encoded(photograph(), ImageFormat::Png))
        .fails(1, &["a picture can fill"]);
}

#[test]
fn twelve_megapixels_are_within_the_limits() {
    use shaderlens_script::{Input, PlanOptions};
    let source = INVERT.replace("rgba8unorm", "rgba32float");
    let reflection =
        shaderlens_compiler::read(&source, &Default::default(), None).lowered.unwrap().reflection;
    let format = shaderlens_model::FileFormat::Pixels([4032, 3024]);
    let contents = shaderlens_data::read(format, "src", vec![0; 4 * 4032 * 3024].into()).unwrap();
    let inputs = vec![Input { name: "src".into(), file_name: "photo".into(), contents }];
    let plan = shaderlens_script::plan(
        &source,
        &reflection,
        &PlanOptions { inputs, ..Default::default() },
    )
    .plan;
    let [shaderlens_script::Step::Dispatch(dispatch)] = &plan.unwrap().setup[..] else { panic!() };
    assert_eq!(dispatch.groups, [504, 756, 1]);
}

#[test]
fn what_a_png_cannot_hold_is_said() {
    let save = |ty, script| holding(ty, script).command("run --engine cpu --output data=out.png");
    save("texture_2d<f32>", "texture data 2 1 = 2 * x, 0, 0, 1")
        .fails(0, &["1 of its values", "clamped"]);
    save("texture_2d<f32>", "texture data 2 1 = 1, 0, 0, 0").fails(0, &["alpha is 0 everywhere"]);
    save("texture_2d<i32>", "texture data 2 1 = -1").fails(2, &["holds -1"]);
    save("array<f32>", "").fails(2, &["show data grid WIDTH"]);
    let colour = encoded(photograph(), ImageFormat::Png);
    load("texture_storage_2d<r32float, write>", "a.png", colour).fails(0, &["only its red"]);
}

#[test]
fn a_grid_is_saved_as_it_is_shown() {
    let shader = holding("array<vec3f>", "buffer data 6 = i / 5, 0, 1; show data grid 3");
    let image = saved(&shader, "--engine cpu --output data").into_rgba8();
    assert_eq!((image.dimensions(), image[(1, 1)]), ((3, 2), Rgba([204, 0, 255, 255])));
}

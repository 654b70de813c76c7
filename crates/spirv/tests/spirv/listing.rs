use crate::{assert_has, assert_reads_like_spirv_dis, kernels, try_wgsl, validate, wgsl};
use shaderlens_explain::spirv::Reference;
use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, WriteOptions};
use shaderlens_model::output::LineOrigin;

#[test]
fn kernels_read_as_spirv_dis_shows_them() {
    kernels().for_each(|source| assert_reads_like_spirv_dis(&wgsl(&source)));
}

#[test]
fn numbers_and_names_read_as_spirv_dis_shows_them() {
    assert_reads_like_spirv_dis(&wgsl(
        "enable f16, wgpu_f64, wgpu_int16;
         @group(0) @binding(0) var t: texture_2d<f32>;
         @group(0) @binding(1) var s: sampler;
         @fragment fn main(@builtin(position) größe: vec4f) -> @builtin(frag_depth) f32 {
             var a = array(0.1f, -0.0, 1e-40, 3e38, 1e-5, 123456789.0, 1e9, 0.0001);
             var b = array(1.5h, -0.0h, 6e-8h, 65504h);
             var c = array(0.1lf, 1e300lf);
             var uint = array(-1li, 5000000000li);
             var short = i16(-3);
             switch i32(größe.x) { case -2: { var a = 1; } default: {} }
             return textureSampleBias(t, s, größe.xy, 1.0, vec2(1)).x;
         }",
    ));
}

const LINES: &str = "// é
var<private> total: u32;
fn halve(x: u32, y: u32) -> u32 {
    let third = x / 3u;
    loop {
        total +=
            third * y;
        if total > 9u { break; }
    }
    return extractBits(x, total, y);
}
@compute @workgroup_size(1) fn main() { halve(1u, 2u); }";

#[test]
fn instructions_know_their_source_lines() {
    let output = wgsl(LINES);
    assert_eq!(output.text.lines().count(), output.lines.len());
    let origin = |text: &str| {
        output.lines[output.text.lines().position(|line| line.contains(text)).expect(text)]
    };
    for (text, line) in [
        ("OpName %total", 2),
        ("%total = OpVariable", 2),
        ("%halve = OpFunction", 3),
        ("%third = OpUDiv %uint %x %uint_3", 4),
        ("OpLoopMerge", 5),
        ("OpStore %total", 6),
        ("OpIMul", 7),
        ("OpUGreaterThan", 8),
        ("OpReturnValue", 10),
        ("OpFunctionCall %uint %halve", 12),
    ] {
        assert_eq!(origin(text), LineOrigin::Source(line), "{text}");
    }
    assert!(output.lines.contains(&LineOrigin::Generated), "the field of bits has a helper");
    assert_eq!(origin("OpCapability"), LineOrigin::None);
}

#[test]
fn only_blocks_are_indented_and_the_listing_assembles() {
    let text = wgsl(LINES).text;
    for part in ["\nOpCapability", "\n%halve = OpFunction", "\n  OpStore %total", "\nOpFunctionEnd"]
    {
        assert!(text.contains(part), "{part}");
    }
    assert!(!text.contains("\n   "));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.spvasm"), text).unwrap();
    for (tool, file) in [("spirv-as", "a.spvasm"), ("spirv-val", "out.spv")] {
        let status = std::process::Command::new(tool).arg(file).current_dir(&folder).status();
        assert!(status.unwrap().success(), "{tool}");
    }
}

#[test]
fn the_line_map_changes_nothing_else() {
    let (mapped, plain) = (wgsl(LINES), try_wgsl(LINES, &Default::default()).unwrap());
    assert_eq!((mapped.text, mapped.binary), (plain.text.clone(), plain.binary));
    assert!(plain.lines.is_empty() && !plain.text.contains("NonSemantic"));
}

#[test]
fn debug_information_holds_every_file_and_changes_no_code() {
    let includes = |_: &str, _: Option<&str>| {
        Ok(("half.h".into(), "\nfloat halve(float x) {\n return x / 2; }".into()))
    };
    let source = "#include \"half.h\"\nRWStructuredBuffer<float> o;
        [numthreads(1, 1, 1)] void main() {
            o[0] = o[1] > 0 ? halve(o[0]) : 1; }";
    let options = ReadOptions { language: Language::Hlsl, ..Default::default() };
    let program = shaderlens_front::read(source, &options, Some(&includes)).program.unwrap();
    let write = |debug_info| {
        let options = WriteOptions { debug_info, line_map: true, ..Default::default() };
        shaderlens_spirv::write(&program, &options).unwrap()
    };
    let (plain, debug) = (write(false), write(true));
    validate(&debug);
    assert_reads_like_spirv_dis(&debug);
    assert_eq!(debug.text.lines().count(), debug.lines.len());
    let file =
        debug.text.lines().find_map(|line| line.strip_suffix(" = OpString \"half.h\"")).unwrap();
    assert_has(
        &debug,
        &[&format!("OpLine {file} 3 0"), "return x / 2; }", "OpString \"shader.hlsl\""],
    );
    let code = |text: &str| -> Vec<String> {
        let lines = text.lines().skip_while(|line| !line.starts_with("; Annotations"));
        lines.filter(|line| !line.contains("Line")).map(String::from).collect()
    };
    assert_eq!(code(&plain.text), code(&debug.text));
}

#[test]
fn a_real_debug_printf_is_kept() {
    let output = wgsl(
        r#"enable wgpu_debug_printf;
           @compute @workgroup_size(1) fn main() { debugPrintf("%u", 7u); }"#,
    );
    assert_eq!(output.text.matches("OpString").count(), 1);
    assert_reads_like_spirv_dis(&output);
}

#[test]
fn every_instruction_is_explained() {
    let reference = Reference::parse(include_str!("../../../../public/reference/spirv.txt"));
    let missing = shaderlens_spirv::instruction_names().filter(|name| !reference.knows("", name));
    assert_eq!(missing.collect::<Vec<_>>(), [""; 0]);
    let enumerants = shaderlens_spirv::enumerant_names();
    let missing = enumerants.filter(|(kind, name)| !reference.knows(kind, name));
    assert_eq!(missing.collect::<Vec<_>>(), []);
}

//! Runs what neither engine has an instruction for: small floats, tensors and WebGPU's missing textures.

use crate::support::{ENGINES, Shader, words};
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, TexelFormat};

fn decode(format: Scalar, bits: u32) -> f32 {
    Value { scalar: format, bits: bits.into() }.to_f64() as f32
}

/// Only e4m3 is saturated here.
fn encode(format: Scalar, value: f64, saturate: bool) -> u32 {
    let largest = if saturate { 448.0 } else { f64::INFINITY };
    let sign = u32::from(value.is_sign_negative()) << (8 * format.size() - 1);
    sign | Value::from_f64(format, value.clamp(-largest, largest)).bits as u32
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Runs `groups` workgroups over the memory `data`, and returns what it holds afterwards.
fn run(name: &str, source: &str, engine: &str, groups: usize, data: &[u8]) -> Vec<u8> {
    let shader = Shader::new(name, source).with_file("in", data);
    shader
        .command(&format!(
            "run --engine {engine} --groups {groups},1,1 --input data=in --output data=out"
        ))
        .succeeds();
    shader.file("out")
}

/// Replaces each word `x` with a GLSL expression.
fn map_words(engine: &str, expression: &str, input: &[u32]) -> Vec<u32> {
    let source = format!(
        "#version 460
         #extension GL_EXT_shader_explicit_arithmetic_types : require
         #extension GL_EXT_bfloat16 : require
         #extension GL_EXT_float_e5m2 : require
         #extension GL_EXT_float_e4m3 : require
         layout(local_size_x = 256) in;
         layout(std430) buffer Data {{ uint at[]; }} data;
         uint saturated(float value) {{ floate4m3_t small; saturatedConvertEXT(small, value); return floate4m3BitsToUintEXT(small); }}
         void main() {{
             uint i = gl_GlobalInvocationID.x;
             if (i < data.at.length()) {{ uint x = data.at[i]; data.at[i] = uint({expression}); }}
         }}"
    );
    words(&run("a.comp", &source, engine, input.len().div_ceil(256), &bytes(input)))
}

/// Each format, its type, and the functions to and from its bits.
const FORMATS: [(Scalar, &str, &str, &str); 3] = [
    (Scalar::BF16, "bfloat16_t", "bfloat16BitsToUintEXT", "uintBitsToBFloat16EXT(uint16_t(x))"),
    (Scalar::E5M2, "floate5m2_t", "floate5m2BitsToUintEXT", "uintBitsToFloate5m2EXT(uint8_t(x))"),
    (Scalar::E4M3, "floate4m3_t", "floate4m3BitsToUintEXT", "uintBitsToFloate4m3EXT(uint8_t(x))"),
];

#[test]
fn every_small_float_widens_exactly() {
    for ((format, _, _, from_bits), engine) in
        FORMATS.into_iter().flat_map(|it| ENGINES.map(|engine| (it, engine)))
    {
        let patterns: Vec<u32> = (0..1 << (8 * format.size())).collect();
        let found = map_words(engine, &format!("floatBitsToUint(float({from_bits}))"), &patterns);
        for (bits, found) in patterns.into_iter().zip(found) {
            let expected = decode(format, bits);
            let both_nan = expected.is_nan() && f32::from_bits(found).is_nan();
            assert!(found == expected.to_bits() || both_nan, "{format:?} {bits:#x} on {engine}");
        }
    }
}

#[test]
fn every_small_float_and_every_tie_rounds_as_specified() {
    for (format, ty, to_bits, _) in FORMATS {
        let value = |bits| f64::from(decode(format, bits));
        let around = |bits| {
            let middle = (((value(bits) + value(bits + 1)) / 2.0) as f32).to_bits();
            [decode(format, bits).to_bits(), middle.wrapping_sub(1), middle, middle.wrapping_add(1)]
        };
        let extremes =
            [464.0, 465.0, 61439.0, 61440.0, f32::MAX, f32::NEG_INFINITY].map(f32::to_bits);
        let input: Vec<u32> =
            (0..1 << (8 * format.size())).flat_map(around).chain(extremes).collect();
        let expected = |saturate| {
            input.iter().map(move |&x| encode(format, f32::from_bits(x).into(), saturate))
        };
        for engine in ENGINES {
            let found = map_words(engine, &format!("{to_bits}({ty}(uintBitsToFloat(x)))"), &input);
            assert!(found.into_iter().eq(expected(false)), "{format:?} on {engine}");
        }
        if format == Scalar::E4M3 {
            assert!(
                map_words("cpu", "saturated(uintBitsToFloat(x))", &input)
                    .into_iter()
                    .eq(expected(true))
            );
        }
    }
}

/// Each value lies just past a tie, by less than a float can hold.
#[test]
fn wide_values_are_rounded_only_once() {
    let (past_tie, above) = ((1 << 30) + (1 << 22) + 1, 0x4e81);
    for (value, expected) in
        [("x", above), ("-int(x)", above | 0x8000), ("double(x)", above), ("uint64_t(x)", above)]
    {
        let found =
            map_words("cpu", &format!("bfloat16BitsToUintEXT(bfloat16_t({value}))"), &[past_tie]);
        assert_eq!(found, [expected], "{value}");
    }
}

#[test]
fn neighbouring_bytes_of_a_tensor_are_written_by_different_invocations() {
    let source = "#version 460
        #extension GL_ARM_tensors : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        //! tensor data 3 5 = i
        layout(local_size_x = 6, local_size_y = 4) in;
        uniform tensorARM<int8_t, 2> data;
        void main() {
            uint at[] = { gl_LocalInvocationID.y, gl_LocalInvocationID.x };
            int8_t pair[2];
            tensorReadARM(data, at, pair, gl_TensorOperandsOutOfBoundsValueARM, int8_t(100));
            barrier();
            tensorWriteARM(data, at, int8_t(-pair[1]));
        }";
    let expected: Vec<u8> =
        (1..=15).map(|n: i8| if n % 5 == 0 { -100 } else { -n } as u8).collect();
    for engine in ENGINES {
        assert_eq!(Shader::new("a.comp", source).output(engine, "data"), expected, "{engine}");
    }
}

#[test]
fn textures_in_buffers_convert_every_format_exactly() {
    const TEXELS: u32 = 64;
    let special = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, 1e-6, 7e4, 0.5, 1.0];
    for &format in TexelFormat::ALL.iter().filter(|&&format| format != TexelFormat::R64Uint) {
        let ty = match format.scalar() {
            Scalar::F32 => "f32",
            Scalar::I32 => "i32",
            _ => "u32",
        };
        let source = format!(
            "@group(0) @binding(0) var image: texture_storage_2d<{}, read_write>;
             @group(0) @binding(1) var<storage, read_write> data: array<vec4u>;
             @compute @workgroup_size({TEXELS}) fn main(@builtin(local_invocation_index) i: u32) {{
                 let old = textureLoad(image, vec2(i % 8, i / 8));
                 textureStore(image, vec2(i % 8, i / 8), bitcast<vec4<{ty}>>(data[i]));
                 data[i] = bitcast<vec4u>(old);
             }}",
            format.name()
        );
        let source = format!("//! texture image 8 8\n{source}");
        let scrambled = |n: u32| n.wrapping_mul(0x9e37_79b9);
        let value = |n: u32| match special.get(n as usize / 4) {
            Some(special) => special.to_bits(),
            None if ty == "f32" => (scrambled(n) as i32 as f32 / 1.5e9).to_bits(),
            None => (scrambled(n) as i32 >> (n % 32)) as u32,
        };
        let values: Vec<u32> = (0..4 * TEXELS).map(value).collect();
        let stored = bytes(&(0..TEXELS * format.size() / 4).map(scrambled).collect::<Vec<_>>());
        let shader = Shader::new("a.wgsl", &source)
            .with_file("image", &stored)
            .with_file("data", bytes(&values));
        shader.command("run --engine gpu --input image=image --input data=data --output image=written --output data=read").succeeds();

        let (size, read, written) =
            (format.size() as usize, words(&shader.file("read")), shader.file("written"));
        let plain =
            |bits: u32| if ty == "f32" && f32::from_bits(bits).is_nan() { u32::MAX } else { bits };
        for at in 0..TEXELS as usize {
            let expected = format.decode(&stored[at * size..]).map(|bits| plain(bits as u32));
            assert_eq!(
                expected,
                [0, 1, 2, 3].map(|it| plain(read[4 * at + it])),
                "reading {}",
                format.name()
            );
            let mut expected = vec![0; size];
            format.encode([0, 1, 2, 3].map(|it| values[4 * at + it].into()), &mut expected);
            assert_eq!(written[at * size..][..size], expected, "writing {} at {at}", format.name());
        }
    }
}

#[test]
fn sixteen_bit_values_carried_in_32_bits_give_the_same_bytes() {
    let source = "enable f16, wgpu_int16;
        struct Item { a: i16, b: u16, h: vec2h, m: mat2x2h, rest: array<u16, 3>, last: i16 }
        @group(0) @binding(0) var<storage, read_write> data: array<Item>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            var item = data[i];
            item.a = ((item.a * item.last + i16(item.b)) / i16(3)) >> 1u;
            item.b = ~(item.b << (i % 16u)) / u16(7) - u16(arrayLength(&data));
            let small = vec2(f16(item.b % u16(1000)), f16(item.a % i16(99))) / 7.0h;
            item.h = small * small.yx + 0.1h;
            item.m = mat2x2(small, item.h) * 0.3h;
            item.rest[i % 3u] = bitcast<u16>(small.x);
            item.last = i16(item.h.x);
            data[i] = item;
        }";
    let input = bytes(&(0..64 * 6).map(|n: u32| n.wrapping_mul(0x9e37_79b9)).collect::<Vec<_>>());
    let expected = run("a.wgsl", source, "cpu", 1, &input);
    assert_ne!(expected, input);
    let shader = Shader::new("a.wgsl", source);
    let wide = shader.command("compile --target wgsl").succeeds().stdout;
    assert!(!wide.contains("i16"), "{wide}");
    assert_eq!(words(&run("a.wgsl", &wide, "cpu", 1, &input)), words(&expected));
}

#[test]
fn runs_of_booleans_move_through_a_tensor() {
    let source = "#version 460
        #extension GL_ARM_tensors : require
        //! tensor data 4 = 1, 0, 0, 0
        uniform tensorARM<bool, 1> data;
        void main() { bool pair[2]; tensorReadARM(data, uint[](0), pair); tensorWriteARM(data, uint[](2), pair); }";
    assert_eq!(words(&Shader::new("a.comp", source).output("cpu", "data")), [1, 0, 1, 0]);
}

//! Results that were settled by running glslang's or slangc's SPIR-V for the same source.

use crate::support::{Shader, words};

/// The first values in `found`, from the source and from what is generated for `targets`.
#[track_caller]
fn check(name: &str, source: &str, targets: &[&str], expected: &[i32]) {
    let shader = Shader::new(name, source);
    let found = |shader: &Shader| -> Vec<i32> {
        let all = words(&shader.output("cpu", "found"));
        all.iter().take(expected.len()).map(|&word| word as i32).collect()
    };
    assert_eq!(found(&shader), expected);
    for target in targets {
        let text = shader.command(&format!("compile --target {target}")).succeeds().stdout;
        assert_eq!(found(&Shader::new(&format!("again.{target}"), &text)), expected, "{text}");
    }
}

fn compute(declarations: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<int> found; {declarations}
         [numthreads(1, 1, 1)] void main() {{ int zero = found[63]; {body} }}"
    )
}

#[test]
fn slang_converts_the_right_side_of_a_compound_assignment_first() {
    let source = compute(
        "",
        "int i = zero - 7; i /= 2u; found[0] = i;
         i = 7; i *= 0.5; found[1] = i;
         int2 v = 7; v += -0.5; found[2] = v.y;
         int16_t s = 100; s /= 65538; found[3] = s;
         i = -8; i >>= 1u; found[4] = i;",
    );
    check("shader.slang", &source, &[], &[-3, 0, 7, 50, -4]);
    check("shader.hlsl", &source, &[], &[2147483644, 3, 6]);
}

#[test]
fn slang_byte_address_atomics_are_unsigned() {
    let source = compute(
        "RWByteAddressBuffer raw;",
        "raw.Store(0, 5); raw.InterlockedMin(0, zero - 1); found[0] = raw.Load(0);",
    );
    check("shader.slang", &source, &[], &[5]);
    check("shader.hlsl", &source, &[], &[-1]);
}

#[test]
fn slang_buffers_take_a_layout() {
    let source = compute(
        "struct S { float a; float2 b; }
         RWStructuredBuffer<S, ScalarDataLayout> a; RWStructuredBuffer<S, Std430DataLayout> b;
         RWStructuredBuffer<float, Std140DataLayout> c;",
        "uint n; a.GetDimensions(n, found[0]); b.GetDimensions(n, found[1]);
         c.GetDimensions(n, found[2]);",
    );
    check("shader.slang", &source, &[], &[12, 16, 16]);
}

#[test]
fn continue_leaves_a_switch_inside_one_that_falls_through() {
    let source = compute(
        "",
        "for (int i = 0; i < 3; i++) {
             switch (zero) {
                 case 0: switch (i) { case 1: continue; default: break; }
                 case 1: found[i] = 7;
             }
         }",
    );
    check("shader.hlsl", &source, &["glsl", "hlsl", "wgsl"], &[7, 0, 7]);
}

#[test]
fn zeros_of_16_bit_members_are_valid_glsl() {
    let source = compute(
        "struct A { int a; int16_t b; uint16_t c[2]; }; static A all[2]; static int16_t grid[2][2];",
        "A a = (A)0; a.c[zero] = 3; all[1] = a; grid[zero][1] = 2;
         found[0] = all[1].c[0] + all[zero].b + grid[0][1];",
    );
    check("shader.hlsl", &source, &["glsl"], &[5]);
}

#[test]
fn glsl_integer_dot_products() {
    let source = "#version 460
        #extension GL_EXT_integer_dot_product : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Results { int found[]; };
        void main() {
            int a = 0x01ff8002 + found[63]; uint b = 0x03ff0205u;
            found[0] = dotPacked4x8EXT(a, int(b)); found[1] = dotPacked4x8EXT(a, b);
            found[2] = dotPacked4x8EXT(b, a); found[3] = int(dotPacked4x8EXT(uint(a), b));
            found[4] = dotPacked4x8AccSatEXT(a, b, -2147483600);
            found[5] = dotPacked4x8AccSatEXT(a, a, 2147483600);
            found[6] = int(dotPacked4x8AccSatEXT(b, b, 0xffffff00u));
            found[7] = dotEXT(unpack8(a), unpack8(b)); found[8] = dotEXT(uvec2(2, 3), ivec2(-4, 1));
            found[9] = dotAccSatEXT(i16vec2(300), i16vec2(-300), 1);
        }";
    let expected = [-242, -498, -498, 65294, i32::MIN, i32::MAX, -1, -498, -5, -179999];
    check("shader.comp", source, &[], &expected);
}

#[test]
fn specialisation_constants_are_not_folded_into_errors() {
    let source = "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer Results { int found[]; };
        const ivec2 pair = ivec2(1, 2);
        void main() {
            int list[2] = { 4, 5 };
            found[0] = N > 2 ? 8 / (N - 2) : 1;
            found[1] = N < 2 ? list[N] : 6;
            found[2] = mix(ivec3(pair, 3), ivec3(7, pair), bvec3(true, false, true))[found[0]];
            found[3] = N * 0x7fffffff;
            found[4] = int8_t(N * 100);
        }";
    check("shader.comp", source, &[], &[1, 6, 2, -2, -56]);
}

#[test]
fn texel_offsets_may_be_computed_from_constants() {
    let hlsl = "Texture2D t; SamplerState s; static const int2 step = int2(1, -2);
        float4 main(float2 uv : UV, nointerpolation int2 by : BY) : SV_Target {
            return t.Sample(s, uv, -step) + t.GatherRed(s, uv, step, step * 2, step.yx, -step)
                + t.SampleLevel(s, uv, 0, by);
        }";
    let glsl = "layout(binding = 0) uniform sampler2D t; const ivec2 by = ivec2(1, -2);
        layout(location = 0) out vec4 color;
        void main() { color = textureGatherOffset(t, gl_FragCoord.xy, -by, 1); }";
    for (shader, offset) in
        [(Shader::new("a.hlsl", hlsl), ", -step)"), (Shader::new("a.frag", glsl), ", -by)")]
    {
        assert!(shader.command("compile -t hlsl").succeeds().stdout.contains(offset));
        let listing = shader.command("compile -t spirv-asm").succeeds().stdout;
        assert!(listing.contains("OpConstantComposite %v2int %int_n1 %int_2"), "{listing}");
    }
}

#[test]
fn a_struct_is_linked_to_its_declaration() {
    let source = compute("\nstruct Pair { int a, b; };\n", "Pair p = { 1, zero }; found[0] = p.b;");
    let json = Shader::new("shader.hlsl", &source).command("compile -t hlsl --json").succeeds();
    assert!(json.stdout.contains(r#"found;\n\nstruct Pair\n{"#), "{}", json.stdout);
    assert!(
        json.stdout.contains(r#""lines":[{"source":1},"none",{"source":2},"#),
        "{}",
        json.stdout
    );
}

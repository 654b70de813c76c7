//! The GLSL that we write, read back and run.

use crate::support::{Shader, project_shader, words};

const FLAVOURS: [&str; 2] = ["opengl", "vulkan"];

fn translated(shader: &Shader, flavour: &str) -> String {
    shader.command(&format!("compile --target glsl --glsl {flavour}")).succeeds().stdout
}

#[test]
fn traps_meet_their_own_expectations() {
    let names = "glsl-double-words.comp glsl-edge-clamp-outside.wgsl glsl-edge-clamp-repeat.wgsl \
        glsl-float-to-int-let.wgsl glsl-pack-mask.wgsl glsl-pack-times.wgsl idle-pointer-global.wgsl \
        idle-pointer-twice.wgsl";
    for name in names.split(' ') {
        let source = project_shader(&format!("glsl-output/{name}"));
        let script: Vec<_> = source.lines().filter(|line| line.starts_with("//!")).collect();
        let script = script.join("\n").replace("sampler s ", "sampler t ");
        let glsl = translated(&Shader::new(name, &source), "opengl");
        Shader::new("out.comp", &format!("{script}\n{glsl}"))
            .command("run --engine cpu")
            .succeeds();
    }
}

#[test]
fn each_type_has_its_own_saturate() {
    let source = project_shader("glsl-output/two-saturates.hlsl");
    let glsl = translated(&Shader::new("a.hlsl", &source), "opengl");
    assert!(
        glsl.contains("clamp(x, 0.0, 1.0)") && glsl.contains("clamp(x, 0.0hf, 1.0hf)"),
        "{glsl}"
    );
}

/// Runs a shader and each flavour of its GLSL with every word of `u` and `o` another float. They must
/// leave `o` the same. Gives the GLSL for OpenGL.
#[track_caller]
fn agrees(name: &str, source: &str) -> String {
    let input: Vec<_> = (0..256).flat_map(|i| (i as f32 * 1.37 - 9.0).to_le_bytes()).collect();
    let run = |name: &str, source: &str| {
        let shader = Shader::new(name, source).with_file("in.bin", &input);
        let uniform = if source.contains(" u;") || source.contains(" u:") || source.contains(" u[")
        {
            "--input u=in.bin"
        } else {
            ""
        };
        shader
            .command(&format!("run --engine cpu {uniform} --input o=in.bin --output o=o.bin"))
            .succeeds();
        words(&shader.file("o.bin"))
    };
    let expected = run(name, source);
    assert_ne!(expected, words(&input), "it writes nothing");
    let [opengl, _] = FLAVOURS.map(|flavour| {
        let glsl = translated(&Shader::new(name, source), flavour);
        assert_eq!(run("out.comp", &glsl), expected, "{glsl}");
        glsl
    });
    opengl
}

fn hlsl(declarations: &str, statements: &str) -> String {
    format!(
        "{declarations}\n[numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {{ {statements} }}"
    )
}

fn wgsl(declarations: &str, contents: &str, statements: &str) -> String {
    format!(
        "{declarations} @group(0) @binding(0) var<storage, read_write> o: {contents};
        @compute @workgroup_size(1) fn main() {{ {statements} }}"
    )
}

#[test]
fn gaps_become_offsets_and_padding_that_is_never_written() {
    let types = "struct Item { @size(40) a: f32, b: vec2f, @align(32) c: f32 }
        struct All { first: f32, @align(64) items: array<Item, 3> }";
    let glsl =
        agrees("a.wgsl", &wgsl(types, "All", "let i = o.items[1]; o.items[2].c = i.b.y + i.c;"));
    assert!(glsl.contains("layout(offset = 64) Item items[3];") && glsl.contains("pad0"), "{glsl}");
    agrees("a.wgsl", &wgsl(types, "All", "o.items[2] = o.items[0]; o.items[1] = Item();"));
}

#[test]
fn constant_buffers_keep_their_bytes() {
    for (members, value, form) in [
        ("float3x2 m; row_major float2x3 n;", "u.m[2][1] + u.n[1][2] * u.m[0][1]", "row_major"),
        ("float a; float3 b; float2 c;", "u.b.z + u.b[zero] * u.c.y", "float b_x;"),
        ("float a[3]; float b;", "u.a[zero + 2] * u.b", "uvec4"),
    ] {
        let declarations =
            format!("struct U {{ {members} }}; ConstantBuffer<U> u; RWStructuredBuffer<float> o;");
        let glsl = agrees("a.hlsl", &hlsl(&declarations, &format!("o[0] = {value};")));
        assert!(glsl.contains(form), "{glsl}");
    }
}

#[test]
fn structured_buffers_keep_their_bytes() {
    for (element, form) in
        [("float3", "uint o[];"), ("half3", "uint16_t o[];"), ("float2x2", "mat2 o[];")]
    {
        let statements =
            "uint count, stride; o.GetDimensions(count, stride); o[1] = o[3]; o[count - 1] = o[2];";
        let glsl =
            agrees("a.hlsl", &hlsl(&format!("RWStructuredBuffer<{element}> o;"), statements));
        assert!(glsl.contains(form), "{glsl}");
    }
}

#[test]
fn operators_keep_their_meaning() {
    let statements = "int3 n = int3(o[0], o[1], o[20]); bool3 b = n < 0;
        int3 r = n % int3(4, -4, -4);
        o[0] = r.x * 100 + r.y * 10 + r.z;
        o[1] = o[2] % 2.5;
        o[2] = dot(float3(b & b.zyx), float3(1, 2, 4)) + float3(b ^ true).z;
        o[3] = (1 << (n + 40)).y;
        o[4] = clamp(n.x, 5, n.y) + round(2.5 + zero);
        o[5] = select(b.x, o[6]++, o[7]++);
        float whole; int truncated; o[8] = modf(o[9], whole) + modf(o[10], truncated) + whole * truncated;
        float2x2 m = float2x2(1, 2, 3, o[11]); m *= m; o[11] = m[1][1] + m[0][1];";
    agrees("a.hlsl", &hlsl("RWStructuredBuffer<float> o;", statements));
}

#[test]
fn bit_casts_go_through_the_functions_that_there_are() {
    let statements = "let h = bitcast<vec4h>(vec2(o[20], o[21])); o[0] = bitcast<f32>(h.wx);
        o[1] = bitcast<f32>(bitcast<i32>(h.xy) + 1); o[2] = bitcast<vec2f>(h.zwxy).x;";
    agrees("a.wgsl", &wgsl("enable f16;", "array<f32>", statements));
}

#[test]
fn atomics_that_glsl_lacks_are_made_of_others() {
    let statements = "atomicStore(&o[0], atomicLoad(&o[1]) + atomicSub(&o[2], 5));
        let r = atomicCompareExchangeWeak(&o[3], atomicLoad(&o[3]), 7);
        atomicStore(&o[4], r.old_value + u32(r.exchanged));";
    agrees("a.wgsl", &wgsl("", "array<atomic<u32>>", statements));
    let statements =
        "float old; InterlockedCompareExchangeFloatBitwise(o[0], o[0], 2.5, old); o[1] = old;";
    agrees("a.hlsl", &hlsl("RWStructuredBuffer<float> o;", statements));
}

#[test]
fn a_selector_has_32_bits() {
    let statements = "switch (int16_t(o[0])) { case -9: o[0] = 1; break; default: o[0] = 2; }
        switch (uint64_t(zero + 1) << 32) { case 0: o[1] = 1; case 0x100000000ull: o[2] = 2; default: o[3] = 3; }";
    let glsl = agrees("a.hlsl", &hlsl("RWStructuredBuffer<float> o;", statements));
    assert!(glsl.contains("switch (int(") && glsl.contains("switch (chosen)"), "{glsl}");
}

use crate::{assert_has, project_file, read, slots, try_write};
use shaderlens_model::options::{GlslFlavour, WriteOptions};
use shaderlens_model::output::Output;

#[track_caller]
fn write(name: &str, source: &str) -> Output {
    crate::write(name, source, GlslFlavour::OpenGl)
}

fn pixel_shader(declarations: &str, statements: &str) -> String {
    format!(
        "{declarations} [shader(\"pixel\")]
        float4 main(float4 at : SV_Position, uint i : INDEX) : SV_Target {{ {statements} }}"
    )
}

#[test]
fn stages_never_share_a_binding_by_accident() {
    let source = project_file("tests/shaders/glsl-output/glsl-stage-bindings.wgsl");
    let expected = ["camera: uniform block 0", "material: uniform block 1"];
    assert_eq!(slots(&write("a.wgsl", &source)), expected);

    let program = read("a.wgsl", &source.replace("@group(0) @binding(1)", "@group(1) @binding(0)"));
    for (entry, expected) in ["vs", "fs"].into_iter().zip(expected) {
        let options = WriteOptions { entry: Some(entry.into()), ..WriteOptions::default() };
        assert_eq!(slots(&shaderlens_glsl_out::write(&program, &options).unwrap()), [expected]);
    }
}

#[test]
fn registers_keep_their_numbers_unless_they_collide() {
    let declarations = "RWStructuredBuffer<float> a : register(u2); StructuredBuffer<float> b : register(t2);
        Texture2D c[2] : register(t0, space1); Texture2D d : register(t1); Buffer<float> e : register(t5);";
    let statements = "return a[0] + b[0] + c[i][i.xx] + d[i.xx] + e[i];";
    let expected = [
        "a: storage block 2",
        "b: storage block 0",
        "c: texture unit 2",
        "d: texture unit 1",
        "e: texture unit 5",
    ];
    assert_eq!(slots(&write("a.hlsl", &pixel_shader(declarations, statements))), expected);
}

#[test]
fn a_texture_is_paired_with_each_of_its_samplers() {
    let declarations = "Texture2D t; SamplerState a, b[3];
        float4 fetch(Texture2D from, SamplerState by) { return from.Sample(by, 0.5); }";
    let statements = "return fetch(t, a) + t.Sample(b[i], 0.5) + t.Load(0);";
    let output = write("a.hlsl", &pixel_shader(declarations, statements));
    let parts = ["sampler2D t_a;", "sampler2D t_b[3];", "texture(t_b[i], ", "texelFetch(t_a, "];
    assert_has(&output.text, &parts);

    let both = pixel_shader("Texture2D t[2]; SamplerState s[2];", "return t[i].Sample(s[i], 0.5);");
    let error = try_write("a.hlsl", &both, GlslFlavour::OpenGl).unwrap_err();
    assert_has(&error.message, &["cannot both be chosen at run time"]);
}

#[test]
fn glsl_for_opengl_stays_linked_and_bound_by_name() {
    let source = "#version 330
        uniform sampler2D picture;
        uniform float gain = 2.0;
        uniform Tint { vec4 tint; };
        in Surface { centroid vec2 uv; flat int unused; } surface;
        out vec4 colour;
        void main() {
            mat2 turn = mat2(gain);
            vec2 uv = surface.uv;
            uv *= turn;
            colour = round(textureProj(picture, vec3(uv, 2.0))) * mod(tint, 0.5);
        }";
    let output = write("a.frag", source);
    let parts = [
        "\nuniform sampler2D picture;\nuniform float gain = 2.0;",
        "layout(std140) uniform Tint",
        "\nin Surface\n{\n    centroid vec2 uv;\n    flat int unused;\n} surface;",
        "\nout vec4 colour;",
        "mat2 turn = mat2(gain);",
        "uv *= turn;",
        "colour = round(textureProj(picture, vec3(uv, 2.0))) * mod(tint, 0.5);",
    ];
    assert_has(&output.text, &parts);
    let expected = ["picture: uniform picture", "Tint: uniform block Tint", "gain: uniform gain"];
    assert_eq!(slots(&output), expected);
}

#[test]
fn built_ins_have_the_values_of_the_source() {
    let source = "@vertex fn main(@builtin(instance_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i)); }";
    assert_has(&write("a.wgsl", source).text, &["gl_InstanceID + gl_BaseInstance"]);
    let source =
        "[shader(\"vertex\")] float4 main(uint i : SV_InstanceID) : SV_Position { return i; }";
    assert!(!write("a.hlsl", source).text.contains("gl_BaseInstance"));
    let text = write("a.hlsl", &pixel_shader("", "return at.w;")).text;
    assert_has(&text, &["1.0 / gl_FragCoord.w"]);
}

#[test]
fn a_discard_waits_only_for_derivatives_that_follow_it() {
    let text = |statements| write("a.hlsl", &pixel_shader("", statements)).text;
    let before = text("float d = ddx(at.x); if (i > 1) discard; return d;");
    assert!(before.contains("discard;") && !before.contains("discarded"));
    let after = text("if (i > 1) discard; return ddx(at.x);");
    assert_has(&after, &["discarded = true;", "if (discarded)"]);
    let looped = text("float d = 0; for (; i < 9; i++) { d += ddx(d); clip(d); } return d;");
    assert_has(&looped, &["discarded = true;"]);
}

#[test]
fn a_name_changes_only_where_it_would_hide_a_function() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<f32>;
        fn mod_(distance: f32) -> f32 { let step = distance; return step; }
        fn texture(mix: bool) -> vec2f { return select(vec2f(), vec2f(1), vec2(mix, true)); }
        @compute @workgroup_size(1) fn main() { let out = mod_(o[0]); o[0] = out + texture(true).x; }";
    let parts =
        ["(float distance)", "float step = distance;", "texture_(bool mix_)", "float out_ ="];
    assert_has(&write("a.wgsl", source).text, &parts);
}

#[test]
fn a_long_zero_is_a_loop() {
    let source = "struct S { a: array<array<f32, 5000>, 10> }
        var<private> s: S;
        @compute @workgroup_size(1) fn main() { var a: array<i32, 60000>; s.a[a[1]][2] = 1; }";
    let text = write("a.wgsl", source).text;
    assert!(text.len() < 1500, "{text}");
    assert_has(&text, &["i < 60000", "< 5000"]);
}

#[test]
fn barriers_make_buffers_coherent() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<f32>;
        @compute @workgroup_size(2) fn main() { o[0] = 1; storageBarrier(); o[1] = o[0]; }";
    let parts = ["coherent buffer", "memoryBarrierBuffer();\n    barrier();"];
    assert_has(&write("a.wgsl", source).text, &parts);
}

#[test]
fn forms_that_glslang_refuses_are_avoided() {
    let source = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn fs() -> @builtin(sample_mask) u32 { return 5; }";
    let output = write("a.wgsl", source);
    assert_has(&output.text, &["gl_SampleMask[0] = "]);
    assert_eq!(output.commands[1], "glslang -S frag -l -DENTRY_POINT_1 shader.glsl");
    let text = write("a.hlsl", &pixel_shader("", "switch (i) { case 1: {} } return 0;")).text;
    assert_has(&text, &["break;"]);
}

#[test]
fn halves_have_digits_that_need_no_rounding() {
    let source = "enable f16;
        @group(0) @binding(0) var<storage, read_write> o: array<f16, 6>;
        @compute @workgroup_size(1) fn main() {
            o = array(0.3h, -0.7h, 32500h, 65500h, 1.5h, 6e-8h);
        }";
    let text = write("a.wgsl", source).text;
    let halves =
        ["0.30004883hf", "-0.7001953hf", "32496.0hf", "65504.0hf", "1.5hf", "5.9604645e-8hf"];
    assert_has(&text, &halves);
}

#[test]
fn a_constant_fma_of_doubles_rounds_once() {
    let source = "RWStructuredBuffer<double> o;
        static const double above = 1.0000000000000002l;
        [numthreads(1, 1, 1)] void main() {
            o[0] = fma(above, -0.9999999999999998l, 1.0l);
            o[1] = fma(o[1], above, 1.0l);
        }";
    assert_has(&write("a.hlsl", source).text, &["o[0] = 4.930380657631324e-32lf", "fma(o[1], "]);
}

use crate::{assert_has, try_write};
use shaderlens_model::options::GlslFlavour;

#[track_caller]
fn text(name: &str, source: &str) -> String {
    crate::write(name, source, GlslFlavour::Es).text
}

#[test]
fn varyings_of_separate_files_link_by_name() {
    let vertex = "#version 450
        layout(location = 1) out Data { vec2 uv; int id; } data;
        void main() { data.uv = vec2(gl_VertexIndex); data.id = 1; }";
    let fragment = "#version 450
        layout(location = 1) in vec2 inUV;
        layout(location = 2) flat in int inID;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(inUV, inID, 1); }";
    let parts = ["\nout vec2 v_location1;", "\nflat out int v_location2;", "gl_VertexID"];
    assert_has(&text("a.vert", vertex), &parts);
    let parts = ["\nin vec2 v_location1;", "\nflat in int v_location2;", "(location = 0) out vec4"];
    assert_has(&text("a.frag", fragment), &parts);
}

#[test]
fn precisions_come_back() {
    let source = "#version 300 es
        precision mediump float;
        uniform lowp sampler2D picture;
        in highp vec2 uv;
        out vec4 colour;
        void main() { colour = texture(picture, uv); }";
    let parts =
        ["precision mediump float;", "lowp sampler2D picture;", "in highp vec2 uv;", "\nout vec4"];
    assert_has(&text("a.frag", source), &parts);
}

#[test]
fn what_it_lacks_is_named_at_its_place() {
    for (declarations, value, what, place) in [
        ("StructuredBuffer<float> b;", "b[0]", "a storage buffer", "b"),
        ("Texture2DMS<float> t;", "t.Load(0, 0)", "a multisampled texture", "t"),
        ("Texture2D t; SamplerState s;", "t.Gather(s, 0.5).x", "a gather", "t.Gather(s, 0.5)"),
        ("Texture2D t[2];", "t[i][i.xx].x", "choosing a resource at run time", "t[i]"),
        ("static float a[2][2];", "a[i][i]", "an array of arrays", "a"),
        ("", "WaveActiveSum(i)", "a subgroup operation", "WaveActiveSum(i)"),
        ("", "ddx_fine(i)", "a fine derivative", "ddx_fine(i)"),
        ("static double d = 2;", "d * i", "a 64-bit float", "d"),
    ] {
        let source = format!(
            "{declarations} [shader(\"pixel\")] float main(uint i : I) : SV_Target {{ return {value}; }}"
        );
        let error = try_write("a.hlsl", &source, GlslFlavour::Es).unwrap_err();
        assert_eq!(error.message, format!("{what} cannot be translated to GLSL ES 3.00"));
        assert_eq!(&source[error.span.unwrap().range()], place);
    }
    let error = try_write("a.wgsl", "@compute @workgroup_size(1) fn main() {}", GlslFlavour::Es);
    assert_has(&error.unwrap_err().message, &["a compute shader"]);
}

#[test]
fn later_functions_get_helpers() {
    let source = "enable f16;
        @fragment fn main(@location(0) @interpolate(flat) u: vec2u) -> @location(0) vec4f {
            let bits = select(countOneBits(u), reverseBits(u), u > vec2(3));
            return fma(unpack4x8unorm(bits.x), vec4f(ldexp(1.0, i32(bits.y))), vec4f(vec4h(f16(u.x))));
        }";
    let text = text("a.wgsl", source);
    for lacked in
        ["bitCount(", "bitfieldReverse(", "unpackUnorm4x8(", " fma(", " ldexp(", "#extension"]
    {
        assert!(!text.contains(lacked), "`{lacked}` in:\n{text}");
    }
}

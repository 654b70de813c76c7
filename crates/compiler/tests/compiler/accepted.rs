//! Things that DXC, slangc or glslang take in one form only.

use crate::support::{assert_has, kernel, output};
use shaderlens_model::options::Target;

fn hlsl(declarations: &str, body: &str) -> String {
    output(&kernel(declarations, body), Target::Hlsl).text
}

#[test]
fn nested_arrays_are_zeroed_through_a_typedef() {
    let text = hlsl("", "var a: array<array<i32, 3>, 2>; o[0] = a[o[1]][o[2]];");
    assert_has(&text, &["typedef int int_array2_3[2][3];", "= (int_array2_3)0;"]);
}

#[test]
fn a_constant_of_zeros_needs_no_call() {
    assert_has(&hlsl("const z = array<i32, 4>();", "o[0] = z[o[1]];"), &["z[4] = (int[4])0;"]);
}

#[test]
fn textures_of_one_type_share_a_query() {
    let textures = "@group(0) @binding(1) var a: texture_storage_1d<r32uint, read>;
        @group(0) @binding(2) var b: texture_storage_1d<rgba8uint, read>;
        @group(0) @binding(3) var c: texture_storage_1d<rgba32uint, read>;";
    let body = "o[0] = i32(textureDimensions(a) + textureDimensions(b) + textureDimensions(c));";
    assert_eq!(hlsl(textures, body).matches("(RWTexture1D<uint4> image)").count(), 1);
}

#[test]
fn glsl_gives_cull_distances_their_length() {
    let source = "a.vert\n#version 460\nout float gl_CullDistance[2];
        void main() { gl_Position = vec4(1); gl_CullDistance[1] = 1; }";
    assert_has(&output(source, Target::Glsl).text, &["out float gl_CullDistance[2];"]);
}

#[test]
fn a_float_zero_stays_a_float_among_halves() {
    let body = "let h = f16(o[0]); o[1] = i32(max(f32(h), 0.0));";
    let text = output(&kernel("enable f16;", body), Target::Glsl).text;
    assert_has(&text, &["max(float(h), 0.0)"]);
}

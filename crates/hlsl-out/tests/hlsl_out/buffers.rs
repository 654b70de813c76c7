//! How the buffers of WGSL and GLSL are declared.

use crate::*;

#[test]
fn a_struct_is_padded_to_its_offsets_and_its_padding_is_not_stored() {
    let declarations = "struct P { at: vec3f, speed: vec3f }
        @group(0) @binding(1) var<storage, read_write> all: array<P, 4>;
        @group(0) @binding(2) var<uniform> one: P;";
    assert_has(
        &write("a.wgsl", &kernel(declarations, "let p = one; all[1] = p;")),
        &[
            "struct P { float3 at; uint _pad0; float3 speed; uint _pad1; };",
            "RWStructuredBuffer<P> all : register(u1);",
            "ConstantBuffer<P> one : register(b2);",
            "all[1].at = p.at; all[1].speed = p.speed;",
        ],
    );
}

#[test]
fn a_constant_buffer_needs_no_padding_where_direct3d_skips_too() {
    let declarations = "struct U { a: vec3f, b: vec3f, m: mat3x3f }
        @group(0) @binding(1) var<uniform> u: U; @group(0) @binding(2) var<uniform> k: f32;";
    assert_has(
        &write("a.wgsl", &kernel(declarations, "o[0] = i32((u.m * u.b).x * k);")),
        &[
            "struct U { float3 a; float3 b; row_major float3x3 m; };",
            "cbuffer k : register(b2) { float k; };",
            "mul(u.b, u.m)",
        ],
    );
}

#[test]
fn what_no_padding_can_place_is_bytes() {
    let declarations = "struct List { count: u32, items: array<f32> }
        @group(0) @binding(1) var<storage> list: List;
        @group(0) @binding(2) var<uniform> narrow: mat2x2f;";
    assert_has(
        &write("a.wgsl", &kernel(declarations, "o[0] = i32(list.count) + i32(narrow[1].x);")),
        &["ByteAddressBuffer list", "list.Load(0)", "uint4 narrow[1];", "asfloat(narrow[0].z)"],
    );
}

#[test]
fn a_block_of_one_array_is_that_array() {
    let source = "#version 450
        layout(set = 1, binding = 2) buffer Data { vec2 points[]; };
        layout(push_constant) uniform Push { layout(offset = 16) float gain; };
        void main() { points[0] *= gain; }";
    assert_has(
        &write("a.comp", source),
        &[
            "RWStructuredBuffer<float2> points : register(u2, space1);",
            "cbuffer Push : register(b0, space2) { uint4 _pad0; float gain; };",
            "points[0] *= gain;",
        ],
    );
}

#[test]
fn blocks_that_share_a_binding_are_one_buffer() {
    let output = write_file("tests/shaders/interface/aliased-binding.comp");
    assert_eq!(output.text.matches("register(t0)").count(), 1);
    assert_has(&output, &["ByteAddressBuffer A", "A.Load<float>(12)"]);
}

#[test]
fn output_size_follows_source_size() {
    let source = "@group(0) @binding(0) var<storage, read_write> b: array<array<vec4f, 4000>, 2>;
        var<workgroup> w: array<vec4f, 4000>;
        @compute @workgroup_size(1) fn main() { var a: array<vec4f, 4000>; w = b[0]; b[1] = w; b[0] = a; }";
    assert!(write("a.wgsl", source).text.len() < 4000);
}

#[test]
fn a_struct_of_stage_variables_is_not_padded() {
    let source = "struct S { @location(0) a: f32, @align(32) @location(1) b: f32 }
        @group(0) @binding(0) var<storage, read_write> s: S;
        @group(0) @binding(1) var<uniform> u: S;
        @fragment fn main(given: S) -> S { s = given; return u; }";
    let output = write("a.wgsl", source);
    assert_has(&output, &["RWByteAddressBuffer s"]);
    assert!(!output.text.contains("_pad"), "{}", output.text);
}

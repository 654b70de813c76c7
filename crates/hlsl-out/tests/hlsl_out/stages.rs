//! What crosses between stages, and the built-in values.

use crate::*;
use shaderlens_model::options::Version;

#[test]
fn a_fragment_shader_declares_what_comes_before_its_inputs() {
    let output = write_file("tests/shaders/interface/instance-index.wgsl");
    assert_has(&output, &["fs(float4 p : SV_Position, float4 a : LOC0, float4 b : LOC1)"]);

    let source = "#version 450
        layout(location = 2) in vec2 b; layout(location = 0) flat in int a;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(b, a, 1); }";
    let output = write("a.frag", source);
    let inputs =
        "SV_Position, nointerpolation int a : LOC0, float4 unused1 : LOC1, float2 b : LOC2)";
    assert_has(&output, &[inputs]);
    assert!(output.host_changes[0].contains("location 1"));
}

#[test]
fn a_vertex_shader_gives_the_position_and_then_the_locations_in_order() {
    let source =
        "struct V { @location(1) b: f32, @location(0) a: vec2f, @builtin(position) p: vec4f }
        @vertex fn vs() -> V { return V(1, vec2(2, 3), vec4(4, 5, 6, 7)); }
        @fragment fn fs(v: V) -> @location(0) vec4f { return vec4(v.b); }";
    assert_has(
        &write("a.wgsl", source),
        &[
            "struct V { float4 p : SV_Position; float2 a : LOC0; float b : LOC1; };",
            "{ float4(4, 5, 6, 7), float2(2, 3), 1",
            "fs(V v)",
        ],
    );
}

#[test]
fn the_first_instance_is_added_or_mentioned() {
    let source = "@vertex fn main(@builtin(instance_index) i: u32) -> @builtin(position) vec4f {
        return vec4(f32(i)); }";
    assert!(write("a.wgsl", source).host_changes[0].contains("first instance"));
    let options = WriteOptions { shader_model: Some(Version(6, 8)), ..Default::default() };
    let output = try_write("a.wgsl", source, &options).unwrap();
    assert_has(&output, &["first_instance : SV_StartInstanceLocation", "i += first_instance;"]);
    assert!(output.host_changes.is_empty());
}

#[test]
fn w_is_inverted_only_where_it_is_read() {
    let inverts = |value: &str| {
        let source = format!(
            "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ return {value}; }}"
        );
        write("a.wgsl", &source).text.contains("p.w = 1.0 / p.w;")
    };
    assert_eq!(["p", "p.xyww", "p.xyzz"].map(inverts), [true, true, false]);
}

#[test]
fn the_number_of_workgroups_comes_from_a_constant_buffer() {
    let source = "#version 450
        layout(binding = 0) buffer O { uint o[]; };
        void main() { o[0] = gl_NumWorkGroups.x; }";
    let output = write("a.comp", source);
    assert_has(&output, &["cbuffer num_workgroups : register(b0, space1)", "num_workgroups.x"]);
    assert_eq!(slots(&output)[1], "num_workgroups: b0, space1");
    assert!(output.host_changes[0].contains("`num_workgroups`"));
}

#[test]
fn clip_distances_fit_two_registers() {
    let source = "enable clip_distances;
        struct Out { @builtin(position) p: vec4f, @builtin(clip_distances) d: array<f32, 5> }
        @vertex fn main() -> Out { return Out(); }";
    assert_has(
        &write("a.wgsl", source),
        &["float4 d0 : SV_ClipDistance0; float d1 : SV_ClipDistance1;", "value.d[4] }"],
    );
}

#[test]
fn a_function_that_two_stages_share_samples_as_each_can() {
    let source = "Texture2D t; SamplerState s; float4 look() { return t.Sample(s, 0.5); }
        [shader(\"vertex\")] float4 vs() : SV_Position { return look(); }
        [shader(\"pixel\")] float4 ps() : SV_Target { return look(); }";
    assert_has(&write("a.hlsl", source), &["t.Sample(s, 0.5)", "t.SampleLevel(s, 0.5, 0"]);
}

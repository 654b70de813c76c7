use crate::{assert_has, slots};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::output::Output;

#[track_caller]
fn write(name: &str, source: &str) -> Output {
    crate::write(name, source, GlslFlavour::Vulkan)
}

#[test]
fn glsl_keeps_its_interface() {
    let source = "#version 460
        #extension GL_EXT_scalar_block_layout : require
        #extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_control_flow_attributes : require
        layout(constant_id = 7) const int COUNT = 2;
        layout(push_constant) uniform Push { layout(offset = 64) int which; } push;
        layout(scalar, set = 2, binding = 1) restrict readonly buffer Points { vec3 points[]; };
        layout(set = 1, binding = 0) uniform texture2D pictures[];
        layout(set = 1, binding = 1) uniform sampler plain;
        layout(input_attachment_index = 3, set = 0, binding = 5) uniform subpassInput under;
        layout(location = 2) out mediump vec4 colour;
        void main() {
            precise float weights[COUNT * 2];
            [[unroll]] for (int i = 0; i < COUNT; i++) weights[i] = points[i].x;
            colour = weights[0] * subpassLoad(under);
            colour += texture(sampler2D(pictures[nonuniformEXT(push.which)], plain), vec2(0.5));
        }";
    let parts = [
        "layout(constant_id = 7) const int COUNT = 2;",
        "layout(push_constant) uniform Push\n{\n    layout(offset = 64) int which;\n} push;",
        "layout(scalar, set = 2, binding = 1) restrict readonly buffer Points",
        "layout(set = 1, binding = 0) uniform texture2D pictures[];",
        "layout(input_attachment_index = 3, set = 0, binding = 5) uniform subpassInput under;",
        "layout(location = 2) out mediump vec4 colour;",
        "precise float weights[COUNT * 2];",
        "[[unroll]]",
        "subpassLoad(under)",
        "sampler2D(pictures[nonuniformEXT(push.which)], plain)",
    ];
    let output = write("a.frag", source);
    assert_has(&output.text, &parts);
    assert_eq!(slots(&output)[..2], ["push: push constants", "Points: set 2, binding 1"]);
}

#[test]
fn overrides_are_specialisation_constants() {
    let source = |size: &str| {
        format!(
            "@id(4) override width = 8u; override gain = 0.5; override root = sqrt(gain);
            var<workgroup> tile: array<f32, width * 2>;
            @compute @workgroup_size({size}) fn main() {{ tile[1] = root; }}"
        )
    };
    let output = write("a.wgsl", &source("width"));
    let parts =
        ["local_size_x = 8, local_size_x_id = 4", "(constant_id = 4) const uint width = 8u;"];
    assert_has(&output.text, &parts);
    assert_has(&output.host_changes.concat(), &["the default of `root` does not follow `gain`"]);

    let output = write("a.wgsl", &source("width + 1"));
    assert!(output.text.contains("local_size_x = 9") && !output.text.contains("constant_id"));
    assert_has(&output.host_changes.concat(), &["cannot be specialised"]);
}

#[test]
fn tight_buffers_have_the_scalar_layout() {
    let source =
        "RWStructuredBuffer<float3> points; [numthreads(1, 1, 1)] void main() { points[1] = 2; }";
    let output = write("a.hlsl", source);
    assert_has(&output.text, &["layout(scalar, set = 0, binding = 0) buffer", "vec3 points[];"]);
    assert_has(&output.host_changes.concat(), &["scalarBlockLayout"]);
}

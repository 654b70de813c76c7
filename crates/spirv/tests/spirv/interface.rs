use crate::{assert_has, decorated, trap, try_write, version, write};
use shaderlens_model::options::{RegisterShift, WriteOptions};
use shaderlens_model::output::Output;

fn slots(output: &Output) -> Vec<String> {
    let mut slots: Vec<_> =
        output.bindings.iter().map(|it| format!("{}: {}", it.name, it.output_slot)).collect();
    slots.sort();
    slots
}

#[test]
fn blocks_share_a_binding_and_are_aliased_when_one_is_written() {
    let output = trap("interface/aliased-binding.comp");
    assert_eq!(output.text.matches("Binding 0").count(), 2);
    assert_has(&output, &["NonWritable", "!Aliased"]);
    let source = "#version 450
        layout(binding = 0) buffer A { float a[]; }; layout(binding = 0) readonly buffer B { vec4 b[]; };
        layout(binding = 1) restrict writeonly buffer C { coherent float c; float d; };
        void main() { a[0] = 1.0; c = b[0].x; }";
    let output = write("a.comp", source);
    assert_eq!(decorated(&output, "Aliased").len(), 2);
    assert_has(
        &output,
        &["Restrict", "NonReadable", "OpMemberDecorate %C 0 Coherent", "!%C 1 Coherent"],
    );
}

#[test]
fn an_index_that_differs_marks_what_it_chooses() {
    let output = trap("interface/bindless.frag");
    assert_eq!(decorated(&output, "NonUniform"), ["OpAccessChain", "OpLoad", "OpAccessChain"]);
    assert_has(
        &output,
        &["SampledImageArrayNonUniformIndexing", "StorageBufferArrayNonUniformIndexing"],
    );
    assert_has(&output, &["RuntimeDescriptorArray", "DepthGreater", "DepthReplacing"]);
    let source = "Texture2D t[4]; SamplerState s;
        float4 read(Texture2D which) { return which.Sample(s, 0.5); }
        float4 main(uint i : I, uint j : J) : SV_Target {
            uint chosen = NonUniformResourceIndex(i);
            return read(t[chosen]) + t[j].Load(0);
        }";
    let output = write("a.frag.hlsl", source);
    assert_eq!(decorated(&output, "NonUniform"), ["OpAccessChain", "OpLoad", "OpSampledImage"]);
}

#[test]
fn narrow_storage_needs_no_narrow_arithmetic() {
    let output = trap("interface/bytes.comp");
    assert_has(
        &output,
        &["_uchar ArrayStride 1", "_half ArrayStride 2", "StorageBuffer8BitAccess"],
    );
    assert_has(&output, &["StorageBuffer16BitAccess", "!Capability Int8", "!Capability Float16"]);
}

#[test]
fn a_named_half_is_valid_though_it_is_only_moved() {
    let source = "enable f16; @group(0) @binding(0) var<storage, read_write> o: array<f16>;
        @compute @workgroup_size(1) fn main() { let first = o[0]; o[1] = first; }";
    assert_has(&write("a.wgsl", source), &["%first = OpLoad %half"]);
}

#[test]
fn a_combined_sampler_is_one_descriptor() {
    let output = trap("interface/combined-sampler.frag");
    assert_has(
        &output,
        &["Binding 1", "Binding 2", "!Binding 0", "!OpTypeSampler\n", "!OpSampledImage"],
    );
}

#[test]
fn a_sampler_that_is_paired_for_a_fetch_counts_as_used() {
    let source = "#version 450
        layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
        layout(location = 0) out vec4 c; void main() { c = texelFetch(sampler2D(t, s), ivec2(0), 0); }";
    assert_has(&write("a.frag", source), &["%s Binding 1", "OpSampledImage", "OpImageFetch"]);
}

#[test]
fn texel_buffers_and_images_keep_their_kinds_and_formats() {
    let output = trap("interface/texel-buffers.comp");
    assert_has(&output, &["Buffer 0 0 0 1 Unknown", "Buffer 0 0 0 2 R32f", "2D 0 0 0 2 Unknown"]);
    assert_has(&output, &["%picture Coherent", "%picture NonReadable", "WriteWithoutFormat"]);
    let source = "RWTexture2D<float2> plain; RWBuffer<uint> counts;
        [numthreads(1, 1, 1)] void main() { plain[uint2(0, 0)].y += 1; InterlockedAdd(counts[0], 1); }";
    assert_has(&write("a.hlsl", source), &["2 Rg32f", "2 R32ui"]);
    let source = source.replace("[numthreads", "[shader(\"compute\")] [numthreads");
    assert_has(&write("a.slang", &source), &["2 Unknown", "2 R32ui", "ReadWithoutFormat"]);
}

#[test]
fn a_subpass_input_is_an_input_attachment() {
    let source = "#version 450
        layout(input_attachment_index = 2, binding = 1) uniform subpassInput depth;
        layout(location = 0) out vec4 colour; void main() { colour = subpassLoad(depth); }";
    assert_has(&write("a.frag", source), &["SubpassData", "InputAttachmentIndex 2", "!FragCoord"]);
}

#[test]
fn push_constants_keep_their_offsets() {
    assert_has(&trap("interface/push-offset.frag"), &["0 Offset 64", "PushConstant"]);
}

#[test]
fn vulkan_attributes_place_counters_and_samplers() {
    let parts = ["%list Binding 1", "Binding 7", "%image Binding 3", "%smp Binding 3"];
    assert_has(&trap("interface/vk-attributes.hlsl"), &parts);
}

#[test]
fn slang_has_the_interface_that_slangc_gives_it() {
    let output = trap("interface/slang-bindings.slang");
    assert_has(&output, &["Binding 0", "%src Binding 1", "%dst Binding 2", "PushConstant"]);
    assert_has(&trap("interface/slang-blocks.slang"), &["DescriptorSet 0", "DescriptorSet 4"]);
    let output = trap("interface/slang-instance.slang");
    assert_has(&output, &["BuiltIn BaseInstance", "BuiltIn BaseVertex", "OpISub"]);
    assert!(output.peer_commands[0].starts_with("slangc shader.slang -target spirv"));
}

#[test]
fn register_shifts_move_bindings_and_are_in_the_peers_command() {
    let source = "StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> b : register(u0, space1);
        [numthreads(1, 1, 1)] void main() { b[0] = a[0]; }";
    let shifts = vec![RegisterShift { class: 't', by: 10, space: None }];
    let output =
        try_write("a.hlsl", source, &WriteOptions { shifts, ..Default::default() }).unwrap();
    assert_eq!(slots(&output), ["a: set 0, binding 10", "b: set 1, binding 0"]);
    assert!(output.peer_commands[0].contains("-fvk-use-dx-layout"));
    assert!(output.peer_commands[0].contains("-fvk-t-shift 10 all"));
}

#[test]
fn a_layout_names_the_feature_that_it_needs_or_becomes_words() {
    let hlsl = |members: &str, minor| {
        let source = format!(
            "cbuffer C {{ {members}; float last; }}; RWStructuredBuffer<float> o;
             [numthreads(1, 1, 1)] void main() {{ o[0] = last; }}"
        );
        let output = try_write("a.hlsl", &source, &version(minor)).unwrap();
        let feature = output.host_changes.iter().find(|it| it.contains("layout of `C`"));
        (
            feature.map(|it| it.split('`').nth(1).unwrap().to_owned()),
            output.text.contains("\"last\""),
        )
    };
    assert_eq!(hlsl("float4 a; float4x4 m", 0), (None, true));
    assert_eq!(hlsl("float a; float2 b", 5), (None, true));
    assert_eq!(hlsl("float a; float2 b", 0), (Some("VK_KHR_relaxed_block_layout".into()), true));
    assert_eq!(hlsl("float a[2]", 5), (Some("uniformBufferStandardLayout".into()), true));
    assert_eq!(hlsl("float3 a[2]", 5), (Some("scalarBlockLayout".into()), true));
    assert_eq!(hlsl("row_major float3x3 m", 5), (None, false));
}

#[test]
fn bools_in_buffers_are_words() {
    let source = "#version 450
        struct Flags { bvec2 pair; bool many[9]; };
        layout(binding = 0) buffer B { Flags from, to; layout(row_major) mat2x3 m; };
        void main() { Flags copy = from; copy.pair.yx = not(copy.pair); to = copy; m[1].xz = m[0].yx; }";
    assert_has(&write("a.comp", source), &["OpINotEqual %v2bool", "RowMajor", "OpLoopMerge"]);
}

#[test]
fn stage_variables_keep_their_blocks_and_qualifiers() {
    let source = "#version 450
        layout(location = 1) in Varyings { noperspective vec2 uv; flat int id; } inputs;
        layout(location = 0) centroid in vec4 tint;
        layout(location = 0, index = 1) out vec4 colour;
        void main() { colour = tint * inputs.uv.x * float(inputs.id + gl_PrimitiveID); }";
    let parts =
        ["%Varyings Block", "%Varyings 0 NoPerspective", "%Varyings 1 Flat", "%inputs Location 1"];
    let output = write("a.frag", source);
    assert_has(&output, &parts);
    assert_has(&output, &["%tint Centroid", "%colour Index 1", "%gl_PrimitiveID Flat"]);
}

#[test]
fn a_location_on_one_member_puts_one_on_each() {
    let source = "#version 450
        layout(location = 3) out B { mat2 m; vec2 next; layout(location = 9) vec3 own; vec2 last; };
        void main() { last = vec2(0); }";
    let parts = ["0 Location 3", "1 Location 5", "2 Location 9", "3 Location 10"];
    assert_has(&write("a.vert", source), &parts);
}

#[test]
fn a_function_means_what_each_stage_makes_of_it() {
    let source = "Texture2D t; SamplerState s;
        float4 read(uint view) { return t.Sample(s, 0.5) * view; }
        [shader(\"vertex\")] float4 vs(uint view : SV_ViewID) : SV_Position { return read(view); }
        [shader(\"fragment\")] float4 ps(uint view : SV_ViewID) : SV_Target { return read(view); }";
    assert_has(
        &write("a.slang", source),
        &["OpImageSampleImplicitLod", "OpImageSampleExplicitLod"],
    );
}

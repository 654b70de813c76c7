use crate::support::*;
use shaderlens_model::options::{Safety, Target, Version, WriteOptions};

fn hlsl(source: &str) -> String {
    output(source, Target::Hlsl).text
}

#[test]
fn a_kernel_reads_like_its_source() {
    let source = "@group(1) @binding(2) var<storage, read_write> data: array<u32>;
        fn twice(x: u32) -> u32 { return 2 * x; }
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) {
            var sum = 0u;
            for (var i = lane; i < 256; i += 64) {
                let term = twice(data[i]);
                if term == 0 { continue; } else if term > 9 { sum += term; }
            }
            data[lane] = sum;
        }";
    let output = output(source, Target::Hlsl);
    insta::assert_snapshot!(output.text, @r"
    RWByteAddressBuffer data : register(u2, space1);

    uint twice(uint x)
    {
        return 2u * x;
    }

    [numthreads(64, 1, 1)]
    void main(uint lane : SV_GroupIndex)
    {
        uint sum = 0u;
        for (uint i = lane; i < 256u; i = i + 64u) {
            const uint term = twice(data.Load(i*4));
            if (term == 0u) {
                continue;
            } else if (term > 9u) {
                sum = sum + term;
            }
        }
        data.Store(lane*4, asuint(sum));
    }
    ");
    assert_eq!(output.commands, ["dxc -T cs_6_0 -E main -HV 2021 shader.hlsl"]);
    let row = &output.bindings[0];
    assert_eq!(
        [&row.type_name, &row.source_slot, &row.output_slot],
        ["array<u32>", "group 1, binding 2", "u2, space1"]
    );
}

#[test]
fn a_shader_model_that_is_too_low_is_an_error_on_the_line_that_needs_more() {
    let options = WriteOptions { shader_model: Some(Version(5, 1)), ..Default::default() };
    for (directive, statement, model) in
        [("enable f16;", "o[0] = i32(f16(o[1]));", "6.2"), ("", "o[0] = subgroupAdd(o[1]);", "6.0")]
    {
        let source = kernel(directive, statement);
        let error = try_write(&source, Target::Hlsl, &options).unwrap_err();
        assert!(
            error.message.contains(&format!("needs shader model {model}")),
            "{}",
            error.message
        );
        assert!(statement.contains(&source[error.span.unwrap().range()]));
    }
    let command =
        &output(&kernel("enable f16;", "o[0] = i32(f16(o[1]));"), Target::Hlsl).commands[0];
    assert_has(command, &["cs_6_2", "-enable-16bit-types"]);
}

#[test]
fn each_guard_has_its_own_switch() {
    let source = kernel("var<workgroup> w: array<i32, 4>;", "while o[0] > 0 { o[0] = w[o[1]]; }");
    let guards = |safety| {
        let text = try_write(&source, Target::Hlsl, &WriteOptions { safety, ..Default::default() })
            .unwrap()
            .text;
        ["loop_bound", "min(uint(", "GroupMemoryBarrier"].map(|guard| text.contains(guard))
    };
    let none = Safety::default();
    assert_eq!(guards(none), [false; 3]);
    assert_eq!(guards(Safety { bound_loops: true, ..none }), [true, false, false]);
    assert_eq!(guards(Safety { clamp_indices: true, ..none }), [false, true, false]);
    assert_eq!(guards(Safety { zero_workgroup_memory: true, ..none }), [false, false, true]);
    assert_eq!(guards(Safety::WGPU), [true; 3]);
}

#[test]
fn samplers_and_arrays_of_resources_have_plain_registers() {
    let source = "enable wgpu_binding_array; struct B { n: f32 }
        @group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 4>;
        @group(0) @binding(1) var buffers_in: texture_2d<f32>;
        @group(0) @binding(2) var samplers: binding_array<sampler, 2>;
        @group(0) @binding(3) var plain: sampler;
        @group(1) @binding(0) var<storage> buffers: binding_array<B, 3>;
        @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) vec4f {
            return textureSample(textures[i], samplers[i], vec2(buffers[i].n)) + textureSample(buffers_in, plain, vec2f());
        }";
    let text = hlsl(source);
    assert_has(
        &text,
        &[
            "buffers_in : register(t4, space0);",
            "SamplerState samplers[2] : register(s2, space0);",
            "SamplerState plain : register(s4, space0);",
            "samplers[NonUniformResourceIndex(i)]",
            "ByteAddressBuffer buffers[3] : register(t0, space1);",
            "buffers[NonUniformResourceIndex(nagaBufferIndex)].Load(0)",
        ],
    );
    assert!(!text.contains("Heap"), "{text}");
}

#[test]
fn vectors_are_selected_with_a_function_since_hlsl_2021() {
    let text = hlsl(&project_shader("traps/vector-select.wgsl"));
    assert!(text.contains("select(") && !text.contains('?'), "{text}");
}

#[test]
fn an_operand_that_naga_spells_as_a_product_is_kept_whole() {
    assert_has(&hlsl(&kernel("", "o[0] = i32(1 / atanh(f32(o[1])));")), &["1.0 / value"]);
}

#[test]
fn the_number_of_workgroups_comes_from_a_constant_buffer() {
    let source = "var<private> p: u32; @compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) { p = n.x; }";
    let output = output(source, Target::Hlsl);
    assert!(
        output.text.contains("cbuffer num_workgroups") && !output.text.contains("SV_GroupID"),
        "{}",
        output.text
    );
    assert_eq!(output.notes.len(), 1);
}

#[test]
fn clip_distances_fit_two_registers() {
    let source = "enable clip_distances;
        struct Out { @builtin(position) p: vec4f, @builtin(clip_distances) d: array<f32, 5> }
        @vertex fn main() -> Out { return Out(); }";
    assert_has(
        &hlsl(source),
        &["float4 d_part0 : SV_ClipDistance0;", "float d_part1 : SV_ClipDistance1;", ".d[4])"],
    );
}

#[test]
fn output_size_follows_source_size() {
    let source = "@group(0) @binding(0) var<storage, read_write> b: array<array<vec4f, 4000>, 2>;
        var<workgroup> w: array<vec4f, 4000>;
        @compute @workgroup_size(1) fn main() { var a: array<vec4f, 4000>; w = b[0]; b[1] = w; b[0] = a; }";
    for target in TEXT_TARGETS {
        let options = WriteOptions { safety: Safety::WGPU, ..Default::default() };
        assert!(try_write(source, target, &options).unwrap().text.len() < 4000, "{target:?}");
    }
}

#[test]
fn an_override_without_a_default_is_one_and_says_so() {
    let output = output(&kernel("override n: i32;", "o[0] = n;"), Target::Hlsl);
    assert!(output.notes[0].message.contains("`n` has no default"));
}

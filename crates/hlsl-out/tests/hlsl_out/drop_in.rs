//! A host that was written for DXC or slangc finds the same interface.

use crate::*;

fn trap(name: &str) -> Output {
    write_file(&format!("tests/shaders/interface/{name}"))
}

#[test]
fn registers_and_kinds_of_resource_stay() {
    let output = trap("registers.hlsl");
    assert_has(
        &output,
        &[
            "cbuffer Params : register(b0) { float gain; };",
            "Texture2D image : register(t0); StructuredBuffer<float4> src : register(t1);",
            "Buffer<float4> typed : register(t2); SamplerState smp : register(s0);",
            "AppendStructuredBuffer<uint> list : register(u1);",
            "list.Append(id);",
        ],
    );
    assert_eq!(output.commands, ["dxc -T cs_6_0 -E main -HV 2021 shader.hlsl"]);
    assert_eq!(output.peer_commands, ["dxc -T cs_6_0 -E main -HV 2021 source.hlsl"]);
    assert!(output.host_changes.is_empty());
}

#[test]
fn what_a_declaration_says_stays() {
    let root = "[RootSignature(\"UAV(u0), DescriptorTable(UAV(u1))\")]";
    let cases: [(&str, &[&str]); 6] = [
        ("attributes.hlsl", &[root, "[WaveSize(16)]", "globallycoherent RWTexture2D<float> t"]),
        ("position-w.hlsl", &["float4 p : SV_Position) : SV_Target { return p.w; }"]),
        ("precise.hlsl", &["precise float s = a + b;"]),
        ("register-c.hlsl", &["float4 b : register(c4);"]),
        (
            "semantics.hlsl",
            &["float3 p : POSITION, float3 n : NORMAL", "ps(float2 uv : TEXCOORD0)"],
        ),
        ("vk-attributes.hlsl", &["[[vk::counter_binding(7)]]", "[[vk::combinedImageSampler]]"]),
    ];
    for (name, parts) in cases {
        assert_has(&trap(name), parts);
    }
}

#[test]
fn constant_buffers_keep_their_packing() {
    let source =
        "cbuffer C { row_major float3x4 m : packoffset(c1); min16float k : packoffset(c0.y); }
        float unread; float read;
        struct P { float x; }; [[vk::push_constant]] P pushed;
        [[vk::constant_id(3)]] const int N = 2;
        RWTexture2D<unorm float4> o;
        [numthreads(1, 1, 1)] void main() { o[uint2(0, 0)] = m[0] * k * read * pushed.x * N; }";
    assert_has(
        &write("a.hlsl", source),
        &[
            "row_major float3x4 m : packoffset(c1); min16float k : packoffset(c0.y);",
            "float unread;",
            "[[vk::push_constant]] P pushed;",
            "[[vk::constant_id(3)]] const int N = 2;",
            "RWTexture2D<unorm float4> o;",
        ],
    );
    let options = WriteOptions { constants: vec![("3".into(), "5".into())], ..Default::default() };
    assert_has(&try_write("a.hlsl", source, &options).unwrap(), &["static const int N = 5;"]);
}

#[test]
fn the_table_has_what_dxc_gives_a_resource_without_a_register() {
    let source = "Texture2D unused : register(t0); Texture2D a; Texture2D three[3];
        Texture2D b : register(t2); Texture2D c; Texture2D d : register(space1);
        cbuffer C { float x; } float loose; RWBuffer<float4> o;
        [numthreads(1, 1, 1)] void main(uint2 p : SV_GroupID) {
            o[0] = a[p] + three[1][p] + b[p] + c[p] + d[p] + x + loose;
        }";
    let output = write("a.hlsl", source);
    assert_has(&output, &["Texture2D a;"]);
    let mut found = slots(&output);
    found.sort();
    let expected = "$Globals: b0, space0|C: b1, space0|a: t0, space0|b: t2, space0|c: t1, space0|\
        d: t0, space1|o: u0, space0|three: t3, space0";
    assert_eq!(found.join("|"), expected);
}

#[test]
fn slang_has_direct3ds_packing() {
    assert_has(
        &trap("slang-to-hlsl-layout.slang"),
        &[
            "cbuffer C : register(b0) { float a; float3 b; };",
            "StructuredBuffer<float3> points : register(t0);",
            "RWStructuredBuffer<float> o : register(u0);",
        ],
    );
}

#[test]
fn slang_has_slangcs_registers() {
    let source = "struct M { float4 k; Texture2D t; Texture2D u; };
        Texture2D unused; ConstantBuffer<M> cb; uniform float gain; ParameterBlock<M> block;
        Texture2D fixed : register(t2); Texture2D other : register(t0, space1); Texture2D all[];
        [shader(\"compute\")] [numthreads(1, 1, 1)]
        void main(uint2 p : SV_GroupID, uniform uint n, uniform RWStructuredBuffer<float4> o) {
            o[0] = cb.k + cb.t[p] + cb.u[p] + gain + block.k + block.u[p] + fixed[p] + all[n][p];
        }";
    assert_has(
        &write("a.slang", source),
        &[
            "cbuffer globals : register(b0)",
            "ConstantBuffer<M> cb : register(b1);",
            "cb_t : register(t3);",
            "cb_u : register(t4);",
            "ConstantBuffer<M> block : register(b0, space2);",
            "block_u : register(t1, space2);",
            "all[] : register(t0, space3);",
            "cbuffer params : register(b2)",
            "o : register(u0);",
        ],
    );
}

#[test]
fn a_binding_is_a_register_unless_an_array_needs_the_room() {
    let source = "enable wgpu_binding_array; struct B { n: f32 }
        @group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 4>;
        @group(0) @binding(1) var single: texture_2d<f32>;
        @group(0) @binding(2) var samplers: binding_array<sampler, 2>;
        @group(0) @binding(3) var plain: sampler;
        @group(1) @binding(0) var<storage> buffers: binding_array<B, 3>;
        @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) vec4f {
            return textureSample(textures[i], samplers[i], vec2(buffers[i].n)) + textureSample(single, plain, vec2f());
        }";
    let output = write("a.wgsl", source);
    let expected = "textures: t0, space0|single: t4, space0|samplers: s2, space0|plain: s4, space0|\
        buffers: t0, space1";
    assert_eq!(slots(&output).join("|"), expected);
    assert_eq!(output.bindings[4].source_slot, "group 1, binding 0");
    assert_has(&output, &["samplers[NonUniformResourceIndex(", "StructuredBuffer<B> buffers[3]"]);
}

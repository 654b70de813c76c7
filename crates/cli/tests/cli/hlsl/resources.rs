use super::{check, run};
use crate::support::Shader;

#[test]
fn resources_pass_through_locals_members_and_calls() {
    check(
        "StructuredBuffer<uint> a;
         StructuredBuffer<uint> b;
         struct View { StructuredBuffer<uint> data; uint first; uint at(uint i) { return data[first + i]; } };
         View view(StructuredBuffer<uint> data, uint first) { View v; v.data = data; v.first = first; return v; }
         void put(RWStructuredBuffer<uint> to, uint i, View from) { to[i] = from.at(1); }
         [numthreads(1, 1, 1)] void main() {
             StructuredBuffer<uint> chosen = a;
             put(result, 0, view(chosen, 10));
             chosen = b;
             put(result, 1, view(chosen, 20));
         }",
        &["a", "b"],
        &[11, 21],
    );
}

#[test]
fn memory_becomes_atomic_where_it_is_used_so() {
    check(
        "struct Totals { uint plain; uint2 pair; int least; float sum; };
         groupshared Totals totals;
         void count(inout uint counter) { InterlockedAdd(counter, 1); }
         [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
             if (i == 0) totals = (Totals)0;
             GroupMemoryBarrierWithGroupSync();
             count(totals.pair[i & 1]); count(result[3]);
             InterlockedMin(totals.least, -int(i));
             InterlockedAdd(totals.sum, 0.5);
             GroupMemoryBarrierWithGroupSync();
             Totals copy = totals;
             if (i == 0) { result[0] = copy.pair.y; result[1] = -copy.least; result[2] = copy.sum; }
         }",
        &[],
        &[4, 7, 4, 8],
    );
}

#[test]
fn byte_address_atomics_heed_sign_and_width() {
    let source = "RWByteAddressBuffer bytes;
        [numthreads(1, 1, 1)] void main() {
            int old;
            bytes.InterlockedMin(0, int(-5), old);
            bytes.InterlockedMin(4, 0xfffffff0u);
            bytes.InterlockedAdd64(8, 0xffffffffull);
            bytes.InterlockedCompareStore(16, 1, 9);
            bytes.Store(20, old);
        }";
    assert_eq!(run(source, &[("bytes", vec![1; 6])]), [-5i32 as u32, 1, 0, 2, 9, 1]);
}

#[test]
fn append_counts_from_zero() {
    let source = "AppendStructuredBuffer<uint> list;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { if (i & 1) list.Append(7); }";
    assert_eq!(run(source, &[("list", vec![0; 3])]), [7, 7, 0]);
}

#[test]
fn textures_convert_their_formats() {
    check(
        "//! texture image 4 2
         [[vk::image_format(\"rg16f\")]] RWTexture2D<float2> image;
         [numthreads(1, 1, 1)] void main() {
             image[uint2(1, 1)] = float2(2049, 3);
             image[uint2(1, 1)].y += 1;
             image.GetDimensions(result[0], result[1]);
             result[2] = image.Load(int2(1, 1)).x; result[3] = image[int2(1, 1)].y;
         }",
        &[],
        &[4, 2, 2048, 4],
    );
}

#[test]
fn registers_of_different_letters_do_not_collide() {
    let shader = Shader::new(
        "shader.hlsl",
        "cbuffer C : register(b0) { float x; };
         Texture2D t : register(t0);
         SamplerState s : register(s0);
         [[vk::binding(1)]] StructuredBuffer<float3> fixed : register(t5);
         RWByteAddressBuffer other : register(u3, space2);
         float4 main(float2 uv : TEXCOORD0) : SV_Target { return t.Sample(s, uv) * x; }",
    );
    let output = shader.command("compile --target reflection").succeeds();
    let reflection: shaderlens_model::Reflection = serde_json::from_str(&output.stdout).unwrap();
    let bindings = reflection.resources.iter().filter_map(|resource| resource.binding);
    let bindings: Vec<_> = bindings.map(|binding| (binding.group, binding.binding)).collect();
    assert_eq!(bindings, [(0, 0), (0, 2), (0, 3), (0, 1), (2, 3)]);
    assert_eq!(reflection.entry_points[0].resources, [0, 1, 2]);
    assert_eq!(reflection.resources[3].type_name, "StructuredBuffer<float3>");
}

#[test]
fn past_the_end_reads_give_zero_and_writes_do_nothing() {
    let source = "struct S { uint4 v; };
        StructuredBuffer<S> items;
        RWStructuredBuffer<float> sums;
        RWStructuredBuffer<uint> result;
        [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
            S far = items[zero + 9];
            uint old;
            InterlockedAdd(result[zero + 3], 5, old);
            InterlockedAdd(sums[zero + 7], 1.0);
            result[0] = far.v.x; result[1] = old; result[zero + 4] = 8;
        }";
    let buffers = [("items", vec![6; 4]), ("sums", vec![0]), ("result", vec![7; 3])];
    assert_eq!(run(source, &buffers), [0, 0, 7]);
}

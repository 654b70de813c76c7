//! Each input's words count up from zero, so what is read says where it was.

use super::{check, run};

#[test]
fn constant_buffers_pack_into_registers() {
    check(
        "struct Inner { uint a; uint2 b; };
         cbuffer C { uint x; uint3 y; uint2 z; uint3 w; uint list[2]; uint tail; Inner inner; uint last; };
         [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
             uint found[] = { x, y.z, z.y, w.x, list[i + 1], tail, inner.b.y, last, y[i + 1] };
             for (uint k = 0; k < 9; k++) result[k] = found[k];
         }",
        &["C"],
        &[0, 3, 5, 8, 16, 17, 22, 23, 2],
    );
}

#[test]
fn a_constant_buffer_keeps_its_types_where_it_can() {
    check(
        "cbuffer C { uint x; uint3 y; uint list[2]; uint4 v; bool flag; };
         [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
             result[0] = y[i + 2]; result[1] = list[i + 1]; result[2] = v.wzyx.y; result[3] = flag;
         }",
        &["C"],
        &[3, 8, 14, 1],
    );
}

#[test]
fn packoffset_places_members_in_any_order() {
    check(
        "cbuffer C { uint a : packoffset(c2.y); uint2 b : packoffset(c0.z); uint4 c : packoffset(c10); };
         [numthreads(1, 1, 1)] void main() { result[0] = a; result[1] = b.y; result[2] = c.w; }",
        &["C"],
        &[9, 3, 43],
    );
}

#[test]
fn matrices_are_column_major_unless_they_say_otherwise() {
    check(
        "cbuffer C { uint2x3 columns; row_major uint2x3 rows; float4x4 floats; };
         StructuredBuffer<uint2x3> list;
         [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
             result[0] = columns[1][2]; result[1] = rows[1][2]; result[2] = columns[i].y;
             result[3] = list[1][0][2]; result[4] = asuint(floats._m01);
             float4x4 whole = floats;
             result[5] = asuint(whole[2][1]);
         }",
        &["C", "list"],
        &[9, 18, 4, 10, 24, 26],
    );
}

#[test]
fn structured_buffers_are_tightly_packed() {
    let source = "struct S { uint a; uint3 b; uint16_t c; uint64_t d; };
        RWStructuredBuffer<S> items;
        [numthreads(1, 1, 1)] void main() {
            uint count, stride;
            items.GetDimensions(count, stride);
            items[1] = items[0];
            items[1].b.zx = uint2(count, stride);
        }";
    let after = run(source, &[("items", (0..16).collect())]);
    assert_eq!(after[8..], [0, 32, 2, 2, 4, 13, 6, 7]);
}

#[test]
fn a_narrow_store_leaves_its_neighbours() {
    let source = "RWByteAddressBuffer bytes;
        [numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {
            bytes.Store<uint16_t>(2 + 2 * i, uint16_t(i + 1));
            if (i == 0) bytes.Store<half2>(10, half2(1, -2));
        }";
    let after = run(source, &[("bytes", vec![u32::MAX; 4])]);
    assert_eq!(after, [0x0001_ffff, 0x0003_0002, 0x3c00_ffff, 0xffff_c000]);
}

#[test]
fn a_byte_address_buffer_holds_any_type() {
    check(
        "struct S { uint16_t a; uint64_t b; uint c[40]; };
         ByteAddressBuffer bytes;
         [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
             S s = bytes.Load<S>(8 + i);
             result[0] = s.a; result[1] = uint(s.b >> 32); result[2] = s.c[39]; result[3] = bytes.Load3(12).z;
         }",
        &["bytes"],
        &[2, 5, 45, 5],
    );
}

#[test]
fn push_constants_may_hold_arrays() {
    check(
        "struct Push { uint a; uint list[6]; };
         [[vk::push_constant]] Push push;
         [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) { result[0] = push.list[i + 5]; }",
        &["push"],
        &[6],
    );
}

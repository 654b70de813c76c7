use super::*;
use crate::passes::testing::after;
use shaderlens_model::TexelFormat;
use shaderlens_model::reflection::Access;

const FIRST: Binding = Binding { group: 0, binding: 0 };

#[test]
fn textures_of_every_format_become_buffers() {
    for &format in TexelFormat::ALL.iter().filter(|&&format| format != TexelFormat::R64Uint) {
        let source = format!(
            "@group(0) @binding(0) var t: texture_storage_2d_array<{}, read_write>;
             @compute @workgroup_size(1) fn main() {{
                 let texel = textureLoad(t, vec2(1, 2), textureNumLayers(t));
                 textureBarrier();
                 textureStore(t, textureDimensions(t), 0, texel);
             }}",
            format.name()
        );
        let textures = [(FIRST, format, Access::ReadWrite)];
        let text = after(&source, |module| textures_to_buffers(module, &textures).unwrap());
        assert!(!text.contains("texture_storage") && text.contains("storageBarrier"), "{text}");
    }
}

#[test]
fn a_pack_finds_each_buffer_through_its_directory() {
    let source = "@group(0) @binding(0) var<storage> a: array<u32>;
                  @group(0) @binding(1) var<storage, read_write> b: array<u32>;
                  @compute @workgroup_size(1) fn main() { b[a[0]] = 7u; }";
    let text =
        after(source, |module| pack_buffers(module, &[FIRST, Binding { binding: 1, ..FIRST }]));
    assert!(text.contains("atomicLoad((&pack[1]))") && !text.contains("b["), "{text}");
    assert_eq!(pack_offsets(&[6, 8]), (vec![2, 0, 0, 0, 4, 0, 0, 0], vec![8, 16, 24]));
}

#[test]
fn no_narrow_type_is_left() {
    let source = "enable f16, wgpu_int16;
        struct S { a: i16, h: mat2x3h, n: atomic<i32>, rest: array<array<vec2<u16>, 2>> }
        @group(0) @binding(0) var<storage, read_write> s: S;
        @group(0) @binding(1) var<uniform> u: vec3h;
        var<workgroup> tile: array<i16, 4>;
        @compute @workgroup_size(1) fn main() {
            tile[1] = i16(atomicAdd(&s.n, 1)) << 17u;
            s.rest[arrayLength(&s.rest) - 1u] = s.rest[0];
            s.h = s.h * modf(u.x).fract;
            s.a = bitcast<i16>(u.y) + tile[1] + subgroupAdd(i16(u.z));
        }";
    let text = after(source, |module| widen(module, false).unwrap());
    assert!(!["i16", "u16", "f16"].iter().any(|name| text.contains(name)), "{text}");
    let text = after(source, |module| widen(module, true).unwrap());
    assert!(!text.contains("i16") && text.contains("u: vec3<f16>"), "{text}");
}

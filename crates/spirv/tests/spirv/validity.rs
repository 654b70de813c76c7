use crate::{assert_has, kernels, try_wgsl, version, wgsl};
use shaderlens_model::options::{Safety, WriteOptions};

const COPIES: &str = "
    struct Inner { m: mat2x2f, a: array<vec2f, 3> }
    struct Outer { x: f32, inner: array<Inner, 2> }
    @group(0) @binding(0) var<storage, read_write> buffer: Outer;
    var<workgroup> tile: Outer;
    fn same(value: Outer) -> Outer { return value; }
    @compute @workgroup_size(1) fn main() { tile = buffer; buffer = same(tile); }";

#[test]
fn kernels_are_valid_with_and_without_safety_code() {
    for source in kernels() {
        let with =
            |safety| try_wgsl(&source, &WriteOptions { safety, ..Default::default() }).unwrap();
        let bare = with(Safety { unguarded: true, ..Default::default() });
        assert!(with(Safety { as_wgpu: false, ..Safety::WGPU }).text.len() >= bare.text.len());
    }
}

#[test]
fn types_in_buffers_and_elsewhere_are_twins_in_every_version() {
    for minor in 0..=6 {
        let text = try_wgsl(COPIES, &version(minor)).unwrap().text;
        assert!(text.contains(&format!("; Version: 1.{minor}")));
        assert_eq!(text.matches("\"Outer\"").count(), 2);
        assert_eq!(text.matches("1 Offset 8").count(), 1);
        assert_eq!(text.contains("OpCopyLogical"), minor >= 4);
    }
}

#[test]
fn a_constant_vector_lists_the_scalars_of_shorter_ones() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
        const pair = vec2f(1, 2);
        @compute @workgroup_size(1) fn main() {
            let zero = vec2f(); let named = pair;
            o[0] = vec4f(zero, 1, 2); o[1] = vec4f(3, named, 3);
        }";
    assert!(wgsl(source).text.contains("%v4float %float_3 %float_1 %float_2 %float_3"));
}

#[test]
fn what_a_version_lacks_is_an_error() {
    let message = |source: &str, minor| try_wgsl(source, &version(minor)).unwrap_err();
    let subgroups =
        "enable subgroups; @compute @workgroup_size(1) fn main() { _ = subgroupAdd(1); }";
    let error = message(subgroups, 2);
    assert!(error.message.contains("1.3"));
    assert!(subgroups[error.span.unwrap().range()].contains("subgroupAdd"));
    assert!(message(COPIES, 7).message.contains("1.0 to 1.6"));
}

#[test]
fn a_long_array_is_copied_by_a_loop_before_1_4() {
    let output = try_wgsl(&COPIES.replace("vec2f, 3", "vec2f, 900"), &version(3)).unwrap();
    assert!(output.text.lines().count() < 500);
}

#[test]
fn part_of_a_variable_can_be_passed_by_pointer() {
    wgsl(
        "struct S { a: array<vec2i, 2> }
         var<private> global: S;
         fn set_local(p: ptr<function, vec2i>) { *p = vec2(1); }
         fn set_global(p: ptr<private, vec2i>) { *p = vec2(2); }
         @compute @workgroup_size(1) fn main() {
             var local: S;
             set_local(&local.a[1]);
             set_global(&global.a[0]);
         }",
    );
}

#[test]
fn the_sample_mask_is_an_array() {
    let output = wgsl(
        "@fragment fn main(@builtin(sample_mask) mask: u32) -> @builtin(sample_mask) u32 {
             return mask >> 1u;
         }",
    );
    assert!(output.text.contains("OpVariable %_ptr_Output__arr_int_uint_1 Output"));
}

#[test]
fn arrays_of_resources_are_valid() {
    wgsl(
        "enable wgpu_binding_array;
         struct Block { x: vec4f }
         @group(0) @binding(0) var textures: binding_array<texture_2d<f32>>;
         @group(0) @binding(1) var<uniform> blocks: binding_array<Block, 2>;
         fn first(t: texture_2d<f32>) -> vec4f { return textureLoad(t, vec2(0), 0); }
         @fragment fn main() -> @location(0) vec4f { return first(textures[1]) + blocks[1].x; }",
    );
}

#[test]
fn sixteen_bit_storage_is_declared_only_where_it_is_used() {
    let text = wgsl(
        "enable f16; var<immediate> scale: f16;
         @fragment fn main() -> @location(0) f32 { return f32(scale); }",
    )
    .text;
    assert!(text.contains("StoragePushConstant16") && !text.contains("StorageBuffer16BitAccess"));
}

#[test]
fn a_module_without_an_entry_point_gets_one_and_says_so() {
    let output = wgsl("fn twice(x: f32) -> f32 { return 2.0 * x; }");
    assert!(output.text.contains("%twice = OpFunction") && output.notes.len() == 1);
}

#[test]
fn one_entry_point_can_be_picked() {
    let source = "fn helper() {} @compute @workgroup_size(1) fn a() { helper(); }
                  @compute @workgroup_size(2) fn b() {}";
    let pick = |name: &str| {
        try_wgsl(source, &WriteOptions { entry: Some(name.into()), ..Default::default() })
    };
    let text = pick("b").unwrap().text;
    assert!(text.contains("LocalSize 2 1 1") && !text.contains("%a") && !text.contains("helper"));
    assert_eq!(pick("c").unwrap_err().message, "there is no entry point named `c`");
}

#[test]
fn an_external_texture_is_a_2d_texture_with_a_note() {
    let source = "@group(0) @binding(0) var video: texture_external;
         @group(0) @binding(1) var plain: texture_2d<f32>;
         @group(0) @binding(2) var s: sampler;
         @fragment fn main() -> @location(0) vec4f {
             return textureLoad(video, textureDimensions(video) - textureDimensions(plain))
                 + textureSampleBaseClampToEdge(video, s, vec2(0.5));
         }";
    assert!(wgsl(source).notes[0].message.contains("external"));
    try_wgsl(source, &WriteOptions { safety: Safety::WGPU, ..Default::default() }).unwrap();
}

#[test]
fn an_alias_of_an_array_is_the_same_type() {
    let output = wgsl(
        "alias Four = array<i32, 4>;
         @compute @workgroup_size(1) fn main() { var a: array<i32, 4>; a = Four(); }",
    );
    assert_eq!(output.text.matches("OpTypeArray").count(), 1);
}

#[test]
fn storage_textures_can_be_queried_and_read_without_a_format() {
    let output = wgsl(
        "@group(0) @binding(0) var t: texture_storage_2d_array<bgra8unorm, read>;
         @compute @workgroup_size(1) fn main() { _ = textureLoad(t, vec2(0), textureNumLayers(t)); }",
    );
    assert!(output.text.contains("OpImageQuerySize ") && output.text.contains("ReadWithoutFormat"));
}

#[test]
fn frexp_takes_floats_of_every_width() {
    let output = wgsl(
        "enable f16, wgpu_f64;
         @compute @workgroup_size(1) fn main() {
             var h = vec2(1.5h); var d = 1.5lf;
             h = frexp(h).fract; d = frexp(d).fract;
         }",
    );
    assert_eq!(output.text.matches("FrexpStruct").count(), 2);
}

#[test]
fn subgroup_operations_are_native() {
    let output = wgsl(
        "enable subgroups; @compute @workgroup_size(8) fn main() {
             _ = subgroupElect(); _ = subgroupBroadcast(1.5, 2); _ = quadSwapY(subgroupInclusiveMul(2u));
         }",
    );
    assert_has(
        &output,
        &["OpGroupNonUniformElect", "UniformBroadcast %float", "InclusiveScan", "QuadSwap"],
    );
}

#[test]
fn integers_widen_by_their_own_sign_and_nan_differs_from_everything() {
    let text = wgsl(
        "fn f(signed: i32, plain: vec2u, x: f32) -> bool {
             return u64(signed) == u64(vec2<i64>(plain).x) && x != x;
         }",
    )
    .text;
    for line in ["OpSConvert %ulong %signed", "OpUConvert %v2ulong %plain", "OpFUnordNotEqual"] {
        assert!(text.contains(line), "{line}");
    }
}

#[test]
fn constant_indices_outside_an_array_are_left_to_the_run() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() { let i = -1; let a = array(1u, 2u); let v = vec2(3u);
            o[i] = a[i] + v[i + 9]; }";
    let safety = Safety { unguarded: true, ..Default::default() };
    try_wgsl(source, &WriteOptions { safety, ..Default::default() }).unwrap();
}

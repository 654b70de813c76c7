use crate::{assert_has, assert_reads_like_spirv_dis, trap, try_wgsl, try_write, version, wgsl};
use shaderlens_model::options::WriteOptions;

#[test]
fn a_constant_sizes_any_array() {
    assert_has(&trap("interface/spec-array-size.comp"), &["%N SpecId 0", "OpTypeArray %int %N"]);
    assert_has(
        &trap("interface/empty-until-set.comp"),
        &["OpSpecConstantOp %uint UDiv %N %uint_4"],
    );
}

#[test]
fn a_specialised_array_is_not_zeroed_unasked() {
    let source = "#version 450
        layout(constant_id = 0) const int N = 2; float sums[N]; void main() { sums[1] = 1.0; }";
    assert_has(&crate::write("a.comp", source), &["OpTypeArray %float %N", "!OpConstantNull"]);
}

#[test]
fn a_constant_sizes_the_workgroup() {
    let output = trap("interface/spec-workgroup-size.comp");
    assert_reads_like_spirv_dis(&output);
    assert_has(&output, &["SpecId 0", "%TILE SpecId 1", "%ROWS SpecId 2", "%GAIN SpecId 3"]);
    assert_has(&output, &["BuiltIn WorkgroupSize", "%TWICE = OpSpecConstantOp %uint IMul %ROWS"]);
}

#[test]
fn entry_points_may_have_sizes_of_their_own() {
    let source = "override n = 4;
        @compute @workgroup_size(n) fn a() {} @compute @workgroup_size(2, n * 2) fn b() {}";
    let output = wgsl(source);
    assert_has(&output, &["OpExecutionModeId %a LocalSizeId", "!BuiltIn WorkgroupSize"]);
    assert!(output.host_changes[0].contains("maintenance4"));
    assert!(try_wgsl(source, &version(1)).unwrap_err().message.contains("1.2"));
    assert_eq!(try_wgsl(source, &version(6)).unwrap().host_changes, [""; 0]);
}

#[test]
fn an_override_without_a_default_is_the_hosts_to_set() {
    let output = trap("interface/override-names.wgsl");
    assert_has(&output, &["%width = OpSpecConstant %uint 64", "%needed SpecId", "%gain2 SpecId"]);
    assert!(output.host_changes.iter().any(|it| it.starts_with("specialise `needed`")));
}

#[test]
fn values_that_are_asked_for_become_the_defaults() {
    let source = "override n: u32; var<workgroup> tile: array<u32, n * 2>;
        @compute @workgroup_size(n) fn main() { tile[0] = 1; }";
    let options = WriteOptions { constants: vec![("n".into(), "12".into())], ..Default::default() };
    let output = try_wgsl(source, &options).unwrap();
    assert_has(&output, &["%n = OpSpecConstant %uint 12", "LocalSize 12 1 1"]);
    assert_eq!(output.host_changes, [""; 0]);
}

#[test]
fn what_a_formula_cannot_say_is_computed_at_entry() {
    let output = wgsl(
        "@id(0) override scale = 2.5; override on = true; override twice = scale * 2;
         @group(0) @binding(0) var<storage, read_write> out: f32;
         @compute @workgroup_size(1) fn main() { if on { out = twice; } }",
    );
    assert_has(&output, &["%scale = OpSpecConstant %float 2.5", "%on = OpSpecConstantTrue"]);
    assert_has(&output, &["OpFMul %float %scale", "OpStore %twice", "!%twice SpecId"]);
    assert!(output.host_changes[0].starts_with("`twice` follows"));
}

#[test]
fn a_size_that_no_formula_gives_fixes_its_constants() {
    let output = wgsl(
        "override scale = 2.5; var<workgroup> tile: array<f32, u32(scale * 4)>;
         @compute @workgroup_size(1) fn main() { tile[9] = scale; }",
    );
    assert_has(&output, &["OpConstant %uint 10", "!SpecId"]);
    assert!(output.host_changes[0].starts_with("`scale` cannot be specialised"));
}

#[test]
fn formulas_are_valid_in_every_version() {
    let source = "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : enable
        layout(constant_id = 0) const int N = 3; layout(constant_id = 1) const uint8_t SMALL = uint8_t(200);
        layout(constant_id = 2) const bool ON = true; layout(constant_id = 3) const float GAIN = 0.5;
        const uint WIDE = uint(SMALL) + uint(N % 2) + uint(ON && N > 1);
        const ivec2 PAIR = ivec2(N, ON ? -N : 7).yx * 2;
        const vec2 GAINS = vec2(GAIN, 1.0);
        shared float tile[64];
        layout(binding = 0) buffer B { float values[N]; };
        void main() { float copy[N] = values; tile[PAIR.y + WIDE] = copy[1] * GAINS[gl_LocalInvocationIndex]; }";
    for minor in 0..=6 {
        let output = try_write("a.comp", source, &version(minor)).unwrap();
        assert_has(
            &output,
            &["%WIDE = OpSpecConstantOp", "%GAINS = OpSpecConstantComposite", "!Private"],
        );
        assert_reads_like_spirv_dis(&output);
    }
}

//! WGSL that Chrome takes and naga alone does not, and the mistakes that must stay errors.

use crate::support::*;
use shaderlens_compiler::wgsl_for_browser;
use shaderlens_model::Severity;
use shaderlens_model::options::Target;
use shaderlens_model::reflection::ResourceKind;
use shaderlens_model::types::Shape;

fn as_wgsl(declarations: &str, body: &str) -> String {
    output(&kernel(declarations, body), Target::Wgsl).text
}

#[test]
fn a_retired_directive_gets_a_note_and_is_kept_from_the_browser() {
    let source = kernel("enable f16, subgroups_f16, subgroups;", "o[0] = subgroupAdd(1);");
    let reading = reading(&source);
    assert!(reading.lowered.is_some());
    assert_eq!(reading.diagnostics[0].severity, Severity::Note);
    assert!(wgsl_for_browser(&source).starts_with("enable f16,                subgroups;"));
}

#[test]
fn lanes_may_be_signed() {
    assert_has(
        &as_wgsl("", "o[0] = quadBroadcast(o[1], 1i) + subgroupShuffle(1, o[2]);"),
        &[", 1u)", "u32(o[2])"],
    );
}

#[test]
fn a_let_is_a_run_time_value_and_a_const_is_not() {
    for body in [
        "let z = 0; o[0] = 1 / z;",
        "let i = 16; let j = i; o[j] = 1;",
        "let a = 2147483647; o[0] = a + 1;",
        "let s = 40u; o[0] = 1 << s;",
    ] {
        assert!(reading(&kernel("", body)).lowered.is_some(), "{body}");
    }
    assert_eq!(error(&kernel("", "const z = 0; let a = 1; o[0] = a / z;")).1, "a / z");
}

#[test]
fn an_error_after_a_repair_points_at_the_original_text() {
    let source = kernel("", "var v = vec3i(); v.xy = vec2(1, 2); o[0] = missing;");
    assert_eq!(error(&source).1, "missing");
}

#[test]
fn swizzles_can_be_assigned_to() {
    let text = as_wgsl("", "var v = vec4i(); v.zyx.xy += vec2(1, 2); v.zy[o[1]] = 3; o[0] = v.z;");
    assert_has(
        &text,
        &["swizzle_value: vec2<i32> = v.zy;", "v.z = swizzle_value.x;", "v.y = swizzle_value.y;"],
    );
    assert!(error(&kernel("", "var v = vec4i(); v.xx = vec2(1);")).0.contains("assignment"));
}

#[test]
fn built_ins_work_in_constants() {
    assert_has(
        &as_wgsl("const a = mix(10, 20, 0.5) * smoothstep(0, 4, 2);", "o[0] = i32(a * 2);"),
        &["o[0] = 15i;"],
    );
    let declarations =
        "const m = transpose(mat2x2(1, 2, 3, 4)); const big: f32 = bitcast<f32>(0x7f7fffffu);";
    assert_has(
        &as_wgsl(
            declarations,
            "const r = modf(2.5); const w = r.whole; o[0] = i32(m[0].y + big + w);",
        ),
        &["transpose(", "modf("],
    );
}

#[test]
fn statements_take_diagnostic_attributes() {
    let body = "@diagnostic(off, derivative_uniformity) if o[0] > 0 @diagnostic(info, derivative_uniformity) { o[1] = o[2]--1; }";
    assert_has(&as_wgsl("", body), &["o[1] = o[2] - -1i;"]);
}

#[test]
fn a_function_may_end_in_a_loop_but_must_return() {
    assert!(reading("fn f() -> i32 { loop { return 1; } }").lowered.is_some());
    let (message, place) = error("fn f(a: bool) -> i32 { loop { if a { break; } return 1; } }");
    assert_eq!((&*message, place), ("`f` must return a value here", "}"));
}

#[test]
fn linear_indices_come_from_the_ids() {
    let source = "requires linear_indexing; var<private> p: u32;
        @compute @workgroup_size(2, 3) fn main(@builtin(global_invocation_index) i: u32) { p = i; }";
    assert_has(
        &output(source, Target::Wgsl).text,
        &["(num_workgroups.y * 3u)", "(num_workgroups.x * 2u)) + global_id.x"],
    );
}

#[test]
fn a_depth_mode_reaches_hlsl() {
    let source = "requires fragment_depth; @fragment fn main() -> @builtin(frag_depth, less) f32 { return 0; }";
    assert_has(&output(source, Target::Hlsl).text, &["SV_DepthLessEqual"]);
}

#[test]
fn a_feature_that_only_browsers_have_is_named_and_its_bindings_are_known() {
    let source = "enable f16; @group(0) @binding(0) var<storage, read_write> raw: buffer<64>;
        @group(0) @binding(1) var<uniform> unused: u32;
        fn write() { let h = bufferView<f16>(&raw, 4); *h = 1; }
        @compute @workgroup_size(8) fn main() { write(); }";
    assert!(error(source).0.contains("through a buffer view"));
    let declarations = reading(source).declarations.unwrap();
    assert_eq!(declarations.entry_points[0].resources, [0]);
    assert_eq!(declarations.entry_points[0].workgroup_size, [8, 1, 1]);
}

#[test]
fn a_view_of_an_untyped_buffer_reaches_its_words() {
    let declarations = "@group(0) @binding(1) var<storage, read_write> raw: buffer;
        fn put(p: ptr<storage, buffer, read_write>) { let v = bufferView<vec2f>(p, o[1]); v.y = 1; }";
    let text = as_wgsl(declarations, "put(&raw); o[0] = i32(bufferLength(&raw));");
    assert_has(
        &text,
        &[
            "raw: array<u32>",
            "& 4294967288u",
            "+ 4u) >> 2u)] = bitcast<u32>(",
            "arrayLength((&raw)) * 4u",
        ],
    );
}

#[test]
fn a_uniform_buffer_may_be_packed_like_a_storage_buffer() {
    let declarations = "@group(0) @binding(1) var<uniform> u: array<i32, 6>;";
    assert_has(&as_wgsl(declarations, "o[0] = u[5];"), &["u: array<vec4<u32>, 2>", "u[1].y"]);
    let reflection = reading(&kernel(declarations, "")).lowered.unwrap().reflection;
    assert_eq!(reflection.resources[0].type_name, "array<i32, 6>");
}

#[test]
fn reflection_has_the_layout_and_the_default_workgroup_size() {
    let source = "override n = 4; struct S { a: f32, m: mat2x3f, rest: array<vec3u> }
        @group(1) @binding(2) var<storage> s: S;
        @compute @workgroup_size(n * 2) fn main() { _ = s.a; }";
    let reflection = reading(source).lowered.unwrap().reflection;
    assert_eq!(reflection.entry_points[0].workgroup_size, [8, 1, 1]);
    assert_eq!(reflection.overrides[0].default, Some(4.0));
    let ResourceKind::Buffer(buffer) = &reflection.resources[0].kind else { panic!() };
    let Shape::Struct(members) = &buffer.ty.shape else { panic!() };
    let layout: Vec<_> = members.iter().map(|it| (it.offset, &*it.ty.name)).collect();
    assert_eq!(layout, [(0, "f32"), (16, "mat2x3<f32>"), (48, "array<vec3<u32>>")]);
}

#[test]
fn pasted_text_gives_the_same_output() {
    let clean = project_shader("kernels/reduce.wgsl");
    let pasted = format!(
        "\u{feff}tests/reduce.wgsl\r\n\r\nSKIP: FAILED\r\n// größe\r\n{}",
        clean.replace('\n', "\r\n")
    );
    assert_eq!(output(&pasted, Target::Hlsl).text, output(&clean, Target::Hlsl).text);
}

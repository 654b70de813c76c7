//! What WGSL's own features become in the output.

use crate::support::*;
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
    assert!(
        shaderlens_wgsl::for_browser(&source).starts_with("enable f16,                subgroups;")
    );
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
fn swizzles_can_be_assigned_to() {
    let text = as_wgsl("", "var v = vec4i(); v.zyx.xy += vec2(1, 2); v.zy[o[1]] = 3; o[0] = v.z;");
    assert_has(&text, &["v.zy + vec2i(1, 2)", "v.z = ", "v.y = ", "(2, 1)[o[1]]] = 3;"]);
    assert!(error(&kernel("", "var v = vec4i(); v.xx = vec2(1);")).0.contains("a component twice"));
}

#[test]
fn built_ins_work_in_constants() {
    assert_has(
        &as_wgsl("const a = mix(10, 20, 0.5) * smoothstep(0, 4, 2);", "o[0] = i32(a * 2);"),
        &["const a: f32 = 15.0f * 0.5;"],
    );
    let declarations =
        "const m = transpose(mat2x2(1, 2, 3, 4)); const big: f32 = bitcast<f32>(0x42c80000u);";
    assert_has(
        &as_wgsl(
            declarations,
            "const r = modf(2.5); const w = r.whole; o[0] = i32(m[0].y + big + w);",
        ),
        &["mat2x2f(1.0, 3.0, 2.0, 4.0)", "big: f32 = 100.0;", "w: f32 = 2.0;"],
    );
}

#[test]
fn statements_take_diagnostic_attributes() {
    let body = "@diagnostic(off, derivative_uniformity) if o[0] > 0 @diagnostic(info, derivative_uniformity) { o[1] = o[2]--1; }";
    assert_has(&as_wgsl("", body), &["o[1] = o[2] - -1;"]);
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
    assert_has(&output(source, Target::Hlsl).text, &["SV_DispatchThreadID", "num_workgroups"]);
}

#[test]
fn a_depth_mode_reaches_hlsl() {
    let source = "requires fragment_depth; @fragment fn main() -> @builtin(frag_depth, less) f32 { return 0; }";
    assert_has(&output(source, Target::Hlsl).text, &["SV_DepthLessEqual"]);
}

#[test]
fn a_feature_that_only_browsers_have_is_named_and_its_bindings_are_known() {
    let source = "enable atomic_vec2u_min_max;
        @group(0) @binding(0) var<storage, read_write> most: atomic<vec2u>;
        @group(0) @binding(1) var<uniform> unused: u32;
        fn write() { atomicStoreMax(&most, vec2u()); }
        @compute @workgroup_size(8) fn main() { write(); }";
    assert!(error(source).0.contains("`atomic_vec2u_min_max` cannot be translated"));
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
            "& 4294967288",
            "raw[(offset + 4) / 4] = bitcast<u32>(",
            "arrayLength(&raw) * 4",
        ],
    );
}

#[test]
fn a_uniform_buffer_may_be_packed_like_a_storage_buffer() {
    let declarations = "@group(0) @binding(1) var<uniform> u: array<i32, 6>;";
    let hlsl = output(&kernel(declarations, "o[0] = u[5];"), Target::Hlsl).text;
    assert_has(&hlsl, &["uint4 u[2]", "u[1].y"]);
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
    let clean = format!("// größe\n{}", project_shader("kernels/reduce.wgsl"));
    let pasted =
        format!("\u{feff}tests/reduce.wgsl\r\n\r\nSKIP: FAILED\r\n{}", clean.replace('\n', "\r\n"));
    assert_eq!(output(&pasted, Target::Hlsl).text, output(&clean, Target::Hlsl).text);
}

#[test]
fn stages_keep_their_structs_and_may_share_a_binding() {
    let source = "struct Between { @builtin(position) at: vec4f, @location(1) uv: vec2f }
        @group(0) @binding(0) var<uniform> corner: vec4f;
        @group(0) @binding(0) var layers: texture_2d_array<f32>;
        @group(0) @binding(1) var linear: sampler;
        @vertex fn place() -> Between { return Between(corner, corner.xy); }
        @fragment fn paint(given: Between) -> @location(0) vec4f {
            return textureSample(layers, linear, given.uv, u32(given.at.z));
        }";
    let parts = ["fn place() -> Between", "fn paint(given: Between)", "given.uv, u32(given.at.z))"];
    assert_has(&output(source, Target::Wgsl).text, &parts);
    let resources = reading(source).lowered.unwrap().reflection.resources;
    assert_eq!(resources[0].binding, resources[1].binding);
}

#[test]
fn a_resource_that_is_only_named_counts_as_used() {
    let declarations =
        "@group(0) @binding(1) var named: sampler; @group(0) @binding(2) var not: sampler;";
    let source = kernel(declarations, "_ = named; if false { o[0] = 1; }");
    assert_eq!(reading(&source).lowered.unwrap().reflection.entry_points[0].resources, [0, 2]);
}

#[test]
fn a_file_without_an_entry_point_is_written_whole() {
    let source = "const half = 0.5f; fn halve(p: ptr<function, f32>) { *p *= half; }";
    assert_has(&output(source, Target::Hlsl).text, &["void halve(inout float p)"]);
}

#[test]
fn a_loop_keeps_a_way_out_that_is_never_taken() {
    for body in ["while true { o[0]++; }", "loop { if false { break; } }"] {
        assert!(reading(&as_wgsl("", body)).lowered.is_some(), "{body}");
    }
}

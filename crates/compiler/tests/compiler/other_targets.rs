use crate::support::*;
use shaderlens_model::Reflection;
use shaderlens_model::options::{Target, WriteOptions};

const PADDED: &str = "struct S { a: i32, @align(16) b: i32 } @group(0) @binding(1) var<storage, read_write> s: array<S, 2>;";

fn trap_as_wgsl(name: &str) -> String {
    let text = output(&project_shader(&format!("traps/{name}.wgsl")), Target::Wgsl).text;
    assert!(reading(&text).lowered.is_some(), "{text}");
    text
}

#[test]
fn wgsl_keeps_overrides_and_directives() {
    assert_has(&trap_as_wgsl("wgsl-override-array"), &["array<i32, N>"]);
    assert_has(&trap_as_wgsl("wgsl-override-workgroup-size"), &["@workgroup_size(WG)"]);
    assert_has(&trap_as_wgsl("panic-override-array-expr"), &["array<i32, N * 2>"]);
    assert_has(
        &trap_as_wgsl("wgsl-diagnostic-dropped"),
        &["diagnostic(off, derivative_uniformity);"],
    );
    assert_has(&trap_as_wgsl("wgsl-subgroups-enable-missing"), &["enable subgroups;"]);
    assert_has(&trap_as_wgsl("wgsl-modf-result-type"), &["var r = modf("]);
}

#[test]
fn wgsl_and_glsl_keep_offsets() {
    let source = kernel(PADDED, "s[0] = S(1, o[0]);");
    assert_has(&output(&source, Target::Wgsl).text, &["    a: i32,\n    @align(16) b: i32,"]);
    assert_has(
        &output(&source, Target::Glsl).text,
        &["s[offset / 4u] = uint(value.a);", "s[offset / 4u + 4u] = uint(value.b);"],
    );
}

#[test]
fn glsl_has_halves_and_the_names_of_the_source() {
    let source = "enable f16; @group(2) @binding(5) var<storage, read_write> halves: array<vec2h>;
        @compute @workgroup_size(1) fn main() { halves[0] = sin(halves[1]) * 1.5h; }";
    let output = output(source, Target::Glsl);
    assert_has(
        &output.text,
        &[
            "GL_EXT_shader_explicit_arithmetic_types",
            "binding = 0",
            "f16vec2 halves[];",
            "]) * 1.5hf",
        ],
    );
    assert_eq!(output.bindings[0].output_slot, "storage block 0");
}

#[test]
fn glsl_chooses_between_entry_points_by_macro() {
    let source =
        "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); } @fragment fn f() {}";
    let output = output(source, Target::Glsl);
    assert_eq!(output.text.matches("#version").count(), 1);
    assert_eq!(
        output.commands,
        ["glslang -S vert shader.glsl", "glslang -S frag -l -DENTRY_POINT_1 shader.glsl"]
    );
}

#[test]
fn msl_has_real_slots() {
    let output = output(&kernel(PADDED, "o[0] = s[0].b;"), Target::Msl);
    assert_has(&output.text, &["o [[buffer(0)]]", "s [[buffer(1)]]"]);
}

#[test]
fn a_target_that_lacks_something_names_it_and_leaves_the_others_alone() {
    let source = kernel("enable wgpu_f64;", "o[0] = i32(f64(o[1]));");
    for target in [Target::Msl, Target::Wgsl] {
        let error = try_write(&source, target, &WriteOptions::default()).unwrap_err();
        assert_eq!(
            error.message,
            format!("a 64-bit float cannot be translated to {}", target.title())
        );
    }
    assert_has(&output(&source, Target::Hlsl).text, &["double("]);
}

#[test]
fn printing_never_reaches_a_writer_that_lacks_it() {
    let source = kernel("enable wgpu_debug_printf;", r#"debugPrintf("(%d, $0", o[0]);"#);
    assert_has(&output(&source, Target::Hlsl).text, &[r#"printf("(%d, $0", o[0]);"#]);
    assert_has(&output(&source, Target::Glsl).text, &["GL_EXT_debug_printf", "debugPrintfEXT("]);
    assert!(output(&source, Target::Wgsl).notes[0].message.contains("left out"));
}

#[test]
fn the_host_is_told_of_a_tensor_in_portable_form() {
    let source = "#version 460\n#extension GL_ARM_tensors : enable\nlayout(binding = 0) uniform tensorARM<int, 1> t;
        void main() { tensorWriteARM(t, uint[](0), 1); }";
    for target in [Target::Hlsl, Target::Wgsl] {
        assert_has(&output(source, target).host_changes.concat(), &["tensor as a buffer of words"]);
    }
}

#[test]
fn reflection_reads_back() {
    let source = project_shader("kernels/nbody.wgsl");
    let parsed: Reflection =
        serde_json::from_str(&output(&source, Target::Reflection).text).unwrap();
    assert_eq!(parsed.resources, reading(&source).lowered.unwrap().reflection.resources);
}

#[test]
fn a_fence_in_a_fragment_shader_is_kept_or_refused() {
    let source = "a.frag\n#version 460\nlayout(binding = 0) buffer Data { uint data[2]; };
        void main() { data[0] = 1u; memoryBarrier(); data[1] = 2u; }";
    let kept = [Target::Hlsl, Target::Glsl, Target::Spirv];
    for (target, fence) in
        kept.into_iter().zip(["DeviceMemoryBarrier()", "memoryBarrier()", "OpMemoryBarrier"])
    {
        assert_has(&output(source, target).text, &[fence]);
    }
    for target in [Target::Msl, Target::Wgsl] {
        let error = try_write(source, target, &WriteOptions::default()).unwrap_err();
        assert_eq!(&source[error.span.unwrap().range()], "memoryBarrier()");
    }
}

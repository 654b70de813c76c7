use crate::{
    assert_has, assert_reads_like_spirv_dis, decorated, trap, try_write, version, wgsl, write,
};

#[test]
fn what_never_changes_is_a_named_value() {
    let source = "static const float HALF = 0.5; RWStructuredBuffer<float> o;
        float scaled(float x, float changed) { changed += 1; float product = x * changed; return product * HALF; }
        [numthreads(1, 1, 1)] void main() { float first = o[0]; float again = first; o[1] = scaled(first, again); }";
    let output = write("a.hlsl", source);
    assert_has(
        &output,
        &["%product = OpFMul %float %x", "%product %HALF", "%again = OpCopyObject %float %first"],
    );
    assert_eq!(output.text.matches("OpVariable %_ptr_Function").count(), 1);
}

#[test]
fn nothing_is_written_where_control_cannot_be() {
    let source = "#version 450
        layout(binding = 0) buffer B { int i; };
        const bool FAST = true;
        void never() { i = 77; }
        int pick() { if (i > 0) return 1; else return 2; never(); }
        void main() { if (!FAST) never(); for (;; i += 88) { i = pick(); break; } }";
    assert_has(&write("a.comp", source), &["OpUnreachable", "!never", "!77", "!88", "!FAST"]);
}

#[test]
fn cases_fall_through_and_may_be_wide() {
    let source = "RWStructuredBuffer<int64_t> o;
        [numthreads(1, 1, 1)] void main() {
            switch (o[0]) { case -5000000000ll: case 2: o[1] = 1; default: o[2] = 2; case 3: o[3] = 3; break; }
        }";
    let output = write("a.hlsl", source);
    assert_has(&output, &[" -5000000000 %", "!OpBranchConditional"]);
    assert_reads_like_spirv_dis(&output);
}

#[test]
fn attributes_become_controls() {
    let source = "RWStructuredBuffer<int> o;
        [numthreads(1, 1, 1)] void main() {
            [unroll] for (int i = 0; i < 4; i++) [flatten] if (o[i] > 0) o[i]--;
            [loop] do { [branch] if (o[5] > 0) continue; } while (o[6]-- > 0);
        }";
    assert_has(&write("a.hlsl", source), &[" Unroll", " Flatten", " DontUnroll", " DontFlatten"]);
}

#[test]
fn only_harmless_operands_are_evaluated_needlessly() {
    let source = |right: &str| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
             @compute @workgroup_size(1) fn main() {{ let i = o[0]; o[1] = u32(i > 1 && {right} < 5); }}"
        )
    };
    assert_has(&wgsl(&source("i + 1")), &["OpLogicalAnd", "!OpPhi"]);
    assert_has(&wgsl(&source("o[i]")), &["!OpLogicalAnd", "OpPhi"]);
}

#[test]
fn all_that_feeds_a_precise_value_is_not_contracted() {
    assert_eq!(decorated(&trap("interface/precise.hlsl"), "NoContraction").len(), 3);
    let source = "#version 450
        layout(binding = 0) buffer B { float a, b; }; layout(binding = 1) buffer O { float exact, loose; };
        float square(float x) { return x * x; }
        void halve(inout float x) { x /= 2.0; }
        void main() { float t = a - b; halve(t); precise float sum = square(t) + 1.0; exact = sum; loose = -a; }";
    let mut found = decorated(&write("a.comp", source), "NoContraction");
    found.sort();
    assert_eq!(found, ["OpFAdd", "OpFDiv", "OpFMul", "OpFSub"]);
}

#[test]
fn fma_on_doubles_rounds_once_in_hlsl() {
    let source = "RWStructuredBuffer<double> o; RWStructuredBuffer<float> f;
        static const double k = fma(1.0000000000000002l, -0.9999999999999998l, 1.0l);
        [numthreads(1, 1, 1)] void main() { o[0] = fma(o[1], k, o[2]); f[0] = mad(f[1], f[2], f[3]); }";
    let output = write("a.hlsl", source);
    assert_eq!(decorated(&output, "NoContraction"), ["OpExtInst"]);
    assert_has(&output, &["%k = OpConstant %double 4.93038065763132"]);
}

#[test]
fn an_operation_is_relaxed_when_all_its_operands_are() {
    let source = "#version 310 es
        precision mediump float;
        layout(location = 0) in vec4 tint; layout(location = 1) in highp vec4 place;
        layout(location = 0) out vec4 colour;
        void main() { highp vec4 widened = tint; colour = tint * 2.0 + place - widened / widened; }";
    let output = write("a.frag", source);
    let relaxed = decorated(&output, "RelaxedPrecision");
    let has = |opcode: &str| relaxed.iter().any(|it| it == opcode);
    assert!(has("OpVectorTimesScalar") && !has("OpFAdd") && !has("OpFDiv"), "{relaxed:?}");
    assert_has(&output, &["%colour RelaxedPrecision", "!%place RelaxedPrecision"]);
}

#[test]
fn discard_demotes_except_in_glsl() {
    assert_has(
        &trap("writers/discard-then-sample.wgsl"),
        &["OpDemoteToHelperInvocation", "!OpKill"],
    );
    assert_has(
        &write("a.frag.hlsl", "void main(float x : X) { clip(x); }"),
        &["OpDemoteToHelperInvocation"],
    );
    let glsl = "#version 450\nvoid main() { discard; }";
    assert_has(&write("a.frag", glsl), &["OpKill", "!Demote"]);
    assert_has(&try_write("a.frag", glsl, &version(6)).unwrap(), &["OpTerminateInvocation"]);
}

#[test]
fn a_signed_remainder_does_not_rest_on_what_vulkan_leaves_undefined() {
    let source = "RWStructuredBuffer<int> o; [numthreads(1, 1, 1)] void main() { o[0] %= o[1]; }";
    assert_has(&write("a.hlsl", source), &["OpSDiv", "!OpSRem"]);
}

#[test]
fn compute_shaders_take_derivatives_over_quads() {
    let source = |size: &str| {
        format!(
            "RWStructuredBuffer<float> o; [numthreads({size})] void main() {{ o[0] = ddx(o[1]); }}"
        )
    };
    assert_has(&write("a.hlsl", &source("8, 1, 1")), &["DerivativeGroupLinearKHR"]);
    assert_has(&write("a.hlsl", &source("2, 4, 1")), &["DerivativeGroupQuadsKHR"]);
    assert!(
        try_write("a.hlsl", &source("3, 1, 1"), &version(5)).unwrap_err().message.contains("quads")
    );
}

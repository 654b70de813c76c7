//! What is written around the compilers that read it.

use crate::{assert_has, kernel, slots, write};

#[test]
fn a_zero_that_holds_an_enum_is_a_global() {
    let source = "enum Kind { A, B }
        struct Short { Kind kind; float x[2]; }
        struct Long { Short all[100]; }
        RWStructuredBuffer<int> o;
        [numthreads(1, 1, 1)] void main() {
            Short a; a.x[0] = 1;
            Long b = {};
            o[0] = int(a.kind) + int(b.all[o[1]].kind);
        }";
    let output = write("a.slang", source);
    assert_has(&output, &["static const Short zero_Short = {", "Short a = zero_Short;"]);
    assert!(!output.text.contains("(Long)0") && !output.text.contains("(Short)0"));
}

#[test]
fn an_index_need_suit_only_the_type_that_an_interface_holds() {
    let source = "interface I { int get(int i); }
        struct Two : I { int a[2]; int get(int i) { return a[i]; } }
        struct Three : I { int b[3]; int get(int i) { return b[i]; } }
        I make(int i) { if (i == 0) { Two it = { { 1, 2 } }; return it; } Three it = { { 3, 4, 5 } }; return it; }
        RWStructuredBuffer<int> o;
        [numthreads(1, 1, 1)] void main() { int own[2] = { 1, 2 }; o[0] = make(o[1]).get(2) + own[o[2]]; }";
    assert_has(&write("a.slang", source), &[".a[min(uint(i), 1", "own[o[2]]"]);
}

#[test]
fn a_loop_is_bounded_if_a_path_through_it_changes_nothing_that_it_tests() {
    let is_bounded = |body: &str| {
        let source = format!(
            "#version 450
            layout(binding = 0) buffer B {{ int o; }};
            bool next() {{ return o++ > 3; }}
            void main() {{ int i = 0, sum = 0; {body} o = sum; }}"
        );
        write("a.comp", &source).text.contains("loop_bound")
    };
    assert!(is_bounded("while (i < 9) { if (i % 2 == 0) { sum++; continue; } i++; }"));
    assert!(is_bounded("while (i < 9) { if (i > 0) i++; }"));
    assert!(is_bounded("for (;;) { if (i > 3) break; sum++; }"));
    assert!(!is_bounded("for (; i < 9; i++) { if (i % 2 == 0) continue; sum++; }"));
    assert!(!is_bounded("while (i < 9) { if (i++ == 2) continue; sum++; }"));
    assert!(!is_bounded("while (i < 9) { if (next()) continue; i++; }"));
    assert!(!is_bounded("while (i < 9) { if (i > 3) i++; else i += 2; }"));
    assert!(!is_bounded("do { sum++; } while (false);"));
}

#[test]
fn a_signed_minimum_of_bytes_keeps_its_sign() {
    let source = "RWByteAddressBuffer b;
        [numthreads(1, 1, 1)] void main() { b.InterlockedMin(0, (int)5); b.InterlockedMax(4, 5); }";
    assert_has(&write("a.hlsl", source), &["InterlockedMin(0u, int(5))", "InterlockedMax(4u, 5u)"]);
    let declared = "struct S { a: atomic<i32>, m: mat3x3f }
        @group(0) @binding(1) var<storage, read_write> s: S;";
    let output = write("a.wgsl", &kernel(declared, "o[0] = atomicMin(&s.a, 5);"));
    assert_has(&output, &["s.InterlockedCompareExchange(", "min(expected, "]);
}

#[test]
fn registers_that_vulkan_ignores_do_not_overlap() {
    let source = "[[vk::binding(0)]] RWTexture2D<float> all[3] : register(u0);
        [[vk::binding(1)]] RWTexture2D<float> one : register(u1);
        [[vk::binding(2)]] RWTexture2D<float> last : register(u3);
        [numthreads(1, 1, 1)] void main(uint2 at : SV_GroupID) { all[1][at] = one[at] + last[at]; }";
    let output = write("a.hlsl", source);
    assert_has(&output, &["one;", "last : register(u3);"]);
    assert!(slots(&output).contains(&"one: u4, space0".into()), "{:?}", slots(&output));
}

#[test]
fn a_swizzled_literal_keeps_its_type() {
    let source = "RWStructuredBuffer<uint2> o;
        [numthreads(1, 1, 1)] void main() { o[0] -= asuint(int(2).xx) + asuint(float(2).xx); }";
    assert_has(&write("a.hlsl", source), &["asuint(int(2).xx)", "2.0f"]);
}

//! What a source language promises holds in each output, read back and run with checks.

use crate::support::{Shader, project_shader};

/// The output passes the source's own `//!` lines, and does nothing that its language leaves open.
#[track_caller]
fn travels(name: &str, source: &str, flags: &str, targets: &[&str]) {
    let shader = Shader::new(name, source);
    shader.command("run --engine cpu").succeeds();
    let script: String = source
        .lines()
        .map(str::trim)
        .filter(|it| it.starts_with("//!"))
        .map(|it| format!("{it}\n"))
        .collect();
    for target in targets {
        let text = shader.command(&format!("compile --target {target} {flags}")).succeeds().stdout;
        println!("{text}");
        let check = if *target == "wgsl" { "" } else { "--check" };
        Shader::new(&format!("again.{target}"), &format!("{script}{text}"))
            .command(&format!("run --engine cpu {check}"))
            .succeeds();
    }
}

fn trap(name: &str, flags: &str) {
    travels(name, &project_shader(&format!("guards/{name}")), flags, &["hlsl", "glsl"]);
}

#[track_caller]
fn from_wgsl(expected: &str, declarations: &str, body: &str) {
    let source = format!(
        "//! buffer o 4\n//! run main 1\n//! expect o = [{expected}]
        @group(0) @binding(0) var<storage, read_write> o: array<i32>; {declarations}
        @compute @workgroup_size(1) fn main() {{ let zero = o[0]; {body} }}"
    );
    travels("a.wgsl", &source, "", &["hlsl", "glsl"]);
}

#[test]
fn an_idle_pointer_writes_nothing_back() {
    trap("idle-pointer-global.wgsl", "");
    trap("idle-pointer-twice.wgsl", "");
}

#[test]
fn a_counter_in_workgroup_memory_starts_at_zero_even_unguarded() {
    trap("zeroed-workgroup.wgsl", "");
    trap("zeroed-workgroup.wgsl", "--unguarded");
}

#[test]
fn a_conversion_saturates() {
    trap("glsl-float-to-int-let.wgsl", "");
    from_wgsl(
        "-2147483648, 0, -256, 7",
        "",
        "let x = f32(zero) + 1e20; let v = vec2u(vec2f(-x, x)); o[0] = i32(-x); o[1] = i32(v.x); o[2] = i32(v.y); o[3] = i32(f32(zero) + 7.9);",
    );
}

#[test]
fn division_is_defined() {
    from_wgsl(
        "7, 0, -2147483648, -1",
        "",
        "let least = zero + -2147483648; o[0] = 7 / zero; o[1] = least % (zero - 1) + i32(7u % u32(zero));
         o[2] = (vec2(least) / (zero - 1)).y; o[3] = (zero - 7) % 3;",
    );
}

#[test]
fn indices_are_clamped_and_variables_zeroed() {
    from_wgsl(
        "3, 0, 5, 9",
        "struct S { n: atomic<i32>, grid: array<array<vec2i, 3>, 2> } override N = 3;
         var<workgroup> s: S; var<workgroup> w: array<i32, N>; var<private> p: array<i32, 2>;",
        "let a = array(1, 2, 3); o[0] = a[zero - 1]; o[1] = atomicLoad(&s.n) + s.grid[zero + 5][2].y + w[1] + p[1];
         w[zero + 9] = 5; o[2] = w[2]; o[zero + 99] = 9;",
    );
}

#[test]
fn pointers_into_shared_memory_reach_it() {
    from_wgsl(
        "2, 4, 1, 0",
        "var<workgroup> w: array<atomic<i32>, 2>;
         fn count(p: ptr<workgroup, atomic<i32>>) -> i32 { return atomicAdd(p, 1); }
         fn measure(all: ptr<storage, array<i32>, read_write>) { all[1] = i32(arrayLength(all)); }
         fn put(p: ptr<storage, i32, read_write>, x: i32) { *p = x; }",
        "_ = count(&w[1]); put(&o[2], count(&w[1])); put(&o[zero], count(&w[zero + 1])); measure(&o);",
    );
}

#[test]
fn slang_errors_and_references_keep_their_meaning() {
    let name = "errors-and-references.slang";
    travels(name, &project_shader(&format!("guards/{name}")), "", &["hlsl", "glsl", "wgsl"]);
}

#[test]
fn direct3d_checks_each_word_of_a_buffer() {
    let source = "//! buffer o 6\n//! buffer raw 3 = i + 1\n//! run main 1\n//! expect o = [2, 3, 0, 0, 1, 6]
        RWStructuredBuffer<uint> o; RWByteAddressBuffer raw; void put(inout uint x) { x += 6; }
        [numthreads(1, 1, 1)] void main() {
            uint past = o[0] + 6; uint3 tail = raw.Load3(4); o[0] = tail.x; o[1] = tail.y; o[2] = tail.z;
            put(o[5]); put(o[past]); InterlockedAdd(o[past], 1, o[3]); o[4] = ++o[past];
        }";
    travels("a.hlsl", source, "", &["wgsl"]);
}

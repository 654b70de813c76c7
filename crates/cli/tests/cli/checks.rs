//! `run --check` in the languages that have their own rules for memory.

use crate::support::Shader;

fn hlsl(declarations: &str, body: &str) -> Shader {
    let source = format!(
        "RWStructuredBuffer<uint> data; {declarations}\n[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{\n{body}\n}}"
    );
    Shader::new("a.hlsl", &source)
}

fn glsl(declarations: &str, body: &str) -> Shader {
    let head = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\nlayout(local_size_x = 8) in;";
    Shader::new(
        "a.comp",
        &format!(
            "{head} {declarations}\nvoid main() {{ uint i = gl_LocalInvocationIndex;\n{body}\n}}"
        ),
    )
}

#[test]
fn a_counter_that_is_zeroed_without_a_barrier_races() {
    let shader = |barrier| {
        let body = format!(
            "if (i == 0) n = 0;\n{barrier}\nInterlockedAdd(n, 1); GroupMemoryBarrierWithGroupSync(); data[i] = n;"
        );
        hlsl("groupshared uint n;", &body)
    };
    shader("").command("run --check").fails(1, &["data race on `n`", "a.hlsl:5"]);
    shader("GroupMemoryBarrierWithGroupSync();").command("run --check").succeeds();
}

#[test]
fn workgroup_memory_starts_undefined() {
    let body = "if (i > 0) tile[i] = i; GroupMemoryBarrierWithGroupSync(); data[i] = tile[7 - i];";
    hlsl("groupshared uint tile[8];", body)
        .command("run --check")
        .fails(1, &["invocation (7, 0, 0) reads `tile[0]` before"]);
}

#[test]
fn a_buffer_needs_its_own_fence() {
    let shader = |fence| {
        glsl(
            "layout(binding = 0) buffer B { uint a[8]; uint b[8]; };",
            &format!("a[i] = i; {fence} barrier(); b[i] = a[7 - i];"),
        )
    };
    shader("").command("run --check").fails(1, &["data race on `B.a["]);
    shader("memoryBarrierBuffer();").command("run --check").succeeds();
}

#[test]
fn narrow_stores_race_only_on_the_same_byte() {
    let shader = |body| glsl("layout(binding = 0) buffer B { uint8_t bytes[8]; };", body);
    shader("bytes[i] += uint8_t(i);").command("run --check").succeeds();
    shader("bytes[i / 2] = uint8_t(i);")
        .command("run --check")
        .fails(1, &["data race on `B.bytes[0]`"]);
    shader("bytes[i] = bytes[i ^ 1];").command("run --check").fails(1, &["data race on `B.bytes["]);
}

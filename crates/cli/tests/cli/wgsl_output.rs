//! The WGSL that we write, read back by our own reader, which takes what Chrome does, and run.

use crate::support::{Outcome, Shader, floats, project_shader, words};

const BYTES: usize = 1024;

fn trap(name: &str) -> Shader {
    Shader::new(name, &project_shader(&format!("wgsl-output/{name}")))
}

/// Its WGSL, which must read without a warning, and what is said beside it.
#[track_caller]
fn translated(shader: &Shader, options: &str) -> Outcome {
    let outcome = shader.command(&format!("compile --target wgsl {options}")).succeeds();
    let read = Shader::new("out.wgsl", &outcome.stdout).command("compile --target reflection");
    assert!(read.status == 0 && read.stderr.is_empty(), "{}{}", outcome.stdout, read.stderr);
    outcome
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

/// A trap's WGSL, with the trap's own run script.
fn with_script(name: &str, options: &str) -> Shader {
    let source = project_shader(&format!("wgsl-output/{name}"));
    let script: Vec<_> = source.lines().filter(|line| line.starts_with("//!")).collect();
    Shader::new("out.wgsl", &(script.join("\n") + "\n" + &translated(&trap(name), options).stdout))
}

/// Runs a shader and its WGSL on the same bytes, in which every word is another float. Each of the
/// buffers must end up the same. Gives the WGSL.
#[track_caller]
fn agrees(name: &str, source: &str, buffers: &str) -> String {
    let input: Vec<_> = (0..BYTES / 4).flat_map(|i| (i as f32 * 0.5).to_le_bytes()).collect();
    let run = |shader: Shader| {
        let shader = shader.with_file("in.bin", &input);
        let each =
            buffers.split(' ').map(|it| format!(" --input {it}=in.bin --output {it}={it}.bin"));
        shader.command(&format!("run --engine cpu{}", each.collect::<String>())).succeeds();
        Vec::from_iter(buffers.split(' ').map(|it| words(&shader.file(&format!("{it}.bin")))))
    };
    let wgsl = translated(&Shader::new(name, source), "").stdout;
    let expected = run(Shader::new(name, source));
    assert!(expected.iter().any(|it| *it != words(&input)), "it writes nothing");
    assert_eq!(run(Shader::new("out.wgsl", &wgsl)), expected, "{wgsl}");
    wgsl
}

fn hlsl(declarations: &str, threads: u32, statements: &str) -> String {
    format!(
        "{declarations}\n[numthreads({threads}, 1, 1)] void main(uint i : SV_GroupIndex) {{\n{statements}\n}}"
    )
}

fn glsl(declarations: &str, threads: u32, statements: &str) -> String {
    format!(
        "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_scalar_block_layout : require\nlayout(local_size_x = {threads}) in;
        {declarations}\nvoid main() {{\n{statements}\n}}"
    )
}

#[test]
fn traps_meet_their_own_expectations() {
    let names = "fence-in-branch.hlsl out-of-bounds-to-wgsl.hlsl wgsl-largest-float.hlsl";
    for name in names.split(' ') {
        with_script(name, "").command("run --engine cpu").succeeds();
    }
    assert_eq!(floats(&with_script("texel-outside.hlsl", "").output("cpu", "d")), [0.0]);
    assert_has(&translated(&trap("wgsl-largest-float.comp"), "").stdout, &["-3.402823466e38"]);
}

#[test]
fn barriers_are_kept_or_refused() {
    assert_has(&translated(&trap("subgroup-barrier.comp"), "").stdout, &["workgroupBarrier()"]);
    assert_has(&translated(&trap("uniform-built-in.hlsl"), "").stdout, &["workgroupBarrier()"]);
    assert_has(&translated(&trap("fence-in-branch.hlsl"), "").stderr, &["WGSL has no fence"]);
    let declarations = "RWStructuredBuffer<uint> o; groupshared uint s[4];";
    let refused = [
        "s[i] = i;\nif (o[i] > 0) {\nGroupMemoryBarrierWithGroupSync(); }\no[i] = s[0];",
        "uint old;\nif (i == 0) { o[0] = 1;\nDeviceMemoryBarrier(); InterlockedAdd(o[1], 1, old); o[2] = old; }",
    ];
    for statements in refused {
        let shader = Shader::new("a.hlsl", &hlsl(declarations, 4, statements));
        shader.command("compile --target wgsl").fails(1, &["a.hlsl:5:1", "uniform control flow"]);
    }
}

#[test]
fn what_is_uniform_is_proved_so() {
    let declarations = "layout(binding = 0) buffer O { uint v[]; } o;
        layout(binding = 1) buffer N { float count[]; } n;
        shared uint s[4]; shared uint turns; uint first;
        void exchange() { if (gl_WorkGroupID.x == first) { barrier(); } }";
    let statements = "uint i = gl_LocalInvocationIndex; first = gl_NumWorkGroups.x - 1;
        s[i] = i; if (i == 0) turns = 2;
        exchange();
        for (uint k = 0; k < turns; k++) { uint next = s[(i + 1) % 4]; barrier(); s[i] += next; barrier(); }
        if (n.count[1] > 0.0) { barrier(); }
        o.v[i] = s[3 - i];";
    let source = glsl(declarations, 4, statements);
    assert_has(&agrees("a.comp", &source, "o n"), &["workgroupUniformLoad(&turns)", "read> n"]);
    assert_has(&translated(&Shader::new("a.comp", &source), "").stderr, &["`read-only-storage`"]);
}

#[test]
fn code_is_reshaped_where_that_shows_invocations_to_meet() {
    let declarations = "RWStructuredBuffer<uint> o; groupshared uint s[4], next;
        struct Ids { uint3 group : SV_GroupID; uint i : SV_GroupIndex; };
        void pass(uint i, bool everyone) {
            for (uint n = 0; n < 2; n++) {
                if (!everyone) { GroupMemoryBarrierWithGroupSync(); if (i > 1) continue; }
                s[i] += n + i;
                if (everyone) { GroupMemoryBarrierWithGroupSync(); }
            }
        }";
    let source = format!(
        "{declarations} [numthreads(4, 1, 1)] void main(Ids ids) {{
            s[ids.i] = 1; if (ids.i == 0) next = 0;
            if (ids.group.x == 0) pass(ids.i, true);
            pass(ids.i, false);
            InterlockedAdd(next, 1); GroupMemoryBarrierWithGroupSync();
            if (next == 4) GroupMemoryBarrierWithGroupSync();
            o[ids.i] = s[3 - ids.i];
        }}"
    );
    assert_has(&agrees("a.hlsl", &source, "o"), &["workgroupUniformLoad(&next)"]);
}

#[test]
fn long_chains_are_cut_to_what_chrome_takes() {
    let branches =
        (0..300).map(|n| format!("if (x == {n}) {{ y = {n} * x; }} else ")).collect::<String>();
    let (sum, calls) = (["x"; 1400].join(" + "), "abs(".repeat(100) + "x" + &")".repeat(100));
    let statements = format!(
        "int x = o[0] + 250, y; {branches} {{ y = 1; }} o[1] = y; o[2] = {sum}; o[3] = {calls};"
    );
    let wgsl = agrees("a.hlsl", &hlsl("RWStructuredBuffer<int> o;", 1, &statements), "o");
    assert!(wgsl.split("if undecided").all(|chain| chain.matches("else if").count() < 100));
    assert!(
        wgsl.split(';').all(|it| it.matches('+').count() < 400 && it.matches("abs(").count() < 50)
    );
}

#[test]
fn other_rules_are_switched_off_only_where_they_are_broken() {
    let shader = |statement: &str| {
        let source = format!(
            "Texture2D t; SamplerState s;
            float4 main(float2 uv : UV) : SV_Target {{ {statement} return t.Sample(s, uv); }}"
        );
        translated(&Shader::new("a.frag.hlsl", &source), "").stdout
    };
    assert!(!shader("if (uv.x > 0) discard;").contains("diagnostic"));
    assert_has(&shader("if (uv.x > 0) return 0;"), &["diagnostic(off, derivative_uniformity);"]);
}

#[test]
fn overrides_stay_settable_or_are_said_to_be_fixed() {
    let kept = translated(&trap("override-names.wgsl"), "");
    let parts =
        ["override width: u32 = 64", "override needed: u32;", "gain2:", "size(width)", "pass1("];
    assert_has(&kept.stdout, &parts);
    let fixed = translated(&trap("spec-array-size.comp"), "--set N=8");
    assert_has(&fixed.stdout, &["const N: i32 = 8;"]);
    assert_has(&fixed.stderr, &["`N` sizes an array"]);
    let declarations = "layout(constant_id = 3) const int N = 2; const int M = N > 1 ? N * 2 : 1;
        layout(constant_id = 4) const int unused = 0; layout(constant_id = 5) const int none = 0;
        shared int s[M + 1]; layout(binding = 0) buffer O { int v[]; } o;";
    let statements = "s[M] = s.length(); o.v[0] = s[M]; if (none != 0) o.v[1] = N / none;";
    let wgsl = agrees("a.comp", &glsl(declarations, 1, statements), "o");
    assert_has(
        &wgsl,
        &["@id(3) override N", "override M", "@id(4) override unused", "let divisor"],
    );
    let odd = glsl(
        &declarations.replace("M + 1", "int(int16_t(N)) + 3"),
        1,
        "s[N] = 1; o.v[0] = s[N] + s.length();",
    );
    assert_has(&agrees("a.comp", &odd, "o"), &["const N: i32 = 2;"]);
}

#[test]
fn storage_textures_name_the_feature_that_they_need() {
    assert_has(&translated(&trap("rw-texture.hlsl"), "").stderr, &["`texture-formats-tier2`"]);
}

#[test]
fn constant_buffers_keep_their_bytes() {
    let declarations = "struct Light { float3 colour; bool on; };
        cbuffer C { float a; float3 b; float3x4 m; row_major float2x2 r; float4 end; float k[2];
            float4x4 ms[2]; Light lights[2]; bool2 flags; };
        cbuffer P { float second : packoffset(c2.y); float first : packoffset(c1); };
        cbuffer W { float w[2]; float packed; };
        cbuffer One { Light only; };
        RWStructuredBuffer<float4> o;";
    let statements =
        "o[0] = float4(b, a) + b[i + 1]; o[1].xyz = mul(m, end); o[2] = m[i + 1] + m[2][3];
        o[3] = float4(r[0], r[1]) + k[i + 1]; o[4] = mul(end, mul(ms[0], ms[i + 1]));
        Light all[2] = lights; o[5] = float4(all[1].colour, all[1].on) + flags.y;
        float4x4 both[2] = ms; o[6] = both[1][2]; o[7] = float4(first, second, w[1], packed);
        o[8].xy = mul((float2x3)ms[1], b) + only.colour.x;";
    let wgsl = agrees("a.hlsl", &hlsl(declarations, 1, statements), "C P W o");
    assert_has(
        &wgsl,
        &[
            "b_y: f32",
            "var<uniform> only: Light",
            "m: mat4x3f",
            "C.m * C.end",
            "k: array<vec4f, 2>",
            "W: array<vec4u, 2>",
        ],
    );
}

#[test]
fn storage_buffers_keep_their_bytes() {
    let declarations = "struct Vertex { float3 position; float3 normal; bool seen; float2x2 m; };
        RWStructuredBuffer<Vertex> v; RWStructuredBuffer<float3> p; RWStructuredBuffer<float3x3> ms;";
    let statements = "Vertex own = v[1]; own.seen = !own.seen; v[2] = own; v[3].normal.zx *= 2;
        v[i].position += p[2]; p[0] = v[4].normal; v[5].m[1] = v[4].m[0]; v[5].m[0][1]++;
        ms[1] = mul(ms[2], ms[3]); ms[0][i + 1] = p[3];";
    let wgsl = agrees("a.hlsl", &hlsl(declarations, 1, statements), "v p ms");
    assert_has(&wgsl, &["position: array<f32, 3>", "seen: u32"]);

    let declarations = "struct S { vec2 a; float b; };
        layout(binding = 0, std140) buffer A { S s[2]; layout(offset = 48) float late; mat2 m; } a;
        layout(binding = 1, std430) buffer B { S s[2]; layout(row_major) mat2x3 m; } b;
        layout(binding = 2, scalar) buffer C { S s[2]; vec3 v; } c;";
    let statements = "a.s = b.s; c.s[1] = a.s[0]; b.s[0].b = a.late + a.m[1].x; c.v = b.m[1]; b.m[0].yz = c.s[0].a;";
    agrees("a.comp", &glsl(declarations, 1, statements), "a b c");
}

#[test]
fn blocks_that_share_a_binding_share_memory() {
    let wgsl = translated(&trap("aliased-binding.comp"), "").stdout;
    assert_eq!(wgsl.matches("@binding(0)").count(), 1, "{wgsl}");
    let input: Vec<_> = [1f32, 2.0, 3.0, 4.0].into_iter().flat_map(f32::to_le_bytes).collect();
    let shader = Shader::new("out.wgsl", &wgsl).with_file("in.bin", input);
    shader.command("run --engine cpu --input a=in.bin --output o=out.bin").succeeds();
    assert_eq!(floats(&shader.file("out.bin"))[0], 10.0);
}

#[test]
fn memory_that_is_used_atomically_is_declared_so() {
    let declarations = "struct Bin { uint count; int2 range; float weight; };
        RWStructuredBuffer<Bin> bins; RWStructuredBuffer<uint> o; groupshared Bin own[2];";
    let statements = "if (i == 0) { own[0] = bins[3]; own[1] = own[0]; }
        GroupMemoryBarrierWithGroupSync();
        InterlockedAdd(own[1].count, i); InterlockedMin(own[1].range.y, -int(i)); InterlockedOr(bins[1].count, i);
        uint old; if (i == 0) { InterlockedCompareExchange(o[0], 0, 7, old); o[1] = old; o[2] += 1; }
        GroupMemoryBarrierWithGroupSync();
        if (i == 0) { Bin all[2] = own; bins[0] = all[1]; }";
    let wgsl = agrees("a.hlsl", &hlsl(declarations, 4, statements), "bins o");
    assert_has(&wgsl, &["count: atomic<u32>", "range: array<atomic<i32>, 2>", "weight: f32"]);
}

#[test]
fn narrow_numbers_are_carried_in_32_bits() {
    let declarations =
        "layout(binding = 0) buffer O { int16_t h[4]; u8vec4 b; float16_t f[2]; } o;";
    let statements =
        "int16_t big = int16_t(30000); o.h[1] = big + big; o.b.y = uint8_t(o.h[3]) * uint8_t(9);
        o.f[0] = uint16BitsToFloat16(uint16_t(o.h[3]));";
    agrees("a.comp", &glsl(declarations, 1, statements), "o");
    let bytes = glsl("layout(binding = 0) buffer O { uint8_t b[]; };", 1, "b[1]++;");
    assert_has(&translated(&Shader::new("a.comp", &bytes), "").stderr, &["`b` is read as words"]);
}

#[test]
fn constants_that_chrome_would_refuse_keep_their_values() {
    let declarations = "layout(binding = 0) buffer O { uint v[]; } o;
        const int LARGE = 2147483647; const float HUGE = 3e38; const float ENDLESS = HUGE * 2.0; const uint NONE = 0u;";
    let statements = "o.v[0] = uint(LARGE + 1); o.v[1] = floatBitsToUint(ENDLESS); o.v[2] = uint(-LARGE);
        o.v[3] = uint(isnan(uintBitsToFloat(0x7fc00000u))); o.v[4] = NONE - 1u; o.v[5] = uint(1 << 31);
        if (NONE > 0u) { o.v[6] = o.v[7] / NONE + (o.v[7] << (NONE + 40u)) + uint(clamp(float(o.v[7]), HUGE, 0.0)); }
        o.v[8] = floatBitsToUint(-1.0 / float(NONE));";
    agrees("a.comp", &glsl(declarations, 1, statements), "o");
}

#[test]
fn outputs_become_pointers_that_do_not_alias() {
    let declarations = "RWStructuredBuffer<float> o; static float total = 1;
        void both(inout float a, inout float b) { a += 1; b += total; }
        void swap(inout float2 v, float by) { by *= 2; v.yx = v * by; }
        float last(int n) { while (true) { switch (n++) { case 0: case 1: continue; case 2: n += 2; default: return n; } } }
        float never() { for (;;) {} return 0; }";
    let statements = "float x = 1; float2 v[2] = { float2(1, 2), float2(3, 4) };
        both(x, total); both(v[0].x, v[1].y); swap(v[i + 1], 3); both(o[0], o[1]);
        o[2] = x + total; o[3] = dot(v[0], v[1]); o[4] = i > 5 ? never() : last(i);";
    assert_has(
        &agrees("a.hlsl", &hlsl(declarations, 1, statements), "o"),
        &["v: ptr<function, vec2f>"],
    );
}

#[test]
fn names_change_only_where_they_would_hide_something() {
    let source = "RWStructuredBuffer<float> o;
        float f(float2 v) { float step = 2; return step * v.x; }
        float g(float2 v) { float distance = distance(v, 0); return distance; }
        [numthreads(1, 1, 1)] void filter() { o[0] = f(o[1]) + g(o[2]) + any(bool2(o[0] < o[1], o[2] > o[3])); }";
    let outcome = translated(&Shader::new("a.hlsl", source), "");
    assert_has(&outcome.stdout, &["let step = 2.0;", "let distance_ = distance("]);
    assert_has(&outcome.stderr, &["the entry point `filter` is named `filter_` here"]);
}

#[test]
fn numbers_are_split_by_wgsls_own_functions() {
    let statements = "float whole; ivec2 exponent; o.v[0] = modf(-o.v[5], whole); o.v[1] = whole;
        o.v[2] = frexp(vec2(o.v[7], o.v[9]), exponent).y; o.v[3] = exponent.x + modf(o.v[11], o.v[4]);";
    let wgsl = agrees(
        "a.comp",
        &glsl("layout(binding = 0) buffer O { float v[]; } o;", 1, statements),
        "o",
    );
    assert_has(&wgsl, &["= modf(", ".whole;", "= frexp(", ".exp;"]);
}

#[test]
fn naga_is_given_lanes_in_a_workgroup_of_several_dimensions() {
    let source = "//! buffer o 8\n//! expect o = 1\nenable subgroups;
        @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        struct Ids { @builtin(subgroup_invocation_id) lane: u32, @builtin(local_invocation_index) i: u32 }
        @compute @workgroup_size(4, 2) fn main(ids: Ids, @builtin(subgroup_id) group: u32) {
            o[ids.i] = u32(ids.lane == subgroupExclusiveAdd(1u)) & u32(group == subgroupMax(group)) & u32(group <= ids.i);
        }";
    Shader::new("a.wgsl", source).command("run --engine gpu").succeeds();
}

#[test]
fn slangcs_command_is_given_where_it_binds_alike() {
    let peers = |declarations: &str| {
        let source = format!("{declarations} RWStructuredBuffer<float> o;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main() {{ o[0] = t.Load(int3(0)).x; }}");
        Shader::new("a.slang", &source).command("compile --target wgsl --json").succeeds().stdout
    };
    assert_has(&peers("Texture2D t;"), &["slangc source.slang -target wgsl"]);
    assert!(!peers("Sampler2D t;").contains("slangc"));
}

#[test]
fn a_resource_that_only_dead_code_names_stays_in_the_layout() {
    let source = "@group(0) @binding(0) var<storage> idle: array<u32>;
        @compute @workgroup_size(1) fn main() { return; _ = idle[0]; }";
    assert_has(&translated(&Shader::new("a.wgsl", source), "").stdout, &["_ = &idle;"]);
}

#[test]
fn precise_arithmetic_is_not_reordered() {
    trap("precise.hlsl").command("run --engine gpu").succeeds();
    let declarations =
        "RWStructuredBuffer<float> o; void add(float a, float b, out float sum) { sum = a + b; }";
    let statements =
        "float s; add(o[2] * 3, o[3], s); precise float e = s - o[2]; o[0] = e * 2 + 1;";
    let wgsl = agrees("a.hlsl", &hlsl(declarations, 1, statements), "o");
    assert_has(&wgsl, &["rounded(a + b)", "add(rounded(", "e = rounded(s - ", "= e * 2.0 + 1.0;"]);
    let vertex =
        "float4 main(float4 p : P) : SV_Position { precise float4 q = p * p + p; return q; }";
    assert_has(&translated(&Shader::new("a.vert.hlsl", vertex), "").stderr, &["no `precise`"]);
}

#[test]
fn an_array_of_textures_gives_its_size_and_its_layers() {
    let script = "//! texture t 5 6 3\n//! buffer o 4\n//! expect o = 5, 6, 3, 11\n";
    let wgsl = "@group(0) @binding(0) var t: texture_2d_array<f32>;
        @group(0) @binding(1) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() {
            let size = textureDimensions(t);
            o[0] = size.x; o[1] = textureDimensions(t, 0).y; o[2] = textureNumLayers(t); o[3] = size.x + size.y;
        }";
    let declarations =
        "layout(binding = 0) uniform sampler2DArray t; layout(binding = 1) buffer O { int o[]; };";
    let statements = "ivec3 size = textureSize(t, 0); o[0] = textureSize(t, 0).x; o[1] = size.y;
        o[2] = textureSize(t, 0).z; o[3] = size.x + textureSize(t, 0).zy.y;";
    for (name, source) in [("a.wgsl", wgsl), ("a.comp", &glsl(declarations, 1, statements))] {
        let output = translated(&Shader::new(name, source), "").stdout;
        Shader::new("out.wgsl", &format!("{script}{output}"))
            .command("run --engine cpu")
            .succeeds();
    }
}

#[test]
fn naga_is_not_shown_the_constants_behind_a_let() {
    let source = "//! buffer o 2 = 6\n//! expect o = 6, 12
        @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() { let none = 0u; let far = 33u; o[0] /= none; o[1] <<= far; }";
    Shader::new("a.wgsl", source).command("run --engine gpu").succeeds();
}

#[test]
fn what_webgpu_lacks_is_an_error_at_its_line() {
    let cases = [
        ("RWStructuredBuffer<float> o;", "o[0] = double(o[1]) / 3;", "a.hlsl:3:", "a 64-bit float"),
        (
            "RWStructuredBuffer<float4> o; Texture2D t[2];",
            "o[0] = t[i][uint2(0, 0)];",
            "a.hlsl:1:",
            "an array of resources",
        ),
    ];
    for (declarations, statements, place, what) in cases {
        let shader = Shader::new("a.hlsl", &hlsl(declarations, 1, statements));
        shader.command("compile --target wgsl").fails(1, &[place, what]);
    }
}

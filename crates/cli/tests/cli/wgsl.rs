//! WGSL that other tools get wrong, run as written and as the text that we generate from it.

use crate::support::{ENGINES, Shader, project_shader, words};

/// Each trap's buffer, and the numbers that it must start with.
const TRAPS: [(&str, &str, &[i32]); 16] = [
    ("front-enable-subgroups", "o", &[3]),
    ("front-let-div-zero", "o", &[5]),
    ("front-ptr-storage", "o", &[5]),
    ("front-subgroup-elect", "o", &[1]),
    ("hlsl-continuing-stale", "o", &[3]),
    ("hlsl-setmat-lost", "o", &[4, 6, 7]),
    ("loop-var-rezero", "data", &[5, 5, 5, 5]),
    ("negative-remainder", "data", &[-2, -1, 0, -4]),
    ("panic-override-array-expr", "o", &[7]),
    ("pointer-to-member-arg", "data", &[4, 18]),
    ("spv-explicit-layout", "o", &[7]),
    ("vector-select", "data", &[10, 2, 30, 4]),
    ("wgsl-modf-result-type", "o", &[2]),
    ("wgsl-override-array", "o", &[7]),
    ("wgsl-override-workgroup-size", "o", &[64]),
    ("wgsl-subgroups-enable-missing", "o", &[3]),
];

/// Those whose own `expect` lines say what they give.
const SELF_CHECKING: [&str; 14] = [
    "abstract-mix-operand",
    "const-matrix-translate",
    "half-frexp-exponent",
    "override-index-elsewhere",
    "override-index-vector",
    "override-let-guarded-division",
    "override-let-shift",
    "own-saturate-value",
    "own-swizzle-name",
    "select-panic-let",
    "select-panic-override",
    "swizzle-of-rgb-member",
    "zero-vector-alias",
    "zero-vector-member",
];

/// Those that Chrome refuses, each with the place of its error and part of the message.
const REFUSED: [(&str, &str, &str); 19] = [
    ("accepted-alias-two", "3:58", "in two ways"),
    ("accepted-barrier-if", "2:91", "uniform control flow"),
    ("accepted-case-let", "2:68", "constant"),
    ("accepted-clamp-const-bounds", "2:58", "low bound"),
    ("accepted-const-bitcast-inf", "2:49", "not a finite number"),
    ("accepted-continue-skips-decl", "2:71", "skips the declaration of `s`"),
    ("accepted-endless-loop", "2:41", "never ends"),
    ("accepted-mix-and-or", "2:66", "mixing `&&` and `||`"),
    ("accepted-mix-shift-or", "2:65", "mixing `<<` and `|`"),
    ("accepted-sample-in-branch", "3:90", "uniform control flow"),
    ("nonuniform-barrier", "9:3", "uniform control flow"),
    ("wgsl-and-on-integer", "3:6", "no `&&` for `u32` and `bool`"),
    ("wgsl-arraylength", "3:60", "write `&o`"),
    ("wgsl-condition-line", "5:6", "must be a `bool`"),
    ("wgsl-float-index", "3:43", "must be an integer, not `f32`"),
    ("wgsl-index-scalar", "4:11", "a `u32` cannot be indexed"),
    ("wgsl-return-value", "2:41", "no return type"),
    ("wgsl-select-debug-text", "2:89", "`select(u32, u32, u32)`"),
    ("wgsl-vector-index", "3:14", "index 3 is out of bounds"),
];

fn trap(name: &str) -> Shader {
    Shader::new("a.wgsl", &project_shader(&format!("traps/{name}.wgsl")))
}

#[track_caller]
fn assert_result_everywhere(source: &str, buffer: &str, expected: &[i32]) {
    let check = |shader: &Shader, engine: &str, what: &str| {
        let result: Vec<_> =
            words(&shader.output(engine, buffer)).into_iter().map(u32::cast_signed).collect();
        assert_eq!(&result[..expected.len()], expected, "{what} on the {engine}:\n{source}");
    };
    let original = Shader::new("a.wgsl", source);
    ENGINES.iter().for_each(|engine| check(&original, engine, "the source"));
    for target in ["hlsl", "wgsl"] {
        let text = original.command(&format!("compile --target {target}")).succeeds().stdout;
        check(&Shader::new(&format!("a.{target}"), &text), "cpu", &text);
    }
}

#[test]
fn constant_vectors_made_of_vectors_keep_their_components() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<i32, 8>;
        const zero = vec2i(); const a = vec4i(zero, 1, 2); const b = vec4(7, vec3(8, 9, 10));
        fn vec3u() -> i32 { return 5; }
        @compute @workgroup_size(1) fn main() {
            let flat = vec3<i32>();
            o = array(a.y, a.zy.x, vec4(flat, 3).w, vec4(vec2<i32>(i32()), 1, 2).y,
                i32(vec3(mat2x2f()[0], 4).z), select(a, b, true).y,
                select(b, a, vec4(vec2(true), false, true)).z, vec3u());
        }";
    let shader = Shader::new("a.wgsl", source);
    assert_eq!(words(&shader.output("cpu", "o")), [0, 1, 3, 0, 4, 8, 9, 5]);
}

#[test]
fn every_trap_gives_its_result() {
    for (name, buffer, expected) in TRAPS {
        assert_result_everywhere(&project_shader(&format!("traps/{name}.wgsl")), buffer, expected);
    }
}

#[test]
fn traps_meet_their_own_expectations() {
    for name in SELF_CHECKING {
        for engine in ENGINES {
            trap(name).command(&format!("run --engine {engine}")).succeeds();
        }
    }
}

#[test]
fn traps_that_chrome_refuses_are_refused_in_the_right_place() {
    for (name, place, message) in REFUSED {
        trap(name)
            .command("compile --target hlsl")
            .fails(1, &[&format!("a.wgsl:{place}\n"), message]);
    }
}

#[test]
fn a_barrier_in_non_uniform_control_flow_runs_only_on_the_cpu_with_checks() {
    let shader = trap("front-nonuniform-barrier");
    let outcome = shader.command("run --json").fails(1, &["a.wgsl:5", "uniform control flow"]);
    let summary: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(summary.to_string().contains("divergent"), "{summary}");
    let refused = trap("nonuniform-barrier").command("run --engine gpu --baseline");
    assert_eq!(refused.fails(1, &["uniform control flow"]).stdout, "");
}

#[test]
fn operands_are_evaluated_in_order_and_pointers_are_not_copies() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<i32, 8>;
        var<private> count: i32;
        fn next() -> i32 { count++; return count; }
        fn bump(p: ptr<function, array<i32, 2>>) -> i32 { p[1] += 10; return 1; }
        fn add(p: ptr<function, i32>, n: i32) { *p += n; }
        @compute @workgroup_size(1) fn main() {
            o[0] = select(next(), next(), next() == 3);
            var a = array(1, 2);
            add(&a[1], bump(&a));
            o[1] = a[0] * 100 + a[1];
            var n = 0;
            loop { let p = &n; continuing { *p += 2; break if n > 4; } }
            o[2] = n;
        }";
    assert_result_everywhere(source, "o", &[2, 113, 6]);
}

#[test]
fn views_of_a_buffer_have_their_own_types_and_lengths() {
    let source = "enable f16;
        @group(0) @binding(0) var<storage, read_write> o: buffer<32>;
        var<workgroup> scratch: buffer<16>;
        fn count(p: ptr<storage, array<i32>, read_write>) -> u32 { return arrayLength(p); }
        fn any_size(p: ptr<storage, buffer, read_write>) -> u32 { return bufferLength(p); }
        fn shorter(p: ptr<storage, buffer<12>, read_write>) -> u32 { return any_size(p); }
        @compute @workgroup_size(1) fn main() {
            let all = bufferView<array<u32>>(&o, 0);
            all[0] = count(bufferView<array<i32>>(&o, 8));
            all[1] = count(bufferArrayView<array<i32>>(&o, all[0] + 1, 12));
            all[2] = shorter(&o);
            *bufferView<f16>(&o, 14) = 1;
            *bufferView<vec2f>(&scratch, 8) = vec2(0, 2);
            bufferView<vec4u>(&o, 16).x = bufferView<vec4u>(&scratch, 0).w;
        }";
    let shader = Shader::new("a.wgsl", source);
    for engine in ENGINES {
        assert_eq!(words(&shader.output(engine, "o"))[..5], [6, 3, 12, 0x3c00_0000, 0x4000_0000]);
    }
}

#[test]
fn an_override_may_be_made_from_others_with_built_in_functions() {
    let source = "//! set n = 5
        @group(0) @binding(0) var<storage, read_write> o: array<i32, 4>;
        override n = 2; override least = max(n, 3); override wide = n > 4 && least > 4;
        override blend = mix(f32(n), 7, 0.5);
        var<workgroup> tile: array<i32, least * 2>;
        @compute @workgroup_size(1) fn main() { tile[9] = least; o = array(tile[9], i32(wide), i32(blend), 0); }";
    let shader = Shader::new("a.wgsl", source);
    for engine in ENGINES {
        assert_eq!(words(&shader.output(engine, "o")), [5, 1, 6, 0]);
    }
}

#[test]
fn as_wgpu_gives_the_verdict_of_naga_itself_in_every_language() {
    let shader = trap("front-ptr-storage");
    shader.command("compile --target hlsl").succeeds();
    shader.command("compile --target hlsl --as-wgpu").fails(1, &["wgpu refuses this", "a.wgsl:"]);
    let source =
        "RWStructuredBuffer<int> o;\n[numthreads(1, 1, 1)] void main() {\no[0] = 7 / o[1]; }";
    let json = Shader::new("a.hlsl", source).command("compile --target msl --as-wgpu --json");
    let json: serde_json::Value = serde_json::from_str(&json.succeeds().stdout).unwrap();
    let text = json["output"]["text"].as_str().unwrap();
    let call = text.lines().position(|line| line.contains("naga_div(7")).unwrap();
    assert_eq!(json["output"]["lines"][call]["source"], 3);
}

#[test]
fn extensions_that_only_naga_reads_still_compile() {
    let source = "enable wgpu_ray_query; @group(0) @binding(0) var scene: acceleration_structure;
        @compute @workgroup_size(1) fn main() {
            var query: ray_query;
            rayQueryInitialize(&query, scene, RayDesc(0, 255, 0, 9, vec3f(), vec3f(1)));
        }";
    let outcome = Shader::new("a.wgsl", source).command("compile --target spirv-asm").succeeds();
    assert!(
        outcome.stdout.contains("OpRayQueryInitialize")
            && outcome.stderr.contains("browsers lack it")
    );
}

#[test]
fn swizzles_matrices_and_long_chains_compute_what_they_say() {
    let links: String = (0..50).map(|n| format!("if i == {n} {{ o[3] += {n}; }} else ")).collect();
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> o: array<i32, 16>;
        struct S {{ m: mat2x2f, all: array<mat3x2f, 2> }}
        fn negate(m: ptr<function, mat2x2f>) {{ *m *= -1.0; }}
        @compute @workgroup_size(1) fn main() {{
            var v = vec3(1, 2, 3);
            v.zx = v.xz;
            o[0] = v.x * 10 + v.z;
            var s = S(mat2x2f(1, 2, 3, 4), array<mat3x2f, 2>());
            negate(&s.m);
            s.all[1][o[15] + 2] = s.m[1];
            o[1] = i32(s.all[1][2].y);
            var n = 0;
            loop {{
                let before = n;
                n += 2;
                if n == 4 {{ continue; }}
                continuing {{ o[2] += before; break if before >= 4; }}
            }}
            for (var i = 48; i < 60; i++) {{ {links} if i == 51 {{ break; }} else {{ o[3] += 1000; }} }}
        }}"
    );
    assert_result_everywhere(&source, "o", &[31, -4, 6, 1097]);
}

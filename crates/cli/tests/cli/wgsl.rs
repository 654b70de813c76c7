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
fn a_barrier_in_non_uniform_control_flow_is_reported() {
    let shader = Shader::new("a.wgsl", &project_shader("traps/front-nonuniform-barrier.wgsl"));
    shader.command("run --engine cpu --check").fails(1, &["a.wgsl:5", "barrier"]);
}

#[test]
fn repaired_code_computes_what_it_says() {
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

use crate::support::{run, run_with, shader, words};
use shaderlens_model::debug::LineHeat;
use shaderlens_model::results::{PRINTED_LINES, RunSettings};

#[track_caller]
fn check(size: u32, declarations: &str, body: &str, expected: impl Fn(u32) -> u32) {
    let found = words(&mut run(&shader(size, declarations, body)), "out");
    assert_eq!(found, (0..size).map(expected).collect::<Vec<_>>(), "{body}");
}

#[test]
fn lanes_leave_loops_at_their_own_times() {
    let body = "var sum = 0u;
        for (var k = 0u; k < i; k++) { if k % 3u == 1u { continue; } if k > 40u { break; } sum += k; }
        out[i] = sum;";
    check(70, "", body, |i| (0..i.min(41)).filter(|k| k % 3 != 1).sum());
}

#[test]
fn a_result_that_is_returned_early_outlives_the_loop() {
    let root = "fn root(n: u32) -> u32 { for (var k = 0u; ; k++) { let square = k * k; if square >= n { return k; } } }";
    check(50, root, "out[i] = root(i) + 10u * root(i / 2u);", |i| {
        let root = |n: u32| f64::from(n).sqrt().ceil() as u32;
        root(i) + 10 * root(i / 2)
    });
}

#[test]
fn switches_diverge_and_break_only_themselves() {
    let body = "for (var k = 0u; k < 2u; k++) {
            switch i % 5u { case 0u, 3u { if k == 0u { break; } out[i] += 1u; } case 1u { continue; } default { out[i] += 10u; } }
            out[i] += 100u;
        }";
    check(20, "", body, |i| [201, 0, 220, 201, 220][i as usize % 5]);
}

#[test]
fn a_value_is_not_changed_by_a_later_store_to_its_variable() {
    let body = "var v = vec2(i, 7u); let old = v; v = v.yx;
        for (var k = 0u; k < 3u; k++) { v.x += old.x; }
        out[i] = v.x * 100u + v.y + old.y;";
    check(9, "", body, |i| (7 + 3 * i) * 100 + i + 7);
}

#[test]
fn arrays_are_indexed_by_lane_in_variables_values_and_constants() {
    let declarations = "const TABLE = array(vec2(1u, 2u), vec2(3u, 4u), vec2(5u, 6u));
        fn bump(p: ptr<function, u32>) { *p += 50u; }";
    let body = "var a = array(1u, 2u, 3u, 4u); bump(&a[i % 4u]); let copy = a;
        out[i] = copy[i / 4u] * 10u + TABLE[i % 3u][i % 2u];";
    check(16, declarations, body, |i| {
        (i / 4 + 1 + 50 * u32::from(i / 4 == i % 4)) * 10 + i % 3 * 2 + i % 2 + 1
    });
}

#[test]
fn indices_out_of_bounds_mean_the_last_element() {
    check(4, "", "var a = array(1u, 2u, 3u); out[i] = a[i32(i) - 1];", |i| {
        [3, 1, 2, 3][i as usize]
    });
    check(2, "", "if i == 0u { out[i + 9u] = 5u; }", |i| 5 * i);
}

#[test]
fn division_and_conversion_follow_wgsl() {
    let cases = [
        ("7u / zero", 7),
        ("7u % zero", 0),
        ("u32((-2147483647 - 1) / (i32(zero) - 1))", 1 << 31),
        ("u32(-7 % i32(zero + 3u))", -1i32 as u32),
        ("1u << (zero + 33u)", 2),
        ("u32(f32(zero) - 5.0)", 0),
        ("u32(f32(zero) + 1e20)", 4_294_967_040),
        ("u32(i32(f32(zero) + 1e20))", 2_147_483_520),
        ("u32(f16(zero + 2049u))", 2048),
        ("u32(f16(zero + 2048u) + 1h + 1h)", 2048),
        ("bitcast<u32>(bitcast<vec2h>(zero + 0x7c01fe01u))", 0x7c01_fe01),
        ("extractBits(0xf0f0u + zero, 4u, 40u + zero)", 0xf0f),
        ("insertBits(zero, 0xffu, 28u + zero, 8u)", 0xf000_0000),
        ("u32((u64(zero + 0xffffffffu) * 0x10lu) >> 32u)", 15),
        ("u32(i64(i32(zero) - 9) / 2li)", -4i32 as u32),
        ("u32((f64(zero) + 1e15lf + 3.0lf) % 10.0lf)", 3),
    ];
    for (expression, expected) in cases {
        check(1, "enable wgpu_f64;", &format!("let zero = i; out[i] = {expression};"), |_| {
            expected
        });
    }
}

#[test]
fn small_workgroups_that_run_side_by_side_keep_their_own_ids() {
    let source = "//! buffer out 2310
        //! run main 7 5 11
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(3, 2)
        fn main(@builtin(global_invocation_id) g: vec3u, @builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) l: u32) {
            out[(g.z * 10u + g.y) * 21u + g.x] += ((w.z * 10u + w.y) * 10u + w.x) * 10u + l;
        }";
    let expected = (0..2310)
        .map(|at| (at % 21, at / 21 % 10, at / 210))
        .map(|(x, y, z)| ((z * 10 + y / 2) * 10 + x / 3) * 10 + y % 2 * 3 + x % 3);
    assert_eq!(words(&mut run(source), "out"), expected.collect::<Vec<_>>());
}

#[test]
fn a_workgroup_can_wait_for_an_earlier_one() {
    let source = "//! run main 5
        //! expect turn = 5
        @group(0) @binding(0) var<storage, read_write> turn: atomic<u32>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) w: vec3u) {
            while atomicLoad(&turn) != w.x {}
            atomicStore(&turn, w.x + 1u);
        }";
    assert_eq!(words(&mut run(source), "turn"), [5]);
}

#[test]
fn subgroups_of_every_size_see_only_their_active_lanes() {
    for size in [4, 8, 16, 32, 64, 128] {
        let body = "if i % 3u != 0u { out[i] = subgroupExclusiveAdd(i) + 100000u * countOneBits(subgroupBallot(true)[(i % SIZE) / 32u]); }";
        let source = shader(200, &format!("const SIZE = {size}u;"), body);
        let found = words(
            &mut run_with(
                &source,
                RunSettings { subgroup_size: Some(size), ..RunSettings::default() },
            ),
            "out",
        );
        for i in (0..200).filter(|i| i % 3 != 0) {
            let beside = |width: u32| {
                (0..200).filter(move |other| other % 3 != 0 && other / width == i / width)
            };
            let expected = beside(size).filter(|&other| other < i).sum::<u32>()
                + 100_000 * beside(size.min(32)).count() as u32;
            assert_eq!(found[i as usize], expected, "lane {i} of subgroups of {size}");
        }
    }
}

#[test]
fn an_endless_loop_ends_at_the_budget_with_its_line() {
    let source = shader(4, "", "out[i] = 1u;\nwhile i == 2u {\nout[i]++;\n}");
    let session =
        run_with(&source, RunSettings { step_budget: Some(5000), ..RunSettings::default() });
    let error = &session.summary().diagnostics[0];
    assert!(
        error.message.starts_with("invocation (2, 0, 0) was still in the loop on line 6"),
        "{}",
        error.message
    );
    assert_eq!(&source[error.span.unwrap().range()], "while i == 2u {");
}

#[test]
fn what_is_too_large_is_refused() {
    let doubling: String =
        (1..40).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }}", n - 1)).collect();
    let cases = [
        (shader(1, &format!("fn f0() {{}} {doubling}"), "f39();"), "once its calls are inlined"),
        (
            shader(1024, "", "var big: array<vec2u, 50000>; big[i].x = i; out[i] = big[out[i]].x;"),
            "MiB for its variables",
        ),
    ];
    for (source, reason) in cases {
        let session = run_with(&source, RunSettings::default());
        assert!(
            session.summary().diagnostics[0].message.contains(reason),
            "{:?}",
            session.summary().diagnostics
        );
    }
}

#[test]
fn printf_names_the_invocation_and_is_capped() {
    let body = r#"for (var k = 0u; k < 3000u; k++) { debugPrintf("%u is %.1v2f", i, vec2f(f32(i), 0.5)); }"#;
    let session = run(&shader(4, "enable wgpu_debug_printf;", body));
    let printed = &session.summary().printed;
    assert_eq!(
        (&*printed.lines[3].text, printed.lines[3].invocation),
        ("3 is 3.0, 0.5", [3, 0, 0])
    );
    assert_eq!((printed.lines.len(), printed.dropped), (PRINTED_LINES, 2000));
}

#[test]
fn the_heat_map_counts_runs_and_idle_lanes() {
    let source = shader(
        8,
        "",
        "out[i] = 1u;\nif i < 2u {\nfor (var k = 0u; k < 3u; k++) {\nout[i] += k;\n}\n}",
    );
    let session = run_with(&source, RunSettings { heat_map: true, ..RunSettings::default() });
    let expected = [(5, 8, 8), (6, 8, 8), (7, 8, 32), (8, 6, 24)]
        .map(|(line, runs, lanes)| LineHeat { line, runs, lanes });
    assert_eq!(session.summary().observations.heat, expected);
}

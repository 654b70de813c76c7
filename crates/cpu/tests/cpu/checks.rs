use crate::support::{kernel, run_with, shader};
use shaderlens_model::debug::{Finding, FindingKind};
use shaderlens_model::results::RunSettings;

fn findings(source: &str) -> Vec<Finding> {
    let session = run_with(source, RunSettings { checks: true, ..RunSettings::default() });
    assert!(session.summary().finished, "{:#?}", session.summary().diagnostics);
    session.summary().observations.findings.clone()
}

/// Each finding's message holds the part at the same position.
#[track_caller]
fn check(source: &str, parts: &[&str]) {
    let messages: Vec<String> =
        findings(source).into_iter().map(|finding| finding.message).collect();
    let agree = messages.len() == parts.len()
        && messages.iter().zip(parts).all(|(message, part)| message.contains(part));
    assert!(agree, "found {messages:#?} in\n{source}");
}

/// A kernel with a shorter run script, to keep unoptimised tests quick.
fn small(name: &str) -> String {
    let shorter = [
        ("1..13", "1..4"),
        ("1000000", "2000"),
        ("0..25", "0..2"),
        ("img 512 512", "img 32 32"),
        ("main 64 64", "main 4 4"),
        ("main 16 16", "main 2 2"),
        ("0..11", "0..2"),
        ("1048576", "4096"),
        ("main 1024", "main 4"),
        ("65536 = rand(1, 0, 10)", "1024 = rand(1, 0, 10)"),
        ("scan 256", "scan 4"),
        ("add 256", "add 4"),
    ];
    shorter.into_iter().fold(kernel(name), |source, (long, short)| source.replace(long, short))
}

#[test]
fn the_kernels_are_clean() {
    for name in ["bitonic", "histogram", "life", "mandelbrot", "matmul", "nbody", "reduce", "scan"]
    {
        check(&small(name), &[]);
    }
}

#[test]
fn every_barrier_of_the_kernels_is_missed() {
    let cases = [
        ("histogram", 0, "`local["),
        ("matmul", 0, "`ta["),
        ("matmul", 1, "`ta["),
        ("reduce", 0, "`s["),
        ("reduce", 1, "`s["),
        ("scan", 0, "`part["),
    ];
    for (name, which, element) in cases {
        let mut source = small(name);
        let (at, barrier) = source
            .match_indices("workgroupBarrier();")
            .nth(which)
            .map(|(at, text)| (at, text.len()))
            .unwrap();
        source.replace_range(at..at + barrier, "");
        let found = findings(&source);
        assert!(found.iter().all(|finding| finding.kind == FindingKind::Race), "{found:#?}");
        assert!(
            found.iter().any(|finding| finding.message.contains(element)),
            "barrier {which} of {name}: {found:#?}"
        );
    }
}

#[test]
fn atomics_made_plain_race() {
    let shared = small("histogram")
        .replace("local: array<atomic<u32>, 256>", "local: array<u32, 256>")
        .replace("atomicAdd(&local[src[g.x] & 255u], 1u)", "local[src[g.x] & 255u] += 1u")
        .replace("atomicLoad(&local[l])", "local[l]");
    check(&shared, &["data race on `local["]);
    let storage = small("histogram")
        .replace("bins: array<atomic<u32>, 256>", "bins: array<u32, 256>")
        .replace("atomicAdd(&bins[l], atomicLoad(&local[l]))", "bins[l] += atomicLoad(&local[l])");
    check(&storage, &["in different workgroups"]);
}

#[test]
fn a_race_names_both_invocations_both_lines_and_the_element() {
    let source = shader(
        4,
        "struct P { a: u32, v: vec2u } var<workgroup> s: array<P, 4>;",
        "s[i].v.y = i;\nout[i] = s[i ^ 1u].v.y;",
    );
    let message = "data race on `s[1].v.y`: invocation (0, 0, 0) reads it on line 6 and invocation (1, 0, 0) writes it on line 5";
    check(&source, &[message]);
    assert_eq!(findings(&source)[0].count, 4);
}

#[test]
fn a_barrier_orders_only_its_own_memory() {
    let source =
        |barrier| shader(4, "", &format!("let v = out[i ^ 1u];\n{barrier}();\nout[i] = v;"));
    check(&source("workgroupBarrier"), &["data race on `out[0]`"]);
    check(&source("storageBarrier"), &[]);
}

#[test]
fn no_barrier_orders_two_workgroups() {
    check(
        &format!(
            "//! run main 2\n{}",
            shader(4, "", "storageBarrier(); out[i] = i; storageBarrier();")
        ),
        &["in different workgroups"],
    );
}

#[test]
fn a_write_races_with_any_of_many_readers() {
    for writer in [0, 5, 63] {
        check(
            &shader(
                64,
                "var<workgroup> s: u32;",
                &format!("out[i] = s;\nif i == {writer}u {{ s = 1u; }}"),
            ),
            &["data race on `s`"],
        );
    }
}

#[test]
fn neighbours_and_uniform_loads_raise_no_alarm() {
    check(
        &shader(8, "var<workgroup> s: array<f16, 8>;", "s[i] = f16(i); out[i] = u32(s[i]);"),
        &[],
    );
    check(
        &shader(
            8,
            "var<workgroup> s: u32;",
            "if i == 0u { s = 3u; } out[i] = workgroupUniformLoad(&s); if i == 1u { s = 4u; }",
        ),
        &[],
    );
}

#[test]
fn atomics_need_a_barrier_only_between_phases() {
    let source = |body| shader(64, "var<workgroup> n: atomic<u32>;", body);
    check(
        &source("if i == 0u { atomicStore(&n, 5u); }\natomicAdd(&n, 1u);"),
        &["race between atomics on `n`"],
    );
    check(
        &source("atomicAdd(&n, 1u);\nout[i] = atomicLoad(&n);"),
        &["race between atomics on `n`"],
    );
    check(&source("out[i] = atomicAdd(&n, 1u) + atomicMax(&n, 9u);"), &[]);
    check(
        &source(
            "for (var k = 0u; k < 3u; k++) { if i + k > atomicLoad(&n) { atomicMax(&n, i + k); } }",
        ),
        &[],
    );
    check(
        &source(
            "atomicAdd(&n, 1u); loop { let old = atomicLoad(&n); if atomicCompareExchangeWeak(&n, old, old * 3u).exchanged { break; } }",
        ),
        &[],
    );
}

#[test]
fn storage_textures_race_and_have_bounds() {
    let source = |x| {
        let body = format!("textureStore(image, vec2({x}, 1u), vec4f(1));");
        format!(
            "//! texture image 4 2\n{}",
            shader(
                4,
                "@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;",
                &body
            )
        )
    };
    check(&source("i"), &[]);
    check(&source("i / 2u"), &["data race on `image(0, 1)`"]);
    check(
        &source("i + 1u"),
        &["texel (4, 1) is out of bounds in `image`, which is 4×2, in invocation (3, 0, 0)"],
    );
}

#[test]
fn indices_out_of_bounds_are_found() {
    check(
        &shader(4, "", "var a: array<u32, 4>; out[i] = a[i32(i) - 1];"),
        &["index -1 is out of bounds in `a`, where the length is 4"],
    );
    check(
        &shader(4, "", "if i == 3u { out[i + 1u] = 1u; }"),
        &["index 4 is out of bounds in `out`"],
    );
    check(&shader(4, "", "if i < 3u { out[i + 1u] = 1u; }"), &[]);
}

#[test]
fn a_barrier_that_some_invocations_miss_is_found() {
    let source = shader(8, "", "if i > 5u { return; }\nworkgroupBarrier();");
    check(&source, &["only 6 of the workgroup's 8 invocations reach this barrier"]);
}

#[test]
fn a_shuffle_from_an_inactive_lane_is_found() {
    check(
        &shader(1, "", "out[i] = u32(subgroupShuffleDown(vec4(1h), 1u).x);"),
        &["reads from lane 1 of its subgroup, which is an inactive lane"],
    );
    check(&shader(32, "", "out[i] = subgroupShuffleUp(i, 1u) + subgroupShuffleXor(i, 16u);"), &[]);
}

#[test]
fn only_the_first_nan_or_infinity_is_reported() {
    let source =
        shader(4, "", "let a = sqrt(2.0 - f32(i));\nlet b = a + 1.0 / f32(i);\nout[i] = u32(b);");
    check(&source, &["invocation (3, 0, 0) makes the run's first NaN here"]);
    assert_eq!(&source[findings(&source)[0].at.span.unwrap().range()][..4], "sqrt");
    check(&shader(4, "", "out[i] = u32(f16(i) * 30000h);"), &["first infinity"]);
}

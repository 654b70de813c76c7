//! The run script, from its text to the bytes that it makes.

use crate::support::{ENGINES, Shader, floats, words};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shaderlens_model::Reflection;
use shaderlens_script::PlanOptions;

pub const SHADER: &str = "
struct Params { scale: f32, count: u32, tint: vec3f }
struct Item { at: vec3f, id: u32, tags: array<i32, 2> }
override OFFSET: u32 = 0;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> src: array<f32>;
@group(0) @binding(2) var<storage, read_write> dst: array<f32>;
@group(0) @binding(3) var<storage, read_write> items: array<Item>;
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
@group(0) @binding(5) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(4) fn scale(@builtin(global_invocation_id) id: vec3u) {
  dst[id.x] = src[id.x] * params.scale + f32(OFFSET);
}
@compute @workgroup_size(1) fn count() { counts[0] += params.count; }
";

pub fn source(script: &str) -> String {
    script
        .split(';')
        .map(|line| format!("//! {}\n", line.trim()))
        .chain([SHADER.to_owned()])
        .collect()
}

/// Semicolons separate the script's lines.
fn shader(script: &str) -> Shader {
    Shader::new("a.wgsl", &source(script))
}

pub fn reflection() -> Reflection {
    shaderlens_compiler::read(SHADER, &Default::default(), None).lowered.unwrap().reflection
}

fn initial(script: &str, name: &str) -> Vec<u8> {
    let planning = shaderlens_script::plan(&source(script), &reflection(), &PlanOptions::default());
    let plan = planning.plan.unwrap_or_else(|| panic!("{:?}", planning.diagnostics));
    plan.initial_contents(plan.locate(name).unwrap().memory)
}

#[test]
fn fills_take_expressions_and_lists() {
    let src = |line: &str| floats(&initial(&format!("let k = 3; buffer src {line}"), "src"));
    assert_eq!(src("k = -i * 2 + 1 / 2"), [0.5, -1.5, -3.5]);
    assert_eq!(src("= 1 2.5f -3 0x10"), [1.0, 2.5, -3.0, 16.0]);
    assert_eq!(src("4 = 7, 8 // two"), [7.0, 8.0, 0.0, 0.0]);
    assert_eq!(src("2 * 1 = [5]"), [5.0, 0.0]);
    assert_eq!(src("4 = i % 2 == 0 ? 1 << i : max(i, 2)"), [1.0, 2.0, 4.0, 3.0]);
    assert_eq!(
        words(&initial("buffer counts = ~0 0xfffffffe", "counts")),
        [u32::MAX, u32::MAX - 1]
    );
    assert_eq!(words(&initial("buffer counts 2 = -1 - i / 2", "counts")), [u32::MAX, u32::MAX - 1]);
    assert_eq!(
        initial("texture image 2 1 = x, y, 0.5, 1", "image"),
        [0, 0, 128, 255, 255, 0, 128, 255]
    );
}

#[test]
fn rand_never_changes() {
    // Seed 0 is plain SplitMix64 from state 0, whose first outputs begin with these 24 bits.
    assert_eq!(
        words(&initial("buffer counts 3 = rand(0, 0, 1 << 24)", "counts")),
        [0xe220a8, 0x6e789e, 0x06c45d]
    );
    let values = floats(&initial("buffer src 4096 = rand(1, -1, 1)", "src"));
    assert!(
        values.iter().all(|value| (-1.0..1.0).contains(value))
            && values.iter().sum::<f32>().abs() < 150.0
    );
}

#[test]
fn set_reaches_fields_ranges_and_components() {
    let script = "buffer items 3; set items.id = i + 10; set items[1..3].at.y = 1; set items[2].tags = -1, 5; set items.tags[0] = 9";
    let one = 1f32.to_bits();
    let expected =
        [[0, 0, 0, 10, 9, 0, 0, 0], [0, one, 0, 11, 9, 0, 0, 0], [0, one, 0, 12, 9, 5, 0, 0]];
    assert_eq!(words(&initial(script, "items")), expected.as_flattened());
    assert_eq!(
        floats(&initial("set tint = c + 1; set params.scale = 0.5", "params")),
        [0.5, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 0.0]
    );
}

#[test]
fn each_dispatch_sees_what_was_set_before_it() {
    let script = "buffer src 4 = i; buffer spare 4
        ; for k in 1..3; set params.scale = k + 1; set OFFSET = k; run scale; swap src dst; end
        ; set src[0] = 100; run scale ceil(n / 4) dst=spare";
    for engine in ENGINES {
        assert_eq!(floats(&shader(script).output(engine, "spare")), [302.0, 35.0, 53.0, 71.0]);
    }
}

#[test]
fn with_no_script_the_first_entry_point_runs_once() {
    let source = SHADER.replace("src[id.x] * params.scale", "f32(id.x + 1u)");
    let dst = floats(&Shader::new("a.wgsl", &source).output("cpu", "dst"));
    assert_eq!((dst.len(), &dst[..5]), (64, &[1.0, 2.0, 3.0, 4.0, 0.0][..]));
}

#[test]
fn frames_and_sliders() {
    let shader =
        shader("frame; set params.count = frame * gain; run count; end; slider gain 0 10 1 = 2");
    let total = |flags: &str| {
        shader
            .command(&format!("run --engine cpu --frames 4 --output counts=out.bin {flags}"))
            .succeeds();
        words(&shader.file("out.bin"))[0]
    };
    assert_eq!((total(""), total("--slider gain=5")), (12, 30));
    assert_eq!(
        floats(&initial("set params.scale = 0.25; run scale; slider params.scale 0 1", "params"))
            [0],
        0.25
    );
}

#[test]
fn expect_gives_the_exit_status() {
    let run = |check: &str| {
        shader(&format!(
            "buffer src 4 = i; buffer dst 4; set scale = 0.1; run scale; expect {check}"
        ))
        .command("run --engine cpu")
    };
    for check in [
        "dst = 0, 0.1, 0.2",
        "dst = src[i] / 10 within 1 ulp",
        "dst[3] = 0.31 within 5%",
        "dst[1..4] > dst[i - 1]",
        "src[3] = sum(src) / 2",
    ] {
        assert!(run(check).succeeds().stdout.contains(&format!("✓ expect {check}")));
    }
    run("dst = 0").fails(1, &["a.wgsl:5:5", "dst[1] is 0.1, not 0; 3 of 4 values fail"]);
    run("dst[3] = 0.31 within 0.001").fails(1, &["dst[3] is 0.3"]);
    run("counts[0] = 0.5").fails(1, &["counts[0] is 0, not 0.5"]);
    run("items[1].at = 0, 1, 0").fails(1, &["items[1].at.y is 0, not 1"]);
}

#[test]
fn errors_point_at_their_cause() {
    let reflection = reflection();
    for (script, place, message) in [
        ("bufer src 4", "bufer", "did you mean `buffer`"),
        ("buffer srcc 4", "srcc", "did you mean `src`"),
        ("set params.scal = 1", "scal", "did you mean `scale`"),
        ("run scal", "scal", "did you mean `scale`"),
        ("run scale 10 / 4", "10 / 4", "not a whole number"),
        ("run scale i", "i", "only in a fill"),
        ("run scale 1 src=dst", "run scale 1 src=dst", "bound to both"),
        ("run scale 1 src=image", "image", "different kind"),
        ("buffer src 2 = 1, 2, 3", "1, 2, 3", "room for only 2"),
        ("buffer src 2; set src[2] = 1", "2", "0..2"),
        ("buffer src 2; buffer dst 3; swap src dst", "src dst", "differ in size"),
        ("set params.count = 0.5", "0.5", "does not fit"),
        ("set params.count = -1", "-1", "write 0xffffffff"),
        ("set OFFSET = -2", "-2", "an unsigned 32-bit"),
        ("buffer counts = 1, -1", "-1", "an unsigned 32-bit"),
        ("set items.tags = 3000000000", "3000000000", "a signed 32-bit"),
        ("buffer params 2", "params", "fixed at 1"),
        ("texture src 2 2", "src", "is a buffer"),
        ("for k in 0..2", "for k in 0..2", "no `end`"),
        ("end", "end", "closes nothing"),
        ("set scale = “1”", "“", "U+201C"),
        ("buffer src 1 << 31", "src", "limit of 512 MiB"),
        ("run scale 65536", "65536", "limit of 65535"),
        ("for k in 0..1e18; end", "for k in 0..1e18", "limit of 200000 steps"),
        ("buffer src 1e8; for k in 0..999; set src = i; end", "i", "operations"),
    ] {
        let source = source(script);
        let diagnostics = shaderlens_script::check(&source, &reflection);
        let [found] = &diagnostics[..] else { panic!("{script}: {diagnostics:?}") };
        assert!(found.is_error() && found.message.contains(message), "{script}: {}", found.message);
        assert_eq!(&source[found.span.unwrap().range()], place, "{script}");
    }
}

#[test]
fn prose_and_block_comments_do_not_stop_a_run() {
    let source = format!(
        "\u{feff}//! buffer counts 1\r\n//! \\brief Scales.\r\n/*\r\n//! run nothing\r\n*/\r\n{SHADER}"
    );
    assert_eq!(Shader::new("a.wgsl", &source).output("cpu", "counts"), [0; 4]);
}

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "src", "dst", "items", "image", "params", "OFFSET", "scale", ".at", ".tags", ".x", ".count", "[0]", "[1..2]", "[i]", "[", "]", "(", ")",
    " ", " ", " ", " ", " = ", " = ", ", ", "..", "0", "1", "3", "-1", "1e99", "nan", "i", "n", "mouse", "rand(1)", "len(src)", "sum(dst)",
    " + ", " / ", " % ", " << ", "?", ":", " within ", " in ", " grid ", " mips ", "r32float", "é",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_script_gives_a_plan_or_a_diagnostic(
        lines in prop::collection::vec((prop::sample::select(shaderlens_script::COMMANDS), 0..6usize, prop::collection::vec(prop::sample::select(WORDS), 0..4)), 1..3),
    ) {
        static REFLECTION: std::sync::LazyLock<Reflection> = std::sync::LazyLock::new(reflection);
        let lines: Vec<_> = lines.iter().map(|(command, name, rest)| format!("{} {}{}", command.name, WORDS[*name], rest.concat())).collect();
        let source = source(&lines.join(";"));
        let planning = shaderlens_script::plan(&source, &REFLECTION, &PlanOptions::default());
        prop_assert_eq!(planning.plan.is_none(), planning.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
        prop_assert!(planning.diagnostics.iter().filter_map(|diagnostic| diagnostic.span).all(|span| source.get(span.range()).is_some()));
        if let Some(plan) = planning.plan {
            prop_assert!((0..plan.memories.len()).all(|id| plan.initial_contents(id).len() == plan.memories[id].size));
        }
    }
}

#[test]
fn an_override_without_a_value_runs_as_1_and_says_so() {
    let shader = Shader::new("a.wgsl", &SHADER.replace("OFFSET: u32 = 0", "OFFSET: u32"));
    assert!(shader.command("run --engine cpu").succeeds().stderr.contains("set OFFSET = 1"));
    assert_eq!(floats(&shader.output("cpu", "dst"))[0], 1.0);
}

//! What each fuzz target does with its input. Any text must give a result or a diagnostic.

mod mutate;

pub use mutate::mutate;

use shaderlens_link::{Draft, Link};
use shaderlens_model::options::{GlslFlavour, ReadOptions, Target, WriteOptions};
use shaderlens_model::{Diagnostic, Language, Reflection, limits};
use shaderlens_script::{FrameInputs, PlanOptions, Step};
use std::sync::LazyLock;

/// Larger memories are planned but not filled, to keep each turn quick.
const FILLED_BYTES: usize = 64 << 10;

/// One resource of each kind, for scripts to name.
static REFLECTION: LazyLock<Reflection> = LazyLock::new(|| {
    let source = "
        struct Item { float3 at; uint id; int2x2 m; half tags[2]; };
        cbuffer params { float dt; uint count; };
        [vk::constant_id(0)] const int SIZE = 4;
        StructuredBuffer<float> src;
        RWStructuredBuffer<float> dst;
        RWStructuredBuffer<Item> items;
        AppendStructuredBuffer<uint> queue;
        RWByteAddressBuffer bytes;
        Texture2D maps[2];
        TextureCube sky;
        RWTexture3D<float4> volume;
        SamplerState smooth;
        [numthreads(4, 1, 1)] void main() { dst[0] = src[0] * dt; }";
    let options = ReadOptions { language: Language::Slang, ..ReadOptions::default() };
    shaderlens_compiler::read(source, &options, None).lowered.expect("it compiles").reflection
});

pub fn preprocessor(text: &str) {
    on_the_compilers_stack(|| {
        for language in [Language::Hlsl, Language::Glsl] {
            let options = shaderlens_syntax::Options { language, ..Default::default() };
            check_spans(text, &shaderlens_syntax::parse(text, &options).diagnostics);
        }
    });
}

pub fn compile(text: &str, language: Language) {
    on_the_compilers_stack(|| {
        let reading = shaderlens_compiler::read(
            text,
            &ReadOptions { language, ..ReadOptions::default() },
            None,
        );
        assert_eq!(reading.lowered.is_none(), reading.diagnostics.iter().any(Diagnostic::is_error));
        check_spans(text, &reading.diagnostics);
        let Some(lowered) = reading.lowered else { return };
        let glsl = [GlslFlavour::OpenGl, GlslFlavour::Vulkan, GlslFlavour::Es][text.len() % 3];
        let debug_info = text.len().is_multiple_of(2);
        let options = WriteOptions { line_map: true, glsl, debug_info, ..WriteOptions::default() };
        let ours = [Target::Hlsl, Target::Spirv, Target::Glsl, Target::Wgsl];
        for target in ours.into_iter().chain(debug_info.then_some(Target::Msl)) {
            let written = shaderlens_compiler::write(&lowered, target, &options);
            check_spans(text, &written.err().unwrap_or_default());
        }
    });
}

pub fn run_script(text: &str) {
    plan(&commented("//! ", text));
}

/// A line that starts with a space is some other comment, such as `TEST` or `CHECK`.
pub fn test_input(text: &str) {
    plan(&commented("//TEST_INPUT:", text).replace("//TEST_INPUT: ", "//"));
}

/// The text is tried as a fragment, and as the JSON of a draft.
pub fn link(text: &str) {
    let document = match shaderlens_link::decode(text) {
        Ok(Link::Document(document)) => Some(*document),
        _ => Draft::from_version_1("a", &format!("0 {text}")).map(|draft| draft.document),
    };
    if let Some(document) = document
        && let Ok(fragment) = shaderlens_link::encode(&document)
    {
        let again = shaderlens_link::decode(&fragment);
        assert!(matches!(again, Ok(Link::Document(again)) if again.source == document.source));
    }
}

fn commented(mark: &str, text: &str) -> String {
    text.lines().flat_map(|line| [mark, line, "\n"]).collect()
}

fn plan(source: &str) {
    let planning = shaderlens_script::plan(source, &REFLECTION, &PlanOptions::default());
    assert_eq!(planning.plan.is_none(), planning.diagnostics.iter().any(Diagnostic::is_error));
    for field in shaderlens_script::form(source, &REFLECTION).fields.iter().step_by(5) {
        let edit = shaderlens_script::edit(source, &REFLECTION, &field.key, "");
        assert!(edit.ok().flatten().is_none_or(|edit| source.get(edit.span.range()).is_some()));
    }
    let Some(mut plan) =
        planning.plan.filter(|plan| plan.memories.iter().all(|memory| memory.size <= FILLED_BYTES))
    else {
        return;
    };
    let mut contents: Vec<_> =
        (0..plan.memories.len()).map(|memory| plan.initial_contents(memory)).collect();
    let frame = plan
        .planner
        .frame(FrameInputs { frame: 7, time: 0.5, ..FrameInputs::default() })
        .unwrap_or_default();
    for step in plan.setup.iter().chain(&frame).chain(&plan.closing).take(64) {
        match step {
            Step::Set(assignment) => {
                let range = assignment.bytes();
                assignment.apply(&mut contents[assignment.memory()][range.clone()], range.start);
            }
            Step::Expect(expectation) => {
                let read: Vec<_> =
                    expectation.memories().iter().map(|&memory| contents[memory].clone()).collect();
                expectation.judge(&plan.memories, &read);
            }
            Step::Swap(first, second) => {
                assert_eq!(contents[*first].len(), contents[*second].len())
            }
            Step::Dispatch(_) => {}
        }
    }
}

fn check_spans(text: &str, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert!(
            diagnostic.span.is_none_or(|span| text.get(span.range()).is_some()),
            "{diagnostic:?}"
        );
    }
}

fn on_the_compilers_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        thread.spawn_scoped(scope, work).expect("a thread can be started");
    });
}

//! Expands statements to a plan: first the memories, then the steps.

mod declarations;
mod dispatch;
mod files;
mod layout;
mod names;
mod outside;
mod sharing;
mod steps;
mod views;

pub use outside::Passage;

use crate::formula::Number;
use crate::syntax::{
    Command, Comment, Statement, comments, parse, parse_file, parse_generated, walk,
};
use crate::{Bound, Fill, Input, Plan, Result, Step, error, limits, slang, warning};
use shaderlens_model::reflection::{Attribute, AttributeArgument, Override, Sizes};
use shaderlens_model::results::{Memory, MemoryId, SliderPosition, Verdict};
use shaderlens_model::{Diagnostic, Reflection};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// What a run takes from outside the source text.
#[derive(Clone, Default)]
pub struct PlanOptions {
    /// What runs when the script has no `run` line, or when `groups` is given.
    pub entry: Option<String>,
    /// One dispatch of this size, in place of the script's own.
    pub groups: Option<[u32; 3]>,
    pub inputs: Vec<Input>,
    /// Whether an input whose name nothing has is left out with a warning. Otherwise it is an error.
    pub leaves_out_stale_inputs: bool,
    /// Where sliders have been moved to, by name.
    pub sliders: Vec<(String, f64)>,
    /// The same, for as long as each slider starts where it did. `sliders` outranks these.
    pub positions: Vec<SliderPosition>,
    /// In place of the source's `//!` lines.
    pub script: Option<Passage>,
    /// Each is `TARGET=VALUES`, and outranks the script.
    pub settings: Vec<Passage>,
    /// The macros that the shader was read with, which a Slang test's checks may depend on.
    pub defines: Vec<(String, String)>,
    /// The overrides as the source declares them, once the shader has been compiled with other
    /// defaults. See [`first_overrides`].
    pub declared: Option<Vec<Override>>,
}

impl PlanOptions {
    fn declared<'a>(&'a self, reflection: &'a Reflection) -> &'a [Override] {
        self.declared.as_ref().unwrap_or(&reflection.overrides)
    }
}

/// There is a plan exactly when no diagnostic is an error.
#[derive(Default)]
pub struct Planning {
    pub plan: Option<Plan>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What `frame` blocks can read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameInputs {
    pub time: f64,
    pub frame: u32,
    pub mouse: [f64; 2],
    pub mouse_down: bool,
}

/// Plans a run of the shader that `source` holds. Nothing large is allocated.
pub fn plan(source: &str, reflection: &Reflection, options: &PlanOptions) -> Planning {
    plan_comments(&comments(source, reflection.language), reflection, options)
}

/// The value that the script gives each override before its first step. A shader whose sizes rest
/// on these is compiled with them, and then planned.
pub fn first_overrides(
    source: &str,
    reflection: &Reflection,
    options: &PlanOptions,
) -> Vec<Option<f64>> {
    if reflection.overrides.iter().all(|declared| declared.sizes == Sizes::Nothing) {
        return Vec::new();
    }
    let comments = comments(source, reflection.language);
    let read = statements(&comments, reflection, options, &mut Vec::new());
    read.map_or(Vec::new(), |(statements, _)| {
        Planner::new(reflection).preview_overrides(statements, options)
    })
}

fn plan_comments(comments: &[Comment], reflection: &Reflection, options: &PlanOptions) -> Planning {
    let mut diagnostics = Vec::new();
    let plan = statements(comments, reflection, options, &mut diagnostics).and_then(
        |(statements, test)| {
            let plan = expand(statements, &test, reflection, options, &mut diagnostics);
            plan.map_err(|error| diagnostics.push(*error)).ok()
        },
    );
    Planning { plan, diagnostics }
}

/// The script with all that is added from outside it. `None` when it has an error.
fn statements(
    comments: &[Comment],
    reflection: &Reflection,
    options: &PlanOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Vec<Statement>, slang::Test)> {
    let is_script =
        |comment: &&Comment| comment.text.starts_with('!') || comment.text.contains("TEST_INPUT");
    let file = options.script.as_ref().map(Passage::lines);
    let mut lines = comments.iter().filter(is_script).chain(file.iter().flatten());
    if let Some(line) = lines.nth(limits::LINES) {
        let too_long =
            error(format!("the script is past the limit of {} lines", limits::LINES), line.span());
        diagnostics.push(*too_long);
        return None;
    }
    let mut statements = match &file {
        Some(lines) => parse_file(lines, diagnostics),
        None => parse(comments, diagnostics),
    };
    diagnostics.extend(dispatch::unused_entry(&statements, options));
    let test = slang::add_statements(comments, reflection, options, &mut statements, diagnostics);
    for setting in &options.settings {
        diagnostics.extend(
            outside::impose(setting, &mut statements, reflection).err().map(|error| *error),
        );
    }
    if diagnostics.iter().any(Diagnostic::is_error) {
        return None;
    }
    give_uniforms_initial_values(&mut statements, reflection, &options.inputs);
    diagnostics.extend(give_overrides_values(&mut statements, options.declared(reflection)));
    Some((statements, test))
}

/// GLSL's uniforms start with their initialisers, unless their memory is filled some other way.
fn give_uniforms_initial_values(
    statements: &mut Vec<Statement>,
    reflection: &Reflection,
    inputs: &[Input],
) {
    let declared = statements.iter().filter_map(|statement| match &statement.command {
        Command::Declare(declaration) => Some(&declaration.name.text),
        _ => None,
    });
    let filled: Vec<_> = declared.chain(inputs.iter().map(|input| &input.name)).collect();
    let mut lines = Vec::new();
    for resource in reflection.resources.iter().filter(|it| !filled.contains(&&it.name)) {
        for initial in resource.attributes.iter().filter(|it| it.name == Attribute::INITIAL_VALUE) {
            let word = |argument: &AttributeArgument| match argument {
                AttributeArgument::Number(number) => number.to_string(),
                AttributeArgument::Text(name) => name.clone(),
            };
            let words: Vec<_> = initial.arguments.iter().map(word).collect();
            if let Some((name, values)) = words.split_first().filter(|it| !filled.contains(&it.0)) {
                let line = format!("set {name} = {}", values.join(", "));
                lines.extend(parse_generated(&line, initial.span));
            }
        }
    }
    statements.splice(0..0, lines);
}

/// An override with no default and no `set` line is 1, which also suits a size.
fn give_overrides_values(
    statements: &mut Vec<Statement>,
    overrides: &[Override],
) -> Vec<Diagnostic> {
    let mut given = BTreeSet::new();
    walk(statements, &mut |statement| {
        if let Command::Set { target, .. } | Command::Slider { target, .. } = &statement.command {
            given.insert(target.text.clone());
        }
    });
    let missing = overrides
        .iter()
        .filter(|declared| !declared.has_default && !given.contains(&declared.name));
    let lines: Vec<_> =
        missing.map(|declared| (format!("set {} = 1", declared.name), declared.span)).collect();
    statements
        .splice(0..0, lines.iter().filter_map(|(line, span)| parse_generated(line, *span).ok()));
    let remark = |(line, span): &(String, _)| {
        warning(
            format!("this override has no value, so it runs as if with `//! {line}`"),
            Some(*span),
        )
    };
    lines.iter().map(remark).collect()
}

/// What is wrong with the script, for underlining as the user types. Faults that are not the
/// script's, such as that nothing can run, wait for Run.
pub fn check(source: &str, reflection: &Reflection) -> Vec<Diagnostic> {
    let lines = comments(source, reflection.language);
    if lines.is_empty() {
        return Vec::new();
    }
    let (options, mut diagnostics) = (PlanOptions::default(), Vec::new());
    let values = first_overrides(source, reflection, &options);
    // Only a run has the compiler, which can lay the buffers out again.
    match resized(reflection, &values) {
        Some(_) => drop(statements(&lines, reflection, &options, &mut diagnostics)),
        None => diagnostics = plan_comments(&lines, reflection, &options).diagnostics,
    }
    let in_comment = |at: u32| {
        let line = lines.get(lines.partition_point(|line| line.span().end < at));
        line.is_some_and(|line| line.span().start <= at)
    };
    diagnostics.retain(|diagnostic| diagnostic.span.is_some_and(|span| in_comment(span.start)));
    diagnostics
}

/// An override on which resources rest, and whose value is not the one that they were laid out for.
fn resized<'a>(reflection: &'a Reflection, values: &[Option<f64>]) -> Option<&'a Override> {
    let mut given = reflection.overrides.iter().zip(values);
    let differs = |(it, value): &(&Override, &Option<f64>)| {
        it.sizes == Sizes::Resources && value.is_some() && **value != it.default
    };
    Some(given.find(differs)?.0)
}

/// The state of a script as it is carried out.
#[derive(Clone)]
pub struct Planner {
    reflection: Rc<Reflection>,
    memories: Vec<Memory>,
    /// For each memory, the resource that gave it its type.
    templates: Vec<usize>,
    by_name: BTreeMap<String, MemoryId>,
    /// The resource whose type a name has, where that shares the memory of another.
    views: BTreeMap<String, usize>,
    bindings: Arc<[Bound]>,
    overrides: Arc<[Option<f64>]>,
    /// Names from `let`, `for` and `slider`.
    variables: BTreeMap<String, Number>,
    /// The number last set for each single scalar, by its path.
    known: BTreeMap<String, Number>,
    inputs: FrameInputs,
    picture: Option<files::Picture>,
    frame: Option<Rc<[Statement]>>,
    sliders: Vec<Statement>,
    /// Work done since the start, or since the frame began.
    spent: steps::Spent,
}

fn expand(
    mut statements: Vec<Statement>,
    test: &slang::Test,
    reflection: &Reflection,
    options: &PlanOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Plan> {
    let mut planner = Planner::new(reflection);
    views::give_sliders_their_starts(&mut statements)?;
    let written = statements.clone();
    dispatch::ensure_a_run(&mut statements, reflection, options)?;
    let mut fills = planner.declare(&written, &statements, options)?;
    let loaded = planner.load_files(options, &mut fills, diagnostics)?;
    let mut setup = Vec::new();
    let sliders = planner.place_sliders(&statements, options, &mut setup)?;

    let is_frame = |statement: &Statement| matches!(statement.command, Command::Frame(_));
    let (before, rest) =
        statements.split_at(statements.iter().position(is_frame).unwrap_or(statements.len()));
    // A file outranks the `set` lines before the first step, and a setting from outside outranks it.
    let mut imposed = BTreeSet::new();
    for statement in before {
        let (first, start) = (setup.len(), statement.span.start as usize);
        planner.carry_out(std::slice::from_ref(statement), &mut setup)?;
        if options.settings.iter().any(|setting| setting.start == start) {
            imposed.extend(first..setup.len());
        }
    }
    let (mut first_frame, mut closing) = (Vec::new(), Vec::new());
    let mut ahead = planner.clone();
    if let [Statement { command: Command::Frame(body), .. }, after @ ..] = rest {
        if let Some(second) = after.iter().find(|statement| is_frame(statement)) {
            return Err(error("a script can have only one `frame` block", second.span));
        }
        planner.frame = Some(body.as_slice().into());
        ahead.carry_out(body, &mut first_frame)?;
        ahead.carry_out(after, &mut closing)?;
    }
    let last = if planner.frame.is_some() { &mut closing } else { &mut setup };
    last.extend(test.expectation(&|name| planner.by_name.get(name).copied()).map(Step::Expect));

    let leading = setup.iter().take_while(|step| matches!(step, Step::Set(_))).count();
    let parts: Vec<_> = loaded.iter().filter_map(|file| planner.locate(&file.name)).collect();
    for (place, step) in setup.drain(..leading).enumerate() {
        let Step::Set(assignment) = step else { continue };
        let is_loaded = parts.iter().any(|part| {
            part.memory == assignment.memory() && part.bytes().contains(&assignment.bytes().start)
        });
        if !is_loaded || imposed.contains(&place) {
            fills[assignment.memory()].push(Fill::Values(assignment));
        }
    }
    planner.mark_writable(setup.iter().chain(&first_frame).chain(&closing));
    ahead.memories.clone_from(&planner.memories);
    let shows = ahead.shows(&statements, &test.outputs)?;
    let mut unmade_checks = test.unmade.clone();
    walk(&written, &mut |statement| {
        if let Command::Expect(expect) = &statement.command {
            let reason = "the run never reached this line";
            unmade_checks.push(Verdict::unmade(&expect.text, reason, statement.span));
        }
    });
    Ok(Plan {
        memories: planner.memories.clone(),
        fills,
        setup,
        closing,
        shows,
        sliders,
        loaded,
        picture: planner.picture.as_ref().map(|picture| picture.size),
        unmade_checks,
        planner,
    })
}

impl Planner {
    fn new(reflection: &Reflection) -> Self {
        Self {
            reflection: Rc::new(reflection.clone()),
            memories: Vec::new(),
            templates: Vec::new(),
            by_name: BTreeMap::new(),
            views: BTreeMap::new(),
            bindings: Arc::new([]),
            overrides: vec![None; reflection.overrides.len()].into(),
            variables: BTreeMap::new(),
            known: BTreeMap::new(),
            inputs: FrameInputs::default(),
            picture: None,
            frame: None,
            sliders: Vec::new(),
            spent: steps::Spent::default(),
        }
    }

    /// Whether the script has a `frame` block.
    pub fn is_animated(&self) -> bool {
        self.frame.is_some()
    }

    /// The steps of one frame.
    pub fn frame(&mut self, inputs: FrameInputs) -> Result<Vec<Step>> {
        (self.inputs, self.spent) = (inputs, steps::Spent::default());
        let mut steps = Vec::new();
        self.carry_out(&self.frame.clone().unwrap_or_default(), &mut steps)?;
        Ok(steps)
    }
}

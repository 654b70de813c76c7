//! A run, from the choice of engine to its last frame. It keeps the results.

use crate::lane::{self, Halt, Lane};
use crate::{Engine, EngineError, Host, Job, compare, software, wave_size};
use shaderlens_compiler::specialise;
use shaderlens_ir::Lowered;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::reflection::Sizes;
use shaderlens_model::results::{
    EngineChoice, Memory, MemoryId, PRINTED_LINES, RunSettings, Summary,
};
use shaderlens_model::{Diagnostic, Severity};
use shaderlens_script::{FrameInputs, Part, Plan, PlanOptions, Planner, Step};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

/// The clock of frames that are run at once, as on the command line.
const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;
/// Steps past the setup that are remembered, for Compare and the debugger to run again.
const FRAME_STEPS: usize = 50_000;

pub struct Session {
    job: Job,
    options: PlanOptions,
    plan: Plan,
    /// The script's state as of the current frame.
    planner: Planner,
    pub(crate) main: Lane,
    /// The CPU engine, under Compare.
    other: Option<Lane>,
    summary: Summary,
    /// Starting contents, made again when they are first asked for.
    initial: Vec<Option<Vec<u8>>>,
    /// Every step so far. `None` once there are too many, or when the run took over another's state.
    history: Option<Vec<Step>>,
    /// What is left of the current frame.
    unfinished: VecDeque<Step>,
    frames: u32,
}

/// The same range of one memory, in each version that there is of it.
pub struct Window {
    pub range: Range<usize>,
    pub bytes: Vec<u8>,
    pub initial: Vec<u8>,
    pub other: Option<Vec<u8>>,
}

/// What a run starts from.
#[derive(Clone)]
struct Start {
    job: Job,
    options: PlanOptions,
    plan: Plan,
    diagnostics: Vec<Diagnostic>,
}

impl Start {
    fn new(
        source: Rc<str>,
        lowered: Rc<Lowered>,
        settings: RunSettings,
        mut options: PlanOptions,
    ) -> Result<Self, Vec<Diagnostic>> {
        // Memories and their default sizes follow the constants that the script starts with.
        let values = shaderlens_script::first_overrides(&source, &lowered.reflection, &options);
        let special = specialise(&lowered, &values, Sizes::Workgroup);
        let special = special.map_err(|error| vec![error.with_origin(Origin::Run)])?;
        if special.is_some() {
            options.declared.get_or_insert_with(|| lowered.reflection.overrides.clone());
        }
        let lowered = special.map_or(lowered, Rc::new);
        let planning = shaderlens_script::plan(&source, &lowered.reflection, &options);
        let Some(plan) = planning.plan else { return Err(planning.diagnostics) };
        let job = Job { source, lowered, memories: plan.memories.as_slice().into(), settings };
        Ok(Self { job, options, plan, diagnostics: planning.diagnostics })
    }
}

impl Session {
    /// Plans and runs. The error holds the diagnostics of a run that could not start at all.
    ///
    /// A program whose module is empty is WGSL that only a browser can read.
    pub async fn run(
        source: Rc<str>,
        lowered: Rc<Lowered>,
        settings: RunSettings,
        options: PlanOptions,
        host: &dyn Host,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut start = Start::new(source, lowered, settings, options)?;
        let settings = &start.job.settings;
        let needs_cpu = settings.checks || settings.heat_map;
        let choice = match settings.engine {
            _ if start.job.lowered.module.entry_points.is_empty() => EngineChoice::Gpu,
            choice => choice,
        };
        let mut fallback = None;
        if choice == EngineChoice::Auto && needs_cpu {
            fallback = Some("checks and the heat map need the CPU engine".to_owned());
        } else if choice != EngineChoice::Cpu {
            let error = match Self::on_gpu(start.clone(), choice, host).await {
                Ok(session) => return Ok(session),
                Err(error) => error,
            };
            if choice == EngineChoice::Gpu {
                start.diagnostics.extend(as_run_errors(error, &start.job));
                return Err(start.diagnostics);
            }
            fallback = Some(error.message().lines().next().unwrap_or_default().to_owned());
            let from_browser = error
                .diagnostics
                .into_iter()
                .filter(|diagnostic| diagnostic.origin == Origin::Browser);
            start.diagnostics.extend(from_browser.map(|diagnostic| Diagnostic {
                severity: diagnostic.severity.min(Severity::Warning),
                ..diagnostic
            }));
        }
        let mut session = Self::new(start, host.cpu());
        session.summary.fallback = fallback;
        if let Err(error) = lane::load(&mut *session.main.engine, &session.job, &session.plan).await
        {
            session.summary.diagnostics.extend(as_run_errors(error, &session.job));
            return Err(session.summary.diagnostics);
        }
        let outcome = session.run_script(host).await;
        session.settle(outcome, host).await;
        Ok(session)
    }

    /// Fails on any error of WebGPU's, but not on Stop.
    async fn on_gpu(
        start: Start,
        choice: EngineChoice,
        host: &dyn Host,
    ) -> Result<Self, EngineError> {
        let engine = host.gpu().await?;
        if choice == EngineChoice::Auto {
            software::refuse(&*engine)?;
        }
        let unfit = wave_size::unfit(&start.job.lowered.reflection, &*engine);
        if let (Some(unfit), EngineChoice::Auto) = (&unfit, choice) {
            return Err(unfit.clone().into());
        }
        let mut session = Self::new(start, engine);
        session.summary.diagnostics.extend(unfit);
        lane::load(&mut *session.main.engine, &session.job, &session.plan).await?;
        let mut outcome = session.run_script(host).await;
        if let Err(Halt::Failed(error)) = outcome {
            return Err(error);
        }
        session.collect_report(host).await?;
        if choice == EngineChoice::Compare && outcome.is_ok() {
            outcome = session.catch_up_on_cpu(host).await;
        } else if session.job.settings.checks || session.job.settings.heat_map {
            let warning = Diagnostic::warning(
                "checks and the heat map need the CPU engine, so they were left out",
                None,
            );
            session.summary.diagnostics.push(warning.with_origin(Origin::Run));
            session.summary.checks_skipped = session.job.settings.checks;
        }
        session.settle(outcome, host).await;
        Ok(session)
    }

    fn new(Start { job, options, plan, diagnostics }: Start, engine: Box<dyn Engine>) -> Self {
        let summary = Summary {
            engine: Some(engine.info()),
            memories: plan.memories.clone(),
            shows: plan.shows.clone(),
            sliders: plan.sliders.clone(),
            loaded: plan.loaded.clone(),
            picture: plan.picture,
            animated: plan.planner.is_animated(),
            diagnostics,
            ..Summary::default()
        };
        let (planner, initial) = (plan.planner.clone(), vec![None; plan.memories.len()]);
        Self {
            job,
            options,
            plan,
            planner,
            main: Lane::new(engine),
            other: None,
            summary,
            initial,
            history: Some(Vec::new()),
            unfinished: VecDeque::new(),
            frames: 0,
        }
    }

    async fn run_script(&mut self, host: &dyn Host) -> Result<(), Halt> {
        let frames = if self.summary.animated { self.job.settings.frames } else { 0 };
        let first_frame = self.planner.clone().frame(FrameInputs::default()).unwrap_or_default();
        let count = |steps: &[Step]| {
            steps.iter().filter(|step| matches!(step, Step::Dispatch(_))).count() as u32
        };
        self.main.planned = count(&first_frame)
            .saturating_mul(frames)
            .saturating_add(count(&self.plan.setup) + count(&self.plan.closing));
        self.carry_out(self.plan.setup.clone(), host).await?;
        for frame in 0..frames {
            let inputs = FrameInputs {
                time: f64::from(frame) * SECONDS_PER_FRAME,
                ..FrameInputs::default()
            };
            self.advance_frame(inputs, false, host).await?;
        }
        self.carry_out(self.plan.closing.clone(), host).await
    }

    /// Runs on the CPU what WebGPU has run, with the adapter's subgroups.
    async fn catch_up_on_cpu(&mut self, host: &dyn Host) -> Result<(), Halt> {
        let too_long =
            || EngineError::new(format!("Compare is limited to {FRAME_STEPS} steps of frames"));
        let history = self.history.as_ref().ok_or_else(too_long)?;
        let settings = &mut self.job.settings;
        settings.subgroup_size = settings.subgroup_size.or(self.main.engine.subgroup_size());
        let mut other = Lane { planned: self.main.dispatches, ..Lane::new(host.cpu()) };
        lane::load(&mut *other.engine, &self.job, &self.plan).await?;
        other.carry_out(history, &self.job.memories, host).await?;
        self.other = Some(other);
        Ok(())
    }

    async fn carry_out(&mut self, steps: Vec<Step>, host: &dyn Host) -> Result<(), Halt> {
        self.history
            .take_if(|history| history.len() + steps.len() > self.plan.setup.len() + FRAME_STEPS);
        let outcome = self.main.carry_out(&steps, &self.job.memories, host).await;
        let begun = &steps[..self.main.begun];
        self.history.iter_mut().for_each(|history| history.extend_from_slice(begun));
        outcome?;
        if let Some(other) = &mut self.other {
            other.carry_out(&steps, &self.job.memories, host).await?;
        }
        Ok(())
    }

    async fn advance_frame(
        &mut self,
        inputs: FrameInputs,
        one_dispatch: bool,
        host: &dyn Host,
    ) -> Result<(), Halt> {
        if self.unfinished.is_empty() {
            let steps = self.planner.frame(FrameInputs { frame: self.frames, ..inputs });
            self.unfinished = steps.map_err(|error| EngineError::from(*error))?.into();
        }
        // One dispatch takes along the steps after it when it is the frame's last.
        let mut dispatches = (0..self.unfinished.len())
            .filter(|&place| matches!(self.unfinished[place], Step::Dispatch(_)));
        let first = dispatches.next().filter(|_| one_dispatch && dispatches.next().is_some());
        let steps = self
            .unfinished
            .drain(..first.map_or(self.unfinished.len(), |place| place + 1))
            .collect();
        self.frames = self.frames.wrapping_add(self.unfinished.is_empty().into());
        self.carry_out(steps, host).await
    }

    /// Runs the rest of this frame, or only its next dispatch. False when the run cannot go on.
    /// The summary is left as it was, unless it fails, until `refresh`.
    pub async fn animate(
        &mut self,
        inputs: FrameInputs,
        one_dispatch: bool,
        host: &dyn Host,
    ) -> bool {
        let outcome = self.advance_frame(inputs, one_dispatch, host).await;
        let went_well = outcome.is_ok();
        if !went_well {
            self.settle(outcome, host).await;
        }
        went_well
    }

    /// Brings the summary up to date after frames.
    pub async fn refresh(&mut self, host: &dyn Host) {
        let outcome = if self.summary.finished { Ok(()) } else { Err(Halt::Stopped) };
        self.settle(outcome, host).await;
    }

    async fn collect_report(&mut self, host: &dyn Host) -> Result<(), EngineError> {
        let start = host.now();
        let report = self.main.engine.report().await?;
        self.main.milliseconds += host.now() - start;
        let summary = &mut self.summary;
        if let Some(milliseconds) = report.gpu_milliseconds {
            *summary.gpu_milliseconds.get_or_insert(0.0) += milliseconds;
        }
        let room = PRINTED_LINES.saturating_sub(summary.printed.lines.len());
        summary.printed.dropped +=
            report.printed.dropped + report.printed.lines.len().saturating_sub(room) as u64;
        let sources = &self.job.lowered.sources;
        for mut line in report.printed.lines.into_iter().take(room) {
            line.included = line.span.and_then(|span| sources.included_place(span));
            line.span = line.span.map(|span| sources.locate(span));
            summary.printed.lines.push(line);
        }
        summary
            .diagnostics
            .extend(report.diagnostics.into_iter().map(|found| sources.trace(found)));
        summary.observations = report.observations;
        Ok(())
    }

    async fn collect_comparison(&mut self) -> Result<(), EngineError> {
        let Some(other) = &mut self.other else { return Ok(()) };
        self.summary.observations = other.engine.report().await?.observations;
        for (verdict, second) in self.summary.verdicts.iter_mut().zip(&other.verdicts) {
            if verdict.passed && !second.passed {
                (verdict.passed, verdict.detail) =
                    (false, format!("on the CPU, {}", second.detail));
            }
        }
        self.summary.comparison =
            Some(compare::compare(&mut self.main, other, &self.job.memories).await?);
        Ok(())
    }

    async fn settle(&mut self, outcome: Result<(), Halt>, host: &dyn Host) {
        let mut gathered = self.collect_report(host).await;
        self.summary.verdicts.clone_from(&self.main.verdicts);
        self.summary.comparison = None;
        if outcome.is_ok() && gathered.is_ok() {
            gathered = self.collect_comparison().await;
        }
        let summary = &mut self.summary;
        summary.dispatches = self.main.dispatches;
        // A GPU also works between a demo's frames, while nothing is waiting for it.
        summary.milliseconds = self.main.milliseconds.max(summary.gpu_milliseconds.unwrap_or(0.0));
        summary.finished = outcome.is_ok() && gathered.is_ok();
        if summary.finished {
            for check in &self.plan.unmade_checks {
                if let Err(at) = summary.verdicts.binary_search_by_key(&check.span, |it| it.span) {
                    summary.verdicts.insert(at, check.clone());
                }
            }
        }
        if let Err(Halt::Failed(error)) = outcome.and(gathered.map_err(Halt::Failed)) {
            summary.diagnostics.extend(as_run_errors(error, &self.job));
        }
    }

    /// Moves a slider of a script with a `frame` block. It takes effect from the next frame.
    pub async fn move_slider(&mut self, index: usize, value: f64, host: &dyn Host) {
        let Some(slider) = self.summary.sliders.get_mut(index).filter(|_| value.is_finite()) else {
            return;
        };
        slider.value = value.clamp(slider.min, slider.max);
        self.options.sliders.retain(|(name, _)| *name != slider.name);
        self.options.sliders.push((slider.name.clone(), slider.value));
        if !self.summary.animated {
            return;
        }
        let outcome = match self.planner.move_slider(index, slider.value) {
            Ok(step) => self.carry_out(step.into_iter().collect(), host).await,
            Err(error) => Err(EngineError::from(*error).into()),
        };
        if let Err(Halt::Failed(_)) = outcome {
            self.settle(outcome, host).await;
        }
    }

    /// Runs the script again from its start, with the sliders where they are now.
    pub async fn restart(self, host: &dyn Host) -> Result<Self, Vec<Diagnostic>> {
        let (Job { source, lowered, settings, .. }, options) =
            (self.job.clone(), self.options.clone());
        drop(self);
        Self::run(source, lowered, settings, options, host).await
    }

    /// Takes over from the demo that was playing before an edit: its frame count, and the contents
    /// of each memory that it wrote and whose layout and fill are as they were.
    pub async fn take_over(&mut self, previous: &mut Self) -> Result<(), EngineError> {
        (self.frames, self.history) = (previous.frames, None);
        for (id, memory) in self.job.memories.iter().enumerate() {
            let is_same = |old: &Memory| {
                old.writable
                    && (&old.name, &old.layout, old.size)
                        == (&memory.name, &memory.layout, memory.size)
            };
            let Some(old) = previous.job.memories.iter().position(is_same) else { continue };
            if previous.plan.fills[old] == self.plan.fills[id]
                || previous.plan.initial_contents(old) == self.plan.initial_contents(id)
            {
                let bytes = previous.main.engine.read(old, 0..memory.size).await?;
                for lane in std::iter::once(&mut self.main).chain(&mut self.other) {
                    lane.engine.write(id, 0, &bytes)?;
                }
            }
        }
        Ok(())
    }

    /// Every step so far. `None` when the run cannot be repeated from its start.
    pub fn history(&self) -> Option<&[Step]> {
        self.history.as_deref()
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Puts the compiler's diagnostics before the run's own.
    pub fn prepend_diagnostics(&mut self, diagnostics: Vec<Diagnostic>) {
        self.summary.diagnostics.splice(0..0, diagnostics);
    }

    pub fn job(&self) -> &Job {
        &self.job
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn options(&self) -> &PlanOptions {
        &self.options
    }

    /// Frames finished.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// The engine whose results are the main ones.
    pub fn engine(&mut self) -> &mut dyn Engine {
        &mut *self.main.engine
    }

    pub fn main_engine(&self) -> &dyn Engine {
        &*self.main.engine
    }

    /// A whole memory.
    pub fn part(&self, memory: MemoryId) -> Result<Part, EngineError> {
        Ok(Part { memory, offset: 0, described: self.memory(memory)? })
    }

    pub(crate) fn memory(&self, memory: MemoryId) -> Result<Memory, EngineError> {
        self.job
            .memories
            .get(memory)
            .cloned()
            .ok_or_else(|| EngineError::new("this belongs to an earlier run"))
    }

    /// The range is cut to the memory's size.
    pub async fn read(
        &mut self,
        memory: MemoryId,
        range: Range<usize>,
    ) -> Result<Vec<u8>, EngineError> {
        let end = range.end.min(self.memory(memory)?.size);
        self.main.engine.read(memory, range.start.min(end)..end).await
    }

    /// The range is cut to the memory's size.
    pub async fn window(
        &mut self,
        memory: MemoryId,
        range: Range<usize>,
    ) -> Result<Window, EngineError> {
        let end = range.end.min(self.memory(memory)?.size);
        let range = range.start.min(end)..end;
        let bytes = self.main.engine.read(memory, range.clone()).await?;
        let other = match &mut self.other {
            Some(other) => Some(other.engine.read(memory, range.clone()).await?),
            None => None,
        };
        let initial = match self.plan.fills[memory].is_empty() {
            true => vec![0; range.len()],
            false => self.initial[memory].get_or_insert_with(|| self.plan.initial_contents(memory))
                [range.clone()]
            .to_vec(),
        };
        Ok(Window { range, bytes, initial, other })
    }
}

fn as_run_errors(error: EngineError, job: &Job) -> impl Iterator<Item = Diagnostic> {
    let marked = |diagnostic: Diagnostic| match diagnostic.origin {
        Origin::Compiler => diagnostic.with_origin(Origin::Run),
        _ => diagnostic,
    };
    error.diagnostics.into_iter().map(|found| job.lowered.sources.trace(found)).map(marked)
}

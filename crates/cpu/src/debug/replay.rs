//! Repeats a run. The engine is deterministic, so nothing need be recorded but what it was asked.

use crate::describe::element_at;
use crate::engine::{CpuEngine, Run, SLICE};
use crate::machine::Stop;
use crate::observe::Watch;
use shaderlens_model::Diagnostic;
use shaderlens_model::debug::Writer;
use shaderlens_model::results::MemoryId;
use shaderlens_run::{Advance, Dispatch, Job, Session};
use shaderlens_script::{Assignment, Step};
use std::any::Any;
use std::collections::VecDeque;

/// Everything that an engine was given in one run.
pub struct Recording {
    job: Job,
    contents: Vec<Vec<u8>>,
    history: Vec<Step>,
    /// `None` after a run on a GPU, which finishes every dispatch that it begins.
    stops: Option<Vec<Stop>>,
}

impl Recording {
    /// The run may have been on either engine.
    pub fn of(session: &Session) -> Result<Self, String> {
        let (job, plan) = (session.job(), session.plan());
        if job.lowered.module.entry_points.is_empty() {
            return Err(
                "only the browser can read this shader, so the CPU engine cannot repeat its run"
                    .into(),
            );
        }
        let gone =
            "this demo has played for too long, or been edited while playing: run it again first";
        let history = session.history().ok_or(gone)?.to_vec();
        let contents =
            (0..job.memories.len()).map(|memory| plan.initial_contents(memory)).collect();
        let engine: &dyn Any = session.main_engine();
        let stops = engine.downcast_ref().map(CpuEngine::stops);
        Ok(Self { job: job.clone(), contents, history, stops })
    }
}

pub struct Replay {
    pub run: Run,
    steps: VecDeque<Step>,
}

pub enum Reached {
    NotYet,
    /// It has been begun, and nothing of it has run.
    Dispatch(Dispatch),
    End,
}

impl Replay {
    pub fn new(Recording { mut job, contents, history, stops }: Recording) -> Self {
        (job.settings.checks, job.settings.heat_map) = (false, false);
        let mut run = Run::new(&job, contents);
        run.world.stops = stops.unwrap_or_default();
        Self { run, steps: history.into() }
    }

    /// Goes toward the start of the dispatch with this number.
    pub fn advance(&mut self, fuel: &mut i64, wanted: Option<u32>) -> Result<Reached, Diagnostic> {
        while *fuel > 0 && self.run.advance(fuel, u64::MAX)? == Advance::Done {
            *fuel -= SLICE / 1000;
            match self.steps.pop_front() {
                None => return Ok(Reached::End),
                Some(Step::Expect(_)) => {}
                Some(Step::Set(assignment)) => self.set(&assignment),
                Some(Step::Swap(first, second)) => self.run.swap(first, second),
                Some(Step::Dispatch(dispatch)) => {
                    self.run.begin(&dispatch)?;
                    if wanted == Some(self.run.dispatches - 1) {
                        return Ok(Reached::Dispatch(dispatch));
                    }
                }
            }
        }
        Ok(Reached::NotYet)
    }

    fn set(&mut self, assignment: &Assignment) {
        let (world, memory, range) = (&mut self.run.world, assignment.memory(), assignment.bytes());
        let bytes = &mut world.memories[memory][range.clone()];
        if assignment.replaces_all() {
            bytes.fill(0);
        }
        assignment.apply(bytes, range.start);
        // A field across an array leaves gaps. The watched byte is in one if any value there survives.
        if let Some(watch) =
            world.observer.watch.as_mut().filter(|watch| range.contains(&watch.offset))
        {
            let at = watch.offset - range.start;
            let value = bytes[at];
            bytes[at] = !value;
            assignment.apply(bytes, range.start);
            if assignment.replaces_all() || bytes[at] == value {
                watch.writers[memory] = Writer::default();
            }
            bytes[at] = value;
        }
    }
}

/// Finds who last wrote a byte of a memory.
pub struct WriterSearch {
    replay: Replay,
    memory: MemoryId,
    offset: usize,
}

impl WriterSearch {
    pub fn new(mut recording: Recording, memory: MemoryId, offset: usize) -> Self {
        // Watching takes steps of its own, and the end of a run on the CPU is known.
        if recording.stops.is_some() {
            recording.job.settings.step_budget = Some(u64::MAX);
        }
        let writers = vec![Writer::default(); recording.job.memories.len()];
        let mut replay = Replay::new(recording);
        replay.run.world.observer.watch = Some(Watch { offset, writers });
        Self { replay, memory, offset }
    }

    /// Works for a few milliseconds, and gives the answer once there is one.
    pub fn poll(&mut self) -> Option<Result<Writer, String>> {
        match self.replay.advance(&mut { SLICE }, None) {
            Ok(Reached::End) => {
                Some(self.answer().ok_or_else(|| "the run has no such memory".into()))
            }
            Ok(_) => None,
            Err(error) => Some(Err(error.message)),
        }
    }

    fn answer(&self) -> Option<Writer> {
        let world = &self.replay.run.world;
        let writer = world.observer.watch.as_ref()?.writers.get(self.memory)?.clone();
        Some(Writer {
            element: element_at(&world.job.memories[self.memory], self.offset),
            ..writer
        })
    }
}

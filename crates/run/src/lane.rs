//! One engine at work: carries out steps, and reads results in pieces.

use crate::{Advance, Engine, EngineError, Job, Pending};
use shaderlens_model::results::{Memory, MemoryId, Progress, Verdict};
use shaderlens_model::values::Section;
use shaderlens_script::{Plan, Step};
use std::ops::Range;

/// Results are read in pieces of about this size, so that they are never held twice.
pub const PIECE_BYTES: usize = 4 << 20;

/// What a run needs from the program around it.
pub trait Host {
    fn cpu(&self) -> Box<dyn Engine>;

    /// The error says why there is no WebGPU.
    fn gpu(&self) -> Pending<'_, Box<dyn Engine>>;

    /// A clock, in milliseconds.
    fn now(&self) -> f64;

    /// Called between slices of work. It may wait, to let messages in, and gives false to stop.
    fn carry_on(&self, progress: Progress) -> Pending<'_, bool>;
}

/// Why steps were left undone.
pub enum Halt {
    Stopped,
    Failed(EngineError),
}

impl From<EngineError> for Halt {
    fn from(error: EngineError) -> Self {
        Self::Failed(error)
    }
}

pub struct Lane {
    pub engine: Box<dyn Engine>,
    /// Spent carrying out steps, with the reads of checks: a GPU is waited for at the next read.
    pub milliseconds: f64,
    pub dispatches: u32,
    /// How many of the latest steps were begun.
    pub begun: usize,
    /// How many dispatches progress is measured against.
    pub planned: u32,
    pub verdicts: Vec<Verdict>,
}

impl Lane {
    pub fn new(engine: Box<dyn Engine>) -> Self {
        Self {
            engine,
            milliseconds: 0.0,
            dispatches: 0,
            begun: 0,
            planned: 0,
            verdicts: Vec::new(),
        }
    }

    pub async fn carry_out(
        &mut self,
        steps: &[Step],
        memories: &[Memory],
        host: &dyn Host,
    ) -> Result<(), Halt> {
        self.begun = 0;
        for step in steps {
            self.begun += 1;
            let start = host.now();
            let progress = |fraction: f32| {
                let dispatches = self.planned.max(self.dispatches + 1);
                Progress {
                    fraction: (self.dispatches as f32 + fraction) / dispatches as f32,
                    dispatch: self.dispatches,
                    dispatches,
                }
            };
            let outcome = perform(&mut *self.engine, step, host, &progress).await;
            if let Step::Dispatch(_) = step {
                self.dispatches += 1;
            }
            self.milliseconds += host.now() - start;
            outcome?;
            if let Step::Expect(expectation) = step {
                let (mut contents, start) = (Vec::new(), host.now());
                for &memory in expectation.memories() {
                    contents.push(self.engine.read(memory, 0..memories[memory].size).await?);
                }
                self.milliseconds += host.now() - start;
                expectation
                    .judge(memories, &contents)
                    .into_iter()
                    .for_each(|verdict| self.record(verdict));
            }
        }
        Ok(())
    }

    /// A line in a loop has one verdict: its first failure, if it has any.
    fn record(&mut self, verdict: Verdict) {
        match self.verdicts.binary_search_by_key(&verdict.span, |known| known.span) {
            Ok(place) if self.verdicts[place].passed => self.verdicts[place] = verdict,
            Ok(_) => {}
            Err(place) => self.verdicts.insert(place, verdict),
        }
    }

    /// Calls `visit` with each row's number and its bytes, which run on past the row's end.
    pub async fn each_row(
        &mut self,
        memory: MemoryId,
        section: &Section,
        rows: Range<usize>,
        visit: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<(), EngineError> {
        for piece in pieces(section, rows) {
            let range = bytes_of(section, &piece);
            let bytes = self.engine.read(memory, range.clone()).await?;
            piece.for_each(|row| visit(row, &bytes[section.row_offset(row) - range.start..]));
        }
        Ok(())
    }
}

pub async fn load(engine: &mut dyn Engine, job: &Job, plan: &Plan) -> Result<(), EngineError> {
    let contents = (0..plan.memories.len()).map(|memory| plan.initial_contents(memory));
    engine.load(job, contents.collect()).await
}

/// Carries out any step but a check.
async fn perform(
    engine: &mut dyn Engine,
    step: &Step,
    host: &dyn Host,
    progress: &dyn Fn(f32) -> Progress,
) -> Result<(), Halt> {
    let mut fraction = 0.0;
    match step {
        Step::Set(assignment) => {
            let (memory, range) = (assignment.memory(), assignment.bytes());
            let mut bytes = match assignment.replaces_all() {
                true => vec![0; range.len()],
                false => engine.read(memory, range.clone()).await?,
            };
            assignment.apply(&mut bytes, range.start);
            engine.write(memory, range.start, &bytes)?;
        }
        Step::Swap(first, second) => engine.swap(*first, *second),
        Step::Dispatch(dispatch) => {
            engine.begin(dispatch).await?;
            while let Advance::Running(done) = engine.advance().await? {
                if !host.carry_on(progress(done)).await? {
                    return Err(Halt::Stopped);
                }
            }
            fraction = 1.0;
        }
        Step::Expect(_) => {}
    }
    if host.carry_on(progress(fraction)).await? { Ok(()) } else { Err(Halt::Stopped) }
}

/// Runs of rows that each lie within about `PIECE_BYTES`.
pub fn pieces(section: &Section, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    let pitch =
        if rows.is_empty() { 1 } else { bytes_of(section, &rows).len().div_ceil(rows.len()) };
    let (count, end) = ((PIECE_BYTES / pitch.max(1)).max(1), rows.end);
    rows.step_by(count).map(move |start| start..end.min(start + count))
}

/// The rows are not empty.
pub fn bytes_of(section: &Section, rows: &Range<usize>) -> Range<usize> {
    section.row_offset(rows.start)..section.row_offset(rows.end - 1) + section.row_size()
}

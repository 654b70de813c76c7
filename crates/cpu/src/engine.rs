//! The CPU engine as the driver sees it.

use crate::code::{Instrument, Kernel};
use crate::compile::{Request, compile};
use crate::limits;
use crate::machine::{Machine, Pause, Stop, World};
use crate::observe::Observer;
use shaderlens_model::Diagnostic;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::results::{EngineInfo, EngineKind, MemoryId, Printed};
use shaderlens_run::{Advance, Dispatch, Engine, EngineError, EngineReport, Job, Pending, ready};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// A few milliseconds of work, in instructions times chunks.
pub const SLICE: i64 = 1_000_000;
const KEPT_KERNELS: usize = 16;

/// Runs any compute shader, with no GPU.
#[derive(Default)]
pub struct CpuEngine {
    run: Option<Run>,
}

/// The entry point, overrides and instrumentation that a kernel was compiled for.
type KernelKey = (usize, Arc<[Option<f64>]>, Instrument);

/// One job's memories, and the dispatch that is working on them.
pub struct Run {
    pub world: World,
    pub machine: Option<Machine>,
    kernels: Vec<(KernelKey, Rc<Kernel>)>,
    pub dispatches: u32,
    abandoned: Vec<Stop>,
}

impl Run {
    pub fn new(job: &Job, mut memories: Vec<Vec<u8>>) -> Self {
        for memory in &mut memories {
            let padding = memory.len().next_multiple_of(4) - memory.len();
            memory.reserve_exact(padding);
            memory.resize(memory.len() + padding, 0);
        }
        let world = World {
            job: job.clone(),
            memories,
            printed: Printed::default(),
            observer: Observer::new(job),
            stops: Vec::new(),
        };
        Self { world, machine: None, kernels: Vec::new(), dispatches: 0, abandoned: Vec::new() }
    }

    pub fn begin(&mut self, dispatch: &Dispatch) -> Result<(), Diagnostic> {
        self.end_dispatch();
        self.dispatches += 1;
        self.machine = Some(self.machine_for(dispatch)?);
        Ok(())
    }

    /// A machine at the start of the current dispatch, for whatever the observer now wants.
    pub fn machine_for(&mut self, dispatch: &Dispatch) -> Result<Machine, Diagnostic> {
        let kernel = self.kernel(dispatch)?;
        let sides = dispatch.groups.into_iter().chain([kernel.invocations()]);
        let invocations: u128 = sides.map(u128::from).product();
        if invocations > limits::INVOCATIONS.into() {
            let message = format!(
                "this dispatch has {invocations} invocations, and the CPU engine runs at most {}",
                limits::INVOCATIONS
            );
            return Err(Diagnostic::error(message, dispatch.span));
        }
        Ok(Machine::new(kernel, dispatch, self.dispatches - 1, &mut self.world))
    }

    fn kernel(&mut self, dispatch: &Dispatch) -> Result<Rc<Kernel>, Diagnostic> {
        let key = (dispatch.entry, dispatch.overrides.clone(), self.world.observer.instrument());
        if let Some((_, kernel)) = self.kernels.iter().find(|(known, _)| *known == key) {
            return Ok(kernel.clone());
        }
        let job = &self.world.job;
        let (entry, wanted) =
            (job.lowered.reflection.entry_points.get(dispatch.entry), job.settings.subgroup_size);
        let subgroup_size = entry.map_or(wanted, |entry| entry.subgroup_size(wanted)).unwrap_or(32);
        if !subgroup_size.is_power_of_two() || !(4..=128).contains(&subgroup_size) {
            let message = format!(
                "the subgroup size must be a power of two from 4 to 128, not {subgroup_size}"
            );
            return Err(Diagnostic::error(message, None));
        }
        let kernel = Rc::new(compile(&Request {
            lowered: &*job.lowered_for(dispatch)?,
            entry: dispatch.entry,
            overrides: &dispatch.overrides,
            subgroup_size,
            instrument: key.2,
        })?);
        self.kernels.truncate(KEPT_KERNELS - 1);
        self.kernels.insert(0, (key, kernel.clone()));
        Ok(kernel)
    }

    /// Runs until the fuel is gone, or the workgroup at position `end` is in the next batch.
    pub fn advance(&mut self, fuel: &mut i64, end: u64) -> Result<Advance, Diagnostic> {
        let Some(machine) = &mut self.machine else { return Ok(Advance::Done) };
        while !machine.is_done() && machine.first_group + u64::from(machine.kernel.batch) <= end {
            if *fuel <= 0 {
                return Ok(Advance::Running(
                    machine.first_group as f32 / machine.group_count() as f32,
                ));
            }
            match machine.run(&mut self.world, fuel) {
                Pause::Batch => machine.next_batch(&mut self.world),
                Pause::Budget => return Err(out_of_steps(machine, &self.world)),
                Pause::Stop => break,
                Pause::Slice | Pause::Statement => {}
            }
        }
        Ok(Advance::Done)
    }

    fn end_dispatch(&mut self) {
        if let Some(machine) = self.machine.take() {
            self.abandoned.extend(machine.unfinished());
            self.world.observer.total_heat(&machine.kernel);
        }
    }

    pub fn swap(&mut self, first: MemoryId, second: MemoryId) {
        self.world.memories.swap(first, second);
        if let Some(watch) = &mut self.world.observer.watch {
            watch.writers.swap(first, second);
        }
    }

    fn bytes(&mut self, memory: MemoryId, range: Range<usize>) -> Result<&mut [u8], Diagnostic> {
        let bytes = self.world.memories.get_mut(memory).and_then(|bytes| bytes.get_mut(range));
        bytes.ok_or_else(|| Diagnostic::error("those bytes are outside the memory", None))
    }

    fn report(&mut self) -> EngineReport {
        if let Some(machine) = &self.machine {
            self.world.observer.total_heat(&machine.kernel);
        }
        EngineReport {
            printed: std::mem::take(&mut self.world.printed),
            diagnostics: self
                .world
                .observer
                .gaps()
                .map(|gap| Diagnostic::warning(gap, None).with_origin(Origin::Run))
                .collect(),
            observations: self.world.observer.observations(),
            ..EngineReport::default()
        }
    }
}

/// Points at the loop that the machine was about to repeat.
pub fn out_of_steps(machine: &Machine, world: &World) -> Diagnostic {
    let lane = machine.active.lanes().next().unwrap_or(0);
    let site = machine.kernel.code[machine.position].site;
    let event = world.observer.event(machine, site, lane);
    let message = format!(
        "invocation {} was still in the loop on {} when its workgroup reached the step budget of {}",
        event.moment.invocation_text(),
        event.line_text(),
        world.job.settings.step_budget.unwrap_or(limits::STEP_BUDGET),
    );
    let span = machine.kernel.symbols.sites[site as usize].span.map(|span| {
        let first_line = world.job.lowered.sources.text(span).and_then(|text| text.lines().next());
        shaderlens_model::Span::new(
            span.start,
            first_line.map_or(span.end, |line| span.start + line.len() as u32),
        )
    });
    Diagnostic::error(message, span).with_note("if the loop does end, raise the step budget", None)
}

impl CpuEngine {
    /// How far each dispatch got that was stopped, or that failed.
    pub(crate) fn stops(&self) -> Vec<Stop> {
        let Some(run) = &self.run else { return Vec::new() };
        let latest = run.machine.as_ref().and_then(Machine::unfinished);
        run.abandoned.iter().copied().chain(latest).collect()
    }

    fn with_run<T>(
        &mut self,
        action: impl FnOnce(&mut Run) -> Result<T, Diagnostic>,
    ) -> Result<T, EngineError> {
        let run = self.run.as_mut().ok_or_else(|| EngineError::new("nothing has been loaded"))?;
        action(run).map_err(|diagnostic| diagnostic.with_origin(Origin::Run).into())
    }
}

impl Engine for CpuEngine {
    fn info(&self) -> EngineInfo {
        EngineInfo { kind: EngineKind::Cpu, adapter: String::new() }
    }

    fn load<'a>(&'a mut self, job: &'a Job, contents: Vec<Vec<u8>>) -> Pending<'a, ()> {
        self.run = Some(Run::new(job, contents));
        ready(Ok(()))
    }

    fn begin<'a>(&'a mut self, dispatch: &'a Dispatch) -> Pending<'a, ()> {
        ready(self.with_run(|run| run.begin(dispatch)))
    }

    fn advance(&mut self) -> Pending<'_, Advance> {
        ready(self.with_run(|run| run.advance(&mut { SLICE }, u64::MAX)))
    }

    fn write(&mut self, memory: MemoryId, offset: usize, bytes: &[u8]) -> Result<(), EngineError> {
        let range = offset..offset.saturating_add(bytes.len());
        self.with_run(|run| run.bytes(memory, range).map(|old| old.copy_from_slice(bytes)))
    }

    fn swap(&mut self, first: MemoryId, second: MemoryId) {
        if let Some(run) = &mut self.run {
            run.swap(first, second);
        }
    }

    fn read(&mut self, memory: MemoryId, bytes: Range<usize>) -> Pending<'_, Vec<u8>> {
        ready(self.with_run(|run| Ok(run.bytes(memory, bytes)?.to_vec())))
    }

    fn report(&mut self) -> Pending<'_, EngineReport> {
        ready(self.with_run(|run| Ok(run.report())))
    }
}

//! Steps through one dispatch.

use super::evaluate::evaluate;
use super::expression::{Expression, parse};
use super::scope::{Catalog, Scope};
use crate::code::{Op, Site};
use crate::engine::{Run, out_of_steps};
use crate::machine::{Machine, Pause, World, unflatten};
use shaderlens_model::Span;
use shaderlens_model::debug::{
    Breakpoint, CHILDREN, Event, PauseReason, Paused, StackFrame, Step, Variable,
};
use shaderlens_model::sources::SourceFile;
use shaderlens_run::Dispatch;
use std::ops::Range;

/// What stopping at a statement costs, in the units of fuel.
const STOP_COST: i64 = 20;

pub struct Session {
    machine: Machine,
    catalog: Catalog,
    /// The chosen invocation's lane.
    lane: usize,
    goal: Option<Goal>,
    breakpoints: Vec<Armed>,
    /// Whether the batch has run to its end.
    finished: bool,
    /// Where the chosen invocation has been, and where any has.
    own_trail: Trail,
    trail: Trail,
    /// The tick of the first statement that the chosen invocation ran, if that is known.
    first_tick: Option<u64>,
}

#[derive(Clone, Copy)]
enum Goal {
    /// The chosen invocation's first statement from this tick on. Breakpoints do not count.
    Tick(u64),
    /// Looks for the last line that it began before `end`, in order to go there.
    LineBefore {
        end: u64,
        found: u64,
    },
    /// Its next line that is at most `deepest` calls deep, or its return from `depth`.
    Line {
        depth: u32,
        deepest: Option<u32>,
    },
    Breakpoint {
        any_invocation: bool,
    },
    /// The statement at which the machine already stands.
    Here,
}

/// A line of any file, as the offset that it starts at. `None` for generated code.
type Line = Option<u32>;

fn line_of(world: &World, site: Site) -> Line {
    Some(world.job.lowered.sources.line_start(site.span?.start))
}

struct Armed {
    line: Line,
    /// In its file.
    number: u32,
    condition: Option<Expression>,
}

/// The line that is running in each open call, which tells a new line from the rest of an old one.
#[derive(Clone, Default)]
struct Trail(Vec<Visit>);

#[derive(Clone, Copy, Default)]
struct Visit {
    frame: u32,
    line: Line,
    /// Positions in the code of the first statement of this visit, and of the latest.
    first: usize,
    latest: usize,
}

impl Trail {
    /// Whether this statement begins a line. A loop on one line begins it with each iteration.
    fn enters(&mut self, depth: u32, new: Visit) -> bool {
        self.0.resize(depth as usize + 1, Visit::default());
        let old = &mut self.0[depth as usize];
        let enters = (old.frame, old.line) != (new.frame, new.line)
            || (old.first..=old.latest).contains(&new.first);
        *old = if enters { new } else { Visit { latest: new.latest, ..*old } };
        enters
    }
}

impl Session {
    /// `run` stands at the start of the batch that holds the invocation at position `serial`.
    pub fn new(run: &mut Run, dispatch: &Dispatch, serial: u64, tick: u64) -> Result<Self, String> {
        let first_group = run.machine.take().map_or(0, |machine| machine.first_group);
        run.world.observer.journal = Some(Default::default());
        let mut machine = run.machine_for(dispatch).map_err(|error| error.message)?;
        machine.stops_at_statements = true;
        machine.begin_batch(first_group, &mut run.world);
        Ok(Self {
            catalog: Catalog::new(&machine.kernel, &run.world.job, dispatch),
            lane: (serial - machine.serial(0)) as usize,
            machine,
            goal: Some(Goal::Tick(tick)),
            breakpoints: Vec::new(),
            finished: false,
            own_trail: Trail::default(),
            trail: Trail::default(),
            first_tick: None,
        })
    }

    pub fn is_paused(&self) -> bool {
        self.goal.is_none()
    }

    pub fn step(
        &mut self,
        world: &mut World,
        step: Step,
        breakpoints: &[Breakpoint],
    ) -> Result<(), String> {
        self.breakpoints = self.arm(world, breakpoints)?;
        let depth = self.site().map_or(0, |site| self.depth(site));
        self.goal = Some(match step {
            Step::Continue => Goal::Breakpoint { any_invocation: false },
            Step::ContinueAny => Goal::Breakpoint { any_invocation: true },
            Step::Over => Goal::Line { depth, deepest: Some(depth) },
            Step::Into => Goal::Line { depth, deepest: Some(u32::MAX) },
            Step::Out => Goal::Line { depth, deepest: None },
            Step::Back => {
                let end = self.machine.tick + u64::from(self.finished);
                self.rewind(world);
                Goal::LineBefore { end, found: 0 }
            }
        });
        Ok(())
    }

    pub fn interrupt(&mut self) {
        if matches!(self.goal, Some(Goal::Line { .. } | Goal::Breakpoint { .. })) {
            self.goal = Some(Goal::Here);
        }
    }

    pub fn focus(&mut self, local_index: u32) -> Result<(), String> {
        let workgroup = self.workgroup();
        if local_index as usize >= workgroup.len() {
            return Err(format!("the workgroup has no invocation {local_index}"));
        }
        self.choose(workgroup.start + local_index as usize);
        self.goal =
            Some(if self.machine.active.contains(self.lane) { Goal::Here } else { Goal::Tick(0) });
        Ok(())
    }

    fn choose(&mut self, lane: usize) {
        if lane != self.lane {
            (self.lane, self.first_tick) = (lane, Some(1));
            self.own_trail = self.trail.clone();
        }
    }

    /// A breakpoint on a line without code moves to the next line with some, in the same function.
    fn arm(&self, world: &World, breakpoints: &[Breakpoint]) -> Result<Vec<Armed>, String> {
        let kernel = &self.machine.kernel;
        let statements = kernel.code.iter().filter(|instr| matches!(instr.op, Op::Statement));
        let mut lines: Vec<u32> = statements
            .filter_map(|instr| line_of(world, kernel.symbols.sites[instr.site as usize]))
            .collect();
        lines.sort_unstable();
        let (sources, mut armed) = (&world.job.lowered.sources, Vec::new());
        for Breakpoint { file, line, condition } in breakpoints {
            let has_line =
                |it: &&SourceFile| it.name == *file && (1..=it.lines().count()).contains(line);
            for file in sources.files().iter().filter(has_line) {
                let start = file.base + file.lines().start(*line) as u32;
                let Some(&next) = lines.get(lines.partition_point(|&known| known < start)) else {
                    continue;
                };
                if sources.text(Span::new(start, next)).is_none_or(|passed| passed.contains('}')) {
                    continue;
                }
                let condition =
                    Some(condition.trim()).filter(|text| !text.is_empty()).map(parse).transpose();
                armed.push(Armed {
                    line: Some(next),
                    number: file.line(next),
                    condition: condition.map_err(|error| in_condition(*line, &error))?,
                });
            }
        }
        Ok(armed)
    }

    fn rewind(&mut self, world: &mut World) {
        for (&(memory, word), old) in world.observer.journal.iter().flatten() {
            world.memories[memory][word * 4..][..4].copy_from_slice(old);
        }
        self.begin_batch(world, self.machine.first_group);
    }

    fn begin_batch(&mut self, world: &mut World, first_group: u64) {
        self.machine.begin_batch(first_group, world);
        (self.finished, self.first_tick) = (false, None);
        (self.own_trail, self.trail) = Default::default();
    }

    pub fn advance(&mut self, world: &mut World, mut fuel: i64) -> Option<Paused> {
        while fuel > 0 {
            let reason = match self.goal {
                None => Some(PauseReason::Step),
                Some(goal) if self.finished => self.at_end(world, goal),
                Some(Goal::Here) if self.site().is_some() => {
                    if !self.machine.active.contains(self.lane) {
                        self.choose(self.machine.active.lanes().next().unwrap_or(0));
                    }
                    Some(PauseReason::Step)
                }
                Some(goal) => match self.machine.run(world, &mut fuel) {
                    Pause::Slice => None,
                    Pause::Statement => self.at_statement(world, goal, &mut fuel),
                    Pause::Batch => {
                        self.finished = true;
                        None
                    }
                    Pause::Budget | Pause::Stop if matches!(goal, Goal::LineBefore { .. }) => {
                        self.at_end(world, goal)
                    }
                    Pause::Stop => Some(PauseReason::Problem("the run stopped here".into())),
                    Pause::Budget => {
                        Some(PauseReason::Problem(out_of_steps(&self.machine, world).message))
                    }
                },
            };
            if let Some(reason) = reason {
                self.goal = None;
                return Some(self.paused(world, reason));
            }
        }
        None
    }

    fn at_end(&mut self, world: &mut World, goal: Goal) -> Option<PauseReason> {
        let next = self.machine.first_group + u64::from(self.machine.kernel.batch);
        let has_next = next < self.machine.group_count() && self.machine.turn_limit(next) > 0;
        match goal {
            Goal::LineBefore { found, .. } => {
                self.rewind(world);
                self.goal = Some(Goal::Tick(found));
            }
            Goal::Breakpoint { any_invocation: true } if has_next => {
                self.begin_batch(world, next);
                self.lane = 0;
            }
            _ => return Some(PauseReason::Finished),
        }
        None
    }

    fn at_statement(
        &mut self,
        world: &mut World,
        goal: Goal,
        fuel: &mut i64,
    ) -> Option<PauseReason> {
        *fuel -= STOP_COST;
        let (site, position, tick) = (self.site()?, self.machine.position, self.machine.tick);
        let (depth, line) = (self.depth(site), line_of(world, site));
        let visit = Visit { frame: site.frame, line, first: position, latest: position };
        let active = self.machine.active.contains(self.lane);
        let (any_enters, enters) =
            (self.trail.enters(depth, visit), active && self.own_trail.enters(depth, visit));
        if active {
            self.first_tick.get_or_insert(tick);
        }
        match goal {
            Goal::Here => None,
            Goal::Tick(wanted) => (active && tick >= wanted).then_some(PauseReason::Step),
            Goal::LineBefore { end, .. } if tick >= end => self.at_end(world, goal),
            Goal::LineBefore { end, found } => {
                self.goal =
                    Some(Goal::LineBefore { end, found: if enters { tick } else { found } });
                None
            }
            Goal::Breakpoint { any_invocation: true } => {
                if !any_enters || !self.breakpoints.iter().any(|armed| armed.line == line) {
                    return None;
                }
                *fuel -= STOP_COST * i64::from(self.machine.active.count());
                let hit = |lane| Some((lane, self.breaks(world, site, line, lane)?));
                let (lane, reason) = self.machine.active.lanes().find_map(hit)?;
                self.choose(lane);
                Some(reason)
            }
            Goal::Breakpoint { .. } | Goal::Line { .. } => {
                let arrived = matches!(goal, Goal::Line { depth: from, deepest }
                    if active && depth < from || enters && deepest.is_some_and(|deepest| depth <= deepest));
                let hit = if enters { self.breaks(world, site, line, self.lane) } else { None };
                hit.or(arrived.then_some(PauseReason::Step))
            }
        }
    }

    fn breaks(&self, world: &World, site: Site, line: Line, lane: usize) -> Option<PauseReason> {
        self.breakpoints.iter().filter(|armed| armed.line == line).find_map(|armed| {
            let scope = self.scope(world, Some(site), lane);
            match armed.condition.as_ref().map(|condition| evaluate(condition, &scope)?.is_true()) {
                None | Some(Ok(true)) => Some(PauseReason::Breakpoint),
                Some(Ok(false)) => None,
                Some(Err(error)) => Some(PauseReason::Problem(in_condition(armed.number, &error))),
            }
        })
    }

    /// The statement that is about to run, if the machine stands at one.
    fn site(&self) -> Option<Site> {
        let kernel = &self.machine.kernel;
        let instr =
            kernel.code.get(self.machine.position.checked_sub(1)?).filter(|_| !self.finished)?;
        matches!(instr.op, Op::Statement).then(|| kernel.symbols.sites[instr.site as usize])
    }

    fn depth(&self, site: Site) -> u32 {
        self.machine.kernel.symbols.frames[site.frame as usize].depth
    }

    /// The innermost call first.
    fn stack(&self) -> impl Iterator<Item = Site> {
        let symbols = &self.machine.kernel.symbols;
        std::iter::successors(self.site(), |site| {
            Some(symbols.sites[symbols.frames[site.frame as usize].caller? as usize])
        })
    }

    /// The lanes of the chosen invocation's workgroup.
    fn workgroup(&self) -> Range<usize> {
        let size = self.machine.kernel.invocations() as usize;
        self.lane / size * size..(self.lane / size + 1) * size
    }

    fn scope<'a>(&'a self, world: &'a World, site: Option<Site>, lane: usize) -> Scope<'a> {
        Scope {
            machine: &self.machine,
            world,
            catalog: &self.catalog,
            visible: site.and_then(|site| site.visible),
            lane,
        }
    }

    fn paused(&self, world: &World, reason: PauseReason) -> Paused {
        let (machine, kernel, workgroup) = (&self.machine, &self.machine.kernel, self.workgroup());
        let frame = |site: Site| {
            let Event { span, line, included, .. } = world.observer.place(site.span);
            let function = kernel.symbols.frames[site.frame as usize].function.clone();
            StackFrame {
                function,
                span,
                line,
                included,
                locals: self.scope(world, Some(site), self.lane).locals(),
            }
        };
        let scope = self.scope(world, None, self.lane);
        let mut moment = machine.moment(self.lane);
        moment.tick = machine.tick + u64::from(self.finished);
        Paused {
            reason,
            moment,
            entry: kernel.entry_name().into(),
            groups: machine.groups,
            workgroup_size: kernel.workgroup_size,
            workgroup: unflatten(
                machine.serial(self.lane) / u64::from(kernel.invocations()),
                machine.groups,
            ),
            local_index: (self.lane - workgroup.start) as u32,
            subgroup_size: kernel.subgroup_size,
            active: workgroup.map(|lane| !self.finished && machine.active.contains(lane)).collect(),
            stack: self.stack().map(frame).collect(),
            private: if self.finished { Vec::new() } else { scope.globals(false) },
            shared: scope.globals(true),
            buffers: scope.buffers(),
            can_step_back: self.first_tick.is_some_and(|first| first < moment.tick),
        }
    }

    pub fn inspect(
        &self,
        world: &World,
        frame: usize,
        text: &str,
        first: u32,
    ) -> Result<(Variable, Vec<Variable>), String> {
        let scope = self.scope(world, self.stack().nth(frame), self.lane);
        let value = evaluate(&parse(text)?, &scope)?;
        let (whole, wanted) = (value.describe(text, text), first..first.saturating_add(CHILDREN));
        Ok((
            whole,
            value.item().map(|item| item.describe_children(text, wanted)).unwrap_or_default(),
        ))
    }

    pub fn lanes(
        &self,
        world: &World,
        frame: usize,
        text: &str,
    ) -> Result<Vec<Option<String>>, String> {
        let (expression, site) = (parse(text)?, self.stack().nth(frame));
        let value =
            |lane| evaluate(&expression, &self.scope(world, site, lane)).map(|value| value.text());
        let values: Vec<Option<String>> = self.workgroup().map(|lane| value(lane).ok()).collect();
        if values.iter().all(Option::is_none) {
            value(self.lane)?;
        }
        Ok(values)
    }
}

fn in_condition(line: u32, error: &str) -> String {
    format!("in the condition on line {line}: {error}")
}

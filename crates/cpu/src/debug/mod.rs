//! The step debugger.
//!
//! It repeats the run at full speed up to the chosen workgroup, and then runs a kernel that stops
//! at every statement. To step back, it undoes that workgroup's writes and runs it again.

mod evaluate;
mod expression;
mod replay;
mod scope;
mod session;
mod values;

pub use replay::{Recording, WriterSearch};

use crate::engine::SLICE;
use replay::{Reached, Replay};
use session::Session;
use shaderlens_model::debug::{Breakpoint, Moment, Paused, Step, Variable};
use shaderlens_run::{Advance, Dispatch};

/// After `new` and after `step`, call `poll` until it answers.
pub struct Debugger {
    replay: Replay,
    phase: Phase,
}

enum Phase {
    EarlierDispatches(Moment),
    /// With the position of the invocation in its dispatch.
    EarlierWorkgroups(Moment, Dispatch, u64),
    Debugging(Box<Session>),
}

impl Debugger {
    pub fn new(recording: Recording, moment: Moment) -> Self {
        Self { replay: Replay::new(recording), phase: Phase::EarlierDispatches(moment) }
    }

    /// Works for a few milliseconds, and says where the debugger stands once it has stopped.
    pub fn poll(&mut self) -> Option<Result<Paused, String>> {
        self.advance().transpose()
    }

    fn advance(&mut self) -> Result<Option<Paused>, String> {
        let mut fuel = SLICE;
        match &mut self.phase {
            &mut Phase::EarlierDispatches(moment) => {
                match self
                    .replay
                    .advance(&mut fuel, Some(moment.dispatch))
                    .map_err(|error| error.message)?
                {
                    Reached::NotYet => {}
                    Reached::End => {
                        let count = self.replay.run.dispatches;
                        return Err(format!(
                            "there is no dispatch {}: the run has {count}, counted from 0",
                            moment.dispatch
                        ));
                    }
                    Reached::Dispatch(dispatch) => {
                        let machine = self.replay.run.machine.as_ref().ok_or(NOT_PAUSED)?;
                        let serial =
                            serial(moment, dispatch.groups, machine.kernel.workgroup_size)?;
                        if machine.turn_limit(serial / u64::from(machine.kernel.invocations())) == 0
                        {
                            let invocation = moment.invocation_text();
                            return Err(format!(
                                "the run stopped before invocation {invocation} began"
                            ));
                        }
                        self.phase = Phase::EarlierWorkgroups(moment, dispatch, serial);
                    }
                }
            }
            Phase::EarlierWorkgroups(moment, dispatch, serial) => {
                let run = &mut self.replay.run;
                let invocations =
                    run.machine.as_ref().map_or(1, |machine| machine.kernel.invocations());
                let advance = run.advance(&mut fuel, *serial / u64::from(invocations));
                if advance.map_err(|error| error.message)? == Advance::Done {
                    self.phase = Phase::Debugging(Box::new(Session::new(
                        run,
                        dispatch,
                        *serial,
                        moment.tick,
                    )?));
                }
            }
            Phase::Debugging(session) => {
                return Ok(session.advance(&mut self.replay.run.world, fuel));
            }
        }
        Ok(None)
    }

    pub fn step(&mut self, step: Step, breakpoints: &[Breakpoint]) -> Result<(), String> {
        let Phase::Debugging(session) = &mut self.phase else { return Err(NOT_PAUSED.into()) };
        session.step(&mut self.replay.run.world, step, breakpoints)
    }

    /// Makes the step in progress end at the chosen invocation's next statement.
    pub fn interrupt(&mut self) {
        if let Phase::Debugging(session) = &mut self.phase {
            session.interrupt();
        }
    }

    /// Chooses another invocation of the workgroup. One that is not active is run on until it is.
    pub fn focus(&mut self, local_index: u32) -> Result<(), String> {
        let Phase::Debugging(session) = &mut self.phase else { return Err(NOT_PAUSED.into()) };
        session.focus(local_index)
    }

    /// An expression's value in a frame of the stack, and its children from `first` on.
    pub fn inspect(
        &self,
        frame: usize,
        expression: &str,
        first: u32,
    ) -> Result<(Variable, Vec<Variable>), String> {
        self.session()?.inspect(&self.replay.run.world, frame, expression, first)
    }

    /// An expression's value in each invocation of the workgroup.
    pub fn lanes(&self, frame: usize, expression: &str) -> Result<Vec<Option<String>>, String> {
        self.session()?.lanes(&self.replay.run.world, frame, expression)
    }

    fn session(&self) -> Result<&Session, String> {
        match &self.phase {
            Phase::Debugging(session) if session.is_paused() => Ok(session),
            _ => Err(NOT_PAUSED.into()),
        }
    }
}

const NOT_PAUSED: &str = "the debugger is still running";

/// An invocation's position in its dispatch: by workgroup, then by local index.
fn serial(moment: Moment, groups: [u32; 3], size: [u32; 3]) -> Result<u64, String> {
    let extent = [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(size[axis]));
    if (0..3).any(|axis| u64::from(moment.invocation[axis]) >= extent[axis]) {
        let [x, y, z] = extent;
        return Err(format!(
            "there is no invocation {}: dispatch {} has {x} × {y} × {z}",
            moment.invocation_text(),
            moment.dispatch
        ));
    }
    let flatten = |part: fn(u32, u32) -> u32, sides: [u32; 3]| {
        (0..3).rev().fold(0, |sum, axis| {
            sum * u64::from(sides[axis]) + u64::from(part(moment.invocation[axis], size[axis]))
        })
    };
    Ok(flatten(|id, side| id / side, groups) * u64::from(size.iter().product::<u32>())
        + flatten(|id, side| id % side, size))
}

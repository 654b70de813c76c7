//! The debugger's state, and its conversation with the run worker.

use crate::editor::Editors;
use crate::runner::Runner;
use crate::state::{Activity, State, Tab};
use leptos::prelude::*;
use shaderlens_model::debug::{
    Breakpoint, DebugRequest, DebugResponse, Moment, PauseReason, Paused, Step,
};
use shaderlens_model::messages::run::{RunRequest, RunResponse};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Debugger {
    /// Where it last stopped. `None` when it has not been started.
    pub paused: RwSignal<Option<Arc<Paused>>>,
    /// Whether it is on its way to its next stop.
    pub busy: RwSignal<bool>,
    pub problem: RwSignal<Option<String>>,
    /// The dispatch and invocation in the toolbar.
    pub target: RwSignal<Moment>,
    /// The chosen frame of the stack.
    pub frame: RwSignal<usize>,
    pub any_invocation: RwSignal<bool>,
    pub runner: Runner,
    pub state: State,
    editors: Editors,
    /// Where to start once the present source has run.
    after_run: StoredValue<Option<Moment>>,
    /// Counts requests that move it, so that the answer to an earlier one is ignored.
    turn: StoredValue<u32>,
}

impl Debugger {
    pub fn provide() -> Self {
        let debugger = Self {
            paused: RwSignal::new(None),
            busy: RwSignal::new(false),
            problem: RwSignal::new(None),
            target: RwSignal::default(),
            frame: RwSignal::new(0),
            any_invocation: RwSignal::new(false),
            runner: Runner::get(),
            state: State::get(),
            editors: Editors::get(),
            after_run: StoredValue::new(None),
            turn: StoredValue::new(0),
        };
        Effect::new(move || {
            debugger.state.source.track();
            untrack(|| debugger.end());
        });
        Effect::new(move || {
            debugger.state.document.shader.track();
            debugger.target.set(Moment::default());
        });
        Effect::new(move || {
            debugger.state.outcome.track();
            let idle = debugger.state.activity.get() == Activity::Idle;
            untrack(|| debugger.run_changed(idle));
        });
        provide_context(debugger);
        debugger
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Whether the last run was of the open document. Tracked.
    pub fn run_is_current(self) -> bool {
        self.state.outcome.read().is_some() && self.state.outdated.results.get().is_none()
    }

    /// A session belongs to one run, so any other run ends it.
    fn run_changed(self, idle: bool) {
        match self.after_run.get_value() {
            None => self.end(),
            Some(_) if !idle => {}
            Some(moment) if self.run_is_current() => self.start(moment),
            Some(_) => {
                self.end();
                let reason = self.runner.trouble.with(|trouble| trouble.first().cloned());
                self.problem.set(Some(reason.unwrap_or_else(|| "the shader did not run".into())));
            }
        }
    }

    /// Shows the debugger at a moment of the last run, running the source first if need be.
    pub fn open(self, moment: Moment) {
        self.state.panes.show_tab(Tab::Debug);
        self.target.set(moment);
        let activity = self.runner.state.activity.get_untracked();
        if activity == Activity::Idle && untrack(|| self.run_is_current()) {
            return self.start(moment);
        }
        self.end();
        self.after_run.set_value(Some(moment));
        self.busy.set(true);
        match activity {
            Activity::Idle => self.runner.run(),
            Activity::Playing => self.runner.stop(),
            Activity::Running(_) => {}
        }
    }

    fn start(self, moment: Moment) {
        self.after_run.set_value(None);
        self.send(DebugRequest::Start(moment));
    }

    pub fn can_step(self, step: Step) -> bool {
        let possible = |paused: &Arc<Paused>| match step {
            Step::Back => paused.can_step_back,
            Step::Continue if self.any_invocation.get() => true,
            _ => paused.reason != PauseReason::Finished,
        };
        self.paused.with(|paused| paused.as_ref().is_some_and(possible))
    }

    pub fn step(self, step: Step) {
        if self.busy.get_untracked() || !untrack(|| self.can_step(step)) {
            return;
        }
        let step = if step == Step::Continue && self.any_invocation.get_untracked() {
            Step::ContinueAny
        } else {
            step
        };
        let breakpoints = self.editors.breakpoints.get_untracked().into_iter();
        let breakpoints = breakpoints
            .map(|it| Breakpoint { file: None, line: it.line, condition: it.condition })
            .collect();
        self.send(DebugRequest::Step { step, breakpoints });
    }

    pub fn focus(self, local_index: u32) {
        if !self.busy.get_untracked() {
            self.send(DebugRequest::Focus(local_index));
        }
    }

    pub fn pause(self) {
        self.ask(DebugRequest::Pause, |_| {});
    }

    pub fn end(self) {
        if self.busy.get_untracked() || self.paused.with_untracked(Option::is_some) {
            self.ask(DebugRequest::End, |_| {});
            self.paused.set(None);
        }
        self.turn.update_value(|turn| *turn += 1);
        self.after_run.set_value(None);
        self.busy.set(false);
        self.problem.set(None);
    }

    fn send(self, request: DebugRequest) {
        let starts = matches!(request, DebugRequest::Start(_));
        self.turn.update_value(|turn| *turn += 1);
        let turn = self.turn.get_value();
        self.busy.set(true);
        self.ask(request, move |response| {
            if self.turn.get_value() == turn {
                self.stopped(response, starts);
            }
        });
    }

    fn stopped(self, response: DebugResponse, starts: bool) {
        self.busy.set(false);
        match response {
            DebugResponse::Paused(paused) => {
                self.problem.set(match &paused.reason {
                    PauseReason::Problem(problem) => Some(problem.clone()),
                    _ => None,
                });
                self.target.set(paused.moment);
                self.frame.set(0);
                self.paused.set(Some(paused.into()));
            }
            DebugResponse::Failed(reason) => {
                self.problem.set(Some(reason));
                if starts {
                    self.paused.set(None);
                }
            }
            _ => {}
        }
    }

    pub fn ask(self, request: DebugRequest, listener: impl Fn(DebugResponse) + 'static) {
        self.runner.ask(
            RunRequest::Debug(request),
            Vec::new(),
            move |response, _| match response {
                RunResponse::Debug(response) => listener(response),
                RunResponse::Failed(reason) => listener(DebugResponse::Failed(reason)),
                _ => {}
            },
        );
    }

    /// Asks about the present stop and frame. The answer is dropped if either has changed.
    pub fn query(
        self,
        request: impl FnOnce(usize) -> DebugRequest,
        listener: impl Fn(DebugResponse) + 'static,
    ) {
        let now = move || (self.turn.get_value(), self.frame.get_untracked());
        let asked = now();
        self.ask(request(asked.1), move |response| {
            if now() == asked {
                listener(response);
            }
        });
    }
}

//! What the debugger and the checks ask for and report.

use crate::diagnostic::{IncludedPlace, Note, Origin};
use crate::results::MemoryId;
use crate::{Diagnostic, Span};
use serde::{Deserialize, Serialize};

/// A point in one invocation's life. Runs on the CPU repeat exactly, so the debugger can go there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// Counted from 0 over the whole run.
    pub dispatch: u32,
    /// The global invocation id.
    pub invocation: [u32; 3],
    /// How many statements its workgroup had begun. 0 stands for the invocation's first.
    pub tick: u64,
}

impl Moment {
    /// Such as `(3, 0, 0)`.
    pub fn invocation_text(&self) -> String {
        let [x, y, z] = self.invocation;
        format!("({x}, {y}, {z})")
    }
}

/// A moment, and the code that was running.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub moment: Moment,
    pub span: Option<Span>,
    /// Counted from 1. 0 where there is no span.
    pub line: u32,
    /// Set for code in an included file; `span` and `line` are then those of the `#include`.
    pub included: Option<IncludedPlace>,
}

impl Event {
    /// The included file, if it is in one, and the line there.
    pub fn place(&self) -> (Option<&str>, u32) {
        self.included.as_ref().map_or((None, self.line), |place| (Some(&place.file), place.line))
    }

    /// Such as `line 3`, or `line 3 of common.h`.
    pub fn line_text(&self) -> String {
        match self.place() {
            (None, line) => format!("line {line}"),
            (Some(file), line) => format!("line {line} of {file}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Race,
    DivergentBarrier,
    OutOfBounds,
    Uninitialized,
    InactiveLane,
    NonFinite,
}

impl FindingKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Race => "Data race",
            Self::DivergentBarrier => "Divergent barrier",
            Self::OutOfBounds => "Out of bounds",
            Self::Uninitialized => "Uninitialised read",
            Self::InactiveLane => "Inactive lane",
            Self::NonFinite => "NaN or infinity",
        }
    }
}

/// The first of all faults of one kind on one line, or for a race one pair of lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub at: Event,
    /// The earlier access of a race.
    pub other: Option<Event>,
    /// How often it happened.
    pub count: u64,
}

impl Finding {
    pub fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = Diagnostic::warning(&self.message, self.at.span);
        diagnostic.included.clone_from(&self.at.included);
        if let Some(Event { span, included, .. }) = self.other.clone() {
            diagnostic.notes.push(Note {
                message: "the other access is here".into(),
                span,
                included,
            });
        }
        let mut note = format!("in dispatch {}", self.at.moment.dispatch);
        if self.count > 1 {
            note = format!("first {note}, and {} times in all", self.count);
        }
        diagnostic.with_note(note, None).with_origin(Origin::Run)
    }
}

/// How much one line ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineHeat {
    /// Counted from 1.
    pub line: u32,
    /// Summed over invocations.
    pub runs: u64,
    /// What `runs` would be had every invocation of those workgroups been active each time.
    pub lanes: u64,
}

/// What a run on the CPU saw, where its settings asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observations {
    /// Whether the checks were on, so that no findings means a clean run.
    pub checked: bool,
    /// By line.
    pub findings: Vec<Finding>,
    /// By line.
    pub heat: Vec<LineHeat>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakpoint {
    /// An included file, or `None` for the user's own text.
    pub file: Option<String>,
    /// Counted from 1. On a line without code it applies to the next that has some.
    pub line: u32,
    /// Empty for none.
    pub condition: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// To the next breakpoint that the chosen invocation meets.
    Continue,
    /// To the next breakpoint that any invocation of the dispatch meets, which is then chosen.
    ContinueAny,
    Over,
    Into,
    Out,
    /// To the chosen invocation's previous line.
    Back,
}

/// All but the first two need a debugger that has been started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DebugRequest {
    /// Repeats the last run on the CPU. Answered by `Writer`.
    WhoWrote { memory: MemoryId, offset: usize },
    /// Repeats the last run on the CPU up to this moment. Answered by `Paused`.
    Start(Moment),
    /// Answered by `Paused`.
    Step { step: Step, breakpoints: Vec<Breakpoint> },
    /// Chooses an invocation of the same workgroup, by local index, and runs on until it is active.
    /// Answered by `Paused`.
    Focus(u32),
    /// `frame` is an index into the stack, and `first` the first child wanted. Answered by `Value`.
    Inspect { frame: usize, expression: String, first: u32 },
    /// Answered by `Lanes`.
    Lanes { frame: usize, expression: String },
    /// Interrupts a step, which then gives its own answer. Answered by `Done`.
    Pause,
    /// Answered by `Done`.
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DebugResponse {
    Writer(Writer),
    /// The search for a writer gave way to other requests. Ask again, and it goes on.
    Unfinished,
    Paused(Box<Paused>),
    Value {
        value: Variable,
        children: Vec<Variable>,
    },
    /// By local index. `None` for an invocation that has no such value now.
    Lanes(Vec<Option<String>>),
    Done,
    Failed(String),
}

/// Who last wrote a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Writer {
    /// Such as `dst[3].pos.x`.
    pub element: String,
    /// `None` when the value is still the one that the script gave it.
    pub event: Option<Event>,
    pub entry: String,
    /// How many times invocations wrote it.
    pub writes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PauseReason {
    #[default]
    Step,
    Breakpoint,
    /// The chosen invocation has returned. The stack is empty.
    Finished,
    /// A condition could not be evaluated, or the step budget ran out.
    Problem(String),
}

/// Where the debugger stands: before the statement at the top of the stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paused {
    pub reason: PauseReason,
    pub moment: Moment,
    pub entry: String,
    pub groups: [u32; 3],
    pub workgroup_size: [u32; 3],
    pub workgroup: [u32; 3],
    pub local_index: u32,
    /// `None` when the shader has no subgroup operations.
    pub subgroup_size: Option<u32>,
    /// By local index.
    pub active: Vec<bool>,
    /// The innermost call first.
    pub stack: Vec<StackFrame>,
    pub private: Vec<Variable>,
    pub shared: Vec<Variable>,
    pub buffers: Vec<Variable>,
    pub can_step_back: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub span: Option<Span>,
    pub line: u32,
    pub included: Option<IncludedPlace>,
    pub locals: Vec<Variable>,
}

/// The most children in one answer.
pub const CHILDREN: u32 = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// `pos`, or `[3]`.
    pub name: String,
    /// What to inspect to get it again: `bodies[3].pos`.
    pub expression: String,
    pub type_name: String,
    /// Cut short when it is long.
    pub text: String,
    pub children: u32,
}

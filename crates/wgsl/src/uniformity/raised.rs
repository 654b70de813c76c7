//! The same analysis for a tree that is about to be written as WGSL.

use super::graph::Why;
use super::{Fault, Functions};
use crate::check::{Rule, Site};
use crate::report::Report;
use shaderlens_model::{Diagnostic, Severity, Span};
use shaderlens_tree::{FunctionId, GlobalId, Level, Op, Program};

/// The kinds of call that invocations must make together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Barrier,
    Derivative,
    Subgroup,
}

impl Collective {
    pub fn of(op: &Op) -> Option<Self> {
        use Op::*;
        Some(match op {
            ControlBarrier(_) | MemoryBarrier(_) | UniformLoad => Self::Barrier,
            Derivative(..) => Self::Derivative,
            Sample(how) if matches!(how.level, Level::Auto | Level::Bias) => Self::Derivative,
            Subgroup(..) | Ballot | Elect | BroadcastFirst | Broadcast | Shuffle | ShuffleDown
            | ShuffleUp | ShuffleXor | QuadBroadcast | QuadSwap(_) => Self::Subgroup,
            _ => return None,
        })
    }
}

/// A call that only some invocations may reach.
#[derive(Debug)]
pub struct Divergence {
    pub error: Diagnostic,
    pub call: Span,
    /// What may differ: a variable that is read there, a call or a parameter.
    pub cause: Span,
    /// The writable variable, if that is the cause.
    pub variable: Option<GlobalId>,
}

/// Finds at least one, if there is any, among the operations that `asks` names. The tree must
/// have the form that the reader gives it, and `functions` must each come after those that they call.
pub fn divergences(
    program: &Program,
    functions: &[FunctionId],
    asks: &dyn Fn(&Op) -> bool,
) -> Result<Vec<Divergence>, Diagnostic> {
    let site = |op: &Op, name| {
        let rule = match Collective::of(op)? {
            Collective::Barrier => None,
            Collective::Derivative => Some(Rule::Derivatives),
            Collective::Subgroup => Some(Rule::Subgroups),
        };
        Some(Site { name, severity: asks(op).then_some(Severity::Error), rule })
    };
    let mut stages = vec![None; program.functions.len()];
    program.entry_points.iter().for_each(|it| stages[it.function.index()] = Some(it.stage));
    let (mut analysed, mut report) = (Functions::new(program), Report::default());
    for &id in functions {
        analysed.add(id, stages[id.index()], &site, &mut report);
        if let Some(limit) = report.diagnostics.pop() {
            return Err(limit);
        }
    }
    let divergence = |Fault { error, site, source }| {
        let variable = if let Some((Why::Mutable(global), _)) = source { global } else { None };
        Divergence { error, call: site.name, cause: source.map_or(site.name, |it| it.1), variable }
    };
    Ok(analysed.faults.into_iter().map(divergence).collect())
}

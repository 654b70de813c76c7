//! Chooses the overload that fits a call best, and explains when none does.

use super::Checker;
use super::callables::{CallableId, InstanceId};
use super::generics::count;
use crate::slang::interfaces;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{Expr, Mode, TypeId};

/// More notes than this would bury the message.
const CANDIDATE_NOTES: usize = 8;

/// A call, and all that it might mean.
pub(super) struct Choice<'a> {
    pub name: &'a str,
    pub candidates: &'a [Candidate],
    pub args: &'a [Expr],
    pub span: Span,
}

pub(super) struct Candidate {
    pub target: Target,
    pub params: Vec<(TypeId, Mode)>,
    pub fit: Result<Fit, Misfit>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Declared(CallableId, Option<InstanceId>),
    /// An index into the signatures that were offered.
    BuiltIn(usize),
}

/// Lower is better, field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub cost: u32,
    /// How many arguments have another least precision than their parameters.
    pub precision: usize,
    pub rank: u32,
    pub generic: bool,
    pub distance: u32,
    pub defaults: usize,
}

pub(super) enum Misfit {
    Count {
        least: usize,
        most: usize,
    },
    Argument(usize),
    Generic(String),
    /// Its declaration is at fault, which has been reported.
    Broken,
}

impl Candidate {
    pub fn cost(&self) -> Option<u32> {
        self.fit.as_ref().ok().map(|fit| fit.cost)
    }
}

impl Choice<'_> {
    /// Reports when there is no best one.
    pub fn best(&self, cx: &mut Checker) -> Option<Target> {
        let &Self { name, candidates, args, span } = self;
        let Some(least) =
            candidates.iter().filter_map(|candidate| candidate.fit.as_ref().ok()).min()
        else {
            self.report_misfits(cx);
            return None;
        };
        let mut tied: Vec<_> = candidates
            .iter()
            .filter(|candidate| candidate.fit.as_ref().ok() == Some(least))
            .collect();
        if tied.len() > 1 {
            let scores: Vec<_> =
                tied.iter().map(|candidate| specificity(cx, candidate.target)).collect();
            let most = scores.iter().max().copied();
            let mut scores = scores.into_iter();
            tied.retain(|_| scores.next() == most);
        }
        if tied.len() > 1 {
            let message =
                format!("the call of `{name}` with ({}) is ambiguous", cx.type_list(args));
            let mut error = Diagnostic::error(message, span);
            for candidate in tied.iter().take(CANDIDATE_NOTES) {
                let (signature, place) = self.spell(cx, candidate);
                error = error.with_note(format!("candidate: `{signature}`"), place);
            }
            cx.report(error);
            return None;
        }
        tied.first().map(|candidate| candidate.target)
    }

    fn report_misfits(&self, cx: &mut Checker) {
        let &Self { name, candidates, args, span } = self;
        if candidates.iter().any(|candidate| matches!(candidate.fit, Err(Misfit::Broken)))
            && cx.reports.has_errors()
        {
            return;
        }
        let misfits = || {
            candidates
                .iter()
                .filter_map(|candidate| Some((candidate, candidate.fit.as_ref().err()?)))
        };
        let counts = |misfit: &Misfit| {
            if let Misfit::Count { least, most } = *misfit { Some((least, most)) } else { None }
        };
        let first = misfits().next().and_then(|(_, misfit)| counts(misfit));
        let mut error = match misfits().next() {
            Some((_, misfit))
                if first.is_some() && misfits().all(|(_, other)| counts(other) == first) =>
            {
                let reason = self.explain(cx, misfit, &[]);
                Diagnostic::error(format!("`{name}`{}", reason.trim_start_matches("it")), span)
            }
            Some((candidate, misfit)) if candidates.len() == 1 => {
                let place =
                    if let Misfit::Argument(index) = misfit { args[*index].span } else { span };
                let reason = self.explain(cx, misfit, &candidate.params);
                Diagnostic::error(format!("cannot call `{name}`: {reason}"), place)
            }
            _ => Diagnostic::error(
                format!("no overload of `{name}` takes ({})", cx.type_list(args)),
                span,
            ),
        };
        let mut nearest: Vec<_> = misfits().collect();
        nearest.sort_by_cached_key(|(_, misfit)| match misfit {
            Misfit::Argument(index) => args.len() - index,
            _ => usize::MAX,
        });
        for (candidate, misfit) in nearest.into_iter().take(CANDIDATE_NOTES) {
            let (signature, place) = self.spell(cx, candidate);
            let reason = format!(": {}", self.explain(cx, misfit, &candidate.params));
            let reason = if candidates.len() > 1 { &reason } else { "" };
            error = error.with_note(format!("candidate `{signature}`{reason}"), place);
        }
        cx.report(error);
    }

    fn explain(&self, cx: &Checker, misfit: &Misfit, params: &[(TypeId, Mode)]) -> String {
        let args = self.args;
        match *misfit {
            Misfit::Count { least, most } if least == most => {
                format!("it takes {}, not {}", count(most, "argument"), args.len())
            }
            Misfit::Count { least, most } => {
                format!("it takes {least} to {most} arguments, not {}", args.len())
            }
            Misfit::Argument(index) => {
                let (from, to) = (cx.type_name(args[index].ty), cx.type_name(params[index].0));
                format!("argument {} is `{from}`, which does not convert to `{to}`", index + 1)
            }
            Misfit::Generic(ref reason) => reason.clone(),
            Misfit::Broken => "its signature depends on itself".into(),
        }
    }

    fn spell(&self, cx: &Checker, candidate: &Candidate) -> (String, Option<Span>) {
        let name = self.name;
        let spell = |&(ty, mode): &(TypeId, Mode)| match mode {
            Mode::In => cx.type_name(ty),
            Mode::Out => format!("out {}", cx.type_name(ty)),
            Mode::InOut | Mode::Ref => format!("inout {}", cx.type_name(ty)),
        };
        let params = candidate.params.iter().map(spell).collect::<Vec<_>>().join(", ");
        match candidate.target {
            Target::BuiltIn(_) => (format!("{name}({params})"), None),
            Target::Declared(id, instance) => {
                let params = if instance.is_some() { &params } else { "..." };
                (format!("{name}({params})"), Some(cx.functions[id].decl.name.span))
            }
        }
    }
}

/// How much a declaration asks of its arguments. Of two generics, the choosier wins.
fn specificity(cx: &mut Checker, target: Target) -> (usize, usize, bool) {
    let Target::Declared(id, Some(instance)) = target else { return Default::default() };
    let (decl, scope) = (cx.functions[id].decl.clone(), cx.functions[instance].scope);
    let is_bare = |ty: &str| decl.generics.params.iter().any(|param| &*param.name.name == ty);
    let shaped =
        decl.params.iter().filter(|param| !param.ty.as_name().is_some_and(is_bare)).count();
    let strictness =
        cx.detached(scope, |cx| interfaces::strictness(cx, &decl.generics.constraints));
    (shaped, strictness, decl.body.is_some() && !decl.is_const)
}

//! Workgroup memory that a shader provably sets before it reads it.

use crate::flow::control::search;
use crate::flow::effects::{Analysis, Use};
use crate::guards::ranges::builtin_of;
use naga::{Barrier, BuiltIn};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_tree::{
    AtomicOp, BinaryOp, EntryPoint, Expr, ExprKind, GlobalId, Length, Literal, LocalId, Op,
    Program, StmtKind, Type, TypeId,
};

/// The place and the value of an assignment or an atomic store.
pub(super) fn stored(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Assign { place, value, .. } => Some((place, value)),
        ExprKind::Op(Op::Atomic(AtomicOp::Store), pair) => Some((pair.first()?, pair.get(1)?)),
        _ => None,
    }
}

/// The variables that the entry point fills before a barrier, with nothing else touching them till then.
pub(super) fn set_first(
    program: &Program,
    analysis: &Analysis,
    entry: &EntryPoint,
) -> FxHashSet<GlobalId> {
    let mut filling = Filling { program, analysis, entry, names: FxHashMap::default() };
    let (mut settled, mut filled, mut touched) = (FxHashSet::default(), Vec::new(), 0);
    for stmt in program[entry.function].body.iter().flatten() {
        if matches!(&stmt.kind, StmtKind::Expr(Expr { kind: ExprKind::Op(Op::ControlBarrier(it), _), .. }) if it.contains(Barrier::WORK_GROUP))
        {
            settled
                .extend(filled.drain(..).filter(|&(_, bit)| bit & touched == 0).map(|(id, _)| id));
            continue;
        }
        if search(std::slice::from_ref(stmt), &|kind| {
            matches!(kind, StmtKind::Return(_)).then_some(true)
        }) {
            break;
        }
        let (parts, is_one) = match &stmt.kind {
            StmtKind::Declare(local, Some(value))
                if analysis.use_of_local(entry.function, *local) == Use::Name =>
            {
                filling.names.extend(filling.count(value).map(|count| (*local, count)));
                (std::slice::from_ref(stmt), false)
            }
            StmtKind::If { condition, accept, reject }
                if reject.is_empty() && filling.is_first(condition) =>
            {
                (&accept[..], true)
            }
            _ => (std::slice::from_ref(stmt), false),
        };
        for part in parts {
            let fill = if let StmtKind::Expr(expr) = &part.kind { stored(expr) } else { None };
            match fill.and_then(|(place, value)| {
                Some((filling.covered(place, value, is_one)?, place, value))
            }) {
                Some((id, place, value)) => {
                    touched |= analysis.value(program, value).reads;
                    filled.push((id, analysis.storage(program, place)));
                }
                None => touched |= analysis.block(program, std::slice::from_ref(part)).reads,
            }
        }
    }
    settled
}

struct Filling<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    entry: &'a EntryPoint,
    /// Locals that are other names for what [`Self::count`] knows.
    names: FxHashMap<LocalId, (u8, u32)>,
}

impl Filling<'_> {
    /// For an invocation's place in its workgroup: a bit for each axis that it takes in, and how many
    /// values it has.
    fn count(&self, expr: &Expr) -> Option<(u8, u32)> {
        let size = |axis: u8| {
            let axis = usize::from(axis);
            self.entry
                .workgroup_overrides
                .get(axis)?
                .is_none()
                .then(|| self.entry.workgroup_size[axis])
        };
        match &expr.kind {
            ExprKind::Local(local) if self.names.contains_key(local) => {
                self.names.get(local).copied()
            }
            ExprKind::Convert(inner) if [TypeId::I32, TypeId::U32].contains(&expr.ty) => {
                self.count(inner)
            }
            ExprKind::Swizzle(base, picks)
                if picks.len() == 1 && self.input(base) == Some(BuiltIn::LocalInvocationId) =>
            {
                Some((1 << picks[0], size(picks[0])?))
            }
            _ if self.input(expr) == Some(BuiltIn::LocalInvocationIndex) => {
                Some((7, size(0)?.checked_mul(size(1)?)?.checked_mul(size(2)?)?))
            }
            _ => None,
        }
    }

    fn input(&self, expr: &Expr) -> Option<BuiltIn> {
        let function = self.entry.function;
        match expr.kind {
            ExprKind::Global(id) => builtin_of(&self.program[id].io),
            ExprKind::Local(local) if self.analysis.use_of_local(function, local) == Use::Name => {
                builtin_of(
                    &self.program[function].parameters.iter().find(|it| it.local == local)?.io,
                )
            }
            _ => None,
        }
    }

    /// Whether it holds in the first invocation.
    fn is_first(&self, condition: &Expr) -> bool {
        matches!(&condition.kind, ExprKind::Binary(BinaryOp::Equal, left, right)
            if self.count(left).is_some() && right.kind == ExprKind::Literal(Literal::Int(0)))
    }

    /// The variable that is wholly set once every invocation, or only one, has stored to this place.
    fn covered(&self, mut place: &Expr, value: &Expr, is_one: bool) -> Option<GlobalId> {
        let mut axes = 0;
        while let ExprKind::Index(array, index) = &place.kind {
            let (own, count) = self.count(index).filter(|_| !is_one)?;
            if axes & own != 0
                || !matches!(self.program.types[array.ty], Type::Array(_, Length::Fixed(it)) if it <= count)
            {
                return None;
            }
            (axes, place) = (axes | own, array);
        }
        let ExprKind::Global(id) = place.kind else { return None };
        (!value.contains(&|it| it.kind == ExprKind::Current)).then_some(id)
    }
}

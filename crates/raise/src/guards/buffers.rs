//! Direct3D's rule for buffers: reading past the end gives zero, and writing there does nothing.

use super::indices::{length, unsigned};
use super::ranges::{Ranges, Site, rewrite_with_ranges};
use crate::flow::control::{branch, replace_current, statements, store};
use crate::flow::effects::{Effects, ORDER, Use};
use crate::flow::saving::{Pin, describe, save};
use crate::flow::{Outputs, copy_arguments};
use crate::{Builder, Helpers};
use naga::MathFunction::{Frexp, Modf};
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, GlobalId, Length, Mode, Op, Program, Stmt, StmtKind, Type,
    TypeId,
};

pub(super) fn drop_outside_buffers(program: &mut Program) {
    copy_arguments(program, Outputs::Copied, &|program, _, place| {
        !place.contains(&|part| is_element(program, part))
    });
    let applies = |program: &Program, expr: &Expr| {
        accessed(expr).is_some_and(|it| depth(program, it).is_some())
    };
    let mut loads = Helpers::default();
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, site| {
        let Some(place) = accessed(expr) else { return };
        let Some(depth) = depth(builder.program, place) else { return };
        let element = (0..depth).fold(place, |part, _| part.base().unwrap_or(part));
        if matches!(&element.kind, ExprKind::Index(array, index) if ranges.is_inside(builder.program, array, index))
        {
            return;
        }
        let mut guard = Guard { builder, ranges, depth, before: Vec::new() };
        let guarded = match &expr.kind {
            ExprKind::Assign { .. } => guard.assignment(expr.take(), site != Site::Statement),
            ExprKind::Op(Op::Atomic(_), _) => guard.atomic(expr.take()),
            ExprKind::Op(..) => guard.split(expr.take()),
            _ if site == Site::Operand(Use::Value) => guard.read(expr.take(), &mut loads),
            _ => return,
        };
        *expr = guard.builder.after(guard.before, guarded);
    });
}

/// The place that an expression may read or write.
fn accessed(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Assign { place, .. } => Some(place),
        ExprKind::Op(Op::Atomic(_), arguments) => arguments.first(),
        ExprKind::Op(Op::Math(Modf | Frexp), arguments) => arguments.get(1),
        _ => expr.base().map(|_| expr),
    }
}

fn is_element(program: &Program, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Index(array, _) if length(program, array.ty) == Some(Length::Runtime))
}

/// How many steps lead from a place out to the element of a buffer that it is in.
fn depth(program: &Program, place: &Expr) -> Option<usize> {
    std::iter::successors(Some(place), |part| part.base())
        .position(|part| is_element(program, part))
}

/// What is left after following `base` this many times, or as often as there is one.
pub(super) fn base_at(mut place: &mut Expr, depth: usize) -> &mut Expr {
    use ExprKind::{Index, MatrixSwizzle, Member, Swizzle};
    for _ in 0..depth {
        match place {
            Expr {
                kind: Member(base, _) | Index(base, _) | Swizzle(base, _) | MatrixSwizzle(base, _),
                ..
            } => place = base,
            _ => break,
        }
    }
    place
}

struct Guard<'a, 'p> {
    builder: &'a mut Builder<'p>,
    ranges: &'a Ranges,
    depth: usize,
    before: Block,
}

impl Guard<'_, '_> {
    /// Whether the place is there. `later` is what happens before it is reached.
    fn is_inside(&mut self, place: &mut Expr, later: Effects) -> Expr {
        Pin::new(&self.ranges.analysis, later, true).place(self.builder, &mut self.before, place);
        is_inside(self.builder, base_at(place, self.depth))
    }

    fn read(&mut self, mut place: Expr, loads: &mut Helpers<GlobalId>) -> Expr {
        let (ty, span) = (place.ty, place.span);
        if let ExprKind::Index(array, index) = &mut place.kind
            && self.depth == 0
            && [TypeId::I32, TypeId::U32].contains(&index.ty)
            && let ExprKind::Contents(buffer) = &array.root().kind
            && let ExprKind::Global(id) = buffer.kind
        {
            let name = format!("{}_load", self.builder.program[id].name);
            let helper = loads.get(id, |_| {
                self.builder.helper(
                    &name,
                    &[("i", TypeId::U32, Mode::In)],
                    ty,
                    &mut |builder, mut index| {
                        let mut element = (**array).clone().index(index.remove(0), ty);
                        element.rewrite(&mut |part| part.span = Span::default());
                        let inside = is_inside(builder, &element);
                        let value = or_zero(builder, inside, element);
                        vec![Stmt::new(StmtKind::Return(Some(value)), Span::default())]
                    },
                )
            });
            let index = unsigned(self.builder, index.take());
            return self.builder.call(helper, vec![index], span);
        }
        let inside = self.is_inside(&mut place, Effects::default());
        or_zero(self.builder, inside, place)
    }

    fn assignment(&mut self, mut expr: Expr, is_used: bool) -> Expr {
        let span = expr.span;
        let ExprKind::Assign { place, value, gives_old } = &mut expr.kind else { return expr };
        let effects = self.ranges.analysis.value(self.builder.program, value);
        let inside = self.is_inside(place, effects);
        let mut result = None;
        // The value can be skipped with the store, unless something would miss it.
        if is_used || effects.writes != 0 || effects.reads & ORDER != 0 {
            let mut old = or_zero(self.builder, inside.clone(), (**place).clone());
            if is_used && *gives_old {
                save(self.builder, &mut self.before, Some("previous"), &mut old);
            }
            replace_current(value, &old.kind);
            save(self.builder, &mut self.before, None, value);
            result = is_used.then(|| if *gives_old { old } else { (**value).clone() });
            *gives_old = false;
        }
        let guarded = Stmt { span, ..branch(inside, vec![Stmt::expr(expr)], Vec::new()) };
        match result {
            Some(result) => self.builder.after(vec![guarded], result),
            None => statements(vec![guarded], span),
        }
    }

    fn atomic(&mut self, mut expr: Expr) -> Expr {
        let (ty, span, analysis) = (expr.ty, expr.span, &self.ranges.analysis);
        let ExprKind::Op(_, arguments) = &mut expr.kind else { return expr };
        let Some((place, values)) = arguments.split_first_mut() else { return expr };
        let later = values
            .iter()
            .fold(Effects::default(), |all, it| all | analysis.value(self.builder.program, it));
        let inside = self.is_inside(place, later);
        for value in values.iter_mut().filter(|_| later.writes != 0 || later.reads & ORDER != 0) {
            save(self.builder, &mut self.before, None, value);
        }
        let zero = Expr::new(ExprKind::Zero, ty, span);
        Expr::new(ExprKind::Conditional(inside.into(), expr.into(), zero.into()), ty, span)
    }

    /// `modf` or `frexp`, whose second result goes through a local.
    fn split(&mut self, mut expr: Expr) -> Expr {
        let ExprKind::Op(_, arguments) = &mut expr.kind else { return expr };
        let [value, place] = &mut arguments[..] else { return expr };
        save(self.builder, &mut self.before, None, value);
        let inside = self.is_inside(place, Effects::default());
        let part = self.builder.declare(&mut self.before, "part", place.ty, None);
        let stored = store(std::mem::replace(place, part.clone()), part);
        let name = describe(self.builder, &expr);
        let fraction = self.builder.save(&mut self.before, &name, expr);
        self.before.push(branch(inside, vec![stored], Vec::new()));
        fraction
    }
}

fn is_inside(builder: &mut Builder, element: &Expr) -> Expr {
    let ExprKind::Index(array, index) = &element.kind else {
        return Expr::bool(true, element.span);
    };
    let index = unsigned(builder, (**index).clone());
    let length = Expr::op(Op::ArrayLength, vec![(**array).clone()], TypeId::U32, index.span);
    let length = length.convert(index.ty);
    builder.binary(BinaryOp::Less, index, length)
}

fn or_zero(builder: &mut Builder, inside: Expr, place: Expr) -> Expr {
    let (ty, span) = (place.ty, place.span);
    let zero = match builder.program.types[ty] {
        Type::Scalar(_) => builder.number(0, ty),
        _ => Expr::new(ExprKind::Zero, ty, span),
    };
    Expr::new(ExprKind::Conditional(inside.into(), place.into(), zero.into()), ty, span)
}

//! Expressions.

use super::place::{Place, Root};
use super::{Emitter, Number, Shape};
use crate::grammar::Op;
use crate::module::{Id, Origin, Words};
use shaderlens_model::Scalar;
use shaderlens_tree::{self as tree, BinaryOp, Expr, ExprKind, Literal, Storage, TypeId, UnaryOp};

/// The most operations that are evaluated needlessly to save a branch.
const HARMLESS: u32 = 12;

impl Emitter<'_> {
    /// 0 for `void`.
    pub(super) fn value(&mut self, expr: &Expr) -> Id {
        let (outer, first_new) = (self.enter(expr.span), self.module.bound);
        let siblings = self.precision.take();
        let value = self.evaluate(expr);
        self.settle_precision(expr, value, first_new, siblings);
        self.leave(outer);
        value
    }

    /// Of a scalar or a vector.
    pub(super) fn number(&mut self, expr: &Expr) -> Number {
        let value = self.value(expr);
        self.shape_of(expr.ty).holding(value)
    }

    pub(super) fn numbers(&mut self, exprs: &[Expr]) -> Vec<Number> {
        exprs.iter().map(|expr| self.number(expr)).collect()
    }

    /// Of a type that must be a scalar or a vector.
    pub(super) fn shape_of(&mut self, ty: TypeId) -> Shape {
        self.shape(ty).unwrap_or_else(|| {
            let name = self.types.name(ty, self.program.language);
            self.unexpected(&format!("this operation on `{name}`"));
            Shape::single(Scalar::U32)
        })
    }

    /// As a value of this type, which may be `void`.
    pub(super) fn result(&mut self, value: Number, ty: TypeId) -> Id {
        if ty == TypeId::VOID {
            return 0;
        }
        let shape = self.shape_of(ty);
        self.fit(value, shape).id
    }

    /// Evaluates an expression whose value is not wanted.
    pub(super) fn effect(&mut self, expr: &Expr) {
        let outer = self.enter(expr.span);
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Zero => {}
            ExprKind::Assign { place, value, .. } => drop(self.assign(place, value, false)),
            ExprKind::Sequence(block, last) => {
                self.statements(block);
                self.effect(last);
            }
            ExprKind::Convert(inner) => self.effect(inner),
            _ => drop(self.place(expr)),
        }
        self.leave(outer);
    }

    fn evaluate(&mut self, expr: &Expr) -> Id {
        use ExprKind::*;
        match &expr.kind {
            Literal(literal) => {
                let shape = self.shape_of(expr.ty);
                let single = self.literal(*literal, shape.scalar);
                self.splat(single, shape.count).id
            }
            Zero => self.zero(expr.ty),
            Construct(parts) => self.construct(parts, expr.ty),
            Convert(inner) if expr.ty == TypeId::VOID => {
                self.effect(inner);
                0
            }
            Convert(inner) => {
                let value = self.value(inner);
                self.convert(value, inner.ty, expr.ty)
            }
            Unary(op, operand) => {
                let operand = self.number(operand);
                self.unary(*op, operand).id
            }
            Binary(op, left, right) => self.operator(*op, left, right, expr.ty),
            And(left, right) => self.short_circuit(BinaryOp::And, left, right),
            Or(left, right) => self.short_circuit(BinaryOp::Or, left, right),
            Conditional(condition, accept, reject) => {
                self.conditional(condition, accept, reject, expr.ty)
            }
            Assign { place, value, gives_old } => self.assign(place, value, *gives_old),
            Current => match self.frame.targets.last().cloned() {
                Some(place) => self.load(&place),
                None => self.unexpected("this assignment"),
            },
            Call(function, arguments) => self.call(*function, arguments),
            Op(op, arguments) => self.operation(op, arguments, expr),
            Sequence(block, last) => {
                self.statements(block);
                self.value(last)
            }
            Local(_)
            | Global(_)
            | Contents(_)
            | Texel { .. }
            | Member(..)
            | Index(..)
            | Swizzle(..) => {
                let place = self.place(expr);
                self.load(&place)
            }
            Error | String(_) | At { .. } | MatrixSwizzle(..) | Operand(_) => {
                self.unexpected("this expression")
            }
        }
    }

    pub(super) fn convert(&mut self, value: Id, from: TypeId, to: TypeId) -> Id {
        if from == to || self.ty(from) == self.ty(to) {
            return value;
        }
        let value = self.shape_of(from).holding(value);
        self.result(value, to)
    }

    fn operator(&mut self, op: BinaryOp, left: &Expr, right: &Expr, ty: TypeId) -> Id {
        let (a, b) = (self.value(left), self.value(right));
        // In a chain over several lines, each operator belongs with the operand that it brings in.
        if right.span.end > right.span.start && right.span.end <= self.span.end {
            self.origin = Origin(right.span.start.max(self.span.start));
        }
        if self.columns(left.ty).is_some() && self.columns(right.ty).is_some() {
            return self.by_columns(op, ty, a, b);
        }
        let (a, b) = (self.shape_of(left.ty).holding(a), self.shape_of(right.ty).holding(b));
        let value = self.binary(op, a, b);
        self.result(value, ty)
    }

    fn assign(&mut self, place: &Expr, value: &Expr, gives_old: bool) -> Id {
        let (ty, place) = (place.ty, self.place(place));
        let old = gives_old.then(|| self.load(&place));
        self.frame.targets.push(old.map_or_else(|| place.clone(), |old| Place::value(old, ty)));
        let new = self.value(value);
        self.frame.targets.pop();
        let new = self.convert(new, value.ty, ty);
        self.store(&place, new);
        old.unwrap_or(new)
    }

    fn construct(&mut self, parts: &[Expr], ty: TypeId) -> Id {
        if self.shape(ty).is_some() {
            let parts = self.numbers(parts);
            return self.vector(&parts).id;
        }
        let mut ids: Words = parts.iter().map(|part| self.value(part)).collect();
        // The initialiser of a constant matrix lists its scalars.
        if let Some((column, count)) = self.columns(ty)
            && ids.len() > count as usize
        {
            let column_type = self.numeric(column);
            let columns = ids.chunks(column.count.into()).map(|it| self.composite(column_type, it));
            ids = columns.collect();
        }
        let ty = self.ty(ty);
        self.composite(ty, &ids)
    }

    fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Id {
        let left = self.number(left);
        if let Some(&Literal::Bool(known)) = self.known.get(&left.id) {
            return if known == (op == BinaryOp::Or) { left.id } else { self.value(right) };
        }
        if self.frame.is_constant || self.is_harmless(right, &mut { HARMLESS }) {
            let right = self.number(right);
            return self.binary(op, left, right).id;
        }
        let decides = if op == BinaryOp::Or { self.unary(UnaryOp::Not, left) } else { left };
        let [undecided, merge] = self.labels();
        self.selection(decides.id, [undecided, merge], merge, 0);
        let mut arrivals = Words::from_slice(&[left.id, self.frame.previous_block]);
        self.open(undecided);
        self.arm(right, merge, &mut arrivals);
        self.open(merge);
        self.compute(Op::Phi, left.shape(), &arrivals).id
    }

    fn conditional(&mut self, condition: &Expr, accept: &Expr, reject: &Expr, ty: TypeId) -> Id {
        let condition = self.number(condition);
        if let Some(&Literal::Bool(known)) = self.known.get(&condition.id) {
            return self.value(if known { accept } else { reject });
        }
        let budget = &mut { HARMLESS };
        let is_harmless = self.is_harmless(accept, budget) && self.is_harmless(reject, budget);
        if self.shape(ty).is_some() && (is_harmless || self.frame.is_constant) {
            let (accept, reject) = (self.number(accept), self.number(reject));
            return self.select(condition, accept, reject).id;
        }
        let ([first, second, merge], mut arrivals) = (self.labels(), Words::new());
        self.selection(condition.id, [first, second], merge, 0);
        for (label, arm) in [(first, accept), (second, reject)] {
            self.open(label);
            self.arm(arm, merge, &mut arrivals);
        }
        self.merge(merge, !arrivals.is_empty());
        if ty == TypeId::VOID || arrivals.is_empty() {
            return self.zero(ty);
        }
        let ty = self.ty(ty);
        self.emit(Op::Phi, ty, &arrivals)
    }

    /// Evaluates an arm, goes to `merge`, and adds the value and the block that it came from.
    fn arm(&mut self, arm: &Expr, merge: Id, arrivals: &mut Words) {
        self.nest(1);
        let value = self.value(arm);
        self.nest(-1);
        if self.branch(merge) {
            arrivals.extend_from_slice(&[value, self.frame.previous_block]);
        }
    }

    /// Whether it is small, and can be evaluated needlessly without an effect, a fault or a race.
    fn is_harmless(&self, expr: &Expr, budget: &mut u32) -> bool {
        use ExprKind::*;
        let mut harmless = match &expr.kind {
            Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => {
                self.types.scalar_of(expr.ty).is_some_and(Scalar::is_float)
            }
            Local(local) => self.frame.locals[local.index()].as_ref().is_some_and(|place| {
                place.steps.is_empty()
                    && matches!(place.root, Root::Value(_) | Root::Variable { .. })
            }),
            Global(id) => {
                !matches!(self.program[*id].storage, Storage::Workgroup | Storage::Uniform)
            }
            Literal(_) | Zero | Member(..) | Swizzle(..) | Construct(_) | Convert(_) => true,
            Unary(..) | Binary(..) | And(..) | Or(..) | Op(tree::Op::NonUniform, _) => true,
            _ => false,
        };
        *budget = budget.saturating_sub(1);
        expr.for_each_operand(&mut |operand| {
            harmless = harmless && *budget > 0 && self.is_harmless(operand, budget);
        });
        harmless
    }
}

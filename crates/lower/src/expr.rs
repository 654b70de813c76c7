//! Expressions, as values and as places.

use crate::place::{Place, Root, Step};
use crate::{Lowerer, Value};
use naga::Statement;
use shaderlens_interface::held::Held;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Op, Type, TypeId, UnaryOp};

impl Lowerer<'_> {
    pub(crate) fn value(&mut self, expr: &Expr) -> Value {
        self.at(expr.span, |this| {
            let value = if this.exhausted() { this.zero(expr.ty) } else { this.evaluate(expr) };
            this.convert(value, expr.ty)
        })
    }

    pub(crate) fn values(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// Evaluates an expression whose value is not wanted.
    pub(crate) fn effect(&mut self, expr: &Expr) {
        self.at(expr.span, |this| match &expr.kind {
            ExprKind::Assign { place, value, .. } => drop(this.assign(place, value, false)),
            ExprKind::Op(op, arguments) => drop(this.op(op, arguments, expr.ty, false)),
            ExprKind::Sequence(block, last) => {
                this.statements(block);
                this.effect(last);
            }
            ExprKind::Convert(inner) => this.effect(inner),
            _ => drop(this.place(expr)),
        });
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(*literal, expr.ty),
            ExprKind::Zero => self.zero(expr.ty),
            ExprKind::Error => self.fail("this expression has an error", expr.ty),
            ExprKind::String(_) => self.fail("a string can only be the format of printf", expr.ty),
            ExprKind::Construct(arguments) => self.construct(arguments, expr.ty),
            ExprKind::Convert(inner) => self.value(inner),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(*op, operand)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(*op, left, right)
            }
            ExprKind::And(left, right) => self.short_circuit(BinaryOp::And, left, right),
            ExprKind::Or(left, right) => self.short_circuit(BinaryOp::Or, left, right),
            ExprKind::Conditional(condition, accept, reject) => {
                self.conditional(condition, accept, reject, expr.ty)
            }
            ExprKind::Assign { place, value, gives_old } => self.assign(place, value, *gives_old),
            ExprKind::Current => match self.frame.targets.last().cloned() {
                Some((place, old)) => old.unwrap_or_else(|| self.load(&place)),
                None => self.fail("there is nothing to assign to here", expr.ty),
            },
            ExprKind::Operand(index) => self.frame.operands[*index as usize],
            ExprKind::Call(function, arguments) => self.call(*function, arguments),
            ExprKind::Op(op, arguments) => self.op(op, arguments, expr.ty, expr.ty != TypeId::VOID),
            _ => {
                let place = self.place(expr);
                self.load(&place)
            }
        }
    }

    /// What is not a place becomes one that can only be read.
    pub(crate) fn place(&mut self, expr: &Expr) -> Place {
        self.at(expr.span, |this| match &expr.kind {
            ExprKind::Local(local) => this.local(*local),
            ExprKind::Global(global) => this.global(*global),
            ExprKind::Contents(buffer) => {
                let buffer = this.value(buffer);
                this.contents(buffer, None, expr.ty)
            }
            ExprKind::At { buffer, offset } => {
                let (buffer, offset) = (this.value(buffer), this.value(offset));
                let offset = this.convert(offset, TypeId::U32);
                this.contents(buffer, Some(offset), expr.ty)
            }
            ExprKind::Texel { texture, coordinate } => {
                let (texture, coordinate) = (this.value(texture), this.value(coordinate));
                Place::new(Root::Texel { texture, coordinate }, expr.ty)
            }
            ExprKind::Member(base, index) => {
                let base = this.place(base);
                this.step(base, Step::Fixed(*index))
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (this.place(base), this.value(index));
                this.index(base, index)
            }
            ExprKind::Swizzle(base, components) => {
                let base = this.place(base);
                this.pick(base, components.iter().map(|&c| vec![c]).collect(), expr.ty)
            }
            ExprKind::MatrixSwizzle(base, elements) => {
                let base = this.place(base);
                this.pick(base, elements.iter().map(|&(i, j)| vec![i, j]).collect(), expr.ty)
            }
            ExprKind::Sequence(block, last) => {
                this.statements(block);
                this.place(last)
            }
            ExprKind::Op(Op::View, arguments) => this.view(arguments, expr.ty),
            _ => Place::of_value(this.value(expr)),
        })
    }

    /// The place behind an argument that is written to.
    pub(crate) fn written_place(&mut self, mut argument: &Expr) -> Place {
        while let ExprKind::Convert(inner) = &argument.kind {
            argument = inner;
        }
        self.place(argument)
    }

    fn assign(&mut self, place: &Expr, value: &Expr, gives_old: bool) -> Value {
        let place = self.place(place);
        let old = gives_old.then(|| self.load(&place));
        self.frame.targets.push((place.clone(), old));
        let value = self.value(value);
        self.frame.targets.pop();
        let value = self.convert(value, place.ty);
        self.store(&place, value);
        old.unwrap_or(value)
    }

    fn construct(&mut self, arguments: &[Expr], ty: TypeId) -> Value {
        let mut parts = self.values(arguments);
        match (self.types[ty], &parts[..]) {
            (Type::Texture(_), &[texture, sampler]) => return self.combine(texture, sampler, ty),
            (Type::Struct(_) | Type::Array(..), _) => {
                for (index, part) in (0..).zip(&mut parts) {
                    let wanted = self.part_type(ty, Step::Fixed(index));
                    *part = self.convert(*part, wanted);
                }
                return self.compose(ty, &parts);
            }
            _ => {}
        }
        let (row, scalar) = (self.types.element(ty), self.scalar(ty));
        let fits = |part: &Value| match self.is_matrix(ty) {
            true => Some(part.ty) == row,
            false => self.is_flat(part.ty) && self.scalar(part.ty) == scalar,
        };
        let components: u32 = parts.iter().map(|part| self.width(part.ty)).sum();
        if parts.iter().all(fits) && components == self.width(ty) {
            return self.compose(ty, &parts);
        }
        let scalars = parts.into_iter().flat_map(|part| self.scalars(part)).collect();
        self.fill(ty, scalars)
    }

    fn combine(&mut self, texture: Value, sampler: Value, ty: TypeId) -> Value {
        let (Some((image, _)), Some((filter, index))) =
            (self.resolve(texture), self.resolve(sampler))
        else {
            return self.zero(ty);
        };
        let mut indices = Value { ty: TypeId::U32, ..texture };
        if let Some(index) = index {
            let high = self.binary_with(BinaryOp::ShiftLeft, index, 16);
            indices = self.binary(BinaryOp::Or, indices, high);
        }
        Value { ty, held: self.holdings.intern(Held::Pair(image, filter)), ..indices }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let left = self.value(left);
        if let Some(Literal::Bool(known)) = self.known(left) {
            return if known == (op == BinaryOp::Or) { left } else { self.value(right) };
        }
        if self.is_harmless(right, &mut 16) {
            let right = self.value(right);
            return self.binary(op, left, right);
        }
        let result = self.temporary("condition", left);
        let undecided = if op == BinaryOp::Or { self.unary(UnaryOp::Not, left) } else { left };
        let evaluate = |this: &mut Self| {
            let right = this.value(right);
            this.store_pointer(result, right);
        };
        self.branch(undecided, evaluate, |_| {});
        self.load_pointer(result, TypeId::BOOL)
    }

    fn conditional(&mut self, condition: &Expr, accept: &Expr, reject: &Expr, ty: TypeId) -> Value {
        let condition = self.value(condition);
        if let Some(Literal::Bool(known)) = self.known(condition) {
            return self.value(if known { accept } else { reject });
        }
        if ty == TypeId::VOID {
            self.branch(condition, |this| this.effect(accept), |this| this.effect(reject));
            return self.void();
        }
        if self.is_flat(ty)
            && self.is_harmless(accept, &mut 16)
            && self.is_harmless(reject, &mut 16)
        {
            let (accept, reject) = (self.value(accept), self.value(reject));
            return self.select(condition, accept, reject);
        }
        let result = self.variable("chosen", ty);
        let choose = |this: &mut Self, arm| {
            let value = this.value(arm);
            this.store_pointer(result, value);
            value.held
        };
        let (first, second) =
            self.branch(condition, |this| choose(this, accept), |this| choose(this, reject));
        Value { held: self.holdings.either(first, second), ..self.load_pointer(result, ty) }
    }

    /// An `if` around code of the user's, which may put resources in variables.
    pub(crate) fn branch<A, B>(
        &mut self,
        condition: Value,
        accept: impl FnOnce(&mut Self) -> A,
        reject: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        let mark = self.frame.held.mark();
        let (accept, first) = self.block_giving(accept);
        let accepted = self.frame.held.rewind(mark);
        let (reject, second) = self.block_giving(reject);
        let rejected = self.frame.held.rewind(mark);
        self.frame.held.join([accepted, rejected], &mut self.holdings);
        self.push(Statement::If { condition: condition.handle, accept, reject });
        (first, second)
    }

    /// Whether it is small, and can be evaluated needlessly without an effect or a fault.
    fn is_harmless(&self, expr: &Expr, budget: &mut u32) -> bool {
        use ExprKind::*;
        let mut harmless = match &expr.kind {
            Binary(op, ..) => !matches!(op, BinaryOp::Divide | BinaryOp::Remainder),
            // It may be another name for memory that is shared, or indexed.
            Local(local) => self.frame.locals.get(local).is_none_or(|place| {
                place.steps.is_empty()
                    && matches!(place.root, Root::Value(_) | Root::Variable { .. })
            }),
            Literal(_) | Zero | Member(..) | Swizzle(..) | MatrixSwizzle(..) => true,
            Construct(_) | Convert(_) | Unary(..) | And(..) | Or(..) | Operand(_) => true,
            Op(shaderlens_tree::Op::NonUniform, _) => true,
            Op(shaderlens_tree::Op::Defined(definition), _) => {
                definition.steps.is_empty()
                    && definition.outputs.is_empty()
                    && definition
                        .result
                        .as_ref()
                        .is_some_and(|result| self.is_harmless(result, budget))
            }
            _ => false,
        };
        *budget = budget.saturating_sub(1);
        expr.for_each_operand(&mut |operand| {
            harmless = harmless && *budget > 0 && self.is_harmless(operand, budget);
        });
        harmless
    }
}

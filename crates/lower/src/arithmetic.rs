//! Operators, which work component by component.

use crate::{Lowerer, Value};
use naga::{BinaryOperator, Expression, RelationalFunction, UnaryOperator};
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::values::is_small_float;
use shaderlens_tree::fold;
use shaderlens_tree::{BinaryOp, Literal, Type, TypeId, UnaryOp};

impl Lowerer<'_> {
    pub(crate) fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        let (scalar, ty) = (self.scalar(value.ty), value.ty);
        if self.is_matrix(ty) {
            return self.by_rows(ty, &[value], &mut |this, row| this.unary(op, row[0]));
        }
        if is_small_float(scalar) {
            let bits = self.retype(value, Scalar::U32);
            return Value {
                ty,
                ..self.binary_with(BinaryOp::Xor, bits, 1 << (8 * scalar.size() - 1))
            };
        }
        let op = match (op, self.known(value)) {
            (UnaryOp::Negate, Some(Literal::Int(x))) => return self.number(x.wrapping_neg(), ty),
            (UnaryOp::Negate, Some(Literal::Float(x))) => {
                return self.literal(Literal::Float(-x), ty);
            }
            (UnaryOp::Negate, _) if scalar.is_unsigned_integer() => {
                let zero = self.zero(ty);
                return self.binary(BinaryOp::Subtract, zero, value);
            }
            (UnaryOp::Negate, _) => UnaryOperator::Negate,
            (UnaryOp::BitNot, _) if scalar != Scalar::Bool => UnaryOperator::BitwiseNot,
            _ => UnaryOperator::LogicalNot,
        };
        let result = self.emit(Expression::Unary { op, expr: value.handle }, ty);
        self.normalize(result)
    }

    /// With a number on the right.
    pub(crate) fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        use BinaryOp::*;
        let ty = match (op, right) {
            (Add | ShiftLeft | ShiftRight, 0) | (Multiply | Divide, 1) => return left,
            (ShiftLeft | ShiftRight, _) => TypeId::U32,
            _ => self.types.scalar(self.scalar(left.ty)),
        };
        let right = self.number(right, ty);
        self.binary(op, left, right)
    }

    /// The type of whichever has the shape that the others spread to.
    pub(crate) fn widest(&self, values: &[Value]) -> TypeId {
        let rank = |value: &&Value| (self.width(value.ty), self.is_matrix(value.ty));
        values.iter().rev().max_by_key(rank).map_or(TypeId::U32, |value| value.ty)
    }

    pub(crate) fn spread(&mut self, value: Value, shape: TypeId) -> Value {
        if self.is_single(value.ty) { self.splat(value, shape) } else { value }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        use BinaryOp::*;
        let (scalar, shape) = (self.scalar(left.ty), self.widest(&[left, right]));
        let result = if op.is_comparison() { Scalar::Bool } else { scalar };
        let ty = self.types.with_scalar(shape, result);
        let scales = op == Multiply && (self.is_single(left.ty) || self.is_single(right.ty));
        if self.is_matrix(shape) {
            let adds = matches!(op, Add | Subtract) && left.ty == right.ty;
            if !(self.is_naga_matrix(shape) && (scales || adds)) {
                return self.by_rows(shape, &[left, right], &mut |this, rows| {
                    this.binary(op, rows[0], rows[1])
                });
            }
        }
        let counts = scalar == Scalar::Bool && !matches!(op, And | Or | Xor | Equal | NotEqual);
        if is_small_float(scalar) || counts {
            let wide = if counts { Scalar::I32 } else { Scalar::F32 };
            let (left, right) = (self.cast(left, wide), self.cast(right, wide));
            let value = self.binary(op, left, right);
            return self.cast(value, result);
        }
        // Offsets, indices and the lengths of arrays need integers folded.
        if let (Some(a @ Literal::Int(_)), Some(b)) = (self.known(left), self.known(right))
            && let Some(folded) = fold::binary(op, a, b, scalar)
        {
            return self.literal(folded, ty);
        }
        if op == NotEqual && scalar.is_float() {
            // naga's own `!=` is false for NaN in SPIR-V.
            let equal = self.binary(Equal, left, right);
            return self.unary(UnaryOp::Not, equal);
        }
        let (mut left, mut right) = (left, right);
        if matches!(op, ShiftLeft | ShiftRight) {
            right = self.shift_count(right, scalar);
        }
        let may_be_zero = matches!(op, Divide | Remainder) && !self.is_safe_divisor(right);
        if may_be_zero {
            right = self.opaque(right);
        }
        let may_fail = scalar.is_float() && !op.is_comparison() || op == ShiftLeft;
        if may_fail && self.is_constant(right) {
            left = self.opaque(left);
        }
        if !scales {
            (left, right) = (self.spread(left, shape), self.spread(right, shape));
        }
        let logical = scalar == Scalar::Bool && self.is_single(shape);
        let operator = match op {
            Add => BinaryOperator::Add,
            Subtract => BinaryOperator::Subtract,
            Multiply => BinaryOperator::Multiply,
            Divide => BinaryOperator::Divide,
            Remainder => BinaryOperator::Modulo,
            And if logical => BinaryOperator::LogicalAnd,
            Or if logical => BinaryOperator::LogicalOr,
            And => BinaryOperator::And,
            Or => BinaryOperator::InclusiveOr,
            Xor if scalar == Scalar::Bool => BinaryOperator::NotEqual,
            Xor => BinaryOperator::ExclusiveOr,
            ShiftLeft => BinaryOperator::ShiftLeft,
            ShiftRight => BinaryOperator::ShiftRight,
            Equal => BinaryOperator::Equal,
            NotEqual => BinaryOperator::NotEqual,
            Less => BinaryOperator::Less,
            LessEqual => BinaryOperator::LessEqual,
            Greater => BinaryOperator::Greater,
            GreaterEqual => BinaryOperator::GreaterEqual,
        };
        let value = self.naga_binary(operator, left, right, ty);
        match op {
            // D3D defines both as all ones, and naga as the dividend and zero.
            _ if may_be_zero && scalar == Scalar::U32 && self.tree.language == Language::Hlsl => {
                let (zero, ones) = (self.zero(ty), self.number(u32::MAX.into(), TypeId::U32));
                let is_zero = self.binary(Equal, right, zero);
                self.select(is_zero, ones, value)
            }
            Add | Subtract | Multiply | Divide | ShiftLeft => self.normalize(value),
            _ => value,
        }
    }

    pub(crate) fn naga_binary(
        &mut self,
        op: BinaryOperator,
        left: Value,
        right: Value,
        ty: TypeId,
    ) -> Value {
        self.emit(Expression::Binary { op, left: left.handle, right: right.handle }, ty)
    }

    fn is_safe_divisor(&self, divisor: Value) -> bool {
        let nonzero = |value| !matches!(self.known_integer(value), Some(0 | -1) | None);
        match &self.frame.function.expressions[divisor.handle] {
            _ if self.scalar(divisor.ty).is_float() => true,
            Expression::Compose { components, .. } => {
                components.iter().all(|&handle| nonzero(Value { handle, ..divisor }))
            }
            _ => nonzero(divisor),
        }
    }

    /// As a `uint`, modulo the width. GLSL leaves larger counts undefined.
    fn shift_count(&mut self, count: Value, shifted: Scalar) -> Value {
        let mask = i64::from(shifted.size() * 8 - 1);
        let count = self.cast(count, Scalar::U32);
        let is_masked = match self.frame.function.expressions[count.handle] {
            _ if self.is_constant(count) => false,
            Expression::Binary { op: BinaryOperator::And, right, .. } => {
                self.known_integer(Value { handle: right, ..count }) == Some(mask)
            }
            _ => self.tree.language == Language::Glsl,
        };
        if is_masked { count } else { self.binary_with(BinaryOp::And, count, mask) }
    }

    pub(crate) fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        if let Some(Literal::Bool(condition)) = self.known(condition)
            && accept.ty == reject.ty
            && !self.is_single(accept.ty)
        {
            return if condition { accept } else { reject };
        }
        if self.types.scalar_of(accept.ty).is_none() {
            let chosen = self.temporary("chosen", reject);
            self.when(condition, |this| this.store_pointer(chosen, accept));
            let held = self.holdings.either(accept.held, reject.held);
            return Value { held, ..self.load_pointer(chosen, accept.ty) };
        }
        let shape = self.widest(&[accept, reject, condition]);
        if self.is_matrix(shape) {
            return self.by_rows(shape, &[condition, accept, reject], &mut |this, rows| {
                this.select(rows[0], rows[1], rows[2])
            });
        }
        let (accept, reject) = (self.spread(accept, shape), self.spread(reject, shape));
        // naga panics when it folds a choice between vectors that are made of vectors.
        let folds = !self.is_single(shape) && self.is_constant(accept) && self.is_constant(reject);
        let condition = if folds { self.opaque(condition) } else { condition };
        let expression = Expression::Select {
            condition: condition.handle,
            accept: accept.handle,
            reject: reject.handle,
        };
        self.emit(expression, accept.ty)
    }

    /// `all`, or `any`.
    pub(crate) fn reduce(&mut self, value: Value, all: bool) -> Value {
        let value = self.cast(value, Scalar::Bool);
        if self.is_matrix(value.ty) {
            let rows: Vec<_> = self.parts(value).into_iter().map(|r| self.reduce(r, all)).collect();
            let ty = self.types.vector(Scalar::Bool, rows.len() as u8);
            let rows = self.compose(ty, &rows);
            return self.reduce(rows, all);
        }
        if self.is_single(value.ty) {
            return Value { ty: TypeId::BOOL, ..value };
        }
        let fun = if all { RelationalFunction::All } else { RelationalFunction::Any };
        self.emit(Expression::Relational { fun, argument: value.handle }, TypeId::BOOL)
    }

    pub(crate) fn equal(&mut self, left: Value, right: Value) -> Value {
        if !matches!(self.types[left.ty], Type::Array(..) | Type::Struct(_)) {
            let each = self.binary(BinaryOp::Equal, left, right);
            return self.reduce(each, true);
        }
        let yes = self.number(1, TypeId::BOOL);
        let so_far = self.temporary("equal", yes);
        self.for_each_part(left.ty, &mut |this, step| {
            let (left, right) = (this.select_part(left, step), this.select_part(right, step));
            let (same, before) = (this.equal(left, right), this.load_pointer(so_far, TypeId::BOOL));
            let both = this.binary(BinaryOp::And, before, same);
            this.store_pointer(so_far, both);
        });
        self.load_pointer(so_far, TypeId::BOOL)
    }
}

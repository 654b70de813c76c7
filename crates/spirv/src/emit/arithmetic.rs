//! Operators.

use super::convert::is_small_float;
use super::{Emitter, Number, Shape};
use crate::grammar::Op;
use crate::module::{Id, Words};
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{BinaryOp as B, Literal, TypeId, UnaryOp, fold};

/// The one of these that is for floats, signed integers, unsigned integers or `bool`s.
pub(super) fn by_kind<T: Copy>(scalar: Scalar, choices: [T; 4]) -> T {
    choices[match scalar {
        Scalar::Bool => 3,
        _ if scalar.is_float() => 0,
        _ => 1 + usize::from(scalar.is_unsigned_integer()),
    }]
}

fn opcode(op: B, scalar: Scalar) -> Op {
    use Op::*;
    let choices = match op {
        B::Add => [FAdd, IAdd, IAdd, IAdd],
        B::Subtract => [FSub, ISub, ISub, ISub],
        B::Multiply => [FMul, IMul, IMul, IMul],
        B::Divide => [FDiv, SDiv, UDiv, UDiv],
        B::Remainder => [FRem, SRem, UMod, UMod],
        B::And => [BitwiseAnd, BitwiseAnd, BitwiseAnd, LogicalAnd],
        B::Or => [BitwiseOr, BitwiseOr, BitwiseOr, LogicalOr],
        B::Xor => [BitwiseXor, BitwiseXor, BitwiseXor, LogicalNotEqual],
        B::ShiftLeft => [ShiftLeftLogical; 4],
        B::ShiftRight if scalar.is_signed_integer() => [ShiftRightArithmetic; 4],
        B::ShiftRight => [ShiftRightLogical; 4],
        B::Equal => [FOrdEqual, IEqual, IEqual, LogicalEqual],
        B::NotEqual => [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
        B::Less => [FOrdLessThan, SLessThan, ULessThan, ULessThan],
        B::LessEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, ULessThanEqual],
        B::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan, UGreaterThan],
        B::GreaterEqual => {
            [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, UGreaterThanEqual]
        }
    };
    by_kind(scalar, choices)
}

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, value: Number) -> Number {
        let scalar = value.scalar;
        if let Some(folded) = self.known.get(&value.id).and_then(|&it| fold::unary(op, it, scalar))
        {
            return self.literal(folded, scalar);
        }
        if is_small_float(scalar) {
            let wide = self.cast(value, Scalar::F32);
            let wide = self.unary(op, wide);
            return self.cast(wide, scalar);
        }
        let op = match op {
            UnaryOp::Negate if scalar == Scalar::Bool => return value,
            UnaryOp::Negate if scalar.is_float() => Op::FNegate,
            UnaryOp::Negate => Op::SNegate,
            _ if scalar == Scalar::Bool => Op::LogicalNot,
            _ => Op::Not,
        };
        self.compute(op, value.shape(), &[value.id])
    }

    /// With a whole number on the right.
    pub(super) fn binary_with(&mut self, op: B, left: Number, right: i64) -> Number {
        let right = self.whole(right, left.shape());
        self.binary(op, left, right)
    }

    pub(super) fn binary(&mut self, op: B, left: Number, right: Number) -> Number {
        let (scalar, count) = (left.scalar, left.count.max(right.count));
        let result = if op.is_comparison() { Scalar::Bool } else { scalar };
        let shape = Shape { scalar: result, count };
        if let (Some(&a), Some(&b)) = (self.known.get(&left.id), self.known.get(&right.id))
            && let Some(folded) = fold::binary(op, a, b, scalar)
        {
            return self.literal(folded, result);
        }
        let is_logical = matches!(op, B::And | B::Or | B::Xor | B::Equal | B::NotEqual);
        if is_small_float(scalar) || scalar == Scalar::Bool && !is_logical {
            let wide = if scalar.is_float() { Scalar::F32 } else { Scalar::I32 };
            let (left, right) = (self.cast(left, wide), self.cast(right, wide));
            let value = self.binary(op, left, right);
            return self.cast(value, result);
        }
        if op == B::Multiply && scalar.is_float() && left.count != right.count {
            let words = if left.count > 1 { [left.id, right.id] } else { [right.id, left.id] };
            return self.compute(Op::VectorTimesScalar, shape, &words);
        }
        let (left, right) = (self.splat(left, count), self.splat(right, count));
        // Vulkan leaves `OpSRem` undefined for negative operands. WGSL's guards have seen to that in
        // functions.
        let is_guarded = self.is_from(Language::Wgsl) && !self.frame.is_constant;
        if op == B::Remainder && scalar.is_signed_integer() && !is_guarded {
            let quotient = self.binary(B::Divide, left, right);
            let product = self.binary(B::Multiply, quotient, right);
            return self.binary(B::Subtract, left, product);
        }
        self.compute(opcode(op, scalar), shape, &[left.id, right.id])
    }

    /// The sum or difference of two matrices, which SPIR-V takes column by column.
    pub(super) fn by_columns(&mut self, op: B, ty: TypeId, left: Id, right: Id) -> Id {
        let Some((column, count)) = self.columns(ty) else {
            return self.unexpected("this operator");
        };
        let columns = (0..count).map(|index| {
            let (left, right) = (self.part(column, left, index), self.part(column, right, index));
            self.binary(op, left, right).id
        });
        let (columns, ty): (Words, _) = (columns.collect(), self.ty(ty));
        self.composite(ty, &columns)
    }

    pub(super) fn select(
        &mut self,
        mut condition: Number,
        accept: Number,
        reject: Number,
    ) -> Number {
        let count = condition.count.max(accept.count).max(reject.count);
        let (accept, reject) = (self.splat(accept, count), self.splat(reject, count));
        if let Some(&Literal::Bool(known)) = self.known.get(&condition.id) {
            return if known { accept } else { reject };
        }
        if !self.has_version(4) {
            condition = self.splat(condition, count);
        }
        self.compute(Op::Select, accept.shape(), &[condition.id, accept.id, reject.id])
    }

    /// `op` is `All` or `Any`.
    pub(super) fn reduce(&mut self, op: Op, value: Number) -> Number {
        let value = self.cast(value, Scalar::Bool);
        if value.count == 1 {
            return value;
        }
        self.compute(op, Shape::single(Scalar::Bool), &[value.id])
    }

    pub(super) fn dot(&mut self, left: Number, right: Number) -> Number {
        if left.count > 1 && left.scalar.is_float() && !is_small_float(left.scalar) {
            return self.compute(Op::Dot, Shape::single(left.scalar), &[left.id, right.id]);
        }
        let products = self.binary(B::Multiply, left, right);
        let terms = self.components(products).into_iter();
        terms.reduce(|sum, term| self.binary(B::Add, sum, term)).unwrap_or(products)
    }
}

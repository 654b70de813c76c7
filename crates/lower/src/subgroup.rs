//! Subgroup and quad operations, for more types and scans than naga has.

use crate::{Lowerer, Value};
use naga::{
    BuiltIn, CollectiveOperation, DerivativeAxis, DerivativeControl, Expression, GatherMode,
    MathFunction, Statement, SubgroupOperation as S,
};
use shaderlens_model::Scalar;
use shaderlens_raise::values::is_small_float;
use shaderlens_tree::{BinaryOp as B, Literal, Op, TypeId};

impl Lowerer<'_> {
    pub(crate) fn subgroup_op(&mut self, op: &Op, values: &[Value], ty: TypeId) -> Value {
        let (mode, value) = match (op, values) {
            (&Op::Subgroup(op, scan), &[value]) => return self.collective(op, scan, value),
            (Op::Ballot, &[predicate]) => return self.ballot(predicate),
            (Op::Elect, []) => {
                let one = self.uint(1);
                let before = self.collective(S::Add, CollectiveOperation::ExclusiveScan, one);
                return self.binary_with(B::Equal, before, 0);
            }
            (Op::BroadcastFirst, &[value]) => (GatherMode::BroadcastFirst, value),
            (&Op::QuadSwap(direction), &[value]) => (GatherMode::QuadSwap(direction), value),
            (_, &[value, lane]) => {
                let lane = self.convert(lane, TypeId::U32);
                let limit = if *op == Op::QuadBroadcast { 4 } else { 128 };
                let is_fixed = self.known_integer(lane).is_some_and(|lane| lane < limit);
                let lane = if is_fixed { lane } else { self.opaque(lane) };
                let mode = match op {
                    Op::Broadcast if is_fixed => GatherMode::Broadcast(lane.handle),
                    Op::QuadBroadcast if is_fixed => GatherMode::QuadBroadcast(lane.handle),
                    Op::QuadBroadcast => {
                        let own = self.builtin(BuiltIn::SubgroupInvocationId);
                        let (quad, within) =
                            (self.binary_with(B::And, own, !3), self.binary_with(B::And, lane, 3));
                        GatherMode::Shuffle(self.binary(B::Or, quad, within).handle)
                    }
                    Op::ShuffleDown => GatherMode::ShuffleDown(lane.handle),
                    Op::ShuffleUp => GatherMode::ShuffleUp(lane.handle),
                    Op::ShuffleXor => GatherMode::ShuffleXor(lane.handle),
                    Op::Broadcast | Op::Shuffle => GatherMode::Shuffle(lane.handle),
                    _ => return self.fail("this operation has the wrong number of arguments", ty),
                };
                (mode, value)
            }
            _ => return self.fail("this operation has the wrong number of arguments", ty),
        };
        self.gather(mode, value)
    }

    fn ballot(&mut self, predicate: Value) -> Value {
        let (predicate, ty) =
            (self.convert(predicate, TypeId::BOOL), self.types.vector(Scalar::U32, 4));
        let result = self.emit(Expression::SubgroupBallotResult, ty);
        self.push(Statement::SubgroupBallot {
            result: result.handle,
            predicate: Some(predicate.handle),
        });
        result
    }

    fn subgroup_result(&mut self, ty: TypeId) -> Value {
        let naga_type = self.value_type(ty);
        self.emit(Expression::SubgroupOperationResult { ty: naga_type }, ty)
    }

    pub(crate) fn gather(&mut self, mode: GatherMode, value: Value) -> Value {
        if !self.is_flat(value.ty) {
            return self.build(value.ty, &mut |this, step| {
                let part = this.select_part(value, step);
                this.gather(mode, part)
            });
        }
        if self.scalar(value.ty) == Scalar::Bool {
            let number = self.cast(value, Scalar::U32);
            let number = self.gather(mode, number);
            return self.cast(number, Scalar::Bool);
        }
        let result = self.subgroup_result(value.ty);
        self.push(Statement::SubgroupGather {
            mode,
            argument: value.handle,
            result: result.handle,
        });
        result
    }

    pub(crate) fn collective(&mut self, op: S, scan: CollectiveOperation, value: Value) -> Value {
        if self.is_matrix(value.ty) {
            return self
                .by_rows(value.ty, &[value], &mut |this, row| this.collective(op, scan, row[0]));
        }
        let (scalar, reduces) = (self.scalar(value.ty), scan == CollectiveOperation::Reduce);
        let votes = matches!(op, S::All | S::Any) && reduces && self.is_single(value.ty);
        let (op, value) = match op {
            S::All | S::Any if votes => (op, self.cast(value, Scalar::Bool)),
            S::All => (S::And, value),
            S::Any => (S::Or, value),
            _ => (op, value),
        };
        if !reduces && !matches!(op, S::Add | S::Mul) {
            return self.scan_by_shuffles(op, scan, value);
        }
        let is_bitwise = matches!(op, S::And | S::Or | S::Xor);
        let wide = match scalar {
            _ if votes => Scalar::Bool,
            _ if is_small_float(scalar) => Scalar::F32,
            Scalar::Bool => Scalar::U32,
            Scalar::I16 | Scalar::U16 if is_bitwise => Scalar::U32,
            _ => scalar,
        };
        let argument = self.cast(value, wide);
        let result = self.subgroup_result(argument.ty);
        self.push(Statement::SubgroupCollectiveOperation {
            op,
            collective_op: scan,
            argument: argument.handle,
            result: result.handle,
        });
        let result = self.normalize(result);
        self.cast(result, scalar)
    }

    /// Every active lane visits each active lane in turn, and takes in those before it.
    fn scan_by_shuffles(&mut self, op: S, scan: CollectiveOperation, value: Value) -> Value {
        let (scalar, ty) = (self.scalar(value.ty), value.ty);
        let largest =
            (u64::MAX >> (64 - 8 * scalar.size() + u32::from(scalar.is_signed_integer()))) as i64;
        let identity = match op {
            S::Min if scalar.is_float() => Literal::Float(f64::INFINITY),
            S::Max if scalar.is_float() => Literal::Float(f64::NEG_INFINITY),
            S::Min => Literal::Int(largest),
            S::Max if scalar.is_signed_integer() => Literal::Int(!largest),
            S::And => Literal::Int(-1),
            _ => Literal::Int(0),
        };
        let (identity, yes) = (self.literal(identity, ty), self.number(1, TypeId::BOOL));
        let (total, active) = (self.temporary("total", identity), self.ballot(yes));
        let (own, count) =
            (self.builtin(BuiltIn::SubgroupInvocationId), self.builtin(BuiltIn::SubgroupSize));
        self.repeat(count, |this, lane| {
            let other = this.gather(GatherMode::Shuffle(lane.handle), value);
            let word = this.binary_with(B::ShiftRight, lane, 5);
            let word = this.select_part(active, crate::place::Step::Dynamic(word));
            let bit = this.binary_with(B::And, lane, 31);
            let bit = this.binary(B::ShiftRight, word, bit);
            let bit = this.binary_with(B::And, bit, 1);
            let is_active = this.cast(bit, Scalar::Bool);
            let order =
                if scan == CollectiveOperation::InclusiveScan { B::LessEqual } else { B::Less };
            let is_before = this.binary(order, lane, own);
            let (counts, before) =
                (this.binary(B::And, is_active, is_before), this.load_pointer(total, ty));
            let after = match op {
                S::Min => this.math(MathFunction::Min, &[before, other]),
                S::Max => this.math(MathFunction::Max, &[before, other]),
                S::And => this.binary(B::And, before, other),
                S::Or => this.binary(B::Or, before, other),
                _ => this.binary(B::Xor, before, other),
            };
            let after = this.select(counts, after, before);
            this.store_pointer(total, after);
        });
        self.load_pointer(total, ty)
    }

    /// In a compute shader, D3D takes derivatives in quads. Those are four lanes in a row only when
    /// the workgroup has one dimension.
    pub(crate) fn quad_derivative(
        &mut self,
        axis: DerivativeAxis,
        control: DerivativeControl,
        value: Value,
    ) -> Value {
        if self.entry.is_some_and(|entry| {
            entry.workgroup_size[1..] != [1, 1] || entry.workgroup_size[0] % 4 != 0
        }) {
            let message =
                "derivatives in a compute shader need a workgroup of one dimension, in fours";
            return self.fail(message, value.ty);
        }
        let (distance, direction) = match axis {
            DerivativeAxis::X => (1, naga::Direction::X),
            DerivativeAxis::Y => (2, naga::Direction::Y),
            DerivativeAxis::Width => {
                let [x, y] = [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
                    let derivative = self.quad_derivative(axis, control, value);
                    self.math(MathFunction::Abs, &[derivative])
                });
                return self.binary(B::Add, x, y);
            }
        };
        if control != DerivativeControl::Fine {
            let [first, next] = [0, distance].map(|lane| {
                let lane = self.uint(lane).handle;
                self.gather(GatherMode::QuadBroadcast(lane), value)
            });
            return self.binary(B::Subtract, next, first);
        }
        let (other, lane) = (
            self.gather(GatherMode::QuadSwap(direction), value),
            self.builtin(BuiltIn::SubgroupInvocationId),
        );
        let side = self.binary_with(B::And, lane, distance.into());
        let is_second = self.cast(side, Scalar::Bool);
        let (back, forth) =
            (self.binary(B::Subtract, value, other), self.binary(B::Subtract, other, value));
        self.select(is_second, back, forth)
    }
}

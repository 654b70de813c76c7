//! Subgroup and quad operations.

use super::arithmetic::by_kind;
use super::barriers::SUBGROUP;
use super::convert::is_small_float;
use super::{Emitter, Number, Shape};
use crate::grammar::{Op as I, word};
use crate::module::Words;
use naga::{CollectiveOperation, SubgroupOperation as S};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Op};

pub(super) const REDUCE: u32 = 0;
pub(super) const INCLUSIVE_SCAN: u32 = 1;
pub(super) const EXCLUSIVE_SCAN: u32 = 2;

const BALLOT: u32 = word!(CAPABILITY, GroupNonUniformBallot);
const SHUFFLE: u32 = word!(CAPABILITY, GroupNonUniformShuffle);
const RELATIVE: u32 = word!(CAPABILITY, GroupNonUniformShuffleRelative);
const QUAD: u32 = word!(CAPABILITY, GroupNonUniformQuad);

impl Emitter<'_> {
    pub(super) fn use_subgroups(&mut self) {
        if !self.has_version(3) {
            self.fail("subgroups need SPIR-V 1.3 or later");
        }
        self.module.require(word!(CAPABILITY, GroupNonUniform));
    }

    /// `operands` follow the scope.
    pub(super) fn in_subgroup(
        &mut self,
        op: I,
        capability: u32,
        shape: Shape,
        operands: &[u32],
    ) -> Number {
        self.use_subgroups();
        self.module.require(capability);
        let mut words = Words::from_slice(&[self.uint(SUBGROUP).id]);
        words.extend_from_slice(operands);
        self.compute(op, shape, &words)
    }

    pub(super) fn subgroup_operation(&mut self, op: &Op, values: &[Number]) -> Number {
        let Some(&(mut value)) = values.first() else {
            let basic = word!(CAPABILITY, GroupNonUniform);
            if *op != Op::Elect {
                self.unexpected("this operation");
            }
            return self.in_subgroup(
                I::GroupNonUniformElect,
                basic,
                Shape::single(Scalar::Bool),
                &[],
            );
        };
        if is_small_float(value.scalar) {
            value = self.cast(value, Scalar::F32);
        }
        let mut lane = values.get(1).map(|&lane| self.cast(lane, Scalar::U32));
        let is_fixed = lane.is_some_and(|lane| self.is_fixed(lane.id));
        let (instruction, capability) = match (op, lane) {
            (&Op::Subgroup(op, scan), _) => return self.collective(op, scan, value),
            (Op::Ballot, _) => {
                let (value, count) = (self.cast(value, Scalar::Bool), 4);
                let shape = Shape { scalar: Scalar::U32, count };
                return self.in_subgroup(I::GroupNonUniformBallot, BALLOT, shape, &[value.id]);
            }
            (Op::BroadcastFirst, _) => (I::GroupNonUniformBroadcastFirst, BALLOT),
            (Op::Broadcast, _) if is_fixed => (I::GroupNonUniformBroadcast, BALLOT),
            (Op::Broadcast | Op::Shuffle, _) => (I::GroupNonUniformShuffle, SHUFFLE),
            (Op::ShuffleXor, _) => (I::GroupNonUniformShuffleXor, SHUFFLE),
            (Op::ShuffleUp, _) => (I::GroupNonUniformShuffleUp, RELATIVE),
            (Op::ShuffleDown, _) => (I::GroupNonUniformShuffleDown, RELATIVE),
            (Op::QuadBroadcast, Some(lane)) if !is_fixed => return self.read_quad(value, lane),
            (Op::QuadBroadcast, _) => (I::GroupNonUniformQuadBroadcast, QUAD),
            (&Op::QuadSwap(direction), _) => {
                lane = Some(self.uint(direction as u32));
                (I::GroupNonUniformQuadSwap, QUAD)
            }
            _ => return value.shape().holding(self.unexpected("this operation")),
        };
        let operands: Words = [value].into_iter().chain(lane).map(|it| it.id).collect();
        self.in_subgroup(instruction, capability, value.shape(), &operands)
    }

    /// The instruction needs the whole quad to name one lane.
    fn read_quad(&mut self, value: Number, lane: Number) -> Number {
        let mut chosen = value;
        for candidate in 0..4 {
            let fixed = self.uint(candidate);
            let read = self.subgroup_operation(&Op::QuadBroadcast, &[value, fixed]);
            chosen = if candidate == 0 {
                read
            } else {
                let is_named = self.binary(BinaryOp::Equal, lane, fixed);
                self.select(is_named, read, chosen)
            };
        }
        chosen
    }

    fn collective(&mut self, op: S, scan: CollectiveOperation, mut value: Number) -> Number {
        use I::*;
        if matches!(op, S::All | S::Any) {
            value = self.cast(value, Scalar::Bool);
            if scan == CollectiveOperation::Reduce && value.count == 1 {
                let op = if op == S::All { GroupNonUniformAll } else { GroupNonUniformAny };
                let vote = word!(CAPABILITY, GroupNonUniformVote);
                return self.in_subgroup(op, vote, value.shape(), &[value.id]);
            }
        }
        let (and, or) = (GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr);
        let bitwise = |integer, logical| [integer, integer, integer, logical];
        let choices = match op {
            S::Add => [GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd, or],
            S::Mul => [GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul, and],
            S::Min => [GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin, and],
            S::Max => [GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax, or],
            S::And | S::All => bitwise(GroupNonUniformBitwiseAnd, and),
            S::Or | S::Any => bitwise(GroupNonUniformBitwiseOr, or),
            S::Xor => bitwise(GroupNonUniformBitwiseXor, GroupNonUniformLogicalXor),
        };
        let scan = [REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN][scan as usize];
        let arithmetic = word!(CAPABILITY, GroupNonUniformArithmetic);
        self.in_subgroup(
            by_kind(value.scalar, choices),
            arithmetic,
            value.shape(),
            &[scan, value.id],
        )
    }
}

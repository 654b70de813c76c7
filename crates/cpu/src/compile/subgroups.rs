//! Subgroup and quad operations.

use super::arithmetic::{Join, join, lanes};
use super::functions::Call;
use super::{Builder, Num, Result};
use crate::code::{Op, Operands, Shuffle, SubgroupOp};
use crate::lanes::{Bits, Reg};
use naga::{
    BallotFindBitOrder, CollectiveOperation, Expression, GatherMode, Handle, Scalar, ScalarKind,
    SubgroupOperation,
};

impl<'a> Builder<'a> {
    pub(super) fn ballot(
        &mut self,
        call: &mut Call<'a>,
        predicate: Option<Handle<Expression>>,
    ) -> Result<Vec<Num>> {
        let predicate = match predicate {
            Some(predicate) => self.scalar(call, predicate)?.low,
            None => self.constant(u32::MAX),
        };
        let words = [(); 4].map(|()| self.temporary());
        let more = Operands { inputs: Vec::new(), outputs: words[1..].into() };
        self.emit_with(Op::Subgroup(SubgroupOp::Ballot), words[0], &[predicate], more);
        Ok(words.map(|word| Num::new(word, Scalar::U32)).into())
    }

    pub(super) fn shuffle(
        &mut self,
        call: &mut Call<'a>,
        mode: GatherMode,
        value: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        let (shuffle, operand) = match mode {
            GatherMode::BroadcastFirst => (Shuffle::First, self.unsigned(0)),
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => {
                (Shuffle::Index, self.scalar(call, lane)?)
            }
            GatherMode::ShuffleDown(delta) => (Shuffle::Down, self.scalar(call, delta)?),
            GatherMode::ShuffleUp(delta) => (Shuffle::Up, self.scalar(call, delta)?),
            GatherMode::ShuffleXor(mask) => (Shuffle::Xor, self.scalar(call, mask)?),
            GatherMode::QuadBroadcast(lane) => (Shuffle::InQuad, self.scalar(call, lane)?),
            GatherMode::QuadSwap(direction) => (Shuffle::Xor, self.unsigned(direction as u32 + 1)),
        };
        let value = self.data(call, value)?;
        let op = || Op::Subgroup(SubgroupOp::Shuffle(shuffle));
        Ok(value.iter().map(|&num| self.compute_num(op(), &[num, operand], num.scalar)).collect())
    }

    pub(super) fn collective(
        &mut self,
        operation: SubgroupOperation,
        kind: CollectiveOperation,
        value: Num,
    ) -> Num {
        let scalar = value.scalar;
        let how = match operation {
            SubgroupOperation::All | SubgroupOperation::And => Join::And,
            SubgroupOperation::Any | SubgroupOperation::Or => Join::Or,
            SubgroupOperation::Add => Join::Add,
            SubgroupOperation::Mul => Join::Multiply,
            SubgroupOperation::Min => Join::Min,
            SubgroupOperation::Max => Join::Max,
            SubgroupOperation::Xor => Join::Xor,
        };
        let op = SubgroupOp::Collective {
            combine: join(how, scalar),
            identity: identity(how, scalar),
            kind,
        };
        let result = self.compute_num(Op::Subgroup(op), &[value], scalar);
        self.narrow(result)
    }

    /// Bits past the size of a subgroup do not count. With none set, the result is all ones.
    pub(super) fn find_in_ballot(&mut self, order: BallotFindBitOrder, ballot: &[Num]) -> Num {
        let mut words: Vec<(u32, Reg)> =
            (0..).step_by(32).zip(ballot.iter().map(|num| num.low)).collect();
        if order == BallotFindBitOrder::Lsb {
            words.reverse();
        }
        let mut found = self.constant(u32::MAX);
        for (first, word) in words {
            let lanes = self.request.subgroup_size.saturating_sub(first).min(32);
            let (mask, first) =
                (self.constant(u32::MAX.unbounded_shr(32 - lanes)), self.constant(first));
            let word = self.compute(lanes!(|word: u32, mask: u32| word & mask), &[word, mask]);
            let op = match order {
                BallotFindBitOrder::Lsb => lanes!(|word: u32, first: u32, found: u32| {
                    if word == 0 { found } else { first + word.trailing_zeros() }
                }),
                BallotFindBitOrder::Msb => {
                    lanes!(|word: u32, first: u32, found: u32| word
                        .checked_ilog2()
                        .map_or(found, |bit| first + bit))
                }
            };
            found = self.compute(op, &[word, first, found]);
        }
        Num::new(found, Scalar::U32)
    }
}

/// What an exclusive scan gives its first lane.
fn identity(how: Join, scalar: Scalar) -> u64 {
    let float = |value: f64| if scalar.width == 8 { value.raw() } else { (value as f32).raw() };
    let greatest_signed = u64::MAX >> (65 - u32::from(scalar.width) * 8);
    match (how, scalar.kind) {
        (Join::Multiply, ScalarKind::Float) => float(1.0),
        (Join::Min, ScalarKind::Float) => float(f64::INFINITY),
        (Join::Max, ScalarKind::Float) => float(f64::NEG_INFINITY),
        (Join::Multiply, _) => 1,
        (Join::Min, ScalarKind::Sint) => greatest_signed,
        (Join::Max, ScalarKind::Sint) => !greatest_signed,
        (Join::Min | Join::And, _) => u64::MAX,
        _ => 0,
    }
}

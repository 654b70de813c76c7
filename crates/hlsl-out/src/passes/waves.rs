//! Subgroup and quad operations as HLSL's wave intrinsics.

use super::intrinsics::{Operation, intrinsic, replace_operations, scalar_of};
use naga::{CollectiveOperation, Direction, SubgroupOperation as S};
use shaderlens_model::Scalar;
use shaderlens_raise::Builder;
use shaderlens_tree::{BinaryOp, Expr, Op, Program, TypeId};

pub fn call_intrinsics(program: &mut Program) {
    replace_operations(program, &mut |builder, mut it| {
        let name = match it.op {
            Op::Subgroup(op, scan) => return collective(builder, op, scan, it),
            Op::Ballot => "WaveActiveBallot",
            Op::Elect => "WaveIsFirstLane",
            Op::BroadcastFirst => "WaveReadLaneFirst",
            Op::Broadcast | Op::Shuffle | Op::ShuffleDown | Op::ShuffleUp | Op::ShuffleXor => {
                "WaveReadLaneAt"
            }
            Op::QuadBroadcast => "QuadReadLaneAt",
            Op::QuadSwap(Direction::X) => "QuadReadAcrossX",
            Op::QuadSwap(Direction::Y) => "QuadReadAcrossY",
            Op::QuadSwap(Direction::Diagonal) => "QuadReadAcrossDiagonal",
            _ => return it.unchanged(),
        };
        if let [_, lane] = &mut it.arguments[..] {
            let given = lane.take().convert(TypeId::U32);
            let own = intrinsic("WaveGetLaneIndex", Vec::new(), TypeId::U32, it.span);
            *lane = match it.op {
                Op::ShuffleDown => builder.binary(BinaryOp::Add, own, given),
                Op::ShuffleUp => builder.binary(BinaryOp::Subtract, own, given),
                Op::ShuffleXor => builder.binary(BinaryOp::Xor, own, given),
                _ => given,
            };
        }
        // DXC takes a `bool` across a quad for a `float`.
        if name.starts_with("Quad") && builder.program.types.scalar_of(it.ty) == Some(Scalar::Bool)
        {
            it.arguments[0] = builder.convert(it.arguments[0].take(), Scalar::U32);
            it.ty = it.arguments[0].ty;
        }
        let ty = it.ty;
        it.named(name, ty)
    });
}

fn collective(builder: &mut Builder, op: S, scan: CollectiveOperation, mut it: Operation) -> Expr {
    let name = match (scan, op) {
        (CollectiveOperation::Reduce, S::All) => "WaveActiveAllTrue",
        (CollectiveOperation::Reduce, S::Any) => "WaveActiveAnyTrue",
        (CollectiveOperation::Reduce, S::Add) => "WaveActiveSum",
        (CollectiveOperation::Reduce, S::Mul) => "WaveActiveProduct",
        (CollectiveOperation::Reduce, S::Min) => "WaveActiveMin",
        (CollectiveOperation::Reduce, S::Max) => "WaveActiveMax",
        (CollectiveOperation::Reduce, S::And) => "WaveActiveBitAnd",
        (CollectiveOperation::Reduce, S::Or) => "WaveActiveBitOr",
        (CollectiveOperation::Reduce, S::Xor) => "WaveActiveBitXor",
        (CollectiveOperation::ExclusiveScan, S::Add) => "WavePrefixSum",
        (CollectiveOperation::ExclusiveScan, S::Mul) => "WavePrefixProduct",
        _ => return it.unchanged(),
    };
    // DXC has the bitwise ones for `uint` and `uint64_t` alone.
    if matches!(op, S::And | S::Or | S::Xor) {
        let is_wide = scalar_of(builder.program, &it.arguments[0]).size() == 8;
        let scalar = if is_wide { Scalar::U64 } else { Scalar::U32 };
        it.arguments[0] = builder.convert(it.arguments[0].take(), scalar);
    }
    let ty = it.arguments[0].ty;
    it.named(name, ty)
}

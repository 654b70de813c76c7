//! The built-in functions that the tree defines by formulas, and that are one instruction here.

use super::subgroups::{EXCLUSIVE_SCAN, INCLUSIVE_SCAN, REDUCE};
use super::{Emitter, Shape};
use crate::grammar::{Op, word};
use crate::module::{Id, Words};
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{self as tree, Definition, Expr, ExprKind, Mode, Program, Type, TypeId};

/// With the operand that follows the scope, where there is one.
fn instruction(name: &str) -> Option<(Op, Option<u32>)> {
    let op = match name {
        "%" => Op::SMod,
        "mod" => Op::FMod,
        "uaddCarry" => Op::IAddCarry,
        "usubBorrow" => Op::ISubBorrow,
        "umulExtended" => Op::UMulExtended,
        "imulExtended" => Op::SMulExtended,
        "dotPacked4x8EXT" => Op::SDot,
        "subgroupAllEqual" => Op::GroupNonUniformAllEqual,
        "subgroupInverseBallot" => Op::GroupNonUniformInverseBallot,
        "subgroupBallotBitExtract" => Op::GroupNonUniformBallotBitExtract,
        "subgroupBallotFindLSB" => Op::GroupNonUniformBallotFindLSB,
        "subgroupBallotFindMSB" => Op::GroupNonUniformBallotFindMSB,
        _ => {
            let scan = match name {
                "subgroupBallotBitCount" => REDUCE,
                "subgroupBallotInclusiveBitCount" => INCLUSIVE_SCAN,
                "subgroupBallotExclusiveBitCount" => EXCLUSIVE_SCAN,
                _ => return None,
            };
            return Some((Op::GroupNonUniformBallotBitCount, Some(scan)));
        }
    };
    Some((op, None))
}

/// Whether this is an `Op::Defined` that the emitter takes as it is.
pub fn has_instruction(program: &Program, expr: &Expr) -> bool {
    let ExprKind::Op(tree::Op::Defined(definition), arguments) = &expr.kind else { return false };
    let Some((op, _)) = instruction(&definition.name) else { return false };
    let fits = |(argument, mode): (&Expr, &Mode)| match program.types[argument.ty] {
        _ if *mode != Mode::In && matches!(argument.kind, ExprKind::Convert(_)) => false,
        Type::Scalar(scalar) | Type::Vector(scalar, 2..) => match op {
            Op::SDot => scalar == Scalar::I32,
            _ => !super::convert::is_small_float(scalar),
        },
        _ => false,
    };
    program.language == Language::Glsl && arguments.iter().zip(&definition.parameters).all(fits)
}

impl Emitter<'_> {
    pub(super) fn built_in(
        &mut self,
        definition: &Definition,
        arguments: &[Expr],
        ty: TypeId,
    ) -> Id {
        let Some((op, scan)) = instruction(&definition.name) else {
            return self.unexpected(&["`", &definition.name, "`"].concat());
        };
        let inputs = definition.parameters.iter().filter(|mode| **mode == Mode::In).count();
        let (inputs, outputs) = arguments.split_at(inputs.min(arguments.len()));
        let values = self.numbers(inputs);
        let value = match (op, &values[..]) {
            (Op::SMod | Op::FMod, &[a, b]) => {
                let count = a.count.max(b.count);
                let (a, b) = (self.splat(a, count), self.splat(b, count));
                self.compute(op, a.shape(), &[a.id, b.id])
            }
            (Op::SDot, &[a, b]) => self.packed_dot(true, a, b),
            (_, &[a, b]) if !outputs.is_empty() => {
                let places: Vec<_> = outputs.iter().map(|output| self.place(output)).collect();
                let half = self.numeric(a.shape());
                let pair = self.intern(Op::TypeStruct, 0, &[half, half]);
                let pair = self.emit(op, pair, &[a.id, b.id]);
                // The carry or the high half comes first.
                for (place, index) in places.iter().zip([1, 0]) {
                    let part = self.part(a.shape(), pair, index);
                    self.store(place, part.id);
                }
                if ty == TypeId::VOID {
                    return 0;
                }
                self.part(a.shape(), pair, 0)
            }
            _ => {
                let words: Words = scan.into_iter().chain(values.iter().map(|it| it.id)).collect();
                let (capability, scalar) = match op {
                    Op::GroupNonUniformAllEqual => {
                        (word!(CAPABILITY, GroupNonUniformVote), Scalar::Bool)
                    }
                    _ if ty == TypeId::BOOL => {
                        (word!(CAPABILITY, GroupNonUniformBallot), Scalar::Bool)
                    }
                    _ => (word!(CAPABILITY, GroupNonUniformBallot), Scalar::U32),
                };
                self.in_subgroup(op, capability, Shape::single(scalar), &words)
            }
        };
        self.result(value, ty)
    }
}

//! What naga lacks, and browsers have or never see.

use super::reconverge::split_inputs;
use crate::print::is_predeclared;
use naga::{BuiltIn, CollectiveOperation, SubgroupOperation};
use shaderlens_model::{Scalar, Span};
use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Function, Io, Local, Mode, Op, Program, Stmt, StmtKind, Type, TypeId,
    rewrite_exprs,
};

/// In a workgroup of several dimensions, works out the lane and the subgroup at the start, where every
/// lane is active.
pub fn count_lanes(program: &mut Program) {
    let is_lacked =
        |io: &Io| matches!(io.builtin, Some(BuiltIn::SubgroupInvocationId | BuiltIn::SubgroupId));
    for index in 0..program.entry_points.len() {
        let entry = &program.entry_points[index];
        if entry.workgroup_size[1..] == [1, 1] && entry.workgroup_overrides[1..] == [None, None] {
            continue;
        }
        let (id, nowhere) = (entry.function, Span::default());
        let mut members = program[id]
            .parameters
            .iter()
            .flat_map(|it| program.types.members(program[id][it.local].ty));
        if members.any(|member| {
            is_lacked(&member.io)
                || matches!(
                    member.io.builtin,
                    Some(BuiltIn::LocalInvocationIndex | BuiltIn::SubgroupSize)
                )
        }) {
            split_inputs(program, id);
        }
        let function = &mut program[id];
        while let Some(at) = function.parameters.iter().position(|it| is_lacked(&it.io)) {
            let parameter = function.parameters.remove(at);
            let value = if parameter.io.builtin == Some(BuiltIn::SubgroupId) {
                let own = input(function, BuiltIn::LocalInvocationIndex, "local_index");
                let first = Expr::op(Op::BroadcastFirst, vec![own], TypeId::U32, nowhere);
                let size = input(function, BuiltIn::SubgroupSize, "lane_count");
                Expr::binary(BinaryOp::Divide, first, size, TypeId::U32)
            } else {
                let count =
                    Op::Subgroup(SubgroupOperation::Add, CollectiveOperation::ExclusiveScan);
                Expr::op(count, vec![Expr::uint(1, nowhere)], TypeId::U32, nowhere)
            };
            let declaration = Stmt::new(StmtKind::Declare(parameter.local, Some(value)), nowhere);
            function.body.get_or_insert_default().insert(0, declaration);
        }
    }
}

/// A formula builds the result of `frexp` for anything but a float, so that struct must be declared.
pub fn declare_results(program: &mut Program) {
    for definition in program.types.structs.iter_mut().filter(|it| is_predeclared(it)) {
        if definition.name.starts_with("frexp") && !definition.name.ends_with("f32") {
            definition.name.insert_str(0, "own_");
        }
    }
}

fn input(function: &mut Function, builtin: BuiltIn, name: &str) -> Expr {
    let known = function.parameters.iter().find(|it| it.io.builtin == Some(builtin));
    let local = known.map(|it| it.local).unwrap_or_else(|| {
        let local =
            function.add_parameter(Local::new(name, TypeId::U32, Span::default()), Mode::In);
        function.parameters.last_mut().into_iter().for_each(|it| it.io.builtin = Some(builtin));
        local
    });
    Expr::new(ExprKind::Local(local), TypeId::U32, Span::default())
}

/// Takes a double apart, and puts one together, through a 64-bit integer.
pub fn split_doubles(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Op(Op::Bitcast, operands) = &mut expr.kind else { return };
            let (types, mut block) = (&mut builder.program.types, Vec::new());
            let (pair, by) = (types.vector(Scalar::U32, 2), Expr::uint(32, expr.span));
            let value = match (types[operands[0].ty], types[expr.ty]) {
                (Type::Scalar(Scalar::F64), Type::Vector(half, 2)) => {
                    let bits = builder.bitcast(operands[0].take(), Scalar::U64);
                    let bits = builder.save(&mut block, "bits", bits);
                    let high = builder.binary(BinaryOp::ShiftRight, bits.clone(), by);
                    let words = [bits, high].map(|word| builder.convert(word, Scalar::U32));
                    builder.bitcast(
                        Expr::new(ExprKind::Construct(words.into()), pair, expr.span),
                        half,
                    )
                }
                (Type::Vector(_, 2), Type::Scalar(Scalar::F64)) => {
                    let words = builder.bitcast(operands[0].take(), Scalar::U32);
                    let words = builder.save(&mut block, "words", words);
                    let [low, high] = [0, 1].map(|index| {
                        let word = builder.part(words.clone(), index);
                        builder.convert(word, Scalar::U64)
                    });
                    let high = builder.binary(BinaryOp::ShiftLeft, high, by);
                    let bits = builder.binary(BinaryOp::Or, low, high);
                    builder.bitcast(bits, Scalar::F64)
                }
                _ => return,
            };
            *expr = builder.after(block, value);
        });
    });
}

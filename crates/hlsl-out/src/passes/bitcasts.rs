//! `Op::Bitcast` as `asuint` and its like. A `double` comes apart only through `out` parameters.

use super::intrinsics::{
    Library, NOWHERE, Operation, call, construct, intrinsic, replace_operations, returning,
    scalar_of,
};
use shaderlens_model::Scalar;
use shaderlens_raise::Builder;
use shaderlens_tree::{BinaryOp, Block, Expr, Mode, Op, Program, Stmt, TypeId};

pub fn call_intrinsics(program: &mut Program) {
    let library = &mut Library::default();
    replace_operations(program, &mut |builder, it| match it.op {
        Op::Bitcast => bitcast(builder, library, it),
        _ => it.unchanged(),
    });
}

fn bitcast(builder: &mut Builder, library: &mut Library, mut it: Operation) -> Expr {
    let (ty, from) = (it.ty, scalar_of(builder.program, &it.arguments[0]));
    let to = builder.program.types.scalar_of(ty).unwrap_or(from);
    let name = match (from, to) {
        _ if from == to || from.is_integer() && to.is_integer() && to.size() == 8 => {
            return it.arguments.remove(0);
        }
        (Scalar::F64, _) | (_, Scalar::F64) => {
            let parameters = [("value", it.arguments[0].ty, Mode::In)];
            let (name, body): (_, Body) = match from {
                Scalar::F64 if to == Scalar::U32 => ("double_words", take_apart),
                Scalar::F64 if to == Scalar::U64 => ("double_bits", take_apart),
                Scalar::F64 => ("signed_double_bits", take_apart),
                _ => ("double_from_bits", put_together),
            };
            let function = library.function(builder, name, &parameters, ty, &mut |builder, own| {
                body(builder, &own[0], ty)
            });
            return builder.call(function, it.arguments, it.span);
        }
        (_, Scalar::F32) => "asfloat",
        (_, Scalar::I32) => "asint",
        (_, Scalar::U32) => "asuint",
        (_, Scalar::F16) => "asfloat16",
        (_, Scalar::I16) => "asint16",
        (_, Scalar::U16) => "asuint16",
        _ => return it.unchanged(),
    };
    it.named(name, ty)
}

type Body = fn(&mut Builder, &Expr, TypeId) -> Block;

fn take_apart(builder: &mut Builder, value: &Expr, ty: TypeId) -> Block {
    let (mut body, words) = (Vec::new(), builder.program.types.with_scalar(value.ty, Scalar::U32));
    let [low, high] = ["low", "high"].map(|name| builder.declare(&mut body, name, words, None));
    let arguments = vec![value.clone(), low.clone(), high.clone()];
    body.push(Stmt::expr(call("asuint", arguments, 1, TypeId::VOID, NOWHERE)));
    let bits = match builder.program.types.scalar_of(ty) {
        Some(Scalar::U32) => construct(vec![low, high], ty, NOWHERE),
        _ => {
            let [low, high] = [low, high].map(|word| builder.convert(word, Scalar::U64));
            let high = builder.binary(BinaryOp::ShiftLeft, high, Expr::uint(32, NOWHERE));
            builder.binary(BinaryOp::Or, high, low).convert(ty)
        }
    };
    body.push(returning(bits));
    body
}

fn put_together(builder: &mut Builder, value: &Expr, ty: TypeId) -> Block {
    let words = match scalar_of(builder.program, value) {
        Scalar::U32 => [0, 1].map(|index| builder.part(value.clone(), index)),
        _ => {
            let high = builder.binary(BinaryOp::ShiftRight, value.clone(), Expr::uint(32, NOWHERE));
            [value.clone(), high].map(|word| builder.convert(word, Scalar::U32))
        }
    };
    vec![returning(intrinsic("asdouble", words.into(), ty, NOWHERE))]
}

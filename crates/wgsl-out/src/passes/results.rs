//! The built-in functions that give a struct in WGSL.

use naga::MathFunction;
use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span};
use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, Member, Op, Program, Stmt, StmtKind, Struct, TypeId, Types,
    UnaryOp, rewrite_exprs,
};

/// One of WGSL's own structs, by the start of its name.
fn result(types: &mut Types, name: &str, members: [(&str, TypeId); 2]) -> TypeId {
    let members = members.map(|(name, ty)| Member::new(name, ty, Span::default())).into();
    types.structure(Struct { name: format!("{name}_result"), members, span: Span::default() })
}

/// Has `modf` and `frexp` of halves and floats give both parts, where they store one.
pub fn split_by_results(program: &mut Program) {
    let mut results = FxHashMap::default();
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Op(
                Op::Math(function @ (MathFunction::Modf | MathFunction::Frexp)),
                operands,
            ) = &mut expr.kind
            else {
                return;
            };
            let ([value, place], types) = (&mut operands[..], &mut builder.program.types) else {
                return;
            };
            if !matches!(types.scalar_of(value.ty), Some(Scalar::F16 | Scalar::F32))
                || matches!(place.kind, ExprKind::Convert(_))
            {
                return;
            }
            let (ty, span, is_modf) = (value.ty, expr.span, *function == MathFunction::Modf);
            let result = *results.entry((ty, is_modf)).or_insert_with(|| {
                let exponent = types.with_scalar(ty, Scalar::I32);
                let (name, other) =
                    if is_modf { ("modf", ("whole", ty)) } else { ("frexp", ("exp", exponent)) };
                result(types, name, [("fract", ty), other])
            });
            let (mut block, parts) =
                (Vec::new(), Expr::op(Op::Math(*function), vec![value.take()], result, span));
            let parts = builder.save(&mut block, "parts", parts);
            let [fraction, other] = [0, 1].map(|index| builder.part(parts.clone(), index));
            let other = other.convert(place.ty);
            block.push(Stmt::expr(Expr::assign(place.take(), other, span)));
            *expr = builder.after(block, fraction.convert(expr.ty));
        });
    });
}

/// Replaces `AtomicOp::CompareExchange` by a loop, since WGSL's may fail although the values are equal.
pub fn retry_exchanges(program: &mut Program) {
    let mut results = FxHashMap::default();
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Op(Op::Atomic(AtomicOp::CompareExchange), operands) = &mut expr.kind
            else {
                return;
            };
            let ([place, expected, new], span) = (&mut operands[..], expr.span) else { return };
            let (mut block, ty) = (Vec::new(), expected.ty);
            builder.pin(&mut block, place);
            *expected = builder.save(&mut block, "expected", expected.take());
            *new = builder.save(&mut block, "desired", new.take());
            let expected = expected.clone();
            let result = *results.entry(ty).or_insert_with(|| {
                let members = [("old_value", ty), ("exchanged", TypeId::BOOL)];
                result(&mut builder.program.types, "atomic_compare_exchange", members)
            });
            let weak = Op::Atomic(AtomicOp::CompareExchangeWeak);
            let attempt = Expr::op(weak, std::mem::take(operands), result, span);
            let exchange = builder.declare(&mut block, "exchange", result, Some(attempt.clone()));
            let [found, is_done] = [0, 1].map(|index| builder.part(exchange.clone(), index));
            let has_failed =
                Expr::new(ExprKind::Unary(UnaryOp::Not, is_done.into()), TypeId::BOOL, span);
            let was_equal = builder.binary(BinaryOp::Equal, found.clone(), expected);
            let is_spurious = ExprKind::And(has_failed.into(), was_equal.into());
            let retry = StmtKind::Loop {
                condition: Some(Expr::new(is_spurious, TypeId::BOOL, span)),
                test_first: true,
                body: vec![Stmt::expr(Expr::assign(exchange, attempt, span))],
                step: None,
            };
            block.push(Stmt::new(retry, span));
            *expr = builder.after(block, found);
        });
    });
}

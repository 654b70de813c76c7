//! WGSL's compare-and-exchange may fail although the values are equal.

use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, Member, Op, Program, Stmt, StmtKind, Struct, TypeId,
    UnaryOp, rewrite_exprs,
};

/// Replaces `AtomicOp::CompareExchange` by a loop that tries again.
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
                builder.program.types.structure(Struct {
                    name: "atomic_compare_exchange_result".into(),
                    members: members
                        .map(|(name, ty)| Member::new(name, ty, Span::default()))
                        .into(),
                    span: Span::default(),
                })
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

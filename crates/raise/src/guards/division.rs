//! Integer division and remainder by zero, and of the least integer by -1.

use super::ranges::{Range, rewrite_with_ranges};
use crate::flow::control::store;
use crate::{Builder, Helpers};
use naga::MathFunction;
use shaderlens_model::options::Target;
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_tree::BinaryOp::{self, Divide, Remainder};
use shaderlens_tree::{Expr, ExprKind, FunctionId, Mode, Program, Stmt, StmtKind, TypeId};

/// As in WGSL, where such a divisor counts as 1.
pub(super) fn define_division(program: &mut Program, target: Target) {
    let mut helpers = Helpers::default();
    let applies = |program: &Program, expr: &Expr| divided(program, expr).is_some();
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let Some(scalar) = divided(builder.program, expr) else { return };
        let ExprKind::Binary(op, left, right) = &mut expr.kind else { return };
        let [dividend, divisor] = [&left, &right].map(|it| ranges.of(builder.program, it));
        let overflows = divisor.holds(-1.0) && dividend.holds(Range::of(scalar).least);
        // Vulkan leaves the remainder of a negative number undefined too.
        let is_negative =
            target == Target::Spirv && *op == Remainder && dividend.least.min(divisor.least) < 0.0;
        if !divisor.holds(0.0) && !overflows && !is_negative {
            return;
        }
        if divisor.least >= 0.0 && !is_negative {
            let one = builder.number(1, right.ty);
            **right = builder.math(MathFunction::Max, vec![right.take(), one]);
            return;
        }
        let (op, ty) = (*op, expr.ty);
        let helper = helpers.get((op, ty), |_| {
            helper(builder, op, ty, &|builder, a, b| signed(builder, op, scalar, a, b))
        });
        expr.kind = ExprKind::Call(helper, vec![left.take().convert(ty), right.take().convert(ty)]);
    });
}

fn signed(builder: &mut Builder, op: BinaryOp, scalar: Scalar, a: Expr, b: Expr) -> Vec<Stmt> {
    let (mut body, ty) = (Vec::new(), a.ty);
    let [is_zero, is_least, is_minus_one] =
        [(&b, 0), (&a, -1 << (8 * scalar.size() - 1)), (&b, -1)].map(|(value, number)| {
            let number = builder.number(number, ty);
            builder.binary(BinaryOp::Equal, value.clone(), number)
        });
    let mut logic = |op, left: Expr, right: Expr| match (op, left.ty) {
        (BinaryOp::And, TypeId::BOOL) => {
            Expr::new(ExprKind::And(left.into(), right.into()), TypeId::BOOL, Span::default())
        }
        (_, TypeId::BOOL) => {
            Expr::new(ExprKind::Or(left.into(), right.into()), TypeId::BOOL, Span::default())
        }
        _ => builder.binary(op, left, right),
    };
    let overflows = logic(BinaryOp::And, is_least, is_minus_one);
    let (is_undefined, one) = (logic(BinaryOp::Or, is_zero, overflows), builder.number(1, ty));
    let mut divisor = builder.select(is_undefined, one, b.clone());
    if op == Remainder {
        body.push(store(b.clone(), divisor));
        divisor = b;
    }
    let mut result = builder.binary(Divide, a.clone(), divisor.clone());
    if op == Remainder {
        let whole = builder.binary(BinaryOp::Multiply, result, divisor);
        result = builder.binary(BinaryOp::Subtract, a, whole);
    }
    body.push(Stmt::new(StmtKind::Return(Some(result)), Span::default()));
    body
}

/// For an engine that runs HLSL elsewhere: a `uint` divided by zero gives all ones, as quotient and
/// as remainder.
pub fn divide_as_direct3d(program: &mut Program) {
    let mut helpers = Helpers::default();
    let applies = |program: &Program, expr: &Expr| {
        program.language == Language::Hlsl && divided(program, expr) == Some(Scalar::U32)
    };
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let ExprKind::Binary(op, left, right) = &mut expr.kind else { return };
        if !ranges.of(builder.program, right).holds(0.0) {
            return;
        }
        let (op, ty) = (*op, expr.ty);
        let body = |builder: &mut Builder, a, b: Expr| {
            let [zero, ones] = [0, u32::MAX.into()].map(|number| builder.number(number, ty));
            let is_zero = builder.binary(BinaryOp::Equal, b.clone(), zero);
            let result = builder.binary(op, a, b);
            vec![Stmt::new(
                StmtKind::Return(Some(builder.select(is_zero, ones, result))),
                Span::default(),
            )]
        };
        let helper = helpers.get((op, ty), |_| helper(builder, op, ty, &body));
        expr.kind = ExprKind::Call(helper, vec![left.take().convert(ty), right.take().convert(ty)]);
    });
}

fn divided(program: &Program, expr: &Expr) -> Option<Scalar> {
    let scalar = program.types.scalar_of(expr.ty).filter(|it| it.is_integer());
    scalar.filter(|_| matches!(expr.kind, ExprKind::Binary(Divide | Remainder, ..)))
}

fn helper(
    builder: &mut Builder,
    op: BinaryOp,
    ty: TypeId,
    body: &dyn Fn(&mut Builder, Expr, Expr) -> Vec<Stmt>,
) -> FunctionId {
    let name = if op == Divide { "divide" } else { "remainder" };
    builder.helper(
        name,
        &[("a", ty, Mode::In), ("b", ty, Mode::In)],
        ty,
        &mut |builder, operands| body(builder, operands[0].clone(), operands[1].clone()),
    )
}

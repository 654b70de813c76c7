//! Spells out what means different things in different entry points.

use super::{lacks, rewrite_all};
use naga::{BuiltIn, DerivativeAxis, DerivativeControl, Direction, MathFunction};
use shaderlens_model::{Diagnostic, Scalar, Stage};
use shaderlens_raise::Builder;
use shaderlens_raise::flow::split_by_stage;
use shaderlens_tree::{
    BinaryOp, EntryPoint, Expr, ExprKind, Level, Op, Program, TypeId, Types, rewrite_exprs,
};

/// Replaces `Op::WorkgroupSize`.
pub fn spell_workgroup_size(program: &mut Program) -> Result<(), Diagnostic> {
    let is_size = |expr: &Expr| matches!(expr.kind, ExprKind::Op(Op::WorkgroupSize, _));
    let alike = |a: &EntryPoint, b: &EntryPoint| {
        (a.workgroup_size, a.workgroup_overrides) == (b.workgroup_size, b.workgroup_overrides)
    };
    let sides = |program: &Program, index: usize| {
        let entry = &program.entry_points[index];
        [0, 1, 2].map(|axis| match entry.workgroup_overrides[axis] {
            Some(id) => Expr::new(ExprKind::Global(id), program[id].ty, Default::default()),
            None => Expr::uint(entry.workgroup_size[axis], Default::default()),
        })
    };
    let spell = |types: &mut Types, expr: &mut Expr, sides: &[Expr; 3]| {
        let side = |axis: usize| sides[axis % 3].clone().convert(TypeId::U32);
        let value = match &expr.kind {
            _ if is_size(expr) => {
                let parts = ExprKind::Construct((0..3).map(side).collect());
                Expr::new(parts, types.vector(Scalar::U32, 3), expr.span).convert(expr.ty)
            }
            ExprKind::Swizzle(base, picks)
                if let (ExprKind::Construct(parts), &[axis]) = (&base.kind, &picks[..])
                    && parts.iter().eq(&[0, 1, 2].map(side)) =>
            {
                side(axis.into())
            }
            _ => return,
        };
        *expr = value;
    };
    let entries = &program.entry_points;
    if entries.first().is_some_and(|first| entries.iter().all(|entry| alike(first, entry))) {
        let sides = sides(program, 0);
        rewrite_all(program, &mut |types, expr, _| spell(types, expr, &sides));
        return Ok(());
    }
    for (id, entry) in split_by_stage(program, &is_size, &alike)? {
        let sides = sides(program, entry);
        let Program { functions, types, .. } = program;
        let body = functions[id.index()].body.as_deref_mut().unwrap_or_default();
        rewrite_exprs(body, &mut |expr| spell(types, expr, &sides));
    }
    Ok(())
}

/// Outside a fragment shader, a sample is of level 0 and a derivative is taken over a quad of lanes.
pub fn spell_derivatives(program: &mut Program) -> Result<(), Diagnostic> {
    let is_derived = |expr: &Expr| match expr.kind {
        ExprKind::Op(Op::Sample(how), _) => matches!(how.level, Level::Auto | Level::Bias),
        ExprKind::Op(Op::Derivative(..), _) => true,
        _ => false,
    };
    let mut result = Ok(());
    for (function, entry) in split_by_stage(program, &is_derived, &|a, b| a.stage == b.stage)? {
        let EntryPoint { stage, workgroup_size: [x, y, z], .. } = program.entry_points[entry];
        let Some(mut body) = program[function].body.take_if(|_| stage != Stage::Fragment) else {
            continue;
        };
        let mut builder = Builder { program, function };
        rewrite_exprs(&mut body, &mut |expr| match &mut expr.kind {
            ExprKind::Op(Op::Sample(how), _) if how.level == Level::Auto => how.level = Level::Zero,
            ExprKind::Op(Op::Sample(how), _) if how.level == Level::Bias => {
                how.level = Level::Exact
            }
            ExprKind::Op(Op::Derivative(..), _) if x % 4 != 0 || [y, z] != [1, 1] => {
                result = Err(lacks("a derivative in a workgroup of this shape", expr.span));
            }
            ExprKind::Op(Op::Derivative(axis, control), operands) => {
                let mut block = Vec::new();
                let value = builder.save(&mut block, "value", operands[0].take());
                let derivative = over_quad(&mut builder, *axis, *control, &value);
                *expr = Expr { span: expr.span, ..builder.after(block, derivative) };
            }
            _ => {}
        });
        program[function].body = Some(body);
    }
    result
}

fn over_quad(
    builder: &mut Builder,
    axis: DerivativeAxis,
    control: DerivativeControl,
    value: &Expr,
) -> Expr {
    let (ty, span) = (value.ty, value.span);
    let (distance, direction) = match axis {
        DerivativeAxis::X => (1, Direction::X),
        DerivativeAxis::Y => (2, Direction::Y),
        DerivativeAxis::Width => {
            let [x, y] = [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
                let derivative = over_quad(builder, axis, control, value);
                builder.math(MathFunction::Abs, vec![derivative])
            });
            return builder.binary(BinaryOp::Add, x, y);
        }
    };
    if control != DerivativeControl::Fine {
        let [next, first] = [distance, 0].map(|lane| {
            Expr::op(Op::QuadBroadcast, vec![value.clone(), Expr::uint(lane, span)], ty, span)
        });
        return builder.binary(BinaryOp::Subtract, next, first);
    }
    let other = Expr::op(Op::QuadSwap(direction), vec![value.clone()], ty, span);
    let lane = Expr::op(Op::Input(BuiltIn::SubgroupInvocationId), Vec::new(), TypeId::U32, span);
    let side = builder.binary(BinaryOp::And, lane, Expr::uint(distance, span));
    let is_first = builder.binary(BinaryOp::Equal, side, Expr::uint(0, span));
    let [forth, back] = [1, -1].map(|sign| builder.number(sign, ty));
    let difference = builder.binary(BinaryOp::Subtract, other, value.clone());
    let sign = builder.select(is_first, forth, back);
    builder.binary(BinaryOp::Multiply, difference, sign)
}

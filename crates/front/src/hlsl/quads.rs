//! Since Shader Model 6.6, `Sample` in a compute shader takes its level from the threads of a quad.
//! The call keeps its name, and is defined as a sample with gradients.

use crate::builtins::{Defining, NOWHERE};
use crate::check::Checker;
use naga::{DerivativeAxis, DerivativeControl, MathFunction};
use shaderlens_model::{Scalar, Stage};
use shaderlens_tree::{
    BinaryOp, EntryPoint, Expr, ExprKind, Level, Op, Program, Sample, Type, TypeId, rewrite_exprs,
    visit_exprs,
};

pub(super) fn sample_by_quads(cx: &mut Checker) {
    let is_default = cx.hlsl.flavour.samples_by_quads;
    let has_quads = |entry: &EntryPoint| {
        entry.stage == Stage::Compute
            && (is_default || entry.modes.iter().any(|it| it.starts_with("DerivativeGroup")))
            && match entry.workgroup_size {
                [x, 1, 1] => x % 4 == 0,
                [x, y, _] => x % 2 == 0 && y % 2 == 0,
            }
    };
    if !cx.hlsl.samples_with_derivatives || cx.reports.has_errors() {
        return;
    }
    let is_linear = |entry: &EntryPoint| has_quads(entry) && entry.workgroup_size[1..] == [1, 1];
    let wanted = reached(&cx.program, &has_quads);
    let barred = reached(&cx.program, &|entry| entry.stage != Stage::Fragment && !is_linear(entry));
    for index in (0..wanted.len()).filter(|&index| wanted[index]) {
        let Some(mut body) = cx.program.functions[index].body.take() else { continue };
        rewrite_exprs(&mut body, &mut |expr| {
            if let ExprKind::Op(
                Op::Sample(how @ Sample { level: Level::Auto | Level::Bias, .. }),
                _,
            ) = expr.kind
            {
                if barred[index] || how.compare {
                    let message = "a run takes no derivatives here, and samples from level 0; it \
                        takes them in a thread group of one dimension, without a comparison";
                    return cx.warning(message, expr.span);
                }
                *expr = with_gradients(cx, how, expr.take());
            }
        });
        cx.program.functions[index].body = Some(body);
    }
}

/// For each function, whether one of these entry points leads to it.
fn reached(program: &Program, is_root: &dyn Fn(&EntryPoint) -> bool) -> Vec<bool> {
    let mut reached = vec![false; program.functions.len()];
    let roots = program.entry_points.iter().filter(|entry| is_root(entry));
    let mut pending: Vec<_> = roots.map(|entry| entry.function).collect();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut reached[function.index()], true) {
            visit_exprs(program[function].body.as_deref().unwrap_or_default(), &mut |expr| {
                if let ExprKind::Call(callee, _) = expr.kind {
                    pending.push(callee);
                }
            });
        }
    }
    reached
}

fn with_gradients(cx: &mut Checker, how: Sample, sample: Expr) -> Expr {
    let Expr { kind: ExprKind::Op(_, args), ty, span, .. } = sample else { return sample };
    let Type::Texture(texture) = cx.program.types[args[0].ty] else { return Expr::error(span) };
    let name = if how.level == Level::Bias { "SampleBias" } else { "Sample" };
    let mut defining = Defining::method(name, args, span);
    let mut operands = defining.operands();
    let offset = operands.pop_if(|_| how.offset).map(|_| defining.constant(cx, operands.len()));
    let bias = operands.pop_if(|_| how.level == Level::Bias);
    let exp2 = |bias| Expr::op(Op::Math(MathFunction::Exp2), vec![bias], TypeId::F32, NOWHERE);
    let scale = bias.map(|bias| defining.step(exp2(bias)));
    let axes = super::textures::dimensions(texture);
    let slope = cx.program.types.scalar_or_vector(Scalar::F32, axes);
    let mut point = defining.operand(operands.len() - 1);
    if texture.arrayed {
        point = point.swizzle((0..axes).collect(), slope);
    }
    for axis in [DerivativeAxis::X, DerivativeAxis::Y] {
        let op = Op::Derivative(axis, DerivativeControl::Coarse);
        let gradient = Expr::op(op, vec![point.clone()], slope, NOWHERE);
        operands.push(match scale.clone() {
            Some(scale) => Expr::binary(BinaryOp::Multiply, gradient, scale, slope),
            None => gradient,
        });
    }
    operands.extend(offset);
    let op = Op::Sample(Sample { level: Level::Gradient, ..how });
    defining.giving(Expr::op(op, operands, ty, NOWHERE))
}

//! Copies arguments in and out around a call, where the target cannot be given the place.

use super::control::store;
use super::effects::{Analysis, Effects, origin};
use super::saving::{Pin, describe};
use crate::{Builder, rewrite_functions};
use shaderlens_tree::{Expr, ExprKind, FunctionId, Mode, Program, Stmt, TypeId, rewrite_exprs};

/// How a target passes an `Out` or `InOut` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outputs {
    Copied,
    /// As a pointer, so a place is also copied wherever sharing it could be told from that.
    Pointed,
}

/// Leaves only whole locals of the parameter's type as the arguments for `Out` and `InOut`, where
/// `allows` refuses the place. Others are copied in and out around the call.
pub fn copy_arguments(
    program: &mut Program,
    outputs: Outputs,
    allows: &dyn Fn(&Program, FunctionId, &Expr) -> bool,
) {
    let mut analysis = Analysis::of(program);
    rewrite_functions(program, &mut |builder, body| {
        analysis.enter(builder.program, builder.function, body);
        let pass = Arguments { analysis: &analysis, outputs, allows };
        rewrite_exprs(body, &mut |expr| pass.call(builder, expr));
    });
}

struct Arguments<'a> {
    analysis: &'a Analysis,
    outputs: Outputs,
    allows: &'a dyn Fn(&Program, FunctionId, &Expr) -> bool,
}

impl Arguments<'_> {
    /// For each argument, whether it is copied, and what is evaluated after it.
    fn plan(
        &self,
        builder: &Builder,
        callee: FunctionId,
        arguments: &[Expr],
    ) -> Vec<(bool, Effects)> {
        let (program, analysis) = (&*builder.program, self.analysis);
        let mode = |index: usize| program[callee].parameters[index].mode;
        let (mut plan, mut later) = (Vec::new(), Effects::default());
        for (index, argument) in arguments.iter().enumerate().rev() {
            let storage = analysis.storage(program, argument);
            let is_whole = matches!(argument.kind, ExprKind::Local(local)
                if !program[builder.function].parameters.iter().any(|it| it.local == local && it.mode == Mode::Ref));
            let overlaps = |(at, other): (usize, &Expr)| {
                at != index
                    && mode(at) != Mode::In
                    && analysis.storage(program, other) & storage != 0
                    && (!is_whole || origin(other).kind == argument.kind)
            };
            let is_shared = self.outputs == Outputs::Pointed
                && (analysis.call(callee).reads & storage != 0
                    || arguments.iter().enumerate().any(overlaps));
            let is_overtaken = mode(index) == Mode::InOut && later.writes & storage != 0;
            let is_refused =
                !is_whole && (is_overtaken || !(self.allows)(program, callee, argument));
            plan.push((
                matches!(mode(index), Mode::Out | Mode::InOut) && (is_shared || is_refused),
                later,
            ));
            later |= analysis.value(program, argument);
        }
        plan.reverse();
        plan
    }

    fn call(&self, builder: &mut Builder, expr: &mut Expr) {
        let ExprKind::Call(callee, arguments) = &expr.kind else { return };
        let parameters = &builder.program[*callee].parameters;
        if !parameters.iter().any(|it| matches!(it.mode, Mode::Out | Mode::InOut)) {
            return;
        }
        let plan = self.plan(builder, *callee, arguments);
        let Some(last) = plan.iter().rposition(|&(is_copied, _)| is_copied) else { return };
        let (own, span) = (self.analysis.own(builder.program, expr), expr.span);
        let ExprKind::Call(callee, arguments) = &mut expr.kind else { return };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (index, argument) in arguments.iter_mut().enumerate().take(last + 1) {
            let (is_copied, later) = plan[index];
            let parameter = &builder.program[*callee].parameters[index];
            let (mode, name) =
                (parameter.mode, builder.program[*callee][parameter.local].name.clone());
            let pin =
                Pin::new(self.analysis, if is_copied { later | own } else { later }, is_copied);
            if mode == Mode::In {
                pin.operand(builder, &mut before, None, argument);
                continue;
            }
            pin.place(builder, &mut before, argument);
            if is_copied {
                let mut place = &*argument;
                while let ExprKind::Convert(inner) = &place.kind {
                    place = inner;
                }
                let (place, ty) = (place.clone(), argument.ty);
                let first = (mode == Mode::InOut).then(|| argument.take());
                *argument =
                    Expr { span: place.span, ..builder.declare(&mut before, &name, ty, first) };
                after.push(store(place.clone(), argument.clone().convert(place.ty)));
            }
        }
        let result = if expr.ty == TypeId::VOID {
            before.push(Stmt::expr(expr.take()));
            Expr::new(ExprKind::Zero, TypeId::VOID, span)
        } else {
            let name = describe(builder, expr);
            builder.save(&mut before, &name, expr.take())
        };
        before.append(&mut after);
        *expr = builder.after(before, result);
    }
}

//! WGSL evaluates an operation on constants while compiling, and refuses what overflows, divides by
//! zero or is not finite. In the IR all of those have a value, so one operand goes through a variable.

use naga::{BinaryOperator as Op, Expression, Function, Literal, MathFunction, Module};
use shaderlens_ir::passes::{Builder, Rewrite, Value, visit};

#[derive(Default)]
pub struct RunTimeConstants {
    /// By expression.
    is_constant: Vec<bool>,
}

impl RunTimeConstants {
    fn is_constant(&mut self, function: &Function, value: Value) -> bool {
        for handle in function.expressions.range_from(self.is_constant.len()) {
            let mut expression = function.expressions[handle].clone();
            let mut is_constant = may_be_constant(&expression);
            visit::operands_mut(&mut expression, &mut |it| {
                is_constant &= self.is_constant[it.index()]
            });
            self.is_constant.push(is_constant);
        }
        self.is_constant[value.index()]
    }

    /// The operand to hide, if WGSL could refuse the expression.
    fn risky_operand(
        &mut self,
        module: &Module,
        function: &Function,
        expression: &Expression,
    ) -> Option<Value> {
        let mut constant = |value: Value| self.is_constant(function, value);
        match *expression {
            Expression::Binary { op: Op::Add | Op::Subtract | Op::Multiply, left, right } => {
                (constant(left) && constant(right)).then_some(right)
            }
            Expression::Binary {
                op: op @ (Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight),
                left,
                right,
            } => {
                let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
                let is_safe = |number: f64| if is_shift { number < 32.0 } else { number != 0.0 };
                (constant(right)
                    && (constant(left)
                        || !all_numbers(module, &function.expressions, right, &is_safe)))
                .then_some(right)
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let has_ordered_bounds =
                    matches!(fun, MathFunction::Clamp | MathFunction::SmoothStep);
                let bounds =
                    if fun == MathFunction::Clamp { [arg1, arg2] } else { [Some(arg), arg1] };
                if [Some(arg), arg1, arg2].into_iter().flatten().all(&mut constant) {
                    return Some(arg1.filter(|_| has_ordered_bounds).unwrap_or(arg));
                }
                let [low, high] = [bounds[0]?, bounds[1]?];
                let below =
                    |low: f64| all_numbers(module, &function.expressions, high, &|high| low < high);
                let is_risky = has_ordered_bounds && constant(low) && constant(high);
                (is_risky && !all_numbers(module, &function.expressions, low, &below))
                    .then_some(low)
            }
            Expression::Bitcast { expr, .. } | Expression::As { expr, .. } => {
                constant(expr).then_some(expr)
            }
            _ => None,
        }
    }
}

fn may_be_constant(expression: &Expression) -> bool {
    let is_variable = matches!(
        expression,
        Expression::FunctionArgument(_)
            | Expression::GlobalVariable(_)
            | Expression::LocalVariable(_)
    );
    !is_variable
        && !shaderlens_ir::passes::is_result(expression)
        && !matches!(expression, Expression::Override(_))
}

/// False too where the numbers are not plain to see.
fn all_numbers(
    module: &Module,
    arena: &naga::Arena<Expression>,
    value: Value,
    test: &dyn Fn(f64) -> bool,
) -> bool {
    match arena[value] {
        Expression::Constant(it) => {
            all_numbers(module, &module.global_expressions, module.constants[it].init, test)
        }
        Expression::Splat { value, .. } => all_numbers(module, arena, value, test),
        Expression::Compose { ref components, .. } => {
            components.iter().all(|&it| all_numbers(module, arena, it, test))
        }
        Expression::ZeroValue(_) => test(0.0),
        Expression::Literal(Literal::F32(number)) => test(number.into()),
        Expression::Literal(Literal::F16(number)) => test(number.into()),
        Expression::Literal(Literal::U32(number)) => test(number.into()),
        Expression::Literal(Literal::I32(number)) => test(number.into()),
        _ => false,
    }
}

impl Rewrite for RunTimeConstants {
    fn applies(&self, module: &Module, function: &Function) -> bool {
        let mut scan = Self::default();
        function
            .expressions
            .iter()
            .any(|(_, it)| scan.risky_operand(module, function, it).is_some())
    }

    fn begin(&mut self, _: &mut Builder, _: &Function) {
        self.is_constant.clear();
    }

    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        if let Some(risky) = self.risky_operand(builder.module, &builder.function, &expression) {
            let ty = builder.type_handle(risky);
            let variable = builder.local("operand", ty);
            builder.store(variable, risky);
            let hidden = builder.load(variable);
            visit::operands_mut(&mut expression, &mut |operand| {
                if *operand == risky {
                    *operand = hidden;
                }
            });
        }
        builder.add(expression)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shaderlens_ir::passes::{rewrite, testing::after};

    fn run(body: &str) -> String {
        let source = format!("fn f(a: f32) -> f32 {{ return {body}; }}");
        after(&source, |module| rewrite(module, &mut RunTimeConstants::default()))
    }

    #[test]
    fn infinity_made_from_bits_is_made_at_run_time() {
        assert!(run("bitcast<f32>(0x7f800000u)").contains("operand = 2139095040u;"));
    }

    #[test]
    fn what_wgsl_accepts_stays() {
        assert!(!run("clamp(a / 2.0, 0.0, 1.0)").contains("operand"));
    }
}

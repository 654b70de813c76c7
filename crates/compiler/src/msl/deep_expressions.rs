//! Names every so many levels of a deep expression, since the compilers that read our output limit
//! the nesting of parentheses.

use naga::{Expression, Module};
use shaderlens_ir::passes::visit;

const DEPTH: u32 = 24;

pub fn run(module: &mut Module) {
    for function in visit::functions_mut(module) {
        let mut depths: Vec<u32> = Vec::with_capacity(function.expressions.len());
        for (handle, expression) in function.expressions.iter_mut() {
            let mut depth = 0;
            visit::operands_mut(expression, &mut |operand| {
                depth = depth.max(depths[operand.index()] + 1)
            });
            let is_access =
                matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
            if depth >= DEPTH && !is_access {
                function.named_expressions.entry(handle).or_insert_with(|| "partial".into());
            }
            depths.push(if function.named_expressions.contains_key(&handle) { 0 } else { depth });
        }
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn only_a_long_sum_is_cut_into_parts() {
        let sum = |terms| format!("fn f(a: f32) -> f32 {{ return a{}; }}", " + a".repeat(terms));
        assert_eq!(after(&sum(100), super::run).matches("let partial").count(), 4);
        assert!(!after(&sum(10), super::run).contains("partial"));
    }
}

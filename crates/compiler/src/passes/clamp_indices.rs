//! Holds run-time indices within their array, vector or matrix, as Chrome does. naga's HLSL leaves
//! indices into buffers alone, and its GLSL all of them.

use naga::proc::IndexableLength;
use naga::{BinaryOperator, Expression, Function, MathFunction, Module, Scalar};
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};

/// Only WGSL clamps to the length of a buffer, so that is for the caller to ask for.
pub fn run(module: &mut Module, run_time_lengths: bool) {
    rewrite(module, &mut Clamp { run_time_lengths });
}

struct Clamp {
    run_time_lengths: bool,
}

impl Clamp {
    /// The last index of `base`, unless `index` needs no clamp.
    fn last(&self, builder: &mut Builder, base: Value, index: Option<u32>) -> Option<Value> {
        // Each resource in an array may be bound or not, so no index is a safe one.
        if matches!(builder.ty(base), naga::TypeInner::BindingArray { .. })
            || builder.ty(base).pointer_base_type().is_some_and(|it| {
                matches!(it.inner_with(&builder.module.types), naga::TypeInner::BindingArray { .. })
            })
        {
            return None;
        }
        match builder.ty(base).indexable_length_resolved(builder.module).ok()? {
            IndexableLength::Known(length) if index.is_some_and(|it| it < length) => None,
            IndexableLength::Known(length) => Some(builder.uint(length - 1)),
            IndexableLength::Dynamic if !self.run_time_lengths || index == Some(0) => None,
            IndexableLength::Dynamic => {
                let one = builder.uint(1);
                let length = builder.add(Expression::ArrayLength(base));
                Some(builder.binary(BinaryOperator::Subtract, length, one))
            }
        }
    }
}

impl Rewrite for Clamp {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_expression(function, |it| {
            matches!(it, Expression::Access { .. } | Expression::AccessIndex { .. })
        })
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let (base, index, last) = match expression {
            Expression::Access { base, index } => {
                let known = match builder.function.expressions[index] {
                    Expression::Literal(naga::Literal::U32(index)) => Some(index),
                    Expression::Literal(naga::Literal::I32(index)) => index.try_into().ok(),
                    _ => None,
                };
                let Some(last) = self.last(builder, base, known) else {
                    return builder.add(expression);
                };
                (base, builder.convert(index, Scalar::U32), last)
            }
            Expression::AccessIndex { base, index } => {
                let Some(last) = self.last(builder, base, Some(index)) else {
                    return builder.add(expression);
                };
                (base, builder.uint(index), last)
            }
            _ => return builder.add(expression),
        };
        let index = builder.math(MathFunction::Min, index, &[last]);
        builder.element(base, index)
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    fn run(read: &str, run_time_lengths: bool) -> String {
        let source = format!(
            "struct S {{ m: mat3x2f, a: array<f32> }} @group(0) @binding(0) var<storage> s: S;
            fn f(i: i32) -> f32 {{ return {read}; }}"
        );
        after(&source, |module| super::run(module, run_time_lengths))
    }

    #[test]
    fn a_negative_index_becomes_the_last() {
        assert!(run("s.m[i][i]", false).contains("s.m[min(u32(i), 2u)][min(u32(i), 1u)]"));
    }

    #[test]
    fn the_length_of_a_buffer_counts_on_request() {
        assert!(run("s.a[7]", true).contains("min(7u, (arrayLength((&s.a)) - 1u))"));
        assert!(!run("s.a[i]", false).contains("min"));
    }

    #[test]
    fn an_index_that_is_known_to_fit_stays() {
        assert!(!run("s.m[2].y + s.a[0]", true).contains("min"));
    }
}

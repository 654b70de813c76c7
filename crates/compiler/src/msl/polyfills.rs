//! Spells out operations that MSL, or naga's writer for it, lacks or gets wrong.

use naga::{BinaryOperator as Op, Expression, Function, Handle, Literal, MathFunction as Math};
use naga::{Module, Scalar, ScalarKind, Type, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};

pub fn run(module: &mut Module) {
    rewrite(module, &mut Polyfills { inverses: FxHashMap::default() });
}

struct Polyfills {
    inverses: FxHashMap<Handle<Type>, Handle<Function>>,
}

fn is_lacking(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Math { fun: Math::Inverse | Math::Outer, .. }
            | Expression::Binary { op: Op::LogicalAnd | Op::LogicalOr, .. }
            | Expression::As { target: Scalar::I16 | Scalar::U16, .. }
    )
}

impl Rewrite for Polyfills {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_expression(function, is_lacking)
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        match expression {
            Expression::Math { fun: Math::Inverse, arg, .. } => {
                let ty = builder.type_handle(arg);
                let function = *self.inverses.entry(ty).or_insert_with(|| {
                    Builder::helper(builder.module, "inverse", &[("m", ty)], |builder, m| {
                        inverse(builder, m[0])
                    })
                });
                builder.call(function, vec![arg])
            }
            Expression::Math { fun: Math::Outer, arg, arg1: Some(row), .. } => {
                outer(builder, arg, row).unwrap_or_else(|| builder.add(expression))
            }
            // naga panics on a float that becomes an integer of 16 bits.
            Expression::As { expr, target: target @ (Scalar::I16 | Scalar::U16) }
                if builder.ty(expr).scalar_kind() == Some(ScalarKind::Float) =>
            {
                let wide = builder.convert(expr, Scalar::I32);
                let least = if target == Scalar::I16 { -0x8000 } else { 0 };
                let bounds = [least, least + 0xffff].map(|bound| {
                    let bound = builder.literal(Literal::I32(bound));
                    builder.splat_like(bound, wide)
                });
                let clamped = builder.math(Math::Clamp, wide, &bounds);
                builder.convert(clamped, target)
            }
            // `&&` and `||` take only scalars.
            Expression::Binary { op: op @ (Op::LogicalAnd | Op::LogicalOr), left, right }
                if matches!(builder.ty(left), TypeInner::Vector { .. }) =>
            {
                builder.binary(
                    if op == Op::LogicalAnd { Op::And } else { Op::InclusiveOr },
                    left,
                    right,
                )
            }
            _ => builder.add(expression),
        }
    }
}

fn outer(builder: &mut Builder, column: Value, row: Value) -> Option<Value> {
    let (rows, scalar) = builder.ty(column).vector_size_and_scalar()?;
    let columns = builder.ty(row).vector_size_and_scalar()?.0?;
    let ty = builder.intern(TypeInner::Matrix { columns, rows: rows?, scalar });
    let scaled = (0..columns as u32).map(|index| {
        let factor = builder.member(row, index);
        builder.binary(Op::Multiply, column, factor)
    });
    let scaled = scaled.collect();
    Some(builder.compose(ty, scaled))
}

/// The adjugate over the determinant.
fn inverse(builder: &mut Builder, matrix: Value) -> Option<Value> {
    let TypeInner::Matrix { columns: size, scalar, .. } = *builder.ty(matrix) else { return None };
    let vector = builder.intern(TypeInner::Vector { size, scalar });
    let without = |skipped: u32| (0..size as u32).filter(|&it| it != skipped).collect::<Vec<_>>();
    let mut columns = Vec::new();
    for column in 0..size as u32 {
        let cofactors = (0..size as u32).map(|row| {
            let expr = minor(builder, matrix, &without(row), &without(column));
            let op = naga::UnaryOperator::Negate;
            if (row + column) % 2 == 0 { expr } else { builder.add(Expression::Unary { op, expr }) }
        });
        let cofactors = cofactors.collect();
        columns.push(builder.compose(vector, cofactors));
    }
    let ty = builder.type_handle(matrix);
    let adjugate = builder.compose(ty, columns);
    builder.function.named_expressions.insert(adjugate, "adjugate".into());
    let all = without(u32::MAX);
    let determinant = minor(builder, matrix, &all, &all);
    let one = builder.literal(Literal::one(scalar)?);
    let scale = builder.binary(Op::Divide, one, determinant);
    Some(builder.binary(Op::Multiply, adjugate, scale))
}

/// The determinant of some columns and rows, expanded along the first of the columns.
fn minor(builder: &mut Builder, matrix: Value, columns: &[u32], rows: &[u32]) -> Value {
    let column = builder.member(matrix, columns[0]);
    let term = |builder: &mut Builder, at: usize| {
        let element = builder.member(column, rows[at]);
        if rows.len() == 1 {
            return element;
        }
        let rest = minor(builder, matrix, &columns[1..], &[&rows[..at], &rows[at + 1..]].concat());
        builder.binary(Op::Multiply, element, rest)
    };
    let first = term(builder, 0);
    (1..rows.len()).fold(first, |sum, at| {
        let term = term(builder, at);
        builder.binary(if at % 2 == 0 { Op::Add } else { Op::Subtract }, sum, term)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn the_inverse_is_the_adjugate_over_the_determinant() {
        let text = after("fn f(a: mat2x2f) -> mat2x2f { return transpose(a); }", |module| {
            for (_, expression) in
                visit::functions_mut(module).flat_map(|it| it.expressions.iter_mut())
            {
                if let Expression::Math { fun, .. } = expression {
                    *fun = Math::Inverse;
                }
            }
            run(module);
        });
        let columns = "vec2<f32>(m[1].y, -(m[0].y)), vec2<f32>(-(m[1].x), m[0].x)";
        assert!(text.contains(columns), "{text}");
        assert!(text.contains("1f / ((m[0].x * m[1].y) - (m[0].y * m[1].x))"), "{text}");
    }
}

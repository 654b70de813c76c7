//! Spells bitcasts between scalars of different widths as shifts. naga's HLSL and GLSL have only
//! those between pairs of halves and 32 bits.

use naga::{BinaryOperator, Expression, Function, Module, Scalar, ScalarKind, TypeInner};
use shaderlens_ir::passes::{Builder, Rewrite, Value, visit};

pub struct ReshapingBitcasts;

impl Rewrite for ReshapingBitcasts {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_expression(function, |it| matches!(it, Expression::Bitcast { .. }))
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        if let Expression::Bitcast { expr, ty } = expression
            && let Some(to) = builder.module.types[ty].inner.vector_size_and_scalar()
            && let Some(from) = builder.ty(expr).scalar()
            && from.width != to.1.width
            && !([from, to.1].contains(&Scalar::F16) && from.width.max(to.1.width) == 4)
        {
            return reshape(builder, expr, from, to);
        }
        builder.add(expression)
    }
}

/// The first component is the least significant.
fn reshape(
    builder: &mut Builder,
    value: Value,
    from: Scalar,
    (size, to): (Option<naga::VectorSize>, Scalar),
) -> Value {
    let unsigned = |scalar| Scalar { kind: ScalarKind::Uint, ..scalar };
    let bits = builder.bitcast(value, unsigned(from));
    let is_vector = matches!(builder.ty(bits), TypeInner::Vector { .. });
    let source = |builder: &mut Builder, byte: u32| {
        if is_vector { builder.member(bits, byte / u32::from(from.width)) } else { bits }
    };
    let shift = |builder: &mut Builder, op, value, bytes: u32| {
        if bytes == 0 {
            return value;
        }
        let amount = builder.uint(8 * bytes);
        builder.binary(op, value, amount)
    };
    let mut components = Vec::new();
    for start in (0..size.map_or(1, u32::from)).map(|index| index * u32::from(to.width)) {
        let first = source(builder, start);
        let first =
            shift(builder, BinaryOperator::ShiftRight, first, start % u32::from(from.width));
        let mut component = builder.convert(first, unsigned(to));
        for offset in (0..u32::from(to.width)).step_by(from.width.into()).skip(1) {
            let part = source(builder, start + offset);
            let part = builder.convert(part, unsigned(to));
            let part = shift(builder, BinaryOperator::ShiftLeft, part, offset);
            component = builder.binary(BinaryOperator::InclusiveOr, component, part);
        }
        components.push(component);
    }
    let bits = match size {
        Some(size) => {
            let ty = builder.intern(TypeInner::Vector { size, scalar: unsigned(to) });
            builder.compose(ty, components)
        }
        None => components[0],
    };
    builder.bitcast(bits, to)
}

#[cfg(test)]
mod tests {
    use super::*;
    use shaderlens_ir::passes::{rewrite, testing::after};

    const PAIR: TypeInner = TypeInner::Vector { size: naga::VectorSize::Bi, scalar: Scalar::U32 };

    fn run(from: TypeInner, to: TypeInner) -> String {
        after("", |module| {
            let [from, ty] = [from, to].map(|inner| {
                module.types.insert(naga::Type { name: None, inner }, Default::default())
            });
            Builder::helper(module, "f", &[("a", from)], |builder, a| {
                Some(builder.add(Expression::Bitcast { expr: a[0], ty }))
            });
            rewrite(module, &mut ReshapingBitcasts);
        })
    }

    #[test]
    fn words_are_joined_and_split_low_first() {
        let wide = TypeInner::Scalar(Scalar::U64);
        assert!(run(PAIR, wide.clone()).contains("(u64(a.x) | (u64(a.y) << 32u))"));
        assert!(run(wide, PAIR).contains("vec2<u32>(u32(a), u32((a >> 32u)))"));
    }

    #[test]
    fn halves_in_words_stay() {
        let halves = TypeInner::Vector { size: naga::VectorSize::Quad, scalar: Scalar::F16 };
        assert!(run(halves, PAIR).contains("bitcast<vec2<u32>>(a)"));
    }
}

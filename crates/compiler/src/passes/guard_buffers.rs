//! D3D's rule for buffers: reading past the end gives zero, and writing there does nothing. WebGPU
//! may use another element instead.

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, Module, Scalar, Statement,
    TypeInner,
};
use shaderlens_ir::passes::{Builder, Rewrite, rewrite};

type Value = Handle<Expression>;

pub fn run(module: &mut Module) {
    rewrite(module, &mut Guard);
}

struct Guard;

impl Rewrite for Guard {
    fn applies(&self, module: &Module, function: &Function) -> bool {
        function.expressions.iter().any(|(_, expression)| {
            let &Expression::GlobalVariable(global) = expression else { return false };
            matches!(module.global_variables[global].space, naga::AddressSpace::Storage { .. })
        })
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let Expression::Load { pointer } = expression else { return builder.add(expression) };
        let Some(inside) = is_inside(builder, pointer) else { return builder.add(expression) };
        let loaded = builder.add(expression);
        let ty = builder.type_handle(loaded);
        let zero = builder.add(Expression::ZeroValue(ty));
        if matches!(builder.ty(loaded), TypeInner::Scalar(_) | TypeInner::Vector { .. }) {
            return builder.select(inside, loaded, zero);
        }
        choose(builder, inside, zero, |_| loaded)
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let (inside, result) = match statement {
            Statement::Store { pointer, .. } => (is_inside(builder, pointer), None),
            Statement::Atomic { pointer, result, .. } => (is_inside(builder, pointer), result),
            _ => (None, None),
        };
        let Some(inside) = inside else {
            builder.push(statement);
            return None;
        };
        let Some(result) = result else {
            let accept = builder.block(|builder| builder.push(statement));
            builder.push(Statement::If { condition: inside, accept, reject: Block::new() });
            return None;
        };
        let ty = builder.type_handle(result);
        let mut outside = builder.add(Expression::ZeroValue(ty));
        if matches!(builder.ty(result), TypeInner::Struct { .. }) {
            // An exchange counts as done, or a loop that retries it would never end.
            let parts = vec![builder.member(outside, 0), builder.literal(Literal::Bool(true))];
            outside = builder.compose(ty, parts);
        }
        Some(choose(builder, inside, outside, |builder| {
            builder.push(statement);
            result
        }))
    }
}

fn choose(
    builder: &mut Builder,
    condition: Value,
    otherwise: Value,
    build: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let ty = builder.type_handle(otherwise);
    let chosen = builder.local("guarded", ty);
    builder.store(chosen, otherwise);
    let accept = builder.block(|builder| {
        let value = build(builder);
        builder.store(chosen, value);
    });
    builder.push(Statement::If { condition, accept, reject: Block::new() });
    builder.load(chosen)
}

/// Whether a pointer is within its array. `None` unless that is sized at run time.
fn is_inside(builder: &mut Builder, mut pointer: Value) -> Option<Value> {
    loop {
        let step = builder.function.expressions[pointer].clone();
        let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = step else {
            return None;
        };
        pointer = base;
        let &TypeInner::Pointer { base: array, .. } = builder.ty(base) else { continue };
        let TypeInner::Array { size: naga::ArraySize::Dynamic, .. } =
            builder.module.types[array].inner
        else {
            continue;
        };
        let index = match step {
            Expression::Access { index, .. } => builder.convert(index, Scalar::U32),
            Expression::AccessIndex { index, .. } => builder.uint(index),
            _ => return None,
        };
        let length = builder.add(Expression::ArrayLength(base));
        return Some(builder.binary(BinaryOperator::Less, index, length));
    }
}

//! Copies large arrays to and from storage buffers in loops. naga's HLSL spells out every element.

use super::layout::leaves;
use naga::{
    AddressSpace, ArraySize, Expression, Function, Handle, Module, Statement, Type, TypeInner,
};
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};

const UNROLLED: u32 = 8;

pub fn run(module: &mut Module) {
    if module.types.iter().any(|(ty, _)| has_large_array(module, ty)) {
        rewrite(module, &mut StorageLoops);
    }
}

fn has_large_array(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { .. } => leaves(module, ty) > UNROLLED,
        TypeInner::Struct { members, .. } => {
            members.iter().any(|it| has_large_array(module, it.ty))
        }
        _ => false,
    }
}

struct StorageLoops;

impl Rewrite for StorageLoops {
    fn applies(&self, module: &Module, function: &Function) -> bool {
        shaderlens_ir::passes::visit::any_expression(function, |expression| {
            matches!(*expression, Expression::GlobalVariable(global)
                if matches!(module.global_variables[global].space, AddressSpace::Storage { .. }))
        })
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        if let Expression::Load { pointer } = expression
            && let Some(ty) = large_in_storage(builder, pointer)
        {
            let loaded = builder.local("loaded", ty);
            copy(builder, loaded, pointer, ty);
            return builder.load(loaded);
        }
        builder.add(expression)
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        if let Statement::Store { pointer, value } = statement
            && let Some(ty) = large_in_storage(builder, pointer)
        {
            let stored = builder.local("stored", ty);
            builder.store(stored, value);
            copy(builder, pointer, stored, ty);
        } else {
            builder.push(statement);
        }
        None
    }
}

fn large_in_storage(builder: &Builder, pointer: Value) -> Option<Handle<Type>> {
    match *builder.ty(pointer) {
        TypeInner::Pointer { base, space: AddressSpace::Storage { .. } } => {
            has_large_array(builder.module, base).then_some(base)
        }
        _ => None,
    }
}

fn copy(builder: &mut Builder, to: Value, from: Value, ty: Handle<Type>) {
    let is_large = has_large_array(builder.module, ty);
    match builder.module.types[ty].inner.clone() {
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } if is_large => {
            builder.repeat(length.get(), |builder, index| {
                let [to, from] = [to, from].map(|array| builder.element(array, index));
                copy(builder, to, from, base);
            });
        }
        TypeInner::Struct { members, .. } if is_large => {
            for (index, member) in (0..).zip(members) {
                let [to, from] = [to, from].map(|whole| builder.member(whole, index));
                copy(builder, to, from, member.ty);
            }
        }
        _ => {
            let value = builder.load(from);
            builder.store(to, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn only_large_arrays_are_copied_in_loops() {
        let source = |length| {
            format!(
                "@group(0) @binding(0) var<storage, read_write> b: array<array<i32, {length}>, 2>;
                fn f() {{ b[0] = b[1]; }}"
            )
        };
        assert_eq!(after(&source(1000), super::run).matches("loop {").count(), 2);
        assert!(!after(&source(2), super::run).contains("loop"));
    }
}

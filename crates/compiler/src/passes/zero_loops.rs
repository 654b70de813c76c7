//! Zeroes large variables in loops. naga's GLSL spells out a zero for every element.

use super::initialize_by_stores;
use super::layout::leaves;
use naga::{
    AddressSpace, ArraySize, Barrier, BinaryOperator, Block, BuiltIn, Expression, Function,
};
use naga::{GlobalVariable, Handle, Module, ShaderStage, Statement, Type, TypeInner};
use shaderlens_ir::passes::{
    Builder, Rewrite, Value, compute_input, derive_inputs, rewrite, rewrite_function, visit,
};

/// More scalars, vectors and matrices than this make a variable large.
pub const UNROLLED: u32 = 32;

/// Afterwards every large variable's all-zero initializer is redundant. With `workgroup_memory`,
/// compute entry points zero that too.
pub fn run(module: &mut Module, workgroup_memory: bool) {
    let is_large: Vec<_> =
        module.types.iter().map(|(ty, _)| leaves(module, ty) > UNROLLED).collect();
    if is_large.contains(&true) {
        rewrite(module, &mut Locals);
        for function in visit::functions_mut(module) {
            initialize_by_stores(function, &|ty| is_large.get(ty.index()) == Some(&true));
        }
        rewrite(module, &mut super::Renumber);
    }
    let globals = |wanted: &dyn Fn(&GlobalVariable) -> bool| -> Vec<_> {
        module
            .global_variables
            .iter()
            .filter(|(_, it)| wanted(it))
            .map(|(handle, _)| handle)
            .collect()
    };
    let private = globals(&|it| {
        it.space == AddressSpace::Private
            && is_large[it.ty.index()]
            && it.init.is_none_or(|init| is_zero(module, init))
    });
    let shared = globals(&|it| workgroup_memory && it.space == AddressSpace::WorkGroup);
    if private.is_empty() && shared.is_empty() {
        return;
    }
    // Takes struct parameters apart, so that an input in one can be found.
    derive_inputs(module, &|entry, _| entry.stage == ShaderStage::Compute, &mut |_, _, _| None);
    let mut pass = Globals { private, shared };
    for index in 0..module.entry_points.len() {
        let old = std::mem::take(&mut module.entry_points[index].function);
        module.entry_points[index].function = rewrite_function(module, &old, &mut pass);
    }
}

fn is_zero(module: &Module, value: Value) -> bool {
    match module.global_expressions[value] {
        Expression::Literal(literal) => Some(literal) == naga::Literal::zero(literal.scalar()),
        Expression::Constant(constant) => is_zero(module, module.constants[constant].init),
        Expression::Splat { value, .. } => is_zero(module, value),
        Expression::Compose { ref components, .. } => {
            components.iter().all(|&it| is_zero(module, it))
        }
        _ => true,
    }
}

struct Locals;

impl Rewrite for Locals {
    fn begin(&mut self, builder: &mut Builder, old: &Function) {
        for (variable, local) in old.local_variables.iter() {
            if local.init.is_none() && leaves(builder.module, local.ty) > UNROLLED {
                let pointer = builder.add(Expression::LocalVariable(variable));
                zero(builder, pointer, local.ty);
            }
        }
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        match expression {
            Expression::ZeroValue(ty) if leaves(builder.module, ty) > UNROLLED => {
                let pointer = builder.local("zeros", ty);
                zero(builder, pointer, ty);
                builder.load(pointer)
            }
            _ => builder.add(expression),
        }
    }
}

struct Globals {
    private: Vec<Handle<GlobalVariable>>,
    shared: Vec<Handle<GlobalVariable>>,
}

impl Rewrite for Globals {
    fn begin(&mut self, builder: &mut Builder, _: &Function) {
        let zero_all = |builder: &mut Builder, globals: &[Handle<GlobalVariable>]| {
            for &global in globals {
                let pointer = builder.add(Expression::GlobalVariable(global));
                zero(builder, pointer, builder.module.global_variables[global].ty);
            }
        };
        zero_all(builder, &self.private);
        if !self.shared.is_empty() {
            let index = compute_input(builder, "local_index", BuiltIn::LocalInvocationIndex);
            let first = builder.uint(0);
            let condition = builder.binary(BinaryOperator::Equal, index, first);
            let accept = builder.block(|builder| zero_all(builder, &self.shared));
            builder.push(Statement::If { condition, accept, reject: Block::new() });
            builder.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
        }
    }
}

fn zero(builder: &mut Builder, pointer: Value, ty: Handle<Type>) {
    match builder.module.types[ty].inner.clone() {
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            builder.repeat(length.get(), |builder, index| {
                let element = builder.element(pointer, index);
                zero(builder, element, base);
            });
        }
        TypeInner::Struct { members, .. } => {
            for (index, member) in (0..).zip(members) {
                let part = builder.member(pointer, index);
                zero(builder, part, member.ty);
            }
        }
        inner => {
            let ty = if let TypeInner::Atomic(it) = inner {
                builder.intern(TypeInner::Scalar(it))
            } else {
                ty
            };
            let value = builder.add(Expression::ZeroValue(ty));
            builder.store(pointer, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    const SOURCE: &str = "var<workgroup> w: array<i32, 4>;
        @compute @workgroup_size(1) fn main() { var a: array<i32, 99>; var b: array<i32, 3>; w[0] = a[1] + b[1]; }";

    #[test]
    fn large_variables_are_zeroed_in_loops() {
        assert_eq!(after(SOURCE, |module| super::run(module, false)).matches("loop {").count(), 1);
    }

    #[test]
    fn workgroup_memory_is_zeroed_on_request() {
        let text = after(SOURCE, |module| super::run(module, true));
        assert!(
            text.contains("if (local_index == 0u)") && text.contains("workgroupBarrier"),
            "{text}"
        );
    }
}

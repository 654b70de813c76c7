//! Replaces built-in inputs of entry points with values worked out from other things.

use super::builder::{Builder, Value};
use super::rewrite::{Rewrite, rewrite_function};
use naga::{Binding, BuiltIn, EntryPoint, Expression, Function, FunctionArgument, Module};
use naga::{Scalar, TypeInner, VectorSize};

/// Gives the value of a built-in, or `None` to leave it an input. It may not add functions that
/// other functions call.
pub type Derive<'a> = &'a mut dyn FnMut(&mut Builder, &EntryPoint, BuiltIn) -> Option<Value>;

/// Rewrites the entry points that have an input for which `wanted` holds. Their struct parameters
/// are taken apart, so that each remaining input is a parameter of its own.
pub fn derive_inputs(
    module: &mut Module,
    wanted: &dyn Fn(&EntryPoint, BuiltIn) -> bool,
    derive: Derive,
) {
    let mut entry_points = std::mem::take(&mut module.entry_points);
    for entry in &mut entry_points {
        let mut leaves = entry.function.arguments.iter().flat_map(|it| leaves(module, it));
        if leaves
            .any(|leaf| matches!(leaf.binding, Some(Binding::BuiltIn(it)) if wanted(entry, it)))
        {
            let mut pass = Pass { entry, derive, arguments: Vec::new() };
            entry.function = rewrite_function(module, &entry.function, &mut pass);
        }
    }
    module.entry_points = entry_points;
}

/// One of the compute stage's inputs, made a parameter if it is not one yet.
pub fn compute_input(builder: &mut Builder, name: &str, built_in: BuiltIn) -> Value {
    let ty = builder.intern(match built_in {
        BuiltIn::LocalInvocationIndex => TypeInner::Scalar(Scalar::U32),
        _ => TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 },
    });
    let binding = Some(Binding::BuiltIn(built_in));
    parameter(builder, FunctionArgument { name: Some(name.into()), ty, binding })
}

fn parameter(builder: &mut Builder, argument: FunctionArgument) -> Value {
    let arguments = &mut builder.function.arguments;
    let index =
        arguments.iter().position(|it| it.binding == argument.binding).unwrap_or_else(|| {
            arguments.push(argument);
            arguments.len() - 1
        });
    builder.add(Expression::FunctionArgument(index as u32))
}

/// The parameter itself, or the members of a struct.
pub fn leaves(module: &Module, argument: &FunctionArgument) -> Vec<FunctionArgument> {
    let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else {
        return vec![argument.clone()];
    };
    let leaf = |member: &naga::StructMember| FunctionArgument {
        name: member.name.clone(),
        ty: member.ty,
        binding: member.binding.clone(),
    };
    members.iter().map(leaf).collect()
}

struct Pass<'a, 'b> {
    entry: &'a EntryPoint,
    derive: &'a mut (dyn FnMut(&mut Builder, &EntryPoint, BuiltIn) -> Option<Value> + 'b),
    arguments: Vec<Value>,
}

impl Rewrite for Pass<'_, '_> {
    fn begin(&mut self, builder: &mut Builder, old: &Function) {
        builder.function.arguments.clear();
        for argument in &old.arguments {
            let mut values = Vec::new();
            for leaf in leaves(builder.module, argument) {
                let derived = match leaf.binding {
                    Some(Binding::BuiltIn(built_in)) => {
                        (self.derive)(builder, self.entry, built_in)
                    }
                    _ => None,
                };
                values.push(derived.unwrap_or_else(|| parameter(builder, leaf)));
            }
            self.arguments.push(match (&argument.binding, &values[..]) {
                (Some(_), &[value]) => value,
                _ => builder.compose(argument.ty, values),
            });
        }
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        match expression {
            Expression::FunctionArgument(index) => self.arguments[index as usize],
            _ => builder.add(expression),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::testing::after;

    #[test]
    fn a_derived_member_is_filled_in_and_the_others_become_parameters() {
        let source = "
            struct In { @builtin(subgroup_size) size: u32, @builtin(workgroup_id) group: vec3u }
            var<private> o: u32;
            @compute @workgroup_size(1) fn main(input: In) { o = input.size; }";
        let text = after(source, |module| {
            derive_inputs(module, &|_, _| true, &mut |builder, _, built_in| {
                (built_in == BuiltIn::SubgroupSize).then(|| builder.uint(32))
            });
        });
        assert!(text.contains("main(@builtin(workgroup_id) group: vec3<u32>)"), "{text}");
        assert!(text.contains("let input = In(32u, group);"), "{text}");
    }
}

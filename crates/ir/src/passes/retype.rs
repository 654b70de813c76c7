//! Changes types everywhere in a module.

use super::visit;
use naga::{Expression, Handle, Module, Type, TypeInner, UniqueArena};

/// Rebuilds the type arena, letting `change` alter each type. The type's parts are already in the
/// new arena, to which `change` may add more.
pub fn retype(module: &mut Module, change: &mut dyn FnMut(&mut UniqueArena<Type>, &mut Type)) {
    let old = std::mem::take(&mut module.types);
    let mut moved: Vec<Handle<Type>> = Vec::with_capacity(old.len());
    for (handle, ty) in old.iter() {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Pointer { base, .. }
            | TypeInner::Array { base, .. }
            | TypeInner::BindingArray { base, .. } => *base = moved[base.index()],
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| member.ty = moved[member.ty.index()]);
            }
            _ => {}
        }
        change(&mut module.types, &mut ty);
        moved.push(module.types.insert(ty, old.get_span(handle)));
    }

    let update = |ty: &mut Handle<Type>| *ty = moved[ty.index()];
    let update_expression = |(_, expression): (_, &mut Expression)| match expression {
        Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::Bitcast { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => update(ty),
        _ => {}
    };
    let special = &mut module.special_types;
    special.predeclared_types.values_mut().for_each(update);
    let optional = [
        &mut special.ray_desc,
        &mut special.ray_intersection,
        &mut special.ray_vertex_return,
        &mut special.external_texture_params,
        &mut special.external_texture_transfer_function,
    ];
    optional.into_iter().flatten().for_each(update);
    module.constants.iter_mut().for_each(|(_, constant)| update(&mut constant.ty));
    module.overrides.iter_mut().for_each(|(_, constant)| update(&mut constant.ty));
    module.global_variables.iter_mut().for_each(|(_, global)| update(&mut global.ty));
    module.global_expressions.iter_mut().for_each(update_expression);
    for mesh in module.entry_points.iter_mut().filter_map(|entry| entry.mesh_info.as_mut()) {
        update(&mut mesh.vertex_output_type);
        update(&mut mesh.primitive_output_type);
    }
    for function in visit::functions_mut(module) {
        function.arguments.iter_mut().for_each(|argument| update(&mut argument.ty));
        function.result.iter_mut().for_each(|result| update(&mut result.ty));
        function.local_variables.iter_mut().for_each(|(_, local)| update(&mut local.ty));
        function.expressions.iter_mut().for_each(update_expression);
    }
}

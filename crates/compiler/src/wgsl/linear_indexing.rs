//! Works out `global_invocation_index` and `workgroup_index`, which naga lacks, from the ids.

use naga::BinaryOperator::{Add, Multiply};
use naga::{BuiltIn, EntryPoint, Expression, Module, Override, Scalar, ShaderStage, TypeInner};
use shaderlens_ir::passes::{Builder, Value, compute_input, derive_inputs};

/// They were parsed as `vertex_index` and `instance_index`.
pub fn derive(module: &mut Module) {
    let wanted = |entry: &EntryPoint, built_in| {
        entry.stage == ShaderStage::Compute
            && matches!(built_in, BuiltIn::VertexIndex | BuiltIn::InstanceIndex)
    };
    derive_inputs(module, &wanted, &mut |builder, entry, built_in| {
        let id = match built_in {
            BuiltIn::VertexIndex => {
                compute_input(builder, "global_id", BuiltIn::GlobalInvocationId)
            }
            BuiltIn::InstanceIndex => compute_input(builder, "workgroup_id", BuiltIn::WorkGroupId),
            _ => return None,
        };
        let groups = compute_input(builder, "num_workgroups", BuiltIn::NumWorkGroups);
        let mut index = builder.member(id, 2);
        for axis in [1, 0] {
            let mut extent = builder.member(groups, axis);
            if built_in == BuiltIn::VertexIndex {
                let size = workgroup_size(builder, entry, axis as usize);
                extent = builder.binary(Multiply, extent, size);
            }
            let scaled = builder.binary(Multiply, index, extent);
            let offset = builder.member(id, axis);
            index = builder.binary(Add, scaled, offset);
        }
        Some(index)
    });
}

fn workgroup_size(builder: &mut Builder, entry: &EntryPoint, axis: usize) -> Value {
    let Some(size) = entry.workgroup_size_overrides.and_then(|sizes| sizes[axis]) else {
        return builder.uint(entry.workgroup_size[axis]);
    };
    let ty = builder.intern(TypeInner::Scalar(Scalar::U32));
    let unsigned = Expression::As { expr: size, target: Scalar::U32 };
    let init = Some(builder.module.global_expressions.append(unsigned, builder.span));
    let size =
        builder.module.overrides.append(Override { name: None, id: None, ty, init }, builder.span);
    builder.add(Expression::Override(size))
}

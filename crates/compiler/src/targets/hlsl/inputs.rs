//! Built-in inputs and outputs that D3D has in another form, or not at all.

use super::shader_model::is_wave_input;
use crate::targets::Translation;
use crate::text::Listing;
use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, Expression, GlobalVariable, Interpolation,
};
use naga::{
    MemoryDecorations, Module, ResourceBinding, Scalar, ShaderStage, Span, TypeInner, VectorSize,
};
use shaderlens_ir::passes::{Builder, compute_input, derive_inputs, retype};

/// naga has no semantic for these, so each travels as a location that no shader can have.
const SEMANTICS: [(BuiltIn, &str, &str); 5] = [
    (BuiltIn::BaseVertex, "", "SV_StartVertexLocation"),
    (BuiltIn::BaseInstance, "", "SV_StartInstanceLocation"),
    (BuiltIn::PointSize, "[[vk::builtin(\"PointSize\")]] ", "PSIZE"),
    (BuiltIn::DrawIndex, "[[vk::builtin(\"DrawIndex\")]] ", "DRAW_INDEX"),
    (BuiltIn::PointCoord, "", "POINT_COORD"),
];
const FIRST_LOCATION: u32 = 60_000;

pub fn adapt(translation: &mut Translation) {
    let Translation { module, stand_ins, .. } = translation;
    let zeroes = translation.options.safety.zero_workgroup_memory;
    let mut counts = None;
    // naga finds the wave's inputs, and the index that zeroing needs, only among plain parameters.
    let wanted = |entry: &naga::EntryPoint, built_in| {
        is_wave_input(built_in)
            || matches!(built_in, BuiltIn::NumWorkGroups | BuiltIn::WorkGroupSize)
            || zeroes
                && entry.stage == ShaderStage::Compute
                && built_in == BuiltIn::LocalInvocationIndex
    };
    derive_inputs(module, &wanted, &mut |builder, entry, built_in| {
        let mut wave = |builder: &mut Builder, query| {
            let uint = builder.intern(TypeInner::Scalar(Scalar::U32));
            stand_ins.value(builder, query, Vec::new(), uint)
        };
        Some(match built_in {
            BuiltIn::SubgroupSize => wave(builder, "WaveGetLaneCount()"),
            BuiltIn::SubgroupInvocationId => wave(builder, "WaveGetLaneIndex()"),
            BuiltIn::SubgroupId => {
                let index = compute_input(builder, "local_index", BuiltIn::LocalInvocationIndex);
                let lanes = wave(builder, "WaveGetLaneCount()");
                builder.binary(BinaryOperator::Divide, index, lanes)
            }
            BuiltIn::NumSubgroups => {
                let last = builder.uint(
                    entry.workgroup_size.iter().fold(1, |all: u32, it| all.saturating_mul(*it)) - 1,
                );
                let lanes = wave(builder, "WaveGetLaneCount()");
                let rounded = builder.binary(BinaryOperator::Add, last, lanes);
                builder.binary(BinaryOperator::Divide, rounded, lanes)
            }
            BuiltIn::WorkGroupSize => {
                let (sizes, ty) =
                    (entry.workgroup_size.map(|size| builder.uint(size)), uint3(builder));
                builder.compose(ty, sizes.into())
            }
            BuiltIn::NumWorkGroups => {
                let global = *counts.get_or_insert_with(|| declare_counts(builder));
                let pointer = builder.add(Expression::GlobalVariable(global));
                builder.load(pointer)
            }
            _ => return None,
        })
    });
    let disguised = disguise(module);
    if counts.is_some() {
        translation.note("D3D has no input for the number of workgroups: the host must put it in the constant buffer `num_workgroups`", None);
    }
    for (_, _, semantic) in disguised.into_iter().filter(|it| !it.2.starts_with("SV_")) {
        translation.note(format!("D3D has no system value for `{semantic}`, so there it is an ordinary input or output"), None);
    }
}

fn uint3(builder: &mut Builder) -> naga::Handle<naga::Type> {
    builder.intern(TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 })
}

fn declare_counts(builder: &mut Builder) -> naga::Handle<GlobalVariable> {
    let groups = builder
        .module
        .global_variables
        .iter()
        .filter_map(|(_, it)| Some(it.binding?.group.saturating_add(1)));
    let global = GlobalVariable {
        name: Some("num_workgroups".into()),
        space: AddressSpace::Uniform,
        binding: Some(ResourceBinding { group: groups.max().unwrap_or(0), binding: 0 }),
        ty: uint3(builder),
        init: None,
        memory_decorations: MemoryDecorations::empty(),
    };
    builder.module.global_variables.append(global, Span::UNDEFINED)
}

/// Returns the rows of `SEMANTICS` that the module has.
fn disguise(module: &mut Module) -> Vec<(BuiltIn, &'static str, &'static str)> {
    let row = |binding: &Option<Binding>| {
        SEMANTICS.iter().position(|it| *binding == Some(Binding::BuiltIn(it.0)))
    };
    let mut found = Vec::new();
    let mut replace = |binding: &mut Option<Binding>| {
        let Some(row) = row(binding) else { return };
        found.extend(Some(SEMANTICS[row]).filter(|it| !found.contains(it)));
        let is_float = matches!(SEMANTICS[row].0, BuiltIn::PointSize | BuiltIn::PointCoord);
        *binding = Some(Binding::Location {
            location: FIRST_LOCATION + row as u32,
            interpolation: is_float.then_some(Interpolation::Perspective),
            sampling: None,
            blend_src: None,
            per_primitive: false,
        });
    };
    let arguments = module.entry_points.iter_mut().flat_map(|entry| &mut entry.function.arguments);
    arguments.for_each(|argument| replace(&mut argument.binding));
    let in_struct = |ty: &naga::Type| matches!(&ty.inner, TypeInner::Struct { members, .. } if members.iter().any(|it| row(&it.binding).is_some()));
    if module.types.iter().any(|(_, ty)| in_struct(ty)) {
        retype(module, &mut |_, ty| {
            if let TypeInner::Struct { members, .. } = &mut ty.inner {
                members.iter_mut().for_each(|member| replace(&mut member.binding));
            }
        });
    }
    found
}

pub fn restore_semantics(listing: &mut Listing) {
    // They are on parameters and on the members of structs.
    let declarations = listing.lines.iter_mut().filter(|line| line.depth <= 1);
    for line in declarations.filter(|line| line.text.contains(" : LOC")) {
        for (location, (_, attribute, semantic)) in (FIRST_LOCATION..).zip(SEMANTICS) {
            if let Some((before, after)) = line.text.split_once(&format!(" : LOC{location}")) {
                let start = before
                    .rfind(", ")
                    .map(|at| at + 2)
                    .or(before.find('(').map(|at| at + 1))
                    .unwrap_or(0);
                line.text = format!(
                    "{}{attribute}{} : {semantic}{after}",
                    &before[..start],
                    &before[start..]
                );
            }
        }
    }
}

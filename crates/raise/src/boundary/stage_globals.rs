//! Stage variables as globals, as GLSL and SPIR-V have them.

use super::entry::{self, Output, declaration, located_type, read_leaves, split};
use super::global;
use crate::Builder;
use crate::flow::{Analysis, Use, own_entry_functions};
use naga::BuiltIn;
use shaderlens_interface::stage::{Direction, Leaf, builtin_type, signature};
use shaderlens_interface::{Api, Layouts};
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Global, GlobalId, Io, Length, Mode, Program, Stmt, Storage,
    TypeId, semantics,
};

/// For GLSL and SPIR-V. Every entry point takes and gives nothing. What crosses its stage's boundary,
/// `Op::Input` too, is `Input` and `Output` globals, each with `io.builtin` or `io.location`. GLSL's
/// own stay whole, and other structs are split up. A built-in has its name and type in GLSL, and
/// the value that the source language's own compiler gives it.
pub fn to_stage_globals(program: &mut Program, api: Api) -> Result<(), Diagnostic> {
    let layouts = &mut Layouts::new(program);
    locate_own(program, layouts)?;
    entry::replace_inputs(program, &mut |program, builtin| Some(input_global(program, builtin)));
    if program.language == Language::Glsl {
        return Ok(());
    }
    own_entry_functions(program);
    let analysis = Analysis::of(program);
    for index in 0..program.entry_points.len() {
        let (function, stage) =
            (program.entry_points[index].function, program.entry_points[index].stage);
        let [(from, inputs), (to, outputs)] = [Direction::In, Direction::Out].map(|direction| {
            let (positions, variables): (Vec<_>, _) =
                signature(&program[function], direction).into_iter().unzip();
            (positions, split(program, layouts, variables, (stage, direction), true))
        });
        let (inputs, outputs) = (inputs?, outputs?);
        let outer = entry::wrap_if_long(program, index, outputs.len());
        let parameters = std::mem::take(&mut program[outer].parameters);
        let (build, mut prologue) = (&mut Builder { program, function: outer }, Block::new());
        for (variable, parameter) in
            from.into_iter().flatten().map(|at| &parameters[at]).enumerate()
        {
            let leaves = read_leaves(&inputs, variable, &mut |leaf| read(build, leaf, api));
            let is_changed = parameter.mode != Mode::In
                || analysis.use_of_local(function, parameter.local) != Use::Name;
            prologue.extend(build.supply(parameter.local, &leaves, is_changed));
        }
        let given = parameters.iter().filter(|parameter| parameter.mode == Mode::Out);
        prologue.extend(given.map(|parameter| declaration(parameter.local, None)));
        let function = &build.program[outer];
        let places = to.iter().map(|at| at.map(|at| entry::local(function, parameters[at].local)));
        let mut places: Vec<_> = places.collect();
        let mut taken: Vec<_> = inputs.iter().map(|leaf| leaf.name.clone()).collect();
        taken.extend(function.locals.iter().map(|local| local.name.clone()));
        let mut globals = Vec::new();
        build.replace_returns(&outputs, &mut |build, result, block| {
            if result.is_some() {
                places[0] = result;
            }
            for (at, Output { leaf, value }) in
                build.outputs(&outputs, &places).into_iter().enumerate()
            {
                if at == globals.len() {
                    globals.push(output_global(build.program, leaf, &taken));
                }
                let place = global(build.program, globals[at], Span::default());
                let value = build.reshaped(value, place.ty);
                block.push(Stmt::expr(Expr::assign(place, value, Span::default())));
            }
            None
        });
        entry::edit_body(program, outer, prologue, &mut |_| {});
        (program[outer].result, program[outer].result_io) = (TypeId::VOID, Io::default());
    }
    Ok(())
}

/// Gives a location to each of the source's own stage globals that has none.
fn locate_own(program: &mut Program, layouts: &mut Layouts) -> Result<(), Diagnostic> {
    let Some(stage) = program.entry_points.first().map(|entry| entry.stage) else { return Ok(()) };
    for (storage, direction) in [(Storage::Input, Direction::In), (Storage::Output, Direction::Out)]
    {
        let globals = (0..).map(GlobalId).zip(&program.globals);
        let own = globals.filter(|(_, it)| it.storage == storage && it.io.builtin.is_none());
        let (ids, variables): (Vec<_>, _) = own
            .map(|(id, it)| (id, Leaf::new(&it.name, it.ty, &it.io, it.qualifiers, it.span)))
            .unzip();
        for leaf in split(program, layouts, variables, (stage, direction), true)? {
            let id = ids[leaf.variable];
            let members = program.types.members(program[id].ty);
            if members.first().is_none_or(|first| first.io.location.is_none()) {
                program[id].io.location = program[id].io.location.or(leaf.io.location);
            }
        }
    }
    Ok(())
}

fn read(build: &mut Builder, leaf: &Leaf, api: Api) -> Expr {
    let Some(builtin) = leaf.io.builtin else {
        let id = located_global(build.program, leaf.clone(), Storage::Input);
        return global(build.program, id, Span::default()).convert(leaf.ty);
    };
    let input = |build: &mut Builder, builtin| {
        let id = input_global(build.program, builtin);
        global(build.program, id, Span::default())
    };
    let mut value = input(build, builtin);
    if let (ExprKind::Global(id), BuiltIn::Position { .. } | BuiltIn::Barycentric { .. }) =
        (&value.kind, builtin)
    {
        build.program[*id].io.sampling = leaf.io.sampling;
    }
    if leaf.io.linear {
        let extent = input(build, BuiltIn::NumWorkGroups);
        value = build.linear_index(builtin, value, extent);
    }
    // Direct3D counts from the start of the draw, and slangc keeps to that.
    let is_slangc = build.program.language == Language::Slang && api == Api::Vulkan;
    let base = match leaf.io.semantic.as_deref().map(|it| semantics::parts(it).0).as_deref() {
        Some("sv_instanceid") if is_slangc => Some(BuiltIn::BaseInstance),
        Some("sv_vertexid") if is_slangc => Some(BuiltIn::BaseVertex),
        _ => None,
    };
    if let Some(base) = base {
        let base = input(build, base);
        value = build.binary(BinaryOp::Subtract, value, base);
    }
    build.reshaped(value, leaf.ty)
}

/// It is named apart from the inputs and the locals.
fn output_global(program: &mut Program, mut leaf: Leaf, taken: &[String]) -> GlobalId {
    let Some(builtin) = leaf.io.builtin else {
        if leaf.name == "output" && leaf.steps.is_empty() {
            leaf.name = "result".into();
        }
        if taken.contains(&leaf.name) {
            leaf.name.insert_str(0, "out_");
        }
        return located_global(program, leaf, Storage::Output);
    };
    let is_array = matches!(builtin, BuiltIn::ClipDistances | BuiltIn::CullDistance);
    let (name, ty) = glsl_builtin(program, builtin, Storage::Output);
    let declared =
        Global::new(name, if is_array { leaf.ty } else { ty }, Storage::Output, Span::default());
    program.add_global(Global { io: leaf.io, ..declared })
}

fn located_global(program: &mut Program, leaf: Leaf, storage: Storage) -> GlobalId {
    let declared = Global::new(leaf.name, located_type(program, leaf.ty), storage, leaf.span);
    let qualifiers = shaderlens_tree::Qualifiers { constant: false, ..leaf.qualifiers };
    program.add_global(Global { io: leaf.io, qualifiers, ..declared })
}

fn input_global(program: &mut Program, builtin: BuiltIn) -> GlobalId {
    let (name, ty) = glsl_builtin(program, builtin, Storage::Input);
    entry::input_global(program, builtin, &name, ty)
}

fn glsl_builtin(program: &mut Program, builtin: BuiltIn, storage: Storage) -> (String, TypeId) {
    use BuiltIn::*;
    let (ty, usual) = builtin_type(&mut program.types, builtin);
    let is_input = storage == Storage::Input;
    let (name, is_signed) = match builtin {
        Position { .. } => (if is_input { "FragCoord" } else { "Position" }, false),
        PointSize => ("PointSize", false),
        PointCoord => ("PointCoord", false),
        FragDepth => ("FragDepth", false),
        ClipDistances => ("ClipDistance", false),
        CullDistance => ("CullDistance", false),
        Barycentric { perspective: true } => ("BaryCoordEXT", false),
        Barycentric { perspective: false } => ("BaryCoordNoPerspEXT", false),
        FrontFacing => ("FrontFacing", false),
        GlobalInvocationId => ("GlobalInvocationID", false),
        LocalInvocationId => ("LocalInvocationID", false),
        LocalInvocationIndex => ("LocalInvocationIndex", false),
        WorkGroupId => ("WorkGroupID", false),
        NumWorkGroups => ("NumWorkGroups", false),
        SubgroupInvocationId => ("SubgroupInvocationID", false),
        SubgroupSize => ("SubgroupSize", false),
        SubgroupId => ("SubgroupID", false),
        NumSubgroups => ("NumSubgroups", false),
        VertexIndex => ("VertexIndex", true),
        InstanceIndex => ("InstanceIndex", true),
        BaseVertex => ("BaseVertex", true),
        BaseInstance => ("BaseInstance", true),
        DrawIndex => ("DrawID", true),
        ViewIndex => ("ViewIndex", true),
        PrimitiveIndex => ("PrimitiveID", true),
        SampleIndex => ("SampleID", true),
        SampleMask => (if is_input { "SampleMaskIn" } else { "SampleMask" }, true),
        _ => (usual, false),
    };
    let ty = if is_signed { program.types.with_scalar(ty, Scalar::I32) } else { ty };
    let ty = if builtin == SampleMask { program.types.array(ty, Length::Fixed(1)) } else { ty };
    (format!("gl_{name}"), ty)
}

//! Fits stage variables to OpenGL, and to ES, which links them by name.

use super::rewrite_all;
use crate::types::block_struct;
use naga::{BuiltIn, Interpolation};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Diagnostic, Language, Scalar, Span, Stage};
use shaderlens_raise::{Reach, boundary, values};
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Global, GlobalId, Io, Length, Program, Storage, Type, TypeId,
    semantics,
};

fn is_declared(global: &Global) -> bool {
    matches!(global.storage, Storage::Input | Storage::Output) && global.io.builtin.is_none()
}

pub fn run(program: &mut Program, flavour: GlslFlavour) -> Result<(), Diagnostic> {
    let is_glsl = program.language == Language::Glsl;
    // It counts from the first instance that is drawn, as `gl_InstanceID` does.
    let from_zero = any_semantic(program, &|name, _| name.eq_ignore_ascii_case("SV_InstanceID"));
    let states_locations = any_semantic(program, &|_, io| io.location.is_some());
    // OpenGL links what has no location by its name, and a location of our own would undo that.
    if !is_glsl || flavour == GlslFlavour::Vulkan {
        boundary::to_stage_globals(program, crate::raise::api(flavour))?;
    }
    if flavour != GlslFlavour::Vulkan {
        convert_built_ins(program, flavour, from_zero);
    }
    index_sample_masks(program);
    if flavour == GlslFlavour::Es {
        split_blocks(program)?;
    }
    if is_glsl {
        // The other stage may count on one that this stage does not use.
        let declared = (0..).map(GlobalId).zip(&program.globals).filter(|it| is_declared(it.1));
        let declared: Vec<_> = declared.map(|(id, _)| id).collect();
        program.entry_points.iter_mut().for_each(|entry| entry.resources.clone_from(&declared));
    }
    for global in program.globals.iter_mut().filter(|global| is_declared(global)) {
        if let Some(name) = global.name.strip_prefix("gl_F") {
            global.name = format!("f{name}");
        }
    }
    if flavour == GlslFlavour::Es {
        name_varyings(program, states_locations);
    }
    Ok(())
}

/// `gl_SampleMask` has no length, so it cannot be assigned whole.
fn index_sample_masks(program: &mut Program) {
    rewrite_all(program, &mut |builder, expr| {
        if let ExprKind::Assign { place, value, .. } = &mut expr.kind
            && let ExprKind::Global(id) = place.kind
            && builder.program[id].io.builtin == Some(BuiltIn::SampleMask)
        {
            let mask = match &mut value.kind {
                ExprKind::Construct(parts) if parts.len() == 1 => parts.remove(0),
                _ => builder.part(value.take(), 0),
            };
            *expr = Expr::assign(builder.part(place.take(), 0), mask, expr.span);
        }
    });
}

/// Whether this holds of some parameter, result or member that has a semantic.
fn any_semantic(program: &Program, test: &dyn Fn(&str, &Io) -> bool) -> bool {
    let parameters = program.functions.iter().flat_map(|it| &it.parameters).map(|it| &it.io);
    let results = program.functions.iter().map(|it| &it.result_io);
    let members = program.types.structs.iter().flat_map(|it| &it.members).map(|it| &it.io);
    let mut all = parameters.chain(results).chain(members);
    all.any(|io| io.semantic.as_ref().is_some_and(|semantic| test(semantic, io)))
}

/// Gives built-ins the values that the source's language promises. In ES a draw has no first
/// instance or vertex.
fn convert_built_ins(program: &mut Program, flavour: GlslFlavour, from_zero: bool) {
    let has_plain_w = matches!(program.language, Language::Hlsl | Language::Slang);
    let mut base = None;
    rewrite_all(program, &mut |builder, expr| {
        if let ExprKind::Swizzle(base, components) = &mut expr.kind
            && let ExprKind::Construct(parts) = &base.kind
            && parts.first().is_some_and(|xyz| is_fragment_position(builder.program, xyz.root()))
            && has_plain_w
            && parts[0].span == Span::default()
            && !components.contains(&3)
        {
            **base = parts[0].root().clone();
        }
        let ExprKind::Global(id) = expr.kind else { return };
        let global = &builder.program[id];
        match (global.io.builtin, flavour) {
            (Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance), GlslFlavour::Es) => {
                *expr = builder.number(0, expr.ty)
            }
            _ if has_plain_w && is_fragment_position(builder.program, expr) => {
                let whole = Expr { span: Span::default(), ..expr.clone() };
                let (one, w) = (builder.number(1, TypeId::F32), builder.part(whole.clone(), 3));
                let xyz =
                    whole.swizzle(vec![0, 1, 2], builder.program.types.vector(Scalar::F32, 3));
                expr.kind =
                    ExprKind::Construct(vec![xyz, builder.binary(BinaryOp::Divide, one, w)]);
            }
            (Some(BuiltIn::InstanceIndex), GlslFlavour::OpenGl)
                if !from_zero && global.name != "gl_InstanceID" =>
            {
                let io = Io { builtin: Some(BuiltIn::BaseInstance), ..Io::default() };
                let made = Global { io, name: "gl_BaseInstance".into(), ..global.clone() };
                let base = *base.get_or_insert_with(|| builder.program.add_global(made));
                let base = Expr::new(ExprKind::Global(base), expr.ty, expr.span);
                *expr = builder.binary(BinaryOp::Add, expr.take(), base);
            }
            _ => {}
        }
    });
}

/// Its `w` is the reciprocal of that of `SV_Position`.
fn is_fragment_position(program: &Program, expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Global(id) if program[id].storage == Storage::Input
        && matches!(program[id].io.builtin, Some(BuiltIn::Position { .. })))
}

/// ES 3.00 has no `in` and `out` blocks, so each member becomes a variable, named after the block.
fn split_blocks(program: &mut Program) -> Result<(), Diagnostic> {
    let mut first_parts = vec![None; program.globals.len()];
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let block = program[id].clone();
        let Some(members) = block_struct(program, id).filter(|_| is_declared(&block)) else {
            continue;
        };
        if matches!(program.types[block.ty], Type::Array(..)) {
            return Err(super::es::lacks("an array of `in` or `out` blocks", block.span));
        }
        first_parts[id.index()] = Some(program.globals.len() as u32);
        let (whole, mut next) = (program.types[members].clone(), block.io.location);
        for member in whole.members {
            let location = member.io.location.or(next);
            next = location.map(|it| it.saturating_add(locations(program, member.ty)));
            let name = format!("{}_{}", whole.name, member.name);
            program.add_global(Global {
                io: Io { location, ..member.io },
                lengths: member.lengths,
                qualifiers: member.qualifiers,
                ..Global::new(name, member.ty, block.storage, member.span)
            });
        }
        program[id].storage = Storage::Private;
    }
    rewrite_all(program, &mut |_, expr| {
        if let ExprKind::Member(base, index) = &expr.kind
            && let ExprKind::Global(id) = base.kind
            && let Some(Some(first)) = first_parts.get(id.index())
        {
            expr.kind = ExprKind::Global(GlobalId(first + index));
        }
    });
    Ok(())
}

fn locations(program: &Program, ty: TypeId) -> u32 {
    match program.types[ty] {
        Type::Matrix { outer, .. } => outer.into(),
        Type::Array(element, Length::Fixed(length)) => {
            length.saturating_mul(locations(program, element))
        }
        Type::Struct(id) => program.types[id]
            .members
            .iter()
            .fold(0, |sum, it| locations(program, it.ty).saturating_add(sum)),
        _ => 1,
    }
}

/// Names each varying after what links it in the source: its location if the source states those, or
/// else its semantic. Both stages must call an integer `flat`.
fn name_varyings(program: &mut Program, states_locations: bool) {
    for entry in program.entry_points.clone() {
        let between = if entry.stage == Stage::Vertex { Storage::Output } else { Storage::Input };
        for id in Reach::of_entry(program, &entry).globals {
            let is_whole = values::holds(program, program[id].ty, &[Scalar::I32, Scalar::U32]);
            let global = &mut program[id];
            global.io.invariant &= global.storage == Storage::Output;
            if global.storage != between || !is_declared(global) {
                continue;
            }
            if is_whole {
                global.io.interpolation = Some(Interpolation::Flat);
            }
            let semantic =
                global.io.semantic.as_deref().filter(|_| !states_locations).map(semantics::parts);
            match (semantic, global.io.location.take()) {
                (Some((name, number)), _) => global.name = format!("v_{name}{number}"),
                (_, Some(location)) => global.name = format!("v_location{location}"),
                _ => {}
            }
        }
    }
}

//! The attributes that WGSL allows on what crosses a stage's boundary.

use super::lacks;
use crate::Consumer;
use naga::{BuiltIn, EarlyDepthTest, Interpolation, Sampling};
use rustc_hash::FxHashSet;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Language, Span, Stage};
use shaderlens_raise::Reach;
use shaderlens_tree::{EntryPoint, Io, Program, StmtKind, Type, TypeId, visit_stmts};

/// It follows `to_stage_parameters`.
pub fn adapt_stage_variables(program: &mut Program, consumer: Consumer) -> Result<(), Diagnostic> {
    for index in 0..program.entry_points.len() {
        let entry = &program.entry_points[index];
        let is_forced = entry.early_depth_test == Some(EarlyDepthTest::Force);
        if consumer == Consumer::Browser {
            if is_forced && can_tell_early_tests(program, entry) {
                return Err(lacks(
                    "an early depth test in a shader that writes or discards",
                    entry.span,
                ));
            }
            program.entry_points[index].early_depth_test = None;
        }
    }
    if program.language == Language::Wgsl && consumer == Consumer::Browser {
        return Ok(());
    }
    let Program { types, functions, entry_points, .. } = program;
    let (mut crossing, mut entries) = (FxHashSet::default(), FxHashSet::default());
    for entry in entry_points {
        let function = &mut functions[entry.function.index()];
        let (locals, result) =
            (&function.locals, (&mut function.result_io, function.result, function.span));
        let inputs = function.parameters.iter_mut().map(|it| {
            let local = &locals[it.local.index()];
            ((&mut it.io, local.ty, local.span), entry.stage == Stage::Fragment)
        });
        for ((io, ty, span), is_interpolated) in
            inputs.chain([(result, entry.stage == Stage::Vertex)])
        {
            let is_integer = |ty: TypeId| {
                is_interpolated && types.scalar_of(ty).is_some_and(|it| !it.is_float())
            };
            let Type::Struct(id) = types[ty] else {
                adapt(io, is_integer(ty), false, span)?;
                continue;
            };
            *io = Io::default();
            crossing.insert(id.0);
            let integers: Vec<_> = types[id].members.iter().map(|it| is_integer(it.ty)).collect();
            let blends = types[id].members.iter().any(|it| it.io.blend_source == Some(1));
            for (member, is_integer) in types[id].members.iter_mut().zip(integers) {
                adapt(&mut member.io, is_integer, blends, member.span)?;
            }
        }
        entries.insert(entry.function.0);
    }
    for (_, definition) in (0..).zip(&mut types.structs).filter(|(id, _)| !crossing.contains(id)) {
        definition.members.iter_mut().for_each(|member| member.io = Io::default());
    }
    for (_, function) in (0..).zip(functions).filter(|(id, _)| !entries.contains(id)) {
        function.result_io = Io::default();
        function.parameters.iter_mut().for_each(|parameter| parameter.io = Io::default());
    }
    Ok(())
}

fn adapt(io: &mut Io, is_flat: bool, blends: bool, span: Span) -> Result<(), Diagnostic> {
    io.depth_mode = None;
    io.invariant = match io.builtin {
        Some(BuiltIn::Position { invariant }) => invariant || io.invariant,
        Some(BuiltIn::PointSize | BuiltIn::PointCoord) => {
            return Err(lacks("a point's size or coordinates", span));
        }
        Some(BuiltIn::CullDistance) => return Err(lacks("a cull distance", span)),
        Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance) => {
            return Err(lacks("a parameter of the draw", span));
        }
        _ => false,
    };
    io.blend_source = io.blend_source.or(Some(0)).filter(|_| blends);
    if is_flat {
        io.interpolation = Some(Interpolation::Flat);
    }
    match io.interpolation {
        Some(Interpolation::PerVertex) => {
            return Err(lacks("an input that is not interpolated", span));
        }
        Some(Interpolation::Flat) => {
            io.sampling = io.sampling.filter(|it| matches!(it, Sampling::First | Sampling::Either));
        }
        _ => {}
    }
    Ok(())
}

/// Whether a late test would leave anything different.
fn can_tell_early_tests(program: &Program, entry: &EntryPoint) -> bool {
    let reach = Reach::of_entry(program, entry);
    let mut can_tell = reach.types().any(|ty| match program.types[ty] {
        Type::Buffer(buffer) => buffer.access != Access::Read,
        Type::Texture(texture) => texture.storage.is_some_and(|it| it != Access::Read),
        _ => false,
    });
    for body in reach.functions.iter().flat_map(|&id| &program[id].body) {
        visit_stmts(body, &mut |stmt| can_tell |= stmt.kind == StmtKind::Discard);
    }
    let function = &program[entry.function];
    let outputs = program.types.members(function.result).iter().map(|member| &member.io);
    let tests = |io: &Io| matches!(io.builtin, Some(BuiltIn::FragDepth | BuiltIn::SampleMask));
    can_tell || outputs.chain([&function.result_io]).any(tests)
}

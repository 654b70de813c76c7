//! Gives each entry point's result its semantics, in the order in which the next stage expects them.

use super::Remarks;
use super::intrinsics::{NOWHERE, construct, innermost, returning, unsupported};
use super::members::{Arrangement, rearrange};
use super::semantics::{gaps, is_position, rank, semantic};
use naga::{BuiltIn, EarlyDepthTest};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Diagnostic, Language, Scalar, Stage};
use shaderlens_raise::{Builder, Reach};
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, Io, Length, Member, Mode, Program, StmtKind, Struct, Type, TypeId,
    rewrite_blocks,
};

/// What each vertex shader of the source gives, picked or not.
pub type Offered = Vec<Vec<Member>>;

pub fn arrange(
    program: &mut Program,
    source: &Program,
    remarks: &mut Remarks,
) -> Result<Offered, Diagnostic> {
    let (mut fixed, mut edits) = (held_in_buffers(program), FxHashMap::default());
    for entry in program.entry_points.clone() {
        let function = &program[entry.function];
        let (ty, span) = (function.result, function.span);
        let Type::Struct(id) = program.types[ty] else {
            if ty != TypeId::VOID {
                let whole =
                    Member { io: function.result_io.clone(), ..Member::new("value", ty, span) };
                match &signature(program, &entry, vec![whole], remarks)?[..] {
                    [(_, only)] if only.ty == ty => {
                        program[entry.function].result_io = only.io.clone()
                    }
                    members => convert_results(program, &entry, members),
                }
            }
            continue;
        };
        let members = signature(program, &entry, program.types[id].members.clone(), remarks)?;
        let own = &program.types[id].members;
        let is_kept = |(old, new): &(Option<u32>, Member)| {
            old.is_none_or(|old| own[old as usize].ty == new.ty)
        };
        let is_unmoved = (0..).zip(&members).all(|(new, it)| it.0 == Some(new));
        let is_alike = |other: &Arrangement| {
            other.iter().map(|it| (it.0, &it.1.io)).eq(members.iter().map(|it| (it.0, &it.1.io)))
        };
        match edits.get(&id) {
            Some(earlier) if is_alike(earlier) => {}
            None if members.iter().all(is_kept) && (is_unmoved || fixed.insert(ty)) => {
                edits.insert(id, members);
            }
            _ => convert_results(program, &entry, &members),
        }
    }
    rearrange(program, &edits);
    let vertex_shaders = source.entry_points.iter().filter(|it| it.stage == Stage::Vertex);
    Ok(vertex_shaders.map(|it| source.types.members(source[it.function].result).to_vec()).collect())
}

fn held_in_buffers(program: &Program) -> FxHashSet<TypeId> {
    let mut held = Reach::default();
    for ty in Reach::of(program).types() {
        if matches!(program.types[ty], Type::Buffer(_)) {
            held.add_type(program, ty);
        }
    }
    held.types().collect()
}

/// The members that the signature has, each with the position of the one that it comes from.
fn signature(
    program: &mut Program,
    entry: &EntryPoint,
    own: Vec<Member>,
    remarks: &mut Remarks,
) -> Result<Arrangement, Diagnostic> {
    let mut members = Arrangement::new();
    for (index, mut member) in (0..).zip(own) {
        let depth = match entry.early_depth_test {
            Some(EarlyDepthTest::Allow { conservative }) => Some(conservative),
            _ => member.io.depth_mode,
        };
        // With a promise about the depth, Direct3D gives the position only at the centroid.
        let depth = depth.filter(|_| !takes_position(program, entry));
        let name = semantic(&member.io, entry.stage, true, depth, member.span)?;
        check_type(program, member.ty, member.span)?;
        if member.io.builtin == Some(BuiltIn::PointSize) {
            remarks.change("Direct3D draws points one pixel wide, whatever the point size is");
        }

        // An array of distances would take a register for each element, and there are two.
        if let Type::Array(_, Length::Fixed(length)) = program.types[member.ty] {
            let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
            for (register, first) in (0..length).step_by(4).enumerate() {
                let ty = program.types.scalar_or_vector(Scalar::F32, (length - first).min(4) as u8);
                let io = Io { semantic: Some(format!("{name}{register}")), ..member.io.clone() };
                let name = format!("{}{register}", member.name);
                members.push((Some(index), Member { io, ..Member::new(name, ty, member.span) }));
            }
            continue;
        }
        member.io.semantic = Some(name);
        members.push((Some(index), member));
    }
    let is_distance = |it: &&Member| {
        matches!(it.io.builtin, Some(BuiltIn::ClipDistances | BuiltIn::CullDistance))
    };
    let distances = members.iter().map(|it| &it.1).filter(is_distance);
    if distances.filter_map(|it| program.types.components(it.ty)).sum::<u32>() > 8 {
        return Err(unsupported("a shader with more than 8 clip and cull distances", entry.span));
    }
    if entry.stage == Stage::Vertex && program.language != Language::Slang {
        if program.language == Language::Glsl {
            remarks.change(
                "in Direct3D's clip space, y points up and z runs from 0 to 1; the position is left as the shader computes it",
            );
        }
        for location in gaps(&mut members.iter().map(|it| &it.1.io)) {
            members.push((None, filler(program, location)));
        }
        if !members.iter().any(|it| is_position(&it.1.io)) {
            members.push((None, position(program, "position")));
        }
        members.sort_by_cached_key(|it| rank(&it.1.io));
    }
    Ok(members)
}

fn takes_position(program: &Program, entry: &EntryPoint) -> bool {
    let function = &program[entry.function];
    function.parameters.iter().any(|parameter| {
        let members = program.types.members(function[parameter.local].ty);
        is_position(&parameter.io) || members.iter().any(|it| is_position(&it.io))
    })
}

pub fn check_type(
    program: &Program,
    ty: TypeId,
    span: shaderlens_model::Span,
) -> Result<(), Diagnostic> {
    match program.types.scalar_of(innermost(program, ty)).is_some_and(|it| it.size() == 8) {
        true => Err(unsupported("a stage variable of 64 bits", span)),
        false => Ok(()),
    }
}

/// Holds the register of a location that a stage skips.
pub fn filler(program: &mut Program, location: u32) -> Member {
    let io =
        Io { location: Some(location), semantic: Some(format!("LOC{location}")), ..Io::default() };
    let ty = program.types.vector(Scalar::F32, 4);
    Member { io, ..Member::new(format!("unused{location}"), ty, NOWHERE) }
}

pub fn position(program: &mut Program, name: &str) -> Member {
    let builtin = Some(BuiltIn::Position { invariant: false });
    let io = Io { builtin, semantic: Some("SV_Position".into()), ..Io::default() };
    Member { io, ..Member::new(name, program.types.vector(Scalar::F32, 4), NOWHERE) }
}

/// Gives the entry point a struct of its own, which a helper fills from what it returns.
fn convert_results(program: &mut Program, entry: &EntryPoint, members: &[(Option<u32>, Member)]) {
    let (old, name) = (program[entry.function].result, format!("{}_output", entry.name));
    let own = members.iter().map(|it| Member { span: NOWHERE, ..it.1.clone() }).collect();
    let ty = program.types.structure(Struct { name: name.clone(), members: own, span: NOWHERE });
    let mut builder = Builder { program, function: entry.function };
    let parameters = [("value", old, Mode::In)];
    let helper = builder.helper(&format!("to_{name}"), &parameters, ty, &mut |builder, own| {
        let mut parts = Vec::new();
        for run in members.chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
            let whole = match (run[0].0, builder.program.types[old]) {
                (Some(index), Type::Struct(_)) => builder.part(own[0].clone(), index),
                (Some(_), _) => own[0].clone(),
                (None, _) => Expr::new(ExprKind::Zero, run[0].1.ty, NOWHERE),
            };
            for (first, (_, member)) in (0..).step_by(4).zip(run) {
                parts.push(match builder.program.types[whole.ty] {
                    Type::Array(..) => {
                        let count = builder.program.types.components(member.ty).unwrap_or(1);
                        let mut each: Vec<_> = (first..first + count)
                            .map(|at| builder.part(whole.clone(), at))
                            .collect();
                        if count == 1 {
                            each.remove(0).convert(member.ty)
                        } else {
                            construct(each, member.ty, NOWHERE)
                        }
                    }
                    _ => whole.clone().convert(member.ty),
                });
            }
        }
        let mut body = Vec::new();
        let output = builder.declare(&mut body, "output", ty, Some(construct(parts, ty, NOWHERE)));
        body.push(returning(output));
        body
    });
    let function = &mut program[entry.function];
    (function.result, function.result_io) = (ty, Io::default());
    rewrite_blocks(function.body.get_or_insert_default(), &mut |block| {
        for stmt in block {
            if let StmtKind::Return(Some(value)) = &mut stmt.kind {
                *value = Expr::new(ExprKind::Call(helper, vec![value.take()]), ty, stmt.span);
            }
        }
    });
}

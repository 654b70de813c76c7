//! Direct3D lets a vector start at any component of a register, as in `float a; float3 b;`, and `std140`
//! does not. Such a member of a uniform block becomes scalars, so that the block need not be words.

use super::{blocks, rewrite_all};
use shaderlens_interface::{Layouts, opengl};
use shaderlens_tree::{
    BufferType, Expr, ExprKind, GlobalId, Layout, Member, Program, Struct, Type, TypeId,
};

/// A block's new contents, and for each of its members before, the first now and how many.
type Split = (TypeId, Vec<(u32, u32)>);

pub fn run(program: &mut Program) {
    let (mut layouts, whole_uses) = (Layouts::new(program), blocks::whole_uses(program));
    let ids = (0..program.globals.len() as u32).map(GlobalId);
    let splits = ids.map(|id| split(program, &mut layouts, id, whole_uses[id.index()] > 0));
    let splits: Vec<Option<Split>> = splits.collect();
    rewrite_all(program, &mut |builder, expr| match &mut expr.kind {
        ExprKind::Member(contents, index) => {
            let ExprKind::Contents(buffer) = &mut contents.kind else { return };
            let ExprKind::Global(id) = buffer.kind else { return };
            let Some((ty, members)) = &splits[id.index()] else { return };
            (buffer.ty, contents.ty) = (builder.program[id].ty, *ty);
            let (first, count) = members[*index as usize];
            *index = first;
            if count > 1 {
                let parts = (first..first + count).map(|at| builder.part((**contents).clone(), at));
                expr.kind = ExprKind::Construct(parts.collect());
            }
        }
        ExprKind::Swizzle(vector, components) => {
            if let (ExprKind::Construct(parts), &[only]) = (&mut vector.kind, &components[..])
                && parts.iter().all(|part| is_scalar_of_block(part, expr.ty))
            {
                *expr = Expr { span: expr.span, ..parts[usize::from(only)].take() };
            }
        }
        _ => {}
    });
}

fn is_scalar_of_block(part: &Expr, scalar: TypeId) -> bool {
    part.ty == scalar && matches!(part.root().kind, ExprKind::Contents(_)) && !part.has_effects()
}

fn split(
    program: &mut Program,
    layouts: &mut Layouts,
    id: GlobalId,
    is_whole: bool,
) -> Option<Split> {
    let Type::Buffer(buffer) = program.types[program[id].ty] else { return None };
    let Type::Struct(old) = program.types[buffer.contents] else { return None };
    if is_whole || !opengl::is_uniform_block(buffer) {
        return None;
    }
    let (types, mut members, mut places) = (&mut program.types, Vec::new(), Vec::new());
    let laid = layouts.of_buffer(types, buffer);
    for (index, member) in (0..).zip(types[old].members.clone()) {
        let (offset, first) = (laid.part(index).0, members.len() as u32);
        match types[member.ty] {
            Type::Vector(scalar, length)
                if offset % layouts.of(types, member.ty, Layout::Std140, buffer.major).align
                    != 0 =>
            {
                let ty = types.scalar(scalar);
                members.extend((0..u32::from(length)).zip("xyzw".chars()).map(|(at, letter)| {
                    Member {
                        name: format!("{}_{letter}", member.name),
                        ty,
                        offset: member.offset.map(|_| offset + at * scalar.size()),
                        ..member.clone()
                    }
                }));
            }
            _ => members.push(member),
        }
        places.push((first, members.len() as u32 - first));
    }
    if members.len() == places.len() {
        return None;
    }
    let contents = types.structure(Struct { members, ..types[old].clone() });
    program[id].ty = types.intern(Type::Buffer(BufferType { contents, ..buffer }));
    Some((contents, places))
}

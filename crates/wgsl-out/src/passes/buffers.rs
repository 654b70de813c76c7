//! Which buffers must be words, and which can be bound only in another way than the source says.

use super::stored::{Planner, Space, atomic_paths, buffer_of, is_as_written};
use super::{any_expr, global_under, rewrite_all, visit_bodies};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::{Bindings, Laid, Layouts, Parts};
use shaderlens_model::output::Output;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Scalar, Stage};

use shaderlens_raise::{Reach, values};
use shaderlens_tree::{
    BindingRequest, BufferKind, BufferType, Expr, ExprKind, GlobalId, Member, Op, Program, Stmt,
    Storage, Type,
};

/// Makes a block whose one member is named alone a variable of that name.
pub fn unwrap_blocks(program: &mut Program) {
    let block_of = |contents: &Expr| match &contents.kind {
        ExprKind::Contents(buffer) if let ExprKind::Global(id) = buffer.kind => Some(id),
        _ => None,
    };
    let mut whole_uses = vec![0; program.globals.len()];
    visit_bodies(program, &mut |expr| match &expr.kind {
        ExprKind::Global(id) => whole_uses[id.index()] += 1,
        ExprKind::Member(base, _) if let Some(id) = block_of(base) => whole_uses[id.index()] -= 1,
        _ => {}
    });
    let mut unwrapped = FxHashMap::default();
    for id in Reach::of(program).globals {
        if let Type::Buffer(buffer) = program.types[program[id].ty]
            && let [member] = program.types.members(buffer.contents)
            && program[id].anonymous
            && whole_uses[id.index()] == 0
            && member.offset.unwrap_or(0) == 0
        {
            let Member { name, ty: contents, major, lengths, .. } = member.clone();
            let buffer = BufferType { contents, major: major.unwrap_or(buffer.major), ..buffer };
            let ty = program.types.intern(Type::Buffer(buffer));
            let global = &mut program[id];
            (global.name, global.ty, global.lengths) = (name, ty, lengths);
            unwrapped.insert(id, ty);
        }
    }
    rewrite_all(program, &mut |types, expr, _| {
        if let ExprKind::Member(base, _) = &expr.kind
            && let Some((&id, &ty)) = block_of(base).and_then(|id| unwrapped.get_key_value(&id))
            && matches!(types[ty], Type::Buffer(buffer) if buffer.contents == expr.ty)
        {
            *expr = Expr::new(ExprKind::Global(id), ty, expr.span).contents(expr.ty);
        }
    });
}

/// The buffers and workgroup variables that no type of WGSL's can stand for. Push constants that
/// `var<immediate>` cannot hold become uniform buffers.
pub fn choose_words(
    program: &mut Program,
    lacked: &[Scalar],
    bindings: &Bindings,
    output: &mut Output,
) -> FxHashSet<GlobalId> {
    let mut words = FxHashSet::default();
    visit_bodies(program, &mut |expr| {
        if let ExprKind::Op(Op::Atomic(_), operands) = &expr.kind
            && let Some(place) = operands.first()
            && let Type::Scalar(scalar) = program.types[place.ty]
            && !(scalar.is_integer() && scalar.size() >= 4)
            && let Some(id) = global_under(place)
        {
            words.extend(
                (program[id].storage == Storage::Workgroup || buffer_of(program, id).is_some())
                    .then_some(id),
            );
        }
    });
    let (mut layouts, atomics, mut types) =
        (Layouts::new(program), atomic_paths(program), program.types.clone());
    let mut planner = Planner::new(&mut types, &atomics, false);
    for id in Reach::of(program).globals {
        let Some(mut buffer) = buffer_of(program, id) else { continue };
        let laid = layouts.of_buffer(&program.types, buffer);
        let is_foreign = values::holds(program, buffer.contents, lacked)
            || values::changes_layout(program, buffer);
        let mut fits = |program: &Program, buffer: BufferType| {
            !is_foreign
                && (is_as_written(program, buffer, &mut layouts)
                    || planner.buffer(id, buffer.contents, &laid, Space::of(buffer)).is_some())
        };
        if buffer.kind == BufferKind::PushConstant && !fits(program, buffer) {
            buffer.kind = BufferKind::Constant;
            retype(program, id, buffer);
            let taken = bindings.resources.iter().map(|bound| program[bound.global].binding);
            let last = taken.filter(|it| it.group == Some(0)).filter_map(|it| it.binding).max();
            let binding = last.map_or(0, |last| last.saturating_add(1));
            program[id].binding = BindingRequest { group: Some(0), binding: Some(binding) };
            output.host_changes.push(format!(
                "WebGPU's immediates cannot hold `{}`, so it is a uniform buffer at group 0, binding {binding}",
                program[id].name
            ));
        }
        if !fits(program, buffer) {
            words.insert(id);
        }
        if words.contains(&id) && may_end_inside_word(&laid) && Space::of(buffer) != Space::Uniform
        {
            let name = &program[id].name;
            output
                .host_changes
                .push(format!("`{name}` is read as words, so pad it to a multiple of 4 bytes"));
        }
    }

    words
}

fn may_end_inside_word(laid: &Laid) -> bool {
    match &laid.parts {
        Parts::Elements { stride, .. } if laid.is_unsized => !stride.is_multiple_of(4),
        Parts::Members(members) if laid.is_unsized => members
            .last()
            .is_some_and(|(offset, last)| !offset.is_multiple_of(4) || may_end_inside_word(last)),
        _ => !laid.size.is_multiple_of(4),
    }
}

fn retype(program: &mut Program, id: GlobalId, buffer: BufferType) {
    let (old, mut ty) = (program[id].ty, program.types.intern(Type::Buffer(buffer)));
    if let Type::Array(_, count) = program.types[old] {
        ty = program.types.array(ty, count);
    }
    program[id].ty = ty;
    rewrite_all(program, &mut |_, expr, _| {
        if expr.kind == ExprKind::Global(id) {
            expr.ty = ty;
        }
    });
}

/// Declares a storage buffer read-only if nothing writes to it, and says whether it is so now.
pub fn make_read_only(program: &mut Program, id: GlobalId, output: &mut Output) -> bool {
    let Some(buffer) = buffer_of(program, id) else { return false };
    let is_written = any_expr(program, &|expr| match &expr.kind {
        ExprKind::Assign { place, .. } => global_under(place) == Some(id),
        ExprKind::Op(Op::Atomic(_), operands) => {
            operands.first().and_then(global_under) == Some(id)
        }
        _ => false,
    });
    if !is_written && buffer.access != Access::Read {
        retype(program, id, BufferType { access: Access::Read, ..buffer });
        let name = &program[id].name;
        output
            .host_changes
            .push(format!("bind `{name}` as `read-only-storage`: nothing here writes to it"));
    }
    !is_written
}

/// WebGPU's default layout has what an entry point names, even in code that has been dropped.
pub fn name_idle_resources(program: &mut Program) {
    for index in 0..program.entry_points.len() {
        let (entry, mut named) = (&program.entry_points[index], Reach::default());
        if entry.resources.is_empty() {
            continue;
        }
        named.add_function(program, entry.function);
        let mention = |&id: &GlobalId| {
            let handle = Expr::new(ExprKind::Global(id), program[id].ty, Default::default());
            Stmt::expr(match program.types[handle.ty] {
                Type::Buffer(buffer) => handle.contents(buffer.contents),
                _ => handle,
            })
        };
        let idle: Vec<_> =
            entry.resources.iter().filter(|&&id| !named.has_global(id)).map(mention).collect();
        let function = entry.function;
        program[function].body.get_or_insert_default().splice(..0, idle);
    }
}

/// A vertex shader in WebGPU can have nothing that is writable.
pub fn protect_from_vertices(program: &mut Program, output: &mut Output) -> Result<(), Diagnostic> {
    let mut reach = Reach::default();
    let vertices = program.entry_points.iter().filter(|entry| entry.stage == Stage::Vertex);
    vertices.for_each(|entry| reach.add_entry(program, entry));
    for id in reach.globals {
        let is_writable = match (buffer_of(program, id), program.types[program[id].ty]) {
            (Some(buffer), _) => {
                buffer.access != Access::Read && !make_read_only(program, id, output)
            }
            (_, Type::Texture(texture)) => texture.storage.is_some_and(|it| it != Access::Read),
            _ => false,
        };
        if is_writable {
            let message = format!("a vertex shader cannot write to `{}` in WGSL", program[id].name);
            return Err(Diagnostic::error(message, program[id].span));
        }
    }
    Ok(())
}

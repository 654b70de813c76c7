//! The built-in values that Direct3D does not give an entry point.

use super::Remarks;
use super::intrinsics::{NOWHERE, construct, replace_operations};
use super::semantics::is_position;
use naga::BuiltIn;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::{Bindings, Bound, Role};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Scalar, Stage};
use shaderlens_raise::{Reach, flow};
use shaderlens_tree::{
    BufferKind, BufferType, Expr, ExprKind, Global, GlobalId, Layout, Major, Member, Op, Program,
    Storage, Struct, Type, TypeId, visit_exprs,
};

/// Whether any function can read it, without the entry point's help.
pub fn is_global(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(builtin, SubgroupInvocationId | SubgroupSize | NumWorkGroups | DrawIndex)
}

/// Whether it has no semantic.
pub fn is_computed(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    is_global(builtin) || matches!(builtin, SubgroupId | NumSubgroups | PointCoord)
}

pub fn type_of(program: &mut Program, builtin: BuiltIn) -> TypeId {
    program
        .types
        .scalar_or_vector(Scalar::U32, if builtin == BuiltIn::NumWorkGroups { 3 } else { 1 })
}

pub fn fix_workgroup_size(program: &mut Program) -> Result<(), Diagnostic> {
    let is_size = |expr: &Expr| matches!(expr.kind, ExprKind::Op(Op::WorkgroupSize, _));
    let users =
        flow::split_by_stage(program, &is_size, &|a, b| a.workgroup_size == b.workgroup_size)?;
    let users: FxHashMap<_, _> = users.into_iter().collect();
    replace_operations(program, &mut |builder, it| {
        if it.op != Op::WorkgroupSize {
            return it.unchanged();
        }
        let entry =
            builder.program.entry_points.get(users.get(&builder.function).map_or(0, |it| *it));
        let parts = entry.map_or([1; 3], |it| it.workgroup_size).map(|it| Expr::uint(it, NOWHERE));
        construct(parts.into(), builder.program.types.vector(Scalar::U32, 3), it.span)
    });
    Ok(())
}

/// Whether a fragment shader may read the last component of its position.
pub fn reads_position_w(program: &Program) -> bool {
    let mut reads = false;
    for entry in program.entry_points.iter().filter(|it| it.stage == Stage::Fragment) {
        let (reach, function) = (Reach::of_entry(program, entry), &program[entry.function]);
        let parameter =
            function.parameters.iter().find(|it| is_position(&it.io)).map(|it| it.local);
        let holds = |ty| program.types.members(ty).iter().any(|it| is_position(&it.io));
        let mut stored = Reach::default();
        let buffers = reach.types().filter(|&ty| matches!(program.types[ty], Type::Buffer(_)));
        buffers.for_each(|ty| stored.add_type(program, ty));
        reads |= stored.types().any(holds);
        // The positions of which only other components are picked.
        let mut idle: FxHashSet<*const Expr> = FxHashSet::default();
        let mut visit = |expr: &Expr, is_entry: bool| {
            reads |= match &expr.kind {
                ExprKind::Swizzle(base, picks) if !picks.contains(&3) => {
                    idle.insert(&**base);
                    false
                }
                _ if idle.contains(&std::ptr::from_ref(expr)) => false,
                ExprKind::Local(id) => is_entry && parameter == Some(*id),
                ExprKind::Global(id) => is_position(&program[*id].io),
                ExprKind::Member(base, index) => program
                    .types
                    .members(base.ty)
                    .get(*index as usize)
                    .is_some_and(|it| is_position(&it.io)),
                ExprKind::Op(Op::Input(builtin), _) => matches!(builtin, BuiltIn::Position { .. }),
                _ => false,
            }
        };
        for &id in &reach.functions {
            let body = program[id].body.as_deref().unwrap_or_default();
            visit_exprs(body, &mut |expr| visit(expr, id == entry.function));
        }
        let inits = reach.globals.iter().flat_map(|&id| &program[id].init);
        inits.for_each(|init| init.visit(&mut |expr| visit(expr, false)));
    }
    reads
}

/// The number of workgroups and the index of the draw each come from a constant buffer.
pub fn read_constant_buffers(
    program: &mut Program,
    bindings: &mut Bindings,
    remarks: &mut Remarks,
) {
    let mut declared: [Option<GlobalId>; 2] = [None; 2];
    replace_operations(program, &mut |builder, it| {
        let (builtin, known, name, what) = match it.op {
            Op::Input(builtin @ BuiltIn::NumWorkGroups) => {
                (builtin, &mut declared[0], "num_workgroups", "the number of workgroups")
            }
            Op::Input(builtin @ BuiltIn::DrawIndex) => {
                (builtin, &mut declared[1], "draw_index", "the index of the draw")
            }
            _ => return it.unchanged(),
        };
        let ty = type_of(builder.program, builtin);
        let id = *known.get_or_insert_with(|| {
            remarks.change(format!(
                "Direct3D has no input for {what}: put it in the constant buffer `{name}`"
            ));
            constant_buffer(builder.program, bindings, name, ty)
        });
        let handle = Expr::new(ExprKind::Global(id), builder.program[id].ty, it.span);
        let Type::Buffer(buffer) = builder.program.types[handle.ty] else { return it.unchanged() };
        handle.contents(buffer.contents).member(0, ty)
    });
}

fn constant_buffer(
    program: &mut Program,
    bindings: &mut Bindings,
    name: &str,
    ty: TypeId,
) -> GlobalId {
    let members = vec![Member::new(name, ty, NOWHERE)];
    let contents = program.types.structure(Struct { name: name.into(), members, span: NOWHERE });
    let (kind, layout, major) = (BufferKind::Constant, Layout::Registers, Major::Inner);
    let buffer = BufferType { kind, contents, access: Access::Read, layout, major };
    let handle = program.types.intern(Type::Buffer(buffer));
    let global = Global { anonymous: true, ..Global::new(name, handle, Storage::Uniform, NOWHERE) };
    let id = program.add_global(global);
    bindings.resources.push(Bound {
        global: id,
        name: name.into(),
        type_name: program.types.name(ty, program.language),
        source_slot: "none".into(),
        role: Role::Own,
        origin: id,
        block: None,
    });
    id
}

pub fn ask_the_wave(program: &mut Program) {
    replace_operations(program, &mut |_, it| match it.op {
        Op::Input(BuiltIn::SubgroupInvocationId) => it.named("WaveGetLaneIndex", TypeId::U32),
        Op::Input(BuiltIn::SubgroupSize) => it.named("WaveGetLaneCount", TypeId::U32),
        _ => it.unchanged(),
    });
}

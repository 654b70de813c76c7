//! Leaves the atomics and barriers that GLSL has.

use super::{give_type, rewrite_all, visit_all};
use crate::types::{innermost, resource_global};
use naga::Barrier;
use rustc_hash::FxHashSet;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::Builder;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, GlobalId, Op, Program, Stmt, Storage, Type, TypeId, UnaryOp,
};

/// The buffer, image or workgroup variable that a place is in.
fn memory_of(program: &Program, place: &Expr) -> Option<GlobalId> {
    match &place.root().kind {
        ExprKind::Global(id) => Some(*id).filter(|&id| program[id].storage == Storage::Workgroup),
        ExprKind::Contents(resource)
        | ExprKind::At { buffer: resource, .. }
        | ExprKind::Texel { texture: resource, .. } => resource_global(resource),
        _ => None,
    }
}

/// Whether other invocations can reach a place.
pub fn is_shared(program: &Program, place: &Expr) -> bool {
    memory_of(program, place).is_some()
}

/// The memory that must be words, so that a loop can stand for an atomic on another type. A source in
/// GLSL has asked for the extensions already.
pub fn emulated(program: &Program, flavour: GlslFlavour) -> FxHashSet<GlobalId> {
    let mut found = FxHashSet::default();
    visit_all(program, &mut |expr| {
        if let ExprKind::Op(Op::Atomic(op), list) = &expr.kind
            && let Some(scalar) = program.types.scalar_of(list[0].ty)
        {
            let has_floats = flavour == GlslFlavour::Vulkan || program.language == Language::Glsl;
            let is_extended = matches!(
                op,
                AtomicOp::Add | AtomicOp::Subtract | AtomicOp::Exchange | AtomicOp::Store
            ) || *op == AtomicOp::Load && program.language == Language::Glsl;
            let is_native =
                scalar.size() >= 4 && (scalar.is_integer() || has_floats && is_extended);
            found.extend(memory_of(program, &list[0]).filter(|_| !is_native));
        }
    });
    found
}

pub fn run(program: &mut Program) {
    let mut ordered = Barrier::empty();
    rewrite_all(program, &mut |builder, expr| match expr.kind {
        ExprKind::Op(Op::Atomic(_), _) => atomic(builder, expr),
        ExprKind::Op(Op::MemoryBarrier(memory), _) => ordered |= memory,
        // `barrier` orders shared memory alone.
        ExprKind::Op(Op::ControlBarrier(memory), _) if !memory.contains(Barrier::SUB_GROUP) => {
            let memory = memory & (Barrier::STORAGE | Barrier::TEXTURE);
            let fence = Expr::op(Op::MemoryBarrier(memory), Vec::new(), TypeId::VOID, expr.span);
            let before = Vec::from_iter((!memory.is_empty()).then(|| Stmt::expr(fence)));
            *expr = builder.after(before, expr.take());
            ordered |= memory;
        }
        _ => {}
    });
    if program.language == Language::Glsl {
        return;
    }
    // In GLSL, a barrier shows one invocation's writes to another only in `coherent` memory.
    for global in &mut program.globals {
        global.coherent |= match program.types[innermost(&program.types, global.ty)] {
            Type::Buffer(it) => it.access != Access::Read && ordered.contains(Barrier::STORAGE),
            Type::Texture(it) => {
                it.storage == Some(Access::ReadWrite) && ordered.contains(Barrier::TEXTURE)
            }
            _ => false,
        };
    }
}

fn atomic(builder: &mut Builder, expr: &mut Expr) {
    let (wanted, span) = (expr.ty, expr.span);
    let ExprKind::Op(Op::Atomic(op), list) = &mut expr.kind else { return };
    let scalar = builder.program.types.scalar_of(list[0].ty).unwrap_or(Scalar::U32);
    let ty = builder.program.types.scalar(scalar);
    match (*op, &mut list[..]) {
        (AtomicOp::Load, _) => {
            *op = if scalar.is_float() { AtomicOp::Add } else { AtomicOp::Or };
            list.push(builder.number(0, ty));
        }
        (AtomicOp::Store, _) => *op = AtomicOp::Exchange,
        (AtomicOp::Subtract, [_, value]) => {
            *op = AtomicOp::Add;
            *value = Expr::new(ExprKind::Unary(UnaryOp::Negate, value.take().into()), ty, span);
        }
        (AtomicOp::CompareExchangeWeak, [place, compared, _]) => {
            *op = AtomicOp::CompareExchange;
            let mut block = Vec::new();
            if place.has_effects() || compared.has_effects() {
                builder.pin(&mut block, place);
            }
            *compared = builder.save(&mut block, "expected", compared.take());
            let compared = compared.clone();
            let before = builder.save(&mut block, "old_value", Expr { ty, ..expr.take() });
            let is_exchanged = builder.binary(BinaryOp::Equal, before.clone(), compared);
            let parts = ExprKind::Construct(vec![before, is_exchanged]);
            let kind = if wanted == TypeId::VOID { ExprKind::Zero } else { parts };
            return *expr = builder.after(block, Expr::new(kind, wanted, span));
        }
        _ => {}
    }
    if wanted != TypeId::VOID {
        give_type(expr, ty);
    }
}

//! Finds the memory that cannot keep its types, and must be words.

use super::layout_rules::Rules;
use rustc_hash::FxHashSet;
use shaderlens_interface::Layouts;
use shaderlens_model::Scalar;
use shaderlens_raise::values;
use shaderlens_tree::{
    AtomicOp, BufferKind, BufferType, Expr, ExprKind, GlobalId, Op, Program, Type, visit_exprs,
};

/// The globals that atomic operations work on.
#[derive(Default)]
pub struct Atomics {
    pub all: FxHashSet<GlobalId>,
    /// With an operation that SPIR-V lacks for its scalar.
    emulated: FxHashSet<GlobalId>,
}

impl Atomics {
    pub fn of(program: &Program) -> Self {
        let mut atomics = Self::default();
        for body in program.functions.iter().filter_map(|function| function.body.as_ref()) {
            visit_exprs(body, &mut |expr| {
                let ExprKind::Op(Op::Atomic(op), arguments) = &expr.kind else { return };
                let (place, global) = (&arguments[0], global_under(&arguments[0]));
                let compares =
                    matches!(op, AtomicOp::CompareExchange | AtomicOp::CompareExchangeWeak);
                let is_native = match program.types.scalar_of(place.ty) {
                    Some(Scalar::F16 | Scalar::F32 | Scalar::F64) => !compares,
                    scalar => scalar.is_some_and(|it| it.is_integer() && it.size() >= 4),
                };
                atomics.all.extend(global);
                atomics.emulated.extend(global.filter(|_| !is_native));
            });
        }
        atomics
    }
}

fn global_under(place: &Expr) -> Option<GlobalId> {
    match &place.root().kind {
        ExprKind::Global(id) => Some(*id),
        ExprKind::Contents(inner)
        | ExprKind::Texel { texture: inner, .. }
        | ExprKind::Convert(inner)
        | ExprKind::Sequence(_, inner) => global_under(inner),
        ExprKind::Op(Op::NonUniform, arguments) => global_under(&arguments[0]),
        _ => None,
    }
}

/// The buffer that a global is, or is an array of.
pub fn buffer_of(program: &Program, id: GlobalId) -> Option<BufferType> {
    if let Type::Buffer(buffer) = program.types[super::innermost(&program.types, program[id].ty)] {
        Some(buffer)
    } else {
        None
    }
}

/// The buffers and workgroup variables to make words of.
pub fn untyped(
    program: &Program,
    used: &[GlobalId],
    atomics: &Atomics,
    changes: &mut Vec<String>,
) -> FxHashSet<GlobalId> {
    let (mut layouts, mut untyped) = (Layouts::new(program), FxHashSet::default());
    for &id in used {
        let is_emulated = atomics.emulated.contains(&id);
        let is_untyped = match buffer_of(program, id) {
            None => is_emulated && program[id].storage == shaderlens_tree::Storage::Workgroup,
            Some(buffer) if buffer.kind == BufferKind::Typed => {
                let is_untyped = is_emulated || !has_texel_format(program, buffer);
                let name = &program[id].name;
                changes.extend(is_untyped.then(|| {
                    format!("bind `{name}` as a storage buffer, since no texel buffer can do what it does")
                }));
                is_untyped
            }
            Some(buffer) => {
                is_emulated
                    || Rules::of(&layouts.of_buffer(&program.types, buffer), buffer.kind).is_none()
                    || values::changes_layout(program, buffer)
            }
        };
        untyped.extend(is_untyped.then_some(id));
    }
    untyped
}

fn has_texel_format(program: &Program, buffer: BufferType) -> bool {
    let Type::Array(texel, _) = program.types[buffer.contents] else { return false };
    match program.types[texel] {
        Type::Scalar(scalar) | Type::Vector(scalar, 1) => scalar != Scalar::F64,
        Type::Vector(scalar, _) => scalar.size() < 8,
        _ => false,
    }
}

//! Atomics and barriers, with the scopes and semantics of `GL_KHR_memory_scope_semantics`.
//!
//! Every atomic is done at least at the scope that it asks for. Acquire and release become memory
//! barriers after and before it.

use super::require;
use crate::builtins::{How, Row, keep, sequence};
use crate::check::{Call, Checker};
use naga::Barrier;
use shaderlens_tree::{AtomicOp, Expr, ExprKind, Literal, Op, Stmt, Storage, TypeId};

pub const ROWS: &[Row] = &[
    Row("atomicAdd atomicExchange", "i32+u32+i64+u64+f32 s: &T T -> T", How::Build(atomic)),
    Row(
        "atomicMin atomicMax atomicAnd atomicOr atomicXor",
        "i32+u32+i64+u64 s: &T T -> T",
        How::Build(atomic),
    ),
    Row("atomicMin atomicMax", "f32 s: &T T -> T", How::Build(atomic)),
    Row("atomicAdd atomicExchange atomicMin atomicMax", "f16+f64 s: &T T -> T", How::Build(atomic)),
    Row("atomicCompSwap", "i32+u32+i64+u64 s: &T T T -> T", How::Build(atomic)),
];

pub const SCOPED_ROWS: &[Row] = &[
    Row(
        "atomicAdd atomicExchange",
        "i32+u32+i64+u64+f32 s: &T T i32 i32 i32 -> T",
        How::Build(atomic),
    ),
    Row(
        "atomicMin atomicMax atomicAnd atomicOr atomicXor",
        "i32+u32+i64+u64 s: &T T i32 i32 i32 -> T",
        How::Build(atomic),
    ),
    Row("atomicCompSwap", "i32+u32+i64+u64 s: &T T T i32 i32 i32 i32 i32 -> T", How::Build(atomic)),
    Row("atomicLoad", "i32+u32+i64+u64+f32 s: &T i32 i32 i32 -> T", How::Build(atomic)),
    Row("atomicStore", "i32+u32+i64+u64+f32 s: &T T i32 i32 i32", How::Build(atomic)),
    Row("controlBarrier", "i32 i32 i32 i32", How::Build(barrier)),
    Row("memoryBarrier", "i32 i32 i32", How::Build(barrier)),
];

pub const CONSTANTS: &[(&str, i32)] = &[
    ("gl_ScopeDevice", 1),
    ("gl_ScopeWorkgroup", WORKGROUP),
    ("gl_ScopeSubgroup", SUBGROUP),
    ("gl_ScopeInvocation", 4),
    ("gl_ScopeQueueFamily", 5),
    ("gl_SemanticsRelaxed", 0),
    ("gl_SemanticsAcquire", ACQUIRE),
    ("gl_SemanticsRelease", RELEASE),
    ("gl_SemanticsAcquireRelease", ACQUIRE_RELEASE),
    ("gl_SemanticsMakeAvailable", 0x2000),
    ("gl_SemanticsMakeVisible", 0x4000),
    ("gl_SemanticsVolatile", 0x8000),
    ("gl_StorageSemanticsNone", 0),
    ("gl_StorageSemanticsBuffer", BUFFER),
    ("gl_StorageSemanticsShared", SHARED),
    ("gl_StorageSemanticsImage", IMAGE),
];

const WORKGROUP: i32 = 2;
const SUBGROUP: i32 = 3;
const ACQUIRE: i32 = 0x2;
const RELEASE: i32 = 0x4;
const ACQUIRE_RELEASE: i32 = 0x8;
const BUFFER: i32 = 0x40;
const SHARED: i32 = 0x100;
const IMAGE: i32 = 0x800;

/// The operation of `atomicAdd` or `imageAtomicAdd`, and so on.
pub fn operation(name: &str) -> AtomicOp {
    match name.split_once("tomic").map_or(name, |(_, op)| op) {
        "Load" => AtomicOp::Load,
        "Store" => AtomicOp::Store,
        "Add" => AtomicOp::Add,
        "Min" => AtomicOp::Min,
        "Max" => AtomicOp::Max,
        "And" => AtomicOp::And,
        "Or" => AtomicOp::Or,
        "Xor" => AtomicOp::Xor,
        "Exchange" => AtomicOp::Exchange,
        _ => AtomicOp::CompareExchange,
    }
}

fn constants(cx: &mut Checker, args: &[Expr]) -> Vec<i32> {
    let constant = |arg| match cx.literal(arg) {
        Some(Literal::Int(value)) => value as i32,
        _ => {
            cx.error("scopes and semantics must be constants", arg.span);
            0
        }
    };
    args.iter().map(constant).collect()
}

fn memory(storage: i32) -> Barrier {
    let kinds =
        [(BUFFER, Barrier::STORAGE), (SHARED, Barrier::WORK_GROUP), (IMAGE, Barrier::TEXTURE)];
    kinds.into_iter().filter(|(bit, _)| storage & bit != 0).map(|(_, kind)| kind).collect()
}

fn atomic(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let Call { name, mut args, span, .. } = call;
    let is_shared = match args[0].root().kind {
        ExprKind::Global(id) => cx.program[id].storage == Storage::Workgroup,
        ref kind => matches!(kind, ExprKind::Contents(_)),
    };
    if !is_shared {
        return cx.error(
            format!("`{}` works on a member of a buffer or a `shared` variable", name.name),
            args[0].span,
        );
    }
    let op = operation(&name.name);
    let is_bound = matches!(op, AtomicOp::Min | AtomicOp::Max);
    let requirement = match cx.program.types.scalar_of(args[0].ty) {
        Some(scalar) if scalar.is_float() && (scalar.size() == 2 || is_bound) => {
            "GL_EXT_shader_atomic_float2"
        }
        Some(scalar) if scalar.is_float() => "GL_EXT_shader_atomic_float",
        Some(scalar) if scalar.size() == 8 => "GL_EXT_shader_atomic_int64",
        _ => "",
    };
    require(cx, requirement, &format!("{}({})", name.name, cx.type_name(args[0].ty)), name.span);
    let operands = match op {
        AtomicOp::Load => 1,
        AtomicOp::CompareExchange => 3,
        _ => 2,
    };
    // A scope comes first, and then pairs of storage and ordering.
    let flags = constants(cx, &args.split_off(operands));
    let pairs = flags.get(1..).unwrap_or_default().chunks(2);
    let (storage, ordering) =
        pairs.fold((0, 0), |(storage, ordering), pair| (storage | pair[0], ordering | pair[1]));
    let fence = |kind: i32| {
        let fence = Expr::op(Op::MemoryBarrier(memory(storage)), Vec::new(), TypeId::VOID, span);
        (ordering & (kind | ACQUIRE_RELEASE) != 0).then(|| Stmt::expr(fence))
    };
    let (mut before, mut value) =
        (Vec::from_iter(fence(RELEASE)), Expr::op(Op::Atomic(op), args, result, span));
    if let Some(fence) = fence(ACQUIRE).filter(|_| result != TypeId::VOID) {
        value = keep(cx, value, &mut before);
        before.push(fence);
    }
    sequence(before, value)
}

fn barrier(cx: &mut Checker, call: Call, _: TypeId) -> Expr {
    let op = match constants(cx, &call.args)[..] {
        [WORKGROUP, _, storage, _] => Op::ControlBarrier(memory(storage)),
        [SUBGROUP, _, _, _] => Op::ControlBarrier(Barrier::SUB_GROUP),
        [_, storage, _] => Op::MemoryBarrier(memory(storage)),
        _ => {
            return cx
                .error("a barrier can wait for a workgroup or a subgroup only", call.args[0].span);
        }
    };
    Expr::op(op, Vec::new(), TypeId::VOID, call.span)
}

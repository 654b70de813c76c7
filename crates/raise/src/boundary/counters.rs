//! Counters of structured buffers, for targets that have none.

use super::companions::{add_companions, companion};
use super::{rewrite_all, with_innermost};
use shaderlens_interface::resources::innermost;
use shaderlens_interface::{Bindings, Layouts, Role};
use shaderlens_model::reflection::Access;
use shaderlens_tree::{
    AtomicOp, BufferKind, BufferType, Expr, ExprKind, Layout, Major, Member, Op, Program, Struct,
    Type, TypeId,
};

/// Gives each counter a buffer of its own, and replaces `Op::Counter` and `Op::BufferStride`. No
/// buffer may be a parameter: see [`resolve_resources`](super::resolve_resources).
pub fn split_counters(program: &mut Program, bindings: &mut Bindings) {
    let mut made = None;
    let counters = add_companions(program, bindings, "counter", &mut |program, id| {
        let (ty, span) = (program[id].ty, program[id].span);
        let types = &mut program.types;
        let is_buffer = matches!(types[innermost(types, ty)], Type::Buffer(_));
        program.globals[id.index()].counter_binding.filter(|_| is_buffer)?;
        let (buffer, _) = *made.get_or_insert_with(|| {
            let members = vec![Member::new("count", TypeId::U32, span)];
            let contents = types.structure(Struct { name: "Counter".into(), members, span });
            let (kind, access) = (BufferKind::Block, Access::ReadWrite);
            let (layout, major) = (Layout::Std430, Major::Outer);
            let buffer = BufferType { kind, contents, access, layout, major };
            (types.intern(Type::Buffer(buffer)), contents)
        });
        Some((with_innermost(types, ty, buffer), Role::Counter(id)))
    });
    let (mut layouts, types) = (Layouts::new(program), program.types.clone());
    rewrite_all(program, &mut |expr| {
        let ExprKind::Op(op, operands) = &mut expr.kind else { return };
        let (span, [buffer]) = (expr.span, &mut operands[..]) else { return };
        let value = match (&*op, types[buffer.ty], made) {
            (Op::BufferStride, Type::Buffer(buffer), _) => {
                Expr::uint(layouts.of_buffer(&types, buffer).stride(), span)
            }
            (&Op::Counter(change), _, Some((ty, contents))) => {
                let Some(counter) = companion(buffer, &counters, ty) else { return };
                let count = counter.contents(contents).member(0, TypeId::U32);
                let op = if change < 0 { AtomicOp::Subtract } else { AtomicOp::Add };
                let operands = vec![count, Expr::uint(change.unsigned_abs(), span)];
                Expr::op(Op::Atomic(op), operands, TypeId::U32, span)
            }
            _ => return,
        };
        *expr = value.convert(expr.ty);
    });
}

//! The methods of buffers with a counter.

use super::intrinsics::{replace_operations, rewrite};
use shaderlens_tree::{BinaryOp, BufferKind, Expr, ExprKind, Op, Program, Type, TypeId};

/// Makes each method one `Op::Counter` with the method's arguments and result, before any pass takes
/// the reader's expression for it apart.
pub fn name_methods(program: &mut Program) {
    rewrite(program, &mut |builder, expr| {
        let (ty, span) = (expr.ty, expr.span);
        let kind = |count: &Expr| match &count.kind {
            ExprKind::Op(Op::Counter(_), arguments) => match builder.program.types[arguments[0].ty]
            {
                Type::Buffer(buffer) => Some(buffer.kind),
                _ => None,
            },
            _ => None,
        };
        match &mut expr.kind {
            ExprKind::Binary(BinaryOp::Subtract, count, one)
                if matches!(count.kind, ExprKind::Op(Op::Counter(-1), _))
                    && count.span == span
                    && one.span == span =>
            {
                *expr = count.take()
            }
            ExprKind::Index(_, count)
                if matches!(kind(count), Some(BufferKind::Append | BufferKind::Consume)) =>
            {
                *expr = Expr { ty, ..count.take() }
            }
            ExprKind::Assign { place, value, .. } => {
                if let ExprKind::Op(Op::Counter(_), arguments) = &mut place.kind {
                    let arguments = vec![arguments.remove(0), value.take()];
                    *expr = Expr::op(Op::Counter(1), arguments, TypeId::VOID, span);
                }
            }
            _ => {}
        }
    });
}

pub fn call_methods(program: &mut Program) {
    replace_operations(program, &mut |builder, it| {
        let Op::Counter(change) = it.op else { return it.unchanged() };
        let name = match builder.program.types[it.arguments[0].ty] {
            Type::Buffer(buffer) if buffer.kind == BufferKind::Append => ".Append",
            Type::Buffer(buffer) if buffer.kind == BufferKind::Consume => ".Consume",
            Type::Buffer(buffer) if buffer.kind != BufferKind::Structured => return it.unchanged(),
            _ if change > 0 => ".IncrementCounter",
            _ => ".DecrementCounter",
        };
        let ty = it.ty;
        it.named(name, ty)
    });
}

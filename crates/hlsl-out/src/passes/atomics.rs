//! Atomics as `Interlocked` functions, which are statements and give the old value to a place.

use super::intrinsics::{NOWHERE, call, construct, intrinsic, rewrite, scalar_of, unsupported};
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    AtomicOp, BinaryOp, Block, Expr, ExprKind, Local, Op, Program, Stmt, StmtKind, TypeId, UnaryOp,
    rewrite_blocks,
};

/// Leaves only the operations that HLSL has. It comes before `hoist`.
pub fn simplify(program: &mut Program) -> Result<(), Diagnostic> {
    let mut fault = None;
    rewrite(program, &mut |builder, expr| match &mut expr.kind {
        ExprKind::Op(Op::Atomic(_), arguments) => {
            let scalar = scalar_of(builder.program, &arguments[0]);
            if scalar.size() < 4 || scalar == Scalar::F64 {
                let what = if scalar == Scalar::F64 { "a `double`" } else { "16 bits" };
                fault.get_or_insert(unsupported(&format!("this atomic on {what}"), expr.span));
            }
            *expr = simplified(builder, expr.take());
        }
        // Only a variable can take the old value.
        ExprKind::Assign { place, value, .. }
            if is_atomic(value)
                && !matches!(place.root().kind, ExprKind::Local(_) | ExprKind::Global(_)) =>
        {
            **value = saved(builder, value.take());
        }
        _ => {}
    });
    fault.map_or(Ok(()), Err)
}

fn is_atomic(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Op(Op::Atomic(_), _))
}

fn saved(builder: &mut Builder, atomic: Expr) -> Expr {
    let mut before = Vec::new();
    let old = builder.save(&mut before, "original", atomic);
    builder.after(before, old)
}

fn simplified(builder: &mut Builder, expr: Expr) -> Expr {
    let Expr { kind: ExprKind::Op(Op::Atomic(op), mut arguments), ty, span, .. } = expr else {
        return expr;
    };
    let scalar = scalar_of(builder.program, &arguments[0]);
    let held = builder.program.types.scalar(scalar);
    let atomic = |op, arguments, ty| Expr::op(Op::Atomic(op), arguments, ty, span);
    match op {
        AtomicOp::Add | AtomicOp::Subtract | AtomicOp::Min | AtomicOp::Max
            if scalar == Scalar::F32 =>
        {
            exchange_loop(builder, op, arguments, ty, span)
        }
        // On bytes, slangc compares these without a sign, and DXC makes invalid SPIR-V of them.
        AtomicOp::Min | AtomicOp::Max
            if scalar == Scalar::I32
                && matches!(arguments[0].kind, ExprKind::At { .. })
                && builder.program.language != Language::Hlsl =>
        {
            exchange_loop(builder, op, arguments, ty, span)
        }
        AtomicOp::Load => {
            let count = if scalar.is_float() { 2 } else { 1 };
            arguments.extend(vec![builder.number(0, held); count]);
            atomic(if count == 2 { AtomicOp::CompareExchange } else { AtomicOp::Or }, arguments, ty)
        }
        AtomicOp::Subtract => {
            let value = arguments[1].take();
            arguments[1] = Expr::new(ExprKind::Unary(UnaryOp::Negate, value.into()), held, span);
            atomic(AtomicOp::Add, arguments, ty)
        }
        AtomicOp::Store => atomic(AtomicOp::Exchange, arguments, TypeId::VOID),
        AtomicOp::CompareExchangeWeak => {
            let mut before = Vec::new();
            if !matches!(arguments[1].kind, ExprKind::Literal(_)) {
                if arguments.iter().any(Expr::has_effects) {
                    arguments[0] = alias(builder, &mut before, arguments[0].take());
                }
                arguments[1] = builder.save(&mut before, "expected", arguments[1].take());
            }
            let expected = arguments[1].clone();
            let old = atomic(AtomicOp::CompareExchange, arguments, held);
            let old = builder.save(&mut before, "original", old);
            let exchanged = builder.binary(BinaryOp::Equal, old.clone(), expected);
            builder.after(before, construct(vec![old, exchanged], ty, span))
        }
        _ => atomic(op, arguments, ty),
    }
}

fn alias(builder: &mut Builder, block: &mut Block, place: Expr) -> Expr {
    let (ty, span) = (place.ty, place.span);
    let local = builder.program[builder.function].add_local(Local::new("", ty, NOWHERE));
    block.push(Stmt::new(StmtKind::Alias(local, place), span));
    Expr::new(ExprKind::Local(local), ty, span)
}

/// Tries to replace the value that it last saw, until no other thread has come between.
fn exchange_loop(
    builder: &mut Builder,
    op: AtomicOp,
    mut arguments: Vec<Expr>,
    ty: TypeId,
    span: Span,
) -> Expr {
    let scalar = scalar_of(builder.program, &arguments[0]);
    let (mut block, held) = (Vec::new(), builder.program.types.scalar(scalar));
    let place = alias(builder, &mut block, arguments[0].take());
    let value = builder.save(&mut block, "operand", arguments[1].take());
    let zero = builder.number(0, held);
    let original = builder.declare(&mut block, "original", held, Some(zero));
    let expected = builder.declare(&mut block, "expected", held, None);
    let next = match op {
        AtomicOp::Add => builder.binary(BinaryOp::Add, expected.clone(), value),
        AtomicOp::Subtract => builder.binary(BinaryOp::Subtract, expected.clone(), value),
        AtomicOp::Min => intrinsic("min", vec![expected.clone(), value], held, span),
        _ => intrinsic("max", vec![expected.clone(), value], held, span),
    };
    let exchange = Expr::op(
        Op::Atomic(AtomicOp::CompareExchange),
        vec![place, expected.clone(), next],
        held,
        span,
    );
    let body = [(expected.clone(), original.clone()), (original.clone(), exchange)];
    let body = body.map(|(place, value)| Stmt::expr(Expr::assign(place, value, span))).into();
    let [seen, wanted] =
        [original.clone(), expected].map(|it| intrinsic("asuint", vec![it], TypeId::U32, span));
    let condition = Some(builder.binary(BinaryOp::NotEqual, seen, wanted));
    block.push(Stmt::new(StmtKind::Loop { condition, test_first: false, body, step: None }, span));
    builder.after(
        block,
        if ty == TypeId::VOID { Expr::new(ExprKind::Zero, ty, span) } else { original },
    )
}

/// It follows `hoist`, which leaves each atomic as a statement or as the value of one.
pub fn call_intrinsics(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let mut unread = Vec::new();
        rewrite_blocks(body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                match &mut stmt.kind {
                    StmtKind::Declare(local, Some(value)) if is_atomic(value) => {
                        let old = Expr::new(ExprKind::Local(*local), value.ty, value.span);
                        block.push(Stmt::new(StmtKind::Declare(*local, None), stmt.span));
                        stmt.kind = StmtKind::Expr(interlocked(builder, value.take(), Some(old)));
                    }
                    StmtKind::Expr(expr) => statement(builder, expr, &mut unread),
                    StmtKind::Loop { step: Some(step), .. } => match &mut step.kind {
                        ExprKind::Sequence(_, last) => statement(builder, last, &mut unread),
                        _ => statement(builder, step, &mut unread),
                    },
                    _ => {}
                }
                block.push(stmt);
            }
        });
        body.splice(0..0, unread);
    });
}

/// `unread` declares the places for old values that an exchange must give and nothing reads.
fn statement(builder: &mut Builder, expr: &mut Expr, unread: &mut Vec<Stmt>) {
    match &mut expr.kind {
        ExprKind::Assign { place, value, .. } if is_atomic(value) => {
            *expr = interlocked(builder, value.take(), Some(place.take()));
        }
        ExprKind::Op(Op::Atomic(op), arguments) => {
            let ty = builder.program.types.scalar(scalar_of(builder.program, &arguments[0]));
            let old = (*op == AtomicOp::Exchange).then(|| {
                let earlier = unread.iter().find_map(|stmt| match stmt.kind {
                    StmtKind::Declare(id, _) if builder.program[builder.function][id].ty == ty => {
                        Some(Expr::new(ExprKind::Local(id), ty, stmt.span))
                    }
                    _ => None,
                });
                earlier.unwrap_or_else(|| builder.declare(unread, "ignored", ty, None))
            });
            *expr = interlocked(builder, expr.take(), old);
        }
        _ => {}
    }
}

fn interlocked(builder: &mut Builder, atomic: Expr, old: Option<Expr>) -> Expr {
    let ExprKind::Op(Op::Atomic(op), mut arguments) = atomic.kind else { return atomic };
    let scalar = scalar_of(builder.program, &arguments[0]);
    let verb = match op {
        AtomicOp::And => "And",
        AtomicOp::Or => "Or",
        AtomicOp::Xor => "Xor",
        AtomicOp::Min => "Min",
        AtomicOp::Max => "Max",
        AtomicOp::Exchange => "Exchange",
        AtomicOp::CompareExchange if old.is_some() => "CompareExchange",
        AtomicOp::CompareExchange => "CompareStore",
        _ => "Add",
    };
    let mut dot = "";
    if let ExprKind::At { buffer, offset } = &mut arguments[0].kind {
        let place = [buffer.take(), offset.take()];
        arguments.splice(..1, place);
        dot = ".";
        // The operand's type decides how bytes are compared, and DXC takes literals to have no sign.
        let is_typed = matches!(arguments[2].kind, ExprKind::Local(_) | ExprKind::Convert(_));
        if scalar == Scalar::I32 && matches!(op, AtomicOp::Min | AtomicOp::Max) && !is_typed {
            arguments[2] = intrinsic("int", vec![arguments[2].take()], TypeId::I32, atomic.span);
        }
    }
    let suffix = match (scalar, op) {
        (Scalar::F32, AtomicOp::CompareExchange) => "FloatBitwise",
        _ if dot.is_empty() => "",
        (Scalar::F32, _) => "Float",
        (Scalar::I64 | Scalar::U64, _) => "64",
        _ => "",
    };
    let inputs = arguments.len();
    arguments.extend(old);
    call(&format!("{dot}Interlocked{verb}{suffix}"), arguments, inputs, TypeId::VOID, atomic.span)
}

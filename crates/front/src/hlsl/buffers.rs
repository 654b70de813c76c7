//! The methods of buffers.

use super::{fit, performing, put, wrong_count};
use crate::builtins::{Defining, NOWHERE};
use crate::check::{Call, Checker, GenericArg};
use shaderlens_model::Scalar;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Block, BufferKind, BufferType, Expr, ExprKind, Op, Stmt, Type, TypeId,
};

pub(super) const METHODS: &str = "
    Load Load2 Load3 Load4 Store Store2 Store3 Store4 GetDimensions Append Consume IncrementCounter
    DecrementCounter InterlockedAdd InterlockedMin InterlockedMax InterlockedAnd InterlockedOr
    InterlockedXor InterlockedExchange InterlockedCompareExchange InterlockedCompareStore";

pub(super) fn method(
    cx: &mut Checker,
    receiver: &Expr,
    buffer: BufferType,
    call: &Call,
) -> Option<Expr> {
    use BufferKind::{Append, ByteAddress, Consume, Structured, Typed};
    let (name, span) = (&*call.name.name, call.span);
    let is_writable = buffer.access != Access::Read;
    let element = cx.program.types.element(buffer.contents)?;
    let at = |receiver: &Expr, index| Expr {
        span,
        ..receiver.clone().contents(buffer.contents).index(index, element)
    };
    let count = |receiver: &Expr, change| {
        Expr::op(Op::Counter(change), vec![receiver.clone()], TypeId::U32, span)
    };
    let less_one =
        |count| Expr::binary(BinaryOp::Subtract, count, Expr::uint(1, span), TypeId::U32);
    let mut before = Vec::new();
    let result = match (buffer.kind, name) {
        (Structured | Append | Consume | Typed | ByteAddress, "GetDimensions") => {
            return Some(dimensions(cx, receiver, buffer, call));
        }
        (ByteAddress, _) => return byte_address(cx, receiver, is_writable, call),
        (Structured | Typed, "Load") => fit(cx, call, &[vec![TypeId::U32]], element)
            .map(|mut args| as_value(at(receiver, args.remove(0)))),
        (Structured, "IncrementCounter") if is_writable => {
            fit(cx, call, &[vec![]], TypeId::U32).map(|_| count(receiver, 1))
        }
        (Structured, "DecrementCounter") if is_writable => {
            fit(cx, call, &[vec![]], TypeId::U32).map(|_| less_one(count(receiver, -1)))
        }
        (Append, "Append") => fit(cx, call, &[vec![element]], TypeId::VOID).map(|mut args| {
            // The element's place is taken first, so the value must not move the counter later.
            let mut value = args.remove(0);
            let receiver = steady(cx, receiver, value.has_effects(), &mut before);
            if value.has_effects() {
                value = cx.body.temporary(value, &mut before);
            }
            before.push(Stmt::expr(Expr::assign(at(&receiver, count(&receiver, 1)), value, span)));
            Expr::new(ExprKind::Zero, TypeId::VOID, span)
        }),
        (Consume, "Consume") => fit(cx, call, &[vec![]], element).map(|_| {
            let receiver = steady(cx, receiver, false, &mut before);
            as_value(at(&receiver, less_one(count(&receiver, -1))))
        }),
        _ => return None,
    };
    Some(match result {
        Some(result) if before.is_empty() => result,
        Some(result) => {
            Expr::new(ExprKind::Sequence(before, result.clone().into()), result.ty, span)
        }
        None => Expr::error(span),
    })
}

/// A buffer that can be named twice, with effects in between if `is_exposed`.
fn steady(cx: &mut Checker, buffer: &Expr, is_exposed: bool, before: &mut Block) -> Expr {
    let is_fixed = matches!(buffer.kind, ExprKind::Global(_) | ExprKind::Local(_));
    match is_fixed || !is_exposed && !buffer.has_effects() {
        true => buffer.clone(),
        false => cx.body.temporary(buffer.clone(), before),
    }
}

/// The value in a place, which cannot itself be assigned to.
pub(super) fn as_value(place: Expr) -> Expr {
    let (ty, span) = (place.ty, place.span);
    Expr::new(ExprKind::Convert(place.into()), ty, span)
}

fn dimensions(cx: &mut Checker, receiver: &Expr, buffer: BufferType, call: &Call) -> Expr {
    let defining = Defining::method(
        &call.name.name,
        [std::slice::from_ref(receiver), &call.args].concat(),
        call.span,
    );
    let query = |op, operand| Expr::op(op, vec![operand], TypeId::U32, NOWHERE);
    let length = query(Op::ArrayLength, defining.operand(0).contents(buffer.contents));
    let results = match buffer.kind {
        BufferKind::Typed => vec![length],
        BufferKind::ByteAddress => {
            vec![Expr::binary(BinaryOp::Multiply, length, Expr::uint(4, NOWHERE), TypeId::U32)]
        }
        _ => vec![length, query(Op::BufferStride, defining.operand(0))],
    };
    if results.len() != call.args.len() {
        let wanted = if results.len() == 1 { "1 argument" } else { "2 arguments" };
        return wrong_count(cx, call, wanted);
    }
    defining.storing(cx, results)
}

fn at(receiver: &Expr, offset: Expr, ty: TypeId, call: &Call) -> Expr {
    Expr::new(
        ExprKind::At { buffer: receiver.clone().into(), offset: offset.into() },
        ty,
        call.span,
    )
}

fn byte_address(cx: &mut Checker, receiver: &Expr, is_writable: bool, call: &Call) -> Option<Expr> {
    let name = &*call.name.name;
    if let Some(operation) = name.strip_prefix("Interlocked").filter(|_| is_writable) {
        return interlocked(cx, receiver, operation, call);
    }
    let name = name.strip_suffix("Aligned").unwrap_or(name);
    let (stores, length) = match (name.strip_prefix("Load"), name.strip_prefix("Store")) {
        (Some(length), _) => (false, length),
        (_, Some(length)) if is_writable => (true, length),
        _ => return None,
    };
    let ty = match (length, &call.generics[..], call.args.get(1)) {
        ("2" | "3" | "4", [], _) => cx.program.types.vector(Scalar::U32, length.parse().ok()?),
        ("", &[GenericArg::Type(ty)], _) => ty,
        ("", [], Some(value)) if stores && !(value.untyped && value.ty == TypeId::I32) => value.ty,
        ("", [], _) => TypeId::U32,
        ("" | "2" | "3" | "4", ..) => {
            return Some(
                cx.error("only 'Load' and 'Store' take a type, and just one", call.name.span),
            );
        }
        _ => return None,
    };
    if cx.program.types.is_resource(ty) || matches!(cx.program.types[ty], Type::Void | Type::String)
    {
        return Some(cx.error(format!("a buffer cannot hold '{}'", cx.type_name(ty)), call.span));
    }
    let mut forms = vec![if stores { vec![TypeId::U32, ty] } else { vec![TypeId::U32] }];
    if cx.hlsl.flavour.takes_alignment_arguments {
        forms.push([&forms[0][..], &[TypeId::U32]].concat());
    }
    let Some(args) = fit(cx, call, &forms, if stores { TypeId::VOID } else { ty }) else {
        return Some(Expr::error(call.span));
    };
    let mut args = args.into_iter();
    let place = at(receiver, args.next()?, ty, call);
    Some(match stores {
        true => {
            performing(vec![Stmt::expr(Expr::assign(place, args.next()?, call.span))], call.span)
        }
        false => as_value(place),
    })
}

fn interlocked(cx: &mut Checker, receiver: &Expr, operation: &str, call: &Call) -> Option<Expr> {
    let operations = [
        ("Add", AtomicOp::Add),
        ("Min", AtomicOp::Min),
        ("Max", AtomicOp::Max),
        ("And", AtomicOp::And),
        ("Or", AtomicOp::Or),
        ("Xor", AtomicOp::Xor),
        ("Exchange", AtomicOp::Exchange),
        ("CompareExchange", AtomicOp::CompareExchange),
        ("CompareStore", AtomicOp::CompareExchange),
    ];
    let (op, suffix) =
        operations.iter().find_map(|&(name, op)| Some((op, operation.strip_prefix(name)?)))?;
    let inputs = if op == AtomicOp::CompareExchange { 3 } else { 2 };
    // The sign is that of the value, or where that is a bare literal, of where the old value goes.
    let signed = call.args.iter().skip(inputs - 1).find(|argument| !argument.untyped);
    let is_signed = match signed {
        Some(argument) => {
            cx.program.types.scalar_of(argument.ty).is_some_and(Scalar::is_signed_integer)
        }
        None => call
            .args
            .last()
            .and_then(|value| cx.literal(value))
            .is_some_and(|value| matches!(value, shaderlens_tree::Literal::Int(..0))),
    };
    let scalar = match suffix {
        "" if is_signed && cx.hlsl.flavour.has_signed_byte_atomics => Scalar::I32,
        "" => Scalar::U32,
        "64" if is_signed => Scalar::I64,
        "64" | "U64" => Scalar::U64,
        "I64" => Scalar::I64,
        "F16" | "F16Emulated" => Scalar::F16,
        "F32" | "Float" | "FloatBitwise" => Scalar::F32,
        "F64" => Scalar::F64,
        _ => return None,
    };
    if !(inputs..=inputs + 1).contains(&call.args.len()) {
        return Some(wrong_count(cx, call, &format!("{inputs} or {} arguments", inputs + 1)));
    }
    let ty = cx.program.types.scalar(scalar);
    let offset = cx.coerce(call.args[0].clone(), TypeId::U32);
    let mut operands = vec![at(receiver, offset, ty, call)];
    operands.extend(call.args[1..inputs].iter().map(|value| cx.coerce(value.clone(), ty)));
    let Some(original) = call.args.get(inputs) else {
        // Slang's 64-bit forms give the old value as their result.
        let result = if matches!(suffix, "U64" | "I64") { ty } else { TypeId::VOID };
        return Some(Expr::op(Op::Atomic(op), operands, result, call.span));
    };
    let mut block = Vec::new();
    put(cx, original, Expr::op(Op::Atomic(op), operands, ty, call.span), &mut block);
    Some(performing(block, call.span))
}

//! The built-in names of Slang that need the checker: they work on types, or on any type.

use super::{bit_casts, sizes, tuples};
use crate::check::body::{sequence, zero};
use crate::check::generics::Arg;
use crate::check::meaning::{Meaning, Overloads};
use crate::check::scope::Entity;
use crate::check::{Call, Checker, GenericArg, Signature};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{self, Ident, UnaryOp};
use shaderlens_tree::{AtomicOp, BinaryOp, Expr, Layout, Length, Mode, Op, Type, TypeId};

pub(crate) const INTRINSICS: [&str; 10] = [
    "makeTuple",
    "concat",
    "bit_cast",
    "reinterpret",
    "__realCast",
    "__intCast",
    "__floatCast",
    "__floatAsInt",
    "__getDefault",
    "__default",
];
const AUTODIFF: [&str; 10] = [
    "fwd_diff",
    "bwd_diff",
    "__fwd_diff",
    "__bwd_diff",
    "diffPair",
    "detach",
    "DifferentialPair",
    "DifferentialPtrPair",
    "updateDiff",
    "updatePrimal",
];

pub(crate) fn named(cx: &mut Checker, name: &Ident) -> Option<Meaning> {
    match &*name.name {
        "This" => cx.scopes.setting().this_type.map(Meaning::Type),
        "none" if let Some(Entity::Type(ty)) = super::prelude_entity(cx, "__None") => {
            Some(Meaning::Value(zero(ty, name.span)))
        }
        "string" | "String" | "NativeString" => {
            Some(Meaning::Type(cx.program.types.intern(Type::String)))
        }
        word => refuse_name(cx, word, name.span).map(Meaning::Type),
    }
}

fn refuse_name(cx: &mut Checker, name: &str, span: Span) -> Option<TypeId> {
    let message = match name {
        "nullptr" | "Ptr" | "ConstBufferPointer" | "__getAddress" => "pointers are not supported",
        "createDynamicObject" => "run-time dispatch through interfaces is not supported",
        _ if AUTODIFF.contains(&name) => "automatic differentiation is not supported",
        _ => return None,
    };
    Some(cx.error(message, span).ty)
}

pub(crate) fn data_type(cx: &mut Checker, name: &str, args: &[Arg], span: Span) -> Option<TypeId> {
    match (name, args) {
        ("Array", &[Arg::Type(element)]) => Some(cx.array_of(element, Length::Runtime, span)),
        ("Array", &[Arg::Type(element), Arg::Value(length, ty)]) => {
            let length = cx.array_length(&Expr { span, ..Arg::literal(length, ty) });
            Some(
                length.map_or(TypeId::ERROR, |length| {
                    cx.array_of(element, Length::Fixed(length), span)
                }),
            )
        }
        _ => refuse_name(cx, name, span),
    }
}

/// Calls whose arguments are not values.
pub(crate) fn syntax_call(
    cx: &mut Checker,
    callee: &ast::Expr,
    args: &[ast::Expr],
    span: Span,
) -> Option<Meaning> {
    let name = callee.as_name()?;
    if let ("static_assert", [condition, rest @ ..]) = (name, args) {
        let message = rest.first().and_then(|text| {
            if let ast::ExprKind::String(text) = &text.kind { Some(&**text) } else { None }
        });
        cx.static_assert(condition, message);
        return Some(Meaning::Value(zero(TypeId::VOID, span)));
    }
    let ("__first" | "__last" | "__trimFirst" | "__trimLast", [pack]) = (name, args) else {
        return None;
    };
    let Some(mut items) = tuples::pack_items(cx, pack) else { return Some(Meaning::error()) };
    let taken =
        if name.ends_with("ast") || items.is_empty() { items.pop() } else { Some(items.remove(0)) };
    Some(match taken {
        _ if name.starts_with("__trim") => Meaning::Pack(items),
        Some(item) => item,
        None => Meaning::Value(cx.error("the pack is empty", span)),
    })
}

pub(crate) fn call(cx: &mut Checker, call: &Call) -> Option<Expr> {
    let (name, span) = (&*call.name.name, call.span);
    let on_structs = call.args.first().is_some_and(|arg| cx.structs.is_declared(arg.ty));
    if on_structs
        && matches!(name, "min" | "max" | "clamp")
        && let Some(Entity::Callables(found)) = super::prelude_entity(cx, &format!("__{name}"))
    {
        return Some(cx.call_overloads(
            Overloads::new(call.name.clone(), found, None),
            call.args.clone(),
            span,
        ));
    }
    if !INTRINSICS.contains(&name) {
        return None;
    }
    let target =
        if let Some(&GenericArg::Type(ty)) = call.generics.first() { Some(ty) } else { None };
    let mut args = call.args.clone();
    if let (Some(&GenericArg::Type(ty)), [only]) = (call.generics.get(1), &mut args[..]) {
        *only = cx.coerce(only.clone(), ty);
    }
    Some(match (name, target, &args[..]) {
        ("makeTuple", ..) => tuples::make_tuple(cx, args, span),
        ("concat", _, [a, b]) if tuples::is_tuple(cx, a.ty) && tuples::is_tuple(cx, b.ty) => {
            let mut before = Vec::new();
            let elements = args
                .into_iter()
                .flat_map(|tuple| tuples::take_apart(cx, tuple, &mut before))
                .collect();
            sequence(before, tuples::make_tuple(cx, elements, span))
        }
        ("bit_cast" | "reinterpret", Some(ty), [_]) => bit_cast(cx, args.remove(0), ty, span),
        ("__realCast" | "__intCast" | "__floatCast", Some(ty), [_]) => {
            cx.cast(args.remove(0), ty, span)
        }
        ("__floatAsInt", _, [value]) if let Type::Scalar(scalar) = cx.program.types[value.ty] => {
            let bits = [Scalar::I16, Scalar::I32, Scalar::I64]
                .into_iter()
                .find(|bits| bits.size() == scalar.size());
            let ty = cx.program.types.scalar(bits.unwrap_or(Scalar::I8));
            bit_cast(cx, args.remove(0), ty, span)
        }
        ("__getDefault" | "__default", Some(ty), []) => cx.default_value(ty, span),
        _ => cx.error(format!("`{name}` cannot take ({})", cx.type_list(&args)), span),
    })
}

fn bit_cast(cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
    let [have, want] = [value.ty, ty]
        .map(|ty| sizes::size_and_alignment(cx, ty, Layout::Scalar).map(|(size, _)| size));
    if value.ty == ty || value.ty == TypeId::ERROR {
        return value;
    }
    if have.is_none() || have != want {
        return cx.error(
            format!(
                "`{}` and `{}` are not data of one size",
                cx.type_name(value.ty),
                cx.type_name(ty)
            ),
            span,
        );
    }
    bit_casts::cast(cx, value, ty, span)
}

/// The methods of `Atomic<T>`.
/// What an editor offers of those that `method` takes.
pub(crate) const ATOMIC_METHODS: &str =
    "load store exchange compareExchange add sub min max and or xor increment decrement";

pub(crate) fn method(cx: &mut Checker, receiver: &Expr, call: &Call) -> Option<Expr> {
    let ty = cx
        .program
        .types
        .members(receiver.ty)
        .first()
        .filter(|_| super::is_prelude_type(cx, receiver.ty, "Atomic"))?
        .ty;
    let name = call.name.name.to_ascii_lowercase();
    let is_reduction = name.starts_with("reduce");
    let (op, operands) = match name.trim_start_matches("reduce") {
        "load" => (AtomicOp::Load, 0),
        "store" => (AtomicOp::Store, 1),
        "exchange" => (AtomicOp::Exchange, 1),
        "compareexchange" => (AtomicOp::CompareExchange, 2),
        "add" => (AtomicOp::Add, 1),
        "sub" => (AtomicOp::Subtract, 1),
        "min" => (AtomicOp::Min, 1),
        "max" => (AtomicOp::Max, 1),
        "and" => (AtomicOp::And, 1),
        "or" => (AtomicOp::Or, 1),
        "xor" => (AtomicOp::Xor, 1),
        "increment" | "inc" => (AtomicOp::Add, 0),
        "decrement" | "dec" => (AtomicOp::Subtract, 0),
        _ => return None,
    };
    let result = if is_reduction || op == AtomicOp::Store { TypeId::VOID } else { ty };
    let Some(Entity::Type(order)) = super::prelude_entity(cx, "MemoryOrder") else { return None };
    let signature = |orders: usize| {
        let params = std::iter::repeat_n(ty, operands).chain(std::iter::repeat_n(order, orders));
        Signature { params: params.map(|ty| (ty, Mode::In)).collect(), result, row: orders }
    };
    let signatures: Vec<_> = (0..=operands.max(1)).map(signature).collect();
    let Some((_, mut args)) = cx.choose(call, &signatures) else {
        return Some(Expr::error(call.span));
    };
    if let Some(order) = args
        .split_off(operands)
        .iter()
        .find(|order| !cx.literal(order).is_some_and(crate::check::lists::is_zero))
    {
        return Some(cx.error(
            "only `MemoryOrder.Relaxed` is supported; order memory with a barrier",
            order.span,
        ));
    }
    if operands == 0 && op != AtomicOp::Load {
        args.push(cx.convert_number(Expr::int(1, call.span), ty));
    }
    args.insert(0, receiver.clone().member(0, ty));
    Some(if op == AtomicOp::Load || cx.writable(receiver) {
        Expr::op(Op::Atomic(op), args, result, call.span)
    } else {
        Expr::error(call.span)
    })
}

pub(crate) fn atomic_increment(
    cx: &mut Checker,
    op: UnaryOp,
    operand: &Expr,
    span: Span,
) -> Option<Expr> {
    let (name, step) = match op {
        UnaryOp::PreIncrement | UnaryOp::PostIncrement => ("increment", BinaryOp::Add),
        UnaryOp::PreDecrement | UnaryOp::PostDecrement => ("decrement", BinaryOp::Subtract),
        _ => return None,
    };
    let call = Call {
        name: Ident { name: name.into(), span },
        generics: Vec::new(),
        args: Vec::new(),
        span,
    };
    let old = method(cx, operand, &call)?;
    if matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement) || old.ty == TypeId::ERROR {
        return Some(old);
    }
    let ty = old.ty;
    Some(Expr::binary(step, old, cx.convert_number(Expr::int(1, span), ty), ty))
}

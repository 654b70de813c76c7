//! The built-in functions that more than one dialect has, and that no pattern describes.

use super::{NOWHERE, Overload, as_given, keep, pattern, sequence, void};
use crate::check::{Call, Checker};
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Function, FunctionId, Local, Mode, Op, Stmt, StmtKind, Type, TypeId,
};

/// HLSL's `mul`. Operands that do not fit each other are cut down until they do.
pub fn mul_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let types = &mut cx.program.types;
    let common = pattern::common_scalar(types, &mut call.args.iter()).unwrap_or(Scalar::F32);
    let scalar = if common == Scalar::Bool { Scalar::I32 } else { common };
    let vector = |length| Type::Vector(scalar, length);
    let matrix = |outer, inner| Type::Matrix { scalar, outer, inner };
    let shape = |arg: &Expr| match types[arg.ty] {
        Type::Vector(_, length) if length > 1 => vector(length),
        Type::Matrix { outer, inner, .. } => matrix(outer, inner),
        _ => Type::Scalar(scalar),
    };
    let (left, right) = match &call.args[..] {
        [left, right] => (shape(left), shape(right)),
        _ => (matrix(4, 4), vector(4)),
    };
    let is_vector = |index: usize| {
        call.args.get(index).is_some_and(|arg| matches!(types[arg.ty], Type::Vector(..)))
    };
    let (left, right) = match (left, right) {
        (Type::Scalar(_), Type::Matrix { outer: 1, .. }) if is_vector(0) => (vector(1), right),
        (Type::Matrix { inner: 1, .. }, Type::Scalar(_)) if is_vector(1) => (left, vector(1)),
        pair => pair,
    };
    let signature = match (left, right) {
        (Type::Vector(_, a), Type::Vector(_, b)) => {
            [vector(a.min(b)), vector(a.min(b)), Type::Scalar(scalar)]
        }
        (Type::Vector(_, length), Type::Matrix { outer, inner, .. }) => {
            [vector(length.min(outer)), matrix(length.min(outer), inner), vector(inner)]
        }
        (Type::Matrix { outer, inner, .. }, Type::Vector(_, length)) => {
            [matrix(outer, length.min(inner)), vector(length.min(inner)), vector(outer)]
        }
        (
            Type::Matrix { outer: rows, inner: a, .. },
            Type::Matrix { outer: b, inner: columns, .. },
        ) => [matrix(rows, a.min(b)), matrix(a.min(b), columns), matrix(rows, columns)],
        (Type::Scalar(_), _) => [left, right, right],
        _ => [left, right, left],
    };
    let [left, right, result] = signature.map(|ty| types.intern(ty));
    vec![(vec![(left, Mode::In), (right, Mode::In)], result)]
}

/// HLSL's rows are the tree's columns, so the operands change places, but not their order in time.
pub fn mul(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let (mut args, mut before) = (call.args, Vec::new());
    if args.iter().any(Expr::has_effects) {
        let first = args.remove(0);
        args.insert(0, keep(cx, first, &mut before));
    }
    args.reverse();
    sequence(before, Expr::op(Op::Multiply, args, result, call.span))
}

/// `select` of structs, arrays and resources.
pub fn select_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let chosen = call.args.get(1).map(|arg| arg.ty);
    let chosen = chosen.filter(|&ty| {
        !matches!(cx.program.types[ty], Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. })
    });
    Vec::from_iter(chosen.map(|ty| ([TypeId::BOOL, ty, ty].map(|ty| (ty, Mode::In)).to_vec(), ty)))
}

pub fn select(_: &mut Checker, call: Call, result: TypeId) -> Expr {
    Expr::op(Op::Select, call.args, result, call.span)
}

pub fn transpose_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let signature = if cx.rules().transposes_any_matrix { "any m: T" } else { "float m: T" };
    let (params, _) = pattern::fit(cx, signature, &call.args, &[], cx.rules());
    match cx.program.types[params[0].0] {
        Type::Matrix { scalar, outer, inner } => {
            vec![(params, cx.program.types.matrix(scalar, inner, outer))]
        }
        _ => Vec::new(),
    }
}

pub fn transpose(_: &mut Checker, call: Call, result: TypeId) -> Expr {
    Expr::op(Op::Math(naga::MathFunction::Transpose), call.args, result, call.span)
}

pub fn outer_product_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let (params, _) = pattern::fit(cx, "float s: S S", &call.args, &[], cx.rules());
    let types = &mut cx.program.types;
    let scalar = types.scalar_of(params[0].0).unwrap_or(Scalar::F32);
    let [inner, outer] = [0, 1].map(|index| match call.args.get(index).map(|arg| types[arg.ty]) {
        Some(Type::Vector(_, length)) => length,
        _ => 2,
    });
    let params = [inner, outer].map(|length| (types.vector(scalar, length), Mode::In));
    vec![(params.to_vec(), types.matrix(scalar, outer, inner))]
}

pub fn outer_product(_: &mut Checker, call: Call, result: TypeId) -> Expr {
    Expr::op(Op::Math(naga::MathFunction::Outer), call.args, result, call.span)
}

pub fn printf_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let format = (cx.program.types.intern(Type::String), Mode::In);
    vec![([vec![format], as_given(call.args.get(1..).unwrap_or_default())].concat(), TypeId::VOID)]
}

pub fn printf(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    let first = call.args.remove(0);
    let ExprKind::String(format) = first.kind else {
        return cx.error("the format must be a string literal", first.span);
    };
    // A `%s` can only be given a literal, which goes into the format itself.
    let (mut text, mut values, mut args) = (String::new(), Vec::new(), call.args.into_iter());
    let mut rest = format.as_str();
    while let Some(at) = rest.find('%') {
        let letter = rest[at + 1..].find(|c: char| c == '%' || "diuoxXfFeEgGaAcsp".contains(c));
        let end = letter.map_or(rest.len(), |letter| at + letter + 2);
        let (plain, conversion) = rest[..end].split_at(at);
        rest = &rest[end..];
        text += plain;
        if letter.is_none() || conversion.ends_with('%') {
            text += conversion;
            continue;
        }
        match args.next() {
            None => {
                return cx
                    .error(format!("`{conversion}` in this format has no argument"), first.span);
            }
            Some(Expr { kind: ExprKind::String(literal), .. }) if conversion.ends_with('s') => {
                text += &literal.replace('%', "%%");
            }
            Some(value) if conversion.ends_with('s') => {
                return cx.error("`%s` needs a string literal", value.span);
            }
            Some(value) => {
                if !matches!(
                    cx.program.types[value.ty],
                    Type::Scalar(_) | Type::Vector(..) | Type::Enum(..)
                ) {
                    let message =
                        format!("a value of type `{}` cannot be printed", cx.type_name(value.ty));
                    return cx.error(message, value.span);
                }
                text += conversion;
                values.push(value);
            }
        }
    }
    text += rest;
    if let Some(extra) = args.next() {
        return cx.error("the format has no place for this argument", extra.span);
    }
    Expr::op(Op::Printf(text), values, result, call.span)
}

/// Discards the fragment when any component is negative.
pub fn clip(cx: &mut Checker, call: Call, _: TypeId) -> Expr {
    let ty = call.args[0].ty;
    let known = cx.hlsl.clips.iter().find(|(own, _)| *own == ty).map(|&(_, id)| id);
    let id = known.unwrap_or_else(|| define_clip(cx, ty));
    Expr::new(ExprKind::Call(id, call.args), TypeId::VOID, call.span)
}

fn define_clip(cx: &mut Checker, ty: TypeId) -> FunctionId {
    let mut function = Function::new("clip", TypeId::VOID, NOWHERE);
    let value = function.add_parameter(Local::new("value", ty, NOWHERE), Mode::In);
    let [value, zero] =
        [ExprKind::Local(value), ExprKind::Zero].map(|it| Expr::new(it, ty, NOWHERE));
    let truths = cx.program.types.with_scalar(ty, Scalar::Bool);
    let mut condition = Expr::binary(BinaryOp::Less, value, zero, truths);
    if truths != TypeId::BOOL {
        condition = Expr::op(Op::Any, vec![condition], TypeId::BOOL, NOWHERE);
    }
    let accept = vec![Stmt::new(StmtKind::Discard, NOWHERE)];
    let test = StmtKind::If { condition, accept, reject: Vec::new() };
    (function.body, function.built_in) =
        (Some(vec![Stmt::new(test, NOWHERE)]), Some("clip".into()));
    let id = cx.program.add_function(function);
    cx.hlsl.clips.push((ty, id));
    id
}

pub fn saturated_convert(_: &mut Checker, mut call: Call, _: TypeId) -> Expr {
    let place = call.args.remove(0);
    let value = Expr::op(Op::SaturatingConvert, call.args, place.ty, call.span);
    void(vec![super::store(place, value)], call.span)
}

/// A reduction over clusters of lanes, whose size must be a constant power of two.
pub fn clustered(cx: &mut Checker, call: Call, _: TypeId) -> Expr {
    let size = &call.args[call.args.len() - 1];
    match cx.literal(size) {
        Some(shaderlens_tree::Literal::Int(size)) if (size as u32).is_power_of_two() => {
            let name = call.name.name.clone();
            super::call_prelude(
                cx,
                name.trim_start_matches("subgroup").trim_start_matches("Wave"),
                call,
            )
        }
        _ => cx.error("the cluster size must be a constant power of two", size.span),
    }
}

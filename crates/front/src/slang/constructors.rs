//! `__init`, the constructor that a struct has without one, and the casts that call them.

use super::{extensions, lists, optional};
use crate::check::Checker;
use crate::check::convert::cost;
use crate::check::lists::is_zero;
use crate::check::meaning::Overloads;
use crate::check::scope::{Entity, Want};
use shaderlens_model::Span;
use shaderlens_syntax::ast::Ident;
use shaderlens_tree::{Expr, Type, TypeId};

/// Those that a struct declares, in itself or in extensions.
pub(crate) fn declared(cx: &mut Checker, ty: TypeId, span: Span) -> Option<Overloads> {
    matches!(cx.program.types[ty], Type::Struct(_)).then(|| any_constructors(cx, ty, span))?
}

fn any_constructors(cx: &mut Checker, ty: TypeId, span: Span) -> Option<Overloads> {
    match cx.rules().has_constructors.then(|| cx.find_member(ty, "__init", Want::Anything))?? {
        Entity::Callables(found) => {
            Some(Overloads::new(Ident { name: "__init".into(), span }, found, None))
        }
        _ => None,
    }
}

/// Gives the arguments back where HLSL's rules apply.
pub(crate) fn construct(
    cx: &mut Checker,
    ty: TypeId,
    mut args: Vec<Expr>,
    span: Span,
) -> Result<Expr, Vec<Expr>> {
    if !matches!(cx.program.types[ty], Type::Struct(_)) {
        let is_built_in = args.iter().all(|arg| cx.program.types.scalar_of(arg.ty).is_some());
        let added =
            if extensions::has_extensions(cx) { any_constructors(cx, ty, span) } else { None };
        return match added {
            Some(added)
                if cx
                    .best_cost(&added, &args, span)
                    .is_some_and(|cost| cost == 0 || !is_built_in) =>
            {
                Ok(cx.call_overloads(added, args, span))
            }
            _ if args.len() == 1 && args[0].ty == cx.list_type => Ok(cx.coerce(args.remove(0), ty)),
            _ => Err(args),
        };
    }
    if cx.program.types.is_tagged(ty) {
        return Ok(match args.pop().filter(|_| args.is_empty()) {
            Some(only) => cx.coerce(only, ty),
            None => cx.error("a type that is known only at run time cannot be constructed", span),
        });
    }
    let is_copy = matches!(&args[..], [only] if cx.structs.derives(only.ty, ty));
    if let Some(constructors) = declared(cx, ty, span).filter(|_| !args.is_empty()) {
        let has_own = cx
            .structs
            .get(ty)
            .is_some_and(|info| cx.scopes[info.scope].names.contains_key("__init"));
        let cost = cx.best_cost(&constructors, &args, span);
        if if is_copy { cost == Some(0) } else { has_own || cost.is_some() } {
            return Ok(cx.call_overloads(constructors, args, span));
        }
    }
    Ok(match () {
        _ if args.is_empty() => cx.default_value(ty, span),
        _ if is_copy => cx.coerce(args.remove(0), ty),
        _ => lists::by_members(cx, ty, args, span),
    })
}

/// A cast that is no conversion of numbers.
pub(crate) fn cast(cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
    let is_aggregate = matches!(cx.program.types[ty], Type::Struct(_) | Type::Array(..));
    // Up to the 2026 language, `(S)0` is another way to write `{}`.
    let means_default = cx.slang.version.is_none_or(|year| year <= 2026)
        && value.ty == TypeId::I32
        && cx.literal(&value).is_some_and(is_zero);
    if cx.converts(&value, ty) {
        return cx.coerce(value, ty);
    }
    if is_aggregate && means_default && matches!(value.kind, shaderlens_tree::ExprKind::Literal(_))
    {
        return cx.default_value(ty, span);
    }
    let from = value.ty;
    construct(cx, ty, vec![value], span).unwrap_or_else(|_| cx.report_bad_cast(from, ty, span))
}

fn implicit_constructors(cx: &mut Checker, ty: TypeId, span: Span) -> Option<Overloads> {
    let mut found = declared(cx, ty, span)?;
    found
        .candidates
        .retain(|one| cx.functions[one.callable].modifiers.has("__implicit_conversion"));
    Some(found).filter(|found| !found.candidates.is_empty())
}

pub(crate) fn implicit_constructor_cost(cx: &mut Checker, value: &Expr, ty: TypeId) -> Option<u32> {
    if let Some(held) = optional::unwrapped(cx, value, ty) {
        return cx.conversion_cost(&held, ty).map(|cost| cost + cost::CONSTRUCTOR);
    }
    let constructors = implicit_constructors(cx, ty, value.span)?;
    if !cx.slang.converting.insert(ty) {
        return None;
    }
    let cost = cx.best_cost(&constructors, std::slice::from_ref(value), value.span);
    cx.slang.converting.remove(&ty);
    Some(cost? + cost::CONSTRUCTOR)
}

pub(crate) fn construct_implicitly(cx: &mut Checker, value: Expr, ty: TypeId) -> Expr {
    let span = value.span;
    if let Some(held) = optional::unwrapped(cx, &value, ty) {
        return cx.coerce(held, ty);
    }
    match implicit_constructors(cx, ty, span) {
        Some(constructors) => cx.call_overloads(constructors, vec![value], span),
        None => cx.report_bad_cast(value.ty, ty, span),
    }
}

//! `Optional`, `if (let ...)`, `is` and `as`. A test of a known type is a constant.

use super::{dispatch, interfaces};
use crate::check::Checker;
use crate::check::body::zero;
use crate::check::construct::assemble;
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{Block, Expr, Stmt, StmtKind, TypeId};

/// The members of the prelude's `Optional`.
const VALUE: u32 = 0;
const HAS_VALUE: u32 = 1;

/// Names the value for the statements in `then`, and gives the test.
pub(crate) fn unwrap_optional(
    cx: &mut Checker,
    variable: &ast::Variable,
    before: &mut Block,
    then: &mut Block,
) -> Expr {
    let span = variable.name.span;
    let mut optional = variable.init.as_ref().map_or(Expr::error(span), |init| cx.expression(init));
    if optional.ty != TypeId::ERROR && !super::is_prelude_type(cx, optional.ty, "Optional") {
        optional = cx.error(
            format!("`if (let ...)` needs an `Optional`, not `{}`", cx.type_name(optional.ty)),
            optional.span,
        );
    }
    let Some(ty) = cx.program.types.members(optional.ty).first().map(|member| member.ty) else {
        cx.define_value(&variable.name, Expr::error(span));
        return Expr::error(span);
    };
    let optional = cx.body.variable(optional, before);
    let (local, _) = cx.body.new_local(&variable.name.name, ty, span);
    cx.body.facts[local.index()].fixed = variable.immutable.then_some("it is constant");
    cx.define_local(&variable.name, local);
    then.push(Stmt::new(StmtKind::Declare(local, Some(optional.clone().member(VALUE, ty))), span));
    optional.member(HAS_VALUE, TypeId::BOOL)
}

/// What a `Conditional` holds, where an `Optional` is wanted.
pub(super) fn unwrapped(cx: &mut Checker, value: &Expr, ty: TypeId) -> Option<Expr> {
    if !super::is_prelude_type(cx, value.ty, "Conditional")
        || !super::is_prelude_type(cx, ty, "Optional")
    {
        return None;
    }
    let getter = cx.methods(value.clone(), "get", value.span).ok()?;
    Some(cx.call_overloads(getter, Vec::new(), value.span))
}

pub(super) fn is_a(cx: &mut Checker, ty: TypeId, other: &Arg) -> bool {
    match *other {
        Arg::Interface(interface) => interfaces::conforms(cx, ty, interface),
        Arg::Type(other) => cx.structs.derives(ty, other),
        _ => false,
    }
}

pub(crate) fn is_test(
    cx: &mut Checker,
    subject: &ast::Expr,
    ty: &ast::TypeExpr,
    span: Span,
) -> Expr {
    let (meaning, wanted) = (cx.meaning(subject), cx.type_or_interface(ty));
    let Some(ty) = cx.as_arg(wanted, ty.span) else { return Expr::error(span) };
    match meaning {
        _ if meaning.is_error() => Expr::error(span),
        Meaning::Type(own) if cx.program.types.is_tagged(own) && !is_a(cx, own, &ty) => {
            cx.error("this type is known only at run time; test a value of it", span)
        }
        Meaning::Type(own) => Expr::bool(is_a(cx, own, &ty), span),
        meaning => {
            let value = cx.as_value(meaning, subject.span);
            let fits = is_a(cx, value.ty, &ty);
            if !fits && cx.program.types.is_tagged(value.ty) {
                return dispatch::dynamic_cast(cx, value, ty, TypeId::BOOL);
            }
            cx.after(value, Expr::bool(fits, span))
        }
    }
}

pub(crate) fn as_cast(cx: &mut Checker, value: &ast::Expr, ty: &ast::TypeExpr, span: Span) -> Expr {
    let (value, wanted) = (cx.expression(value), cx.type_or_interface(ty));
    let Some(wanted) = cx.as_arg(wanted, ty.span).filter(|_| value.ty != TypeId::ERROR) else {
        return Expr::error(span);
    };
    let fits = is_a(cx, value.ty, &wanted);
    let held = match wanted {
        Arg::Interface(_) if fits => value.ty,
        Arg::Interface(interface) => dispatch::dynamic_type(cx, interface, ty.span),
        Arg::Type(held) => held,
        _ => cx.error("expected a type, found a pack", ty.span).ty,
    };
    if held == TypeId::ERROR {
        return Expr::error(span);
    }
    let optional = super::prelude_type(cx, "Optional", vec![Arg::Type(held)], span);
    if !fits && cx.program.types.is_tagged(value.ty) {
        return dispatch::dynamic_cast(cx, value, wanted, optional);
    }
    if !fits {
        return cx.after(value, zero(optional, span));
    }
    assemble(vec![cx.coerce(value, held), Expr::bool(true, span)], optional, span)
}

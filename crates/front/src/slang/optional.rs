//! `Optional`, `if (let ...)`, `is` and `as`. A test of a known type is a constant.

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

impl Checker {
    /// Names the value for the statements in `then`, and gives the test.
    pub(crate) fn unwrap_optional(
        &mut self,
        variable: &ast::Variable,
        before: &mut Block,
        then: &mut Block,
    ) -> Expr {
        let span = variable.name.span;
        let mut optional =
            variable.init.as_ref().map_or(Expr::error(span), |init| self.expression(init));
        if optional.ty != TypeId::ERROR && !self.is_prelude_type(optional.ty, "Optional") {
            optional = self.error(
                format!(
                    "`if (let ...)` needs an `Optional`, not `{}`",
                    self.type_name(optional.ty)
                ),
                optional.span,
            );
        }
        let Some(ty) = self.program.types.members(optional.ty).first().map(|member| member.ty)
        else {
            self.define_value(&variable.name, Expr::error(span));
            return Expr::error(span);
        };
        let optional = self.variable(optional, before);
        let (local, _) = self.new_local(&variable.name.name, ty, span);
        self.body.facts[local.index()].fixed = variable.immutable.then_some("it is constant");
        self.define_local(&variable.name, local);
        then.push(Stmt::new(
            StmtKind::Declare(local, Some(optional.clone().member(VALUE, ty))),
            span,
        ));
        optional.member(HAS_VALUE, TypeId::BOOL)
    }

    /// What a `Conditional` holds, where an `Optional` is wanted.
    pub(super) fn unwrapped(&mut self, value: &Expr, ty: TypeId) -> Option<Expr> {
        if !self.is_prelude_type(value.ty, "Conditional") || !self.is_prelude_type(ty, "Optional") {
            return None;
        }
        let getter = self.methods(value.clone(), "get", value.span).ok()?;
        Some(self.call_overloads(getter, Vec::new(), value.span))
    }

    pub(super) fn is_a(&mut self, ty: TypeId, other: &Arg) -> bool {
        match *other {
            Arg::Interface(interface) => self.conforms(ty, interface),
            Arg::Type(other) => self.derives(ty, other),
            _ => false,
        }
    }

    pub(crate) fn is_test(&mut self, subject: &ast::Expr, ty: &ast::TypeExpr, span: Span) -> Expr {
        let (meaning, wanted) = (self.meaning(subject), self.type_or_interface(ty));
        let Some(ty) = self.as_arg(wanted, ty.span) else { return Expr::error(span) };
        match meaning {
            _ if meaning.is_error() => Expr::error(span),
            Meaning::Type(own) if self.program.types.is_tagged(own) && !self.is_a(own, &ty) => {
                self.error("this type is known only at run time; test a value of it", span)
            }
            Meaning::Type(own) => Expr::bool(self.is_a(own, &ty), span),
            meaning => {
                let value = self.as_value(meaning, subject.span);
                let fits = self.is_a(value.ty, &ty);
                if !fits && self.program.types.is_tagged(value.ty) {
                    return self.dynamic_cast(value, ty, TypeId::BOOL);
                }
                self.after(value, Expr::bool(fits, span))
            }
        }
    }

    pub(crate) fn as_cast(&mut self, value: &ast::Expr, ty: &ast::TypeExpr, span: Span) -> Expr {
        let (value, wanted) = (self.expression(value), self.type_or_interface(ty));
        let Some(wanted) = self.as_arg(wanted, ty.span).filter(|_| value.ty != TypeId::ERROR)
        else {
            return Expr::error(span);
        };
        let fits = self.is_a(value.ty, &wanted);
        let held = match wanted {
            Arg::Interface(_) if fits => value.ty,
            Arg::Interface(interface) => self.dynamic_type(interface, ty.span),
            Arg::Type(held) => held,
            _ => self.error("expected a type, found a pack", ty.span).ty,
        };
        if held == TypeId::ERROR {
            return Expr::error(span);
        }
        let optional = self.prelude_type("Optional", vec![Arg::Type(held)], span);
        if !fits && self.program.types.is_tagged(value.ty) {
            return self.dynamic_cast(value, wanted, optional);
        }
        if !fits {
            return self.after(value, zero(optional, span));
        }
        assemble(vec![self.coerce(value, held), Expr::bool(true, span)], optional, span)
    }
}

//! `Optional`, `if (let ...)`, `is` and `as`. Every type is known, so a type test is a constant.

use crate::check::Checker;
use crate::check::body::zero;
use crate::check::construct::assemble;
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use crate::tree::{Block, Expr, Stmt, StmtKind, TypeId};
use shaderlens_model::Span;
use shaderlens_syntax::ast;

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
        let Some(ty) = self.module.types.members(optional.ty).first().map(|member| member.ty)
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

    fn is_a(&mut self, ty: TypeId, other: &Meaning) -> bool {
        match *other {
            Meaning::Interface(interface) => self.conforms(ty, interface),
            Meaning::Type(other) => self.derives(ty, other),
            _ => false,
        }
    }

    pub(crate) fn is_test(&mut self, subject: &ast::Expr, ty: &ast::TypeExpr, span: Span) -> Expr {
        let (meaning, ty) = (self.meaning(subject), self.type_or_interface(ty));
        match meaning {
            _ if meaning.is_error() || ty.is_error() => Expr::error(span),
            Meaning::Type(own) => Expr::bool(self.is_a(own, &ty), span),
            meaning => {
                let value = self.as_value(meaning, subject.span);
                let answer = Expr::bool(self.is_a(value.ty, &ty), span);
                self.after(value, answer)
            }
        }
    }

    pub(crate) fn as_cast(&mut self, value: &ast::Expr, ty: &ast::TypeExpr, span: Span) -> Expr {
        let (value, wanted) = (self.expression(value), self.type_or_interface(ty));
        if value.ty == TypeId::ERROR || wanted.is_error() {
            return Expr::error(span);
        }
        let fits = self.is_a(value.ty, &wanted);
        let held = if fits && matches!(wanted, Meaning::Interface(_)) {
            value.ty
        } else {
            self.as_type(wanted, ty.span)
        };
        if held == TypeId::ERROR {
            return Expr::error(span);
        }
        let optional = self.prelude_type("Optional", vec![Arg::Type(held)], span);
        if !fits {
            return self.after(value, zero(optional, span));
        }
        assemble(vec![self.coerce(value, held), Expr::bool(true, span)], optional, span)
    }
}

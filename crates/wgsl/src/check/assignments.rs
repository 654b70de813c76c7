//! Assignments, and the other statements that are an expression in the tree.

use super::names::{Declared, describe};
use super::{Checker, Operand};
use crate::syntax::ast::{self, ExprKind as Syntax, Operator, StmtKind as Written};
use crate::types::{Element, Kind, Space, Ty};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal};

impl<'a> Checker<'_, 'a> {
    pub(super) fn effect(&mut self, statement: &ast::Stmt<'a>) -> Option<Expr> {
        let span = statement.span;
        match &statement.kind {
            Written::Assign(written, op, value) => {
                let (target, value) = (self.target(written), self.value(value));
                self.assign(target?, *op, value, span)
            }
            Written::Step(written, op) => {
                let target = self.target(written)?;
                if !self.types[target.ty].is_integer() {
                    let (sign, found) = (Operator::Plain(*op).text(), self.types.name(target.ty));
                    self.error(format!("`{sign}{sign}` needs an integer, not `{found}`"), span);
                    return None;
                }
                let mut one = self.literal(Literal::Int(1), Element::AbstractInt, "1", span);
                one.expr.written = None;
                self.assign(target, Some(*op), one, span)
            }
            Written::Phony(value) => {
                let value = self.value(value);
                let value = if self.types[value.ty].is_abstract() { None } else { Some(value) };
                value.map(|value| self.spell(value))
            }
            Written::Call(call) => self.call_statement(call),
            _ => None,
        }
    }

    fn assign(
        &mut self,
        target: Operand,
        op: Option<BinaryOp>,
        value: Operand,
        span: Span,
    ) -> Option<Expr> {
        let (root, place) = (target.memory?.root, target.span());
        self.uses.write(root, place);
        let value = match op {
            Some(op) => {
                self.uses.read(root, place);
                let current = Expr::new(ExprKind::Current, target.expr.ty, place);
                self.binary(op, Operand::runtime(target.ty, current), value, span)
            }
            None => value,
        };
        let value = self.convert(value, target.ty, &|| "in this assignment".into(), Some(place));
        Some(Expr::assign(target.expr, self.spell(value), span))
    }

    /// A reference that can be written to.
    fn target(&mut self, written: &ast::Expr<'a>) -> Option<Operand> {
        let target = self.expression(written);
        let fault = match (target.memory, self.types[target.ty].kind) {
            (_, Kind::Error) => return None,
            (_, Kind::Pointer(..)) => "it is a pointer; write `*` before it".into(),
            (Some(memory), _) if memory.access == Access::Read => match memory.space {
                Space::Storage => "it is read-only; declare it `var<storage, read_write>`".into(),
                Space::Handle => "it is a texture or a sampler".into(),
                space => format!("what is in `{}` is read-only", space.name()),
            },
            (Some(_), _) if repeats_component(&target.expr) => "it names a component twice".into(),
            (Some(_), _) => {
                let fits = self.is_constructible(target.ty, "what is assigned to", written.span);
                return fits.then_some(target);
            }
            (None, _) => match self.declaration_under(written) {
                Some((name, what, _)) => format!("`{name}` is {what}, not a `var`"),
                None => "it is a value, not a variable".into(),
            },
        };
        let mut error =
            Diagnostic::error(format!("this cannot be assigned to: {fault}"), written.span);
        if let Some((name, _, declared)) = self.declaration_under(written) {
            error = error.with_note(format!("`{name}` is declared here"), declared);
        }
        self.report.add(error);
        None
    }

    /// The name that an expression selects from, what that is, and where it is declared.
    pub(super) fn declaration_under(
        &self,
        mut expr: &ast::Expr<'a>,
    ) -> Option<(&'a str, &'static str, Span)> {
        while let Syntax::Index(base, _) | Syntax::Member(base, _) = &expr.kind {
            expr = base;
        }
        match self.lookup(expr.word()?)? {
            (Declared::Value(_, keyword), span) => Some((expr.word()?, describe(*keyword), span)),
            _ => None,
        }
    }

    fn call_statement(&mut self, written: &ast::Expr<'a>) -> Option<Expr> {
        let Syntax::Call(callee, _) = &written.kind else { return None };
        let (result, name) = (self.expression(written), callee.name.text);
        let must_use = match self.lookup(name) {
            Some((&Declared::Function(id), _)) => self.must_use(id),
            _ => !name.starts_with("atomic"),
        };
        if must_use && !matches!(result.ty, Ty::VOID | Ty::ERROR) {
            let message =
                format!("the result of `{name}` must be used; to drop it, write `_ =` first");
            self.error(message, written.span);
        }
        Some(result.expr)
    }
}

fn repeats_component(place: &Expr) -> bool {
    matches!(&place.kind, ExprKind::Swizzle(_, picks)
        if (1..picks.len()).any(|at| picks[..at].contains(&picks[at])))
}

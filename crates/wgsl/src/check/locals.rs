//! Declarations inside functions.

use super::names::Declared;
use super::{Checker, Memory, Operand, Root};
use crate::syntax::ast::{Keyword, Variable};
use crate::types::{Space, Ty};
use shaderlens_model::reflection::Access;
use shaderlens_tree::{Expr, ExprKind, Local, StmtKind};

impl<'a> Checker<'_, 'a> {
    /// A `const` leaves no statement: where it is used, it is a global.
    pub(super) fn local(&mut self, variable: &Variable<'a>) -> Option<StmtKind> {
        if variable.keyword == Keyword::Const {
            let declared = self.constant_declaration(variable);
            self.declare(variable.name, declared);
            return None;
        }
        let (ty, value) = self.type_and_value(variable);
        let (span, is_let) = (variable.name.span, variable.keyword == Keyword::Let);
        let fits = match is_let {
            true => {
                value.is_some() && (!self.types[ty].is_plain() || self.fits_local(variable, ty))
            }
            false => self.fits_local(variable, ty),
        };
        if !fits || ty == Ty::ERROR {
            self.declare(variable.name, Declared::Error);
            return None;
        }
        let tree = self.types[ty].tree;
        let mut local = Local::new(variable.name.text, tree, span);
        (local.qualifiers.constant, local.lengths) = (is_let, self.written_lengths(ty));
        let local = self.body.function.add_local(local);
        let place = Expr::new(ExprKind::Local(local), tree, span);
        let target = value.as_ref().and_then(|value| value.memory);
        let operand = if is_let {
            Operand { memory: target, ..Operand::runtime(ty, place) }
        } else {
            let (space, access) = (Space::Function, Access::ReadWrite);
            Operand::reference(ty, place, Memory { space, access, root: Root::Local(local) })
        };
        self.declare(variable.name, Declared::Value(operand, Some(variable.keyword)));
        let init = value.map_or_else(|| Expr::new(ExprKind::Zero, tree, span), |it| self.spell(it));
        Some(match target {
            Some(_) => StmtKind::Alias(local, init),
            None => StmtKind::Declare(local, Some(init)),
        })
    }

    fn fits_local(&mut self, variable: &Variable<'a>, ty: Ty) -> bool {
        if let [written, rest @ ..] = &variable.template[..] {
            match self.enumerant(written, "address space", &Space::NAMED) {
                Some(Space::Function) => drop(self.access_mode(Space::Function, rest.first())),
                Some(_) => {
                    self.error("a variable inside a function is in `function`", written.span)
                }
                None => {}
            }
        }
        let span = variable.name.span;
        self.is_constructible(ty, &format!("`{}`", variable.name.text), span)
            && self.fits_space(ty, Space::Function, Access::ReadWrite, span)
    }
}

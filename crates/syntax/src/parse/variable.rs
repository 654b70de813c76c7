//! Variables and fields.

use super::declaration::{Head, Place};
use super::names::Meaning;
use super::{Failed, Parse, Parser};
use crate::ast::{Decl, DeclKind, ExprKind, Modifiers, TypeExpr, Variable};
use crate::token::{Kind, sym};
use shaderlens_model::Diagnostic;
use std::rc::Rc;

impl Parser<'_> {
    pub(super) fn declarators(
        &mut self,
        place: Place,
        head: &mut Head,
        ty: Option<TypeExpr>,
        immutable: bool,
        out: &mut Vec<Decl>,
    ) -> Parse<()> {
        loop {
            let (declaration, complete) = self.variable(place, head, ty.clone(), immutable)?;
            out.push(declaration);
            complete?;
            if !self.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    /// The one variable of a condition.
    pub(super) fn single_variable(&mut self) -> Parse<Decl> {
        let head = &mut self.head(Modifiers::default())?;
        let immutable = self.at(sym::LET);
        let inferred = self.slang && (self.eat(sym::LET) || self.eat(sym::VAR));
        let ty = if inferred { None } else { Some(self.type_expr()?) };
        let (declaration, complete) = self.variable(Place::Function, head, ty, immutable)?;
        complete.map(|()| declaration)
    }

    /// A variable whose initialiser has an error is still declared, so that its uses raise none.
    fn variable(
        &mut self,
        place: Place,
        head: &mut Head,
        mut ty: Option<TypeExpr>,
        immutable: bool,
    ) -> Parse<(Decl, Parse<()>)> {
        let owner = if place == Place::File && !self.glsl { self.owner()? } else { None };
        // A bit field without a name only takes up room.
        let is_padding = place == Place::Type && !self.glsl && ty.is_some() && self.at(sym::COLON);
        let token = if is_padding { self.peek() } else { self.name_token()? };
        let mut name = self.ident(token);
        if is_padding {
            name.name = "".into();
        }
        let (mut modifiers, mut generics) = (head.modifiers.clone(), head.generics.clone());
        if self.slang {
            self.generics_after(token, &mut generics)?;
        } else if !generics.params.is_empty() {
            self.names.declare_generic(token.symbol);
        }
        if ty.is_none() && self.eat(sym::COLON) {
            self.modifiers(&mut modifiers)?;
            ty = Some(self.type_expr()?);
        }
        if let Some(element) = ty.take() {
            let sizes = self.dimensions()?;
            ty = Some(self.array_of(element, sizes));
        }
        let has_width = is_padding || self.at(sym::COLON) && self.ahead(1).kind != Kind::Word;
        let mut bits = None;
        if place == Place::Type && !self.glsl && has_width {
            self.bump();
            bits = Some(self.conditional()?);
        }
        self.semantics(&mut modifiers)?;
        if place == Place::File && !self.glsl {
            self.skip_effect_state();
        }
        self.names.declare(token.symbol, Meaning::Value);
        let start = self.peek().span;
        let init = match &ty {
            _ if self.eat(sym::ASSIGN) => Some(self.assignment()),
            Some(ty) if self.slang && self.at(sym::OPEN_PAREN) => {
                let callee = Box::new(ty.clone());
                Some(self.arguments().map(|args| self.node(ExprKind::Call { callee, args }, start)))
            }
            _ => None,
        };
        let complete = if matches!(init, Some(Err(Failed))) { Err(Failed) } else { Ok(()) };
        let init = init.map(|init| init.unwrap_or_else(|Failed| self.node(ExprKind::Error, start)));
        let variable = Variable { name, owner, ty, init, immutable, bits, generics };
        let kind = DeclKind::Variable(Rc::new(variable));
        Ok((Decl { kind, modifiers, span: self.since(head.start) }, complete))
    }

    /// Skips the annotations and state blocks of the effect framework, as DXC does.
    fn skip_effect_state(&mut self) {
        let start = self.peek().span;
        let before = self.position;
        if self.eat(sym::LESS) {
            while !self.at_end() && !self.eat(sym::GREATER) {
                self.skip();
            }
        }
        if self.at(sym::ASSIGN) && self.text(self.ahead(1)) == "sampler_state" {
            self.position += 2;
        }
        if self.at(sym::OPEN_BRACE) && self.ahead(2).symbol == sym::ASSIGN {
            self.skip();
        }
        if self.position > before {
            let message = "effect annotations and state blocks are ignored";
            self.report.push(Diagnostic::warning(message, self.since(start)));
        }
    }
}

//! Definitions of types: structs, interfaces, enums, extensions and aliases.

use super::declaration::{Head, Place};
use super::names::Meaning;
use super::{Parse, Parser};
use crate::ast::{
    Aggregate, AggregateKind, Alias, Decl, DeclKind, Enum, EnumCase, Expr, ExprKind, Ident,
    Modifiers, TypeExpr,
};
use crate::token::sym;
use std::rc::Rc;

impl Parser<'_> {
    /// The type that a declaration starts with, and whether it is defined on the spot.
    pub(super) fn specifier(
        &mut self,
        head: &mut Head,
        out: &mut Vec<Decl>,
    ) -> Parse<(TypeExpr, bool)> {
        let keyword = self.peek();
        let kind = match keyword.symbol {
            sym::STRUCT => Some(AggregateKind::Struct),
            sym::CLASS if !self.glsl => Some(AggregateKind::Class),
            sym::INTERFACE if !self.glsl => Some(AggregateKind::Interface),
            sym::ENUM if !self.glsl => None,
            _ => return Ok((self.type_expr()?, false)),
        };
        self.bump();
        let scoped = kind.is_none() && (self.eat(sym::CLASS) || self.eat(sym::STRUCT));
        self.attributes(&mut head.modifiers.attributes)?;
        // `struct S s;` only uses the type.
        if self.at_typed_name()
            && self.ahead(1).symbol != sym::LESS
            && self.ahead(1).symbol != sym::WHERE
        {
            return Ok((self.type_expr()?, false));
        }
        let token = Self::is_name(self.peek()).then(|| self.bump());
        let name = token.map_or_else(
            || Ident { name: format!("__anonymous{}", self.anonymous).into(), span: keyword.span },
            |token| self.ident(token),
        );
        self.anonymous += u32::from(token.is_none());
        let mut generics = std::mem::take(&mut head.generics);
        let mut specialization = None;
        if let Some(token) = token {
            self.names.declare(token.symbol, Meaning::Type);
            specialization = self.generics_after(token, &mut generics)?;
        }
        let bases = self.bases()?;
        self.where_clauses(&mut generics.constraints)?;
        let ty = Expr::new(ExprKind::Name(name.name.clone()), name.span);
        let definition = match kind {
            Some(_) if self.slang && self.eat(sym::ASSIGN) => {
                DeclKind::Alias(Rc::new(Alias { name, generics, ty: self.type_expr()? }))
            }
            Some(kind) => {
                let members = match self.at(sym::SEMICOLON) && !self.glsl {
                    true => None,
                    false => Some(self.braced_declarations(Place::Type)?),
                };
                self.names.leave(head.scope);
                let aggregate = Aggregate { kind, name, generics, specialization, bases, members };
                DeclKind::Aggregate(Rc::new(aggregate))
            }
            None if self.at(sym::OPEN_BRACE) => {
                let cases = self.list(sym::CLOSE_BRACE, Self::enum_case)?;
                DeclKind::Enum(Rc::new(Enum { name, scoped, bases, cases }))
            }
            None => return Err(self.expected("`{`")),
        };
        if let Some(token) = token {
            self.names.declare(token.symbol, Meaning::Type);
        }
        // Qualifiers belong to the variables that follow, if any do.
        let alone = self.at_next_declaration() || !Self::is_name(self.peek());
        let modifiers = if alone { head.modifiers.clone() } else { Modifiers::default() };
        out.push(Decl { kind: definition, modifiers, span: self.since(head.start) });
        let sizes = if self.glsl { self.dimensions()? } else { Vec::new() };
        Ok((self.array_of(ty, sizes), true))
    }

    fn enum_case(&mut self) -> Parse<EnumCase> {
        self.attributes(&mut Vec::new())?;
        let token = self.name_token()?;
        let value = if self.eat(sym::ASSIGN) { Some(self.conditional()?) } else { None };
        Ok(EnumCase { name: self.ident(token), value })
    }

    pub(super) fn typedef(&mut self, head: &mut Head, out: &mut Vec<Decl>) -> Parse<()> {
        self.bump();
        let ty = match self.peek().symbol {
            sym::STRUCT | sym::CLASS | sym::ENUM => self.specifier(head, out)?.0,
            _ => self.modified_type()?,
        };
        loop {
            let token = self.name_token()?;
            self.names.declare(token.symbol, Meaning::Type);
            let sizes = self.dimensions()?;
            let (name, ty) = (self.ident(token), self.array_of(ty.clone(), sizes));
            let alias = Alias { name, generics: head.generics.clone(), ty };
            out.push(self.finish(head, DeclKind::Alias(Rc::new(alias))));
            if !self.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    pub(super) fn using(&mut self, head: &mut Head) -> Parse<DeclKind> {
        self.bump();
        if self.ahead(1).symbol == sym::ASSIGN {
            return self.alias(head);
        }
        // Slang's `using` only ever names a namespace.
        let namespace = self.eat(sym::NAMESPACE) || self.slang;
        let path = self.type_expr()?;
        self.semicolon().map(|()| DeclKind::Using { path, namespace })
    }

    /// `Name<parameters> = T;`
    pub(super) fn alias(&mut self, head: &mut Head) -> Parse<DeclKind> {
        let (token, mut generics) = (self.name_token()?, std::mem::take(&mut head.generics));
        self.generics_after(token, &mut generics)?;
        self.where_clauses(&mut generics.constraints)?;
        self.expect(sym::ASSIGN)?;
        let ty = self.modified_type()?;
        self.where_clauses(&mut generics.constraints)?;
        self.names.leave(head.scope);
        self.names.declare(token.symbol, Meaning::Type);
        self.semicolon()?;
        Ok(DeclKind::Alias(Rc::new(Alias { name: self.ident(token), generics, ty })))
    }

    pub(super) fn extension(&mut self, head: &mut Head) -> Parse<DeclKind> {
        let (keyword, mut generics) = (self.bump(), std::mem::take(&mut head.generics));
        self.generics_after(keyword, &mut generics)?;
        let (kind, bases) = (AggregateKind::Extension(self.type_expr()?), self.bases()?);
        self.where_clauses(&mut generics.constraints)?;
        let (name, members) = (self.ident(keyword), Some(self.braced_declarations(Place::Type)?));
        let extension = Aggregate { kind, name, generics, specialization: None, bases, members };
        Ok(DeclKind::Aggregate(Rc::new(extension)))
    }
}

//! The parameters and constraints of templates and generics.

use super::names::Meaning;
use super::{Parse, Parser};
use crate::ast::{Constraint, Expr, ExprKind, GenericParam, GenericParamKind, Generics, TypeExpr};
use crate::token::{Token, sym};

impl Parser<'_> {
    /// `<...>` after `template`, `__generic` or the name of a Slang declaration.
    pub(super) fn generic_parameters(&mut self, generics: &mut Generics) -> Parse<()> {
        if !self.at(sym::LESS) {
            return Err(self.expected("`<`"));
        }
        for (param, mut constraints) in self.list(sym::GREATER, Self::generic_parameter)? {
            generics.params.push(param);
            generics.constraints.append(&mut constraints);
        }
        Ok(())
    }

    /// What may follow a declared name: Slang's parameters, or the arguments of a specialisation.
    pub(super) fn generics_after(
        &mut self,
        name: Token,
        generics: &mut Generics,
    ) -> Parse<Option<Vec<Expr>>> {
        let mut specialization = None;
        if self.at(sym::LESS) && self.slang {
            self.generic_parameters(generics)?;
        } else if self.at(sym::LESS) && !self.glsl {
            specialization = Some(self.generic_arguments()?);
        }
        if !generics.params.is_empty() {
            self.names.declare_generic(name.symbol);
        }
        Ok(specialization)
    }

    fn generic_parameter(&mut self) -> Parse<(GenericParam, Vec<Constraint>)> {
        let named_next = Self::is_name(self.ahead(1));
        let mut kind = match self.peek().symbol {
            sym::TYPENAME | sym::CLASS | sym::LET | sym::EACH if named_next => {
                match self.bump().symbol {
                    sym::LET => GenericParamKind::Value(None),
                    sym::EACH => GenericParamKind::Pack,
                    _ => GenericParamKind::Type,
                }
            }
            _ if self.at_typed_name() => GenericParamKind::Value(Some(self.modified_type()?)),
            _ => GenericParamKind::Type,
        };
        if self.at(sym::EACH) && Self::is_name(self.ahead(1)) {
            return Err(self.fail("packs of values are not supported", self.peek().span));
        }
        let token = self.name_token()?;
        let (name, mut constraints) = (self.ident(token), Vec::new());
        if let GenericParamKind::Value(ty) = &mut kind {
            self.names.declare(token.symbol, Meaning::Value);
            if self.eat(sym::COLON) {
                *ty = Some(self.type_expr()?);
            }
        } else {
            self.names.declare(token.symbol, Meaning::Type);
            if self.eat(sym::COLON) {
                let ty = Expr::new(ExprKind::Name(name.name.clone()), name.span);
                constraints.extend(conformances(&ty, self.conjunction()?, false));
            }
        }
        let default = if self.eat(sym::ASSIGN) { Some(self.type_or_value()?) } else { None };
        Ok((GenericParam { name, kind, default }, constraints))
    }

    /// `A & B & C`
    fn conjunction(&mut self) -> Parse<Vec<TypeExpr>> {
        let mut types = vec![self.plain_type()?];
        while self.eat(sym::AMPERSAND) {
            types.push(self.plain_type()?);
        }
        Ok(types)
    }

    /// `: A, B & C`, or nothing.
    pub(super) fn bases(&mut self) -> Parse<Vec<TypeExpr>> {
        let mut bases = Vec::new();
        let mut more = self.eat(sym::COLON);
        while more {
            self.eat_word("public");
            bases.append(&mut self.conjunction()?);
            more = self.eat(sym::COMMA);
        }
        Ok(bases)
    }

    pub(super) fn where_clauses(&mut self, constraints: &mut Vec<Constraint>) -> Parse<()> {
        while self.slang && self.eat(sym::WHERE) {
            let optional = Self::is_name(self.ahead(1)) && self.eat_word("optional");
            let ty = self.type_expr()?;
            if self.at(sym::COLON) {
                constraints.extend(conformances(&ty, self.bases()?, optional));
            } else if self.eat(sym::EQUAL) {
                constraints.push(Constraint::Equals { left: ty, right: self.type_expr()? });
            } else if self.at(sym::OPEN_PAREN) {
                let open = self.bump();
                let from = self.type_expr()?;
                self.close(sym::CLOSE_PAREN, open)?;
                self.eat_word("implicit");
                constraints.push(match ty.as_name() {
                    Some("nonempty") => Constraint::NonEmpty(from),
                    _ => Constraint::Converts { to: ty, from },
                });
            } else {
                return Err(self.expected("`:` or `==`"));
            }
        }
        Ok(())
    }
}

fn conformances(
    ty: &TypeExpr,
    interfaces: Vec<TypeExpr>,
    optional: bool,
) -> impl Iterator<Item = Constraint> {
    interfaces.into_iter().map(move |interface| Constraint::Conforms {
        ty: ty.clone(),
        interface,
        optional,
    })
}

//! Functions, operators, constructors, properties and subscripts.

use super::declaration::Head;
use super::names::Meaning;
use super::{Parse, Parser};
use crate::ast::{
    Accessor, AccessorKind, DeclKind, Expr, ExprKind, Function, FunctionKind, Ident, Modifiers,
    Param, Property, TypeExpr,
};
use crate::token::{Kind, sym};
use std::rc::Rc;

impl Parser<'_> {
    /// The `A::B::` before a name that is defined outside its type.
    pub(super) fn owner(&mut self) -> Parse<Option<TypeExpr>> {
        let mut owner: Option<TypeExpr> = None;
        while self.ahead(1).symbol == sym::SCOPE {
            let member = self.name()?;
            self.link()?;
            let start = owner.as_ref().map_or(member.span, |owner| owner.span);
            let kind = match owner {
                Some(base) => ExprKind::Scope { base: Box::new(base), member },
                None => ExprKind::Name(member.name),
            };
            owner = Some(self.node(kind, start));
            self.bump();
        }
        Ok(owner)
    }

    /// A function from its name on. `result` is the type before the name, if there was one.
    pub(super) fn function(
        &mut self,
        head: &mut Head,
        result: Option<TypeExpr>,
    ) -> Parse<DeclKind> {
        let owner = self.owner()?;
        let token = self.peek();
        let mut result = result;
        let (name, kind) = if self.glsl || !self.at(sym::OPERATOR) {
            let constructs = self.slang && self.text(token) == "__init";
            (self.name()?, if constructs { FunctionKind::Constructor } else { FunctionKind::Plain })
        } else if self.ahead(1).kind == Kind::Word {
            self.bump();
            result = Some(self.modified_type()?);
            (self.ident(token), FunctionKind::Conversion)
        } else {
            (self.operator_name()?, FunctionKind::Operator)
        };
        let mut generics = std::mem::take(&mut head.generics);
        let specialization = self.generics_after(token, &mut generics)?;
        let params = self.parameters()?;
        let is_const = self.eat(sym::CONST);
        let mut throws = None;
        while self.slang {
            if self.eat(sym::ARROW) {
                result = Some(self.modified_type()?);
            } else if self.eat_word("throws") {
                throws = Some(self.type_expr()?);
            } else {
                break;
            }
        }
        self.attributes(&mut head.modifiers.attributes)?;
        self.semantics(&mut head.modifiers)?;
        self.where_clauses(&mut generics.constraints)?;
        let body = self.optional_body()?;
        Ok(DeclKind::Function(Rc::new(Function {
            name,
            kind,
            owner,
            generics,
            specialization,
            params,
            result,
            throws,
            is_const,
            body,
        })))
    }

    fn optional_body(&mut self) -> Parse<Option<crate::ast::Block>> {
        match self.peek().symbol {
            sym::OPEN_BRACE => self.block().map(Some),
            sym::SEMICOLON => self.semicolon().map(|()| None),
            _ => Err(self.expected("`{` or `;`")),
        }
    }

    /// `operator+`, `operator()` and the like, as one name.
    pub(super) fn operator_name(&mut self) -> Parse<Ident> {
        let start = self.bump().span;
        let (symbol, length) = match (self.operator(), self.ahead(1).symbol) {
            ((sym::OPEN_PAREN, _), sym::CLOSE_PAREN) => ("()", 2),
            ((sym::OPEN_BRACKET, _), sym::CLOSE_BRACKET) => ("[]", 2),
            ((symbol, length), _) if (sym::PLUS..=sym::SHIFT_RIGHT_ASSIGN).contains(&symbol) => {
                (&**self.symbols.name(symbol), length)
            }
            _ => return Err(self.expected("an operator")),
        };
        self.position += length;
        Ok(Ident { name: format!("operator{symbol}").into(), span: self.since(start) })
    }

    pub(super) fn parameters(&mut self) -> Parse<Vec<Param>> {
        if !self.at(sym::OPEN_PAREN) {
            return Err(self.expected("`(`"));
        }
        let mut params = self.list(sym::CLOSE_PAREN, Self::parameter)?;
        if matches!(&params[..], [only] if only.name.is_none() && only.ty.as_name() == Some("void"))
        {
            params.clear();
        }
        Ok(params)
    }

    fn parameter(&mut self) -> Parse<Param> {
        let (start, mut modifiers) = (self.peek().span, Modifiers::default());
        self.modifiers(&mut modifiers)?;
        let (name, ty) = if self.slang && self.ahead(1).symbol == sym::COLON {
            let name = self.name_token()?;
            self.bump();
            self.modifiers(&mut modifiers)?;
            (Some(name), self.type_expr()?)
        } else {
            self.eat(sym::STRUCT);
            let ty = self.type_expr()?;
            self.trailing_const(&mut modifiers);
            let name = Self::is_name(self.peek()).then(|| self.bump());
            let sizes = self.dimensions()?;
            (name, self.array_of(ty, sizes))
        };
        if let Some(name) = name {
            self.names.declare(name.symbol, Meaning::Value);
        }
        self.semantics(&mut modifiers)?;
        let default: Option<Expr> =
            if !self.glsl && self.eat(sym::ASSIGN) { Some(self.assignment()?) } else { None };
        let name = name.map(|name| self.ident(name));
        Ok(Param { modifiers, name, ty, default, span: self.since(start) })
    }

    /// The `const` of `float const x`.
    pub(super) fn trailing_const(&mut self, modifiers: &mut Modifiers) {
        if !self.glsl && self.eat(sym::CONST) {
            modifiers.keywords.push(self.ident(self.previous()));
        }
    }

    /// `property name : T { ... }` or `property T name { ... }`.
    pub(super) fn property(&mut self, head: &mut Head) -> Parse<DeclKind> {
        self.bump();
        let (name, ty) = if self.ahead(1).symbol == sym::COLON {
            let name = self.name()?;
            self.bump();
            (name, self.modified_type()?)
        } else {
            let ty = self.modified_type()?;
            (self.name()?, ty)
        };
        let (generics, accessors) = (std::mem::take(&mut head.generics), self.accessors()?);
        Ok(DeclKind::Property(Rc::new(Property { name, generics, params: None, ty, accessors })))
    }

    pub(super) fn subscript(&mut self, head: &mut Head) -> Parse<DeclKind> {
        let (token, mut generics) = (self.bump(), std::mem::take(&mut head.generics));
        self.generics_after(token, &mut generics)?;
        let params = Some(self.parameters()?);
        self.expect(sym::ARROW)?;
        let ty = self.modified_type()?;
        self.where_clauses(&mut generics.constraints)?;
        let (name, accessors) = (self.ident(token), self.accessors()?);
        Ok(DeclKind::Property(Rc::new(Property { name, generics, params, ty, accessors })))
    }

    fn accessors(&mut self) -> Parse<Vec<Accessor>> {
        if self.at(sym::SEMICOLON) {
            let (kind, span) = (AccessorKind::Get, self.bump().span);
            let modifiers = Modifiers::default();
            return Ok(vec![Accessor { kind, modifiers, value: None, body: None, span }]);
        }
        let open = self.expect(sym::OPEN_BRACE)?;
        let mut accessors = Vec::new();
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            let (start, mut modifiers) = (self.peek().span, Modifiers::default());
            self.modifiers(&mut modifiers)?;
            let kind = match self.text(self.peek()) {
                "get" => AccessorKind::Get,
                "set" => AccessorKind::Set,
                "ref" => AccessorKind::Ref,
                _ => return Err(self.expected("`get`, `set` or `ref`")),
            };
            self.bump();
            let param = if self.at(sym::OPEN_PAREN) { self.parameters()?.pop() } else { None };
            // In `set(name)`, the one word has been read as a type.
            let value = param.and_then(|param| {
                let word = param.ty.as_name();
                param.name.or(word.map(|word| Ident { name: word.into(), span: param.ty.span }))
            });
            let body = self.optional_body()?;
            while self.eat(sym::SEMICOLON) {}
            accessors.push(Accessor { kind, modifiers, value, body, span: self.since(start) });
        }
        self.close(sym::CLOSE_BRACE, open).map(|()| accessors)
    }
}

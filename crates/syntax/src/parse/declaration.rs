//! Tells the kinds of declaration apart, and reads blocks and namespaces.

use super::names::Meaning;
use super::{Parse, Parser};
use crate::ast::{Decl, DeclKind, ExprKind, Generics, Ident, InterfaceBlock, Modifiers};
use crate::token::{Kind, Token, sym};
use shaderlens_model::Span;
use shaderlens_model::limits::NESTING;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    File,
    Type,
    Function,
}

/// What has been read before it is known which kind of declaration this is.
pub struct Head {
    pub modifiers: Modifiers,
    pub generics: Generics,
    pub start: Span,
    /// The scope that holds the generic parameters.
    pub scope: usize,
}

impl Parser<'_> {
    /// Declarations up to a `}` or the end of the file.
    pub(super) fn declarations(&mut self, place: Place) -> Vec<Decl> {
        let mut declarations = Vec::new();
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            let (start, siblings) = (self.position, std::mem::take(&mut self.height));
            if !self.eat(sym::SEMICOLON)
                && self.declaration(place, Modifiers::default(), &mut declarations).is_err()
            {
                self.recover(start);
            }
            self.height = self.height.max(siblings);
        }
        declarations
    }

    pub(super) fn braced_declarations(&mut self, place: Place) -> Parse<Vec<Decl>> {
        let open = self.expect(sym::OPEN_BRACE)?;
        let declarations = self.nested(false, &mut |parser| Ok(parser.declarations(place)))?;
        self.close(sym::CLOSE_BRACE, open).ok();
        Ok(declarations)
    }

    pub(super) fn head(&mut self, modifiers: Modifiers) -> Parse<Head> {
        let start = modifiers.attributes.first().map_or(self.peek().span, |first| first.span);
        let (generics, scope) = (Generics::default(), self.names.enter());
        let mut head = Head { modifiers, generics, start, scope };
        loop {
            self.modifiers(&mut head.modifiers)?;
            if self.glsl || !(self.eat(sym::TEMPLATE) || self.eat_word("__generic")) {
                return Ok(head);
            }
            self.generic_parameters(&mut head.generics)?;
        }
    }

    pub(super) fn finish(&self, head: &mut Head, kind: DeclKind) -> Decl {
        Decl { kind, modifiers: std::mem::take(&mut head.modifiers), span: self.since(head.start) }
    }

    pub(super) fn declaration(
        &mut self,
        place: Place,
        modifiers: Modifiers,
        out: &mut Vec<Decl>,
    ) -> Parse<()> {
        let head = &mut self.head(modifiers)?;
        let kind = match self.glsl {
            true => self.glsl_declaration(head)?,
            false => self.keyword_declaration(place, head, out)?,
        };
        match kind {
            Found::Declaration(kind) => out.push(self.finish(head, kind)),
            Found::Handled => {}
            Found::Nothing => self.typed_declaration(place, head, out)?,
        }
        Ok(())
    }

    fn glsl_declaration(&mut self, head: &mut Head) -> Parse<Found> {
        let qualified = !head.modifiers.is_empty();
        let redeclares = head.modifiers.has("invariant") || head.modifiers.has("precise");
        let kind = match self.ahead(1).symbol {
            _ if self.eat(sym::PRECISION) => {
                self.modifiers(&mut head.modifiers)?;
                DeclKind::Precision(self.type_expr()?)
            }
            _ if qualified && self.at(sym::SEMICOLON) => DeclKind::Qualifiers(Vec::new()),
            next @ (sym::SEMICOLON | sym::COMMA)
                if redeclares || (next == sym::SEMICOLON && Self::is_name(self.peek())) =>
            {
                let mut names = vec![self.name()?];
                while self.eat(sym::COMMA) {
                    names.push(self.name()?);
                }
                DeclKind::Qualifiers(names)
            }
            sym::OPEN_BRACE if qualified && !self.at(sym::STRUCT) => {
                let (name, scope) = (self.name()?, self.names.enter());
                let members = self.braced_declarations(Place::Type)?;
                self.names.leave(scope);
                let has_instance = Self::is_name(self.peek()) && !self.at_next_declaration();
                let instance = if has_instance { Some(self.name()?) } else { None };
                let dimensions = self.dimensions()?;
                DeclKind::Block(Rc::new(InterfaceBlock { name, members, instance, dimensions }))
            }
            _ => return Ok(Found::Nothing),
        };
        self.semicolon()?;
        Ok(Found::Declaration(kind))
    }

    /// The declarations of HLSL and Slang that start with a word of their own.
    fn keyword_declaration(
        &mut self,
        place: Place,
        head: &mut Head,
        out: &mut Vec<Decl>,
    ) -> Parse<Found> {
        let (token, next) = (self.peek(), self.ahead(1));
        let (slang, named) = (self.slang, next.kind == Kind::Word);
        let word = self.symbols.name(token.symbol);
        let kind = match &**word {
            "namespace" => return self.namespace().map(Found::Declaration),
            "cbuffer" | "tbuffer" => return self.constant_buffer(head).map(Found::Declaration),
            "typedef" => return self.typedef(head, out).map(|()| Found::Handled),
            "using" => return self.using(head).map(Found::Declaration),
            "static_assert" | "_Static_assert" if self.at_static_assert() => {
                self.static_assert()?
            }
            "public" | "private" | "protected"
                if place == Place::Type && next.symbol == sym::COLON =>
            {
                self.position += 2;
                return Ok(Found::Handled);
            }
            "technique" | "technique10" | "technique11" if named => {
                return Err(self.fail("effect techniques are not supported", token.span));
            }
            "operator" => self.function(head, None)?,
            _ if !slang => return Ok(Found::Nothing),
            "let" | "var" if named => {
                self.bump();
                self.declarators(place, head, None, token.symbol == sym::LET, out)?;
                return Ok(Found::Handled);
            }
            "typealias" => {
                self.bump();
                return self.alias(head).map(Found::Declaration);
            }
            "func" if named => {
                self.bump();
                self.function(head, None)?
            }
            "__init" => self.function(head, None)?,
            "__subscript" => self.subscript(head)?,
            "property" if named && place == Place::Type => self.property(head)?,
            "extension" | "__extension" => self.extension(head)?,
            "associatedtype" => {
                self.bump();
                let token = self.name_token()?;
                self.names.declare(token.symbol, Meaning::Type);
                let (name, bounds, mut constraints) =
                    (self.ident(token), self.bases()?, Vec::new());
                self.where_clauses(&mut constraints)?;
                self.semicolon()?;
                return Ok(Found::Declaration(DeclKind::AssociatedType {
                    name,
                    bounds,
                    constraints,
                }));
            }
            "import" | "__import" | "__include" | "implementing" | "module"
                if place == Place::File =>
            {
                self.bump();
                let name = match self.peek() {
                    Token { kind: Kind::Quoted, span, .. } => {
                        let path = self.bump();
                        Ident { name: crate::literal::unquote(self.text(path)).into(), span }
                    }
                    _ => self.joined_name(sym::DOT)?,
                };
                self.semicolon()?;
                // `module name;` only names this file.
                if &**word == "module" {
                    return Ok(Found::Handled);
                }
                DeclKind::Import(name)
            }
            _ => return Ok(Found::Nothing),
        };
        self.names.leave(head.scope);
        Ok(Found::Declaration(kind))
    }

    /// A function, variables or a type definition.
    fn typed_declaration(
        &mut self,
        place: Place,
        head: &mut Head,
        out: &mut Vec<Decl>,
    ) -> Parse<()> {
        let (ty, defined) = self.specifier(head, out)?;
        if self.eat(sym::SEMICOLON) {
            if !defined && !self.glsl {
                self.fail("expected a name after this type", ty.span);
            }
            return Ok(());
        }
        if defined && (self.at_next_declaration() || !Self::is_name(self.peek())) {
            return if self.slang { Ok(()) } else { self.semicolon() };
        }
        self.trailing_const(&mut head.modifiers);
        if self.at_function(place) {
            let function = self.function(head, Some(ty));
            self.names.leave(head.scope);
            out.push(self.finish(head, function?));
            return Ok(());
        }
        self.declarators(place, head, Some(ty), false, out)
    }

    /// After a `}`, whether the name here starts a new declaration rather than naming a variable.
    pub(super) fn at_next_declaration(&self) -> bool {
        let ends_name = [sym::SEMICOLON, sym::COMMA, sym::ASSIGN, sym::COLON, sym::OPEN_BRACKET];
        self.at_typed_name() || !ends_name.contains(&self.ahead(1).symbol)
    }

    fn at_function(&self, place: Place) -> bool {
        let opener = match self.ahead(1).symbol {
            _ if self.at(sym::OPERATOR) && !self.glsl => return true,
            sym::SCOPE => {
                let mut names = (0..2 * NESTING).step_by(2);
                let last = names.find(|at| self.ahead(at + 1).symbol != sym::SCOPE).unwrap_or(0);
                let ends_variable = [sym::ASSIGN, sym::SEMICOLON, sym::OPEN_BRACKET];
                return self.ahead(last).symbol == sym::OPERATOR
                    || !ends_variable.contains(&self.ahead(last + 1).symbol);
            }
            sym::OPEN_PAREN => self.position + 1,
            sym::LESS => {
                let rest = self.tokens[self.position..].iter().take(4 * NESTING);
                let mut stops = rest.map(|token| token.symbol).filter(|&symbol| {
                    matches!(symbol, sym::OPEN_PAREN | sym::SEMICOLON | sym::OPEN_BRACE)
                });
                return stops.next() == Some(sym::OPEN_PAREN);
            }
            _ => return false,
        };
        // Inside a Slang function, `T name(arguments);` constructs a variable.
        let ends = |end| self.token(end).symbol == sym::SEMICOLON;
        !(self.slang && place == Place::Function && self.past_bracket(opener).is_some_and(ends))
    }

    fn namespace(&mut self) -> Parse<DeclKind> {
        let start = self.bump().span;
        let mut name = self.name()?;
        let mut outer = Vec::new();
        while outer.len() < NESTING && (self.eat(sym::SCOPE) || self.eat(sym::DOT)) {
            outer.push(std::mem::replace(&mut name, self.name()?));
        }
        self.depth += outer.len();
        let declarations = self.braced_declarations(Place::File);
        self.depth -= outer.len();
        let (innermost, span) =
            (DeclKind::Namespace { name, declarations: declarations? }, self.since(start));
        Ok(outer.into_iter().rfold(innermost, |kind, name| {
            let declarations = vec![Decl { kind, modifiers: Modifiers::default(), span }];
            DeclKind::Namespace { name, declarations }
        }))
    }

    fn constant_buffer(&mut self, head: &mut Head) -> Parse<DeclKind> {
        let keyword = self.bump();
        head.modifiers.keywords.push(self.ident(keyword));
        let name = self.name()?;
        self.semantics(&mut head.modifiers)?;
        let members = self.braced_declarations(Place::Type)?;
        let block = InterfaceBlock { name, members, instance: None, dimensions: Vec::new() };
        Ok(DeclKind::Block(Rc::new(block)))
    }

    pub(super) fn at_static_assert(&self) -> bool {
        self.ahead(1).symbol == sym::OPEN_PAREN
            && matches!(self.text(self.peek()), "static_assert" | "_Static_assert")
    }

    fn static_assert(&mut self) -> Parse<DeclKind> {
        self.bump();
        let open = self.bump();
        let condition = self.conditional()?;
        let has_message = self.eat(sym::COMMA) && self.peek().kind == Kind::Quoted;
        let message = match has_message.then(|| self.quoted()) {
            Some(ExprKind::String(message)) => Some(message),
            _ => None,
        };
        self.close(sym::CLOSE_PAREN, open)?;
        self.semicolon().map(|()| DeclKind::StaticAssert { condition, message })
    }
}

enum Found {
    Declaration(DeclKind),
    /// Whatever there was has been added to the output.
    Handled,
    /// No such declaration starts here.
    Nothing,
}

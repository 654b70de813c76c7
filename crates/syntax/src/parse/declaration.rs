//! Declarations of variables, types, blocks and namespaces.

use super::names::Meaning;
use super::{Failed, Parse, Parser};
use crate::ast::{
    Aggregate, AggregateKind, Alias, Decl, DeclKind, Enum, EnumCase, Expr, ExprKind, Generics,
    Ident, InterfaceBlock, Modifiers, TypeExpr, Variable,
};
use crate::token::{Kind, Token, sym};
use shaderlens_model::limits::NESTING;
use shaderlens_model::{Diagnostic, Span};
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
    start: Span,
    /// The scope that holds the generic parameters.
    scope: usize,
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

    fn braced_declarations(&mut self, place: Place) -> Parse<Vec<Decl>> {
        let open = self.expect(sym::OPEN_BRACE)?;
        let declarations = self.nested(false, &mut |parser| Ok(parser.declarations(place)))?;
        self.close(sym::CLOSE_BRACE, open).ok();
        Ok(declarations)
    }

    fn head(&mut self, modifiers: Modifiers) -> Parse<Head> {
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

    fn finish(&self, head: &mut Head, kind: DeclKind) -> Decl {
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
            sym::SEMICOLON | sym::COMMA if redeclares => {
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
    fn at_next_declaration(&self) -> bool {
        let ends_name = [sym::SEMICOLON, sym::COMMA, sym::ASSIGN, sym::COLON, sym::OPEN_BRACKET];
        self.at_typed_name() || !ends_name.contains(&self.ahead(1).symbol)
    }

    fn at_function(&self, place: Place) -> bool {
        let opener = match self.ahead(1).symbol {
            _ if self.at(sym::OPERATOR) && !self.glsl => return true,
            sym::SCOPE => return true,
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

    /// The type that a declaration starts with, and whether it is defined on the spot.
    fn specifier(&mut self, head: &mut Head, out: &mut Vec<Decl>) -> Parse<(TypeExpr, bool)> {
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

    fn declarators(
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
        let token = self.name_token()?;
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
        let has_width = self.at(sym::COLON) && self.ahead(1).kind != Kind::Word;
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
        let variable = Variable { name: self.ident(token), ty, init, immutable, bits, generics };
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

    fn typedef(&mut self, head: &mut Head, out: &mut Vec<Decl>) -> Parse<()> {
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

    fn using(&mut self, head: &mut Head) -> Parse<DeclKind> {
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
    fn alias(&mut self, head: &mut Head) -> Parse<DeclKind> {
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

    fn extension(&mut self, head: &mut Head) -> Parse<DeclKind> {
        let (keyword, mut generics) = (self.bump(), std::mem::take(&mut head.generics));
        self.generics_after(keyword, &mut generics)?;
        let (kind, bases) = (AggregateKind::Extension(self.type_expr()?), self.bases()?);
        self.where_clauses(&mut generics.constraints)?;
        let (name, members) = (self.ident(keyword), Some(self.braced_declarations(Place::Type)?));
        let extension = Aggregate { kind, name, generics, specialization: None, bases, members };
        Ok(DeclKind::Aggregate(Rc::new(extension)))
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

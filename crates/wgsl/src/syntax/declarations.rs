//! Directives and declarations, and going on after one that cannot be read.

use super::ast::*;
use super::lex::Kind;
use super::parser::{Parsed, Parser, Reported};

const DECLARING: [&str; 7] = ["var", "const", "override", "alias", "struct", "fn", "let"];

impl<'a> Parser<'a, '_> {
    pub fn module(mut self) -> Module<'a> {
        let mut module = Module::default();
        while !self.is_done() {
            let first = self.position;
            let parsed = match self.peek().text {
                _ if self.eat(";") => continue,
                "enable" | "requires" | "diagnostic" => {
                    if !module.declarations.is_empty() {
                        let message = "a directive must come before every declaration";
                        self.report.error(message, self.peek().span);
                    }
                    self.directive().map(|directive| module.directives.push(directive))
                }
                _ => self.declaration().map(|declaration| module.declarations.push(declaration)),
            };
            if parsed.is_err() {
                module.declarations.extend(self.skip_declaration(first).map(Declaration::Broken));
            }
        }
        module
    }

    /// Moves past the declaration that starts at `first`, and gives its name if it has one.
    fn skip_declaration(&mut self, first: usize) -> Option<Name<'a>> {
        let failed = std::mem::replace(&mut self.position, first);
        let (mut braces, mut parentheses, mut in_template) = (0u32, 0u32, false);
        let (mut name, mut has_keyword) = (None, false);
        while !self.is_done() {
            let token = self.peek();
            let is_outside = braces == 0 && (parentheses == 0 || self.starts_line());
            let declares = DECLARING.contains(&token.text);
            let starts_anew = is_outside && (declares || self.is("@") && self.starts_line())
                || self.starts_function_or_struct();
            if starts_anew && self.position >= failed && self.position > first {
                break;
            }
            match (self.advance().kind, token.text) {
                (Kind::TemplateStart, _) => in_template = true,
                (Kind::TemplateEnd, _) => in_template = false,
                (Kind::Name, text) if has_keyword && !in_template => {
                    name = name.or(Some(Name { text, span: token.span }));
                }
                (_, "{") => braces += 1,
                (_, "}") => braces = braces.saturating_sub(1),
                (_, "(") => parentheses += 1,
                (_, ")") => parentheses = parentheses.saturating_sub(1),
                _ => has_keyword |= declares,
            }
        }
        name
    }

    fn directive(&mut self) -> Parsed<Directive<'a>> {
        let keyword = self.peek();
        if keyword.text == "diagnostic" {
            let control = self.attribute(keyword.span)?;
            self.separator(";")?;
            return Ok(Directive::Diagnostic(control));
        }
        self.advance();
        let mut names = Vec::new();
        while names.is_empty() || self.eat(",") && !self.is(";") {
            names.push(self.word("the name of an extension")?);
        }
        self.separator(";")?;
        Ok(match keyword.text {
            "enable" => Directive::Enable(names, self.since(keyword.span)),
            _ => Directive::Requires(names),
        })
    }

    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let attributes = self.attributes()?;
        let declaration = match self.peek().text {
            "fn" => return self.function(attributes).map(Declaration::Function),
            "var" | "let" | "const" | "override" => {
                Declaration::Variable(self.variable(attributes)?)
            }
            _ if self.eat("struct") => {
                self.refuse_attributes(&attributes, "a struct");
                return self.structure();
            }
            _ if self.eat("alias") => {
                self.refuse_attributes(&attributes, "an alias");
                let name = self.name("the name of the alias")?;
                self.expect("=")?;
                Declaration::Alias(name, self.type_specifier()?)
            }
            _ if self.eat("const_assert") => {
                self.refuse_attributes(&attributes, "an assertion");
                Declaration::Assert(self.expression()?)
            }
            _ => return self.expected("a declaration such as `fn`, `var`, `const` or `struct`"),
        };
        self.separator(";")?;
        Ok(declaration)
    }

    pub fn variable(&mut self, attributes: Vec<Attribute<'a>>) -> Parsed<Variable<'a>> {
        let (keyword, template) = match self.advance().text {
            "var" => (Keyword::Var, self.template_list()?),
            "let" => (Keyword::Let, Vec::new()),
            "const" => (Keyword::Const, Vec::new()),
            _ => (Keyword::Override, Vec::new()),
        };
        let name = self.name("a name")?;
        let ty = if self.eat(":") { Some(self.type_specifier()?) } else { None };
        let init = match keyword {
            _ if self.eat("=") => Some(self.expression()?),
            Keyword::Let | Keyword::Const => return self.expected("`=` and a value"),
            Keyword::Var | Keyword::Override => None,
        };
        Ok(Variable { attributes, keyword, template, name, ty, init })
    }

    fn typed(&mut self, what: &str) -> Parsed<Typed<'a>> {
        let (attributes, name) = (self.attributes()?, self.name(what)?);
        if !self.eat(":") {
            return self.expected("`:` and a type");
        }
        Ok(Typed { attributes, name, ty: self.type_specifier()? })
    }

    fn structure(&mut self) -> Parsed<Declaration<'a>> {
        let name = self.name("the name of the struct")?;
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            members.push(self.typed("the name of a member")?);
            if self.is(";") {
                let _: Result<(), Reported> = self.fail("members are separated by `,`, not `;`");
                self.advance();
            } else if !self.is("}") {
                self.separator(",")?;
            }
        }
        Ok(Declaration::Struct(name, members))
    }

    fn function(&mut self, attributes: Vec<Attribute<'a>>) -> Parsed<Function<'a>> {
        self.advance();
        let name = self.name("the name of the function")?;
        self.expect("(")?;
        let parameters = self.list(")", &mut |parser| parser.typed("the name of a parameter"))?;
        let (result_attributes, result) = match self.eat("->") {
            true => (self.attributes()?, Some(self.type_specifier()?)),
            false => (Vec::new(), None),
        };
        let (faults, body) = (self.faults, self.block()?);
        let is_broken = self.faults > faults;
        Ok(Function { attributes, name, parameters, result_attributes, result, body, is_broken })
    }
}

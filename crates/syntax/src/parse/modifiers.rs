//! Qualifiers, attributes, layouts and semantics.

use super::{Parse, Parser};
use crate::ast::{Attribute, Ident, LayoutItem, Modifiers, Semantic};
use crate::token::{Kind, sym};

impl Parser<'_> {
    /// Everything that can come before a type.
    pub(super) fn modifiers(&mut self, modifiers: &mut Modifiers) -> Parse<()> {
        loop {
            if self.at(sym::OPEN_BRACKET) {
                self.attributes(&mut modifiers.attributes)?;
            } else if self.at_layout() {
                self.bump();
                modifiers.layout.append(&mut self.list(sym::CLOSE_PAREN, Self::layout_item)?);
            } else if self.slang && self.eat_word("__implicit_conversion") {
                modifiers.keywords.push(self.ident(self.previous()));
                if self.at(sym::OPEN_PAREN) {
                    self.arguments()?;
                }
            } else if self.is_modifier(self.position) {
                let keyword = self.bump();
                modifiers.keywords.push(self.ident(keyword));
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn at_layout(&self) -> bool {
        (self.glsl || self.slang) && self.at(sym::LAYOUT) && self.ahead(1).symbol == sym::OPEN_PAREN
    }

    fn layout_item(&mut self) -> Parse<LayoutItem> {
        let name = self.name()?;
        let value = if self.eat(sym::ASSIGN) { Some(self.conditional()?) } else { None };
        Ok(LayoutItem { name, value })
    }

    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Parse<()> {
        while self.at(sym::OPEN_BRACKET) {
            let outer = (self.ahead(1).symbol == sym::OPEN_BRACKET).then(|| self.bump());
            if self.glsl && outer.is_none() {
                return Err(self.fail(
                    "an attribute in GLSL has two brackets, as in `[[unroll]]`",
                    self.peek().span,
                ));
            }
            attributes.append(&mut self.list(sym::CLOSE_BRACKET, Self::attribute)?);
            if let Some(outer) = outer {
                self.close(sym::CLOSE_BRACKET, outer)?;
            }
        }
        Ok(())
    }

    fn attribute(&mut self) -> Parse<Attribute> {
        let start = self.peek().span;
        let name = self.joined_name(sym::SCOPE)?;
        // In Slang, `struct RangeAttribute` declares `[Range]`.
        let own = format!("{}Attribute", name.name.rsplit(':').next().unwrap_or_default());
        if !self.slang || self.symbols.find(&own).is_none() {
            self.attribute_names.push(name.clone());
        }
        let args = if self.at(sym::OPEN_PAREN) { self.arguments()? } else { Vec::new() };
        Ok(Attribute { name, args, span: self.since(start) })
    }

    /// Words with `separator` between them, as one name.
    pub(super) fn joined_name(&mut self, separator: crate::token::Symbol) -> Parse<Ident> {
        let (start, mut name) = (self.peek().span, String::new());
        loop {
            if self.peek().kind != Kind::Word {
                return Err(self.expected("a name"));
            }
            let word = self.bump();
            name += self.text(word);
            if !self.eat(separator) {
                return Ok(Ident { name: name.into(), span: self.since(start) });
            }
            name += self.symbols.name(separator);
        }
    }

    /// Any number of `: NAME`, `: register(...)` and `: packoffset(...)`.
    pub(super) fn semantics(&mut self, modifiers: &mut Modifiers) -> Parse<()> {
        while !self.glsl && self.eat(sym::COLON) {
            let name = self.name()?;
            let start = name.span;
            let semantic = match &*name.name {
                "register" if self.at(sym::OPEN_PAREN) => {
                    let parts = self.list(sym::CLOSE_PAREN, Self::name)?;
                    let (mut spaces, mut slots): (Vec<_>, Vec<_>) =
                        parts.into_iter().partition(|part| part.name.starts_with("space"));
                    // What comes before the slot is a profile, as in `register(ps_5_0, s0)`.
                    let span = self.since(start);
                    Semantic::Register { slot: slots.pop(), space: spaces.pop(), span }
                }
                "packoffset" => {
                    let open = self.expect(sym::OPEN_PAREN)?;
                    let register = self.name()?;
                    let component = if self.eat(sym::DOT) { Some(self.name()?) } else { None };
                    self.close(sym::CLOSE_PAREN, open)?;
                    Semantic::PackOffset { register, component, span: self.since(start) }
                }
                _ => Semantic::Name(name),
            };
            modifiers.semantics.push(semantic);
        }
        Ok(())
    }
}

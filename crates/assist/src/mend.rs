//! Adds what half-typed code lacks, so that the parser keeps the declarations in and around it.

use crate::naming::{QUALIFIERS, before_angles, is_new_name, is_one_of};
use crate::tokens::Tokens;
use shaderlens_model::symbols::Symbol;
use shaderlens_model::{Language, Span};

/// Stands for a name, a type or a value that is missing. It means nothing, so it has no type.
const HOLE: &str = "_missing";
const OPERATORS: &str = "= + - * / % < & | ^ ! ~ ? == != <= && ||";
const STARTS: &str = "let var const if for while switch loop return break continue discard fn struct \
    alias override @";

/// Text to insert, in order.
#[derive(Default)]
pub struct Mending(Vec<Insertion>);

struct Insertion {
    /// In the user's text, and in the mended one.
    at: u32,
    mended_at: u32,
    text: String,
}

struct Bracket {
    at: usize,
    semicolons: usize,
}

struct Mender<'a> {
    tokens: &'a Tokens,
    language: Language,
    open: Vec<Bracket>,
}

impl Mending {
    pub fn new(tokens: &Tokens, language: Language) -> Self {
        let mut mender = Mender { tokens, language, open: Vec::new() };
        let (mut insertions, mut added) = (Vec::new(), 0);
        for at in 0..=tokens.len() {
            let text = mender.missing_before(at);
            if !text.is_empty() {
                // The first line break ends a comment, and the last stands for a missing `;`.
                let (at, text) = (tokens.span(at).start, format!("\n{text}\n"));
                let length = text.len() as u32;
                insertions.push(Insertion { at, mended_at: at + added, text });
                added += length;
            }
        }
        Self(insertions)
    }

    pub fn apply(&self, text: &str) -> String {
        let (mut mended, mut done) = (String::new(), 0);
        for insertion in &self.0 {
            mended.extend([&text[done..insertion.at as usize], &insertion.text]);
            done = insertion.at as usize;
        }
        mended + &text[done..]
    }

    /// The offset in the mended text, ahead of what is inserted there.
    pub fn shift(&self, offset: usize) -> u32 {
        let earlier = &self.0[..self.0.partition_point(|it| (it.at as usize) < offset)];
        offset as u32 + earlier.last().map_or(0, |it| it.mended_at - it.at + it.text.len() as u32)
    }

    /// The span in the user's text. That of something inserted is empty.
    pub fn restore(&self, span: Span) -> Span {
        let restore = |offset: u32| {
            let earlier = &self.0[..self.0.partition_point(|it| it.mended_at < offset)];
            earlier.last().map_or(offset, |it| {
                it.at + (offset - it.mended_at).saturating_sub(it.text.len() as u32)
            })
        };
        Span::new(restore(span.start), restore(span.end))
    }

    pub fn restore_symbol(&self, symbol: Symbol) -> Symbol {
        Symbol { declared: symbol.declared.map(|span| self.restore(span)), ..symbol }
    }
}

impl Mender<'_> {
    fn missing_before(&mut self, at: usize) -> String {
        let (tokens, is_wgsl) = (self.tokens, self.language == Language::Wgsl);
        let (last, next) = (tokens.get(at.wrapping_sub(1)), tokens.get(at));
        let in_closed = self.open.last().is_some_and(|it| self.is_round(it) && self.is_closed(it));
        let is_break = next.is_empty() || !in_closed && self.starts_statement(at);
        let mut text = String::from(self.missing_operand(at, is_break));
        let mut lacks_end = !text.is_empty() || tokens.is_word(at.wrapping_sub(1));

        while let Some(bracket) = self.open.last().filter(|it| self.is_round(it))
            && !self.is_closed(bracket)
            && (is_break && !self.goes_on(bracket, at) || tokens.partner(bracket.at) < at)
        {
            let owner = tokens.get(bracket.at.wrapping_sub(1));
            if owner == "for" {
                text += &";".repeat(2usize.saturating_sub(bracket.semicolons));
            }
            text += if tokens.get(bracket.at) == "(" { ")" } else { "]" };
            let has_body = is_one_of("if for while switch", owner)
                || tokens.get(bracket.at.wrapping_sub(2)) == "fn";
            text += if has_body && next != "{" { "{}" } else { "" };
            lacks_end = !has_body;
            self.open.pop();
        }
        let goes_on = is_one_of(QUALIFIERS, last) || is_one_of("else do struct", last);
        if is_wgsl && next == "}" {
            text += " ";
        } else if !is_wgsl && is_break && lacks_end && !goes_on {
            text += ";";
        }
        match next {
            "" => self.open.iter().for_each(|_| text += "\n}"),
            "(" | "[" | "{" => self.open.push(Bracket { at, semicolons: 0 }),
            ";" => self.open.last_mut().into_iter().for_each(|it| it.semicolons += 1),
            _ => _ = self.open.pop_if(|it| it.at == tokens.partner(at)),
        }
        text
    }

    fn missing_operand(&self, at: usize, is_break: bool) -> &'static str {
        let (tokens, is_wgsl) = (self.tokens, self.language == Language::Wgsl);
        let Some(before) = at.checked_sub(1) else { return "" };
        let (last, next) = (tokens.get(before), tokens.get(at));
        let ends = is_break || is_one_of(") ] } ; ,", next);
        let lacks_value = match last {
            "." | "::" => !tokens.is_word(at) || tokens.starts_line(at),
            "+" | "-" if tokens.get(before.wrapping_sub(1)) == last => false,
            ">" => ends && before_angles(tokens, before).is_none(),
            "," => !is_wgsl && next == ")",
            "[" => is_wgsl && ends,
            "(" => ends && is_one_of("if while switch", tokens.get(before.wrapping_sub(1))),
            ":" | "->" => is_wgsl && (ends || next == "=" || last == "->" && next == "{"),
            _ => ends && is_one_of(OPERATORS, last),
        };
        let is_index = self.open.iter().rev().take(4).any(|it| tokens.get(it.at) == "[");
        if lacks_value {
            return if is_index && last != "." { "0" } else { HOLE };
        }
        let lacks_type = is_wgsl
            && (ends || tokens.starts_line(at) && tokens.is_word(at))
            && tokens.is_word(before)
            && is_one_of("{ ( , )", tokens.get(before.wrapping_sub(1)))
            && is_new_name(tokens, before, 0, self.language);
        if lacks_type { ": _missing" } else { "" }
    }

    fn starts_statement(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let declares = self.language != Language::Wgsl
            && tokens.is_word(at)
            && tokens.is_word(tokens.after_angles(at + 1).unwrap_or(at + 1));
        let is_attribute = tokens.get(at) == "[" && tokens.is_word(tokens.after(at));
        tokens.starts_line(at) && (declares || is_attribute || is_one_of(STARTS, tokens.get(at)))
    }

    /// Whether a line that looks like a statement is rather the next of a function's parameters.
    fn goes_on(&self, bracket: &Bracket, at: usize) -> bool {
        let tokens = self.tokens;
        at < tokens.len() && tokens.get(tokens.partner(bracket.at) + 1) == "{" && {
            let owner = bracket.at.wrapping_sub(1);
            tokens.is_word(owner.wrapping_sub(1)) && !is_one_of(STARTS, tokens.get(owner))
        }
    }

    fn is_round(&self, bracket: &Bracket) -> bool {
        self.tokens.get(bracket.at) != "{"
    }

    fn is_closed(&self, bracket: &Bracket) -> bool {
        let closer = self.tokens.partner(bracket.at);
        closer != bracket.at && self.tokens.partner(closer) == bracket.at
    }
}

//! Macro definitions and their expansion.

use super::Preprocessor;
use crate::lex::lex;
use crate::limits::{MACRO_TOKENS, TOKEN_BYTES};

use crate::token::{Kind, Symbol, Token, sym};
use shaderlens_model::limits::NESTING;
use shaderlens_model::{Diagnostic, Language, Span};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub struct Macro {
    /// `None` for a macro that is used without brackets.
    pub params: Option<Vec<Symbol>>,
    /// The last parameter takes all the remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    pub computed: Option<Computed>,
    /// `None` for a macro that the text does not define.
    pub span: Option<Span>,
    pub expanding: Cell<bool>,
}

#[derive(Clone, Copy)]
pub enum Computed {
    Line,
    File,
    Counter,
}

impl Macro {
    fn parameter(&self, token: &Token) -> Option<usize> {
        self.params.as_ref()?.iter().position(|&param| param == token.symbol)
    }

    pub fn same_as(&self, other: &Self) -> bool {
        self.params == other.params
            && self.body.iter().map(|token| token.symbol).eq(other.body.iter().map(|t| t.symbol))
    }
}

impl Preprocessor<'_> {
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_raw();
            let Some(definition) = self.definition(token.symbol) else { return token };
            token.inert |= definition.expanding.get();
            if token.inert || self.out.report.stopped {
                return token;
            }
            let definition = Rc::clone(definition);
            if let Some(computed) = definition.computed {
                return self.compute(computed, token);
            }
            let (mut call, mut args) = (token.span, Vec::new());
            if definition.params.is_some() {
                let next = self.next_raw();
                if next.symbol != sym::OPEN_PAREN {
                    self.pending.push(next);
                    return token;
                }
                let Some(read) = self.arguments(token, &definition, &mut call) else { continue };
                args = read;
            }
            self.record(token.symbol, &definition, call);
            let mut body = self.substitute(&definition, &args, call);
            if let Some(first) = body.first_mut() {
                (first.starts_line, first.after_space) = (token.starts_line, token.after_space);
            }
            definition.expanding.set(true);
            self.pending.push(Token::new(Kind::MacroEnd, token.symbol, call));
            self.pending.extend(body.into_iter().rev());
        }
    }

    /// Expands `tokens` as if nothing came after them.
    pub(super) fn expand_all(&mut self, tokens: &[Token], span: Span) -> Vec<Token> {
        if self.depth >= NESTING {
            self.out.report.stop(format!("macro calls nest more than {NESTING} deep"), span);
            return Vec::new();
        }
        self.depth += 1;
        self.isolate(tokens);
        let mut expanded = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded() {
                Token { kind: Kind::End, .. } => break,
                token => expanded.push(token),
            }
        }
        self.depth -= 1;
        expanded
    }

    /// Makes `tokens` the next to be read, with an end token after them.
    pub(super) fn isolate(&mut self, tokens: &[Token]) {
        self.pending.push(Token::end(tokens.last().map_or(0, |last| last.span.end)));
        self.pending.extend(tokens.iter().rev());
    }

    /// Counts work against the limit, and says whether to go on.
    fn spend(&mut self, tokens: usize, span: Span) -> bool {
        self.work += tokens;
        if self.work > MACRO_TOKENS {
            self.out.report.stop(format!("macros expand to more than {MACRO_TOKENS} tokens"), span);
        }
        !self.out.report.stopped
    }

    fn record(&mut self, name: Symbol, definition: &Macro, call: Span) {
        if let Some(definition) = definition.span {
            self.out.sources.expand(self.out.symbols.name(name), call, definition);
        }
    }

    fn compute(&mut self, computed: Computed, token: Token) -> Token {
        let (kind, text) = match (computed, self.file.presumed_name) {
            (Computed::Line, _) => {
                (Kind::Number, (self.line_at(token.span.start) + self.file.line_shift).to_string())
            }
            (Computed::Counter, _) => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            (Computed::File, Some(name)) => return Token { span: token.span, ..name },
            (Computed::File, None) if self.options.language == Language::Glsl => {
                (Kind::Number, "0".into())
            }
            (Computed::File, None) => {
                (Kind::Quoted, quote(self.file.name.as_deref().unwrap_or("shader")))
            }
        };
        Token { kind, symbol: self.out.symbols.intern(&text), ..token }
    }

    /// Reads up to the closing bracket, and stretches `call` over it.
    fn arguments(
        &mut self,
        name: Token,
        definition: &Macro,
        call: &mut Span,
    ) -> Option<Vec<Vec<Token>>> {
        let wanted = definition.params.as_ref().map_or(0, Vec::len);
        let (mut args, mut arg, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let mut token = self.next_raw();
            if token.kind == Kind::End || !self.spend(1, name.span) {
                self.pending.push(token);
                let name_text = self.text(name.symbol);
                self.error(format!("this call of macro `{name_text}` is never closed"), name.span);
                return None;
            }
            match token.symbol {
                sym::CLOSE_PAREN if depth == 0 => {
                    *call = call.to(token.span);
                    break;
                }
                sym::COMMA if depth == 0 && !(definition.variadic && args.len() + 1 == wanted) => {
                    args.push(std::mem::take(&mut arg));
                    continue;
                }
                sym::OPEN_PAREN => depth += 1,
                sym::CLOSE_PAREN => depth -= 1,
                symbol => token.inert |= self.definition(symbol).is_some_and(|m| m.expanding.get()),
            }
            arg.push(token);
        }
        if wanted > 0 || !args.is_empty() || !arg.is_empty() {
            args.push(arg);
        }
        if definition.variadic && args.len() + 1 == wanted {
            args.push(Vec::new());
        }
        if args.len() != wanted {
            let (name, given) = (self.text(name.symbol), args.len());
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("macro `{name}` takes {wanted} argument{plural}, not {given}");
            let error =
                Diagnostic::error(message, *call).with_note("defined here", definition.span);
            self.out.report.push(error);
            args.resize(wanted, Vec::new());
        }
        Some(args)
    }

    fn substitute(&mut self, definition: &Macro, args: &[Vec<Token>], call: Span) -> Vec<Token> {
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; args.len()];
        let mut out: Vec<Token> = Vec::with_capacity(definition.body.len());
        let mut body = definition.body.iter().peekable();
        let (mut pasting, mut left_is_empty) = (false, true);
        while let Some(token) = body.next() {
            if token.symbol == sym::PASTE {
                pasting = true;
                continue;
            }
            let start = out.len();
            let stringified = body.peek().and_then(|next| definition.parameter(next));
            let parameter = definition.parameter(token);
            if let (sym::HASH, Some(index)) = (token.symbol, stringified) {
                body.next();
                let text = quote(&self.spell(&args[index]));
                self.spend(text.len(), call);
                out.push(Token::new(Kind::Quoted, self.out.symbols.intern(&text), call));
            } else if let Some(index) = parameter {
                if pasting || body.peek().is_some_and(|next| next.symbol == sym::PASTE) {
                    out.extend(&args[index]);
                } else {
                    let arg = &args[index];
                    out.extend(&*expanded[index].get_or_insert_with(|| self.expand_all(arg, call)));
                }
            } else {
                out.push(Token { span: call, ..*token });
            }
            let weight = |token: &Token| 1 + self.text(token.symbol).len() / TOKEN_BYTES;
            let added: usize = out[start..].iter().map(weight).sum();
            if !self.spend(added + 1, call) {
                return Vec::new();
            }
            if let Some(first) = out.get_mut(start) {
                (first.starts_line, first.after_space) = (false, token.after_space);
            }
            if pasting && !left_is_empty {
                let is_rest = definition.variadic && parameter == Some(args.len() - 1);
                // `, ## __VA_ARGS__` drops the comma when there are no more arguments.
                if is_rest && out.get(start - 1).is_some_and(|left| left.symbol == sym::COMMA) {
                    out.truncate(if added == 0 { start - 1 } else { out.len() });
                } else if added > 0
                    && let Some(pasted) = self.paste(out[start - 1], out[start], call)
                {
                    out[start - 1] = pasted;
                    out.remove(start);
                }
            }
            left_is_empty = out.is_empty() || (added == 0 && (!pasting || left_is_empty));
            pasting = false;
        }
        out
    }

    fn paste(&mut self, left: Token, right: Token, call: Span) -> Option<Token> {
        let text = format!("{}{}", self.text(left.symbol), self.text(right.symbol));
        self.spend(text.len() / 4, call);
        match lex(&text, 0, &mut self.out.symbols, &mut Vec::new()).tokens[..] {
            [Token { kind, symbol, .. }, _] => {
                Some(Token { kind, symbol, span: call, inert: false, ..left })
            }
            // Shaders written for FXC paste `.` and `(` to names, and mean only to set them side by side.
            _ => None,
        }
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

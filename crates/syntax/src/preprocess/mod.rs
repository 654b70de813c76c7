//! The C preprocessor, with the directives that GLSL and Slang add.

mod condition;
mod directive;
mod expand;
mod predefined;

use crate::ast::Module;
use crate::lex::{describe_stray, lex};
use crate::token::{Kind, Symbol, Symbols, Token, sym};
use crate::{Options, Report, Sources};
use expand::Macro;
use shaderlens_model::{Language, Span};
use std::rc::Rc;

pub struct Preprocessed {
    /// Closed by an end token. `>>`, `>=` and `>>=` are split into touching single characters,
    /// since the first may close a list of generic arguments.
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// Holds what the directives say, and no declarations.
    pub module: Module,
    pub sources: Sources,
    pub report: Report,
}

pub fn preprocess(text: &str, options: &Options) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        options: *options,
        out: Preprocessed {
            tokens: Vec::new(),
            symbols: Symbols::new(),
            module: Module::default(),
            sources: Sources::default(),
            report: Report::default(),
        },
        file: OpenFile::default(),
        includers: Vec::new(),
        next_base: 0,
        included_once: Vec::new(),
        macros: Vec::new(),
        pending: Vec::new(),
        depth: 0,
        work: 0,
        counter: 0,
    };
    preprocessor.predefine();
    preprocessor.file = preprocessor.open(text.into(), None);
    preprocessor.run();
    preprocessor.out
}

struct Preprocessor<'a> {
    options: Options<'a>,
    out: Preprocessed,
    file: OpenFile,
    includers: Vec<OpenFile>,
    next_base: u32,
    included_once: Vec<String>,
    /// Indexed by symbol.
    macros: Vec<Option<Rc<Macro>>>,
    /// Tokens that come before the rest of the file, the next one last.
    pending: Vec<Token>,
    /// Macro calls inside the arguments of one another.
    depth: usize,
    /// Tokens that macros have read and written.
    work: usize,
    counter: u64,
}

#[derive(Default)]
struct OpenFile {
    name: Option<String>,
    text: Rc<str>,
    base: u32,
    tokens: Vec<Token>,
    position: usize,
    conditionals: Vec<Conditional>,
    /// Where lines start. Filled in when `__LINE__` or `#line` first needs it.
    line_starts: Vec<u32>,
    /// What `#line` adds to `__LINE__`.
    line_shift: i64,
    /// What `#line` has set `__FILE__` to.
    presumed_name: Option<Token>,
}

struct Conditional {
    span: Span,
    taken: bool,
    seen_else: bool,
}

impl Preprocessor<'_> {
    fn open(&mut self, text: Rc<str>, name: Option<String>) -> OpenFile {
        let base = self.next_base;
        self.next_base += text.len() as u32 + 1;
        let tokens = lex(&text, base, &mut self.out.symbols, &mut self.out.report.diagnostics);
        OpenFile { name, text, base, tokens, ..OpenFile::default() }
    }

    fn run(&mut self) {
        self.out.tokens.reserve(self.file.tokens.len());
        let ascii_names = self.options.language == Language::Glsl;
        loop {
            let token = self.next_expanded();
            let pieces: &[Symbol] = match (token.kind, token.symbol) {
                (Kind::End, _) => return self.out.tokens.push(token),
                (Kind::Stray, symbol) => {
                    self.error(describe_stray(self.text(symbol)), token.span);
                    continue;
                }
                (Kind::Word, symbol) if ascii_names && !self.text(symbol).is_ascii() => {
                    let letters = self.text(symbol).trim_start_matches(|c: char| c.is_ascii());
                    self.error(describe_stray(letters), token.span);
                    std::slice::from_ref(&token.symbol)
                }
                (_, sym::SHIFT_RIGHT) => &[sym::GREATER, sym::GREATER],
                (_, sym::GREATER_EQUAL) => &[sym::GREATER, sym::ASSIGN],
                (_, sym::SHIFT_RIGHT_ASSIGN) => &[sym::GREATER, sym::GREATER, sym::ASSIGN],
                _ => {
                    self.out.tokens.push(Token { after_space: true, ..token });
                    continue;
                }
            };
            for (index, &symbol) in pieces.iter().enumerate() {
                self.out.tokens.push(Token { symbol, after_space: index == 0, ..token });
            }
        }
    }

    /// The next token with directives obeyed but macros left alone.
    fn next_raw(&mut self) -> Token {
        while let Some(token) = self.pending.pop() {
            if token.kind != Kind::MacroEnd {
                return token;
            }
            if let Some(definition) = self.definition(token.symbol) {
                definition.expanding.set(false);
            }
        }
        loop {
            let token = self.file.tokens[self.file.position];
            if self.out.report.stopped {
                return Token::end(token.span.start);
            }
            if token.kind == Kind::End {
                for open in std::mem::take(&mut self.file.conditionals) {
                    self.error("this conditional has no `#endif`", open.span);
                }
                match self.includers.pop() {
                    Some(includer) => self.file = includer,
                    None => return token,
                }
            } else if token.starts_line && token.symbol == sym::HASH {
                self.directive();
            } else {
                self.file.position += 1;
                return token;
            }
        }
    }

    fn definition(&self, symbol: Symbol) -> Option<&Rc<Macro>> {
        self.macros.get(symbol.index())?.as_ref()
    }

    fn set_macro(&mut self, symbol: Symbol, definition: Option<Macro>) {
        if self.macros.len() <= symbol.index() {
            self.macros.resize(symbol.index() + 1, None);
        }
        self.macros[symbol.index()] = definition.map(Rc::new);
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.out.symbols.name(symbol)
    }

    /// The tokens as one line of text.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.after_space && !text.is_empty() {
                text.push(' ');
            }
            text += self.text(token.symbol);
        }
        text
    }

    /// The line of the open file that holds `offset`, counted from 1.
    fn line_at(&mut self, offset: u32) -> i64 {
        let OpenFile { line_starts, text, base, .. } = &mut self.file;
        if line_starts.is_empty() {
            line_starts.push(*base);
            line_starts.extend(text.match_indices('\n').map(|(at, _)| *base + at as u32 + 1));
        }
        line_starts.partition_point(|&start| start <= offset) as i64
    }

    fn error(&mut self, message: impl Into<String>, span: Span) {
        self.out.report.error(message.into(), span);
    }
}

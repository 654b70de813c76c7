//! The C preprocessor, with the directives that GLSL and Slang add.

mod condition;
mod directive;
mod expand;
mod predefined;

use crate::ast::Module;
use crate::lex::{Lexed, describe_stray, lex};
use crate::token::{Kind, Symbol, Symbols, Token, sym};
use crate::{Options, Report};
use expand::Macro;
use shaderlens_model::{Language, SourceMap, Span};
use std::collections::VecDeque;
use std::rc::Rc;

pub struct Preprocessed {
    /// Closed by an end token. `>>`, `>=` and `>>=` are split into touching single characters,
    /// since the first may close a list of generic arguments.
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// Holds what the directives say, and no declarations.
    pub module: Module,
    pub sources: SourceMap,
    pub report: Report,
}

pub fn preprocess(text: &str, options: &Options) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        options: *options,
        out: Preprocessed {
            tokens: Vec::new(),
            symbols: Symbols::new(),
            module: Module::default(),
            sources: SourceMap::new(text),
            report: Report::new(options.perseveres),
        },
        file: OpenFile::default(),
        includers: Vec::new(),

        included_once: Vec::new(),
        macros: Vec::new(),
        pending: Vec::new(),
        depth: 0,
        work: 0,
        counter: 0,
    };
    preprocessor.predefine();
    preprocessor.file = preprocessor.open(text, 0, None);
    preprocessor.run();
    preprocessor.out.module.comments.sort_by_cached_key(|comment| comment.start);
    preprocessor.out
}

struct Preprocessor<'a> {
    options: Options<'a>,
    out: Preprocessed,
    file: OpenFile,
    includers: Vec<OpenFile>,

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
    base: u32,
    /// Those that reading has not passed yet.
    comments: VecDeque<Span>,
    tokens: Vec<Token>,
    position: usize,
    conditionals: Vec<Conditional>,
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
    fn open(&mut self, text: &str, base: u32, name: Option<String>) -> OpenFile {
        let Lexed { tokens, comments } =
            lex(text, base, &mut self.out.symbols, &mut self.out.report.diagnostics);
        OpenFile { name, base, tokens, comments: comments.into(), ..OpenFile::default() }
    }

    /// Keeps the open file's comments that start before `offset`.
    fn keep_comments(&mut self, offset: u32) {
        let count = self.file.comments.partition_point(|comment| comment.start < offset);
        self.out.module.comments.extend(self.file.comments.drain(..count));
    }

    /// Drops those up to the end of the line, which speak of a directive or of skipped text.
    fn drop_comments(&mut self, offset: u32) {
        let file = self.out.sources.file_at(self.file.base);
        while self
            .file
            .comments
            .pop_front_if(|it| file.line(it.start) <= file.line(offset))
            .is_some()
        {}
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
                self.keep_comments(u32::MAX);
                match self.includers.pop() {
                    Some(includer) => self.file = includer,
                    None => return token,
                }
            } else if token.starts_line && token.symbol == sym::HASH {
                self.keep_comments(token.span.start);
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
    fn line_at(&self, offset: u32) -> i64 {
        self.out.sources.file_at(self.file.base).line(offset).into()
    }

    fn error(&mut self, message: impl Into<String>, span: Span) {
        self.out.report.error(message.into(), span);
    }
}

//! The lines that start with `#`.

use super::expand::Macro;
use super::{Conditional, Preprocessor};
use crate::GLSL_EXTENSIONS;
use crate::ast::{Extension, ExtensionBehavior, Ident, Pragma, Profile, Version};
use crate::lex::describe_stray;
use crate::limits::{INCLUDE_DEPTH, INCLUDED_BYTES, MACRO_PARAMETERS};

use crate::token::{Kind, Symbol, Token, sym};
use shaderlens_model::{Diagnostic, Language, Span};

type Outcome<T = ()> = Result<T, (String, Span)>;

impl Preprocessor<'_> {
    /// Obeys the directive at the position of the open file.
    pub(super) fn directive(&mut self) {
        let is_first = self.file.position == 0;
        let (line, span) = self.take_line();
        let [_, name, args @ ..] = &line[..] else { return };
        let word = self.out.symbols.name(name.symbol).clone();
        let glsl = self.options.language == Language::Glsl;
        let stray = line.iter().find(|token| token.kind == Kind::Stray);
        let outcome = match (&*word, stray) {
            ("if" | "ifdef" | "ifndef", _) => {
                let taken = self.holds(&word, args, span);
                self.file.conditionals.push(Conditional { span, taken, seen_else: false });
                if !taken {
                    self.skip_branches();
                }
                Ok(())
            }
            ("elif" | "else" | "endif", _) => {
                if !self.next_branch(&word, args, span) {
                    self.skip_branches();
                }
                Ok(())
            }
            ("define", _) => self.define(args, span),
            ("error", _) => Err((format!("#error {}", self.spell(args)), span)),
            ("warning", _) => {
                let message = format!("#warning {}", self.spell(args));
                self.out.report.push(Diagnostic::warning(message, span));
                Ok(())
            }
            ("pragma", _) => {
                self.pragma(args, span);
                Ok(())
            }
            (_, Some(stray)) if !self.text(stray.symbol).is_ascii() => {
                Err((describe_stray(self.text(stray.symbol)), stray.span))
            }
            ("undef", _) => self.macro_name(args, span).map(|name| self.set_macro(name, None)),
            ("include", _) => self.include(args, span),
            ("line", _) => self.line(args, span),
            ("version", _) if glsl && !is_first => {
                Err(("`#version` must come before everything but comments".into(), span))
            }
            ("version", _) if glsl => self.version(args, span),
            ("extension", _) if glsl => self.extension(args, span),
            ("version" | "extension", _) => {
                let language = self.options.language.title();
                Err((format!("`#{word}` belongs to GLSL, but this is read as {language}"), span))
            }
            ("language" | "lang", _) if self.options.language == Language::Slang => {
                self.out.module.slang_version =
                    args.last().map(|last| match self.text(last.symbol) {
                        "legacy" => 2018,
                        year => year.parse().unwrap_or(2026),
                    });
                Ok(())
            }
            _ => Err((format!("unknown preprocessor directive `#{word}`"), name.span)),
        };
        if let Err((message, span)) = outcome {
            self.error(message, span);
        }
    }

    fn take_line(&mut self) -> (Vec<Token>, Span) {
        let rest = &self.file.tokens[self.file.position..];
        let length = 1 + rest[1..].iter().take_while(|token| !token.starts_line).count();
        self.file.position += length;
        let (line, span) = (rest[..length].to_vec(), rest[0].span.to(rest[length - 1].span));
        self.drop_comments(span.end);
        (line, span)
    }

    fn holds(&mut self, directive: &str, args: &[Token], span: Span) -> bool {
        if !directive.ends_with("def") {
            return self.evaluate(args, span) != 0;
        }
        match self.macro_name(args, span) {
            Ok(name) => self.definition(name).is_some() == (directive == "ifdef"),
            Err((message, span)) => {
                self.error(message, span);
                false
            }
        }
    }

    /// Obeys `#elif`, `#else` or `#endif`, and says whether the text after it counts.
    fn next_branch(&mut self, directive: &str, args: &[Token], span: Span) -> bool {
        let Some(mut open) = self.file.conditionals.pop() else {
            self.error(format!("`#{directive}` has no `#if` before it"), span);
            return true;
        };
        if directive == "endif" {
            return true;
        }
        if open.seen_else {
            self.error(format!("`#{directive}` comes after `#else`"), span);
        }
        open.seen_else = directive == "else";
        let counts = !open.taken && (open.seen_else || self.holds(directive, args, span));
        open.taken |= counts;
        self.file.conditionals.push(open);
        counts
    }

    /// Skips text until a branch of the innermost conditional counts, or the conditional ends.
    fn skip_branches(&mut self) {
        let mut depth = 0usize;
        while let [token, next, ..] = self.file.tokens[self.file.position..] {
            if token.starts_line && token.symbol == sym::HASH && !next.starts_line {
                let word = self.out.symbols.name(next.symbol).clone();
                match &*word {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "endif" if depth > 0 => depth -= 1,
                    "elif" | "else" | "endif" if depth == 0 => {
                        let (line, span) = self.take_line();
                        if self.next_branch(&word, &line[2..], span) {
                            return;
                        }
                        continue;
                    }
                    _ => {}
                }
            }
            self.file.position += 1;
        }
    }

    fn macro_name(&self, args: &[Token], span: Span) -> Outcome<Symbol> {
        match args.first() {
            Some(name) if name.kind == Kind::Word && name.symbol != sym::DEFINED => Ok(name.symbol),
            Some(stray) if stray.kind == Kind::Stray => {
                Err((describe_stray(self.text(stray.symbol)), stray.span))
            }
            other => Err(("expected the name of a macro".into(), other.map_or(span, |t| t.span))),
        }
    }

    fn define(&mut self, args: &[Token], span: Span) -> Outcome {
        let (name, definition) = self.read_macro(args, span)?;
        let glsl = self.options.language == Language::Glsl;
        if glsl && self.text(name).starts_with("GL_") {
            return Err(("macro names that start with `GL_` are reserved".into(), args[0].span));
        }
        if let Some(earlier) = self.definition(name).filter(|earlier| !earlier.same_as(&definition))
        {
            let message = format!("macro `{}` is redefined differently", self.text(name));
            let report = if glsl { Diagnostic::error } else { Diagnostic::warning };
            let diagnostic = report(message, args[0].span).with_note("defined here", earlier.span);
            self.out.report.push(diagnostic);
        }
        self.set_macro(name, Some(definition));
        Ok(())
    }

    pub(super) fn read_macro(&self, tokens: &[Token], span: Span) -> Outcome<(Symbol, Macro)> {
        let name = self.macro_name(tokens, span)?;
        let mut definition = Macro { span: Some(tokens[0].span), ..Macro::default() };
        let mut body = &tokens[1..];
        if let [open, rest @ ..] = body
            && open.symbol == sym::OPEN_PAREN
            && !open.after_space
        {
            let close = rest.iter().position(|token| token.symbol == sym::CLOSE_PAREN);
            let close =
                close.ok_or(("these macro parameters are never closed".into(), open.span))?;
            let mut params = Vec::new();
            for param in rest[..close].split(|token| token.symbol == sym::COMMA) {
                let (symbol, variadic) = match param {
                    [] if close == 0 => break,
                    [Token { symbol: sym::ELLIPSIS, .. }] => (sym::VA_ARGS, true),
                    [Token { kind: Kind::Word, symbol, .. }] => (*symbol, false),
                    [
                        Token { kind: Kind::Word, symbol, .. },
                        Token { symbol: sym::ELLIPSIS, .. },
                    ] => (*symbol, true),
                    _ => return Err(("expected names between the commas".into(), open.span)),
                };
                let fault = if definition.variadic {
                    "`...` must be the last parameter".into()
                } else if params.contains(&symbol) {
                    format!("macro parameter `{}` appears twice", self.text(symbol))
                } else if params.len() == MACRO_PARAMETERS {
                    format!("a macro has at most {MACRO_PARAMETERS} parameters")
                } else {
                    definition.variadic = variadic;
                    params.push(symbol);
                    continue;
                };
                return Err((fault, param[0].span));
            }
            definition.params = Some(params);
            body = &rest[close + 1..];
        }
        let mut ends = body.first().into_iter().chain(body.last());
        if let Some(paste) = ends.find(|token| token.symbol == sym::PASTE) {
            return Err(("`##` needs a token on each side".into(), paste.span));
        }
        definition.body = body.to_vec();
        Ok((name, definition))
    }

    fn pragma(&mut self, args: &[Token], span: Span) {
        let words: Vec<_> = args.iter().map(|t| self.out.symbols.name(t.symbol).clone()).collect();
        match &words[..] {
            [word] if &**word == "once" => self.included_once.extend(self.file.name.clone()),
            _ => self.out.module.pragmas.push(Pragma { words, span }),
        }
    }

    fn include(&mut self, args: &[Token], span: Span) -> Outcome {
        let from_macro = args.first().is_some_and(|first| first.kind == Kind::Word);
        let args = if from_macro { self.expand_all(args, span) } else { args.to_vec() };
        let spelled = self.spell(&args);
        let between = |open, close| spelled.strip_prefix(open)?.strip_suffix(close);
        let path = between('"', '"').or(between('<', '>'));
        let path =
            path.ok_or(("expected `#include \"FILE\"` or `#include <FILE>`".into(), span))?;
        let read = match self.options.includes {
            Some(includes) => includes.read(path, self.file.name.as_deref()),
            None => Err(format!(
                "cannot include `{path}`, as there are no files here; paste its text in place of this line"
            )),
        };
        // What follows a missing file would be full of errors that are no fault of its own.
        let fault = match read {
            Err(message) => message,
            Ok(file) if self.included_once.contains(&file.name) => return Ok(()),
            Ok(_) if self.includers.len() >= INCLUDE_DEPTH => {
                format!("`#include` nests more than {INCLUDE_DEPTH} deep")
            }
            // Each file counts for at least a kilobyte, which bounds the number of reads as well.
            Ok(file)
                if self.out.sources.included_bytes() as usize
                    + file.text.len()
                    + (self.out.sources.files().len() << 10)
                    > INCLUDED_BYTES =>
            {
                format!("the included files add up to more than {} MiB", INCLUDED_BYTES >> 20)
            }
            Ok(file) => {
                let base = self.out.sources.include(file.name.clone(), &file.text, span).base;
                let opened = self.open(&file.text, base, Some(file.name));
                self.includers.push(std::mem::replace(&mut self.file, opened));
                return Ok(());
            }
        };
        self.out.report.stop(fault, span);
        Ok(())
    }

    /// Changes `__LINE__` and `__FILE__`. Diagnostics keep pointing at the text as it stands.
    fn line(&mut self, args: &[Token], span: Span) -> Outcome {
        let mut args = self.expand_all(args, span);
        if let [.., before, name] = args[..]
            && matches!(name.kind, Kind::Number | Kind::Quoted)
            && (before.kind == Kind::Number || before.symbol == sym::CLOSE_PAREN)
        {
            self.file.presumed_name = args.pop();
        }
        self.file.line_shift = match args[..] {
            [] => return Err(("expected a line number".into(), span)),
            [Token { symbol: sym::DEFAULT, .. }] => 0,
            _ => self.evaluate(&args, span).clamp(0, i32::MAX.into()) - self.line_at(span.end) - 1,
        };
        Ok(())
    }

    fn version(&mut self, args: &[Token], span: Span) -> Outcome {
        let words: Vec<&str> = args.iter().map(|token| self.text(token.symbol)).collect();
        let malformed = || ("expected a version such as `450` or `310 es`".to_owned(), span);
        let number: u32 = words.first().and_then(|word| word.parse().ok()).ok_or_else(malformed)?;
        let profile = match words[1..] {
            [] if number == 100 => Profile::Es,
            [] | ["core"] => Profile::Core,
            ["compatibility"] => Profile::Compatibility,
            ["es"] => Profile::Es,
            _ => return Err(malformed()),
        };
        self.out.module.version = Some(Version { number, profile, span });
        self.define_version(number, profile);
        Ok(())
    }

    fn extension(&mut self, args: &[Token], span: Span) -> Outcome {
        let [name, Token { symbol: sym::COLON, .. }, behavior] = args else {
            return Err(("expected `#extension NAME : enable`".into(), span));
        };
        let behavior = match self.text(behavior.symbol) {
            "require" => ExtensionBehavior::Require,
            "enable" => ExtensionBehavior::Enable,
            "warn" => ExtensionBehavior::Warn,
            "disable" => ExtensionBehavior::Disable,
            _ => {
                let message = "expected `require`, `enable`, `warn` or `disable`";
                return Err((message.into(), behavior.span));
            }
        };
        let name = Ident { name: self.out.symbols.name(name.symbol).clone(), span: name.span };
        let unsupported = format!("the extension `{}` is not supported", name.name);
        match (&*name.name, behavior) {
            ("all", ExtensionBehavior::Require | ExtensionBehavior::Enable) => {
                return Err(("`all` can only be given `warn` or `disable`".into(), span));
            }
            (known, _) if known == "all" || GLSL_EXTENSIONS.contains(&known) => {
                self.out.module.extensions.push(Extension { name, behavior });
            }
            (_, ExtensionBehavior::Require) => return Err((unsupported, name.span)),
            (_, ExtensionBehavior::Disable) => {}
            _ => self.out.report.push(Diagnostic::warning(unsupported, name.span)),
        }
        Ok(())
    }
}

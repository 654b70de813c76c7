//! Preprocessor and parser for HLSL, Slang and GLSL.

pub mod ast;
mod extensions;
mod includes;
mod lex;
pub mod limits;
mod literal;
mod parse;
mod preprocess;
mod report;

mod token;

pub use extensions::GLSL_EXTENSIONS;
pub use includes::{IncludedFile, Includes};

use report::Report;
use shaderlens_model::limits::SOURCE_BYTES;
use shaderlens_model::{Diagnostic, Language, SourceMap, Span, Stage};

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// WGSL is not a dialect of this parser, and is read as HLSL.
    pub language: Language,
    /// Sets predefined macros such as `GL_FRAGMENT_SHADER`.
    pub stage: Option<Stage>,
    /// Macros as `-D` gives them: the name, with parameters if it has any, and the replacement.
    pub defines: &'a [(String, String)],
    /// `None` where there are no files, as in the page.
    pub includes: Option<&'a dyn Includes>,
    /// Reads on past the errors that can be reported, as an editor wants.
    pub perseveres: bool,
}

/// A tree, even of text with errors: what could not be read is left out or marked as an error.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub module: ast::Module,
    /// Already traced.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

impl Parsed {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn parse(text: &str, options: &Options) -> Parsed {
    read(text, options, false)
}

/// Parses built-in shader code. It has no place in the user's text, so every span is empty.
pub fn parse_prelude(text: &str, language: Language) -> Parsed {
    read(text, &Options { language, ..Options::default() }, true)
}

/// Parses one built-in expression of HLSL. Anything else gives [`ast::ExprKind::Error`].
pub fn parse_expression(text: &str) -> ast::Expr {
    let parsed = parse_prelude(&format!("int value = ({text});"), Language::Hlsl);
    match (parsed.has_errors(), parsed.module.declarations.first().map(|first| &first.kind)) {
        (false, Some(ast::DeclKind::Variable(variable))) => variable.init.clone(),
        _ => None,
    }
    .unwrap_or(ast::Expr::new(ast::ExprKind::Error, Span::default()))
}

fn read(text: &str, options: &Options, is_prelude: bool) -> Parsed {
    if text.len() > SOURCE_BYTES {
        let message = format!("the source is larger than {} MiB", SOURCE_BYTES >> 20);
        return Parsed { diagnostics: vec![Diagnostic::error(message, None)], ..Parsed::default() };
    }
    let preprocess::Preprocessed { mut tokens, symbols, mut module, sources, mut report } =
        preprocess::preprocess(text, options);
    if is_prelude {
        tokens.iter_mut().for_each(|token| token.span = Span::default());
    }
    let tuples = module.slang_version >= Some(2026);
    let parsed = parse::file(&tokens, &symbols, &mut report, options.language, tuples);
    if !report.stopped {
        (module.declarations, module.attribute_names) = parsed;
    }
    let mut diagnostics: Vec<_> =
        report.diagnostics.into_iter().map(|d| sources.trace(d)).collect();
    diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.map(|span| span.start));
    Parsed { module, diagnostics, sources }
}

//! Text to a syntax tree. There is always a tree, whatever the errors.

pub mod ast;
mod declarations;
mod expressions;
mod lex;
mod number;
mod parser;
mod statements;

use crate::report::Report;

pub fn parse<'a>(text: &'a str, report: &mut Report) -> ast::Module<'a> {
    let (tokens, comments) = lex::tokens(text, report);
    ast::Module { comments, ..parser::Parser::new(text, tokens, report).module() }
}

//! Tells a script's lines from prose, and gathers them into blocks.

use super::{Command, Comment, Statement, parse_generated, parse_line};
use crate::{COMMANDS, Result, error, limits, near_miss, warning};
use shaderlens_model::{Diagnostic, Span};

/// More diagnostics than this are not worth reading.
const DIAGNOSTICS: usize = 50;

/// Parses the `//!` lines among `comments`. A line with an error is left out.
pub fn parse(comments: &[Comment], diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    parse_lines(&mut comments.iter().filter_map(|comment| comment.after("!")), true, diagnostics)
}

/// Parses a script that is a file of its own, where `//!` may be left out and `#` starts a comment.
pub fn parse_file(lines: &[Comment], diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let unmarked = lines.iter().map(Comment::trimmed).map(|line| line.after("//!").unwrap_or(line));
    parse_lines(&mut unmarked.filter(|line| !line.text.starts_with('#')), false, diagnostics)
}

fn parse_lines(
    lines: &mut dyn Iterator<Item = Comment>,
    allows_prose: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Statement> {
    let mut blocks = Blocks::default();
    for line in lines.map(|line| line.trimmed()) {
        let word = first_word(line.text);
        let outcome = if line.text.is_empty() || line.text.starts_with("//") {
            Ok(())
        } else if !line.alone {
            after_code(line)
        } else if commands().any(|command| command == word) {
            blocks.add(line, word)
        } else {
            Err(no_command(line, allows_prose))
        };
        if let Err(diagnostic) = outcome
            && (diagnostics.len() < DIAGNOSTICS
                || diagnostic.is_error() && diagnostics.len() < 2 * DIAGNOSTICS)
        {
            diagnostics.push(*diagnostic);
        }
    }
    while let Some((opening, _)) = blocks.open.last() {
        let unclosed = opening.as_ref().filter(|_| diagnostics.len() < 2 * DIAGNOSTICS);
        diagnostics.extend(unclosed.map(|opening| *error("this block has no `end`", opening.span)));
        blocks.close();
    }
    blocks.statements
}

fn commands() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name)
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default()
}

/// Whether a line that is not carried out was meant as a check, which must never pass unmade.
fn is_meant_as_check(line: Comment) -> bool {
    let text = line.text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (word, rest) = text.split_at(first_word(text).len());
    let parses = || {
        parse_generated(&format!("expect {}", rest.trim_start_matches(':')), line.span()).is_ok()
    };
    word.eq_ignore_ascii_case("expect") && rest.contains('=')
        || near_miss(word, ["expect", "assert", "check", "verify"]).is_some() && parses()
}

fn after_code(line: Comment) -> Result<()> {
    if is_meant_as_check(line) {
        let message = "this check would not be made; put `//! expect` on a line of its own";
        return Err(error(message, line.span()));
    }
    match parse_line(line) {
        Ok(_) => {
            let message = "a script line must stand alone on its line, so this one is ignored";
            Err(warning(message, line.span()).into())
        }
        Err(_) => Ok(()),
    }
}

/// Doxygen uses the same mark, so prose must not stop a run.
fn no_command(line: Comment, allows_prose: bool) -> Box<Diagnostic> {
    let word = first_word(line.text);
    let span =
        if word.is_empty() { line.span() } else { Span::from(line.start..line.start + word.len()) };
    let is_slip = |_: &&str| !allows_prose || word.starts_with(char::is_lowercase);
    let meant = near_miss(word, commands()).filter(is_slip);
    match meant.or_else(|| is_meant_as_check(line).then_some("expect")) {
        Some(meant) if !word.is_empty() => {
            error(format!("`{word}` is not a command; did you mean `{meant}`?"), span)
        }
        None if allows_prose => {
            warning("this line starts with no run script command, so it is ignored", span).into()
        }
        _ => error("this line starts with no run script command", span),
    }
}

#[derive(Default)]
struct Blocks {
    statements: Vec<Statement>,
    /// Each opening line, unless it had an error, and the statements before it.
    open: Vec<(Option<Statement>, Vec<Statement>)>,
}

impl Blocks {
    fn add(&mut self, line: Comment, word: &str) -> Result<()> {
        if word == "end" {
            return if self.close() {
                Ok(())
            } else {
                Err(error("this `end` closes nothing", line.span()))
            };
        }
        let parsed = parse_line(line).and_then(|statement| self.check_place(statement, word));
        if matches!(word, "for" | "frame") {
            self.open.push((parsed.clone().ok(), std::mem::take(&mut self.statements)));
            return parsed.map(drop);
        }
        self.statements.push(parsed?);
        Ok(())
    }

    fn check_place(&self, statement: Statement, word: &str) -> Result<Statement> {
        if self.open.len() >= limits::NESTING {
            return Err(error(
                format!("blocks nest past the limit of {} levels", limits::NESTING),
                statement.span,
            ));
        }
        if !self.open.is_empty()
            && !matches!(word, "let" | "set" | "run" | "swap" | "for" | "expect" | "show")
        {
            return Err(error(
                format!("`{word}` cannot be inside `for` or `frame`"),
                statement.span,
            ));
        }
        Ok(statement)
    }

    fn close(&mut self) -> bool {
        let Some((opening, outer)) = self.open.pop() else { return false };
        let inner = std::mem::replace(&mut self.statements, outer);
        if let Some(mut opening) = opening {
            if let Command::For { body, .. } | Command::Frame(body) = &mut opening.command {
                *body = inner;
            }
            self.statements.push(opening);
        }
        true
    }
}

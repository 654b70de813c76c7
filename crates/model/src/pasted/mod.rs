//! Lines that come along when a shader is pasted from a test suite, a chat or a web page.

mod fences;
mod guess;
mod title;
mod tokens;

use crate::{Diagnostic, Language, Span, Stage};
use std::borrow::Cow;
use std::ops::Range;

const BYTE_ORDER_MARK: char = '\u{feff}';
const MOST_WARNINGS: usize = 20;

/// Pasted text with everything that is not shader code blanked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pasted<'a> {
    /// As long as the original, with every line and byte offset where it was.
    pub text: Cow<'a, str>,
    /// The first line, when it is only a file path.
    pub path: Option<&'a str>,
    /// Where words were blanked that the user may have meant as code.
    pub warnings: Vec<Diagnostic>,
    /// The language that a Markdown fence names.
    tag: Option<Language>,
}

/// Blanks a byte order mark, a first line that is a file path or a title, a `SKIP:` line, and
/// Markdown fences with the prose around them.
///
/// Carriage returns stay: every reader takes them as white space.
pub fn clean(source: &str) -> Pasted<'_> {
    let mut pasted =
        Pasted { text: Cow::Borrowed(source), path: None, warnings: Vec::new(), tag: None };
    let mut skipped = Vec::new();
    let mut start = source.len() - source.trim_start_matches(BYTE_ORDER_MARK).len();
    for (index, line) in lines(source, start..source.len()).enumerate() {
        if index == 0 && is_path(line.text) {
            pasted.path = Some(line.text);
        } else if !line.text.starts_with("SKIP:") {
            break;
        }
        start = line.range().end;
    }
    skipped.push(0..start);
    if let Some(fenced) = fences::find(source, start) {
        pasted.tag = fenced.language;
        skipped.extend(fenced.fences);
        for (range, message) in fenced.skipped {
            if let Some(line) = lines(source, range.clone()).next() {
                pasted.warn(message, line);
            }
            skipped.push(range);
        }
    } else if let Some(line) = lines(source, start..source.len()).next()
        && title::is_title(line.text, &source[line.range().end..])
    {
        pasted.warn("this line was skipped as a title; start it with `//` to keep it", line);
        skipped.push(line.range());
    }
    for range in skipped.into_iter().filter(|range| !range.is_empty()) {
        let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        let blanks: String = source[range.clone()].bytes().map(blank).collect();
        pasted.text.to_mut().replace_range(range, &blanks);
    }
    pasted
}

impl Pasted<'_> {
    /// The language that the path names, or else the one that the code clearly looks like, or
    /// else the one that its fence names. It depends on the text alone.
    pub fn language(&self) -> Option<Language> {
        // Fences are often tagged with whatever language a site can colour.
        let from_code = || match (guess::language(&self.text), self.tag) {
            (Some(Language::Hlsl), Some(Language::Slang)) => self.tag,
            (guess, tag) => guess.or(tag),
        };
        self.path.and_then(Language::from_path).or_else(from_code)
    }

    /// The stage that the path names, or else the one that GLSL's built-in variables give away.
    pub fn stage(&self) -> Option<Stage> {
        self.path.and_then(Stage::from_path).or_else(|| guess::stage(&self.text))
    }

    fn warn(&mut self, message: &str, line: Line) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(Diagnostic::warning(message, Span::from(line.range())));
        }
    }
}

/// A line without the white space around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
}

impl Line<'_> {
    fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The lines in `range` that are not blank.
fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut end = range.start;
    let trimmed = source[range].split_inclusive(['\n', '\r']).map(move |line| {
        end += line.len();
        Line { text: line.trim(), start: end - line.trim_start().len() }
    });
    trimmed.filter(|line| !line.text.is_empty())
}

fn is_path(line: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "/\\._-+:~@".contains(c);
    let comment = line.starts_with("//");
    !comment && line.chars().all(plain) && Language::from_path(line).is_some()
}

/// Whether `word` is in a list with spaces between its words.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

#[cfg(test)]
mod tests;

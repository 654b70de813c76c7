//! The lines of an output, each with the source line that it comes from.

use crate::breaks::{self, DEEPEST, INDENT};
use crate::comments::Comments;
use shaderlens_model::output::LineOrigin;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::Program;

/// The longest output.
const MAX_BYTES: usize = 64 << 20;

pub struct Page<'a> {
    pub(crate) program: &'a Program,
    pub(crate) comments: Comments,
    /// Whether lines without a span are a helper's.
    pub is_helper: bool,
    text: String,
    lines: Vec<LineOrigin>,
    depth: usize,
    braces_stand_alone: bool,
    wants_gap: bool,
    /// Nothing has been written since the start or an opening brace.
    is_at_top: bool,
    /// The last line ends in a comment.
    pub(crate) is_commented: bool,
}

impl<'a> Page<'a> {
    pub(crate) fn new(program: &'a Program, braces_stand_alone: bool) -> Self {
        Self {
            program,
            comments: Comments::default(),
            is_helper: false,
            text: String::new(),
            lines: Vec::new(),
            depth: 0,
            braces_stand_alone,
            wants_gap: false,
            is_at_top: true,
            is_commented: false,
        }
    }

    /// Writes a line, or several if it is too long. With an empty span it comes from no source line.
    pub fn line(&mut self, text: &str, span: Span) {
        let (origin, indent) = (self.origin(span), self.indent());
        breaks::fill(text, indent, &mut |indent, line| self.push(indent, line, origin));
    }

    /// Writes finished text, such as a helper's or the directives, line by line.
    pub fn verbatim(&mut self, text: &str, origin: LineOrigin) {
        text.lines().for_each(|line| self.push(self.indent(), line, origin));
    }

    /// Asks for one empty line before the next, unless that is the first of a block.
    pub fn gap(&mut self) {
        self.wants_gap = true;
    }

    /// Writes `head` and an opening brace.
    pub fn open(&mut self, head: &str, span: Span) {
        if head.is_empty() {
            self.line("{", Span::default());
        } else if self.braces_stand_alone {
            self.line(head, span);
            self.line("{", Span::default());
        } else {
            self.line(&format!("{head} {{"), span);
        }
        self.indent_more();
    }

    /// Writes a closing brace and `tail`, such as a semicolon.
    pub fn close(&mut self, tail: &str, span: Span) {
        self.indent_less();
        self.line(&format!("}}{tail}"), span);
    }

    /// Closes a block and opens the next, as `else` does.
    pub fn reopen(&mut self, head: &str, span: Span) {
        if self.braces_stand_alone {
            self.close("", Span::default());
            self.open(head, span);
        } else {
            self.indent_less();
            self.open(&format!("}} {head}"), span);
        }
    }

    pub fn indent_more(&mut self) {
        (self.depth, self.is_at_top) = (self.depth + 1, true);
    }

    pub fn indent_less(&mut self) {
        (self.depth, self.wants_gap) = (self.depth.saturating_sub(1), false);
    }

    /// Where the next line goes, for [`Self::insert`].
    pub fn position(&self) -> (usize, usize) {
        (self.text.len(), self.lines.len())
    }

    /// Puts finished text and an empty line at an earlier position, for what is known to be needed
    /// only once the rest is written. Of several positions, fill the last first.
    pub fn insert(&mut self, (byte, line): (usize, usize), text: &str, origin: LineOrigin) {
        let text = text.trim_end();
        if text.is_empty() {
            return;
        }
        let mut origins = vec![origin; text.lines().count()];
        let mut whole = format!("{text}\n");
        if byte > 0 && !self.text[..byte].ends_with("\n\n") {
            origins.insert(0, LineOrigin::None);
            whole.insert(0, '\n');
        }
        if self.text[byte..].starts_with(|c| c != '\n') {
            origins.push(LineOrigin::None);
            whole.push('\n');
        }
        self.text.insert_str(byte, &whole);
        self.lines.splice(line..line, origins);
    }

    /// Adds to the last line.
    pub(crate) fn append(&mut self, text: &str) {
        self.text.pop();
        self.text.extend([text, "\n"]);
    }

    pub(crate) fn origin(&self, span: Span) -> LineOrigin {
        match self.is_helper {
            true => LineOrigin::Generated,
            false if span.end > span.start => {
                LineOrigin::Source(self.program.sources.own_line(span))
            }
            false => LineOrigin::None,
        }
    }

    fn indent(&self) -> usize {
        (self.depth * INDENT).min(DEEPEST)
    }

    fn push(&mut self, indent: usize, line: &str, origin: LineOrigin) {
        if self.text.len() > MAX_BYTES {
            return;
        }
        if std::mem::take(&mut self.wants_gap) && !self.is_at_top {
            self.text.push('\n');
            // Helpers that follow one another fold as one.
            let is_inside = origin == LineOrigin::Generated && self.lines.last() == Some(&origin);
            self.lines.push(if is_inside { origin } else { LineOrigin::None });
        }
        self.text.extend(std::iter::repeat_n(' ', if line.is_empty() { 0 } else { indent }));
        self.text.extend([line, "\n"]);
        self.lines.push(origin);
        (self.is_at_top, self.is_commented) = (false, false);
    }

    pub(crate) fn finish(self) -> Result<(String, Vec<LineOrigin>), Diagnostic> {
        if self.text.len() > MAX_BYTES {
            let message = format!("the output is over the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(message, None));
        }
        Ok((self.text, self.lines))
    }
}

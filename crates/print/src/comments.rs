//! Puts the source's comments and empty lines back, by where they stood.

use crate::Page;
use rustc_hash::FxHashSet;
use shaderlens_model::Span;

/// Lines that speak to a test runner, and of the source.
const SCRIPT_LINES: [&str; 4] = ["//!", "//TEST", "//DISABLE", "//DIAGNOSTIC_TEST"];
/// What may stand on lines of its own between a comment and the name that it describes.
const PREAMBLES: [&str; 5] = ["[", "@", "layout", "template", "__generic"];
/// How far from a name its declaration is taken to reach.
const NEAR: usize = 400;

#[derive(Default)]
pub(crate) struct Comments {
    /// The start of each comment outside a function that has been written.
    written: FxHashSet<u32>,
    /// What is left of the body that is being written.
    body: Span,
    /// The start of the source line of the last thing written.
    last_line: Option<u32>,
}

impl<'a> Page<'a> {
    /// Writes the comments that open the source, such as its licence.
    pub fn header(&mut self) {
        let (mut end, mut header, mut kept) = (0, Vec::new(), 0);
        for &comment in &self.program.comments {
            if !self.between(end, comment.start).is_some_and(is_blank) {
                break;
            }
            header.push(comment);
            end = comment.end;
            let after = self.after(end);
            let code = after.trim_start();
            if code.starts_with('#') || after[..after.len() - code.len()].matches('\n').count() > 1
            {
                kept = header.len();
            }
        }
        header[..kept].iter().for_each(|&comment| self.comment_once(comment));
        self.gap();
    }

    /// Writes the comments above a declaration outside a function or a member, given the span of its
    /// name, and an empty line if the source has one.
    pub fn lead_in(&mut self, name: Span) {
        if name.end <= name.start {
            return;
        }
        let comments = &self.program.comments;
        let before = comments.partition_point(|it| it.end <= name.start);
        let line = self.program.sources.line_start(name.start);
        let is_first = self
            .between(line, name.start)
            .is_some_and(|head| head.len() < NEAR && !head.contains([';', '{', '}']));
        if !is_first {
            return;
        }
        let (mut first, mut start) = (before, line);
        while let Some(&comment) = comments[..first].last() {
            let is_next = comment.end > start
                || self.between(comment.end, start).is_some_and(|it| {
                    it.len() < NEAR && it.lines().all(|line| is_blank(line) || is_preamble(line))
                });
            if !is_next
                || !self.starts_line(comment)
                || self.comments.written.contains(&comment.start)
            {
                break;
            }
            (first, start) = (first - 1, comment.start);
        }
        comments[first..before].iter().for_each(|&comment| self.comment_once(comment));
        self.keep_gap(name.start);
    }

    /// Adds the comment that ends the line of a declaration, given the span of its name.
    pub fn lead_out(&mut self, name: Span) {
        let is_own = |rest: &str| rest.trim_end().trim_end_matches([';', ',']).find(';').is_none();
        if let Some(comment) = self.trailing(name, &is_own)
            && self.comments.written.insert(comment.start)
        {
            self.end_with(comment);
        }
    }

    /// One line that declares something outside a function, with its comments.
    pub fn declaration(&mut self, text: &str, name: Span) {
        self.lead_in(name);
        self.line(text, name);
        self.lead_out(name);
    }

    pub(crate) fn enter_body(&mut self, body: Span) {
        self.comments.body = body;
    }

    /// Writes the comments of the body that start before `offset`.
    pub(crate) fn comments_before(&mut self, offset: u32) {
        let body = self.comments.body;
        if body.start < offset && offset <= body.end {
            self.comments.body.start = offset;
            for (comment, _) in self.program.comments_in(Span::new(body.start, offset)) {
                self.comment(comment);
            }
        }
    }

    /// Writes the comments that come before a statement, and an empty line if the source has one.
    pub(crate) fn before_statement(&mut self, span: Span) {
        let body = self.comments.body;
        if span.end > span.start && body.start <= span.start && span.start < body.end {
            self.comments_before(span.start);
            self.keep_gap(span.start);
        }
    }

    /// Adds the comment that ends the line of a statement.
    pub(crate) fn after_statement(&mut self, span: Span) {
        let is_own = |rest: &str| matches!(rest.trim(), "" | ";");
        let body = self.comments.body;
        if let Some(comment) = self.trailing(span, &is_own)
            && body.start <= comment.start
            && comment.end <= body.end
        {
            self.end_with(comment);
            self.comments_before(comment.start);
            self.comments.body.start = comment.end;
        }
    }

    fn trailing(&self, span: Span, is_own: &dyn Fn(&str) -> bool) -> Option<Span> {
        let comments = &self.program.comments;
        let &comment = comments.get(comments.partition_point(|it| it.start < span.end))?;
        let rest = self.between(span.end, comment.start).filter(|it| it.len() < NEAR)?;
        let is_one_line =
            !rest.contains('\n') && !self.program.sources.text(comment)?.contains('\n');
        (span.end > span.start && is_one_line && is_own(rest) && !self.is_commented)
            .then_some(comment)
    }

    fn end_with(&mut self, comment: Span) {
        if let Some(text) = self.portable(comment) {
            self.append(&format!(" {text}"));
            self.is_commented = true;
        }
    }

    fn comment_once(&mut self, comment: Span) {
        if self.comments.written.insert(comment.start) {
            self.comment(comment);
        }
    }

    fn comment(&mut self, comment: Span) {
        if let Some(text) = self.portable(comment) {
            self.keep_gap(comment.start);
            self.verbatim(&text, self.origin(Span::default()));
            self.is_commented = true;
        }
    }

    /// A comment that ends at the same place in every language, without the source's indent.
    fn portable(&self, comment: Span) -> Option<String> {
        let text = self.program.sources.text(comment)?;
        if SCRIPT_LINES.iter().any(|start| text.starts_with(start)) {
            return None;
        }
        let inside = text.strip_prefix("/*").and_then(|it| it.strip_suffix("*/"));
        // Only WGSL nests block comments.
        let is_block =
            inside.is_some_and(|it| !it.contains("/*") && !it.contains("*/") && !it.ends_with('/'));
        let margin = (comment.start - self.program.sources.line_start(comment.start)) as usize;
        let mut portable = String::new();
        for line in if is_block { text } else { inside.unwrap_or(text) }.lines() {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            let line = &line[indent.min(margin)..];
            if !is_block && !line.starts_with("//") {
                portable.push_str("// ");
            }
            let ends_line = |c: char| c.is_control() && c != '\t' || "\u{2028}\u{2029}".contains(c);
            portable.extend(line.chars().map(|c| if ends_line(c) { ' ' } else { c }));
            // A backslash at the end would join the next line to this one.
            portable.truncate(portable.trim_end_matches([' ', '\t', '\\']).len());
            portable.push('\n');
        }
        portable.pop();
        Some(portable)
    }

    fn keep_gap(&mut self, offset: u32) {
        let sources = &self.program.sources;
        let (mut line, base) = (sources.line_start(offset), sources.file_at(offset).base);
        if self.comments.last_line.replace(line) == Some(line) {
            return;
        }
        while line > base {
            let above = sources.line_start(line - 1);
            match self.between(above, line) {
                Some(text) if is_blank(text) => return self.gap(),
                Some(text) if is_preamble(text) => line = above,
                _ => return,
            }
        }
    }

    fn starts_line(&self, span: Span) -> bool {
        self.between(self.program.sources.line_start(span.start), span.start).is_some_and(is_blank)
    }

    fn between(&self, start: u32, end: u32) -> Option<&'a str> {
        self.program.sources.text(Span::new(start, end))
    }

    fn after(&self, offset: u32) -> &'a str {
        let file = self.program.sources.file_at(offset);
        file.text.get((offset - file.base) as usize..).unwrap_or_default()
    }
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

fn is_preamble(line: &str) -> bool {
    let line = line.trim();
    line.len() < NEAR
        && PREAMBLES.iter().any(|start| line.starts_with(start))
        && !line.contains([';', '{', '}'])
        && !line.ends_with(',')
}

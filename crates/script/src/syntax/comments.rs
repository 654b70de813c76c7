//! Finds the line comments of a shader.

use shaderlens_model::{Language, Span};

#[derive(Clone, Copy, Debug)]
pub struct Comment<'a> {
    /// What follows `//`, without trailing space.
    pub text: &'a str,
    /// Where `text` starts in the source.
    pub start: usize,
    /// Whether nothing but space comes before it on its line.
    pub alone: bool,
}

impl Comment<'_> {
    pub fn span(&self) -> Span {
        (self.start..self.start + self.text.len()).into()
    }

    /// What follows `prefix`, where the comment starts with it.
    pub fn after(&self, prefix: &str) -> Option<Self> {
        let text = self.text.strip_prefix(prefix)?;
        Some(Self { text, start: self.start + prefix.len(), ..*self })
    }

    pub fn trimmed(&self) -> Self {
        let text = self.text.trim_start();
        Self { text, start: self.start + self.text.len() - text.len(), ..*self }
    }
}

/// The `//` comments that are not inside a block comment or a string.
pub fn comments(source: &str, language: Language) -> Vec<Comment<'_>> {
    let mut found = Vec::new();
    let mut depth = 0;
    let mut line_start = 0;
    for line in source.split('\n').flat_map(|line| line.split('\r')) {
        let (bytes, mut at, mut in_string) = (line.as_bytes(), 0, false);
        // The page reads the whole source on each edit, and most lines of a shader have no slash.
        let may_matter = line.contains('/');
        while may_matter && at < bytes.len() {
            match &bytes[at..] {
                [b'\\', ..] if in_string => at += 1,
                [b'"', ..] if depth == 0 => in_string = !in_string,
                _ if in_string => {}
                [b'/', b'/', ..] if depth == 0 => {
                    let alone = line[..at].chars().all(|c| c.is_whitespace() || c == '\u{feff}');
                    found.push(Comment {
                        text: line[at + 2..].trim_end(),
                        start: line_start + at + 2,
                        alone,
                    });
                    break;
                }
                // Only WGSL's block comments nest.
                [b'/', b'*', ..] if depth == 0 || language == Language::Wgsl => {
                    (depth, at) = (depth + 1, at + 1)
                }
                [b'*', b'/', ..] if depth > 0 => (depth, at) = (depth - 1, at + 1),
                _ => {}
            }
            at += 1;
        }
        line_start += line.len() + 1;
    }
    found
}

//! The text that naga writes, as lines that know where they came from, and the steps that tidy it.

mod control_flow;
mod marks;
pub mod scan;
mod temporaries;
mod variables;

pub use marks::Marks;

use shaderlens_model::output::{LineOrigin, Output};

const INDENT: &str = "    ";

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Without its indentation.
    pub text: String,
    pub depth: usize,
    pub origin: LineOrigin,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Other,
    /// Declares one of the function's variables.
    Variable,
    /// Names a value, and has no effect.
    Value,
    /// The same, for a temporary that may as well be written where it is used.
    Temporary,
    /// Keeps a call's result in a temporary.
    Call,
    /// Left out of the output.
    Removed,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

impl Line {
    pub fn generated(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: LineOrigin::Generated, ..Self::default() }
    }

    /// The depth and the text of a line as naga wrote it.
    fn split(mut line: &str) -> (usize, &str) {
        let mut depth = 0;
        while let Some(rest) = line.strip_prefix(INDENT) {
            (depth, line) = (depth + 1, rest);
        }
        (depth, line.trim_ascii_end())
    }

    /// Whether it ends a function, a struct or another declaration at the top level.
    fn ends_item(&self) -> bool {
        self.depth == 0
            && (self.text.is_empty()
                || self.text.ends_with([';', '}'])
                || self.text.starts_with('#'))
    }
}

impl Listing {
    /// Makes function bodies read as a person would have written them.
    pub fn tidy(&mut self) {
        temporaries::inline(self);
        control_flow::tidy(self);
        variables::declare_at_first_use(self);
    }

    pub fn sweep(&mut self) {
        self.lines.retain(|line| line.role != Role::Removed);
    }

    /// Each function, struct or other declaration at the top level.
    pub fn items_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut [Line]> {
        self.lines.split_inclusive_mut(Line::ends_item)
    }

    pub fn into_output(mut self, line_map: bool) -> Output {
        self.sweep();
        let mut output = Output::default();
        output.text.reserve(self.lines.iter().map(|it| it.text.len() + 4 * it.depth + 1).sum());
        let mut gap = false;
        for line in self.lines {
            if line.text.is_empty() {
                gap = !output.text.is_empty() && !output.text.ends_with("{\n");
                continue;
            }
            if std::mem::take(&mut gap) {
                output.text.push('\n');
                output.lines.extend(line_map.then_some(LineOrigin::None));
            }
            output.text.extend(std::iter::repeat_n(INDENT, line.depth));
            output.text.push_str(&line.text);
            output.text.push('\n');
            output.lines.extend(line_map.then_some(line.origin));
        }
        output
    }
}

/// For each line that opens a block, the line that closes it. For any other, the line itself.
fn block_ends(lines: &[Line]) -> Vec<usize> {
    let mut ends: Vec<_> = (0..lines.len()).collect();
    let mut open = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.text.starts_with('}')
            && let Some(opener) = open.pop()
        {
            ends[opener] = index;
        }
        if line.text.ends_with('{') {
            open.push(index);
        }
    }
    ends
}

#[cfg(test)]
pub fn listing(text: &str) -> Listing {
    let line = |(depth, text)| Line { depth, ..Line::generated(text) };
    Listing { lines: text.lines().map(Line::split).map(line).collect() }
}

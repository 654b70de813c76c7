//! Breaks a long line at the marks that `Code` leaves in it, outer groups first.

/// These two enclose a group: a list, or a chain of operators.
pub const OPEN: char = '\u{1}';
pub const CLOSE: char = '\u{2}';
/// A space or a new line.
pub const SPACE: char = '\u{3}';
/// Nothing or a new line.
pub const SOFT: char = '\u{4}';

pub const WIDTH: usize = 120;
pub const INDENT: usize = 4;
/// Deeper code is indented no further, so that the text grows no faster than the source.
pub const DEEPEST: usize = 20 * INDENT;

/// Calls `emit` with the indent and the text of each line.
pub fn fill(text: &str, indent: usize, emit: &mut dyn FnMut(usize, &str)) {
    let (mut line, mut line_indent) = (String::with_capacity(WIDTH), indent);
    // For each open group, the indent of the line on which it began.
    let mut groups = Vec::new();
    let may_break = indent + text.len() > WIDTH;
    for (at, c) in text.char_indices() {
        match c {
            OPEN => groups.push(line_indent),
            CLOSE => drop(groups.pop()),
            SPACE | SOFT => {
                let next_indent = (groups.last().unwrap_or(&indent) + INDENT).min(DEEPEST);
                let column = line_indent + line.len() + usize::from(c == SPACE);
                if may_break && breaks(&text[at + 1..], c, column, next_indent) {
                    emit(line_indent, line.trim_end());
                    line.clear();
                    line_indent = next_indent;
                } else if c == SPACE {
                    line.push(' ');
                }
            }
            _ => line.push(c),
        }
    }
    emit(line_indent, &line);
}

fn breaks(rest: &str, mark: char, column: usize, next_indent: usize) -> bool {
    let (head, whole) = measure(rest);
    if column + whole <= WIDTH || column <= next_indent {
        return false;
    }
    // A first argument that has to be broken anyway starts where it is.
    mark == SPACE || next_indent + whole <= WIDTH || column + head > WIDTH
}

/// The width up to the next mark, and up to the next that is not in a group of its own.
fn measure(rest: &str) -> (usize, usize) {
    let (mut width, mut depth, mut head) = (0, 0i32, None);
    let mut outermost = 0;
    for c in rest.chars().take(8 * WIDTH) {
        match c {
            OPEN => depth += 1,
            CLOSE => {
                depth -= 1;
                outermost = outermost.min(depth);
            }
            SPACE | SOFT if depth <= outermost || outermost < 0 => break,
            SPACE | SOFT => {
                head.get_or_insert(width);
                width += usize::from(c == SPACE);
            }
            _ if width > WIDTH => break,
            _ => width += c.len_utf8(),
        }
    }
    (head.unwrap_or(width), width)
}

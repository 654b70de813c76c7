//! Brings back `for`, `while` and `else if`, and drops parentheses that surround everything.

use super::{Line, Listing, Role, block_ends, scan};

pub fn tidy(listing: &mut Listing) {
    listing.lines.iter_mut().filter(|line| line.depth > 0).for_each(drop_outer_parentheses);
    for index in 0..listing.lines.len() {
        invert_empty_if(&mut listing.lines[index..]);
    }
    listing.sweep();
    for index in 1..listing.lines.len() {
        restore_loop(&mut listing.lines, index);
    }
    listing.sweep();
    join_else_if(&mut listing.lines);
    listing.sweep();
}

fn condition(text: &str) -> Option<&str> {
    text.strip_prefix("if ")?.strip_suffix(" {").map(scan::unwrapped)
}

fn drop_outer_parentheses(line: &mut Line) {
    if let Some(condition) = condition(&line.text) {
        line.text = ["if (", condition, ") {"].concat();
    } else if let Some(statement) =
        line.text.strip_suffix(");").map(|rest| &line.text[..=rest.len()])
    {
        let value =
            statement.strip_prefix("return ").or_else(|| Some(scan::assignment(statement)?.1));
        if let Some(value) = value.filter(|value| value.starts_with('(')) {
            let head = &statement[..statement.len() - value.len()];
            line.text = [head, scan::unwrapped(value), ";"].concat();
        }
    }
}

fn negated(condition: &str) -> String {
    match condition.strip_prefix('!').filter(|rest| scan::is_operand(rest)) {
        Some(operand) => scan::unwrapped(operand).to_owned(),
        None => format!("!({condition})"),
    }
}

fn invert_empty_if(lines: &mut [Line]) {
    if let [first, second, ..] = lines
        && second.text == "} else {"
        && let Some(condition) = condition(&first.text)
    {
        first.text = format!("if ({}) {{", negated(condition));
        second.role = Role::Removed;
    }
}

/// naga writes a loop's step at the top, behind a flag that skips it the first time.
fn restore_loop(lines: &mut [Line], at: usize) {
    let is_wgsl = lines[at].text == "loop {";
    if lines[at].text != "while(true) {" && !is_wgsl {
        return;
    }
    let text = |index: usize| lines.get(index).map_or("", |line| line.text.as_str());
    let flag = text(at - 1).strip_prefix("bool ").and_then(|rest| rest.strip_suffix(" = true;"));
    let step = flag.filter(|flag| flag.starts_with("loop_init")).and_then(|flag| {
        let is_gate = condition(text(at + 1)) == Some(&format!("!{flag}"))
            && text(at + 3) == "}"
            && text(at + 4) == format!("{flag} = false;");
        let step = text(at + 2).strip_suffix(';')?;
        (is_gate && !scan::assignment(step)?.0.contains(' ')).then_some(step)
    });
    let test_at = if step.is_some() { at + 5 } else { at + 1 };
    let has_test = text(test_at + 1) == "break;" && text(test_at + 2) == "}";
    let test = condition(text(test_at)).filter(|_| has_test).map(negated);
    let end = if test.is_some() { test_at + 3 } else { test_at };

    let (start, header) = match (step, test) {
        // A `while` can have no `continuing` block.
        (None, _) if is_wgsl => return,
        (None, None) => (at, "while (true) {".to_owned()),
        (None, Some(test)) => (at, format!("while ({test}) {{")),
        (Some(step), test) => {
            let counter = step.split_inclusive(" = ").next().unwrap_or(step);
            let before = at
                .checked_sub(2)
                .filter(|&it| text(it).starts_with(counter) && lines[it].role != Role::Removed);
            let init = before.map_or(";", text);
            let test = test.map_or(String::new(), |test| format!(" {test}"));
            (before.unwrap_or(at - 1), format!("for ({init}{test}; {step}) {{"))
        }
    };
    (start..end).filter(|&index| index != at).for_each(|index| lines[index].role = Role::Removed);
    lines[at].text = header;
}

fn join_else_if(lines: &mut [Line]) {
    let ends = block_ends(lines);
    // For each `if`, the brace that closes its last branch.
    let mut chain_ends = ends.clone();
    for index in (0..lines.len()).rev() {
        if ends[index] != index && lines[ends[index]].text == "} else {" {
            chain_ends[index] = ends[ends[index]];
        }
    }
    // The closing brace of each `else` that was joined and is still open.
    let mut joined: Vec<usize> = Vec::new();
    for index in 0..lines.len() {
        if joined.last() == Some(&index) {
            joined.pop();
            lines[index].role = Role::Removed;
        }
        lines[index].depth = lines[index].depth.saturating_sub(joined.len());
        if lines[index].text == "} else {"
            && lines.get(index + 1).is_some_and(|next| condition(&next.text).is_some())
            && chain_ends[index + 1] + 1 == ends[index]
        {
            lines[index].role = Role::Removed;
            lines[index + 1].text.insert_str(0, "} else ");
            joined.push(ends[index]);
        }
    }
}

#[cfg(test)]
mod tests {
    fn run(text: &str) -> String {
        let mut listing = crate::msl::text::listing(text);
        super::tidy(&mut listing);
        listing.into_output(false).text
    }

    #[test]
    fn a_gated_loop_becomes_a_for() {
        let before = "{
    i = 0;
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            i = (i + 1);
        }
        loop_init = false;
        if ((i < 4)) {
        } else {
            break;
        }
        f();
    }
}";
        assert_eq!(run(before), "{\n    for (i = 0; i < 4; i = i + 1) {\n        f();\n    }\n}\n");
    }

    #[test]
    fn an_else_joins_an_if_only_when_that_is_all_of_it() {
        let nested = |rest| {
            format!(
                "if (a) {{\n    f();\n}} else {{\n    if (b) {{\n        g();\n    }}\n{rest}}}\n"
            )
        };
        assert_eq!(run(&nested("")), "if (a) {\n    f();\n} else if (b) {\n    g();\n}\n");
        assert_eq!(run(&nested("    h();\n")), nested("    h();\n"));
    }
}

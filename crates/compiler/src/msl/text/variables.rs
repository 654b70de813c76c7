//! naga declares all of a function's variables at its top. Each moves down to its first assignment,
//! or into its `for`, where every use is in reach from there.

use super::{Line, Listing, Role, block_ends, scan};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::output::LineOrigin;

pub fn declare_at_first_use(listing: &mut Listing) {
    listing.items_mut().for_each(move_declarations);
    listing.sweep();
}

struct Uses {
    declaration: usize,
    first: usize,
    last: usize,
}

fn move_declarations(lines: &mut [Line]) {
    let declarations = lines.iter().enumerate().filter(|(_, line)| line.role == Role::Variable);
    let declared = declarations.filter_map(|(declaration, line)| {
        Some((
            scan::declared_name(&line.text)?.to_owned(),
            Uses { declaration, first: usize::MAX, last: 0 },
        ))
    });
    let mut variables: FxHashMap<_, _> = declared.collect();
    if variables.is_empty() {
        return;
    }
    let ends = block_ends(lines);
    // The end of the block that each line is in.
    let mut scope_ends = Vec::with_capacity(lines.len());
    let mut open: Vec<usize> = Vec::new();
    let mut continuing = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.text == "continuing {" {
            continuing = index;
        }
        open.pop_if(|end| *end == index);
        scope_ends.push(open.last().copied().unwrap_or(index));
        open.extend((ends[index] > index).then_some(ends[index]));
        if line.role == Role::Variable {
            continue;
        }
        for name in scan::names(&line.text) {
            if let Some(uses) = variables.get_mut(name) {
                // In WGSL, no `continue` may skip a declaration that `continuing` uses.
                let last = if uses.first < continuing { usize::MAX } else { index };
                (uses.first, uses.last) = (uses.first.min(index), last);
            }
        }
    }

    let mut variables: Vec<_> =
        variables.into_iter().filter(|(_, uses)| uses.first < lines.len()).collect();
    variables.sort_by_cached_key(|(_, uses)| uses.declaration);
    let source_line = |line: &Line| match line.origin {
        LineOrigin::Source(number) => Some(number),
        _ => None,
    };
    let linked: FxHashSet<_> =
        lines.iter().filter(|line| line.role != Role::Variable).filter_map(source_line).collect();
    for (name, Uses { declaration, first, last }) in variables {
        // A declaration that has a line to itself in the source keeps its partner here.
        if source_line(&lines[declaration]).is_some_and(|number| !linked.contains(&number)) {
            continue;
        }
        let whole = lines[declaration].text.trim_end_matches(';');
        let head = scan::assignment(whole).map_or(whole, |(head, _)| head);
        let text = &lines[first].text;
        let (keyword, statement, end) = match text.strip_prefix("for (") {
            Some(statement) => ("for (", statement, ends[first]),
            None => ("", text.as_str(), scope_ends[first]),
        };
        let value = statement.strip_prefix(name.as_str()).filter(|rest| rest.starts_with(" = "));
        let reads_itself = |value: &str| {
            scan::names(value.split(';').next().unwrap_or(value)).any(|it| it == name)
        };
        let moved = match value {
            _ if last >= end => continue,
            Some(value) if !reads_itself(value) => format!("{keyword}{head}{value}"),
            // Outside any other loop, the initializer is still in force here.
            None if statement.starts_with(';')
                && lines[first].depth == 1
                && statement.contains(&format!("; {name} = ")) =>
            {
                format!("{keyword}{whole}{statement}")
            }
            _ => continue,
        };
        lines[first].text = moved;
        lines[declaration].role = Role::Removed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(body: &str) -> String {
        let mut listing =
            crate::msl::text::listing(&format!("void f() {{\n    int a = 0;\n{body}\n}}"));
        listing.lines[1].role = Role::Variable;
        declare_at_first_use(&mut listing);
        listing.lines[1..].iter().map(|line| &*line.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_variable_is_declared_where_it_is_first_assigned() {
        assert_eq!(run("    g();\n    a = 1;\n    h(a);"), "g(); int a = 1; h(a); }");
        assert_eq!(
            run("    for (; a < 4; a = a + 1) {\n    }"),
            "for (int a = 0; a < 4; a = a + 1) { } }"
        );
    }

    #[test]
    fn it_stays_when_its_first_value_may_be_read() {
        assert!(run("    a = a + 1;").starts_with("int a = 0;"));
        assert!(run("    if (c) {\n        a = 1;\n    }\n    h(a);").starts_with("int a = 0;"));
    }
}

//! naga keeps every load in a temporary such as `_e12`. One that is used once, with no effect in
//! between, is written where it is used.

use super::{Line, Listing, Role, scan};
use rustc_hash::FxHashMap;

pub fn inline(listing: &mut Listing) {
    listing.items_mut().for_each(inline_in_function);
    listing.sweep();
}

fn inline_in_function(lines: &mut [Line]) {
    let mut mentions: FxHashMap<u32, u32> = FxHashMap::default();
    // Of every mention in order: its line, its place there, and its temporary.
    let mut places = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for (range, temporary) in scan::temporaries(&line.text) {
            *mentions.entry(temporary).or_default() += 1;
            places.push((index, range, temporary));
        }
    }
    if places.is_empty() {
        return;
    }
    let (mut places, mut inlined) = (places.into_iter().peekable(), String::new());
    // The line of each temporary that may still move down, and where its value starts.
    let mut movable: FxHashMap<u32, (usize, usize)> = FxHashMap::default();
    for index in 0..lines.len() {
        let (earlier, rest) = lines.split_at_mut(index);
        let line = &mut rest[0];
        let (mut has_mentions, mut copied) = (false, 0);
        while let Some((_, range, temporary)) = places.next_if(|place| place.0 == index) {
            has_mentions = true;
            if !line.text[..range.start].ends_with('.')
                && let Some((declaration, start)) = movable.remove(&temporary)
            {
                let Line { text, role, .. } = &mut earlier[declaration];
                *role = Role::Removed;
                inlined.push_str(&line.text[copied..range.start]);
                inlined.push_str(&text[start..text.len() - 1]);
                copied = range.end;
            }
        }
        if copied > 0 {
            line.text.replace_range(..copied, &inlined);
            inlined.clear();
        }
        if let Some(call) = earlier.last_mut().filter(|previous| previous.role == Role::Call) {
            inline_call(call, line, &mentions);
        }
        if line.role == Role::Temporary
            && has_mentions
            && let Some((temporary, value)) = definition(&line.text)
            && mentions[&temporary] == 2
        {
            movable.insert(temporary, (index, line.text.len() - 1 - value.len()));
        } else if !movable.is_empty()
            && (!matches!(line.role, Role::Temporary | Role::Value)
                || line.text.contains("Interlocked"))
        {
            movable = FxHashMap::default();
        }
    }
}

/// A call may move only into a statement that does nothing before it.
fn inline_call(call: &mut Line, next: &mut Line, mentions: &FxHashMap<u32, u32>) -> Option<()> {
    let (temporary, value) = definition(&call.text)?;
    let head = next.text.strip_suffix(&format!("_e{temporary};"))?;
    let is_plain = |target: &str| !target.contains(['[', '(']);
    if mentions[&temporary] == 2
        && (head == "return " || head.strip_suffix(" = ").is_some_and(is_plain))
    {
        next.text = format!("{head}{value};");
        next.role = Role::Other;
        call.role = Role::Removed;
    }
    Some(())
}

/// The temporary that a line declares, and its value, if that can stand anywhere.
fn definition(text: &str) -> Option<(u32, &str)> {
    let (head, value) = scan::assignment(text.strip_suffix(';')?)?;
    let temporary = scan::temporary(scan::name_in(head)?)?;
    // Metal unpacks a `packed_float3` by assigning it.
    let unpacks = head.starts_with("metal::") && head.contains("3 ");
    (head.contains(' ') && !head.contains(';') && !unpacks && scan::is_operand(value))
        .then_some((temporary, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(body: &[&str]) -> String {
        let mut listing =
            crate::msl::text::listing(&format!("void f() {{\n    {}\n}}", body.join("\n    ")));
        for line in listing.lines.iter_mut().filter(|line| line.text.starts_with("int ")) {
            line.role = Role::Temporary;
        }
        inline(&mut listing);
        listing.lines[1..listing.lines.len() - 1]
            .iter()
            .map(|line| &*line.text)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn loads_used_once_are_written_in_place() {
        assert_eq!(
            run(&["int _e1 = i;", "int _e2 = a[_e1];", "b = (_e2 + 1);"]),
            "b = (a[i] + 1);"
        );
    }

    #[test]
    fn a_load_never_moves_past_a_store_and_is_never_repeated() {
        for body in
            [["int _e1 = i;", "i = 0;", "b = _e1;"], ["int _e1 = i;", "a = _e1;", "b = _e1;"]]
        {
            assert_eq!(run(&body), body.join(" "));
        }
    }
}

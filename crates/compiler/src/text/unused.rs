//! Leaves out generated functions and structs that nothing uses. HLSL and GLSL declare before use.

use super::{Line, Listing, Role, scan};
use rustc_hash::FxHashSet;
use shaderlens_model::output::LineOrigin;

pub fn remove(listing: &mut Listing) {
    let mut unused: FxHashSet<String> =
        listing.items_mut().filter_map(|item| helper_name(item).map(str::to_owned)).collect();
    for item in listing.items_mut().rev() {
        if unused.is_empty() {
            break;
        }
        if helper_name(item).is_some_and(|name| unused.contains(name)) {
            item.iter_mut().for_each(|line| line.role = Role::Removed);
            continue;
        }
        for word in item.iter().flat_map(|line| scan::words(&line.text)) {
            unused.remove(word);
        }
    }
    listing.sweep();
}

fn helper_name(item: &[Line]) -> Option<&str> {
    if item.iter().any(|line| line.origin != LineOrigin::Generated) {
        return None;
    }
    let first = &item.first()?.text;
    if first.starts_with("struct ") || first.starts_with("typedef ") {
        return scan::declared_name(first);
    }
    let is_function = item.len() > 1 && item.last()?.text == "}";
    scan::words(first.split_once('(')?.0).last().filter(|_| is_function)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_goes_with_the_helpers_that_only_it_uses() {
        let text = "struct R {\n    int a;\n};\nR dead() {\n}\nint live() {\n}\nvoid main() {\n    live();\n}\n";
        let mut listing = crate::text::listing(text);
        listing.lines[7].origin = LineOrigin::Source(1);
        remove(&mut listing);
        assert_eq!(listing.into_output(false).text, text[text.find("int live").unwrap()..]);
    }
}

//! Drops what naga writes to be on the safe side where it plainly changes nothing.

use crate::text::{Listing, Role, scan};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::output::LineOrigin;

pub fn remove(listing: &mut Listing) {
    remove_unused_padding(listing);
    write_zeros_in_place(listing);
    initialize_with_braces(listing);
    for line in
        listing.lines.iter_mut().filter(|line| line.depth > 0 && line.text.contains("asuint("))
    {
        line.text =
            scan::replace_calls(&line.text, &mut |name, arguments| match (name, arguments) {
                ("asuint", [argument]) => without_cast(scan::unwrapped(argument)),
                _ => None,
            });
    }
    listing.sweep();
}

/// `asuint` of something that is, or only just was, unsigned.
fn without_cast(argument: &str) -> Option<String> {
    let operand_of = |call: &str| {
        let inner = argument.strip_prefix(call)?;
        (scan::find_outside_brackets(inner, 0, &[]) + 1 == inner.len())
            .then(|| &inner[..inner.len() - 1])
    };
    let is_number = |text: &&str| text.parse::<u32>().is_ok();
    if let Some(number) = operand_of("int(").or(argument.strip_suffix('u')).filter(is_number) {
        return Some(format!("{number}u"));
    }
    if let Some(unsigned) = operand_of("asint(").filter(|it| it.starts_with("asuint(")) {
        return Some(format!("({unsigned})"));
    }
    let (buffer, call) = argument.split_once(".Load")?;
    let is_word_load = scan::is_operand(argument)
        && !buffer.contains('(')
        && call.trim_start_matches(['2', '3', '4']).starts_with('(');
    Some(if is_word_load && !call.contains("int") && argument.ends_with(')') {
        argument.to_owned()
    } else {
        format!("asuint({argument})")
    })
}

/// `ZeroValuefloat2()` is `(float2)0`.
fn write_zeros_in_place(listing: &mut Listing) {
    let mut zeros = FxHashMap::default();
    for item in listing.items_mut() {
        if let [head, body, _] = item
            && head.origin == LineOrigin::Generated
            && let Some(name) =
                scan::words(&head.text).nth(1).filter(|it| it.starts_with("ZeroValue"))
            && let Some(zero) =
                body.text.strip_prefix("return ").and_then(|it| it.strip_suffix(';'))
            && !zero.contains('[')
        {
            zeros.insert(name.to_owned(), format!("({zero})"));
        } else if !zeros.is_empty() {
            for line in item.iter_mut().filter(|line| line.text.contains("ZeroValue")) {
                line.text =
                    scan::replace_calls(&line.text, &mut |name, _| zeros.get(name).cloned());
            }
        }
    }
}

/// A global's initializer needs no constructor function, unless a struct in it has padding to skip.
fn initialize_with_braces(listing: &mut Listing) {
    let mut padded = FxHashSet::default();
    for item in listing.items_mut() {
        if item.iter().any(|line| line.role != Role::Removed && is_padding(&line.text)) {
            padded
                .extend(scan::declared_name(&item[0].text).map(|name| format!("Construct{name}")));
        } else if let [line] = item
            && line.text.starts_with("static ")
            && line.text.contains("Construct")
            && !scan::words(&line.text).any(|word| padded.contains(word))
        {
            line.text = scan::replace_calls(&line.text, &mut |name, arguments| {
                name.starts_with("Construct").then(|| format!("{{ {} }}", arguments.join(", ")))
            });
        }
    }
}

fn is_padding(text: &str) -> bool {
    let numbers = text.strip_prefix("int _pad").or(text.strip_prefix("int _end_pad_"));
    let numbers = numbers.and_then(|it| it.strip_suffix(';')).filter(|it| !it.ends_with('_'));
    numbers.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_'))
}

/// Only a constant buffer depends on where a struct's members lie.
fn remove_unused_padding(listing: &mut Listing) {
    let mut laid_out: FxHashSet<String> = FxHashSet::default();
    for item in listing.items_mut().rev() {
        let first = &item[0].text;
        let name = scan::declared_name(first).filter(|_| first.starts_with("struct "));
        let is_buffer = first.starts_with("cbuffer ") || first.starts_with("ConstantBuffer<");
        if is_buffer || name.is_some_and(|name| laid_out.contains(name)) {
            laid_out
                .extend(item.iter().flat_map(|line| scan::words(&line.text)).map(str::to_owned));
        } else if name.is_some() {
            item.iter_mut()
                .filter(|line| is_padding(&line.text))
                .for_each(|line| line.role = Role::Removed);
        }
    }
}

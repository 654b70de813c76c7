//! Mends naga's helper functions and zero values where DXC or slangc would refuse them.

use crate::text::{Line, Listing, Role, scan};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn repair(listing: &mut Listing) {
    remove_repeats(listing);
    split_floats_by_bits(listing);
    zero_constants_in_place(listing);
    listing.sweep();
    name_nested_arrays(listing);
}

/// naga writes a query for each format of storage texture, and many formats have one type.
fn remove_repeats(listing: &mut Listing) {
    let mut heads = FxHashSet::default();
    for item in listing.items_mut() {
        let is_query = scan::words(&item[0].text).nth(1).is_some_and(|it| it.starts_with("NagaRW"));
        if is_query && item.len() > 1 && !heads.insert(item[0].text.clone()) {
            item.iter_mut().for_each(|line| line.role = Role::Removed);
        }
    }
}

/// The exponent of `frexp` is a float for DXC and an integer for slangc, so neither is called.
fn split_floats_by_bits(listing: &mut Listing) {
    for item in listing.items_mut() {
        let [head, first, _, fraction, exponent, _, _] = item else { continue };
        let Some((_, ty)) = head.text.split_once(" naga_frexp(") else { continue };
        let Some(size) = ["float", "half"].iter().find_map(|it| ty.strip_prefix(it)) else {
            continue;
        };
        let size = size.trim_end_matches(" arg) {");
        let ty = ty.trim_end_matches(" arg) {");
        first.text = format!(
            "uint{size} bits = asuint(float{size}(arg)), normal = min(bits & 0x7f800000u, 1u);"
        );
        fraction.text =
            format!("result.fract = {ty}(asfloat((bits & 0x807fffffu) | (0x3f000000u * normal)));");
        exponent.text =
            format!("result.exp_ = int{size}((((bits >> 23) & 255u) - 126u) * normal);");
    }
}

/// For slangc, a call does not give a constant.
fn zero_constants_in_place(listing: &mut Listing) {
    let mut zeros = FxHashMap::default();
    for item in listing.items_mut() {
        match item {
            [head, body, _] if head.text.starts_with("ret_ZeroValue") => {
                let zero = body.text.strip_prefix("return ").and_then(|it| it.strip_suffix(';'));
                let name = scan::words(&head.text).nth(1);
                zeros.extend(name.map(str::to_owned).zip(zero.map(str::to_owned)));
            }
            [line] if line.text.starts_with("static const ") && line.text.contains("ZeroValue") => {
                line.text =
                    scan::replace_calls(&line.text, &mut |name, _| zeros.get(name).cloned());
            }
            _ => {}
        }
    }
}

/// slangc takes the lengths in `(int[2][3])0` in the wrong order, but not those of a `typedef`.
fn name_nested_arrays(listing: &mut Listing) {
    let (mut declared, mut lines) = (FxHashSet::default(), Vec::new());
    if !listing.lines.iter().any(|line| line.text.contains("])0")) {
        return;
    }
    for item in listing.items_mut() {
        for line in item.iter_mut() {
            let (mut text, mut rest) = (String::new(), line.text.as_str());
            while let Some(end) = rest.find("])0") {
                let start = rest[..end].rfind('(').map_or(0, |at| at + 1);
                let ty = &rest[start..=end];
                text += &rest[..start];
                match ty.find('[').filter(|_| ty.contains("][") && !text.contains('"')) {
                    Some(bracket) => {
                        let (element, lengths) = ty.split_at(bracket);
                        let name = format!("naga_{element}{}", lengths.replace('[', "_"));
                        let name = name.replace(']', "");
                        if declared.insert(name.clone()) {
                            lines.push(Line::generated(format!(
                                "typedef {element} {name}{lengths};"
                            )));
                        }
                        text += &name;
                    }
                    None => text += ty,
                }
                rest = &rest[end + 1..];
            }
            line.text = text + rest;
        }
        lines.extend(item.iter_mut().map(std::mem::take));
    }
    listing.lines = lines;
}

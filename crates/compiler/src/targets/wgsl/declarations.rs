//! Puts back what naga's WGSL writer leaves out: overrides in sizes, `@size`, and directives.

use crate::Consumer;
use crate::passes::layout::NaturalLayout;
use crate::text::{Line, Listing, scan};
use naga::{ArraySize, Expression, Handle, Module, Override, TypeInner};
use shaderlens_ir::passes::retype;
use std::num::NonZeroU32;

/// Stands for an override while naga writes. Constant indices are checked against it.
const HIDDEN_LENGTH: NonZeroU32 = NonZeroU32::new(1 << 14).unwrap();

/// naga can write only literals and names outside functions.
pub fn can_keep_overrides(module: &Module) -> bool {
    let is_plain = |expression: &Expression| {
        expression.needs_pre_emit()
            || matches!(expression, Expression::Compose { .. } | Expression::Splat { .. })
    };
    let sizes = module.entry_points.iter().filter_map(|entry| entry.workgroup_size_overrides);
    let mut sizes = sizes.flatten().flatten().map(|size| &module.global_expressions[size]);
    module.overrides.is_empty()
        || module.overrides.iter().all(|(_, constant)| constant.name.is_some())
            && module.global_expressions.iter().all(|(_, expression)| is_plain(expression))
            && sizes.all(|size| matches!(size, Expression::Override(_)))
}

/// Gives arrays sized by an override a fixed length, and returns each global's override.
pub fn hide_override_lengths(module: &mut Module) -> Vec<Option<Handle<Override>>> {
    let length = |(_, global): (_, &naga::GlobalVariable)| match module.types[global.ty].inner {
        TypeInner::Array { size: ArraySize::Pending(length), .. } => Some(length),
        _ => None,
    };
    let lengths: Vec<_> = module.global_variables.iter().map(length).collect();
    if lengths.iter().any(Option::is_some) {
        retype(module, &mut |_, ty| {
            if let TypeInner::Array { size: size @ ArraySize::Pending(_), .. } = &mut ty.inner {
                *size = ArraySize::Constant(HIDDEN_LENGTH);
            }
        });
    }
    lengths
}

/// The writer keeps the order of overrides, globals and entry points.
pub fn restore_overrides(
    listing: &mut Listing,
    module: &Module,
    lengths: &[Option<Handle<Override>>],
) {
    if module.overrides.is_empty() {
        return;
    }
    let mut names = Vec::new();
    let mut lengths = lengths.iter();
    let mut entry_points = module.entry_points.iter().filter(|entry| entry.stage.compute_like());
    for line in listing.lines.iter_mut().filter(|line| line.depth == 0) {
        let keywords: Vec<_> = scan::words(&line.text).take(3).collect();
        if keywords.contains(&"override") {
            names.push(scan::declared_name(&line.text).unwrap_or_default().to_owned());
        } else if keywords.contains(&"var") {
            if let (Some(Some(length)), Some((array, _))) =
                (lengths.next(), line.text.rsplit_once(", "))
            {
                line.text = format!("{array}, {}>;", names[length.index()]);
            }
        } else if let Some((stage, _)) = line.text.split_once("@workgroup_size")
            && let Some(entry) = entry_points.next()
            && let Some(overrides) = entry.workgroup_size_overrides
        {
            let sizes = [0, 1, 2].map(|axis| {
                match overrides[axis].map(|it| &module.global_expressions[it]) {
                    Some(Expression::Override(size)) => names[size.index()].clone(),
                    _ => entry.workgroup_size[axis].to_string(),
                }
            });
            line.text = format!("{stage}@workgroup_size({})", sizes.join(", "));
        }
    }
}

/// Without `@size`, every member after a gap would lie at the wrong offset.
pub fn restore_member_sizes(listing: &mut Listing, module: &Module) {
    let Some(layout) = NaturalLayout::new(module) else { return };
    let special = &module.special_types;
    let is_built_in = |ty| {
        special.predeclared_types.values().any(|&it| it == ty)
            || [special.external_texture_params, special.external_texture_transfer_function]
                .contains(&Some(ty))
    };
    let structs = module.types.iter().filter_map(|(handle, ty)| match &ty.inner {
        TypeInner::Struct { members, .. } if !is_built_in(handle) => Some((handle, members)),
        _ => None,
    });
    for (item, (ty, members)) in
        listing.items_mut().filter(|item| item[0].text.starts_with("struct ")).zip(structs)
    {
        for ((line, member), gap) in item[1..].iter_mut().zip(members).zip(layout.gaps(ty)) {
            if let Some(gap) = gap {
                line.text.insert_str(0, &format!("@size({}) ", gap.end - member.offset));
            }
        }
    }
}

/// The other languages have no uniformity rules, and naga keeps no filters on statements, so
/// Chrome's analysis is switched off wherever it may be.
pub fn add_directives(listing: &mut Listing, consumer: Consumer) {
    let (mut f16, mut f64, mut subgroups, mut derivatives) = (false, false, false, false);
    for line in &listing.lines {
        for range in scan::word_ranges(&line.text) {
            let (word, is_call) =
                (&line.text[range.clone()], line.text[range.end..].starts_with(['(', ')']));
            let starts =
                |prefixes: &[&str]| is_call && prefixes.iter().any(|it| word.starts_with(it));
            f16 |= word == "f16"
                || word.ends_with('h') && word.starts_with(|c: char| c.is_ascii_digit());
            f64 |= word == "f64"
                || word.ends_with("lf") && word.starts_with(|c: char| c.is_ascii_digit());
            subgroups |= starts(&["subgroup", "quadBroadcast", "quadSwap", "num_subgroups"]);
            derivatives |= starts(&["dpdx", "dpdy", "fwidth"])
                || matches!(word, "textureSample" | "textureSampleBias" | "textureSampleCompare");
        }
    }
    let for_browser = subgroups && consumer == Consumer::Browser;
    // naga enables a scalar only where a type has it, and one may occur in expressions alone.
    let unless_there =
        |needed: bool, text| (needed && listing.lines.iter().all(|line| line.text != text), text);
    let directives = [
        unless_there(f16, "enable f16;"),
        unless_there(f64, "enable wgpu_f64;"),
        (for_browser, "enable subgroups;"),
        (for_browser, "diagnostic(off, subgroup_uniformity);"),
        (derivatives, "diagnostic(off, derivative_uniformity);"),
    ];
    let needed = directives.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, text)| text);
    let end = listing.lines.iter().take_while(|line| line.text.starts_with("enable ")).count();
    listing.lines.splice(end..end, needed.chain([""]).map(Line::generated));
}

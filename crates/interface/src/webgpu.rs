//! WebGPU's bindings, which are those of runs and of reflection too.

use crate::resources::Found;
use crate::slots::Slots;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::Binding;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_tree::{BufferKind, Type, Types};

/// WebGPU promises this many groups.
const GROUPS: u32 = 4;

/// Vulkan bindings are granted first, then HLSL registers, whose letters do not keep them apart. The
/// rest, and any that asks for what is taken, get the lowest that are free. It gives a warning for
/// each Vulkan binding that could not be granted.
///
/// Blocks keep a binding that they share, and are one memory. WGSL's resources keep one too, since
/// it has checked that no entry point uses both.
pub fn assign(list: &mut [Found], types: &Types, language: Language) -> Vec<Diagnostic> {
    let groups = groups(list, types);
    let (mut slots, mut owners) = (Slots::default(), FxHashMap::default());
    for by_register in [false, true] {
        for index in 0..list.len() {
            let found = &list[index];
            let is_due = found.global.binding.binding.is_none() == by_register;
            let asks = is_due && found.is_whole && found.needs_binding(types);
            let Some(binding) = found.request().1.filter(|_| asks) else { continue };
            let binding = Binding { group: groups[index], binding };
            let owner = &list[*owners.entry(binding).or_insert(index)];
            let shares = !by_register && can_share(owner, found, types);
            if slots.take(binding) || shares || language == Language::Wgsl {
                list[index].binding = Some(binding);
            }
        }
    }
    let mut warnings = Vec::new();
    for (found, group) in list.iter_mut().zip(groups) {
        if found.binding.is_none() && found.needs_binding(types) {
            let given = slots.take_lowest(group, 1);
            found.binding = Some(given);
            if let Some(wanted) = found.global.binding.binding.filter(|_| found.is_whole) {
                let message = format!(
                    "binding {wanted} is taken, so '{}' is a separate resource at binding {}",
                    found.global.name, given.binding
                );
                warnings.push(Diagnostic::warning(message, found.global.span));
            }
        }
        if found.counts || matches!(types[found.ty], Type::Texture(texture) if texture.combined) {
            found.companion = Some(slots.take_lowest(group, 1));
        }
    }
    warnings
}

/// Whether two resources can be views of one buffer.
pub fn can_share(first: &Found, second: &Found, types: &Types) -> bool {
    let is_uniform = |found: &Found| match found.buffer(types)?.kind {
        BufferKind::Constant => Some(true),
        BufferKind::Block | BufferKind::Structured | BufferKind::ByteAddress => Some(false),
        _ => None,
    };
    let is_alike = is_uniform(first).is_some() && is_uniform(first) == is_uniform(second);
    is_alike && first.count == second.count && !first.counts && !second.counts
}

/// Each `ParameterBlock` has a group of its own while there are any.
fn groups(list: &[Found], types: &Types) -> Vec<u32> {
    let fixed = |found: &Found| found.request().0.or(found.block.is_none().then_some(0));
    let bound = list.iter().filter(|found| found.needs_binding(types));
    let mut taken: FxHashSet<u32> = bound.filter_map(fixed).collect();
    let mut of_blocks = FxHashMap::default();
    let group_of = |found: &Found| match fixed(found) {
        Some(group) => group,
        None if !found.needs_binding(types) => 0,
        None => *of_blocks
            .entry(found.block)
            .or_insert_with(|| (0..GROUPS).find(|&group| taken.insert(group)).unwrap_or(0)),
    };
    list.iter().map(group_of).collect()
}

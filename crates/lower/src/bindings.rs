//! Gives every resource a binding of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::Binding;
use shaderlens_tree::Global;

/// WebGPU promises this many groups.
const GROUPS: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Request {
    pub group: Option<u32>,
    pub binding: Option<u32>,
    /// It comes from an HLSL register, and gives way when another resource has the binding.
    pub is_register: bool,
}

impl Request {
    pub fn of(global: &Global) -> Self {
        match global.register.filter(|_| global.binding.binding.is_none()) {
            Some(register) => Self {
                group: register.space,
                binding: register.slot.map(|(_, number)| number),
                is_register: true,
            },
            None => Self {
                group: global.binding.group,
                binding: global.binding.binding,
                is_register: false,
            },
        }
    }
}

/// A request, and the `ParameterBlock` that it is inside.
pub(crate) type Wish = (Request, Option<usize>);

/// Vulkan bindings are granted first, then HLSL registers, whose letters do not keep them apart. The
/// rest, and any that asks for what is taken, get the lowest that are free. WGSL lets resources
/// share a binding, since it has checked that no entry point uses both.
pub(crate) fn assign(wishes: &[Wish], may_share: bool) -> Vec<Binding> {
    let mut groups: FxHashSet<u32> = FxHashSet::default();
    for (request, block) in wishes {
        groups.extend(request.group.or(block.is_none().then_some(0)));
    }
    let mut block_groups = FxHashMap::default();
    let mut group_of = |(request, block): &Wish| match (request.group, block) {
        (Some(group), _) => group,
        (None, None) => 0,
        (None, Some(block)) => *block_groups
            .entry(*block)
            .or_insert_with(|| (0..GROUPS).find(|&group| groups.insert(group)).unwrap_or(0)),
    };
    let mut bindings: Vec<_> =
        wishes.iter().map(|wish| Binding { group: group_of(wish), binding: 0 }).collect();
    let (mut taken, mut granted) = (FxHashSet::default(), vec![false; wishes.len()]);
    for registers in [false, true] {
        for (index, (request, _)) in wishes.iter().enumerate() {
            if let Some(binding) = request.binding.filter(|_| request.is_register == registers) {
                bindings[index].binding = binding;
                granted[index] = taken.insert(bindings[index]) || may_share;
            }
        }
    }
    let mut lowest: FxHashMap<u32, u32> = FxHashMap::default();
    for (binding, _) in bindings.iter_mut().zip(granted).filter(|(_, granted)| !granted) {
        let next = lowest.entry(binding.group).or_default();
        while !taken.insert(Binding { binding: *next, ..*binding }) {
            *next += 1;
        }
        binding.binding = *next;
    }
    bindings
}

//! The bindings that are taken.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::Binding;

#[derive(Default)]
pub(crate) struct Slots {
    taken: FxHashSet<Binding>,
    /// In each group, a binding below which none is free.
    lowest: FxHashMap<u32, u32>,
}

impl Slots {
    /// Whether it was free.
    pub fn take(&mut self, binding: Binding) -> bool {
        self.taken.insert(binding)
    }

    /// Takes the lowest run of `count` free bindings, and gives its first.
    pub fn take_lowest(&mut self, group: u32, count: u32) -> Binding {
        let is_taken = |binding| self.taken.contains(&Binding { group, binding });
        let lowest = self.lowest.entry(group).or_default();
        while is_taken(*lowest) {
            *lowest += 1;
        }
        let mut first = *lowest;
        while let Some(used) = (first..first + count).rfind(|&binding| is_taken(binding)) {
            first = used + 1;
        }
        self.taken.extend((first..first + count).map(|binding| Binding { group, binding }));
        Binding { group, binding: first }
    }
}

//! Vulkan's sets, bindings and constant ids, as each language's own compiler gives them.

use crate::resources::Found;
use crate::slots::Slots;
use crate::webgpu::can_share;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Language;
use shaderlens_model::options::RegisterShift;
use shaderlens_model::reflection::Binding;
use shaderlens_tree::{BufferKind, Program, Storage, Type, Types};
use std::ops::Range;

/// The most bindings that are set aside for one array.
const MAX_RESERVED: u32 = 4096;

/// Gives each resource its binding, and says what a host must do otherwise than for the source.
/// `users` has, for each entry point, the resources that it uses.
pub fn assign(
    list: &mut [Found],
    types: &Types,
    language: Language,
    shifts: &[RegisterShift],
    users: &[Vec<usize>],
) -> Vec<String> {
    // DXC splits every array into its elements once any struct holds a resource.
    let splits_arrays = language == Language::Hlsl && list.iter().any(|found| !found.is_whole);
    let (slots, changes) = (Slots::default(), Vec::new());
    let mut binder = Binder { list, types, language, shifts, splits_arrays, slots, changes };
    binder.bind();
    if matches!(language, Language::Hlsl | Language::Slang) {
        binder.separate(users);
    }
    binder.changes
}

/// Gives each specialisation constant without an id the lowest that is free.
pub fn number_constants(program: &mut Program) {
    let stated = program.globals.iter().filter_map(|global| match global.storage {
        Storage::Override { id, .. } => id,
        _ => None,
    });
    let taken: FxHashSet<u32> = stated.map(u32::from).collect();
    let mut free = (0..=u16::MAX).filter(|&id| !taken.contains(&id.into()));
    for global in &mut program.globals {
        if let Storage::Override { id: id @ None, derived: false } = &mut global.storage {
            *id = free.next();
        }
    }
}

struct Binder<'a> {
    list: &'a mut [Found],
    types: &'a Types,
    language: Language,
    shifts: &'a [RegisterShift],
    splits_arrays: bool,
    slots: Slots,
    changes: Vec<String>,
}

impl Binder<'_> {
    fn bind(&mut self) {
        let runs = self.runs();
        let mut sets = FxHashSet::default();
        let mut of_blocks = FxHashMap::default();
        for run in &runs {
            let first = &self.list[run.start];
            let wish = self.wish(first);
            if first.is_whole && first.block.is_some() {
                of_blocks.extend(first.request().0.or(wish.map(|it| it.group)).map(|set| {
                    sets.insert(set);
                    (run.start, set)
                }));
            } else if let Some(wish) = wish {
                self.place(run.clone(), None, wish);
            }
        }
        for found in self.list.iter_mut().filter(|found| found.counts) {
            if let Some(binding) = found.global.counter_binding {
                let counter = Binding { group: found.request().0.unwrap_or(0), binding };
                self.slots.take(counter);
                found.companion = Some(counter);
            }
        }
        let usual_set = (0..).find(|set| !sets.contains(set)).unwrap_or(0);
        for run in runs {
            let (first, count) = (&self.list[run.start], self.total(run.clone(), None));
            let is_block = first.is_whole && first.block.is_some();
            let stated = first.request().0.filter(|_| !is_block);
            let wish = self.wish(first).filter(|_| !is_block);
            let set = wish.map(|it| it.group).or(stated).unwrap_or(usual_set);
            if count > 0 {
                sets.insert(set);
            }
            if count > 0 && wish.is_none() {
                let start = self.slots.take_lowest(set, count);
                self.place(run.clone(), None, start);
            }
            // An append buffer's counter is declared with it, and any other at its first use.
            for index in run {
                if self.is_append(index) && self.language != Language::Slang {
                    self.give_counter(index);
                }
            }
        }
        self.bind_blocks(&of_blocks, sets);
        for index in 0..self.list.len() {
            self.give_counter(index);
        }
    }

    /// Each `ParameterBlock` that binds anything has the lowest set that is free.
    fn bind_blocks(&mut self, stated: &FxHashMap<usize, u32>, sets: FxHashSet<u32>) {
        let mut free = (0..).filter(|set| !sets.contains(set));
        for block in 0..self.list.len() {
            let found = &self.list[block];
            let rest = self.list[block..].iter().take_while(|it| it.block >= Some(block));
            let run = block..block + if found.block == Some(block) { rest.count() } else { 0 };
            let count = self.total(run.clone(), Some(block));
            if count > 0 {
                let group = stated.get(&block).copied().or_else(|| free.next()).unwrap_or(0);
                let start = match self.wish(found).filter(|_| found.is_whole) {
                    Some(wish) => wish,
                    None => self.slots.take_lowest(group, count),
                };
                self.place(run, Some(block), start);
            }
        }
    }

    /// The resources that take bindings one after another: those of one global, and those of an
    /// entry point's parameters that ask for nothing.
    fn runs(&self) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (index, found) in self.list.iter().enumerate() {
            let joins = |run: &&mut Range<usize>| {
                let last = &self.list[run.end - 1];
                let is_free = |it: &Found| it.request() == (None, None) && it.block.is_none();
                last.entry == found.entry
                    && (found.origin.is_some() && last.origin == found.origin
                        || found.entry.is_some() && is_free(last) && is_free(found))
            };
            match runs.last_mut().filter(joins) {
                Some(run) => run.end += 1,
                None => runs.push(index..index + 1),
            }
        }
        runs
    }

    /// The binding that a resource's global asks for, with its register shifted.
    fn wish(&self, found: &Found) -> Option<Binding> {
        let (group, binding) = found.request();
        let (group, mut binding) = (group.unwrap_or(0), binding?);
        let register = found.global.register.filter(|_| found.global.binding.binding.is_none());
        if let Some((class, _)) = register.and_then(|register| register.slot) {
            let shift =
                |space| self.shifts.iter().rfind(|it| (it.class, it.space) == (class, space));
            let by = shift(Some(group)).or(shift(None)).map_or(0, |shift| shift.by);
            binding = binding.saturating_add(by);
        }
        Some(Binding { group, binding })
    }

    fn is_append(&self, index: usize) -> bool {
        let found = &self.list[index];
        found.is(self.types, BufferKind::Append) || found.is(self.types, BufferKind::Consume)
    }

    /// How many bindings in a row a resource takes, if it is in `block`.
    fn width(&self, index: usize, block: Option<usize>) -> u32 {
        let found = &self.list[index];
        match found.count {
            _ if found.block != block || !found.needs_binding(self.types) => 0,
            _ if self.language == Language::Slang && self.is_append(index) => 2,
            Some(count) if self.splits_arrays => count.clamp(1, MAX_RESERVED),
            _ => 1,
        }
    }

    fn total(&self, run: Range<usize>, block: Option<usize>) -> u32 {
        run.map(|index| self.width(index, block)).sum()
    }

    fn place(&mut self, run: Range<usize>, block: Option<usize>, mut next: Binding) {
        for index in run {
            for part in 0..self.width(index, block) {
                let found = &mut self.list[index];
                match part {
                    0 => found.binding = Some(next),
                    1 if self.splits_arrays => self.changes.push(format!(
                        "`{}` is one binding of {} descriptors, where DXC gives each element its own",
                        found.global.name,
                        found.count.unwrap_or(0)
                    )),
                    1 => found.companion = found.companion.or(Some(next)),
                    _ => {}
                }
                self.slots.take(next);
                next.binding = next.binding.saturating_add(1);
            }
        }
    }

    fn give_counter(&mut self, index: usize) {
        let found = &mut self.list[index];
        if let (true, Some(own), None) = (found.counts, found.binding, found.companion) {
            found.companion = Some(self.slots.take_lowest(own.group, 1));
        }
    }

    /// Moves each resource whose binding an entry point also uses for another, where no descriptor
    /// is both. A Vulkan binding outranks a register, and then the earlier declaration stays.
    fn separate(&mut self, users: &[Vec<usize>]) {
        for used in users {
            let (mut order, mut holders) = (used.clone(), FxHashMap::<_, Vec<usize>>::default());
            order.sort_by_cached_key(|&index| {
                index
                    + self.list.len()
                        * usize::from(self.list[index].global.binding.binding.is_none())
            });
            for index in order {
                let Some(wanted) = self.list[index].binding else { continue };
                let others = holders.entry(wanted).or_default();
                let clashes = |&&other: &&usize| !self.can_serve_both(other, index);
                let Some(&other) = others.iter().find(clashes) else {
                    others.push(index);
                    continue;
                };
                let given = self.slots.take_lowest(wanted.group, 1);
                self.list[index].binding = Some(given);
                self.changes.push(format!(
                    "bind `{}` at set {}, binding {}, since `{}` has binding {}; a register shift keeps them apart",
                    self.list[index].global.name,
                    given.group,
                    given.binding,
                    self.list[other].global.name,
                    wanted.binding
                ));
            }
        }
    }

    /// A combined image sampler serves a texture and a sampler, and what is bound alike on purpose
    /// is one resource.
    fn can_serve_both(&self, first: usize, second: usize) -> bool {
        let (first, second) = (&self.list[first], &self.list[second]);
        let is_stated = [first, second].iter().all(|it| it.global.binding.binding.is_some());
        match (self.types[first.ty], self.types[second.ty]) {
            (Type::Texture(texture), Type::Sampler { .. })
            | (Type::Sampler { .. }, Type::Texture(texture)) => {
                texture.storage.is_none() && !texture.combined && !texture.subpass
            }
            (Type::Texture(a), Type::Texture(b)) => {
                is_stated && (a.storage.is_some(), a.combined) == (b.storage.is_some(), b.combined)
            }
            (Type::Sampler { .. }, Type::Sampler { .. }) => is_stated,
            _ => is_stated && can_share(first, second, self.types),
        }
    }
}

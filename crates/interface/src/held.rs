//! Which resources a value holds. No target can choose between bindings at run time, so this is
//! followed through variables, members and calls while compiling.

use rustc_hash::FxHashMap;
use shaderlens_tree::LocalId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeldId(u32);

impl HeldId {
    pub const NOTHING: Self = Self(0);
    pub const MIXED: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    /// Plain data, or a resource that was never set.
    Nothing,
    /// One of several, depending on what happens at run time.
    Mixed,
    /// The number of a resource. For an array, it is in every element.
    One(usize),
    /// A texture and a sampler that the shader has combined. The value has the sampler's index in
    /// its high half.
    Pair(usize, usize),
    /// Each member or element.
    Parts(Vec<HeldId>),
}

pub struct Holdings {
    list: Vec<Held>,
    ids: FxHashMap<Held, HeldId>,
}

impl Default for Holdings {
    fn default() -> Self {
        let mut holdings = Self { list: Vec::new(), ids: FxHashMap::default() };
        holdings.intern(Held::Nothing);
        holdings.intern(Held::Mixed);
        holdings
    }
}

impl Holdings {
    pub fn get(&self, id: HeldId) -> &Held {
        &self.list[id.0 as usize]
    }

    pub fn intern(&mut self, held: Held) -> HeldId {
        *self.ids.entry(held).or_insert_with_key(|held| {
            self.list.push(held.clone());
            HeldId(self.list.len() as u32 - 1)
        })
    }

    pub fn of_parts(&mut self, parts: Vec<HeldId>) -> HeldId {
        match parts.iter().all(|&part| part == HeldId::NOTHING) {
            true => HeldId::NOTHING,
            false => self.intern(Held::Parts(parts)),
        }
    }

    /// A step is `None` where its index is known only at run time.
    pub fn part(&mut self, whole: HeldId, step: Option<u32>) -> HeldId {
        match (self.get(whole), step) {
            (Held::Parts(parts), Some(index)) => {
                parts.get(index as usize).copied().unwrap_or_default()
            }
            (Held::Parts(parts), None) => {
                parts.clone().into_iter().fold(HeldId::NOTHING, |a, b| self.either(a, b))
            }
            _ => whole,
        }
    }

    /// `whole` after a store of `new` along a path, given as each step and how many parts it is among.
    pub fn replace(&mut self, whole: HeldId, path: &[(Option<u32>, u32)], new: HeldId) -> HeldId {
        let [(step, count), rest @ ..] = path else { return new };
        let parts = (0..*count).map(|index| {
            let old = self.part(whole, Some(index));
            match *step {
                Some(chosen) if chosen == index => self.replace(old, rest, new),
                Some(_) => old,
                None => {
                    let changed = self.replace(old, rest, new);
                    self.either(old, changed)
                }
            }
        });
        let parts = parts.collect();
        self.of_parts(parts)
    }

    /// What is held where two paths of control meet.
    pub fn either(&mut self, a: HeldId, b: HeldId) -> HeldId {
        let count = match (self.get(a), self.get(b)) {
            _ if a == b => return a,
            (Held::Nothing, _) => return b,
            (_, Held::Nothing) => return a,
            (Held::Parts(parts), _) | (_, Held::Parts(parts)) => parts.len() as u32,
            _ => return HeldId::MIXED,
        };
        let parts = (0..count).map(|index| {
            let (a, b) = (self.part(a, Some(index)), self.part(b, Some(index)));
            self.either(a, b)
        });
        let parts = parts.collect();
        self.of_parts(parts)
    }

    pub fn is_mixed(&self, id: HeldId) -> bool {
        match self.get(id) {
            Held::Parts(parts) => parts.iter().any(|&part| self.is_mixed(part)),
            held => *held == Held::Mixed,
        }
    }
}

/// The resources that each variable holds at this point of a function.
#[derive(Default)]
pub struct HeldByLocals {
    now: FxHashMap<LocalId, HeldId>,
    /// How many loops and switches were around each variable when it was declared.
    depths: FxHashMap<LocalId, usize>,
    /// Every change, as the variable and what it held before.
    journal: Vec<(LocalId, HeldId)>,
}

impl HeldByLocals {
    pub fn get(&self, local: LocalId) -> HeldId {
        self.now.get(&local).copied().unwrap_or_default()
    }

    pub fn set(&mut self, local: LocalId, held: HeldId) {
        self.journal.push((local, self.now.insert(local, held).unwrap_or_default()));
    }

    /// Whether the variable is from outside the innermost of `depth` loops and switches. The first
    /// call for a variable marks its declaration.
    pub fn is_outer(&mut self, local: LocalId, depth: usize) -> bool {
        *self.depths.entry(local).or_insert(depth) < depth
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Undoes the changes since a mark, and gives what the changed variables held.
    pub fn rewind(&mut self, mark: usize) -> FxHashMap<LocalId, HeldId> {
        let mut changed = FxHashMap::default();
        for (local, before) in self.journal.drain(mark..).rev() {
            changed.entry(local).or_insert(self.now.insert(local, before).unwrap_or_default());
        }
        changed
    }

    /// Takes up the changes of whichever of two paths ran.
    pub fn join(&mut self, paths: [FxHashMap<LocalId, HeldId>; 2], holdings: &mut Holdings) {
        let second_alone = paths[1].keys().filter(|local| !paths[0].contains_key(local));
        for &local in paths[0].keys().chain(second_alone) {
            let [a, b] =
                paths.each_ref().map(|path| path.get(&local).copied().unwrap_or(self.get(local)));
            self.set(local, holdings.either(a, b));
        }
    }
}

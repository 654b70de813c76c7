//! Finds data races from a shadow of each memory, whatever order the accesses happened to run in.
//!
//! Two accesses race when different invocations make them, one writes, they are not both atomic,
//! and no barrier that covers their memory lies between them. Nothing orders two workgroups.

use crate::code::Role;
use crate::limits;
use crate::machine::Machine;
use naga::Barrier;

const PAGE: usize = 1024;

/// One access. All zeroes stands for none.
#[derive(Clone, Copy, Default)]
pub struct Record {
    /// The invocation's position in the dispatch.
    pub who: u32,
    pub tick: u32,
    /// Twice one more than the site, plus one if atomic.
    code: u32,
}

impl Record {
    pub fn new(site: u32, role: Role, tick: u64) -> Self {
        Self {
            who: 0,
            tick: tick.try_into().unwrap_or(u32::MAX),
            code: (site + 1) << 1 | u32::from(role.is_atomic()),
        }
    }

    pub fn site(self) -> u32 {
        (self.code >> 1) - 1
    }

    pub fn is_atomic(self) -> bool {
        self.code & 1 != 0
    }
}

/// Two accesses are enough: whoever comes next differs from at least one of their invocations.
type Pair = [Record; 2];

/// The records of one memory's reads or writes, in pages that are made on first use.
#[derive(Default)]
struct Shadow(Vec<Option<Box<[Pair; PAGE]>>>);

impl Shadow {
    #[inline(always)]
    fn get(&self, index: usize) -> Option<&Pair> {
        Some(&self.0.get(index / PAGE)?.as_ref()?[index % PAGE])
    }

    #[inline(always)]
    fn get_mut(&mut self, index: usize) -> Option<&mut Pair> {
        Some(&mut self.0.get_mut(index / PAGE)?.as_mut()?[index % PAGE])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Shared,
    Buffer,
    Texture,
}

const CLASS_FLAGS: [Barrier; 3] = [Barrier::WORK_GROUP, Barrier::STORAGE, Barrier::TEXTURE];

pub enum Hazard {
    Race { earlier: Record, earlier_writes: bool },
    Uninitialized,
}

#[derive(Default)]
pub struct Races {
    /// For each memory, its reads and its writes.
    shadows: Vec<[Shadow; 2]>,
    /// Pages of earlier dispatches, to be used again.
    spare: Vec<Box<[Pair; PAGE]>>,
    pages: usize,
    pub overflowed: bool,
    first: u32,
    lanes: u32,
    /// For each class, the tick of the last fence, and of the last that a barrier completed.
    fenced: [u32; 3],
    synced: [u32; 3],
    /// The tick of each subgroup's last barrier. Empty until there is one.
    subgroup_synced: Vec<u32>,
    subgroup_size: u32,
    /// Whether the dispatch has fenced its buffers, and this workgroup has used an atomic in one.
    released: bool,
    acquired: bool,
}

/// What decides whether an earlier access still matters, for one instruction.
#[derive(Clone, Copy)]
pub struct Order {
    first: u32,
    lanes: u32,
    synced: u32,
    /// Whether the accesses of other workgroups do not matter.
    ignores_others: bool,
    pub needs_init: bool,
}

impl Order {
    #[inline(always)]
    fn is_ours(self, record: Record) -> bool {
        record.who.wrapping_sub(self.first) < self.lanes
    }

    /// Whether it happened before everything that is yet to run.
    #[inline(always)]
    fn is_past(self, record: Record) -> bool {
        record.code == 0
            || if self.is_ours(record) { record.tick < self.synced } else { self.ignores_others }
    }
}

impl Races {
    pub fn begin_dispatch(&mut self) {
        let pages = self.shadows.drain(..).flatten().flat_map(|shadow| shadow.0).flatten();
        self.spare.extend(pages);
        self.released = false;
    }

    pub fn begin_batch(&mut self, machine: &Machine) {
        (self.first, self.lanes) = (machine.serial(0) as u32, machine.lanes as u32);
        (self.fenced, self.synced, self.acquired) = ([0; 3], [0; 3], false);
        self.subgroup_synced.clear();
        self.subgroup_size = machine.subgroup_size() as u32;
    }

    pub fn barrier(&mut self, machine: &Machine, flags: Barrier, control: bool) {
        let tick = machine.tick.try_into().unwrap_or(u32::MAX);
        self.released |= flags.intersects(Barrier::STORAGE | Barrier::TEXTURE);
        if control && flags.contains(Barrier::SUB_GROUP) {
            self.subgroup_synced.resize(self.lanes.div_ceil(self.subgroup_size) as usize, 0);
            machine
                .active
                .lanes()
                .for_each(|lane| self.subgroup_synced[lane / self.subgroup_size as usize] = tick);
            return;
        }
        for (fenced, flag) in self.fenced.iter_mut().zip(CLASS_FLAGS) {
            if flags.contains(flag) {
                *fenced = tick;
            }
        }
        if control {
            self.synced = self.fenced;
        }
    }

    /// In `coherent` memory, a fence and then an atomic can hand data to another workgroup.
    pub fn order(&mut self, class: Class, role: Role, coherent: bool, zeroed: bool) -> Order {
        self.acquired |= class != Class::Shared && role.is_atomic();
        let shared = class == Class::Shared;
        Order {
            first: self.first,
            lanes: self.lanes,
            synced: self.synced[class as usize],
            ignores_others: shared || coherent && self.released && self.acquired,
            needs_init: shared
                && !zeroed
                && matches!(role, Role::Read | Role::AtomicRead | Role::AtomicUpdate),
        }
    }

    /// Records a lane's access to one granule of a memory.
    #[inline(always)]
    pub fn access(
        &mut self,
        order: Order,
        memory: usize,
        index: usize,
        lane: usize,
        mut new: Record,
        writes: bool,
    ) -> Option<Hazard> {
        new.who = order.first.wrapping_add(lane as u32);
        if self
            .shadows
            .get(memory)
            .and_then(|shadows| shadows[usize::from(writes)].get(index))
            .is_none()
        {
            self.add_page(memory, index, writes);
        }
        let [reads, written] = &self.shadows[memory];
        let mut hazard = None;
        if order.needs_init
            && !written.get(index).is_some_and(|pair| pair[0].code != 0 && order.is_ours(pair[0]))
        {
            hazard = Some(Hazard::Uninitialized);
        }
        if writes && let Some(earlier) = self.conflict(order, reads.get(index), new) {
            hazard = Some(Hazard::Race { earlier, earlier_writes: false });
        }
        if let Some(earlier) = self.conflict(order, written.get(index), new) {
            hazard = Some(Hazard::Race { earlier, earlier_writes: true });
        }
        if let Some(pair) = self.shadows[memory][usize::from(writes)].get_mut(index) {
            let covered = pair[0].who == new.who && (pair[0].is_atomic() || !new.is_atomic());
            pair[usize::from(!(covered || order.is_past(pair[0])))] = new;
        }
        hazard
    }

    #[inline(always)]
    fn conflict(&self, order: Order, pair: Option<&Pair>, new: Record) -> Option<Record> {
        let races = |earlier: Record| {
            !order.is_past(earlier)
                && earlier.who != new.who
                && !(earlier.is_atomic() && new.is_atomic())
                && !self.subgroup_orders(order, earlier, new)
        };
        let &[first, second] = pair?;
        if races(first) { Some(first) } else { races(second).then_some(second) }
    }

    #[cold]
    fn subgroup_orders(&self, order: Order, earlier: Record, new: Record) -> bool {
        let subgroup =
            |record: Record| (record.who.wrapping_sub(order.first) / self.subgroup_size) as usize;
        subgroup(earlier) == subgroup(new)
            && self.subgroup_synced.get(subgroup(new)).is_some_and(|&tick| earlier.tick < tick)
    }

    #[cold]
    fn add_page(&mut self, memory: usize, index: usize, writes: bool) {
        if self.shadows.len() <= memory {
            self.shadows.resize_with(memory + 1, Default::default);
        }
        let page = match self.spare.pop() {
            Some(mut page) => {
                page.fill(Pair::default());
                Some(page)
            }
            None if (self.pages + 1) * size_of::<[Pair; PAGE]>() > limits::SHADOW_BYTES => {
                self.overflowed = true;
                return;
            }
            None => {
                self.pages += 1;
                vec![Pair::default(); PAGE].try_into().ok()
            }
        };
        let pages = &mut self.shadows[memory][usize::from(writes)].0;
        if pages.len() <= index / PAGE {
            pages.resize_with(index / PAGE + 1, || None);
        }
        pages[index / PAGE] = page;
    }
}

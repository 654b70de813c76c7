//! Finds data races from a shadow of each memory, whatever order the accesses happened to run in.
//!
//! Two accesses race when different invocations make them, one writes, they are not both atomic,
//! and no barrier that covers their memory lies between them. Nothing orders two workgroups.

use crate::code::Role;
use crate::limits;
use crate::machine::Machine;
use naga::Barrier;

const PAGE: usize = 1024;
/// How many reads of one memory may wait to be recorded.
const POSTPONED: usize = 1 << 20;

const ATOMIC_READ: u32 = 1;
const ATOMIC_WRITE: u32 = 2;
const ATOMIC_UPDATE: u32 = 3;

/// One access. All zeroes stands for none.
#[derive(Clone, Copy, Default)]
pub struct Record {
    /// The invocation's position in the dispatch.
    pub who: u32,
    pub tick: u32,
    /// One more than the site, and below that two bits that say what kind of atomic it is, if any.
    code: u32,
}

impl Record {
    pub fn new(site: u32, role: Role, tick: u64) -> Self {
        let atomic = match role {
            Role::AtomicRead => ATOMIC_READ,
            Role::AtomicWrite => ATOMIC_WRITE,
            Role::AtomicUpdate => ATOMIC_UPDATE,
            _ => 0,
        };
        Self { who: 0, tick: tick.try_into().unwrap_or(u32::MAX), code: (site + 1) << 2 | atomic }
    }

    pub fn site(self) -> u32 {
        (self.code >> 2) - 1
    }

    pub fn is_atomic(self) -> bool {
        self.code & 3 != 0
    }

    /// Whether two atomics look like phases of one algorithm: setting a counter and then adding to
    /// it, or adding to it and then reading the total. Sites are numbered in the order of the code.
    fn is_phase_before(self, later: Self) -> bool {
        self.code >> 2 < later.code >> 2
            && matches!(
                (self.code & 3, later.code & 3),
                (ATOMIC_WRITE, ATOMIC_UPDATE) | (ATOMIC_WRITE | ATOMIC_UPDATE, ATOMIC_READ)
            )
    }
}

/// Two accesses are enough: whoever comes next differs from at least one of their invocations.
type Pair = [Record; 2];
type Page = Box<[Pair; PAGE]>;

/// The records of one memory's reads or writes, in pages that are made on first use.
#[derive(Default)]
struct Pages(Vec<Option<Page>>);

impl Pages {
    #[inline(always)]
    fn get(&self, index: usize) -> Option<&Pair> {
        Some(&self.0.get(index / PAGE)?.as_ref()?[index % PAGE])
    }

    #[inline(always)]
    fn get_or_add(&mut self, index: usize, pool: &mut Pool) -> Option<&mut Pair> {
        if self.get(index).is_none() {
            self.add(index / PAGE, pool);
        }
        Some(&mut self.0.get_mut(index / PAGE)?.as_mut()?[index % PAGE])
    }

    #[cold]
    fn add(&mut self, page: usize, pool: &mut Pool) {
        if self.0.len() <= page {
            self.0.resize_with(page + 1, || None);
        }
        self.0[page] = pool.take();
    }
}

#[derive(Default)]
struct Pool {
    /// Pages of earlier dispatches, to be used again.
    spare: Vec<Page>,
    made: usize,
    exhausted: bool,
}

impl Pool {
    fn take(&mut self) -> Option<Page> {
        if let Some(mut page) = self.spare.pop() {
            page.fill(Pair::default());
            return Some(page);
        }
        if (self.made + 1) * size_of::<[Pair; PAGE]>() > limits::SHADOW_BYTES {
            self.exhausted = true;
            return None;
        }
        self.made += 1;
        vec![Pair::default(); PAGE].try_into().ok()
    }
}

#[derive(Default)]
struct Shadow {
    reads: Pages,
    writes: Pages,
    /// The rest is for workgroup memory: the tick of this workgroup's last write to any of it,
    last_write: Option<u32>,
    /// how many granules it has written,
    initialized: usize,
    /// and reads that wait: for each instruction, where its lanes and granules begin in the list.
    postponed: Vec<(Record, usize)>,
    postponed_reads: Vec<(u32, u32)>,
}

impl Shadow {
    fn forget_postponed(&mut self) {
        self.postponed.clear();
        self.postponed_reads.clear();
    }

    fn record_postponed(&mut self, order: Order, pool: &mut Pool) {
        for (position, &(record, start)) in self.postponed.iter().enumerate() {
            let end =
                self.postponed.get(position + 1).map_or(self.postponed_reads.len(), |next| next.1);
            for &(lane, index) in &self.postponed_reads[start..end] {
                if let Some(pair) = self.reads.get_or_add(index as usize, pool) {
                    order.remember(pair, Record { who: order.first.wrapping_add(lane), ..record });
                }
            }
        }
        self.forget_postponed();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Shared,
    Buffer,
    Texture,
}

const CLASS_FLAGS: [Barrier; 3] = [Barrier::WORK_GROUP, Barrier::STORAGE, Barrier::TEXTURE];

/// What the rules depend on in a memory.
pub struct Traits {
    pub class: Class,
    /// Whether a fence and then an atomic can hand its data to another workgroup.
    pub coherent: bool,
    /// Whether the language makes workgroup memory start as zero.
    pub zeroed: bool,
    pub exchanged: bool,
}

pub enum Hazard {
    Race { earlier: Record, earlier_writes: bool },
    Uninitialized,
}

#[derive(Default)]
pub struct Races {
    shadows: Vec<Shadow>,
    pool: Pool,
    first: u32,
    lanes: u32,
    /// For each class, the tick of the last fence, and of the last that a barrier completed.
    fenced: [u32; 3],
    synced: [u32; 3],
    subgroups: Subgroups,
    /// Whether the dispatch has fenced its buffers, and this workgroup has used an atomic in one.
    released: bool,
    acquired: bool,
}

#[derive(Default)]
struct Subgroups {
    size: u32,
    /// The tick of each one's last barrier. Empty until there is one.
    synced: Vec<u32>,
}

/// What decides whether an earlier access still matters, for one instruction.
#[derive(Clone, Copy)]
pub struct Order {
    first: u32,
    lanes: u32,
    synced: u32,
    /// Whether the accesses of other workgroups do not matter.
    ignores_others: bool,
    /// Whether phases of atomics need a barrier between them.
    has_phases: bool,
    needs_init: bool,
}

impl Order {
    #[inline(always)]
    fn is_ours(self, record: Record) -> bool {
        record.code != 0 && record.who.wrapping_sub(self.first) < self.lanes
    }

    /// Whether it happened before everything that is yet to run.
    #[inline(always)]
    fn is_past(self, record: Record) -> bool {
        if self.is_ours(record) {
            record.tick < self.synced
        } else {
            self.ignores_others || record.code == 0
        }
    }

    #[inline(always)]
    fn remember(self, pair: &mut Pair, new: Record) {
        let covered =
            pair[0].who == new.who && (pair[0].code & 3 == new.code & 3 || !new.is_atomic());
        pair[usize::from(!(covered || self.is_past(pair[0])))] = new;
    }

    #[inline(always)]
    fn conflict(self, pair: Option<&Pair>, new: Record, subgroups: &Subgroups) -> Option<Record> {
        let pair = pair?;
        if self.races(pair[0], new, subgroups) {
            Some(pair[0])
        } else {
            self.races(pair[1], new, subgroups).then_some(pair[1])
        }
    }

    #[inline(always)]
    fn races(self, earlier: Record, new: Record, subgroups: &Subgroups) -> bool {
        !self.is_past(earlier)
            && earlier.who != new.who
            && (!earlier.is_atomic()
                || !new.is_atomic()
                || self.has_phases && earlier.is_phase_before(new))
            && !self.subgroup_orders(earlier, new, subgroups)
    }

    #[cold]
    fn subgroup_orders(self, earlier: Record, new: Record, subgroups: &Subgroups) -> bool {
        let subgroup =
            |record: Record| (record.who.wrapping_sub(self.first) / subgroups.size) as usize;
        subgroup(earlier) == subgroup(new)
            && subgroups.synced.get(subgroup(new)).is_some_and(|&tick| earlier.tick < tick)
    }
}

impl Races {
    pub fn ran_out_of_memory(&self) -> bool {
        self.pool.exhausted
    }

    pub fn begin_dispatch(&mut self, memories: usize) {
        let pages = self.shadows.drain(..).flat_map(|shadow| [shadow.reads.0, shadow.writes.0]);
        self.pool.spare.extend(pages.flatten().flatten());
        self.shadows.resize_with(memories, Shadow::default);
        self.released = false;
    }

    pub fn begin_batch(&mut self, machine: &Machine) {
        (self.first, self.lanes) = (machine.serial(0) as u32, machine.lanes as u32);
        (self.fenced, self.synced, self.acquired) = ([0; 3], [0; 3], false);
        self.subgroups = Subgroups { size: machine.subgroup_size() as u32, synced: Vec::new() };
        for shadow in &mut self.shadows {
            (shadow.last_write, shadow.initialized) = (None, 0);
            shadow.forget_postponed();
        }
    }

    pub fn barrier(&mut self, machine: &Machine, flags: Barrier, control: bool) {
        let tick = machine.tick.try_into().unwrap_or(u32::MAX);
        self.released |= flags.intersects(Barrier::STORAGE | Barrier::TEXTURE);
        if control && flags.contains(Barrier::SUB_GROUP) {
            let Subgroups { size, synced } = &mut self.subgroups;
            synced.resize(self.lanes.div_ceil(*size) as usize, 0);
            machine.active.lanes().for_each(|lane| synced[lane / *size as usize] = tick);
            return;
        }
        for (fenced, flag) in self.fenced.iter_mut().zip(CLASS_FLAGS) {
            if flags.contains(flag) {
                *fenced = tick;
            }
        }
        if control {
            self.synced = self.fenced;
            let is_past = |shadow: &&mut Shadow| {
                shadow
                    .postponed
                    .last()
                    .is_some_and(|last| last.0.tick < self.synced[Class::Shared as usize])
            };
            self.shadows.iter_mut().filter(is_past).for_each(Shadow::forget_postponed);
        }
    }

    pub fn order(&mut self, memory: Traits, role: Role) -> Order {
        let shared = memory.class == Class::Shared;
        self.acquired |= !shared && role.is_atomic();
        Order {
            first: self.first,
            lanes: self.lanes,
            synced: self.synced[memory.class as usize],
            ignores_others: shared || memory.coherent && self.released && self.acquired,
            has_phases: shared && !memory.exchanged,
            needs_init: shared
                && !memory.zeroed
                && matches!(role, Role::Read | Role::AtomicRead | Role::AtomicUpdate),
        }
    }

    /// Comes before each instruction on workgroup memory. A read of memory that nobody has written
    /// since the last barrier matters only if a write comes before the next, which is rare. So it
    /// is given the list in which to leave its lanes and granules, and needs no `access`.
    pub fn postpone(
        &mut self,
        order: Order,
        memory: usize,
        granules: usize,
        new: Record,
        writes: bool,
    ) -> Option<&mut Vec<(u32, u32)>> {
        let shadow = &mut self.shadows[memory];
        if writes || shadow.postponed_reads.len() > POSTPONED {
            shadow.record_postponed(order, &mut self.pool);
        }
        if writes {
            shadow.last_write = Some(new.tick);
        }
        let settled = shadow.last_write.is_none_or(|tick| tick < order.synced);
        (!writes && settled && (!order.needs_init || shadow.initialized >= granules)).then(|| {
            shadow.postponed.push((new, shadow.postponed_reads.len()));
            &mut shadow.postponed_reads
        })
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
        let shadow = &mut self.shadows[memory];
        let written = shadow.writes.get(index);
        let initialized = written.is_some_and(|pair| order.is_ours(pair[0]));
        let hazard = if let Some(earlier) = order.conflict(written, new, &self.subgroups) {
            Some(Hazard::Race { earlier, earlier_writes: true })
        } else if writes
            && let Some(earlier) = order.conflict(shadow.reads.get(index), new, &self.subgroups)
        {
            Some(Hazard::Race { earlier, earlier_writes: false })
        } else {
            (order.needs_init && !initialized).then_some(Hazard::Uninitialized)
        };
        shadow.initialized += usize::from(writes && !initialized);
        let pages = if writes { &mut shadow.writes } else { &mut shadow.reads };
        if let Some(pair) = pages.get_or_add(index, &mut self.pool) {
            order.remember(pair, new);
        }
        hazard
    }
}

//! The checks, and the words of their findings.

use super::Observer;
use super::races::{Class, Hazard, Record, Traits};
use crate::code::{Instr, Role};
use crate::describe::{element_at, module_type, path_at};
use crate::lanes::{Ones, true_lanes, words};
use crate::limits;
use crate::machine::{Machine, Place};
use naga::Barrier;
use rustc_hash::FxHashMap;
use shaderlens_model::Language;
use shaderlens_model::debug::{Event, Finding, FindingKind, Moment};
use shaderlens_model::results::{Layout, MemoryId};

#[derive(Default)]
pub struct Findings {
    all: Vec<Finding>,
    /// The finding for each site, or pair of sites, of the running kernel. `None` past the limit.
    by_site: FxHashMap<(FindingKind, u32, u32), Option<usize>>,
    seen_non_finite: bool,
}

impl Findings {
    pub fn begin_dispatch(&mut self) {
        self.by_site.clear();
    }

    pub fn is_full(&self) -> bool {
        self.all.len() >= limits::FINDINGS
    }

    pub fn by_line(&self) -> Vec<Finding> {
        let mut findings = self.all.clone();
        findings.sort_by_key(|finding| (finding.at.line, finding.at.place().1));
        findings
    }

    fn add(&mut self, new: Finding) -> Option<usize> {
        fn lines(finding: &Finding) -> impl PartialEq {
            let (here, there) =
                (finding.at.place(), finding.other.as_ref().map_or((None, 0), Event::place));
            (finding.kind, here.min(there), here.max(there))
        }
        let known = self.all.iter().position(|finding| lines(finding) == lines(&new));
        if known.is_none() && !self.is_full() {
            self.all.push(new);
            return Some(self.all.len() - 1);
        }
        known
    }
}

/// One occurrence of a fault.
#[derive(Clone, Copy)]
struct Fault {
    kind: FindingKind,
    site: u32,
    lane: usize,
    earlier: Option<Record>,
}

impl Fault {
    fn new(kind: FindingKind, site: u32, lane: usize) -> Self {
        Self { kind, site, lane, earlier: None }
    }
}

impl Observer {
    /// `message` gets the invocation and the earlier access, and is needed only for a new finding.
    fn report(
        &mut self,
        machine: &Machine,
        fault: Fault,
        message: &dyn Fn(&Self, &str, &Event) -> String,
    ) {
        if self.races.is_none() {
            return;
        }
        let key = (fault.kind, fault.site, fault.earlier.map_or(0, Record::site));
        let index = self.findings.by_site.get(&key).copied().unwrap_or_else(|| {
            let at = self.event(machine, fault.site, fault.lane);
            let other = fault.earlier.map(|earlier| Event {
                moment: Moment {
                    invocation: machine.global_id(earlier.who.into()),
                    tick: earlier.tick.into(),
                    ..at.moment
                },
                ..self.event(machine, earlier.site(), 0)
            });
            let message = message(
                self,
                &format!("invocation {}", at.moment.invocation_text()),
                other.as_ref().unwrap_or(&at),
            );
            let index =
                self.findings.add(Finding { kind: fault.kind, message, at, other, count: 0 });
            self.findings.by_site.insert(key, index);
            index
        });
        if let Some(index) = index {
            self.findings.all[index].count += 1;
        }
    }

    #[inline]
    pub(super) fn check_accesses(
        &mut self,
        machine: &Machine,
        memories: &[Vec<u8>],
        site: u32,
        slot: u32,
        role: Role,
        place: &impl Fn(usize) -> Option<Place>,
    ) {
        let Some(races) = &mut self.races else { return };
        let (binding, declared) =
            (&machine.bindings[slot as usize], &machine.kernel.slots[slot as usize]);
        let (class, granule) = match binding.textures.first() {
            Some(layout) => (Class::Texture, layout.texel_bytes),
            None if binding.shared => (Class::Shared, declared.granule),
            None => (Class::Buffer, declared.granule),
        };
        let is_wgsl = self.job.lowered.reflection.language == Language::Wgsl;
        let coherent = !is_wgsl
            || !machine.kernel.module.global_variables[declared.global]
                .memory_decorations
                .is_empty();
        let memory = Traits { class, coherent, zeroed: is_wgsl, exchanged: declared.exchanged };
        let (order, record) = (races.order(memory, role), Record::new(site, role, machine.tick));
        let (shift, writes) = (granule.trailing_zeros(), role.writes());

        if let Some(memory) = binding.plain().filter(|_| binding.shared) {
            let granules = (declared.shared_size.unwrap_or(0) >> shift) as usize;
            if let Some(reads) = races.postpone(order, memory, granules, record, writes) {
                for (lane, place) in
                    machine.active.lanes().filter_map(|lane| Some((lane, place(lane)?)))
                {
                    for index in place.offset >> shift..(place.offset + place.bytes) >> shift {
                        reads.push((lane as u32, index as u32));
                    }
                }
                return;
            }
        }
        let mut hazards = Vec::new();
        for lane in machine.active.lanes() {
            let Some(place) =
                place(lane).filter(|place| place.offset < memories[place.memory].len())
            else {
                continue;
            };
            let (mut index, end) = (place.offset >> shift, (place.offset + place.bytes) >> shift);
            let mut found = races.access(order, place.memory, index, lane, record, writes);
            while index + 1 < end {
                index += 1;
                found = races.access(order, place.memory, index, lane, record, writes).or(found);
            }
            if let Some(hazard) = found {
                hazards.push((lane, place, hazard));
            }
        }
        for (lane, place, hazard) in hazards {
            self.report_hazard(
                machine,
                Fault::new(FindingKind::Race, site, lane),
                slot,
                role,
                place,
                hazard,
            );
        }
    }

    #[cold]
    fn report_hazard(
        &mut self,
        machine: &Machine,
        fault: Fault,
        slot: u32,
        role: Role,
        place: Place,
        hazard: Hazard,
    ) {
        let element = |observer: &Self| observer.element(machine, slot, place);
        let Hazard::Race { earlier, earlier_writes } = hazard else {
            return self.report(
                machine,
                Fault { kind: FindingKind::Uninitialized, ..fault },
                &|observer, who, _| {
                    format!(
                        "{who} reads `{}` before anything in its workgroup has written it",
                        element(observer)
                    )
                },
            );
        };
        let invocations = u64::from(machine.kernel.invocations());
        let together =
            u64::from(earlier.who) / invocations == machine.serial(fault.lane) / invocations;
        let verb = |writes, atomic| match (writes, atomic) {
            (true, true) => "atomically writes",
            (true, false) => "writes",
            (false, true) => "atomically reads",
            (false, false) => "reads",
        };
        self.report(machine, Fault { earlier: Some(earlier), ..fault }, &|observer, who, other| {
            format!(
                "{} `{}`: {who} {} it on {} and invocation {} {} it on {}, {}",
                if role.is_atomic() && earlier.is_atomic() {
                    "race between atomics on"
                } else {
                    "data race on"
                },
                element(observer),
                verb(role.writes(), role.is_atomic()),
                observer.event(machine, fault.site, fault.lane).line_text(),
                other.moment.invocation_text(),
                verb(earlier_writes, earlier.is_atomic()),
                other.line_text(),
                match (together, machine.bindings[slot as usize].shared) {
                    (false, _) => "in different workgroups",
                    (true, true) => "with no barrier between them",
                    (true, false) => "with no barrier for this kind of memory between them",
                },
            )
        });
    }

    fn element(&self, machine: &Machine, slot: u32, place: Place) -> String {
        if let Some(memory) = self.job.memories.get(place.memory) {
            return element_at(memory, place.offset);
        }
        let module = &machine.kernel.module;
        let global = &module.global_variables[machine.kernel.slots[slot as usize].global];
        let ty = module_type(module, &module.types[global.ty].inner, None);
        format!("{}{}", global.name.as_deref().unwrap_or(""), path_at(&ty, place.offset as u32))
    }

    pub fn barrier(&mut self, machine: &Machine, site: u32, flags: Barrier, control: bool) {
        let Some(races) = &mut self.races else { return };
        races.barrier(machine, flags, control);
        let present = machine.active.count() as usize;
        if control && !flags.contains(Barrier::SUB_GROUP) && present < machine.lanes {
            let lane = machine.active.lanes().next().unwrap_or(0);
            self.report(machine, Fault::new(FindingKind::DivergentBarrier, site, lane), &|_, who, _| {
                let absent = (0..machine.lanes).find(|&lane| !machine.active.contains(lane)).unwrap_or(0);
                format!(
                    "only {present} of the workgroup's {} invocations reach this barrier: {who} does and invocation {} does not",
                    machine.lanes,
                    machine.moment(absent).invocation_text(),
                )
            });
        }
    }

    pub fn check_index(&mut self, machine: &Machine, instr: &Instr, signed: bool, what: u32) {
        let [indices, lengths] = [0, 1].map(|at| machine.registers.source(instr.args[at]));
        let outside = |chunk| {
            let (indices, lengths) = (indices.chunk(chunk), lengths.chunk(chunk));
            true_lanes(words!(|lane| u32::from(indices[lane] >= lengths[lane]).wrapping_neg()))
        };
        for lane in lanes_where(machine, indices.is_uniform() && lengths.is_uniform(), outside) {
            self.report(
                machine,
                Fault::new(FindingKind::OutOfBounds, instr.site, lane),
                &|_, who, _| {
                    let index = if signed {
                        i64::from(indices.lane(lane) as i32)
                    } else {
                        indices.lane(lane).into()
                    };
                    let name = &machine.kernel.symbols.indexed[what as usize];
                    let within =
                        if name.is_empty() { String::new() } else { format!(" in `{name}`") };
                    format!(
                        "index {index} is out of bounds{within}, where the length is {}, in {who}",
                        lengths.lane(lane)
                    )
                },
            );
        }
    }

    pub fn outside_texture(
        &mut self,
        machine: &Machine,
        site: u32,
        lane: usize,
        memory: MemoryId,
        at: [u32; 3],
    ) {
        self.report(
            machine,
            Fault::new(FindingKind::OutOfBounds, site, lane),
            &|observer, who, _| {
                let memory = &observer.job.memories[memory];
                let Layout::Texture(layout) = &memory.layout else { return String::new() };
                let ([x, y, z], (width, height, layers)) =
                    (at.map(|at| at as i32), (layout.width, layout.height, layout.layers));
                let (texel, size) = match layers > 1 || z != 0 {
                    true => (format!("({x}, {y}, {z})"), format!("{width}×{height}×{layers}")),
                    false => (format!("({x}, {y})"), format!("{width}×{height}")),
                };
                let what = if at[0] < width && at[1] < height && at[2] < layers {
                    "the level or sample of texel"
                } else {
                    "texel"
                };
                format!(
                    "{what} {texel} is out of bounds in `{}`, which is {size}, in {who}",
                    memory.name
                )
            },
        );
    }

    pub fn inactive_lane(&mut self, machine: &Machine, site: u32, lane: usize, wanted: i64) {
        self.report(machine, Fault::new(FindingKind::InactiveLane, site, lane), &|_, who, _| {
            let size = machine.subgroup_size();
            match wanted < size as i64 {
                true => format!(
                    "{who} reads from lane {wanted} of its subgroup, which is an inactive lane"
                ),
                false => format!(
                    "{who} reads from lane {wanted} of a subgroup that has only {size} lanes"
                ),
            }
        });
    }

    pub fn check_finite(
        &mut self,
        machine: &Machine,
        instr: &Instr,
        wide: bool,
        operands_wide: bool,
    ) {
        if self.findings.seen_non_finite {
            return;
        }
        let infinity = |wide| if wide { 0x7ff0_0000 } else { 0x7f80_0000u32 };
        let (results, exponent) = (machine.registers.source(instr.args[0]), infinity(wide));
        let non_finite = |chunk| {
            let results = results.chunk(chunk);
            true_lanes(
                words!(|lane| u32::from(results[lane] & exponent == exponent).wrapping_neg()),
            )
        };
        for lane in lanes_where(machine, results.is_uniform(), non_finite) {
            // Magnitudes order as finite, infinite, NaN.
            let rank = |word: u32, wide| (word & 0x7fff_ffff).cmp(&infinity(wide));
            let result = rank(results.lane(lane), wide);
            if instr
                .inputs()
                .iter()
                .all(|&operand| rank(machine.registers.get(operand, lane), operands_wide) < result)
            {
                self.findings.seen_non_finite = true;
                let what = if result.is_gt() { "NaN" } else { "infinity" };
                return self.report(
                    machine,
                    Fault::new(FindingKind::NonFinite, instr.site, lane),
                    &|_, who, _| format!("{who} makes the run's first {what} here"),
                );
            }
        }
    }
}

/// The active lanes that a test of whole chunks picks.
#[inline(always)]
fn lanes_where(machine: &Machine, uniform: bool, test: impl Fn(usize) -> u16) -> Vec<usize> {
    let mut lanes = Vec::new();
    if uniform && test(0) == 0 {
        return lanes;
    }
    for chunk in Ones(machine.active.chunks) {
        let picked = test(chunk) & machine.active.bits[chunk];
        if picked != 0 {
            lanes.extend(Ones(picked.into()).map(|lane| chunk * crate::lanes::CHUNK + lane));
        }
    }
    lanes
}

//! What watches a run: the checks, the heat map, and the record of writes.

mod checks;
mod races;

use crate::code::{Instrument, Kernel, Role};

use crate::machine::{Machine, Place};
use checks::Findings;
use races::Races;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_model::debug::{Event, LineHeat, Observations, Writer};
use shaderlens_model::results::MemoryId;
use shaderlens_run::Job;
use std::collections::BTreeMap;

pub struct Observer {
    job: Job,

    findings: Findings,
    /// `None` when the checks are off.
    races: Option<Races>,
    heat: Option<Heat>,
    pub watch: Option<Watch>,
    /// The words that the batch has overwritten, as they were, so that it can begin again.
    pub journal: Option<FxHashMap<(MemoryId, usize), [u8; 4]>>,
}

/// Follows the writes to one offset. It does so in every memory, as any may be swapped in later.
pub struct Watch {
    pub offset: usize,
    pub writers: Vec<Writer>,
}

#[derive(Default)]
struct Heat {
    /// For each site of the running kernel.
    sites: Vec<LineHeat>,
    lines: BTreeMap<u32, LineHeat>,
}

impl Observer {
    pub fn new(job: &Job) -> Self {
        Self {
            job: job.clone(),

            findings: Findings::default(),
            races: job.settings.checks.then(Races::default),
            heat: job.settings.heat_map.then(Heat::default),
            watch: None,
            journal: None,
        }
    }

    pub fn instrument(&self) -> Instrument {
        let (checks, writes) = (self.races.is_some(), self.is_watching());
        Instrument {
            statements: writes || self.heat.is_some(),
            writes,
            checks,
            variables: self.journal.is_some(),
        }
    }

    /// Whether anything wants to hear of accesses.
    pub fn is_watching(&self) -> bool {
        self.races.is_some() || self.watch.is_some() || self.journal.is_some()
    }

    pub fn event(&self, machine: &Machine, site: u32, lane: usize) -> Event {
        Event {
            moment: machine.moment(lane),
            ..self.place(machine.kernel.symbols.sites[site as usize].span)
        }
    }

    /// An event that says only where it is.
    pub fn place(&self, span: Option<Span>) -> Event {
        let (sources, Some(span)) = (&self.job.lowered.sources, span) else {
            return Event::default();
        };
        Event {
            span: Some(sources.locate(span)),
            line: sources.own_line(span),
            included: sources.included_place(span),
            ..Event::default()
        }
    }

    pub fn begin_dispatch(&mut self, machine: &Machine, memories: usize) {
        self.findings.begin_dispatch();
        if let Some(races) = &mut self.races {
            races.begin_dispatch(memories);
        }
        if let Some(heat) = &mut self.heat {
            heat.sites = vec![LineHeat::default(); machine.kernel.symbols.sites.len()];
        }
    }

    pub fn begin_batch(&mut self, machine: &Machine) {
        if let Some(races) = &mut self.races {
            races.begin_batch(machine);
        }
        if let Some(journal) = &mut self.journal {
            journal.clear();
        }
    }

    #[inline]
    pub fn count(&mut self, machine: &Machine, site: u32) {
        let Some(heat) = &mut self.heat else { return };
        let size = machine.kernel.invocations() as usize;
        let groups = (0..machine.lanes)
            .step_by(size)
            .filter(|&first| (first..first + size).any(|lane| machine.active.contains(lane)));
        let counts = &mut heat.sites[site as usize];
        counts.runs += u64::from(machine.active.count());
        counts.lanes += (groups.count() * size) as u64;
    }

    /// Moves the counts from sites to lines. In each call, a line ran as often as its busiest statement.
    pub fn total_heat(&mut self, kernel: &Kernel) {
        let Some(heat) = &mut self.heat else { return };
        let line = |span| self.job.lowered.sources.own_line(span);
        let mut busiest: FxHashMap<(u32, u32), LineHeat> = FxHashMap::default();
        for (site, counts) in
            kernel.symbols.sites.iter().zip(&mut heat.sites).filter(|(_, counts)| counts.runs > 0)
        {
            let (counts, best) = (
                std::mem::take(counts),
                busiest.entry((site.span.map_or(0, line), site.frame)).or_default(),
            );
            if counts.runs > best.runs {
                *best = counts;
            }
        }
        for ((line, _), counts) in busiest {
            let total = heat.lines.entry(line).or_insert(LineHeat { line, runs: 0, lanes: 0 });
            total.runs += counts.runs;
            total.lanes += counts.lanes;
        }
    }

    /// Each active lane is about to access `place`, if it has one.
    #[inline]
    pub fn accesses(
        &mut self,
        machine: &Machine,
        memories: &[Vec<u8>],
        site: u32,
        slot: u32,
        role: Role,
        place: impl Fn(usize) -> Option<Place>,
    ) {
        if self.races.is_some() {
            self.check_accesses(machine, memories, site, slot, role, &place);
        }
        if role.writes() && (self.watch.is_some() || self.journal.is_some()) {
            self.record_writes(machine, memories, site, &place);
        }
    }

    fn record_writes(
        &mut self,
        machine: &Machine,
        memories: &[Vec<u8>],
        site: u32,
        place: &dyn Fn(usize) -> Option<Place>,
    ) {
        for (lane, place) in machine.active.lanes().filter_map(|lane| Some((lane, place(lane)?))) {
            let bytes = place.offset..place.offset.saturating_add(place.bytes);
            if let Some(journal) = &mut self.journal {
                let (words, _) = memories[place.memory].as_chunks::<4>();
                for (index, &word) in
                    words.iter().enumerate().take(bytes.end.div_ceil(4)).skip(bytes.start / 4)
                {
                    journal.entry((place.memory, index)).or_insert(word);
                }
            }
            if self.watch.as_ref().is_some_and(|watch| bytes.contains(&watch.offset)) {
                let event = self.event(machine, site, lane);
                if let Some(writer) =
                    self.watch.as_mut().and_then(|watch| watch.writers.get_mut(place.memory))
                {
                    writer.event = Some(event);
                    writer.entry = machine.kernel.entry_name().into();
                    writer.writes += 1;
                }
            }
        }
    }

    pub fn observations(&self) -> Observations {
        Observations {
            checked: self.races.is_some(),
            findings: self.findings.by_line(),
            heat: self.heat.iter().flat_map(|heat| heat.lines.values().copied()).collect(),
        }
    }

    /// Says so when the checks could not see everything.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let memory = self.races.as_ref().is_some_and(Races::ran_out_of_memory).then(|| {
            let limit = crate::limits::SHADOW_BYTES >> 20;
            format!("the race checker used all of its {limit} MiB, so part of a dispatch was not checked for races")
        });
        let findings = self
            .findings
            .is_full()
            .then(|| format!("only the first {} findings are listed", crate::limits::FINDINGS));
        memory.into_iter().chain(findings)
    }
}

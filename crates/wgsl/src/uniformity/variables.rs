//! The node for each variable's value, as assignments and the joining of branches change it.
//!
//! Every change goes in a journal. Where paths meet, only the variables in the journal are looked
//! at, so that a branch costs what it assigns, however many variables there are.

use super::graph::{Graph, Node};
use rustc_hash::FxHashMap;
use shaderlens_tree::LocalId;

/// Past this, the analysis is refused, so nothing more needs to be joined.
const STEPS: usize = 25_000_000;

pub struct Variables {
    values: Vec<Option<Node>>,
    /// Each change, with the value before it.
    journal: Vec<(LocalId, Option<Node>)>,
    /// The locals are declared in order, and this many have been.
    pub declared: usize,
    pub steps: usize,
}

/// A place where paths meet.
#[derive(Default)]
pub struct Join {
    /// Only the locals before this one are in scope there.
    limit: usize,
    /// How much of the journal the paths so far account for.
    read: usize,
    is_reached: bool,
    merged: FxHashMap<LocalId, Node>,
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self { values: vec![None; count], journal: Vec::new(), declared: 0, steps: 0 }
    }

    /// `None` until it is declared.
    pub fn get(&self, local: LocalId) -> Option<Node> {
        self.values[local.index()]
    }

    pub fn set(&mut self, local: LocalId, value: Node) {
        self.declared = self.declared.max(local.index() + 1);
        self.journal.push((local, self.values[local.index()].replace(value)));
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Each variable before `limit` that has changed since `mark`, with the value that it had then.
    fn changes(&mut self, mark: usize, limit: usize) -> FxHashMap<LocalId, Option<Node>> {
        self.steps += self.journal.len() - mark;
        let since = if self.steps > STEPS { &[] } else { &self.journal[mark..] };
        since.iter().rev().copied().filter(|(local, _)| local.index() < limit).collect()
    }

    /// Gives the variables before `limit` the values that they had at `mark`.
    pub fn rewind(&mut self, mark: usize, limit: usize) {
        for (local, value) in self.changes(mark, limit) {
            if let Some(value) = value.filter(|&value| Some(value) != self.get(local)) {
                self.set(local, value);
            }
        }
    }

    pub fn join(&self, limit: usize) -> Join {
        Join { limit, read: self.mark(), ..Join::default() }
    }

    /// Control goes from here to the join.
    pub fn arrive(&mut self, join: &mut Join, graph: &mut Graph) {
        if join.is_reached {
            for (local, before) in self.changes(join.read, join.limit) {
                let Some(now) = self.get(local).filter(|&now| Some(now) != before) else {
                    continue;
                };
                let merged = *join.merged.entry(local).or_insert_with(|| {
                    let merged = graph.node();
                    before.into_iter().for_each(|before| graph.edge(merged, before));
                    merged
                });
                graph.edge(merged, now);
            }
        }
        (join.read, join.is_reached) = (self.mark(), true);
    }

    /// Goes on from the join.
    pub fn resume(&mut self, join: Join) {
        self.rewind(join.read, join.limit);
        join.merged.into_iter().for_each(|(local, merged)| self.set(local, merged));
    }
}

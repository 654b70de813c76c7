//! Barriers, with the scopes and semantics that each language gives them.

use super::Emitter;
use crate::grammar::Op;
use crate::module::Id;
use naga::Barrier;
use shaderlens_model::{Language, Stage};
use shaderlens_tree::{Expr, Written};

pub(super) const DEVICE: u32 = 1;
pub(super) const WORKGROUP: u32 = 2;
pub(super) const SUBGROUP: u32 = 3;

const ACQUIRE_RELEASE: u32 = 0x8;
const MEMORIES: [(Barrier, u32); 3] =
    [(Barrier::STORAGE, 0x40), (Barrier::WORK_GROUP, 0x100), (Barrier::TEXTURE, 0x800)];

impl Emitter<'_> {
    pub(super) fn control_barrier(&mut self, mut memory: Barrier) -> Id {
        let waits_for = if memory.contains(Barrier::SUB_GROUP) { SUBGROUP } else { WORKGROUP };
        if memory == Barrier::SUB_GROUP {
            memory = Barrier::all();
        }
        // WGSL's barriers reach no further than the workgroup.
        let is_wide = waits_for == WORKGROUP
            && memory.intersects(Barrier::STORAGE | Barrier::TEXTURE)
            && !self.is_from(Language::Wgsl);
        let [scope, semantics] = self.ordering(if is_wide { DEVICE } else { waits_for }, memory);
        let waits_for = self.uint(waits_for).id;
        self.command(Op::ControlBarrier, &[waits_for, scope, semantics]);
        0
    }

    pub(super) fn memory_barrier(&mut self, memory: Barrier, expr: &Expr) -> Id {
        let name = match expr.written.as_deref() {
            Some(Written::Name(name)) => name.as_str(),
            _ => "",
        };
        let has_workgroup = self.entry().is_none_or(|entry| entry.stage == Stage::Compute);
        let scope = match name {
            _ if name.starts_with("subgroup") => SUBGROUP,
            "groupMemoryBarrier" | "GroupMemoryBarrier" if has_workgroup => WORKGROUP,
            _ => DEVICE,
        };
        // A fence must name some memory.
        let names_none = memory.difference(Barrier::SUB_GROUP).is_empty();
        let words = self.ordering(scope, if names_none { Barrier::all() } else { memory });
        self.command(Op::MemoryBarrier, &words);
        0
    }

    /// The ids of a memory scope and of the semantics that order this memory in it.
    fn ordering(&mut self, scope: u32, memory: Barrier) -> [Id; 2] {
        if scope == SUBGROUP {
            self.use_subgroups();
        }
        self.orders_device_memory |= memory.intersects(Barrier::STORAGE | Barrier::TEXTURE);
        let bits: u32 = MEMORIES.iter().filter(|it| memory.contains(it.0)).map(|it| it.1).sum();
        let semantics = if bits == 0 { 0 } else { bits | ACQUIRE_RELEASE };
        [scope, semantics].map(|word| self.uint(word).id)
    }
}

//! Finishes the code: drops what is not needed, shares registers, and resolves labels.

use super::{Label, VirtualRegisters};
use crate::code::{Instr, Op, Slot};
use crate::lanes::{Reg, Words};
use crate::limits;
use rustc_hash::FxHashMap;

/// Gives the size of the register file in chunks, or `None` if that is past the limit.
pub fn finish(
    code: &mut Vec<Instr>,
    registers: &VirtualRegisters,
    labels: &[Label],
    slots: &[Slot],
    constants: usize,
    stride: u32,
) -> Option<usize> {
    // Nothing races with a read of what nobody writes.
    code.retain(|instr| match instr.op {
        Op::Observe { access, .. } => {
            let slot = &slots[access.slot as usize];
            slot.written || slot.shared_size.is_some()
        }
        _ => true,
    });
    drop_unused(code, registers);
    read_variables_in_place(code, registers);
    drop_unused(code, registers);
    let chunks = assign_places(code, registers, constants, stride)?;
    resolve_labels(code, labels);
    Some(chunks)
}

fn drop_unused(code: &mut Vec<Instr>, registers: &VirtualRegisters) {
    let mut read = vec![false; registers.group_of.len()];
    let mut keep = vec![true; code.len()];
    for (position, instr) in code.iter().enumerate().rev() {
        keep[position] = match instr.op {
            Op::Observe { paired: true, .. } => keep[position + 1],
            _ => !instr.op.is_pure() || instr.writes().any(|reg| read[reg.0 as usize]),
        };
        if keep[position] {
            instr.reads().for_each(|reg| read[reg.0 as usize] = true);
        }
    }
    let mut keep = keep.into_iter();
    code.retain(|_| keep.next().unwrap_or(true));
}

/// The first and last position at which each group matters. What is made before a loop and used
/// inside it lives to the loop's end.
fn lifetimes(code: &[Instr], registers: &VirtualRegisters) -> Vec<Option<(usize, usize)>> {
    let mut ends = FxHashMap::default();
    let mut starts = Vec::new();
    for (position, instr) in code.iter().enumerate() {
        match instr.op {
            Op::LoopStart => starts.push(position),
            Op::Repeat { .. } => ends.extend(starts.pop().map(|start| (start, position))),
            _ => {}
        }
    }
    let mut lifetimes = vec![None; registers.groups.len()];
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, instr) in code.iter().enumerate() {
        match instr.op {
            Op::LoopStart => loops.push((position, ends[&position])),
            Op::Repeat { .. } => drop(loops.pop()),
            _ => {}
        }
        for reg in instr.reads().chain(instr.writes()) {
            let (first, last) = lifetimes[registers.group(reg)].get_or_insert((position, position));
            let entered_since = loops.get(loops.partition_point(|&(start, _)| start < *first));
            *last = entered_since.map_or(position, |&(_, end)| end).max(*last);
        }
    }
    lifetimes
}

/// A copy of a variable is not needed when the variable stays the same for as long as it is used.
fn read_variables_in_place(code: &mut [Instr], registers: &VirtualRegisters) {
    let lifetimes = lifetimes(code, registers);
    let mut stores: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (position, instr) in code.iter().enumerate() {
        if matches!(instr.op, Op::Assign { .. } | Op::Scatter { .. } | Op::Clear { .. }) {
            stores.entry(registers.group(instr.out)).or_default().push(position);
        }
    }
    let mut original: Vec<Reg> = (0..registers.group_of.len() as u32).map(Reg).collect();
    for (position, instr) in code.iter_mut().enumerate() {
        instr.rename(|reg| original[reg.0 as usize]);
        if let (Op::Copy, Some((_, last))) = (&instr.op, lifetimes[registers.group(instr.out)]) {
            let stores = stores.get(&registers.group(instr.args[0])).map_or(&[][..], Vec::as_slice);
            let next_store = stores.get(stores.partition_point(|&store| store < position));
            if next_store.is_none_or(|&store| store >= last) {
                original[instr.out.0 as usize] = instr.args[0];
            }
        }
    }
}

/// A result never shares a place with an operand of the same instruction.
fn assign_places(
    code: &mut [Instr],
    registers: &VirtualRegisters,
    constants: usize,
    stride: u32,
) -> Option<usize> {
    let lifetimes = lifetimes(code, registers);
    let mut events: Vec<(usize, bool, usize)> = Vec::new();
    for (group, lifetime) in lifetimes.into_iter().enumerate() {
        if let (Some((first, last)), None) = (lifetime, registers.groups[group].constant) {
            events.extend([(first, false, group), (last, true, group)]);
        }
    }
    events.sort_unstable();

    let mut places: Vec<u32> =
        registers.groups.iter().map(|group| group.constant.unwrap_or(0)).collect();
    let mut free: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut size = constants as u64;
    for (_, dies, group) in events {
        let words = registers.groups[group].words;
        let free = free.entry(words).or_default();
        if dies {
            free.push(places[group]);
        } else if let Some(place) = free.pop() {
            places[group] = place;
        } else {
            places[group] = size as u32;
            size += u64::from(words) * u64::from(stride);
            if size > (limits::REGISTER_BYTES / size_of::<Words>()) as u64 {
                return None;
            }
        }
    }
    for instr in code {
        instr.rename(|reg| {
            let group = &registers.groups[registers.group(reg)];
            let step = if group.constant.is_some() { 1 } else { stride };
            Reg(places[registers.group(reg)] + (reg.0 - group.first.0) * step)
        });
    }
    Some(size as usize)
}

fn resolve_labels(code: &mut [Instr], labels: &[Label]) {
    let end = code.len() as u32;
    let mut positions = vec![end; labels.len()];
    for (position, instr) in code.iter().enumerate() {
        if let Op::Merge { label, .. } = instr.op {
            positions[label as usize] = position as u32;
        }
    }
    // No lane waits at a label that nothing branches to, so it stands for the next one out.
    for (index, label) in labels.iter().enumerate() {
        if let (false, Some(parent)) = (label.used, label.parent) {
            positions[index] = positions[parent as usize];
        }
    }
    let mut loops = Vec::new();
    for (position, instr) in code.iter_mut().enumerate() {
        match &mut instr.op {
            Op::Branch { target, skip, .. } => {
                (*target, *skip) = (positions[*target as usize], positions[*skip as usize])
            }
            Op::Merge { label, skip, .. } => {
                *skip =
                    labels[*label as usize].parent.map_or(end, |parent| positions[parent as usize]);
            }
            Op::LoopStart => loops.push(position as u32 + 1),
            Op::Repeat { target } => *target = loops.pop().unwrap_or(0),
            _ => {}
        }
    }
}

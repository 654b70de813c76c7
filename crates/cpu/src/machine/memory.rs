//! Loads, stores and atomics. Bytes outside a memory read as zero, and writes to them are dropped.

use super::{Machine, World};
use crate::code::{Access, Instr, Role, ScalarFn};
use crate::lanes::{CHUNK, Ones, Words, words};

use shaderlens_model::results::MemoryId;

/// Some bytes of a memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub memory: MemoryId,
    pub offset: usize,
    pub bytes: usize,
}

impl Machine {
    pub fn place(&self, access: Access, address: u32, element: u32) -> Place {
        let binding = &self.bindings[access.slot as usize];
        let (offset, bytes) = (address.wrapping_add(access.offset) as usize, access.bytes as usize);
        let Some(tensors) = &binding.tensors else {
            return Place { memory: binding.memories[binding.position(element)], offset, bytes };
        };
        let Some(which) = tensors.starts.partition_point(|&start| start <= offset).checked_sub(1)
        else {
            return Place { memory: tensors.header, offset, bytes };
        };
        Place { memory: binding.memories[which], offset: offset - tensors.starts[which], bytes }
    }

    fn place_for(&self, instr: &Instr, access: Access, lane: usize) -> Place {
        self.place(
            access,
            self.registers.get(instr.args[0], lane),
            self.registers.get(instr.args[2], lane),
        )
    }

    #[inline]
    fn plain_words(&self, access: Access) -> Option<MemoryId> {
        self.bindings[access.slot as usize].plain().filter(|_| access.bytes == 4)
    }

    #[inline(never)]
    pub(super) fn load(&self, instr: &Instr, access: Access, memories: &[Vec<u8>]) {
        let Some(memory) = self.plain_words(access) else {
            for lane in self.active.lanes() {
                self.put_result(
                    instr,
                    lane,
                    read_bytes(memories, self.place_for(instr, access, lane)),
                );
            }
            return;
        };
        let (stored, _) = memories[memory].as_chunks::<4>();
        let word =
            |index: u32| stored.get(index as usize).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let addresses = self.registers.source(instr.args[0]);
        if addresses.is_uniform() {
            return self
                .registers
                .set_uniform(instr.out, word(addresses.lane(0).wrapping_add(access.offset) / 4));
        }
        let out = self.registers.varying(instr.out);
        for chunk in Ones(self.active.chunks) {
            let indices = word_indices(addresses.chunk(chunk), access.offset);
            if let Some(words) = read_regular(stored, &indices) {
                out[chunk].set(words);
                continue;
            }
            // A chunk holds two rows of the usual 8 by 8 workgroup.
            let (halves, _) = indices.as_chunks::<{ CHUNK / 2 }>();
            out[chunk].set(
                match read_regular(stored, &halves[0])
                    .and_then(|low| Some((low, read_regular(stored, &halves[1])?)))
                {
                    Some((low, high)) => words!(|lane| if lane < CHUNK / 2 {
                        low[lane]
                    } else {
                        high[lane - CHUNK / 2]
                    }),
                    None => words!(|lane| word(indices[lane])),
                },
            );
        }
    }

    #[inline(never)]
    pub(super) fn store(&self, instr: &Instr, access: Access, memories: &mut [Vec<u8>]) {
        let Some(memory) = self.plain_words(access) else {
            for lane in self.active.lanes() {
                write_bytes(
                    memories,
                    self.place_for(instr, access, lane),
                    self.operand(instr, 1, lane),
                );
            }
            return;
        };
        let (stored, _) = memories[memory].as_chunks_mut::<4>();
        let (addresses, values) =
            (self.registers.source(instr.args[0]), self.registers.source(instr.args[1]));
        for chunk in Ones(self.active.chunks) {
            let (indices, values) =
                (word_indices(addresses.chunk(chunk), access.offset), values.chunk(chunk));
            let active = self.active.bits[chunk];
            if active == u16::MAX
                && steps_by(&indices, 1)
                && let Some(run) =
                    stored.get_mut(indices[0] as usize..).and_then(<[_]>::first_chunk_mut::<CHUNK>)
            {
                *run = values.map(u32::to_le_bytes);
                continue;
            }
            for lane in Ones(active.into()) {
                if let Some(word) = stored.get_mut(indices[lane % CHUNK] as usize) {
                    *word = values[lane % CHUNK].to_le_bytes();
                }
            }
        }
    }

    /// Applies in lane order.
    pub(super) fn atomic(
        &self,
        instr: &Instr,
        access: Access,
        function: ScalarFn,
        memories: &mut [Vec<u8>],
    ) {
        let Some(memory) = self.plain_words(access) else {
            for lane in self.active.lanes() {
                let place = self.place_for(instr, access, lane);
                let expected = self.registers.get_wide(instr.inputs()[2], instr.inputs()[3], lane);
                let old = read_bytes(memories, place);
                write_bytes(memories, place, function(old, self.operand(instr, 1, lane), expected));
                self.put_result(instr, lane, old);
            }
            return;
        };
        let (stored, _) = memories[memory].as_chunks_mut::<4>();
        let [addresses, values, expected] =
            [instr.args[0], instr.args[1], instr.inputs()[2]].map(|reg| self.registers.source(reg));
        let out = self.registers.varying(instr.out);
        for chunk in Ones(self.active.chunks) {
            let indices = word_indices(addresses.chunk(chunk), access.offset);
            let (values, expected, mut old) =
                (values.chunk(chunk), expected.chunk(chunk), [0; CHUNK]);
            for lane in Ones(self.active.bits[chunk].into()).map(|lane| lane % CHUNK) {
                if let Some(word) = stored.get_mut(indices[lane] as usize) {
                    old[lane] = u32::from_le_bytes(*word);
                    *word = (function(old[lane].into(), values[lane].into(), expected[lane].into())
                        as u32)
                        .to_le_bytes();
                }
            }
            out[chunk].set(old);
        }
    }

    pub(super) fn observe(&self, instr: &Instr, access: Access, role: Role, world: &mut World) {
        let addresses = self.registers.source(instr.args[0]);
        let plain =
            self.bindings[access.slot as usize].plain().filter(|_| role != Role::NarrowWrite);
        if let Some(memory) = plain {
            let place = |lane| {
                let offset = addresses.lane(lane).wrapping_add(access.offset) as usize;
                Some(Place { memory, offset, bytes: access.bytes as usize })
            };
            return world.observer.accesses(
                self,
                &world.memories,
                instr.site,
                access.slot,
                role,
                place,
            );
        }
        let place = |lane| {
            let mut place = self.place_for(instr, access, lane);
            if role == Role::NarrowWrite {
                let cleared = !self.registers.get(instr.args[1], lane);
                place.offset += cleared.trailing_zeros() as usize / 8;
                place.bytes = cleared.count_ones() as usize / 8;
            }
            Some(place)
        };
        world.observer.accesses(self, &world.memories, instr.site, access.slot, role, place);
    }
}

#[inline(always)]
fn word_indices(addresses: Words, offset: u32) -> Words {
    words!(|lane| addresses[lane].wrapping_add(offset) / 4)
}

/// Reads words that are neighbours, or all the same one, without a gather.
#[inline(always)]
fn read_regular<const N: usize>(stored: &[[u8; 4]], indices: &[u32; N]) -> Option<[u32; N]> {
    let from_first = stored.get(indices[0] as usize..)?;
    if steps_by(indices, 1) {
        let run = from_first.first_chunk::<N>()?;
        Some(std::array::from_fn(|lane| u32::from_le_bytes(run[lane])))
    } else if steps_by(indices, 0) {
        Some([u32::from_le_bytes(*from_first.first()?); N])
    } else {
        None
    }
}

/// Whether each index is `step` more than the one before.
#[inline(always)]
fn steps_by<const N: usize>(indices: &[u32; N], step: u32) -> bool {
    // The ends rule out most chunks before any vector work is done.
    if indices[N - 1] != indices[0].wrapping_add(step * (N as u32 - 1)) {
        return false;
    }
    let (mut differences, mut lane) = (0, 0);
    while lane < N {
        differences |= indices[lane] ^ indices[0].wrapping_add(step * lane as u32);
        lane += 1;
    }
    differences == 0
}

/// Reads up to eight bytes.
pub fn read_bytes(memories: &[Vec<u8>], place: Place) -> u64 {
    let bytes = memories[place.memory].get(place.offset..place.offset.saturating_add(place.bytes));
    bytes.unwrap_or(&[]).iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

pub fn write_bytes(memories: &mut [Vec<u8>], place: Place, value: u64) {
    let bytes =
        memories[place.memory].get_mut(place.offset..place.offset.saturating_add(place.bytes));
    for (byte, new) in bytes.unwrap_or(&mut []).iter_mut().zip(value.to_le_bytes()) {
        *byte = new;
    }
}

//! Direct3D's registers: those that DXC or slangc gives a resource, or those that stand for a binding.

use crate::{Bindings, Bound, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Language;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{BufferKind, GlobalId, Length, Program, Register, Type};
use std::fmt;

const LOOSE_UNIFORMS: &str = "$Globals";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// One of `b`, `t`, `u` and `s`.
    pub class: char,
    pub number: u32,
    pub space: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}, space{}", self.class, self.number, self.space)
    }
}

impl From<Slot> for Register {
    fn from(slot: Slot) -> Self {
        Self { slot: Some((slot.class, slot.number)), space: Some(slot.space).filter(|&it| it > 0) }
    }
}

pub type Slots = FxHashMap<GlobalId, Slot>;

/// A register for each resource, by `Bound::global`. DXC alone leaves out those that are not used.
pub fn slots(program: &Program, bindings: &Bindings, is_used: &dyn Fn(&Bound) -> bool) -> Slots {
    let bound = bindings.resources.iter();
    let bound = bound.filter(|it| program.language != Language::Hlsl || is_used(it));
    let mut wants: Vec<_> = bound.filter_map(|it| Want::of(program, it)).collect();
    let mut file = File::default();
    match program.language {
        Language::Hlsl | Language::Slang => {
            wants.sort_by_cached_key(|want| u64::from(want.bound.name != LOOSE_UNIFORMS));
            file.grant_stated(program, &mut wants);
            match program.language {
                Language::Hlsl => file.fill_as_dxc(program, &wants),
                _ => file.fill_as_slangc(program, &wants),
            }
        }
        Language::Wgsl | Language::Glsl => file.follow_bindings(program, &mut wants),
    }
    file.slots
}

struct Want<'a> {
    bound: &'a Bound,
    class: char,
    /// `None` for an array without a length.
    count: Option<u32>,
}

impl<'a> Want<'a> {
    fn of(program: &Program, bound: &'a Bound) -> Option<Self> {
        let (mut ty, mut count) = (program[bound.global].ty, Some(1u32));
        while let Type::Array(element, length) = program.types[ty] {
            ty = element;
            count = match length {
                Length::Fixed(length) => count.map(|it| it.saturating_mul(length)),
                _ => None,
            };
        }
        let class = match program.types[ty] {
            Type::Buffer(buffer) => match buffer.kind {
                BufferKind::Constant | BufferKind::ParameterBlock | BufferKind::PushConstant => 'b',
                _ if buffer.access == Access::Read => 't',
                _ => 'u',
            },
            Type::Texture(texture) if texture.storage.is_some() => 'u',
            Type::Texture(_) => 't',
            Type::Sampler { .. } => 's',
            _ => return None,
        };
        Some(Self { bound, class, count })
    }

    fn stated(&self, program: &Program) -> Register {
        program[self.bound.origin].register.unwrap_or_default()
    }

    fn room(&self) -> u32 {
        self.count.unwrap_or(u32::MAX)
    }
}

/// The registers that have been given out.
#[derive(Default)]
struct File {
    slots: Slots,
    /// For each class and space, the starts and ends of what is taken, in order.
    taken: FxHashMap<(char, u32), Vec<(u32, u32)>>,
    spaces: FxHashSet<u32>,
    lowest_space: u32,
}

impl File {
    fn take(&mut self, want: &Want, number: u32, space: u32) {
        let ranges = self.taken.entry((want.class, space)).or_default();
        let end = number.saturating_add(want.room());
        let at = ranges.partition_point(|range| range.0 < number);
        match ranges[..at].last_mut().filter(|last| last.1 == number) {
            Some(last) => last.1 = end,
            None => ranges.insert(at, (number, end)),
        }
        self.spaces.insert(space);
        self.slots.insert(want.bound.global, Slot { class: want.class, number, space });
    }

    fn first_fit(&self, class: char, space: u32, least: u32, room: u32) -> u32 {
        let mut number = least;
        for &(start, end) in self.taken.get(&(class, space)).into_iter().flatten() {
            if number.saturating_add(room) <= start {
                break;
            }
            number = number.max(end);
        }
        number
    }

    fn new_space(&mut self) -> u32 {
        while !self.spaces.insert(self.lowest_space) && self.lowest_space < u32::MAX {
            self.lowest_space += 1;
        }
        self.lowest_space
    }

    /// The resources inside one declaration follow one another from its register.
    fn grant_stated(&mut self, program: &Program, wants: &mut Vec<Want>) {
        let mut next = FxHashMap::default();
        wants.retain(|want| {
            let Register { slot, space } = want.stated(program);
            let slot = slot.filter(|it| it.0 == want.class && want.bound.block.is_none());
            let Some((_, first)) = slot else { return true };
            let number: &mut u32 = next.entry(want.bound.origin).or_insert(first);
            self.take(want, *number, space.unwrap_or(0));
            *number = number.saturating_add(want.room());
            false
        });
    }

    fn fill_as_dxc(&mut self, program: &Program, wants: &[Want]) {
        for want in wants {
            let space = want.stated(program).space.unwrap_or(0);
            self.take(want, self.first_fit(want.class, space, 0, want.room()), space);
        }
    }

    /// A parameter block takes a space, and so does an array without a length. The rest of one
    /// declaration takes one run of each class.
    fn fill_as_slangc(&mut self, program: &Program, wants: &[Want]) {
        for want in wants {
            let is_plain = want.bound.block.is_none() && want.count.is_some();
            self.spaces.extend(want.stated(program).space.or(is_plain.then_some(0)));
        }
        let (mut block_spaces, mut claimed) = (FxHashMap::default(), FxHashSet::default());
        for run in wants.chunk_by(|a, b| a.bound.origin == b.bound.origin) {
            let mut next = FxHashMap::default();
            for want in run {
                let stated = want.stated(program).space;
                let space = match (want.count, want.bound.block) {
                    (None, None) => stated.unwrap_or_else(|| self.new_space()),
                    (None, Some(_)) => self.new_space(),
                    (_, Some(block)) => *block_spaces.entry(block).or_insert_with(|| {
                        let own = stated.filter(|_| claimed.insert(want.bound.origin));
                        own.unwrap_or_else(|| self.new_space())
                    }),
                    (_, None) => stated.unwrap_or(0),
                };
                let number = *next.entry((want.class, space)).or_insert_with(|| {
                    let alike = run.iter().filter(|it| it.class == want.class);
                    let room = alike.fold(0, |all: u32, it| all.saturating_add(it.room()));
                    self.first_fit(want.class, space, 0, room)
                });
                self.take(want, number, space);
                next.insert((want.class, space), number.saturating_add(want.room()));
            }
        }
    }

    /// A binding is a register in the space of its group, or the next where an array needs the room.
    /// What has no binding or no length gets a space after the groups.
    fn follow_bindings(&mut self, program: &Program, wants: &mut [Want]) {
        let binding_of = |want: &Want| {
            let owner = match want.bound.role {
                Role::Sampler(texture) => texture,
                _ => want.bound.global,
            };
            let request = program[owner].binding;
            Some((request.group.unwrap_or(0), request.binding?))
        };
        let key = |(group, binding): (u32, u32)| u64::from(group) << 32 | u64::from(binding);
        wants.sort_by_cached_key(|want| binding_of(want).map_or(u64::MAX, key));
        let groups = wants.iter().filter_map(|want| Some(binding_of(want)?.0.saturating_add(1)));
        self.lowest_space = groups.max().unwrap_or(0);
        // Entry points may each have a resource of their own at one binding.
        let mut shared = FxHashMap::default();
        for want in wants {
            let (number, space) = match binding_of(want).zip(want.count) {
                Some(((group, binding), count)) => {
                    let number = *(shared.entry((want.class, group, binding)))
                        .or_insert_with(|| self.first_fit(want.class, group, binding, count));
                    (number, group)
                }
                None => (0, self.new_space()),
            };
            self.take(want, number, space);
        }
    }
}

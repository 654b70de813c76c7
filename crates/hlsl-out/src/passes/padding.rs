//! Finds the padding with which Direct3D's packing gives a type the offsets that it has in the source.

use super::intrinsics::{NOWHERE, innermost};
use super::members::{Arrangement, rearrange};
use rustc_hash::FxHashMap;
use shaderlens_interface::{Laid, Layouts};
use shaderlens_model::Scalar;
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Layout, Length, Major, Member, Program, Struct, StructId, Type, TypeId, Types,
};
use std::rc::Rc;

/// Padding is copied with its struct, so a longer gap is better left to byte addresses.
const LONGEST_GAP: u32 = 256;
const REGISTER: u32 = 16;

pub struct Padding {
    layouts: Layouts,
    /// Each struct that a buffer holds, and a copy that has those members throughout.
    structs: FxHashMap<StructId, (Arrangement, TypeId)>,
    /// The structs of stage variables, where padding would become an input or an output.
    staged: Vec<StructId>,
}

/// One buffer's attempt to fit.
struct Attempt {
    rules: Layout,
    fitted: FxHashMap<(TypeId, Major), TypeId>,
    added: Vec<StructId>,
}

impl Padding {
    pub fn new(program: &Program) -> Self {
        let mut staged = Reach::default();
        for function in program.entry_points.iter().map(|it| &program[it.function]) {
            staged.add_type(program, function.result);
            for parameter in function.parameters.iter().filter(|it| it.uniform.is_none()) {
                staged.add_type(program, function[parameter.local].ty);
            }
        }
        let layouts = Layouts::new(program);
        Self { layouts, structs: FxHashMap::default(), staged: staged.structs }
    }

    /// Whether a type that is laid out like this can be declared under `rules`, with the padding that
    /// earlier buffers have settled. If so, its own is settled too. `size` is what it must take up.
    pub fn fits(
        &mut self,
        program: &mut Program,
        (ty, laid, major): (TypeId, &Rc<Laid>, Major),
        rules: Layout,
        size: Option<u32>,
    ) -> bool {
        let mut attempt = Attempt { rules, fitted: FxHashMap::default(), added: Vec::new() };
        let copy = self.fit(program, ty, laid, major, &mut attempt);
        let own = copy.map(|copy| self.layouts.of(&program.types, copy, rules, major).size);
        let fits = own.is_some() && size.is_none_or(|size| own == Some(size));
        if !fits {
            attempt.added.iter().for_each(|id| drop(self.structs.remove(id)));
        }
        fits
    }

    /// Whether a value of this type has padding in it.
    pub fn pads(&self, program: &Program, ty: TypeId) -> bool {
        let Type::Struct(id) = program.types[innermost(program, ty)] else { return false };
        let members = self.structs.get(&id).map_or(&[][..], |it| &it.0);
        members.iter().any(|(old, member)| old.is_none() || self.pads(program, member.ty))
    }

    pub fn apply(self, program: &mut Program) {
        rearrange(program, &self.structs.into_iter().map(|(id, it)| (id, it.0)).collect());
    }

    /// A type like `ty` with its padding.
    fn fit(
        &mut self,
        program: &mut Program,
        ty: TypeId,
        laid: &Rc<Laid>,
        major: Major,
        attempt: &mut Attempt,
    ) -> Option<TypeId> {
        if let Some(&copy) = attempt.fitted.get(&(ty, major)) {
            return Some(copy);
        }
        let copy = match program.types[ty] {
            _ if laid.is_unsized => return None,
            // slangc overlooks `row_major` on an array, and DXC does when it copies one whole.
            Type::Array(element, _)
                if major == Major::Outer
                    && matches!(program.types[element], Type::Matrix { .. }) =>
            {
                return None;
            }
            Type::Array(element, length) => {
                let element = self.fit(program, element, &laid.part(0).1, major, attempt)?;
                let copy = program.types.array(element, length);
                let stride = self.layouts.of(&program.types, copy, attempt.rules, major).stride();
                (stride == laid.stride() || length == Length::Fixed(1)).then_some(copy)?
            }
            Type::Struct(id) => self.fit_struct(program, id, laid, major, attempt)?,
            _ => {
                let own = self.layouts.of(&program.types, ty, attempt.rules, major);
                own.same_bytes(laid).then_some(ty)?
            }
        };
        attempt.fitted.insert((ty, major), copy);
        Some(copy)
    }

    fn fit_struct(
        &mut self,
        program: &mut Program,
        id: StructId,
        laid: &Rc<Laid>,
        major: Major,
        attempt: &mut Attempt,
    ) -> Option<TypeId> {
        let (rules, mut end) = (attempt.rules, 0);
        let (mut members, mut copies) = (Arrangement::new(), Vec::new());
        for (index, member) in (0..).zip(program.types[id].members.clone()) {
            let ((offset, part), major) = (laid.part(index), member.major.unwrap_or(major));
            let copy = self.fit(program, member.ty, &part, major, attempt)?;
            let own = self.layouts.of(&program.types, copy, rules, major);
            if offset != packed_at(end, &own, rules) {
                pad(&mut program.types, end, offset, &mut members)?;
            }
            end = offset + own.size;
            let is_matrix = matches!(program.types[innermost(program, copy)], Type::Matrix { .. });
            let major = is_matrix.then_some(major);
            let plain = Member {
                offset: None,
                pack_offset: None,
                align: None,
                size: None,
                major,
                ..member
            };
            members.push((Some(index), plain));
            copies.push(copy);
        }
        let unit = if rules == Layout::Registers { REGISTER } else { laid.scalar_align };
        if end.next_multiple_of(unit) < laid.size {
            pad(&mut program.types, end, laid.size, &mut members)?;
        }
        if members.len() > copies.len() && self.staged.contains(&id) {
            return None;
        }
        let majors = |members: &Arrangement| -> Vec<_> {
            members.iter().filter(|it| it.0.is_some()).map(|it| it.1.major).collect()
        };
        if self.structs.get(&id).is_some_and(|settled| majors(&settled.0) != majors(&members)) {
            return None;
        }
        let (members, copy) = self.structs.entry(id).or_insert_with(|| {
            let member = |(old, member): &(Option<u32>, Member)| Member {
                ty: old.map_or(member.ty, |old| copies[old as usize]),
                ..member.clone()
            };
            let copy =
                Struct { members: members.iter().map(member).collect(), ..Struct::default() };
            attempt.added.push(id);
            (members, program.types.structure(copy))
        });
        let own = self.layouts.of(&program.types, *copy, rules, major);
        let mut kept = (0..).zip(members).filter_map(|(new, it)| Some((new, it.0?)));
        kept.all(|(new, old)| own.part(new).0 == laid.part(old).0).then_some(*copy)
    }
}

/// Where a member goes without padding. A wrong guess costs only the fit, which is checked.
fn packed_at(end: u32, member: &Laid, rules: Layout) -> u32 {
    let offset = end.next_multiple_of(member.align);
    let straddles = rules == Layout::Registers && offset % REGISTER + member.size > REGISTER;
    if straddles { offset.next_multiple_of(REGISTER) } else { offset }
}

/// Fills a gap with members that straddle no register, so that they pack alike under every rule.
fn pad(types: &mut Types, mut at: u32, end: u32, members: &mut Arrangement) -> Option<()> {
    end.checked_sub(at).filter(|gap| *gap <= LONGEST_GAP && gap % 2 == 0)?;
    let mut number = members
        .iter()
        .rev()
        .take(LONGEST_GAP as usize)
        .find(|it| it.0.is_none())
        .map_or(0, |last| last.1.name["_pad".len()..].parse().map_or(0, |it: u32| it + 1));
    while at < end {
        let (left, room) = (end - at, REGISTER - at % REGISTER);
        let (ty, size) = match left.min(room) {
            _ if !at.is_multiple_of(4) || left < 4 => (types.scalar(Scalar::U16), 2),
            REGISTER if left >= 2 * REGISTER => {
                let register = types.vector(Scalar::U32, 4);
                (types.array(register, Length::Fixed(left / REGISTER)), left - left % REGISTER)
            }
            size => (types.scalar_or_vector(Scalar::U32, size as u8 / 4), size - size % 4),
        };
        members.push((None, Member::new(format!("_pad{number}"), ty, NOWHERE)));
        (at, number) = (at + size, number + 1);
    }
    Some(())
}

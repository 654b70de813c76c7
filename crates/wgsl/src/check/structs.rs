//! Structs and their layout.

use super::Checker;
use super::attributes::Attributes;
use super::interface::IO_ATTRIBUTES;
use crate::order::declared_twice;
use crate::syntax::ast::{Name, Typed};
use crate::types::{Holds, Kind, Member, Ty, Type};
use shaderlens_tree as tree;

/// In one struct, which is Chrome's limit.
const MEMBERS: usize = 16383;

impl<'a> Checker<'_, 'a> {
    pub(super) fn structure(&mut self, name: Name<'a>, written: &[Typed<'a>]) -> Ty {
        if !(1..=MEMBERS).contains(&written.len()) {
            self.error(format!("a struct must have from 1 to {MEMBERS} members"), name.span);
            return Ty::ERROR;
        }
        let allowed = [&IO_ATTRIBUTES[..], &["align", "size"]].concat();
        let (mut members, mut tree_members) = (Vec::new(), Vec::new());
        let (mut end, mut align, mut holds) = (0u64, 1, Holds::default());
        for (index, member) in written.iter().enumerate() {
            let ty = self.member_type(member, index + 1 == written.len());
            let attributes = self.attributes(&member.attributes, &allowed, "a member");
            let io = self.io(&attributes, ty);
            let placed = tree::Member {
                io,
                lengths: self.written_lengths(ty),
                align: self.member_align(&attributes, ty),
                size: self.member_size(&attributes, ty),
                ..tree::Member::new(member.name.text, self.types[ty].tree, member.name.span)
            };
            let own = placed.align.map_or(self.types[ty].align, u64::from);
            let offset = end.next_multiple_of(own);
            end = offset + placed.size.map_or(self.types[ty].size, u64::from);
            (align, holds) = (align.max(own), holds.with(self.types[ty].holds));
            members.push(Member { ty, offset });
            tree_members.push(placed);
        }
        self.distinct_locations(&tree_members, &members);
        let is_whole = members.iter().all(|member| member.ty != Ty::ERROR);
        let definition =
            tree::Struct { name: name.text.into(), members: tree_members, span: name.span };
        let id = self.types.program.types.add_struct(definition);
        let tree = self.types.program.types.intern(tree::Type::Struct(id));
        let (kind, size, members) = (Kind::Struct(id), end.next_multiple_of(align), members.into());
        let ty = self.types.add(Type { kind, tree, size, align, holds, element: None, members });
        for (index, member) in (0..).zip(written) {
            if let Some(first) = self.member_indices.insert((ty, member.name.text), index) {
                self.report.add(declared_twice(member.name, written[first as usize].name.span));
            }
        }
        self.within_limits(ty, name.span)
            .filter(|_| is_whole || self.is_for_editor())
            .unwrap_or(Ty::ERROR)
    }

    fn member_type(&mut self, member: &Typed<'a>, is_last: bool) -> Ty {
        self.constants.lengths.clear();
        let ty = self.resolve_type(&member.ty);
        let described = &self.types[ty];
        let fault = match described.kind {
            _ if !described.is_plain() => "a struct holds plain data",
            _ if described.holds.override_length => "no array in a struct is sized by an override",
            Kind::Struct(_) if described.holds.runtime_length => {
                "a struct that ends in an array without a length cannot be in another"
            }
            _ if described.holds.runtime_length && !is_last => {
                "an array without a length must come last"
            }
            _ => return ty,
        };
        let message = format!("this member cannot be of type `{}`: {fault}", self.types.name(ty));
        self.error(message, member.name.span.to(member.ty.span));
        Ty::ERROR
    }

    fn member_align(&mut self, attributes: &Attributes<'_, 'a>, ty: Ty) -> Option<u32> {
        let (align, least) = (self.number(attributes, "align")?, self.types[ty].align);
        let fault = if !align.is_power_of_two() {
            "a power of two".into()
        } else if u64::from(align) < least {
            format!("a multiple of {least}, the alignment of `{}`", self.types.name(ty))
        } else {
            return Some(align);
        };
        let span = attributes.argument("align")?.span;
        self.error(format!("the value of `@align` must be {fault}"), span);
        None
    }

    fn member_size(&mut self, attributes: &Attributes<'_, 'a>, ty: Ty) -> Option<u32> {
        let (size, least) = (self.number(attributes, "size")?, self.types[ty].size);
        let fault = if self.types[ty].holds.runtime_length {
            "`@size` does not apply to an array without a length".into()
        } else if u64::from(size) < least {
            format!("`@size` must be at least {least}, the size of `{}`", self.types.name(ty))
        } else {
            return Some(size);
        };
        self.error(fault, attributes.argument("size")?.span);
        None
    }
}

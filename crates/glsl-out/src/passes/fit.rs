//! Finds a way to declare a block that puts every byte where the source has it.

use rustc_hash::FxHashMap;
use shaderlens_interface::{Laid, Layouts, Parts};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{Layout, Length, Major, Member, StructId, Type, TypeId, Types};
use std::rc::Rc;

const REGISTER: u32 = 16;

/// Members that only take up room, each as the member that it stands before and its size: 2, 4 or a
/// multiple of 16.
pub type Pads = Vec<(u32, u32)>;

pub struct Fit {
    pub layout: Layout,
    /// For each member of the block, its offset if that must be stated, and the order of its matrices.
    pub members: Vec<(Option<u32>, Option<Major>)>,
    /// Between those members, where offsets cannot be stated.
    pub own_pads: Pads,
    /// Of every struct inside.
    pub pads: Vec<(StructId, Pads)>,
}

pub struct Fitter<'a> {
    pub types: &'a Types,
    pub layouts: &'a mut Layouts,
    pub language: Language,
    pub flavour: GlslFlavour,
    /// What other blocks have settled. A struct is declared once.
    pub settled: &'a FxHashMap<StructId, Pads>,
}

/// The room that GLSL gives a type.
#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    align: u32,
    major: Option<Major>,
}

struct Attempt<'a, 'b> {
    fitter: &'b mut Fitter<'a>,
    layout: Layout,
    pads: FxHashMap<StructId, Pads>,
    known: FxHashMap<*const Laid, Extent>,
}

impl Fitter<'_> {
    /// `placed` says where the source has each member.
    pub fn fit(
        &mut self,
        members: &[Member],
        placed: &[(u32, Rc<Laid>)],
        layout: Layout,
    ) -> Option<Fit> {
        let flavour = self.flavour;
        let takes_any_order = flavour == GlslFlavour::Vulkan && self.language == Language::Glsl;
        let mut attempt =
            Attempt { fitter: self, layout, pads: Default::default(), known: Default::default() };
        let (mut next, mut stated, mut own_pads) = (0u32, Vec::new(), Vec::new());
        for (index, (member, (offset, laid))) in (0..).zip(members.iter().zip(placed)) {
            let extent = attempt.extent(member.ty, laid)?;
            let is_natural = next.next_multiple_of(extent.align) == *offset;
            if offset % extent.align != 0 || *offset < next && !takes_any_order {
                return None;
            }
            if !is_natural && flavour == GlslFlavour::Es {
                fill(&mut own_pads, index, next, *offset, flavour)?;
            }
            let is_stated = (!is_natural || member.offset.is_some()) && flavour != GlslFlavour::Es;
            stated.push((is_stated.then_some(*offset), extent.major));
            next = offset.checked_add(extent.size)?;
        }
        Some(Fit { layout, members: stated, own_pads, pads: attempt.pads.into_iter().collect() })
    }
}

/// Gives the alignment that the padding needs outside the scalar layout.
fn fill(pads: &mut Pads, before: u32, mut at: u32, end: u32, flavour: GlslFlavour) -> Option<u32> {
    let mut align = 1;
    while at < end {
        let (size, own) = match end - at {
            left if at.is_multiple_of(REGISTER) && left >= REGISTER => {
                (left - left % REGISTER, REGISTER)
            }
            4.. if at.is_multiple_of(4) => (4, 4),
            2.. if at.is_multiple_of(2) && flavour != GlslFlavour::Es => (2, 2),
            _ => return None,
        };
        pads.push((before, size));
        (at, align) = (at + size, align.max(own));
    }
    Some(align)
}

impl Attempt<'_, '_> {
    fn extent(&mut self, ty: TypeId, laid: &Rc<Laid>) -> Option<Extent> {
        let types = self.fitter.types;
        match (types[ty], &laid.parts) {
            (Type::Array(_, Length::Fixed(0)), _) => None,
            // glslang writes invalid SPIR-V for a copy of one.
            (Type::Array(TypeId::BOOL, _), _) if self.fitter.language != Language::Glsl => None,
            (Type::Array(element, length), Parts::Elements { element: inner, stride }) => {
                let element = self.extent(element, inner)?;
                let align = self.aggregate(element.align);
                let (own, count) =
                    (element.size.next_multiple_of(align), self.fitter.layouts.length(length));
                // In the scalar layout, nothing pads the last element.
                let unpadded = if self.layout == Layout::Unpadded { own - element.size } else { 0 };
                let size = own.checked_mul(count.unwrap_or(0))?.saturating_sub(unpadded);
                (own == *stride || count == Some(1)).then_some(Extent { size, align, ..element })
            }
            (Type::Struct(id), Parts::Members(placed)) => {
                if let Some(&known) = self.known.get(&Rc::as_ptr(laid)) {
                    return Some(known);
                }
                let extent = self.structure(id, placed, laid.size)?;
                self.known.insert(Rc::as_ptr(laid), extent);
                Some(extent)
            }
            (Type::Matrix { scalar, outer: 2.., inner: 2.. }, _)
                if matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64) =>
            {
                let major =
                    if laid.stride() == scalar.size() { Major::Inner } else { Major::Outer };
                let own = self.fitter.layouts.of(types, ty, self.layout, major);
                let extent = Extent { size: own.size, align: own.align, major: Some(major) };
                own.same_bytes(laid).then_some(extent)
            }
            (Type::Scalar(_) | Type::Vector(..) | Type::Enum(..) | Type::Atomic(_), _) => {
                let own = self.fitter.layouts.of(types, ty, self.layout, Major::Outer);
                Some(Extent { size: own.size, align: own.align, major: None })
            }
            _ => None,
        }
    }

    fn aggregate(&self, align: u32) -> u32 {
        if self.layout == Layout::Std140 { align.max(REGISTER) } else { align }
    }

    fn pad(&self, pads: &mut Pads, before: u32, from: u32, to: u32) -> Option<u32> {
        let align = fill(pads, before, from, to, self.fitter.flavour)?;
        Some(if self.layout == Layout::Unpadded { align.min(4) } else { align })
    }

    /// A qualifier on a member of the block sets the order of every matrix inside it.
    fn structure(&mut self, id: StructId, placed: &[(u32, Rc<Laid>)], size: u32) -> Option<Extent> {
        let members = &self.fitter.types[id].members;
        let (mut next, mut align, mut major, mut pads) =
            (0u32, self.aggregate(1), None, Vec::new());
        for (index, (member, &(offset, ref laid))) in (0..).zip(members.iter().zip(placed)) {
            let extent = self.extent(member.ty, laid)?;
            let differs = major.zip(extent.major).is_some_and(|(one, other)| one != other);
            if offset < next || offset % extent.align != 0 || differs {
                return None;
            }
            if next.next_multiple_of(extent.align) != offset {
                align = align.max(self.pad(&mut pads, index, next, offset)?);
            }
            (next, align) = (offset.checked_add(extent.size)?, align.max(extent.align));
            major = major.or(extent.major);
        }
        if size > next.next_multiple_of(align) {
            align = align.max(self.pad(&mut pads, members.len() as u32, next, size)?);
            next = size;
        }
        let earlier = self.fitter.settled.get(&id).or(self.pads.get(&id));
        if members.is_empty() || earlier.is_some_and(|earlier| *earlier != pads) {
            return None;
        }
        self.pads.insert(id, pads);
        let size =
            if self.layout == Layout::Unpadded { next } else { next.next_multiple_of(align) };
        Some(Extent { size, align, major })
    }
}

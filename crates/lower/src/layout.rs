//! Where each language puts data in a buffer.

use crate::Lowerer;
use crate::place::Step;
use crate::values::MAX_TYPE_BYTES;
use shaderlens_model::Diagnostic;
use shaderlens_tree::{Layout, Major, StructId, Type, TypeId};
use std::rc::Rc;

pub(crate) type Key = (TypeId, Layout, Major);

/// A type with its offsets and strides, in bytes.
#[derive(Debug)]
pub(crate) struct Laid {
    pub ty: TypeId,
    /// An array sized at run time counts as empty, and so does a resource.
    pub size: u32,
    pub align: u32,
    /// The size of its largest scalar.
    pub scalar_align: u32,
    pub parts: Parts,
    pub is_unsized: bool,
}

#[derive(Debug)]
pub(crate) enum Parts {
    None,
    /// Of a vector, matrix or array. Where matrices are stored the other way round, the components
    /// of an `m[i]` are further apart than the `m[i]` are.
    Elements {
        element: Rc<Laid>,
        stride: u32,
    },
    Members(Vec<(u32, Rc<Laid>)>),
}

impl Laid {
    /// A part, and how far each step of an index moves or where a member is.
    pub fn part(self: &Rc<Self>, step: Step) -> (u32, Rc<Self>) {
        match (&self.parts, step) {
            (Parts::Elements { element, stride }, _) => (*stride, element.clone()),
            (Parts::Members(members), Step::Fixed(index)) if (index as usize) < members.len() => {
                members[index as usize].clone()
            }
            _ => (0, self.clone()),
        }
    }

    pub fn stride(&self) -> u32 {
        if let Parts::Elements { stride, .. } = self.parts { stride } else { 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0 && !self.is_unsized
    }
}

const REGISTER: u32 = 16;

impl Lowerer<'_> {
    pub(crate) fn lay_out(&mut self, ty: TypeId, layout: Layout, major: Major) -> Rc<Laid> {
        if let Some(laid) = self.layouts.get(&(ty, layout, major)) {
            return laid.clone();
        }
        let scalar_align = self.types.scalar_of(ty).map_or(1, |scalar| scalar.size());
        let leaf = |size, align| Laid {
            ty,
            size,
            align,
            scalar_align,
            parts: Parts::None,
            is_unsized: false,
        };
        let laid = Rc::new(match self.types[ty] {
            Type::Scalar(scalar) | Type::Enum(_, scalar) | Type::Atomic(scalar) => {
                leaf(scalar.size(), scalar.size())
            }
            Type::Vector(scalar, length) => {
                let (stride, element) = (scalar.size(), self.types.scalar(scalar));
                let element = self.lay_out(element, layout, major);
                let align = match layout {
                    Layout::Std140 | Layout::Std430 | Layout::Wgsl => {
                        stride * u32::from(length).next_power_of_two()
                    }
                    Layout::Registers | Layout::Scalar => stride,
                };
                let parts = Parts::Elements { element, stride };
                Laid { parts, ..leaf(stride * u32::from(length), align) }
            }
            Type::Matrix { scalar, outer, inner } => {
                let (count, length) =
                    if major == Major::Outer { (outer, inner) } else { (inner, outer) };
                let vector = self.types.vector(scalar, length);
                let vector = self.lay_out(vector, layout, major);
                let mut laid = self.lay_out_array(ty, vector.clone(), Some(count.into()), layout);
                if layout == Layout::Registers && count == 1 {
                    laid.align = vector.align;
                }
                if major == Major::Inner {
                    let (row, single) =
                        (self.types.vector(scalar, inner), self.types.scalar(scalar));
                    let element = self.lay_out(single, layout, major);
                    let parts = Parts::Elements { element, stride: laid.stride() };
                    let element =
                        Rc::new(Laid { ty: row, parts, ..leaf(laid.size, scalar.size()) });
                    laid.parts = Parts::Elements { element, stride: scalar.size() };
                }
                laid
            }
            Type::Array(element, length) => {
                let (element, length) = (self.lay_out(element, layout, major), self.length(length));
                self.lay_out_array(ty, element, length, layout)
            }
            Type::Struct(id) => self.lay_out_struct(ty, id, layout, major),
            _ => leaf(0, 1),
        });
        self.layouts.insert((ty, layout, major), laid.clone());
        laid
    }

    /// Whether it keeps the rules that WGSL first had for uniform buffers, which naga still has.
    pub(crate) fn suits_uniform(&self, laid: &Laid) -> bool {
        let is_array = |laid: &Laid| matches!(self.types[laid.ty], Type::Array(..));
        match &laid.parts {
            Parts::Elements { element, stride } if is_array(laid) => {
                stride % REGISTER == 0 && self.suits_uniform(element)
            }
            Parts::Members(members) => {
                members.iter().enumerate().all(|(index, (offset, member))| {
                    let room = members.get(index + 1).map_or(u32::MAX, |(next, _)| next - offset);
                    let is_placed = match member.parts {
                        Parts::Members(_) => {
                            offset % REGISTER == 0 && room >= member.size.next_multiple_of(REGISTER)
                        }
                        _ => offset % REGISTER == 0 || !is_array(member),
                    };
                    is_placed && self.suits_uniform(member)
                })
            }
            _ => true,
        }
    }

    fn lay_out_array(
        &mut self,
        ty: TypeId,
        element: Rc<Laid>,
        length: Option<u32>,
        layout: Layout,
    ) -> Laid {
        if element.is_unsized {
            self.error("an array cannot hold arrays without a length");
        }
        let align = if element.is_empty() { 1 } else { aggregate_align(element.align, layout) };
        let stride = element.size.next_multiple_of(align);
        let mut size = self.checked_size(u64::from(stride) * u64::from(length.unwrap_or(0)));
        if layout == Layout::Registers {
            // What follows may share the last register.
            size = size.saturating_sub(stride - element.size);
        }
        let is_unsized = length.is_none() && stride > 0;
        let scalar_align = element.scalar_align;
        Laid {
            ty,
            size,
            align,
            scalar_align,
            parts: Parts::Elements { element, stride },
            is_unsized,
        }
    }

    fn lay_out_struct(&mut self, ty: TypeId, id: StructId, layout: Layout, major: Major) -> Laid {
        if self.types.is_tagged(ty) {
            let name = &self.types[id].name;
            self.error(format!("a buffer cannot hold `{name}`, since an interface has no layout"));
        }
        let members = self.types[id].members.clone();
        let (mut next, mut size, mut align, mut is_unsized) = (0u32, 0, 1, false);
        let (mut placed, mut scalar_align) = (Vec::new(), 1);
        for member in &members {
            let major = member.major.unwrap_or(major);
            let laid = self.at(member.span, |this| this.lay_out(member.ty, layout, major));
            if is_unsized && !laid.is_empty() {
                let message = "nothing can follow an array without a length in a buffer";
                self.report(Diagnostic::error(message, member.span));
            }
            let wanted = laid.align.max(member.align.unwrap_or(1).min(MAX_TYPE_BYTES));
            let start = self.checked_size(member.offset.unwrap_or(next).into());
            let mut offset = start.next_multiple_of(wanted);
            let straddles = offset % REGISTER + laid.size > REGISTER;
            if member.offset.is_some() && member.align.is_none() {
                offset = start;
            } else if layout == Layout::Registers && straddles {
                offset = offset.next_multiple_of(REGISTER);
            }
            let least = laid.scalar_align;
            scalar_align = scalar_align.max(least);
            if offset % least != 0 {
                let message =
                    format!("the offset of '{}' must be a multiple of {least}", member.name);
                self.report(Diagnostic::error(message, member.span));
            }
            next =
                self.checked_size(u64::from(offset) + u64::from(member.size.unwrap_or(laid.size)));
            (size, align) = (size.max(next), align.max(wanted));
            is_unsized |= laid.is_unsized;
            placed.push((offset, laid));
            if layout == Layout::Registers {
                // After `packoffset`, other members go past everything placed so far.
                next = size;
            }
        }
        let mut order: Vec<_> = (0..placed.len()).filter(|&i| !placed[i].1.is_empty()).collect();
        order.sort_by_cached_key(|&index| placed[index].0);
        for pair in order.windows(2) {
            let (first, second) = (&placed[pair[0]], &placed[pair[1]]);
            if first.0 + first.1.size > second.0 {
                let (first, second) = (&members[pair[0]], &members[pair[1]]);
                let message = format!("'{}' overlaps '{}'", second.name, first.name);
                self.report(Diagnostic::error(message, second.span));
            }
        }
        let align = if order.is_empty() { 1 } else { aggregate_align(align, layout) };
        if layout != Layout::Registers && !is_unsized {
            size = size.next_multiple_of(align);
        }
        Laid { ty, size, align, scalar_align, parts: Parts::Members(placed), is_unsized }
    }
}

fn aggregate_align(align: u32, layout: Layout) -> u32 {
    match layout {
        Layout::Registers | Layout::Std140 => align.max(REGISTER),
        Layout::Std430 | Layout::Wgsl | Layout::Scalar => align,
    }
}

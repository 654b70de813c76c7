//! The naga types of memory, which are those of values wherever the layout and the use allow.
//!
//! WGSL's rules for layout apply: offsets follow from the types, so gaps need members of their own.
//! A buffer for which no type can be found is lowered to words.

use crate::memory::MemoryKey;
use crate::values::Sized;
use crate::{Fact, Lowerer};
use naga::TypeInner;
use shaderlens_interface::{Laid, Parts};
use shaderlens_ir::intrinsics::carrier;
use shaderlens_model::Scalar;
use shaderlens_tree::{Type, TypeId};
use std::rc::Rc;

/// The most members that fill one gap.
const MAX_PADDING: usize = 64;

#[derive(Debug)]
pub(crate) struct Stored {
    pub sized: Sized,
    pub form: Form,
}

#[derive(Debug)]
pub(crate) enum Form {
    /// As a value is.
    Plain,
    /// A `bool` or a vector of them, as `u32`.
    Boolean,
    /// A scalar, as an atomic integer of its size.
    Atomic,
    /// An array of a vector's, matrix's or array's parts.
    Elements(Rc<Stored>),
    /// The first member of a struct that pads it.
    Wrapped(Rc<Stored>),
    Transposed(Rc<Stored>),
    Members(Vec<Field>),
}

#[derive(Clone, Debug)]
pub(crate) enum Field {
    /// It holds no data.
    Absent,
    At(u32, Rc<Stored>),
    /// A vector as one member for each component, from this one on.
    Split(u32),
}

pub(crate) struct Context {
    key: MemoryKey,
    uniform: bool,
    allows_arrays: bool,
    path: Vec<u32>,
}

impl Context {
    pub fn new(key: MemoryKey, space: naga::AddressSpace) -> Self {
        let uniform = space == naga::AddressSpace::Uniform;
        Self {
            key,
            uniform,
            allows_arrays: space != naga::AddressSpace::Immediate,
            path: Vec::new(),
        }
    }
}

/// The largest power of two, up to `limit`, that divides `number`.
fn dividing(number: u32, limit: u32) -> u32 {
    1 << (number | limit).trailing_zeros()
}

/// The integer in whose atomics a scalar is kept.
pub(crate) fn atomic_scalar(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I32 | Scalar::I64 => scalar,
        Scalar::U64 | Scalar::F64 => Scalar::U64,
        _ => Scalar::U32,
    }
}

impl Lowerer<'_> {
    pub(crate) fn plain(&mut self, ty: TypeId) -> Rc<Stored> {
        Rc::new(Stored { sized: self.describe(ty).sized, form: Form::Plain })
    }

    fn stored(&mut self, ty: TypeId, sized: Sized, form: Form, parts_plain: bool) -> Rc<Stored> {
        let is_plain = parts_plain && self.value_type(ty) == sized.ty;
        Rc::new(Stored { sized, form: if is_plain { Form::Plain } else { form } })
    }

    pub(crate) fn sized_atomic(&mut self, scalar: Scalar) -> Sized {
        let ty = self.naga_type(TypeInner::Atomic(carrier(scalar)));
        Sized { ty, size: scalar.size(), align: scalar.size() }
    }

    fn is_atomic(&self, context: &Context) -> bool {
        self.has_atomics(context.key, &context.path)
    }

    pub(crate) fn has_atomics(&self, key: MemoryKey, path: &[u32]) -> bool {
        self.facts.contains(&Fact::Atomic(key, path.to_vec()))
    }

    /// Workgroup memory, which has no layout to keep.
    pub(crate) fn store_freely(&mut self, ty: TypeId, context: &mut Context) -> Rc<Stored> {
        if !self.has_atomics(context.key, &context.path) {
            return self.plain(ty);
        }
        if self.is_single(ty) {
            let sized = self.sized_atomic(atomic_scalar(self.scalar(ty)));
            return Rc::new(Stored { sized, form: Form::Atomic });
        }
        if let Some(element) = self.types.element(ty) {
            let (element, count) = (self.store_freely(element, context), self.part_count(ty));
            let sized = self.sized_array(element.sized, Some(count));
            return Rc::new(Stored { sized, form: Form::Elements(element) });
        }
        let (mut fields, mut parts) = (Vec::new(), Vec::new());
        for (index, member) in (0..).zip(self.types.members(ty).to_vec()) {
            context.path.push(index);
            let stored = self.store_freely(member.ty, context);
            context.path.pop();
            parts.push((member.name, stored.sized));
            fields.push(Field::At(index, stored));
        }
        let sized = self.source_struct(ty, parts);
        Rc::new(Stored { sized, form: Form::Members(fields) })
    }

    /// A whole buffer.
    pub(crate) fn store_laid(&mut self, laid: &Laid, context: &mut Context) -> Option<Rc<Stored>> {
        self.store_aligned(laid, 32, 0, context)
    }

    /// `limit` is what its offset is known to be a multiple of. A struct is padded to `least` bytes.
    fn store_aligned(
        &mut self,
        laid: &Laid,
        limit: u32,
        least: u32,
        context: &mut Context,
    ) -> Option<Rc<Stored>> {
        if self.exhausted() {
            return None;
        }
        let ty = self.types.intern(laid.ty);
        if self.is_flat(ty) {
            return self.store_vector(ty, limit, context);
        }
        if context.uniform && limit < 16 && !self.is_matrix(ty) {
            return None;
        }
        match (self.types[ty], &laid.parts) {
            (Type::Matrix { scalar, .. }, Parts::Elements { element, stride }) => {
                if element.stride() == scalar.size() {
                    return self.store_matrix(ty, *stride, limit, context);
                }
                let transposed = self.transposed_type(ty);
                let stored = self.store_matrix(transposed, element.stride(), limit, context)?;
                Some(Rc::new(Stored { sized: stored.sized, form: Form::Transposed(stored) }))
            }
            (Type::Array(_, length), Parts::Elements { element, stride }) => {
                let limit = dividing(*stride, limit);
                let element = self.store_aligned(element, limit, *stride, context)?;
                let length = self.length(length);
                self.store_array(ty, element, length, *stride, limit, context)
            }
            (_, Parts::Members(members)) => {
                let size = if context.uniform { laid.size.next_multiple_of(16) } else { laid.size };
                let limit = if laid.is_unsized { limit } else { dividing(size, limit) };
                self.store_struct(ty, members, limit, least, context)
            }
            _ => None,
        }
    }

    fn store_vector(&mut self, ty: TypeId, limit: u32, context: &Context) -> Option<Rc<Stored>> {
        let (scalar, width) = (self.scalar(ty), self.width(ty));
        let is_atomic = self.is_atomic(context);
        let is_narrow =
            u32::from(carrier(scalar).width) > scalar.size() || is_atomic && scalar.size() < 4;
        let is_short = !context.allows_arrays && scalar.is_integer() && scalar.size() < 4;
        if is_narrow || is_short {
            return None;
        }
        let (sized, form) = match scalar {
            _ if is_atomic => (self.sized_atomic(atomic_scalar(scalar)), Form::Atomic),
            Scalar::Bool => (self.sized_vector(naga::Scalar::U32, width), Form::Boolean),
            _ => (self.describe(ty).sized, Form::Plain),
        };
        if width == 1 || sized.align <= limit && !is_atomic {
            return Some(Rc::new(Stored { sized, form }));
        }
        let single = self.types.scalar(scalar);
        let element = self.store_vector(single, limit, context)?;
        self.store_array(ty, element, Some(width), scalar.size(), limit, context)
    }

    fn store_matrix(
        &mut self,
        ty: TypeId,
        stride: u32,
        limit: u32,
        context: &Context,
    ) -> Option<Rc<Stored>> {
        let natural = self.describe(ty).sized;
        let fits = natural.align == stride && natural.align <= limit;
        // Targets lay out a uniform matrix with shorter columns each in their own way.
        let is_portable = !context.uniform || stride.is_multiple_of(16);
        if self.is_naga_matrix(ty) && fits && is_portable && !self.is_atomic(context) {
            return Some(self.plain(ty));
        }
        let (row, count, limit) =
            (self.types.element(ty)?, self.part_count(ty), dividing(stride, limit));
        let row = self.store_vector(row, limit, context)?;
        self.store_array(ty, row, Some(count), stride, limit, context)
    }

    fn store_array(
        &mut self,
        ty: TypeId,
        mut element: Rc<Stored>,
        length: Option<u32>,
        stride: u32,
        limit: u32,
        context: &Context,
    ) -> Option<Rc<Stored>> {
        if !context.allows_arrays || context.uniform && (!stride.is_multiple_of(16) || limit < 16) {
            return None;
        }
        let natural = |sized: Sized| sized.size.next_multiple_of(sized.align);
        if natural(element.sized) < stride {
            let mut parts = vec![("value".into(), element.sized)];
            self.pad(&mut parts, element.sized.size, stride, limit)?;
            let sized = self.sized_struct("Padded", parts);
            element = Rc::new(Stored { sized, form: Form::Wrapped(element) });
        }
        if natural(element.sized) != stride {
            return None;
        }
        let (sized, is_plain) =
            (self.sized_array(element.sized, length), matches!(element.form, Form::Plain));
        Some(self.stored(ty, sized, Form::Elements(element), is_plain))
    }

    fn store_struct(
        &mut self,
        ty: TypeId,
        members: &[(u32, Rc<Laid>)],
        limit: u32,
        least: u32,
        context: &mut Context,
    ) -> Option<Rc<Stored>> {
        let mut order: Vec<_> = (0..members.len()).filter(|&i| !members[i].1.is_empty()).collect();
        order.sort_by_cached_key(|&index| members[index].0);
        let mut fields = vec![Field::Absent; members.len()];
        let (mut parts, mut end, mut reserved, mut align) = (Vec::new(), 0u32, 0, 1);
        for index in order {
            let (offset, laid) = (members[index].0, &members[index].1);
            let name = self.types.members(ty)[index].name.clone();
            context.path.push(index as u32);
            let stored = self.store_aligned(laid, dividing(offset, limit), 0, context);
            context.path.pop();
            let part = self.types.members(ty)[index].ty;
            let scalar = self.scalar(part);
            let splits = self.is_flat(part) && scalar.size() == carrier(scalar).width.into();
            let sized = match &stored {
                Some(stored) => stored.sized,
                None if splits && scalar.size() >= 4 => self.sized_vector(carrier(scalar), 1),
                None => return None,
            };
            // naga takes no struct that ends in a struct that ends in an array without a length.
            let nests = laid.is_unsized && matches!(laid.parts, Parts::Members(_));
            if offset < end.max(reserved) || nests {
                return None;
            }
            if end.next_multiple_of(sized.align) != offset {
                if reserved > end {
                    return None;
                }
                self.pad(&mut parts, end, offset, limit)?;
            }
            align = align.max(sized.align);
            let position = parts.len() as u32;
            if let Some(stored) = stored {
                parts.push((name, sized));
                end = offset + sized.size;
                fields[index] = Field::At(position, stored);
            } else {
                let axes = ["x", "y", "z", "w"].iter().take(self.width(part) as usize);
                parts.extend(axes.map(|axis| (format!("{name}_{axis}"), sized)));
                end = offset + laid.size;
                fields[index] = Field::Split(position);
            }
            if context.uniform && matches!(laid.parts, Parts::Members(_)) {
                reserved = end.next_multiple_of(16);
            }
        }
        if end.next_multiple_of(align) < least {
            if reserved > end {
                return None;
            }
            self.pad(&mut parts, end, least, limit)?;
        }
        let is_plain = |(field, index): (&Field, u32)| matches!(field, Field::At(at, stored) if *at == index && matches!(stored.form, Form::Plain));
        let all_plain = fields.iter().zip(0..).all(is_plain);
        let sized = self.source_struct(ty, parts);
        Some(self.stored(ty, sized, Form::Members(fields), all_plain))
    }

    /// Adds members that fill the bytes from `start` to `end`.
    fn pad(
        &mut self,
        parts: &mut Vec<(String, Sized)>,
        start: u32,
        end: u32,
        limit: u32,
    ) -> Option<()> {
        let (mut at, most) = (start.next_multiple_of(4), parts.len() + MAX_PADDING);
        if !end.is_multiple_of(4) || limit < 4 || at >= end {
            return None;
        }
        while at < end {
            let words = if dividing(at, limit) >= 16 && end - at >= 16 { 4 } else { 1 };
            parts.push((format!("padding{at}"), self.sized_vector(naga::Scalar::U32, words)));
            at += 4 * words;
            if parts.len() > most {
                return None;
            }
        }
        Some(())
    }
}

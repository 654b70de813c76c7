//! How values are represented, and how they are taken apart and put together.
//!
//! A vector of one component is a scalar. A matrix that naga has no type for is an array of its
//! `m[i]`. A resource is its index in the array that it is bound in. Whatever is empty gets a part
//! that nothing uses.

use crate::place::Step;
use crate::{Lowerer, Value, identifier};
use naga::{Expression, Handle, TypeInner, VectorSize};
use shaderlens_interface::{Laid, MAX_TYPE_BYTES};
use shaderlens_ir::intrinsics::carrier;
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{Layout, Length, Major, Type, TypeId};
use std::num::NonZeroU32;
use std::rc::Rc;

/// An array with more scalars than this is copied or converted in a loop.
const UNROLLED_SCALARS: u32 = 32;

/// A naga type, and how WGSL would lay it out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sized {
    pub ty: Handle<naga::Type>,
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueType {
    pub sized: Sized,
    pub scalars: u32,
    pub has_resources: bool,
    pub has_arrays: bool,
}

pub(crate) fn vector_size(length: u32) -> Option<VectorSize> {
    match length {
        2 => Some(VectorSize::Bi),
        3 => Some(VectorSize::Tri),
        4 => Some(VectorSize::Quad),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(crate) fn naga_type(&mut self, inner: TypeInner) -> Handle<naga::Type> {
        self.module.types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED)
    }

    pub(crate) fn sized_vector(&mut self, scalar: naga::Scalar, length: u32) -> Sized {
        let width = if scalar == naga::Scalar::BOOL { 4 } else { u32::from(scalar.width) };
        let ty = self.naga_type(match vector_size(length) {
            Some(size) => TypeInner::Vector { size, scalar },
            None => TypeInner::Scalar(scalar),
        });
        Sized { ty, size: width * length, align: width * length.next_power_of_two() }
    }

    /// With no `length`, it is sized at run time and counts as one element.
    pub(crate) fn sized_array(&mut self, element: Sized, length: Option<u32>) -> Sized {
        let stride = element.size.next_multiple_of(element.align);
        let count = length.unwrap_or(1).max(1);
        let size = match NonZeroU32::new(count).filter(|_| length.is_some()) {
            Some(count) => naga::ArraySize::Constant(count),
            None => naga::ArraySize::Dynamic,
        };
        let ty = self.naga_type(TypeInner::Array { base: element.ty, size, stride });
        Sized { ty, size: self.checked_size(u64::from(stride) * u64::from(count)), ..element }
    }

    pub(crate) fn checked_size(&mut self, size: u64) -> u32 {
        let size = self.layouts.checked_size(size);
        self.settle_layouts();
        size
    }

    pub(crate) fn lay_out(&mut self, ty: TypeId, layout: Layout, major: Major) -> Rc<Laid> {
        let laid = self.layouts.of(self.types, ty, layout, major);
        self.settle_layouts();
        laid
    }

    /// Takes up the defaults that layouts have rested on, and their errors.
    pub(crate) fn settle_layouts(&mut self) {
        for id in std::mem::take(&mut self.layouts.overrides) {
            self.frozen_length(id);
        }
        for error in std::mem::take(&mut self.layouts.errors) {
            self.report(Diagnostic { span: error.span.or(Some(self.span)), ..error });
        }
    }

    /// A form of one of the source's structs.
    pub(crate) fn source_struct(&mut self, ty: TypeId, parts: Vec<(String, Sized)>) -> Sized {
        let Type::Struct(id) = self.types[ty] else { return self.sized_struct("", parts) };
        let members = self.types[id].members.iter().filter(|_| self.is_wgsl());
        let bindings = members.map(|member| self.binding(&member.io, member.ty)).collect();
        self.placed_struct(&self.type_name(ty), parts, bindings, self.types[id].span)
    }

    pub(crate) fn sized_struct(&mut self, name: &str, parts: Vec<(String, Sized)>) -> Sized {
        self.placed_struct(name, parts, Vec::new(), Span::default())
    }

    fn placed_struct(
        &mut self,
        name: &str,
        parts: Vec<(String, Sized)>,
        bindings: Vec<Option<naga::Binding>>,
        place: Span,
    ) -> Sized {
        let (mut end, mut align) = (0u32, 1);
        let (mut members, mut bindings) = (Vec::new(), bindings.into_iter());
        for (name, part) in parts {
            let offset = end.next_multiple_of(part.align);
            end = self.checked_size(u64::from(offset) + u64::from(part.size));
            align = align.max(part.align);
            let (name, binding) = (Some(identifier(&name)), bindings.next().flatten());
            members.push(naga::StructMember { name, ty: part.ty, binding, offset });
        }
        let size = end.next_multiple_of(align);
        Sized { ty: self.struct_type(name, members, size, place), size, align }
    }

    pub(crate) fn struct_type(
        &mut self,
        name: &str,
        members: Vec<naga::StructMember>,
        span: u32,
        place: Span,
    ) -> Handle<naga::Type> {
        let name = Some(identifier(name)).filter(|name| !name.is_empty());
        let inner = TypeInner::Struct { members, span };
        let ty = naga::Type { name: name.or_else(|| Some("Unnamed".into())), inner };
        let place = self.naga_span(place);
        self.module.types.insert(ty, place)
    }

    pub(crate) fn value_type(&mut self, ty: TypeId) -> Handle<naga::Type> {
        self.describe(ty).sized.ty
    }

    pub(crate) fn describe(&mut self, ty: TypeId) -> ValueType {
        if let Some(&known) = self.value_types.get(&ty) {
            return known;
        }
        let plain =
            |sized, scalars| ValueType { sized, scalars, has_resources: false, has_arrays: false };
        let described = match self.types[ty] {
            Type::Scalar(scalar) | Type::Enum(_, scalar) => {
                plain(self.sized_vector(carrier(scalar), 1), 1)
            }
            Type::Atomic(scalar) => plain(self.sized_atomic(scalar), 1),
            Type::Vector(scalar, length) => {
                plain(self.sized_vector(carrier(scalar), length.into()), length.into())
            }
            Type::Matrix { scalar, outer, inner } => {
                let row = self.sized_vector(carrier(scalar), inner.into());
                let mut sized = self.sized_array(row, Some(outer.into()));
                if let (true, Some(columns), Some(rows)) =
                    (self.is_naga_matrix(ty), vector_size(outer.into()), vector_size(inner.into()))
                {
                    let scalar = carrier(scalar);
                    sized.ty = self.naga_type(TypeInner::Matrix { columns, rows, scalar });
                }
                plain(sized, u32::from(outer * inner))
            }
            Type::Array(element, length) => {
                let (element, length) = (self.describe(element), self.length(length));
                ValueType {
                    sized: self.sized_array(element.sized, length),
                    scalars: element.scalars.saturating_mul(length.unwrap_or(1)),
                    has_arrays: true,
                    ..element
                }
            }
            Type::Struct(id) => {
                let definition = self.types[id].clone();
                let mut whole = plain(self.sized_vector(naga::Scalar::U32, 1), 0);
                let mut parts = Vec::new();
                for member in definition.members {
                    let part = self.describe(member.ty);
                    whole.scalars = whole.scalars.saturating_add(part.scalars);
                    whole.has_resources |= part.has_resources;
                    whole.has_arrays |= part.has_arrays;
                    let mut sized = part.sized;
                    if self.is_wgsl() {
                        sized.size = member.size.unwrap_or(sized.size);
                        sized.align = member.align.unwrap_or(sized.align).min(MAX_TYPE_BYTES);
                    }
                    parts.push((member.name, sized));
                }
                if parts.is_empty() {
                    parts.push(("unused".into(), whole.sized));
                }
                ValueType { sized: self.source_struct(ty, parts), ..whole }
            }
            _ => ValueType {
                has_resources: self.types.is_resource(ty),
                ..plain(self.sized_vector(naga::Scalar::U32, 1), 1)
            },
        };
        self.value_types.insert(ty, described);
        described
    }

    /// `None` when it is known only at run time.
    pub(crate) fn length(&mut self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(length) => Some(length),
            Length::Runtime => None,
            Length::Override(global) => Some(self.frozen_length(global)),
        }
    }

    pub(crate) fn is_naga_matrix(&self, ty: TypeId) -> bool {
        matches!(
            self.types[ty],
            Type::Matrix {
                scalar: Scalar::F16 | Scalar::F32 | Scalar::F64,
                outer: 2..,
                inner: 2..
            }
        )
    }

    pub(crate) fn is_matrix(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Matrix { .. })
    }

    /// A scalar or a vector.
    pub(crate) fn is_flat(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Scalar(_) | Type::Enum(..) | Type::Vector(..))
    }

    pub(crate) fn scalar(&self, ty: TypeId) -> Scalar {
        self.types.scalar_of(ty).unwrap_or(Scalar::U32)
    }

    pub(crate) fn width(&self, ty: TypeId) -> u32 {
        self.types.components(ty).unwrap_or(1)
    }

    /// How many members or elements it has.
    pub(crate) fn part_count(&mut self, ty: TypeId) -> u32 {
        match self.types[ty] {
            Type::Vector(_, count) | Type::Matrix { outer: count, .. } => count.into(),
            Type::Struct(id) => self.types[id].members.len() as u32,
            Type::Array(_, length) => self.length(length).unwrap_or_else(|| {
                self.error("an array without a length cannot be used as a whole");
                0
            }),
            _ => 0,
        }
    }

    pub(crate) fn part_type(&mut self, ty: TypeId, step: Step) -> TypeId {
        match (self.types.members(ty), step) {
            (members @ [_, ..], Step::Fixed(index)) => {
                members.get(index as usize).map_or(TypeId::U32, |member| member.ty)
            }
            _ => self.types.element(ty).unwrap_or(ty),
        }
    }

    /// Whether naga holds it as one scalar, so that there is nothing to select.
    pub(crate) fn is_single(&self, ty: TypeId) -> bool {
        self.is_flat(ty) && self.width(ty) == 1
    }

    pub(crate) fn access(&mut self, base: Handle<Expression>, step: Step) -> Handle<Expression> {
        self.append(match step {
            Step::Fixed(index) => Expression::AccessIndex { base, index },
            Step::Dynamic(index) => Expression::Access { base, index: index.handle },
        })
    }

    pub(crate) fn part(&mut self, whole: Value, index: u32) -> Value {
        self.select_part(whole, Step::Fixed(index))
    }

    pub(crate) fn select_part(&mut self, whole: Value, step: Step) -> Value {
        let ty = self.part_type(whole.ty, step);
        let held = self.holdings.part(whole.held, step.fixed());
        if self.is_single(whole.ty) {
            return Value { ty, ..whole };
        }
        if let Some(&(first, last)) = self.frame.extended.get(&whole.handle)
            && step == Step::Fixed(self.width(first.ty))
        {
            return Value { ty, ..last };
        }
        let flat = self.is_flat(whole.ty).then(|| self.width(whole.ty) as usize);
        let handle = match (&self.frame.function.expressions[whole.handle], step) {
            (&Expression::Splat { value, .. }, _) => value,
            (Expression::Compose { components, .. }, Step::Fixed(index))
                if flat.is_none_or(|width| width == components.len())
                    && (index as usize) < components.len() =>
            {
                components[index as usize]
            }
            (Expression::ZeroValue(_), _) => self.zero(ty).handle,
            _ => self.access(whole.handle, step),
        };
        Value { handle, ty, held }
    }

    pub(crate) fn parts(&mut self, whole: Value) -> Vec<Value> {
        (0..self.part_count(whole.ty)).map(|index| self.part(whole, index)).collect()
    }

    /// Every scalar in it, in order.
    pub(crate) fn scalars(&mut self, value: Value) -> Vec<Value> {
        if self.describe(value.ty).scalars > 1 << 16 || self.exhausted() {
            self.error("this value has too many scalars to take apart: the limit is 65536");
            return Vec::new();
        }
        match self.types[value.ty] {
            Type::Vector(..) => self.parts(value),
            Type::Matrix { .. } | Type::Array(..) | Type::Struct(_) => {
                self.parts(value).into_iter().flat_map(|part| self.scalars(part)).collect()
            }
            _ => vec![value],
        }
    }

    /// From one value for each part. A vector may also be made of shorter vectors.
    pub(crate) fn compose(&mut self, ty: TypeId, parts: &[Value]) -> Value {
        match *parts {
            [] => return self.zero(ty),
            [only] if self.is_flat(ty) => return Value { ty, ..only },
            _ => {}
        }
        let components = parts.iter().map(|part| part.handle).collect();
        let naga_type = self.value_type(ty);
        let value = self.emit(Expression::Compose { ty: naga_type, components }, ty);
        if let [first, last] = *parts
            && self.is_flat(ty)
            && self.is_single(last.ty)
        {
            self.frame.extended.insert(value.handle, (first, last));
        }
        Value {
            held: self.holdings.of_parts(parts.iter().map(|part| part.held).collect()),
            ..value
        }
    }

    /// Makes a value scalar by scalar, from the type of each.
    pub(crate) fn compose_scalars(
        &mut self,
        ty: TypeId,
        next: &mut dyn FnMut(&mut Self, TypeId) -> Value,
    ) -> Value {
        if matches!(self.types[ty], Type::Scalar(_) | Type::Enum(..)) {
            return next(self, ty);
        }
        let mut parts = Vec::new();
        for index in 0..self.part_count(ty) {
            if self.exhausted() {
                break;
            }
            let part = self.part_type(ty, Step::Fixed(index));
            parts.push(self.compose_scalars(part, next));
        }
        self.compose(ty, &parts)
    }

    fn is_looped(&mut self, ty: TypeId) -> bool {
        let described = self.describe(ty);
        matches!(self.types[ty], Type::Array(..))
            && described.scalars > UNROLLED_SCALARS
            && !described.has_resources
    }

    /// Builds code for each part, in a loop if there are many.
    pub(crate) fn for_each_part(&mut self, ty: TypeId, visit: &mut dyn FnMut(&mut Self, Step)) {
        let count = self.part_count(ty);
        if self.is_looped(ty) {
            let count = self.uint(count);
            return self.repeat(count, |this, index| visit(this, Step::Dynamic(index)));
        }
        for index in 0..count {
            if self.exhausted() {
                break;
            }
            visit(self, Step::Fixed(index));
        }
    }

    /// Makes a value part by part, in a loop if there are many.
    pub(crate) fn build(
        &mut self,
        ty: TypeId,
        part: &mut dyn FnMut(&mut Self, Step) -> Value,
    ) -> Value {
        if !self.is_looped(ty) {
            let mut parts = Vec::new();
            self.for_each_part(ty, &mut |this, step| parts.push(part(this, step)));
            return self.compose(ty, &parts);
        }
        let whole = self.variable("elements", ty);
        self.for_each_part(ty, &mut |this, step| {
            let value = part(this, step);
            let pointer = this.access(whole, step);
            this.store_pointer(pointer, value);
        });
        self.load_pointer(whole, ty)
    }

    /// Applies an operation on vectors to each `m[i]` of the matrices among `values`.
    pub(crate) fn by_rows(
        &mut self,
        ty: TypeId,
        values: &[Value],
        apply: &mut dyn FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let mut rows = Vec::new();
        for index in 0..self.part_count(ty) {
            let mut operands = values.to_vec();
            for operand in &mut operands {
                if self.is_matrix(operand.ty) {
                    *operand = self.part(*operand, index);
                }
            }
            rows.push(apply(self, &operands));
        }
        let scalar = rows.first().map_or(Scalar::U32, |row| self.scalar(row.ty));
        let ty = self.types.with_scalar(ty, scalar);
        self.compose(ty, &rows)
    }

    pub(crate) fn swizzle(&mut self, vector: Value, components: &[u8]) -> Value {
        let ty = self.types.scalar_or_vector(self.scalar(vector.ty), components.len() as u8);
        if self.is_single(vector.ty) {
            return self.splat(vector, ty);
        }
        let Some(size) = vector_size(components.len() as u32) else {
            return self.part(vector, components.first().map_or(0, |&c| c.into()));
        };
        if components.iter().copied().eq(0..self.width(vector.ty) as u8) {
            return vector;
        }
        if let Some(&(first, _)) = self.frame.extended.get(&vector.handle)
            && components.iter().copied().eq(0..self.width(first.ty) as u8)
        {
            return Value { ty, ..first };
        }
        let mut pattern = [naga::SwizzleComponent::X; 4];
        for (slot, &component) in pattern.iter_mut().zip(components) {
            *slot = naga::SwizzleComponent::from_index(component.into());
        }
        self.emit(Expression::Swizzle { size, vector: vector.handle, pattern }, ty)
    }

    /// Spreads a scalar over the shape of `shape`.
    pub(crate) fn splat(&mut self, scalar: Value, shape: TypeId) -> Value {
        let ty = self.types.with_scalar(shape, self.scalar(scalar.ty));
        if let (true, Some(row)) = (self.is_matrix(ty), self.types.element(ty)) {
            let rows = vec![self.splat(scalar, row); self.part_count(ty) as usize];
            return self.compose(ty, &rows);
        }
        match vector_size(self.width(ty)) {
            Some(size) => self.emit(Expression::Splat { size, value: scalar.handle }, ty),
            None => Value { ty, ..scalar },
        }
    }
}

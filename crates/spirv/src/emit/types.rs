//! Types. A struct or an array has one id for each form in which memory holds it.

use super::{Emitter, Shape};
use crate::grammar::{Op, class, encoding, word};
use crate::module::{Id, Origin, Words};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{
    BufferKind, BufferType, Layout, Length, Literal, Major, Member, StructId, Type, TypeId,
};

const MEMBERS: usize = 16_383;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    /// With offsets and strides, and with words for `bool`s.
    Laid(Layout, Major),
    /// Likewise, and the whole of a buffer with this decoration.
    Block(Layout, Major, u32),
    /// An interface block between stages, of this storage class.
    Varying(u32),
}

impl Form {
    pub fn of_member(self, member: &Member) -> Self {
        match self {
            Self::Laid(layout, major) | Self::Block(layout, major, _) => {
                Self::Laid(layout, member.major.unwrap_or(major))
            }
            Self::Varying(_) => Self::Plain,
            other => other,
        }
    }

    /// The scalar that memory holds for this one.
    pub fn stored(self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Bool && matches!(self, Self::Laid(..)) { Scalar::U32 } else { scalar }
    }
}

impl Emitter<'_> {
    pub(super) fn shape(&self, ty: TypeId) -> Option<Shape> {
        match self.types[ty] {
            Type::Scalar(scalar) | Type::Enum(_, scalar) | Type::Atomic(scalar) => {
                Some(Shape::single(scalar))
            }
            Type::Vector(scalar, count) => Some(Shape { scalar, count }),
            _ => None,
        }
    }

    /// The shape of each column of a matrix, and how many there are.
    pub(super) fn columns(&self, ty: TypeId) -> Option<(Shape, u32)> {
        let Type::Matrix { scalar, outer, inner } = self.types[ty] else { return None };
        Some((Shape { scalar, count: inner }, outer.into()))
    }

    pub(super) fn numeric(&mut self, shape: Shape) -> Id {
        let Shape { scalar, count } = shape;
        let (row, column) = (scalar as usize, usize::from(count.clamp(1, 4)) - 1);
        if self.numeric_types[row][column] == 0 {
            let width = scalar.size() * 8;
            let (op, words): (_, &[u32]) = match scalar {
                _ if count > 1 => {
                    (Op::TypeVector, &[self.numeric(Shape::single(scalar)), count.into()])
                }
                Scalar::Bool => (Op::TypeBool, &[]),
                Scalar::BF16 => (Op::TypeFloat, &[width, encoding::BFLOAT16]),
                Scalar::E4M3 => (Op::TypeFloat, &[width, encoding::E4M3]),
                Scalar::E5M2 => (Op::TypeFloat, &[width, encoding::E5M2]),
                _ if scalar.is_float() => (Op::TypeFloat, &[width]),
                _ => (Op::TypeInt, &[width, scalar.is_signed_integer().into()]),
            };
            self.numeric_types[row][column] = self.intern(op, 0, words);
        }
        self.numeric_types[row][column]
    }

    pub(super) fn pointer_type(&mut self, class: u32, pointee: Id) -> Id {
        self.intern(Op::TypePointer, 0, &[class, pointee])
    }

    /// The type of a value.
    pub(super) fn ty(&mut self, ty: TypeId) -> Id {
        self.type_in(ty, Form::Plain)
    }

    pub(super) fn type_in(&mut self, ty: TypeId, form: Form) -> Id {
        if let Some(shape) = self.shape(ty) {
            return self.numeric(shape.of(form.stored(shape.scalar)));
        }
        if let Some(&known) = self.type_ids.get(&(ty, form)) {
            return known;
        }
        let id = match self.types[ty] {
            Type::Void => self.intern(Op::TypeVoid, 0, &[]),
            Type::Matrix { scalar, outer: outer @ 2.., inner: count @ 2.. }
                if scalar.is_float() =>
            {
                let column = self.numeric(Shape { scalar, count });
                self.intern(Op::TypeMatrix, 0, &[column, outer.into()])
            }
            Type::Array(element, length) => {
                let element = self.type_in(element, form);
                let Form::Laid(layout, major) = form else { return self.array(element, length, 0) };
                let stride = self.layouts.of(self.types, ty, layout, major).stride();
                self.array(element, length, stride)
            }
            Type::Struct(id) => self.structure(ty, id, form),
            _ => {
                let name = self.types.name(ty, self.program.language);
                self.unexpected(&format!("a value of the type `{name}`"))
            }
        };
        self.type_ids.insert((ty, form), id);
        id
    }

    pub(super) fn has_bools(&mut self, ty: TypeId) -> bool {
        if let Some(&known) = self.has_bools.get(&ty) {
            return known;
        }
        let (types, ty) = (self.types, self.innermost(ty).0);
        let found = types.scalar_of(ty) == Some(Scalar::Bool)
            || types.members(ty).iter().any(|member| self.has_bools(member.ty));
        self.has_bools.insert(ty, found);
        found
    }

    /// An integer constant, which may be specialised. `None` for an array sized at run time.
    pub(super) fn length(&mut self, length: Length) -> Option<super::Number> {
        match length {
            Length::Fixed(length) => Some(self.uint(length.max(1))),
            Length::Runtime => None,
            Length::Override(id) => {
                let length = self.override_value(id);
                let is_empty = matches!(self.known.get(&length.id), Some(Literal::Int(..1)));
                Some(if is_empty { self.uint(1) } else { length })
            }
        }
    }

    /// `stride` is 0 outside buffers.
    pub(super) fn array(&mut self, element: Id, length: Length, stride: u32) -> Id {
        let mut words = Words::from_slice(&[element]);
        words.extend(self.length(length).map(|length| length.id));
        let op = if words.len() == 2 { Op::TypeArray } else { Op::TypeRuntimeArray };
        if stride == 0 {
            return self.intern(op, 0, &words);
        }
        let key = (op, stride, words.clone());
        if let Some(&known) = self.interned.get(&key) {
            return known;
        }
        let id = self.declare(op, 0, &words);
        self.decorate(&[id], &[word!(DECORATION, ArrayStride), stride]);
        self.interned.insert(key, id);
        id
    }

    fn structure(&mut self, ty: TypeId, id: StructId, form: Form) -> Id {
        let definition = &self.types[id];
        let outer = self.enter(definition.span);
        let members = &definition.members;
        self.at_most(MEMBERS, members.len(), &["members of `", &definition.name, "`"].concat());
        let types: Words =
            members.iter().map(|it| self.type_in(it.ty, form.of_member(it))).collect();
        let id = self.declare(Op::TypeStruct, 0, &types);
        self.name(id, &definition.name);
        match form {
            Form::Block(.., decoration) => self.decorate(&[id], &[decoration]),
            Form::Varying(_) => self.decorate(&[id], &[word!(DECORATION, Block)]),
            _ => {}
        }
        for (index, member) in (0..).zip(members) {
            let (outer, target) = (self.enter(member.span), [id, index]);
            self.label(Op::MemberName, &target, &member.name);
            if let Form::Laid(layout, major) | Form::Block(layout, major, _) = form {
                let (offset, _) = self.layouts.of(self.types, ty, layout, major).part(index);
                self.lay_out_member(
                    target,
                    member.ty,
                    offset,
                    layout,
                    member.major.unwrap_or(major),
                );
            }
            match form {
                Form::Block(..) => self.decorate_memory(&target, member.qualifiers.memory),
                Form::Varying(class) => self.decorate_io(&target, &member.io, member.ty, class),
                _ => {}
            }
            self.relax(&target, member.ty, member.qualifiers);
            self.leave(outer);
        }
        self.leave(outer);
        id
    }

    fn lay_out_member(
        &mut self,
        target: [u32; 2],
        ty: TypeId,
        offset: u32,
        layout: Layout,
        major: Major,
    ) {
        self.decorate(&target, &[word!(DECORATION, Offset), offset]);
        if let Some(stride) = self.layouts.of(self.types, ty, layout, major).matrix_stride() {
            let order = match major {
                Major::Outer => word!(DECORATION, ColMajor),
                Major::Inner => word!(DECORATION, RowMajor),
            };
            self.decorate(&target, &[order]);
            self.decorate(&target, &[word!(DECORATION, MatrixStride), stride]);
        }
    }

    /// The storage class of a buffer, and the form of its contents.
    pub(super) fn buffer_form(&self, buffer: BufferType) -> (u32, Form) {
        let block = word!(DECORATION, Block);
        let (class, decoration) = match buffer.kind {
            BufferKind::Constant | BufferKind::ParameterBlock => (class::UNIFORM, block),
            BufferKind::PushConstant => (class::PUSH_CONSTANT, block),
            _ if self.has_version(3) => (class::STORAGE_BUFFER, block),
            _ => (class::UNIFORM, word!(DECORATION, BufferBlock)),
        };
        (class, Form::Block(buffer.layout, buffer.major, decoration))
    }

    /// The struct that a buffer is: its contents, or one with them as its only member.
    pub(super) fn block(&mut self, ty: TypeId, buffer: BufferType) -> Id {
        let (BufferType { contents, layout, major, .. }, (_, form)) =
            (buffer, self.buffer_form(buffer));
        if let Type::Struct(_) = self.types[contents] {
            return self.type_in(contents, form);
        }
        if let Some(&known) = self.type_ids.get(&(ty, form)) {
            return known;
        }
        let member = self.type_in(contents, Form::Laid(layout, major));
        let id = self.declare(Op::TypeStruct, 0, &[member]);
        let outer = std::mem::replace(&mut self.origin, Origin::NONE);
        let name = match self.program.language {
            Language::Hlsl | Language::Slang => self.types.name(ty, self.program.language),
            _ if buffer.access == Access::Read => "ReadOnlyBlock".into(),
            _ => "Block".into(),
        };
        self.name(id, name.replace('<', ".").trim_end_matches('>'));
        self.origin = outer;
        if let Form::Block(.., decoration) = form {
            self.decorate(&[id], &[decoration]);
        }
        self.lay_out_member([id, 0], contents, 0, layout, major);
        self.type_ids.insert((ty, form), id);
        id
    }

    /// The innermost element of arrays, and how many arrays are around it.
    pub(super) fn innermost(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut depth = 0;
        while let Type::Array(element, _) = self.types[ty] {
            (ty, depth) = (element, depth + 1);
        }
        (ty, depth)
    }

    /// The arrays of `ty` around another innermost element.
    pub(super) fn arrays_around(&mut self, ty: TypeId, innermost: Id) -> Id {
        let Type::Array(element, length) = self.types[ty] else { return innermost };
        let element = self.arrays_around(element, innermost);
        self.array(element, length, 0)
    }
}

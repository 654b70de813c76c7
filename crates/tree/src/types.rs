//! Interned types: two ids are equal exactly when their types are.

use crate::{GlobalId, Io, Qualifiers, WrittenLengths, id};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::{Access, Dimension, Tensor};
use shaderlens_model::{Scalar, Span, TexelFormat};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const ERROR: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const I32: Self = Self(3);
    pub const U32: Self = Self(4);
    pub const F32: Self = Self(5);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// Of something already reported. A tree that holds it is never lowered.
    Error,
    Scalar(Scalar),
    /// Of 1 to 4 components.
    Vector(Scalar, u8),
    /// `m[i]` is one of `outer` vectors of `inner` components, each 1 to 4: HLSL's `floatRxC` and
    /// GLSL's `matCxR` both have the first number as `outer`.
    Matrix {
        scalar: Scalar,
        outer: u8,
        inner: u8,
    },
    /// A scalar that only `Op::Atomic` and `Op::UniformLoad` can reach, as WGSL declares them.
    Atomic(Scalar),
    Array(TypeId, Length),
    Struct(StructId),
    /// Lowered as its scalar. The struct has no members, and gives the name and identity.
    Enum(StructId, Scalar),
    /// A handle; `ExprKind::Contents` reaches the data.
    Buffer(BufferType),
    Texture(TextureType),
    Sampler {
        comparison: bool,
    },
    Tensor {
        element: Scalar,
        rank: u32,
        access: Access,
    },
    /// Of a literal given to an attribute or to `printf`. No value of it is lowered.
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// Last in a storage buffer, or an array of resources.
    Runtime,
    /// A `Storage::Override` global. Where such an array is constructed or taken apart, it has as
    /// many parts as the default says, and the override must keep that.
    Override(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferType {
    pub kind: BufferKind,
    /// The whole contents: for the structured, typed and byte-address kinds, an array with
    /// `Length::Runtime` (of `uint`, for the last).
    pub contents: TypeId,
    pub access: Access,
    pub layout: Layout,
    /// Of matrices whose members do not say.
    pub major: Major,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    /// `cbuffer`, `ConstantBuffer` and GLSL's `uniform` block. It may hold resources.
    Constant,
    /// Slang's `ParameterBlock`: like `Constant`, in a group of its own.
    ParameterBlock,
    /// GLSL's `buffer` block, and HLSL's `tbuffer` and `TextureBuffer`.
    Block,
    PushConstant,
    Structured,
    Append,
    Consume,
    /// `Buffer<T>`, `samplerBuffer` and `imageBuffer`.
    Typed,
    ByteAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// D3D's constant buffers: nothing straddles a 16-byte register.
    Registers,
    Std140,
    Std430,
    /// As `Std430`, in every kind of buffer.
    Wgsl,
    /// Everything aligned to its scalar, as in C and in D3D's structured buffers.
    Scalar,
    /// As `Scalar`, but what follows a struct may use the padding at its end: GLSL's `scalar`, and
    /// Slang's `ScalarDataLayout`.
    Unpadded,
}

/// Which vectors of a matrix are contiguous in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    /// Each `m[i]`: `row_major` in HLSL, `column_major` in GLSL.
    Outer,
    /// `column_major` in HLSL, `row_major` in GLSL.
    Inner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureType {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// A scalar or a vector. GLSL's are always of four.
    pub texel: TypeId,
    /// `Some` for a storage texture.
    pub storage: Option<Access>,
    /// Carries its own sampler, as `sampler2D` does.
    pub combined: bool,
    /// Declared for comparison. Any texture that is used for one becomes a depth texture too.
    pub shadow: bool,
    /// WGSL's `texture_external`.
    pub external: bool,
    /// Of a storage texture whose type states it, as in WGSL. Its access is then kept as it is.
    pub format: Option<TexelFormat>,
    /// A storage texture that is declared for atomics.
    pub atomic: bool,
    /// A subpass input. Only `Op::TextureLoad` reads it, at the fragment's own position, so a target
    /// that has subpass inputs ignores the coordinate and any other binds a texture.
    pub subpass: bool,
}

impl TextureType {
    pub fn new(dimension: Dimension, texel: TypeId) -> Self {
        Self {
            dimension,
            arrayed: false,
            multisampled: false,
            texel,
            storage: None,
            combined: false,
            shadow: false,
            external: false,
            format: None,
            atomic: false,
            subpass: false,
        }
    }
}

/// May be empty, and may hold resources.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    pub name: String,
    pub members: Vec<Member>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    /// In bytes, from `vk::offset` or `layout(offset)`, or else from `packoffset`.
    pub offset: Option<u32>,
    /// In bytes, from `packoffset`, which is the only offset that Direct3D heeds.
    pub pack_offset: Option<u32>,
    pub align: Option<u32>,
    /// The bytes that it takes up, from WGSL's `@size`.
    pub size: Option<u32>,
    /// Of every matrix inside this member, if a qualifier or `#pragma pack_matrix` says.
    pub major: Option<Major>,
    pub io: Io,
    pub lengths: WrittenLengths,
    pub qualifiers: Qualifiers,
    /// Of a storage texture.
    pub format: Option<TexelFormat>,
    pub span: Span,
}

impl Member {
    pub fn new(name: impl Into<String>, ty: TypeId, span: Span) -> Self {
        Self {
            name: name.into(),
            ty,
            offset: None,
            pack_offset: None,
            align: None,
            size: None,
            major: None,
            io: Io::default(),
            lengths: Vec::new(),
            qualifiers: Qualifiers::default(),
            format: None,
            span,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Types {
    list: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
    /// The structs that hold a value of an interface: a tag, and a member for each type.
    tagged: FxHashSet<TypeId>,
    pub structs: Vec<Struct>,
}

id!(StructId, Types.structs: Struct, add_struct);

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            list: Vec::new(),
            ids: FxHashMap::default(),
            tagged: FxHashSet::default(),
            structs: Vec::new(),
        };
        types.intern(Type::Void);
        types.intern(Type::Error);
        for scalar in [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32] {
            types.scalar(scalar);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.list[id.0 as usize]
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            self.list.push(ty);
            TypeId(self.list.len() as u32 - 1)
        })
    }

    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.intern(Type::Scalar(scalar))
    }

    pub fn vector(&mut self, scalar: Scalar, length: u8) -> TypeId {
        self.intern(Type::Vector(scalar, length))
    }

    /// A scalar when `length` is 1.
    pub fn scalar_or_vector(&mut self, scalar: Scalar, length: u8) -> TypeId {
        if length == 1 { self.scalar(scalar) } else { self.vector(scalar, length) }
    }

    pub fn matrix(&mut self, scalar: Scalar, outer: u8, inner: u8) -> TypeId {
        self.intern(Type::Matrix { scalar, outer, inner })
    }

    pub fn array(&mut self, element: TypeId, length: Length) -> TypeId {
        self.intern(Type::Array(element, length))
    }

    /// Gives the arrays of an override a fixed length. Ids stay as they are, so two may then stand
    /// for equal types.
    pub fn fix_length(&mut self, id: GlobalId, length: u32) {
        for ty in &mut self.list {
            if let Type::Array(_, own) = ty
                && *own == Length::Override(id)
            {
                *own = Length::Fixed(length);
            }
        }
    }

    /// Makes an id stand for another type wherever it is used.
    pub fn replace(&mut self, id: TypeId, ty: Type) {
        self.ids.remove(&std::mem::replace(&mut self.list[id.0 as usize], ty));
        self.ids.entry(ty).or_insert(id);
    }

    /// A new type, distinct from every other.
    pub fn structure(&mut self, definition: Struct) -> TypeId {
        let id = self.add_struct(definition);
        self.intern(Type::Struct(id))
    }

    /// The scalar of a scalar, vector, matrix, enum or atomic.
    pub fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Scalar(scalar)
            | Type::Atomic(scalar)
            | Type::Vector(scalar, _)
            | Type::Matrix { scalar, .. }
            | Type::Enum(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The same shape over another scalar.
    pub fn with_scalar(&mut self, ty: TypeId, scalar: Scalar) -> TypeId {
        match self[ty] {
            Type::Vector(_, length) => self.vector(scalar, length),
            Type::Matrix { outer, inner, .. } => self.matrix(scalar, outer, inner),
            _ => self.scalar(scalar),
        }
    }

    /// How many scalars a scalar, vector, matrix or enum has.
    pub fn components(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Scalar(_) | Type::Enum(..) => Some(1),
            Type::Vector(_, length) => Some(length.into()),
            Type::Matrix { outer, inner, .. } => Some(u32::from(outer * inner)),
            _ => None,
        }
    }

    /// The type of `x[i]`.
    pub fn element(&mut self, ty: TypeId) -> Option<TypeId> {
        match self[ty] {
            Type::Vector(scalar, _) => Some(self.scalar(scalar)),
            Type::Matrix { scalar, inner, .. } => Some(self.vector(scalar, inner)),
            Type::Array(element, _) => Some(element),
            _ => None,
        }
    }

    /// Empty unless `ty` is a struct.
    pub fn members(&self, ty: TypeId) -> &[Member] {
        match self[ty] {
            Type::Struct(id) => &self[id].members,
            _ => &[],
        }
    }

    pub fn mark_tagged(&mut self, ty: TypeId) {
        self.tagged.insert(ty);
    }

    pub fn is_tagged(&self, ty: TypeId) -> bool {
        self.tagged.contains(&ty)
    }

    pub fn is_resource(&self, ty: TypeId) -> bool {
        matches!(
            self[ty],
            Type::Buffer(_) | Type::Texture(_) | Type::Sampler { .. } | Type::Tensor { .. }
        )
    }

    pub fn tensor(&self, ty: TypeId) -> Option<Tensor> {
        match self[ty] {
            Type::Tensor { element, rank, access } => Some(Tensor { element, rank, access }),
            _ => None,
        }
    }
}

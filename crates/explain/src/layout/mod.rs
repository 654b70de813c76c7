//! Where the bytes of a buffer lie, under its own rules or another language's.

mod diagram;
mod host;
mod typescript;

pub use diagram::{Cell, Content, Diagram, Field, Row};
pub use host::{Host, host_code};

use shaderlens_model::packing::{Packing, round_up};
use shaderlens_model::reflection::{Resource, ResourceKind};
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::{Scalar, Type};

/// A buffer as runs lay it out, and then as each API does that differs, each with a name to show.
pub fn layouts_of(resource: &Resource) -> Vec<(String, &Type)> {
    let ResourceKind::Buffer(buffer) = &resource.kind else { return Vec::new() };
    let others = buffer.other_layouts.iter();
    let others = others.map(|other| (format!("{} on {}", resource.name, other.api), &other.ty));
    [(resource.name.clone(), &buffer.ty)].into_iter().chain(others).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    Wgsl,
    Std140,
    Std430,
    /// GLSL's.
    Scalar,
    /// Direct3D's structured buffers.
    Structured,
    /// Direct3D's constant buffers.
    D3d,
}

impl Rules {
    pub const ALL: [Self; 6] =
        [Self::Wgsl, Self::Std140, Self::Std430, Self::Scalar, Self::Structured, Self::D3d];

    pub fn title(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
            Self::Structured => "structured",
            Self::D3d => "D3D",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Wgsl | Self::Std430 => {
                "A vector of three aligns like one of four. Arrays and structs align like their strictest part."
            }
            Self::Std140 => {
                "Like std430, but arrays, matrix columns and structs align to 16 bytes."
            }
            Self::Scalar => {
                "Everything aligns only to its scalar, and what follows a struct may use the padding at its end."
            }
            Self::Structured => {
                "In Direct3D's structured buffers everything aligns only to its scalar, and structs are padded as in C."
            }
            Self::D3d => {
                "In a cbuffer no vector crosses a 16-byte row, and each struct and array element starts a new one."
            }
        }
    }

    /// The same type, laid out by these rules. Offsets and sizes that the source forced are dropped.
    pub fn apply(self, ty: &Type) -> Type {
        let (size, align, shape) = match &ty.shape {
            Shape::Scalar(scalar) => (scalar.size(), scalar.size(), ty.shape.clone()),
            &Shape::Vector { scalar, length } => {
                let (size, align) = self.vector(scalar, length);
                (size, align, ty.shape.clone())
            }
            &Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
                let by_outer = is_by_outer(inner, outer_stride, inner_stride);
                let (count, length) = if by_outer { (outer, inner) } else { (inner, outer) };
                let vector = self.vector(scalar, length);
                let (size, _, stride) = self.array(vector, count);
                let align = self.packing().matrix_align(vector.1, count);
                let strides = (stride, scalar.size());
                let (outer_stride, inner_stride) =
                    if by_outer { strides } else { (strides.1, strides.0) };
                (size, align, Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride })
            }
            &Shape::Array { ref element, length, .. } => {
                let element = Box::new(self.apply(element));
                let (size, align, stride) =
                    self.array((element.size, element.align), length.unwrap_or(0));
                (size, align, Shape::Array { element, length, stride })
            }
            Shape::Struct(members) => self.structure(members),
        };
        Type { name: ty.name.clone(), size, align, shape }
    }

    fn packing(self) -> Packing {
        match self {
            Self::Wgsl | Self::Std430 => Packing::Std430,
            Self::Std140 => Packing::Std140,
            Self::Scalar => Packing::Scalar,
            Self::Structured => Packing::Structured,
            Self::D3d => Packing::Registers,
        }
    }

    fn vector(self, scalar: Scalar, length: u32) -> (u32, u32) {
        (scalar.size() * length, self.packing().vector_align(scalar, length))
    }

    fn array(self, (size, align): (u32, u32), length: u32) -> (u32, u32, u32) {
        let align = self.packing().aggregate_align(align);
        let stride = round_up(size, align);
        let size = self.packing().array_size(size, stride, length);
        (size.try_into().unwrap_or(u32::MAX), align, stride)
    }

    fn structure(self, members: &[Member]) -> (u32, u32, Shape) {
        let packing = self.packing();
        let (mut end, mut align) = (0, packing.aggregate_align(1));
        let place = |member: &Member| {
            let ty = self.apply(&member.ty);
            let offset = packing.place(end, ty.size, ty.align);
            (end, align) = (offset.saturating_add(ty.size), align.max(ty.align));
            Member { name: member.name.clone(), offset, ty }
        };
        let members: Vec<Member> = members.iter().map(place).collect();
        let open = members.last().is_some_and(|last| last.ty.runtime_array().is_some());
        (if open { end } else { packing.struct_size(end, align) }, align, Shape::Struct(members))
    }
}

/// Whether each `m[i]` lies together. Equal strides mean that the stored vectors have one component.
fn is_by_outer(inner: u32, outer_stride: u32, inner_stride: u32) -> bool {
    inner_stride < outer_stride || inner_stride == outer_stride && inner == 1
}

/// A matrix as the array of vectors that it is in memory. Other types are themselves.
fn as_stored(ty: &Type) -> Type {
    let Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } = ty.shape else {
        return ty.clone();
    };
    let (count, length, stride) = match is_by_outer(inner, outer_stride, inner_stride) {
        true => (outer, inner, outer_stride),
        false => (inner, outer, inner_stride),
    };
    let (size, shape) = (scalar.size() * length, Shape::Vector { scalar, length });
    let element = Box::new(Type { name: String::new(), size, align: scalar.size(), shape });
    Type { shape: Shape::Array { element, length: Some(count), stride }, ..ty.clone() }
}

//! Where the bytes of a buffer lie, under its own rules or another language's.

mod diagram;
mod host;
mod typescript;

pub use diagram::{Cell, Content, Diagram, Field, Row};
pub use host::{Host, host_code};

use shaderlens_model::types::{Member, Shape};
use shaderlens_model::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    Wgsl,
    Std140,
    Std430,
    /// Also how Direct3D packs structured buffers.
    Scalar,
    /// Direct3D's constant buffers.
    D3d,
}

impl Rules {
    pub const ALL: [Self; 5] = [Self::Wgsl, Self::Std140, Self::Std430, Self::Scalar, Self::D3d];

    pub fn title(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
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
                "Everything aligns only to its scalar. Direct3D packs structured buffers this way too."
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
                let (size, mut align, stride) = self.array(self.vector(scalar, length), count);
                // Direct3D packs a matrix of one register like a vector.
                if self == Self::D3d && count == 1 {
                    align = scalar.size();
                }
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

    fn vector(self, scalar: Scalar, length: u32) -> (u32, u32) {
        let tight = matches!(self, Self::Scalar | Self::D3d);
        (scalar.size() * length, scalar.size() * if tight { 1 } else { length.next_power_of_two() })
    }

    fn least_aggregate_alignment(self) -> u32 {
        if matches!(self, Self::Std140 | Self::D3d) { 16 } else { 1 }
    }

    /// Whether what follows an array or struct may sit in the padding at its end.
    fn reuses_tail(self) -> bool {
        self == Self::D3d
    }

    fn array(self, (size, align): (u32, u32), length: u32) -> (u32, u32, u32) {
        let align = align.max(self.least_aggregate_alignment());
        let stride = round_up(size, align);
        let tail = if self.reuses_tail() { stride - size } else { 0 };
        (stride.saturating_mul(length).saturating_sub(tail), align, stride)
    }

    fn structure(self, members: &[Member]) -> (u32, u32, Shape) {
        let (mut end, mut align) = (0, self.least_aggregate_alignment());
        let place = |member: &Member| {
            let ty = self.apply(&member.ty);
            let mut offset = round_up(end, ty.align);
            if self == Self::D3d && (offset % 16).saturating_add(ty.size) > 16 {
                offset = round_up(offset, 16);
            }
            (end, align) = (offset.saturating_add(ty.size), align.max(ty.align));
            Member { name: member.name.clone(), offset, ty }
        };
        let members: Vec<Member> = members.iter().map(place).collect();
        let open = members.last().is_some_and(|last| last.ty.runtime_array().is_some());
        let size = if self.reuses_tail() || open { end } else { round_up(end, align) };
        (size, align, Shape::Struct(members))
    }
}

fn round_up(value: u32, align: u32) -> u32 {
    value.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX)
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

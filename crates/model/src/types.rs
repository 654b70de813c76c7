//! Types in memory, with the names and byte offsets of the source language.

use crate::Scalar;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    /// As the source language spells it: `float3`, `array<vec3<f32>, 4>`, `Particle`.
    pub name: String,
    /// In bytes. An array sized at run time counts as empty.
    pub size: u32,
    pub align: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// An atomic too: only its name differs.
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        length: u32,
    },
    /// The source's `m[i][j]` lies at `i * outer_stride + j * inner_stride`, so `outer` counts
    /// rows in HLSL and Slang, and columns in WGSL and GLSL.
    Matrix {
        scalar: Scalar,
        outer: u32,
        inner: u32,
        outer_stride: u32,
        inner_stride: u32,
    },
    /// `length` is `None` for an array sized at run time, which comes last in its buffer.
    Array {
        element: Box<Type>,
        length: Option<u32>,
        stride: u32,
    },
    Struct(Vec<Member>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
}

impl Type {
    pub fn scalar(name: impl Into<String>, scalar: Scalar) -> Self {
        Self {
            name: name.into(),
            size: scalar.size(),
            align: scalar.size(),
            shape: Shape::Scalar(scalar),
        }
    }

    /// An array, named as C would.
    pub fn array(element: Type, length: Option<u32>, stride: u32) -> Self {
        Self {
            name: format!(
                "{}[{}]",
                element.name,
                length.map(|n| n.to_string()).unwrap_or_default()
            ),
            size: length.unwrap_or(0).saturating_mul(stride),
            align: element.align,
            shape: Shape::Array { element: Box::new(element), length, stride },
        }
    }

    /// The offset and stride of the array sized at run time that ends this type, if one does.
    pub fn runtime_array(&self) -> Option<(u32, u32)> {
        match &self.shape {
            Shape::Array { length: None, stride, .. } => Some((0, *stride)),
            Shape::Struct(members) => {
                let last = members.last()?;
                last.ty.runtime_array().map(|(offset, stride)| (last.offset + offset, stride))
            }
            _ => None,
        }
    }

    /// The same type, with this length for its array sized at run time.
    pub fn with_runtime_length(&self, elements: u32) -> Self {
        let mut ty = self.clone();
        match &mut ty.shape {
            Shape::Array { length: length @ None, stride, .. } => {
                *length = Some(elements);
                ty.size = elements.saturating_mul(*stride);
            }
            Shape::Struct(members) => {
                if let Some(last) =
                    members.last_mut().filter(|last| last.ty.runtime_array().is_some())
                {
                    last.ty = last.ty.with_runtime_length(elements);
                    ty.size = last.offset.saturating_add(last.ty.size);
                }
            }
            _ => {}
        }
        ty
    }
}

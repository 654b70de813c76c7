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

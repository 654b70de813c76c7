//! Primitive operations, from which each language's built-in functions are made.
//!
//! Arguments are already converted as each operation says. Where one says "integer", `int` and
//! `uint` both do. The expression's type is the result's, and lowering converts to it, so that
//! `sign` may give `int` or `float`, and a sample `float2` or `half4`.

use crate::{Expr, Mode};
use naga::{
    Barrier, BuiltIn, CollectiveOperation, DerivativeAxis, DerivativeControl, Direction,
    MathFunction, SubgroupOperation,
};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// A built-in function of the source language that other operations define. An `Out` argument
    /// is a place, or `Convert` of one.
    Defined(Arc<Definition>),
    /// `(value)`: itself, marked as differing between invocations where it chooses a resource.
    NonUniform,
    /// As naga defines it, and more widely: what works component by component takes matrices, and
    /// spreads a scalar argument; `Dot`, `Length`, `Distance`, `Normalize`, `Reflect`, `Refract` and
    /// `FaceForward` take scalars; bit functions take every width; `Transpose` and `Determinant`
    /// take every matrix. `Outer(a, b)[i]` is `a * b[i]`. `Modf(x, out whole)` and
    /// `Frexp(x, out exponent)` take a place last, of any scalar, and give the fraction. Without
    /// the place they give a struct of both.
    Math(MathFunction),
    /// The product of matrices and vectors of any one scalar, with `m[i]` as a column: GLSL's
    /// `a * b`, and HLSL's `mul(b, a)`. Two vectors give their dot product; a scalar scales.
    Multiply,
    /// `(condition, accept, reject)`, all evaluated. The condition is a scalar, or has their shape.
    Select,
    /// `(reject, accept, condition)`, in the order in which WGSL evaluates them.
    SelectReversed,
    /// Of a `bool` scalar, vector or matrix.
    All,
    Any,
    /// Whether two values of any one type without resources are equal throughout, as one `bool`.
    Equal,
    IsNan,
    IsInf,
    /// To any type of the same total size, first component in the lowest bits: `asuint`,
    /// `packDouble2x32`, `unpack8` and Slang's `bit_cast` of structs.
    Bitcast,
    /// Converts floats to fp8, with what is too large going to the largest finite value.
    SaturatingConvert,
    /// `f32tof16`: from `float`s to the bits of halves in `uint`s, with no need for 16-bit types.
    FloatToHalfBits,
    /// `f16tof32`, which ignores the high bits.
    HalfBitsToFloat,
    Derivative(DerivativeAxis, DerivativeControl),
    /// A built-in input, read from any function: the lane index, the lane count and so on.
    Input(BuiltIn),
    /// The entry point's workgroup size, as three `uint`s.
    WorkgroupSize,

    /// `(place, value)`, or `(place, compare, value)` for `CompareExchange`, or `(place)` for `Load`.
    /// Gives the value before, unless the type is void. The place is a scalar in a buffer, in
    /// workgroup memory or in a `Texel`; the values have its type.
    Atomic(AtomicOp),
    /// Waits for the workgroup (for `SUB_GROUP` alone, the subgroup) and orders this memory.
    ControlBarrier(Barrier),
    /// For the whole device. The name of its function, as a `Written::Name`, tells whether the
    /// source keeps it to a workgroup or a subgroup.
    MemoryBarrier(Barrier),
    /// `(place)`: what is in workgroup memory, read between two barriers.
    UniformLoad,

    /// `(value)`: any scalar, vector or matrix, `bool` too; every operation with every scan.
    Subgroup(SubgroupOperation, CollectiveOperation),
    /// `(bool)`, giving four `uint`s.
    Ballot,
    /// Whether this is the first active lane.
    Elect,
    /// These take a value of any type without resources, then an integer where they name a lane.
    BroadcastFirst,
    Broadcast,
    Shuffle,
    ShuffleDown,
    ShuffleUp,
    ShuffleXor,
    QuadBroadcast,
    QuadSwap(Direction),

    /// `(place)`: the length of an array in a buffer or in workgroup memory.
    ArrayLength,
    /// `(place, offset [, size])`: a place of this expression's type, laid out as in WGSL, that many
    /// bytes into a whole buffer or workgroup variable that is an array of `uint`.
    View,
    /// `(buffer)`: the bytes from one element of a structured buffer to the next.
    BufferStride,
    /// `(buffer)`: adds this to the hidden counter, and gives the count before.
    Counter(i32),

    Sample(Sample),
    /// `(texture, coordinate [, level or sample])`, all integers, with the layer last in the
    /// coordinate.
    TextureLoad,
    /// `(texture [, level])`: width, height and depth as far as it has them, then the layers.
    TextureSize,
    TextureLevels,
    TextureSamples,

    /// `(tensor, coordinates [, value when out of bounds])`, with an array of `uint` coordinates.
    /// Gives an element, or an array of them. `operands` are the `gl_TensorOperands` bits.
    TensorRead {
        operands: u32,
    },
    /// `(tensor, coordinates, element or array)`.
    TensorWrite {
        operands: u32,
    },
    /// `(tensor, dimension)`, where the dimension is a literal.
    TensorSize,

    /// A C format, and scalars or vectors for it.
    Printf(String),
}

impl Op {
    /// Whether it may change anything itself, when it is given so many arguments.
    pub fn has_effects(&self, arguments: usize) -> bool {
        match self {
            Self::Math(MathFunction::Modf | MathFunction::Frexp) => arguments > 1,
            Self::Defined(definition) => !definition.outputs.is_empty(),
            _ => matches!(
                self,
                Self::Atomic(_)
                    | Self::Counter(_)
                    | Self::TensorWrite { .. }
                    | Self::Printf(_)
                    | Self::ControlBarrier(_)
                    | Self::MemoryBarrier(_)
                    | Self::UniformLoad
            ),
        }
    }
}

/// What a built-in function computes for one signature. A target that has the function writes its
/// name, and any other expands this.
///
/// Its expressions have no effects and no spans. They name nothing but `ExprKind::Operand`s: the
/// arguments, and then the steps. An argument may be a resource, which an expansion does not copy.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// As the source language spells it.
    pub name: String,
    /// It is written as a method of its first argument.
    pub method: bool,
    /// Each `In` or `Out`.
    pub parameters: Vec<Mode>,
    /// Evaluated once each, in order.
    pub steps: Vec<Expr>,
    /// A value for each `Out` parameter.
    pub outputs: Vec<Expr>,
    pub result: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Load,
    Store,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    /// Never fails spuriously. Floats are compared by their bits.
    CompareExchange,
    /// On a `Type::Atomic`. It may fail spuriously, and gives a struct of the value before and
    /// whether that was replaced.
    CompareExchangeWeak,
}

/// Its arguments, in order, are those of these that apply: texture, sampler (unless the texture is
/// combined), `float` coordinate with the layer last, reference, the level's, `int` offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sample {
    pub level: Level,
    /// Compares with a reference, giving one `float`, or four with `gather`.
    pub compare: bool,
    /// Gathers this component of four texels.
    pub gather: Option<u8>,
    pub offset: bool,
    /// Keeps half a texel away from the edges.
    pub clamp_to_edge: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// From derivatives, and level 0 outside a fragment shader.
    #[default]
    Auto,
    Zero,
    /// One `float` argument.
    Exact,
    /// One `float` argument.
    Bias,
    /// Two arguments.
    Gradient,
}

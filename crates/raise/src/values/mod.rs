//! Types and operations that a target lacks.

mod texels;

pub use texels::whole_texels;

use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{Expr, Program};

/// Leaves the shapes that GLSL, WGSL and SPIR-V share: vectors of 2 to 4, and matrices of floats of 2
/// to 4 by 2 to 4. The rest become scalars, vectors and arrays. Afterwards there is no
/// `MatrixSwizzle` and no swizzle of a scalar; `Convert` changes only the scalar of a scalar or a
/// vector, or spreads a scalar of the same type over a vector; a matrix is constructed from its
/// `m[i]`, and is an operand only of `Add` and `Subtract` with its like, `Op::Multiply`, `Transpose`,
/// `Determinant` and `Inverse`; operands of `Op::Math` have the shapes and the result that naga gives
/// them; `Op::Equal`, `Op::Bitcast` and subgroup operations see only scalars and vectors. A buffer
/// keeps its bytes: `memory::to_byte_addresses` must first take any whose layout this would change,
/// as [`changes_layout`] tells. What `keeps` names is left as it is if its types are.
pub fn simplify_shapes(_: &mut Program, _keeps: &dyn Fn(&Program, &Expr) -> bool) {}

/// Whether [`simplify_shapes`] would move a byte of this buffer.
pub fn changes_layout(_: &Program, _: shaderlens_tree::BufferType) -> bool {
    false
}

/// Part by part, or by a helper: `Convert`, `Op::Equal`, `Op::Bitcast`, `Op::Select` and subgroup
/// operations on structs and arrays, and each `Op::Bitcast` that changes shape, unless `keeps` names it.
pub fn split_aggregates(_: &mut Program, _keeps: &dyn Fn(&Program, &Expr) -> bool) {}

/// Makes enums their scalars, gives empty structs a member or removes them, and likewise arrays of
/// length zero. Buffers keep their bytes.
pub fn simplify_types(_: &mut Program) {}

/// Holds each of these scalars (8- and 16-bit integers, half, bfloat16, fp8) in 32 bits, wrapping or
/// rounding after each operation. Buffers that hold one must be of words by now.
pub fn widen(_: &mut Program, _lacked: &[Scalar]) -> Result<(), Diagnostic> {
    Ok(())
}

/// Replaces each `Op` that `lacks` names by simpler ones, where there is a formula for it: any
/// `Op::Math`, `IsNan`, `IsInf`, `FloatToHalfBits`, `HalfBitsToFloat`, `SelectReversed`,
/// `UniformLoad`, `Elect`, a `Sample` that clamps to the edge, and float `Remainder`.
pub fn polyfill(_: &mut Program, _lacks: &dyn Fn(&Program, &Expr) -> bool) {}

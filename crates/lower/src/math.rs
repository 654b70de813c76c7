//! Mathematical functions, over more shapes and scalars than naga takes.

use crate::values::vector_size;
use crate::{Lowerer, Value};
use naga::{Expression, MathFunction as M, PredeclaredType};
use shaderlens_ir::intrinsics::carrier;
use shaderlens_model::Scalar;
use shaderlens_raise::values::is_small_float;
use shaderlens_tree::{BinaryOp as B, Literal, TypeId};

impl Lowerer<'_> {
    pub(crate) fn naga_math(&mut self, fun: M, arguments: &[Value], ty: TypeId) -> Value {
        let Some((&first, rest)) = arguments.split_first() else { return self.zero(ty) };
        let is_total = matches!(fun, M::Min | M::Max | M::Transpose | M::Floor | M::Ceil);
        let hides = !is_total && rest.iter().all(|&value| self.is_constant(value));
        let first = if hides { self.opaque(first) } else { first };
        let [arg1, arg2, arg3] = [0, 1, 2].map(|index| rest.get(index).map(|value| value.handle));
        self.emit(Expression::Math { fun, arg: first.handle, arg1, arg2, arg3 }, ty)
    }

    /// The result has the scalar that the function gives, which may not be the one that is wanted.
    pub(crate) fn math(&mut self, fun: M, arguments: &[Value]) -> Value {
        let Some(&first) = arguments.first().filter(|_| arguments.len() == fun.argument_count())
        else {
            return self.fail("this function has the wrong number of arguments", TypeId::F32);
        };
        match fun {
            M::Transpose => return self.transpose(first),
            M::Determinant => return self.determinant(first),
            M::Inverse => return self.naga_math(fun, arguments, first.ty),
            M::Outer => return self.outer_product(first, arguments[1]),
            _ => {}
        }
        let shape = self.widest(arguments);
        if self.is_matrix(shape) {
            return self.by_rows(shape, arguments, &mut |this, rows| this.math(fun, rows));
        }
        if let Some((from, to, length)) = packing(fun) {
            let arguments: Vec<_> = arguments.iter().map(|&value| self.cast(value, from)).collect();
            let ty = self.types.scalar_or_vector(to, length);
            return self.naga_math(fun, &arguments, ty);
        }
        let scalar = self.scalar(first.ty);
        let working = working_scalar(fun, scalar);
        let mut arguments = arguments.to_vec();
        for (index, value) in arguments.iter_mut().enumerate() {
            let (wanted, spreads) = match (fun, index) {
                (M::Ldexp, 1) => (Scalar::I32, true),
                (M::ExtractBits, 1..) | (M::InsertBits, 2..) => (Scalar::U32, false),
                (M::Refract, 2) => (working, false),
                _ => (working, true),
            };
            *value = self.cast(*value, wanted);
            if spreads {
                *value = self.spread(*value, shape);
            }
        }
        let result = self.flat_math(fun, &arguments, working);
        if working == scalar || scalar.is_integer() { result } else { self.cast(result, scalar) }
    }

    fn flat_math(&mut self, fun: M, arguments: &[Value], scalar: Scalar) -> Value {
        let (first, single) = (arguments[0], self.types.scalar(scalar));
        let ty = first.ty;
        match (fun, arguments) {
            (M::Dot, &[a, b]) => self.dot(a, b),
            (M::Length | M::Distance, _) => self.naga_math(fun, arguments, single),
            (M::Normalize | M::Reflect | M::Refract | M::FaceForward, _) if self.is_single(ty) => {
                let (pair, zero) = (self.types.vector(scalar, 2), self.zero(single));
                let mut padded = arguments.to_vec();
                for value in padded.iter_mut().take(if fun == M::Refract { 2 } else { 3 }) {
                    *value = self.compose(pair, &[*value, zero]);
                }
                let result = self.naga_math(fun, &padded, pair);
                self.part(result, 0)
            }
            (M::Abs | M::Floor | M::Ceil | M::Round | M::Trunc, _)
                if scalar.is_unsigned_integer() || scalar.is_integer() && fun != M::Abs =>
            {
                first
            }
            (M::Sign, _) if scalar.is_unsigned_integer() => {
                let is_positive = self.binary_with(B::NotEqual, first, 0);
                self.cast(is_positive, scalar)
            }
            (M::Fma, &[a, b, c]) if scalar.is_integer() => {
                let product = self.binary(B::Multiply, a, b);
                self.binary(B::Add, product, c)
            }
            // With bounds the wrong way round, `clamp` is an error or undefined in the targets.
            (M::Clamp, &[x, low, high]) if !self.are_ordered(low, high) => {
                let raised = self.naga_math(M::Max, &[x, low], ty);
                self.naga_math(M::Min, &[raised, high], ty)
            }
            (M::SmoothStep, &[low, high, x]) if !self.are_ordered(low, high) => {
                self.smooth_step(low, high, x)
            }
            (M::Ldexp, &[x, exponent]) => {
                let exponent = self.opaque(exponent);
                self.naga_math(fun, &[x, exponent], ty)
            }
            (M::ExtractBits | M::InsertBits, &[.., offset, count]) => {
                let insert = (fun == M::InsertBits).then(|| arguments[1]);
                if scalar.size() != 4 {
                    return self.bit_field(first, insert, offset, count);
                }
                let end = self.known_integer(offset).zip(self.known_integer(count));
                let fits = end.is_some_and(|(offset, count)| offset + count <= 32);
                let count =
                    if fits || !self.is_constant(offset) { count } else { self.opaque(count) };
                let arguments: Vec<_> = [Some(first), insert, Some(offset), Some(count)]
                    .into_iter()
                    .flatten()
                    .collect();
                self.naga_math(fun, &arguments, ty)
            }
            (
                M::CountOneBits
                | M::CountLeadingZeros
                | M::CountTrailingZeros
                | M::FirstLeadingBit
                | M::FirstTrailingBit
                | M::ReverseBits,
                _,
            ) if scalar.size() != 4 => self.bit_function(fun, first),
            _ => {
                let result = self.naga_math(fun, arguments, ty);
                if fun == M::Abs { self.normalize(result) } else { result }
            }
        }
    }

    fn are_ordered(&self, low: Value, high: Value) -> bool {
        // WGSL's own functions take what is known only at run time.
        if self.is_wgsl() && !(self.is_constant(low) && self.is_constant(high)) {
            return true;
        }
        let is_signed = self.scalar(low.ty).is_signed_integer();
        match (self.known(low), self.known(high)) {
            (Some(Literal::Float(low)), Some(Literal::Float(high))) => low < high,
            (Some(Literal::Int(low)), Some(Literal::Int(high))) => {
                low < high && (low >= 0 || is_signed)
            }
            _ => false,
        }
    }

    fn smooth_step(&mut self, low: Value, high: Value, x: Value) -> Value {
        let (above, range) =
            (self.binary(B::Subtract, x, low), self.binary(B::Subtract, high, low));
        let t = self.binary(B::Divide, above, range);
        let t = self.naga_math(M::Saturate, &[t], t.ty);
        let (three, twice) = (self.number(3, t.ty), self.binary_with(B::Multiply, t, 2));
        let (square, rest) =
            (self.binary(B::Multiply, t, t), self.binary(B::Subtract, three, twice));
        self.binary(B::Multiply, square, rest)
    }

    /// `frexp` by bits: naga gives a double a 64-bit exponent, which Vulkan does not allow.
    fn split_double(&mut self, value: Value) -> (Value, Value) {
        const EXPONENT: i64 = 0x7ff << 52;
        let bits_type = self.types.with_scalar(value.ty, Scalar::U64);
        let bits = self.bitcast(value, bits_type);
        let field = self.binary_with(B::And, bits, EXPONENT);
        let is_subnormal = self.binary_with(B::Equal, field, 0);
        let scaled = self.binary_with(B::Multiply, value, 1 << 54);
        let normal = self.select(is_subnormal, scaled, value);
        let bits = self.bitcast(normal, bits_type);
        let field = self.binary_with(B::And, bits, EXPONENT);
        let is_zero = self.binary_with(B::Equal, field, 0);
        let is_not_finite = self.binary_with(B::Equal, field, EXPONENT);
        let is_special = self.binary(B::Or, is_zero, is_not_finite);
        let rest = self.binary_with(B::And, bits, !EXPONENT);
        let fraction = self.binary_with(B::Or, rest, 1022 << 52);
        let fraction = self.bitcast(fraction, value.ty);
        let biased = self.binary_with(B::ShiftRight, field, 52);
        let biased = self.cast(biased, Scalar::I32);
        let [bias, subnormal_bias, zero] = [1022, 1022 + 54, 0].map(|n| self.number(n, biased.ty));
        let bias = self.select(is_subnormal, subnormal_bias, bias);
        let exponent = self.binary(B::Subtract, biased, bias);
        (self.select(is_special, value, fraction), self.select(is_special, zero, exponent))
    }

    /// `Modf` or `Frexp`: the fraction, and the whole part or the exponent.
    pub(crate) fn split(&mut self, fun: M, value: Value) -> (Value, Value) {
        if self.is_matrix(value.ty) {
            let mut others = Vec::new();
            let fraction = self.by_rows(value.ty, &[value], &mut |this, row| {
                let (fraction, other) = this.split(fun, row[0]);
                others.push(other);
                fraction
            });
            let mut others = others.into_iter();
            let other = self.by_rows(value.ty, &[], &mut |_, _| others.next().unwrap_or(value));
            return (fraction, other);
        }
        if fun == M::Frexp && self.scalar(value.ty) == Scalar::F64 {
            return self.split_double(value);
        }
        let float = if self.scalar(value.ty) == Scalar::F64 { Scalar::F64 } else { Scalar::F32 };
        let value = self.cast(value, float);
        let (size, scalar) = (vector_size(self.width(value.ty)), carrier(float));
        let (result_type, other) = match fun {
            M::Modf => (PredeclaredType::ModfResult { size, scalar }, float),
            _ => (PredeclaredType::FrexpResult { size, scalar }, Scalar::I32),
        };
        self.module.generate_predeclared_type(result_type);
        let (base, other) = (
            self.naga_math(fun, &[value], value.ty).handle,
            self.types.with_scalar(value.ty, other),
        );
        let fraction = self.emit(Expression::AccessIndex { base, index: 0 }, value.ty);
        (fraction, self.emit(Expression::AccessIndex { base, index: 1 }, other))
    }
}

/// The scalar that a function is computed in.
fn working_scalar(fun: M, scalar: Scalar) -> Scalar {
    use M::*;
    let lacks_double = matches!(
        fun,
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
    ) || matches!(
        fun,
        Radians | Degrees | Exp | Exp2 | Log | Log2 | Pow | QuantizeToF16
    );
    match scalar {
        _ if lacks_double && scalar != Scalar::F16 => Scalar::F32,
        _ if is_small_float(scalar) => Scalar::F32,
        Scalar::Bool => Scalar::I32,
        _ => scalar,
    }
}

/// For a function of fixed types, its arguments' scalar, and its result's scalar and length.
fn packing(fun: M) -> Option<(Scalar, Scalar, u8)> {
    use M::*;
    use Scalar::{F32, I32, U32};
    Some(match fun {
        Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm | Pack2x16float => {
            (F32, U32, 1)
        }
        Pack4xI8 | Pack4xI8Clamp => (I32, U32, 1),
        Pack4xU8 | Pack4xU8Clamp | Dot4U8Packed => (U32, U32, 1),
        Dot4I8Packed => (U32, I32, 1),
        Unpack4x8snorm | Unpack4x8unorm => (U32, F32, 4),
        Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float => (U32, F32, 2),
        Unpack4xI8 => (U32, I32, 4),
        Unpack4xU8 => (U32, U32, 4),
        _ => return None,
    })
}

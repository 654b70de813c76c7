//! Mathematical functions. `passes::lacks` names those that must have become formulas by now.

use super::arithmetic::by_kind;
use super::{Emitter, Number, Shape};
use crate::grammar::{Op, word};
use crate::module::{Id, Words};
use naga::MathFunction as M;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{BinaryOp as B, Expr, Literal, TypeId};

macro_rules! extended {
    ($($name:ident),*) => { [$(word!(GLSL_STD_450, $name)),*] };
}

/// The extended instruction of a function that takes its operands as they are.
fn plain(function: M) -> Option<u32> {
    macro_rules! table {
        ($($same:ident)*; $($function:ident $name:ident,)*) => {
            match function {
                $(M::$same => word!(GLSL_STD_450, $same),)*
                $(M::$function => word!(GLSL_STD_450, $name),)*
                _ => return None,
            }
        };
    }
    Some(table!(
        Cos Cosh Sin Sinh Tan Tanh Acos Asin Atan Atan2 Asinh Acosh Atanh Radians Degrees Ceil Floor
        Fract Trunc Ldexp Exp Exp2 Log Log2 Pow Cross Distance Length Normalize FaceForward Reflect
        Refract Fma Step SmoothStep Sqrt InverseSqrt Determinant;
        Round RoundEven, Mix FMix, Inverse MatrixInverse, Modf ModfStruct, Frexp FrexpStruct,
        FirstTrailingBit FindILsb,
        Pack4x8snorm PackSnorm4x8, Pack4x8unorm PackUnorm4x8, Pack2x16snorm PackSnorm2x16,
        Pack2x16unorm PackUnorm2x16, Pack2x16float PackHalf2x16,
        Unpack4x8snorm UnpackSnorm4x8, Unpack4x8unorm UnpackUnorm4x8, Unpack2x16snorm UnpackSnorm2x16,
        Unpack2x16unorm UnpackUnorm2x16, Unpack2x16float UnpackHalf2x16,
    ))
}

impl Emitter<'_> {
    pub(super) fn math(&mut self, function: M, arguments: &[Expr], ty: TypeId) -> Id {
        if matches!(
            function,
            M::Transpose | M::Outer | M::Inverse | M::Determinant | M::Modf | M::Frexp
        ) {
            let values: Words = arguments.iter().map(|argument| self.value(argument)).collect();
            let ty = self.ty(ty);
            return match plain(function) {
                Some(instruction) => self.extended_as(instruction, ty, &values),
                None if function == M::Outer => self.emit(Op::OuterProduct, ty, &values),
                None => self.emit(Op::Transpose, ty, &values),
            };
        }
        let values = self.numbers(arguments);
        match values.first() {
            Some(&first) => {
                let value = self.flat_math(function, first, &values);
                self.result(value, ty)
            }
            None => self.unexpected("this function"),
        }
    }

    fn extended_as(&mut self, instruction: u32, ty: Id, operands: &[Id]) -> Id {
        let mut words = Words::from_slice(&[self.import(0), instruction]);
        words.extend_from_slice(operands);
        self.emit(Op::ExtInst, ty, &words)
    }

    fn extended(&mut self, instruction: u32, shape: Shape, operands: &[Number]) -> Number {
        let (ty, operands): (_, Words) =
            (self.numeric(shape), operands.iter().map(|it| it.id).collect());
        shape.holding(self.extended_as(instruction, ty, &operands))
    }

    fn flat_math(&mut self, function: M, first: Number, values: &[Number]) -> Number {
        let (shape, scalar) = (first.shape(), first.scalar);
        let floats = |count| Shape { scalar: Scalar::F32, count };
        let choices = match (function, values) {
            (M::Abs, _) if scalar.is_unsigned_integer() => return first,
            (M::Floor | M::Ceil | M::Round | M::Trunc, _) if scalar.is_integer() => return first,
            (M::Min | M::Max, &[a, b]) => return self.extreme(function, a, b),
            (M::Clamp, &[_, low, high]) => return self.clamp(first, low, high),
            (M::Saturate, _) => {
                let (zero, one) = (self.whole(0, shape), self.whole(1, shape));
                return self.clamp(first, zero, one);
            }
            (M::Abs, _) if self.frame.is_constant => {
                let negated = self.compute(Op::SNegate, shape, &[first.id]);
                return self.extreme(M::Max, first, negated);
            }
            (M::Abs, _) => extended!(FAbs, SAbs, SAbs, SAbs),
            (M::Sign, _) => extended!(FSign, SSign, SSign, SSign),
            (M::FirstLeadingBit, _) => extended!(FindSMsb, FindSMsb, FindUMsb, FindUMsb),
            (M::Dot, &[a, b]) => return self.dot(a, b),
            (M::Dot4I8Packed | M::Dot4U8Packed, &[a, b]) => {
                return self.packed_dot(function == M::Dot4I8Packed, a, b);
            }
            (M::QuantizeToF16, _) => return self.compute(Op::QuantizeToF16, shape, &[first.id]),
            (M::CountOneBits, _) => return self.compute(Op::BitCount, shape, &[first.id]),
            (M::ReverseBits, _) => return self.compute(Op::BitReverse, shape, &[first.id]),
            (M::CountLeadingZeros, _) => {
                let highest = self.extended(word!(GLSL_STD_450, FindUMsb), shape, values);
                let top = self.whole(31, shape);
                return self.binary(B::Subtract, top, highest);
            }
            (M::CountTrailingZeros, _) => {
                let lowest = self.extended(word!(GLSL_STD_450, FindILsb), shape, values);
                let width = self.whole(32, shape);
                return self.extended(word!(GLSL_STD_450, UMin), shape, &[lowest, width]);
            }
            // HLSL's rounds once. Unless it is `precise`, NVIDIA rounds twice where it can fold.
            (M::Fma, _) if scalar == Scalar::F64 && self.is_from(Language::Hlsl) => {
                let fused = self.extended(word!(GLSL_STD_450, Fma), shape, values);
                self.marks.precise.push(fused.id);
                return fused;
            }
            (M::ExtractBits | M::InsertBits, [.., _, _]) => return self.bit_field(values),
            _ => match plain(function) {
                Some(instruction) => [instruction; 4],
                None => return shape.holding(self.unexpected("this function")),
            },
        };
        let result = match function {
            M::Length | M::Distance => Shape::single(scalar),
            M::Pack4x8snorm | M::Pack4x8unorm => Shape::single(Scalar::U32),
            M::Pack2x16snorm | M::Pack2x16unorm | M::Pack2x16float => Shape::single(Scalar::U32),
            M::Unpack4x8snorm | M::Unpack4x8unorm => floats(4),
            M::Unpack2x16snorm | M::Unpack2x16unorm | M::Unpack2x16float => floats(2),
            // `mix` may have one factor for a whole vector.
            M::Mix => {
                let values: Vec<_> = values.iter().map(|&it| self.splat(it, shape.count)).collect();
                return self.extended(choices[0], shape, &values);
            }
            _ => shape,
        };
        self.extended(by_kind(scalar, choices), result, values)
    }

    /// HLSL and Slang give the other operand when one is NaN.
    fn skips_nan(&self, scalar: Scalar) -> bool {
        scalar.is_float() && (self.is_from(Language::Hlsl) || self.is_from(Language::Slang))
    }

    fn extreme(&mut self, function: M, a: Number, b: Number) -> Number {
        let is_min = function == M::Min;
        let known = |number: Number| self.known.contains_key(&number.id);
        if self.frame.is_constant || known(a) && known(b) && a.scalar.is_integer() {
            let is_first = self.binary(if is_min { B::Less } else { B::Greater }, a, b);
            return self.select(is_first, a, b);
        }
        let choices = match (is_min, self.skips_nan(a.scalar)) {
            (true, true) => extended!(NMin, SMin, UMin, UMin),
            (true, false) => extended!(FMin, SMin, UMin, UMin),
            (false, true) => extended!(NMax, SMax, UMax, UMax),
            (false, false) => extended!(FMax, SMax, UMax, UMax),
        };
        self.extended(by_kind(a.scalar, choices), a.shape(), &[a, b])
    }

    /// With bounds the wrong way round, the instruction is as undefined as GLSL's function.
    fn clamp(&mut self, value: Number, low: Number, high: Number) -> Number {
        let in_order = |(low, high): (&Literal, &Literal)| {
            shaderlens_tree::fold::binary(B::LessEqual, *low, *high, value.scalar)
                == Some(Literal::Bool(true))
        };
        let bounds = self.known_numbers(low).zip(self.known_numbers(high));
        let is_ordered = bounds.is_some_and(|(low, high)| low.iter().zip(&high).all(in_order));
        if self.frame.is_constant || !is_ordered && !self.is_from(Language::Glsl) {
            let raised = self.extreme(M::Max, value, low);
            return self.extreme(M::Min, raised, high);
        }
        let instruction = match self.skips_nan(value.scalar) {
            true => word!(GLSL_STD_450, NClamp),
            false => by_kind(value.scalar, extended!(FClamp, SClamp, UClamp, UClamp)),
        };
        self.extended(instruction, value.shape(), &[value, low, high])
    }

    /// `values` are the base, perhaps what to insert, the offset and the count.
    fn bit_field(&mut self, values: &[Number]) -> Number {
        let (base, words): (_, Words) = (values[0], values.iter().map(|it| it.id).collect());
        let op = match values.len() {
            4 => Op::BitFieldInsert,
            _ if base.scalar.is_signed_integer() => Op::BitFieldSExtract,
            _ => Op::BitFieldUExtract,
        };
        self.compute(op, base.shape(), &words)
    }

    pub(super) fn packed_dot(&mut self, is_signed: bool, a: Number, b: Number) -> Number {
        const FOUR_BYTES: u32 = 0;
        self.module.require(word!(CAPABILITY, DotProduct));
        self.module.require(word!(CAPABILITY, DotProductInput4x8BitPacked));
        let (op, scalar) =
            if is_signed { (Op::SDot, Scalar::I32) } else { (Op::UDot, Scalar::U32) };
        self.compute(op, Shape::single(scalar), &[a.id, b.id, FOUR_BYTES])
    }
}

//! Literals and zeros of every type.

use crate::{Lowerer, Value};
use naga::Expression;
use shaderlens_interface::held::HeldId;
use shaderlens_model::{Scalar, values};
use shaderlens_tree::fold::wrap;
use shaderlens_tree::{Literal, TypeId};

impl Lowerer<'_> {
    pub(crate) fn zero(&mut self, ty: TypeId) -> Value {
        if self.is_single(ty) {
            return self.literal(Literal::Int(0), ty);
        }
        if ty == TypeId::VOID || self.types.is_resource(ty) {
            return Value { ty, ..self.uint(0) };
        }
        let naga_type = self.value_type(ty);
        self.emit(Expression::ZeroValue(naga_type), ty)
    }

    pub(crate) fn void(&mut self) -> Value {
        self.zero(TypeId::VOID)
    }

    pub(crate) fn uint(&mut self, value: u32) -> Value {
        self.emit(Expression::Literal(naga::Literal::U32(value)), TypeId::U32)
    }

    pub(crate) fn number(&mut self, value: i64, ty: TypeId) -> Value {
        self.literal(Literal::Int(value), ty)
    }

    /// A scalar, vector or matrix with this value throughout.
    pub(crate) fn literal(&mut self, literal: Literal, ty: TypeId) -> Value {
        use naga::Literal as L;
        let scalar = self.scalar(ty);
        let (integer, float) = match literal {
            Literal::Bool(value) => (value.into(), f64::from(u8::from(value))),
            Literal::Int(value) => (value, value as f64),
            Literal::Float(value) if scalar == Scalar::U64 => (value as u64 as i64, value),
            Literal::Float(value) => (value as i64, value),
        };
        let integer = wrap(integer, scalar);
        let literal = match scalar {
            Scalar::Bool => L::Bool(float != 0.0),
            Scalar::I8 | Scalar::I32 => L::I32(integer as i32),
            Scalar::U8 | Scalar::U32 => L::U32(integer as u32),
            Scalar::I16 => L::I16(integer as i16),
            Scalar::U16 => L::U16(integer as u16),
            Scalar::I64 => L::I64(integer),
            Scalar::U64 => L::U64(integer as u64),
            Scalar::F16 => L::F16(half::f16::from_f64(float)),
            Scalar::F32 => L::F32(float as f32),
            Scalar::F64 => L::F64(float),
            Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2 => {
                L::U32(values::Value::from_f64(scalar, float).bits as u32)
            }
        };
        // naga has no literal for infinity or NaN.
        let words = match literal {
            L::F16(value) if !value.is_finite() => vec![value.to_bits().into()],
            L::F32(value) if !value.is_finite() => vec![value.to_bits()],
            L::F64(value) if !value.is_finite() => {
                vec![value.to_bits() as u32, (value.to_bits() >> 32) as u32]
            }
            _ => Vec::new(),
        };
        let single = self.types.scalar(scalar);
        let value = if words.is_empty() {
            self.emit(Expression::Literal(literal), single)
        } else {
            let words: Vec<_> = words.into_iter().map(|word| self.uint(word)).collect();
            self.scalar_from_words(&words, single)
        };
        Value { ty, held: HeldId::NOTHING, ..self.splat(value, ty) }
    }
}

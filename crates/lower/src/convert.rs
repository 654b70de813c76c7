//! Conversions between types.

use crate::place::Step;
use crate::{Lowerer, Value};
use naga::Expression;
use shaderlens_ir::intrinsics::carrier;
use shaderlens_model::Scalar;
use shaderlens_raise::values::is_small_float;
use shaderlens_tree::{BinaryOp, Literal, Type, TypeId};

impl Lowerer<'_> {
    pub(crate) fn convert(&mut self, value: Value, ty: TypeId) -> Value {
        if value.ty == ty || ty == TypeId::VOID || self.types.is_resource(ty) {
            return Value { ty, ..value };
        }
        if self.types.tensor(value.ty).is_some() {
            // Its place in its array.
            return Value { ty, held: Default::default(), ..value };
        }
        let (Some(_), Some(scalar)) = (self.types.scalar_of(value.ty), self.types.scalar_of(ty))
        else {
            return self.convert_parts(value, ty);
        };
        let (from, to) = (self.width(value.ty), self.width(ty));
        let converted = match (self.types[value.ty], self.types[ty]) {
            _ if from == 1 || to == 1 => {
                let mut first = value;
                while let Type::Vector(..) | Type::Matrix { .. } = self.types[first.ty] {
                    first = self.part(first, 0);
                }
                let first = self.cast(first, scalar);
                self.splat(first, ty)
            }
            (Type::Vector(..), Type::Vector(..)) if to <= from => {
                let kept = self.swizzle(value, &[0, 1, 2, 3][..to as usize]);
                self.cast(kept, scalar)
            }
            (
                Type::Matrix { outer, inner, .. },
                Type::Matrix { outer: rows, inner: columns, .. },
            ) if rows <= outer && columns <= inner => self.convert_parts(value, ty),
            _ => self.reshape(value, ty),
        };
        Value { ty, ..converted }
    }

    fn convert_parts(&mut self, value: Value, ty: TypeId) -> Value {
        let count = self.part_count(ty);
        if self.part_count(value.ty) < count || self.is_flat(ty) {
            let (from, to) = (self.type_name(value.ty), self.type_name(ty));
            return self.fail(format!("'{from}' cannot be converted to '{to}'"), ty);
        }
        self.build(ty, &mut |this, step: Step| {
            let (part, wanted) = (this.select_part(value, step), this.part_type(ty, step));
            this.convert(part, wanted)
        })
    }

    /// Fills `ty` with the scalars of `value` in order, and then with zeros.
    pub(crate) fn reshape(&mut self, value: Value, ty: TypeId) -> Value {
        if value.ty == ty {
            return value;
        }
        let scalars = self.scalars(value);
        self.fill(ty, scalars)
    }

    pub(crate) fn fill(&mut self, ty: TypeId, scalars: Vec<Value>) -> Value {
        let mut scalars = scalars.into_iter();
        self.compose_scalars(ty, &mut |this, wanted| match scalars.next() {
            Some(scalar) => this.convert(scalar, wanted),
            None => this.zero(wanted),
        })
    }

    /// Changes the scalar and keeps the shape.
    pub(crate) fn cast(&mut self, value: Value, to: Scalar) -> Value {
        let (from, ty) = (self.scalar(value.ty), self.types.with_scalar(value.ty, to));
        if from == to {
            return Value { ty, ..value };
        }
        if self.is_matrix(ty) {
            return self.by_rows(ty, &[value], &mut |this, row| this.cast(row[0], to));
        }
        if is_small_float(from) {
            let decoded = self.convert_small(value, Scalar::F32, false);
            return self.cast(decoded, to);
        }
        match self.known(value) {
            Some(Literal::Int(bits)) if from == Scalar::U64 && !to.is_integer() => {
                return self.literal(Literal::Float(bits as u64 as f64), ty);
            }
            Some(Literal::Float(number)) if to.is_integer() && !(0.0..128.0).contains(&number) => {}
            Some(literal) => return self.literal(literal, ty),
            None => {}
        }
        if is_small_float(to) {
            return self.encode(value, to, false);
        }
        let may_overflow = to == Scalar::F16 || from.size() > to.size();
        let mut value = if may_overflow { self.opaque(value) } else { value };
        if from.size() == 2 && to.size() > 2 && from.is_integer() && to.is_integer() {
            // Extended by its own sign first, which a change of width and sign at once may not do.
            let wide = match (from.is_signed_integer(), to.size()) {
                (true, 8) => naga::Scalar::I64,
                (true, _) => naga::Scalar::I32,
                (false, 8) => naga::Scalar::U64,
                (false, _) => naga::Scalar::U32,
            };
            value = self.emit(Expression::As { expr: value.handle, target: wide }, ty);
            if wide == carrier(to) {
                return value;
            }
        }
        if carrier(from) != carrier(to) {
            let before = value;
            value = self.emit(Expression::As { expr: value.handle, target: carrier(to) }, ty);
            if matches!(before.ty, TypeId::I32 | TypeId::U32) && to == Scalar::F32 {
                self.frame.integers.insert(value.handle, before);
            }
        }
        self.normalize(Value { ty, ..value })
    }

    /// To `BF16`, `E4M3` or `E5M2`.
    pub(crate) fn encode(&mut self, value: Value, to: Scalar, saturate: bool) -> Value {
        if self.is_matrix(value.ty) {
            return self
                .by_rows(value.ty, &[value], &mut |this, row| this.encode(row[0], to, saturate));
        }
        let from = self.scalar(value.ty);
        let from = if from.size() < 4 || from == Scalar::Bool { Scalar::F32 } else { from };
        let value = self.cast(value, from);
        self.convert_small(value, to, saturate)
    }

    /// Brings an 8-bit integer back into its range, after an operation on its carrier.
    pub(crate) fn normalize(&mut self, value: Value) -> Value {
        let normal = match self.scalar(value.ty) {
            Scalar::U8 => {
                let wide = self.retype(value, Scalar::U32);
                self.binary_with(BinaryOp::And, wide, 0xff)
            }
            Scalar::I8 => {
                let wide = self.retype(value, Scalar::I32);
                let high = self.binary_with(BinaryOp::ShiftLeft, wide, 24);
                self.binary_with(BinaryOp::ShiftRight, high, 24)
            }
            _ => value,
        };
        Value { ty: value.ty, ..normal }
    }

    /// Sees a value as another scalar with the same carrier.
    pub(crate) fn retype(&mut self, value: Value, scalar: Scalar) -> Value {
        Value { ty: self.types.with_scalar(value.ty, scalar), ..value }
    }
}

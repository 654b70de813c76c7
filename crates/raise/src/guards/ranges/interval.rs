//! The least and the most that a number can be.

use naga::MathFunction;
use shaderlens_model::Scalar;
use shaderlens_tree::BinaryOp;

/// Whole numbers are exact below this, and a range that goes further says nothing.
const EXACT: f64 = (1u64 << 53) as f64;

/// A float in it may also be a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::guards) struct Range {
    pub least: f64,
    pub most: f64,
}

impl Range {
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(least: f64, most: f64) -> Self {
        Self { least, most }
    }

    pub fn of(scalar: Scalar) -> Self {
        let count = (1u128 << (8 * scalar.size())) as f64;
        match scalar {
            Scalar::Bool => Self::new(0.0, 1.0),
            _ if scalar.is_float() => Self::ALL,
            _ if scalar.is_signed_integer() => Self::new(-count / 2.0, count / 2.0 - 1.0),
            _ => Self::new(0.0, count - 1.0),
        }
    }

    pub fn is_within(self, least: f64, most: f64) -> bool {
        self.least >= least && self.most <= most
    }

    pub fn holds(self, value: f64) -> bool {
        self.least <= value && value <= self.most
    }

    pub fn either(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    pub fn both(self, other: Self) -> Self {
        Self::new(self.least.max(other.least), self.most.min(other.most))
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        let whole = Self::of(scalar);
        self.is_within(whole.least, whole.most) && self.is_within(-EXACT, EXACT)
    }

    /// As a result of this type, in which integers wrap and floats round.
    pub fn held_as(self, scalar: Scalar) -> Self {
        match scalar {
            // Every float type is finer than this, and the narrowest overflows here.
            Scalar::F16 | Scalar::F32 | Scalar::F64
                if self.is_within(-60000.0, 60000.0)
                    || scalar != Scalar::F16 && self.is_within(-EXACT, EXACT) =>
            {
                let slack = |bound: f64| bound.abs() / 256.0;
                Self::new(self.least - slack(self.least), self.most + slack(self.most))
            }
            _ if !scalar.is_float() && self.fits(scalar) => self,
            _ => Self::of(scalar),
        }
    }

    fn corners(self, other: Self, combine: fn(f64, f64) -> f64) -> Self {
        let mut all = Self::new(f64::INFINITY, f64::NEG_INFINITY);
        for left in [self.least, self.most] {
            for value in [other.least, other.most].map(|right| combine(left, right)) {
                all = all.either(if value.is_nan() { Self::ALL } else { Self::new(value, value) });
            }
        }
        all
    }

    pub fn binary(self, op: BinaryOp, right: Self, scalar: Scalar) -> Self {
        let is_natural = self.least >= 0.0 && !scalar.is_float();
        let count = match right.is_within(0.0, f64::from(8 * scalar.size() - 1)) {
            true => right,
            false => Self::new(0.0, f64::from(8 * scalar.size() - 1)),
        };
        let ones = |most: f64| {
            (most as u64).checked_ilog2().map_or(0.0, |top| (2u128 << top) as f64 - 1.0)
        };
        let result = match op {
            BinaryOp::Add => self.corners(right, |a, b| a + b),
            BinaryOp::Subtract => self.corners(right, |a, b| a - b),
            BinaryOp::Multiply => self.corners(right, |a, b| a * b),
            BinaryOp::Divide if right.holds(0.0) => Self::ALL,
            BinaryOp::Divide if scalar.is_float() => self.corners(right, |a, b| a / b),
            BinaryOp::Divide => self.corners(right, |a, b| (a / b).trunc()),
            BinaryOp::Remainder if right.least > 0.0 && !scalar.is_float() => {
                let most = right.most - 1.0;
                Self::new(self.least.min(0.0).max(-most), self.most.max(0.0).min(most))
            }
            BinaryOp::And => {
                let bound =
                    |it: Self| if it.least >= 0.0 { Self::new(0.0, it.most) } else { Self::ALL };
                bound(self).both(bound(right))
            }
            BinaryOp::Or | BinaryOp::Xor if is_natural && right.least >= 0.0 => {
                let least = if op == BinaryOp::Or { self.least.max(right.least) } else { 0.0 };
                Self::new(least, ones(self.most.max(right.most)))
            }
            BinaryOp::ShiftLeft => self.corners(count, |a, b| a * (1u64 << b as u32) as f64),
            BinaryOp::ShiftRight => {
                self.corners(count, |a, b| (a / (1u64 << b as u32) as f64).floor())
            }
            _ => Self::ALL,
        };
        // Wider operands are rounded, which only a mask or a remainder makes up for.
        let is_exact =
            self.is_within(-EXACT, EXACT) || matches!(op, BinaryOp::And | BinaryOp::Remainder);
        if is_exact { result.held_as(scalar) } else { Self::of(scalar) }
    }

    /// `argument` gives the range of each, and `scalar` is the first one's.
    pub fn math(
        function: MathFunction,
        argument: &mut dyn FnMut(usize) -> Self,
        scalar: Scalar,
    ) -> Self {
        use MathFunction::*;
        let bits = f64::from(8 * scalar.size());
        let mut first = || argument(0);
        match function {
            Saturate | Fract | Step | SmoothStep => Self::new(0.0, 1.0),
            Sign => Self::new(-1.0, 1.0),
            CountOneBits | CountLeadingZeros | CountTrailingZeros => Self::new(0.0, bits),
            Floor | Ceil | Round | Trunc => {
                let value = first();
                Self::new(value.least.floor(), value.most.ceil())
            }
            Abs => {
                let value = first();
                Self::new(0.0, value.most.max(-value.least))
            }
            Min => first().corners(argument(1), f64::min),
            Max => first().corners(argument(1), f64::max),
            // With its bounds crossed, a clamp gives either.
            Clamp => {
                let (value, low, high) = (first(), argument(1), argument(2));
                let clamped = value.corners(low, f64::max).corners(high, f64::min);
                if low.most <= high.least { clamped } else { clamped.either(low).either(high) }
            }
            _ => Self::ALL,
        }
    }

    /// What a number can be if `number op other` holds.
    pub fn such_that(op: BinaryOp, other: Self) -> Self {
        let Self { least, most } = other;
        match op {
            BinaryOp::Equal => other,
            BinaryOp::Less => Self::new(f64::NEG_INFINITY, most - 1.0),
            BinaryOp::LessEqual => Self::new(f64::NEG_INFINITY, most),
            BinaryOp::Greater => Self::new(least + 1.0, f64::INFINITY),
            BinaryOp::GreaterEqual => Self::new(least, f64::INFINITY),
            _ => Self::ALL,
        }
    }
}

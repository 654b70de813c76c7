//! Floats narrower than 32 bits, converted to and from `f64` with one rounding.

use crate::Scalar;

#[derive(Clone, Copy)]
pub(super) struct Minifloat {
    exponent_bits: u32,
    mantissa_bits: u32,
    /// E4M3 spends its top exponent on numbers, and keeps one pattern for NaN.
    has_infinity: bool,
}

impl Minifloat {
    pub fn of(scalar: Scalar) -> Option<Self> {
        let (exponent_bits, mantissa_bits) = match scalar {
            Scalar::E4M3 => (4, 3),
            Scalar::E5M2 => (5, 2),
            Scalar::F16 => (5, 10),
            Scalar::BF16 => (8, 7),
            _ => return None,
        };
        Some(Self { exponent_bits, mantissa_bits, has_infinity: scalar != Scalar::E4M3 })
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.mantissa_bits)
    }

    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The first pattern past the finite numbers.
    fn overflow(self) -> u64 {
        self.sign() - if self.has_infinity { 1 << self.mantissa_bits } else { 1 }
    }

    pub fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign() - 1);
        let value = if magnitude == self.overflow() && self.has_infinity {
            f64::INFINITY
        } else if magnitude >= self.overflow() {
            f64::NAN
        } else {
            let binade = (magnitude >> self.mantissa_bits).saturating_sub(1);
            let units = magnitude - (binade << self.mantissa_bits);
            units as f64
                * power_of_two(binade as i32 + self.least_exponent() - self.mantissa_bits as i32)
        };
        if bits & self.sign() == 0 { value } else { -value }
    }

    /// Rounds to nearest, ties to even. What is too large becomes infinity, or NaN in E4M3.
    pub fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.overflow() | 1 << (self.mantissa_bits - 1);
        }
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(self.least_exponent());
        if exponent > 1 << self.exponent_bits {
            return sign | self.overflow();
        }
        let units =
            (value.abs() * power_of_two(self.mantissa_bits as i32 - exponent)).round_ties_even();
        let binade = (exponent - self.least_exponent()) as u64;
        sign | ((binade << self.mantissa_bits) + units as u64).min(self.overflow())
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

//! `f16` values, which registers hold as the `f32` of the same value.
//!
//! Rounding each `f32` result once more is exact for `+`, `-`, `*`, `/` and `sqrt`, as `f32` has
//! over twice the precision. Unlike a library's conversions these have no branches, so they
//! vectorise, and they keep every bit of a NaN, so copying never changes one.

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;
/// 2¹¹², the ratio between the two formats' exponent biases.
const BIAS: f32 = f32::from_bits((127 + 112) << 23);
const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;

/// The nearest `f16` value, ties to even.
#[inline(always)]
pub fn round(value: f32) -> f32 {
    let (sign, magnitude) = (value.to_bits() & SIGN, value.abs());
    let bits = magnitude.to_bits();
    let rounded = if bits > INFINITY {
        (bits | 1 << 22) & !0x1fff
    } else if magnitude >= 65520.0 {
        INFINITY
    } else if magnitude < SMALLEST_NORMAL {
        // Next to 0.5, an f32 has the spacing of the subnormals.
        (magnitude + 0.5 - 0.5).to_bits()
    } else {
        (bits + 0xfff + (bits >> 13 & 1)) & !0x1fff
    };
    f32::from_bits(sign | rounded)
}

/// Rounds once, by way of an `f32` whose last bit records whether anything was lost.
pub fn round_f64(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return round(nearest);
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    round(f32::from_bits(toward_zero | 1))
}

/// Reads the low 16 bits.
#[inline(always)]
pub fn from_bits(bits: u32) -> f32 {
    let shifted = (bits & 0x7fff) << 13;
    let magnitude = if bits & 0x7c00 == 0x7c00 {
        shifted | INFINITY
    } else {
        (f32::from_bits(shifted) * BIAS).to_bits()
    };
    f32::from_bits((bits & 0x8000) << 16 | magnitude)
}

/// `value` has already been rounded.
#[inline(always)]
pub fn to_bits(value: f32) -> u32 {
    let scaled = if value.is_finite() { value * (1.0 / BIAS) } else { value };
    value.to_bits() >> 16 & 0x8000 | scaled.to_bits() >> 13 & 0x7fff
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::f16;

    #[test]
    fn every_bit_pattern_survives() {
        for bits in 0..=u16::MAX {
            let value = from_bits(bits.into());
            assert_eq!(to_bits(value), u32::from(bits));
            assert!(value == f16::from_bits(bits).to_f32() || f16::from_bits(bits).is_nan());
        }
    }

    #[test]
    fn rounding_agrees_with_the_half_crate_around_every_tie() {
        for bits in 0..0x7c00u32 {
            let next = if bits == 0x7bff { 65536.0 } else { from_bits(bits + 1) };
            let tie = (from_bits(bits) + next) / 2.0;
            for value in [tie.next_down(), tie, -tie.next_up()] {
                assert_eq!(to_bits(round(value)), u32::from(f16::from_f32(value).to_bits()));
            }
        }
    }

    #[test]
    fn a_double_is_not_rounded_twice() {
        assert_eq!(round_f64(2049.0 + 1e-9), 2050.0);
        assert_eq!(round_f64(2051.0 - 1e-9), 2050.0);
    }
}

//! The common `f32` transcendental functions, as series in `f64` that have no branches and so
//! vectorise. They are good to about 35 bits before the final rounding. Outside its comfortable
//! range each gives NaN, and the caller asks `libm` instead.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_E, PI};

/// Adding this rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
/// The leading 33 bits of π, so that small multiples are exact, and the rest.
const PI_HIGH: f64 = f64::from_bits(PI.to_bits() >> 20 << 20);
const PI_LOW: f64 = PI - PI_HIGH + 1.224_646_799_147_353_2e-16;

/// `1 / (first + step * n)!` for each n.
const fn inverse_factorials<const N: usize>(first: usize, step: usize) -> [f64; N] {
    let (mut terms, mut factorial, mut n) = ([1.0; N], 1.0, 1);
    while n < first + step * (N - 1) + 1 {
        factorial *= n as f64;
        if n >= first && (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = 1.0 / factorial;
        }
        n += 1;
    }
    terms
}

/// Horner's rule, written out so that no loop is left for the vectoriser to see.
macro_rules! polynomial {
    ($x:expr, $terms:expr, $last:literal) => { $terms[$last] };
    ($x:expr, $terms:expr, $first:literal $($rest:literal)+) => { $terms[$first] + $x * polynomial!($x, $terms, $($rest)+) };
}

/// `sin(x + shift * π)`.
#[inline(always)]
fn shifted_sine(x: f32, shift: f64) -> f64 {
    const TERMS: [f64; 8] = inverse_factorials(1, 2);
    let turns = f64::from(x) * FRAC_1_PI + shift + ROUNDER;
    let whole = turns - ROUNDER - shift;
    let rest = f64::from(x) - whole * PI_HIGH - whole * PI_LOW;
    let square = -rest * rest;
    let sine = rest * polynomial!(square, TERMS, 0 1 2 3 4 5 6 7);
    f64::from_bits(sine.to_bits() ^ turns.to_bits() << 63)
}

#[inline(always)]
fn power_of_two(x: f64) -> f64 {
    const TERMS: [f64; 10] = inverse_factorials(0, 1);
    let whole = x.clamp(-200.0, 200.0) + ROUNDER;
    let rest = (x.clamp(-200.0, 200.0) - (whole - ROUNDER)) * LN_2;
    polynomial!(rest, TERMS, 0 1 2 3 4 5 6 7 8 9)
        * f64::from_bits(whole.to_bits().wrapping_add(1023) << 52)
}

/// For a positive normal number.
#[inline(always)]
fn logarithm(x: f32) -> f64 {
    const TERMS: [f64; 8] =
        [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0, 1.0 / 15.0];
    let exponent = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let near_one = f64::from(f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32)));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    f64::from(exponent) + 2.0 * LOG2_E * ratio * polynomial!(square, TERMS, 0 1 2 3 4 5 6 7)
}

#[inline(always)]
fn only_if(valid: bool, result: f64) -> f32 {
    f32::from_bits((result as f32).to_bits() | u32::from(!valid).wrapping_neg())
}

#[inline(always)]
fn is_positive_normal(x: f32) -> bool {
    x.to_bits().wrapping_sub(0x0080_0000) < 0x7f00_0000
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    only_if(x.abs() < 1e6, shifted_sine(x, 0.0))
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    only_if(x.abs() < 1e6, shifted_sine(x, 0.5))
}

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    power_of_two(f64::from(x) * LOG2_E) as f32
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    power_of_two(x.into()) as f32
}

#[inline(always)]
pub fn log(x: f32) -> f32 {
    only_if(is_positive_normal(x), logarithm(x) * LN_2)
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    only_if(is_positive_normal(x), logarithm(x))
}

#[inline(always)]
pub fn pow(base: f32, exponent: f32) -> f32 {
    only_if(is_positive_normal(base), power_of_two(f64::from(exponent) * logarithm(base)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_within_a_hair_of_half_a_unit_in_the_last_place() {
        type Pair = (fn(f32) -> f32, fn(f64) -> f64);
        let pairs: [Pair; 8] = [
            (sin, libm::sin),
            (cos, libm::cos),
            (exp, libm::exp),
            (exp2, libm::exp2),
            (log, libm::log),
            (log2, libm::log2),
            (|x| pow(x, 2.5), |x| libm::pow(x, 2.5)),
            (|x| pow(0.75, x), |x| libm::pow(0.75, x)),
        ];
        for (index, (quick, exact)) in pairs.into_iter().enumerate() {
            let mut answered = 0;
            for x in
                (0..=u32::MAX).step_by(100_003).map(f32::from_bits).filter(|&x| !quick(x).is_nan())
            {
                let (found, exact) = (quick(x), exact(x.into()));
                let unit = f64::from(found.abs().next_up() - found.abs());
                assert!(
                    found == exact as f32 || (f64::from(found) - exact).abs() < 0.501 * unit,
                    "function {index} of {x:e} is {found:e}"
                );
                answered += 1;
            }
            assert!(answered > 20_000, "function {index} gave up too often");
        }
    }

    #[test]
    fn exact_results_are_exact() {
        assert_eq!(
            [cos(0.0), exp(0.0), exp2(10.0), log2(0.125), log(1.0), pow(3.0, 4.0)],
            [1.0, 1.0, 1024.0, -3.0, 0.0, 81.0]
        );
    }
}

//! Numbers as `spirv-dis` prints them.

use crate::grammar::{Op, encoding};
use crate::module::{Id, Module};

pub fn literal(module: &Module, ty: Id, words: &[u32]) -> String {
    let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
    let Some(ty) = module.globals.get(ty) else { return bits.to_string() };
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match (ty.op, ty.word(0)) {
        (Op::TypeFloat, 8) if ty.word(1) == encoding::E4M3 => hex_float(bits, 4, 3),
        (Op::TypeFloat, 8) => hex_float(bits, 5, 2),
        (Op::TypeFloat, 16) if ty.words.len() > 1 => hex_float(bits, 8, 7),
        (Op::TypeFloat, 16) => hex_float(bits, 5, 10),
        (Op::TypeFloat, 32) if single.is_normal() || single == 0.0 => decimal(single.into(), 9),
        (Op::TypeFloat, 32) => hex_float(bits, 8, 23),
        (Op::TypeFloat, _) if double.is_normal() || double == 0.0 => decimal(double, 17),
        (Op::TypeFloat, _) => hex_float(bits, 11, 52),
        (_, width) if ty.word(1) == 1 => {
            ((bits << (64 - width)) as i64 >> (64 - width)).to_string()
        }
        _ => bits.to_string(),
    }
}

/// C's `%.*g`.
fn decimal(value: f64, digits: usize) -> String {
    // Most constants are short in decimal, and the shortest form is far quicker to find.
    if (value * 64.0).fract() == 0.0 && value.abs() < 1000.0 {
        return value.to_string();
    }
    let trim = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    let scientific = format!("{value:.0$e}", digits - 1);
    let (significand, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent if (-4..digits as i32).contains(&exponent) => {
            trim(&format!("{value:.0$}", (digits as i32 - 1 - exponent) as usize))
        }
        exponent => format!("{}e{exponent:+03}", trim(significand)),
    }
}

fn hex_float(bits: u64, exponent_bits: u32, mantissa_bits: u32) -> String {
    let sign = if bits >> (exponent_bits + mantissa_bits) & 1 == 1 { "-" } else { "" };
    let mask = (1u64 << mantissa_bits) - 1;
    let field = (bits >> mantissa_bits) as i32 & ((1 << exponent_bits) - 1);
    let (mut mantissa, mut exponent) = (bits & mask, field + 1 - (1 << (exponent_bits - 1)));
    if field == 0 {
        if mantissa == 0 {
            return format!("{sign}0x0p+0");
        }
        let shift = mantissa_bits - mantissa.ilog2();
        (mantissa, exponent) = (mantissa << shift & mask, exponent + 1 - shift as i32);
    }
    let digits = mantissa_bits.div_ceil(4);
    let fraction = format!(".{:01$x}", mantissa << (digits * 4 - mantissa_bits), digits as usize);
    format!("{sign}0x1{}p{exponent:+}", fraction.trim_end_matches('0').trim_end_matches('.'))
}

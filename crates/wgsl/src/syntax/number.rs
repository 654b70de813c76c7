//! Numeric literals.

use crate::types::Element;
use shaderlens_model::Scalar;
use shaderlens_tree::{Literal, fold};

/// Those that start with `l` are wgpu's.
const SUFFIXES: [(&str, Scalar); 7] = [
    ("i", Scalar::I32),
    ("u", Scalar::U32),
    ("f", Scalar::F32),
    ("h", Scalar::F16),
    ("li", Scalar::I64),
    ("lu", Scalar::U64),
    ("lf", Scalar::F64),
];

struct Parts<'a> {
    radix: u32,
    whole: &'a str,
    fraction: Option<&'a str>,
    exponent: Option<&'a str>,
    /// With whatever else touches the number.
    suffix: &'a str,
    length: usize,
}

fn split(text: &str) -> Parts<'_> {
    let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    let (radix, start, marks) = if is_hex { (16, 2, ['p', 'P']) } else { (10, 0, ['e', 'E']) };
    let run = |from: usize, accepts: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !accepts(c)).map_or(text.len(), |length| from + length)
    };
    let mut at = run(start, &|c| c.is_digit(radix));
    let (whole, mut fraction, mut exponent) = (&text[start..at], None, None);
    if text[at..].starts_with('.') {
        let end = run(at + 1, &|c| c.is_digit(radix));
        (fraction, at) = (Some(&text[at + 1..end]), end);
    }
    if text[at..].starts_with(marks) {
        let digits = if text[at + 1..].starts_with(['+', '-']) { at + 2 } else { at + 1 };
        let end = run(digits, &|c| c.is_ascii_digit());
        if end > digits {
            (exponent, at) = (Some(&text[at + 1..end]), end);
        }
    }
    let length = run(at, &|c| c.is_ascii_alphanumeric() || c == '_');
    Parts { radix, whole, fraction, exponent, suffix: &text[at..length], length }
}

/// Of the number that the text starts with.
pub fn length(text: &str) -> usize {
    split(text).length
}

pub fn value(text: &str) -> Result<(Literal, Element), String> {
    let parts = split(text);
    let is_float = parts.fraction.or(parts.exponent).is_some();
    let element = match SUFFIXES.iter().find(|(suffix, _)| *suffix == parts.suffix) {
        _ if parts.whole.is_empty() && parts.fraction.is_none_or(str::is_empty) => {
            return Err("this number has no digits".into());
        }
        None if parts.suffix.is_empty() && is_float => Element::AbstractFloat,
        None if parts.suffix.is_empty() => Element::AbstractInt,
        Some(&(_, scalar))
            if scalar.is_float() && (parts.radix == 10 || parts.exponent.is_some())
                || scalar.is_integer() && !is_float =>
        {
            Element::Of(scalar)
        }
        _ => return Err("a number can end only in `f` or `h`, or if whole in `i` or `u`".into()),
    };
    let too_large = || format!("this number is too large for `{}`", element.name());
    if element.scalar().is_integer() {
        if parts.radix == 10 && parts.whole.len() > 1 && parts.whole.starts_with('0') {
            return Err("an integer cannot start with 0".into());
        }
        let value = u64::from_str_radix(parts.whole, parts.radix).map_err(|_| too_large())?;
        let fits = element.integers().contains(&value.into());
        return fits.then_some((Literal::Int(value as i64), element)).ok_or_else(too_large);
    }
    let value = match parts.radix {
        10 => text[..text.len() - parts.suffix.len()].parse().map_err(|_| too_large())?,
        _ => hexadecimal(&parts).ok_or("this number has more digits than any type holds")?,
    };
    let exact = Literal::Float(value);
    let rounded = fold::convert(exact, Scalar::F64, element.scalar());
    let rounded = rounded.filter(|_| value <= element.largest()).ok_or_else(too_large)?;
    if parts.radix == 16 && rounded != exact {
        return Err(format!("`{}` cannot hold this number exactly", element.name()));
    }
    Ok((rounded, element))
}

fn hexadecimal(parts: &Parts) -> Option<f64> {
    let fraction = parts.fraction.unwrap_or_default().trim_end_matches('0');
    let digits = format!("0{}{fraction}", parts.whole);
    let mantissa = u64::from_str_radix(&digits, 16).ok()?;
    let exponent = parts.exponent.map_or(Ok(0.0), str::parse::<f64>).ok()?;
    Some(libm::ldexp(mantissa as f64, (exponent - 4.0 * fraction.len() as f64) as i32))
}

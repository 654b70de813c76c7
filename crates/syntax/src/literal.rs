//! The values of number, string and character literals.

use crate::ast::{ExprKind, FloatSuffix, IntLiteral, IntWidth, Name};

/// An `Int` or a `Float`, or the message for a malformed number. In Slang, a single `l` leaves an
/// integer at 32 bits.
pub fn number(text: &Name, slang: bool) -> Result<ExprKind, String> {
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, &**text),
    };
    let (digits, rest) = split_digits(body, radix);
    let exponent = if radix == 16 { ['p', 'P'] } else { ['e', 'E'] };
    let has_float_suffix = radix == 10 && !rest.is_empty() && float_suffix(rest).is_some();
    let malformed = || format!("`{text}` is not a valid number");
    if rest.starts_with('.')
        || rest.starts_with(exponent)
        || (has_float_suffix && !rest.eq_ignore_ascii_case("l"))
    {
        let float = if radix == 16 { hexadecimal_float(digits, rest) } else { decimal_float(text) };
        let (value, suffix) = float.ok_or_else(malformed)?;
        return Ok(ExprKind::Float(
            value,
            float_suffix(suffix).ok_or_else(malformed)?,
            text.clone(),
        ));
    }
    let (unsigned, width) = match rest.to_ascii_lowercase().as_str() {
        "" => (false, IntWidth::Default),
        "u" => (true, IntWidth::Default),
        "l" if slang => (false, IntWidth::Default),
        "ul" | "lu" if slang => (true, IntWidth::Default),
        "z" if slang => (false, IntWidth::Long),
        "uz" | "zu" if slang => (true, IntWidth::Long),
        "s" => (false, IntWidth::Short),
        "us" => (true, IntWidth::Short),
        "l" | "ll" => (false, IntWidth::Long),
        "ul" | "ull" | "lu" | "llu" => (true, IntWidth::Long),
        _ => return Err(malformed()),
    };
    let radix = if radix == 10 && digits.len() > 1 && digits.starts_with('0') { 8 } else { radix };
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(ExprKind::Int(
            IntLiteral { value, unsigned, width, decimal: radix == 10 },
            text.clone(),
        )),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err(format!("`{text}` does not fit in 64 bits"))
        }
        Err(_) if radix == 8 => Err(format!("`{text}` starts with 0 but is not an octal number")),
        Err(_) => Err(malformed()),
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count())
}

fn float_suffix(suffix: &str) -> Option<FloatSuffix> {
    match suffix {
        "" => Some(FloatSuffix::None),
        "f" | "F" => Some(FloatSuffix::Float),
        "h" | "H" | "hf" | "HF" | "hF" | "Hf" | "fh" => Some(FloatSuffix::Half),
        "l" | "L" | "lf" | "LF" | "lF" | "Lf" | "fl" => Some(FloatSuffix::Double),
        _ => None,
    }
}

/// The value and the suffix.
fn decimal_float(text: &str) -> Option<(f64, &str)> {
    if let Some((_, suffix)) = text.split_once("#INF") {
        return Some((f64::INFINITY, suffix));
    }
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    Some((digits.parse().ok()?, &text[digits.len()..]))
}

fn hexadecimal_float<'a>(whole: &str, rest: &'a str) -> Option<(f64, &'a str)> {
    let (fraction, rest) = split_digits(rest.strip_prefix('.').unwrap_or(rest), 16);
    let rest = rest.strip_prefix(['p', 'P'])?;
    let exponent = rest.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let power = exponent.parse::<i32>().ok()?.clamp(-2000, 2000) - 4 * fraction.len() as i32;
    // Two steps, because 2 to the power of a subnormal's exponent is itself out of range.
    let value = mantissa as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2);
    Some((value, &rest[exponent.len()..]))
}

/// The text between the quotes, with escapes decoded.
pub fn unquote(quoted: &str) -> String {
    if let Some((tag, rest)) = quoted.strip_prefix("R\"").and_then(|raw| raw.split_once('(')) {
        return rest[..rest.len() - tag.len() - 2].to_owned();
    }
    let mut text = String::new();
    let mut rest = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    while let Some((plain, escape)) = rest.split_once('\\') {
        text += plain;
        let mut letters = escape.chars();
        let letter = letters.next();
        rest = letters.as_str();
        let mut code = |from, radix, most: usize| {
            let length = split_digits(from, radix).0.len().min(most);
            rest = &from[length..];
            u32::from_str_radix(&from[..length], radix).ok().and_then(char::from_u32)
        };
        text.extend(match letter {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('a') => Some('\x07'),
            Some('b') => Some('\x08'),
            Some('f') => Some('\x0c'),
            Some('v') => Some('\x0b'),
            Some('x') => code(&escape[1..], 16, 2),
            Some('0'..='7') => code(escape, 8, 3),
            Some('\n' | '\r') => {
                rest = escape.strip_prefix("\r\n").unwrap_or(&escape[1..]);
                None
            }
            other => other,
        });
    }
    text + rest
}

//! C's `printf` formats, with Vulkan's vectors (`%v3f`), for both engines.

use crate::values::Value;
use std::iter::Peekable;
use std::str::Chars;

/// The greatest width or precision.
const MAX_DIGITS: usize = 100;

/// Each argument is a list of components, which are printed with commas between them. A
/// specifier that is not understood, or has no argument, is printed as it stands. A final line
/// break is dropped, as each call makes one line of the console.
pub fn format(format: &str, arguments: &[Vec<Value>]) -> String {
    let (mut text, mut arguments) = (String::new(), arguments.iter());
    let mut rest = format.strip_suffix('\n').unwrap_or(format);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        rest = after;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
        } else if let Some((specifier, length)) = Specifier::parse(after)
            && let Some(components) = arguments.next()
        {
            let components: Vec<String> =
                components.iter().map(|&value| specifier.print(value)).collect();
            text += &components.join(", ");
            rest = &after[length..];
        } else {
            text.push('%');
        }
    }
    text + rest
}

struct Specifier {
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

impl Specifier {
    /// Reads what follows a `%`, and gives its length too.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let end = text.find(|c| !"-+ #0123456789.vlhz".contains(c))?;
        let conversion = text[end..].chars().next().filter(|&c| "diuoxXcfFeEgGaA".contains(c))?;
        let mut chars = text[..end].chars().peekable();
        let flags = std::iter::from_fn(|| chars.next_if(|&c| "-+ #0".contains(c))).collect();
        let width = number(&mut chars);
        let precision = chars.next_if_eq(&'.').map(|_| number(&mut chars));
        Some((Self { flags, width, precision, conversion }, end + 1))
    }

    fn print(&self, value: Value) -> String {
        let integer = value.to_integer().unwrap_or(value.to_f64() as i128);
        let unsigned = if value.scalar.is_signed_integer() {
            value.bits.into()
        } else {
            integer.unsigned_abs()
        };
        let prefixed = |prefix| if self.flags.contains('#') && unsigned != 0 { prefix } else { "" };
        let at_least = self.precision.unwrap_or(1);
        let (prefix, digits) = match self.conversion.to_ascii_lowercase() {
            'd' | 'i' => (self.sign(integer < 0), format!("{:0at_least$}", integer.unsigned_abs())),
            'u' => ("", format!("{unsigned:0at_least$}")),
            'o' => (prefixed("0"), format!("{unsigned:0at_least$o}")),
            'x' => (prefixed("0x"), format!("{unsigned:0at_least$x}")),
            'c' => ("", char::from(unsigned as u8).into()),
            style => {
                let number = value.to_f64();
                (
                    self.sign(number.is_sign_negative() && !number.is_nan()),
                    self.float(style, number.abs()),
                )
            }
        };
        let padding = self.width.saturating_sub(prefix.len() + digits.len());
        let text = if self.flags.contains('-') {
            format!("{prefix}{digits}{}", " ".repeat(padding))
        } else if self.flags.contains('0') && value.to_f64().is_finite() {
            format!("{prefix}{}{digits}", "0".repeat(padding))
        } else {
            format!("{}{prefix}{digits}", " ".repeat(padding))
        };
        if self.conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn sign(&self, negative: bool) -> &'static str {
        let wanted = ["+", " "].into_iter().find(|&sign| self.flags.contains(sign));
        if negative { "-" } else { wanted.unwrap_or("") }
    }

    fn float(&self, style: char, magnitude: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let scientific = |digits: usize| {
            let text = format!("{magnitude:.digits$e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (mantissa.to_string(), exponent.parse::<i32>().unwrap_or(0))
        };
        let trimmed = |text: String| match text.contains('.') && !self.flags.contains('#') {
            true => text.trim_end_matches('0').trim_end_matches('.').to_string(),
            false => text,
        };
        match style {
            _ if magnitude.is_nan() => "nan".into(),
            _ if magnitude.is_infinite() => "inf".into(),
            'f' => format!("{magnitude:.precision$}"),
            'e' => {
                let (mantissa, exponent) = scientific(precision);
                format!("{mantissa}e{exponent:+03}")
            }
            'a' => {
                let (bits, biased) = (magnitude.to_bits(), (magnitude.to_bits() >> 52) as i32);
                let exponent = if bits == 0 { 0 } else { biased.max(1) - 1023 };
                let mantissa =
                    trimmed(format!("{}.{:013x}", biased.min(1), bits & ((1 << 52) - 1)));
                format!("0x{mantissa}p{exponent:+}")
            }
            _ => {
                let digits = precision.max(1) - 1;
                let (mantissa, exponent) = scientific(digits);
                match usize::try_from(digits as i32 - exponent) {
                    Ok(decimals) if exponent >= -4 => trimmed(format!("{magnitude:.decimals$}")),
                    _ => format!("{}e{exponent:+03}", trimmed(mantissa)),
                }
            }
        }
    }
}

fn number(chars: &mut Peekable<Chars>) -> usize {
    let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)?.to_digit(10));
    digits.fold(0, |number, digit| (number * 10 + digit as usize).min(MAX_DIGITS))
}

#[cfg(test)]
mod tests {
    use crate::Scalar::{self, F32, F64, I32, U32, U64};
    use crate::values::Value;

    fn print(format: &str, scalar: Scalar, arguments: &[&[f64]]) -> String {
        let values = |numbers: &&[f64]| {
            numbers.iter().map(|&number| Value::from_f64(scalar, number)).collect()
        };
        super::format(format, &arguments.iter().map(values).collect::<Vec<_>>())
    }

    #[test]
    fn integers_follow_c() {
        assert_eq!(
            print("%d|%5d|%-4i|%+03d", I32, &[&[-1.0], &[42.0], &[7.0], &[5.0]]),
            "-1|   42|7   |+05"
        );
        assert_eq!(
            print("%u %#x %X", I32, &[&[-1.0], &[255.0], &[-2.0]]),
            "4294967295 0xff FFFFFFFE"
        );
        assert_eq!(print("%lu %llx", U64, &[&[1e12], &[4096.0]]), "1000000000000 1000");
    }

    #[test]
    fn floats_follow_c() {
        assert_eq!(
            print("%f %8.2f %e", F32, &[&[1.5], &[-2.126], &[1024.0]]),
            "1.500000    -2.13 1.024000e+03"
        );
        assert_eq!(
            print("%g %g %g %G", F64, &[&[100000.0], &[1e6], &[0.00025], &[1e-5]]),
            "100000 1e+06 0.00025 1E-05"
        );
        assert_eq!(
            print("%a %f %F", F64, &[&[1.5], &[f64::NAN], &[f64::NEG_INFINITY]]),
            "0x1.8p+0 nan -INF"
        );
    }

    #[test]
    fn vectors_are_lists() {
        assert_eq!(
            print("(%.1v3f) %v2f\n", F32, &[&[1.0, 2.0, 3.0], &[0.0, 1.0]]),
            "(1.0, 2.0, 3.0) 0.000000, 1.000000"
        );
    }

    #[test]
    fn what_is_not_understood_is_printed_as_it_stands() {
        assert_eq!(print("100%% %é %u %d %", U32, &[&[1.0]]), "100% %é 1 %d %");
        assert_eq!(print("%99999999999999999999u", U32, &[&[1.0]]).len(), 100);
    }
}

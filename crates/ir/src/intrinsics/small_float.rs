//! Floats narrower than 32 bits: conversions for constants, and the same as shader code.
//!
//! The shader code works on integers alone, so it does not depend on how a GPU rounds.

use super::wgsl_name;
use shaderlens_model::Scalar;

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    bits: u32,
    mantissa: u32,
    bias: i32,
    largest: u32,
    /// What too large a value becomes: infinity, or NaN where there is none.
    overflow: u32,
    nan: u32,
}

fn format(scalar: Scalar) -> Format {
    let (name, bits, mantissa, bias, largest, nan) = match scalar {
        Scalar::E4M3 => ("e4m3", 8, 3, 7, 0x7e, 0x7f),
        Scalar::E5M2 => ("e5m2", 8, 2, 15, 0x7b, 0x7e),
        Scalar::F16 => ("half", 16, 10, 15, 0x7bff, 0x7e00),
        _ => ("bf16", 16, 7, 127, 0x7f7f, 0x7fc0),
    };
    Format { name, bits, mantissa, bias, largest, overflow: largest + 1, nan }
}

pub(super) fn named(name: &str) -> Option<Scalar> {
    [Scalar::BF16, Scalar::E5M2, Scalar::E4M3].into_iter().find(|&it| format(it).name == name)
}

/// The value of these bits.
pub fn decode(from: Scalar, bits: u32) -> f32 {
    let format = format(from);
    let magnitude = bits & ((1 << (format.bits - 1)) - 1);
    let exponent = (magnitude >> format.mantissa).max(1);
    let steps = magnitude - ((exponent - 1) << format.mantissa);
    let value = match magnitude {
        _ if magnitude <= format.largest => {
            f64::from(steps) * 2f64.powi(exponent as i32 - format.bias - format.mantissa as i32)
        }
        _ if magnitude == format.overflow && magnitude != format.nan => f64::INFINITY,
        _ => f64::NAN,
    } as f32;
    if bits >> (format.bits - 1) & 1 == 1 { -value } else { value }
}

/// The bits nearest to `value`, as [`Intrinsic::Encode`](super::Intrinsic::Encode) gives them.
pub fn encode(to: Scalar, value: f64, saturate: bool) -> u32 {
    let format = format(to);
    let sign = u32::from(value.is_sign_negative()) << (format.bits - 1);
    if value.is_nan() {
        return sign | format.nan;
    }
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(1 - format.bias, 200);
    let steps = (value.abs() * 2f64.powi(format.mantissa as i32 - exponent)).round_ties_even();
    let magnitude =
        (((exponent + format.bias - 1) as u32) << format.mantissa).saturating_add(steps as u32);
    sign | magnitude.min(if saturate { format.largest } else { format.overflow })
}

/// Ends with `decode_FORMAT_OF_f32`, or its vector form.
pub(super) fn decoder(from: Scalar, components: u32) -> String {
    let Format { name, bits, mantissa, bias, largest, overflow, nan } = format(from);
    let body = if from == Scalar::BF16 {
        "return bitcast<f32>(bits << 16u);".into()
    } else {
        let infinite = if overflow == nan { 0 } else { overflow };
        format!(
            "let magnitude = bits & {magnitude_mask}u;
             var wide = (magnitude << {shift}u) + {rebias}u;
             if magnitude < {smallest_normal}u {{
                 wide = bitcast<u32>(f32(magnitude) * 0x1p{step}f);
             }}
             if magnitude > {largest}u {{
                 wide = select(0x7fc00000u, 0x7f800000u, magnitude == {infinite}u);
             }}
             return bitcast<f32>(wide | ((bits >> {sign}u) << 31u));",
            magnitude_mask = (1 << (bits - 1)) - 1,
            shift = 23 - mantissa,
            rebias = (127 - bias) << 23,
            smallest_normal = 1 << mantissa,
            step = 1 - bias - mantissa as i32,
            sign = bits - 1,
        )
    };
    let function = format!("decode_{name}_OF_f32");
    format!(
        "fn {function}(bits: u32) -> f32 {{ {body} }} {}",
        vector_form(&function, "u32", "f32", components)
    )
}

/// Ends with `encode_FORMAT[_saturated]_OF_TYPE`, or its vector form.
pub(super) fn encoder(from: Scalar, to: Scalar, components: u32, saturate: bool) -> String {
    format_encoder(from, format(to), components, saturate)
}

fn format_encoder(from: Scalar, to: Format, components: u32, saturate: bool) -> String {
    let Format { name, bits, mantissa, bias, largest, overflow, nan } = to;
    let operation = format!("encode_{name}{}", if saturate { "_saturated" } else { "" });
    // A subnormal result drops more of the significand's bits; a carry runs into the exponent.
    let mut source = format!(
        "fn {operation}_OF_f32(value: f32) -> u32 {{
             let wide = bitcast<u32>(value);
             let magnitude = wide & 0x7fffffffu;
             let exponent = max(magnitude >> 23u, 1u);
             let significand = magnitude - ((exponent - 1u) << 23u);
             let normal = max(exponent, {smallest}u);
             let dropped = min({shift}u + normal - exponent, 25u);
             let below_half = (1u << (dropped - 1u)) - 1u;
             let steps = (significand + below_half + ((significand >> dropped) & 1u)) >> dropped;
             let rounded = min(((normal - {smallest}u) << {mantissa}u) + steps, {limit}u);
             return select(rounded, {nan}u, magnitude > 0x7f800000u) | ((wide >> 31u) << {sign}u);
         }}",
        smallest = 128 - bias,
        shift = 23 - mantissa,
        limit = if saturate { largest } else { overflow },
        sign = bits - 1,
    );
    let ty = wgsl_name(from);
    // Other types go through an f32 whose last bit records any loss, so that only one step rounds.
    if from == Scalar::F64 {
        source += &format!(
            "fn {operation}_OF_f64(value: f64) -> u32 {{
                 let near = f32(value);
                 var odd = bitcast<u32>(near);
                 if abs(f64(near)) > abs(value) {{ odd = (odd - 1u) | 1u; }}
                 if abs(f64(near)) < abs(value) {{ odd |= 1u; }}
                 return {operation}_OF_f32(bitcast<f32>(odd));
             }}"
        );
    } else if from.is_integer() {
        let unsigned = ty.replace('i', "u");
        source += &format!(
            "fn {operation}_OF_{ty}(value: {ty}) -> u32 {{
                 var odd = {unsigned}(value);
                 var scale = 1.0;
                 if value < 0 {{ odd = 0 - odd; scale = -1.0; }}
                 while odd > 0xffffff {{ odd = (odd >> 1u) | (odd & 1); scale *= 2.0; }}
                 return {operation}_OF_f32(f32(u32(odd)) * scale);
             }}"
        );
    }
    source + &vector_form(&format!("{operation}_OF_{ty}"), &ty, "u32", components)
}

fn vector_form(function: &str, from: &str, to: &str, components: u32) -> String {
    if components < 2 {
        return String::new();
    }
    let calls: String = (0..components).map(|i| format!("{function}(value[{i}]),")).collect();
    format!(
        "fn {function}x{components}(value: vec{components}<{from}>) -> vec{components}<{to}> {{
             return vec{components}({calls});
         }}"
    )
}

//! Single numbers: reads them from text, and stores them without changing them unnoticed.

use crate::Result;
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// Reads straight to an `f32` where that is wanted, as rounding twice can miss by a bit.
    pub fn parse(text: &str, wanted: Scalar) -> Option<Self> {
        if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            return u64::from_str_radix(digits, 16).ok().map(|bits| Self::Integer(bits.into()));
        }
        if let Some(truth) = ["false", "true"].iter().position(|it| text.eq_ignore_ascii_case(it)) {
            return Some(Self::Integer(truth as i128));
        }
        if !wanted.is_float() {
            // Spreadsheets and NumPy write 3 as 3.0.
            let whole = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|it| it == b'0'));
            if let Ok(integer) = whole.map_or(text, |(whole, _)| whole).parse() {
                return Some(Self::Integer(integer));
            }
        }
        let narrow = (wanted == Scalar::F32).then(|| text.parse::<f32>().ok()).flatten();
        let narrow = narrow.filter(|float| float.is_finite()).map(f64::from);
        narrow.or_else(|| text.parse().ok()).map(Self::Float)
    }

    fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        value.to_integer().map_or_else(|| Self::Float(value.to_f64()), Self::Integer)
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => Value::from_f64(Scalar::F64, float).fmt(f),
        }
    }
}

/// Such as `f32`.
pub fn name(scalar: Scalar) -> String {
    format!("{scalar:?}").to_lowercase()
}

/// The bytes of a memory, as they are filled.
pub struct Sink {
    pub bytes: Vec<u8>,
    /// The words of a byte-address buffer have no sign.
    pub untyped: bool,
    pub remarks: Vec<String>,
    /// Values of a binary file that had to be rounded.
    pub rounded: usize,
}

impl Sink {
    pub fn new(size: usize, untyped: bool) -> Self {
        Self { bytes: vec![0; size], untyped, remarks: Vec::new(), rounded: 0 }
    }

    /// A float is rounded to its type. Any other change is an error.
    pub fn store(&mut self, number: Number, scalar: Scalar, offset: usize) -> Result<Value> {
        let unfit = || format!("{number} does not fit in the type {}", name(scalar));
        let value = if scalar.is_float() {
            let value = Value::from_f64(scalar, number.to_f64());
            let overflows = !number.to_f64().is_nan() && value.to_f64().is_nan()
                || number.to_f64().is_finite() && !value.to_f64().is_finite();
            if overflows {
                return Err(unfit());
            }
            value
        } else {
            let whole = match number {
                Number::Integer(integer) => integer,
                Number::Float(float) if float.fract() == 0.0 => float as i128,
                Number::Float(_) => {
                    return Err(format!(
                        "{number} is not a whole number, as the type {} needs",
                        name(scalar)
                    ));
                }
            };
            let value = Value::from_integer(scalar, whole);
            let is_word = self.untyped && i32::try_from(whole).is_ok();
            if value.to_integer() != Some(whole) && !is_word {
                return Err(unfit());
            }
            value
        };
        value.write(&mut self.bytes, offset);
        Ok(value)
    }

    pub fn store_text(&mut self, text: &str, scalar: Scalar, offset: usize) -> Result<()> {
        let number = Number::parse(text, scalar)
            .ok_or_else(|| format!("{} is not a number", quoted(text)))?;
        self.store(number, scalar, offset).map(drop)
    }

    pub fn store_value(&mut self, value: Value, scalar: Scalar, offset: usize) -> Result<()> {
        if value.scalar == scalar {
            value.write(&mut self.bytes, offset);
            return Ok(());
        }
        let stored = self.store(value.into(), scalar, offset)?.to_f64();
        if stored != value.to_f64() && !stored.is_nan() {
            self.rounded += 1;
        }
        Ok(())
    }
}

/// A piece of a file, made fit for a message.
pub fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// Visits the offset of every scalar in the order of declaration, up to the first error.
pub fn each_scalar(
    ty: &Type,
    offset: usize,
    visit: &mut dyn FnMut(Scalar, usize) -> Result<()>,
) -> Result<()> {
    let at = |bytes: u32| offset + bytes as usize;
    match ty.shape {
        Shape::Scalar(scalar) => visit(scalar, offset),
        Shape::Vector { scalar, length } => {
            (0..length).try_for_each(|n| visit(scalar, at(n * scalar.size())))
        }
        Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => (0..outer * inner)
            .try_for_each(|n| {
                visit(scalar, at(n / inner * outer_stride + n % inner * inner_stride))
            }),
        Shape::Array { ref element, length, stride } => {
            (0..length.unwrap_or(0)).try_for_each(|n| each_scalar(element, at(n * stride), visit))
        }
        Shape::Struct(ref members) => {
            members.iter().try_for_each(|member| each_scalar(&member.ty, at(member.offset), visit))
        }
    }
}

use super::minifloat::Minifloat;
use crate::Scalar;
use std::fmt;

/// One scalar, as its bits. It displays in the fewest digits that read back as the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub scalar: Scalar,
    /// Zero above the scalar's size.
    pub bits: u64,
}

impl Value {
    /// `None` when the scalar does not lie wholly inside `bytes`.
    #[inline]
    pub fn read(scalar: Scalar, bytes: &[u8], offset: usize) -> Option<Self> {
        let bytes = bytes.get(offset..)?;
        let bits = match scalar.size() {
            1 => u64::from(*bytes.first()?),
            2 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            4 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            _ => u64::from_le_bytes(*bytes.first_chunk()?),
        };
        Some(Self { scalar, bits })
    }

    /// Does nothing when the scalar does not lie wholly inside `bytes`.
    #[inline]
    pub fn write(self, bytes: &mut [u8], offset: usize) {
        let size = self.scalar.size() as usize;
        if let Some(place) = bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..size)) {
            place.copy_from_slice(&self.bits.to_le_bytes()[..size]);
        }
    }

    /// Floats round to nearest. Integers round down, then wrap.
    #[inline]
    pub fn from_f64(scalar: Scalar, number: f64) -> Self {
        let bits = match (scalar, Minifloat::of(scalar)) {
            (_, Some(format)) => format.encode(number),
            (Scalar::F32, _) => (number as f32).to_bits().into(),
            (Scalar::F64, _) => number.to_bits(),
            (Scalar::Bool, _) => (number != 0.0).into(),
            _ => return Self::from_integer(scalar, number.floor() as i128),
        };
        Self { scalar, bits }
    }

    /// Floats round to nearest. Integers wrap.
    #[inline]
    pub fn from_integer(scalar: Scalar, number: i128) -> Self {
        if !scalar.is_integer() {
            return Self::from_f64(scalar, number as f64);
        }
        Self { scalar, bits: number as u64 & (u64::MAX >> (64 - 8 * scalar.size())) }
    }

    /// Exact, but for 64-bit integers past 2^53.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match (self.scalar, Minifloat::of(self.scalar)) {
            (_, Some(format)) => format.decode(self.bits),
            (Scalar::F32, _) => f32::from_bits(self.bits as u32).into(),
            (Scalar::F64, _) => f64::from_bits(self.bits),
            (Scalar::Bool, _) => u8::from(self.bits != 0).into(),
            (scalar, _) if scalar.is_signed_integer() => self.sign_extended() as f64,
            _ => self.bits as f64,
        }
    }

    /// `None` for a float. A bool is 0 or 1.
    pub fn to_integer(self) -> Option<i128> {
        match self.scalar {
            Scalar::Bool => Some((self.bits != 0).into()),
            scalar if scalar.is_signed_integer() => Some(self.sign_extended().into()),
            scalar if scalar.is_unsigned_integer() => Some(self.bits.into()),
            _ => None,
        }
    }

    fn sign_extended(self) -> i64 {
        let spare = 64 - 8 * self.scalar.size();
        (self.bits << spare) as i64 >> spare
    }

    /// The bits, such as `0x3c00`.
    pub fn hex(self) -> String {
        format!("0x{:01$x}", self.bits, 2 * self.scalar.size() as usize)
    }

    /// Whether two engines agree: the same bits, or both NaN.
    pub fn agrees_with(self, other: Self) -> bool {
        self.bits == other.bits || (self.to_f64().is_nan() && other.to_f64().is_nan())
    }

    /// Representable values from one float to another. `None` for integers and NaN.
    pub fn ulps_from(self, other: Self) -> Option<u64> {
        if !self.scalar.is_float() || self.to_f64().is_nan() || other.to_f64().is_nan() {
            return None;
        }
        let sign = 1 << (8 * self.scalar.size() - 1);
        let rank = |bits: u64| if bits & sign == 0 { bits as i64 } else { -((bits ^ sign) as i64) };
        Some(rank(self.bits).abs_diff(rank(other.bits)))
    }

    /// The shortest decimal that rounds to this narrow float. Whole numbers are kept whole, as
    /// 448 in E4M3 would otherwise show as 450.
    fn shortest(self) -> f64 {
        let exact = self.to_f64();
        if exact.fract() == 0.0 && exact.abs() < 1e7 {
            return exact;
        }
        (0..17)
            .filter_map(|digits| format!("{exact:.digits$e}").parse().ok())
            .find(|&short| Self::from_f64(self.scalar, short) == self)
            .unwrap_or(exact)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.scalar == Scalar::Bool {
            return (self.bits != 0).fmt(f);
        }
        if let Some(integer) = self.to_integer() {
            return integer.fmt(f);
        }
        let number = self.to_f64();
        let plain = number == 0.0 || !number.is_finite() || (1e-5..1e16).contains(&number.abs());
        let text = match (self.scalar, plain) {
            (Scalar::F32, true) => format!("{}", number as f32),
            (Scalar::F32, false) => format!("{:e}", number as f32),
            (Scalar::F64, true) => format!("{number}"),
            (Scalar::F64, false) => format!("{number:e}"),
            (_, true) => format!("{}", self.shortest()),
            (_, false) => format!("{:e}", self.shortest()),
        };
        f.pad(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(scalar: Scalar, number: f64) -> String {
        Value::from_f64(scalar, number).to_string()
    }

    #[test]
    fn every_narrow_float_prints_as_text_that_reads_back() {
        for scalar in [Scalar::E4M3, Scalar::E5M2, Scalar::F16, Scalar::BF16] {
            for bits in 0..1 << (8 * scalar.size()) {
                let value = Value { scalar, bits };
                let back = Value::from_f64(scalar, value.to_string().parse().unwrap());
                assert!(value.agrees_with(back), "{value:?} prints as {value}");
            }
        }
    }

    #[test]
    fn sixteen_bit_floats_match_the_half_crate() {
        for bits in 0..=u16::MAX {
            let peers = [
                (Scalar::F16, half::f16::from_bits(bits).to_f64()),
                (Scalar::BF16, half::bf16::from_bits(bits).to_f64()),
            ];
            for (scalar, expected) in peers {
                let found = Value { scalar, bits: bits.into() }.to_f64();
                assert!(found == expected || (found.is_nan() && expected.is_nan()));
            }
        }
    }

    #[test]
    fn rounding_goes_to_even_and_overflows() {
        assert_eq!(shown(Scalar::F16, 2049.0), "2048");
        assert_eq!(shown(Scalar::F16, 2051.0), "2052");
        assert_eq!(shown(Scalar::F16, 2049.000001), "2050");
        assert_eq!(shown(Scalar::F16, 65519.0), "65504");
        assert_eq!(shown(Scalar::F16, 65520.0), "inf");
        assert_eq!(shown(Scalar::E4M3, 464.0), "448");
        assert_eq!(shown(Scalar::E4M3, 465.0), "NaN");
        assert_eq!(shown(Scalar::E5M2, -1e9), "-inf");
        assert_eq!(shown(Scalar::F16, 0.1), "0.1");
        assert_eq!(shown(Scalar::F32, 1e-10), "1e-10");
        assert_eq!(shown(Scalar::F32, -0.0), "-0");
    }

    #[test]
    fn integers_round_down_and_wrap() {
        assert_eq!(shown(Scalar::I8, -1.5), "-2");
        assert_eq!(shown(Scalar::U8, 257.9), "1");
        assert_eq!(Value::from_integer(Scalar::U64, -1).to_string(), "18446744073709551615");
        assert_eq!(Value::from_integer(Scalar::I16, -2).hex(), "0xfffe");
    }

    #[test]
    fn ulps_count_across_zero() {
        let float = |bits| Value { scalar: Scalar::F32, bits };
        assert_eq!(float(1).ulps_from(float(0x8000_0002)), Some(3));
        assert_eq!(float(0x3f80_0000).ulps_from(float(0x3f80_0005)), Some(5));
        assert_eq!(float(0x7fc0_0000).ulps_from(float(0)), None);
    }
}

//! Texel formats, and exact conversion between their bytes and what a shader sees.

use crate::Scalar;
use half::f16;
use serde::{Deserialize, Serialize};

/// How the bits of a channel are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelKind {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
    /// A float with five exponent bits and no sign.
    Ufloat,
}

/// Red, green, blue and alpha as a shader holds them: the bits of [`TexelFormat::scalar`].
pub type Texel = [u64; 4];

macro_rules! formats {
    ($($variant:ident $name:literal $kind:ident $bits:tt,)*) => {
        /// The formats of storage textures, named as in `naga::StorageFormat`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum TexelFormat {
            $($variant,)*
        }

        impl TexelFormat {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name in WGSL.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn kind(self) -> ChannelKind {
                match self {
                    $(Self::$variant => ChannelKind::$kind,)*
                }
            }

            /// The width of each channel, from the lowest bits of the texel up.
            pub fn channel_bits(self) -> &'static [u32] {
                match self {
                    $(Self::$variant => &$bits,)*
                }
            }
        }
    };
}

formats! {
    R8Unorm "r8unorm" Unorm [8],
    R8Snorm "r8snorm" Snorm [8],
    R8Uint "r8uint" Uint [8],
    R8Sint "r8sint" Sint [8],
    R16Uint "r16uint" Uint [16],
    R16Sint "r16sint" Sint [16],
    R16Float "r16float" Float [16],
    Rg8Unorm "rg8unorm" Unorm [8, 8],
    Rg8Snorm "rg8snorm" Snorm [8, 8],
    Rg8Uint "rg8uint" Uint [8, 8],
    Rg8Sint "rg8sint" Sint [8, 8],
    R32Uint "r32uint" Uint [32],
    R32Sint "r32sint" Sint [32],
    R32Float "r32float" Float [32],
    Rg16Uint "rg16uint" Uint [16, 16],
    Rg16Sint "rg16sint" Sint [16, 16],
    Rg16Float "rg16float" Float [16, 16],
    Rgba8Unorm "rgba8unorm" Unorm [8, 8, 8, 8],
    Rgba8Snorm "rgba8snorm" Snorm [8, 8, 8, 8],
    Rgba8Uint "rgba8uint" Uint [8, 8, 8, 8],
    Rgba8Sint "rgba8sint" Sint [8, 8, 8, 8],
    Bgra8Unorm "bgra8unorm" Unorm [8, 8, 8, 8],
    Rgb10a2Uint "rgb10a2uint" Uint [10, 10, 10, 2],
    Rgb10a2Unorm "rgb10a2unorm" Unorm [10, 10, 10, 2],
    Rg11b10Ufloat "rg11b10ufloat" Ufloat [11, 11, 10],
    R64Uint "r64uint" Uint [64],
    Rg32Uint "rg32uint" Uint [32, 32],
    Rg32Sint "rg32sint" Sint [32, 32],
    Rg32Float "rg32float" Float [32, 32],
    Rgba16Uint "rgba16uint" Uint [16, 16, 16, 16],
    Rgba16Sint "rgba16sint" Sint [16, 16, 16, 16],
    Rgba16Float "rgba16float" Float [16, 16, 16, 16],
    Rgba32Uint "rgba32uint" Uint [32, 32, 32, 32],
    Rgba32Sint "rgba32sint" Sint [32, 32, 32, 32],
    Rgba32Float "rgba32float" Float [32, 32, 32, 32],
    R16Unorm "r16unorm" Unorm [16],
    R16Snorm "r16snorm" Snorm [16],
    Rg16Unorm "rg16unorm" Unorm [16, 16],
    Rg16Snorm "rg16snorm" Snorm [16, 16],
    Rgba16Unorm "rgba16unorm" Unorm [16, 16, 16, 16],
    Rgba16Snorm "rgba16snorm" Snorm [16, 16, 16, 16],
}

impl TexelFormat {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The size of one texel in bytes.
    pub fn size(self) -> u32 {
        self.channel_bits().iter().sum::<u32>() / 8
    }

    pub fn channels(self) -> u32 {
        self.channel_bits().len() as u32
    }

    /// The type of a channel in a shader: `F32`, `U32`, `I32` or `U64`.
    pub fn scalar(self) -> Scalar {
        match self.kind() {
            ChannelKind::Uint if self == Self::R64Uint => Scalar::U64,
            ChannelKind::Uint => Scalar::U32,
            ChannelKind::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// Reads the first [`size`](Self::size) bytes. Missing channels are 0, and a missing alpha is 1.
    pub fn decode(self, bytes: &[u8]) -> Texel {
        let mut packed = bytes
            .iter()
            .take(self.size() as usize)
            .rev()
            .fold(0u128, |packed, &byte| packed << 8 | u128::from(byte));
        let one = if self.scalar() == Scalar::F32 { 1f32.to_bits().into() } else { 1 };
        let mut texel = [0, 0, 0, one];
        for (channel, &bits) in texel.iter_mut().zip(self.channel_bits()) {
            *channel = self.kind().decode(packed as u64 & low_bits(bits), bits);
            packed >>= bits;
        }
        self.in_channel_order(texel)
    }

    /// Writes the first [`size`](Self::size) bytes. Normalised and integer channels are clamped to
    /// their range, and floats round to the nearest, ties to even.
    pub fn encode(self, texel: Texel, bytes: &mut [u8]) {
        let texel = self.in_channel_order(texel);
        let packed =
            self.channel_bits().iter().zip(texel).rev().fold(0u128, |packed, (&bits, value)| {
                packed << bits | u128::from(self.kind().encode(value, bits) & low_bits(bits))
            });
        let packed = packed.to_le_bytes();
        for (byte, value) in bytes.iter_mut().zip(&packed[..self.size() as usize]) {
            *byte = *value;
        }
    }

    /// [`decode`](Self::decode), as numbers. Only `r64uint` above 2⁵³ loses precision.
    pub fn decode_numbers(self, bytes: &[u8]) -> [f64; 4] {
        self.decode(bytes).map(|bits| match self.scalar() {
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::I32 => (bits as i32).into(),
            _ => bits as f64,
        })
    }

    /// [`encode`](Self::encode), from numbers.
    pub fn encode_numbers(self, numbers: [f64; 4], bytes: &mut [u8]) {
        let texel = numbers.map(|number| match self.scalar() {
            Scalar::F32 => (number as f32).to_bits().into(),
            Scalar::I32 => (number as i32 as u32).into(),
            Scalar::U32 => (number as u32).into(),
            _ => number as u64,
        });
        self.encode(texel, bytes);
    }

    fn in_channel_order(self, mut texel: Texel) -> Texel {
        if self == Self::Bgra8Unorm {
            texel.swap(0, 2);
        }
        texel
    }
}

impl ChannelKind {
    /// A stored channel of this many bits, as a shader holds it.
    pub fn decode(self, stored: u64, bits: u32) -> u64 {
        let signed = (stored << (64 - bits)) as i64 >> (64 - bits);
        let float = match self {
            Self::Uint => return stored,
            Self::Sint => return (signed as u32).into(),
            Self::Float if bits == 32 => return stored,
            Self::Float => f16::from_bits(stored as u16).to_f32(),
            Self::Ufloat => f16::from_bits((stored << (15 - bits)) as u16).to_f32(),
            Self::Unorm => stored as f32 / low_bits(bits) as f32,
            Self::Snorm => (signed as f32 / low_bits(bits - 1) as f32).max(-1.0),
        };
        float.to_bits().into()
    }

    /// A shader's value as a stored channel. Bits above `bits` are not cleared.
    pub fn encode(self, value: u64, bits: u32) -> u64 {
        let float = f32::from_bits(value as u32);
        let signed_max = low_bits(bits - 1) as i64;
        match self {
            Self::Uint => value.min(low_bits(bits)),
            Self::Sint => i64::from(value as i32).clamp(-signed_max - 1, signed_max) as u64,
            Self::Float if bits == 32 => value,
            Self::Float => f16::from_f32(float).to_bits().into(),
            Self::Ufloat => to_unsigned_float(float, bits - 5),
            Self::Unorm => (float.clamp(0.0, 1.0) * low_bits(bits) as f32).round_ties_even() as u64,
            Self::Snorm => {
                (float.clamp(-1.0, 1.0) * signed_max as f32).round_ties_even() as i64 as u64
            }
        }
    }
}

fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// Negative values become 0, and finite ones that are too large become the largest finite value.
fn to_unsigned_float(value: f32, mantissa_bits: u32) -> u64 {
    let infinity = 31 << mantissa_bits;
    if value.is_nan() {
        return infinity | 1 << (mantissa_bits - 1);
    }
    if value <= 0.0 {
        return 0;
    }
    if value.is_infinite() {
        return infinity;
    }
    let exponent = ((value.to_bits() >> 23) as i32 - 127).max(-14);
    let steps = f64::from(value) * 2f64.powi(mantissa_bits as i32 - exponent);
    ((((exponent + 14) as u64) << mantissa_bits) + steps.round_ties_even() as u64).min(infinity - 1)
}

#[cfg(test)]
mod tests {
    use super::TexelFormat::{self, *};

    fn stored(format: TexelFormat, numbers: [f64; 4]) -> Vec<u8> {
        let mut bytes = vec![0; format.size() as usize];
        format.encode_numbers(numbers, &mut bytes);
        bytes
    }

    #[test]
    fn channels_are_rounded_clamped_and_ordered() {
        assert_eq!(stored(Rgba8Unorm, [0.5, -1.0, 2.0, 0.2]), [128, 0, 255, 51]);
        assert_eq!(stored(Bgra8Unorm, [1.0, 0.0, 0.2, 0.0]), [51, 0, 255, 0]);
        assert_eq!(stored(Rg8Snorm, [-2.0, 0.5, 0.0, 0.0]), [0x81, 64]);
        assert_eq!(stored(Rg8Sint, [-300.0, 300.0, 0.0, 0.0]), [0x80, 0x7f]);
        assert_eq!(stored(Rg16Float, [1.0, -2.0, 0.0, 0.0]), [0, 0x3c, 0, 0xc0]);
        assert_eq!(stored(Rgb10a2Uint, [1.0, 1.0, 1.0, 9.0]), 0xc010_0401u32.to_le_bytes());
        assert_eq!(stored(Rg11b10Ufloat, [1.0, -1.0, 1e9, 0.0]), 0xf7c0_03c0u32.to_le_bytes());
    }

    #[test]
    fn missing_channels_are_zero_and_alpha_is_one() {
        assert_eq!(R8Snorm.decode_numbers(&[0x80]), [-1.0, 0.0, 0.0, 1.0]);
        assert_eq!(R16Sint.decode_numbers(&[0xfe, 0xff]), [-2.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn every_format_survives_a_round_trip() {
        for &format in TexelFormat::ALL {
            assert_eq!(TexelFormat::from_name(format.name()), Some(format));
            let bytes: Vec<u8> = (0..format.size() as u8).map(|i| 3 * i + 1).collect();
            let mut again = vec![0; bytes.len()];
            format.encode(format.decode(&bytes), &mut again);
            assert_eq!(again, bytes, "{}", format.name());
        }
    }
}

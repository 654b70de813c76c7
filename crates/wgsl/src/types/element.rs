//! Scalars, and the conversions that abstract ones make by themselves.

use shaderlens_model::{Language, Scalar};
use shaderlens_tree::scalar_name;
use std::ops::RangeInclusive;

/// A scalar, which may be abstract.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    AbstractInt,
    AbstractFloat,
    Of(Scalar),
}

impl Element {
    pub const BOOL: Self = Self::Of(Scalar::Bool);

    /// The one in which its values are worked out.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::AbstractInt => Scalar::I64,
            Self::AbstractFloat => Scalar::F64,
            Self::Of(scalar) => scalar,
        }
    }

    pub fn is_abstract(self) -> bool {
        !matches!(self, Self::Of(_))
    }

    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::Of(Scalar::I32),
            Self::AbstractFloat => Self::Of(Scalar::F32),
            _ => self,
        }
    }

    /// Without being asked.
    pub fn converts_to(self, other: Self) -> bool {
        match self {
            Self::AbstractInt => other != Self::BOOL,
            Self::AbstractFloat => other.scalar().is_float(),
            Self::Of(_) => self == other,
        }
    }

    pub fn common(self, other: Self) -> Option<Self> {
        if self.converts_to(other) { Some(other) } else { other.converts_to(self).then_some(self) }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AbstractInt => "abstract-int",
            Self::AbstractFloat => "abstract-float",
            Self::Of(scalar) => scalar_name(scalar, Language::Wgsl),
        }
    }

    /// The values of an integer type.
    pub fn integers(self) -> RangeInclusive<i128> {
        let bits = 8 * self.scalar().size();
        match self.scalar().is_signed_integer() {
            true => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
            false => 0..=(1 << bits) - 1,
        }
    }

    /// No finite value is larger.
    pub fn largest(self) -> f64 {
        match self.scalar() {
            Scalar::F16 => 65504.0,
            Scalar::F32 => f32::MAX.into(),
            _ => f64::MAX,
        }
    }
}

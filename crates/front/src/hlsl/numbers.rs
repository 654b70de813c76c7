//! The names of scalars, vectors and matrices.

use super::Flavour;
use crate::check::Checker;
use crate::check::generics::Arg;
use crate::check::types::Shape;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Precision, TypeId};

/// Worth suggesting for a misspelt name.
pub(super) const COMMON_NAMES: [&str; 22] = [
    "void", "bool", "int", "int2", "int3", "int4", "uint", "uint2", "uint3", "uint4", "half",
    "double", "float", "float2", "float3", "float4", "float3x3", "float4x4", "vector", "matrix",
    "true", "false",
];

pub(crate) fn named(
    cx: &mut Checker,
    name: &str,
    args: Option<&[Arg]>,
    span: Span,
) -> Option<TypeId> {
    match (name, args) {
        ("vector" | "matrix", _) => Some(shaped_type(cx, name, args.unwrap_or_default(), span)),
        (_, None) => {
            numeric_name(name, cx.hlsl.flavour).map(|(scalar, shape)| cx.shaped(scalar, shape))
        }
        _ => None,
    }
}

/// `vector<T, N>` and `matrix<T, R, C>`.
fn shaped_type(cx: &mut Checker, name: &str, args: &[Arg], span: Span) -> TypeId {
    let (element, sizes) = args.split_first().unwrap_or((&Arg::Type(TypeId::F32), &[]));
    let Some((scalar, Shape::Scalar)) = element.ty().and_then(|ty| cx.numeric(ty)) else {
        return cx.error(format!("the elements of a {name} must be scalars"), span).ty;
    };
    let size = |index: usize| match sizes.get(index) {
        None => Some(4),
        Some(&Arg::Value(size @ 1..=4, _)) => Some(size as u8),
        Some(_) => None,
    };
    match (name, size(0), size(1), sizes.len()) {
        ("vector", Some(length), _, ..=1) => cx.program.types.vector(scalar, length),
        ("matrix", Some(outer), Some(inner), ..=2) => cx.program.types.matrix(scalar, outer, inner),
        _ => cx.error(format!("each dimension of a {name} must be from 1 to 4"), span).ty,
    }
}

/// Reads names such as `uint`, `half3` and `int16_t2x4`.
fn numeric_name(name: &str, flavour: &Flavour) -> Option<(Scalar, Shape)> {
    let digit = |byte: u8| byte - b'0';
    let whole = scalar_named(name, flavour).map(|scalar| (scalar, Shape::Scalar));
    whole.or_else(|| match *name.as_bytes() {
        [.., outer @ b'1'..=b'4', b'x', inner @ b'1'..=b'4'] => {
            let scalar = scalar_named(&name[..name.len() - 3], flavour)?;
            Some((scalar, Shape::Matrix(digit(outer), digit(inner))))
        }
        [.., length @ b'1'..=b'4'] => {
            Some((scalar_named(&name[..name.len() - 1], flavour)?, Shape::Vector(digit(length))))
        }
        _ => None,
    })
}

/// The least precision that the name of a scalar, vector or matrix promises.
pub(super) fn precision(name: &str) -> Option<Precision> {
    match name.get(..5)? {
        "min16" => Some(Precision::Medium),
        "min10" | "min12" => Some(Precision::Low),
        _ => None,
    }
}

/// The `min` types promise only a least precision, and get 32 bits.
fn scalar_named(name: &str, flavour: &Flavour) -> Option<Scalar> {
    Some(match name {
        "bool" => Scalar::Bool,
        "int" | "int32_t" | "min16int" | "min12int" => Scalar::I32,
        "uint" | "uint32_t" | "dword" | "min16uint" => Scalar::U32,
        "uint8_t4_packed" | "int8_t4_packed" => Scalar::U32,
        "float" | "float32_t" | "min16float" | "min10float" => Scalar::F32,
        "half" | "float16_t" => Scalar::F16,
        "double" | "float64_t" => Scalar::F64,
        "int16_t" => Scalar::I16,
        "uint16_t" => Scalar::U16,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        _ => flavour.more_scalars.iter().find(|(known, _)| *known == name)?.1,
    })
}

//! Literals as bits: the packing functions, and bit casts that change the count of components.

use crate::{Literal, fold};
use half::f16;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use std::rc::Rc;

/// `None` for any other function too.
pub fn math(function: M, args: &[Rc<[Literal]>]) -> Option<Vec<Literal>> {
    let first = args.first()?;
    let pack = |bits: u32, field: &dyn Fn(Literal) -> Option<i64>| {
        let add = |word, &number| Some(word << bits | field(number)? & ((1 << bits) - 1));
        let word = first.iter().rev().try_fold(0, add);
        Some(vec![Literal::Int(word?)])
    };
    let normalised = |bits, least: f64, scale: f64| {
        pack(bits, &|x| Some((0.5 + scale * float(x)?.clamp(least, 1.0)).floor() as i64))
    };
    let unpack = |scalar, number: &dyn Fn(i64) -> Literal| {
        Some(fields(first[0], scalar)?.into_iter().map(number).collect())
    };
    let scaled =
        |scalar, scale: f64| unpack(scalar, &|x| Literal::Float((x as f64 / scale).max(-1.0)));
    let dot = |scalar| {
        let (a, b) = (fields(first[0], scalar)?, fields(args.get(1)?[0], scalar)?);
        Some(vec![Literal::Int(a.iter().zip(b).map(|(a, b)| a * b).sum())])
    };
    match function {
        M::Pack4x8snorm => normalised(8, -1.0, 127.0),
        M::Pack4x8unorm => normalised(8, 0.0, 255.0),
        M::Pack2x16snorm => normalised(16, -1.0, 32767.0),
        M::Pack2x16unorm => normalised(16, 0.0, 65535.0),
        M::Pack2x16float => pack(16, &|x| Some(fold::half(float(x)?)?.to_bits().into())),
        M::Pack4xI8 | M::Pack4xU8 => pack(8, &integer),
        M::Pack4xI8Clamp => pack(8, &|x| Some(integer(x)?.clamp(-128, 127))),
        M::Pack4xU8Clamp => pack(8, &|x| Some(integer(x)?.min(255))),
        M::Unpack4x8snorm => scaled(Scalar::I8, 127.0),
        M::Unpack4x8unorm => scaled(Scalar::U8, 255.0),
        M::Unpack2x16snorm => scaled(Scalar::I16, 32767.0),
        M::Unpack2x16unorm => scaled(Scalar::U16, 65535.0),
        M::Unpack2x16float => {
            unpack(Scalar::U16, &|x| Literal::Float(f16::from_bits(x as u16).into()))
        }
        M::Unpack4xI8 => unpack(Scalar::I8, &Literal::Int),
        M::Unpack4xU8 => unpack(Scalar::U8, &Literal::Int),
        M::Dot4I8Packed => dot(Scalar::I8),
        M::Dot4U8Packed => dot(Scalar::U8),
        _ => None,
    }
}

fn float(number: Literal) -> Option<f64> {
    if let Literal::Float(value) = number { Some(value).filter(|it| !it.is_nan()) } else { None }
}

fn integer(number: Literal) -> Option<i64> {
    if let Literal::Int(value) = number { Some(value) } else { None }
}

/// The integers in a word, from its lowest bits up.
fn fields(word: Literal, scalar: Scalar) -> Option<Vec<i64>> {
    let (word, size) = (integer(word)?, scalar.size());
    Some((0..4 / size).map(|at| fold::wrap(word >> (8 * size * at), scalar)).collect())
}

/// The same bits as other scalars, with the first component in the lowest.
pub fn bitcast(numbers: &[Literal], from: Scalar, to: Scalar) -> Option<Vec<Literal>> {
    let unsigned = |scalar: Scalar| {
        [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][scalar.size().ilog2() as usize]
    };
    let mut bytes = Vec::new();
    for &number in numbers {
        let bits = integer(fold::bitcast(number, from, unsigned(from))?)?;
        bytes.extend(&bits.to_le_bytes()[..from.size() as usize]);
    }
    let number = |bytes: &[u8]| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        fold::bitcast(Literal::Int(bits), unsigned(to), to)
    };
    bytes.chunks(to.size() as usize).map(number).collect()
}

//! Reads an array into a type of our own, with its bytes little-endian and in C order.

use crate::numbers::Numbers;
use crate::scalars::{self, Sink, each_scalar};
use crate::tree::{self, Branch, Tree};
use crate::{Result, shape};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};

/// NumPy itself reads no longer header unless it is told to.
const HEADER_BYTES: usize = 10_000;
/// Brackets inside one another in a header. The parser's time grows steeply with them.
const HEADER_NESTING: i32 = 10;

pub struct Array {
    ty: Type,
    bytes: Vec<u8>,
}

impl Array {
    pub fn read(mut file: &[u8]) -> Result<Self> {
        check_header(file)?;
        let header = NpyHeader::from_reader(&mut file).map_err(|error| {
            format!(
                "its header cannot be read: {}",
                error.to_string().lines().next().unwrap_or_default()
            )
        })?;
        let dtype = header.dtype();
        let size = header
            .shape()
            .iter()
            .try_fold(dtype.num_bytes().unwrap_or(0) as u64, |size, &it| size.checked_mul(it));
        let element = type_of(&dtype)?;
        match size {
            Some(0) => return Err("it holds no values".into()),
            Some(size) if size == file.len() as u64 => {}
            Some(size) if size < file.len() as u64 => {
                return Err("more follows its array, and only a file of one array is read".into());
            }
            _ => return Err("it is cut short: it has fewer values than its header says".into()),
        }
        let shape: Vec<u32> = header.shape().iter().map(|&length| length as u32).collect();
        let mut bytes = match header.order() {
            Order::C => file.to_vec(),
            Order::Fortran => transposed(file, &shape, element.size as usize),
        };
        if dtype.descr().contains('>') {
            bytes.chunks_exact_mut(element.size as usize).for_each(|item| swap_bytes(&dtype, item));
        }
        Ok(Self { ty: shape::nested(element, &shape), bytes })
    }

    fn root(&self) -> Node<'_> {
        Node { ty: &self.ty, bytes: &self.bytes }
    }
}

fn check_header(file: &[u8]) -> Result<()> {
    let (length, text) = match file.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, text @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), text),
        Some([_, _, a, b, c, d, text @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), text),
        _ => return Err("it does not start as a .npy file does".into()),
    };
    let depths = text.iter().take(length as usize).scan(0, |depth, byte| {
        *depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        Some(*depth)
    });
    if length as usize > HEADER_BYTES || depths.max() > Some(HEADER_NESTING) {
        return Err(format!(
            "its header is past the limit of {HEADER_BYTES} bytes or {HEADER_NESTING} levels"
        ));
    }
    Ok(())
}

fn type_of(dtype: &DType) -> Result<Type> {
    let size =
        |dtype: &DType| dtype.num_bytes().and_then(|it| u32::try_from(it).ok()).unwrap_or(u32::MAX);
    match dtype {
        DType::Plain(plain) => plain_type(plain),
        DType::Array(length, inner) => {
            Ok(shape::nested(type_of(inner)?, &[u32::try_from(*length).unwrap_or(u32::MAX)]))
        }
        DType::Record(fields) => {
            let (mut members, mut offset) = (Vec::new(), 0u32);
            for field in fields {
                // A field without a name is padding.
                if !field.name.is_empty() {
                    members.push(Member {
                        name: field.name.clone(),
                        offset,
                        ty: type_of(&field.dtype)?,
                    });
                }
                offset = offset.saturating_add(size(&field.dtype));
            }
            Ok(Type { name: String::new(), size: offset, align: 1, shape: Shape::Struct(members) })
        }
    }
}

/// A complex number is two floats.
fn plain_type(plain: &TypeStr) -> Result<Type> {
    let one = |scalar| Type::scalar("", scalar);
    Ok(one(match (plain.type_char(), plain.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1) => Scalar::U8,
        (TypeChar::Uint, 2) => Scalar::U16,
        (TypeChar::Uint, 4) => Scalar::U32,
        (TypeChar::Uint, 8) => Scalar::U64,
        (TypeChar::Int, 1) => Scalar::I8,
        (TypeChar::Int, 2) => Scalar::I16,
        (TypeChar::Int, 4) => Scalar::I32,
        (TypeChar::Int, 8) => Scalar::I64,
        (TypeChar::Float, 2) => Scalar::F16,
        (TypeChar::Float, 4) => Scalar::F32,
        (TypeChar::Float, 8) => Scalar::F64,
        (TypeChar::Complex, 8) => return Ok(shape::nested(one(Scalar::F32), &[2])),
        (TypeChar::Complex, 16) => return Ok(shape::nested(one(Scalar::F64), &[2])),
        _ => {
            return Err(format!(
                "it holds the type '{plain}', which is not a number that a shader has"
            ));
        }
    }))
}

fn swap_bytes(dtype: &DType, bytes: &mut [u8]) {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match dtype {
        _ if bytes.is_empty() => {}
        DType::Plain(plain) if plain.endianness() == Endianness::Big => {
            let parts = if plain.type_char() == TypeChar::Complex { 2 } else { 1 };
            bytes.chunks_exact_mut(size(dtype) / parts).for_each(<[u8]>::reverse);
        }
        DType::Plain(_) => {}
        DType::Array(_, inner) => {
            bytes.chunks_exact_mut(size(inner)).for_each(|item| swap_bytes(inner, item))
        }
        DType::Record(fields) => {
            let mut offset = 0;
            for field in fields {
                swap_bytes(&field.dtype, &mut bytes[offset..][..size(&field.dtype)]);
                offset += size(&field.dtype);
            }
        }
    }
}

/// From the order in which the first index changes fastest.
fn transposed(items: &[u8], shape: &[u32], size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(items.len());
    for mut rest in 0..items.len() / size {
        let mut place = 0;
        for &length in shape.iter().rev() {
            place = place * length as usize + rest % length as usize;
            rest /= length as usize;
        }
        bytes.extend_from_slice(&items[place * size..][..size]);
    }
    bytes
}

impl Numbers for Array {
    fn length(&self, ty: &Type) -> Result<usize> {
        tree::length(&self.root(), ty)
    }

    fn shape(&self) -> Result<Vec<usize>> {
        self.scalar()
            .map(|_| shape::outline(&self.ty))
            .ok_or_else(|| "it holds records, not plain numbers".into())
    }

    fn write(&self, ty: &Type, sink: &mut Sink) -> Result<()> {
        tree::write(&self.root(), ty, 0, sink)
    }

    fn scalar(&self) -> Option<Scalar> {
        self.root().scalar()
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(&self.bytes)
    }
}

struct Node<'a> {
    ty: &'a Type,
    bytes: &'a [u8],
}

impl Node<'_> {
    /// `None` where there are records.
    fn scalar(&self) -> Option<Scalar> {
        let mut ty = self.ty;
        while let Shape::Array { element, .. } = &ty.shape {
            ty = element;
        }
        if let Shape::Scalar(scalar) = ty.shape { Some(scalar) } else { None }
    }
}

/// The types of one element's scalars.
fn scalars_in(ty: &Type) -> Vec<Scalar> {
    match ty.shape {
        Shape::Scalar(scalar) | Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
            vec![scalar]
        }
        Shape::Array { ref element, .. } => scalars_in(element),
        Shape::Struct(ref members) => members.iter().flat_map(|it| scalars_in(&it.ty)).collect(),
    }
}

impl Tree for Node<'_> {
    fn branch(&self) -> Result<Branch<Self>> {
        let at = |ty, offset: u32| Self { ty, bytes: &self.bytes[offset as usize..] };
        Ok(match &self.ty.shape {
            Shape::Struct(members) => Branch::Record(
                members.iter().map(|it| (it.name.clone(), at(&it.ty, it.offset))).collect(),
            ),
            Shape::Array { element, length, stride } if self.scalar().is_none() && *stride > 0 => {
                Branch::List((0..length.unwrap_or(0)).map(|n| at(element, n * stride)).collect())
            }
            _ => Branch::Plain,
        })
    }

    fn fit_plain(&self, ty: &Type) -> Result<usize> {
        let (found, wanted) = (self.scalar().ok_or("it holds no values")?, scalars_in(ty));
        if found.is_float() && !wanted.iter().any(|scalar| scalar.is_float()) {
            return Err(format!(
                "it holds floats ({}), but `{}` holds integers; convert it with `astype`",
                scalars::name(found),
                ty.name
            ));
        }
        // A flat array could be meant to hold a type's padding as well.
        let sized = ty.with_runtime_length(1);
        let is_dense = wanted
            .first()
            .is_some_and(|it| sized.scalar_count() * u64::from(it.size()) == u64::from(sized.size));
        shape::fit(&shape::outline(self.ty), ty, is_dense)
    }

    fn write_plain(&self, ty: &Type, offset: usize, sink: &mut Sink) -> Result<()> {
        self.fit_plain(ty)?;
        let (found, mut next) = (self.scalar().ok_or("it holds no values")?, 0);
        each_scalar(ty, offset, &mut |scalar, at| {
            let value = Value::read(found, self.bytes, next).ok_or("it is cut short")?;
            next += found.size() as usize;
            sink.store_value(value, scalar, at)
        })
    }
}

//! Writes a memory as an array without padding. Structs become records.

use crate::scalars::each_scalar;
use crate::texels::channels;
use crate::{Result, shape};
use npyz::{DType, Field, WriteOptions, WriterBuilder};
use shaderlens_model::results::{Layout, Memory, TextureLayout};
use shaderlens_model::texel::ChannelKind;
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};

pub fn write(memory: &Memory, view_as: Option<Scalar>, bytes: &[u8]) -> Result<Vec<u8>> {
    let packed = |scalar, shape: &[u32]| shape::nested(Type::scalar("", scalar), shape);
    let ty = match (&memory.layout, view_as) {
        (_, Some(scalar)) => packed(scalar, &[memory.size as u32 / scalar.size()]),
        (Layout::Buffer { ty, .. }, _) => ty.clone(),
        (Layout::Tensor { element, shape }, _) => packed(*element, shape),
        (Layout::Texture(texture), _) => return texels(texture, bytes),
    };
    let mut file = header(&ty)?;
    each_scalar(&ty, 0, &mut |scalar, offset| {
        push(
            Value::read(scalar, bytes, offset).ok_or("the memory is shorter than its type")?,
            &mut file,
        );
        Ok(())
    })?;
    Ok(file)
}

/// The largest level. Normalised bytes and words stay as they are, as NumPy holds pictures.
fn texels(texture: &TextureLayout, bytes: &[u8]) -> Result<Vec<u8>> {
    let format = texture.format;
    let scalar = match (format.kind(), format.channel_bits()[0]) {
        (ChannelKind::Unorm | ChannelKind::Uint, 8) => Scalar::U8,
        (ChannelKind::Unorm | ChannelKind::Uint, 16) => Scalar::U16,
        (ChannelKind::Sint, 8) => Scalar::I8,
        (ChannelKind::Sint, 16) => Scalar::I16,
        (ChannelKind::Float, 16) => Scalar::F16,
        _ => format.scalar(),
    };
    let mut sides = vec![texture.height, texture.width];
    if texture.dimension == shaderlens_model::reflection::Dimension::D1 {
        sides.remove(0);
    }
    sides.splice(0..0, (texture.layers > 1).then_some(texture.layers));
    sides.extend((format.channels() > 1).then_some(format.channels()));
    let mut file = header(&shape::nested(Type::scalar("", scalar), &sides))?;
    for texel in
        bytes[texture.mip_range(0)].chunks_exact((texture.texel_bytes * texture.samples) as usize)
    {
        for value in channels(texture, texel) {
            let value = match format.kind() {
                _ if scalar == value.scalar => value,
                ChannelKind::Unorm => {
                    Value { scalar, bits: format.kind().encode(value.bits, 8 * scalar.size()) }
                }
                _ => Value::from_f64(scalar, value.to_f64()),
            };
            push(value, &mut file);
        }
    }
    Ok(file)
}

/// NumPy has no bfloat16 or 8-bit floats, and `f32` holds each of their values.
fn code(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "|b1".into(),
        Scalar::E4M3 | Scalar::E5M2 | Scalar::BF16 => "<f4".into(),
        _ => {
            let kind = if scalar.is_float() {
                'f'
            } else if scalar.is_signed_integer() {
                'i'
            } else {
                'u'
            };
            format!("{}{kind}{}", if scalar.size() == 1 { '|' } else { '<' }, scalar.size())
        }
    }
}

fn push(value: Value, file: &mut Vec<u8>) {
    match value.scalar {
        Scalar::Bool => file.push((value.bits != 0).into()),
        Scalar::E4M3 | Scalar::E5M2 | Scalar::BF16 => {
            file.extend((value.to_f64() as f32).to_le_bytes())
        }
        scalar => file.extend_from_slice(&value.bits.to_le_bytes()[..scalar.size() as usize]),
    }
}

fn dtype(ty: &Type) -> Result<DType> {
    let array = |length: u32, inner| DType::Array(length.into(), Box::new(inner));
    let plain = |scalar| code(scalar).parse().map(DType::Plain).map_err(|error| format!("{error}"));
    Ok(match ty.shape {
        Shape::Scalar(scalar) => plain(scalar)?,
        Shape::Vector { scalar, length } => array(length, plain(scalar)?),
        Shape::Matrix { scalar, outer, inner, .. } => array(outer, array(inner, plain(scalar)?)),
        Shape::Array { ref element, length, .. } => array(length.unwrap_or(0), dtype(element)?),
        Shape::Struct(ref members) => {
            let fields =
                members.iter().map(|it| Ok(Field { name: it.name.clone(), dtype: dtype(&it.ty)? }));
            DType::Record(fields.collect::<Result<_>>()?)
        }
    })
}

fn header(ty: &Type) -> Result<Vec<u8>> {
    let (mut element, mut sides) = (dtype(shape::unwrapped(ty))?, Vec::new());
    while let DType::Array(length, inner) = element {
        sides.push(length);
        element = *inner;
    }
    let options = WriteOptions::new_header_only().dtype(element).shape(&sides);
    options.writer(Vec::new()).write_header_only().map_err(|error| error.to_string())
}

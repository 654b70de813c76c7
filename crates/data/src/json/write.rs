//! Writes a memory as JSON.

use crate::texels::channels;
use shaderlens_model::results::{Layout, Memory};
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};
use std::fmt::Write;

/// Structs are objects and all else is arrays. A texture is the rows of its largest level.
pub fn write(memory: &Memory, view_as: Option<Scalar>, bytes: &[u8]) -> String {
    let mut json = Json { text: String::new(), bytes };
    match (&memory.layout, view_as) {
        (_, Some(scalar)) => json.packed(
            &[memory.size as u32 / scalar.size()],
            0,
            scalar.size() as usize,
            &|json, at| json.scalar(scalar, at),
        ),
        (Layout::Buffer { ty, .. }, _) => json.typed(ty, 0),
        (&Layout::Tensor { element, ref shape }, _) => {
            json.packed(shape, 0, element.size() as usize, &|json, at| json.scalar(element, at))
        }
        (Layout::Texture(texture), _) => {
            let shape = [texture.layers, texture.height, texture.width];
            json.packed(
                &shape[usize::from(texture.layers == 1)..],
                0,
                (texture.texel_bytes * texture.samples) as usize,
                &|json, at| {
                    let values: Vec<_> = channels(texture, &bytes[at..]).collect();
                    json.list(values.len() as u32, &|json, n| json.value(Some(values[n])));
                },
            );
        }
    }
    json.text
}

/// Written by hand, as numbers keep the shortest digits of their own type and every 64-bit integer.
struct Json<'a> {
    text: String,
    bytes: &'a [u8],
}

impl Json<'_> {
    fn value(&mut self, value: Option<Value>) {
        // Writing to a string cannot fail.
        _ = match value {
            Some(value) if value.to_f64().is_finite() => write!(self.text, "{value}"),
            Some(value) => write!(self.text, "\"{value}\""),
            None => write!(self.text, "null"),
        };
    }

    fn scalar(&mut self, scalar: Scalar, offset: usize) {
        self.value(Value::read(scalar, self.bytes, offset));
    }

    fn list(&mut self, length: u32, item: &dyn Fn(&mut Self, usize)) {
        self.text.push('[');
        for n in 0..length as usize {
            self.text.push_str(if n == 0 { "" } else { "," });
            item(self, n);
        }
        self.text.push(']');
    }

    fn packed(
        &mut self,
        shape: &[u32],
        offset: usize,
        size: usize,
        item: &dyn Fn(&mut Self, usize),
    ) {
        let Some((&length, inner)) = shape.split_first() else { return item(self, offset) };
        let stride = size * inner.iter().product::<u32>() as usize;
        self.list(length, &|json, n| json.packed(inner, offset + n * stride, size, item));
    }

    fn typed(&mut self, ty: &Type, offset: usize) {
        match ty.shape {
            Shape::Scalar(scalar) => self.scalar(scalar, offset),
            Shape::Vector { scalar, length } => self
                .list(length, &|json, n| json.scalar(scalar, offset + n * scalar.size() as usize)),
            Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
                self.list(outer, &|json, i| {
                    json.list(inner, &|json, j| {
                        json.scalar(
                            scalar,
                            offset + i * outer_stride as usize + j * inner_stride as usize,
                        )
                    });
                })
            }
            Shape::Array { ref element, length, stride } => {
                self.list(length.unwrap_or(0), &|json, n| {
                    json.typed(element, offset + n * stride as usize)
                });
            }
            Shape::Struct(ref members) => {
                self.text.push('{');
                for (n, member) in members.iter().enumerate() {
                    self.text += &format!(
                        "{}{}:",
                        if n == 0 { "" } else { "," },
                        serde_json::Value::from(member.name.as_str())
                    );
                    self.typed(&member.ty, offset + member.offset as usize);
                }
                self.text.push('}');
            }
        }
    }
}

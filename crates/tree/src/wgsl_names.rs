//! Types as WGSL spells them.

use crate::{Length, TextureType, Type, TypeId, Types, scalar_name};
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Language, Scalar};

fn name(scalar: Scalar) -> &'static str {
    scalar_name(scalar, Language::Wgsl)
}

impl Types {
    /// `None` for a type that every language spells alike.
    pub(crate) fn wgsl_name(&self, ty: TypeId) -> Option<String> {
        Some(match self[ty] {
            Type::Vector(scalar, length) => format!("vec{length}<{}>", name(scalar)),
            Type::Matrix { scalar, outer, inner } => {
                format!("mat{outer}x{inner}<{}>", name(scalar))
            }
            Type::Atomic(scalar) => format!("atomic<{}>", name(scalar)),
            Type::Array(element, length) => {
                let kind = if self.is_resource(element) { "binding_array" } else { "array" };
                let element = self.name(element, Language::Wgsl);
                match length {
                    Length::Fixed(length) => format!("{kind}<{element}, {length}>"),
                    Length::Runtime | Length::Override(_) => format!("{kind}<{element}>"),
                }
            }
            Type::Buffer(buffer) => self.name(buffer.contents, Language::Wgsl),
            Type::Texture(texture) => self.wgsl_texture_name(texture),
            Type::Sampler { comparison: false } => "sampler".into(),
            Type::Sampler { comparison: true } => "sampler_comparison".into(),
            _ => return None,
        })
    }

    fn wgsl_texture_name(&self, texture: TextureType) -> String {
        let dimension = match texture.dimension {
            Dimension::D1 => "1d",
            Dimension::D2 => "2d",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
        };
        let when = |condition, text| if condition { text } else { "" };
        let samples = when(texture.multisampled, "multisampled_");
        let shape = [samples, dimension, when(texture.arrayed, "_array")].concat();
        match texture.format.zip(texture.storage) {
            Some((format, access)) => {
                let access = if texture.atomic { "atomic" } else { access.name() };
                format!("texture_storage_{shape}<{}, {access}>", format.name())
            }
            None if texture.external => "texture_external".into(),
            None if texture.shadow => format!("texture_depth_{shape}"),
            None => {
                let scalar = self.scalar_of(texture.texel).unwrap_or(Scalar::F32);
                format!("texture_{shape}<{}>", name(scalar))
            }
        }
    }
}

//! Types as each language spells them, for messages and reflection.

use crate::{BufferKind, BufferType, Length, TextureType, Type, TypeId, Types};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Language, Scalar};

impl Types {
    pub fn name(&self, ty: TypeId, language: Language) -> String {
        let glsl = language == Language::Glsl;
        match self[ty] {
            _ if language == Language::Wgsl
                && let Some(name) = self.wgsl_name(ty) =>
            {
                name
            }
            Type::Void => "void".into(),
            Type::Error => "<error>".into(),
            Type::String => "string".into(),
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar_name(scalar, language).into(),
            Type::Vector(scalar, length) if glsl => format!("{}vec{length}", prefix(scalar)),
            Type::Vector(scalar, length) => format!("{}{length}", scalar_name(scalar, language)),
            Type::Matrix { scalar, outer, inner } if glsl && outer == inner => {
                format!("{}mat{outer}", prefix(scalar))
            }
            Type::Matrix { scalar, outer, inner } if glsl => {
                format!("{}mat{outer}x{inner}", prefix(scalar))
            }
            Type::Matrix { scalar, outer, inner } => {
                format!("{}{outer}x{inner}", scalar_name(scalar, language))
            }
            Type::Array(..) => {
                let (mut element, mut lengths) = (ty, String::new());
                while let Type::Array(inner, length) = self[element] {
                    element = inner;
                    lengths += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Runtime | Length::Override(_) => "[]".into(),
                    };
                }
                self.name(element, language) + &lengths
            }
            Type::Struct(id) | Type::Enum(id, _) => self[id].name.clone(),
            Type::Buffer(buffer) => self.buffer_name(buffer, language),
            Type::Texture(texture) => self.texture_name(texture, language),
            Type::Sampler { comparison } => match (glsl, comparison) {
                (true, false) => "sampler".into(),
                (true, true) => "samplerShadow".into(),
                (false, false) => "SamplerState".into(),
                (false, true) => "SamplerComparisonState".into(),
            },
            Type::Tensor { element, rank, .. } => {
                format!("tensorARM<{}, {rank}>", scalar_name(element, language))
            }
        }
    }

    fn buffer_name(&self, buffer: BufferType, language: Language) -> String {
        let element = match self[buffer.contents] {
            Type::Array(element, Length::Runtime) => element,
            _ => buffer.contents,
        };
        let name = self.name(element, language);
        let written = buffer.access != Access::Read;
        if language == Language::Glsl {
            let scalar = prefix(self.scalar_of(element).unwrap_or(Scalar::F32));
            return match buffer.kind {
                BufferKind::Typed if written => format!("{scalar}imageBuffer"),
                BufferKind::Typed => format!("{scalar}samplerBuffer"),
                BufferKind::Constant | BufferKind::PushConstant => format!("uniform {name}"),
                _ => format!("buffer {name}"),
            };
        }
        let rw = if written { "RW" } else { "" };
        match buffer.kind {
            BufferKind::Constant | BufferKind::PushConstant => format!("ConstantBuffer<{name}>"),
            BufferKind::ParameterBlock => format!("ParameterBlock<{name}>"),
            BufferKind::Block => format!("TextureBuffer<{name}>"),
            BufferKind::Structured => format!("{rw}StructuredBuffer<{name}>"),
            BufferKind::Append => format!("AppendStructuredBuffer<{name}>"),
            BufferKind::Consume => format!("ConsumeStructuredBuffer<{name}>"),
            BufferKind::Typed => format!("{rw}Buffer<{name}>"),
            BufferKind::ByteAddress => format!("{rw}ByteAddressBuffer"),
        }
    }

    fn texture_name(&self, texture: TextureType, language: Language) -> String {
        let dimension = match texture.dimension {
            _ if texture.subpass => "",
            Dimension::D1 => "1D",
            Dimension::D2 => "2D",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
        };
        let when = |condition, text| if condition { text } else { "" };
        let shape = [dimension, when(texture.multisampled, "MS"), when(texture.arrayed, "Array")];
        let (shape, shadow) = (shape.concat(), when(texture.shadow, "Shadow"));
        let (hlsl, glsl) = match texture.storage {
            Some(Access::Write) => ("WTexture", "image"),
            Some(_) => ("RWTexture", "image"),
            None if texture.subpass => ("SubpassInput", "subpassInput"),
            None if texture.combined => ("Sampler", "sampler"),
            None => ("Texture", "texture"),
        };
        if language == Language::Glsl {
            let scalar = prefix(self.scalar_of(texture.texel).unwrap_or(Scalar::F32));
            format!("{scalar}{glsl}{shape}{shadow}")
        } else {
            format!("{hlsl}{shape}{shadow}<{}>", self.name(texture.texel, language))
        }
    }
}

pub fn scalar_name(scalar: Scalar, language: Language) -> &'static str {
    let (glsl, wgsl) = (language == Language::Glsl, language == Language::Wgsl);
    match scalar {
        Scalar::I16 if wgsl => "i16",
        Scalar::U16 if wgsl => "u16",
        Scalar::I32 if wgsl => "i32",
        Scalar::U32 if wgsl => "u32",
        Scalar::I64 if wgsl => "i64",
        Scalar::U64 if wgsl => "u64",
        Scalar::F16 if wgsl => "f16",
        Scalar::F32 if wgsl => "f32",
        Scalar::F64 if wgsl => "f64",
        Scalar::Bool => "bool",
        Scalar::I8 => "int8_t",
        Scalar::U8 => "uint8_t",
        Scalar::I16 => "int16_t",
        Scalar::U16 => "uint16_t",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "int64_t",
        Scalar::U64 => "uint64_t",
        Scalar::E4M3 if glsl => "floate4m3_t",
        Scalar::E4M3 => "FloatE4M3",
        Scalar::E5M2 if glsl => "floate5m2_t",
        Scalar::E5M2 => "FloatE5M2",
        Scalar::BF16 if glsl => "bfloat16_t",
        Scalar::BF16 => "BFloat16",
        Scalar::F16 if glsl => "float16_t",
        Scalar::F16 => "half",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// What GLSL puts before `vec`, `mat` and `sampler`.
fn prefix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "b",
        Scalar::I8 => "i8",
        Scalar::U8 => "u8",
        Scalar::I16 => "i16",
        Scalar::U16 => "u16",
        Scalar::I32 => "i",
        Scalar::U32 => "u",
        Scalar::I64 => "i64",
        Scalar::U64 => "u64",
        Scalar::E4M3 => "fe4m3",
        Scalar::E5M2 => "fe5m2",
        Scalar::BF16 => "bf16",
        Scalar::F16 => "f16",
        Scalar::F32 => "",
        Scalar::F64 => "d",
    }
}

//! Types, and the qualifiers that go with them.

use super::Glsl;
use crate::types::{innermost, texel_scalar};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Language, Scalar};
use shaderlens_print::Syntax;
use shaderlens_raise::Reach;
use shaderlens_tree::{Expr, Length, Precision, Qualifiers, TextureType, Type, TypeId};

pub(super) fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// `layout(a, b) `, or nothing without items.
pub(super) fn layout(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("layout({}) ", items.join(", ")) }
}

/// `name = value`, as an item of a layout.
pub(super) fn numbered(name: &str, value: Option<u32>) -> Option<String> {
    Some(format!("{name} = {}", value?))
}

fn precision_name(precision: Precision) -> &'static str {
    match precision {
        Precision::Low => "lowp ",
        Precision::Medium => "mediump ",
        Precision::High => "highp ",
    }
}

impl<'a> Glsl<'a> {
    pub(super) fn is_bool(&self, ty: TypeId) -> bool {
        self.program.types.scalar_of(ty) == Some(Scalar::Bool)
    }

    /// With the lengths of an array, as a constructor has them.
    pub(super) fn type_name(&mut self, ty: TypeId) -> String {
        self.element_name(ty) + &self.lengths(ty, &[])
    }

    /// `highp float name[4]`.
    pub(super) fn declarator(
        &mut self,
        name: &str,
        ty: TypeId,
        lengths: &'a [Option<Expr>],
        qualifiers: Qualifiers,
    ) -> String {
        let (precision, element) = (self.precision(ty, qualifiers), self.element_name(ty));
        format!("{precision}{element} {name}{}", self.lengths(ty, lengths))
    }

    pub(super) fn lengths(&mut self, mut ty: TypeId, written: &'a [Option<Expr>]) -> String {
        let (mut text, mut written) = (String::new(), written.iter());
        while let Type::Array(element, length) = self.program.types[ty] {
            let length = match (length, written.next()) {
                (Length::Fixed(_), Some(Some(written))) => self.expr(written).to_string(),
                (Length::Fixed(length), _) => length.to_string(),
                (Length::Override(id), _) => match &self.program[id].init {
                    Some(init) if self.unnamed_lengths[id.index()] => self.expr(init).to_string(),
                    _ => self.global_name(id),
                },
                (Length::Runtime, _) => String::new(),
            };
            text.extend(["[", &length, "]"]);
            ty = element;
        }
        text
    }

    pub(super) fn element_name(&mut self, ty: TypeId) -> String {
        let types = &self.program.types;
        let ty = innermost(types, ty);
        if let Some(scalar) = types.scalar_of(ty).or(types.tensor(ty).map(|it| it.element)) {
            self.need_for_scalar(scalar);
        }
        match types[ty] {
            Type::Struct(id) => self.printer.names.structure(id).into(),
            Type::Texture(texture) => self.texture_name(ty, texture),
            Type::Buffer(buffer) => {
                let kind = if buffer.access == Access::Read { "sampler" } else { "image" };
                format!("{}{kind}Buffer", self.texel_prefix(ty))
            }
            Type::Tensor { element, .. } => {
                self.need("ARM_tensors");
                match element {
                    Scalar::BF16 => self.need("ARM_tensors_bfloat16"),
                    Scalar::E4M3 => self.need("ARM_tensors_float_e4m3"),
                    Scalar::E5M2 => self.need("ARM_tensors_float_e5m2"),
                    _ => {}
                }
                types.name(ty, Language::Glsl)
            }
            _ => types.name(ty, Language::Glsl),
        }
    }

    fn texel_prefix(&mut self, ty: TypeId) -> &'static str {
        let scalar = texel_scalar(&self.program.types, ty);
        if scalar.size() == 8 {
            self.need("EXT_shader_image_int64");
            self.need_for_scalar(scalar);
        }
        match scalar {
            Scalar::I32 => "i",
            Scalar::U32 => "u",
            Scalar::I64 => "i64",
            Scalar::U64 => "u64",
            _ => "",
        }
    }

    fn texture_name(&mut self, ty: TypeId, texture: TextureType) -> String {
        let (prefix, samples) = (self.texel_prefix(ty), when(texture.multisampled, "MS"));
        let kind = match texture.storage {
            _ if texture.subpass => return format!("{prefix}subpassInput{samples}"),
            Some(_) => "image",
            None if texture.combined => "sampler",
            None => "texture",
        };
        let dimension = match texture.dimension {
            Dimension::D1 => "1D",
            Dimension::D2 => "2D",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
        };
        let shadow = when(texture.shadow && texture.combined, "Shadow");
        [prefix, kind, dimension, samples, when(texture.arrayed, "Array"), shadow].concat()
    }

    /// Of `float` or `int`: the source's first, unless that is the highest.
    fn default_precision(&self, ty: TypeId) -> Precision {
        let stated = self.program.default_precisions.iter().find(|stated| stated.0 == ty);
        stated.map_or(Precision::High, |stated| stated.1)
    }

    /// The qualifier that a declaration needs, if its precision is not the default.
    pub(super) fn precision(&self, ty: TypeId, qualifiers: Qualifiers) -> &'static str {
        let types = &self.program.types;
        let ty = innermost(types, ty);
        let default = match (types[ty], types.scalar_of(ty)) {
            (Type::Texture(_), _) => Precision::High,
            (_, Some(Scalar::F32)) => self.default_precision(TypeId::F32),
            (_, Some(Scalar::I32 | Scalar::U32)) => self.default_precision(TypeId::I32),
            _ => return "",
        };
        let own = qualifiers.precision.unwrap_or(Precision::High);
        when(own != default, precision_name(own))
    }

    /// In ES, a type has a low precision or none until a statement gives it one.
    pub(super) fn default_precisions(&mut self, reach: &Reach) -> String {
        let is_es = self.flavour == GlslFlavour::Es;
        let is_texture = |ty: &TypeId| matches!(self.program.types[*ty], Type::Texture(_));
        let textures: Vec<_> = reach.types().filter(|ty| is_es && is_texture(ty)).collect();
        let mut lines = Vec::new();
        for ty in [TypeId::F32, TypeId::I32].into_iter().chain(textures) {
            let is_number = self.program.types.scalar_of(ty).is_some();
            let precision = if is_number { self.default_precision(ty) } else { Precision::High };
            if is_es || precision != Precision::High {
                let (precision, name) = (precision_name(precision), self.element_name(ty));
                lines.push(format!("precision {precision}{name};\n"));
            }
        }
        lines.get_mut(2..).unwrap_or_default().sort_unstable();
        lines.dedup();
        lines.concat()
    }
}

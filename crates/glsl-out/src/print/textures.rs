//! The functions of textures and images.

use super::Glsl;
use super::types::when;
use crate::types::is_image;
use shaderlens_model::reflection::Dimension;
use shaderlens_print::{self as print, Code, Syntax};
use shaderlens_tree::{Expr, ExprKind, Level, Op, Sample, TextureType, Type};

impl<'a> Glsl<'a> {
    pub(super) fn sample(&mut self, how: Sample, arguments: &'a [Expr], whole: &Expr) -> Code {
        let texture = arguments.first().map(|texture| self.program.types[texture.ty]);
        let (Some(Type::Texture(texture)), [sampler, coordinate, rest @ ..]) = (texture, arguments)
        else {
            return self.printer.lacks("this sample", whole.span);
        };
        if texture.shadow != how.compare {
            let what = "a combined sampler that is used both with and without a comparison";
            return self.printer.lacks(what, whole.span);
        }
        let (is_cube, mut rest) = (texture.dimension == Dimension::Cube, rest);
        let mut list = vec![self.expr(sampler)];
        match rest.split_first() {
            Some((reference, others))
                if how.compare && how.gather.is_none() && !(is_cube && texture.arrayed) =>
            {
                list.push(self.with_reference(texture, coordinate, reference));
                rest = others;
            }
            _ => list.push(self.expr(coordinate)),
        }
        list.extend(print::arguments(self, rest));
        if how.level == Level::Bias && how.offset {
            let last = list.len() - 1;
            list.swap(last - 1, last);
        }
        let component = how.gather.filter(|&component| component != 0 && !how.compare);
        list.extend(component.map(|component| Code::atom(component.to_string())));

        self.need_for_sample(texture, how.level);
        let kind = match how.level {
            _ if how.gather.is_some() => "Gather",
            Level::Exact => "Lod",
            Level::Gradient => "Grad",
            _ => "",
        };
        Code::call(&["texture", kind, when(how.offset, "Offset")].concat(), &list)
    }

    pub(super) fn need_for_sample(&mut self, texture: TextureType, level: Level) {
        let is_layered = texture.arrayed && texture.dimension != Dimension::D1;
        let is_extended = match level {
            Level::Exact => is_layered || texture.dimension == Dimension::Cube,
            level => level == Level::Bias && is_layered,
        };
        if texture.shadow && is_extended {
            self.need("EXT_texture_shadow_lod");
        }
    }

    /// A shadow sampler takes the reference as part of the coordinate.
    fn with_reference(
        &mut self,
        texture: TextureType,
        coordinate: &'a Expr,
        reference: &'a Expr,
    ) -> Code {
        let types = &self.program.types;
        let count = types.components(coordinate.ty).unwrap_or(1).max(2);
        let mut parts = match &coordinate.kind {
            ExprKind::Construct(parts) => print::arguments(self, parts),
            _ => vec![self.expr(coordinate)],
        };
        if texture.dimension == Dimension::D1 && !texture.arrayed {
            parts.push(Code::atom("0.0"));
        }
        parts.push(self.expr(reference));
        Code::call(&format!("vec{}", count + 1), &parts)
    }

    /// A load or a query, of a texture, an image or a texel buffer.
    pub(super) fn texture_operation(&mut self, op: &Op, arguments: &'a [Expr]) -> Code {
        let (types, mut list) = (&self.program.types, print::arguments(self, arguments));
        let is_image = is_image(types, arguments[0].ty);
        match types[arguments[0].ty] {
            Type::Texture(texture) if texture.subpass => {
                list.remove(1);
                list.truncate(1 + usize::from(texture.multisampled));
                return Code::call("subpassLoad", &list);
            }
            Type::Texture(texture) if !is_image && !texture.combined => {
                self.need("EXT_samplerless_texture_functions")
            }
            _ => {}
        }
        let name = match (op, is_image) {
            (Op::TextureLoad, true) => "imageLoad",
            (Op::TextureLoad, false) => "texelFetch",
            (Op::TextureSize, true) => "imageSize",
            (Op::TextureSize, false) => "textureSize",
            (Op::TextureSamples, true) => "imageSamples",
            (Op::TextureSamples, false) => "textureSamples",
            _ => "textureQueryLevels",
        };
        Code::call(name, &list)
    }
}

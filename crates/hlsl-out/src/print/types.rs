//! The names of types, and declarators.

use super::Hlsl;
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_tree::{
    BufferKind, BufferType, Expr, Length, Major, Normalized, Precision, Qualifiers, TextureType,
    Type, TypeId, scalar_name,
};

impl<'a> Hlsl<'a> {
    /// `float name[4]`, with `precise` and whatever else belongs to the type.
    pub(super) fn declarator(
        &mut self,
        mut ty: TypeId,
        name: &str,
        lengths: &'a [Option<Expr>],
        qualifiers: Qualifiers,
    ) -> String {
        let (mut brackets, mut lengths) = (String::new(), lengths.iter());
        while let Type::Array(element, length) = self.program.types[ty] {
            let length = match (lengths.next(), length) {
                (Some(Some(written)), Length::Fixed(_)) => self.expression(written).to_string(),
                (_, Length::Fixed(length)) => length.to_string(),
                _ => String::new(),
            };
            brackets += &format!("[{length}]");
            ty = element;
        }
        let is_written = match self.program.types[ty] {
            Type::Buffer(buffer) => buffer.access != Access::Read,
            Type::Texture(texture) => texture.storage.is_some(),
            _ => false,
        };
        let is_coherent = is_written && (qualifiers.memory.coherent || qualifiers.memory.volatile);
        let words = [(qualifiers.precise, "precise "), (is_coherent, "globallycoherent ")];
        let words: String = words.iter().filter(|it| it.0).map(|it| it.1).collect();
        let space = if name.is_empty() { "" } else { " " };
        format!("{words}{}{space}{name}{brackets}", self.qualified(ty, qualifiers))
    }

    /// An array gets a `typedef`.
    pub(super) fn type_name(&mut self, ty: TypeId) -> String {
        if !matches!(self.program.types[ty], Type::Array(..)) {
            return self.qualified(ty, Qualifiers::default());
        }
        if let Some(name) = self.typedefs.get(&ty) {
            return name.clone();
        }
        let spelled = self.declarator(ty, "", &[], Qualifiers::default());
        let name = self.printer.names.fresh(&spelled.replacen('[', "_array", 1));
        let declared = self.declarator(ty, &name, &[], Qualifiers::default());
        self.new_typedefs += &format!("typedef {declared};\n");
        self.typedefs.insert(ty, name.clone());
        name
    }

    pub(super) fn qualified(&mut self, ty: TypeId, qualifiers: Qualifiers) -> String {
        match self.program.types[ty] {
            Type::Void => "void".into(),
            Type::Scalar(scalar) | Type::Atomic(scalar) => self.scalar(scalar, qualifiers).into(),
            Type::Vector(scalar, length) => format!("{}{length}", self.scalar(scalar, qualifiers)),
            Type::Matrix { scalar, outer, inner } => {
                format!("{}{outer}x{inner}", self.scalar(scalar, qualifiers))
            }
            Type::Array(..) => self.type_name(ty),
            Type::Struct(id) | Type::Enum(id, _) => self.printer.names.structure(id).into(),
            Type::Buffer(buffer) => self.buffer(buffer, qualifiers),
            Type::Texture(texture) => self.texture(texture, qualifiers),
            Type::Sampler { comparison: false } => "SamplerState".into(),
            Type::Sampler { comparison: true } => "SamplerComparisonState".into(),
            Type::Tensor { .. } | Type::String | Type::Error => {
                let name = self.program.types.name(ty, self.program.language);
                self.printer.lacks(&format!("the type `{name}`"), Span::default()).to_string()
            }
        }
    }

    /// GLSL's precisions mean nothing on a desktop, where `min16float` would change layouts.
    fn scalar(&self, scalar: Scalar, qualifiers: Qualifiers) -> &'static str {
        match (scalar, qualifiers.precision.filter(|_| self.program.language == Language::Hlsl)) {
            (Scalar::F32, Some(Precision::Medium)) => "min16float",
            (Scalar::F32, Some(Precision::Low)) => "min10float",
            (Scalar::I32, Some(Precision::Medium)) => "min16int",
            (Scalar::I32, Some(Precision::Low)) => "min12int",
            (Scalar::U32, Some(Precision::Medium | Precision::Low)) => "min16uint",
            _ => scalar_name(scalar, Language::Hlsl),
        }
    }

    fn element(&mut self, ty: TypeId, qualifiers: Qualifiers) -> String {
        let normalized = match qualifiers.normalized {
            Some(Normalized::Unsigned) => "unorm ",
            Some(Normalized::Signed) => "snorm ",
            None => "",
        };
        format!("{normalized}{}", self.qualified(ty, qualifiers))
    }

    fn buffer(&mut self, buffer: BufferType, qualifiers: Qualifiers) -> String {
        let rw = if buffer.access == Access::Read { "" } else { "RW" };
        let (prefix, kind) = match buffer.kind {
            BufferKind::ByteAddress => return format!("{rw}ByteAddressBuffer"),
            BufferKind::Constant | BufferKind::ParameterBlock | BufferKind::PushConstant => {
                ("", "Constant")
            }
            BufferKind::Block => ("", "Texture"),
            BufferKind::Structured => (rw, "Structured"),
            BufferKind::Append => ("Append", "Structured"),
            BufferKind::Consume => ("Consume", "Structured"),
            BufferKind::Typed => (rw, ""),
        };
        let element = match self.program.types[buffer.contents] {
            Type::Array(element, Length::Runtime) => element,
            _ => buffer.contents,
        };
        let major = self.major(element, Some(buffer.major).filter(|it| *it == Major::Outer));
        format!("{prefix}{kind}Buffer<{major}{}>", self.element(element, qualifiers))
    }

    fn texture(&mut self, texture: TextureType, qualifiers: Qualifiers) -> String {
        let is_written = texture.storage.is_some();
        let when = |condition, text| if condition { text } else { "" };
        let (dimension, arrayed) = match texture.dimension {
            Dimension::D1 => ("1D", texture.arrayed),
            Dimension::D2 => ("2D", texture.arrayed),
            Dimension::D3 => ("3D", false),
            Dimension::Cube if is_written => ("2D", true),
            Dimension::Cube => ("Cube", texture.arrayed),
        };
        let samples = when(texture.multisampled, "MS");
        let name = [when(is_written, "RW"), "Texture", dimension, samples, when(arrayed, "Array")];
        match self.element(texture.texel, qualifiers) {
            texel if texel == "float4" && !is_written && !texture.multisampled => name.concat(),
            texel => format!("{}<{texel}>", name.concat()),
        }
    }

    /// With a space after it. Empty unless the type is a matrix, or arrays of one.
    pub(super) fn major(&self, ty: TypeId, major: Option<Major>) -> &'static str {
        match (self.program.types[ty], major) {
            (Type::Array(element, _), _) => self.major(element, major),
            (Type::Matrix { .. }, Some(Major::Outer)) => "row_major ",
            (Type::Matrix { .. }, Some(Major::Inner))
                if self.program.language != Language::Slang =>
            {
                "column_major "
            }
            _ => "",
        }
    }
}

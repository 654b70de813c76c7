//! Types.

use super::Writer;
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_print::{Code, Precedence, Syntax};
use shaderlens_tree::{Expr, Length, Struct, TextureType, Type, TypeId, Types, scalar_name};

const RESULTS: [&str; 3] = ["modf_result", "frexp_result", "atomic_compare_exchange_result"];
const WORDS: &str = "bool i32 u32 f32 f16 i64 u64 f64 array atomic ptr binding_array";

/// Whether it is the result of a built-in function, which WGSL has no name for.
pub fn is_predeclared(definition: &Struct) -> bool {
    definition.span == Span::default() && RESULTS.iter().any(|it| definition.name.starts_with(it))
}

/// Whether it is a type that a function may name.
pub fn is_type(name: &str) -> bool {
    match name.as_bytes() {
        [b'v', b'e', b'c', b'2'..=b'4', suffix @ ..]
        | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', suffix @ ..] => {
            matches!(suffix, [] | [b'f' | b'h' | b'i' | b'u'])
        }
        _ => WORDS.split(' ').any(|word| word == name),
    }
}

fn shaped(shape: String, scalar: Scalar) -> String {
    match scalar {
        Scalar::F32 => shape + "f",
        Scalar::F16 => shape + "h",
        Scalar::I32 => shape + "i",
        Scalar::U32 => shape + "u",
        _ => format!("{shape}<{}>", scalar_name(scalar, Language::Wgsl)),
    }
}

impl<'a> Writer<'a> {
    pub(super) fn ty(&mut self, ty: TypeId) -> String {
        self.declared_type(ty, &[])
    }

    pub(super) fn declared_type(&mut self, ty: TypeId, lengths: &'a [Option<Expr>]) -> String {
        let types = &self.program.types;
        match types[ty] {
            Type::Vector(scalar, length) => shaped(format!("vec{length}"), scalar),
            Type::Matrix { scalar, outer, inner } => shaped(format!("mat{outer}x{inner}"), scalar),
            Type::Struct(id) => self.printer.names.structure(id).into(),
            Type::Buffer(buffer) => self.declared_type(buffer.contents, lengths),
            Type::Array(..) if self.is_nameless(ty) => "array".into(),
            Type::Array(element, length) => {
                let kind = if types.is_resource(element) { "binding_array" } else { "array" };
                let element = self.declared_type(element, lengths.get(1..).unwrap_or_default());
                let length = match (length, lengths.first()) {
                    (Length::Runtime, _) => return format!("{kind}<{element}>"),
                    (Length::Override(id), _) => self.global_name(id),
                    (_, Some(Some(written))) => self.expr(written),
                    (Length::Fixed(length), _) => Code::atom(length.to_string()),
                };
                format!("{kind}<{element}, {}>", length.at_least(Precedence::Sum))
            }
            Type::Texture(texture) => self.texture_type(texture),
            Type::Scalar(_) | Type::Atomic(_) | Type::Sampler { .. } => {
                types.name(ty, Language::Wgsl)
            }
            _ => {
                let name = format!("the type `{}`", types.name(ty, self.program.language));
                self.printer.lacks(&name, Span::default()).to_string()
            }
        }
    }

    fn texture_type(&self, texture: TextureType) -> String {
        let types = &self.program.types;
        let texel = match types.scalar_of(texture.texel) {
            Some(scalar) if scalar.is_float() => TypeId::F32,
            Some(scalar) if scalar.is_signed_integer() => TypeId::I32,
            _ => TypeId::U32,
        };
        let mut alone = Types::default();
        let ty = alone.intern(Type::Texture(TextureType { texel, ..texture }));
        alone.name(ty, Language::Wgsl)
    }

    /// Whether it can only be inferred.
    pub(super) fn is_nameless(&self, ty: TypeId) -> bool {
        match self.program.types[ty] {
            Type::Struct(id) => is_predeclared(&self.program.types[id]),
            Type::Array(element, _) => self.is_nameless(element),
            _ => false,
        }
    }
}

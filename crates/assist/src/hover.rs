//! What is said of the word under the pointer.

use crate::Analysis;
use crate::resolve::Meaning;
use shaderlens_model::symbols::{Kind, Shape, Symbol};
use shaderlens_model::{Language, Scalar, Span};

/// More would hide the source.
const OVERLOADS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub code: String,
    pub text: String,
}

impl Analysis {
    pub fn hover(&mut self, offset: usize) -> Option<Hover> {
        let (span, meaning) = self.meaning_at(offset)?;
        let text = self.prose(meaning.symbols.first()?, meaning.owner.as_deref());
        Some(Hover { span, code: self.overloads(&meaning).join("\n"), text })
    }

    pub(crate) fn overloads(&self, Meaning { symbols, owner }: &Meaning) -> Vec<String> {
        let mut lines = Vec::new();
        for line in symbols.iter().flat_map(|symbol| self.code(symbol, owner.as_deref())) {
            if lines.len() == OVERLOADS {
                break;
            } else if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    pub(crate) fn prose(&self, symbol: &Symbol, owner: Option<&str>) -> String {
        if let Some(name) = symbol.declared {
            return self.comment_on(name);
        }
        let is_swizzle = symbol.kind == Kind::Property
            && symbol.name.chars().all(|letter| "xyzwrgbastpq".contains(letter));
        match (self.descriptions.of(&symbol.name, owner).first(), symbol.shape) {
            (Some(described), _) => described.sentence.clone(),
            (None, Some(shape)) => describe(shape, self.language),
            (None, None) if is_swizzle => "Components of a vector.".into(),
            (None, None) => String::new(),
        }
    }
}

fn describe(Shape { scalar, outer, inner }: Shape, language: Language) -> String {
    let bits = scalar.size() * 8;
    let scalar = match scalar {
        Scalar::Bool => "Boolean".into(),
        Scalar::BF16 => "bfloat16 (8 exponent and 7 mantissa bits)".into(),
        Scalar::E5M2 => "8-bit float (5 exponent and 2 mantissa bits)".into(),
        Scalar::E4M3 => "8-bit float (4 exponent and 3 mantissa bits)".into(),
        scalar if scalar.is_float() => format!("{bits}-bit float"),
        scalar if scalar.is_signed_integer() => format!("{bits}-bit signed integer"),
        _ => format!("{bits}-bit unsigned integer"),
    };
    let (first, second) = match language {
        Language::Hlsl | Language::Slang => ("rows", "columns"),
        Language::Wgsl | Language::Glsl => ("columns", "rows"),
    };
    match (outer, inner) {
        (1, 1) => format!("One {scalar}."),
        (1, _) => format!("A vector of {inner} × {scalar}."),
        _ => format!("A matrix of {scalar}, with {outer} {first} and {inner} {second}."),
    }
}

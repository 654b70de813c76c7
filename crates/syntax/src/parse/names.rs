//! What the parser remembers of names: enough to tell `(T)-x` from `(a)-x`, and `f<T>(x)` from
//! `a < b > (x)`.

use crate::token::{Kind, Symbol, Symbols, Token, sym};
use shaderlens_model::Language;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Unknown,
    Type,
    Value,
}

#[derive(Clone, Copy, Default)]
pub struct Known {
    /// In the current scope.
    pub meaning: Meaning,
    /// In any scope so far, which is all that can be said of a name after a dot.
    pub ever_type: bool,
    pub ever_value: bool,
    pub ever_generic: bool,
    pub modifier: bool,
}

pub struct Names {
    known: Vec<Known>,
    shadowed: Vec<(Symbol, Meaning)>,
}

const HLSL_MODIFIERS: &str = "const static extern uniform volatile inline precise groupshared \
    shared in out inout row_major column_major linear centroid nointerpolation noperspective \
    sample snorm unorm export globallycoherent reordercoherent constexpr point line triangle \
    lineadj triangleadj vertices indices primitives payload center";
const SLANG_MODIFIERS: &str = "public private internal override dyn some no_diff param require \
    __ref __constref __global __extern_cpp __exported __prefix __postfix dynamic_uniform \
    coherent readonly writeonly restrict highp mediump lowp flat";
const GLSL_MODIFIERS: &str = "const uniform buffer shared in out inout attribute varying centroid \
    sample patch flat smooth noperspective invariant precise highp mediump lowp coherent volatile \
    restrict readonly writeonly devicecoherent queuefamilycoherent workgroupcoherent \
    subgroupcoherent nonprivate nonuniformEXT pervertexEXT perprimitiveEXT subroutine";

impl Names {
    pub fn new(tokens: &[Token], symbols: &Symbols, language: Language) -> Self {
        let mut names =
            Self { known: vec![Known::default(); symbols.count()], shadowed: Vec::new() };
        let modifiers: &[&str] = match language {
            Language::Glsl => &[GLSL_MODIFIERS],
            Language::Slang => &[HLSL_MODIFIERS, SLANG_MODIFIERS],
            Language::Hlsl | Language::Wgsl => &[HLSL_MODIFIERS],
        };
        for word in modifiers.iter().flat_map(|words| words.split(' ')) {
            if let Some(symbol) = symbols.find(word) {
                names.known[symbol.index()].modifier = true;
            }
        }
        // Slang lets a type be used above its declaration.
        if language == Language::Slang {
            for pair in tokens.windows(2) {
                let keywords = [sym::STRUCT, sym::CLASS, sym::ENUM, sym::TYPEALIAS];
                if pair[1].kind == Kind::Word && keywords.contains(&pair[0].symbol) {
                    names.declare(pair[1].symbol, Meaning::Type);
                }
            }
        }
        names
    }

    pub fn get(&self, symbol: Symbol) -> Known {
        self.known[symbol.index()]
    }

    pub fn declare(&mut self, symbol: Symbol, meaning: Meaning) {
        let known = &mut self.known[symbol.index()];
        self.shadowed.push((symbol, std::mem::replace(&mut known.meaning, meaning)));
        known.ever_type |= meaning == Meaning::Type;
        known.ever_value |= meaning == Meaning::Value;
    }

    pub fn declare_generic(&mut self, symbol: Symbol) {
        self.known[symbol.index()].ever_generic = true;
    }

    pub fn enter(&self) -> usize {
        self.shadowed.len()
    }

    /// Forgets what has been declared since `enter` returned `scope`.
    pub fn leave(&mut self, scope: usize) {
        for (symbol, meaning) in self.shadowed.drain(scope..).rev() {
            self.known[symbol.index()].meaning = meaning;
        }
    }
}

/// Whether this spells one of HLSL's scalar, vector or matrix types.
pub fn is_numeric_type(name: &str) -> bool {
    const SCALARS: &str = "float int uint bool half double dword vector matrix min16float \
        min10float min16int min12int min16uint int8_t uint8_t int16_t uint16_t int32_t uint32_t \
        int64_t uint64_t float16_t float32_t float64_t";
    let scalar = match name.as_bytes() {
        [.., b'1'..=b'4', b'x', b'1'..=b'4'] => &name[..name.len() - 3],
        [.., b'1'..=b'4'] => &name[..name.len() - 1],
        _ => name,
    };
    SCALARS.split(' ').any(|known| known == scalar)
}

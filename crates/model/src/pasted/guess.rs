//! Guesses a language from how words are used, since most of them can also name a variable.

use super::is_among;
use super::tokens::{is_word, tokens};
use crate::{Language, Stage};

/// What another language borrows through a macro or an alias, such as the name of a type.
const HINT: u64 = 1;
/// Syntax that only this language has. No number of hints outweighs it.
const PROOF: u64 = 1 << 24;
/// The tokens that a rule sees: two before a word, the word, and what follows.
const WINDOW: usize = 24;
/// The page guesses at each paste, however long, and must not freeze.
const MOST_TOKENS: usize = 200_000;

const SLANG_ATTRIBUTES: &str = "Differentiable ForwardDifferentiable BackwardDifferentiable \
    ForceInline ForceUnroll MaxIters SpecializationConstant anyValueSize mutating playground";
const SLANG_GENERICS: &str = "ParameterBlock Optional Ptr Tuple Atomic DifferentialPair __generic";
const SLANG_WORDS: &str =
    "__init __subscript __constref __include __target_switch no_diff fwd_diff bwd_diff";

pub fn language(text: &str) -> Option<Language> {
    let mut all = vec![";"; 2];
    all.extend(tokens(text).take(MOST_TOKENS));
    all.extend([""; WINDOW]);
    let has_templates = all.windows(2).any(|pair| pair == ["template", "<"]);
    let (mut wgsl, mut glsl, mut hlsl) = (0, 0, 0);
    let (mut slang, mut inferred_types) = (text.contains("//TEST"), false);
    for window in all.windows(WINDOW) {
        if !window[2].starts_with(|c: char| c.is_alphabetic() || "_@#\"".contains(c)) {
            continue;
        }
        wgsl += wgsl_evidence(&window[1..]);
        glsl += glsl_evidence(&window[1..]);
        hlsl += hlsl_evidence(&window[1..]);
        if is_slang(&window[1..]) || !has_templates && declares_generic(window) {
            slang = true;
            hlsl += HINT;
        }
        inferred_types |=
            matches!(window[2..], ["let" | "var", name, "=" | ":", ..] if is_word(name));
    }
    if wgsl > hlsl.max(glsl) {
        Some(Language::Wgsl)
    } else if glsl > hlsl.max(wgsl) {
        Some(Language::Glsl)
    } else if hlsl > glsl.max(wgsl) {
        Some(if slang || inferred_types { Language::Slang } else { Language::Hlsl })
    } else {
        None
    }
}

/// Each of these looks at the second token of `window`.
fn wgsl_evidence(window: &[&str]) -> u64 {
    match *window {
        [_, "fn", name, "(", ..] if is_word(name) => PROOF,
        [_, "@compute" | "@vertex" | "@fragment" | "@group" | "@builtin" | "@location", ..]
        | [_, "var", "<", "private" | "workgroup" | "uniform" | "storage", ..] => PROOF,
        [":" | "<" | "=", "f16" | "f32" | "u32" | "i32", ..]
        | [_, "vec2f" | "vec3f" | "vec4f" | "vec2u" | "vec3u" | "vec4u" | "const_assert", ..]
        | [_, "vec2" | "vec3" | "vec4" | "array", "<", ..] => HINT,
        [";", "enable" | "alias" | "override", name, ";" | "=" | ":", ..] if is_word(name) => HINT,
        _ => 0,
    }
}

fn glsl_evidence(window: &[&str]) -> u64 {
    match *window {
        [_, "#version" | "#extension", ..] | ["#", "version" | "extension", ..] => 16 * PROOF,
        [_, "layout", "(", ..] | [_, "precision", "highp" | "mediump" | "lowp", ..] => PROOF,
        [_, "mainImage", "(", "out", "vec4", ..] => PROOF,
        [_, word, ..] if word.starts_with("gl_") => 4 * HINT,
        [_, "varying" | "attribute" | "shared", ty, name, ..] if is_word(ty) && is_word(name) => {
            HINT
        }
        [_, "sampler2D" | "samplerCube" | "image2D", name, ..] if is_word(name) => HINT,
        [_, ty, next, ..] if is_glsl_type(ty) && (is_word(next) || next == "(") => HINT,
        _ => 0,
    }
}

fn is_glsl_type(word: &str) -> bool {
    let shape = word.trim_end_matches(['2', '3', '4', 'x']);
    shape.len() < word.len() && is_among(shape, "vec ivec uvec bvec dvec f16vec mat dmat")
}

fn hlsl_evidence(window: &[&str]) -> u64 {
    let is_resource = |word: &str| {
        word.ends_with("StructuredBuffer")
            || word.ends_with("ByteAddressBuffer")
            || word.starts_with("RWTexture")
            || matches!(word, "Texture2D" | "Texture3D" | "TextureCube" | "SamplerState")
            || matches!(word, "RWBuffer" | "ConstantBuffer")
    };
    match *window {
        ["[", "numthreads" | "NumThreads", "(", ..] | [":", "register", "(", ..] => PROOF,
        ["[", "shader", "(", stage, ..] if stage.starts_with('"') => PROOF,
        [_, "cbuffer" | "groupshared", name, ..] if is_word(name) => PROOF,
        [":", word, ..] if word.starts_with("SV_") => PROOF,
        [_, word, next, ..] if is_resource(word) && (is_word(next) || next == "<") => PROOF,
        [_, "static", next, ..] if is_word(next) => HINT,
        [_, ty, next, ..] if is_hlsl_type(ty) && (is_word(next) || next == "(") => HINT,
        _ => 0,
    }
}

fn is_hlsl_type(word: &str) -> bool {
    let scalar = word.trim_end_matches(['2', '3', '4', 'x']);
    scalar.len() < word.len() && is_among(scalar, "float half double int uint bool")
}

fn is_slang(window: &[&str]) -> bool {
    match *window {
        [_, "#language", ..] | [_, "defer", "{", ..] | ["(", "\"fragment\"", ")", "]", ..] => true,
        [_, word, ..] if is_among(word, SLANG_WORDS) => true,
        [_, word, "<", ..] if is_among(word, SLANG_GENERICS) => true,
        ["[", word, "]" | "(" | ":", ..] if is_among(word, SLANG_ATTRIBUTES) => true,
        [";", "import" | "module" | "implementing", name, ";" | ".", ..] => is_word(name),
        ["<" | ",", "let", name, ":", ..] | [_, "func", name, "(" | "<", ..] => is_word(name),
        [")", "throws", name, ..] | [";" | "{" | "}", "defer", name, ..] => is_word(name),
        [_, "interface" | "extension", name, "{" | ":" | "<", ..] => is_word(name),
        [";" | "{" | "}", "associatedtype" | "typealias" | "property" | "public", name, ..]
        | [_, "Sampler2D" | "Sampler2DArray" | "Sampler3D" | "SamplerCube", name, ..] => {
            is_word(name)
        }
        _ => false,
    }
}

/// `struct Pair<T>` or `T sum<T : IArithmetic>(`, which HLSL has only after `template`.
fn declares_generic(window: &[&str]) -> bool {
    let [earlier, before, name, "<", ref rest @ ..] = *window else { return false };
    let length = rest.iter().take_while(|it| is_word(it) || is_among(it, ", : < >")).count();
    let has_parameters = length > 0 && rest[length - 1..].starts_with(&[">", "("]);
    let follows_type = is_word(before)
        && !is_among(before, "return else do case")
        && earlier != "#define"
        && !is_among(name, "vector matrix");
    before == "struct" || follows_type && has_parameters
}

pub fn stage(text: &str) -> Option<Stage> {
    tokens(text).find_map(|word| match word {
        "local_size_x"
        | "local_size_x_id"
        | "gl_GlobalInvocationID"
        | "gl_LocalInvocationID"
        | "gl_LocalInvocationIndex"
        | "gl_WorkGroupID" => Some(Stage::Compute),
        "gl_Position" | "gl_VertexIndex" | "gl_VertexID" | "gl_InstanceIndex" | "gl_PointSize" => {
            Some(Stage::Vertex)
        }
        "gl_FragCoord" | "gl_FragColor" | "gl_FragDepth" | "gl_FrontFacing" | "gl_PointCoord" => {
            Some(Stage::Fragment)
        }
        _ => None,
    })
}

//! Lines that come along when a shader is pasted from a test suite or a web page.

use crate::{Language, Stage};
use std::borrow::Cow;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Pasted text with everything that is not shader code blanked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pasted<'a> {
    /// As long as the original, with every line and byte offset where it was.
    pub text: Cow<'a, str>,
    /// The first line, when it is only a file path.
    pub path: Option<&'a str>,
}

/// Blanks a byte order mark, a first line that is a file path or a title, and a `SKIP:` line.
///
/// Carriage returns stay: every reader takes them as white space.
pub fn clean(source: &str) -> Pasted<'_> {
    let body = source.trim_start_matches(BYTE_ORDER_MARK);
    let mut start = source.len() - body.len();
    let mut code_start = start;
    let mut path = None;
    let mut first = true;
    for line in body.split_inclusive('\n') {
        let content = line.trim();
        start += line.len();
        if content.is_empty() {
            continue;
        }
        if first && is_path(content) {
            path = Some(content);
        } else if !(content.starts_with("SKIP:") || first && is_title(content, &source[start..])) {
            break;
        }
        first = false;
        code_start = start;
    }
    if code_start == 0 {
        return Pasted { text: Cow::Borrowed(source), path };
    }
    let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
    let mut text: String = source[..code_start].bytes().map(blank).collect();
    text.push_str(&source[code_start..]);
    Pasted { text: Cow::Owned(text), path }
}

impl Pasted<'_> {
    /// The language that the path names, or else the one that the code clearly looks like.
    pub fn language(&self) -> Option<Language> {
        self.path.and_then(Language::from_path).or_else(|| guess_language(&self.text))
    }

    /// The stage that the path names, or else the one that GLSL's built-in variables give away.
    pub fn stage(&self) -> Option<Stage> {
        self.path.and_then(Stage::from_path).or_else(|| guess_stage(&self.text))
    }
}

fn is_path(line: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "/\\._-+:~@".contains(c);
    let comment = line.starts_with("//");
    !comment && line.chars().all(plain) && Language::from_path(line).is_some()
}

/// Prose has words and none of the punctuation of code. The first words of a declaration that
/// goes on in the next line (`struct Light`, `static const float`) look the same, so those are
/// told apart by their keywords and by what follows.
fn is_title(line: &str, rest: &str) -> bool {
    const DECLARATION_WORDS: &str = "alias buffer cbuffer class const const_assert diagnostic \
        enable enum extension fn groupshared import in inline interface layout let module \
        namespace out override precision public requires shared static struct tbuffer template \
        typealias typedef uniform using var void";
    let heading = line.trim_start_matches('#');
    if heading.len() < line.len() {
        // Markdown, as opposed to a preprocessor line.
        return heading.strip_prefix(' ').is_some_and(|text| text.starts_with(char::is_uppercase));
    }
    let first_word = line.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
    let next_line = rest.lines().next().unwrap_or("").trim();
    let next_code = rest.trim_start();
    let prose_like = line.contains(' ') || next_line.is_empty();
    let call_like = line.split_once('(').is_some_and(|(before, _)| !before.ends_with(' '));
    line.starts_with(char::is_alphabetic)
        && prose_like
        && !call_like
        && !line.contains([';', '{', '}', '=', '<', '[', '@'])
        && !line.contains("/*")
        && !line.ends_with([',', '('])
        && !DECLARATION_WORDS.split(' ').any(|word| word == first_word)
        && !next_code.is_empty()
        && !next_code.starts_with(['{', '(', ':', '=', ';'])
}

/// The words of the code, outside comments, each with the `@` or `#` before it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            if let Some(comment) = rest.strip_prefix("//") {
                rest = comment.split_once('\n')?.1;
            } else if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/")?.1;
            } else {
                let first = rest.chars().next()?;
                let tail = &rest[first.len_utf8()..];
                if is_word(first) || first == '@' || first == '#' {
                    let after = tail.trim_start_matches(is_word);
                    let word = &rest[..rest.len() - after.len()];
                    rest = after;
                    return Some(word);
                }
                rest = tail;
            }
        }
    })
}

fn guess_language(text: &str) -> Option<Language> {
    let (mut wgsl, mut hlsl, mut glsl) = (0, 0, 0);
    let mut slang = text.contains("//TEST");
    for word in words(text) {
        match word {
            "#version" | "#extension" => glsl += 10,
            "@compute" | "@vertex" | "@fragment" | "@group" | "@builtin" | "@location" => wgsl += 5,
            "fn" | "f32" | "u32" | "i32" | "vec2f" | "vec3f" | "vec4f" => wgsl += 1,
            "layout" | "local_size_x" | "sampler2D" | "uvec3" | "ivec2" => glsl += 2,
            "numthreads" | "cbuffer" | "register" | "groupshared" | "SamplerState" => hlsl += 5,
            "float2" | "float3" | "float4" | "uint3" | "float4x4" => hlsl += 1,
            "__init" | "__generic" | "__subscript" | "associatedtype" | "typealias" | "import"
            | "interface" | "extension" | "ParameterBlock" | "Differentiable" | "fwd_diff"
            | "bwd_diff" | "mutating" | "playground" | "let" | "var" => slang = true,
            _ if word.starts_with("gl_") => glsl += 2,
            _ if word.starts_with("SV_") || word.ends_with("StructuredBuffer") => hlsl += 5,
            _ if word.ends_with("ByteAddressBuffer") || word.starts_with("RWTexture") => hlsl += 5,
            _ => {}
        }
    }
    if wgsl > hlsl.max(glsl) {
        Some(Language::Wgsl)
    } else if glsl > hlsl.max(wgsl) {
        Some(Language::Glsl)
    } else if hlsl > glsl.max(wgsl) {
        Some(if slang { Language::Slang } else { Language::Hlsl })
    } else {
        None
    }
}

fn guess_stage(text: &str) -> Option<Stage> {
    words(text).find_map(|word| match word {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_a_path_and_a_skip_line_are_blanked_in_place() {
        let source = "\u{feff}a/b.wgsl.expected.frag.hlsl\r\n\r\nSKIP: FAILED\r\nstruct S {};";
        let pasted = clean(source);
        assert_eq!(pasted.text.len(), source.len());
        assert_eq!(pasted.text.lines().count(), 4);
        assert_eq!(pasted.text.trim_start(), "struct S {};");
        assert_eq!(pasted.language(), Some(Language::Hlsl));
        assert_eq!(pasted.stage(), Some(Stage::Fragment));
    }

    #[test]
    fn a_title_is_blanked() {
        for title in ["Prefix sum (two passes)", "# Café shader", "Listing 3: blur", "Blur\n"] {
            let source = format!("{title}\nfn main() {{}}");
            assert_eq!(clean(&source).text.trim_start(), "fn main() {}", "{title}");
        }
    }

    #[test]
    fn code_is_never_taken_for_a_title() {
        for source in [
            "struct Light\n{ float3 at; };",
            "float4 main(float4 p : POSITION) : SV_Position\n{ return p; }",
            "float4 main (float4 p : POSITION)\n{ return p; }",
            "float4\nmain() {}",
            "static const float\nPI = 3.14;",
            "# define N 4\nint a;",
            "// a/b.wgsl\nfn main() {}",
            "//a/b.wgsl\nfn main() {}",
            "just some words",
        ] {
            assert_eq!(clean(source).text, source);
        }
    }

    #[test]
    fn the_code_gives_its_language_away() {
        let guess = |source| clean(source).language();
        assert_eq!(guess("@compute fn main() { let a = 1; }"), Some(Language::Wgsl));
        assert_eq!(guess("/* @compute */ [numthreads(1,1,1)] void f() {}"), Some(Language::Hlsl));
        assert_eq!(guess("interface I {} [numthreads(1,1,1)] void f() {}"), Some(Language::Slang));
        assert_eq!(guess("#version 450\nvoid main() {}"), Some(Language::Glsl));
        assert_eq!(guess("void main() {}"), None);
        assert_eq!(clean("void main() { gl_Position = p; }").stage(), Some(Stage::Vertex));
    }
}

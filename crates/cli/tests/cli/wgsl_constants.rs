//! Random constant expressions give what the same expressions give at run time.

use crate::support::{Shader, words};
use shaderlens_model::options::ReadOptions;

/// Each result type's forms. A capital letter is an operand of that type: `I`, `U`, `F` and `B` are
/// scalars, `V` is a `vec3f` and `M` is a `mat3x3f`. It follows a `$`.
const FORMS: [(char, &str); 6] = [
    (
        'I',
        "$I + $I; $I - $I; $I * $I; $I / $I; $I % $I; $I & $I; $I ^ $I; $I >> ($U % 32); -$I; ~$I; \
         $I << ($U % 4); abs($I); sign($I); min($I, $I); clamp($I, $I, $I); i32($U); i32($F); \
         select($I, $I, $B); countLeadingZeros($I); firstLeadingBit($I); firstTrailingBit($I); \
         reverseBits($I); extractBits($I, $U % 16, $U % 17); dot(vec2($I, $I), vec2($I)); \
         dot4I8Packed($U, $U); unpack4xI8($U).z; frexp($F).exp; bitcast<i32>($U)",
    ),
    (
        'U',
        "$U + $U; $U - $U; $U * $U; $U / $U; $U % $U; $U | $U; $U >> ($U % 32); max($U, $U); u32($I); \
         u32($F); u32($B); countOneBits($U); countTrailingZeros($U); firstLeadingBit($U); \
         extractBits($U, $U % 16, $U % 17); insertBits($U, $U, $U % 16, $U % 17); \
         dot4U8Packed($U, $U); pack4xI8Clamp(vec4($I, $I, $I, $I)); pack4xU8(vec4($U)); \
         pack4xU8Clamp(vec4($U, 1, 2, $U)); pack4x8snorm(vec4($V, $F) / 7); \
         pack2x16unorm(vec2($F) / 7); pack2x16float(vec2($F, $F)); array($U, $U, $U)[$U % 3]",
    ),
    (
        'F',
        "$F + $F; $F - $F; $F * $F; $F / $F; $F % $F; -$F; abs($F); floor($F); ceil($F); round($F); \
         trunc($F); fract($F); sign($F); saturate($F); step($F, $F); max($F, $F); f32($I % 999); \
         f32($B); modf($F).whole; frexp($F).fract; ldexp($F, $I % 9); quantizeToF16($F); $V.y; \
         dot($V, $V); determinant($M); unpack4x8snorm($U).y; unpack2x16unorm($U).y",
    ),
    (
        'B',
        "$I < $I; $U >= $U; $F != $F; $B && $B; $B || $B; !$B; bool($I); any($V > $V); all($V == $V)",
    ),
    (
        'V',
        "vec3($F, $F, $F); vec3($V.zx, $F); $V + $F; $V * $V; $M * $V; $V * $M; $M[$U % 3]; \
         cross($V, $V); reflect($V, $V); faceForward($V, $V, $V); select($V, $V, $V < $V)",
    ),
    ('M', "mat3x3($V, $V, $V); $M * $M; $M - $M; $F * $M; transpose($M)"),
];

/// These may differ in their last bits, so nothing is built on them.
const INEXACT: &str = "sin($F); cos($F); tan($F); asin($F / 9); acos($F / 9); atan($F); atan2($F, 3); \
    sinh($F); cosh($F); tanh($F); asinh($F); acosh($F); atanh($F / 9); exp($F); exp2($F); log($F); \
    log2($F); pow($F, $F); sqrt($F); inverseSqrt($F); degrees($F); radians($F); fma($F, $F, $F); \
    mix($F, $F, $F); smoothstep($F, $F, $F); length($V); distance($V, $V); normalize($V).z; \
    refract($V, $V, $F).x";

struct Generator(u64);

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        let choices: Vec<_> = choices.split("; ").collect();
        choices[self.below(choices.len())]
    }

    /// Each literal in it is wrapped in `LEAF_x(…)`.
    fn expression(&mut self, ty: char, depth: usize) -> String {
        let literals = match ty {
            _ if depth > 0 => None,
            'I' => Some("0; 1; -1; 7; -13; 300; 65537; -2147483647; 2147483647"),
            'U' => Some("0; 1; 5; 31; 255; 0x1234abcd; 0x80000000; 0xffffffff"),
            'F' => Some("0; 1; -1; 0.25; 0.5; -1.5; 2.5; 3; -4.75; 6.125"),
            'B' => Some("true; false"),
            _ => None,
        };
        if let Some(literals) = literals {
            return format!("LEAF_{ty}({})", self.pick(literals));
        }
        let forms = FORMS.iter().find(|(of, _)| *of == ty).unwrap().1;
        let form = if depth > 0 { self.pick(forms) } else { forms.split("; ").next().unwrap() };
        self.fill(form, depth.saturating_sub(1))
    }

    fn fill(&mut self, form: &str, depth: usize) -> String {
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let depth = self.below(depth + 1);
            text += &self.expression(piece.chars().next().unwrap(), depth);
            text += &piece[1..];
        }
        format!("({text})")
    }
}

const TYPES: [(char, &str); 4] = [('I', "i32"), ('U', "u32"), ('F', "f32"), ('B', "bool")];

fn constant(expression: &str) -> String {
    TYPES
        .iter()
        .fold(expression.into(), |text, (ty, name)| text.replace(&format!("LEAF_{ty}"), name))
}

#[test]
fn constants_agree_with_the_same_expressions_at_run_time() {
    let (mut generator, mut cases) = (Generator(1), Vec::new());
    let exact =
        FORMS[..4].iter().flat_map(|&(ty, forms)| forms.split("; ").map(move |it| (ty, it)));
    for (ty, form) in exact.chain(INEXACT.split("; ").map(|form| ('F', form))) {
        let is_valid = |expression: &String| {
            let source = format!("const a = {};", constant(expression));
            shaderlens_compiler::read(&source, &ReadOptions::default(), None).lowered.is_some()
        };
        let before = cases.len();
        let valid = (0..200).map(|_| generator.fill(form, 2)).filter(is_valid);
        cases.extend(valid.take(4).map(|expression| (ty, expression)));
        assert_eq!(cases.len(), before + 4, "`{form}` is always refused");
    }
    let mut source = format!(
        "@group(0) @binding(0) var<storage, read_write> o: array<vec2u, {}>;\n",
        cases.len()
    );
    for (ty, name) in TYPES {
        source += &format!("fn LEAF_{ty}(x: {name}) -> {name} {{ return x; }}\n");
    }
    source += "@compute @workgroup_size(1) fn main() {\n";
    for (index, (ty, expression)) in cases.iter().enumerate() {
        let bits = if *ty == 'F' { "bitcast<u32>" } else { "u32" };
        source +=
            &format!("o[{index}] = vec2({bits}{}, {bits}{expression});\n", constant(expression));
    }
    let results = words(&Shader::new("a.wgsl", &(source + "}")).output("cpu", "o"));
    for ((ty, expression), &[early, late]) in cases.iter().zip(results.as_chunks().0) {
        let (a, b) = (f32::from_bits(early), f32::from_bits(late));
        let agree = early == late || *ty == 'F' && (a - b).abs() <= 1e-5 * a.abs().max(1.0);
        assert!(agree, "{}: {early:#x} or {late:#x}", constant(expression));
    }
}

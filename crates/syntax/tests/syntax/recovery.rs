use crate::{messages, parse, show, tree};
use shaderlens_model::Language::{Glsl, Hlsl, Slang};

#[test]
fn each_fault_is_reported_once_and_the_rest_is_kept() {
    let text = "void f() {\n int a = g(1;\n a = * 2;\n if (a +) { x; }\n a++;\n}\nint b[;\nint c;";
    assert_eq!(
        messages(Hlsl, text),
        [
            "2: expected `)`, found `;`",
            "3: expected an expression, found `*`",
            "4: expected an expression, found `)`",
            "7: expected an expression, found `;`",
        ]
    );
    assert_eq!(
        show::declarations(&parse(Hlsl, text).module.declarations),
        "fn f(){a: int = error; error; error; (++a)}; c: int"
    );
}

#[test]
fn a_missing_semicolon_is_on_the_line_that_each_compiler_names() {
    let text = "void f() {\n int a = 1\n a++;\n}";
    assert_eq!(messages(Hlsl, text), ["2: expected `;` after `1`"]);
    assert_eq!(messages(Glsl, text), ["3: expected `;`, found `a`"]);
    assert_eq!(messages(Hlsl, "struct S {}\nfloat4 f();"), ["1: expected `;` after `}`"]);
}

#[test]
fn characters_from_web_pages_are_named() {
    assert_eq!(
        messages(
            Hlsl,
            "int\u{a0}a; // \u{a0} is fine here\nint b = \u{2212}1;\nint c = \u{201c}1;"
        ),
        [
            "1: unexpected non-breaking space (U+00A0); replace it with an ordinary space",
            "2: unexpected typographic dash (U+2212); replace it with `-`",
            "3: unexpected curly quote (U+201C); replace it with `\"`",
        ]
    );
    assert_eq!(tree(Slang, "\u{feff}int π;\r\n"), "π: int");
    assert_eq!(messages(Glsl, "int π;"), ["1: unexpected character `π` (U+03C0)"]);
}

#[test]
fn statements_of_slang_that_cannot_be_compiled_are_named() {
    assert_eq!(
        messages(
            Slang,
            "void f() {\n $for (i in Range(2)) { a; }\n __target_switch { case hlsl: b; }\n}"
        ),
        ["2: `$for` is not supported", "3: `__target_switch` is not supported"]
    );
}

const SAMPLE: &str = r#"#version 450
#define F(a, ...) a ## 1 #a "é\
" __VA_ARGS__
#if defined(F) && 'x' > 0x1p2
#line 3 "n"
#else
template <typename T> struct S : B { T x : 3; T operator[](int i) const { return (T)-i; } };
#endif
interface I<let N : int> where N == 1 { associatedtype A; property p : A { get; } __init(); }
layout(std430) buffer B { int x[]; } b[2]; enum class E : uint { A = 1 }; R"t(é)t" /* é */
[a(1)] func f<each T>(x: functype(int) -> T) throws E { for (let i = F(x, 1);;) switch (i) {
  case 1: do { defer g<int[2]>(() => try h(), sizeof(S)); } catch { break; } } }
"#;

#[test]
fn cut_and_spliced_text_never_panics() {
    let cuts: Vec<usize> = SAMPLE.char_indices().map(|(at, _)| at).collect();
    for (index, &cut) in cuts.iter().enumerate() {
        let resume = cuts[index * 7919 % cuts.len()];
        for text in [&SAMPLE[..cut], &format!("{}{}", &SAMPLE[..cut], &SAMPLE[resume..])] {
            for language in [Hlsl, Slang, Glsl] {
                for span in parse(language, text).diagnostics.iter().filter_map(|d| d.span) {
                    assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}");
                }
            }
        }
    }
}

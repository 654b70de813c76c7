use crate::{messages, parse, show, tree};
use shaderlens_model::Language::{Glsl, Hlsl};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_syntax::{IncludedFile, Includes, Options, Parsed, ast};

#[track_caller]
fn check(definitions: &str, text: &str, expected: &str) {
    assert_eq!(
        tree(Hlsl, &format!("{definitions}\nint v = {text};")),
        format!("v: int = {expected}")
    );
}

#[test]
fn macros_expand_as_in_c() {
    check("#define F(x) (x * G)\n#define G 2", "F(F(1))", "((1 * 2) * 2)");
    check("#define A A + B\n#define B A", "A", "(A + A)");
    check("#define F(x) x", "F + F(F)(1)", "(F + F(1))");
    check("#define f(a) a * g\n#define g(a) f(a)", "f(2)(9)", "((2 * 9) * g)");
    check("#define ONE \\\r\n 1", "O\\\nNE", "1");
    check("", "{__LINE__, __COUNTER__, __COUNTER__}", "{2, 0, 1}");
    check("#define TWO \\ \t\n 2", "TWO", "2");
    check("#line 40", "__LINE__", "40");
}

#[test]
fn tokens_paste_and_turn_into_strings() {
    let cat = "#define CAT(a, b, c) a ## b ## c\n#define N 3\n#define LATE(a, b) CAT(a, , b)";
    check(
        cat,
        "{CAT(x, N, 1), LATE(float, N), CAT(, , 4), 1 CAT(<, <, ) 2}",
        "{xN1, float3, 4, (1 << 2)}",
    );
    check("#define S(x) #x", r#"S(a  +  "b\n")"#, r#""a + \"b\\n\"""#);
    check("#define F(a, ...) f(a, ## __VA_ARGS__)", "F(1) + F(1, 2, 3)", "(f(1) + f(1, 2, 3))");
}

#[test]
fn conditions_choose_text() {
    let holds = |condition: &str| {
        tree(Hlsl, &format!("#define D 2\n#if {condition}\nint y;\n#else\nint n;\n#endif"))
            == "y: int"
    };
    assert!(holds("defined D && defined(D) && !defined(E) && D * 2 == 4 && UNKNOWN == 0"));
    assert!(holds("-1 > 0u && -7 / 2 == -3 && (1 ? 5 : 1 / 0) == 5 && (1 || 1 / 0)"));
    assert!(!holds("1 << 2 & 3"));
    let nested = "#if 0\n#if 1\n#error no\n#else\n' @\n#endif\n#elif 1\nint a;\n#elif 1 / 0\n#else\nint b;\n#endif";
    assert_eq!(tree(Hlsl, nested), "a: int");
}

#[test]
fn faulty_directives_are_reported() {
    assert_eq!(
        messages(
            Hlsl,
            "#endif\n#if 1 +\n#endif\n#define F(a, a)\n#warn\n#error stop here\n#ifdef X"
        ),
        [
            "1: `#endif` has no `#if` before it",
            "2: expected a value before the end of this condition",
            "4: macro parameter `a` appears twice",
            "5: unknown preprocessor directive `#warn`",
            "6: #error stop here",
            "7: this conditional has no `#endif`",
        ]
    );
}

#[test]
fn glsl_has_versions_and_extensions() {
    let text = "#version 310 es\n#if GL_ES && __VERSION__ == 310 && GL_ARM_tensors\nint a;\n#endif";
    assert_eq!(tree(Glsl, text), "a: int");
    assert_eq!(
        messages(Glsl, "#extension GL_NV_mesh_shader : require\n#version 450"),
        [
            "1: the extension `GL_NV_mesh_shader` is not supported",
            "2: `#version` must come before everything but comments",
        ]
    );
}

#[test]
fn errors_are_traced_through_macros() {
    let text = "#define INNER 1 +\n#define OUTER (INNER)\nint a = OUTER;";
    let [error] = &parse(Hlsl, text).diagnostics[..] else { panic!("expected one error") };
    assert_eq!(error.span.unwrap().start as usize, text.rfind("OUTER").unwrap());
    let notes: Vec<_> = error.notes.iter().map(|note| &text[note.span.unwrap().range()]).collect();
    assert_eq!(notes, ["OUTER", "INNER"]);
}

struct Files(&'static [(&'static str, &'static str)]);

impl Includes for Files {
    fn read(&self, path: &str, _: Option<&str>) -> Result<IncludedFile, String> {
        let (name, text) = self.0.iter().find(|file| file.0 == path).ok_or("no such file")?;
        Ok(IncludedFile { name: name.to_string(), text: text.to_string() })
    }
}

fn include(text: &str, files: &Files) -> Parsed {
    let defines = [("TWICE(x)".to_owned(), "x * 2".to_owned())];
    let options =
        Options { language: Hlsl, defines: &defines, includes: Some(files), ..Options::default() };
    shaderlens_syntax::parse(text, &options)
}

#[test]
fn includes_are_read_and_traced() {
    let files =
        Files(&[("a.h", "#pragma once\n#include <b/c.h>"), ("b/c.h", "\n  int c = TWICE(3);")]);
    let parsed = include("\n#include \"a.h\"\n#include \"a.h\"", &files);
    assert_eq!(show::declarations(&parsed.module.declarations), "c: int = (3 * 2)");
    let ast::DeclKind::Variable(variable) = &parsed.module.declarations[0].kind else { panic!() };
    let traced = parsed.sources.trace(Diagnostic::error("", variable.name.span));
    let place = traced.included.unwrap();
    assert_eq!(
        (traced.span, &*place.file, place.line, place.column),
        (Some(Span::new(1, 15)), "b/c.h", 2, 7)
    );
}

#[test]
fn includes_that_cannot_be_read_stop_the_compile() {
    let looping = include("#include \"a\"", &Files(&[("a", "#include \"a\"")]));
    assert_eq!(looping.diagnostics[0].message, "`#include` nests more than 64 deep");
    let [message] = &messages(Hlsl, "#include \"a.h\"\nnot code")[..] else {
        panic!("expected one")
    };
    assert!(message.starts_with("1: cannot include `a.h`"), "{message}");
}

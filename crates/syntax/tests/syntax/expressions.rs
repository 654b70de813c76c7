use crate::{messages, tree};
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};

#[track_caller]
fn check(language: Language, text: &str, expected: &str) {
    let shown = tree(language, &format!("struct S {{ int f; }}; int a; int v = {text};"));
    assert_eq!(shown.split_once("v: int = ").unwrap().1, expected);
}

#[test]
fn operators_bind_as_in_c() {
    check(Hlsl, "1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)");
    check(Hlsl, "a | b & c == d << 1 >= e", "(a | (b & (c == ((d << 1) >= e))))");
    check(Hlsl, "a >>= b = c >> 2", "(a >>= (b = (c >> 2)))");
    check(Hlsl, "a ? b : c ? d : e = 1", "(a ? b : (c ? d : (e = 1)))");
    check(Glsl, "a || b ^^ c && d", "(a || (b ^^ (c && d)))");
}

#[test]
fn casts_are_told_from_brackets() {
    check(Hlsl, "(float3)-a", "((-a) to float3)");
    check(Hlsl, "(S)+a", "((+a) to S)");
    check(Hlsl, "(a)-1", "(a - 1)");
    check(Hlsl, "(S::n)-1", "(S::n - 1)");
    check(Hlsl, "(S[2][3])0", "(0 to [[S; 3]; 2])");
    check(Hlsl, "(unsigned int)a.x", "(a.x to uint)");
    check(Slang, "(a) is S", "(a is S)");
    assert!(tree(Hlsl, "struct T {}; void f(int T) { (T)-1; }").ends_with("{(T - 1)}"));
}

#[test]
fn generic_arguments_are_told_from_comparisons() {
    check(Hlsl, "b.Load<vector<half, 2>>(0)", "b.Load‹vector‹half, 2››(0)");
    check(Hlsl, "f(a < b, c > (d))", "f((a < b), (c > d))");
    check(Hlsl, "f(p.x < 1, q > (2))", "f((p.x < 1), (q > 2))");
    check(Slang, "G<N + 1, (2 > 1)>.get()", "G‹(N + 1), (2 > 1)›.get()");
}

#[test]
fn literals_have_their_values() {
    check(Hlsl, "{0x1Fu, 017, 0b101, 'a', 1., .5e1f, 2h}", "{31u, 15, 5, 97, 1.0, 5.0, 2.0}");
    check(Hlsl, "{0x1.8p-1f, 1.#INF, 0xe+1}", "{0.75, inf, (14 + 1)}");
    check(Slang, r#"R"x(a)"\n)x""#, r#""a)\"\\n""#);
    check(Slang, "{1.xx, 1..x, 1.f.r}", "{1.xx, 1.0.x, 1.0.r}");
    check(Hlsl, r#""a\n" "\x41\101""#, r#""a\nAA""#);
    assert_eq!(
        messages(Hlsl, "int a = 09;\nint b = 1q;\nint c = 99999999999999999999;"),
        [
            "1: `09` starts with 0 but is not an octal number",
            "2: `1q` is not a valid number",
            "3: `99999999999999999999` does not fit in 64 bits",
        ]
    );
}

#[test]
fn glsl_constructs_arrays_and_slang_has_lambdas() {
    check(Glsl, "float[][2](x, y)[1]", "[[float; 2]; _](x, y)[1]");
    check(Slang, "f((int x) => x + 1, 2)", "f((1 => return (x + 1)), 2)");
    assert_eq!(tree(Slang, "#language 2026\nlet t = (1, 2);"), "t: _ = makeTuple(1, 2)");
}

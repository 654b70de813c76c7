use crate::messages;
use shaderlens_model::Language::Slang;
use shaderlens_model::limits::STACK_BYTES;

/// The first message, from a thread with the stack that the compiler is given.
fn first_message(text: String) -> Option<String> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || messages(Slang, &text).into_iter().next()).unwrap().join().unwrap()
}

fn in_function(parts: [&str; 3], count: usize) -> Option<String> {
    let [before, middle, after] = parts;
    first_message(format!(
        "void f() {{ {}{middle}{}; }}",
        before.repeat(count),
        after.repeat(count)
    ))
}

#[test]
fn long_chains_are_read() {
    for link in ["a + ", "a * b - "] {
        assert_eq!(in_function([link, "c", ""], 1000), None);
        let refusal = in_function([link, "c", ""], 5000).unwrap();
        assert!(refusal.contains("more than 1500"), "{refusal}");
    }
}

#[test]
fn chains_of_conditions_have_limits_of_their_own() {
    assert_eq!(in_function(["if (a) b; else ", "c", ""], 800), None);
    assert!(
        in_function(["if (a) b; else ", "c", ""], 801).unwrap().contains("more than 800 branches")
    );
    assert_eq!(in_function(["a ? b : ", "c", ""], 600), None);
    assert_eq!(
        in_function(["a ? b : ", "c", ""], 601).unwrap(),
        "1: this `?:` chain has more than 600 conditions"
    );
}

#[test]
fn chains_inside_brackets_count_together() {
    let refusal = in_function(["(", "a", &format!("{})", " + a".repeat(100))], 100).unwrap();
    assert!(refusal.contains("more than 1500 operands"), "{refusal}");
}

#[test]
fn deep_nesting_is_refused() {
    let shapes = [
        ["(", "a", ")"],
        ["{", "", "}"],
        ["- ", "a", ""],
        ["a = ", "a", ""],
        ["(int)", "a", ""],
        ["g(", "a", ")"],
        ["if (a) ", "a", ""],
        ["struct S { ", "int a", "; }"],
        ["() => ", "a", ""],
    ];
    for shape in shapes {
        assert_eq!(in_function(shape, 200), None);
        assert_eq!(in_function(shape, 20_000).unwrap(), "1: this nests more than 256 levels deep");
    }
}

#[test]
fn macros_have_limits() {
    let doubling: String = (0..40).map(|i| format!("#define M{i} M{0} M{0}\n", i + 1)).collect();
    assert_eq!(
        first_message(doubling + "M0").unwrap(),
        "41: macros expand to more than 2000000 tokens"
    );
    let long = format!("#define N {}\nint a = f({}1);", "n".repeat(100_000), "N, ".repeat(1000));
    assert_eq!(first_message(long).unwrap(), "2: macros expand to more than 2000000 tokens");
    let nested = format!("#define F(x) x\nint a = {}1{};", "F(".repeat(300), ")".repeat(300));
    assert_eq!(first_message(nested).unwrap(), "2: macro calls nest more than 256 deep");
    let condition = format!("#if {}1\n#endif", "!".repeat(20_000));
    assert_eq!(first_message(condition).unwrap(), "1: this condition nests more than 256 deep");
}

#[test]
fn errors_have_a_limit() {
    let all = messages(Slang, &"int = ;\n".repeat(1000));
    assert_eq!((all.len(), &*all[100]), (101, "101: stopped after 100 errors"));
}

use crate::{accepts, kernel, refuses, said};

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn is_past(limit: &str, source: &str) {
    let said = said(source);
    assert!(said.iter().any(|it| it.contains(&format!("past the limit of {limit}"))), "{said:?}");
}

#[test]
fn nesting_and_chains_have_limits() {
    let blocks = |count| kernel("", &("{".repeat(count) + &"}".repeat(count)));
    accepts(&blocks(126));
    is_past("127", &blocks(127));
    is_past("256", &format!("alias A = {}i32{};", "array<".repeat(300), ", 1>".repeat(300)));
    is_past("1500", &kernel("", &format!("_ = vec2(r){};", ".xy".repeat(2000))));
    is_past("1024", &repeated(1100, |n| format!("fn f{n}() {{ f{}(); }}", (n + 1).min(1100))));
    let overrides = repeated(300, |n| format!("override a{n} = a{} + 1;", n + 1));
    is_past("256", &(overrides + "override a300 = 1;"));
}

#[test]
fn a_long_chain_of_constants_needs_no_stack() {
    let chain = repeated(20_000, |n| format!("const a{n} = a{} + 1;", n + 1));
    accepts(&(chain + "const a20000 = 0; const_assert a0 == 20000;"));
}

#[test]
fn copying_constants_is_limited() {
    let doubling = repeated(24, |n| format!("const a{} = array(a{n}, a{n});", n + 1));
    let source = kernel(&format!("const a0 = 1; {doubling}"), "_ = a24[r];");
    refuses(&source, "a24: checking grows past the limit");
}

/// The limit of work would stop an analysis that joined every variable at every branch.
#[test]
fn many_variables_and_many_branches_do_not_multiply() {
    let variables = repeated(8000, |n| format!("var v{n} = 0;"));
    let branches = repeated(8000, |n| format!("if r > {n} {{ v{n} = 1; break; }}"));
    accepts(&kernel("", &format!("{variables} loop {{ {branches} }} workgroupBarrier();")));
}

#[test]
fn errors_stop_at_a_hundred() {
    assert_eq!(said(&kernel("", &repeated(500, |n| format!("_ = missing{n};")))).len(), 100);
}

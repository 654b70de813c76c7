//! Constant expressions stay as they were written wherever that keeps their values.

use crate::{kernel, read};
use shaderlens_model::Language::Wgsl;
use shaderlens_tree::{Expr, ExprKind, Literal, Op, Program, StmtKind};
use shaderlens_wgsl::Outcome;

fn program(declarations: &str, body: &str) -> Program {
    match read(&kernel(declarations, body)).outcome {
        Outcome::Valid(program) => program,
        other => panic!("{other:?}"),
    }
}

fn show(program: &Program, expr: &Expr) -> String {
    let mut operands = Vec::new();
    expr.for_each_operand(&mut |operand| operands.push(show(program, operand)));
    let head = match &expr.kind {
        ExprKind::Literal(Literal::Int(value)) => return value.to_string(),
        ExprKind::Literal(Literal::Float(value)) => return format!("{:?}", *value as f32),
        ExprKind::Global(id) => return program[*id].name.clone(),
        ExprKind::Binary(op, ..) => format!("{op:?}"),
        ExprKind::Op(Op::Math(function), _) => format!("{function:?}"),
        ExprKind::Index(..) | ExprKind::Member(..) | ExprKind::Swizzle(..) => "part".into(),
        _ => program.types.name(expr.ty, Wgsl),
    };
    format!("{head}({})", operands.join(", "))
}

/// The initial values of the locals, but for the `r` that every kernel has.
fn values(declarations: &str, body: &str) -> Vec<String> {
    let program = program(declarations, body);
    let statements = program[program.entry_points[0].function].body.iter().flatten().skip(1);
    let value = |kind: &StmtKind| match kind {
        StmtKind::Declare(_, Some(value)) => Some(show(&program, value)),
        _ => None,
    };
    statements.filter_map(|statement| value(&statement.kind)).collect()
}

#[test]
fn names_and_operations_are_kept() {
    let declarations =
        "const N = 4; const PI = 3.14159; const UP = vec3f(0, 1, 0); const T = array(1, 2);";
    let body = "const local = 0.5; let a: u32 = N * 2; let b = vec3(1.0); let c = PI / 4.0;
        let d = UP.y * local; let e = f32(N); let f = sqrt(2.0); let g: u32 = T[1];";
    let expected = [
        "Multiply(N, 2)",
        "vec3<f32>(1.0)",
        "Divide(PI, 4.0)",
        "Multiply(part(UP), local)",
        "f32(N)",
        "Sqrt(2.0)",
        "u32(part(T, 1))",
    ];
    assert_eq!(values(declarations, body), expected);
}

#[test]
fn the_value_stands_in_where_the_concrete_type_would_change_it() {
    let declarations =
        "const ONE = 1; const BIG = 1 << 40; const TINY = 1e-10; const MAX = 2147483647i;";
    let body = "let a: f32 = ONE / 2; let b = BIG >> 38; let c = (1.0 + TINY - 1.0) * 1e10;
        let d = MAX + 1; let e: u32 = ONE - 2 + 3; let f = (ONE - 1) >> 40;";
    let shown = values(declarations, body);
    assert_eq!(shown[..2], ["0.0", "4"]);
    assert!(!shown[2].contains("TINY"), "{}", shown[2]);
    assert_eq!(shown[3..], ["-2147483648", "2", "0"]);
}

#[test]
fn a_constant_is_one_global_for_all_its_uses() {
    let declarations = "const N = 4; const M = N * 2; var<workgroup> tile: array<f32, M + 1>;";
    let program = program(
        declarations,
        "let a = lane * N; let b = 1.5f * N; switch r { case N, default {} }",
    );
    let globals = program.globals.iter().map(|global| {
        let expr = global.init.as_ref().or(global.lengths.iter().flatten().next()).unwrap();
        format!("{} {}", global.name, show(&program, expr))
    });
    assert_eq!(globals.collect::<Vec<_>>(), ["tile Add(M, 1)", "N 4", "M Multiply(N, 2)"]);
}

#[test]
fn a_long_chain_of_constants_is_cut_short() {
    let chain: String = (1..5000).map(|n| format!("const c{n} = c{} * 1 + 1;\n", n - 1)).collect();
    let program = program(&format!("const c0 = 0;\n{chain}"), "r = c4999;");
    assert!(program.globals.len() < 100);
}

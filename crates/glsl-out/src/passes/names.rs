//! Renames what would hide one of GLSL's common functions. Their names are too good to reserve: a
//! variable may be called `distance` or `step` wherever that function is not called.

use crate::print::{MATH, math_name};
use rustc_hash::FxHashSet;
use shaderlens_model::options::GlslFlavour;
use shaderlens_tree::{Expr, ExprKind, Op, Program, Type, visit_exprs};

fn is_function(name: &str) -> bool {
    ["texture", "round", "mod"].contains(&name) || MATH.iter().any(|row| row.1 == name)
}

fn note_call<'a>(called: &mut FxHashSet<&'a str>, expr: &'a Expr) {
    let ExprKind::Op(op, _) = &expr.kind else { return };
    called.extend(match op {
        Op::Math(naga::MathFunction::Round) => return called.extend(["round", "roundEven"]),
        Op::Math(function) => math_name(*function, None),
        Op::Defined(definition) => Some(definition.name.as_str()),
        Op::Select => Some("mix"),
        Op::Sample(_) => Some("texture"),
        _ => None,
    });
}

pub fn run(program: &mut Program, flavour: GlslFlavour) {
    let mut anywhere = FxHashSet::default();
    super::visit_all(program, &mut |expr| note_call(&mut anywhere, expr));
    let anywhere: FxHashSet<String> = anywhere.into_iter().map(String::from).collect();
    // ES declares its functions in the same scope as a shader's globals.
    let hides =
        |name: &str| is_function(name) && (flavour == GlslFlavour::Es || anywhere.contains(name));
    let rename = |name: &mut String, must: &dyn Fn(&str) -> bool| {
        if must(name) {
            name.push('_');
        }
    };

    for function in &mut program.functions {
        let mut called = FxHashSet::default();
        let body = function.body.as_deref().unwrap_or_default();
        visit_exprs(body, &mut |expr| note_call(&mut called, expr));
        let hides = |name: &str| called.contains(name) && is_function(name);
        function.locals.iter_mut().for_each(|local| rename(&mut local.name, &hides));
        rename(&mut function.name, &is_function);
    }
    program.types.structs.iter_mut().for_each(|it| rename(&mut it.name, &is_function));
    for global in &mut program.globals {
        rename(&mut global.name, &hides);
        let ty = match program.types[global.ty] {
            Type::Buffer(buffer) => program.types[buffer.contents],
            ty => ty,
        };
        if let (Type::Struct(id), true) = (ty, global.anonymous) {
            program.types[id].members.iter_mut().for_each(|it| rename(&mut it.name, &hides));
        }
    }
}

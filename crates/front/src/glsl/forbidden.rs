//! What the shared parser reads but GLSL forbids, found from the syntax alone.

use super::{require, types};
use crate::check::Checker;
use rustc_hash::FxHashSet;
use shaderlens_model::{Diagnostic, Stage};
use shaderlens_syntax::ast::{self, DeclKind, ExprKind, FloatSuffix, IntWidth, Node};

/// Whether every version keeps this word for itself.
fn is_reserved(name: &str) -> bool {
    const WORDS: [&str; 45] = [
        "active",
        "asm",
        "attribute",
        "cast",
        "centroid",
        "class",
        "common",
        "enum",
        "extern",
        "external",
        "filter",
        "fixed",
        "flat",
        "goto",
        "half",
        "highp",
        "in",
        "inline",
        "inout",
        "input",
        "interface",
        "invariant",
        "long",
        "lowp",
        "mediump",
        "namespace",
        "noinline",
        "out",
        "output",
        "partition",
        "precision",
        "public",
        "short",
        "sizeof",
        "smooth",
        "static",
        "template",
        "this",
        "typedef",
        "uniform",
        "union",
        "unsigned",
        "using",
        "varying",
        "void",
    ];
    WORDS.binary_search(&name).is_ok() || types::is_core(name)
}

pub fn check(cx: &mut Checker, module: &ast::Module) {
    let mut blocks = FxHashSet::default();
    let mut needs_precision = cx.glsl.features.es && cx.glsl.stage.stage == Stage::Fragment;
    for decl in &module.declarations {
        if let DeclKind::Block(block) = &decl.kind {
            let interface = ["uniform", "buffer", "in", "out"].map(|word| decl.modifiers.has(word));
            if !blocks.insert((&block.name.name, interface)) {
                cx.error(
                    format!("there is already a block named `{}`", block.name.name),
                    block.name.span,
                );
            }
        }
        decl.walk(&mut |node| match node {
            Node::Expression(expr) => literal(cx, expr),
            Node::Declaration(inner) | Node::Local(inner) => {
                declaration(cx, inner, matches!(node, Node::Local(_)));
                needs_precision = needs_precision && awaits_precision(cx, inner);
            }
        });
    }
}

fn declaration(cx: &mut Checker, decl: &ast::Decl, is_local: bool) {
    storage(cx, decl);
    match &decl.kind {
        DeclKind::Variable(variable) => {
            name(cx, &variable.name);
            if is_local && variable.name.name.starts_with("gl_") {
                cx.error("names that start with `gl_` are reserved", variable.name.span);
            }
            let ty = variable.ty.as_ref().and_then(element_name);
            if let Some(ty) = ty.filter(|ty| is_local && types::is_opaque(cx, ty)) {
                cx.error(
                    format!("a `{ty}` can only be a uniform or a parameter"),
                    variable.name.span,
                );
            }
        }
        DeclKind::Function(function) => {
            name(cx, &function.name);
            function.params.iter().flat_map(|param| &param.name).for_each(|param| name(cx, param));
            if is_local && function.body.is_some() {
                cx.error("a function cannot be defined inside another", function.name.span);
            }
        }
        DeclKind::Aggregate(aggregate) => {
            name(cx, &aggregate.name);
            let members = aggregate.members.as_deref().unwrap_or_default();
            if members.is_empty() {
                cx.error("a struct must have at least one member", aggregate.name.span);
            }
            members.iter().for_each(|each| member(cx, each, false));
        }
        DeclKind::Block(block) => {
            name(cx, &block.name);
            block.instance.iter().for_each(|instance| name(cx, instance));
            block.members.iter().for_each(|each| member(cx, each, true));
        }
        _ => {}
    }
}

/// A variable or block has at most one storage qualifier, and a function none.
fn storage(cx: &mut Checker, decl: &ast::Decl) {
    const STORAGE: [&str; 9] =
        ["const", "in", "out", "inout", "uniform", "buffer", "shared", "attribute", "varying"];
    let mut given =
        decl.modifiers.keywords.iter().filter(|keyword| STORAGE.contains(&&*keyword.name));
    match (given.next(), given.next()) {
        (Some(first), _) if matches!(decl.kind, DeclKind::Function(_)) => {
            cx.error(format!("the result of a function cannot be `{}`", first.name), first.span);
        }
        (Some(first), Some(second)) => {
            cx.error(
                format!("`{}` cannot be combined with `{}`", second.name, first.name),
                second.span,
            );
        }
        _ => {}
    }
}

fn name(cx: &mut Checker, name: &ast::Ident) {
    let is_newer_keyword = match &*name.name {
        "buffer" | "shared" => cx.glsl.features.meets("430 310es"),
        "sample" | "patch" | "precise" => cx.glsl.features.meets("400 320es"),
        _ => false,
    };
    if is_newer_keyword || is_reserved(&name.name) {
        cx.error(format!("`{}` is a reserved word in GLSL", name.name), name.span);
    }
}

fn member(cx: &mut Checker, decl: &ast::Decl, in_block: bool) {
    let is_allowed = |word: &str| {
        if in_block {
            word != "const"
        } else {
            matches!(word, "highp" | "mediump" | "lowp" | "precise")
        }
    };
    if let Some(keyword) = decl.modifiers.keywords.iter().find(|keyword| !is_allowed(&keyword.name))
    {
        cx.error(format!("this member cannot be `{}`", keyword.name), keyword.span);
    }
    match &decl.kind {
        DeclKind::Function(function) => drop(cx.error("GLSL has no methods", function.name.span)),
        DeclKind::Variable(variable) => {
            if let Some(init) = &variable.init {
                cx.error("a member cannot have an initialiser", init.span);
            }
            if !in_block
                && let Some(ast::Expr { kind: ExprKind::Array { size: None, .. }, .. }) =
                    variable.ty
            {
                cx.error("an array in a struct needs a size", variable.name.span);
            }
        }
        _ => {}
    }
}

fn element_name(mut ty: &ast::TypeExpr) -> Option<&str> {
    while let ExprKind::Array { element: inner, .. } | ExprKind::Generic { base: inner, .. } =
        &ty.kind
    {
        ty = inner;
    }
    ty.as_name()
}

/// In an ES fragment shader, `float` has no precision until it is given one. Reports the first
/// variable that lacks it, and says whether to go on looking.
fn awaits_precision(cx: &mut Checker, decl: &ast::Decl) -> bool {
    let variable = match &decl.kind {
        DeclKind::Precision(ty) => return ty.as_name() != Some("float"),
        DeclKind::Variable(variable) => variable,
        _ => return true,
    };
    let is_float = variable.ty.as_ref().and_then(element_name).is_some_and(types::is_float);
    if !is_float || ["highp", "mediump", "lowp"].iter().any(|word| decl.modifiers.has(word)) {
        return true;
    }
    let message = format!("`{}` has no precision", variable.name.name);
    let note = "an ES fragment shader needs a line such as `precision highp float;`";
    cx.report(Diagnostic::error(message, variable.name.span).with_note(note, None));
    false
}

fn literal(cx: &mut Checker, expr: &ast::Expr) {
    let (requirement, suffix) = match expr.kind {
        ExprKind::Float(_, FloatSuffix::Half, _) => (types::FLOAT16, "hf"),
        ExprKind::Float(_, FloatSuffix::Double, _) => (types::DOUBLE_LITERAL, "lf"),
        ExprKind::Int(int, _) if int.width == IntWidth::Short => (types::INT16, "s"),
        ExprKind::Int(int, _) if int.width == IntWidth::Long => (types::INT64, "l"),
        _ => return,
    };
    require(cx, requirement, &format!("1{suffix}"), expr.span);
}

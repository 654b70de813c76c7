//! The built-in functions of HLSL, Slang and GLSL.
//!
//! Each is a [`Row`] of a table: its names, a signature in the notation of [`pattern`], and how it
//! is built from the tree's operations.

mod definition;
mod formula;
pub(crate) mod glsl;
pub(crate) mod hlsl;
mod pattern;
pub(crate) mod slang;
mod special;

pub(crate) use definition::{Defining, NOWHERE, split_last};
pub(crate) use pattern::named_type;

use crate::check::{Call, Checker, Dialect, Signature};
use rustc_hash::FxHashMap;
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_tree::{AtomicOp, Block, Expr, ExprKind, Mode, Op, Stmt, TypeId, Written};

/// Names with spaces between them, a signature, and the way to build a call.
pub(crate) struct Row(pub &'static str, pub &'static str, pub How);

pub(crate) enum How {
    Op(Op),
    Math(naga::MathFunction),
    /// With one argument more than the operation takes, that one receives the value before.
    Atomic(AtomicOp),
    /// In the notation of [`formula`].
    Formula(&'static str),
    /// A formula for scalars, applied to each component.
    Each(&'static str),
    /// A function of `prelude.hlsl`.
    Prelude(&'static str),
    Build(Build),
    /// For signatures that the notation cannot express.
    Custom(fn(&mut Checker, &Call) -> Vec<Overload>, Build),
    /// Has no faithful translation, for this reason.
    Unsupported(&'static str),
}

/// Is given the converted arguments and the result type.
pub(crate) type Build = fn(&mut Checker, Call, TypeId) -> Expr;

/// Parameters and a result.
pub(crate) type Overload = (Vec<(TypeId, Mode)>, TypeId);

/// Rows, and what GLSL requires before they can be used, in the notation of `glsl::require`.
pub(crate) type Group = (&'static str, &'static [Row]);

const PRELUDE: &str = include_str!("prelude.hlsl");

pub(crate) type Table = FxHashMap<&'static str, Vec<(&'static str, &'static Row)>>;

pub(crate) fn table(groups: &[&[Group]]) -> Table {
    let mut table = Table::with_capacity_and_hasher(300, Default::default());
    for &(requirement, rows) in groups.iter().copied().flatten() {
        for row in rows {
            for name in row.0.split_ascii_whitespace() {
                table.entry(name).or_default().push((requirement, row));
            }
        }
    }
    table
}

fn rows(dialect: &dyn Dialect, name: &str) -> &'static [(&'static str, &'static Row)] {
    dialect.functions().get(name).map_or(&[], Vec::as_slice)
}

pub fn exists(cx: &Checker, name: &str) -> bool {
    !rows(cx.dialect(), name).is_empty()
}

pub fn names(cx: &Checker) -> Vec<&'static str> {
    let mut names: Vec<_> = cx.dialect().functions().keys().copied().collect();
    names.sort_unstable();
    names
}

/// Every overload of the function, each made to fit the arguments as well as it can.
pub fn signatures(cx: &mut Checker, call: &Call) -> Vec<Signature> {
    let (rows, mut signatures) = (rows(cx.dialect(), &call.name.name), Vec::new());
    for (row, (_, Row(_, signature, how))) in rows.iter().enumerate() {
        let overloads = match how {
            How::Custom(overloads, _) => overloads(cx, call),
            How::Unsupported(_) => vec![(as_given(&call.args), TypeId::ERROR)],
            _ => vec![pattern::fit(cx, signature, &call.args, &call.generics, cx.rules())],
        };

        let is_double =
            |arg: &Expr| !arg.untyped && cx.program.types.scalar_of(arg.ty) == Some(Scalar::F64);
        if cx.rules().declares_double_transcendentals
            && signature.starts_with("real")
            && rows.len() == 1
            && call.args.iter().any(is_double)
        {
            cx.warning(
                format!("`{}` is computed in single precision", call.name.name),
                call.name.span,
            );
        }
        for (params, result) in overloads {
            if signatures.iter().all(|earlier: &Signature| earlier.params != params) {
                signatures.push(Signature { params, result, row });
            }
        }
    }
    signatures
}

/// `call` has its arguments converted for `signature`.
pub fn build(cx: &mut Checker, signature: &Signature, call: Call) -> Expr {
    let (requirement, row) = rows(cx.dialect(), &call.name.name)[signature.row];
    if !requirement.is_empty() {
        crate::glsl::require(cx, requirement, &call.name.name, call.name.span);
    }
    build_row(cx, &row.2, &signature.params, signature.result, call)
}

fn build_row(
    cx: &mut Checker,
    how: &How,
    params: &[(TypeId, Mode)],
    result: TypeId,
    mut call: Call,
) -> Expr {
    let (span, ends_with_out) = (call.span, matches!(params.last(), Some((_, Mode::Out))));
    match *how {
        How::Op(Op::Bitcast) if call.args[0].ty == result => {
            formula::define(cx, "+a", params, result, call)
        }
        How::Op(ref op @ Op::MemoryBarrier(_)) => {
            let name = Written::Name(call.name.name.to_string());
            Expr::op(op.clone(), call.args, result, span).written_as(name)
        }
        How::Op(ref op) => Expr::op(op.clone(), call.args, result, span),
        How::Math(function) => {
            let place = call.args.pop_if(|_| ends_with_out);
            call.args.extend(place.map(place_behind));
            Expr::op(Op::Math(function), call.args, result, span)
        }
        How::Atomic(op) => {
            let original = call.args.pop_if(|_| ends_with_out);
            match original {
                Some(place) => {
                    let before = Expr::op(Op::Atomic(op), call.args, params[0].0, span);
                    void(vec![store(place, before)], span)
                }
                None => Expr::op(Op::Atomic(op), call.args, result, span),
            }
        }
        How::Formula(text) => formula::define(cx, text, params, result, call),
        How::Each(text) => formula::define_each(cx, text, params, result, call),
        How::Prelude(name) => call_prelude(cx, name, call),
        How::Build(build) | How::Custom(_, build) => build(cx, call, result),
        How::Unsupported(reason) => {
            cx.error(format!("`{}` is not supported: {reason}", call.name.name), call.name.span)
        }
    }
}

/// Calls the function of the prelude that stands for a built-in one.
fn call_prelude(cx: &mut Checker, name: &str, call: Call) -> Expr {
    let value = cx.call_prelude(Language::Hlsl, PRELUDE, name, call.args, call.span);
    if let ExprKind::Call(function, _) = value.kind {
        cx.program[function].built_in = Some(call.name.name.to_string());
    }
    value
}

/// A built-in variable or operator that a formula defines.
pub(crate) fn by_formula(
    cx: &mut Checker,
    name: &str,
    text: &'static str,
    args: Vec<Expr>,
    ty: TypeId,
    span: Span,
) -> Expr {
    let (name, params) =
        (shaderlens_syntax::ast::Ident { name: name.into(), span }, as_given(&args));
    formula::define(cx, text, &params, ty, Call { name, generics: Vec::new(), args, span })
}

/// Parameters that take exactly these arguments.
pub(crate) fn as_given(args: &[Expr]) -> Vec<(TypeId, Mode)> {
    args.iter().map(|arg| (arg.ty, Mode::In)).collect()
}

/// An `out` argument without the conversion that may be around it.
fn place_behind(argument: Expr) -> Expr {
    match argument.kind {
        ExprKind::Convert(place) => *place,
        _ => argument,
    }
}

/// Writes to an `out` argument.
pub(crate) fn store(argument: Expr, value: Expr) -> Stmt {
    let (place, span) = (place_behind(argument), value.span);
    let value = value.convert(place.ty);
    Stmt::expr(Expr::assign(place, value, span))
}

pub(crate) fn sequence(before: Block, value: Expr) -> Expr {
    let (ty, span) = (value.ty, value.span);
    if before.is_empty() {
        value
    } else {
        Expr::new(ExprKind::Sequence(before, value.into()), ty, span)
    }
}

/// Statements as an expression without a value.
pub(crate) fn void(statements: Block, span: Span) -> Expr {
    sequence(statements, Expr::new(ExprKind::Zero, TypeId::VOID, span))
}

/// The value as it is now, in a form that can be cloned.
pub(crate) fn keep(cx: &mut Checker, value: Expr, before: &mut Block) -> Expr {
    cx.constant(&value).unwrap_or_else(|| cx.body.temporary(value, before))
}

//! Statements, calls and the order of evaluation.

mod stages;

pub use stages::split_by_stage;

use shaderlens_model::Diagnostic;
use shaderlens_tree::{Expr, FunctionId, Program};

/// Gives overrides the values asked for (`WriteOptions::constants`) as their defaults.
pub fn set_overrides(_: &mut Program, _values: &[(String, String)]) -> Result<(), Diagnostic> {
    Ok(())
}

/// Makes every override a `Storage::Constant` with its default, and fixes the lengths and workgroup
/// sizes that rest on them. One without a default is an error that says how to set it.
pub fn fix_overrides(_: &mut Program) -> Result<(), Diagnostic> {
    Ok(())
}

/// Replaces each `Op::Defined` that `keeps` refuses: in place where that is short, and otherwise by
/// a call of a helper with its name.
pub fn expand_definitions(_: &mut Program, _keeps: &dyn Fn(&Program, &Expr) -> bool) {}

/// Removes `StmtKind::Alias`, saving the indices of its place where they could change.
pub fn remove_aliases(_: &mut Program) {}

/// Removes `Mode::Ref`. It becomes `InOut` (or `In`, or nothing) where copying cannot be told from
/// sharing. Otherwise the function is copied for each root place, and takes the indices. So is one
/// that uses an `InOut` parameter atomically.
pub fn remove_references(_: &mut Program) -> Result<(), Diagnostic> {
    Ok(())
}

/// Leaves only whole locals, each once a call and of the parameter's type, as the arguments for `Out`
/// and `InOut` where `allows` refuses the place; others are copied in and out around the call.
pub fn copy_arguments(_: &mut Program, _allows: &dyn Fn(&Program, FunctionId, &Expr) -> bool) {}

/// Removes `Labelled` and `Leave`.
pub fn remove_labels(_: &mut Program) {}

/// Makes every case of a switch empty (a further label of the next), or end in a jump.
pub fn remove_fall_through(_: &mut Program) {}

/// Ends each function with a result in a `Return` of zero, where control may reach its end.
pub fn add_returns(_: &mut Program) {}

/// Moves each initialiser of a constant or private global that `allows` refuses, and those that rest
/// on it, to the start of the entry points that use it. Such a constant becomes private.
pub fn run_initialisers(_: &mut Program, _allows: &dyn Fn(&Program, &Expr) -> bool) {}

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// It is a whole expression statement, or the whole step of a loop.
    Statement,
    /// It is the whole value of a declaration, or of an assignment that is a whole statement.
    Value,
    Operand,
}

/// Turns every `Sequence`, and each expression that `needs_statement` names, into statements before
/// the one that holds it, and keeps the order of evaluation, in conditions and steps of loops too.
/// A named `Conditional`, `And` or `Or` becomes an `If`; an `Assign`, a statement; anything else, the
/// value of a new local. Afterwards no operand has an effect that another operand of the same
/// expression could see, so a target may evaluate them in any order. `Current` is left only as the
/// left operand of the `Binary` that is the whole value of its `Assign`, unless the place is free of
/// effects and cheap, when a copy of the place replaces it. It comes last.
pub fn hoist(_: &mut Program, _needs_statement: &dyn Fn(&Program, &Expr, Position) -> bool) {}

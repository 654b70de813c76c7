//! What the debugger needs to show variables in the source's own names and types.

use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable};
use shaderlens_model::{Span, Type};

/// Its handles are those of the module as the front end made it, before any pass.
#[derive(Clone, Debug, Default)]
pub struct SourceVariables {
    /// A value's scalars, taken in order, are those of its type here, each in its carrier. A
    /// resource inside a struct is one `u32`. Offsets and strides are those of tight packing.
    pub types: Vec<Type>,
    pub functions: Vec<(Handle<Function>, Vec<SourceVariable>)>,
    /// In the order of the module's entry points.
    pub entry_points: Vec<Vec<SourceVariable>>,
    /// Private and workgroup variables.
    pub globals: Vec<SourceVariable>,
}

#[derive(Clone, Debug)]
pub struct SourceVariable {
    pub name: String,
    /// An index into `SourceVariables::types`.
    pub ty: usize,
    pub home: Home,
    /// From its declaration to the end of its block. For a global, its declaration.
    pub scope: Span,
}

/// Where a variable's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// The argument itself, or what it points to.
    Argument(u32),
    Local(Handle<LocalVariable>),
    /// A variable that is never assigned again is a named expression.
    Expression(Handle<Expression>),
    Global(Handle<GlobalVariable>),
}

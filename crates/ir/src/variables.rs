//! What the debugger needs to show variables in the source's own names and types.

#[derive(Clone, Debug, Default)]
pub struct SourceVariables {}

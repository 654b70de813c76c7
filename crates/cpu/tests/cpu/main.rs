//! The engine, the checks and the debugger, on WGSL.

mod checks;
mod debugger;
mod execution;
mod includes;
mod support;

//! What is particular to GLSL.

use crate::builtins::Group;
use crate::check::{Call, Checker, Dialect};
use crate::tree::{Expr, Op, TypeId};
use naga::Barrier;
use shaderlens_model::Span;

pub struct Glsl;

#[derive(Default)]
pub struct State {}

impl Dialect for Glsl {}

pub(crate) const FUNCTIONS: &[Group] = &[];

pub(crate) fn require(_cx: &mut Checker, _requirement: &str, _what: &str, _span: Span) {}

pub(crate) fn barrier(_: &mut Checker, call: Call, result: TypeId) -> Expr {
    Expr::op(Op::ControlBarrier(Barrier::WORK_GROUP), Vec::new(), result, call.span)
}

pub(crate) fn memory_barrier(_: &mut Checker, call: Call, result: TypeId) -> Expr {
    Expr::op(Op::MemoryBarrier(Barrier::WORK_GROUP), Vec::new(), result, call.span)
}

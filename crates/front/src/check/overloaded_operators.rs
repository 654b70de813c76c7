//! Finds the functions and methods that give operators a meaning on other types.

use super::Checker;
use super::meaning::Overloads;
use super::scope::{Entity, Ranked, Want, merge};
use crate::slang::intrinsics;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{Ident, UnaryOp};
use shaderlens_tree::Expr;

impl Checker {
    pub(super) fn may_be_overloaded(&self, operands: &[Expr]) -> bool {
        let is_declared = |operand: &Expr| self.structs.is_declared(operand.ty);
        self.rules().has_methods
            && (operands.iter().any(is_declared)
                || self.rules().overloads_any_operator && !self.overloaded_operators.is_empty())
    }

    /// Calls an overload of an operator, or gives the operands back.
    pub(super) fn overloaded(
        &mut self,
        name: &str,
        mut operands: Vec<Expr>,
        op_span: Span,
        span: Span,
    ) -> Result<Expr, Vec<Expr>> {
        let is_user_defined = self.overloaded_operators.contains(name);
        let is_built_in =
            operands.iter().all(|operand| self.program.types.scalar_of(operand.ty).is_some());
        if !is_user_defined && (is_built_in || !self.rules().overloads_any_operator) {
            return Err(operands);
        }
        // Where the language has the operator, an overload must fit exactly.
        let fits = |cost: Option<u32>| cost.is_some_and(|cost| cost == 0 || !is_built_in);
        let name = Ident { name: name.into(), span: op_span };
        if let Some(Entity::Callables(found)) =
            self.find_member(operands[0].ty, &name.name, Want::Anything)
        {
            let mut overloads = Overloads::new(name.clone(), found, None);
            let is_static =
                |ranked: &Ranked| self.functions[ranked.callable].modifiers.has("static");
            let (statics, methods) =
                overloads.candidates.iter().partition(|ranked| is_static(ranked));
            overloads.candidates = methods;
            if fits(self.best_cost(&overloads, &operands[1..], span)) {
                overloads.receiver = Some(operands.remove(0));
                return Ok(self.call_overloads(overloads, operands, span));
            }
            overloads.candidates = statics;
            if fits(self.best_cost(&overloads, &operands, span)) {
                return Ok(self.call_overloads(overloads, operands, span));
            }
        }
        let mut found = self.free_functions(&name.name, &operands);
        found.retain(|ranked| {
            !is_built_in || !self.scopes[self.functions[ranked.callable].scope].setting.prelude
        });
        let overloads = Overloads::new(name, found, None);
        if fits(self.best_cost(&overloads, &operands, span)) {
            return Ok(self.call_overloads(overloads, operands, span));
        }
        Err(operands)
    }

    /// The operators that are not members: those in scope, and those beside the operands' types.
    fn free_functions(&mut self, name: &str, operands: &[Expr]) -> Vec<Ranked> {
        let homes = operands
            .iter()
            .filter_map(|operand| self.structs.get(operand.ty).map(|info| info.scope));
        let starts: Vec<_> = std::iter::once(self.scopes.current).chain(homes).collect();
        let mut found = None;
        for start in starts {
            let mut next = Some(start);
            while let Some(scope) = next {
                let (owner, prelude) =
                    (self.scopes[scope].owner, self.scopes[scope].setting.prelude);
                next = self.scopes[scope].parent;
                let more =
                    if owner.is_none() { self.find_in(scope, name, Want::Anything) } else { None };
                merge(&mut found, more, u32::from(prelude));
            }
        }
        if let Some(Entity::Callables(found)) = found { found } else { Vec::new() }
    }

    pub(super) fn overloaded_unary(
        &mut self,
        op: UnaryOp,
        operands: Vec<Expr>,
        span: Span,
    ) -> Result<Expr, Vec<Expr>> {
        if let Some(result) = intrinsics::atomic_increment(self, op, &operands[0], span) {
            return Ok(result);
        }
        let name = format!("operator{}", op.symbol());
        let mut operands = operands;

        if matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement)
            && self.rules().marks_postfix_operators
        {
            operands.push(Expr::int(0, span));
        }
        self.overloaded(&name, operands, span, span)
    }
}

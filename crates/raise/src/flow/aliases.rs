//! Writes out the place that each alias stands for.

use super::control::{Locals, note_local};
use super::effects::{Analysis, Effects};
use super::saving::{Pin, placed};
use crate::{Builder, rewrite_functions};
use rustc_hash::FxHashMap;
use shaderlens_tree::{Block, Expr, ExprKind, LocalId, Program, StmtKind};

/// Removes `StmtKind::Alias`, saving the indices of its place where they could change.
pub fn remove_aliases(program: &mut Program) {
    let mut analysis = Analysis::of(program);
    rewrite_functions(program, &mut |builder, body| {
        analysis.enter(builder.program, builder.function, body);
        let mut pass = Aliases { analysis: &analysis, places: FxHashMap::default() };
        pass.block(builder, body, &[]);
    });
}

struct Aliases<'a> {
    analysis: &'a Analysis,
    places: FxHashMap<LocalId, Expr>,
}

impl Aliases<'_> {
    /// `after` is what follows the block and can still see its locals.
    fn block(&mut self, builder: &mut Builder, block: &mut Block, after: &[&Expr]) {
        let mut ahead = self.effects_ahead(builder.program, block, after);
        for mut stmt in std::mem::take(block) {
            let later = ahead.pop().unwrap_or(Effects::ANY);
            if let StmtKind::Loop { condition, body, step, .. } = &mut stmt.kind {
                let tail: Vec<_> = step.iter().chain(&*condition).collect();
                self.block(builder, body, &tail);
                if let Some(Expr { kind: ExprKind::Sequence(continuing, last), .. }) = step {
                    let tail: Vec<_> = condition.iter().chain([&**last]).collect();
                    self.block(builder, continuing, &tail);
                }
                step.iter_mut().chain(condition).for_each(|expr| self.expr(builder, expr));
            } else {
                stmt.for_each_expr_mut(&mut |expr| self.expr(builder, expr));
                stmt.for_each_block_mut(&mut |inner| self.block(builder, inner, &[]));
            }
            let StmtKind::Alias(local, mut place) = stmt.kind else {
                block.push(stmt);
                continue;
            };
            let alias = &builder.program[builder.function][local].name;
            let name = if alias.is_empty() { "index".into() } else { format!("{alias}_index") };
            let pin = Pin { name: &name, ..Pin::new(self.analysis, later, true) };
            pin.place(builder, block, &mut place);
            self.places.insert(local, place);
        }
    }

    /// For each statement, from the last: what happens after it while its aliases can be used.
    fn effects_ahead(&self, program: &Program, block: &Block, after: &[&Expr]) -> Vec<Effects> {
        let aliases: Vec<_> = block
            .iter()
            .filter_map(
                |stmt| if let StmtKind::Alias(local, _) = stmt.kind { Some(local) } else { None },
            )
            .collect();
        if aliases.is_empty() {
            return Vec::new();
        }
        let (mut named, mut later) = (Locals::default(), Effects::default());
        after.iter().for_each(|expr| expr.visit(&mut |part| note_local(part, &mut named)));
        if aliases.iter().any(|alias| named.contains(alias)) {
            after.iter().for_each(|expr| later |= self.analysis.value(program, expr));
        }
        let ahead = block.iter().rev().map(|stmt| {
            let ahead = later;
            later |= self.analysis.block(program, std::slice::from_ref(stmt));
            ahead
        });
        ahead.collect()
    }

    fn expr(&mut self, builder: &mut Builder, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Local(local) => {
                if let Some(place) = self.places.get(local) {
                    *expr = placed(place, expr);
                }
            }
            ExprKind::Sequence(block, last) => {
                self.block(builder, block, &[last]);
                self.expr(builder, last);
            }
            _ => expr.for_each_operand_mut(&mut |operand| self.expr(builder, operand)),
        }
    }
}

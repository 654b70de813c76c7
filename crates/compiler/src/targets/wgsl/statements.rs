//! Statements that naga writes in a form that only naga reads.

use super::Translation;
use crate::Consumer;
use naga::{Barrier, Block, Expression, Function, Literal, Span, Statement};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::visit;

pub fn adapt(translation: &mut Translation, consumer: Consumer) {
    let mut prints = Vec::new();
    for function in visit::functions_mut(&mut translation.module) {
        visit::statements(&function.body, &mut |statement, span| {
            prints.extend(matches!(statement, Statement::DebugPrintf { .. }).then_some(span));
        });
        let Function { body, expressions, .. } = function;
        visit::statements_mut(body, &mut |statement| match statement {
            Statement::DebugPrintf { .. } => *statement = Statement::Block(Block::new()),
            Statement::SubgroupBallot { predicate: predicate @ None, .. } => {
                *predicate = Some(
                    expressions.append(Expression::Literal(Literal::Bool(true)), Span::UNDEFINED),
                );
            }
            // The lanes of a subgroup have no barrier of their own in WGSL.
            Statement::ControlBarrier(barrier) | Statement::MemoryBarrier(barrier)
                if consumer == Consumer::Browser =>
            {
                barrier.remove(Barrier::SUB_GROUP);
            }
            _ => {}
        });
        return_after_discard(function);
    }
    for span in prints {
        translation.note("WGSL cannot print, so this call is left out", from_naga_span(span));
    }
}

/// In WGSL, `discard` does not end a function.
fn return_after_discard(function: &mut Function) {
    fn complete(block: &mut Block, value: &mut dyn FnMut() -> Statement) {
        match block.last_mut() {
            Some(Statement::Kill) => block.push(value(), Span::UNDEFINED),
            Some(Statement::Loop { .. }) | None => {}
            Some(last) => {
                visit::blocks_mut(last).into_iter().for_each(|inner| complete(inner, value))
            }
        }
    }
    if let Some(result) = &function.result {
        complete(&mut function.body, &mut || Statement::Return {
            value: Some(
                function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED),
            ),
        });
    }
}

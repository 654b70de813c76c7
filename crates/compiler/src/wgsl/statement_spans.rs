//! naga gives the load of a local variable no span, so `let a = b;` would belong to no line.

use super::tokens::Tokens;
use naga::{Block, Function, Module, Span, Statement};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Value, visit};
use shaderlens_ir::to_naga_span;
use std::ops::Range;

/// Gives a named value without a span that of its `let`, and any other that of the next statement.
pub fn fill(module: &mut Module, tokens: &Tokens) {
    let bodies: FxHashMap<_, _> =
        tokens.functions().map(|(name, body)| (tokens.text(name), body)).collect();
    for function in visit::functions_mut(module) {
        let body = function.name.as_deref().and_then(|name| bodies.get(name));
        let mut spans =
            body.map(|body| let_spans(function, tokens, body.clone())).unwrap_or_default();
        fill_block(&mut function.body, &function.expressions, &mut spans);
        if !spans.is_empty() {
            for (handle, expression, span) in function.expressions.take().drain() {
                function
                    .expressions
                    .append(expression, spans.get(&handle).copied().unwrap_or(span));
            }
        }
    }
}

/// Names are recorded in the order of their `let`s.
fn let_spans(function: &Function, tokens: &Tokens, body: Range<usize>) -> FxHashMap<Value, Span> {
    let mut lets: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for keyword in body.rev().filter(|&index| tokens.text(index) == "let") {
        lets.entry(tokens.text(keyword + 1)).or_default().push(keyword);
    }
    let mut spans = FxHashMap::default();
    for (&value, name) in &function.named_expressions {
        let is_argument =
            matches!(function.expressions[value], naga::Expression::FunctionArgument(_));
        if let Some(keyword) =
            lets.get_mut(name.as_str()).filter(|_| !is_argument).and_then(Vec::pop)
            && matches!(function.expressions[value], naga::Expression::Load { .. })
        {
            spans
                .insert(value, to_naga_span(tokens.span_of(keyword..tokens.find(keyword, &[";"]))));
        }
    }
    spans
}

fn fill_block(
    block: &mut Block,
    expressions: &naga::Arena<naga::Expression>,
    spans: &mut FxHashMap<Value, Span>,
) {
    let (mut next, mut values) = (Span::UNDEFINED, Vec::new());
    for (statement, span) in block.span_iter_mut().collect::<Vec<_>>().into_iter().rev() {
        for inner in visit::blocks_mut(statement) {
            fill_block(inner, expressions, spans);
        }
        let Some(span) = span else { continue };
        if let Statement::Emit(range) = statement {
            values.extend(range.clone());
            while let Some(value) = values.pop() {
                let own = spans.get(&value).copied().unwrap_or(expressions.get_span(value));
                if own.is_defined() {
                    next = own;
                } else if next.is_defined() {
                    spans.insert(value, next);
                }
            }
            *span = if span.is_defined() { *span } else { next };
        } else if span.is_defined() {
            next = *span;
        }
    }
}

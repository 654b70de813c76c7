//! Drops bare blocks and a function's last bare `return`. naga gives every name a unique spelling,
//! so neither means anything in the output.

use naga::{Block, Module, Statement};
use shaderlens_ir::passes::visit;

pub fn run(module: &mut Module) {
    for function in visit::functions_mut(module) {
        flatten(&mut function.body);
        if matches!(function.body.last(), Some(Statement::Return { value: None })) {
            function.body.cull(function.body.len() - 1..);
        }
    }
}

fn flatten(block: &mut Block) {
    block.iter_mut().flat_map(visit::blocks_mut).for_each(flatten);
    if block.iter().any(|statement| matches!(statement, Statement::Block(_))) {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            match statement {
                Statement::Block(inner) => block.extend_block(inner),
                _ => block.push(statement, span),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn blocks_and_the_last_return_go() {
        let text = after("var<private> a: i32; fn f() { { { a = 1; } } a = 2; }", super::run);
        assert!(text.ends_with("fn f() { a = 1i; a = 2i; }"), "{text}");
    }
}

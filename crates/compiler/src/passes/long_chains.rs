//! Lays a long `else if` chain out flat, in a `switch` that each branch breaks out of. naga nests
//! each link inside the last, past what other compilers take.

use super::jumps_out;
use naga::{Block, Expression, Literal, Module, Span, Statement, SwitchCase, SwitchValue};
use shaderlens_ir::passes::visit;

const LINKS: usize = 48;

pub fn run(module: &mut Module) {
    for function in visit::functions_mut(module) {
        visit::statements_mut(&mut function.body, &mut |statement| {
            let links = std::iter::successors(Some(&*statement), |link| match link {
                Statement::If { reject, .. } => reject.last(),
                _ => None,
            });
            let is_long = links.take(LINKS + 1).count() > LINKS;
            if is_long && !visit::blocks(statement).into_iter().any(|block| jumps_out(block, true))
            {
                let body = lay_out(std::mem::replace(statement, Statement::Break));
                let selector = function
                    .expressions
                    .append(Expression::Literal(Literal::U32(0)), Span::UNDEFINED);
                let cases =
                    vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
                *statement = Statement::Switch { selector, cases };
            }
        });
    }
}

fn lay_out(chain: Statement) -> Block {
    let mut flat = Block::from_vec(vec![chain]);
    while let Some(Statement::If { accept, reject, .. }) = flat.last_mut()
        && !reject.is_empty()
    {
        if !accept.last().is_some_and(Statement::is_terminator) {
            accept.push(Statement::Break, Span::UNDEFINED);
        }
        let rest = std::mem::take(reject);
        flat.extend_block(rest);
    }
    flat
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    fn chain(links: usize, action: &str) -> String {
        let links: String =
            (0..links).map(|n| format!("if a == {n} {{ {action}; }} else ")).collect();
        format!("var<private> o: i32; fn f(a: i32) {{ loop {{ {links} {{ o = 9; }} break; }} }}")
    }

    #[test]
    fn a_long_chain_has_no_else_left() {
        let text = after(&chain(60, "o = 1"), super::run);
        assert!(text.contains("if (a == 59i) { o = 1i; break; } o = 9i;"), "{text}");
        assert!(!text.contains("else"));
    }

    #[test]
    fn short_chains_and_those_that_leave_a_loop_stay() {
        assert!(!after(&chain(5, "o = 1"), super::run).contains("switch"));
        assert!(!after(&chain(60, "break"), super::run).contains("switch"));
    }
}

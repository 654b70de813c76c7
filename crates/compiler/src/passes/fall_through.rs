//! WGSL's cases cannot run on into the next. Such a `switch` becomes one that picks where to
//! start, and a run of `if`s that a `break` leaves.

use naga::{
    BinaryOperator, Block, Function, Module, Scalar, Statement, SwitchCase, SwitchValue, TypeInner,
};
use shaderlens_ir::passes::{Builder, Rewrite, Value, visit};

pub struct FallThrough;

fn falls_through(statement: &Statement) -> bool {
    matches!(statement, Statement::Switch { cases, .. }
        if cases.iter().any(|case| case.fall_through && !case.body.is_empty()))
}

impl Rewrite for FallThrough {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_statement(&function.body, falls_through)
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let applies = falls_through(&statement);
        let (selector, mut cases) = match statement {
            Statement::Switch { selector, cases } if applies => (selector, cases),
            _ => {
                builder.push(statement);
                return None;
            }
        };
        let uint = builder.intern(TypeInner::Scalar(Scalar::U32));
        let first_case = builder.local("first_case", uint);
        let mut bodies = Vec::new();
        for case in cases.iter_mut().filter(|case| !(case.fall_through && case.body.is_empty())) {
            let number = builder.uint(bodies.len() as u32);
            let pick = builder.block(|builder| builder.store(first_case, number));
            let mut body = std::mem::replace(&mut case.body, pick);
            if !std::mem::take(&mut case.fall_through)
                && !body.last().is_some_and(Statement::is_terminator)
            {
                body.push(Statement::Break, naga::Span::UNDEFINED);
            }
            bodies.push((number, body));
        }
        builder.push(Statement::Switch { selector, cases });
        let first_case = builder.load(first_case);
        let last = bodies.pop();
        let body = builder.block(|builder| {
            for (number, accept) in bodies {
                let condition = builder.binary(BinaryOperator::LessEqual, first_case, number);
                builder.push(Statement::If { condition, accept, reject: Block::new() });
            }
            builder.function.body.extend_block(last.map(|(_, body)| body).unwrap_or_default());
        });
        let cases = vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
        builder.push(Statement::Switch { selector: first_case, cases });
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shaderlens_ir::passes::{rewrite, testing::after};

    #[test]
    fn a_case_that_runs_on_reaches_the_next_body() {
        let source = "var<private> o: i32;
            fn f(a: i32) { switch a { case 1: { o = 1; } case 2: { o = 2; } default: { o = 3; } } o = 4; }";
        let text = after(source, |module| {
            for function in visit::functions_mut(module) {
                if let Some(Statement::Switch { cases, .. }) = function.body.first_mut() {
                    cases[0].fall_through = true;
                }
            }
            rewrite(module, &mut FallThrough);
        });
        assert!(text.contains("case 2: { first_case = 1u; }"), "{text}");
        assert!(text.contains("<= 0u) { o = 1i; } if"), "{text}");
        assert!(text.contains("<= 1u) { o = 2i; break; } o = 3i;"), "{text}");
    }
}

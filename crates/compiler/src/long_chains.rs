//! Lays a long `else if` chain out flat, in a `switch` that each branch breaks out of. naga nests
//! each link inside the last, which takes its own stack and is past what other compilers allow.

use naga::{Arena, Block, Expression, Handle, Literal, LocalVariable, Module, Range, Scalar, Span};
use naga::{Statement, SwitchCase, SwitchValue, Type, TypeInner, UniqueArena};
use shaderlens_ir::passes::{Value, visit};

const LINKS: usize = 32;

/// The module need not be valid, and its handles stay as they are.
pub fn run(module: &mut Module) {
    let mut types = std::mem::take(&mut module.types);
    for function in visit::functions_mut(module) {
        let (expressions, variables) = (&mut function.expressions, &mut function.local_variables);
        let mut chains = Chains { types: &mut types, expressions, variables };
        visit::statements_mut(&mut function.body, &mut |statement| {
            let links = std::iter::successors(Some(&*statement), |link| match link {
                Statement::If { reject, .. } => reject.last(),
                _ => None,
            });
            if links.take(LINKS + 1).count() > LINKS {
                *statement = chains.lay_out(std::mem::replace(statement, Statement::Break));
            }
        });
    }
    module.types = types;
}

struct Chains<'a> {
    types: &'a mut UniqueArena<Type>,
    expressions: &'a mut Arena<Expression>,
    variables: &'a mut Arena<LocalVariable>,
}

impl Chains<'_> {
    fn lay_out(&mut self, chain: Statement) -> Statement {
        // A `break` that was there before now has to leave the `switch` first, and is made again after it.
        let mut leaving = None;
        let mut body = Block::new();
        let mut rest = Block::from_vec(vec![chain]);
        while !rest.is_empty() {
            let next = match rest.last_mut() {
                Some(Statement::If { reject, .. }) => std::mem::take(reject),
                _ => Block::new(),
            };
            self.record_breaks(&mut rest, &mut leaving);
            if let Some(Statement::If { accept, .. }) = rest.last_mut()
                && !next.is_empty()
                && !accept.last().is_some_and(Statement::is_terminator)
            {
                accept.push(Statement::Break, Span::UNDEFINED);
            }
            body.extend_block(std::mem::replace(&mut rest, next));
        }
        let selector = self.add(Expression::Literal(Literal::U32(0)));
        let cases = vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
        let switch = Statement::Switch { selector, cases };
        let Some(pointer) = leaving else { return switch };
        let value = self.add(Expression::Literal(Literal::Bool(false)));
        let condition = self.add(Expression::Load { pointer });
        Statement::Block(Block::from_vec(vec![
            Statement::Store { pointer, value },
            switch,
            Statement::Emit(Range::new_from_bounds(condition, condition)),
            Statement::If {
                condition,
                accept: Block::from_vec(vec![Statement::Break]),
                reject: Block::new(),
            },
        ]))
    }

    fn record_breaks(&mut self, block: &mut Block, leaving: &mut Option<Value>) {
        for statement in block.iter_mut() {
            match statement {
                Statement::Break => {
                    let pointer = *leaving.get_or_insert_with(|| self.flag());
                    let value = self.add(Expression::Literal(Literal::Bool(true)));
                    *statement = Statement::Block(Block::from_vec(vec![
                        Statement::Store { pointer, value },
                        Statement::Break,
                    ]));
                }
                Statement::Loop { .. } | Statement::Switch { .. } => {}
                _ => visit::blocks_mut(statement)
                    .into_iter()
                    .for_each(|inner| self.record_breaks(inner, leaving)),
            }
        }
    }

    fn flag(&mut self) -> Value {
        let ty = self
            .types
            .insert(Type { name: None, inner: TypeInner::Scalar(Scalar::BOOL) }, Span::UNDEFINED);
        let variable = LocalVariable { name: Some("leaving".into()), ty, init: None };
        let variable = self.variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable))
    }

    fn add(&mut self, expression: Expression) -> Handle<Expression> {
        self.expressions.append(expression, Span::UNDEFINED)
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    fn run(links: usize, action: &str) -> String {
        let links: String =
            (0..links).map(|n| format!("if a == {n} {{ {action}; }} else ")).collect();
        after(
            &format!(
                "var<private> o: i32; fn f(a: i32) {{ loop {{ {links} {{ o = 9; }} break; }} }}"
            ),
            super::run,
        )
    }

    #[test]
    fn a_long_chain_has_no_else_left() {
        let text = run(60, "o = 1");
        assert!(text.contains("if (a == 59i) { o = 1i; break; } o = 9i;"), "{text}");
        assert!(!text.contains("else"));
    }

    #[test]
    fn a_break_still_leaves_the_loop() {
        let text = run(60, "break");
        assert!(
            text.contains("leaving = true; break;") && text.contains("= leaving; if"),
            "{text}"
        );
    }

    #[test]
    fn a_short_chain_stays() {
        assert!(!run(5, "o = 1").contains("switch"));
    }
}

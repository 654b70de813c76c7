//! naga ends every function with a `return`, even one that ends in a loop that is never left.

use naga::{Block, Expression, Function, Span, Statement};

/// Gives those unreachable returns a value. False if the end can be reached without one.
pub fn complete(function: &mut Function) -> bool {
    let Some(ty) = function.result.as_ref().map(|result| result.ty) else { return true };
    if exits(&function.body).bare_return {
        return false;
    }
    shaderlens_ir::passes::visit::statements_mut(&mut function.body, &mut |statement| {
        if let Statement::Return { value: value @ None } = statement {
            *value = Some(function.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
        }
    });
    true
}

/// The ways in which control can leave a block, as in WGSL's behaviour analysis.
#[derive(Clone, Copy, Default)]
struct Exits {
    end: bool,
    breaks: bool,
    bare_return: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            end: self.end || other.end,
            breaks: self.breaks || other.breaks,
            bare_return: self.bare_return || other.bare_return,
        }
    }
}

fn exits(block: &Block) -> Exits {
    let mut all = Exits { end: true, ..Exits::default() };
    for statement in block {
        let own = match statement {
            Statement::Block(inner) => exits(inner),
            Statement::If { accept, reject, .. } => exits(accept).or(exits(reject)),
            Statement::Switch { cases, .. } => {
                let cases = cases.iter().filter(|case| !case.fall_through);
                let inner = cases.map(|case| exits(&case.body)).fold(Exits::default(), Exits::or);
                Exits { end: inner.end || inner.breaks, breaks: false, ..inner }
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = exits(body);
                Exits { end: inner.breaks || break_if.is_some(), breaks: false, ..inner }
            }
            Statement::Break => Exits { breaks: true, ..Exits::default() },
            Statement::Return { value } => {
                Exits { bare_return: value.is_none(), ..Exits::default() }
            }
            Statement::Continue => Exits::default(),
            _ => continue,
        };
        all = Exits { end: own.end, ..all.or(own) };
        if !all.end {
            break;
        }
    }
    all
}

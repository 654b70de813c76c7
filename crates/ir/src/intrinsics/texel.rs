//! Atomics on a texel that naga has no statement for: those that give the value before, exchanges
//! and those of floats. The function has no portable body, and only the CPU engine carries it out.

use naga::{
    AtomicFunction, Expression, Function, FunctionArgument, FunctionResult, Handle, Module, Span,
    Statement, Type,
};

const PREFIX: &str = "texel_atomic:";

/// Its function takes the image, the coordinate, the layer, the value to compare with and the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelAtomic {
    pub operation: Operation,
    pub parameters: [Handle<Type>; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    CompareExchange,
}

impl TexelAtomic {
    pub fn declare(self, module: &mut Module) -> Handle<Function> {
        let arguments =
            self.parameters.map(|ty| FunctionArgument { name: None, ty, binding: None });
        let mut function = Function {
            name: Some(format!("{PREFIX}{}", self.operation as u8)),
            arguments: arguments.into(),
            result: Some(FunctionResult { ty: self.parameters[4], binding: None }),
            ..Function::default()
        };
        let value = function.expressions.append(Expression::FunctionArgument(4), Span::UNDEFINED);
        function.body.push(Statement::Return { value: Some(value) }, Span::UNDEFINED);
        module.functions.append(function, Span::UNDEFINED)
    }
}

/// What a function does to a texel, if it is one of these. `compare` is its argument of that name.
pub fn operation(function: &Function, compare: Handle<Expression>) -> Option<AtomicFunction> {
    use AtomicFunction::*;
    let (exchange, compared) = (Exchange { compare: None }, Exchange { compare: Some(compare) });
    let index: usize = function.name.as_deref()?.strip_prefix(PREFIX)?.parse().ok()?;
    [Add, Subtract, And, InclusiveOr, ExclusiveOr, Min, Max, exchange, compared].get(index).copied()
}

pub fn is_atomic(function: &Function) -> bool {
    function.name.as_deref().is_some_and(|name| name.starts_with(PREFIX))
}

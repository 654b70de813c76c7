//! Rebuilds functions piece by piece, so that a pass says only what it changes.

use super::builder::{Builder, Value, is_result};
use super::visit;
use naga::{Arena, Block, Expression, Function, Handle, Module, Statement};

/// Each method is given a piece whose operands, and inner blocks, are already in the new function.
pub trait Rewrite {
    /// Whether there may be anything to change. Leaving a function alone is much quicker.
    fn applies(&self, _module: &Module, _function: &Function) -> bool {
        true
    }

    /// Called first, when the new function has its arguments and variables but no expressions.
    fn begin(&mut self, _builder: &mut Builder, _old: &Function) {}

    /// Returns what stands for `expression` from now on.
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        builder.add(expression)
    }

    /// May return what stands for the statement's result from now on. Never given an `Emit`.
    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        builder.push(statement);
        None
    }
}

/// Rewrites every function and entry point. The pass may append helper functions as it goes, which
/// changes the handles of the functions after them.
pub fn rewrite(module: &mut Module, pass: &mut dyn Rewrite) {
    let mut moved = Vec::with_capacity(module.functions.len());
    let mut update = |module: &mut Module, function: &mut Function, moved: &[Handle<Function>]| {
        if module.functions.len() != moved.len() {
            retarget_calls(function, &|callee| moved[callee.index()]);
        }
        if pass.applies(module, function) {
            *function = rewrite_function(module, function, pass);
        }
    };
    for (_, mut function, span) in module.functions.take().drain() {
        update(module, &mut function, &moved);
        moved.push(module.functions.append(function, span));
    }
    for index in 0..module.entry_points.len() {
        let mut function = std::mem::take(&mut module.entry_points[index].function);
        update(module, &mut function, &moved);
        module.entry_points[index].function = function;
    }
}

pub fn retarget_calls(
    function: &mut Function,
    target: &dyn Fn(Handle<Function>) -> Handle<Function>,
) {
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::CallResult(callee) = expression {
            *callee = target(*callee);
        }
    }
    visit::statements_mut(&mut function.body, &mut |statement| {
        if let Statement::Call { function, .. } = statement {
            *function = target(*function);
        }
    });
}

/// Makes a rewritten copy of one function.
pub fn rewrite_function(module: &mut Module, old: &Function, pass: &mut dyn Rewrite) -> Function {
    let shell = Function {
        name: old.name.clone(),
        arguments: old.arguments.clone(),
        result: old.result.clone(),
        local_variables: old.local_variables.clone(),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Function::default()
    };
    let mut builder = Builder::new(module, shell);
    pass.begin(&mut builder, old);
    let mut copy = Copy { old: &old.expressions, new: vec![None; old.expressions.len()], pass };
    for (variable, local) in old.local_variables.iter() {
        let init = local.init.map(|init| copy.constant(&mut builder, init));
        builder.function.local_variables[variable].init = init;
    }
    // These are in scope everywhere, so whatever replaces them must come first.
    for (handle, _) in old.expressions.iter().filter(|(_, it)| it.needs_pre_emit()) {
        copy.value(&mut builder, handle);
    }
    copy.statements(&mut builder, &old.body);
    let mut function = builder.finish();
    for (handle, name) in &old.named_expressions {
        if let Some(value) = copy.new[handle.index()] {
            function.named_expressions.entry(value).or_insert_with(|| name.clone());
        }
    }
    function
}

struct Copy<'a> {
    old: &'a Arena<Expression>,
    new: Vec<Option<Value>>,
    pass: &'a mut dyn Rewrite,
}

impl Copy<'_> {
    /// An initializer must stay constant, so the pass never sees it.
    fn constant(&self, builder: &mut Builder, handle: Value) -> Value {
        let mut expression = self.old[handle].clone();
        visit::operands_mut(&mut expression, &mut |operand| {
            *operand = self.constant(builder, *operand)
        });
        builder.span = self.old.get_span(handle);
        builder.add_unemitted(expression)
    }

    fn value(&mut self, builder: &mut Builder, handle: Value) -> Value {
        if let Some(value) = self.new[handle.index()] {
            return value;
        }
        let mut expression = self.old[handle].clone();
        visit::operands_mut(&mut expression, &mut |operand| {
            *operand = self.value(builder, *operand)
        });
        let outer_span = builder.span;
        if self.old.get_span(handle).is_defined() {
            builder.span = self.old.get_span(handle);
        }
        let value = if is_result(&expression) {
            builder.add(expression)
        } else {
            self.pass.expression(builder, expression)
        };
        builder.span = outer_span;
        self.new[handle.index()] = Some(value);
        value
    }

    fn statements(&mut self, builder: &mut Builder, block: &Block) {
        for (statement, &span) in block.span_iter() {
            builder.span = span;
            let mut copy = match *statement {
                Statement::Emit(ref range) => {
                    for handle in range.clone() {
                        self.value(builder, handle);
                    }
                    builder.flush();
                    continue;
                }
                _ => without_blocks(statement),
            };
            for (new, old) in visit::blocks_mut(&mut copy).into_iter().zip(visit::blocks(statement))
            {
                *new = builder.block(|builder| self.statements(builder, old));
            }
            builder.span = span;
            let mut result = None;
            visit::statement_operands_mut(&mut copy, &mut |operand| {
                if self.new[operand.index()].is_none() && is_result(&self.old[*operand]) {
                    result = Some(*operand);
                }
                *operand = self.value(builder, *operand);
            });
            if let (Some(value), Some(result)) = (self.pass.statement(builder, copy), result) {
                self.new[result.index()] = Some(value);
            }
            builder.flush();
        }
    }
}

/// A copy of a statement with its inner blocks empty.
pub fn without_blocks(statement: &Statement) -> Statement {
    match *statement {
        Statement::Block(_) => Statement::Block(Block::new()),
        Statement::If { condition, .. } => {
            Statement::If { condition, accept: Block::new(), reject: Block::new() }
        }
        Statement::Loop { break_if, .. } => {
            Statement::Loop { body: Block::new(), continuing: Block::new(), break_if }
        }
        Statement::Switch { selector, ref cases } => {
            let empty = |case: &naga::SwitchCase| naga::SwitchCase { body: Block::new(), ..*case };
            Statement::Switch { selector, cases: cases.iter().map(empty).collect() }
        }
        _ => statement.clone(),
    }
}

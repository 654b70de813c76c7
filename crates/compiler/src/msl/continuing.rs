//! naga writes a loop's `continuing` block at the top of the next iteration in HLSL and GLSL, where
//! it works the body's values out again from memory that has changed.
//!
//! Without a `continue`, the block moves to the end of the body. Otherwise the values that it
//! needs travel in variables.

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{Block, Expression, Function, LocalVariable, Module, Range, Span, Statement, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_ir::passes::{Rewrite, Value, rewrite_function, visit};

/// Changes nothing, but puts expressions that were appended out of order back in order.
struct Renumber;

impl Rewrite for Renumber {}

pub fn run(module: &mut Module) {
    let handles: Vec<_> = module.functions.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        let function = std::mem::take(&mut module.functions[handle]);
        module.functions[handle] = repair_loops(module, function);
    }
    for index in 0..module.entry_points.len() {
        let function = std::mem::take(&mut module.entry_points[index].function);
        module.entry_points[index].function = repair_loops(module, function);
    }
}

fn repair_loops(module: &mut Module, mut function: Function) -> Function {
    let mut body = std::mem::take(&mut function.body);
    let mut carrier = Carrier { module, function, types: Typifier::new(), changed: false };
    visit::statements_mut(&mut body, &mut |statement| carrier.repair(statement));
    let function = Function { body, ..carrier.function };
    if carrier.changed { rewrite_function(module, &function, &mut Renumber) } else { function }
}

struct Carrier<'a> {
    module: &'a mut Module,
    function: Function,
    types: Typifier,
    changed: bool,
}

/// The state of one loop's repair.
#[derive(Default)]
struct Carried {
    from_body: FxHashSet<Value>,
    replacements: FxHashMap<Value, Value>,
    /// The variable that each value is stored in.
    variables: FxHashMap<Value, Value>,
    reloads: Block,
}

impl Carrier<'_> {
    fn repair(&mut self, statement: &mut Statement) {
        let Statement::Loop { body, continuing, break_if } = statement else { return };
        let effects = continuing.iter().filter(|it| !matches!(it, Statement::Emit(_))).count();
        // One assignment reads best as the step of a `for`.
        let is_step = effects == 1 && break_if.is_none();
        if continuing.is_empty() && break_if.is_none() {
            return;
        }
        if !is_step && !has_continue(body) {
            body.append(continuing);
            if let Some(condition) = break_if.take() {
                let accept = Block::from_vec(vec![Statement::Break]);
                let span = self.function.expressions.get_span(condition);
                body.push(Statement::If { condition, accept, reject: Block::new() }, span);
            }
            return;
        }

        let from_body = body.iter().flat_map(defined_by).collect();
        let mut carried = Carried { from_body, ..Carried::default() };
        visit::statements_mut(continuing, &mut |statement| {
            if let Statement::Emit(range) = statement {
                for handle in range.clone() {
                    let mut expression = self.function.expressions[handle].clone();
                    visit::operands_mut(&mut expression, &mut |it| self.carry(it, &mut carried));
                    self.function.expressions[handle] = expression;
                }
            }
            visit::statement_operands_mut(statement, &mut |it| self.carry(it, &mut carried));
        });
        break_if.iter_mut().for_each(|it| self.carry(it, &mut carried));
        if carried.reloads.is_empty() {
            return;
        }
        continuing.splice(0..0, carried.reloads);
        for (statement, span) in std::mem::take(body).span_into_iter() {
            let values = defined_by(&statement);
            body.push(statement, span);
            for value in values {
                if let Some(&pointer) = carried.variables.get(&value) {
                    body.push(Statement::Store { pointer, value }, span);
                }
            }
        }
    }

    fn carry(&mut self, operand: &mut Value, carried: &mut Carried) {
        if !carried.from_body.contains(operand) {
            return;
        }
        if let Some(&replacement) = carried.replacements.get(operand) {
            *operand = replacement;
            return;
        }
        if !self.changed {
            // Every type is needed now, before any operand points at a later expression.
            let Function { expressions, local_variables, arguments, .. } = &self.function;
            let context = ResolveContext::with_locals(self.module, local_variables, arguments);
            let last = expressions.iter().next_back().map_or(*operand, |(last, _)| last);
            if self.types.grow(last, expressions, &context).is_err() {
                return;
            }
            self.changed = true;
        }
        let mut expression = self.function.expressions[*operand].clone();
        // No variable can hold a pointer, so an access is made again from its parts.
        if matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. }) {
            visit::operands_mut(&mut expression, &mut |it| self.carry(it, carried));
        } else {
            let pointer = self.variable_for(*operand);
            carried.variables.insert(*operand, pointer);
            expression = Expression::Load { pointer };
        }
        let replacement = self.function.expressions.append(expression, Span::UNDEFINED);
        let range = Range::new_from_bounds(replacement, replacement);
        carried.reloads.push(Statement::Emit(range), Span::UNDEFINED);
        carried.replacements.insert(*operand, replacement);
        *operand = replacement;
    }

    fn variable_for(&mut self, value: Value) -> Value {
        let Function { expressions, local_variables, named_expressions, .. } = &mut self.function;
        let ty = match self.types[value].clone() {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => {
                self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
            }
        };
        let name = format!("last_{}", named_expressions.get(&value).map_or("value", |name| name));
        let variable = local_variables
            .append(LocalVariable { name: Some(name), ty, init: None }, Span::UNDEFINED);
        expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED)
    }
}

fn has_continue(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        _ => visit::blocks(statement).into_iter().any(has_continue),
    })
}

fn defined_by(statement: &Statement) -> Vec<Value> {
    match *statement {
        Statement::Emit(ref range) => range.clone().collect(),
        Statement::Call { result, .. } | Statement::Atomic { result, .. } => Vec::from_iter(result),
        Statement::WorkGroupUniformLoad { result, .. }
        | Statement::SubgroupBallot { result, .. }
        | Statement::SubgroupGather { result, .. }
        | Statement::SubgroupCollectiveOperation { result, .. }
        | Statement::SubgroupBallotFindBit { result, .. } => vec![result],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    fn run(body: &str) -> String {
        after(&format!("var<private> i: i32; fn f() {{ loop {{ {body} }} }}"), super::run)
    }

    #[test]
    fn without_a_continue_the_block_joins_the_body() {
        let text = run("let x = i; i = 1; continuing { break if x > 2; }");
        assert!(text.contains("let x = i; i = 1i; if (x > 2i) { break; } }"), "{text}");
    }

    #[test]
    fn with_one_the_value_travels_in_a_variable() {
        let text = run("let x = i; if x == 1 { continue; } continuing { break if x > 2; }");
        assert!(text.contains("let x = i; last_x = x;"), "{text}");
        assert!(text.split_once("continuing").unwrap().1.contains("= last_x;"), "{text}");
    }
}

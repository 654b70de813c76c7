//! Gives each element of an array of resources its own binding, as WebGPU has no such arrays.
//!
//! Where the index is not constant, each use becomes a branch with one arm for each element.

use super::{is_at, to_naga};
use crate::Result;
use crate::slots::{Role, Slot};
use naga::{
    BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Scalar,
    Span, Statement, TypeInner,
};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::Binding;
use shaderlens_script::Bound;
use std::collections::BTreeMap;

/// Few adapters could bind more, and each is an arm of every branch.
const CHOICES: usize = 32;

/// The new bindings count up from `first`.
pub fn run(
    module: &mut Module,
    slots: &mut Vec<Slot>,
    bindings: &[Bound],
    first: Binding,
) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::BindingArray { .. })) {
        return Ok(());
    }
    let mut pass = Flatten {
        slots,
        bindings,
        first,
        elements: BTreeMap::new(),
        choices: BTreeMap::new(),
        too_long: None,
    };
    rewrite(module, &mut pass);
    let message = format!(
        "on WebGPU, an array of resources that is indexed at run time has at most {CHOICES} elements"
    );
    pass.too_long
        .map_or(Ok(()), |span| Err(Diagnostic::error(message, from_naga_span(span)).into()))
}

fn constant(module: &Module, expression: &Expression) -> Option<u32> {
    match *expression {
        Expression::Literal(Literal::U32(index)) => Some(index),
        Expression::Literal(Literal::I32(index)) => Some(index as u32),
        Expression::Constant(named) => {
            constant(module, &module.global_expressions[module.constants[named].init])
        }
        _ => None,
    }
}

/// A resource, or a pointer into one, that an index picks. An index past the end picks the last.
#[derive(Clone)]
struct Choice {
    index: Value,
    options: Vec<Value>,
}

impl Choice {
    fn branch(&self, builder: &mut Builder, arm: &mut dyn FnMut(&mut Builder, Value)) {
        for (place, &option) in self.options.iter().enumerate() {
            let is_last = place + 1 == self.options.len();
            let place = builder.uint(place as u32);
            let condition = builder.binary(
                if is_last { BinaryOperator::GreaterEqual } else { BinaryOperator::Equal },
                self.index,
                place,
            );
            let accept = builder.block(|builder| arm(builder, option));
            builder.push(Statement::If { condition, accept, reject: Block::new() });
        }
    }
}

struct Flatten<'a> {
    slots: &'a mut Vec<Slot>,
    bindings: &'a [Bound],
    first: Binding,
    elements: BTreeMap<(Handle<GlobalVariable>, u32), Handle<GlobalVariable>>,
    /// By the value that stands for each in this function, which has its type and is never used.
    choices: BTreeMap<Value, Choice>,
    too_long: Option<Span>,
}

impl Rewrite for Flatten<'_> {
    fn begin(&mut self, _: &mut Builder, _: &Function) {
        self.choices.clear();
    }

    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        if let Some(element) = self.pick(builder, &expression) {
            return element;
        }
        let mut found = None;
        visit::operands_mut(&mut expression, &mut |operand| self.note_choice(*operand, &mut found));
        let Some((stand_in, choice)) = found else { return builder.add(expression) };
        let with = |option: Value| {
            let mut copy = expression.clone();
            visit::operands_mut(&mut copy, &mut |operand| replace(operand, stand_in, option));
            copy
        };
        let typed = builder.add(expression.clone());
        if matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. }) {
            let options = choice.options.iter().map(|&option| builder.add(with(option))).collect();
            self.choices.insert(typed, Choice { options, ..choice });
            return typed;
        }
        let result = variable_like(builder, typed);
        choice.branch(builder, &mut |builder, option| {
            let value = self.expression(builder, with(option));
            builder.store(result, value);
        });
        builder.load(result)
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        let mut found = None;
        visit::statement_operands_mut(&mut statement, &mut |operand| {
            self.note_choice(*operand, &mut found)
        });
        let Some((stand_in, choice)) = found else {
            builder.push(statement);
            return None;
        };
        let result = match statement {
            Statement::Atomic { result: Some(result), .. } => {
                Some((result, variable_like(builder, result)))
            }
            _ => None,
        };
        choice.branch(builder, &mut |builder, option| {
            let mut copy = statement.clone();
            visit::statement_operands_mut(&mut copy, &mut |operand| {
                replace(operand, stand_in, option)
            });
            let Some((shared, variable)) = result else { return builder.push(copy) };
            let own = builder.add(builder.function.expressions[shared].clone());
            visit::statement_operands_mut(&mut copy, &mut |operand| replace(operand, shared, own));
            builder.push(copy);
            builder.store(variable, own);
        });
        result.map(|(_, variable)| builder.load(variable))
    }
}

fn replace(operand: &mut Value, old: Value, new: Value) {
    if *operand == old {
        *operand = new;
    }
}

fn variable_like(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.type_handle(value);
    builder.local("chosen", ty)
}

impl Flatten<'_> {
    fn note_choice(&self, operand: Value, found: &mut Option<(Value, Choice)>) {
        if let Some(choice) = self.choices.get(&operand) {
            *found = Some((operand, choice.clone()));
        }
    }

    /// What stands for an access to an array of resources. `None` for any other expression.
    fn pick(&mut self, builder: &mut Builder, access: &Expression) -> Option<Value> {
        let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = *access
        else {
            return None;
        };
        let Expression::GlobalVariable(array) = builder.function.expressions[base] else {
            return None;
        };
        let global = &builder.module.global_variables[array];
        let TypeInner::BindingArray { base: ty, .. } = builder.module.types[global.ty].inner else {
            return None;
        };
        let slot = self.slots.iter().find(|slot| is_at(global, slot.binding))?.clone();
        // The samplers of an array all have the same settings, so one serves for all.
        let length = match slot.role {
            Role::Uniform(source) | Role::Storage { source, .. } | Role::Texture(source) => {
                self.bindings[source.resource].memories.len()
            }
            _ => 1,
        };
        let known = match *access {
            Expression::Access { index, .. } => {
                constant(builder.module, &builder.function.expressions[index])
            }
            Expression::AccessIndex { index, .. } => Some(index),
            _ => None,
        };
        if known.is_none() && length > CHOICES {
            self.too_long = Some(builder.span);
        }
        let mut element = |builder: &mut Builder, index: u32| {
            let binding =
                Binding { binding: self.first.binding + self.elements.len() as u32, ..self.first };
            let element = *self.elements.entry((array, index)).or_insert_with(|| {
                self.slots.push(slot.for_element(index as usize, binding));
                let element = GlobalVariable {
                    ty,
                    binding: Some(to_naga(binding)),
                    ..builder.module.global_variables[array].clone()
                };
                builder.module.global_variables.append(element, Span::UNDEFINED)
            });
            builder.add(Expression::GlobalVariable(element))
        };
        let picked = element(builder, known.unwrap_or(0).min(length as u32 - 1));
        if let (&Expression::Access { index, .. }, None, 2..=CHOICES) = (access, known, length) {
            let options = (0..length as u32).map(|index| element(builder, index)).collect();
            let index = builder.convert(index, Scalar::U32);
            self.choices.insert(picked, Choice { index, options });
        }
        Some(picked)
    }
}

//! Gives each element of an array of resources its own binding, as WebGPU has no such arrays.

use super::{is_at, to_naga};
use crate::Result;
use crate::slots::Slot;
use naga::{ArraySize, Expression, GlobalVariable, Handle, Literal, Module, Span, TypeInner};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::Binding;
use std::collections::BTreeMap;

/// The new bindings count up from `first`. Every index must be a constant.
pub fn run(module: &mut Module, slots: &mut Vec<Slot>, first: Binding) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::BindingArray { .. })) {
        return Ok(());
    }
    let mut pass = Flatten { slots, first, elements: BTreeMap::new(), varying: None };
    rewrite(module, &mut pass);
    let message = "WebGPU cannot choose from an array of resources at run time";
    pass.varying.map_or(Ok(()), |span| Err(Diagnostic::error(message, from_naga_span(span)).into()))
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

struct Flatten<'a> {
    slots: &'a mut Vec<Slot>,
    first: Binding,
    elements: BTreeMap<(Handle<GlobalVariable>, u32), Handle<GlobalVariable>>,
    varying: Option<Span>,
}

impl Rewrite for Flatten<'_> {
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        match self.element(builder, &expression) {
            Some(element) => builder.add(Expression::GlobalVariable(element)),
            None => builder.add(expression),
        }
    }
}

impl Flatten<'_> {
    fn element(
        &mut self,
        builder: &mut Builder,
        access: &Expression,
    ) -> Option<Handle<GlobalVariable>> {
        let expressions = &builder.function.expressions;
        let (base, index) = match *access {
            Expression::AccessIndex { base, index } => (base, Some(index)),
            Expression::Access { base, index } => {
                (base, constant(builder.module, &expressions[index]))
            }
            _ => return None,
        };
        let Expression::GlobalVariable(array) = expressions[base] else { return None };
        let global = builder.module.global_variables[array].clone();
        let TypeInner::BindingArray { base: ty, size } = builder.module.types[global.ty].inner
        else {
            return None;
        };
        let Some(mut index) = index else {
            self.varying = Some(builder.span);
            return None;
        };
        if let ArraySize::Constant(length) = size {
            index = index.min(length.get() - 1);
        }
        let binding =
            Binding { binding: self.first.binding + self.elements.len() as u32, ..self.first };
        Some(*self.elements.entry((array, index)).or_insert_with(|| {
            let own = self.slots.iter().find(|slot| is_at(&global, slot.binding));
            self.slots.extend(own.map(|slot| slot.for_element(index as usize, binding)));
            let element = GlobalVariable { ty, binding: Some(to_naga(binding)), ..global };
            builder.module.global_variables.append(element, Span::UNDEFINED)
        }))
    }
}

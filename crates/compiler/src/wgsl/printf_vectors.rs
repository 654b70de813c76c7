//! Vulkan's `debugPrintf` takes vectors, as in `%v3f`, and naga's only scalars.

use naga::{Function, Module, Statement, TypeInner};
use shaderlens_ir::passes::{Builder, Rewrite, Value, visit};

/// Gives each component a specifier of its own. What does not match is left for naga to refuse.
pub struct PrintfVectors;

impl Rewrite for PrintfVectors {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_statement(
            &function.body,
            |it| matches!(it, Statement::DebugPrintf { format, .. } if format.contains('v')),
        )
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        if let Statement::DebugPrintf { format, arguments } = &mut statement {
            let (old, mut values) = (std::mem::take(format), std::mem::take(arguments).into_iter());
            let mut rest = old.as_str();
            while let Some(start) = rest.find('%')
                && let Some(length) = rest[start + 1..].find(|c: char| !"0123456789.vl".contains(c))
                && let Some(specifier) = rest.get(start..start + length + 2)
            {
                *format += &rest[..start];
                rest = &rest[start + specifier.len()..];
                let value = if specifier == "%%" { None } else { values.next() };
                match (value, value.and_then(|value| split(specifier, builder.ty(value)))) {
                    (Some(vector), Some((scalar, size))) => {
                        *format += &vec![scalar; size as usize].join(", ");
                        arguments
                            .extend((0..size).map(|component| builder.member(vector, component)));
                    }
                    _ => {
                        *format += specifier;
                        arguments.extend(value);
                    }
                }
            }
            *format += rest;
            arguments.extend(values);
        }
        builder.push(statement);
        None
    }
}

/// The specifier of one component, and how many there are.
fn split(specifier: &str, ty: &TypeInner) -> Option<(String, u32)> {
    let TypeInner::Vector { size, .. } = *ty else { return None };
    let (before, after) = specifier.split_once(&format!("v{}", size as u8))?;
    Some((format!("{before}{after}"), size.into()))
}

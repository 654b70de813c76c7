//! WGSL has no names for the structs that `modf`, `frexp` and `atomicCompareExchangeWeak` return.
//! Where a type has to be written, their results are copied into ordinary structs.

use naga::{Expression, Handle, MathFunction, Module, Span, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};

pub fn run(module: &mut Module) {
    let mut ordinary = FxHashMap::default();
    for (key, ty) in module.special_types.predeclared_types.clone() {
        if is_written(module, ty) {
            let twin = Type { name: Some("built in".into()), ..module.types[ty].clone() };
            let twin = module.types.insert(twin, Span::UNDEFINED);
            module.special_types.predeclared_types.insert(key, twin);
            ordinary.insert(twin, ty);
        }
    }
    if !ordinary.is_empty() {
        rewrite(module, &mut Copies { ordinary });
    }
}

fn is_written(module: &Module, ty: Handle<Type>) -> bool {
    let makes = |it: &Expression| matches!(*it, Expression::ZeroValue(of) | Expression::Compose { ty: of, .. } if of == ty);
    let is_part = |(_, whole): (_, &Type)| match &whole.inner {
        TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => *base == ty,
        TypeInner::Struct { members, .. } => members.iter().any(|member| member.ty == ty),
        _ => false,
    };
    module.types.iter().any(is_part)
        || module.global_variables.iter().any(|(_, global)| global.ty == ty)
        || visit::functions(module).any(|function| {
            function.local_variables.iter().any(|(_, local)| local.ty == ty)
                || function.arguments.iter().any(|argument| argument.ty == ty)
                || function.result.as_ref().is_some_and(|result| result.ty == ty)
                || visit::any_expression(function, makes)
        })
}

struct Copies {
    /// By the built-in struct.
    ordinary: FxHashMap<Handle<Type>, Handle<Type>>,
}

fn copy(builder: &mut Builder, result: Value, ty: Handle<Type>) -> Value {
    let members = vec![builder.member(result, 0), builder.member(result, 1)];
    builder.compose(ty, members)
}

impl Rewrite for Copies {
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let splits = matches!(
            expression,
            Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. }
        );
        let value = builder.add(expression);
        match splits.then(|| builder.type_handle(value)).and_then(|ty| self.ordinary.get(&ty)) {
            Some(&ty) => copy(builder, value, ty),
            None => value,
        }
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let result = if let Statement::Atomic { result, .. } = statement { result } else { None };
        builder.push(statement);
        let ty = builder.type_handle(result?);
        let (&twin, _) = self.ordinary.iter().find(|&(_, &ordinary)| ordinary == ty)?;
        builder.redefine(result?, Expression::AtomicResult { ty: twin, comparison: true });
        Some(copy(builder, result?, ty))
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::{after, parse};

    #[test]
    fn a_variable_gets_a_struct_that_is_declared() {
        let text = after("fn f(a: f32) -> f32 { var r = modf(a); return r.whole; }", super::run);
        assert!(text.starts_with("struct"), "{text}");
        parse(&text);
    }

    #[test]
    fn a_result_that_is_only_read_stays() {
        assert!(
            !after("fn f(a: f32) -> f32 { return modf(a).whole; }", super::run).contains("struct")
        );
    }
}

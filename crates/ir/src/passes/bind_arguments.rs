//! Clones a function for each global, or part of one, that is passed to it.
//!
//! naga allows pointer parameters only into function and private memory. In a clone such a
//! parameter is gone: the clone names the global itself, and takes the indices that lead into it.

use super::builder::{Builder, Value};
use super::rewrite::{Rewrite, rewrite_function};
use super::visit;
use crate::from_naga_span;
use naga::{AddressSpace, Arena, Expression, Function, FunctionArgument, GlobalVariable, Handle};
use naga::{Module, Scalar, Statement, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_model::Diagnostic;

/// Each level of calls can double the number of clones.
const CLONE_LIMIT: usize = 4096;

/// Binds textures, samplers, and pointers that naga refuses as parameters.
pub fn bind_global_arguments(module: &mut Module) -> Result<(), Diagnostic> {
    bind_arguments(module, |ty| {
        is_global_pointer(ty)
            || matches!(
                ty,
                TypeInner::Image { .. }
                    | TypeInner::Sampler { .. }
                    | TypeInner::BindingArray { .. }
            )
    })
}

/// Whether it points outside function and private memory.
fn is_global_pointer(ty: &TypeInner) -> bool {
    !matches!(ty.pointer_space(), None | Some(AddressSpace::Function | AddressSpace::Private))
}

/// Binds the parameters whose types are `bound`. The module need not be valid yet, but callees
/// come before their callers. A function with such a parameter that nothing calls is dropped.
fn bind_arguments(module: &mut Module, bound: fn(&TypeInner) -> bool) -> Result<(), Diagnostic> {
    let is_template = |module: &Module, function: &Function| {
        function.arguments.iter().any(|argument| bound(&module.types[argument.ty].inner))
    };
    if !visit::functions(module).any(|function| is_template(module, function)) {
        return Ok(());
    }
    let originals = module.functions.take();
    let mut cloner =
        Cloner { originals: &originals, bound, made: FxHashMap::default(), error: None };
    for (handle, function) in originals.iter() {
        if !is_template(module, function) {
            cloner.instance(module, handle, vec![None; function.arguments.len()]);
        }
    }
    for index in 0..module.entry_points.len() {
        let old = std::mem::take(&mut module.entry_points[index].function);
        let paths = vec![None; old.arguments.len()];
        module.entry_points[index].function = cloner.copy(module, &old, &paths);
    }
    cloner.error.map_or(Ok(()), Err)
}

/// The way from a global to a part of it. `None` is an index known only at run time.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    global: Handle<GlobalVariable>,
    steps: Vec<Option<u32>>,
}

/// A function, and the path that each of its parameters is bound to.
type Binding = (Handle<Function>, Vec<Option<Path>>);

struct Cloner<'a> {
    originals: &'a Arena<Function>,
    bound: fn(&TypeInner) -> bool,
    made: FxHashMap<Binding, Handle<Function>>,
    error: Option<Diagnostic>,
}

impl Cloner<'_> {
    fn instance(
        &mut self,
        module: &mut Module,
        original: Handle<Function>,
        paths: Vec<Option<Path>>,
    ) -> Handle<Function> {
        let key = (original, paths);
        if let Some(&made) = self.made.get(&key) {
            return made;
        }
        let span = self.originals.get_span(original);
        if self.made.len() > self.originals.len() + CLONE_LIMIT {
            let message = format!(
                "passing resources needs over the limit of {CLONE_LIMIT} copies of functions"
            );
            self.error.get_or_insert(Diagnostic::error(message, from_naga_span(span)));
            return module.functions.append(Function::default(), span);
        }
        let mut function = self.copy(module, &self.originals[original], &key.1);
        for path in key.1.iter().flatten() {
            if let (Some(name), Some(global)) =
                (&mut function.name, &module.global_variables[path.global].name)
            {
                *name = format!("{name}_{global}");
            }
        }
        let made = module.functions.append(function, span);
        self.made.insert(key, made);
        made
    }

    fn copy(&mut self, module: &mut Module, old: &Function, paths: &[Option<Path>]) -> Function {
        rewrite_function(module, old, &mut Instance { cloner: self, paths, positions: Vec::new() })
    }
}

struct Instance<'a, 'b> {
    cloner: &'a mut Cloner<'b>,
    paths: &'a [Option<Path>],
    /// Where each old parameter, or the first of its indices, now is.
    positions: Vec<u32>,
}

impl Rewrite for Instance<'_, '_> {
    fn begin(&mut self, builder: &mut Builder, old: &Function) {
        let uint = builder.intern(TypeInner::Scalar(Scalar::U32));
        let arguments = &mut builder.function.arguments;
        arguments.clear();
        for (argument, path) in old.arguments.iter().zip(self.paths) {
            self.positions.push(arguments.len() as u32);
            let Some(path) = path else {
                arguments.push(argument.clone());
                continue;
            };
            let name = argument.name.as_ref().map(|name| format!("{name}_index"));
            let index = FunctionArgument { name, ty: uint, binding: None };
            arguments
                .extend(path.steps.iter().filter(|step| step.is_none()).map(|_| index.clone()));
        }
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let Expression::FunctionArgument(argument) = expression else {
            return builder.add(expression);
        };
        let mut position = self.positions[argument as usize];
        let Some(path) = &self.paths[argument as usize] else {
            return builder.add(Expression::FunctionArgument(position));
        };
        let global = builder.add(Expression::GlobalVariable(path.global));
        path.steps.iter().fold(global, |base, step| match *step {
            Some(index) => builder.member(base, index),
            None => {
                let index = builder.add(Expression::FunctionArgument(position));
                position += 1;
                builder.element(base, index)
            }
        })
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let Statement::Call { function, arguments: given, result } = statement else {
            builder.push(statement);
            return None;
        };
        let (mut arguments, mut paths) = (Vec::new(), Vec::new());
        for (value, parameter) in given.iter().zip(&self.cloner.originals[function].arguments) {
            let mut path = None;
            if (self.cloner.bound)(&builder.module.types[parameter.ty].inner) {
                path = path_to(builder, *value, &mut arguments);
                if path.is_none() {
                    let message = "this argument must be a global variable or a part of one";
                    let error = Diagnostic::error(message, from_naga_span(builder.span));
                    self.cloner.error.get_or_insert(error);
                }
            }
            if path.is_none() {
                arguments.push(*value);
            }
            paths.push(path);
        }
        // The validator reports a wrong number of arguments.
        arguments.extend(given.iter().skip(paths.len()));
        paths.resize(self.cloner.originals[function].arguments.len(), None);
        let function = self.cloner.instance(builder.module, function, paths);
        if let Some(result) = result {
            builder.redefine(result, Expression::CallResult(function));
        }
        builder.push(Statement::Call { function, arguments, result });
        None
    }
}

/// Also appends the path's run-time indices to `indices`.
fn path_to(builder: &mut Builder, value: Value, indices: &mut Vec<Value>) -> Option<Path> {
    match builder.function.expressions[value] {
        Expression::GlobalVariable(global) => Some(Path { global, steps: Vec::new() }),
        Expression::AccessIndex { base, index } => {
            let mut path = path_to(builder, base, indices)?;
            path.steps.push(Some(index));
            Some(path)
        }
        Expression::Access { base, index } => {
            let mut path = path_to(builder, base, indices)?;
            path.steps.push(None);
            indices.push(builder.convert(index, Scalar::U32));
            Some(path)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::testing::{after, parse};

    const BUFFERS: &str = "
        struct S { n: i32, a: array<i32, 4> }
        @group(0) @binding(0) var<storage, read_write> x: S;
        var<workgroup> y: array<i32, 4>;";

    #[test]
    fn each_global_gets_a_clone_that_takes_its_indices() {
        let source = format!(
            "{BUFFERS}
            fn bump(p: ptr<storage, i32, read_write>) -> i32 {{ *p += 1; return *p; }}
            fn outer(q: ptr<storage, S, read_write>, i: i32) {{ y[0] = bump(&q.a[i]); }}
            @compute @workgroup_size(1) fn main() {{ outer(&x, 2); bump(&x.n); bump(&x.n); }}"
        );
        assert!(crate::passes::validate(&parse(&source)).is_err());
        let text = after(&source, |module| bind_global_arguments(module).unwrap());
        assert!(text.contains("fn bump_x(p_index: u32) -> i32"), "{text}");
        assert!(text.contains("bump_x(u32(i))"), "{text}");
        assert_eq!(text.matches("fn bump").count(), 2, "{text}");
    }

    #[test]
    fn pointers_to_function_memory_stay() {
        let source = "fn f(p: ptr<function, i32>) { *p = 1; } fn g() { var a = 0; f(&a); }";
        let bound = after(source, |module| bind_global_arguments(module).unwrap());
        assert_eq!(bound, after(source, |_| {}));
    }
}

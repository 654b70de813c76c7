//! Copies functions written in WGSL into a module.

use naga::{
    Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, Type, TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_model::Diagnostic;

/// Adds functions to one module, leaving out those that it has added under the same name.
#[derive(Debug, Default)]
pub struct Importer {
    imported: FxHashMap<(String, Option<Handle<GlobalVariable>>), Handle<Function>>,
}

impl Importer {
    /// Appends the functions of `source`, without spans, and returns the last.
    ///
    /// `source` has no constants and at most one global, which stands for `global`. In a function's
    /// name, `_OF_` becomes a colon and `GLOBAL` the name of `global`.
    pub fn import(
        &mut self,
        module: &mut Module,
        source: &str,
        global: Option<Handle<GlobalVariable>>,
    ) -> Result<Handle<Function>, Diagnostic> {
        let fault = |why: &str| {
            Diagnostic::error(format!("internal error in a generated function: {why}"), None)
        };
        let source = format!("enable f16, wgpu_f64, wgpu_int16, wgpu_binding_array;{source}");
        let mut parsed =
            naga::front::wgsl::parse_str(&source).map_err(|error| fault(error.message()))?;
        let global_name = global
            .and_then(|global| module.global_variables[global].name.clone())
            .unwrap_or_else(|| "buffer".into());

        for predeclared in parsed.special_types.predeclared_types.keys() {
            module.generate_predeclared_type(predeclared.clone());
        }
        let mut functions = Vec::new();
        for (_, mut function, _) in parsed.functions.drain() {
            let name = function.name.take().unwrap_or_default().replace("_OF_", ":");
            let subject = global.filter(|_| name.contains("GLOBAL"));
            let name = name.replace("GLOBAL", &global_name.replace(':', "_"));
            let handle = *self.imported.entry((name.clone(), subject)).or_insert_with(|| {
                function.name = Some(name);
                Move { from: &parsed.types, module, functions: &functions, global }
                    .function(function)
            });
            functions.push(handle);
        }
        functions.pop().ok_or_else(|| fault("it is empty"))
    }
}

struct Move<'a> {
    from: &'a naga::UniqueArena<Type>,
    module: &'a mut Module,
    functions: &'a [Handle<Function>],
    global: Option<Handle<GlobalVariable>>,
}

impl Move<'_> {
    fn function(&mut self, mut function: Function) -> Handle<Function> {
        for argument in &mut function.arguments {
            self.ty(&mut argument.ty);
        }
        if let Some(result) = &mut function.result {
            self.ty(&mut result.ty);
        }
        for (_, mut local, _) in function.local_variables.take().drain() {
            self.ty(&mut local.ty);
            function.local_variables.append(local, Span::UNDEFINED);
        }
        for (_, mut expression, _) in function.expressions.take().drain() {
            match &mut expression {
                Expression::Compose { ty, .. }
                | Expression::ZeroValue(ty)
                | Expression::Bitcast { ty, .. }
                | Expression::AtomicResult { ty, .. }
                | Expression::SubgroupOperationResult { ty } => self.ty(ty),
                Expression::CallResult(callee) => *callee = self.functions[callee.index()],
                Expression::GlobalVariable(global) => *global = self.global.unwrap_or(*global),
                _ => {}
            }
            function.expressions.append(expression, Span::UNDEFINED);
        }
        self.block(&mut function.body);
        self.module.functions.append(function, Span::UNDEFINED)
    }

    fn block(&self, block: &mut Block) {
        for (statement, span) in block.span_iter_mut() {
            if let Some(span) = span {
                *span = Span::UNDEFINED;
            }
            match statement {
                Statement::Call { function, .. } => *function = self.functions[function.index()],
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first);
                    self.block(second);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body));
                }
                _ => {}
            }
        }
    }

    fn ty(&mut self, handle: &mut Handle<Type>) {
        let mut ty = self.from[*handle].clone();
        match &mut ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => self.ty(base),
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| self.ty(&mut member.ty));
            }
            _ => {}
        }
        // Front ends give a `bool` four bytes, and array types are equal only if their strides are.
        if let TypeInner::Array { base, stride, .. } = &mut ty.inner
            && self.module.types[*base].inner == TypeInner::Scalar(naga::Scalar::BOOL)
        {
            *stride = 4;
        }
        *handle = self.module.types.insert(ty, Span::UNDEFINED);
    }
}

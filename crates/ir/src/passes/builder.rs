//! Builds a naga function, keeping track of `Emit` statements and of every expression's type.

use naga::proc::{ResolveContext, TypeResolution};
use naga::{BinaryOperator, Block, Expression, Function, FunctionArgument, FunctionResult, Handle};
use naga::{Literal, LocalVariable, MathFunction, Module, Range, Scalar, Span, Statement};
use naga::{Type, TypeInner};

pub type Value = Handle<Expression>;

pub struct Builder<'m> {
    pub module: &'m mut Module,
    /// Its body is the block being built.
    pub function: Function,
    /// Given to what is added from now on.
    pub span: Span,
    types: Vec<TypeResolution>,
    /// The first expression that still needs an `Emit`.
    unemitted: Option<Value>,
}

impl<'m> Builder<'m> {
    /// `function` has no expressions and no body yet.
    pub fn new(module: &'m mut Module, function: Function) -> Self {
        Self { module, function, span: Span::UNDEFINED, types: Vec::new(), unemitted: None }
    }

    /// Appends a function without spans. `build` is given its arguments and returns its result.
    pub fn helper(
        module: &mut Module,
        name: &str,
        parameters: &[(&str, Handle<Type>)],
        build: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
    ) -> Handle<Function> {
        let argument = |&(name, ty): &(&str, _)| FunctionArgument {
            name: Some(name.into()),
            ty,
            binding: None,
        };
        let arguments = parameters.iter().map(argument).collect();
        let function = Function { name: Some(name.into()), arguments, ..Function::default() };
        let mut builder = Builder::new(module, function);
        let values = (0..parameters.len() as u32).map(Expression::FunctionArgument);
        let values: Vec<_> = values.map(|argument| builder.add(argument)).collect();
        let value = build(&mut builder, &values);
        builder.function.result =
            value.map(|value| FunctionResult { ty: builder.type_handle(value), binding: None });
        builder.push(Statement::Return { value });
        let function = builder.finish();
        module.functions.append(function, Span::UNDEFINED)
    }

    pub fn finish(mut self) -> Function {
        self.flush();
        self.function
    }

    /// Adds an expression, evaluated here.
    pub fn add(&mut self, expression: Expression) -> Value {
        if expression.needs_pre_emit() || is_result(&expression) {
            return self.add_unemitted(expression);
        }
        let value = self.append(expression);
        self.unemitted.get_or_insert(value);
        value
    }

    /// Adds an expression that is never evaluated, such as a variable's constant initializer.
    pub fn add_unemitted(&mut self, expression: Expression) -> Value {
        self.flush();
        self.append(expression)
    }

    /// Changes an expression that nothing uses yet, such as a statement's result.
    pub fn redefine(&mut self, value: Value, expression: Expression) {
        self.types[value.index()] = self.resolve(&expression);
        self.function.expressions[value] = expression;
    }

    pub fn push(&mut self, statement: Statement) {
        self.flush();
        self.function.body.push(statement, self.span);
    }

    /// Collects what `build` adds into a block of its own.
    pub fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.flush();
        let outer = std::mem::take(&mut self.function.body);
        build(self);
        self.flush();
        std::mem::replace(&mut self.function.body, outer)
    }

    /// Ends the current `Emit`.
    pub fn flush(&mut self) {
        if let Some(first) = self.unemitted.take() {
            let range: Range<_> = self.function.expressions.range_from(first.index());
            self.function.body.push(Statement::Emit(range), self.span);
        }
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.types.push(self.resolve(&expression));
        self.function.expressions.append(expression, self.span)
    }

    /// An ill-typed expression counts as a `bool`, and is left for the validator to report.
    fn resolve(&self, expression: &Expression) -> TypeResolution {
        const UNKNOWN: TypeResolution = TypeResolution::Value(TypeInner::Scalar(Scalar::BOOL));
        // A pass that makes functions on demand redefines the result once there is one.
        if matches!(*expression, Expression::CallResult(callee) if callee.index() >= self.module.functions.len())
        {
            return UNKNOWN;
        }
        let Function { local_variables, arguments, .. } = &self.function;
        ResolveContext::with_locals(self.module, local_variables, arguments)
            .resolve(expression, |operand| Ok(&self.types[operand.index()]))
            .unwrap_or(UNKNOWN)
    }

    pub fn ty(&self, value: Value) -> &TypeInner {
        self.types[value.index()].inner_with(&self.module.types)
    }

    pub fn type_handle(&mut self, value: Value) -> Handle<Type> {
        match &self.types[value.index()] {
            TypeResolution::Handle(handle) => *handle,
            TypeResolution::Value(inner) => self.intern(inner.clone()),
        }
    }

    pub fn intern(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    /// The type of `like` with another scalar.
    pub fn shaped_like(&mut self, like: Value, scalar: Scalar) -> Handle<Type> {
        self.intern(match *self.ty(like) {
            TypeInner::Vector { size, .. } => TypeInner::Vector { size, scalar },
            TypeInner::Matrix { columns, rows, .. } => TypeInner::Matrix { columns, rows, scalar },
            _ => TypeInner::Scalar(scalar),
        })
    }

    pub fn literal(&mut self, literal: Literal) -> Value {
        self.add(Expression::Literal(literal))
    }

    pub fn uint(&mut self, value: u32) -> Value {
        self.literal(Literal::U32(value))
    }

    /// Repeats a scalar to the length of `like`, if that is a vector.
    pub fn splat_like(&mut self, value: Value, like: Value) -> Value {
        match (self.ty(value), self.ty(like)) {
            (TypeInner::Scalar(_), &TypeInner::Vector { size, .. }) => {
                self.add(Expression::Splat { size, value })
            }
            _ => value,
        }
    }

    /// Declares a variable and returns the pointer to it.
    pub fn local(&mut self, name: &str, ty: Handle<Type>) -> Value {
        let variable = LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.function.local_variables.append(variable, self.span);
        self.add(Expression::LocalVariable(variable))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn member(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn element(&mut self, base: Value, index: Value) -> Value {
        self.add(Expression::Access { base, index })
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn math(&mut self, fun: MathFunction, arg: Value, rest: &[Value]) -> Value {
        let [arg1, arg2, arg3] = [0, 1, 2].map(|at| rest.get(at).copied());
        self.add(Expression::Math { fun, arg, arg1, arg2, arg3 })
    }

    /// Converts by value, unless `expr` has that scalar already.
    pub fn convert(&mut self, expr: Value, target: Scalar) -> Value {
        if self.ty(expr).scalar() == Some(target) {
            return expr;
        }
        self.add(Expression::As { expr, target })
    }

    /// Reinterprets as another scalar of the same width, unless `expr` has it already.
    pub fn bitcast(&mut self, expr: Value, target: Scalar) -> Value {
        if self.ty(expr).scalar() == Some(target) {
            return expr;
        }
        let ty = self.shaped_like(expr, target);
        self.add(Expression::Bitcast { expr, ty })
    }

    pub fn compose(&mut self, ty: Handle<Type>, components: Vec<Value>) -> Value {
        self.add(Expression::Compose { ty, components })
    }

    /// Calls a function that returns a value.
    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Value {
        let result = self.add(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }

    /// Runs `body` with each `u32` below `count`.
    pub fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let uint = self.intern(TypeInner::Scalar(Scalar::U32));
        let counter = self.local("element", uint);
        let [zero, one, count] = [0, 1, count].map(|value| self.uint(value));
        self.store(counter, zero);
        let body = self.block(|builder| {
            let index = builder.load(counter);
            let condition = builder.binary(BinaryOperator::GreaterEqual, index, count);
            let accept = builder.block(|builder| builder.push(Statement::Break));
            builder.push(Statement::If { condition, accept, reject: Block::new() });
            body(builder, index);
            let next = builder.binary(BinaryOperator::Add, index, one);
            builder.store(counter, next);
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }
}

/// Whether a statement gives the expression its value.
pub fn is_result(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::CallResult(_)
            | Expression::AtomicResult { .. }
            | Expression::WorkGroupUniformLoadResult { .. }
            | Expression::RayQueryProceedResult
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. }
    )
}

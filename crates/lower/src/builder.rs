//! The function being built: appending expressions, statements and blocks.

use crate::place::Place;
use crate::stmt::Exit;
use crate::usage::Usage;
use crate::{Lowerer, Value};
use naga::{Block, Expression, Handle, Statement};
use rustc_hash::FxHashMap;
use shaderlens_interface::held::{HeldByLocals, HeldId};
use shaderlens_ir::variables::SourceVariable;
use shaderlens_model::Span;
use shaderlens_tree::{BinaryOp, FunctionId, Literal, LocalId, TypeId};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Frame {
    /// Its body is the innermost open block.
    pub function: naga::Function,
    pub source: Option<FunctionId>,
    pub usage: Rc<Usage>,
    /// Not in the user's text, so it has no spans.
    pub generated: bool,
    /// This is an entry point itself, and can take built-in inputs as arguments.
    pub is_entry: bool,
    /// What was built holds for the current entry point alone.
    pub depends_on_entry: bool,
    pub locals: FxHashMap<LocalId, Place>,
    pub held: HeldByLocals,
    /// The resources that the result, and then each parameter, holds on returning.
    pub held_on_return: Vec<HeldId>,
    /// The places of the enclosing assignments.
    pub targets: Vec<(Place, Option<Value>)>,
    /// The arguments and steps of the built-in function that is being expanded.
    pub operands: Vec<Value>,
    pub exits: Vec<Exit>,
    pub variables: Vec<SourceVariable>,
    pub scope_end: u32,
    pub builtins: Vec<(naga::BuiltIn, Value)>,
    pub statement_span: Span,
    /// Vectors that were made of a shorter one and a scalar, such as coordinates and a layer.
    pub extended: FxHashMap<Handle<Expression>, (Value, Value)>,
    /// Floats that were converted from 32-bit integers.
    pub integers: FxHashMap<Handle<Expression>, Value>,
    /// The first expression that no `Emit` covers yet.
    unemitted: usize,
    /// For each expression, whether WGSL would evaluate it while compiling.
    constant: Vec<bool>,
    shared: FxHashMap<Shared, Handle<Expression>>,
}

/// Expressions that are in scope everywhere, and are made once.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Global(Handle<naga::GlobalVariable>),
    Uint(u32),
}

impl Frame {
    pub fn is_constant(&self, handle: Handle<Expression>) -> bool {
        self.constant[handle.index()]
    }
}

impl Lowerer<'_> {
    /// Builds a function from nothing, leaving the current one as it was.
    pub(crate) fn in_new_frame<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Frame, T) {
        let outer = std::mem::take(&mut self.frame);
        let result = build(self);
        self.flush();
        (std::mem::replace(&mut self.frame, outer), result)
    }

    fn span_in_frame(&self, span: Span) -> naga::Span {
        if self.frame.generated { naga::Span::UNDEFINED } else { self.naga_span(span) }
    }

    fn flush(&mut self) {
        let expressions = &self.frame.function.expressions;
        let end = expressions.len();
        if self.frame.unemitted < end {
            let range = expressions.range_from(self.frame.unemitted);
            let span = self.span_in_frame(self.frame.statement_span);
            self.frame.function.body.push(Statement::Emit(range), span);
            self.frame.unemitted = end;
        }
    }

    /// Lowers a statement of the source, whose span all that it becomes will have.
    pub(crate) fn in_statement<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        if span.end <= span.start {
            return build(self);
        }
        self.flush();
        let outer = std::mem::replace(&mut self.frame.statement_span, span);
        let result = self.at(span, build);
        self.flush();
        self.frame.statement_span = outer;
        result
    }

    pub(crate) fn append(&mut self, expression: Expression) -> Handle<Expression> {
        use Expression as E;
        let shared = match expression {
            E::GlobalVariable(global) => Some(Shared::Global(global)),
            E::Literal(naga::Literal::U32(value)) => Some(Shared::Uint(value)),
            _ => None,
        };
        if let Some(&handle) = shared.as_ref().and_then(|key| self.frame.shared.get(key)) {
            return handle;
        }
        let known = |handle: &Handle<Expression>| self.frame.constant[handle.index()];
        let constant = match &expression {
            E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => true,
            // Once it has its value it is folded like the others, in branches not taken too.
            E::Override(_) => self.frame.source.is_some(),
            E::Compose { components, .. } => components.iter().all(known),
            E::AccessIndex { base: a, .. }
            | E::Splat { value: a, .. }
            | E::Swizzle { vector: a, .. }
            | E::Unary { expr: a, .. }
            | E::Relational { argument: a, .. }
            | E::As { expr: a, .. }
            | E::Bitcast { expr: a, .. } => known(a),
            E::Access { base: a, index: b } | E::Binary { left: a, right: b, .. } => {
                known(a) && known(b)
            }
            E::Select { condition, accept, reject } => {
                [condition, accept, reject].into_iter().all(known)
            }
            E::Math { arg, arg1, arg2, arg3, .. } => {
                known(arg) && [arg1, arg2, arg3].into_iter().flatten().all(known)
            }
            _ => false,
        };
        let emitted = !expression.needs_pre_emit()
            && !matches!(
                expression,
                E::CallResult(_)
                    | E::AtomicResult { .. }
                    | E::WorkGroupUniformLoadResult { .. }
                    | E::SubgroupBallotResult
                    | E::SubgroupOperationResult { .. }
            );
        if !emitted {
            self.flush();
            self.frame.unemitted += 1;
        }
        self.operations += 1;
        self.frame.constant.push(constant);
        let span = self.span_in_frame(self.span);
        let handle = self.frame.function.expressions.append(expression, span);
        if let Some(key) = shared {
            self.frame.shared.insert(key, handle);
        }
        handle
    }

    pub(crate) fn emit(&mut self, expression: Expression, ty: TypeId) -> Value {
        Value { handle: self.append(expression), ty, held: HeldId::NOTHING }
    }

    pub(crate) fn push(&mut self, statement: Statement) {
        self.flush();
        let span = self.span_in_frame(self.frame.statement_span);
        self.frame.function.body.push(statement, span);
    }

    pub(crate) fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.block_giving(build).0
    }

    pub(crate) fn block_giving<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        self.flush();
        let outer = std::mem::take(&mut self.frame.function.body);
        let result = build(self);
        self.flush();
        (std::mem::replace(&mut self.frame.function.body, outer), result)
    }

    pub(crate) fn when(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        let accept = self.block(build);
        self.push(Statement::If { condition: condition.handle, accept, reject: Block::new() });
    }

    pub(crate) fn forever(&mut self, build: impl FnOnce(&mut Self)) {
        let body = self.block(build);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    pub(crate) fn break_when(&mut self, condition: Value) {
        self.when(condition, |this| this.push(Statement::Break));
    }

    /// A loop that counts from zero up to `count`.
    pub(crate) fn repeat(&mut self, count: Value, build: impl FnOnce(&mut Self, Value)) {
        let zero = self.uint(0);
        let counter = self.temporary("i", zero);
        self.forever(|this| {
            let index = this.load_pointer(counter, TypeId::U32);
            let done = this.binary(BinaryOp::GreaterEqual, index, count);
            this.break_when(done);
            build(this, index);
            let next = this.binary_with(BinaryOp::Add, index, 1);
            this.store_pointer(counter, next);
        });
    }

    /// A pointer to a new local variable.
    pub(crate) fn variable(&mut self, name: &str, ty: TypeId) -> Handle<Expression> {
        let name = (!name.is_empty()).then(|| crate::identifier(name));
        let variable = naga::LocalVariable { name, ty: self.value_type(ty), init: None };
        let span = self.span_in_frame(self.span);
        let variable = self.frame.function.local_variables.append(variable, span);
        self.append(Expression::LocalVariable(variable))
    }

    pub(crate) fn temporary(&mut self, name: &str, value: Value) -> Handle<Expression> {
        let pointer = self.variable(name, value.ty);
        self.store_pointer(pointer, value);
        pointer
    }

    pub(crate) fn load_pointer(&mut self, pointer: Handle<Expression>, ty: TypeId) -> Value {
        self.emit(Expression::Load { pointer }, ty)
    }

    pub(crate) fn store_pointer(&mut self, pointer: Handle<Expression>, value: Value) {
        self.push(Statement::Store { pointer, value: value.handle });
    }

    pub(crate) fn is_constant(&self, value: Value) -> bool {
        self.frame.is_constant(value.handle)
    }

    /// Whether it is a constant with no operation left in it.
    pub(crate) fn is_spelled_out(&self, handle: Handle<Expression>) -> bool {
        match &self.frame.function.expressions[handle] {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
            Expression::Splat { value, .. } => self.is_spelled_out(*value),
            Expression::Compose { components, .. } => {
                components.iter().all(|&part| self.is_spelled_out(part))
            }
            _ => false,
        }
    }

    /// The same value, but never a constant: what is merely undefined or infinite at run time, such
    /// as `1.0 / 0.0`, is an error to naga and to WGSL among constants.
    pub(crate) fn opaque(&mut self, value: Value) -> Value {
        if !self.is_constant(value) {
            return value;
        }
        let pointer = self.temporary("value", value);
        self.load_pointer(pointer, value.ty)
    }

    /// The value of a scalar literal, or of every component of a splat of one.
    pub(crate) fn known(&self, value: Value) -> Option<Literal> {
        let mut expression = &self.frame.function.expressions[value.handle];
        if let &Expression::Splat { value, .. } = expression {
            expression = &self.frame.function.expressions[value];
        }
        if let &Expression::Constant(constant) = expression {
            expression = &self.module.global_expressions[self.module.constants[constant].init];
        }
        let &Expression::Literal(literal) = expression else { return None };
        use naga::Literal as L;
        Some(match literal {
            L::Bool(value) => Literal::Bool(value),
            L::I16(value) => Literal::Int(value.into()),
            L::U16(value) => Literal::Int(value.into()),
            L::I32(value) => Literal::Int(value.into()),
            L::U32(value) => Literal::Int(value.into()),
            L::I64(value) | L::AbstractInt(value) => Literal::Int(value),
            L::U64(value) => Literal::Int(value as i64),
            L::F16(value) => Literal::Float(value.into()),
            L::F32(value) => Literal::Float(value.into()),
            L::F64(value) | L::AbstractFloat(value) => Literal::Float(value),
        })
    }

    pub(crate) fn known_integer(&self, value: Value) -> Option<i64> {
        match self.known(value)? {
            Literal::Int(integer) => Some(integer),
            _ => None,
        }
    }

    pub(crate) fn call_function(
        &mut self,
        function: Handle<naga::Function>,
        arguments: Vec<Handle<Expression>>,
        ty: TypeId,
    ) -> Value {
        let returns = self.module.functions[function].result.is_some();
        let result = returns.then(|| self.emit(Expression::CallResult(function), ty));
        self.push(Statement::Call { function, arguments, result: result.map(|r| r.handle) });
        result.unwrap_or_else(|| self.zero(ty))
    }

    pub(crate) fn argument(
        &mut self,
        name: &str,
        ty: Handle<naga::Type>,
        binding: Option<naga::Binding>,
    ) -> Handle<Expression> {
        let name = (!name.is_empty()).then(|| crate::identifier(name));
        let arguments = &mut self.frame.function.arguments;
        arguments.push(naga::FunctionArgument { name, ty, binding });
        let index = arguments.len() as u32 - 1;
        self.append(Expression::FunctionArgument(index))
    }
}

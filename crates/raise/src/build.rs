//! Tools with which a pass builds expressions, temporaries and helper functions.

use naga::MathFunction;
use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Function, FunctionId, Literal, Local, Mode, Op, Program, Stmt,
    StmtKind, Type, TypeId,
};
use std::hash::Hash;

/// Calls `rewrite` with the body of each function that there is at the start. While it runs, that
/// function's `body` is `None`.
pub fn rewrite_functions(program: &mut Program, rewrite: &mut dyn FnMut(&mut Builder, &mut Block)) {
    for function in (0..program.functions.len() as u32).map(FunctionId) {
        if let Some(mut body) = program[function].body.take() {
            rewrite(&mut Builder { program, function }, &mut body);
            program[function].body = Some(body);
        }
    }
}

/// Builds parts of one function, and works out their types.
pub struct Builder<'a> {
    pub program: &'a mut Program,
    pub function: FunctionId,
}

impl Builder<'_> {
    /// Declares a new local at the end of `block`, and gives its place.
    pub fn declare(
        &mut self,
        block: &mut Block,
        name: &str,
        ty: TypeId,
        value: Option<Expr>,
    ) -> Expr {
        let span = value.as_ref().map_or(Span::default(), |value| value.span);
        let local = self.program[self.function].add_local(Local::new(name, ty, Span::default()));
        block.push(Stmt::new(StmtKind::Declare(local, value), span));
        Expr::new(ExprKind::Local(local), ty, span)
    }

    /// Evaluates a value at the end of `block`, and gives what stands for it from then on.
    pub fn save(&mut self, block: &mut Block, name: &str, value: Expr) -> Expr {
        match value.kind {
            ExprKind::Literal(_) | ExprKind::Zero => value,
            _ => self.declare(block, name, value.ty, Some(value)),
        }
    }

    /// A whole number as a scalar, or in each component of a vector or matrix.
    pub fn number(&mut self, value: i64, ty: TypeId) -> Expr {
        let scalar = self.program.types.scalar_of(ty).unwrap_or(Scalar::U32);
        let literal = match scalar {
            Scalar::Bool => Literal::Bool(value != 0),
            _ if scalar.is_float() => Literal::Float(value as f64),
            _ => Literal::Int(value),
        };
        Expr::literal(literal, self.program.types.scalar(scalar), Span::default()).convert(ty)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let types = &mut self.program.types;
        let shape = if matches!(types[right.ty], Type::Scalar(_)) { left.ty } else { right.ty };
        let scalar = if op.is_comparison() { None } else { types.scalar_of(left.ty) };
        let ty = types.with_scalar(shape, scalar.unwrap_or(Scalar::Bool));
        let span = [left.span, right.span].into_iter().find(|it| it.end > it.start);
        Expr { span: span.unwrap_or_default(), ..Expr::binary(op, left, right, ty) }
    }

    /// An element of an array or a vector, or `m[i]`.
    pub fn index(&mut self, base: Expr, index: Expr) -> Expr {
        let ty = self.program.types.element(base.ty).unwrap_or(TypeId::ERROR);
        base.index(index, ty)
    }

    /// A member, a component or an element, by its number.
    pub fn part(&mut self, base: Expr, index: u32) -> Expr {
        match self.program.types[base.ty] {
            Type::Struct(id) => {
                base.member(index, self.program.types[id].members[index as usize].ty)
            }
            Type::Vector(scalar, _) => {
                base.swizzle(vec![index as u8], self.program.types.scalar(scalar))
            }
            _ => self.index(base, Expr::int(index as i32, Span::default())),
        }
    }

    /// The same shape over another scalar.
    pub fn convert(&mut self, value: Expr, scalar: Scalar) -> Expr {
        let ty = self.program.types.with_scalar(value.ty, scalar);
        value.convert(ty)
    }

    /// The same shape and bits over another scalar of that size.
    pub fn bitcast(&mut self, value: Expr, scalar: Scalar) -> Expr {
        let (ty, span) = (self.program.types.with_scalar(value.ty, scalar), value.span);
        if ty == value.ty { value } else { Expr::op(Op::Bitcast, vec![value], ty, span) }
    }

    /// Of a function that gives the type of its first argument.
    pub fn math(&self, function: MathFunction, arguments: Vec<Expr>) -> Expr {
        let (ty, span) = (arguments[0].ty, arguments[0].span);
        Expr::op(Op::Math(function), arguments, ty, span)
    }

    pub fn select(&self, condition: Expr, accept: Expr, reject: Expr) -> Expr {
        let (ty, span) = (accept.ty, accept.span);
        Expr::op(Op::Select, vec![condition, accept, reject], ty, span)
    }

    pub fn call(&self, function: FunctionId, arguments: Vec<Expr>, span: Span) -> Expr {
        Expr::new(ExprKind::Call(function, arguments), self.program[function].result, span)
    }

    /// `value`, after the statements if there are any.
    pub fn after(&self, block: Block, value: Expr) -> Expr {
        let (ty, span) = (value.ty, value.span);
        match block.is_empty() {
            true => value,
            false => Expr::new(ExprKind::Sequence(block, value.into()), ty, span),
        }
    }

    /// Adds a function. `body` gets the places of its parameters.
    pub fn helper(
        &mut self,
        name: &str,
        parameters: &[(&str, TypeId, Mode)],
        result: TypeId,
        body: &mut dyn FnMut(&mut Builder, Vec<Expr>) -> Block,
    ) -> FunctionId {
        let nowhere = Span::default();
        let mut helper = Function::new(name, result, nowhere);
        let places = parameters.iter().map(|&(name, ty, mode)| {
            let local = helper.add_parameter(Local::new(name, ty, nowhere), mode);
            Expr::new(ExprKind::Local(local), ty, nowhere)
        });
        let places = places.collect();
        let function = self.program.add_function(helper);
        let body = body(&mut Builder { program: self.program, function }, places);
        self.program[function].body = Some(body);
        function
    }
}

/// The helpers that a pass has made, by what each is for.
pub struct Helpers<Key>(FxHashMap<Key, FunctionId>);

impl<Key> Default for Helpers<Key> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Eq + Hash> Helpers<Key> {
    /// `make` may ask for other helpers.
    pub fn get(&mut self, key: Key, make: impl FnOnce(&mut Self) -> FunctionId) -> FunctionId {
        if let Some(&made) = self.0.get(&key) {
            return made;
        }
        let made = make(self);
        self.0.insert(key, made);
        made
    }
}

//! Tools for the passes that turn operations into HLSL's own functions.

use shaderlens_model::{Scalar, Span};
use shaderlens_raise::{Builder, Helpers, rewrite_functions};
use shaderlens_tree::{
    Block, Definition, Expr, ExprKind, FunctionId, Mode, Op, Program, Stmt, StmtKind, Type, TypeId,
    rewrite_exprs,
};

pub const NOWHERE: Span = Span::new(0, 0);

/// A call of an intrinsic, or with a dot before the name, of a method of the first argument. It is
/// an `Op::Defined` without the definition, since nothing expands it any more.
pub fn intrinsic(name: &str, arguments: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    let count = arguments.len();
    call(name, arguments, count, ty, span)
}

/// An intrinsic whose arguments from `inputs` on are places for its results.
pub fn call(name: &str, arguments: Vec<Expr>, inputs: usize, ty: TypeId, span: Span) -> Expr {
    let mode = |index| if index < inputs { Mode::In } else { Mode::Out };
    let outputs = arguments[inputs..].iter().map(|it| Expr::new(ExprKind::Zero, it.ty, NOWHERE));
    let definition = Definition {
        name: name.trim_start_matches('.').into(),
        method: name.starts_with('.'),
        parameters: (0..arguments.len()).map(mode).collect(),
        steps: Vec::new(),
        outputs: outputs.collect(),
        result: None,
    };
    Expr::op(Op::Defined(definition.into()), arguments, ty, span)
}

/// Every expression of every function and initialiser, each after its operands. In an initialiser the
/// builder cannot declare locals.
pub fn rewrite(program: &mut Program, rewrite: &mut dyn FnMut(&mut Builder, &mut Expr)) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| rewrite(builder, expr))
    });
    for index in 0..program.globals.len() {
        if let Some(mut init) = program.globals[index].init.take() {
            let builder = &mut Builder { program, function: FunctionId(0) };
            init.rewrite(&mut |expr| rewrite(builder, expr));
            program.globals[index].init = Some(init);
        }
    }
}

/// An operation that has been taken out of its expression.
pub struct Operation {
    pub op: Op,
    pub arguments: Vec<Expr>,
    pub ty: TypeId,
    pub span: Span,
}

impl Operation {
    /// The intrinsic with these arguments, which gives `ty`.
    pub fn named(self, name: &str, ty: TypeId) -> Expr {
        intrinsic(name, self.arguments, ty, self.span)
    }

    pub fn unchanged(self) -> Expr {
        Expr::op(self.op, self.arguments, self.ty, self.span)
    }
}

/// Replaces each `Op` by what `replace` gives, converted to the type that it had.
pub fn replace_operations(
    program: &mut Program,
    replace: &mut dyn FnMut(&mut Builder, Operation) -> Expr,
) {
    rewrite(program, &mut |builder, expr| {
        let (ty, span) = (expr.ty, expr.span);
        if let ExprKind::Op(op, arguments) = &mut expr.kind
            && !matches!(op, Op::Defined(_))
        {
            let (op, arguments) = (op.clone(), std::mem::take(arguments));
            *expr = replace(builder, Operation { op, arguments, ty, span }).convert(ty);
        }
    });
}

/// Helper functions, by their names and the types that they take and give.
#[derive(Default)]
pub struct Library(Helpers<(String, Vec<TypeId>)>);

impl Library {
    pub fn function(
        &mut self,
        builder: &mut Builder,
        name: &str,
        parameters: &[(&str, TypeId, Mode)],
        result: TypeId,
        body: &mut dyn FnMut(&mut Builder, Vec<Expr>) -> Block,
    ) -> FunctionId {
        let types = parameters.iter().map(|it| it.1).chain([result]).collect();
        self.0.get((name.into(), types), |_| builder.helper(name, parameters, result, body))
    }
}

pub fn returning(value: Expr) -> Stmt {
    Stmt::new(StmtKind::Return(Some(value)), NOWHERE)
}

pub fn construct(parts: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    Expr::new(ExprKind::Construct(parts), ty, span)
}

pub fn scalar_of(program: &Program, value: &Expr) -> Scalar {
    program.types.scalar_of(value.ty).unwrap_or(Scalar::U32)
}

pub fn is_aggregate(program: &Program, ty: TypeId) -> bool {
    matches!(program.types[ty], Type::Struct(_) | Type::Array(..))
}

/// What is left once every array is taken off.
pub fn innermost(program: &Program, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = program.types[ty] {
        ty = element;
    }
    ty
}

pub fn unsupported(what: &str, span: Span) -> shaderlens_model::Diagnostic {
    let span = Some(span).filter(|it| it.end > it.start);
    shaderlens_model::Diagnostic::error(format!("{what} cannot be translated to HLSL"), span)
}

//! What a dialect adds to the checker.

use super::Checker;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{Expr, FunctionId, Global, Literal, Member, Mode, TypeId};

/// The hooks through which a language declares its resources, stage variables and entry points.
///
/// A dialect keeps its state in a field of [`Checker`]. A hook that returns `None` leaves the
/// construct to the checker, which reports it if it means nothing. A hook that has reported a fault
/// returns `TypeId::ERROR` or `Expr::error`. No hook is given an operand of the error type.
pub trait Dialect {
    /// Before any declaration: versions, extensions and pragmas.
    fn begin(&self, _cx: &mut Checker, _module: &ast::Module) {}

    /// After every function body is checked.
    fn finish(&self, _cx: &mut Checker) {}

    /// A built-in type, for a name that the source does not declare. `args` is `None` without angle
    /// brackets. The checker knows `void`, and the scalars, vectors and matrices of HLSL and Slang.
    fn type_named(
        &self,
        _cx: &mut Checker,
        _name: &str,
        _args: Option<&[GenericArg]>,
        _span: Span,
    ) -> Option<TypeId> {
        None
    }

    /// A built-in variable or constant, for a name that the source does not declare.
    fn value_named(&self, _cx: &mut Checker, _name: &str, _span: Span) -> Option<Expr> {
        None
    }

    /// Built-in names to suggest for a misspelt one.
    fn names(&self, _cx: &Checker) -> Vec<&'static str> {
        Vec::new()
    }

    /// Sees every declaration outside a type first, and returns whether it has dealt with it. It
    /// must deal with `Block`, `Precision` and `Qualifiers`.
    fn declaration(&self, _cx: &mut Checker, _decl: &ast::Decl) -> bool {
        false
    }

    /// Completes a global or static variable before it is added. It arrives with its name, type and
    /// initialiser, and the storage that `static`, `const`, `groupshared`, `shared`, `uniform`,
    /// `in` and `out` imply.
    fn global(&self, _cx: &mut Checker, _modifiers: &ast::Modifiers, _global: &mut Global) {}

    /// Completes a member of a struct or block.
    fn member(&self, _cx: &mut Checker, _modifiers: &ast::Modifiers, _member: &mut Member) {}

    /// The type of a parameter, local or alias once its qualifiers are applied.
    fn qualify(&self, _cx: &mut Checker, _modifiers: &ast::Modifiers, ty: TypeId) -> TypeId {
        ty
    }

    /// A definition of a function that is neither generic nor a member, whose parameters match
    /// `function.params` one for one. Its body is not checked yet. This is where it gains semantics
    /// and becomes an entry point.
    fn function(
        &self,
        _cx: &mut Checker,
        _id: FunctionId,
        _modifiers: &ast::Modifiers,
        _function: &ast::Function,
    ) {
    }

    /// Sees every call and subscript before its operands are checked, as `t.mips[0][xy]` needs.
    fn expression(&self, _cx: &mut Checker, _expr: &ast::Expr) -> Option<Expr> {
        None
    }

    /// A method of a resource.
    fn method(&self, _cx: &mut Checker, _receiver: &Expr, _call: &Call) -> Option<Expr> {
        None
    }

    /// A subscript of a texture. The checker itself reaches into buffers.
    fn index(&self, _cx: &mut Checker, _base: &Expr, _index: &Expr, _span: Span) -> Option<Expr> {
        None
    }

    /// A construction of a resource, such as `sampler2D(texture, sampler)`.
    fn construct(
        &self,
        _cx: &mut Checker,
        _ty: TypeId,
        _args: &[Expr],
        _span: Span,
    ) -> Option<Expr> {
        None
    }

    /// A place is about to be written. The checker itself refuses constants, uniforms, inputs and
    /// resources with `Access::Read`.
    fn written(&self, _cx: &mut Checker, _place: &Expr) {}
}

/// What stands between angle brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GenericArg {
    Type(TypeId),
    Value(Literal),
}

/// A call of a built-in function or method. No argument has the error type.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: ast::Ident,
    /// Those written out, as in `Load<float>`.
    pub generics: Vec<GenericArg>,
    pub args: Vec<Expr>,
    pub span: Span,
}

/// One overload of a built-in function or method.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// `Mode::Ref` takes a writable place of exactly the type.
    pub params: Vec<(TypeId, Mode)>,
    pub result: TypeId,
    /// For whoever made it, to know it again. Of two that fit equally well, the earlier is chosen.
    pub row: usize,
}

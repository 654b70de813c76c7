//! What a dialect adds to the checker.

use super::generics::Arg;
use super::meaning::Meaning;
use super::scope::ScopeId;
use super::types::Shape;
use super::{Checker, Rules};
use crate::builtins::Table;
use crate::{glsl, hlsl, slang};
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Expr, FunctionId, Global, Literal, Member, Mode, Precision, Qualifiers, StmtKind, Storage,
    TypeId,
};

pub(crate) fn of(language: Language) -> &'static dyn Dialect {
    match language {
        Language::Glsl => &glsl::Glsl,
        Language::Slang => &slang::Slang,
        Language::Hlsl | Language::Wgsl => &hlsl::Hlsl,
    }
}

/// All that is particular to a language: a table for plain choices, and hooks for the rest.
///
/// A dialect keeps its state in a field of [`Checker`]. A hook that returns `None` leaves the
/// construct to the checker, which reports it if it means nothing. A hook that has reported a fault
/// returns `TypeId::ERROR` or `Expr::error`. No hook is given an operand of the error type.
pub(crate) trait Dialect {
    fn rules(&self) -> &'static Rules;

    /// The built-in functions.
    fn functions(&self) -> &'static Table;

    /// The scope around every file and prelude.
    fn outer_scope(&self, _cx: &mut Checker) -> Option<ScopeId> {
        None
    }

    /// Before any declaration: versions, extensions and pragmas.
    fn begin(&self, _cx: &mut Checker, _module: &ast::Module) {}

    /// After every function body is checked.
    fn finish(&self, _cx: &mut Checker) {}

    /// A built-in type that is asked for before `type_named`, and sees its arguments unresolved.
    fn data_type(
        &self,
        _cx: &mut Checker,
        _name: &str,
        _args: Option<&[Arg]>,
        _span: Span,
    ) -> Option<TypeId> {
        None
    }

    /// A built-in type, for a name that the source does not declare. `args` is `None` without angle
    /// brackets. The checker knows `void`.
    fn type_named(
        &self,
        _cx: &mut Checker,
        _name: &str,
        _args: Option<&[GenericArg]>,
        _span: Span,
    ) -> Option<TypeId> {
        None
    }

    /// Anything else that is built in, such as a variable.
    fn named(&self, _cx: &mut Checker, _name: &ast::Ident) -> Option<Meaning> {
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

    fn storage(
        &self,
        cx: &Checker,
        variable: &ast::Variable,
        modifiers: &ast::Modifiers,
    ) -> Storage;

    /// The qualifiers that are the dialect's own, of a declaration with this type.
    fn qualifiers(
        &self,
        cx: &Checker,
        modifiers: &ast::Modifiers,
        written: Option<&ast::TypeExpr>,
        ty: TypeId,
    ) -> Qualifiers;

    /// The precision that a type's name states, by which overloads may differ.
    fn precision_named(&self, _cx: &Checker, _written: &ast::TypeExpr) -> Option<Precision> {
        None
    }

    /// Completes a global or static variable before it is added. It arrives with its name, type,
    /// initialiser and storage.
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

    /// Sees an expression that is a whole statement, which may be a keyword of an extension.
    fn statement(&self, _cx: &mut Checker, _expr: &ast::Expr) -> Option<StmtKind> {
        None
    }

    /// A call whose arguments need not be values.
    fn syntax_call(
        &self,
        _cx: &mut Checker,
        _callee: &ast::Expr,
        _args: &[ast::Expr],
        _span: Span,
    ) -> Option<Meaning> {
        None
    }

    /// Whether `intrinsic` knows a function that the table does not.
    fn has_intrinsic(&self, _name: &str) -> bool {
        false
    }

    /// Sees a call that no declared function fits, before the table does.
    fn intrinsic(&self, _cx: &mut Checker, _call: &Call) -> Option<Expr> {
        None
    }

    /// A built-in method.
    fn method(&self, _cx: &mut Checker, _receiver: &Expr, _call: &Call) -> Option<Expr> {
        None
    }

    /// A subscript of a texture. The checker itself reaches into buffers.
    fn index(&self, _cx: &mut Checker, _base: &Expr, _index: &Expr, _span: Span) -> Option<Expr> {
        None
    }

    /// `T(args)`.
    fn construct(&self, cx: &mut Checker, ty: TypeId, args: Vec<Expr>, span: Span) -> Expr;

    /// A cast that is no conversion of numbers.
    fn cast(&self, cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr;

    /// A value from an initialiser list.
    fn initialise(&self, cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr;

    /// The length that an initialiser list gives an array without one.
    fn list_length(&self, cx: &Checker, element: TypeId, items: &[Expr]) -> u64;

    /// What an implicit conversion between two different scalars costs, if there is one.
    fn scalar_cost(&self, cx: &Checker, value: &Expr, from: Scalar, to: Scalar) -> Option<u32>;

    fn shape_cost(&self, from: Shape, to: Shape) -> Option<u32>;

    /// The scalar in which an operator works on two different ones.
    fn common_scalar(
        &self,
        cx: &Checker,
        left: (&Expr, Scalar),
        right: (&Expr, Scalar),
    ) -> Option<Scalar>;

    /// Likewise for two different shapes, of which neither is a scalar.
    fn common_shape(&self, left: Shape, right: Shape) -> Option<Shape>;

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

//! Checks a syntax tree and builds the typed tree.

mod dialect;

pub use dialect::{Call, Dialect, GenericArg, Signature};

use crate::tree::{Block, Expr, Literal, Member, Module, TypeId};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_syntax::ast;

pub struct Checker {
    pub module: Module,
    pub options: ReadOptions,
    pub hlsl: crate::hlsl::State,
    /// Of the code being checked, which in a prelude may differ from the user's.
    pub language: Language,
    diagnostics: Vec<Diagnostic>,
}

impl Checker {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives the expression that stands for it.
    pub fn error(&mut self, message: impl Into<String>, span: Span) -> Expr {
        self.report(Diagnostic::error(message, span));
        Expr::error(span)
    }

    pub fn warning(&mut self, message: impl Into<String>, span: Span) {
        self.report(Diagnostic::warning(message, span));
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.module.types.name(ty, self.module.language)
    }

    /// Whether the code being checked is a prelude's.
    pub fn in_prelude(&self) -> bool {
        false
    }

    pub fn resolve_type(&mut self, ty: &ast::TypeExpr) -> TypeId {
        self.expression(ty).ty
    }

    /// An array of this size, or with `Length::Runtime`.
    pub fn array_type(&mut self, element: TypeId, _size: Option<&ast::Expr>) -> TypeId {
        element
    }

    /// The variables among the declarations of a block, each through [`Dialect::member`].
    pub fn block_members(&mut self, _declarations: &[ast::Decl]) -> Vec<Member> {
        Vec::new()
    }

    /// Makes a name in the current scope stand for an expression, such as a member of a block.
    pub fn define_value(&mut self, _name: &ast::Ident, _value: Expr) {}

    pub fn expression(&mut self, expr: &ast::Expr) -> Expr {
        self.error("expressions cannot be checked yet", expr.span)
    }

    /// Converts implicitly, or reports why not.
    pub fn coerce(&mut self, value: Expr, ty: TypeId) -> Expr {
        value.convert(ty)
    }

    /// Whether [`Checker::coerce`] would succeed.
    pub fn converts(&mut self, value: &Expr, ty: TypeId) -> bool {
        value.ty == ty
    }

    /// `T(args)`.
    pub fn construct(&mut self, _ty: TypeId, _args: Vec<Expr>, span: Span) -> Expr {
        Expr::error(span)
    }

    /// `left op right` by the language's rules.
    pub fn binary(&mut self, _op: ast::BinaryOp, left: Expr, _right: Expr, _span: Span) -> Expr {
        left
    }

    /// The type that both take in arithmetic, heeding literals without a suffix.
    pub fn common_type(&mut self, left: &Expr, _right: &Expr) -> Option<TypeId> {
        Some(left.ty)
    }

    /// The value of a constant scalar. Reports nothing.
    pub fn literal(&mut self, _value: &Expr) -> Option<Literal> {
        None
    }

    /// A constant as `Literal` and `Construct` alone. Reports nothing.
    pub fn constant(&mut self, _value: &Expr) -> Option<Expr> {
        None
    }

    /// Checks an expression that must be a constant integer from 0 to `u32::MAX`.
    pub fn constant_u32(&mut self, _expr: &ast::Expr) -> Option<u32> {
        None
    }

    /// Evaluates `value` once, at the end of `before`, and gives an expression that can be cloned.
    pub fn temporary(&mut self, value: Expr, _before: &mut Block) -> Expr {
        value
    }

    /// Whether the place can be written. Reports why not.
    pub fn writable(&mut self, _place: &Expr) -> bool {
        true
    }

    /// The index of the best overload and the arguments converted for it, or reports the candidates.
    pub fn choose(&mut self, _call: &Call, _overloads: &[Signature]) -> Option<(usize, Vec<Expr>)> {
        None
    }

    /// Calls the function `name` of a prelude: source text in any language, parsed on first use,
    /// that may hold overloads, templates and helpers, and sees no name of the user's.
    pub fn call_prelude(
        &mut self,
        _language: Language,
        _source: &'static str,
        _name: &str,
        _args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        Expr::error(span)
    }
}

//! Slang as a dialect: HLSL's hooks, but for those that it has of its own.

use super::{constructors, intrinsics, lists, rules};
use crate::builtins::{self, Table};
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use crate::check::scope::ScopeId;
use crate::check::types::Shape;
use crate::check::{Call, Checker, Dialect, GenericArg, Rules};
use crate::hlsl::{self, Hlsl};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{Expr, FunctionId, Global, Member, Qualifiers, Storage, Type, TypeId};
use std::sync::OnceLock;

pub struct Slang;

impl Dialect for Slang {
    fn rules(&self) -> &'static Rules {
        &rules::RULES
    }

    fn functions(&self) -> &'static Table {
        static TABLE: OnceLock<Table> = OnceLock::new();
        TABLE.get_or_init(|| builtins::table(&[builtins::slang::GROUPS, builtins::hlsl::GROUPS]))
    }

    fn storage(
        &self,
        cx: &Checker,
        variable: &ast::Variable,
        modifiers: &ast::Modifiers,
    ) -> Storage {
        rules::storage(cx, variable, modifiers)
    }

    fn construct(&self, cx: &mut Checker, ty: TypeId, args: Vec<Expr>, span: Span) -> Expr {
        match constructors::construct(cx, ty, args, span) {
            Ok(value) => value,
            Err(args) if matches!(cx.program.types[ty], Type::Array(..)) && !args.is_empty() => {
                cx.construct_by_parts(ty, args, span)
            }
            Err(args) => hlsl::construct(cx, ty, args, "", span),
        }
    }

    fn cast(&self, cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
        constructors::cast(cx, value, ty, span)
    }

    fn initialise(&self, cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        lists::initialise(cx, ty, items, span)
    }

    fn list_length(&self, cx: &Checker, element: TypeId, items: &[Expr]) -> u64 {
        lists::length(cx, element, items)
    }

    fn scalar_cost(&self, cx: &Checker, value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        Hlsl.scalar_cost(cx, value, from, to)
    }

    fn shape_cost(&self, from: Shape, to: Shape) -> Option<u32> {
        rules::shape_cost(from, to)
    }

    fn common_scalar(
        &self,
        cx: &Checker,
        left: (&Expr, Scalar),
        right: (&Expr, Scalar),
    ) -> Option<Scalar> {
        Hlsl.common_scalar(cx, left, right)
    }

    fn common_shape(&self, left: Shape, right: Shape) -> Option<Shape> {
        rules::common_shape(left, right)
    }

    fn outer_scope(&self, cx: &mut Checker) -> Option<ScopeId> {
        Some(super::prelude_scope(cx))
    }

    fn begin(&self, cx: &mut Checker, module: &ast::Module) {
        cx.hlsl.flavour = &rules::FLAVOUR;
        super::begin(cx, module);
        Hlsl.begin(cx, module);
    }

    fn finish(&self, cx: &mut Checker) {
        Hlsl.finish(cx);
        super::byte_bools::narrow(cx);
        if !cx.reports.has_errors() {
            super::voids::remove_parameters(&mut cx.program);
        }
    }

    fn data_type(
        &self,
        cx: &mut Checker,
        name: &str,
        args: Option<&[Arg]>,
        span: Span,
    ) -> Option<TypeId> {
        Hlsl.data_type(cx, name, args, span)
            .or_else(|| intrinsics::data_type(cx, name, args?, span))
    }

    fn type_named(
        &self,
        cx: &mut Checker,
        name: &str,
        args: Option<&[GenericArg]>,
        span: Span,
    ) -> Option<TypeId> {
        Hlsl.type_named(cx, name, args, span)
    }

    fn named(&self, cx: &mut Checker, name: &ast::Ident) -> Option<Meaning> {
        intrinsics::named(cx, name)
    }

    fn names(&self, cx: &Checker) -> Vec<&'static str> {
        Hlsl.names(cx)
    }

    fn declaration(&self, cx: &mut Checker, decl: &ast::Decl) -> bool {
        Hlsl.declaration(cx, decl)
    }

    fn qualifiers(
        &self,
        cx: &Checker,
        modifiers: &ast::Modifiers,
        written: Option<&ast::TypeExpr>,
        ty: TypeId,
    ) -> Qualifiers {
        Hlsl.qualifiers(cx, modifiers, written, ty)
    }

    fn global(&self, cx: &mut Checker, modifiers: &ast::Modifiers, global: &mut Global) {
        Hlsl.global(cx, modifiers, global);
    }

    fn member(&self, cx: &mut Checker, modifiers: &ast::Modifiers, member: &mut Member) {
        Hlsl.member(cx, modifiers, member);
    }

    fn function(
        &self,
        cx: &mut Checker,
        id: FunctionId,
        modifiers: &ast::Modifiers,
        function: &ast::Function,
    ) {
        Hlsl.function(cx, id, modifiers, function);
    }

    fn expression(&self, cx: &mut Checker, expr: &ast::Expr) -> Option<Expr> {
        Hlsl.expression(cx, expr)
    }

    fn syntax_call(
        &self,
        cx: &mut Checker,
        callee: &ast::Expr,
        args: &[ast::Expr],
        span: Span,
    ) -> Option<Meaning> {
        intrinsics::syntax_call(cx, callee, args, span)
    }

    fn has_intrinsic(&self, name: &str) -> bool {
        intrinsics::INTRINSICS.contains(&name)
    }

    fn intrinsic(&self, cx: &mut Checker, call: &Call) -> Option<Expr> {
        intrinsics::call(cx, call)
    }

    fn method(&self, cx: &mut Checker, receiver: &Expr, call: &Call) -> Option<Expr> {
        Hlsl.method(cx, receiver, call).or_else(|| intrinsics::method(cx, receiver, call))
    }

    fn index(&self, cx: &mut Checker, base: &Expr, index: &Expr, span: Span) -> Option<Expr> {
        Hlsl.index(cx, base, index, span)
    }
}

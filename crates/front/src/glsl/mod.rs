//! What is particular to GLSL: versions and extensions, type names, qualifiers, interface blocks,
//! built-in variables, and the functions of textures, images and tensors.

mod features;
mod forbidden;
mod images;
mod implicit_sizes;
mod interface;
mod memory;
mod qualifiers;
mod rules;
mod stage;
mod tensors;
mod textures;
mod types;
mod variables;

pub(crate) use features::require;
pub(crate) use rules::remainder;
pub(crate) use variables::variable_type;

use crate::builtins::{self, Group, Table};
use crate::check::meaning::Meaning;
use crate::check::scope::ScopeId;
use crate::check::types::Shape;
use crate::check::{Checker, Dialect, GenericArg, Rules};
use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Expr, FunctionId, Global, GlobalId, Member, Precision, Qualifiers, StmtKind, Storage, TypeId,
};
use std::sync::OnceLock;

pub struct Glsl;

#[derive(Default)]
pub struct State {
    features: features::Features,
    stage: stage::StageState,
    defaults: interface::Defaults,
    implicit_sizes: implicit_sizes::ImplicitSizes,
    /// The latest `precision` statement for a type in each scope.
    precisions: FxHashMap<(ScopeId, TypeId), Precision>,
    builtins: FxHashMap<&'static str, GlobalId>,
}

const FUNCTIONS: &[Group] = &[
    ("430 310es GL_ARB_compute_shader GL_ARB_shader_storage_buffer_object", memory::ROWS),
    ("GL_KHR_memory_scope_semantics", memory::SCOPED_ROWS),
    ("", textures::ROWS),
    ("420 310es GL_ARB_shader_image_load_store", images::ROWS),
    ("", images::SUBPASS_ROWS),
    ("GL_ARM_tensors", tensors::ROWS),
];

impl Dialect for Glsl {
    fn rules(&self) -> &'static Rules {
        &rules::RULES
    }

    fn functions(&self) -> &'static Table {
        static TABLE: OnceLock<Table> = OnceLock::new();
        TABLE.get_or_init(|| builtins::table(&[builtins::glsl::GROUPS, FUNCTIONS]))
    }

    fn storage(
        &self,
        _: &Checker,
        variable: &ast::Variable,
        modifiers: &ast::Modifiers,
    ) -> Storage {
        rules::storage(variable, modifiers)
    }

    fn construct(&self, cx: &mut Checker, ty: TypeId, args: Vec<Expr>, span: Span) -> Expr {
        rules::construct(cx, ty, args, span)
    }

    fn cast(&self, cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
        cx.report_bad_cast(value.ty, ty, span)
    }

    fn initialise(&self, cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        rules::initialise(cx, ty, items, span)
    }

    fn list_length(&self, _: &Checker, _: TypeId, items: &[Expr]) -> u64 {
        items.len() as u64
    }

    fn scalar_cost(&self, cx: &Checker, _: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        rules::scalar_cost(cx, from, to)
    }

    fn shape_cost(&self, _: Shape, _: Shape) -> Option<u32> {
        None
    }

    fn common_scalar(
        &self,
        cx: &Checker,
        left: (&Expr, Scalar),
        right: (&Expr, Scalar),
    ) -> Option<Scalar> {
        rules::common_scalar(cx, left.1, right.1)
    }

    fn common_shape(&self, _: Shape, _: Shape) -> Option<Shape> {
        None
    }

    fn begin(&self, cx: &mut Checker, module: &ast::Module) {
        features::read(cx, module);
        stage::begin(cx, module);
        forbidden::check(cx, module);
        cx.glsl.implicit_sizes = implicit_sizes::ImplicitSizes::gather(module);
    }

    fn finish(&self, cx: &mut Checker) {
        stage::finish(cx);
    }

    fn type_named(
        &self,
        cx: &mut Checker,
        name: &str,
        args: Option<&[GenericArg]>,
        span: Span,
    ) -> Option<TypeId> {
        match (name, args) {
            ("tensorARM", _) => Some(tensors::tensor_type(cx, args.unwrap_or_default(), span)),
            (_, None) => types::named(cx, name, span),
            (_, Some(_)) => None,
        }
    }

    fn named(&self, cx: &mut Checker, name: &ast::Ident) -> Option<Meaning> {
        variables::named(cx, &name.name, name.span).map(Meaning::Value)
    }

    fn names(&self, _: &Checker) -> Vec<&'static str> {
        variables::names().chain(types::COMMON_NAMES.split(' ')).collect()
    }

    fn declaration(&self, cx: &mut Checker, decl: &ast::Decl) -> bool {
        match &decl.kind {
            ast::DeclKind::Block(block) => interface::block(cx, &decl.modifiers, block),
            ast::DeclKind::Precision(ty) => qualifiers::precision(cx, &decl.modifiers, ty),
            ast::DeclKind::Qualifiers(names) if names.is_empty() => interface::defaults(cx, decl),
            ast::DeclKind::Qualifiers(names) => interface::requalify(cx, &decl.modifiers, names),
            ast::DeclKind::Variable(variable) if variable.name.name.starts_with("gl_") => {
                variables::redeclare(cx, &decl.modifiers, variable);
            }
            ast::DeclKind::Variable(variable)
                if cx.glsl.implicit_sizes.redeclarations.contains(&variable.name.span) => {}
            ast::DeclKind::Variable(variable) => {
                return stage::name_workgroup_size(cx, &decl.modifiers, variable);
            }
            _ => return false,
        }
        true
    }

    fn qualifiers(
        &self,
        cx: &Checker,
        modifiers: &ast::Modifiers,
        _: Option<&ast::TypeExpr>,
        ty: TypeId,
    ) -> Qualifiers {
        qualifiers::declared(cx, modifiers, ty)
    }

    fn global(&self, cx: &mut Checker, modifiers: &ast::Modifiers, global: &mut Global) {
        interface::global(cx, modifiers, global);
    }

    fn member(&self, cx: &mut Checker, modifiers: &ast::Modifiers, member: &mut Member) {
        interface::member(cx, modifiers, member);
    }

    fn qualify(&self, cx: &mut Checker, modifiers: &ast::Modifiers, ty: TypeId) -> TypeId {
        qualifiers::with_access(cx, modifiers, ty)
    }

    fn function(
        &self,
        cx: &mut Checker,
        id: FunctionId,
        modifiers: &ast::Modifiers,
        function: &ast::Function,
    ) {
        stage::function(cx, id, modifiers, function);
    }

    fn statement(&self, cx: &mut Checker, expr: &ast::Expr) -> Option<StmtKind> {
        stage::demote(cx, expr)
    }

    fn written(&self, cx: &mut Checker, place: &Expr) {
        interface::written(cx, place);
    }
}

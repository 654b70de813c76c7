//! What is particular to HLSL, and shared with Slang: resources, bindings and entry points.

mod buffers;
mod declarations;
mod entry;

pub(crate) mod lists;
mod numbers;
mod quads;
mod qualifiers;
mod rules;
mod textures;
mod types;

pub(crate) use rules::construct;
pub(crate) use types::layout_named;

use crate::builtins::{self, Table};
use crate::check::generics::Arg;
use crate::check::types::Shape;
use crate::check::{Call, Checker, Dialect, GenericArg, Rules, Signature};
use shaderlens_model::{Scalar, Span, Stage};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, Global, Layout, Major, Member, Mode, Precision, Qualifiers,
    Stmt, Storage, Type, TypeId,
};
use std::sync::OnceLock;

pub struct Hlsl;

/// What HLSL and Slang each make of the declarations that they share.
pub(crate) struct Flavour {
    /// How matrices are stored when the source does not say.
    pub major: Major,
    pub constant_layout: Layout,
    /// Of `tbuffer` and `TextureBuffer`.
    pub block_layout: Layout,
    pub structured_layout: Layout,
    pub texture_prefixes: &'static [&'static str],
    pub has_parameter_blocks: bool,
    /// As in `StructuredBuffer<T, Std140DataLayout>`.
    pub takes_layout_arguments: bool,
    /// A last argument of `Load` and `Store` may promise an alignment.
    pub takes_alignment_arguments: bool,
    /// The 32-bit atomics of a byte-address buffer take `int` too.
    pub has_signed_byte_atomics: bool,
    /// `Sample` takes derivatives in a compute shader that does not ask for them.
    pub samples_by_quads: bool,
    pub more_scalars: &'static [(&'static str, Scalar)],
    /// Of an entry point without `[numthreads]` or the semantics of another stage.
    pub default_stage: Option<Stage>,
}

impl Default for &'static Flavour {
    fn default() -> Self {
        &Flavour {
            major: Major::Inner,
            constant_layout: Layout::Registers,
            block_layout: Layout::Registers,
            structured_layout: Layout::Scalar,
            texture_prefixes: &["Texture", "RWTexture"],
            has_parameter_blocks: false,
            takes_layout_arguments: false,
            takes_alignment_arguments: false,
            has_signed_byte_atomics: true,
            samples_by_quads: true,
            more_scalars: &[],
            default_stage: None,
        }
    }
}

#[derive(Default)]
pub struct State {
    pub(crate) flavour: &'static Flavour,
    /// Where each `#pragma pack_matrix` stands, and what it says.
    packing: Vec<(u32, Major)>,
    /// What qualifies the element type of the global being declared: `RWTexture2D<unorm float4>`.
    element: ast::Modifiers,
    samples_with_derivatives: bool,
    aliases: qualifiers::Aliases,
    /// The function that stands for `clip`, for each type that it is given.
    pub(crate) clips: Vec<(TypeId, FunctionId)>,
    pub(crate) byte_bools: crate::slang::byte_bools::Buffers,
    candidates: Vec<entry::Candidate>,
}

impl Dialect for Hlsl {
    fn rules(&self) -> &'static Rules {
        &rules::RULES
    }

    fn functions(&self) -> &'static Table {
        static TABLE: OnceLock<Table> = OnceLock::new();
        TABLE.get_or_init(|| builtins::table(&[builtins::hlsl::GROUPS]))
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
        construct(cx, ty, args, "; use an initialiser list", span)
    }

    fn cast(&self, cx: &mut Checker, value: Expr, ty: TypeId, span: Span) -> Expr {
        if cx.converts(&value, ty) && cx.numeric(value.ty).is_none() {
            return cx.coerce(value, ty);
        }
        lists::cast(cx, value, ty, span)
    }

    fn initialise(&self, cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        lists::initialise(cx, ty, items, span)
    }

    fn list_length(&self, cx: &Checker, element: TypeId, items: &[Expr]) -> u64 {
        lists::length(cx, element, items)
    }

    fn scalar_cost(&self, _: &Checker, value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        rules::scalar_cost(value, from, to)
    }

    fn shape_cost(&self, from: Shape, to: Shape) -> Option<u32> {
        rules::shape_cost(from, to)
    }

    fn common_scalar(
        &self,
        _: &Checker,
        left: (&Expr, Scalar),
        right: (&Expr, Scalar),
    ) -> Option<Scalar> {
        rules::common_scalar(left, right)
    }

    fn common_shape(&self, left: Shape, right: Shape) -> Option<Shape> {
        rules::common_shape(left, right)
    }

    fn begin(&self, cx: &mut Checker, module: &ast::Module) {
        declarations::pragmas(cx, &module.pragmas);
    }

    fn finish(&self, cx: &mut Checker) {
        entry::choose(cx);
        quads::sample_by_quads(cx);
    }

    fn data_type(
        &self,
        cx: &mut Checker,
        name: &str,
        args: Option<&[Arg]>,
        span: Span,
    ) -> Option<TypeId> {
        numbers::named(cx, name, args, span)
    }

    fn type_named(
        &self,
        cx: &mut Checker,
        name: &str,
        args: Option<&[GenericArg]>,
        span: Span,
    ) -> Option<TypeId> {
        types::named(cx, name, args, span)
    }

    fn names(&self, _: &Checker) -> Vec<&'static str> {
        types::NAMES.split_ascii_whitespace().chain(numbers::COMMON_NAMES).collect()
    }

    fn declaration(&self, cx: &mut Checker, decl: &ast::Decl) -> bool {
        declarations::declaration(cx, decl)
    }

    fn qualifiers(
        &self,
        cx: &Checker,
        modifiers: &ast::Modifiers,
        written: Option<&ast::TypeExpr>,
        _: TypeId,
    ) -> Qualifiers {
        qualifiers::declared(cx, modifiers, written)
    }

    fn precision_named(&self, cx: &Checker, written: &ast::TypeExpr) -> Option<Precision> {
        qualifiers::of_type(cx, written).precision
    }

    fn global(&self, cx: &mut Checker, modifiers: &ast::Modifiers, global: &mut Global) {
        declarations::global(cx, modifiers, global);
    }

    fn member(&self, cx: &mut Checker, modifiers: &ast::Modifiers, member: &mut Member) {
        declarations::member(cx, modifiers, member);
    }

    fn function(
        &self,
        cx: &mut Checker,
        id: FunctionId,
        modifiers: &ast::Modifiers,
        function: &ast::Function,
    ) {
        entry::consider(cx, id, modifiers, function);
    }

    fn expression(&self, cx: &mut Checker, expr: &ast::Expr) -> Option<Expr> {
        textures::double_subscript(cx, expr)
    }

    fn method(&self, cx: &mut Checker, receiver: &Expr, call: &Call) -> Option<Expr> {
        let (found, names) = match cx.program.types[receiver.ty] {
            Type::Buffer(buffer) => (buffers::method(cx, receiver, buffer, call), buffers::METHODS),
            Type::Texture(texture) => {
                (textures::method(cx, receiver, texture, call), textures::METHODS)
            }
            _ => return None,
        };
        let (name, is_known) = (&call.name.name, |known| known == &*call.name.name);
        if found.is_none() && names.split_ascii_whitespace().any(is_known) {
            let message = format!("'{}' has no method '{name}'", cx.type_name(receiver.ty));
            return Some(cx.error(message, call.name.span));
        }
        found
    }

    fn index(&self, cx: &mut Checker, base: &Expr, index: &Expr, span: Span) -> Option<Expr> {
        textures::subscript(cx, base, index, span)
    }
}

pub(crate) fn method_names() -> impl Iterator<Item = &'static str> {
    buffers::METHODS.split_ascii_whitespace().chain(textures::METHODS.split_ascii_whitespace())
}

/// Whether a resource has the method, however wrong the call's arguments are.
pub(crate) fn has_method(cx: &mut Checker, receiver: &Expr, call: &Call) -> bool {
    match cx.program.types[receiver.ty] {
        Type::Buffer(buffer) => buffers::method(cx, receiver, buffer, call).is_some(),
        Type::Texture(texture) => textures::method(cx, receiver, texture, call).is_some(),
        _ => false,
    }
}

/// The arguments, converted for the first form that takes them by value. Reports why none does.
fn fit(cx: &mut Checker, call: &Call, forms: &[Vec<TypeId>], result: TypeId) -> Option<Vec<Expr>> {
    let signature = |(row, form): (usize, &Vec<TypeId>)| Signature {
        params: form.iter().map(|&ty| (ty, Mode::In)).collect(),
        result,
        row,
    };
    let signatures: Vec<_> = forms.iter().enumerate().map(signature).collect();
    cx.choose(call, &signatures).map(|(_, args)| args)
}

/// Adds a statement that stores a result in an `out` argument of any numeric type.
fn put(cx: &mut Checker, place: &Expr, value: Expr, block: &mut Block) {
    if cx.writable(place) {
        let value = cx.coerce(value, place.ty);
        block.push(Stmt::expr(Expr::assign(place.clone(), value, place.span)));
    }
}

/// An expression that runs statements and has no value.
fn performing(block: Block, span: Span) -> Expr {
    let nothing = Expr::new(ExprKind::Zero, TypeId::VOID, span);
    Expr::new(ExprKind::Sequence(block, nothing.into()), TypeId::VOID, span)
}

fn wrong_count(cx: &mut Checker, call: &Call, expected: &str) -> Expr {
    let message = format!("'{}' takes {expected} here, not {}", call.name.name, call.args.len());
    cx.error(message, call.span)
}

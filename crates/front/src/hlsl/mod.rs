//! What is particular to HLSL, and shared with Slang: resources, bindings and entry points.

mod buffers;
mod declarations;
mod entry;

mod textures;
mod types;

pub(crate) use types::layout_named;

use crate::check::{Call, Checker, Dialect, GenericArg, Signature};
use shaderlens_model::{Language, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, Global, Major, Member, Mode, Stmt, Type, TypeId,
};

pub struct Hlsl;

#[derive(Default)]
pub struct State {
    /// Where each `#pragma pack_matrix` stands, and what it says.
    packing: Vec<(u32, Major)>,
    /// What qualifies the element type of the global being declared: `RWTexture2D<unorm float4>`.
    element: ast::Modifiers,
    candidates: Vec<entry::Candidate>,
}

/// How matrices are stored when the source does not say.
pub(crate) fn default_major(language: Language) -> Major {
    if language == Language::Slang { Major::Outer } else { Major::Inner }
}

impl Dialect for Hlsl {
    fn begin(&self, cx: &mut Checker, module: &ast::Module) {
        declarations::pragmas(cx, &module.pragmas);
    }

    fn finish(&self, cx: &mut Checker) {
        entry::choose(cx);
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
        types::NAMES.split_ascii_whitespace().collect()
    }

    fn declaration(&self, cx: &mut Checker, decl: &ast::Decl) -> bool {
        declarations::declaration(cx, decl)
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

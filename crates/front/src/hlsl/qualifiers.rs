//! What the names of types and their modifiers say beyond a `TypeId`: `min16float`, `unorm float4`.

use crate::check::Checker;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, ExprKind, Modifiers, TypeExpr};
use shaderlens_tree::{Memory, Normalized, Qualifiers};

/// The qualifiers that aliases stand for, by the places of their names.
pub(super) type Aliases = FxHashMap<Span, Qualifiers>;

pub(super) fn declared(cx: &Checker, modifiers: &Modifiers, ty: Option<&TypeExpr>) -> Qualifiers {
    let inner = ty.map(|ty| of_type(cx, ty)).unwrap_or_default();
    let normalized = match () {
        () if modifiers.has("unorm") => Some(Normalized::Unsigned),
        () if modifiers.has("snorm") => Some(Normalized::Signed),
        () => inner.normalized,
    };
    let coherent =
        inner.memory.coherent || modifiers.has("globallycoherent") || modifiers.has("coherent");
    Qualifiers { normalized, memory: Memory { coherent, ..Memory::default() }, ..inner }
}

/// Those of its numbers, or of its elements.
pub(super) fn of_type(cx: &Checker, ty: &TypeExpr) -> Qualifiers {
    let precision = match &ty.kind {
        ExprKind::Array { element, .. } => return of_type(cx, element),
        ExprKind::Modified { modifiers, ty } => return declared(cx, modifiers, Some(ty)),
        ExprKind::Generic { base, args }
            if base.as_name().is_some_and(|name| declaration(cx, name).is_none())
                && let Some(element) = args.first() =>
        {
            return of_type(cx, element);
        }
        ExprKind::Name(name) => match super::numbers::precision(name) {
            None if cx.hlsl.aliases.is_empty() => None,
            built_in => match declaration(cx, name) {
                Some(span) => return cx.hlsl.aliases.get(&span).copied().unwrap_or_default(),
                None => built_in,
            },
        },
        _ => None,
    };
    Qualifiers { precision, ..Qualifiers::default() }
}

pub(super) fn note_alias(cx: &mut Checker, modifiers: &Modifiers, alias: &ast::Alias) {
    let qualifiers = declared(cx, modifiers, Some(&alias.ty));
    if qualifiers != Qualifiers::default() {
        cx.hlsl.aliases.insert(alias.name.span, qualifiers);
    }
}

/// Where the source declares this name, if it does.
fn declaration(cx: &Checker, name: &str) -> Option<Span> {
    let mut scopes = cx.scopes.outward(cx.scopes.current);
    scopes.find_map(|scope| Some(cx.scopes[scope].names.get(name)?.1))
}

//! What Slang adds to HLSL: interfaces, extensions, properties, constructors, tuples, packs, lambdas
//! and errors. All of it is resolved while checking, and leaves only structs and calls in the tree.

mod bit_casts;
pub(crate) mod byte_bools;
pub(crate) mod constructors;
mod dialect;
pub(crate) mod dispatch;
pub(crate) mod errors;
pub(crate) mod extensions;
pub(crate) mod interfaces;
pub(crate) mod intrinsics;
pub(crate) mod lambdas;
mod lists;
pub(crate) mod optional;
pub(crate) mod properties;
mod rules;
pub(crate) mod sizes;
pub(crate) mod tuples;
pub(crate) mod views;
mod voids;

pub(crate) use dialect::Slang;
pub(crate) use interfaces::InterfaceId;
pub(crate) use lambdas::Closure;
pub(crate) use properties::NEW_VALUE;
pub(crate) use views::View;

use crate::check::Checker;
use crate::check::callables::{CallableId, InstanceId};
use crate::check::generics::Arg;
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, Scope, ScopeId, Setting, Want};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Language, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{FunctionId, Layout, TypeId};

const PRELUDE: &str = include_str!("prelude.slang");

#[derive(Default)]
pub(crate) struct State {
    prelude: Option<ScopeId>,
    interfaces: Vec<interfaces::Interface>,
    pub dispatch: dispatch::Dispatch,
    extensions: Vec<extensions::Extension>,
    facets: FxHashMap<TypeId, extensions::Facets>,
    /// The getters that have setters.
    pub getters: FxHashMap<FunctionId, InstanceId>,
    generic_results: FxHashSet<FunctionId>,
    /// The lambdas whose bodies are being checked, and then what they captured.
    closures: FxHashMap<CallableId, Closure>,
    /// The `IFunc` that each lambda's type conforms to.
    lambda_interfaces: FxHashMap<TypeId, InterfaceId>,
    /// The types whose implicit constructors are being tried, so that conversions do not chain.
    converting: FxHashSet<TypeId>,
    sizes: FxHashMap<(TypeId, Layout), (u32, u32)>,
    pub expansion: Option<tuples::Expansion>,
    /// The year in `#language`.
    version: Option<u32>,
}

/// Puts the user's scope inside that of the prelude.
pub(crate) fn begin(cx: &mut Checker, syntax: &ast::Module) {
    cx.slang.version = syntax.slang_version;
    let setting = Setting { language: Language::Slang, ..Setting::default() };
    let parent = Some(prelude_scope(cx));
    cx.scopes.file = cx.scopes.add(Scope { parent, setting, ..Scope::default() });
    cx.scopes.enter(cx.scopes.file);
}

pub(crate) fn prelude_scope(cx: &mut Checker) -> ScopeId {
    let scope = cx
        .slang
        .prelude
        .unwrap_or_else(|| cx.prelude(Language::Slang, PRELUDE, None, Span::default()));
    *cx.slang.prelude.insert(scope)
}

fn prelude_entity(cx: &mut Checker, name: &str) -> Option<Entity> {
    let scope = prelude_scope(cx);
    cx.find_own(scope, name, Want::Anything)
}

fn prelude_instance(cx: &mut Checker, name: &str, args: Vec<Arg>, span: Span) -> Meaning {
    match prelude_entity(cx, name) {
        Some(Entity::Generic(generic)) => cx.instantiate(generic, args, span),
        _ => Meaning::error(),
    }
}

fn prelude_type(cx: &mut Checker, name: &str, args: Vec<Arg>, span: Span) -> TypeId {
    let meaning = prelude_instance(cx, name, args, span);
    cx.as_type(meaning, span)
}

/// Whether a type is an instance of this generic struct of the prelude.
fn is_prelude_type(cx: &Checker, ty: TypeId, name: &str) -> bool {
    let origin = cx.structs.get(ty).and_then(|info| info.origin.as_ref());
    origin.map(|(generic, _)| &cx.generics[generic.0]).is_some_and(|generic| {
        &*generic.name.name == name && Some(generic.scope) == cx.slang.prelude
    })
}

pub(crate) fn import(cx: &mut Checker, name: &ast::Ident) {
    if &*name.name != "playground" {
        cx.error(
            format!("modules are not supported, so `{}` cannot be imported", name.name),
            name.span,
        );
    }
}

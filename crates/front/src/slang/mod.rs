//! What Slang adds to HLSL: interfaces, extensions, properties, constructors, tuples, packs, lambdas
//! and errors. All of it is resolved while checking, and leaves only structs and calls in the tree.

mod constructors;
mod dialect;
mod dispatch;
mod errors;
mod extensions;
mod interfaces;
mod intrinsics;
mod lambdas;
mod lists;
mod optional;
mod properties;
mod rules;
mod sizes;
mod tuples;
mod views;

pub(crate) use dialect::Slang;
pub(crate) use interfaces::InterfaceId;
pub(crate) use lambdas::Closure;
pub(crate) use properties::NEW_VALUE;
pub(crate) use views::View;

use crate::check::Checker;
use crate::check::functions::{CallableId, InstanceId};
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

impl Checker {
    /// Puts the user's scope inside that of the prelude.
    pub(crate) fn begin_slang(&mut self, syntax: &ast::Module) {
        self.slang.version = syntax.slang_version;
        let setting = Setting { language: Language::Slang, ..Setting::default() };
        let parent = Some(self.slang_prelude());
        self.file_scope = self.add_scope(Scope { parent, setting, ..Scope::default() });
        self.switch_scope(self.file_scope);
    }

    pub(crate) fn slang_prelude(&mut self) -> ScopeId {
        let scope = self
            .slang
            .prelude
            .unwrap_or_else(|| self.prelude(Language::Slang, PRELUDE, None, Span::default()));
        *self.slang.prelude.insert(scope)
    }

    fn prelude_entity(&mut self, name: &str) -> Option<Entity> {
        let scope = self.slang_prelude();
        self.find_own(scope, name, Want::Anything)
    }

    fn prelude_instance(&mut self, name: &str, args: Vec<Arg>, span: Span) -> Meaning {
        match self.prelude_entity(name) {
            Some(Entity::Generic(generic)) => self.instantiate(generic, args, span),
            _ => Meaning::error(),
        }
    }

    fn prelude_type(&mut self, name: &str, args: Vec<Arg>, span: Span) -> TypeId {
        let meaning = self.prelude_instance(name, args, span);
        self.as_type(meaning, span)
    }

    /// Whether a type is an instance of this generic struct of the prelude.
    fn is_prelude_type(&self, ty: TypeId, name: &str) -> bool {
        let origin = self.structs.get(&ty).and_then(|info| info.origin.as_ref());
        origin.map(|(generic, _)| &self.generics[generic.0]).is_some_and(|generic| {
            &*generic.name.name == name && Some(generic.scope) == self.slang.prelude
        })
    }

    pub(crate) fn import(&mut self, name: &ast::Ident) {
        if &*name.name != "playground" {
            self.error(
                format!("modules are not supported, so `{}` cannot be imported", name.name),
                name.span,
            );
        }
    }
}

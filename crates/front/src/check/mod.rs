//! Checks a syntax tree and builds the typed tree.
//!
//! Everything is checked on concrete types. A template or generic is kept as syntax and checked
//! afresh for each set of arguments, in a scope that binds its parameters, so monomorphisation needs
//! no pass of its own. A fault gives the error type, which silences whatever follows from it.

mod access;
pub(crate) mod agenda;
pub(crate) mod assign;
mod bit_fields;
pub(crate) mod body;
pub(crate) mod callables;
mod calls;
mod choice;
mod constant;
pub(crate) mod construct;
pub(crate) mod convert;
mod declare;
pub(crate) mod dialect;
pub(crate) mod editor;

mod functions;
pub(crate) mod generics;
mod infer;
mod jobs;
pub(crate) mod jumps;
mod lengths;
mod limits;
pub(crate) mod lists;
mod lookup;
mod loops;
pub(crate) mod meaning;
mod operators;
mod overload;
mod overloaded_operators;
mod prelude;
mod reports;
mod returns;
mod rules;
pub(crate) mod scope;
mod statements;
pub(crate) mod struct_info;
mod structs;
mod tidy;
pub(crate) mod types;
mod variables;
mod written;

pub(crate) use dialect::Dialect;
pub use dialect::{Call, GenericArg, Signature};
use editor::Event;
pub use rules::Rules;
pub use shaderlens_model::suggest;

use crate::slang::dispatch;
use crate::{glsl, hlsl, slang};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{ScopeId, Scopes};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::ReadOptions;
use shaderlens_syntax::ast;
use shaderlens_tree::{Constants, GlobalId, Program, Struct, TypeId};

/// Checks a whole file. The tree is fit for lowering when no diagnostic is an error.
pub fn check(syntax: &ast::Module, options: &ReadOptions) -> (Program, Vec<Diagnostic>) {
    let mut cx = checked(syntax, options, false);
    // Where one concrete type reaches each interface, the output needs no tags. Where that fails,
    // the fault may be that several do.
    if cx.slang.dispatch.possible && cx.reports.has_errors() && !cx.budget.exhausted {
        let again = checked(syntax, options, true);
        if cx.slang.dispatch.needed || again.reports.errors() < cx.reports.errors() {
            cx = again;
        }
    }
    if !cx.reports.has_errors() {
        tidy::tidy(&mut cx.program);
    }
    (cx.program, cx.reports.in_source_order())
}

fn checked(syntax: &ast::Module, options: &ReadOptions, dispatches: bool) -> Checker {
    let mut cx = Checker::new(options);
    cx.slang.dispatch.enabled = dispatches;
    cx.dialect().begin(&mut cx, syntax);
    cx.declare_all(&syntax.declarations);
    cx.settle_waiting();
    cx.check_queued();
    dispatch::finish_dispatch(&mut cx);
    cx.try_unused_generics();
    if !cx.budget.exhausted {
        cx.dialect().finish(&mut cx);
    }
    cx
}

/// Ties the checker's tables together. Each table has the methods that need no other.
pub(crate) struct Checker {
    pub program: Program,
    pub options: ReadOptions,
    pub hlsl: hlsl::State,
    pub glsl: glsl::State,
    pub slang: slang::State,

    pub scopes: Scopes,
    pub functions: callables::Functions,
    pub structs: struct_info::Structs,
    pub generics: Vec<generics::Generic>,
    pub agenda: agenda::Agenda,
    pub reports: reports::Reports,
    pub budget: limits::Budget,
    /// The function being checked, and those whose checking it interrupted.
    pub body: body::Body,
    pub outer_bodies: Vec<body::Body>,
    /// The type of `{a, b}` until it is converted to something.
    pub list_type: TypeId,
    constants: Constants,
    derived_overrides: FxHashMap<lengths::Computation, GlobalId>,
    preludes: Vec<(&'static str, ScopeId)>,
    /// The operators that the user's text overloads.
    overloaded_operators: FxHashSet<ast::Name>,
    record: editor::Record,
}

impl Checker {
    fn new(options: &ReadOptions) -> Self {
        let mut program = Program { language: options.language, ..Program::default() };
        let list = Struct { name: "initialiser list".into(), ..Struct::default() };
        Self {
            list_type: program.types.structure(list),
            program,
            options: options.clone(),
            scopes: Scopes::new(options.language),
            hlsl: Default::default(),
            glsl: Default::default(),
            slang: Default::default(),
            functions: Default::default(),
            structs: Default::default(),
            generics: Default::default(),
            agenda: Default::default(),
            reports: Default::default(),
            budget: Default::default(),
            body: Default::default(),
            outer_bodies: Default::default(),
            constants: Default::default(),
            derived_overrides: Default::default(),
            preludes: Default::default(),
            overloaded_operators: Default::default(),
            record: Default::default(),
        }
    }

    /// Of the code being checked, which in a prelude may differ from the user's.
    pub(crate) fn dialect(&self) -> &'static dyn Dialect {
        dialect::of(self.scopes.setting().language)
    }

    pub(crate) fn rules(&self) -> &'static Rules {
        self.dialect().rules()
    }

    /// The rules of the user's language, whichever prelude is being checked.
    pub(crate) fn file_rules(&self) -> &'static Rules {
        dialect::of(self.program.language).rules()
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.program.types.name(ty, self.program.language)
    }

    /// Whether the code being checked is a prelude's.
    pub fn in_prelude(&self) -> bool {
        self.scopes.setting().prelude
    }
}

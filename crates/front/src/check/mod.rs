//! Checks a syntax tree and builds the typed tree.
//!
//! Everything is checked on concrete types. A template or generic is kept as syntax and checked
//! afresh for each set of arguments, in a scope that binds its parameters, so monomorphisation needs
//! no pass of its own. A fault gives the error type, which silences whatever follows from it.

mod access;
pub(crate) mod assign;
mod bit_fields;
pub(crate) mod body;
mod calls;
mod constant;
pub(crate) mod construct;
pub(crate) mod convert;
mod declare;
pub(crate) mod dialect;

pub(crate) mod functions;
pub(crate) mod generics;
mod infer;
pub(crate) mod jobs;
pub(crate) mod jumps;
mod lengths;
mod limits;
pub(crate) mod lists;
pub(crate) mod meaning;
mod operators;
mod overload;
mod overloaded_operators;
mod prelude;
mod rules;
pub(crate) mod scope;
mod statements;
pub(crate) mod structs;
pub(crate) mod types;
mod variables;
pub(crate) mod written;

pub(crate) use dialect::Dialect;
pub use dialect::{Call, GenericArg, Signature};
pub use rules::Rules;
pub use scope::suggest;

use crate::{glsl, hlsl, slang};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{Scope, ScopeId, Setting};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{Constants, Expr, GlobalId, Program, Struct, TypeId};
use std::collections::VecDeque;

/// Checks a whole file. The tree is fit for lowering when no diagnostic is an error.
pub fn check(syntax: &ast::Module, options: &ReadOptions) -> (Program, Vec<Diagnostic>) {
    let mut cx = checked(syntax, options, false);
    // Where one concrete type reaches each interface, the output needs no tags. Where that fails,
    // the fault may be that several do.
    if cx.slang.dispatch.possible && cx.has_errors() && !cx.budget.exhausted {
        let again = checked(syntax, options, true);
        let errors = |cx: &Checker| cx.diagnostics.iter().filter(|one| one.is_error()).count();
        if cx.slang.dispatch.needed || errors(&again) < errors(&cx) {
            cx = again;
        }
    }
    cx.diagnostics
        .sort_by_cached_key(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
    (cx.program, cx.diagnostics)
}

fn checked(syntax: &ast::Module, options: &ReadOptions, dispatches: bool) -> Checker {
    let mut cx = Checker::new(options);
    cx.slang.dispatch.enabled = dispatches;
    cx.dialect().begin(&mut cx, syntax);
    cx.declare_all(&syntax.declarations);
    cx.settle_waiting();
    cx.check_queued();
    cx.finish_dispatch();
    cx.try_unused_generics();
    if !cx.budget.exhausted {
        cx.dialect().finish(&mut cx);
    }
    cx
}

pub struct Checker {
    pub program: Program,
    pub options: ReadOptions,
    /// Of the code being checked, which in a prelude may differ from the user's.
    pub language: Language,
    pub hlsl: hlsl::State,
    pub glsl: glsl::State,
    pub(crate) slang: slang::State,

    pub(crate) scopes: Vec<Scope>,
    pub(crate) scope: ScopeId,
    /// The user's outermost scope.
    pub(crate) file_scope: ScopeId,
    /// The function being checked, and those whose checking it interrupted.
    pub(crate) body: body::Body,
    pub(crate) outer_bodies: Vec<body::Body>,
    pub(crate) generics: Vec<generics::Generic>,
    pub(crate) callables: Vec<functions::Callable>,
    pub(crate) instances: Vec<functions::Instance>,
    pub(crate) structs: FxHashMap<TypeId, structs::StructInfo>,
    /// The type of `{a, b}` until it is converted to something.
    pub(crate) list_type: TypeId,
    pub(crate) budget: limits::Budget,
    pending: Vec<declare::Pending>,
    /// Declarations that have a name in their scope, and are yet to be checked.
    waiting: VecDeque<declare::Waiting>,
    queue: VecDeque<jobs::Job>,
    constants: Constants,
    derived_overrides: FxHashMap<lengths::Computation, GlobalId>,
    preludes: Vec<(&'static str, ScopeId)>,
    /// The operators that the user's text overloads.
    overloaded_operators: FxHashSet<ast::Name>,
    diagnostics: Vec<Diagnostic>,
}

impl Checker {
    fn new(options: &ReadOptions) -> Self {
        let language = options.language;
        let mut program = Program { language, ..Program::default() };
        let list = Struct { name: "initialiser list".into(), ..Struct::default() };
        let setting = Setting { language, ..Setting::default() };
        Self {
            list_type: program.types.structure(list),
            program,
            options: options.clone(),
            language,

            hlsl: Default::default(),
            glsl: Default::default(),
            slang: Default::default(),
            scopes: vec![Scope { setting, ..Scope::default() }],
            scope: ScopeId(0),
            file_scope: ScopeId(0),
            body: Default::default(),
            outer_bodies: Vec::new(),
            generics: Vec::new(),
            callables: Vec::new(),
            instances: Vec::new(),
            structs: FxHashMap::default(),
            budget: Default::default(),
            pending: Vec::new(),
            waiting: VecDeque::new(),
            queue: VecDeque::new(),
            constants: Constants::default(),
            derived_overrides: FxHashMap::default(),
            preludes: Vec::new(),
            overloaded_operators: FxHashSet::default(),
            diagnostics: Vec::new(),
        }
    }

    pub(crate) fn dialect(&self) -> &'static dyn Dialect {
        dialect::of(self.language)
    }

    pub(crate) fn rules(&self) -> &'static Rules {
        self.dialect().rules()
    }

    /// The rules of the user's language, whichever prelude is being checked.
    pub(crate) fn file_rules(&self) -> &'static Rules {
        dialect::of(self.program.language).rules()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.setting().trial {
            self.report_even_in_trial(diagnostic);
        }
    }

    fn report_even_in_trial(&mut self, mut diagnostic: Diagnostic) {
        let Setting { prelude, depth, site, trial, .. } = self.setting();
        if self.budget.exhausted || (prelude && !diagnostic.is_error()) {
            return;
        }
        let is_hidden = |span: Span| span.start == span.end && span.start == 0;
        if prelude || diagnostic.span.is_some_and(is_hidden) {
            diagnostic.span = Some(site).filter(|site| !is_hidden(*site));
        } else if depth > 0 && !trial && !is_hidden(site) {
            diagnostic = diagnostic.with_note("in the instantiation asked for here", site);
        }
        for note in &mut diagnostic.notes {
            note.span = note.span.filter(|span| !is_hidden(*span));
        }
        let count = |errors| self.diagnostics.iter().filter(|d| d.is_error() == errors).count();
        let same =
            |old: &Diagnostic| old.span == diagnostic.span && old.message == diagnostic.message;
        if count(diagnostic.is_error()) < limits::DIAGNOSTICS {
            if !self.diagnostics.iter().any(same) {
                self.diagnostics.push(diagnostic);
            }
        } else if diagnostic.is_error() {
            let message = format!("stopped after {} errors", limits::DIAGNOSTICS);
            self.diagnostics.push(Diagnostic::error(message, None));
            self.budget.exhausted = true;
        }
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

    /// Runs an attempt that may fail, and takes back what it reported if it does.
    pub(crate) fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let before = self.diagnostics.len();
        let result = attempt(self);
        if self.budget.exhausted || !self.diagnostics[before..].iter().any(Diagnostic::is_error) {
            return Some(result);
        }
        self.diagnostics.truncate(before);
        None
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.program.types.name(ty, self.program.language)
    }

    /// Whether the code being checked is a prelude's.
    pub fn in_prelude(&self) -> bool {
        self.setting().prelude
    }
}

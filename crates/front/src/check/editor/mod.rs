//! Checks a file for an editor, and keeps the checker to answer questions.
//!
//! The checker calls [`Checker::observe`], which does nothing in a compile. Only [`index`] leads to
//! the code here, so a build can leave it out or download it apart.

mod built_ins;
mod names;
mod questions;
mod trials;

use super::Checker;
use super::callables::CallableId;
use super::meaning::{Meaning, Role};
use super::scope::{ScopeId, Want};
use super::{Signature, dialect};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::symbols::{Index, Symbol};
use shaderlens_syntax::ast::{self, Ident};
use shaderlens_tree::{LocalId, TypeId};

pub(crate) enum Event<'a> {
    /// The current scope is the one for this text.
    Scope(Span),
    Local(LocalId),
    Name(&'a Ident, Role),
    Member(&'a Meaning, &'a Ident),
    /// The overload that a call has chosen, unless it is built in.
    Call(&'a Ident, Option<CallableId>),
    /// The overloads that a built-in method has.
    Offer(&'a [Signature]),
    /// A scope that binds a generic's parameters to nothing.
    Trial(ScopeId, &'a ast::Generics),
}

#[derive(Default)]
pub(crate) struct Record {
    observer: Option<fn(&mut Checker, Event)>,
    regions: Vec<(Span, ScopeId)>,
    /// By body. A body's own list goes into the tree.
    locals: FxHashMap<(usize, LocalId), TypeId>,
    uses: Vec<(Span, Option<Span>)>,
    calls: Vec<(Span, Option<CallableId>)>,
    offered: Vec<Signature>,
    /// The trials in which a number stands in for a parameter.
    guesses: Vec<ScopeId>,
}

impl Checker {
    #[inline]
    pub(crate) fn observe(&mut self, event: Event) {
        if let Some(observer) = self.record.observer {
            observer(self, event);
        }
    }

    pub(super) fn is_for_editor(&self) -> bool {
        self.record.observer.is_some()
    }
}

/// A [`shaderlens_model::symbols::Indexer`] for HLSL, Slang and GLSL.
pub fn index(text: &str, options: &ReadOptions, mend: &mut dyn FnMut() -> String) -> Index {
    let ReadOptions { language, stage, defines, .. } = options;
    let parsing = shaderlens_syntax::Options {
        language: *language,
        stage: *stage,
        defines,
        includes: None,
        perseveres: true,
    };
    let mut parsed = shaderlens_syntax::parse(text, &parsing);
    if parsed.has_errors() {
        parsed = shaderlens_syntax::parse(&mend(), &parsing);
    }
    let mut cx = Checker::new(options);
    cx.record.observer = Some(record);
    cx.slang.dispatch.enabled = true;
    dialect::of(*language).begin(&mut cx, &parsed.module);
    cx.declare_all(&parsed.module.declarations);
    cx.settle_waiting();
    cx.check_queued();
    cx.try_unused_generics();
    trials::try_the_rest(&mut cx, &parsed.module.declarations);

    let (declarations, uses) = (declarations(&mut cx), uses(&mut cx));
    Index { declarations, uses, checker: Box::new(cx) }
}

fn record(cx: &mut Checker, event: Event) {
    match event {
        Event::Offer(signatures) => cx.record.offered.extend_from_slice(signatures),
        _ if cx.in_prelude() => {}
        Event::Scope(span) => cx.record.regions.push((span, cx.scopes.current)),
        Event::Local(local) => {
            let ty = trials::local_type(cx, local);
            cx.record.locals.insert((cx.body.id, local), ty);
        }
        Event::Name(name, role) => {
            let want = if role == Role::Type { Want::Type } else { Want::Anything };
            let scopes = names::searched(cx, cx.scopes.current);
            let found = names::declaration(cx, &scopes, &name.name, want);
            cx.record.uses.push((last_word(name), found.and_then(written)));
        }
        Event::Member(base, name) if !base.is_error() => {
            let found = names::member_declaration(cx, base, &name.name);
            cx.record.uses.push((name.span, found.and_then(written)));
        }
        Event::Member(..) => {}
        Event::Call(name, callable) => cx.record.calls.push((last_word(name), callable)),
        Event::Trial(scope, generics) => trials::stand_in(cx, scope, generics),
    }
}

/// `None` for a span of built-in code.
fn written(span: Span) -> Option<Span> {
    (span.start < span.end).then_some(span)
}

/// The span of a name may be that of the whole path to it.
fn last_word(name: &Ident) -> Span {
    let start = name.span.end.saturating_sub(name.name.len() as u32);
    Span::new(start.max(name.span.start), name.span.end)
}

fn declarations(cx: &mut Checker) -> Vec<Symbol> {
    let scopes: Vec<_> = cx.scopes.all().filter(|&id| !cx.scopes[id].setting.prelude).collect();
    scopes.into_iter().flat_map(|scope| names::symbols_in(cx, scope, None)).collect()
}

fn uses(cx: &mut Checker) -> Vec<(Span, Option<Span>)> {
    let mut uses = std::mem::take(&mut cx.record.uses);
    let mut definitions = FxHashMap::default();
    for callable in (0..cx.functions.count()).map(|id| &cx.functions[CallableId(id)]) {
        if callable.first.name.span != callable.decl.name.span {
            definitions.insert(callable.first.name.span, callable.decl.name.span);
            uses.push((callable.first.name.span, Some(callable.decl.name.span)));
        }
    }
    for (_, declared) in &mut uses {
        *declared = declared.map(|span| *definitions.get(&span).unwrap_or(&span));
    }
    for &(span, callable) in &cx.record.calls {
        let decl = callable.map(|id| &cx.functions[id].decl);
        // A constructor or an operator is called under another name than its own.
        if decl.is_none_or(|decl| decl.kind == ast::FunctionKind::Plain) {
            uses.push((span, decl.and_then(|decl| written(decl.name.span))));
        }
    }
    uses
}

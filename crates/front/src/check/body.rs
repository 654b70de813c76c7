//! The state of the function being checked: its locals and temporaries.

use super::Checker;
use super::jumps::{Deferred, Target, TargetKind};
use super::scope::{Entity, ScopeId};
use crate::slang::{Closure, View, lambdas};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_syntax::ast::Ident;
use shaderlens_tree::{
    Block, Expr, ExprKind, Known, Local, LocalId, Precision, Stmt, StmtKind, TypeId,
};

#[derive(Default)]
pub(crate) struct Body {
    pub id: usize,
    pub locals: Vec<Local>,
    pub facts: Vec<Facts>,
    /// The values of the locals that are constant, or rest on specialisation constants alone.
    pub constants: FxHashMap<LocalId, Known>,
    /// The initialisers of those that rest on specialisation constants.
    pub formulas: FxHashMap<LocalId, Expr>,
    /// The array types that the declaration being checked has named, and their lengths.
    pub lengths: Vec<(TypeId, Expr)>,
    /// What the names of their types say of the casts and constructions at these places.
    pub conversions: FxHashMap<Span, (Option<View>, Option<Precision>)>,
    pub(super) ended_loops: super::loops::EndedLoops,
    /// `None` outside a function.
    pub result: Option<Returns>,
    pub this: Option<LocalId>,
    pub this_written: bool,
    pub has_returned: bool,
    /// The parameters through which a function that throws reports it: a flag and the error.
    pub throws: Option<(Expr, Expr)>,
    /// Whether a `try` covers the call being checked.
    pub trying: bool,
    pub closure: Option<Closure>,
    pub targets: Vec<Target>,
    pub(super) deferred: Vec<Deferred>,
    labels: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returns {
    Type(TypeId),
    /// What the `return` statements give, once one has been seen.
    Inferred(Option<TypeId>),
    /// A constructor returns this local.
    Constructed(LocalId),
}

#[derive(Clone, Default)]
pub(crate) struct Facts {
    /// Why it cannot be written.
    pub fixed: Option<&'static str>,
    /// A parameter that stands for the argument's own place.
    pub is_reference: bool,
    /// Set where it is declared with a type parameter, or with an interface.
    pub view: Option<View>,
}

impl Body {
    pub fn is_detached(&self) -> bool {
        self.result.is_none()
    }

    pub fn new_local(&mut self, name: &str, ty: TypeId, span: Span) -> (LocalId, Expr) {
        let id = LocalId(self.locals.len() as u32);
        self.locals.push(Local::new(name, ty, span));
        self.facts.push(Facts::default());
        (id, Expr::new(ExprKind::Local(id), ty, span))
    }

    /// Evaluates `value` once, at the end of `before`, and gives a copy that can be cloned.
    pub fn temporary(&mut self, value: Expr, before: &mut Block) -> Expr {
        if matches!(value.kind, ExprKind::Literal(_) | ExprKind::Zero | ExprKind::Error) {
            return value;
        }
        self.variable(value, before)
    }

    /// Whether evaluating `value` may change what `place` holds.
    pub fn may_change(&self, value: &Expr, place: &Expr) -> bool {
        let root = &place.root().kind;
        let is_own = matches!(*root, ExprKind::Local(local)
            if Some(local) != self.this
                && !self.facts[local.index()].is_reference
                && !self.locals[local.index()].name.is_empty());
        value.has_effects() && (!is_own || value.contains(&|part| part.kind == *root))
    }

    /// A new place that starts with this value.
    pub fn variable(&mut self, value: Expr, before: &mut Block) -> Expr {
        let span = value.span;
        let (local, place) = self.new_local("", value.ty, span);
        before.push(Stmt::new(StmtKind::Declare(local, Some(value)), span));
        place
    }

    /// Evaluates a place once, and gives another name for it.
    pub fn alias(&mut self, place: Expr, before: &mut Block) -> Expr {
        if matches!(place.kind, ExprKind::Local(_) | ExprKind::Global(_)) {
            return place;
        }
        let span = place.span;
        let (local, name) = self.new_local("", place.ty, span);
        before.push(Stmt::new(StmtKind::Alias(local, place), span));
        name
    }

    pub fn push_target(&mut self, kind: TargetKind) {
        self.targets.push(Target { kind, deferred: self.deferred.len() });
    }

    pub fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    pub fn in_deferred(&self) -> bool {
        self.targets.iter().any(|target| target.kind == TargetKind::Deferred)
    }
}

impl Checker {
    /// Runs in another scope, outside the function being checked.
    pub(crate) fn detached<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        self.budget.steps += 1;
        let fresh = Body { id: self.budget.steps, ..Body::default() };
        self.outer_bodies.push(std::mem::replace(&mut self.body, fresh));
        let expansion = self.slang.expansion.take();
        let result = self.within(scope, run);
        self.slang.expansion = expansion;
        self.body = self.outer_bodies.pop().unwrap_or_default();
        result
    }

    pub(crate) fn define_local(&mut self, name: &Ident, local: LocalId) {
        self.observe(super::Event::Local(local));
        self.define(name, Entity::Local { body: self.body.id, local });
    }

    pub(crate) fn local_value(&mut self, body: usize, local: LocalId, span: Span) -> Expr {
        if body == self.body.id {
            return Expr::new(ExprKind::Local(local), self.body.locals[local.index()].ty, span);
        }
        let Some(home) = self.outer_bodies.iter().rfind(|outer| outer.id == body) else {
            return self.error("a variable of another function cannot be used here", span);
        };
        let Local { name, ty, .. } = home.locals[local.index()].clone();
        if let Some(known) = home.constants.get(&local).filter(|known| known.overrides.is_empty()) {
            return self.constant_expr(&known.value.clone(), ty, span);
        }
        match lambdas::capture(self, body, local, &name, ty, span) {
            Some(captured) => captured,
            None => {
                self.error(format!("`{name}` is a local variable and cannot be used here"), span)
            }
        }
    }

    /// Like [`Body::temporary`], but a constant stays one and a plain variable is not copied.
    pub(crate) fn reusable(&mut self, value: Expr, before: &mut Block) -> Expr {
        let mut root = &value;
        while let ExprKind::Member(base, _) = &root.kind {
            root = base;
        }
        if matches!(root.kind, ExprKind::Local(_) | ExprKind::Global(_)) {
            return value;
        }
        self.constant(&value).unwrap_or_else(|| self.body.temporary(value, before))
    }
}

/// The statements, and then the value.
pub(crate) fn sequence(before: Block, value: Expr) -> Expr {
    if before.is_empty() || value.ty == TypeId::ERROR {
        return value;
    }
    let (ty, span) = (value.ty, value.span);
    Expr::new(ExprKind::Sequence(before, value.into()), ty, span)
}

pub(crate) fn zero(ty: TypeId, span: Span) -> Expr {
    Expr::new(ExprKind::Zero, ty, span)
}

pub(crate) fn any_error(values: &[Expr]) -> bool {
    values.iter().any(|value| value.ty == TypeId::ERROR)
}

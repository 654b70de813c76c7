//! What has been seen and is yet to be checked.

use super::callables::{CallableId, InstanceId};
use super::generics::GenericId;
use super::scope::{Entity, ScopeId};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, DeclKind, Ident};
use shaderlens_tree::TypeId;
use std::collections::VecDeque;

#[derive(Default)]
pub(crate) struct Agenda {
    pending: Vec<(Pending, Resolution)>,
    /// Declarations that have a name in their scope, and are yet to be checked.
    pub(super) waiting: VecDeque<Waiting>,
    pub(super) queue: VecDeque<Job>,
}

/// A declaration that has a name, and gets its meaning when that is first asked for.
#[derive(Clone)]
pub(super) struct Pending {
    pub name: Ident,
    pub decl: ast::Decl,
    pub scope: ScopeId,
}

enum Resolution {
    NotStarted,
    Started,
    Done(Entity),
}

pub(super) enum Resolving {
    /// The caller is to work it out, and then call [`Agenda::resolve`].
    Begun(Pending),
    Circular(Ident),
    Done(Entity),
}

pub(super) enum Waiting {
    Name(usize),
    Function(CallableId),
    Other(ast::Decl, ScopeId),
}

/// Checking that can wait, and so need not deepen the stack.
pub(crate) enum Job {
    Body(InstanceId),
    /// Whether a struct meets its interfaces.
    Struct(TypeId, Span),
    /// Whether the arguments bound in a scope meet a generic's constraints.
    Constraints(GenericId, ScopeId, Span),
}

impl Agenda {
    pub fn check_later(&mut self, job: Job) {
        self.queue.push_back(job);
    }

    pub(super) fn add_pending(&mut self, name: &Ident, decl: &ast::Decl, scope: ScopeId) -> usize {
        let pending = Pending { name: name.clone(), decl: decl.clone(), scope };
        self.pending.push((pending, Resolution::NotStarted));
        self.pending.len() - 1
    }

    pub(super) fn is_variable(&self, index: usize) -> bool {
        matches!(self.pending[index].0.decl.kind, DeclKind::Variable(_))
    }

    pub(super) fn begin(&mut self, index: usize) -> Resolving {
        let (pending, state) = &mut self.pending[index];
        match state {
            Resolution::Done(entity) => Resolving::Done(entity.clone()),
            Resolution::Started => Resolving::Circular(pending.name.clone()),
            Resolution::NotStarted => {
                *state = Resolution::Started;
                Resolving::Begun(pending.clone())
            }
        }
    }

    pub(super) fn resolve(&mut self, index: usize, entity: Entity) -> Entity {
        self.pending[index].1 = Resolution::Done(entity.clone());
        entity
    }

    /// Anything may depend on a `using`.
    pub(super) fn put_usings_first(&mut self) {
        let is_using = |waiting: &Waiting| {
            matches!(waiting, Waiting::Other(ast::Decl { kind: DeclKind::Using { .. }, .. }, _))
        };
        self.waiting.make_contiguous().sort_by_cached_key(|waiting| !is_using(waiting));
    }
}

//! Names the locals of a function. A name is used again, or hides another, only where nothing could
//! then mean the wrong thing in any language.

use crate::names::{Names, numbered};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_tree::{
    Case, Expr, ExprKind, Function, Length, LocalId, Program, Stmt, StmtKind, Type, TypeId,
    visit_exprs,
};

pub(crate) fn name(names: &Names, program: &Program, function: &Function) -> Vec<String> {
    let mut walk =
        Walk { names, program, function, events: Vec::new(), used: FxHashSet::default() };
    function.parameters.iter().for_each(|it| walk.declare(it.local));
    walk.statements(function.body.as_deref().unwrap_or_default());
    let Walk { events, used, .. } = walk;

    let mut last_use = vec![0; function.locals.len()];
    for (time, event) in events.iter().enumerate() {
        if let Event::Use(id) = event {
            last_use[id.index()] = time;
        }
    }
    // A helper's names are as much its own as the source's are.
    let is_helper = function.span.end <= function.span.start;
    let is_written =
        |id: usize| is_helper || function.locals[id].span.end > function.locals[id].span.start;
    let written: FxHashSet<&str> = (0..function.locals.len())
        .filter(|&id| is_written(id))
        .map(|id| function.locals[id].name.as_str())
        .collect();

    let mut given = vec![String::new(); function.locals.len()];
    // Each name in sight, with its local and the depth of its scope; and what each hid.
    let mut visible: FxHashMap<String, (LocalId, usize)> = FxHashMap::default();
    let (mut hidden, mut scopes) = (Vec::new(), vec![(0, 0)]);
    let mut numbers: FxHashMap<String, u32> = FxHashMap::default();
    for (time, event) in events.into_iter().enumerate() {
        let depth = scopes.last().map_or(0, |scope| scope.1);
        match event {
            Event::Use(_) => {}
            Event::Open { is_new } => scopes.push((hidden.len(), depth + usize::from(is_new))),
            Event::Close => {
                for (name, before) in hidden.drain(scopes.pop().map_or(0, |it| it.0)..).rev() {
                    match before {
                        Some(before) => visible.insert(name, before),
                        None => visible.remove(&name),
                    };
                }
            }
            Event::Declare(id) => {
                let wanted = names.legal(&function[id].name);
                let is_own = |name: &str| is_written(id.index()) && name == function[id].name;
                let is_free = |name: &str| match visible.get(name) {
                    Some(&(other, at)) => {
                        is_own(name) && at < depth && last_use[other.index()] < time
                    }
                    None if is_own(name) => {
                        !names.taken.contains(name)
                            || names.hideable.contains(name) && !used.contains(name)
                    }
                    None => !names.taken.contains(name) && !written.contains(name),
                };
                let mut name = wanted.clone();
                while !is_free(&name) {
                    let number = numbers.entry(wanted.clone()).or_default();
                    *number += 1;
                    name = numbered(&wanted, *number);
                }
                hidden.push((name.clone(), visible.insert(name.clone(), (id, depth))));
                given[id.index()] = name;
            }
        }
    }
    given
}

/// Whether a case uses a local that an earlier one declares, so that they must be one scope.
pub(crate) fn share_locals(cases: &[Case]) -> bool {
    let (mut declared, mut shared) = (FxHashSet::default(), false);
    for case in cases {
        if !declared.is_empty() {
            visit_exprs(&case.body, &mut |expr| {
                shared |= matches!(expr.kind, ExprKind::Local(id) if declared.contains(&id.0));
            });
        }
        declared.extend(case.body.iter().filter_map(|stmt| match stmt.kind {
            StmtKind::Declare(id, _) => Some(id.0),
            _ => None,
        }));
    }
    shared
}

enum Event {
    /// The body of a loop is not a new scope in C: it cannot hide the loop's variable.
    Open {
        is_new: bool,
    },
    Close,
    Declare(LocalId),
    Use(LocalId),
}

struct Walk<'a> {
    names: &'a Names,
    program: &'a Program,
    function: &'a Function,
    events: Vec<Event>,
    /// The names from outside the function that it uses.
    used: FxHashSet<&'a str>,
}

impl<'a> Walk<'a> {
    fn scope(&mut self, is_new: bool, inside: &mut dyn FnMut(&mut Self)) {
        self.events.push(Event::Open { is_new });
        inside(self);
        self.events.push(Event::Close);
    }

    fn declare(&mut self, id: LocalId) {
        // In C, a name is in sight in its own initialiser.
        self.events.push(Event::Declare(id));
        self.function[id].lengths.iter().flatten().for_each(|length| self.expr(length));
        self.lengths(self.function[id].ty);
    }

    fn lengths(&mut self, mut ty: TypeId) {
        while let Type::Array(element, length) = self.program.types[ty] {
            if let Length::Override(id) = length {
                self.used.insert(self.names.global(id));
            }
            ty = element;
        }
    }

    fn statements(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Declare(id, _) | StmtKind::Alias(id, _) => {
                    self.declare(*id);
                    stmt.for_each_expr(&mut |expr| self.expr(expr));
                }
                StmtKind::Loop { body, condition, step, .. } => self.scope(false, &mut |this| {
                    this.statements(body);
                    step.iter().chain(condition).for_each(|expr| this.expr(expr));
                }),
                StmtKind::Switch { selector, cases } => {
                    self.expr(selector);
                    let is_one_scope = share_locals(cases);
                    self.scope(true, &mut |this| {
                        for case in cases {
                            match is_one_scope {
                                true => this.statements(&case.body),
                                false => this.scope(true, &mut |it| it.statements(&case.body)),
                            }
                        }
                    });
                    cases.iter().flat_map(|it| &it.written).for_each(|label| self.expr(label));
                }
                _ => {
                    stmt.for_each_expr(&mut |expr| self.expr(expr));
                    stmt.for_each_block(&mut |inner| {
                        self.scope(true, &mut |it| it.statements(inner))
                    });
                }
            }
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        self.lengths(expr.ty);
        match &expr.kind {
            ExprKind::Local(id) => self.events.push(Event::Use(*id)),
            ExprKind::Global(id) => drop(self.used.insert(self.names.global(*id))),
            ExprKind::Call(id, _) => drop(self.used.insert(self.names.function(*id))),
            ExprKind::Member(base, index)
                if matches!(base.kind, ExprKind::Contents(_) | ExprKind::Global(_)) =>
            {
                if let Type::Struct(id) = self.program.types[base.ty]
                    && self.names.structure(id).is_empty()
                {
                    self.used.insert(self.names.member(id, *index));
                }
            }
            ExprKind::Sequence(block, _) => self.statements(block),
            _ => {}
        }
        expr.for_each_operand(&mut |operand| self.expr(operand));
    }
}

//! Which declarations use which, and an order in which each comes after those that it uses.

use crate::report::Report;
use crate::syntax::ast::*;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Span};

/// Declarations are known by their positions in the module.
pub struct Order<'a> {
    pub by_name: FxHashMap<&'a str, usize>,
    /// For each, those that it names, and where it first does.
    pub uses: Vec<Vec<(usize, Span)>>,
    pub sorted: Vec<usize>,
}

impl<'a> Order<'a> {
    /// Reports names declared twice, and cycles.
    pub fn new(declarations: &[Declaration<'a>], report: &mut Report) -> Self {
        let mut by_name = FxHashMap::default();
        for (index, declaration) in declarations.iter().enumerate() {
            let Some(name) = declaration.name() else { continue };
            let first = *by_name.entry(name.text).or_insert(index);
            if let Some(first) = declarations[first].name().filter(|_| first != index) {
                report.add(declared_twice(name, first.span));
            }
        }
        let mut walker = Walker {
            by_name: &by_name,
            locals: Vec::new(),
            hidden: vec![0; declarations.len()],
            found: Vec::new(),
        };
        let uses: Vec<_> = declarations.iter().map(|it| walker.declaration(it)).collect();
        let sorted = sort(declarations, &uses, report);
        Self { by_name, uses, sorted }
    }
}

pub fn declared_twice(name: Name, first: Span) -> Diagnostic {
    Diagnostic::error(format!("`{}` is declared twice", name.text), name.span)
        .with_note("it was first declared here", first)
}

fn sort(all: &[Declaration], uses: &[Vec<(usize, Span)>], report: &mut Report) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        /// At this position on the path.
        Open(usize),
        Done,
    }
    let (mut states, mut sorted) = (vec![State::New; uses.len()], Vec::new());
    for root in 0..uses.len() {
        if states[root] != State::New {
            continue;
        }
        states[root] = State::Open(0);
        let mut path = vec![(root, 0)];
        while let Some((user, next)) = path.last_mut() {
            let Some(&(used, _)) = uses[*user].get(*next) else {
                states[*user] = State::Done;
                sorted.push(*user);
                path.pop();
                continue;
            };
            *next += 1;
            match states[used] {
                State::New => {
                    states[used] = State::Open(path.len());
                    path.push((used, 0));
                }
                State::Open(start) => report.add(cycle(all, uses, &path[start..])),
                State::Done => {}
            }
        }
    }
    sorted
}

/// `path` has each declaration in the cycle, and how many of its uses have been followed.
fn cycle(all: &[Declaration], uses: &[Vec<(usize, Span)>], path: &[(usize, usize)]) -> Diagnostic {
    let name = |index: usize| all[index].name().map_or("", |name| name.text);
    let first = path[0].0;
    let fault = match all[first] {
        Declaration::Function(_) => "is called recursively, which shaders cannot do",
        _ => "is defined in terms of itself",
    };
    let span = all[first].name().map(|name| name.span);
    let error = Diagnostic::error(format!("`{}` {fault}", name(first)), span);
    path.iter().take(8).fold(error, |error, &(user, followed)| {
        let (used, span) = uses[user][followed - 1];
        error.with_note(format!("`{}` uses `{}` here", name(user), name(used)), span)
    })
}

struct Walker<'w, 'a> {
    by_name: &'w FxHashMap<&'a str, usize>,
    /// The declarations that the locals in scope hide, and how many hide each.
    locals: Vec<usize>,
    hidden: Vec<u32>,
    found: Vec<(usize, Span)>,
}

impl Walker<'_, '_> {
    fn declaration(&mut self, declaration: &Declaration) -> Vec<(usize, Span)> {
        match declaration {
            Declaration::Variable(variable) => self.variable(variable),
            Declaration::Alias(_, expr) | Declaration::Assert(expr) => self.expression(expr),
            Declaration::Struct(_, members) => members.iter().for_each(|it| self.typed(it)),
            Declaration::Function(function) => self.scope(|this| {
                this.attributes(&function.attributes);
                function.parameters.iter().for_each(|it| this.typed(it));
                this.attributes(&function.result_attributes);
                function.result.iter().for_each(|it| this.expression(it));
                function.parameters.iter().for_each(|it| this.declare(it.name));
                this.block(&function.body);
            }),
            Declaration::Broken(_) => {}
        }
        let mut found = std::mem::take(&mut self.found);
        found.sort_by_cached_key(|&(used, _)| used);
        found.dedup_by_key(|&mut (used, _)| used);
        found
    }

    fn scope(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        walk(self);
        for index in self.locals.drain(outer..) {
            self.hidden[index] -= 1;
        }
    }

    fn declare(&mut self, name: Name) {
        if let Some(&index) = self.by_name.get(name.text) {
            self.locals.push(index);
            self.hidden[index] += 1;
        }
    }

    fn name(&mut self, name: Name) {
        let used = self.by_name.get(name.text).filter(|&&index| self.hidden[index] == 0);
        self.found.extend(used.map(|&index| (index, name.span)));
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        let takes_words = |name| matches!(name, "builtin" | "interpolate" | "diagnostic");
        for attribute in attributes.iter().filter(|it| !takes_words(it.name.text)) {
            attribute.arguments().iter().for_each(|it| self.expression(it));
        }
    }

    fn typed(&mut self, typed: &Typed) {
        self.attributes(&typed.attributes);
        self.expression(&typed.ty);
    }

    fn variable(&mut self, variable: &Variable) {
        self.attributes(&variable.attributes);
        let parts = variable.template.iter().chain(&variable.ty).chain(&variable.init);
        parts.for_each(|it| self.expression(it));
    }

    fn expression(&mut self, expr: &Expr) {
        if let ExprKind::Name(name) | ExprKind::Call(name, _) = &expr.kind {
            self.name(name.name);
        }
        expr.kind.for_each_part(&mut |part| self.expression(part));
    }

    fn block(&mut self, block: &Block) {
        self.scope(|this| block.statements.iter().for_each(|it| this.statement(it)));
    }

    fn statement(&mut self, statement: &Stmt) {
        use StmtKind::*;
        match &statement.kind {
            Variable(variable) => {
                self.variable(variable);
                self.declare(variable.name);
            }
            Assign(target, _, value) => [target, value].iter().for_each(|it| self.expression(it)),
            Assert(expr) | Phony(expr) | Step(expr, _) | Call(expr) | BreakIf(expr) => {
                self.expression(expr);
            }
            Return(value) => value.iter().for_each(|it| self.expression(it)),
            Block(block) | Loop(block) | Continuing(block) => self.block(block),
            If(branches, otherwise) => {
                for branch in branches {
                    self.expression(&branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|it| self.block(it));
            }
            Switch(selector, _, clauses) => {
                self.expression(selector);
                for clause in clauses {
                    clause.selectors.iter().flat_map(|it| &it.0).for_each(|it| self.expression(it));
                    self.block(&clause.body);
                }
            }
            For(head) => self.scope(|this| {
                head.init.iter().for_each(|it| this.statement(it));
                head.condition.iter().for_each(|it| this.expression(it));
                head.update.iter().for_each(|it| this.statement(it));
                this.block(&head.body);
            }),
            Broken(names) => names.iter().for_each(|&name| self.name(name)),
            Break | Continue | Discard => {}
        }
    }
}

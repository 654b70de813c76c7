//! Checks a module for an editor, and keeps what the checker knew to answer questions.
//!
//! The checker calls [`Checker::observe`], which does nothing in a compile. Only [`index`] leads to
//! the code here, so a build can leave it out or download it apart.

mod built_ins;
mod questions;

use super::Checker;
use super::names::Declared;
use crate::order::Order;
use crate::report::Report;
use crate::syntax::ast::{self, Block, Declaration, Keyword, Name, Stmt, StmtKind};
use crate::types::Ty;
use questions::{Named, Session};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::symbols::Index;

pub(super) enum Event<'e> {
    Local(Name<'e>, &'e Declared),
    Name(Name<'e>),
    Member(Ty, Name<'e>),
}

#[derive(Default)]
pub(super) struct Record {
    observer: Option<fn(&mut Checker, Event)>,
    locals: FxHashMap<Span, Declared>,
    uses: Vec<(Span, Option<Span>)>,
}

impl Checker<'_, '_> {
    #[inline]
    pub(super) fn observe(&mut self, event: Event) {
        if let Some(observer) = self.record.observer {
            observer(self, event);
        }
    }

    pub(super) fn is_for_editor(&self) -> bool {
        self.record.observer.is_some()
    }
}

/// A [`shaderlens_model::symbols::Indexer`] for WGSL.
pub fn index(text: &str, _: &ReadOptions, mend: &mut dyn FnMut() -> String) -> Index {
    let mut report = Report::default();
    let module = crate::syntax::parse(text, &mut report);
    if report.errors == 0 {
        return index_module(text, &module);
    }
    let text = mend();
    index_module(&text, &crate::syntax::parse(&text, &mut report))
}

fn index_module<'a>(text: &'a str, module: &ast::Module<'a>) -> Index {
    let mut report = Report::default();
    let order = Order::new(&module.declarations, &mut report);
    let mut checker = Checker::new(text, module, &order, &mut report);
    checker.record.observer = Some(record);
    checker.directives(&module.directives);
    checker.declare_all();

    let mut names = Vec::new();
    for (index, declaration) in module.declarations.iter().enumerate() {
        let Some(name) = declaration.name() else { continue };
        let (declared, reach) = (checker.declared[index].clone(), Span::new(0, u32::MAX));
        names.push(match declaration {
            Declaration::Variable(variable) => checker.variable(variable, declared, reach),
            _ => Named::new(name, declared, reach),
        });
        if let Declaration::Function(function) = declaration {
            for parameter in &function.parameters {
                let (name, declared) = (parameter.name, checker.local_at(parameter.name));
                names.push(Named::new(name, declared, function.body.span));
            }
            checker.locals_in(&function.body, &mut names);
        }
    }
    let uses = std::mem::take(&mut checker.record.uses);
    let session = Session::new(checker, names);
    Index { declarations: session.declarations(), uses, checker: Box::new(session) }
}

fn record(checker: &mut Checker, event: Event) {
    let (name, found) = match event {
        Event::Local(name, declared) => {
            checker.record.locals.insert(name.span, declared.clone());
            return;
        }
        Event::Name(name) => (name, checker.lookup(name.text).map(|(_, span)| span)),
        Event::Member(Ty::ERROR, _) => return,
        Event::Member(ty, name) => {
            let members = checker.types.program.types.members(checker.types[ty].tree);
            let index = checker.member_indices.get(&(ty, name.text));
            (name, index.and_then(|&index| members.get(index as usize)).map(|member| member.span))
        }
    };
    checker.record.uses.push((name.span, found));
}

impl<'a> Checker<'_, 'a> {
    fn local_at(&mut self, name: Name) -> Declared {
        self.record.locals.remove(&name.span).unwrap_or(Declared::Error)
    }

    /// One whose declaration has a fault still has the type that is written.
    fn variable(&mut self, variable: &ast::Variable<'a>, declared: Declared, reach: Span) -> Named {
        let declared = match (declared, &variable.ty) {
            (Declared::Error, Some(written)) => {
                let (observer, span) = (self.record.observer.take(), variable.name.span);
                let ty = self.resolve_type(written);
                self.record.observer = observer;
                let value = shaderlens_tree::Expr::error(span);
                Declared::Value(super::Operand::runtime(ty, value), Some(Keyword::Let))
            }
            (declared, _) => declared,
        };
        Named::new(variable.name, declared, reach)
    }

    fn locals_in(&mut self, block: &Block<'a>, names: &mut Vec<Named>) {
        block.statements.iter().for_each(|it| self.locals_of(it, block.span.end, names));
    }

    /// `end` is where the scope around the statement ends.
    fn locals_of(&mut self, statement: &Stmt<'a>, end: u32, names: &mut Vec<Named>) {
        let blocks = match &statement.kind {
            StmtKind::Variable(variable) => {
                let (declared, start) = (self.local_at(variable.name), statement.span.end);
                return names.push(self.variable(
                    variable,
                    declared,
                    Span::new(start, end.max(start)),
                ));
            }
            StmtKind::Block(block) | StmtKind::Loop(block) | StmtKind::Continuing(block) => {
                vec![block]
            }
            StmtKind::If(branches, last) => {
                branches.iter().map(|it| &it.body).chain(last).collect()
            }
            StmtKind::Switch(_, _, clauses) => clauses.iter().map(|it| &it.body).collect(),
            StmtKind::For(header) => {
                header.init.iter().for_each(|it| self.locals_of(it, statement.span.end, names));
                vec![&header.body]
            }
            _ => Vec::new(),
        };
        blocks.into_iter().for_each(|block| self.locals_in(block, names));
    }
}

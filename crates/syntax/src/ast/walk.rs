//! Visits the declarations and expressions of a tree.

use super::{Condition, Decl, DeclKind, Expr, ExprKind, Stmt, StmtKind};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Declaration(&'a Decl),
    /// A declaration directly in a function.
    Local(&'a Decl),
    Expression(&'a Expr),
}

type Visit<'a> = &'a mut dyn FnMut(Node);

impl Decl {
    /// Visits this and then, in source order, what is in its initialiser, body or members.
    pub fn walk(&self, visit: Visit) {
        visit(Node::Declaration(self));
        inside(self, visit);
    }
}

fn local(decl: &Decl, visit: Visit) {
    visit(Node::Local(decl));
    inside(decl, visit);
}

fn inside(decl: &Decl, visit: Visit) {
    let members = match &decl.kind {
        DeclKind::Variable(variable) => {
            return variable.init.iter().for_each(|init| expression(init, visit));
        }
        DeclKind::Function(function) => {
            return function.body.iter().for_each(|body| statements(&body.statements, visit));
        }
        DeclKind::Aggregate(aggregate) => aggregate.members.as_deref().unwrap_or_default(),
        DeclKind::Block(block) => &block.members,
        DeclKind::Namespace { declarations, .. } => declarations,
        _ => return,
    };
    members.iter().for_each(|member| member.walk(visit));
}

fn statements(list: &[Stmt], visit: Visit) {
    list.iter().for_each(|stmt| statement(stmt, visit));
}

fn statement(stmt: &Stmt, visit: Visit) {
    match &stmt.kind {
        StmtKind::Error | StmtKind::Empty | StmtKind::Break(_) | StmtKind::Continue => {}
        StmtKind::Discard | StmtKind::Return(None) => {}
        StmtKind::Block(block) => statements(&block.statements, visit),
        StmtKind::Declare(list) => list.iter().for_each(|decl| local(decl, visit)),
        StmtKind::Expr(value) | StmtKind::Return(Some(value)) | StmtKind::Throw(value) => {
            expression(value, visit)
        }
        StmtKind::If { branches, otherwise } => {
            for branch in branches {
                condition(&branch.condition, visit);
                statement(&branch.body, visit);
            }
            otherwise.iter().for_each(|body| statement(body, visit));
        }
        StmtKind::Switch { selector, cases } => {
            expression(selector, visit);
            cases.iter().for_each(|case| statements(&case.body, visit));
        }
        StmtKind::While { condition: test, body } => {
            condition(test, visit);
            statement(body, visit);
        }
        StmtKind::DoWhile { body, condition } => {
            statement(body, visit);
            expression(condition, visit);
        }
        StmtKind::For { init, condition: test, step, body } => {
            init.iter().for_each(|init| statement(init, visit));
            test.iter().for_each(|test| condition(test, visit));
            step.iter().for_each(|step| expression(step, visit));
            statement(body, visit);
        }
        StmtKind::Labeled { body, .. } | StmtKind::Defer(body) => statement(body, visit),
        StmtKind::DoCatch { body, catches } => {
            statement(body, visit);
            catches.iter().for_each(|catch| statement(&catch.body, visit));
        }
    }
}

fn condition(test: &Condition, visit: Visit) {
    match test {
        Condition::Expr(value) => expression(value, visit),
        Condition::Declare(decl) => local(decl, visit),
    }
}

fn expression(expr: &Expr, visit: Visit) {
    use ExprKind::*;
    visit(Node::Expression(expr));
    let (operands, list): (&[&Expr], &[Expr]) = match &expr.kind {
        Error | Bool(_) | Int(..) | Float(..) | String(_) | Name(_) | Global(_) => return,
        Array { .. } | Pointer(_) | Reference(_) | Modified { .. } => return,
        Lambda { body, .. } => return statement(body, visit),
        Member { base, .. } | Scope { base, .. } => (&[base], &[]),
        Cast { value, .. } | Is { value, .. } | As { value, .. } => (&[value], &[]),
        Unary { operand, .. } | Query { operand, .. } | Keyword { operand, .. } => {
            (&[operand], &[])
        }
        Generic { base, args } | Index { base, indices: args } | Call { callee: base, args } => {
            (&[base], args)
        }
        Binary { left, right, .. } | Assign { target: left, value: right, .. } => {
            (&[left, right], &[])
        }
        Conditional { condition, accept, reject } => (&[condition, accept, reject], &[]),
        Comma(list) | List(list) => (&[], list),
    };
    operands.iter().copied().chain(list).for_each(|operand| expression(operand, visit));
}

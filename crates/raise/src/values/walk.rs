//! Rewrites every expression of a program, each after its operands and with what it is wanted for.

use super::maker::{Maker, NOWHERE, stmt};
use naga::MathFunction as M;
use shaderlens_tree::{
    Constants, Evaluator, Expr, ExprKind, Function, FunctionId, GlobalId, Mode, Op, Program, Stmt,
    StmtKind, Storage, TypeId, visit_exprs,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// Only a part of it is read, by the `Member`, `Index` or swizzle around it.
    Base,
    /// It, or a part of it, is written or passed as a place.
    Place,
    Unused,
}

/// Gives true where what it put in place, and the helpers of that, must be visited in turn.
pub(crate) type Visit<'v> = &'v dyn Fn(&mut Maker, &mut Expr, Role) -> bool;

/// How deep a replacement is visited. Below that lie its operands, which are done.
const REPLACEMENT_DEPTH: u32 = 12;

pub fn rewrite(program: &mut Program, visit: Visit) {
    let pending = (0..program.functions.len() as u32).rev().map(FunctionId).collect();
    let mut walk = Walk { maker: Maker::new(program), visit, pending };
    walk.initialisers();
    while let Some(function) = walk.pending.pop() {
        if let Some(mut body) = walk.maker.program[function].body.take() {
            walk.maker.function = function;
            body.iter_mut().for_each(|stmt| walk.statement(stmt, u32::MAX));
            walk.maker.program[function].body = Some(body);
        }
    }
}

/// Every expression of every body and initialiser.
pub(crate) fn visit_program<'a>(program: &'a Program, visit: &mut dyn FnMut(&'a Expr)) {
    program.globals.iter().filter_map(|it| it.init.as_ref()).for_each(|init| init.visit(visit));
    let bodies = program.functions.iter().filter_map(|it| it.body.as_ref());
    bodies.for_each(|body| visit_exprs(body, visit));
}

/// Whether this operand is a place that the expression writes, or needs as a place.
pub(crate) fn takes_place(program: &Program, kind: &ExprKind, operand: usize) -> bool {
    match kind {
        ExprKind::Assign { .. }
        | ExprKind::Op(Op::Atomic(_) | Op::UniformLoad | Op::ArrayLength | Op::View, _) => {
            operand == 0
        }
        ExprKind::Op(Op::Math(M::Modf | M::Frexp), _) => operand == 1,
        ExprKind::Op(Op::Defined(definition), _) => {
            definition.parameters.get(operand).is_some_and(|&mode| mode != Mode::In)
        }
        ExprKind::Call(function, _) => {
            program[*function].parameters.get(operand).is_some_and(|it| it.mode != Mode::In)
        }
        _ => false,
    }
}

/// Whether this holds of its type, or of an operand's.
pub(crate) fn touches(expr: &Expr, test: &dyn Fn(TypeId) -> bool) -> bool {
    let mut found = test(expr.ty);
    expr.for_each_operand(&mut |operand| found = found || test(operand.ty));
    found
}

pub(crate) fn take_operands(expr: &mut Expr) -> Vec<Expr> {
    let mut operands = Vec::new();
    expr.for_each_operand_mut(&mut |operand| operands.push(operand.take()));
    operands
}

/// The same operation on other operands.
pub(crate) fn with_operands(expr: &Expr, operands: Vec<Expr>, ty: TypeId) -> Expr {
    let (mut copy, mut operands) =
        (Expr::new(expr.kind.clone(), ty, NOWHERE), operands.into_iter());
    copy.for_each_operand_mut(&mut |operand| *operand = operands.next().unwrap_or(operand.take()));
    copy
}

/// Puts literals in place of each constant scalar, vector and matrix.
fn fold(program: &mut Program, constants: &Constants, expr: &mut Expr) {
    let is_numbers = program.types.components(expr.ty).is_some();
    match is_numbers.then(|| Evaluator::new(program, constants).evaluate(expr)).flatten() {
        Some(constant) => *expr = constant.to_expr(&mut program.types, expr.ty, expr.span),
        None => expr.for_each_operand_mut(&mut |operand| fold(program, constants, operand)),
    }
}

struct Walk<'a, 'v> {
    maker: Maker<'a>,
    visit: Visit<'v>,
    pending: Vec<FunctionId>,
}

impl Walk<'_, '_> {
    /// One that would call a helper is folded if it can be. One that needs locals becomes a
    /// function.
    fn initialisers(&mut self) {
        let computes = |init: &Expr| {
            init.contains(&|it| !matches!(it.kind, ExprKind::Literal(_) | ExprKind::Construct(_)))
        };
        let program = &*self.maker.program;
        let any_computes = program.globals.iter().filter_map(|it| it.init.as_ref()).any(computes);
        let constants = if any_computes { Constants::of(program) } else { Constants::default() };
        for id in (0..program.globals.len() as u32).map(GlobalId) {
            let global = &mut self.maker.program[id];
            let Some(mut init) = global.init.take() else { continue };
            self.maker.in_override = matches!(global.storage, Storage::Override { .. });
            let home = Function::new(format!("initial_{}", global.name), init.ty, NOWHERE);
            let home = self.maker.program.add_function(home);
            self.maker.function = home;
            let calls = |init: &Expr| init.contains(&|it| matches!(it.kind, ExprKind::Call(..)));
            let written = (computes(&init) && !calls(&init)).then(|| init.clone());
            self.expression(&mut init, Role::Value, u32::MAX);
            let program = &mut *self.maker.program;
            if let Some(written) = written.filter(|_| calls(&init)) {
                init = written;
                fold(program, &constants, &mut init);
                self.expression(&mut init, Role::Value, u32::MAX);
            }
            let program = &mut *self.maker.program;
            if !program[home].locals.is_empty() {
                let call = Expr::new(ExprKind::Call(home, Vec::new()), init.ty, init.span);
                let value = std::mem::replace(&mut init, call);
                program[home].body = Some(vec![stmt(StmtKind::Return(Some(value)))]);
            } else if home.index() + 1 == program.functions.len() {
                program.functions.pop();
            }
            program[id].init = Some(init);
        }
        self.maker.in_override = false;
    }

    fn statement(&mut self, stmt: &mut Stmt, depth: u32) {
        match &mut stmt.kind {
            StmtKind::Expr(expr) => self.expression(expr, Role::Unused, depth),
            StmtKind::Alias(_, place) => self.expression(place, Role::Place, depth),
            StmtKind::Loop { condition, step, .. } => {
                condition.iter_mut().for_each(|it| self.expression(it, Role::Value, depth));
                step.iter_mut().for_each(|it| self.expression(it, Role::Unused, depth));
            }
            _ => stmt.for_each_expr_mut(&mut |expr| self.expression(expr, Role::Value, depth)),
        }
        stmt.for_each_block_mut(&mut |block| {
            block.iter_mut().for_each(|it| self.statement(it, depth))
        });
    }

    fn expression(&mut self, expr: &mut Expr, role: Role, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return };
        if let ExprKind::Sequence(block, last) = &mut expr.kind {
            block.iter_mut().for_each(|stmt| self.statement(stmt, depth));
            self.expression(last, role, depth);
            expr.ty = last.ty;
        } else {
            let mut roles = self.roles(expr, role).into_iter();
            expr.for_each_operand_mut(&mut |operand| {
                self.expression(operand, roles.next().unwrap_or(Role::Value), depth)
            });
        }
        self.replace(expr, role);
    }

    /// Of the first operands. Any others are values.
    fn roles(&self, expr: &Expr, role: Role) -> Vec<Role> {
        let count = match &expr.kind {
            ExprKind::Convert(_) if role == Role::Place => return vec![role],
            ExprKind::Conditional(..) if expr.ty == TypeId::VOID => {
                return vec![Role::Value, Role::Unused, Role::Unused];
            }
            ExprKind::Call(_, list) | ExprKind::Op(_, list) => list.len(),
            ExprKind::Assign { .. } => 1,
            _ if expr.base().is_none() => 0,
            _ => return vec![if role == Role::Place { role } else { Role::Base }],
        };
        let is_place = |operand| takes_place(self.maker.program, &expr.kind, operand);
        (0..count).map(|at| if is_place(at) { Role::Place } else { Role::Value }).collect()
    }

    #[inline(never)]
    fn replace(&mut self, expr: &mut Expr, role: Role) {
        let (span, known) = (expr.span, self.maker.program.functions.len());
        let again = (self.visit)(&mut self.maker, expr, role);
        if span.end > span.start {
            expr.span = span;
        }
        if again {
            self.pending
                .extend((known as u32..self.maker.program.functions.len() as u32).map(FunctionId));
            if !matches!(expr.kind, ExprKind::Call(..)) {
                self.expression(expr, role, REPLACEMENT_DEPTH);
            }
        }
    }
}

//! Moves out of expressions what must be a statement, and keeps the order of evaluation.

mod assignments;
mod loops;
mod temporaries;

use super::control::{branch, not, store};
use super::effects::{Analysis, Effects, Set, Use, is_place};
use super::saving::{Pin, describe, save};
use crate::{Builder, rewrite_functions};
use shaderlens_model::Span;
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, Mode, Program, Stmt, StmtKind, TypeId, visit_exprs,
};
use std::mem::take;

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// It is a whole expression statement, or the whole step of a loop.
    Statement,
    /// It is the whole value of a declaration, or of an assignment that is a whole statement.
    Value,
    Operand,
}

/// What the target's loops and operators can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// Operands are evaluated in any order. A step is an expression, or a `Sequence` of expression
    /// statements. It names nothing that the body declares, and a `do` loop has none.
    C,
    /// Operands are evaluated from left to right. A step is any statements that do not jump out.
    /// It may name the body's locals, and the condition of a `do` loop may name those of both.
    Wgsl,
}

/// Turns every `Sequence`, and each expression that `needs_statement` names, into statements before
/// the one that holds it, and keeps the order of evaluation, in conditions and steps of loops too.
/// A named `Conditional`, `And` or `Or` becomes an `If`; an `Assign`, a statement; anything else, the
/// value of a new local. `Current` is left only as the left operand of the `Binary` that is the whole
/// value of its `Assign`, and `gives_old` only where that adds or subtracts one. It comes last.
pub fn hoist(
    program: &mut Program,
    grammar: Grammar,
    needs_statement: &dyn Fn(&Program, &Expr, Position) -> bool,
) {
    let mut analysis = Analysis::of(program);
    rewrite_functions(program, &mut |builder, body| {
        let (program, function) = (&mut *builder.program, builder.function);
        analysis.enter(program, function, body);
        let mut mentions = vec![0; program[function].locals.len()];
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Local(local) = expr.kind {
                mentions[local.index()] += 1;
            }
            name_outputs(program, function, expr);
        });
        let (builder, analysis) = (Builder { program, function }, &mut analysis);
        Hoist { builder, analysis, grammar, needs_statement, mentions }.block(body);
    });
}

/// Names each temporary that a call fills after its parameter.
fn name_outputs(program: &mut Program, function: FunctionId, expr: &Expr) {
    let ExprKind::Call(callee, arguments) = &expr.kind else { return };
    for (index, argument) in arguments.iter().enumerate() {
        let parameter = &program[*callee].parameters[index];
        if let ExprKind::Local(local) = argument.kind
            && parameter.mode != Mode::In
            && program[function][local].name.is_empty()
        {
            program[function][local].name = program[*callee][parameter.local].name.clone();
        }
    }
}

struct Hoist<'a> {
    builder: Builder<'a>,
    analysis: &'a mut Analysis,
    grammar: Grammar,
    needs_statement: &'a dyn Fn(&Program, &Expr, Position) -> bool,
    /// Of each local that there was at the start.
    mentions: Vec<u32>,
}

/// The effects of an expression, after it is hoisted.
#[derive(Clone, Copy, Default)]
struct Split {
    /// Those of the statements that now come before it.
    moved: Effects,
    left: Effects,
}

impl Split {
    fn all(self) -> Effects {
        self.moved | self.left
    }

    fn all_moved(self) -> Self {
        Self { moved: self.all(), left: Effects::default() }
    }
}

impl Hoist<'_> {
    fn is_named(&self, expr: &Expr, position: Position) -> bool {
        (self.needs_statement)(self.builder.program, expr, position)
    }

    /// Whether it is a temporary that this pass made.
    fn is_new(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if local.index() >= self.mentions.len())
    }

    fn block(&mut self, block: &mut Block) -> Effects {
        self.statements(take(block), block)
    }

    fn statements(&mut self, block: Block, out: &mut Block) -> Effects {
        let mut all = Effects::default();
        for stmt in block {
            all |= self.statement(stmt, out);
        }
        all
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Block) -> Effects {
        let (mut all, span) = (Analysis::jumping(&stmt, Set::MAX), stmt.span);
        match &mut stmt.kind {
            StmtKind::Expr(expr) => return self.effect(expr.take(), span, out),
            StmtKind::Loop { .. } => return self.repeat(stmt, out),
            StmtKind::Declare(..) => return self.declaration(stmt, out),
            StmtKind::Alias(_, place) => {
                all = self.expr(place, Use::Name, Position::Operand, out).all()
            }
            StmtKind::Return(value) if value.as_ref().is_some_and(|it| it.ty == TypeId::VOID) => {
                all |= self.statements(discarded(value.take()), out);
            }
            StmtKind::Return(Some(value)) if self.is_branch(value, Position::Operand) => {
                let give = |arm| vec![Stmt::new(StmtKind::Return(Some(arm)), span)];
                return self.statement(into_branch(value.take(), span, &give), out);
            }
            _ => {
                stmt.for_each_expr_mut(&mut |expr| all |= self.operand(expr, out).all());
                stmt.for_each_block_mut(&mut |inner| all |= self.block(inner));
            }
        }
        out.push(stmt);
        all
    }

    fn is_branch(&self, value: &Expr, position: Position) -> bool {
        matches!(value.kind, ExprKind::Conditional(..)) && self.is_named(value, position)
    }

    fn declaration(&mut self, mut stmt: Stmt, out: &mut Block) -> Effects {
        let StmtKind::Declare(local, value) = &mut stmt.kind else { return Effects::default() };
        let (function, span) = (self.builder.function, stmt.span);
        if self.builder.program[function][*local].name.is_empty() {
            let name = value.as_ref().map_or("value".into(), |it| describe(&self.builder, it));
            self.builder.program[function][*local].name = name;
        }
        if let Some(value) = value.take_if(|value| self.is_branch(value, Position::Value)) {
            self.builder.program[function][*local].qualifiers.constant = false;
            let place = Expr::new(ExprKind::Local(*local), value.ty, span);
            out.push(stmt);
            let branch = into_branch(value, span, &|arm| vec![store(place.clone(), arm)]);
            return self.statement(branch, out);
        }
        let mut all = Effects::default();
        if let Some(value) = value {
            all = self.expr(value, Use::Value, Position::Value, out).all();
            // The variable itself can hold what needed a local.
            if let Some(Stmt { kind: StmtKind::Declare(last, Some(held)), .. }) = out.last_mut()
                && self.is_new(value)
                && value.kind == ExprKind::Local(*last)
            {
                *value = held.take();
                out.pop();
            }
        }
        out.push(stmt);
        all
    }

    /// Of an expression whose value is not wanted.
    fn effect(&mut self, mut expr: Expr, span: Span, out: &mut Block) -> Effects {
        self.inline_temporaries(&mut expr);
        let had_effects = expr.has_effects();
        let is_and = matches!(expr.kind, ExprKind::And(..));
        let branch = match &mut expr.kind {
            ExprKind::Sequence(before, last) => {
                before.extend(discarded(Some(last.take())));
                return self.statements(take(before), out);
            }
            ExprKind::Convert(inner) if had_effects => return self.effect(inner.take(), span, out),
            ExprKind::Conditional(..) if had_effects => {
                into_branch(expr, span, &|arm| discarded(Some(arm)))
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) if had_effects => {
                let types = &self.builder.program.types;
                let condition = if is_and { left.take() } else { not(types, left.take()) };
                Stmt { span, ..branch(condition, discarded(Some(right.take())), Vec::new()) }
            }
            ExprKind::Assign { place, value, .. }
                if matches!(place.kind, ExprKind::Local(_) | ExprKind::Global(_))
                    && self.is_branch(value, Position::Value) =>
            {
                into_branch(value.take(), span, &|arm| vec![store((**place).clone(), arm)])
            }
            _ => {
                let all = self.expr(&mut expr, Use::Value, Position::Statement, out).all();
                if expr.has_effects() || !had_effects && expr.ty != TypeId::VOID {
                    out.push(Stmt::new(StmtKind::Expr(expr), span));
                }
                return all;
            }
        };
        self.statement(branch, out)
    }

    fn operand(&mut self, expr: &mut Expr, out: &mut Block) -> Split {
        self.expr(expr, Use::Value, Position::Operand, out)
    }

    /// For a place, what is left is only what its indices do.
    fn expr(&mut self, expr: &mut Expr, how: Use, position: Position, out: &mut Block) -> Split {
        self.inline_temporaries(expr);
        match &mut expr.kind {
            ExprKind::Sequence(before, last) => {
                let moved = self.statements(take(before), out);
                *expr = last.take();
                let last = self.expr(expr, how, position, out);
                Split { moved: moved | last.moved, ..last }
            }
            ExprKind::Convert(inner) if !matches!(how, Use::Value | Use::Name) => {
                self.expr(inner, how, position, out)
            }
            ExprKind::Assign { .. } => self.assignment(expr, position, out),
            ExprKind::And(..) | ExprKind::Or(..) => self.short_circuit(expr, position, out),
            ExprKind::Conditional(..) => self.conditional(expr, position, out),
            _ => {
                let is_value = how == Use::Value || !is_place(expr);
                let is_named = is_value && expr.ty != TypeId::VOID && self.is_named(expr, position);
                let mut split = self.operands(expr, out);
                if is_value {
                    split.left |= self.analysis.own(self.builder.program, expr);
                }
                if is_named {
                    save(&mut self.builder, out, None, expr);
                    split = split.all_moved();
                }
                split
            }
        }
    }

    /// What an operand has to wait for, of one that comes after it.
    fn overtaking(&self, later: Split) -> Effects {
        if self.grammar == Grammar::Wgsl { later.moved } else { later.all() }
    }

    fn operands(&mut self, expr: &mut Expr, out: &mut Block) -> Split {
        // For each: how it is used, its effects, and where its statements end.
        let mut operands = Vec::new();
        self.analysis.for_each_use(self.builder.program, expr, &mut |_, how| {
            operands.push((how, Split::default(), 0));
        });
        let (mut each, mut all) = (operands.iter_mut(), Split::default());
        expr.for_each_operand_mut(&mut |operand| {
            if let Some((how, split, end)) = each.next() {
                *split = self.expr(operand, *how, Position::Operand, out);
                *end = out.len();
                all = Split { moved: all.moved | split.moved, left: all.left | split.left };
            }
        });
        if all.all().writes == 0 { all } else { self.keep_order(expr, &operands, out) }
    }

    /// Saves each operand that a later one would disturb.
    fn keep_order(
        &mut self,
        expr: &mut Expr,
        operands: &[(Use, Split, usize)],
        out: &mut Block,
    ) -> Split {
        let mut reached = 0;
        self.analysis.for_each_use(self.builder.program, expr, &mut |operand, how| {
            if how != Use::Value {
                reached |= self.analysis.storage(self.builder.program, operand);
            }
        });
        // A target may copy an argument in before it evaluates the next.
        let copies = self.grammar == Grammar::C && matches!(expr.kind, ExprKind::Call(..));
        let (mut later, mut waits) = (Effects::default(), Vec::new());
        for &(_, split, _) in operands.iter().rev() {
            let unfinished = if copies { split.left.writes } else { split.left.assigns };
            let before =
                later | Effects::reading(if unfinished & reached == 0 { 0 } else { reached });
            let is_saved = split.left.conflicts(before);
            waits.push(is_saved.then_some(before));
            later |= if is_saved { split.all() } else { self.overtaking(split) };
        }
        let name = matches!(expr.kind, ExprKind::Index(..)).then_some("index");
        let (mut each, mut all, mut added) = (operands.iter(), Split::default(), 0);
        expr.for_each_operand_mut(&mut |operand| {
            let Some(&(how, mut split, end)) = each.next() else { return };
            if let Some(later) = waits.pop().flatten() {
                let (pin, mut saved) = (Pin::new(self.analysis, later, false), Vec::new());
                match how {
                    Use::Value => pin.operand(&mut self.builder, &mut saved, name, operand),
                    _ => pin.place(&mut self.builder, &mut saved, operand),
                }
                added += saved.len();
                let at = end + added - saved.len();
                out.splice(at..at, saved);
                let left = self.analysis.evaluating(self.builder.program, operand, how);
                split = Split { moved: split.all(), left };
            }
            all = Split { moved: all.moved | split.moved, left: all.left | split.left };
        });
        all
    }

    fn short_circuit(&mut self, expr: &mut Expr, position: Position, out: &mut Block) -> Split {
        let (is_named, is_and) =
            (self.is_named(expr, position), matches!(expr.kind, ExprKind::And(..)));
        let (ExprKind::And(left, right) | ExprKind::Or(left, right)) = &mut expr.kind else {
            return Split::default();
        };
        let (first, mut inside) = (self.operand(left, out), Vec::new());
        let second = self.operand(right, &mut inside);
        let split = Split { left: first.left | second.all(), ..first };
        if !is_named && inside.is_empty() {
            return split;
        }
        let result = match self.is_new(left) {
            true => left.take(),
            false => self.builder.declare(out, "condition", TypeId::BOOL, Some(left.take())),
        };
        inside.push(store(result.clone(), right.take()));
        let types = &self.builder.program.types;
        let undecided = if is_and { result.clone() } else { not(types, result.clone()) };
        out.push(branch(undecided, inside, Vec::new()));
        *expr = result;
        split.all_moved()
    }

    fn conditional(&mut self, expr: &mut Expr, position: Position, out: &mut Block) -> Split {
        let (ty, span) = (expr.ty, expr.span);
        if self.is_named(expr, position) {
            let result = Expr { span, ..self.builder.declare(out, "chosen", ty, None) };
            let branch = into_branch(expr.take(), span, &|arm| vec![store(result.clone(), arm)]);
            *expr = result;
            return Split { moved: self.statement(branch, out), left: Effects::default() };
        }
        let ExprKind::Conditional(condition, accept, reject) = &mut expr.kind else {
            return Split::default();
        };
        let (mut split, mut accepted, mut rejected) =
            (self.operand(condition, out), Vec::new(), Vec::new());
        split.left |= self.operand(accept, &mut accepted).all();
        split.left |= self.operand(reject, &mut rejected).all();
        if accepted.is_empty() && rejected.is_empty() {
            return split;
        }
        let result = Expr { span, ..self.builder.declare(out, "chosen", ty, None) };
        accepted.push(store(result.clone(), accept.take()));
        rejected.push(store(result.clone(), reject.take()));
        out.push(branch(condition.take(), accepted, rejected));
        *expr = result;
        split.all_moved()
    }
}

/// A statement for it, unless it does nothing.
fn discarded(expr: Option<Expr>) -> Block {
    expr.filter(Expr::has_effects).map(Stmt::expr).into_iter().collect()
}

/// A `Conditional` as an `If`, with what `deliver` makes of each arm.
fn into_branch(conditional: Expr, span: Span, deliver: &dyn Fn(Expr) -> Block) -> Stmt {
    match conditional.kind {
        ExprKind::Conditional(condition, accept, reject) => {
            Stmt { span, ..branch(*condition, deliver(*accept), deliver(*reject)) }
        }
        _ => Stmt::new(StmtKind::Block(deliver(conditional)), span),
    }
}

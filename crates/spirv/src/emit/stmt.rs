//! Statements, as structured control flow. Nothing is written where control cannot be.

use super::Emitter;
use crate::grammar::{Op, word};
use crate::module::{Id, Instruction, Words};
use shaderlens_model::Language;
use shaderlens_tree::{Case, Expr, Hint, Literal, Stmt, StmtKind, fold};

const CASES: usize = 16_383;
const NESTING: usize = 1023;

/// A loop or a switch that is being written.
#[derive(Default)]
pub(super) struct Exit {
    merge: Id,
    /// 0 for a switch.
    continuing: Id,
    is_left: bool,
    is_continued: bool,
}

/// The mask for a loop or a selection, whose first two bits ask for these hints.
fn control(hints: &[Hint]) -> u32 {
    let bit = |hint: &Hint| match hint {
        Hint::Unroll(_) | Hint::Flatten => Some(1),
        Hint::DontUnroll | Hint::DontFlatten => Some(2),
        _ => None,
    };
    hints.iter().find_map(bit).unwrap_or(0)
}

impl Emitter<'_> {
    pub(super) fn labels<const N: usize>(&mut self) -> [Id; N] {
        [(); N].map(|()| self.module.new_id())
    }

    pub(super) fn open(&mut self, label: Id) {
        self.frame.block = label;
        self.frame.code.push(Instruction::new(Op::Label, 0, label, &[], self.origin));
    }

    /// Ends the block.
    pub(super) fn close(&mut self, op: Op, words: &[u32]) {
        self.command(op, words);
        self.frame.previous_block = std::mem::take(&mut self.frame.block);
    }

    /// Goes to a label, if control can be here at all.
    pub(super) fn branch(&mut self, label: Id) -> bool {
        let is_reached = self.frame.block != 0;
        if is_reached {
            self.close(Op::Branch, &[label]);
        }
        is_reached
    }

    pub(super) fn selection(&mut self, condition: Id, arms: [Id; 2], merge: Id, control: u32) {
        self.command(Op::SelectionMerge, &[merge, control]);
        self.close(Op::BranchConditional, &[condition, arms[0], arms[1]]);
    }

    pub(super) fn merge(&mut self, label: Id, is_reached: bool) {
        self.open(label);
        if !is_reached {
            self.close(Op::Unreachable, &[]);
        }
    }

    pub(super) fn nest(&mut self, change: isize) {
        self.frame.depth = self.frame.depth.saturating_add_signed(change);
        self.at_most(NESTING, self.frame.depth, "branches and loops inside one another");
    }

    /// A loop that runs `body` again for as long as it gives true.
    pub(super) fn repeat(&mut self, body: &mut dyn FnMut(&mut Self) -> Id) {
        let [header, first, continuing, merge] = self.labels();
        self.close(Op::Branch, &[header]);
        self.open(header);
        self.command(Op::LoopMerge, &[merge, continuing, 0]);
        self.branch(first);
        self.open(first);
        let again = body(self);
        self.branch(continuing);
        self.open(continuing);
        self.close(Op::BranchConditional, &[again, header, merge]);
        self.open(merge);
    }

    pub(super) fn statements(&mut self, block: &[Stmt]) {
        for statement in block {
            if self.frame.block == 0 || self.has_failed() {
                break;
            }
            let outer = self.enter(statement.span);
            self.statement(statement);
            self.leave(outer);
        }
    }

    fn nested(&mut self, block: &[Stmt]) {
        self.nest(1);
        self.statements(block);
        self.nest(-1);
    }

    fn statement(&mut self, statement: &Stmt) {
        let control = control(&statement.hints);
        match &statement.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare(local, None) => drop(self.local(*local)),
            StmtKind::Declare(local, Some(init)) => {
                let value = self.value(init);
                self.define(*local, value, init.ty);
            }
            StmtKind::Block(block) => self.statements(block),
            StmtKind::If { condition, accept, reject } => {
                self.if_statement(condition, accept, reject, control)
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                let (before, after) = match test_first {
                    true => (condition.as_ref(), None),
                    false => (None, condition.as_ref()),
                };
                self.loop_statement([before, step.as_ref(), after], body, control);
            }
            StmtKind::Switch { selector, cases } => self.switch(selector, cases, control),
            StmtKind::Break => {
                let Some(exit) = self.frame.exits.last_mut() else { return };
                let merge = exit.merge;
                exit.is_left = true;
                self.branch(merge);
            }
            StmtKind::Continue => {
                let mut loops = self.frame.exits.iter_mut().filter(|it| it.continuing != 0);
                let Some(exit) = loops.next_back() else { return };
                let continuing = exit.continuing;
                exit.is_continued = true;
                self.branch(continuing);
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| (self.value(value), value.ty));
                self.give_back(value);
            }
            StmtKind::Discard => self.discard(),
            StmtKind::Alias(..) | StmtKind::Labelled(..) | StmtKind::Leave(_) => {
                self.unexpected("this statement");
            }
        }
    }

    /// GLSL's ends the invocation. Elsewhere it goes on as a helper, so derivatives still work.
    fn discard(&mut self) {
        let is_demote = self.program.entry_points.iter().any(|it| it.modes.contains(&"demote"));
        match self.program.language {
            Language::Glsl if !is_demote && self.has_version(6) => {
                self.close(Op::TerminateInvocation, &[])
            }
            Language::Glsl if !is_demote => self.close(Op::Kill, &[]),
            _ => {
                self.module.require(word!(CAPABILITY, DemoteToHelperInvocation));
                self.command(Op::DemoteToHelperInvocation, &[]);
            }
        }
    }

    fn if_statement(&mut self, condition: &Expr, accept: &[Stmt], reject: &[Stmt], control: u32) {
        let condition = self.value(condition);
        if let Some(&Literal::Bool(known)) = self.known.get(&condition) {
            return self.statements(if known { accept } else { reject });
        }
        let first = self.module.new_id();
        let second = if reject.is_empty() { 0 } else { self.module.new_id() };
        let (merge, mut is_reached) = (self.module.new_id(), reject.is_empty());
        self.selection(condition, [first, if is_reached { merge } else { second }], merge, control);
        for (label, block) in [(first, accept), (second, reject)] {
            if label != 0 {
                self.open(label);
                self.nested(block);
                is_reached |= self.branch(merge);
            }
        }
        self.merge(merge, is_reached);
    }

    /// `None` for one that always holds.
    fn loop_condition(&mut self, condition: Option<&Expr>) -> Option<Id> {
        Some(self.value(condition?)).filter(|id| self.known.get(id) != Some(&Literal::Bool(true)))
    }

    /// Its expressions are the test before the body, the step and the test after it.
    fn loop_statement(&mut self, expressions: [Option<&Expr>; 3], body: &[Stmt], control: u32) {
        let ([before, step, after], [header, first, continuing, merge]) =
            (expressions, self.labels());
        self.branch(header);
        self.open(header);
        self.command(Op::LoopMerge, &[merge, continuing, control]);
        self.branch(first);
        self.open(first);
        self.frame.exits.push(Exit { merge, continuing, ..Exit::default() });
        let mut is_left = false;
        if let Some(holds) = self.loop_condition(before) {
            let [inside] = self.labels();
            self.close(Op::BranchConditional, &[holds, inside, merge]);
            self.open(inside);
            is_left = true;
        }
        self.nested(body);
        let (ends, exit) = (self.branch(continuing), self.frame.exits.pop().unwrap_or_default());
        self.open(continuing);
        let mut again = None;
        if ends || exit.is_continued {
            step.into_iter().for_each(|step| self.effect(step));
            again = self.loop_condition(after);
        }
        match again {
            Some(holds) => self.close(Op::BranchConditional, &[holds, header, merge]),
            None => self.close(Op::Branch, &[header]),
        }
        self.merge(merge, is_left || exit.is_left || again.is_some());
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case], control: u32) {
        let mut selector = self.number(selector);
        let scalar = selector.scalar;
        if !scalar.is_integer() || scalar.size() < 4 {
            selector = self.cast(selector, shaderlens_model::Scalar::I32);
        }
        self.at_most(CASES, cases.iter().filter(|it| it.label.is_some()).count(), "cases");
        let ([merge], mut blocks, mut label) = (self.labels(), Vec::new(), 0);
        let mut words = Words::from_slice(&[selector.id, merge]);
        for (index, case) in cases.iter().enumerate() {
            if label == 0 {
                label = self.module.new_id();
            }
            match case.label.map(|value| fold::wrap(value, scalar)) {
                None => words[1] = label,
                Some(value) if scalar.size() < 8 => words.extend_from_slice(&[value as u32, label]),
                Some(value) => {
                    words.extend_from_slice(&[value as u32, (value >> 32) as u32, label])
                }
            }
            if !case.body.is_empty() || index + 1 == cases.len() {
                blocks.push((std::mem::take(&mut label), &case.body));
            }
        }
        self.command(Op::SelectionMerge, &[merge, control]);
        self.close(Op::Switch, &words);
        self.frame.exits.push(Exit { merge, is_left: words[1] == merge, ..Exit::default() });
        for (label, body) in blocks {
            self.branch(label);
            self.open(label);
            self.nested(body);
        }
        let (ends, exit) = (self.branch(merge), self.frame.exits.pop().unwrap_or_default());
        self.merge(merge, ends || exit.is_left);
    }
}

//! Statements and local variables.

use crate::memory::SiteKind;
use crate::place::{Place, Root};
use crate::{Lowerer, Value, identifier};
use naga::{Expression, Handle, Statement, SwitchCase, SwitchValue};
use shaderlens_interface::held::HeldId;
use shaderlens_ir::variables::Home;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::fold::wrap;
use shaderlens_tree::{
    BinaryOp, Block, Case, Expr, ExprKind, Literal, LocalId, Stmt, StmtKind, TypeId, UnaryOp,
};

/// A loop, switch or labelled block that is being built. naga can break out of the innermost only,
/// so leaving an outer one sets a flag, which is tested after each one between.
#[derive(Default)]
pub(crate) struct Exit {
    label: Option<u32>,
    flag: Option<Handle<Expression>>,
    /// The outer exits that something in this one leaves.
    crossing: Vec<usize>,
}

/// Whether control cannot reach the end of a block.
pub(crate) fn ends(block: &naga::Block) -> bool {
    match block.last() {
        Some(Statement::Return { .. } | Statement::Break | Statement::Continue) => true,
        Some(Statement::If { accept, reject, .. }) => ends(accept) && ends(reject),
        _ => false,
    }
}

fn never_falls_through(block: &Block) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Leave(_) => true,
        StmtKind::Block(inner) => never_falls_through(inner),
        StmtKind::If { accept, reject, .. } => {
            never_falls_through(accept) && never_falls_through(reject)
        }
        _ => false,
    })
}

impl Lowerer<'_> {
    pub(crate) fn statements(&mut self, block: &Block) {
        for statement in block {
            if ends(&self.frame.function.body) || self.exhausted() {
                break;
            }
            self.in_statement(statement.span, |this| this.statement(statement));
        }
    }

    fn scope(&mut self, block: &Block) {
        let end = block.last().map_or(0, |last| last.span.end);
        let outer = std::mem::replace(&mut self.frame.scope_end, end);
        self.statements(block);
        self.frame.scope_end = outer;
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare(local, None) => {
                let place = self.local(*local);
                self.hold(&place, HeldId::NOTHING);
            }
            // naga's variables start at zero, once in each call.
            StmtKind::Declare(local, Some(Expr { kind: ExprKind::Zero, .. }))
                if self.is_wgsl() && self.frame.exits.is_empty() && !self.is_let(*local) =>
            {
                self.local(*local);
            }
            StmtKind::Declare(local, Some(init)) => {
                let first_new = self.frame.function.expressions.len();
                let value = self.value(init);
                self.define(*local, value, value.handle.index() >= first_new);
            }
            StmtKind::Alias(local, place) => {
                let place = self.place(place);
                self.bind_alias(*local, place);
            }
            StmtKind::Block(block) => self.scope(block),
            StmtKind::If { condition, accept, reject } => {
                let condition = self.value(condition);
                match self.known(condition) {
                    // In WGSL even a branch that is never taken can be what lets a loop end.
                    Some(Literal::Bool(known)) if !self.is_wgsl() => {
                        self.scope(if known { accept } else { reject })
                    }
                    _ => drop(self.branch(
                        condition,
                        |this| this.scope(accept),
                        |this| this.scope(reject),
                    )),
                }
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                self.breakable(None, |this| {
                    this.lower_loop(condition.as_ref(), *test_first, body, step.as_ref())
                });
            }
            StmtKind::Switch { selector, cases } => {
                let selector = self.value(selector);
                self.breakable(None, |this| this.switch(selector, cases));
            }
            StmtKind::Labelled(label, block) => {
                self.breakable(Some(*label), |this| this.once(|this| this.scope(block)));
            }
            StmtKind::Leave(label) => self.leave(Some(*label)),
            StmtKind::Break => self.leave(None),
            StmtKind::Continue => self.push(Statement::Continue),
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.give_back(value);
            }
            StmtKind::Discard => self.push(Statement::Kill),
        }
    }

    fn declaration(&self, local: LocalId) -> Option<&'_ shaderlens_tree::Local> {
        self.tree[self.frame.source?].locals.get(local.index())
    }

    fn is_let(&self, local: LocalId) -> bool {
        self.declaration(local).is_some_and(|declared| declared.qualifiers.constant)
    }

    /// The place of a local, which becomes a variable if it has none yet.
    pub(crate) fn local(&mut self, local: LocalId) -> Place {
        if let Some(place) = self.frame.locals.get(&local) {
            return place.clone();
        }
        let Some(declared) = self.declaration(local).cloned() else {
            return Place::of_value(self.fail("a local variable cannot be used here", TypeId::U32));
        };
        let pointer = self.at(declared.span, |this| this.variable(&declared.name, declared.ty));
        let place = Place::new(Root::Variable { pointer, local }, declared.ty);
        self.bind_local(local, place.clone());
        place
    }

    pub(crate) fn bind_local(&mut self, local: LocalId, place: Place) {
        if let Root::Variable { pointer: handle, .. } | Root::Value(Value { handle, .. }) =
            place.root
        {
            self.show_local(local, handle);
        }
        self.frame.locals.insert(local, place);
    }

    /// Makes a local another name for a place. The debugger shows what WGSL's pointers lead to.
    pub(crate) fn bind_alias(&mut self, local: LocalId, place: Place) {
        if self.is_wgsl()
            && let SiteKind::Plain(pointer) = self.site(&place).kind
        {
            self.show_local(local, pointer);
        }
        self.frame.locals.insert(local, place);
    }

    fn show_local(&mut self, local: LocalId, handle: Handle<Expression>) {
        let home = match self.frame.function.expressions[handle] {
            Expression::LocalVariable(variable) => Home::Local(variable),
            Expression::FunctionArgument(index) => Home::Argument(index),
            _ => Home::Expression(handle),
        };
        if let Some(declared) =
            self.declaration(local).filter(|l| l.span.end > l.span.start).cloned()
        {
            let scope = Span::new(declared.span.start, self.frame.scope_end.max(declared.span.end));
            let shown = self.source_variable(&declared.name, declared.ty, home, scope);
            self.frame.variables.extend(shown);
        }
    }

    /// Gives a local its first value. `is_new` says that nothing else names the value.
    pub(crate) fn define(&mut self, local: LocalId, value: Value, is_new: bool) {
        let Some(declared) = self.declaration(local).cloned() else { return };
        let value = self.convert(value, declared.ty);
        let expression = &self.frame.function.expressions[value.handle];
        let is_argument = is_new && matches!(expression, Expression::FunctionArgument(_));
        let is_named = self.frame.function.named_expressions.contains_key(&value.handle);
        let can_be_named =
            is_new && !is_named && !expression.needs_pre_emit() && !self.is_constant(value);
        let needs_no_name =
            declared.name.is_empty() || self.frame.generated || self.is_bindable(value.ty);
        // Targets copy an array that is not in a variable each time that it is indexed.
        let is_indexed = self.describe(value.ty).has_arrays && !self.is_bindable(value.ty);
        let is_var = self.is_wgsl() && !self.is_let(local);
        if is_var
            || self.frame.usage.changed.contains(&local)
            || !(is_argument || !is_indexed && (can_be_named || needs_no_name))
        {
            self.frame.locals.remove(&local);
            let place = self.local(local);
            return self.store(&place, value);
        }
        if can_be_named && !needs_no_name {
            self.frame.function.named_expressions.insert(value.handle, identifier(&declared.name));
        }
        self.bind_local(local, Place::of_value(value));
    }

    fn breakable(&mut self, label: Option<u32>, build: impl FnOnce(&mut Self)) {
        let depth = self.frame.exits.len();
        self.frame.exits.push(Exit { label, ..Exit::default() });
        build(self);
        let Some(exit) = self.frame.exits.pop() else { return };
        for target in exit.crossing {
            let Some(flag) = self.frame.exits[target].flag else { continue };
            let is_leaving = self.load_pointer(flag, TypeId::BOOL);
            self.when(is_leaving, |this| {
                if target + 1 == depth {
                    let no = this.zero(TypeId::BOOL);
                    this.store_pointer(flag, no);
                }
                this.push(Statement::Break);
            });
        }
    }

    fn leave(&mut self, label: Option<u32>) {
        let Some(target) = self.frame.exits.iter().rposition(|exit| exit.label == label) else {
            return self.error("there is nothing to break out of here");
        };
        if target + 1 < self.frame.exits.len() {
            let flag = self.frame.exits[target].flag;
            let flag = flag.unwrap_or_else(|| self.variable("leaving", TypeId::BOOL));
            self.frame.exits[target].flag = Some(flag);
            for exit in &mut self.frame.exits[target + 1..] {
                if !exit.crossing.contains(&target) {
                    exit.crossing.push(target);
                }
            }
            let yes = self.number(1, TypeId::BOOL);
            self.store_pointer(flag, yes);
        }
        self.push(Statement::Break);
    }

    fn lower_loop(
        &mut self,
        condition: Option<&Expr>,
        test_first: bool,
        body: &Block,
        step: Option<&Expr>,
    ) {
        let body = self.block(|this| {
            if let Some(condition) = condition.filter(|_| test_first) {
                this.in_statement(condition.span, |this| {
                    let holds = this.value(condition);
                    if this.is_wgsl() || this.known(holds) != Some(Literal::Bool(true)) {
                        let done = this.unary(UnaryOp::Not, holds);
                        this.break_when(done);
                    }
                });
            }
            this.scope(body);
        });
        let (continuing, break_if) = self.block_giving(|this| {
            if let Some(step) = step {
                this.in_statement(step.span, |this| this.effect(step));
            }
            let condition = condition.filter(|_| !test_first)?;
            Some(this.in_statement(condition.span, |this| {
                if let ExprKind::Unary(UnaryOp::Not, stops) = &condition.kind {
                    return this.value(stops).handle;
                }
                let holds = this.value(condition);
                this.unary(UnaryOp::Not, holds).handle
            }))
        });
        self.push(Statement::Loop { body, continuing, break_if });
    }

    /// A block that `break` leaves.
    fn once(&mut self, build: impl FnOnce(&mut Self)) {
        let (selector, body) = (self.uint(0).handle, self.block(build));
        let cases = vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
        self.push(Statement::Switch { selector, cases });
    }

    fn switch(&mut self, selector: Value, cases: &[Case]) {
        let scalar = self.scalar(selector.ty);
        let falls = |case: &Case| !case.body.is_empty() && !never_falls_through(&case.body);
        if scalar.size() < 8 && !cases.iter().rev().skip(1).any(falls) {
            return self
                .plain_switch(selector, cases, &mut |this, index| this.scope(&cases[index].body));
        }
        // WGSL has no fall-through and naga no 64-bit switch: find the first body to run, and run on.
        let default = cases.iter().position(|case| case.label.is_none()).unwrap_or(cases.len());
        let default = self.uint(default as u32);
        let first = self.temporary("first_case", default);
        let choose = &mut |this: &mut Self, index: usize| {
            let index = this.uint(index as u32);
            this.store_pointer(first, index);
        };
        if scalar.size() < 8 {
            self.plain_switch(selector, cases, choose);
        } else {
            for (index, case) in cases.iter().enumerate() {
                let Some(label) = case.label else { continue };
                let matches = self.binary_with(BinaryOp::Equal, selector, label);
                self.when(matches, |this| choose(this, index));
            }
        }
        let first = self.load_pointer(first, TypeId::U32);
        self.once(|this| {
            for (index, case) in (0..).zip(cases).filter(|(_, case)| !case.body.is_empty()) {
                let is_reached = this.binary_with(BinaryOp::LessEqual, first, index);
                this.when(is_reached, |this| this.scope(&case.body));
            }
        });
    }

    /// A switch in which only empty cases fall through.
    fn plain_switch(
        &mut self,
        selector: Value,
        cases: &[Case],
        body: &mut dyn FnMut(&mut Self, usize),
    ) {
        let scalar = self.scalar(selector.ty);
        let is_signed = scalar.is_signed_integer();
        let selector =
            self.cast(selector, if is_signed { Scalar::I32 } else { Scalar::U32 }).handle;
        let mut lowered = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let value = match case.label.map(|label| wrap(label, scalar)) {
                Some(label) if is_signed => SwitchValue::I32(label as i32),
                Some(label) => SwitchValue::U32(label as u32),
                None => SwitchValue::Default,
            };
            let fall_through = case.body.is_empty() && index + 1 < cases.len();
            let mut body = if fall_through {
                naga::Block::new()
            } else {
                self.block(|this| body(this, index))
            };
            if matches!(body.last(), Some(Statement::Break)) {
                body.cull(body.len() - 1..);
            }
            lowered.push(SwitchCase { value, body, fall_through });
        }
        if cases.iter().all(|case| case.label.is_some()) {
            let (value, body) = (SwitchValue::Default, naga::Block::new());
            lowered.push(SwitchCase { value, body, fall_through: false });
        }
        self.push(Statement::Switch { selector, cases: lowered });
    }
}

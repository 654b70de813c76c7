//! How statements make control flow depend on values.

use super::expressions::{Place, Root};
use super::graph::{Node, Why};
use super::{Analysis, Input, Scope};
use crate::behaviour::Behaviour;
use naga::{AddressSpace, BuiltIn, StorageAccess};
use rustc_hash::FxHashSet;
use shaderlens_model::Stage;
use shaderlens_tree::{Block, Case, Expr, ExprKind, Io, LocalId, Mode, Parameter, Stmt, StmtKind};

impl Analysis<'_> {
    /// Gives, for each pointer to a variable of the caller's, the node for what is left behind it.
    pub(super) fn body(&mut self) -> Vec<(usize, Node)> {
        let mut outputs = Vec::new();
        for (index, parameter) in self.function.parameters.iter().enumerate() {
            let (local, mut value) = (parameter.local, self.graph.input(Input::Argument(index)));
            if let Some(scope) = self.stage.and_then(|it| self.input_differs(parameter, it)) {
                value = self.graph.source(scope, Why::Parameter, self.function[local].span);
            }
            if let Some(space) = parameter.space {
                let root = match space {
                    AddressSpace::Function => Root::Local(local),
                    _ if space.access().contains(StorageAccess::STORE) => Root::Writable,
                    _ => Root::ReadOnly,
                };
                self.pointers[local.index()] = Some(Place { root, address: value, is_whole: true });
                value = self.graph.input(Input::Contents(index));
                outputs.extend((space == AddressSpace::Function).then_some((index, local)));
            }
            self.variables.set(local, value);
        }
        self.returns =
            self.variables.join(if outputs.is_empty() { 0 } else { self.variables.declared });
        if self.function.body.as_ref().is_some_and(|body| self.block(body).has(Behaviour::NEXT)) {
            self.variables.arrive(&mut self.returns, &mut self.graph);
        }
        self.variables.resume(std::mem::take(&mut self.returns));
        outputs
            .into_iter()
            .filter_map(|(index, local)| Some((index, self.variables.get(local)?)))
            .collect()
    }

    /// The narrowest scope in which an entry point's parameter may differ.
    fn input_differs(&self, parameter: &Parameter, stage: Stage) -> Option<Scope> {
        let differs = |io: &Io| match io.builtin {
            Some(BuiltIn::WorkGroupId) if !io.linear => None,
            Some(BuiltIn::NumWorkGroups | BuiltIn::NumSubgroups) => None,
            Some(BuiltIn::SubgroupSize) if stage == Stage::Compute => None,
            Some(BuiltIn::SubgroupId) => Some(Scope::Workgroup),
            _ => Some(Scope::Subgroup),
        };
        match self.program.types.members(self.function[parameter.local].ty) {
            [] => differs(&parameter.io),
            members => members.iter().filter_map(|it| differs(&it.io)).max_by_key(|&it| it as u8),
        }
    }

    fn block(&mut self, block: &[Stmt]) -> Behaviour {
        let mut behaviour = Behaviour::NEXT;
        for statement in block {
            if behaviour.has(Behaviour::NEXT) {
                behaviour = behaviour.then(self.statement(statement));
            }
        }
        behaviour
    }

    fn statement(&mut self, statement: &Stmt) -> Behaviour {
        match &statement.kind {
            StmtKind::Expr(expr) => drop(self.value(expr)),
            StmtKind::Declare(local, init) => {
                let node = self.dependent(Why::Assigned(*local), self.function[*local].span);
                init.iter().for_each(|init| self.read(init, node));
                self.variables.set(*local, node);
            }
            StmtKind::Alias(local, place) => self.pointers[local.index()] = Some(self.place(place)),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::If { .. } => return self.if_statement(statement),
            StmtKind::Switch { selector, cases } => return self.switch(selector, cases),
            StmtKind::Loop { condition, test_first, body, step } => {
                return self.loop_statement(condition.as_ref(), *test_first, body, step.as_ref());
            }
            StmtKind::Break => {
                self.leave();
                return Behaviour::BREAK;
            }
            StmtKind::Continue => {
                self.go_round();
                return Behaviour::CONTINUE;
            }
            StmtKind::Return(value) => {
                self.graph.edge(self.result, self.control);
                value.iter().for_each(|value| self.read(value, self.result));
                self.variables.arrive(&mut self.returns, &mut self.graph);
                return Behaviour::RETURN;
            }
            StmtKind::Discard | StmtKind::Labelled(..) | StmtKind::Leave(_) => {}
        }
        Behaviour::NEXT
    }

    fn leave(&mut self) {
        if let Some(join) = self.breaks.last_mut() {
            self.variables.arrive(join, &mut self.graph);
        }
    }

    fn go_round(&mut self) {
        if let Some(join) = self.continues.last_mut() {
            self.variables.arrive(join, &mut self.graph);
        }
    }

    /// From here on, control flow depends on this value.
    pub(super) fn branch_on(&mut self, condition: &Expr) {
        let node = self.dependent(Why::Condition, condition.span);
        self.read(condition, node);
        self.control = node;
    }

    /// Invocations are taken to meet again after a statement that they can only pass through.
    fn reconverge(&mut self, behaviour: Behaviour, before: Node, ends: Node) -> Behaviour {
        self.control = if behaviour == Behaviour::NEXT { before } else { ends };
        behaviour
    }

    /// Goes down a chain of `else if` in a loop. What follows the chain meets all its branches at once.
    fn if_statement(&mut self, first: &Stmt) -> Behaviour {
        let (before, ends, limit) = (self.control, self.graph.node(), self.variables.declared);
        let (mut join, mut behaviour) = (self.variables.join(limit), Behaviour::default());
        let mut rest = std::slice::from_ref(first);
        loop {
            let (taken, otherwise) = match rest {
                [Stmt { kind: StmtKind::If { condition, accept, reject }, .. }] => {
                    self.branch_on(condition);
                    (&accept[..], Some(reject))
                }
                _ => (rest, None),
            };
            let (mark, control) = (self.variables.mark(), self.control);
            let own = self.block(taken);
            behaviour = behaviour | own;
            if own.has(Behaviour::NEXT) {
                self.variables.arrive(&mut join, &mut self.graph);
            }
            // A branch that jumps depends on every condition before it, and on none after it.
            if own != Behaviour::NEXT {
                self.graph.edge(ends, self.control);
            }
            let Some(otherwise) = otherwise else { break };
            self.variables.rewind(mark, limit);
            (rest, self.control) = (otherwise, control);
        }
        self.variables.resume(join);
        self.reconverge(behaviour, before, ends)
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case]) -> Behaviour {
        let (before, ends, limit) = (self.control, self.graph.node(), self.variables.declared);
        self.branch_on(selector);
        let (control, mut behaviour) = (self.control, Behaviour::default());
        self.breaks.push(self.variables.join(limit));
        for case in cases.iter().filter(|case| !case.body.is_empty()) {
            let mark = self.variables.mark();
            self.control = control;
            behaviour = behaviour | self.block(&case.body);
            self.graph.edge(ends, self.control);
            self.variables.rewind(mark, limit);
        }
        self.variables.resume(self.breaks.pop().unwrap_or_default());
        self.reconverge(behaviour.after_switch(), before, ends)
    }

    fn loop_statement(
        &mut self,
        condition: Option<&Expr>,
        test_first: bool,
        body: &Block,
        step: Option<&Expr>,
    ) -> Behaviour {
        let (before, start) = (self.control, self.graph.node());
        self.graph.edge(start, before);
        self.control = start;
        let mut changed = FxHashSet::default();
        self.scan_block(body, &mut changed);
        condition.into_iter().chain(step).for_each(|expr| self.scan(expr, &mut changed));
        let mut carried = Vec::new();
        for local in changed {
            let Some(value) = self.variables.get(local) else { continue };
            let node = self.graph.node();
            self.graph.edge(node, value);
            self.variables.set(local, node);
            carried.push((local, node));
        }
        self.breaks.push(self.variables.join(self.variables.declared));
        self.continues.push(self.variables.join(usize::MAX));
        let (mut behaviour, mut last) = (Behaviour::NEXT, Behaviour::NEXT);
        if let Some(condition) = condition.filter(|_| test_first) {
            behaviour = self.test(condition);
        }
        behaviour = behaviour.then(self.block(body));
        if behaviour.has(Behaviour::NEXT) {
            self.go_round();
        }
        let continues = self.continues.pop().unwrap_or_default();
        if behaviour.iterates() {
            self.variables.resume(continues);
            match step.map(|step| (step, &step.kind)) {
                Some((_, ExprKind::Sequence(block, value))) => {
                    last = self.block(block);
                    self.value(value);
                }
                Some((step, _)) => drop(self.value(step)),
                None => {}
            }
            if let Some(condition) = condition.filter(|_| !test_first) {
                last = self.test(condition);
            }
            self.graph.edge(start, self.control);
            for (local, node) in carried {
                self.variables.get(local).into_iter().for_each(|end| self.graph.edge(node, end));
            }
        }
        self.variables.resume(self.breaks.pop().unwrap_or_default());
        self.reconverge(behaviour.after_loop(last), before, self.control)
    }

    /// A loop's condition.
    fn test(&mut self, condition: &Expr) -> Behaviour {
        self.branch_on(condition);
        self.leave();
        Behaviour::NEXT | Behaviour::BREAK
    }

    /// Finds the variables that a block may change.
    fn scan_block(&mut self, block: &[Stmt], changed: &mut FxHashSet<LocalId>) {
        for statement in block {
            match &statement.kind {
                StmtKind::Expr(expr)
                | StmtKind::Declare(_, Some(expr))
                | StmtKind::Return(Some(expr)) => self.scan(expr, changed),
                StmtKind::Alias(_, place) => {
                    changed.extend(self.variable_under(place));
                    self.scan(place, changed);
                }
                StmtKind::Block(inner) => self.scan_block(inner, changed),
                StmtKind::If { condition, accept, reject } => {
                    self.scan(condition, changed);
                    [accept, reject].iter().for_each(|block| self.scan_block(block, changed));
                }
                StmtKind::Switch { selector, cases } => {
                    self.scan(selector, changed);
                    cases.iter().for_each(|case| self.scan_block(&case.body, changed));
                }
                StmtKind::Loop { condition, body, step, .. } => {
                    self.scan_block(body, changed);
                    condition.iter().chain(step).for_each(|expr| self.scan(expr, changed));
                }
                _ => {}
            }
        }
    }

    fn scan(&mut self, expr: &Expr, changed: &mut FxHashSet<LocalId>) {
        self.variables.steps += 1;
        match &expr.kind {
            ExprKind::Assign { place, .. } => changed.extend(self.variable_under(place)),
            ExprKind::Sequence(block, _) => self.scan_block(block, changed),
            ExprKind::Call(function, arguments) => {
                let pairs = self.program[*function].parameters.iter().zip(arguments);
                let pointers = pairs.filter(|(parameter, _)| parameter.mode == Mode::Ref);
                changed.extend(pointers.filter_map(|(_, place)| self.variable_under(place)));
            }
            _ => {}
        }
        expr.for_each_operand(&mut |operand| self.scan(operand, changed));
    }

    fn variable_under(&self, place: &Expr) -> Option<LocalId> {
        let ExprKind::Local(local) = place.root().kind else { return None };
        match self.pointers[local.index()].map_or(Root::Local(local), |pointer| pointer.root) {
            Root::Local(variable) => Some(variable),
            _ => None,
        }
    }
}

//! Goes through each function in the order in which it runs, and gathers what is known on the way.

use super::{Claim, Components, EFFORT, Fixed, Range, Ranges, builtin_of, is_word};
use crate::flow::control::ends;
use crate::flow::effects::{Analysis, Effects, Use};
use crate::{Builder, Reach};
use shaderlens_model::{Span, Stage};
use shaderlens_tree::{
    BinaryOp, Block, Constants, Expr, ExprKind, FunctionId, LocalId, Mode, Program, Stmt, StmtKind,
    Type, visit_exprs,
};

/// How an expression is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::guards) enum Site {
    Statement,
    Operand(Use),
}

type Rewrite<'a> = &'a mut dyn FnMut(&mut Builder, &Ranges, &mut Expr, Site);

/// Calls `rewrite` with every expression of every function, each after its operands, if any is one
/// that `applies` to.
pub(in crate::guards) fn rewrite_with_ranges(
    program: &mut Program,
    applies: &dyn Fn(&Program, &Expr) -> bool,
    rewrite: Rewrite,
) {
    let (functions, mut is_needed) = (Reach::of(program).functions, false);
    for &id in &functions {
        let body = program[id].body.as_deref().unwrap_or_default();
        visit_exprs(body, &mut |expr| is_needed = is_needed || applies(program, expr));
    }
    if !is_needed {
        return;
    }
    let ranges = Ranges {
        analysis: Analysis::of(program),
        constants: Constants::of(program),
        workgroup: largest_workgroup(program),
        locals: Vec::new(),
        facts: Vec::new(),
        current: Range::ALL,
        written: 0,
    };
    let mut walk = Walk { ranges, applies, rewrite, passed: vec![None; program.functions.len()] };
    // What initialisers pass is not looked at.
    for init in program.globals.iter().filter_map(|global| global.init.as_ref()) {
        init.visit(&mut |expr| {
            if let ExprKind::Call(id, _) = expr.kind {
                walk.passed[id.index()] = Some(Vec::new());
            }
        });
    }
    for &function in functions.iter().rev() {
        if let Some(mut body) = program[function].body.take() {
            walk.enter(program, function, &body);
            walk.block(&mut Builder { program, function }, &mut body);
            program[function].body = Some(body);
        }
    }
}

fn largest_workgroup(program: &Program) -> [f64; 4] {
    let mut largest = [if program.entry_points.is_empty() { f64::INFINITY } else { 1.0 }; 4];
    for entry in program.entry_points.iter().filter(|entry| entry.stage == Stage::Compute) {
        let size = |axis: usize| match entry.workgroup_overrides[axis] {
            Some(_) => f64::INFINITY,
            None => entry.workgroup_size[axis].into(),
        };
        let sizes = [size(0), size(1), size(2), size(0) * size(1) * size(2)];
        largest = std::array::from_fn(|axis| sizes[axis].max(largest[axis]));
    }
    largest
}

struct Walk<'a, 'r> {
    ranges: Ranges,
    applies: &'a dyn Fn(&Program, &Expr) -> bool,
    rewrite: Rewrite<'r>,
    /// For each function, what its callers give it. A parameter that is missing may be anything.
    passed: Vec<Option<Vec<Components>>>,
}

impl Walk<'_, '_> {
    fn enter(&mut self, program: &Program, id: FunctionId, body: &Block) {
        self.ranges.analysis.enter(program, id, body);
        self.ranges.locals = vec![None; program[id].locals.len()];
        self.ranges.facts.clear();
        let is_entry = program.entry_points.iter().any(|entry| entry.function == id);
        let passed = self.passed[id.index()].take().filter(|_| !program.entry_points.is_empty());
        for (index, parameter) in program[id].parameters.iter().enumerate() {
            let given = passed.as_ref().map(|it| it.get(index).copied().unwrap_or([Range::ALL; 4]));
            let own = self.ranges.input(builtin_of(&parameter.io));
            let components = match given {
                Some(given) if is_entry => either(given, own),
                _ => given.unwrap_or(if is_entry { own } else { [Range::ALL; 4] }),
            };
            if parameter.mode != Mode::In || !self.is_fixed(id, parameter.local) {
                continue;
            }
            self.ranges.locals[parameter.local.index()] = Some(Fixed { components, value: None });
            let whole = Expr::new(
                ExprKind::Local(parameter.local),
                program[id][parameter.local].ty,
                Span::default(),
            );
            for (at, member) in
                (0..).zip(program.types.members(whole.ty)).filter(|_| is_entry && given.is_none())
            {
                let (part, ranges) = (
                    whole.clone().member(at, member.ty),
                    self.ranges.input(builtin_of(&member.io)),
                );
                if ranges[0] != Range::ALL {
                    self.ranges.claim(program, &part, Claim::Each(ranges));
                }
            }
        }
    }

    fn is_fixed(&self, function: FunctionId, local: LocalId) -> bool {
        self.ranges.analysis.use_of_local(function, local) == Use::Name
    }

    fn components(&self, program: &Program, value: &Expr) -> Components {
        match program.types[value.ty] {
            Type::Vector(_, count) => std::array::from_fn(|pick| match pick < count.into() {
                true => self.ranges.component(program, value, Some(pick as u8), &mut { EFFORT }),
                false => Range::ALL,
            }),
            _ => [self.ranges.of(program, value); 4],
        }
    }

    fn block(&mut self, builder: &mut Builder, block: &mut Block) {
        let known = self.ranges.facts.len();
        block.iter_mut().for_each(|stmt| self.statement(builder, stmt));
        self.ranges.facts.truncate(known);
    }

    /// The block, where the condition has this value.
    fn branch(
        &mut self,
        builder: &mut Builder,
        condition: Option<&Expr>,
        truth: bool,
        block: &mut Block,
    ) {
        let known = self.ranges.facts.len();
        condition.iter().for_each(|it| self.ranges.assume(builder.program, it, truth, 0));
        self.block(builder, block);
        self.ranges.facts.truncate(known);
    }

    /// One of a statement's own expressions. It gives whether that changes nothing.
    fn outermost(&mut self, builder: &mut Builder, expr: &mut Expr, site: Site) -> bool {
        let (program, analysis) = (&*builder.program, &self.ranges.analysis);
        let whole = analysis.value(program, expr);
        // An assignment stores only after all else.
        let before = match &expr.kind {
            ExprKind::Assign { place, value, .. } => {
                analysis.evaluating(program, place, Use::Write) | analysis.value(program, value)
            }
            _ => whole,
        };
        self.ranges.forget(before);
        let outer = self.ranges.written;
        self.ranges.written |= before.writes;
        self.expr(builder, expr, site);
        self.ranges.written = outer;
        self.ranges.forget(whole);
        whole.writes == 0
    }

    fn statement(&mut self, builder: &mut Builder, stmt: &mut Stmt) {
        const VALUE: Site = Site::Operand(Use::Value);
        match &mut stmt.kind {
            StmtKind::Expr(Expr { kind: ExprKind::Sequence(block, last), .. }) => {
                block.iter_mut().for_each(|stmt| self.statement(builder, stmt));
                self.outermost(builder, last, Site::Statement);
            }
            StmtKind::Expr(expr) => {
                self.outermost(builder, expr, Site::Statement);
                if let ExprKind::Assign { place, value, .. } = &expr.kind
                    && matches!(place.kind, ExprKind::Local(_))
                {
                    self.ranges.stored(builder.program, place, value);
                }
            }
            StmtKind::Declare(local, Some(value)) => {
                self.outermost(builder, value, VALUE);
                let program = &*builder.program;
                if self.is_fixed(builder.function, *local) {
                    let is_name = self.ranges.stable(program, value, Use::Value) == Some(0)
                        && !value.has_effects();
                    let name = is_name.then(|| self.ranges.resolved(value).clone());
                    let fixed = Fixed { components: self.components(program, value), value: name };
                    self.ranges.locals[local.index()] = Some(fixed);
                } else {
                    self.ranges.stored(
                        program,
                        &Expr::new(ExprKind::Local(*local), value.ty, stmt.span),
                        value,
                    );
                }
            }
            StmtKind::Alias(_, place) => {
                _ = self.outermost(builder, place, Site::Operand(Use::Name))
            }
            StmtKind::If { condition, accept, reject } => {
                let condition = self.outermost(builder, condition, VALUE).then_some(&*condition);
                self.branch(builder, condition, true, accept);
                self.branch(builder, condition, false, reject);
                if let Some(condition) = condition.filter(|_| ends(accept) != ends(reject)) {
                    let (truth, taken) =
                        if ends(accept) { (false, reject) } else { (true, accept) };
                    let written = self.ranges.analysis.block(builder.program, taken).writes;
                    if self.ranges.analysis.value(builder.program, condition).reads & written == 0 {
                        self.ranges.assume(builder.program, condition, truth, 0);
                    }
                }
            }
            StmtKind::Loop { .. } => self.repeat(builder, stmt),
            _ => {
                stmt.for_each_expr_mut(&mut |expr| _ = self.outermost(builder, expr, VALUE));
                stmt.for_each_block_mut(&mut |inner| self.block(builder, inner));
            }
        }
    }

    fn repeat(&mut self, builder: &mut Builder, stmt: &mut Stmt) {
        let whole = self.ranges.analysis.block(builder.program, std::slice::from_ref(stmt));
        let StmtKind::Loop { condition, test_first, body, step } = &mut stmt.kind else { return };
        let (program, known) = (&*builder.program, self.ranges.facts.len());
        let counter = match step.as_ref().map(|step| &step.kind) {
            Some(ExprKind::Assign { place, value, .. })
                if matches!(place.kind, ExprKind::Local(_)) && is_word(place) =>
            {
                Some((place, value, self.ranges.of(program, place)))
            }
            _ => None,
        };
        self.ranges.forget(whole);
        let mut test = condition.as_mut().filter(|_| *test_first);
        if let Some((place, value, first)) = counter {
            self.count(program, (place, value, first), test.as_deref(), body);
        }
        let is_pure = test
            .as_mut()
            .is_some_and(|test| self.outermost(builder, test, Site::Operand(Use::Value)));
        self.branch(builder, test.as_deref().filter(|_| is_pure), true, body);
        // The test still holds at the step, for what the body leaves alone.
        if let Some(test) = test.filter(|_| is_pure && step.is_some()) {
            self.ranges.assume(builder.program, test, true, 0);
            let inside = self.ranges.analysis.block(builder.program, body);
            self.ranges.forget(inside);
        }
        step.iter_mut().for_each(|step| _ = self.outermost(builder, step, Site::Statement));
        if let Some(condition) = condition.as_mut().filter(|_| !*test_first) {
            self.outermost(builder, condition, Site::Operand(Use::Value));
        }
        self.ranges.facts.truncate(known);
    }

    /// Learns that a counter never goes below its first value, or never above, if each step keeps that.
    fn count(
        &mut self,
        program: &Program,
        (place, next, first): (&Expr, &Expr, Range),
        test: Option<&Expr>,
        body: &Block,
    ) {
        let analysis = &self.ranges.analysis;
        let own = test
            .into_iter()
            .chain([next])
            .fold(Effects::default(), |all, it| all | analysis.value(program, it));
        let inside = analysis.block(program, body);
        if own.writes != 0 || inside.writes & analysis.storage(program, place) != 0 {
            return;
        }
        for bound in [BinaryOp::GreaterEqual, BinaryOp::LessEqual] {
            let (guess, known) = (Range::such_that(bound, first), self.ranges.facts.len());
            self.ranges.claim(program, place, Claim::Within(guess));
            test.iter().for_each(|test| self.ranges.assume(program, test, true, 0));
            self.ranges.forget(inside);
            self.ranges.current = self.ranges.of(program, place);
            let is_kept = self.ranges.of(program, next).is_within(guess.least, guess.most);
            self.ranges.current = Range::ALL;
            self.ranges.facts.truncate(known);
            if is_kept {
                self.ranges.claim(program, place, Claim::Within(guess));
            }
        }
    }

    fn expr(&mut self, builder: &mut Builder, expr: &mut Expr, site: Site) {
        const VALUE: Site = Site::Operand(Use::Value);
        let (known, is_or) = (self.ranges.facts.len(), matches!(expr.kind, ExprKind::Or(..)));
        match &mut expr.kind {
            ExprKind::Sequence(block, last) => {
                block.iter_mut().for_each(|stmt| self.statement(builder, stmt));
                self.expr(builder, last, site);
            }
            ExprKind::Convert(inner) if !matches!(site, VALUE | Site::Operand(Use::Name)) => {
                self.expr(builder, inner, site)
            }
            ExprKind::Assign { place, value, .. }
                if matches!(place.kind, ExprKind::Local(_))
                    && is_word(place)
                    && !value.has_effects() =>
            {
                self.expr(builder, place, Site::Operand(Use::Write));
                self.ranges.current = self.ranges.of(builder.program, place);
                self.expr(builder, value, VALUE);
                self.ranges.current = Range::ALL;
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.expr(builder, left, VALUE);
                self.ranges.assume(builder.program, left, !is_or, 0);
                self.expr(builder, right, VALUE);
            }
            ExprKind::Conditional(condition, accept, reject) => {
                self.expr(builder, condition, VALUE);
                for (arm, truth) in [(accept, true), (reject, false)] {
                    self.ranges.assume(builder.program, condition, truth, 0);
                    self.expr(builder, arm, VALUE);
                    self.ranges.facts.truncate(known);
                }
            }
            _ => {
                let mut uses = Vec::new();
                self.ranges
                    .analysis
                    .for_each_use(builder.program, expr, &mut |_, how| uses.push(how));
                let mut uses = uses.into_iter().map(Site::Operand);
                expr.for_each_operand_mut(&mut |operand| {
                    self.expr(builder, operand, uses.next().unwrap_or(VALUE))
                });
            }
        }
        self.ranges.facts.truncate(known);
        if let ExprKind::Call(callee, arguments) = &expr.kind {
            let given = arguments.iter().map(|argument| self.components(builder.program, argument));
            let given = match self.passed.get(callee.index()) {
                Some(Some(others)) => {
                    given.zip(others).map(|(own, others)| either(own, *others)).collect()
                }
                _ => given.collect(),
            };
            if let Some(all) = self.passed.get_mut(callee.index()) {
                *all = Some(given);
            }
        }
        if (self.applies)(builder.program, expr) {
            (self.rewrite)(builder, &self.ranges, expr, site);
        }
    }
}

fn either(one: Components, other: Components) -> Components {
    std::array::from_fn(|pick| one[pick].either(other[pick]))
}

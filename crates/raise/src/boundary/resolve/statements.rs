//! Follows resources through statements, and through the expressions that store or choose them.

use super::Resolver;
use super::carriers::Form;
use super::values::{Origin, Value, Variable, discard};
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Known, LocalId, Stmt, StmtKind, Type, TypeId,
};

/// Stands for an operand of which nothing is left.
pub(super) fn nothing() -> Expr {
    Expr::error(Span::default())
}

pub(super) fn something(expr: Expr) -> Option<Expr> {
    Some(expr).filter(|expr| expr.kind != ExprKind::Error)
}

/// Rewrites one operand, given its position, and tells whether it is a place.
pub(super) type Rewrite<'a, R> = &'a mut dyn FnMut(&mut R, usize, &mut Expr, &mut Block) -> bool;

impl Resolver<'_> {
    pub(super) fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if self.statement(&mut stmt, block) {
                block.push(stmt);
            }
        }
    }

    /// Whether anything is left of it.
    fn statement(&mut self, stmt: &mut Stmt, before: &mut Block) -> bool {
        match &mut stmt.kind {
            StmtKind::Expr(expr) if self.holds(expr.ty) => {
                let value = self.value(expr.take(), before);
                discard(value.data, before);
                return false;
            }
            StmtKind::Declare(local, value) => {
                return self.declare(*local, value, stmt.span, before);
            }
            StmtKind::Alias(local, place) if self.holds(place.ty) => {
                let mut value = self.value(place.take(), before);
                value.data.iter_mut().for_each(|place| self.build().pin(before, place));
                if let Origin::Bound(_, Some(index)) = &mut value.origin {
                    *index = self.build().save(before, "index", index.take());
                }
                self.frame.names.insert(*local, value);
                return false;
            }
            StmtKind::If { condition, accept, reject } => {
                self.plain(condition, before);
                let mut arms = [accept, reject];
                if let Some(dead) = self.branch(condition, &mut |this, arm| this.block(arms[arm])) {
                    arms[dead].clear();
                }
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                self.frame.depth += 1;
                condition.iter_mut().filter(|_| *test_first).for_each(|it| self.expr(it));
                self.block(body);
                step.iter_mut().for_each(|step| self.effect(step));
                condition.iter_mut().filter(|_| !*test_first).for_each(|it| self.expr(it));
                self.frame.depth -= 1;
            }
            StmtKind::Switch { selector, cases } => {
                self.plain(selector, before);
                self.frame.depth += 1;
                cases.iter_mut().for_each(|case| self.block(&mut case.body));
                self.frame.depth -= 1;
            }
            StmtKind::Return(value) => {
                let held = value.as_mut().map(|value| self.carry(value, before));
                *value = value.take().and_then(something);
                self.give_back(held.unwrap_or_default());
            }
            _ => {
                stmt.for_each_expr_mut(&mut |expr| self.plain(expr, before));
                stmt.for_each_block_mut(&mut |inner| self.block(inner));
            }
        }
        true
    }

    fn declare(
        &mut self,
        local: LocalId,
        value: &mut Option<Expr>,
        span: Span,
        before: &mut Block,
    ) -> bool {
        let function = self.frame.function;
        let ty = self.program[function][local].ty;
        if !self.holds(ty) {
            value.iter_mut().for_each(|value| self.plain(value, before));
            let is_index = matches!(self.program.types[ty], Type::Scalar(it) if !it.is_float());
            let constant = value.as_ref().filter(|_| is_index && !self.frame.usage.changes(local));
            if let Some(value) = constant.and_then(|value| self.evaluator().evaluate(value)) {
                self.frame.known.insert(local, Known { value, overrides: Vec::new() });
            }
            return true;
        }
        let held = value.as_mut().map(|value| self.carry(value, before)).unwrap_or_default();
        *value = value.take().and_then(something);
        let place = Origin::Carried(held, Some((Variable::Local(local), Vec::new())));
        self.frame.held.set(local, HeldId::NOTHING);
        self.hold(&place, held, span);
        self.carrier(ty, Form::Carried).is_some()
    }

    /// Notes what the function gives back here.
    pub(super) fn give_back(&mut self, result: HeldId) {
        let frame = &mut self.frame;
        let outputs = frame.outputs.iter().map(|&local| frame.held.get(local));
        frame.returned.resize(frame.outputs.len() + 1, HeldId::NOTHING);
        for (before, now) in frame.returned.iter_mut().zip([result].into_iter().chain(outputs)) {
            *before = self.holdings.either(*before, now);
        }
    }

    /// Rewrites two arms, of which the first runs if `condition` holds. It names one that has a
    /// fault but never runs, which must then go.
    fn branch(
        &mut self,
        condition: &Expr,
        rewrite: &mut dyn FnMut(&mut Self, usize),
    ) -> Option<usize> {
        let (earlier, mark) = (self.error.take(), self.frame.held.mark());
        let [(first, first_error), (second, second_error)] = [0, 1].map(|arm| {
            rewrite(self, arm);
            (self.frame.held.rewind(mark), self.error.take())
        });
        let (mut paths, mut errors) = ([first, second], [first_error, second_error]);
        let matters = paths.iter().any(|it| !it.is_empty()) || errors.iter().any(Option::is_some);
        let known = matters.then(|| self.known_bool(condition)).flatten();
        let dead = known.map(usize::from).filter(|&dead| {
            paths[dead] = paths[1 - dead].clone();
            errors[dead].take().is_some()
        });
        self.frame.held.join(paths, &mut self.holdings);
        self.error = earlier.or(errors.into_iter().flatten().next());
        dead
    }

    /// An expression that holds no resource.
    pub(super) fn expr(&mut self, expr: &mut Expr) {
        let mut before = Block::new();
        self.plain(expr, &mut before);
        if !before.is_empty() {
            *expr = self.build().after(before, expr.take());
        }
    }

    /// An expression whose value is not used.
    fn effect(&mut self, expr: &mut Expr) {
        let mut before = Block::new();
        self.carry(expr, &mut before);
        let last = something(expr.take());
        let last = last.unwrap_or(Expr::new(ExprKind::Zero, TypeId::VOID, Span::default()));
        *expr = self.build().after(before, last);
    }

    /// Replaces an expression of any type by its carrier, and gives the resources in it.
    pub(super) fn carry(&mut self, expr: &mut Expr, before: &mut Block) -> HeldId {
        let (ty, span) = (expr.ty, expr.span);
        let value = self.value(expr.take(), before);
        let (held, data) = self.load(value, ty, span, before);
        *expr = data.unwrap_or_else(nothing);
        held
    }

    /// As [`Self::expr`], with the statements that must run first put in `before`.
    pub(super) fn plain(&mut self, expr: &mut Expr, before: &mut Block) {
        let is_part = expr.base().is_some_and(|base| self.holds(base.ty));
        match &mut expr.kind {
            ExprKind::Contents(_) => drop(self.carry(expr, before)),
            _ if is_part => drop(self.carry(expr, before)),
            ExprKind::Call(function, arguments) => {
                let call = self.call(*function, std::mem::take(arguments), expr.span, before);
                expr.kind = call.data.map_or(ExprKind::Zero, |call| call.kind);
            }
            ExprKind::Op(_, operands) => self.operands(operands, before),
            ExprKind::At { buffer: resource, offset: within }
            | ExprKind::Texel { texture: resource, coordinate: within } => {
                **resource = self.resource(resource.take(), before);
                self.expr(within);
            }
            ExprKind::Sequence(block, last) => {
                self.block(block);
                self.plain(last, block);
            }
            ExprKind::Conditional(condition, accept, reject) => {
                self.plain(condition, before);
                let mut arms = [accept, reject];
                if let Some(dead) = self.branch(condition, &mut |this, arm| this.expr(arms[arm])) {
                    *expr = arms[1 - dead].take();
                }
            }
            ExprKind::And(..) | ExprKind::Or(..) => self.short_circuit(expr, before),
            _ => {
                let mut is_first = true;
                expr.for_each_operand_mut(&mut |operand| match std::mem::take(&mut is_first) {
                    true => self.plain(operand, before),
                    false => self.expr(operand),
                });
            }
        }
    }

    fn short_circuit(&mut self, expr: &mut Expr, before: &mut Block) {
        let evaluated = usize::from(matches!(expr.kind, ExprKind::Or(..)));
        let (ExprKind::And(left, right) | ExprKind::Or(left, right)) = &mut expr.kind else {
            return;
        };
        self.plain(left, before);
        let mut rewrite = |this: &mut Self, arm| {
            if arm == evaluated {
                this.expr(right);
            }
        };
        if self.branch(left, &mut rewrite).is_some() {
            *expr = left.take();
        }
    }

    pub(super) fn operands(&mut self, operands: &mut Vec<Expr>, before: &mut Block) {
        self.in_order(operands, before, &mut |this, at, operand, before| {
            let is_resource = this.holds(operand.ty);
            match at {
                _ if is_resource => *operand = this.resource(operand.take(), before),
                0 => this.plain(operand, before),
                _ => this.expr(operand),
            }
            is_resource
        });
    }

    /// Where an operand needs statements first, those before it are evaluated ahead of them.
    pub(super) fn in_order(
        &mut self,
        operands: &mut Vec<Expr>,
        before: &mut Block,
        rewrite: Rewrite<Self>,
    ) {
        let mut waiting = Vec::new();
        for at in 0..operands.len() {
            let mut own = Block::new();
            let is_place = rewrite(self, at, &mut operands[at], &mut own);
            if !own.is_empty() {
                for (earlier, is_place) in waiting.drain(..) {
                    let earlier: &mut Expr = &mut operands[earlier];
                    match is_place {
                        true => self.build().pin(before, earlier),
                        false => *earlier = self.build().save(before, "argument", earlier.take()),
                    }
                }
                before.append(&mut own);
            }
            if operands[at].kind != ExprKind::Error {
                waiting.push((at, is_place));
            }
        }
        operands.retain(|operand| operand.kind != ExprKind::Error);
    }

    pub(super) fn construct(
        &mut self,
        mut parts: Vec<Expr>,
        ty: TypeId,
        span: Span,
        before: &mut Block,
    ) -> Value {
        let (carrier, is_pair) =
            (self.carrier(ty, Form::Carried), self.program.types.is_resource(ty));
        let mut held = Vec::new();
        self.in_order(&mut parts, before, &mut |this, _, part, before| {
            held.push(this.carry(part, before));
            if is_pair && part.kind == ExprKind::Error {
                *part = Expr::uint(0, span);
            }
            false
        });
        let (true, &[texture, sampler], [low, high]) = (is_pair, &held[..], &mut parts[..]) else {
            let data = carrier.map(|ty| Expr::new(ExprKind::Construct(parts), ty, span));
            return Value::carried(self.holdings.of_parts(held), data);
        };
        let pair = match (self.holdings.get(texture), self.holdings.get(sampler)) {
            (&Held::One(texture), &Held::One(sampler)) => Held::Pair(texture, sampler),
            _ => Held::Mixed,
        };
        let high = self.build().binary(BinaryOp::ShiftLeft, high.take(), Expr::uint(16, span));
        let both = self.build().binary(BinaryOp::Or, low.take(), high);
        Value::carried(self.holdings.intern(pair), carrier.map(|_| both))
    }

    pub(super) fn choose(
        &mut self,
        mut condition: Expr,
        arms: [Expr; 2],
        before: &mut Block,
    ) -> Value {
        self.plain(&mut condition, before);
        let [accept, reject] = arms;
        if let Some(known) = self.known_bool(&condition) {
            return self.value(if known { accept } else { reject }, before);
        }
        let mut arms = [accept, reject].map(|arm| (arm, Block::new(), HeldId::NOTHING));
        self.branch(&condition, &mut |this, arm| {
            let (value, block, held) = &mut arms[arm];
            *held = this.carry(value, block);
        });
        let [(first, accept, first_held), (second, reject, second_held)] = arms;
        let (held, ty, span) =
            (self.holdings.either(first_held, second_held), first.ty, condition.span);
        if first.kind != ExprKind::Error {
            let (first, second) =
                (self.build().after(accept, first), self.build().after(reject, second));
            let kind = ExprKind::Conditional(condition.into(), first.into(), second.into());
            return Value::carried(held, Some(Expr::new(kind, ty, span)));
        }
        match accept.is_empty() && reject.is_empty() {
            true => discard(Some(condition), before),
            false => before.push(Stmt::new(StmtKind::If { condition, accept, reject }, span)),
        }
        Value::carried(held, None)
    }

    pub(super) fn assign(
        &mut self,
        place: Expr,
        value: Expr,
        span: Span,
        before: &mut Block,
    ) -> Value {
        let (mut both, mut origin, mut held) = (vec![place, value], Origin::Kept, HeldId::NOTHING);
        self.in_order(&mut both, before, &mut |this, at, operand, before| {
            if at == 0 {
                let place = this.value(operand.take(), before);
                (*operand, origin) = (place.data.unwrap_or_else(nothing), place.origin);
            } else {
                held = this.carry(operand, before);
            }
            at == 0
        });
        self.hold(&origin, held, span);
        let both = <[Expr; 2]>::try_from(both).ok();
        Value::carried(held, both.map(|[place, value]| Expr::assign(place, value, span)))
    }
}

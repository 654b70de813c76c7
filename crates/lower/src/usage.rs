//! How a function uses its locals, found before it is lowered.

use crate::Lowerer;
use naga::MathFunction;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_tree::{Block, Expr, ExprKind, FunctionId, LocalId, Mode, Op, StmtKind};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Usage {
    /// Those that need a variable. Any other is just a name for its first value.
    pub changed: FxHashSet<LocalId>,
    /// Those that reach an atomic operation, which must see the caller's own memory.
    pub atomic: FxHashSet<LocalId>,
    aliases: FxHashMap<LocalId, LocalId>,
}

impl Usage {
    fn local_under(&self, mut place: &Expr) -> Option<LocalId> {
        loop {
            match &place.root().kind {
                ExprKind::Convert(inner) | ExprKind::Sequence(_, inner) => place = inner,
                ExprKind::Local(local) => return Some(*self.aliases.get(local).unwrap_or(local)),
                _ => return None,
            }
        }
    }

    fn change(&mut self, place: &Expr, atomically: bool) {
        let local = self.local_under(place);
        self.changed.extend(local);
        self.atomic.extend(local.filter(|_| atomically));
    }
}

impl Lowerer<'_> {
    pub(crate) fn usage(&mut self, function: FunctionId) -> Rc<Usage> {
        if let Some(known) = self.usages.get(&function) {
            return known.clone();
        }
        // The stand-in ends recursion, which is reported when the call is lowered.
        self.usages.insert(function, Rc::default());
        let mut usage = Usage::default();
        if let Some(body) = &self.tree[function].body
            && self.call_stack.len() < crate::call::MAX_CALL_DEPTH
        {
            self.call_stack.push(function);
            self.scan_block(body, &mut usage);
            self.call_stack.pop();
        }
        let usage = Rc::new(usage);
        self.usages.insert(function, usage.clone());
        usage
    }

    fn scan_block(&mut self, block: &Block, usage: &mut Usage) {
        for statement in block {
            match &statement.kind {
                StmtKind::Expr(value)
                | StmtKind::Declare(_, Some(value))
                | StmtKind::Return(Some(value)) => self.scan(value, usage),
                StmtKind::Alias(local, place) => {
                    self.scan(place, usage);
                    if let Some(under) = usage.local_under(place) {
                        usage.aliases.insert(*local, under);
                    }
                }
                StmtKind::Block(inner) | StmtKind::Labelled(_, inner) => {
                    self.scan_block(inner, usage)
                }
                StmtKind::If { condition, accept, reject } => {
                    self.scan(condition, usage);
                    self.scan_block(accept, usage);
                    self.scan_block(reject, usage);
                }
                StmtKind::Loop { condition, body, step, .. } => {
                    self.scan_block(body, usage);
                    step.iter().chain(condition).for_each(|value| self.scan(value, usage));
                }
                StmtKind::Switch { selector, cases } => {
                    self.scan(selector, usage);
                    for case in cases {
                        // Later cases can see these, but not the values of this one.
                        usage.changed.extend(case.body.iter().filter_map(
                            |inner| match inner.kind {
                                StmtKind::Declare(local, _) => Some(local),
                                _ => None,
                            },
                        ));
                        self.scan_block(&case.body, usage);
                    }
                }
                _ => {}
            }
        }
    }

    fn scan(&mut self, expr: &Expr, usage: &mut Usage) {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            self.scan_block(block, usage);
        }
        expr.for_each_operand(&mut |operand| self.scan(operand, usage));
        match (&expr.kind, expr_arguments(expr)) {
            (ExprKind::Assign { place, .. }, _) => usage.change(place, false),
            (ExprKind::Op(Op::Atomic(_), _), [place, ..]) => usage.change(place, true),
            (ExprKind::Op(Op::Math(MathFunction::Modf | MathFunction::Frexp), _), [_, place]) => {
                usage.change(place, false);
            }
            (ExprKind::Op(Op::Defined(definition), _), arguments) => {
                for (mode, argument) in definition.parameters.iter().zip(arguments) {
                    if *mode != Mode::In {
                        usage.change(argument, false);
                    }
                }
            }
            (ExprKind::Call(function, _), arguments) => {
                for (parameter, argument) in self.tree[*function].parameters.iter().zip(arguments) {
                    if parameter.mode != Mode::In {
                        let atomically = self.usage(*function).atomic.contains(&parameter.local);
                        usage.change(argument, atomically);
                    }
                }
            }
            _ => {}
        }
    }
}

fn expr_arguments(expr: &Expr) -> &[Expr] {
    match &expr.kind {
        ExprKind::Call(_, arguments) | ExprKind::Op(_, arguments) => arguments,
        _ => &[],
    }
}

//! Loops that HLSL's compilers would refuse or misread.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Language;
use shaderlens_raise::{Reach, flow, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Block, Constants, Evaluator, Expr, ExprKind, Function, GlobalId, Hint, Literal,
    LocalId, Mode, Program, Stmt, StmtKind, Storage, fold, visit_exprs, visit_stmts,
};

/// The most copies of a statement that `[unroll]` may ask DXC for, unless the source is HLSL.
const MOST_COPIES: u32 = 128;

/// Whether a loop plainly never ends, once it starts or takes some path, which DXC refuses unless it is bounded.
pub fn has_endless(program: &Program) -> bool {
    let (constants, mut found) = (Constants::of(program), false);
    let evaluator = Evaluator::new(program, &constants);
    for id in Reach::of(program).functions {
        visit_stmts(program[id].body.as_deref().unwrap_or_default(), &mut |stmt| {
            found = found
                || is_endless(program, evaluator, stmt)
                || can_stall(program, evaluator, stmt);
        });
    }
    found
}

fn is_endless(program: &Program, evaluator: Evaluator, stmt: &Stmt) -> bool {
    let StmtKind::Loop { condition, body, step, .. } = &stmt.kind else { return false };
    if let Some(condition) = condition {
        let stands_still = |step: &&Expr| {
            counted(step).is_some_and(|(_, op, by)| {
                op == BinaryOp::Add && evaluator.literal(by) == Some(Literal::Int(0))
            })
        };
        let mut written = written_locals(program, body);
        written.extend(
            step.iter()
                .filter(|it| !stands_still(it))
                .flat_map(|it| written_locals(program, &[Stmt::expr(it.clone())])),
        );
        let may_change = condition.contains(&|part| match part.kind {
            ExprKind::Local(id) => written.contains(&id.0),
            ExprKind::Global(id) => program[id].storage != Storage::Constant,
            _ => false,
        });
        if may_change
            || condition.has_effects()
            || evaluator.literal(condition) == Some(Literal::Bool(false))
        {
            return false;
        }
    }
    let mut leaves = flow::breaks(body);
    visit_stmts(body, &mut |inner| {
        leaves |= matches!(inner.kind, StmtKind::Return(_) | StmtKind::Leave(_))
    });
    !leaves
}

/// Whether some path through a loop changes nothing that chose it, so that it is taken for ever.
fn can_stall(program: &Program, evaluator: Evaluator, stmt: &Stmt) -> bool {
    let StmtKind::Loop { condition, body, step, .. } = &stmt.kind else { return false };
    let mut turn = Turn { program, tested: FxHashSet::default() };
    condition.iter().for_each(|it| turn.note_test(it));
    visit_stmts(body, &mut |inner| {
        if let StmtKind::If { condition, .. } = &inner.kind {
            turn.note_test(condition);
        }
    });
    let goes_on =
        |it: &Expr| evaluator.literal(it) != Some(Literal::Bool(false)) && turn.is_steady(it);
    let mut continues = false;
    step.iter().all(|it| turn.is_idle(&Stmt::expr(it.clone())))
        && condition.iter().all(goes_on)
        && (turn.passes(body, &mut continues) || continues)
}

struct Turn<'a> {
    program: &'a Program,
    /// The locals that the loop's conditions read.
    tested: FxHashSet<u32>,
}

impl Turn<'_> {
    fn note_test(&mut self, condition: &Expr) {
        condition.visit(&mut |part| {
            if let ExprKind::Local(id) = part.kind {
                self.tested.insert(id.0);
            }
        });
    }

    fn is_idle(&self, stmt: &Stmt) -> bool {
        !matches!(stmt.kind, StmtKind::Declare(id, _) if self.tested.contains(&id.0))
            && written_locals(self.program, std::slice::from_ref(stmt)).is_disjoint(&self.tested)
    }

    /// Whether only locals decide it, and it changes none.
    fn is_steady(&self, condition: &Expr) -> bool {
        let varies = |id: GlobalId| self.program[id].storage != Storage::Constant;
        self.is_idle(&Stmt::expr(condition.clone()))
            && !condition.contains(&|part| match &part.kind {
                ExprKind::Global(id) => varies(*id),
                ExprKind::Op(op, arguments) => op.has_effects(arguments.len()),
                &ExprKind::Call(id, _) => {
                    let mut reach = Reach::default();
                    reach.add_function(self.program, id);
                    reach.globals.into_iter().any(varies)
                }
                _ => false,
            })
    }

    /// Whether an idle path reaches the block's end. It notes one that reaches a `continue`.
    fn passes(&self, block: &[Stmt], continues: &mut bool) -> bool {
        block.iter().all(|stmt| match &stmt.kind {
            StmtKind::Expr(_) | StmtKind::Declare(..) => self.is_idle(stmt),
            StmtKind::Block(inner) => self.passes(inner, continues),
            StmtKind::If { condition, accept, reject } => {
                self.is_steady(condition)
                    && self.passes(accept, continues) | self.passes(reject, continues)
            }
            kind => {
                *continues |= *kind == StmtKind::Continue;
                false
            }
        })
    }
}

fn written_locals(program: &Program, block: &[Stmt]) -> FxHashSet<u32> {
    let mut written = FxHashSet::default();
    visit_exprs(block, &mut |expr| {
        let mut write = |mut place: &Expr| {
            if let ExprKind::Convert(inner) = &place.kind {
                place = inner;
            }
            if let ExprKind::Local(id) = place.root().kind {
                written.insert(id.0);
            }
        };
        match &expr.kind {
            ExprKind::Assign { place, .. } => write(place),
            ExprKind::Call(id, arguments) => {
                let pairs = program[*id].parameters.iter().zip(arguments);
                pairs.filter(|it| it.0.mode != Mode::In).for_each(|it| write(it.1));
            }
            ExprKind::Op(op, arguments) if op.has_effects(arguments.len()) => {
                arguments.iter().for_each(write)
            }
            _ => {}
        }
    });
    written
}

/// The parts of `i op= by`.
fn counted(step: &Expr) -> Option<(LocalId, BinaryOp, &Expr)> {
    let ExprKind::Assign { place, value, .. } = &step.kind else { return None };
    match (&place.kind, &value.kind) {
        (ExprKind::Local(id), ExprKind::Binary(op, left, by)) if left.kind == ExprKind::Current => {
            Some((*id, *op, by))
        }
        _ => None,
    }
}

/// `[unroll]` is advice in the other languages, and an order to DXC, which fails where it cannot
/// count the iterations. So it stays only on a short loop from one constant to another.
pub fn keep_possible_unrolling(program: &mut Program) {
    if program.language == Language::Hlsl {
        return;
    }
    let constants = Constants::of(program);
    rewrite_functions(program, &mut |builder, body| {
        let program = &*builder.program;
        unroll(program, Evaluator::new(program, &constants), body, MOST_COPIES);
    });
}

fn unroll(program: &Program, evaluator: Evaluator, block: &mut Block, most: u32) {
    let is_unroll = |hint: &Hint| matches!(hint, Hint::Unroll(_));
    for index in 0..block.len() {
        let mut left = most;
        if block[index].hints.iter().any(is_unroll) {
            let count = match &block[..=index] {
                [first, repeat] => iterations(program, evaluator, first, repeat, most),
                _ => None,
            };
            block[index].hints.retain(|hint| !is_unroll(hint));
            if let Some(count) = count {
                block[index].hints.push(Hint::Unroll(None));
                left /= count.max(1);
            }
        }
        block[index].for_each_block_mut(&mut |inner| unroll(program, evaluator, inner, left));
    }
}

fn iterations(
    program: &Program,
    evaluator: Evaluator,
    first: &Stmt,
    repeat: &Stmt,
    most: u32,
) -> Option<u32> {
    let StmtKind::Declare(counter, Some(start)) = &first.kind else { return None };
    let StmtKind::Loop { condition, test_first: true, body, step } = &repeat.kind else {
        return None;
    };
    let ExprKind::Binary(test, tested, end) = &condition.as_ref()?.kind else { return None };
    let (stepped, op, by) = counted(step.as_ref()?)?;
    let is_plain = stepped == *counter && tested.kind == ExprKind::Local(*counter);
    let scalar = program.types.scalar_of(start.ty).filter(|it| is_plain && it.is_integer())?;
    let (mut value, end, by) =
        (evaluator.literal(start)?, evaluator.literal(end)?, evaluator.literal(by)?);
    for count in 0..=most {
        if fold::binary(*test, value, end, scalar)? == Literal::Bool(false) {
            return (!written_locals(program, body).contains(&counter.0)).then_some(count);
        }
        value = fold::binary(op, value, by, scalar)?;
    }
    None
}

/// To fxc and slangc, the variable of a `for` lives on after the loop. So a loop gets braces around
/// it where that name is declared again beside it.
pub fn confine_variables(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let function = &builder.program[builder.function];
        let parameters: Vec<_> = function.parameters.iter().map(|it| it.local).collect();
        confine(function, &mut [body], &parameters);
    });
}

fn loop_variable(stmt: &Stmt) -> Option<LocalId> {
    let StmtKind::Block(block) = &stmt.kind else { return None };
    match (&block.first()?.kind, &block[1..]) {
        (StmtKind::Declare(id, Some(_)), [Stmt { kind: StmtKind::Loop { .. }, .. }]) => Some(*id),
        _ => None,
    }
}

/// The blocks are one scope, which starts with `declared`.
fn confine(function: &Function, scope: &mut [&mut Block], declared: &[LocalId]) {
    let own = scope.iter().flat_map(|block| block.iter()).filter_map(|stmt| match stmt.kind {
        StmtKind::Declare(id, _) => Some(id),
        _ => loop_variable(stmt),
    });
    let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
    for id in own.chain(declared.iter().copied()) {
        *counts.entry(&function[id].name).or_default() += 1;
    }
    for stmt in scope.iter_mut().flat_map(|block| block.iter_mut()) {
        match &mut stmt.kind {
            StmtKind::Switch { cases, .. } => confine(
                function,
                &mut cases.iter_mut().map(|it| &mut it.body).collect::<Vec<_>>(),
                &[],
            ),
            _ => stmt.for_each_block_mut(&mut |inner| confine(function, &mut [inner], &[])),
        }
        if loop_variable(stmt).is_some_and(|id| counts[function[id].name.as_str()] > 1) {
            let inner = std::mem::replace(stmt, Stmt::new(StmtKind::Break, stmt.span));
            stmt.kind = StmtKind::Block(vec![inner]);
        }
    }
}

//! Leaves labelled blocks by `break`, with a flag where that has loops or switches to cross.

use super::control::{jump_if, search, store};
use crate::{Builder, rewrite_functions};
use shaderlens_model::Span;
use shaderlens_tree::{Block, Expr, ExprKind, Program, Stmt, StmtKind, TypeId};

/// Removes `Labelled` and `Leave`.
pub fn remove_labels(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        if search(body, &|kind| matches!(kind, StmtKind::Labelled(..)).then_some(true)) {
            Labels { builder, exits: Vec::new() }.block(body, &[]);
        }
    });
}

/// A statement that `break` leaves.
#[derive(Default)]
struct Exit {
    /// Leaving it leaves these blocks too, since it ends them.
    labels: Vec<u32>,
    is_loop: bool,
    /// It stands for a labelled block, and so catches a `break` or `continue` that is not its own.
    is_added: bool,
    /// Set for leaving it from inside another, and for that followed by `continue`.
    flags: [Option<Expr>; 2],
    before: Block,
    after: Block,
    /// The flags that `after` tests.
    tested: Vec<ExprKind>,
}

struct Labels<'a, 'p> {
    builder: &'a mut Builder<'p>,
    exits: Vec<Exit>,
}

impl Labels<'_, '_> {
    /// `ending` are the labels of the blocks that end where this one does.
    fn block(&mut self, block: &mut Block, ending: &[u32]) {
        let count = block.len();
        for (index, stmt) in std::mem::take(block).into_iter().enumerate() {
            self.statement(stmt, if index + 1 == count { ending } else { &[] }, block);
        }
    }

    fn statement(&mut self, mut stmt: Stmt, ending: &[u32], out: &mut Block) {
        let span = stmt.span;
        match &mut stmt.kind {
            StmtKind::Labelled(label, inner) => {
                let ending = [ending, &[*label]].concat();
                let mut inner = std::mem::take(inner);
                if leaves_early(&inner, *label) {
                    self.exits.push(Exit {
                        labels: ending.clone(),
                        is_added: true,
                        ..Exit::default()
                    });
                    self.block(&mut inner, &ending);
                    let condition = Some(Expr::bool(false, Span::default()));
                    stmt.kind =
                        StmtKind::Loop { condition, test_first: false, body: inner, step: None };
                    return self.close(stmt, out);
                }
                self.block(&mut inner, &ending);
                match inner.iter().any(|it| {
                    matches!(it.kind, StmtKind::Declare(..)) && it.span != Span::default()
                }) {
                    true => out.push(Stmt::new(StmtKind::Block(inner), span)),
                    false => out.append(&mut inner),
                }
            }
            StmtKind::Leave(label) if ending.contains(label) => {}
            StmtKind::Leave(label) => {
                let target = self.exits.iter().rposition(|exit| exit.labels.contains(label));
                self.jump(target, false, span, out);
            }
            StmtKind::Break => {
                self.jump(self.exits.iter().rposition(|it| !it.is_added), false, span, out)
            }
            StmtKind::Continue => {
                let inside =
                    self.exits.iter().rposition(|exit| exit.is_loop).map_or(0, |at| at + 1);
                match self.exits[inside..].iter().position(|exit| exit.is_added) {
                    Some(added) => self.jump(Some(inside + added), true, span, out),
                    None => out.push(stmt),
                }
            }
            StmtKind::Loop { .. } | StmtKind::Switch { .. } => {
                self.open(&mut stmt, ending);
                self.close(stmt, out);
            }
            // The flags go around a `for` loop and its declaration together.
            StmtKind::Block(inner)
                if matches!(
                    inner[..],
                    [
                        Stmt { kind: StmtKind::Declare(..), .. },
                        Stmt { kind: StmtKind::Loop { .. }, .. }
                    ]
                ) =>
            {
                inner[0].for_each_expr_mut(&mut |expr| self.expr(expr));
                self.open(&mut inner[1], ending);
                self.close(stmt, out);
            }
            _ => {
                stmt.for_each_expr_mut(&mut |expr| self.expr(expr));
                stmt.for_each_block_mut(&mut |inner| self.block(inner, ending));
                out.push(stmt);
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let ExprKind::Sequence(block, _) = &mut expr.kind {
            self.block(block, &[]);
        }
        expr.for_each_operand_mut(&mut |operand| self.expr(operand));
    }

    /// Rewrites the inside of a loop or a switch.
    fn open(&mut self, stmt: &mut Stmt, ending: &[u32]) {
        let is_loop = matches!(stmt.kind, StmtKind::Loop { .. });
        if !is_loop {
            stmt.for_each_expr_mut(&mut |selector| self.expr(selector));
        }
        self.exits.push(Exit { labels: ending.to_vec(), is_loop, ..Exit::default() });
        if is_loop {
            stmt.for_each_expr_mut(&mut |expr| self.expr(expr));
        }
        stmt.for_each_block_mut(&mut |inner| self.block(inner, &[]));
    }

    fn close(&mut self, stmt: Stmt, out: &mut Block) {
        let Exit { before, after, .. } = self.exits.pop().unwrap_or_default();
        out.extend(before.into_iter().chain([stmt]).chain(after));
    }

    /// Leaves the exit at `target`, and then perhaps goes on with the loop around it.
    fn jump(&mut self, target: Option<usize>, continues: bool, span: Span, out: &mut Block) {
        if let Some(target) = target.filter(|target| continues || target + 1 < self.exits.len()) {
            let Exit { flags, before, after, .. } = &mut self.exits[target];
            let flag = flags[usize::from(continues)].get_or_insert_with(|| {
                let (name, no) = (
                    if continues { "continuing" } else { "leaving" },
                    Expr::bool(false, Span::default()),
                );
                let flag = self.builder.declare(before, name, TypeId::BOOL, Some(no));
                after.extend(continues.then(|| jump_if(flag.clone(), StmtKind::Continue)));
                flag
            });
            let flag = flag.clone();
            for crossed in &mut self.exits[target + 1..] {
                if !crossed.tested.contains(&flag.kind) {
                    crossed.tested.push(flag.kind.clone());
                    crossed.after.push(jump_if(flag.clone(), StmtKind::Break));
                }
            }
            out.push(store(flag, Expr::bool(true, span)));
        }
        out.push(Stmt::new(StmtKind::Break, span));
    }
}

/// Whether something leaves the label that neither ends the block nor is in a loop or switch that does.
fn leaves_early(block: &[Stmt], label: u32) -> bool {
    let leaves =
        |block: &[Stmt]| search(block, &|kind| (*kind == StmtKind::Leave(label)).then_some(true));
    let Some((last, rest)) = block.split_last() else { return false };
    let mut found = leaves(rest);
    if !matches!(last.kind, StmtKind::Loop { .. }) {
        last.for_each_expr(&mut |expr| {
            found |= expr
                .contains(&|it| matches!(&it.kind, ExprKind::Sequence(block, _) if leaves(block)))
        });
    }
    if !matches!(last.kind, StmtKind::Loop { .. } | StmtKind::Switch { .. }) {
        last.for_each_block(&mut |inner| found = found || leaves_early(inner, label));
    }
    found
}

//! Ways to reach every part of a function. None enters a `Definition` or a `Written`.

use crate::{Block, Expr, ExprKind, Stmt, StmtKind};

/// Every expression at any depth, each before its operands.
pub fn visit_exprs<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Expr)) {
    for stmt in block {
        stmt.for_each_expr(&mut |expr| expr.visit(visit));
        stmt.for_each_block(&mut |inner| visit_exprs(inner, visit));
    }
}

/// Every statement at any depth, those of a `Sequence` too, each before those inside it.
pub fn visit_stmts<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    fn inside<'a>(expr: &'a Expr, visit: &mut dyn FnMut(&'a Stmt)) {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            visit_stmts(block, visit);
        }
        expr.for_each_operand(&mut |operand| inside(operand, visit));
    }
    for stmt in block {
        visit(stmt);
        stmt.for_each_expr(&mut |expr| inside(expr, visit));
        stmt.for_each_block(&mut |inner| visit_stmts(inner, visit));
    }
}

/// Every expression at any depth, each after its operands.
pub fn rewrite_exprs(block: &mut [Stmt], rewrite: &mut dyn FnMut(&mut Expr)) {
    for stmt in block {
        stmt.for_each_expr_mut(&mut |expr| expr.rewrite(rewrite));
        stmt.for_each_block_mut(&mut |inner| rewrite_exprs(inner, rewrite));
    }
}

/// Every block at any depth, those of a `Sequence` too, each after those inside it.
pub fn rewrite_blocks(block: &mut Block, rewrite: &mut dyn FnMut(&mut Block)) {
    fn inside(expr: &mut Expr, rewrite: &mut dyn FnMut(&mut Block)) {
        if let ExprKind::Sequence(block, _) = &mut expr.kind {
            rewrite_blocks(block, rewrite);
        }
        expr.for_each_operand_mut(&mut |operand| inside(operand, rewrite));
    }
    for stmt in block.iter_mut() {
        stmt.for_each_expr_mut(&mut |expr| inside(expr, rewrite));
        stmt.for_each_block_mut(&mut |inner| rewrite_blocks(inner, rewrite));
    }
    rewrite(block);
}

/// The body of a shared or a mutable visitor of a statement's own expressions.
macro_rules! exprs_of {
    ($kind:expr, $visit:ident) => {
        match $kind {
            StmtKind::Expr(expr)
            | StmtKind::Declare(_, Some(expr))
            | StmtKind::Alias(_, expr)
            | StmtKind::If { condition: expr, .. }
            | StmtKind::Switch { selector: expr, .. }
            | StmtKind::Return(Some(expr)) => $visit(expr),
            StmtKind::Loop { condition, step, .. } => {
                condition.into_iter().chain(step).for_each($visit)
            }
            _ => {}
        }
    };
}

impl Stmt {
    /// Its own outermost expressions, and none of a block inside it.
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        exprs_of!(&self.kind, visit)
    }

    pub fn for_each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        exprs_of!(&mut self.kind, visit)
    }

    /// Its own blocks, and none of a `Sequence`.
    pub fn for_each_block<'a>(&'a self, visit: &mut dyn FnMut(&'a Block)) {
        match &self.kind {
            StmtKind::Block(body) | StmtKind::Labelled(_, body) | StmtKind::Loop { body, .. } => {
                visit(body)
            }
            StmtKind::If { accept, reject, .. } => [accept, reject].into_iter().for_each(visit),
            StmtKind::Switch { cases, .. } => cases.iter().for_each(|case| visit(&case.body)),
            _ => {}
        }
    }

    pub fn for_each_block_mut(&mut self, visit: &mut dyn FnMut(&mut Block)) {
        match &mut self.kind {
            StmtKind::Block(body) | StmtKind::Labelled(_, body) | StmtKind::Loop { body, .. } => {
                visit(body)
            }
            StmtKind::If { accept, reject, .. } => [accept, reject].into_iter().for_each(visit),
            StmtKind::Switch { cases, .. } => cases.iter_mut().for_each(|it| visit(&mut it.body)),
            _ => {}
        }
    }
}

impl Expr {
    /// Moves it out, for a rewrite that then puts another in its place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::error(self.span))
    }

    /// Itself and then every expression inside it.
    pub fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        if let ExprKind::Sequence(block, _) = &self.kind {
            visit_exprs(block, visit);
        }
        self.for_each_operand(&mut |operand| operand.visit(visit));
    }

    /// Every expression inside it and then itself.
    pub fn rewrite(&mut self, rewrite: &mut dyn FnMut(&mut Self)) {
        if let ExprKind::Sequence(block, _) = &mut self.kind {
            rewrite_exprs(block, rewrite);
        }
        self.for_each_operand_mut(&mut |operand| operand.rewrite(rewrite));
        rewrite(self);
    }

    /// Whether this holds of itself or of any expression inside it.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |expr| found = found || test(expr));
        found
    }

    /// Visits the operands, but not the statements of a `Sequence`.
    pub fn for_each_operand_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        use ExprKind::*;
        match &mut self.kind {
            Literal(_) | Zero | Error | String(_) | Local(_) | Global(_) | Current | Operand(_) => {
            }
            Contents(a) | Member(a, _) | Swizzle(a, _) | MatrixSwizzle(a, _) | Convert(a) => {
                visit(a)
            }
            Unary(_, a) | Sequence(_, a) => visit(a),
            At { buffer: a, offset: b }
            | Texel { texture: a, coordinate: b }
            | Index(a, b)
            | Binary(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Assign { place: a, value: b, .. } => [a, b].into_iter().for_each(|x| visit(x)),
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(|x| visit(x)),
            Construct(list) | Call(_, list) | Op(_, list) => list.iter_mut().for_each(visit),
        }
    }
}

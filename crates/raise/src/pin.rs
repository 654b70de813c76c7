//! Places that are named more than once.

use crate::Builder;
use shaderlens_tree::{Block, Expr, ExprKind};

impl Builder<'_> {
    /// Evaluates the indices and coordinates of a place at the end of `block`. Copies of it then have
    /// no effects, and all name the same memory.
    pub fn pin(&mut self, block: &mut Block, place: &mut Expr) {
        let (base, name, operand) = match &mut place.kind {
            ExprKind::Sequence(statements, inner) => {
                block.append(statements);
                *place = inner.take();
                return self.pin(block, place);
            }
            ExprKind::Contents(base)
            | ExprKind::Member(base, _)
            | ExprKind::Swizzle(base, _)
            | ExprKind::MatrixSwizzle(base, _) => return self.pin(block, base),
            ExprKind::Index(base, index) => (base, "index", index),
            ExprKind::At { buffer, offset } => (buffer, "offset", offset),
            ExprKind::Texel { texture, coordinate } => (texture, "coordinate", coordinate),
            _ => return,
        };
        self.pin(block, base);
        **operand = self.save(block, name, operand.take());
    }
}

//! Places that are named more than once.

use crate::Builder;
use shaderlens_tree::{Block, Expr, ExprKind, Op, Program};

impl Builder<'_> {
    /// Evaluates the indices and coordinates of a place at the end of `block`. Copies of it then have
    /// no effects, and all name the same memory.
    pub fn pin(&mut self, block: &mut Block, place: &mut Expr) {
        self.pin_unless(block, place, &|_, _| false);
    }

    /// Leaves each index that `stays` names where it is.
    pub fn pin_unless(
        &mut self,
        block: &mut Block,
        place: &mut Expr,
        stays: &dyn Fn(&Program, &Expr) -> bool,
    ) {
        let name = match &mut place.kind {
            ExprKind::Sequence(statements, inner) => {
                block.append(statements);
                *place = inner.take();
                return self.pin_unless(block, place, stays);
            }
            ExprKind::At { .. } | ExprKind::Op(Op::View, _) => "offset",
            ExprKind::Texel { .. } => "coordinate",
            ExprKind::Contents(_) | ExprKind::Convert(_) | ExprKind::Op(Op::NonUniform, _) => "",
            _ => match place.base() {
                Some(_) => "index",
                None => return,
            },
        };
        let mut is_base = true;
        place.for_each_operand_mut(&mut |operand| {
            if std::mem::take(&mut is_base) {
                return self.pin_unless(block, operand, stays);
            }
            let operand = match operand {
                Expr { kind: ExprKind::Op(Op::NonUniform, inner), .. } => &mut inner[0],
                _ => operand,
            };
            if !stays(self.program, operand) {
                *operand = self.save(block, name, operand.take());
            }
        });
    }
}

//! Takes back the temporaries that a reader or a pass made in case order mattered.

use super::Hoist;
use crate::flow::effects::{Effects, SHARED, Use};
use crate::flow::saving::{is_small, placed};
use shaderlens_tree::{
    Expr, ExprKind, LocalId, Stmt, StmtKind, Storage, rewrite_exprs, visit_exprs,
};

/// A larger `Sequence` is left alone, which keeps the work linear.
const MOST_NODES: u32 = 200;

impl Hoist<'_> {
    pub(super) fn inline_temporaries(&mut self, expr: &mut Expr) {
        if !matches!(expr.kind, ExprKind::Sequence(..)) || !is_small(expr, MOST_NODES) {
            return;
        }
        let ExprKind::Sequence(block, last) = &mut expr.kind else { return };
        for index in (0..block.len()).rev() {
            let (head, rest) = block.split_at_mut(index + 1);
            let StmtKind::Declare(local, Some(value)) = &head[index].kind else { continue };
            if !self.can_inline(*local, value, rest, last) {
                continue;
            }
            let mut copies = 0;
            let substitute = &mut |part: &mut Expr| {
                if part.kind == ExprKind::Local(*local) {
                    *part = if self.is_path(value) { placed(value, part) } else { value.clone() };
                    copies += 1;
                }
            };
            rewrite_exprs(rest, substitute);
            last.rewrite(substitute);
            value.visit(&mut |part| {
                if let ExprKind::Local(source) = part.kind
                    && let Some(mentions) = self.mentions.get_mut(source.index())
                {
                    *mentions = (*mentions + copies).saturating_sub(1);
                }
            });
            block.remove(index);
        }
        if block.is_empty() {
            *expr = last.take();
            self.inline_temporaries(expr);
        }
    }

    fn can_inline(&self, local: LocalId, value: &Expr, rest: &[Stmt], last: &Expr) -> bool {
        let (program, function) = (&*self.builder.program, self.builder.function);
        let declared = &program[function][local];
        let mut mentions = 0;
        let count = &mut |part: &Expr| mentions += u32::from(part.kind == ExprKind::Local(local));
        visit_exprs(rest, count);
        last.visit(count);
        if !declared.name.is_empty() && declared.span.end > declared.span.start
            || self.analysis.use_of_local(function, local) != Use::Name
            || self.mentions.get(local.index()) != Some(&mentions)
        {
            return false;
        }
        let effects = self.analysis.value(program, value);
        if self.is_path(value) && program.types.components(value.ty).is_some() {
            let later = self.analysis.block(program, rest) | self.analysis.value(program, last);
            if effects.reads & (SHARED | later.writes) == 0 {
                return true;
            }
        }
        // A pass that names a temporary may need it for more than order.
        declared.name.is_empty()
            && mentions == 1
            && rest.is_empty()
            && self.beside(local, last).is_some_and(|others| !others.conflicts(effects))
    }

    /// Whether it is a variable, or a fixed part of one.
    fn is_path(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Local(_) => true,
            ExprKind::Global(id) => {
                matches!(self.builder.program[*id].storage, Storage::Private | Storage::Input)
            }
            ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => self.is_path(base),
            _ => false,
        }
    }

    /// The effects of the operands beside the one mention of a local, if that is always evaluated.
    fn beside(&self, local: LocalId, expr: &Expr) -> Option<Effects> {
        let program = &*self.builder.program;
        match &expr.kind {
            ExprKind::Local(found) if *found == local => return Some(Effects::default()),
            ExprKind::And(first, _) | ExprKind::Or(first, _) | ExprKind::Conditional(first, ..) => {
                return self.beside(local, first);
            }
            ExprKind::Sequence(..) => return None,
            _ => {}
        }
        let (mut others, mut found) = (Effects::default(), None);
        self.analysis.for_each_use(program, expr, &mut |operand, how| match operand
            .contains(&|part| part.kind == ExprKind::Local(local))
        {
            true if how == Use::Read => {}
            true => found = self.beside(local, operand),
            false => others |= self.analysis.evaluating(program, operand, how),
        });
        Some(found? | others)
    }
}

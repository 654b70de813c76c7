//! Keeps values and the indices of places in temporaries, and names those.

use super::effects::{Analysis, Effects, SHARED, Use, is_place, origin};
use crate::Builder;
use shaderlens_tree::{Block, Expr, ExprKind, Op, Stmt, TypeId};

/// The most nodes in an expression that is written twice rather than saved.
const REPEATED_NODES: u32 = 7;

/// Whether it has at most this many nodes. It looks at no more than that.
pub(crate) fn is_small(expr: &Expr, mut nodes: u32) -> bool {
    fits(expr, &mut nodes)
}

fn fits(expr: &Expr, budget: &mut u32) -> bool {
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    let mut fit = match &expr.kind {
        ExprKind::Sequence(block, _) => block_fits(block, budget),
        _ => true,
    };
    expr.for_each_operand(&mut |operand| fit = fit && fits(operand, budget));
    fit
}

/// Takes its statements and nodes from `budget`, if there are enough.
pub(crate) fn block_fits(block: &[Stmt], budget: &mut u32) -> bool {
    block.iter().all(|stmt| {
        let mut fit = *budget > 0;
        *budget = budget.saturating_sub(1);
        stmt.for_each_expr(&mut |expr| fit = fit && fits(expr, budget));
        stmt.for_each_block(&mut |inner| fit = fit && block_fits(inner, budget));
        fit
    })
}

/// Whether it is short, and evaluating it again at once gives the same for next to nothing.
pub(crate) fn is_repeatable(expr: &Expr, effects: Effects) -> bool {
    let is_costly = |it: &Expr| match &it.kind {
        ExprKind::Op(op, _) => !matches!(op, Op::NonUniform | Op::Input(_) | Op::WorkgroupSize),
        kind => {
            matches!(kind, ExprKind::Call(..) | ExprKind::Sequence(..) | ExprKind::Assign { .. })
        }
    };
    effects.reads & SHARED == 0 && is_small(expr, REPEATED_NODES) && !expr.contains(&is_costly)
}

/// A name for a temporary that holds this.
pub(crate) fn describe(builder: &Builder, value: &Expr) -> String {
    let program = &*builder.program;
    let name = match &value.kind {
        ExprKind::Local(id) => return format!("old_{}", program[builder.function][*id].name),
        ExprKind::Global(id) => return format!("old_{}", program[*id].name),
        ExprKind::Call(id, _) => return format!("{}_result", program[*id].name),
        ExprKind::Op(Op::Defined(definition), _) => return format!("{}_result", definition.name),
        ExprKind::Convert(inner) | ExprKind::Sequence(_, inner) => return describe(builder, inner),
        ExprKind::Member(base, index) => {
            program.types.members(base.ty).get(*index as usize).map_or("member", |it| &it.name)
        }
        ExprKind::Index(..) => "element",
        ExprKind::At { .. } | ExprKind::Op(Op::UniformLoad, _) => "loaded",
        ExprKind::Texel { .. } | ExprKind::Op(Op::Sample(_) | Op::TextureLoad, _) => "texel",
        ExprKind::Op(Op::ArrayLength, _) => "count",
        ExprKind::Op(Op::TextureSize, _) => "size",
        ExprKind::Assign { gives_old: true, .. }
        | ExprKind::Operand(_)
        | ExprKind::Op(Op::Atomic(_) | Op::Counter(_), _) => "previous",
        ExprKind::Conditional(..) => "chosen",
        _ if value.ty == TypeId::BOOL => "condition",
        _ => "value",
    };
    name.into()
}

/// Evaluates it at the end of `block`, and leaves the temporary in its stead.
pub(crate) fn save(builder: &mut Builder, block: &mut Block, name: Option<&str>, value: &mut Expr) {
    // The mark belongs where the resource is chosen.
    if let ExprKind::Op(Op::NonUniform, arguments) = &mut value.kind {
        return save(builder, block, name, &mut arguments[0]);
    }
    let name = name.map_or_else(|| describe(builder, value), String::from);
    *value = builder.save(block, &name, value.take());
}

/// Which of the operands that choose a place must be evaluated now.
#[derive(Clone, Copy)]
pub(crate) struct Pin<'a> {
    pub analysis: &'a Analysis,
    /// What happens between now and the last use of the place.
    pub later: Effects,
    /// The place will be written out more than once.
    pub repeated: bool,
    /// For an index.
    pub name: &'a str,
}

impl<'a> Pin<'a> {
    pub fn new(analysis: &'a Analysis, later: Effects, repeated: bool) -> Self {
        Self { analysis, later, repeated, name: "index" }
    }

    /// Saves them at the end of `block`, with any statements that lead to the place.
    pub fn place(mut self, builder: &mut Builder, block: &mut Block, place: &mut Expr) {
        if let ExprKind::Convert(inner) = &mut place.kind {
            return self.place(builder, block, inner);
        }
        // An index that is saved moves ahead of those that are not.
        self.later |= self.analysis.evaluating(builder.program, place, Use::Name);
        self.part(builder, block, place);
    }

    fn part(self, builder: &mut Builder, block: &mut Block, place: &mut Expr) {
        if let ExprKind::Sequence(before, last) = &mut place.kind {
            block.append(before);
            *place = last.take();
            return self.part(builder, block, place);
        }
        if !is_place(place) {
            return self.operand(builder, block, None, place);
        }
        let name = match place.kind {
            ExprKind::Index(..) => self.name,
            ExprKind::Texel { .. } => "coordinate",
            _ => "offset",
        };
        let mut is_base = self.analysis.use_of_operand(builder.program, place, 0) == Use::Name;
        place.for_each_operand_mut(&mut |operand| match std::mem::take(&mut is_base) {
            true => self.part(builder, block, operand),
            false => self.operand(builder, block, Some(name), operand),
        });
    }

    /// Saves a value if need be. Of a resource that is a global, it saves the indices.
    pub fn operand(
        self,
        builder: &mut Builder,
        block: &mut Block,
        name: Option<&str>,
        value: &mut Expr,
    ) {
        let is_resource = builder.program.types.is_resource(value.ty);
        if is_resource
            && let ExprKind::Op(Op::NonUniform, parts) | ExprKind::Construct(parts) =
                &mut value.kind
        {
            return parts.iter_mut().for_each(|part| self.operand(builder, block, None, part));
        }
        if is_resource && matches!(origin(value).kind, ExprKind::Global(_) | ExprKind::Contents(_))
        {
            return self.place(builder, block, value);
        }
        let effects = self.analysis.value(builder.program, value);

        if effects.conflicts(self.later) || self.repeated && !is_repeatable(value, effects) {
            save(builder, block, name.filter(|_| !is_resource), value);
        }
    }
}

/// A copy that stands where `site` does.
pub(crate) fn placed(expr: &Expr, site: &Expr) -> Expr {
    let mut copy = expr.clone();
    copy.rewrite(&mut |part| part.span = site.span);
    copy
}

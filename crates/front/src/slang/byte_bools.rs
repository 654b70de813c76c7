//! Under `CDataLayout` a `bool` in a buffer is one byte. Such a buffer is given contents with
//! `uint8_t` in those places, and whatever reads or writes them converts.

use crate::check::Checker;
use rustc_hash::FxHashMap;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BufferType, Expr, ExprKind, Op, StmtKind, Type, TypeId, Types, rewrite_exprs, visit_stmts,
};

/// The buffer types that name `CDataLayout`.
#[derive(Default)]
pub(crate) struct Buffers(Vec<TypeId>);

impl Buffers {
    pub fn note(&mut self, ty: TypeId) {
        if !self.0.contains(&ty) {
            self.0.push(ty);
        }
    }
}

#[derive(Default)]
struct Narrowing {
    buffers: Vec<TypeId>,
    /// Each type inside them, and what it is stored as.
    stored: FxHashMap<TypeId, TypeId>,
}

pub(super) fn narrow(cx: &mut Checker) {
    let (all, mut narrowing) = (std::mem::take(&mut cx.hlsl.byte_bools.0), Narrowing::default());
    if cx.reports.has_errors() {
        return;
    }
    for ty in all {
        let Type::Buffer(buffer) = cx.program.types[ty] else { continue };
        let contents = narrowing.stored_type(&mut cx.program.types, buffer.contents);
        if contents == buffer.contents {
            continue;
        }
        cx.program.types.replace(ty, Type::Buffer(BufferType { contents, ..buffer }));
        narrowing.buffers.push(ty);
    }
    if narrowing.buffers.is_empty() {
        return;
    }
    let mut faults = Vec::new();
    let mut rewrite = |expr: &mut Expr| {
        narrowing.rewrite(expr);
        // The buffer would be read with the other's offsets.
        if matches!(&expr.kind, ExprKind::Convert(inner) if inner.ty != expr.ty
            && [inner.ty, expr.ty].iter().any(|ty| narrowing.buffers.contains(ty)))
        {
            faults.push(expr.span);
        }
    };
    let inits = cx.program.globals.iter_mut().filter_map(|global| global.init.as_mut());
    inits.for_each(|init| init.rewrite(&mut rewrite));
    let bodies = cx.program.functions.iter_mut().filter_map(|function| function.body.as_mut());
    bodies.for_each(|body| rewrite_exprs(body, &mut rewrite));
    for body in cx.program.functions.iter().filter_map(|function| function.body.as_ref()) {
        visit_stmts(body, &mut |stmt| {
            if matches!(&stmt.kind, StmtKind::Alias(_, place) if narrowing.is_widened(place)) {
                faults.push(stmt.span);
            }
        });
    }
    for span in faults {
        cx.error("this use of a `bool` under `CDataLayout` is not supported", span);
    }
}

impl Narrowing {
    fn stored_type(&mut self, types: &mut Types, ty: TypeId) -> TypeId {
        if let Some(&known) = self.stored.get(&ty) {
            return known;
        }
        let stored = match types[ty] {
            Type::Array(element, length) => {
                let element = self.stored_type(types, element);
                types.array(element, length)
            }
            Type::Struct(id) => {
                let (mut copy, mut differs) = (types[id].clone(), false);
                for member in &mut copy.members {
                    let stored = self.stored_type(types, member.ty);
                    differs |= std::mem::replace(&mut member.ty, stored) != stored;
                }
                if differs { types.structure(copy) } else { ty }
            }
            _ if types.scalar_of(ty) == Some(Scalar::Bool) => {
                // So that an index or a swizzle finds its type too.
                for length in 1..=4 {
                    let [wide, narrow] =
                        [Scalar::Bool, Scalar::U8].map(|it| types.scalar_or_vector(it, length));
                    self.stored.insert(wide, narrow);
                }
                types.with_scalar(ty, Scalar::U8)
            }
            _ => ty,
        };
        self.stored.insert(ty, stored);
        stored
    }

    /// Whether this is a place in such a buffer, converted to the type that the source sees.
    fn is_widened(&self, expr: &Expr) -> bool {
        let ExprKind::Convert(place) = &expr.kind else { return false };
        place.ty != expr.ty
            && self.stored.get(&expr.ty) == Some(&place.ty)
            && matches!(&place.root().kind, ExprKind::Contents(it) if self.buffers.contains(&it.ty))
    }

    /// Takes the conversion off such a place.
    fn strip(&self, expr: &mut Expr) -> bool {
        let is_widened = self.is_widened(expr);
        if is_widened && let ExprKind::Convert(place) = expr.take().kind {
            *expr = *place;
        }
        is_widened
    }

    /// Moves the conversion outward, from the contents to the part that is read or written.
    fn rewrite(&self, expr: &mut Expr) {
        let ty = expr.ty;
        let narrows = match &mut expr.kind {
            ExprKind::Contents(buffer) => self.buffers.contains(&buffer.ty),
            ExprKind::Member(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Swizzle(base, _)
            | ExprKind::MatrixSwizzle(base, _) => self.strip(base),
            ExprKind::Op(Op::ArrayLength, operands) => self.strip(&mut operands[0]),
            ExprKind::Op(Op::Defined(definition), operands)
                if operands.first().is_some_and(|it| self.buffers.contains(&it.ty)) =>
            {
                let outputs = &mut std::sync::Arc::make_mut(definition).outputs;
                outputs.iter_mut().for_each(|it| it.rewrite(&mut |part| self.rewrite(part)));
                false
            }
            ExprKind::Assign { place, value, .. } => {
                let narrows = self.strip(place);
                if narrows {
                    widen_current(value, place.ty);
                    **value = value.take().convert(place.ty);
                }
                narrows
            }
            _ => false,
        };
        if narrows {
            expr.ty = self.stored.get(&ty).copied().unwrap_or(ty);
            *expr = expr.take().convert(ty);
        }
    }
}

/// For the value of an assignment whose place now has the type `stored`.
fn widen_current(value: &mut Expr, stored: TypeId) {
    match &mut value.kind {
        ExprKind::Current => *value = Expr { ty: stored, ..value.clone() }.convert(value.ty),
        ExprKind::Assign { .. } => {}
        _ => value.for_each_operand_mut(&mut |operand| widen_current(operand, stored)),
    }
}

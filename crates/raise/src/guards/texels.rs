//! Loads from outside a texture. Every target drops a store there.

use super::buffers::base_at;
use super::ranges::{Ranges, Site, rewrite_with_ranges};
use crate::Builder;
use crate::flow::effects::{Effects, Use};
use crate::flow::saving::Pin;
use naga::MathFunction;
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Block, Expr, ExprKind, Op, Program, TextureType, Type, TypeId};

/// As WGSL may: the nearest texel, of the nearest level or sample.
pub(super) fn clamp_texels(program: &mut Program) {
    rewrite_with_ranges(program, &is_load, &mut |builder, ranges, expr, site| {
        let mut before = Vec::new();
        let Some(mut load) = Load::of(builder, ranges, expr, site, false, &mut before) else {
            return;
        };
        if let Some(count) = load.count(builder, ranges)
            && let Some(which) = &mut load.which
        {
            let clamped = clamp(builder, which.take(), count);
            **which = builder.save(&mut before, "level", clamped);
        }
        let size = load.size(load.coordinate.ty);
        *load.coordinate = clamp(builder, load.coordinate.take(), size);
        *expr = builder.after(before, expr.take());
    });
}

/// As Direct3D does.
pub(super) fn zero_outside_textures(program: &mut Program) {
    let applies = |program: &Program, expr: &Expr| {
        is_load(program, expr) || expr.base().is_some() && is_load(program, expr.root())
    };
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, site| {
        let (mut before, ty, span) = (Vec::new(), expr.ty, expr.span);
        // Part of a texel is guarded where it is read, since it may be stored to instead.
        if site != Site::Operand(Use::Value) && !matches!(expr.kind, ExprKind::Op(..)) {
            return;
        }
        if expr.base().is_some() && expr.has_effects() {
            Pin::new(&ranges.analysis, Effects::ANY, true).place(builder, &mut before, expr);
        }
        let Some(load) = Load::of(
            builder,
            ranges,
            base_at(expr, usize::MAX),
            Site::Operand(Use::Value),
            true,
            &mut before,
        ) else {
            return;
        };
        let coordinate = builder.convert(load.coordinate.clone(), Scalar::U32);
        let size = load.size(coordinate.ty);
        let mut inside = builder.binary(BinaryOp::Less, coordinate, size);
        if inside.ty != TypeId::BOOL {
            inside = Expr::op(Op::All, vec![inside], TypeId::BOOL, span);
        }
        if let Some((count, which)) = load.count(builder, ranges).zip(load.which) {
            let exists = builder.binary(
                BinaryOp::Less,
                which.clone().convert(TypeId::U32),
                count.convert(TypeId::U32),
            );
            inside = Expr::new(ExprKind::And(exists.into(), inside.into()), TypeId::BOOL, span);
        }
        let zero = Expr::new(ExprKind::Zero, ty, span);
        let guarded = Expr::new(
            ExprKind::Conditional(inside.into(), expr.take().into(), zero.into()),
            ty,
            span,
        );
        *expr = builder.after(before, guarded);
    });
}

fn is_load(_: &Program, expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Op(Op::TextureLoad, _) | ExprKind::Texel { .. })
}

struct Load<'a> {
    texture: &'a Expr,
    ty: TextureType,
    coordinate: &'a mut Expr,
    /// The level or the sample.
    which: Option<&'a mut Expr>,
}

impl<'a> Load<'a> {
    /// Saves in `before` what the guard will repeat: the coordinate only if it says so.
    fn of(
        builder: &mut Builder,
        ranges: &Ranges,
        expr: &'a mut Expr,
        site: Site,
        repeats: bool,
        before: &mut Block,
    ) -> Option<Self> {
        let (texture, coordinate, mut which) = match &mut expr.kind {
            ExprKind::Texel { texture, coordinate }
                if matches!(site, Site::Operand(Use::Value | Use::Name)) =>
            {
                (&mut **texture, &mut **coordinate, None)
            }
            ExprKind::Op(_, arguments) => {
                let mut each = arguments.iter_mut();
                (each.next()?, each.next()?, each.next())
            }
            _ => return None,
        };
        let Type::Texture(ty) = builder.program.types[texture.ty] else { return None };
        if ty.subpass {
            return None;
        }
        let operands = [&*texture, coordinate].into_iter().chain(which.as_deref());
        let all = operands
            .fold(Effects::default(), |all, it| all | ranges.analysis.value(builder.program, it));
        let pin = Pin::new(&ranges.analysis, all, true);
        pin.operand(builder, before, None, texture);
        Pin { repeated: repeats, ..pin }.operand(builder, before, Some("coordinate"), coordinate);
        which.iter_mut().for_each(|which| pin.operand(builder, before, Some("level"), which));
        Some(Self { texture, ty, coordinate, which })
    }

    /// How many levels or samples there are, unless the one that is loaded is provably among them.
    fn count(&self, builder: &Builder, ranges: &Ranges) -> Option<Expr> {
        let which = self
            .which
            .as_deref()
            .filter(|it| !ranges.of(builder.program, it).is_within(0.0, 0.0))?;
        let op = if self.ty.multisampled { Op::TextureSamples } else { Op::TextureLevels };
        Some(Expr::op(op, vec![self.texture.clone()], which.ty, which.span))
    }

    fn size(&self, ty: TypeId) -> Expr {
        let level = self.which.as_deref().filter(|_| !self.ty.multisampled);
        let arguments = [self.texture].into_iter().chain(level).cloned().collect();
        Expr::op(Op::TextureSize, arguments, ty, self.coordinate.span)
    }
}

fn clamp(builder: &mut Builder, value: Expr, count: Expr) -> Expr {
    let scalar = builder.program.types.scalar_of(value.ty).unwrap_or(Scalar::U32);
    let one = builder.program.types.scalar(scalar);
    let (zero, one) = (builder.number(0, value.ty), builder.number(1, one));
    let last = builder.binary(BinaryOp::Subtract, count, one);
    match scalar.is_signed_integer() {
        true => builder.math(MathFunction::Clamp, vec![value, zero, last]),
        false => builder.math(MathFunction::Min, vec![value, last]),
    }
}

//! Gives each texture operation the operands and the result that WGSL's function has.
//!
//! Afterwards a `Texel` is only stored to. The coordinate of an array is a `Construct` of the
//! coordinates proper and the layer, which is an integer or converted from one. The size of an array
//! is either a vector without the layers, or a scalar that is the layers.

use super::operators::cast;
use super::{lacks, try_rewrite};
use naga::MathFunction;
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_raise::Builder;
use shaderlens_tree::{
    AtomicOp, BinaryOp, Block, Expr, ExprKind, Level, Literal, Op, Program, Sample, TextureType,
    Type, TypeId, UnaryOp,
};
use std::ops::Range;

/// It follows `whole_texels`, and the folding of offsets.
pub fn adapt_textures(program: &mut Program) -> Result<(), Diagnostic> {
    try_rewrite(program, &mut write)?;
    try_rewrite(program, &mut |builder, expr| {
        match &mut expr.kind {
            ExprKind::Texel { texture, coordinate } if expr.ty != TypeId::VOID => {
                let operands = vec![texture.take(), coordinate.take()];
                *expr = Expr::op(Op::TextureLoad, operands, expr.ty, expr.span);
            }
            ExprKind::Swizzle(..) => {
                pick_size(expr);
                return Ok(());
            }
            _ => {}
        }
        read(builder, expr)
    })
}

/// One operation on a texture.
struct Call<'a, 'b> {
    builder: &'a mut Builder<'b>,
    texture: TextureType,
    /// What must be evaluated before it.
    block: Block,
    span: Span,
}

impl<'a, 'b> Call<'a, 'b> {
    fn on(builder: &'a mut Builder<'b>, texture: &Expr, span: Span) -> Option<Self> {
        let Type::Texture(texture) = builder.program.types[texture.ty] else { return None };
        Some(Self { builder, texture, block: Vec::new(), span })
    }
}

/// Takes the type from the `Texel`, which tells it from one that is read.
fn write(builder: &mut Builder, expr: &mut Expr) -> Result<(), Diagnostic> {
    let (op, place, value) = match &mut expr.kind {
        ExprKind::Assign { place, value, .. } => (None, &mut **place, Some(&mut **value)),
        ExprKind::Op(Op::Atomic(op), operands) => {
            let [place, rest @ ..] = &mut operands[..] else { return Ok(()) };
            (Some(op), place, rest.first_mut())
        }
        _ => return Ok(()),
    };
    let ExprKind::Texel { texture, coordinate } = &mut place.kind else { return Ok(()) };
    let Some(mut call) = Call::on(builder, texture, expr.span) else { return Ok(()) };
    let Some(value) = value else {
        *expr = place.take();
        return Ok(());
    };
    **coordinate = call.coordinate(coordinate.take(), false);
    place.ty = TypeId::VOID;
    *value = call.cast(value.take(), call.scalar());
    match op {
        None | Some(AtomicOp::Store) => {
            *expr = Expr::assign(place.take(), call.padded(value.take()), call.span);
        }
        Some(op @ AtomicOp::Subtract) => {
            let (ty, span) = (value.ty, value.span);
            let complement =
                Expr::new(ExprKind::Unary(UnaryOp::BitNot, value.take().into()), ty, span);
            let one = call.builder.number(1, ty);
            (*op, *value) = (AtomicOp::Add, Expr::binary(BinaryOp::Add, complement, one, ty));
        }
        Some(_) => {}
    }
    *expr = call.builder.after(call.block, expr.take());
    Ok(())
}

fn read(builder: &mut Builder, expr: &mut Expr) -> Result<(), Diagnostic> {
    let ExprKind::Op(op, operands) = &mut expr.kind else { return Ok(()) };
    let Some(mut call) = operands.first().and_then(|it| Call::on(builder, it, expr.span)) else {
        return Ok(());
    };
    let (operands, texture) = (std::mem::take(operands), call.texture);
    let value = match *op {
        Op::Sample(how) => call.sample(how, operands)?,
        Op::TextureLoad => call.load(operands),
        Op::TextureSize => call.size(operands),
        Op::TextureLevels if call.has_levels() => call.op(op.clone(), operands, TypeId::U32),
        Op::TextureSamples if texture.multisampled => call.op(op.clone(), operands, TypeId::U32),
        _ => Expr::uint(1, call.span),
    };
    let value = call.fitted(value, expr.ty);
    *expr = call.builder.after(call.block, value);
    Ok(())
}

/// Asks only for the part of an array's size that is wanted.
fn pick_size(expr: &mut Expr) {
    let ExprKind::Swizzle(base, picks) = &mut expr.kind else { return };
    let whole = match &mut base.kind {
        ExprKind::Convert(inner) => inner,
        _ => base,
    };
    let ExprKind::Construct(parts) = &mut whole.kind else { return };
    let [sides, layers] = &mut parts[..] else { return };
    let is_size = |it: &Expr| matches!(it.kind, ExprKind::Op(Op::TextureSize, _));
    if !is_size(sides) || !is_size(layers) || sides.ty == TypeId::U32 || layers.ty != TypeId::U32 {
        return;
    }
    let part = match picks[..] {
        [0, 1] => sides.take(),
        [2] if !sides.has_effects() => layers.take(),
        [0 | 1] => sides.take().swizzle(picks.clone(), TypeId::U32),
        _ => return,
    };
    *expr = part.convert(expr.ty);
}

impl Call<'_, '_> {
    fn dimensions(&self) -> u8 {
        match self.texture.dimension {
            Dimension::D1 => 1,
            Dimension::D2 => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    fn has_levels(&self) -> bool {
        self.texture.storage.is_none() && !self.texture.multisampled && !self.texture.external
    }

    /// Of the texels that WGSL reads and writes.
    fn scalar(&self) -> Scalar {
        match (self.texture.format, self.builder.program.types.scalar_of(self.texture.texel)) {
            (Some(format), _) => format.scalar(),
            (_, Some(scalar)) if scalar.is_float() => Scalar::F32,
            (_, Some(scalar)) if scalar.is_signed_integer() => Scalar::I32,
            _ => Scalar::U32,
        }
    }

    fn width(&self, ty: TypeId) -> u8 {
        self.builder.program.types.components(ty).unwrap_or(1) as u8
    }

    fn op(&self, op: Op, operands: Vec<Expr>, ty: TypeId) -> Expr {
        Expr::op(op, operands, ty, self.span)
    }

    fn cast(&mut self, value: Expr, scalar: Scalar) -> Expr {
        cast(&mut self.builder.program.types, value, scalar)
    }

    fn construct(&mut self, parts: Vec<Expr>) -> Expr {
        let length = parts.iter().map(|part| self.width(part.ty)).sum();
        let types = &mut self.builder.program.types;
        let ty = types.vector(types.scalar_of(parts[0].ty).unwrap_or(Scalar::F32), length);
        Expr::new(ExprKind::Construct(parts), ty, self.span)
    }

    fn first(&mut self, value: Expr, count: u8) -> Expr {
        if self.width(value.ty) <= count { value } else { self.pick(value, 0..count) }
    }

    fn pick(&mut self, value: Expr, components: Range<u8>) -> Expr {
        let types = &mut self.builder.program.types;
        let scalar = types.scalar_of(value.ty).unwrap_or(Scalar::F32);
        let ty = types.scalar_or_vector(scalar, components.len() as u8);
        match value.kind {
            ExprKind::Swizzle(base, picks) => {
                base.swizzle(components.map(|at| picks[usize::from(at)]).collect(), ty)
            }
            _ => value.swizzle(components.collect(), ty),
        }
    }

    /// Four components, of which a missing alpha is one.
    fn padded(&mut self, value: Expr) -> Expr {
        let (have, ty) = (self.width(value.ty), self.builder.program.types.scalar(self.scalar()));
        if have == 4 {
            return value;
        }
        let rest: Vec<_> = (have..4).map(|at| self.builder.number((at == 3).into(), ty)).collect();
        self.construct([vec![value], rest].concat())
    }

    fn fitted(&mut self, mut value: Expr, ty: TypeId) -> Expr {
        if self.width(value.ty) < self.width(ty) {
            value = self.padded(value);
        }
        self.first(value, self.width(ty)).convert(ty)
    }

    fn integer(&mut self, value: Expr) -> Expr {
        match self.builder.program.types.scalar_of(value.ty) {
            Some(Scalar::I32 | Scalar::U32) => value,
            _ => match value.kind {
                ExprKind::Convert(inner) if matches!(inner.ty, TypeId::I32 | TypeId::U32) => *inner,
                _ => self.cast(value, Scalar::I32),
            },
        }
    }

    fn coordinate(&mut self, whole: Expr, is_float: bool) -> Expr {
        let scalar = match self.builder.program.types.scalar_of(whole.ty) {
            _ if is_float => Scalar::F32,
            Some(Scalar::U32) => Scalar::U32,
            _ => Scalar::I32,
        };
        let (whole, count) = (self.cast(whole, scalar), self.dimensions());
        if !self.texture.arrayed {
            return self.first(whole, count);
        }
        let (coordinates, layer) = match whole.kind {
            ExprKind::Construct(mut parts)
                if parts.len() > 1 && parts.last().is_some_and(|it| self.width(it.ty) == 1) =>
            {
                let layer = parts.remove(parts.len() - 1);
                (if parts.len() == 1 { parts.remove(0) } else { self.construct(parts) }, layer)
            }
            _ => {
                let whole = match &whole.kind {
                    ExprKind::Swizzle(base, _) if matches!(base.kind, ExprKind::Local(_)) => whole,
                    _ => self.builder.save(&mut self.block, "coordinate", whole),
                };
                (self.first(whole.clone(), count), self.pick(whole, count..count + 1))
            }
        };
        let ty = layer.ty;
        let layer = match layer.kind {
            _ if !is_float => layer,
            ExprKind::Literal(Literal::Float(it)) => {
                Expr::int(it.round_ties_even() as i32, self.span)
            }
            ExprKind::Convert(inner) if matches!(inner.ty, TypeId::I32 | TypeId::U32) => *inner,
            _ => self.builder.math(MathFunction::Round, vec![layer]).convert(TypeId::I32),
        };
        self.construct(vec![coordinates, layer.convert(ty)])
    }

    fn texel_type(&mut self, is_gathered: bool) -> TypeId {
        let (scalar, is_one) = (self.scalar(), self.texture.shadow && !is_gathered);
        self.builder.program.types.scalar_or_vector(scalar, if is_one { 1 } else { 4 })
    }

    fn load(&mut self, mut operands: Vec<Expr>) -> Expr {
        operands[1] = self.coordinate(operands[1].take(), false);
        let which = operands.drain(2..).next().unwrap_or(Expr::int(0, self.span));
        if self.has_levels() || self.texture.multisampled {
            operands.push(self.integer(which));
        }
        let ty = self.texel_type(false);
        self.op(Op::TextureLoad, operands, ty)
    }

    fn size(&mut self, mut operands: Vec<Expr>) -> Expr {
        let level = operands.drain(1..).next().filter(|_| self.has_levels());
        let layers = self.op(Op::TextureSize, operands.clone(), TypeId::U32);
        operands.extend(level.map(|level| self.integer(level)));
        let count = if self.texture.dimension == Dimension::Cube { 2 } else { self.dimensions() };
        let ty = self.builder.program.types.scalar_or_vector(Scalar::U32, count);
        let sides = self.op(Op::TextureSize, operands, ty);
        if self.texture.arrayed { self.construct(vec![sides, layers]) } else { sides }
    }

    fn sample(&mut self, mut how: Sample, mut operands: Vec<Expr>) -> Result<Expr, Diagnostic> {
        let offset = operands.pop_if(|_| how.offset).map(|it| self.cast(it, Scalar::I32));
        let mut levels = operands.split_off(operands.len().min(3 + usize::from(how.compare)));
        if how.gather.is_some()
            || self.texture.dimension == Dimension::D1 && how.level != Level::Auto
        {
            (how.level, levels) = (Level::Zero, Vec::new());
        }
        if how.level == Level::Exact && levels.first().is_some_and(is_zero) {
            (how.level, levels) = (Level::Zero, Vec::new());
        }
        if how.compare && !matches!(how.level, Level::Auto | Level::Zero) {
            return Err(lacks("a comparison with a bias, gradients or a level", self.span));
        }
        if self.texture.shadow && matches!(how.level, Level::Bias | Level::Gradient) {
            return Err(lacks("sampling a depth texture with a bias or gradients", self.span));
        }
        let [texture, _, coordinate, reference @ ..] = &mut operands[..] else {
            return Err(lacks("this way of sampling", self.span));
        };
        *coordinate = self.coordinate(coordinate.take(), true);
        reference.iter_mut().for_each(|it| *it = self.cast(it.take(), Scalar::F32));
        how.offset = offset.as_ref().is_some_and(|it| self.dimensions() > 1 && is_near(it));
        let offset = match offset {
            Some(offset) if !how.offset => {
                self.shift(texture, coordinate, offset, how.level)?;
                None
            }
            offset => offset,
        };
        if how.level == Level::Zero && !how.compare && how.gather.is_none() && !how.clamp_to_edge {
            (how.level, levels) = (Level::Exact, vec![Expr::int(0, self.span)]);
        }
        for level in levels {
            let is_depth = self.texture.shadow;
            operands.push(if is_depth {
                self.integer(level)
            } else {
                self.cast(level, Scalar::F32)
            });
        }
        operands.extend(offset);
        let ty = self.texel_type(how.gather.is_some());
        Ok(self.op(Op::Sample(how), operands, ty))
    }

    /// Adds an offset that WGSL's functions do not take to the coordinates.
    fn shift(
        &mut self,
        texture: &Expr,
        mut coordinate: &mut Expr,
        offset: Expr,
        level: Level,
    ) -> Result<(), Diagnostic> {
        if level != Level::Zero && self.dimensions() > 1 {
            return Err(lacks("an offset that is not a constant from -8 to 7", offset.span));
        }
        if self.texture.arrayed {
            let ExprKind::Construct(parts) = &mut coordinate.kind else { return Ok(()) };
            coordinate = &mut parts[0];
        }
        let (ty, sides) =
            (coordinate.ty, self.builder.program.types.with_scalar(coordinate.ty, Scalar::U32));
        let size = self.op(Op::TextureSize, vec![texture.clone()], sides).convert(ty);
        let distance = Expr::binary(BinaryOp::Divide, offset.convert(ty), size, ty);
        *coordinate = Expr::binary(BinaryOp::Add, coordinate.take(), distance, ty);
        Ok(())
    }
}

fn is_zero(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Convert(inner) => is_zero(inner),
        kind => matches!(kind, ExprKind::Literal(Literal::Int(0) | Literal::Float(0.0))),
    }
}

fn is_near(offset: &Expr) -> bool {
    !offset.contains(&|part| match part.kind {
        ExprKind::Literal(Literal::Int(texels)) => !(-8..8).contains(&texels),
        ExprKind::Construct(_) | ExprKind::Convert(_) | ExprKind::Zero => false,
        _ => true,
    })
}

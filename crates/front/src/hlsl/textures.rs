//! The methods and subscripts of textures.

use super::buffers::as_value;
use super::{fit, performing, put, wrong_count};
use crate::check::{Call, Checker};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Level, Op, Sample, Stmt, TextureType, Type, TypeId,
};

pub(super) const METHODS: &str = "
    Load Store GetDimensions Sample SampleLevel SampleBias SampleGrad SampleCmp SampleCmpLevel
    SampleCmpLevelZero Gather GatherRed GatherGreen GatherBlue GatherAlpha GatherCmp GatherCmpRed";

/// How many coordinates it takes, without the layer.
fn dimensions(texture: TextureType) -> u8 {
    match texture.dimension {
        Dimension::D1 => 1,
        Dimension::D2 => 2,
        Dimension::D3 | Dimension::Cube => 3,
    }
}

fn coordinate_type(cx: &mut Checker, texture: TextureType, scalar: Scalar, more: u8) -> TypeId {
    cx.program
        .types
        .scalar_or_vector(scalar, dimensions(texture) + u8::from(texture.arrayed) + more)
}

fn after(before: Block, value: Expr) -> Expr {
    let (ty, span) = (value.ty, value.span);
    Expr::new(ExprKind::Sequence(before, value.into()), ty, span)
}

fn integer_coordinate(cx: &mut Checker, texture: TextureType, index: Expr) -> Expr {
    let is_signed = cx.program.types.scalar_of(index.ty).is_some_and(Scalar::is_signed_integer);
    let ty = coordinate_type(cx, texture, if is_signed { Scalar::I32 } else { Scalar::U32 }, 0);
    cx.coerce(index, ty)
}

pub(super) fn subscript(cx: &mut Checker, base: &Expr, index: &Expr, span: Span) -> Option<Expr> {
    let Type::Texture(texture) = cx.program.types[base.ty] else { return None };
    if texture.dimension == Dimension::Cube {
        return Some(cx.error("a cube texture cannot be indexed; sample it", span));
    }
    let coordinate = integer_coordinate(cx, texture, index.clone()).into();
    Some(Expr::new(
        ExprKind::Texel { texture: base.clone().into(), coordinate },
        texture.texel,
        span,
    ))
}

/// `texture.mips[level][xy]` and `texture.sample[index][xy]`.
pub(super) fn double_subscript(cx: &mut Checker, expr: &ast::Expr) -> Option<Expr> {
    let ast::ExprKind::Index { base, indices: coordinate } = &expr.kind else { return None };
    let ast::ExprKind::Index { base, indices: which } = &base.kind else { return None };
    let ast::ExprKind::Member { base, member } = &base.kind else { return None };
    let ([coordinate], [which], "mips" | "sample") = (&coordinate[..], &which[..], &*member.name)
    else {
        return None;
    };
    let receiver = cx.expression(base);
    let texture = match cx.program.types[receiver.ty] {
        Type::Texture(texture)
            if texture.storage.is_none() && texture.dimension != Dimension::Cube =>
        {
            texture
        }
        Type::Error => return Some(receiver),
        _ => return None,
    };
    if texture.multisampled != (&*member.name == "sample") {
        return None;
    }
    let (which, coordinate) = (cx.expression(which), cx.expression(coordinate));
    let (which, coordinate) =
        (cx.coerce(which, TypeId::I32), integer_coordinate(cx, texture, coordinate));
    Some(Expr::op(Op::TextureLoad, vec![receiver, coordinate, which], texture.texel, expr.span))
}

pub(super) fn method(
    cx: &mut Checker,
    receiver: &Expr,
    texture: TextureType,
    call: &Call,
) -> Option<Expr> {
    let is_sampled = texture.storage.is_none() && !texture.multisampled;
    let result = match &*call.name.name {
        "GetDimensions" => Some(get_dimensions(cx, receiver, texture, call)),
        "Load"
            if texture.dimension != Dimension::Cube && texture.storage != Some(Access::Write) =>
        {
            load(cx, receiver, texture, call)
        }
        "Store" if texture.storage.is_some() => {
            let form = vec![coordinate_type(cx, texture, Scalar::U32, 0), texture.texel];
            fit(cx, call, &[form], TypeId::VOID).and_then(|args| {
                let place = subscript(cx, receiver, &args[0], call.span)?;
                Some(performing(
                    vec![Stmt::expr(Expr::assign(place, args[1].clone(), call.span))],
                    call.span,
                ))
            })
        }
        name @ ("CalculateLevelOfDetail"
        | "CalculateLevelOfDetailUnclamped"
        | "GetSamplePosition"
        | "GatherCmpGreen"
        | "GatherCmpBlue"
        | "GatherCmpAlpha"
        | "GatherRaw") => Some(cx.error(format!("'{name}' is not supported"), call.name.span)),
        name => {
            let how = sampling(name).filter(|_| is_sampled)?;
            if how.gather.is_some() && !matches!(texture.dimension, Dimension::D2 | Dimension::Cube)
            {
                return None;
            }
            sample(cx, receiver, texture, how, call)
        }
    };
    Some(result.unwrap_or_else(|| Expr::error(call.span)))
}

fn sampling(name: &str) -> Option<Sample> {
    let (is_gather, rest) = match name.strip_prefix("Gather") {
        Some(rest) => (true, rest),
        None => (false, name.strip_prefix("Sample")?),
    };
    let (compare, rest) = rest.strip_prefix("Cmp").map_or((false, rest), |rest| (true, rest));
    let (level, gather) = match (is_gather, rest) {
        (false, "") => (Level::Auto, None),
        (false, "Level") => (Level::Exact, None),
        (false, "LevelZero") if compare => (Level::Zero, None),
        (false, "Bias") => (Level::Bias, None),
        (false, "Grad") => (Level::Gradient, None),
        (true, "" | "Red") => (Level::Zero, Some(0)),
        (true, "Green") => (Level::Zero, Some(1)),
        (true, "Blue") => (Level::Zero, Some(2)),
        (true, "Alpha") => (Level::Zero, Some(3)),
        _ => return None,
    };
    Some(Sample { level, compare, gather, ..Sample::default() })
}

fn sample(
    cx: &mut Checker,
    receiver: &Expr,
    texture: TextureType,
    mut how: Sample,
    call: &Call,
) -> Option<Expr> {
    let mut form = Vec::new();
    if !texture.combined {
        form.push(cx.program.types.intern(Type::Sampler { comparison: how.compare }));
    }
    form.push(coordinate_type(cx, texture, Scalar::F32, 0));
    form.extend(how.compare.then_some(TypeId::F32));
    match how.level {
        Level::Exact | Level::Bias => form.push(TypeId::F32),
        Level::Gradient => {
            form.extend([cx.program.types.scalar_or_vector(Scalar::F32, dimensions(texture)); 2])
        }
        Level::Auto | Level::Zero => {}
    }
    let (required, offset) =
        (form.len(), cx.program.types.scalar_or_vector(Scalar::I32, dimensions(texture)));
    let offsets: &[usize] = match (texture.dimension, how.gather) {
        (Dimension::Cube, _) => &[0],
        (_, Some(_)) => &[0, 1, 4],
        (_, None) => &[0, 1],
    };
    let forms: Vec<_> =
        offsets.iter().map(|&count| [form.clone(), vec![offset; count]].concat()).collect();
    if call.args.len() > required + offsets[offsets.len() - 1] {
        return Some(cx.error("a clamp or a status after the offset is not supported", call.span));
    }
    let scalar =
        cx.program.types.scalar_of(texture.texel).filter(|_| !how.compare).unwrap_or(Scalar::F32);
    let result = match how.gather {
        Some(_) => cx.program.types.vector(scalar, 4),
        None if how.compare => TypeId::F32,
        None => texture.texel,
    };
    let mut args = vec![receiver.clone()];
    args.extend(fit(cx, call, &forms, result)?);
    how.offset = call.args.len() > required;
    for offset in args.iter_mut().skip(required + 1) {
        *offset = cx.written_constant(offset).unwrap_or_else(|| offset.clone());
    }
    if call.args.len() <= required + 1 {
        return Some(Expr::op(Op::Sample(how), args, result, call.span));
    }
    // With four offsets, each texel comes from a gather of its own.
    let (offsets, mut before) = (args.split_off(required + 1), Vec::new());
    let args: Vec<_> =
        args.into_iter().map(|argument| cx.body.temporary(argument, &mut before)).collect();
    let single = cx.program.types.scalar(scalar);
    let texels = offsets.into_iter().map(|offset| {
        let args = args.iter().cloned().chain([offset]).collect();
        Expr::op(Op::Sample(how), args, result, call.span).swizzle(vec![3], single)
    });
    Some(after(before, Expr::new(ExprKind::Construct(texels.collect()), result, call.span)))
}

fn load(cx: &mut Checker, receiver: &Expr, texture: TextureType, call: &Call) -> Option<Expr> {
    let (span, has_level) = (call.span, texture.storage.is_none() && !texture.multisampled);
    let plain = coordinate_type(cx, texture, Scalar::I32, 0);
    let mut form = vec![coordinate_type(cx, texture, Scalar::I32, has_level.into())];
    form.extend(texture.multisampled.then_some(TypeId::I32));
    let (mut forms, offset_type) =
        (vec![form.clone()], cx.program.types.scalar_or_vector(Scalar::I32, dimensions(texture)));
    if texture.storage.is_none() {
        forms.push([form, vec![offset_type]].concat());
    }
    let mut args = fit(cx, call, &forms, texture.texel)?.into_iter();
    let (mut coordinate, mut before) = (args.next()?, Vec::new());
    if texture.storage.is_some() {
        return subscript(cx, receiver, &coordinate, span).map(as_value);
    }
    let which = if has_level {
        let (whole, count) = (
            cx.body.temporary(coordinate, &mut before),
            dimensions(texture) + u8::from(texture.arrayed),
        );
        coordinate = whole.clone().swizzle((0..count).collect(), plain);
        whole.swizzle(vec![count], TypeId::I32)
    } else {
        args.next()?
    };
    if let Some(mut offset) = args.next() {
        if texture.arrayed {
            offset = Expr::new(ExprKind::Construct(vec![offset, Expr::int(0, span)]), plain, span);
        }
        coordinate = Expr::binary(BinaryOp::Add, coordinate, offset, plain);
    }
    Some(after(
        before,
        Expr::op(Op::TextureLoad, vec![receiver.clone(), coordinate, which], texture.texel, span),
    ))
}

fn get_dimensions(cx: &mut Checker, receiver: &Expr, texture: TextureType, call: &Call) -> Expr {
    let sizes = if texture.dimension == Dimension::Cube { 2 } else { dimensions(texture) }
        + u8::from(texture.arrayed);
    let (span, count) = (call.span, usize::from(sizes));
    let has_levels = texture.storage.is_none() && !texture.multisampled;
    let (level, places, last) = match &call.args[..] {
        places if texture.multisampled && places.len() == count + 1 => {
            (None, places, Some(Op::TextureSamples))
        }
        places if !texture.multisampled && places.len() == count => (None, places, None),
        [level, places @ ..] if has_levels && places.len() == count + 1 => {
            (Some(level), places, Some(Op::TextureLevels))
        }
        _ if has_levels => {
            return wrong_count(cx, call, &format!("{count} or {} arguments", count + 2));
        }
        _ => {
            return wrong_count(
                cx,
                call,
                &format!("{} arguments", count + usize::from(texture.multisampled)),
            );
        }
    };
    let mut block = Vec::new();
    let receiver = cx.body.temporary(receiver.clone(), &mut block);
    let mut operands = vec![receiver.clone()];
    operands.extend(level.map(|level| cx.coerce(level.clone(), TypeId::U32)));
    let ty = cx.program.types.scalar_or_vector(Scalar::U32, sizes);
    let size = cx.body.temporary(Expr::op(Op::TextureSize, operands, ty, span), &mut block);
    let results = (0..sizes).map(|axis| size.clone().swizzle(vec![axis], TypeId::U32));
    let last = last.map(|op| Expr::op(op, vec![receiver], TypeId::U32, span));
    for (place, result) in places.iter().zip(results.chain(last)) {
        put(cx, place, result, &mut block);
    }
    performing(block, span)
}

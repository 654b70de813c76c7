//! The methods and subscripts of textures.

use super::buffers::as_value;
use super::{fit, performing, wrong_count};
use crate::builtins::{Defining, NOWHERE, split_last};
use crate::check::{Call, Checker};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Level, Op, Sample, Stmt, TextureType, Type, TypeId,
};

pub(super) const METHODS: &str = "
    Load Store GetDimensions Sample SampleLevel SampleBias SampleGrad SampleCmp SampleCmpLevel
    SampleCmpLevelZero Gather GatherRed GatherGreen GatherBlue GatherAlpha GatherCmp GatherCmpRed";

/// How many coordinates it takes, without the layer.
pub(super) fn dimensions(texture: TextureType) -> u8 {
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
    cx.hlsl.samples_with_derivatives |= matches!(how.level, Level::Auto | Level::Bias);
    how.offset = call.args.len() > required;
    for offset in args.iter_mut().skip(required + 1) {
        *offset = cx.written_constant(offset).unwrap_or_else(|| offset.clone());
    }
    if call.args.len() <= required + 1 {
        return Some(Expr::op(Op::Sample(how), args, result, call.span));
    }
    // With four offsets, each texel comes from a gather of its own.
    let (defining, single) =
        (Defining::method(&call.name.name, args, call.span), cx.program.types.scalar(scalar));
    let texels = (1..=4).map(|index| {
        let mut args = defining.operands();
        args.truncate(required + 1);
        args.push(defining.constant(cx, required + index));
        Expr::op(Op::Sample(how), args, result, NOWHERE).swizzle(vec![3], single)
    });
    let texels = ExprKind::Construct(texels.collect());
    Some(defining.giving(Expr::new(texels, result, NOWHERE)))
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
    let args = fit(cx, call, &forms, texture.texel)?;
    let fetch = |texture_value: Expr, coordinate, which, span| {
        Expr::op(Op::TextureLoad, vec![texture_value, coordinate, which], texture.texel, span)
    };
    match &args[..] {
        [coordinate] if texture.storage.is_some() => {
            return subscript(cx, receiver, coordinate, span).map(as_value);
        }
        [whole] if let Some((coordinate, level)) = split_last(cx, whole, plain) => {
            return Some(fetch(receiver.clone(), coordinate, level, span));
        }
        [coordinate, sample] if texture.multisampled => {
            return Some(fetch(receiver.clone(), coordinate.clone(), sample.clone(), span));
        }
        _ => {}
    }
    let defining =
        Defining::method(&call.name.name, [vec![receiver.clone()], args].concat(), call.span);
    let mut operands = defining.operands().into_iter().skip(1);
    let mut coordinate = operands.next()?;
    let which = if has_level {
        let count = dimensions(texture) + u8::from(texture.arrayed);
        let level = coordinate.clone().swizzle(vec![count], TypeId::I32);
        coordinate = coordinate.swizzle((0..count).collect(), plain);
        level
    } else {
        operands.next()?
    };
    if let Some(mut offset) = operands.next() {
        if texture.arrayed {
            let parts = vec![offset, Expr::int(0, NOWHERE)];
            offset = Expr::new(ExprKind::Construct(parts), plain, NOWHERE);
        }
        coordinate = Expr::binary(BinaryOp::Add, coordinate, offset, plain);
    }
    let texel = fetch(defining.operand(0), coordinate, which, NOWHERE);
    Some(defining.giving(texel))
}

fn get_dimensions(cx: &mut Checker, receiver: &Expr, texture: TextureType, call: &Call) -> Expr {
    let sizes = if texture.dimension == Dimension::Cube { 2 } else { dimensions(texture) }
        + u8::from(texture.arrayed);
    let count = usize::from(sizes);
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
    let mut args = vec![receiver.clone()];
    args.extend(level.map(|level| cx.coerce(level.clone(), TypeId::U32)));
    let inputs = args.len();
    let mut defining = Defining::method(&call.name.name, [&args, places].concat(), call.span);
    let ty = cx.program.types.scalar_or_vector(Scalar::U32, sizes);
    let operands = defining.operands()[..inputs].to_vec();
    let size = defining.step(Expr::op(Op::TextureSize, operands, ty, NOWHERE));
    let results = (0..sizes).map(|axis| match sizes {
        1 => size.clone(),
        _ => size.clone().swizzle(vec![axis], TypeId::U32),
    });
    let last = last.map(|op| Expr::op(op, vec![defining.operand(0)], TypeId::U32, NOWHERE));
    defining.storing(cx, results.chain(last).collect())
}

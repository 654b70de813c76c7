//! The functions that sample, fetch from and measure textures.

use super::{images, require};
use crate::builtins::{Defining, How, NOWHERE, Overload, Row, split_last};
use crate::check::{Call, Checker};
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Scalar, Span, Stage};
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Level, Mode, Op, Sample, TextureType, Type, TypeId,
};

pub const ROWS: &[Row] = &[
    Row(
        "texture textureOffset textureLod textureLodOffset textureGrad textureGradOffset \
         textureProj textureProjOffset textureProjLod textureProjLodOffset textureProjGrad \
         textureProjGradOffset",
        "",
        How::Custom(sample_overloads, sample),
    ),
    Row(
        "textureGather textureGatherOffset textureGatherOffsets",
        "",
        How::Custom(gather_overloads, gather),
    ),
    Row("texelFetch texelFetchOffset", "", How::Custom(fetch_overloads, fetch)),
    Row("textureSize textureQueryLevels textureSamples", "", How::Custom(query_overloads, query)),
    Row("textureQueryLod", "", How::Unsupported("it has no portable translation")),
];

/// How many numbers place a point in one layer.
pub fn axes(texture: TextureType) -> u8 {
    match texture.dimension {
        Dimension::D1 => 1,
        Dimension::D2 => 2,
        Dimension::D3 | Dimension::Cube => 3,
    }
}

fn coordinates(texture: TextureType) -> u8 {
    axes(texture) + u8::from(texture.arrayed)
}

/// How many numbers a size has.
pub fn extents(texture: TextureType) -> u8 {
    coordinates(texture) - u8::from(texture.dimension == Dimension::Cube)
}

/// The type of the first argument if `accepts` likes it, and otherwise a `sampler2D`, whose
/// overloads are then shown as the candidates.
fn first_texture(
    cx: &mut Checker,
    call: &Call,
    accepts: &dyn Fn(TextureType) -> bool,
) -> (TypeId, TextureType) {
    let texture = match call.args.first().map(|arg| cx.program.types[arg.ty]) {
        Some(Type::Texture(it)) if it.storage.is_none() && !it.subpass && accepts(it) => it,
        _ => {
            let texel = cx.program.types.vector(Scalar::F32, 4);
            TextureType { combined: true, ..TextureType::new(Dimension::D2, texel) }
        }
    };
    (cx.program.types.intern(Type::Texture(texture)), texture)
}

pub fn overload(params: &[TypeId], result: TypeId) -> Overload {
    (params.iter().map(|&ty| (ty, Mode::In)).collect(), result)
}

fn sample_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let has = |part| call.name.name.contains(part);
    let (ty, texture) = first_texture(cx, call, &|texture| {
        let is_cube = texture.dimension == Dimension::Cube;
        texture.combined
            && !texture.multisampled
            && !(has("Proj") && (is_cube || texture.arrayed))
            && !(has("Offset") && is_cube)
    });
    let packed =
        if texture.shadow { coordinates(texture).max(2) + 1 } else { coordinates(texture) };
    let lengths = match (has("Proj"), texture.shadow) {
        (true, true) => vec![4],
        (true, false) => vec![packed + 1, 4],
        (false, _) => vec![packed.min(4)],
    };
    let types = &mut cx.program.types;
    let result = if texture.shadow { TypeId::F32 } else { texture.texel };
    let mut overloads = Vec::new();
    for length in lengths {
        let mut params = vec![ty, types.scalar_or_vector(Scalar::F32, length)];
        params.extend((packed > 4).then_some(TypeId::F32));
        params.extend(has("Lod").then_some(TypeId::F32));
        if has("Grad") {
            params.extend([types.scalar_or_vector(Scalar::F32, axes(texture)); 2]);
        }
        params.extend(has("Offset").then(|| types.scalar_or_vector(Scalar::I32, axes(texture))));
        overloads.push(overload(&params, result));
        if !has("Lod") && !has("Grad") {
            overloads.push(overload(&[params, vec![TypeId::F32]].concat(), result));
        }
    }
    overloads
}

fn sample(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let (has, span) = (|part| call.name.name.contains(part), call.span);
    let Type::Texture(texture) = cx.program.types[call.args[0].ty] else {
        return Expr::error(span);
    };
    let (mut args, count, offset) = (call.args, coordinates(texture), has("Offset"));
    let is_packed = has("Proj") || texture.shadow && count < 4;
    let unbiased = 2 + usize::from(texture.shadow && !is_packed) + usize::from(offset);
    let level = match () {
        () if has("Lod") => Level::Exact,
        () if has("Grad") => Level::Gradient,
        () if args.len() > unbiased => Level::Bias,
        () => Level::Auto,
    };
    if level == Level::Bias && cx.glsl.stage.stage == Stage::Vertex {
        return cx.error("a vertex shader cannot sample with a bias", args[unbiased].span);
    }
    let has_quads = cx.glsl.stage.modes.iter().any(|it| it.starts_with("DerivativeGroup"));
    if has_quads && matches!(level, Level::Auto | Level::Bias) {
        return cx
            .error("a compute shader cannot sample by its derivatives; use `textureGrad`", span);
    }
    let offset_at = args.len() - 1 - usize::from(level == Level::Bias);
    if offset {
        let given = &mut args[offset_at];
        match cx.written_constant(given) {
            Some(constant) => *given = constant,
            None if is_specialized(cx, given) => {}
            None => return cx.error("a texel offset must be a constant", given.span),
        }
    }
    let op = Op::Sample(Sample { level, compare: texture.shadow, offset, ..Sample::default() });
    let sample = |mut args: Vec<Expr>, span| {
        if offset && level == Level::Bias {
            let last = args.len() - 1;
            args.swap(last - 1, last);
        }
        Expr::op(op, args, result, span)
    };
    let plain = cx.program.types.scalar_or_vector(Scalar::F32, count);
    if !is_packed {
        return sample(args, span);
    }
    if let Some((point, reference)) = split_last(cx, &args[1], plain).filter(|_| !has("Proj")) {
        args.splice(1..2, [point, reference]);
        return sample(args, span);
    }
    // The coordinate is taken apart: the reference follows it, and the divisor comes last.
    let defining = Defining::function(&call.name.name, args, span);
    let mut operands = defining.operands();
    if offset {
        operands[offset_at] = defining.constant(cx, offset_at);
    }
    let packed = defining.operand(1);
    let last = cx.program.types.components(packed.ty).unwrap_or(1) as u8 - 1;
    let part = |components: Vec<u8>, ty| {
        let part = packed.clone().swizzle(components, ty);
        let divisor = packed.clone().swizzle(vec![last], TypeId::F32);
        if has("Proj") { Expr::binary(BinaryOp::Divide, part, divisor, ty) } else { part }
    };
    operands[1] = part((0..count).collect(), plain);
    if texture.shadow {
        operands.insert(2, part(vec![count.max(2)], TypeId::F32));
    }
    defining.giving(sample(operands, NOWHERE))
}

/// Whether this depends on nothing but constants, specialisation constants among them.
fn is_specialized(cx: &Checker, value: &Expr) -> bool {
    use shaderlens_tree::Storage::{Constant, Override};
    let mut holds = match value.kind {
        ExprKind::Global(id) => matches!(cx.program[id].storage, Constant | Override { .. }),
        ExprKind::Op(Op::Defined(_), _) => true,
        ExprKind::Local(_) | ExprKind::Call(..) | ExprKind::Op(..) => false,
        _ => true,
    };
    value.for_each_operand(&mut |operand| holds = holds && is_specialized(cx, operand));
    holds
}

fn gather_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let name = &call.name.name;
    let (ty, texture) = first_texture(cx, call, &|texture| {
        let is_cube = texture.dimension == Dimension::Cube && !name.contains("Offset");
        texture.combined && !texture.multisampled && (texture.dimension == Dimension::D2 || is_cube)
    });
    let types = &mut cx.program.types;
    let mut params = vec![ty, types.vector(Scalar::F32, coordinates(texture))];
    params.extend(texture.shadow.then_some(TypeId::F32));
    let offset = types.vector(Scalar::I32, 2);
    params.extend(name.ends_with("Offset").then_some(offset));
    params.extend(
        name.ends_with("Offsets").then(|| types.array(offset, shaderlens_tree::Length::Fixed(4))),
    );
    let mut overloads = vec![overload(&params, texture.texel)];
    if !texture.shadow {
        overloads.push(overload(&[params, vec![TypeId::I32]].concat(), texture.texel));
    }
    overloads
}

fn gather(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let Call { name, mut args, span, .. } = call;
    let Type::Texture(texture) = cx.program.types[args[0].ty] else { return Expr::error(span) };
    let mut component = 0;
    let chosen = args.pop_if(|last| last.ty == TypeId::I32);
    if let Some(chosen) = &chosen {
        match cx.literal(chosen) {
            Some(shaderlens_tree::Literal::Int(index @ 0..=3)) => component = index as u8,
            _ => return cx.error("the component must be a constant from 0 to 3", chosen.span),
        }
    }
    let offset = name.name.contains("Offset");
    let op = Op::Sample(Sample {
        level: Level::Zero,
        compare: texture.shadow,
        gather: Some(component),
        offset,
        clamp_to_edge: false,
    });
    let last = args.len() - 1;
    if offset && let Some(constant) = cx.written_constant(&args[last]) {
        args[last] = constant;
    } else if name.name.ends_with("Offsets") {
        return cx.error("the texel offsets must be constants", args[last].span);
    }
    if !name.name.ends_with("Offsets") {
        return Expr::op(op, args, result, span);
    }
    // Each offset contributes the texel at its own origin, which a gather gives last.
    args.extend(chosen);
    let defining = Defining::function(&name.name, args, span);
    let offsets = defining.constant(cx, last);
    let offset_type = cx.program.types.vector(Scalar::I32, 2);
    let scalar = cx.program.types.element(result).unwrap_or(TypeId::ERROR);
    let texels = (0..4).map(|index| {
        let offset = offsets.clone().index(Expr::int(index, NOWHERE), offset_type);
        let args =
            [&defining.operands()[..last], &[cx.constant(&offset).unwrap_or(offset)]].concat();
        Expr::op(op.clone(), args, result, NOWHERE).swizzle(vec![3], scalar)
    });
    let texels = ExprKind::Construct(texels.collect());
    defining.giving(Expr::new(texels, result, NOWHERE))
}

fn fetch_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let has_offset = call.name.name.ends_with("Offset");
    if let Some(buffer) = images::first_buffer(cx, call).filter(|_| !has_offset) {
        return vec![overload(&[call.args[0].ty, TypeId::I32], buffer.texel)];
    }
    let (ty, texture) = first_texture(cx, call, &|texture| {
        texture.dimension != Dimension::Cube
            && !texture.shadow
            && !(has_offset && texture.multisampled)
    });
    let types = &mut cx.program.types;
    let mut params =
        vec![ty, types.scalar_or_vector(Scalar::I32, coordinates(texture)), TypeId::I32];
    params.extend(has_offset.then(|| types.scalar_or_vector(Scalar::I32, axes(texture))));
    vec![overload(&params, texture.texel)]
}

fn fetch(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let Type::Texture(texture) = cx.program.types[call.args[0].ty] else {
        return images::load(cx, call, result);
    };
    require_sampler(cx, texture, &call);
    if !call.name.name.ends_with("Offset") {
        return Expr::op(Op::TextureLoad, call.args, result, call.span);
    }
    let defining = Defining::function(&call.name.name, call.args, call.span);
    let [texture_value, coordinate, level, mut offset] =
        [0, 1, 2, 3].map(|at| defining.operand(at));
    let ty = coordinate.ty;
    if texture.arrayed {
        offset = Expr::new(ExprKind::Construct(vec![offset, Expr::int(0, NOWHERE)]), ty, NOWHERE);
    }
    let args = vec![texture_value, Expr::binary(BinaryOp::Add, coordinate, offset, ty), level];
    defining.giving(Expr::op(Op::TextureLoad, args, result, NOWHERE))
}

fn query_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let name = &*call.name.name;
    if name == "textureSize" && images::first_buffer(cx, call).is_some() {
        return vec![overload(&[call.args[0].ty], TypeId::I32)];
    }
    let (ty, texture) = first_texture(cx, call, &|texture| {
        name == "textureSize" || texture.multisampled == (name == "textureSamples")
    });
    let size = cx.program.types.scalar_or_vector(Scalar::I32, extents(texture));
    match (name, texture.multisampled) {
        ("textureSize", false) => vec![overload(&[ty, TypeId::I32], size)],
        ("textureSize", true) => vec![overload(&[ty], size)],
        ("textureSamples", false) => Vec::new(),
        _ => vec![overload(&[ty], TypeId::I32)],
    }
}

fn query(cx: &mut Checker, call: Call, result: TypeId) -> Expr {
    let Type::Texture(texture) = cx.program.types[call.args[0].ty] else {
        return images::size(cx, call, result);
    };
    require_sampler(cx, texture, &call);
    let op = match &*call.name.name {
        "textureSize" => Op::TextureSize,
        "textureSamples" => Op::TextureSamples,
        _ => Op::TextureLevels,
    };
    Expr::op(op, call.args, result, call.span)
}

fn require_sampler(cx: &mut Checker, texture: TextureType, call: &Call) {
    if !texture.combined {
        let what = format!("{}({})", call.name.name, cx.type_name(call.args[0].ty));
        require(cx, "GL_EXT_samplerless_texture_functions", &what, call.span);
    }
}

/// `sampler2D(texture, sampler)`
pub fn combine(cx: &mut Checker, ty: TypeId, args: &[Expr], span: Span) -> Expr {
    let types = &cx.program.types;
    let given: Vec<Type> = args.iter().map(|arg| types[arg.ty]).collect();
    let message = match (types[ty], &given[..]) {
        (Type::Texture(wanted), [Type::Texture(texture), Type::Sampler { .. }])
            if wanted.combined
                && *texture == (TextureType { combined: false, shadow: false, ..wanted }) =>
        {
            return Expr::new(ExprKind::Construct(args.to_vec()), ty, span);
        }
        (Type::Buffer(_), [_, Type::Sampler { .. }]) if args[0].ty == ty => return args[0].clone(),
        (Type::Texture(wanted), _) if wanted.combined => {
            format!("`{}` is made from a texture of the same kind and a sampler", cx.type_name(ty))
        }
        (Type::Texture(_), [Type::Texture(_), _, ..]) => {
            format!("`{}` is a type in this GLSL; sample with `texture`", cx.type_name(ty))
        }
        _ => format!("a `{}` cannot be constructed", cx.type_name(ty)),
    };
    cx.error(message, span)
}

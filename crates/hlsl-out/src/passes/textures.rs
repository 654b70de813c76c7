//! Samples, loads and sizes as the methods of textures and buffers.

use super::intrinsics::{
    NOWHERE, Operation, call, construct, intrinsic, replace_operations, returning,
};
use rustc_hash::FxHashSet;
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Diagnostic, Language, Scalar, Stage};
use shaderlens_raise::{Builder, Helpers, flow};
use shaderlens_tree::{
    BinaryOp, Block, BufferKind, EntryPoint, Expr, ExprKind, Length, Level, Mode, Normalized, Op,
    Program, Qualifiers, Sample, Stmt, TextureType, Type, TypeId,
};

/// By name, resource and what else tells its type apart, and the count of arguments.
type Queries = Helpers<(&'static str, Type, [bool; 3], usize)>;

pub fn call_methods(program: &mut Program) -> Result<(), Diagnostic> {
    let (language, queries) = (program.language, &mut Queries::default());
    let derives = |entry: &EntryPoint| has_derivatives(language, entry);
    let is_implicit = |expr: &Expr| {
        matches!(
            expr.kind,
            ExprKind::Op(Op::Sample(Sample { level: Level::Auto | Level::Bias, .. }), _)
        )
    };
    let users = flow::split_by_stage(program, &is_implicit, &|a, b| derives(a) == derives(b))?;
    let at_level_zero = users.into_iter().filter(|it| !derives(&program.entry_points[it.1]));
    let at_level_zero: FxHashSet<_> = at_level_zero.map(|it| it.0).collect();
    replace_operations(program, &mut |builder, mut it| {
        let texture = match it.arguments.first().map(|it| builder.program.types[it.ty]) {
            Some(Type::Texture(texture)) => Some(texture),
            _ => None,
        };
        match (&it.op, texture) {
            (&Op::Sample(how), Some(texture)) => {
                let has_derivatives = !at_level_zero.contains(&builder.function);
                sample(builder, texture, how, has_derivatives, it)
            }
            (Op::TextureLoad, Some(texture)) => load(builder, texture, it),
            (Op::TextureSize | Op::TextureLevels | Op::TextureSamples, Some(texture)) => {
                measure(builder, queries, texture, it)
            }
            (Op::ArrayLength, _) => length(builder, queries, it),
            (Op::NonUniform, _) if matches!(it.ty, TypeId::I32 | TypeId::U32) => {
                let ty = it.ty;
                it.named("NonUniformResourceIndex", ty)
            }
            (Op::NonUniform, _) => it.arguments.remove(0),
            _ => it.unchanged(),
        }
    });
    Ok(())
}

/// A compute shader has them where its threads make quads.
fn has_derivatives(language: Language, entry: &EntryPoint) -> bool {
    let has_quads = match entry.workgroup_size {
        [x, 1, 1] => x % 4 == 0,
        [x, y, _] => x % 2 == 0 && y % 2 == 0,
    };
    entry.stage == Stage::Fragment
        || entry.stage == Stage::Compute && language == Language::Hlsl && has_quads
}

fn sample(
    builder: &mut Builder,
    texture: TextureType,
    how: Sample,
    has_derivatives: bool,
    mut it: Operation,
) -> Expr {
    let at = 3 + usize::from(how.compare);
    let level = match how.level {
        Level::Auto if !has_derivatives => Level::Zero,
        Level::Bias if !has_derivatives => Level::Exact,
        Level::Exact if how.compare && is_zero(&it.arguments[at]) => {
            it.arguments.remove(at);
            Level::Zero
        }
        level => level,
    };
    let suffix = match level {
        _ if how.gather.is_some() => {
            ["", "Green", "Blue", "Alpha"][usize::from(how.gather.unwrap_or(0) % 4)]
        }
        Level::Auto => "",
        Level::Zero if how.compare => "LevelZero",
        Level::Zero => {
            it.arguments.insert(at, builder.number(0, TypeId::F32));
            "Level"
        }
        Level::Exact => {
            it.arguments[at] = it.arguments[at].take().convert(TypeId::F32);
            "Level"
        }
        Level::Bias => "Bias",
        Level::Gradient => "Grad",
    };
    let types = &mut builder.program.types;
    let scalar = types.scalar_of(texture.texel).filter(|_| !how.compare).unwrap_or(Scalar::F32);
    let (verb, ty) = match how.gather {
        Some(_) => ("Gather", types.vector(scalar, 4)),
        None => ("Sample", if how.compare { TypeId::F32 } else { texture.texel }),
    };
    it.named(&format!(".{verb}{}{suffix}", if how.compare { "Cmp" } else { "" }), ty)
}

fn is_zero(level: &Expr) -> bool {
    use shaderlens_tree::Literal::{Float, Int};
    matches!(level.kind, ExprKind::Zero | ExprKind::Literal(Int(0) | Float(0.0)))
}

fn load(builder: &mut Builder, texture: TextureType, mut it: Operation) -> Expr {
    let which = it.arguments.get_mut(2).map(Expr::take);
    let (resource, coordinate) = (it.arguments[0].take(), it.arguments[1].take());
    if texture.storage.is_some() {
        let kind = ExprKind::Texel { texture: resource.into(), coordinate: coordinate.into() };
        return Expr::new(kind, texture.texel, it.span);
    }
    let which = which.unwrap_or(Expr::int(0, NOWHERE));
    let count = builder.program.types.components(coordinate.ty).unwrap_or(1) as u8;
    let parts = match coordinate.kind {
        ExprKind::Construct(parts) if !texture.multisampled => parts,
        _ => vec![coordinate],
    };
    let parts = parts.into_iter().chain([which]).map(|it| builder.convert(it, Scalar::I32));
    let mut arguments: Vec<_> = parts.collect();
    if !texture.multisampled {
        let ty = builder.program.types.vector(Scalar::I32, count + 1);
        arguments = vec![construct(arguments, ty, NOWHERE)];
    }
    arguments.insert(0, resource);
    intrinsic(".Load", arguments, texture.texel, it.span)
}

/// Calls a helper around `GetDimensions`, which gives its results through `out` parameters.
fn query(
    builder: &mut Builder,
    queries: &mut Queries,
    name: &'static str,
    result: TypeId,
    mut it: Operation,
    body: &mut dyn FnMut(&mut Builder, Vec<Expr>) -> Block,
) -> Expr {
    let resource = &it.arguments[0];
    let qualifiers = match resource.root().kind {
        ExprKind::Global(id) => {
            let (global, mut qualifiers) = (&builder.program[id], builder.program[id].qualifiers);
            qualifiers.memory.coherent = global.coherent || global.volatile;
            qualifiers
        }
        ExprKind::Local(id) => builder.program[builder.function][id].qualifiers,
        _ => Qualifiers::default(),
    };
    let is = |kind| qualifiers.normalized == Some(kind);
    let marks = [is(Normalized::Unsigned), is(Normalized::Signed), qualifiers.memory.coherent];
    let own = if name.starts_with("texture") { "image" } else { "data" };
    let parameters = [(own, resource.ty, Mode::In), ("level", TypeId::U32, Mode::In)];
    let parameters = &parameters[..it.arguments.len()];
    // HLSL's type says neither the format nor the access.
    let kind = match builder.program.types[resource.ty] {
        Type::Texture(texture) => {
            let storage = texture.storage.map(|_| Access::ReadWrite);
            Type::Texture(TextureType { storage, format: None, atomic: false, ..texture })
        }
        other => other,
    };
    let function = queries.get((name, kind, marks, parameters.len()), |_| {
        let function = builder.helper(name, parameters, result, body);
        builder.program[function].locals[0].qualifiers =
            Qualifiers { constant: false, ..qualifiers };
        function
    });
    if let Some(level) = it.arguments.get_mut(1) {
        *level = level.take().convert(TypeId::U32);
    }
    builder.call(function, it.arguments, it.span)
}

fn get_dimensions(arguments: Vec<Expr>, inputs: usize) -> Stmt {
    Stmt::expr(call(".GetDimensions", arguments, inputs, TypeId::VOID, NOWHERE))
}

fn components(builder: &mut Builder, place: &Expr) -> Vec<Expr> {
    match builder.program.types[place.ty] {
        Type::Vector(_, length) => {
            (0..length).map(|axis| builder.part(place.clone(), axis.into())).collect()
        }
        _ => vec![place.clone()],
    }
}

fn measure(
    builder: &mut Builder,
    queries: &mut Queries,
    texture: TextureType,
    mut it: Operation,
) -> Expr {
    let has_levels = texture.storage.is_none() && !texture.multisampled;
    let sides = match texture.dimension {
        Dimension::D1 => 1,
        Dimension::D2 | Dimension::Cube => 2,
        Dimension::D3 => 3,
    };
    let size_type =
        builder.program.types.scalar_or_vector(Scalar::U32, sides + u8::from(texture.arrayed));
    let (name, count, result) = match it.op {
        Op::TextureSize if texture.multisampled => ("texture_size", "samples", size_type),
        Op::TextureSize => ("texture_size", "levels", size_type),
        Op::TextureLevels => ("texture_levels", "levels", TypeId::U32),
        _ => ("texture_samples", "samples", TypeId::U32),
    };
    if !has_levels && name == "texture_levels" {
        return Expr::uint(1, it.span);
    }
    if !has_levels || it.arguments.get(1).is_some_and(is_zero) {
        it.arguments.truncate(1);
    }
    // A storage cube is an array of its faces.
    let has_faces = texture.dimension == Dimension::Cube && texture.storage.is_some();
    query(builder, queries, name, result, it, &mut |builder, mut arguments| {
        let (mut body, is_size) = (Vec::new(), name == "texture_size");
        let size = builder.declare(&mut body, "size", size_type, None);
        if has_levels && !is_size {
            arguments.push(Expr::uint(0, NOWHERE));
        }
        let inputs = arguments.len();
        arguments.extend(components(builder, &size));
        let has_count = inputs > 1 || texture.multisampled || has_faces && !texture.arrayed;
        let count = if has_faces { "faces" } else { count };
        let count = has_count.then(|| builder.declare(&mut body, count, TypeId::U32, None));
        arguments.extend(count.clone());
        body.push(get_dimensions(arguments, inputs));
        if has_faces && texture.arrayed {
            let layers = builder.part(size.clone(), 2);
            let cubes = builder.binary(BinaryOp::Divide, layers.clone(), Expr::uint(6, NOWHERE));
            body.push(Stmt::expr(Expr::assign(layers, cubes, NOWHERE)));
        }
        body.push(returning(count.filter(|_| !is_size).unwrap_or(size)));
        body
    })
}

fn length(builder: &mut Builder, queries: &mut Queries, mut it: Operation) -> Expr {
    let types = &builder.program.types;
    if let Type::Array(_, Length::Fixed(length)) = types[it.arguments[0].ty] {
        return Expr::uint(length, it.span);
    }
    let ExprKind::Contents(buffer) = &mut it.arguments[0].kind else { return it.unchanged() };
    let Type::Buffer(shaderlens_tree::BufferType { kind, .. }) = types[buffer.ty] else {
        return it.unchanged();
    };
    it.arguments[0] = buffer.take();
    let name = if kind == BufferKind::ByteAddress { "word_count" } else { "element_count" };
    query(builder, queries, name, TypeId::U32, it, &mut |builder, mut arguments| {
        // A structured buffer gives its stride too.
        let has_stride = !matches!(kind, BufferKind::Typed | BufferKind::ByteAddress);
        let ty = builder.program.types.scalar_or_vector(Scalar::U32, 1 + u8::from(has_stride));
        let mut body = Vec::new();
        let size = builder.declare(&mut body, "size", ty, None);
        arguments.extend(components(builder, &size));
        let mut count = arguments[1].clone();
        if kind == BufferKind::ByteAddress {
            count = builder.binary(BinaryOp::Divide, count, Expr::uint(4, NOWHERE));
        }
        body.extend([get_dimensions(arguments, 1), returning(count)]);
        body
    })
}

//! How the resources of WGSL, GLSL and Slang are passed, indexed and typed in HLSL.

use super::Remarks;
use super::intrinsics::{NOWHERE, construct, innermost, rewrite, scalar_of};
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_raise::{Builder, Reach, boundary};
use shaderlens_tree::{
    BufferKind, Expr, ExprKind, GlobalId, Normalized, Op, Program, Storage, TextureType, Type,
    TypeId, visit_exprs,
};

/// Leaves as parameters only the resources whose types no later pass changes.
pub fn resolve(program: &mut Program) -> Result<(), Diagnostic> {
    let varies = take_marks(program);
    boundary::resolve_resources(program, &|program, resource| match program.types[resource.ty] {
        Type::Texture(texture) => !texture.combined && texture.storage.is_none(),
        Type::Buffer(buffer) => {
            program.language == Language::Slang
                && buffer.kind != BufferKind::ByteAddress
                && super::buffers::stays_as_declared(program, buffer)
        }
        Type::Sampler { .. } => true,
        _ => false,
    })?;
    if varies {
        mark_indices(program);
    }
    Ok(())
}

/// Whether an index into resources may differ between threads. WGSL has no mark for that, and GLSL's
/// may stand anywhere, while HLSL wants it on the very index.
fn take_marks(program: &mut Program) -> bool {
    let locals = program.functions.iter().flat_map(|it| &it.locals).map(|it| it.qualifiers);
    let mut declared = locals.chain(program.globals.iter().map(|it| it.qualifiers));
    let mut varies = program.language == Language::Wgsl || declared.any(|it| it.non_uniform);
    rewrite(program, &mut |_, expr| {
        if let ExprKind::Op(Op::NonUniform, arguments) = &mut expr.kind {
            *expr = arguments.remove(0);
            varies = true;
        }
    });
    varies
}

fn mark_indices(program: &mut Program) {
    rewrite(program, &mut |builder, expr| {
        if let ExprKind::Index(_, index) = &mut expr.kind
            && builder.program.types.is_resource(innermost(builder.program, expr.ty))
            && !matches!(index.kind, ExprKind::Literal(_))
        {
            let (ty, span) = (index.ty, index.span);
            **index = Expr::op(Op::NonUniform, vec![index.take()], ty, span);
        }
    });
}

/// Gives globals other resource types. `adapt` sees every expression, after its operands have theirs.
pub fn retype(
    program: &mut Program,
    types: &FxHashMap<GlobalId, TypeId>,
    adapt: &mut dyn FnMut(&mut Builder, &mut Expr),
) {
    fn with_element(program: &mut Program, ty: TypeId, resource: TypeId) -> TypeId {
        let Type::Array(element, length) = program.types[ty] else { return resource };
        let element = with_element(program, element, resource);
        program.types.array(element, length)
    }
    if types.is_empty() {
        return;
    }
    for (&id, &resource) in types {
        program[id].ty = with_element(program, program[id].ty, resource);
    }
    rewrite(program, &mut |builder, expr| {
        if matches!(expr.kind, ExprKind::Global(_) | ExprKind::Index(..))
            && let ExprKind::Global(id) = expr.root().kind
            && let Some(&resource) = types.get(&id)
        {
            expr.ty = with_element(builder.program, expr.ty, resource);
        }
        adapt(builder, expr);
    });
}

/// A format that is normalised shows in the texel's type, and a texture with atomics has one channel.
pub fn adapt_textures(program: &mut Program, remarks: &mut Remarks) {
    let (reach, mut retyped) = (Reach::of(program), FxHashMap::default());
    for &id in reach
        .globals
        .iter()
        .filter(|&&id| program[id].storage == Storage::Uniform)
        .collect::<Vec<_>>()
    {
        let Type::Texture(texture) = program.types[innermost(program, program[id].ty)] else {
            continue;
        };
        let global = &mut program[id];
        let format = texture.format.or(global.format).filter(|_| texture.storage.is_some());
        let name = format.map_or("", |it| it.name());
        let kinds = [("unorm", Normalized::Unsigned), ("snorm", Normalized::Signed)];
        let normalized = kinds.into_iter().find(|it| name.ends_with(it.0)).map(|it| it.1);
        global.qualifiers.normalized = global.qualifiers.normalized.or(normalized);
        if texture.external {
            remarks
                .change(format!("bind the external texture `{}` as one RGBA texture", global.name));
        }
        if texture.subpass {
            remarks.change(format!("bind the subpass input `{}` as a texture", global.name));
        }
    }
    let mut atomic = Vec::new();
    for &id in &reach.functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            if let ExprKind::Op(Op::Atomic(_), arguments) = &expr.kind
                && let ExprKind::Texel { texture, .. } = &arguments[0].root().kind
                && let (ExprKind::Global(id), Type::Texture(ty)) =
                    (&texture.root().kind, program.types[texture.ty])
            {
                atomic.push((*id, ty, scalar_of(program, &arguments[0])));
            }
        });
    }
    for (id, texture, scalar) in atomic {
        let texel = program.types.scalar(scalar);
        retyped.insert(id, program.types.intern(Type::Texture(TextureType { texel, ..texture })));
    }
    retype(program, &retyped, &mut |builder, expr| one_channel(builder, expr, &retyped));
}

/// Reads of such a texture give `(x, 0, 0, 1)`, and stores take the first channel.
fn one_channel(builder: &mut Builder, expr: &mut Expr, retyped: &FxHashMap<GlobalId, TypeId>) {
    let is_retyped = |texture: &Expr| matches!(texture.root().kind, ExprKind::Global(id) if retyped.contains_key(&id));
    let is_widened = |value: &Expr| match &value.kind {
        ExprKind::Construct(parts) => matches!(
            parts.first().map(|it| &it.kind),
            Some(ExprKind::Texel { texture, .. }) if is_retyped(texture)
        ),
        _ => false,
    };
    let first = |value: &mut Expr| match &mut value.kind {
        ExprKind::Construct(parts) => parts[0].take(),
        _ => value.take(),
    };
    let (ty, span) = (expr.ty, expr.span);
    let is_vector = matches!(builder.program.types[ty], Type::Vector(_, 4));
    match &mut expr.kind {
        ExprKind::Op(Op::TextureLoad, arguments) if is_retyped(&arguments[0]) => {
            let (texture, coordinate) = (arguments[0].take().into(), arguments[1].take().into());
            expr.kind = ExprKind::Texel { texture, coordinate };
            one_channel(builder, expr, retyped);
        }
        ExprKind::Texel { texture, .. } if is_vector && is_retyped(texture) => {
            expr.ty = builder.program.types.element(ty).unwrap_or(ty);
            let rest = [0, 0, 1].map(|it| builder.number(it, expr.ty));
            *expr = construct([expr.take()].into_iter().chain(rest).collect(), ty, NOWHERE);
        }
        ExprKind::Swizzle(base, picks) if picks[..] == [0] && is_widened(base) => {
            *expr = first(base)
        }
        ExprKind::Assign { place, value, .. } if is_widened(place) => {
            *expr = Expr::assign(first(place), builder.part(value.take(), 0), span);
        }
        _ => {}
    }
}

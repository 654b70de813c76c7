//! What the passes and the printer ask about types and resources.

pub use shaderlens_interface::resources::innermost;

use shaderlens_model::Scalar;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{
    BufferKind, Expr, ExprKind, GlobalId, Op, Program, Storage, StructId, Type, TypeId, Types,
};

/// The same arrays around another type.
pub fn with_innermost(types: &mut Types, ty: TypeId, inner: TypeId) -> TypeId {
    let Type::Array(element, length) = types[ty] else { return inner };
    let element = with_innermost(types, element, inner);
    types.array(element, length)
}

/// The global that a resource is, or is an element of.
pub fn resource_global(resource: &Expr) -> Option<GlobalId> {
    match &resource.kind {
        ExprKind::Global(id) => Some(*id),
        ExprKind::Index(inner, _) | ExprKind::Convert(inner) => resource_global(inner),
        ExprKind::Op(Op::NonUniform, list) => resource_global(list.first()?),
        _ => None,
    }
}

/// The members of a global that is declared as a block.
pub fn block_struct(program: &Program, id: GlobalId) -> Option<StructId> {
    let (global, types) = (&program[id], &program.types);
    let is_stage_block = matches!(global.storage, Storage::Input | Storage::Output)
        && (global.anonymous || global.block_name.is_some());
    let ty = match types[innermost(types, global.ty)] {
        Type::Buffer(buffer) => types[buffer.contents],
        ty if is_stage_block => ty,
        _ => return None,
    };
    if let Type::Struct(id) = ty { Some(id) } else { None }
}

/// Whether it is read by `imageLoad`.
pub fn is_image(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Texture(texture) => texture.storage.is_some(),
        Type::Buffer(buffer) => buffer.kind == BufferKind::Typed && buffer.access != Access::Read,
        _ => false,
    }
}

/// What GLSL reads from a texture or a texel buffer, four at a time.
pub fn texel_scalar(types: &Types, ty: TypeId) -> Scalar {
    let texel = match types[ty] {
        Type::Texture(texture) => texture.texel,
        Type::Buffer(buffer) => innermost(types, buffer.contents),
        _ => ty,
    };
    match types.scalar_of(texel).unwrap_or(Scalar::F32) {
        scalar if scalar.is_float() => Scalar::F32,
        scalar if scalar.size() == 8 => scalar,
        scalar if scalar.is_signed_integer() => Scalar::I32,
        _ => Scalar::U32,
    }
}

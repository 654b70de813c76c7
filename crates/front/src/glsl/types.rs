//! The names of the built-in types.

use super::require;
use crate::check::Checker;
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{BufferKind, BufferType, Layout, Length, Major, TextureType, Type, TypeId};

/// Suggested for misspelt names.
pub const COMMON_NAMES: &str = "bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 \
    uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler sampler2D sampler3D samplerCube \
    sampler2DArray sampler2DShadow texture2D image2D image3D float16_t bfloat16_t floate4m3_t \
    floate5m2_t int8_t uint8_t int16_t uint16_t int64_t uint64_t tensorARM";

const INT8: &str = "GL_EXT_shader_explicit_arithmetic_types_int8 GL_EXT_shader_8bit_storage";
pub const INT16: &str = "GL_EXT_shader_explicit_arithmetic_types_int16 GL_EXT_shader_16bit_storage \
    GL_AMD_gpu_shader_int16";
const INT32: &str = "GL_EXT_shader_explicit_arithmetic_types_int32";
pub const INT64: &str = "GL_EXT_shader_explicit_arithmetic_types_int64 GL_ARB_gpu_shader_int64";
pub const FLOAT16: &str = "GL_EXT_shader_explicit_arithmetic_types_float16 GL_EXT_shader_16bit_storage \
    GL_AMD_gpu_shader_half_float";

pub const DOUBLE_LITERAL: &str =
    "400 GL_ARB_gpu_shader_fp64 GL_EXT_shader_explicit_arithmetic_types_float64";

/// A scalar's name, the prefix of its vectors and matrices, and what they require.
const SCALARS: &[(&str, &str, Scalar, &str)] = &[
    ("float", "", Scalar::F32, ""),
    ("int", "i", Scalar::I32, ""),
    ("uint", "u", Scalar::U32, ""),
    ("bool", "b", Scalar::Bool, ""),
    ("double", "d", Scalar::F64, "400 GL_ARB_gpu_shader_fp64"),
    ("float16_t", "f16", Scalar::F16, FLOAT16),
    ("float32_t", "f32", Scalar::F32, "GL_EXT_shader_explicit_arithmetic_types_float32"),
    ("float64_t", "f64", Scalar::F64, "GL_EXT_shader_explicit_arithmetic_types_float64"),
    ("int8_t", "i8", Scalar::I8, INT8),
    ("uint8_t", "u8", Scalar::U8, INT8),
    ("int16_t", "i16", Scalar::I16, INT16),
    ("uint16_t", "u16", Scalar::U16, INT16),
    ("int32_t", "i32", Scalar::I32, INT32),
    ("uint32_t", "u32", Scalar::U32, INT32),
    ("int64_t", "i64", Scalar::I64, INT64),
    ("uint64_t", "u64", Scalar::U64, INT64),
    ("bfloat16_t", "bf16", Scalar::BF16, "GL_EXT_bfloat16"),
    ("floate5m2_t", "fe5m2", Scalar::E5M2, "GL_EXT_float_e5m2"),
    ("floate4m3_t", "fe4m3", Scalar::E4M3, "GL_EXT_float_e4m3"),
];

pub fn named(cx: &mut Checker, name: &str, span: Span) -> Option<TypeId> {
    if let Some((ty, requirement)) = numeric(name) {
        require(cx, requirement, name, span);
        return Some(cx.program.types.intern(ty));
    }
    let fault = match name {
        "sampler" | "samplerShadow" => {
            return Some(cx.program.types.intern(Type::Sampler { comparison: name != "sampler" }));
        }
        "atomic_uint" => "Vulkan has no atomic counters; use `atomicAdd` on a buffer",
        "samplerExternalOES" => "it has no portable translation",
        "accelerationStructureEXT" | "rayQueryEXT" => "ray tracing cannot be compiled",
        _ => match opaque(cx, name) {
            None if opaque(cx, &name.replacen("2DRect", "2D", 1)).is_some() => {
                "Vulkan has no rectangle textures"
            }
            ty => return ty,
        },
    };
    Some(cx.error(format!("`{name}` is not supported: {fault}"), span).ty)
}

/// Whether this is a scalar, vector or matrix of every version.
pub fn is_core(name: &str) -> bool {
    numeric(name).is_some_and(|(_, requirement)| requirement.is_empty())
}

pub fn is_float(name: &str) -> bool {
    is_core(name)
        && numeric(name).is_some_and(|(ty, _)| match ty {
            Type::Scalar(own) | Type::Vector(own, _) => own == Scalar::F32,
            _ => true,
        })
}

pub fn is_opaque(cx: &mut Checker, name: &str) -> bool {
    matches!(name, "sampler" | "samplerShadow" | "tensorARM") || opaque(cx, name).is_some()
}

fn numeric(name: &str) -> Option<(Type, &'static str)> {
    let size = |digit: &u8| digit - b'0';
    let (prefix, outer, inner) = match name.as_bytes() {
        [prefix @ .., b'v', b'e', b'c', length @ b'2'..=b'4'] => (prefix, None, size(length)),
        [prefix @ .., b'm', b'a', b't', side @ b'2'..=b'4'] => {
            (prefix, Some(size(side)), size(side))
        }
        [prefix @ .., b'm', b'a', b't', outer @ b'2'..=b'4', b'x', inner @ b'2'..=b'4'] => {
            (prefix, Some(size(outer)), size(inner))
        }
        _ => {
            let row = SCALARS.iter().find(|row| row.0 == name)?;
            return Some((Type::Scalar(row.2), row.3));
        }
    };
    let &(_, _, scalar, requirement) = SCALARS.iter().find(|row| row.1.as_bytes() == prefix)?;
    let ty = match (outer, scalar) {
        (None, _) => Type::Vector(scalar, inner),
        (Some(outer), Scalar::F16 | Scalar::F32 | Scalar::F64) => {
            Type::Matrix { scalar, outer, inner }
        }
        _ => return None,
    };
    Some((ty, requirement))
}

/// Samplers, textures, images and subpass inputs.
fn opaque(cx: &mut Checker, name: &str) -> Option<TypeId> {
    let prefixes = [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32)];
    let (scalar, kind, rest) = prefixes.into_iter().find_map(|(prefix, scalar)| {
        let rest = name.strip_prefix(prefix)?;
        let mut kinds = ["sampler", "texture", "image", "subpassInput"].into_iter();
        kinds.find_map(|kind| Some((scalar, kind, rest.strip_prefix(kind)?)))
    })?;
    let types = &mut cx.program.types;
    let texel = types.vector(scalar, 4);
    let storage = (kind == "image").then_some(Access::ReadWrite);
    let (dimension, rest) = match rest.split_at_checked(2) {
        _ if kind == "subpassInput" => {
            (Dimension::D2, Some(rest).filter(|r| matches!(*r, "" | "MS"))?)
        }
        Some(("Bu", "ffer")) => {
            return Some(texel_buffer(cx, texel, storage.unwrap_or(Access::Read)));
        }
        Some(("1D", rest)) => (Dimension::D1, rest),
        Some(("2D", rest)) => (Dimension::D2, rest),
        Some(("3D", "")) => (Dimension::D3, ""),
        _ => (Dimension::Cube, rest.strip_prefix("Cube")?),
    };
    let (multisampled, arrayed, shadow) = match rest {
        "" | "Array" => (false, !rest.is_empty(), false),
        "MS" | "MSArray" if dimension == Dimension::D2 => (true, rest != "MS", false),
        "Shadow" | "ArrayShadow" if name.starts_with("sampler") => (false, rest != "Shadow", true),
        _ => return None,
    };
    let combined = kind == "sampler";
    let texture = TextureType {
        arrayed,
        multisampled,
        storage,
        combined,
        shadow,
        subpass: kind == "subpassInput",
        ..TextureType::new(dimension, texel)
    };
    Some(types.intern(Type::Texture(texture)))
}

pub fn texel_buffer(cx: &mut Checker, texel: TypeId, access: Access) -> TypeId {
    let contents = cx.program.types.array(texel, Length::Runtime);
    let (kind, layout, major) = (BufferKind::Typed, Layout::Scalar, Major::Outer);
    cx.program.types.intern(Type::Buffer(BufferType { kind, contents, access, layout, major }))
}

/// The type inside any number of arrays.
pub fn innermost(cx: &Checker, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = cx.program.types[ty] {
        ty = element;
    }
    ty
}

/// The same arrays around another type.
pub fn replace_innermost(cx: &mut Checker, ty: TypeId, innermost: TypeId) -> TypeId {
    match cx.program.types[ty] {
        Type::Array(element, length) => {
            let element = replace_innermost(cx, element, innermost);
            cx.program.types.array(element, length)
        }
        _ => innermost,
    }
}

/// Whether the type, or any element or member of it, passes the test.
pub fn holds(cx: &Checker, ty: TypeId, test: &dyn Fn(TypeId) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let ty = innermost(cx, ty);
        if test(ty) {
            return true;
        }
        let members = cx.program.types.members(ty).iter().map(|member| member.ty);
        pending.extend(members.filter(|&member| seen.insert(member)));
    }
    false
}

//! Names for types and elements.

use crate::halves;
use crate::layout::{column_stride, length};
use naga::{Module, ScalarKind, TypeInner};
use shaderlens_model::results::{Layout, Memory};
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};

pub fn scalar(scalar: naga::Scalar) -> Scalar {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Scalar::Bool,
        (ScalarKind::Sint, 2) => Scalar::I16,
        (ScalarKind::Sint, 4) => Scalar::I32,
        (ScalarKind::Sint | ScalarKind::AbstractInt, _) => Scalar::I64,
        (ScalarKind::Uint, 2) => Scalar::U16,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Uint, _) => Scalar::U64,
        (_, 2) => Scalar::F16,
        (_, 4) => Scalar::F32,
        _ => Scalar::F64,
    }
}

/// The value that a register, or a pair of them, stands for.
pub fn register_value(raw: u64, ty: naga::Scalar) -> Value {
    let bits = match ty {
        naga::Scalar::F16 => halves::to_bits(f32::from_bits(raw as u32)).into(),
        naga::Scalar::BOOL => raw & 1,
        _ => raw & u64::MAX >> (64 - 8 * ty.width),
    };
    Value { scalar: scalar(ty), bits }
}

/// A type of the module, with the names of WGSL.
pub fn module_type(module: &Module, inner: &TypeInner, name: Option<&str>) -> Type {
    let part = |ty| module_type(module, &module.types[ty].inner, module.types[ty].name.as_deref());
    let spell = |ty: naga::Scalar| match ty.kind {
        ScalarKind::Bool => "bool".to_string(),
        ScalarKind::Sint => format!("i{}", ty.width * 8),
        ScalarKind::Uint => format!("u{}", ty.width * 8),
        _ => format!("f{}", ty.width * 8),
    };
    let (name, shape) = match *inner {
        TypeInner::Scalar(ty) => (spell(ty), Shape::Scalar(scalar(ty))),
        TypeInner::Atomic(ty) => (format!("atomic<{}>", spell(ty)), Shape::Scalar(scalar(ty))),
        TypeInner::Vector { size, scalar: ty } => (
            format!("vec{}<{}>", size as u8, spell(ty)),
            Shape::Vector { scalar: scalar(ty), length: size.into() },
        ),
        TypeInner::Matrix { columns, rows, scalar: ty } => (
            format!("mat{}x{}<{}>", columns as u8, rows as u8, spell(ty)),
            Shape::Matrix {
                scalar: scalar(ty),
                outer: columns.into(),
                inner: rows.into(),
                outer_stride: column_stride(rows, ty),
                inner_stride: ty.width.into(),
            },
        ),
        TypeInner::Array { base, size, stride } => {
            let (element, length) = (Box::new(part(base)), length(size));
            let count = length.map(|count| format!(", {count}")).unwrap_or_default();
            (format!("array<{}{count}>", element.name), Shape::Array { element, length, stride })
        }
        TypeInner::Struct { ref members, .. } => {
            let member = |member: &naga::StructMember| Member {
                name: member.name.clone().unwrap_or_default(),
                offset: member.offset,
                ty: part(member.ty),
            };
            let name = name.or_else(|| {
                module.types.iter().find(|(_, ty)| ty.inner == *inner)?.1.name.as_deref()
            });
            (name.unwrap_or("struct").into(), Shape::Struct(members.iter().map(member).collect()))
        }
        _ => (String::new(), Shape::Struct(Vec::new())),
    };
    Type { name, size: inner.try_size(module.to_ctx()).unwrap_or(0), align: 1, shape }
}

/// The scalar at a byte offset, such as `[3].pos.x`.
pub fn path_at(ty: &Type, offset: u32) -> String {
    match &ty.shape {
        Shape::Scalar(_) => String::new(),
        Shape::Vector { scalar, length } => {
            format!(".{}", component_name((offset / scalar.size()).min(length - 1), *length))
        }
        &Shape::Matrix { outer_stride, inner_stride, .. } => {
            let (major, minor) =
                (outer_stride.max(inner_stride).max(1), outer_stride.min(inner_stride).max(1));
            let (slow, fast) = (offset / major, offset % major / minor);
            if outer_stride >= inner_stride {
                format!("[{slow}][{fast}]")
            } else {
                format!("[{fast}][{slow}]")
            }
        }
        Shape::Array { element, stride, .. } => {
            format!("[{}]{}", offset / stride.max(&1), path_at(element, offset % stride.max(&1)))
        }
        Shape::Struct(members) => (members.iter().filter(|member| member.offset <= offset))
            .max_by_key(|member| member.offset)
            .map(|member| {
                format!(".{}{}", member.name, path_at(&member.ty, offset - member.offset))
            })
            .unwrap_or_default(),
    }
}

pub fn component_name(index: u32, length: u32) -> String {
    match "xyzw".chars().nth(index as usize).filter(|_| length <= 4) {
        Some(letter) => letter.into(),
        None => index.to_string(),
    }
}

/// What lies at a byte offset of a memory, such as `dst[3].pos.x` or `image(4, 7)`.
pub fn element_at(memory: &Memory, offset: usize) -> String {
    let name = &memory.name;
    match &memory.layout {
        Layout::Buffer { untyped: true, .. } => format!("byte {offset} of {name}"),
        Layout::Buffer { ty, .. } => format!("{name}{}", path_at(ty, offset as u32)),
        Layout::Texture(layout) => {
            let mip =
                (0..layout.mips).find(|&mip| layout.mip_range(mip).contains(&offset)).unwrap_or(0);
            let texel = offset.saturating_sub(layout.mip_range(mip).start)
                / (layout.texel_bytes * layout.samples) as usize;
            let [x, y, z] = crate::machine::unflatten(texel as u64, layout.extent(mip));
            if layout.layers > 1 {
                format!("{name}({x}, {y}, {z})")
            } else {
                format!("{name}({x}, {y})")
            }
        }
        Layout::Tensor { element, shape } => {
            let mut rest = offset / element.size() as usize;
            let mut path = String::new();
            for &side in shape.iter().rev() {
                path.insert_str(0, &format!("[{}]", rest % side.max(1) as usize));
                rest /= side.max(1) as usize;
            }
            format!("{name}{path}")
        }
    }
}

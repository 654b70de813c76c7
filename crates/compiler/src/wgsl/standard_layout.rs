//! Chrome lets a uniform buffer have the layout of a storage buffer. naga demands the older, stricter
//! one, so any other buffer is read as rows of words.

use crate::passes::uniform_words;
use naga::{Handle, Module, Type, TypeInner};

/// Returns the type that each global was declared with.
pub fn lower(module: &mut Module) -> Vec<Handle<Type>> {
    let declared = module.global_variables.iter().map(|(_, global)| global.ty).collect();
    uniform_words::run(module, &|module, ty| is_strict(module, ty) || !is_uniform_data(module, ty));
    declared
}

fn is_strict(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, stride, .. } => stride % 16 == 0 && is_strict(module, *base),
        TypeInner::Struct { members, .. } => members.iter().enumerate().all(|(index, member)| {
            let room = members.get(index + 1).map_or(u32::MAX, |next| next.offset - member.offset);
            let is_placed = match module.types[member.ty].inner {
                TypeInner::Struct { span, .. } => {
                    member.offset % 16 == 0 && room / 16 >= span.div_ceil(16)
                }
                TypeInner::Array { .. } => member.offset % 16 == 0,
                _ => true,
            };
            is_placed && is_strict(module, member.ty)
        }),
        _ => true,
    }
}

/// Any other type is left for the validator to refuse.
fn is_uniform_data(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, size: naga::ArraySize::Constant(_), .. } => {
            is_uniform_data(module, *base)
        }
        TypeInner::Struct { members, .. } => {
            members.iter().all(|member| is_uniform_data(module, member.ty))
        }
        TypeInner::Atomic(_) => false,
        other => other.scalar_kind().is_some_and(|kind| kind != naga::ScalarKind::Bool),
    }
}

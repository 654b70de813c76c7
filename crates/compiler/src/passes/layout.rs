//! Questions about the size and layout of types.

use naga::proc::Layouter;
use naga::{AddressSpace, ArraySize, Handle, Module, Type, TypeInner, VectorSize};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The scalars, vectors and matrices in a type.
pub fn leaves(module: &Module, ty: Handle<Type>) -> u32 {
    match &module.types[ty].inner {
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            leaves(module, *base).saturating_mul(length.get())
        }
        TypeInner::Struct { members, .. } => {
            members.iter().fold(0, |sum: u32, member| sum.saturating_add(leaves(module, member.ty)))
        }
        _ => 1,
    }
}

/// Whether D3D's constant buffers and std140, given padding members, lay a type out as naga does.
pub fn fits_registers(module: &Module, ty: Handle<Type>) -> bool {
    let size = |ty: Handle<Type>| module.types[ty].inner.size(module.to_ctx());
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) | TypeInner::Vector { scalar, .. } => scalar.width == 4,
        TypeInner::Matrix { rows, scalar, .. } => scalar.width == 4 && rows != VectorSize::Bi,
        TypeInner::Array { base, stride, .. } => {
            stride == size(base).next_multiple_of(16) && fits_registers(module, base)
        }
        TypeInner::Struct { ref members, .. } => members.iter().all(|member| {
            let inner = &module.types[member.ty].inner;
            let whole_registers = member.offset % 16 == 0 && size(member.ty) % 16 == 0;
            (whole_registers || inner.vector_size_and_scalar().is_some())
                && fits_registers(module, member.ty)
        }),
        _ => false,
    }
}

/// The layout that WGSL and std430 give the types in buffers when nothing else is asked for.
pub struct NaturalLayout<'a> {
    module: &'a Module,
    layouter: Layouter,
    in_buffers: FxHashSet<Handle<Type>>,
}

impl<'a> NaturalLayout<'a> {
    pub fn new(module: &'a Module) -> Option<Self> {
        let mut layouter = Layouter::default();
        layouter.update(module.to_ctx()).ok()?;
        let globals = module.global_variables.iter().map(|(_, global)| global);
        let mut in_buffers: FxHashSet<_> =
            globals.filter(|it| is_buffer(it.space)).map(|it| it.ty).collect();
        for (handle, ty) in module.types.iter().rev() {
            match &ty.inner {
                _ if !in_buffers.contains(&handle) => {}
                TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                    in_buffers.insert(*base);
                }
                TypeInner::Struct { members, .. } => {
                    in_buffers.extend(members.iter().map(|it| it.ty))
                }
                _ => {}
            }
        }
        Some(Self { module, layouter, in_buffers })
    }

    /// For each member of a struct, the bytes after it that have to be asked for.
    pub fn gaps(&self, ty: Handle<Type>) -> Vec<Option<Range<u32>>> {
        let TypeInner::Struct { members, span } = &self.module.types[ty].inner else {
            return Vec::new();
        };
        let gap = |(index, member): (usize, &naga::StructMember)| {
            let end = member.offset + self.layouter[member.ty].size;
            let (next, next_type) =
                members.get(index + 1).map_or((*span, ty), |it| (it.offset, it.ty));
            let is_sized =
                !self.module.types[member.ty].inner.is_dynamically_sized(&self.module.types);
            let needed = is_sized && next > self.layouter[next_type].alignment.round_up(end);
            (needed && self.in_buffers.contains(&ty)).then_some(end..next)
        };
        members.iter().enumerate().map(gap).collect()
    }

    /// Whether no array in the type has a stride of its own, which neither language can ask for.
    pub fn has_natural_strides(&self, ty: Handle<Type>) -> bool {
        match &self.module.types[ty].inner {
            TypeInner::Array { base, stride, .. } => {
                *stride == self.layouter[*base].to_stride() && self.has_natural_strides(*base)
            }
            TypeInner::Struct { members, .. } => {
                members.iter().all(|it| self.has_natural_strides(it.ty))
            }
            _ => true,
        }
    }
}

pub fn is_buffer(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate)
}

//! Types as flat lists of scalars.

use naga::{ArraySize, Handle, Module, Scalar, Type, TypeInner, VectorSize};

/// How much a value holds. A 64-bit scalar takes two words, and any other takes one.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub scalars: u32,
    pub words: u32,
}

impl Extent {
    fn of_scalars(scalar: Scalar, count: u32) -> Self {
        Self { scalars: count, words: count * words_of(scalar) }
    }

    fn times(self, count: u32) -> Self {
        Self {
            scalars: self.scalars.saturating_mul(count),
            words: self.words.saturating_mul(count),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            scalars: self.scalars.saturating_add(other.scalars),
            words: self.words.saturating_add(other.words),
        }
    }
}

pub fn words_of(scalar: Scalar) -> u32 {
    if scalar.width == 8 { 2 } else { 1 }
}

/// The parts of a vector, matrix or array.
pub struct Elements {
    /// `None` for an array sized at run time.
    pub count: Option<u32>,
    /// In bytes.
    pub stride: u32,
    pub extent: Extent,
}

pub struct Layouts<'a> {
    module: &'a Module,
    extents: Vec<Extent>,
}

impl<'a> Layouts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut layouts = Self { module, extents: Vec::new() };
        for (_, ty) in module.types.iter() {
            layouts.extents.push(layouts.extent(&ty.inner));
        }
        layouts
    }

    pub fn of(&self, ty: Handle<Type>) -> Extent {
        self.extents[ty.index()]
    }

    pub fn extent(&self, ty: &TypeInner) -> Extent {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Extent::of_scalars(scalar, 1),
            TypeInner::Struct { ref members, .. } => self.before_member(members, members.len()),
            _ => self
                .elements(ty)
                .map_or(Extent::default(), |all| all.extent.times(all.count.unwrap_or(0))),
        }
    }

    pub fn before_member(&self, members: &[naga::StructMember], index: usize) -> Extent {
        members[..index].iter().fold(Extent::default(), |sum, member| sum.plus(self.of(member.ty)))
    }

    pub fn elements(&self, ty: &TypeInner) -> Option<Elements> {
        let (count, stride, extent) = match *ty {
            TypeInner::Vector { size, scalar } => {
                (Some(size.into()), scalar.width.into(), Extent::of_scalars(scalar, 1))
            }
            TypeInner::Matrix { columns, rows, scalar } => (
                Some(columns.into()),
                column_stride(rows, scalar),
                Extent::of_scalars(scalar, rows.into()),
            ),
            TypeInner::Array { base, size, stride } => (length(size), stride, self.of(base)),
            _ => return None,
        };
        Some(Elements { count, stride, extent })
    }

    /// Each scalar in order, with its offset in bytes.
    pub fn leaves(&self, ty: &TypeInner) -> Vec<(u32, Scalar)> {
        let mut leaves = Vec::new();
        self.add_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn add_leaves(&self, ty: &TypeInner, offset: u32, leaves: &mut Vec<(u32, Scalar)>) {
        let inner = |ty| &self.module.types[ty].inner;
        let element = match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                return leaves.push((offset, scalar));
            }
            TypeInner::Struct { ref members, .. } => {
                for member in members {
                    self.add_leaves(inner(member.ty), offset + member.offset, leaves);
                }
                return;
            }
            TypeInner::Vector { scalar, .. } => &TypeInner::Scalar(scalar),
            TypeInner::Matrix { rows, scalar, .. } => &TypeInner::Vector { size: rows, scalar },
            TypeInner::Array { base, .. } => inner(base),
            _ => return,
        };
        let Some(Elements { count: Some(count), stride, .. }) = self.elements(ty) else { return };
        for index in 0..count {
            self.add_leaves(element, offset + index * stride, leaves);
        }
    }
}

pub fn length(size: ArraySize) -> Option<u32> {
    match size {
        ArraySize::Constant(count) => Some(count.get()),
        _ => None,
    }
}

pub fn column_stride(rows: VectorSize, scalar: Scalar) -> u32 {
    u32::from(rows).next_power_of_two() * u32::from(scalar.width)
}

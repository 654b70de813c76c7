//! Vulkan's rules for offsets and strides.

use rustc_hash::FxHashMap;
use shaderlens_interface::{Laid, Parts};
use shaderlens_tree::{BufferKind, Type};

/// Each takes all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rules {
    /// std140 for uniform buffers, and std430 for the rest.
    Standard,
    /// A vector need only be aligned as its scalar is, unless it straddles 16 bytes.
    Relaxed,
    /// Uniform buffers are as the rest.
    UniformStandard,
    Scalar,
}

impl Rules {
    /// The strictest that a buffer keeps, or `None` if Vulkan cannot express its layout.
    pub fn of(laid: &Laid, kind: BufferKind) -> Option<Self> {
        let is_uniform = matches!(kind, BufferKind::Constant | BufferKind::ParameterBlock);
        let all = [Self::Standard, Self::Relaxed, Self::UniformStandard, Self::Scalar];
        all.into_iter().find(|&rules| {
            let least = if is_uniform && rules < Self::UniformStandard { 16 } else { 1 };
            Check { rules, least, known: FxHashMap::default() }.measure(laid, true).is_some()
        })
    }
}

#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    align: u32,
    /// It has a vector that is aligned only as its scalar is.
    is_relaxed: bool,
}

struct Check {
    rules: Rules,
    /// The least alignment of an array, a matrix or a struct.
    least: u32,
    known: FxHashMap<*const Laid, Option<Extent>>,
}

impl Check {
    fn vector(&self, scalar: u32, count: u8) -> Extent {
        let spread = if self.rules == Rules::Scalar { 1 } else { count.next_power_of_two() };
        Extent {
            size: scalar * u32::from(count),
            align: scalar * u32::from(spread),
            is_relaxed: false,
        }
    }

    /// `None` when it breaks the rules. Only the end of the buffer itself may be without a length.
    fn measure(&mut self, laid: &Laid, is_whole: bool) -> Option<Extent> {
        if let Some(&known) = self.known.get(&std::ptr::from_ref(laid)) {
            return known;
        }
        let extent = match (laid.ty, &laid.parts) {
            (Type::Vector(scalar, count), _) => Some(self.vector(scalar.size(), count)),
            (Type::Matrix { scalar, outer, inner }, Parts::Elements { element, stride }) => {
                let is_by_rows = element.stride() > *stride;
                let (count, length) = if is_by_rows { (inner, outer) } else { (outer, inner) };
                let (stride, vector) = (laid.matrix_stride()?, self.vector(scalar.size(), length));
                // A validator counts the padding after the last column, but not after the last row.
                let last = if is_by_rows { vector.size } else { stride };
                self.repeated(vector, stride, stride * u32::from(count - 1) + last)
            }
            (Type::Array(..), Parts::Elements { element, stride }) => {
                let element = self.measure(element, false)?;
                let count = laid.size.div_ceil((*stride).max(1));
                self.repeated(element, *stride, stride * count.saturating_sub(1) + element.size)
            }
            (_, Parts::Members(_)) if laid.is_unsized && !is_whole => None,
            (_, Parts::Members(members)) => self.members(members),
            _ => Some(self.vector(laid.size.max(1), 1)),
        };
        self.known.insert(laid, extent);
        extent
    }

    fn repeated(&self, element: Extent, stride: u32, size: u32) -> Option<Extent> {
        let align = element.align.max(self.least);
        let keeps_vectors_whole = !element.is_relaxed || stride.is_multiple_of(16);
        (stride.is_multiple_of(align) && stride >= element.size && keeps_vectors_whole)
            .then_some(Extent { size, align, ..element })
    }

    fn members(&mut self, members: &[(u32, std::rc::Rc<Laid>)]) -> Option<Extent> {
        let mut sorted: Vec<_> = members.iter().filter(|(_, laid)| !laid.is_empty()).collect();
        sorted.sort_by_cached_key(|(offset, _)| *offset);
        let (mut whole, mut next) = (Extent { size: 0, align: self.least, is_relaxed: false }, 0);
        for &(offset, ref laid) in sorted {
            let member = self.measure(laid, false)?;
            let mut is_aligned = offset.is_multiple_of(member.align);
            if member.is_relaxed {
                is_aligned &= offset.is_multiple_of(16);
            } else if !is_aligned
                && self.rules != Rules::Standard
                && matches!(laid.ty, Type::Vector(..))
            {
                is_aligned = offset % 16 + member.size <= 16 || offset.is_multiple_of(16);
                whole.is_relaxed = true;
            }
            if !is_aligned || offset < next {
                return None;
            }
            whole.size = offset + member.size;
            let pads = !matches!(laid.ty, Type::Vector(..)) && self.rules != Rules::Scalar;
            next = if pads { whole.size.next_multiple_of(member.align) } else { whole.size };
            whole.align = whole.align.max(member.align);
            whole.is_relaxed |= member.is_relaxed;
        }
        Some(whole)
    }
}

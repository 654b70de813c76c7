//! `GL_ARM_tensors` over storage buffers.
//!
//! One buffer holds a tensor, or a whole array of them. It begins with a header of `1 + rank` words
//! for each: the index of the word where its elements start, then its dimensions, outermost first.
//! Elements are tightly packed in row-major order, a `bool` taking four bytes.

use shaderlens_model::Scalar;
use std::ops::Range;

/// Where the parts of a tensor's buffer lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorLayout {
    /// The first bytes of the buffer.
    pub header: Vec<u8>,
    /// The bytes of each tensor's elements.
    pub data: Vec<Range<usize>>,
    /// The size of the buffer in bytes, a multiple of 8.
    pub size: usize,
}

impl TensorLayout {
    /// Takes one shape, or one for each tensor of an array. `None` if they need 2 GiB or more.
    pub fn new(element: Scalar, shapes: &[&[u32]]) -> Option<Self> {
        let header_size: usize = shapes.iter().map(|shape| 4 * (1 + shape.len())).sum();
        let mut layout =
            Self { header: Vec::new(), data: Vec::new(), size: header_size.next_multiple_of(8) };
        for shape in shapes {
            let bytes = shape.iter().try_fold(element.size(), |bytes, &n| bytes.checked_mul(n))?;
            let end = i32::try_from(layout.size as u64 + u64::from(bytes)).ok()? as usize;
            layout.header.extend((layout.size as u32 / 4).to_le_bytes());
            layout.header.extend(shape.iter().flat_map(|dimension| dimension.to_le_bytes()));
            layout.data.push(layout.size..end);
            layout.size = end.next_multiple_of(8);
        }
        Some(layout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_of_tensors_shares_one_buffer() {
        let layout = TensorLayout::new(Scalar::U8, &[&[3, 3], &[1, 2]]).unwrap();
        assert_eq!(layout.header, [6u32, 3, 3, 10, 1, 2].map(u32::to_le_bytes).concat());
        assert_eq!((layout.data, layout.size), (vec![24..33, 40..42], 48));
        assert_eq!(TensorLayout::new(Scalar::F32, &[&[1 << 16, 1 << 13]]), None);
    }
}

//! The compiler counts bytes; the editor counts UTF-16 units.

use crate::Span;

/// Converts many byte offsets in one text, each in time that does not grow with the text.
pub struct Positions<'a> {
    text: &'a str,
    /// The place at the start of each block of bytes.
    blocks: Vec<Place>,
}

/// Where a byte offset is. Everything counts from 0.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub utf16: u32,
    pub line: u32,
    /// In characters.
    pub column: u32,
}

const BLOCK: usize = 1024;

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut blocks = vec![Place::default()];
        let mut place = Place::default();
        for block in text.as_bytes().chunks_exact(BLOCK) {
            place = place.after(block);
            blocks.push(place);
        }
        Self { text, blocks }
    }

    pub fn place(&self, offset: u32) -> Place {
        let offset = self.text.len().min(offset as usize);
        let block = offset / BLOCK;
        self.blocks[block].after(&self.text.as_bytes()[block * BLOCK..offset])
    }

    pub fn range(&self, span: Span) -> [u32; 2] {
        [span.start, span.end.max(span.start)].map(|offset| self.place(offset).utf16)
    }
}

impl Place {
    fn after(mut self, bytes: &[u8]) -> Self {
        for &byte in bytes {
            let units = utf16_units(byte);
            self.utf16 += units;
            self.column += units.min(1);
            if byte == b'\n' {
                (self.line, self.column) = (self.line + 1, 0);
            }
        }
        self
    }
}

/// The units of the character that starts with this byte; 0 inside a character.
fn utf16_units(byte: u8) -> u32 {
    u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0)
}

pub fn to_utf16(text: &str, offset: usize) -> u32 {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let units = |block: &[u8]| match block.is_ascii() {
        true => block.len() as u32,
        false => block.iter().copied().map(utf16_units).sum(),
    };
    before.chunks(BLOCK).map(units).sum()
}

pub fn to_bytes(text: &str, utf16: u32) -> usize {
    let plain = text.as_bytes().chunks_exact(BLOCK).take(utf16 as usize / BLOCK);
    let skipped = BLOCK * plain.take_while(|block| block.is_ascii()).count();
    let mut seen = skipped as u32;
    let is_past = |&byte: &u8| {
        seen += utf16_units(byte);
        seen > utf16
    };
    text.as_bytes()[skipped..].iter().position(is_past).map_or(text.len(), |at| skipped + at)
}

/// The smallest range of `old` to replace to make `new`, and what to put there.
pub fn difference<'a>(old: &str, new: &'a str) -> (std::ops::Range<usize>, &'a str) {
    let start = old.floor_char_boundary(common_start(old.as_bytes(), new.as_bytes()));
    let tail = common_end(&old.as_bytes()[start..], &new.as_bytes()[start..]);
    let end = old.ceil_char_boundary(old.len() - tail);
    (start..end, &new[start..new.len() - (old.len() - end)])
}

// An output may have megabytes, so these two compare eight bytes at a time.
fn common_start(left: &[u8], right: &[u8]) -> usize {
    let (mut at, most) = (0, left.len().min(right.len()));
    while at + 8 <= most && word(left, at) == word(right, at) {
        at += 8;
    }
    at + left[at..].iter().zip(&right[at..]).take_while(|(a, b)| a == b).count()
}

fn common_end(mut left: &[u8], mut right: &[u8]) -> usize {
    let length = left.len();
    while let (Some(a), Some(b)) = (left.len().checked_sub(8), right.len().checked_sub(8))
        && word(left, a) == word(right, b)
    {
        (left, right) = (&left[..a], &right[..b]);
    }
    length - left.len()
        + left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count()
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_convert_both_ways_across_blocks() {
        let text = format!("{}é😀{}", "a".repeat(2 * BLOCK - 3), "b".repeat(BLOCK));
        for (offset, _) in text.char_indices().chain([(text.len(), ' ')]) {
            let units = text[..offset].encode_utf16().count() as u32;
            assert_eq!((to_utf16(&text, offset), to_bytes(&text, units)), (units, offset));
        }
    }

    #[test]
    fn a_difference_is_whole_characters_and_no_more() {
        for length in 0..20 {
            let [old, new] = ["é", "è"].map(|it| format!("{0}{it}{0}", "x".repeat(length)));
            assert_eq!(difference(&old, &new), (length..length + 2, "è"));
            assert_eq!(difference(&old, &old), (old.len()..old.len(), ""));
        }
        assert_eq!(difference(&"a".repeat(17), &"a".repeat(20)), (17..17, "aaa"));
    }
}

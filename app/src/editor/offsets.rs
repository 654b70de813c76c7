//! The compiler counts bytes; the editor counts UTF-16 units.

use shaderlens_model::Span;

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
    text.bytes().take(offset).map(utf16_units).sum()
}

pub fn to_bytes(text: &str, utf16: u32) -> usize {
    if text.is_ascii() {
        return text.len().min(utf16 as usize);
    }
    let mut seen = 0;
    let is_past = |byte| {
        seen += utf16_units(byte);
        seen > utf16
    };
    text.bytes().position(is_past).unwrap_or(text.len())
}

/// The smallest range of `old` to replace to make `new`, and what to put there.
pub fn difference<'a>(old: &str, new: &'a str) -> (std::ops::Range<usize>, &'a str) {
    let same = |(a, b): &(u8, u8)| a == b;
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
    let tail = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(same).count();
    let end = old.ceil_char_boundary(old.len() - tail);
    (start..end, &new[start..new.len() - (old.len() - end)])
}

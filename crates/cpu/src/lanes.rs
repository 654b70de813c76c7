//! Registers that hold one word for each lane, and masks that say which lanes are running.

use std::cell::Cell;

/// Lanes that are computed together, in a loop short and fixed enough to become vector code.
pub const CHUNK: usize = 16;
pub const MAX_CHUNKS: usize = 64;
pub const MAX_LANES: usize = CHUNK * MAX_CHUNKS;
const VARYING: u8 = MAX_CHUNKS as u8 - 1;

pub type Words = [u32; CHUNK];

const LANE_BITS: Words = {
    let mut bits = [0; CHUNK];
    let mut lane = 0;
    while lane < CHUNK {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// While compiling, a virtual register. In a finished kernel, the index of its first chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

impl Reg {
    /// Always holds zero. It also fills the operands that an instruction does not use.
    pub const ZERO: Self = Self(0);

    pub fn plus(self, offset: u32) -> Self {
        Self(self.0 + offset)
    }
}

/// A scalar's bits. 32-bit types use the low half, and `true` is all ones in it.
pub trait Bits: Copy {
    fn from_raw(raw: u64) -> Self;
    fn raw(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: |$raw:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Bits for $ty {
            #[inline(always)]
            fn from_raw($raw: u64) -> Self {
                $from
            }
            #[inline(always)]
            fn raw(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

bits! {
    bool: |raw| raw as u32 != 0, |value| if value { u32::MAX as u64 } else { 0 };
    u32: |raw| raw as u32, |value| value as u64;
    i32: |raw| raw as i32, |value| value as u32 as u64;
    f32: |raw| f32::from_bits(raw as u32), |value| value.to_bits() as u64;
    u64: |raw| raw, |value| value;
    i64: |raw| raw as i64, |value| value as u64;
    f64: |raw| f64::from_bits(raw), |value| value.to_bits();
}

/// The positions of the set bits, from the lowest up.
#[derive(Clone, Copy)]
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros() as usize % MAX_CHUNKS;
        self.0 &= self.0 - 1;
        Some(position)
    }
}

#[derive(Clone)]
pub struct Mask {
    /// A bit for each chunk that has any lane set.
    pub chunks: u64,
    pub bits: [u16; MAX_CHUNKS],
}

impl Mask {
    pub const EMPTY: Self = Self { chunks: 0, bits: [0; MAX_CHUNKS] };

    pub fn first(lanes: usize) -> Self {
        let mut mask = Self::EMPTY;
        for chunk in 0..lanes.div_ceil(CHUNK) {
            mask.add(chunk, u16::MAX >> (CHUNK * (chunk + 1)).saturating_sub(lanes));
        }
        mask
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.chunks == 0
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.bits.get(lane / CHUNK).is_some_and(|bits| bits >> (lane % CHUNK) & 1 != 0)
    }

    pub fn count(&self) -> u32 {
        Ones(self.chunks).map(|chunk| self.bits[chunk].count_ones()).sum()
    }

    #[inline(always)]
    pub fn lanes(&self) -> Lanes<'_> {
        Lanes { mask: self, chunks: Ones(self.chunks), first: 0, bits: Ones(0) }
    }

    #[inline(always)]
    fn add(&mut self, chunk: usize, bits: u16) {
        self.bits[chunk] |= bits;
        self.chunks |= u64::from(bits != 0) << chunk;
    }

    /// Takes over every lane of `other`.
    #[inline]
    pub fn take(&mut self, other: &mut Self) {
        for chunk in Ones(other.chunks) {
            self.bits[chunk] |= std::mem::take(&mut other.bits[chunk]);
        }
        self.chunks |= std::mem::take(&mut other.chunks);
    }

    /// Takes over the lanes of `other` in which `condition` is `when`.
    #[inline]
    pub fn take_where(&mut self, other: &mut Self, condition: Source, when: bool) {
        let flip = if when { 0 } else { u16::MAX };
        for chunk in Ones(other.chunks) {
            let taken = (true_lanes(condition.chunk(chunk)) ^ flip) & other.bits[chunk];
            self.add(chunk, taken);
            other.bits[chunk] ^= taken;
            other.chunks ^= u64::from(other.bits[chunk] == 0) << chunk;
        }
    }
}

pub struct Lanes<'a> {
    mask: &'a Mask,
    chunks: Ones,
    first: usize,
    bits: Ones,
}

impl Iterator for Lanes<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.bits.0 == 0 {
            let chunk = self.chunks.next()?;
            (self.first, self.bits) = (chunk * CHUNK, Ones(self.mask.bits[chunk].into()));
        }
        Some(self.first + self.bits.next()?)
    }
}

/// A bit for each word that is all ones.
#[inline(always)]
pub fn true_lanes(words: Words) -> u16 {
    let mut bits = 0;
    let mut lane = 0;
    while lane < CHUNK {
        bits |= words[lane] & LANE_BITS[lane];
        lane += 1;
    }
    bits as u16
}

/// Runs the body for each lane of a chunk. A `while` loop keeps unoptimised builds usable.
macro_rules! words {
    (|$lane:ident| $body:expr) => {{
        let mut words = [0u32; $crate::lanes::CHUNK];
        let mut $lane = 0;
        while $lane < $crate::lanes::CHUNK {
            words[$lane] = $body;
            $lane += 1;
        }
        words
    }};
}
pub(crate) use words;

#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Chunk(Cell<Words>);

impl Chunk {
    #[inline(always)]
    pub fn set(&self, words: Words) {
        self.0.set(words);
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> &Cell<u32> {
        &self.0.as_array_of_cells()[lane % CHUNK]
    }
}

/// A register opened for reading.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    chunks: &'a [Chunk; MAX_CHUNKS],
    /// Masks chunk indices: a uniform register has only its first chunk.
    spread: usize,
}

impl Source<'_> {
    #[inline(always)]
    pub fn is_uniform(self) -> bool {
        self.spread == 0
    }

    #[inline(always)]
    pub fn chunk(self, chunk: usize) -> Words {
        self.chunks[chunk & self.spread].0.get()
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> u32 {
        self.chunks[(lane / CHUNK) & self.spread].lane(lane).get()
    }
}

/// Each register is either uniform, with one value for all lanes, or varying. That is decided as
/// the code runs, so work on uniform values is done once without any analysis.
pub struct Registers {
    /// Padded, so that every register can be seen as `MAX_CHUNKS` long and indexed without checks.
    chunks: Vec<Chunk>,
    spreads: Vec<Cell<u8>>,
    /// Chunks in each register but the constants.
    pub stride: u32,
}

impl Registers {
    pub fn new(chunks: usize, stride: u32) -> Self {
        Self {
            chunks: vec![Chunk::default(); chunks + MAX_CHUNKS],
            spreads: vec![Cell::new(0); chunks],
            stride,
        }
    }

    #[inline(always)]
    fn window(&self, reg: Reg) -> &[Chunk; MAX_CHUNKS] {
        self.chunks[reg.0 as usize..].first_chunk().expect("the registers are padded")
    }

    #[inline(always)]
    pub fn source(&self, reg: Reg) -> Source<'_> {
        let spread = usize::from(self.spreads[reg.0 as usize].get() & VARYING);
        Source { chunks: self.window(reg), spread }
    }

    /// Opens a register for writing, forgetting what it held.
    #[inline(always)]
    pub fn varying(&self, reg: Reg) -> &[Chunk; MAX_CHUNKS] {
        self.spreads[reg.0 as usize].set(VARYING);
        self.window(reg)
    }

    /// Opens a register for writing some lanes, keeping the rest.
    #[inline]
    pub fn spread(&self, reg: Reg) -> &[Chunk; MAX_CHUNKS] {
        let source = self.source(reg);
        if source.is_uniform() {
            let words = source.chunk(0);
            source.chunks.iter().take(self.stride as usize).for_each(|chunk| chunk.set(words));
        }
        self.varying(reg)
    }

    #[inline(always)]
    pub fn set_uniform(&self, reg: Reg, word: u32) {
        self.spreads[reg.0 as usize].set(0);
        self.chunks[reg.0 as usize].set([word; CHUNK]);
    }

    #[inline]
    pub fn get(&self, reg: Reg, lane: usize) -> u32 {
        self.source(reg).lane(lane)
    }

    pub fn get_wide(&self, low: Reg, high: Reg, lane: usize) -> u64 {
        u64::from(self.get(low, lane)) | u64::from(self.get(high, lane)) << 32
    }

    /// Writes one lane of a result. The lanes that are not written are unspecified.
    #[inline]
    pub fn put(&self, reg: Reg, lane: usize, word: u32) {
        self.varying(reg)[lane / CHUNK % MAX_CHUNKS].lane(lane).set(word);
    }

    /// Writes one lane of a variable.
    #[inline]
    pub fn update(&self, reg: Reg, lane: usize, word: u32) {
        self.spread(reg)[lane / CHUNK % MAX_CHUNKS].lane(lane).set(word);
    }

    /// Copies the active lanes, and keeps the others.
    #[inline]
    pub fn blend(&self, to: Reg, from: Reg, mask: &Mask) {
        let out = self.spread(to);
        let from = self.source(from);
        for chunk in Ones(mask.chunks) {
            let (new, old, bits) =
                (from.chunk(chunk), out[chunk].0.get(), u32::from(mask.bits[chunk]));
            out[chunk].set(words!(|lane| {
                let keep = u32::from(bits & LANE_BITS[lane] == 0).wrapping_neg();
                old[lane] & keep | new[lane] & !keep
            }));
        }
    }

    /// Computes whole chunks, inactive lanes included, so `function` must be total.
    #[inline(always)]
    pub fn map<const N: usize>(
        &self,
        out: Reg,
        args: [Reg; 3],
        chunks: u64,
        function: impl Fn(u32, u32, u32) -> u32,
    ) {
        let a = self.source(args[0]);
        let b = if N > 1 { self.source(args[1]) } else { a };
        let c = if N > 2 { self.source(args[2]) } else { a };
        let spread = a.spread | b.spread | c.spread;
        self.spreads[out.0 as usize].set(spread as u8);
        let out = self.window(out);
        for chunk in Ones(if spread == 0 { 1 } else { chunks }) {
            let (a, b, c) = (a.chunk(chunk), b.chunk(chunk), c.chunk(chunk));
            out[chunk].set(words!(|lane| function(a[lane], b[lane], c[lane])));
        }
    }

    #[inline]
    pub fn copy(&self, to: Reg, from: Reg, chunks: u64) {
        self.map::<1>(to, [from; 3], chunks, |word, _, _| word);
    }
}

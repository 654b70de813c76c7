//! Loads, stores and queries of textures.

use super::memory::{Place, read_bytes, write_bytes};
use super::sampling::{Image, Lookup};
use super::{Machine, World};
use crate::code::{Instr, Role, Sampling, TextureAction, TextureOp, texture_input as input};
use crate::lanes::{Ones, Source, words};
use naga::ImageDimension;
use shaderlens_model::results::{MemoryId, TextureLayout};
use shaderlens_model::texel::Texel;
use shaderlens_model::{Scalar, TexelFormat};

/// A texture instruction's operands, opened for reading.
struct Operands<'a> {
    element: Source<'a>,
    layer: Source<'a>,
    inputs: [Source<'a>; input::COUNT],
    dimension: ImageDimension,
}

impl Operands<'_> {
    fn word(&self, input: usize, lane: usize) -> u32 {
        self.inputs[input].lane(lane)
    }

    fn floats(&self, first: usize, lane: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| f32::from_bits(self.word(first + axis, lane)))
    }

    /// x, y, and the layer or z.
    #[inline]
    fn coordinates(&self, lane: usize) -> [u32; 3] {
        let third = if self.dimension == ImageDimension::D3 {
            self.inputs[input::COORDINATES + 2]
        } else {
            self.layer
        };
        [
            self.word(input::COORDINATES, lane),
            self.word(input::COORDINATES + 1, lane),
            third.lane(lane),
        ]
    }

    /// The first byte of a lane's texel. `None` outside the texture, unless it is to be clamped.
    #[inline]
    fn offset(&self, layout: &TextureLayout, lane: usize, clamp: bool) -> Option<usize> {
        let bound = |index: u32, count: u32| {
            if index < count { Some(index) } else { clamp.then(|| count.saturating_sub(1)) }
        };
        let level = self.word(input::LEVEL, lane);
        let (mip, sample) = if layout.samples > 1 {
            (0, bound(level, layout.samples)?)
        } else {
            (bound(level, layout.mips)?, 0)
        };
        let ([x, y, z], [width, height, layers]) = (self.coordinates(lane), layout.extent(mip));
        let (x, y, z) =
            (bound(x, width)? as usize, bound(y, height)? as usize, bound(z, layers)? as usize);
        let texel = ((z * height as usize + y) * width as usize + x) * layout.samples as usize
            + sample as usize;
        Some(
            if mip == 0 { 0 } else { layout.mip_range(mip).start }
                + texel * layout.texel_bytes as usize,
        )
    }
}

impl Machine {
    pub(super) fn texture(&self, instr: &Instr, op: &TextureOp, world: &mut World) {
        let binding = &self.bindings[op.slot as usize];
        if binding.textures.len() != binding.memories.len() {
            return instr.outputs().iter().for_each(|&out| self.registers.set_uniform(out, 0));
        }
        let operands = Operands {
            element: self.registers.source(instr.args[0]),
            layer: self.registers.source(instr.args[2]),
            inputs: std::array::from_fn(|at| self.registers.source(instr.inputs()[at])),
            dimension: op.dimension,
        };
        let texture = |lane| -> (MemoryId, &TextureLayout) {
            let position = binding.position(operands.element.lane(lane));
            (binding.memories[position], &binding.textures[position])
        };
        let clamp = matches!(op.action, TextureAction::Load { clamp: true });
        let place = |lane| {
            let (memory, layout) = texture(lane);
            Some(Place {
                memory,
                offset: operands.offset(layout, lane, clamp)?,
                bytes: layout.texel_bytes as usize,
            })
        };

        let role = match op.action {
            TextureAction::Load { .. } => Some(Role::Read),
            TextureAction::Store => Some(Role::Write),
            TextureAction::Atomic(_) => Some(Role::AtomicUpdate),
            _ => None,
        };
        if let Some(role) = role.filter(|_| world.observer.is_watching()) {
            for lane in self
                .active
                .lanes()
                .filter(|&lane| operands.offset(texture(lane).1, lane, false).is_none())
            {
                world.observer.outside_texture(
                    self,
                    instr.site,
                    lane,
                    texture(lane).0,
                    operands.coordinates(lane),
                );
            }
            if self.kernel.slots[op.slot as usize].written {
                world.observer.accesses(self, &world.memories, instr.site, op.slot, role, place);
            }
        }

        let value = |lane| {
            [0, 1, 2, 3].map(|channel| u64::from(operands.word(input::VALUE + channel, lane)))
        };
        let whole = |[low, high, ..]: Texel| low | high << 32;
        match op.action {
            TextureAction::Load { .. } => {
                for lane in self.active.lanes() {
                    let format = texture(lane).1.format;
                    let texel = place(lane).map_or([0; 4], |at| {
                        format.decode(&world.memories[at.memory][at.offset..])
                    });
                    self.put_texel(instr, lane, texel);
                }
            }
            TextureAction::Store
                if binding
                    .textures
                    .iter()
                    .all(|layout| layout.format == TexelFormat::Rgba8Unorm) =>
            {
                for chunk in Ones(self.active.chunks) {
                    let channels = [0, 1, 2, 3]
                        .map(|channel| operands.inputs[input::VALUE + channel].chunk(chunk));
                    let [red, green, blue, alpha] =
                        channels.map(|channel| words!(|lane| unorm8(channel[lane])));
                    let packed = words!(|lane| red[lane]
                        | green[lane] << 8
                        | blue[lane] << 16
                        | alpha[lane] << 24);
                    for lane in Ones(self.active.bits[chunk].into()) {
                        if let Some(at) = place(chunk * packed.len() + lane) {
                            world.memories[at.memory][at.offset..][..4]
                                .copy_from_slice(&packed[lane].to_le_bytes());
                        }
                    }
                }
            }
            TextureAction::Store => {
                for (lane, at) in self.active.lanes().filter_map(|lane| Some((lane, place(lane)?)))
                {
                    let format = texture(lane).1.format;
                    let texel = if format.scalar() == Scalar::U64 {
                        [whole(value(lane)), 0, 0, 0]
                    } else {
                        value(lane)
                    };
                    format.encode(texel, &mut world.memories[at.memory][at.offset..]);
                }
            }
            TextureAction::Atomic(function) => {
                for lane in self.active.lanes() {
                    let before = place(lane).map_or(0, |at| {
                        let before = read_bytes(&world.memories, at);
                        let expected = [0, 1, 0, 0]
                            .map(|half| operands.word(input::EXPECTED + half, lane).into());
                        let new = function(before, whole(value(lane)), whole(expected));
                        write_bytes(&mut world.memories, at, new);
                        before
                    });
                    for (half, &reg) in instr.outputs().iter().enumerate() {
                        self.registers.put(reg, lane, (before >> (32 * half)) as u32);
                    }
                }
            }
            TextureAction::Sample(ref sampling) => {
                for lane in self.active.lanes() {
                    let (memory, layout) = texture(lane);
                    let sampler = self.bindings[sampling.sampler as usize].sampler;
                    let image = Image::new(&world.memories[memory], layout, op.dimension, sampler);
                    self.put_texel(
                        instr,
                        lane,
                        image.sample(sampling, &lookup(&operands, sampling, lane)),
                    );
                }
            }
            _ => {
                let answer = |lane| query(op, texture(lane).1, operands.word(input::LEVEL, lane));
                if operands.element.is_uniform() && operands.inputs[input::LEVEL].is_uniform() {
                    instr
                        .outputs()
                        .iter()
                        .zip(answer(0))
                        .for_each(|(&out, word)| self.registers.set_uniform(out, word));
                } else {
                    self.active
                        .lanes()
                        .for_each(|lane| self.put_texel(instr, lane, answer(lane).map(u64::from)));
                }
            }
        }
    }

    fn put_texel(&self, instr: &Instr, lane: usize, texel: Texel) {
        let words_each = instr.outputs().len().div_ceil(4);
        for (channel, regs) in texel.into_iter().zip(instr.outputs().chunks(words_each)) {
            for (half, &reg) in regs.iter().enumerate() {
                self.registers.put(reg, lane, (channel >> (32 * half)) as u32);
            }
        }
    }
}

/// What `TexelFormat::encode` does to one channel, in a form that vectorises.
#[inline(always)]
fn unorm8(bits: u32) -> u32 {
    let value = f32::from_bits(bits);
    let clamped = if value > 1.0 {
        1.0
    } else if value > 0.0 {
        value
    } else {
        0.0
    };
    // Next to 2²³ an f32 holds only whole numbers, and holds them in its low bits.
    (clamped * 255.0 + 8_388_608.0).to_bits() & 0xff
}

fn query(op: &TextureOp, layout: &TextureLayout, level: u32) -> [u32; 4] {
    match op.action {
        TextureAction::Levels => [layout.mips; 4],
        TextureAction::Layers if op.dimension == ImageDimension::Cube => [layout.layers / 6; 4],
        TextureAction::Layers => [layout.layers; 4],
        TextureAction::Samples => [layout.samples; 4],
        _ => {
            let [width, height, depth] = layout.extent(level.min(layout.mips.saturating_sub(1)));
            [width, height, depth, 0]
        }
    }
}

fn lookup(operands: &Operands, sampling: &Sampling, lane: usize) -> Lookup {
    let level = operands.word(input::LEVEL, lane);
    Lookup {
        coordinates: operands.floats(input::COORDINATES, lane),
        layer: operands.layer.lane(lane) as i32,
        level: if sampling.integer_level { level as i32 as f32 } else { f32::from_bits(level) },
        reference: f32::from_bits(operands.word(input::REFERENCE, lane)),
        offset: [0, 1, 2].map(|axis| operands.word(input::OFFSET + axis, lane) as i32),
        gradients: [0, 3].map(|first| operands.floats(input::GRADIENTS + first, lane)),
    }
}

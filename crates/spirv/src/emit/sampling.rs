//! Sampling and gathering.

use super::entry::quads;
use super::images::{Image, LOD};
use super::{Emitter, Number, Shape};
use crate::grammar::{Op, word};
use crate::module::Words;
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_tree::{BinaryOp, Constants, Evaluator, Expr, Level, Literal, Sample};

const BIAS: u32 = 1;
const GRADIENTS: u32 = 4;
const CONSTANT_OFFSET: u32 = 8;
const OFFSET: u32 = 16;

impl Emitter<'_> {
    pub(super) fn sample(&mut self, how: Sample, arguments: &[Expr]) -> Number {
        let value = self.try_sample(how, &mut arguments.iter());
        value.unwrap_or_else(|| Shape::single(Scalar::F32).holding(self.unexpected("this sample")))
    }

    fn try_sample(
        &mut self,
        how: Sample,
        arguments: &mut std::slice::Iter<Expr>,
    ) -> Option<Number> {
        let mut image = self.texture_operand(arguments.next()?);
        if image.sampler.is_none() && !image.texture.combined {
            image = self.with_sampler(image, arguments.next()?);
        }
        let mut float = |this: &mut Self| {
            let value = this.number(arguments.next()?);
            Some(this.cast(value, Scalar::F32))
        };
        let mut coordinate = float(self)?;
        let third = match how.gather {
            _ if how.compare => Some(float(self)?.id),
            component => component.map(|it| self.uint(it.into()).id),
        };
        let is_implicit = matches!(how.level, Level::Auto | Level::Bias) && how.gather.is_none();
        let has_derivatives = is_implicit && self.has_derivatives();
        if has_derivatives {
            self.use_derivatives();
        }
        let (mut mask, mut operands) = match how.level {
            Level::Auto | Level::Zero if how.gather.is_some() => (0, Words::new()),
            Level::Auto if has_derivatives => (0, Words::new()),
            Level::Auto | Level::Zero => {
                (LOD, [self.literal(Literal::Float(0.0), Scalar::F32).id][..].into())
            }
            Level::Bias if has_derivatives => (BIAS, [float(self)?.id][..].into()),
            Level::Exact | Level::Bias => (LOD, [float(self)?.id][..].into()),
            Level::Gradient => (GRADIENTS, [float(self)?.id, float(self)?.id][..].into()),
        };
        if how.offset {
            let offset = self.offset(arguments.next()?);
            let level = operands.first().filter(|_| mask == LOD).and_then(|it| self.known.get(it));
            if self.module.globals.get(offset.id).is_some() {
                mask |= CONSTANT_OFFSET;
                operands.push(offset.id);
            } else if how.gather.is_some() {
                self.module.require(word!(CAPABILITY, ImageGatherExtended));
                mask |= OFFSET;
                operands.push(offset.id);
            } else if level == Some(&Literal::Float(0.0)) {
                coordinate = self.moved(image, coordinate, offset);
            } else {
                self.fail("the offset of a sample must be a constant");
            }
        }
        let sampled = self.load_sampled(image);
        let op = match (how.compare, mask & (LOD | GRADIENTS) != 0) {
            (true, _) if how.gather.is_some() => Op::ImageDrefGather,
            (false, _) if how.gather.is_some() => Op::ImageGather,
            (true, true) => Op::ImageSampleDrefExplicitLod,
            (true, false) => Op::ImageSampleDrefImplicitLod,
            (false, true) => Op::ImageSampleExplicitLod,
            (false, false) => Op::ImageSampleImplicitLod,
        };
        let mut words = Words::from_slice(&[sampled, coordinate.id]);
        words.extend(third.into_iter().chain((mask != 0).then_some(mask)).chain(operands));
        let count = if how.compare && how.gather.is_none() { 1 } else { 4 };
        Some(self.compute(op, Shape { scalar: image.scalar, count }, &words))
    }

    /// A compute shader has them where it asks for them, and in HLSL from Shader Model 6.6.
    fn has_derivatives(&self) -> bool {
        self.entry().is_some_and(|entry| match entry.stage {
            Stage::Compute => {
                let asks = entry.modes.iter().any(|mode| mode.starts_with("DerivativeGroup"));
                (asks || self.is_from(Language::Hlsl)) && quads(entry) != (false, false)
            }
            stage => stage == Stage::Fragment,
        })
    }

    /// A constant wherever it can be.
    fn offset(&mut self, offset: &Expr) -> Number {
        let constants = Constants::default();
        let offset = match Evaluator::new(self.program, &constants).numbers(offset) {
            Some(numbers) => self.spell(&numbers, Scalar::I32),
            None => self.number(offset),
        };
        self.cast(offset, Scalar::I32)
    }

    /// Vulkan takes an offset that is known only at run time for gathers alone.
    fn moved(&mut self, image: Image, coordinate: Number, offset: Number) -> Number {
        let (size, shape) = (self.image_size(image, None), offset.shape().of(Scalar::F32));
        let (texels, size) = (self.fit(offset, shape), self.fit(size, shape));
        let mut distance = self.binary(BinaryOp::Divide, texels, size);
        if image.texture.arrayed {
            let layer = self.whole(0, Shape::single(Scalar::F32));
            distance = self.vector(&[distance, layer]);
        }
        self.binary(BinaryOp::Add, coordinate, distance)
    }
}

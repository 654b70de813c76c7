//! Texture instructions.

use super::functions::Call;
use super::{Builder, Num, Result, arithmetic};
use crate::code::{Op, Operands, Sampling, TextureAction, TextureOp, texture_input as input};
use crate::lanes::Reg;
use naga::{
    AtomicFunction, Expression, Handle, ImageDimension, ImageQuery, SampleLevel, Scalar,
    ScalarKind, TypeInner,
};
use shaderlens_model::Language;

/// The operands of one instruction, while they are gathered.
struct Gathered {
    args: [Reg; 3],
    inputs: [Reg; input::COUNT],
}

impl<'a> Builder<'a> {
    pub(super) fn image_read(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        let mut operands = Gathered { args: [Reg::ZERO; 3], inputs: [Reg::ZERO; input::COUNT] };
        let (image, action) = match call.function.expressions[handle] {
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                self.position(call, &mut operands, coordinate, array_index)?;
                self.gather(call, &mut operands, input::LEVEL, level.or(sample))?;
                (image, TextureAction::Load { clamp: self.language() == Language::Wgsl })
            }
            Expression::ImageQuery { image, query } => match query {
                ImageQuery::Size { level } => {
                    self.gather(call, &mut operands, input::LEVEL, level)?;
                    (image, TextureAction::Size)
                }
                ImageQuery::NumLevels => (image, TextureAction::Levels),
                ImageQuery::NumLayers => (image, TextureAction::Layers),
                ImageQuery::NumSamples => (image, TextureAction::Samples),
            },
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
            } => {
                self.position(call, &mut operands, coordinate, array_index)?;
                self.gather(call, &mut operands, input::OFFSET, offset)?;
                self.gather(call, &mut operands, input::REFERENCE, depth_ref)?;
                let (sampler, element) = self.pointer(call, sampler)?.resource();
                operands.args[1] = element;
                let mut sampling = Sampling {
                    sampler,
                    gather: gather.map(|component| component as usize),
                    compare: depth_ref.is_some(),
                    gradients: false,
                    integer_level: false,
                    clamp_to_edge,
                };
                match level {
                    SampleLevel::Auto | SampleLevel::Zero => {}
                    SampleLevel::Exact(level) | SampleLevel::Bias(level) => {
                        sampling.integer_level =
                            self.type_of(call, level).scalar_kind() != Some(ScalarKind::Float);
                        self.gather(call, &mut operands, input::LEVEL, Some(level))?;
                    }
                    SampleLevel::Gradient { x, y } => {
                        sampling.gradients = true;
                        self.gather(call, &mut operands, input::GRADIENTS, Some(x))?;
                        self.gather(call, &mut operands, input::GRADIENTS + 3, Some(y))?;
                    }
                }
                (image, TextureAction::Sample(sampling))
            }
            _ => return Err(self.unsupported("this use of a texture")),
        };
        let leaves = self.leaves(self.type_of(call, handle))?;
        let result: Vec<Num> = leaves.into_iter().map(|(_, scalar)| self.fresh(scalar)).collect();
        self.texture(
            call,
            image,
            action,
            operands,
            result.iter().flat_map(|num| num.words()).collect(),
        )?;
        Ok(result)
    }

    pub(super) fn image_write(
        &mut self,
        call: &mut Call<'a>,
        image: Handle<Expression>,
        coordinate: Handle<Expression>,
        layer: Option<Handle<Expression>>,
        value: Handle<Expression>,
        atomic: Option<&AtomicFunction>,
    ) -> Result<()> {
        let mut operands = Gathered { args: [Reg::ZERO; 3], inputs: [Reg::ZERO; input::COUNT] };
        self.position(call, &mut operands, coordinate, layer)?;
        self.gather(call, &mut operands, input::VALUE, Some(value))?;
        let scalar = self.type_of(call, value).scalar().unwrap_or(Scalar::U32);
        let action = atomic.map_or(TextureAction::Store, |function| {
            TextureAction::Atomic(arithmetic::atomic(function, scalar))
        });
        self.texture(call, image, action, operands, Vec::new())
    }

    /// Gives the value before.
    pub(super) fn texel_atomic(
        &mut self,
        call: &mut Call<'a>,
        image: Handle<Expression>,
        [coordinate, layer, value]: [Handle<Expression>; 3],
        function: AtomicFunction,
    ) -> Result<Num> {
        let mut operands = Gathered { args: [Reg::ZERO; 3], inputs: [Reg::ZERO; input::COUNT] };
        self.position(call, &mut operands, coordinate, Some(layer))?;
        self.gather(call, &mut operands, input::VALUE, Some(value))?;
        if let AtomicFunction::Exchange { compare } = function {
            self.gather(call, &mut operands, input::EXPECTED, compare)?;
        }
        let scalar = self.type_of(call, value).scalar().unwrap_or(Scalar::U32);
        let (action, before) =
            (TextureAction::Atomic(arithmetic::atomic(&function, scalar)), self.fresh(scalar));
        self.texture(call, image, action, operands, before.words().collect())?;
        Ok(before)
    }

    fn position(
        &mut self,
        call: &mut Call<'a>,
        operands: &mut Gathered,
        coordinate: Handle<Expression>,
        layer: Option<Handle<Expression>>,
    ) -> Result<()> {
        if let Some(layer) = layer {
            operands.args[2] = self.scalar(call, layer)?.low;
        }
        self.gather(call, operands, input::COORDINATES, Some(coordinate))
    }

    fn gather(
        &mut self,
        call: &mut Call<'a>,
        operands: &mut Gathered,
        at: usize,
        value: Option<Handle<Expression>>,
    ) -> Result<()> {
        if let Some(value) = value {
            let value = self.data(call, value)?;
            for (input, word) in
                operands.inputs[at..].iter_mut().zip(value.iter().flat_map(|num| num.words()))
            {
                *input = word;
            }
        }
        Ok(())
    }

    fn texture(
        &mut self,
        call: &mut Call<'a>,
        image: Handle<Expression>,
        action: TextureAction,
        mut operands: Gathered,
        outputs: Vec<Reg>,
    ) -> Result<()> {
        let dimension = match *self.pointee(call, image) {
            TypeInner::Image { dim, .. } => dim,
            _ => ImageDimension::D2,
        };
        let (slot, element) = self.pointer(call, image)?.resource();
        operands.args[0] = element;
        self.slots[slot as usize].written |=
            matches!(action, TextureAction::Store | TextureAction::Atomic(_));
        let op = Op::Texture(Box::new(TextureOp { slot, dimension, action }));
        self.emit_with(
            op,
            Reg::ZERO,
            &operands.args,
            Operands { inputs: operands.inputs.into(), outputs },
        );
        Ok(())
    }
}

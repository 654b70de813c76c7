//! Fits a file of numbers to a buffer, tensor or texture. The formats see each of those as a type.

use crate::scalars::Sink;
use crate::{Result, shape, texels};
use shaderlens_model::results::{Layout, TextureLayout};
use shaderlens_model::{Scalar, Type};
use shaderlens_script::{Data, Fitted};

pub trait Numbers {
    /// The length that it gives to the run-time array that ends `ty`.
    fn length(&self, ty: &Type) -> Result<usize>;

    /// Outermost first.
    fn shape(&self) -> Result<Vec<usize>>;

    fn write(&self, ty: &Type, sink: &mut Sink) -> Result<()>;

    /// The type of all its values, where the format has types.
    fn scalar(&self) -> Option<Scalar> {
        None
    }

    /// What a byte-address buffer takes, where the format has bytes of its own.
    fn bytes(&self) -> Option<&[u8]> {
        None
    }

    /// Its texels, where the file lists them by place.
    fn texel_list(&self) -> Option<&dyn texels::List> {
        None
    }
}

pub struct Typed<T>(pub T);

impl<T: Numbers> Data for Typed<T> {
    fn length(&self, ty: &Type, untyped: bool) -> Result<usize> {
        match self.0.bytes().filter(|_| untyped) {
            Some(bytes) => Ok(bytes.len().div_ceil(4)),
            None => self.0.length(ty),
        }
    }

    fn tensor_shape(&self, rank: usize) -> Result<Option<Vec<u32>>> {
        let mut found = self.0.shape()?;
        while found.len() > rank
            && let Some(spare) = found.iter().rposition(|&length| length == 1)
        {
            found.remove(spare);
        }
        match found.len() {
            axes if axes == rank => Ok(Some(found.into_iter().map(|it| it as u32).collect())),
            1 => Ok(None),
            _ => Err(format!(
                "it has the shape {}, but the tensor has rank {rank}",
                shape::describe(&found)
            )),
        }
    }

    fn texture(&self, planned: &TextureLayout) -> Result<TextureLayout> {
        texels::planned(&self.0, planned)
    }

    fn fit(&self, layout: &Layout, size: usize) -> Result<Fitted> {
        let mut sink = Sink::new(size, matches!(layout, Layout::Buffer { untyped: true, .. }));
        match (layout, self.0.bytes()) {
            (Layout::Buffer { untyped: true, .. }, Some(bytes)) => {
                sink.bytes.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte)
            }
            (Layout::Buffer { ty, .. }, _) => self.0.write(ty, &mut sink)?,
            (Layout::Tensor { element, shape }, _) => {
                let element = Type::scalar(crate::scalars::name(*element), *element);
                self.0.write(&shape::nested(element, shape), &mut sink)?
            }
            (Layout::Texture(texture), _) => texels::fill(&self.0, texture, &mut sink)?,
        }
        let Sink { bytes, mut remarks, rounded, .. } = sink;
        if rounded > 0 {
            remarks.push(format!(
                "rounding to the shader's narrower type changed {rounded} of its values"
            ));
        }
        Ok(Fitted { bytes: bytes.into(), remarks })
    }
}

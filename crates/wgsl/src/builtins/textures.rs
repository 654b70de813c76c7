//! The texture functions.

use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_tree::{AtomicOp, Level, TextureType, TypeId};

pub struct Form {
    pub name: &'static str,
    /// It is asked of a texture whose `texel` is the scalar alone.
    pub takes: fn(&TextureType) -> bool,
    pub parameters: &'static [Parameter],
    pub action: Action,
}

/// The type of each follows from the texture's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Texture,
    Sampler,
    Comparer,
    /// Of floats.
    Coordinates,
    /// Of integers.
    Position,
    /// Only an arrayed texture has it.
    Layer,
    Gradient,
    Float(&'static str),
    Integer(&'static str),
    /// A constant from 0 to 3.
    Component,
    /// A constant from -8 to 7. It may be left out, and only 2D and 3D textures have it.
    Offset,
    Texel,
    /// One channel of a texel.
    Channel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Dimensions,
    Layers,
    Levels,
    Samples,
    Load,
    Store,
    Sample(Level),
    ClampToEdge,
    Gather,
    /// wgpu's own.
    Atomic(AtomicOp),
}

fn mipmapped(texture: &TextureType) -> bool {
    texture.storage.is_none() && !texture.multisampled && !texture.external
}

fn colour(texture: &TextureType) -> bool {
    mipmapped(texture) && !texture.shadow
}

fn depth(texture: &TextureType) -> bool {
    mipmapped(texture) && texture.shadow
}

fn float(texture: &TextureType) -> bool {
    colour(texture) && texture.texel == TypeId::F32
}

fn has_gradients(texture: &TextureType) -> bool {
    float(texture) && texture.dimension != Dimension::D1
}

fn gathers(texture: &TextureType) -> bool {
    colour(texture) && matches!(texture.dimension, Dimension::D2 | Dimension::Cube)
}

fn has_edges(texture: &TextureType) -> bool {
    texture.external || float(texture) && texture.dimension == Dimension::D2 && !texture.arrayed
}

fn loads_levels(texture: &TextureType) -> bool {
    mipmapped(texture) && texture.dimension != Dimension::Cube
}

fn loads_plainly(texture: &TextureType) -> bool {
    texture.external || texture.storage.is_some_and(|access| access != Access::Write)
}

fn writable(texture: &TextureType) -> bool {
    texture.storage.is_some_and(|access| access != Access::Read)
}

fn atomic(texture: &TextureType) -> bool {
    texture.atomic
}

macro_rules! forms {
    ($($name:literal $takes:expr, $parameters:tt => $action:expr;)*) => {{
        use Parameter::*;
        &[$(Form { name: $name, takes: $takes, parameters: &$parameters, action: $action }),*]
    }};
}

pub static FORMS: &[Form] = forms! {
    "textureDimensions" |_| true, [Texture] => Action::Dimensions;
    "textureDimensions" mipmapped, [Texture, Integer("level")] => Action::Dimensions;
    "textureNumLayers" |it| it.arrayed, [Texture] => Action::Layers;
    "textureNumLevels" mipmapped, [Texture] => Action::Levels;
    "textureNumSamples" |it| it.multisampled, [Texture] => Action::Samples;
    "textureLoad" loads_levels, [Texture, Position, Layer, Integer("level")] => Action::Load;
    "textureLoad" |it| it.multisampled, [Texture, Position, Integer("sample")] => Action::Load;
    "textureLoad" loads_plainly, [Texture, Position, Layer] => Action::Load;
    "textureStore" writable, [Texture, Position, Layer, Texel] => Action::Store;
    "textureSample" |it| float(it) || depth(it),
        [Texture, Sampler, Coordinates, Layer, Offset] => Action::Sample(Level::Auto);
    "textureSampleBias" has_gradients,
        [Texture, Sampler, Coordinates, Layer, Float("bias"), Offset] => Action::Sample(Level::Bias);
    "textureSampleGrad" has_gradients,
        [Texture, Sampler, Coordinates, Layer, Gradient, Gradient, Offset]
        => Action::Sample(Level::Gradient);
    "textureSampleLevel" float,
        [Texture, Sampler, Coordinates, Layer, Float("level"), Offset]
        => Action::Sample(Level::Exact);
    "textureSampleLevel" depth,
        [Texture, Sampler, Coordinates, Layer, Integer("level"), Offset]
        => Action::Sample(Level::Exact);
    "textureSampleCompare" depth,
        [Texture, Comparer, Coordinates, Layer, Float("reference"), Offset]
        => Action::Sample(Level::Auto);
    "textureSampleCompareLevel" depth,
        [Texture, Comparer, Coordinates, Layer, Float("reference"), Offset]
        => Action::Sample(Level::Zero);
    "textureSampleBaseClampToEdge" has_edges,
        [Texture, Sampler, Coordinates] => Action::ClampToEdge;
    "textureGather" gathers,
        [Component, Texture, Sampler, Coordinates, Layer, Offset] => Action::Gather;
    "textureGather" depth, [Texture, Sampler, Coordinates, Layer, Offset] => Action::Gather;
    "textureGatherCompare" depth,
        [Texture, Comparer, Coordinates, Layer, Float("reference"), Offset] => Action::Gather;
    "textureAtomicAdd" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::Add);
    "textureAtomicAnd" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::And);
    "textureAtomicMax" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::Max);
    "textureAtomicMin" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::Min);
    "textureAtomicOr" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::Or);
    "textureAtomicXor" atomic, [Texture, Position, Layer, Channel] => Action::Atomic(AtomicOp::Xor);
};

pub fn forms(name: &str) -> impl Iterator<Item = &'static Form> {
    FORMS.iter().filter(move |form| form.name == name)
}

//! What a shader declares, in its own language's terms. Views and run scripts read only this.

use crate::{Language, Scalar, Span, Stage, TexelFormat, Type};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    pub language: Language,
    /// In the order of the module's entry points, with the same names.
    pub entry_points: Vec<EntryPoint>,
    /// Every declared resource, used or not, in source order.
    pub resources: Vec<Resource>,
    pub overrides: Vec<Override>,
    /// Of a source with no entry point: the structs that no buffer holds, as a storage buffer would.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub structs: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// With overrides at their defaults; 1 where an override has none.
    pub workgroup_size: [u32; 3],
    /// Indices into `Reflection::resources` of those that it uses.
    pub resources: Vec<usize>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    /// The variable, or the `cbuffer` or block where there is no variable.
    pub name: String,
    /// A GLSL block's own name, where it also has an instance name.
    pub block_name: Option<String>,
    /// The binding of its global in the module. `None` for immediates.
    pub binding: Option<Binding>,
    /// The length of an array of resources; 0 when the source gives none.
    pub count: Option<u32>,
    pub kind: ResourceKind,
    /// Its type as the source spells it, such as `RWStructuredBuffer<float3>`.
    pub type_name: String,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceKind {
    Buffer(Buffer),
    Texture(Texture),
    StorageTexture(StorageTexture),
    Sampler { comparison: bool },
    Tensor(Tensor),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub space: BufferSpace,
    pub access: Access,
    /// The whole buffer: a structured, typed or byte-address buffer is an array sized at run time.
    pub ty: Type,
    /// A byte-address buffer, whose `ty` is words for want of a better type.
    pub untyped: bool,
    /// The hidden buffer of one `u32` behind `Append`, `Consume` and `IncrementCounter`.
    pub counter: Option<Binding>,
    /// Where the language's own compiler gives an API other offsets or strides than `ty` has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_layouts: Vec<OtherLayout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherLayout {
    /// `Direct3D` or `Vulkan`.
    pub api: String,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BufferSpace {
    Uniform,
    Storage,
    /// WGSL's immediates and Vulkan's push constants.
    Immediate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Access {
    /// The name in WGSL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::ReadWrite => "read_write",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub sampled: Sampled,
    /// The other half of a combined sampler.
    pub sampler: Option<Binding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageTexture {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub format: TexelFormat,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
}

/// What reading a sampled texture gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampled {
    Float,
    Sint,
    Uint,
    Depth,
    External,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tensor {
    pub element: Scalar,
    pub rank: u32,
    pub access: Access,
}

/// A WGSL override or a specialisation constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub name: String,
    pub id: Option<u16>,
    pub scalar: Scalar,
    pub has_default: bool,
    /// The default, where it is a plain number.
    pub default: Option<f64>,
    #[serde(default, skip_serializing_if = "Sizes::is_nothing")]
    pub sizes: Sizes,
    pub span: Span,
}

/// The most that the value of an override decides, beyond what the shader computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sizes {
    #[default]
    Nothing,
    Workgroup,
    /// The shader is compiled for each of its values, as for the length of a local array.
    Variables,
    /// The layout of a buffer, or the length of an array of resources.
    Resources,
}

impl Sizes {
    fn is_nothing(&self) -> bool {
        *self == Self::Nothing
    }
}

/// An attribute that matters to a run, such as Slang's `[playground::ZEROS(64)]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub arguments: Vec<AttributeArgument>,
    pub span: Span,
}

impl Attribute {
    /// Not written as an attribute: the name of a uniform, and the scalars of its initialiser.
    pub const INITIAL_VALUE: &str = "initial_value";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AttributeArgument {
    Number(f64),
    Text(String),
}

impl EntryPoint {
    /// The lanes in a subgroup, as near to `wanted` as its `[WaveSize]` allows. With no wish, it is
    /// the size that the attribute prefers, if there is one.
    pub fn subgroup_size(&self, wanted: Option<u32>) -> Option<u32> {
        let stated = self.attributes.iter().filter(|it| it.name.eq_ignore_ascii_case("WaveSize"));
        let sizes = stated.flat_map(|it| &it.arguments).filter_map(|argument| match *argument {
            AttributeArgument::Number(size) => Some(size as u32),
            AttributeArgument::Text(_) => None,
        });
        match sizes.collect::<Vec<_>>()[..] {
            [] => wanted,
            [only] => Some(only),
            [least, most, ref preferred @ ..] => {
                Some(wanted.or(preferred.first().copied()).unwrap_or(32).min(most).max(least))
            }
        }
    }
}

impl Override {
    /// A value for it, as `WriteOptions::constants` has them.
    pub fn setting(&self, value: f64) -> (String, String) {
        let text = match self.scalar {
            Scalar::Bool => (value != 0.0).to_string(),
            _ => value.to_string(),
        };
        (self.id.map_or_else(|| self.name.clone(), |id| id.to_string()), text)
    }
}

impl Reflection {
    /// Finds a resource by its variable's name, or else by its block's.
    pub fn resource_named(&self, name: &str) -> Option<usize> {
        let position =
            |matches: &dyn Fn(&Resource) -> bool| self.resources.iter().position(matches);
        position(&|resource| resource.name == name)
            .or_else(|| position(&|resource| resource.block_name.as_deref() == Some(name)))
    }

    /// Whether two resources are blocks at one binding, and so views of one memory. WGSL's
    /// resources are not, since no entry point uses both.
    pub fn share_memory(&self, first: usize, second: usize) -> bool {
        let binding = self.resources[first].binding;
        self.language != Language::Wgsl
            && binding.is_some()
            && binding == self.resources[second].binding
    }

    pub fn entry_point_named(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.name == name)
    }
}

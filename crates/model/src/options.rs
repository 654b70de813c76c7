//! Options for reading and writing shaders. Links store them, so every field has a default.

use crate::{Language, Stage};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub language: Language,
    /// The stage of a `main` that does not state its own. Inferred from the source when `None`.
    pub stage: Option<Stage>,
    /// Makes this function an entry point even if nothing in the source marks it as one.
    pub entry: Option<String>,
    /// Macros, as name and replacement.
    pub defines: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Hlsl,
    Spirv,
    Msl,
    Glsl,
    Wgsl,
    Reflection,
}

impl Target {
    pub fn title(self) -> &'static str {
        match self {
            Self::Hlsl => "HLSL",
            Self::Spirv => "SPIR-V",
            Self::Msl => "MSL",
            Self::Glsl => "GLSL",
            Self::Wgsl => "WGSL",
            Self::Reflection => "Reflection",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WriteOptions {
    /// Every entry point when `None`.
    pub entry: Option<String>,
    /// The lowest that the shader allows, from 6.0 up, when `None`.
    pub shader_model: Option<Version>,
    /// The default version when `None`.
    pub spirv_version: Option<Version>,
    #[serde(skip_serializing_if = "is_default")]
    pub glsl: GlslFlavour,
    /// Values for overrides and specialisation constants: a name or an id, and a number or a `bool`.
    #[serde(skip_serializing_if = "is_default")]
    pub constants: Vec<(String, String)>,
    #[serde(skip_serializing_if = "is_default")]
    pub shifts: Vec<RegisterShift>,
    /// SPIR-V holds the source, and the line of each instruction.
    #[serde(skip_serializing_if = "is_default")]
    pub debug_info: bool,
    pub safety: Safety,
    pub line_map: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GlslFlavour {
    /// 4.60, with one list of bindings for each kind of resource.
    #[default]
    OpenGl,
    /// 4.60, with sets, push constants and specialisation constants.
    Vulkan,
    /// ES 3.00, for WebGL 2.
    Es,
}

/// Moves a class of HLSL registers to other Vulkan bindings, as dxc's `-fvk-t-shift` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterShift {
    /// One of `b`, `t`, `u` and `s`.
    pub class: char,
    pub by: u32,
    /// Every space when `None`.
    pub space: Option<u32>,
}

/// A major and a minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version(pub u8, pub u8);

impl Version {
    pub const SHADER_MODELS: [Self; 11] = [
        Self(5, 1),
        Self(6, 0),
        Self(6, 1),
        Self(6, 2),
        Self(6, 3),
        Self(6, 4),
        Self(6, 5),
        Self(6, 6),
        Self(6, 7),
        Self(6, 8),
        Self(6, 9),
    ];
}

/// Code that guards against a faulty shader, beyond what its language promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Safety {
    pub bound_loops: bool,
    pub clamp_indices: bool,
    pub zero_workgroup_memory: bool,
    /// Guards as wgpu writes them, which leave buffers to the driver, in naga's untidied text.
    pub as_wgpu: bool,
    /// Leaves out the guards of memory that the language promises, unless they are asked for above.
    #[serde(skip_serializing_if = "is_default")]
    pub unguarded: bool,
}

impl Safety {
    /// What wgpu itself emits.
    pub const WGPU: Self = Self {
        bound_loops: true,
        clamp_indices: true,
        zero_workgroup_memory: true,
        as_wgpu: true,
        unguarded: false,
    };

    /// With what a shader in this language may count on asked for by name.
    pub fn for_language(self, language: Language) -> Self {
        let promised = language == Language::Wgsl && !self.unguarded;
        Self {
            clamp_indices: self.clamp_indices || promised,
            zero_workgroup_memory: self.zero_workgroup_memory || promised,
            ..self
        }
    }

    /// The setting under which a shader in this language gets these three guards and no more.
    pub fn exactly(self, language: Language) -> Self {
        let promised = Self::default().for_language(language);
        let unguarded = promised.clamp_indices && !self.clamp_indices
            || promised.zero_workgroup_memory && !self.zero_workgroup_memory
            || self.unguarded && promised == Self::default();
        let is_asked = |on: bool, promised: bool| on && (unguarded || !promised);
        Self {
            clamp_indices: is_asked(self.clamp_indices, promised.clamp_indices),
            zero_workgroup_memory: is_asked(
                self.zero_workgroup_memory,
                promised.zero_workgroup_memory,
            ),
            unguarded,
            ..self
        }
    }
}

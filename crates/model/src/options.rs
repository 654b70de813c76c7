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
    pub safety: Safety,
    pub line_map: bool,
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

/// Code that guards against a faulty shader. It is off for reading, and always on for running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Safety {
    pub bound_loops: bool,
    pub clamp_indices: bool,
    pub zero_workgroup_memory: bool,
    /// Guards as wgpu writes them, which leave buffers to the driver, in naga's untidied text.
    pub as_wgpu: bool,
}

impl Safety {
    /// What wgpu itself emits.
    pub const WGPU: Self =
        Self { bound_loops: true, clamp_indices: true, zero_workgroup_memory: true, as_wgpu: true };

    /// What a shader in this language may count on, so that output which gets shipped should have it.
    pub fn promised_by(language: Language) -> Self {
        let is_wgsl = language == Language::Wgsl;
        Self { clamp_indices: is_wgsl, zero_workgroup_memory: is_wgsl, ..Self::default() }
    }
}

//! Source languages and shader stages, and what a file name says about them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Wgsl,
    Hlsl,
    Slang,
    Glsl,
}

impl Language {
    pub const ALL: [Self; 4] = [Self::Wgsl, Self::Hlsl, Self::Slang, Self::Glsl];

    /// The name in options and links, which is also a file extension.
    pub fn id(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Hlsl => "hlsl",
            Self::Slang => "slang",
            Self::Glsl => "glsl",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Hlsl => "HLSL",
            Self::Slang => "Slang",
            Self::Glsl => "GLSL",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.id().eq_ignore_ascii_case(id))
    }

    pub fn from_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::from_id(extension).or(Stage::from_id(extension).map(|_| Self::Glsl))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Compute, Self::Vertex, Self::Fragment];

    /// The name in options and links, which is also GLSL's file extension.
    pub fn id(self) -> &'static str {
        match self {
            Self::Compute => "comp",
            Self::Vertex => "vert",
            Self::Fragment => "frag",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.id().eq_ignore_ascii_case(id))
    }

    /// Reads both `x.frag` and `x.frag.hlsl`.
    pub fn from_path(path: &str) -> Option<Self> {
        let (_, extensions) = path.rsplit(['/', '\\']).next()?.split_once('.')?;
        extensions.rsplit('.').take(2).find_map(Self::from_id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_gives_the_language_and_stage() {
        let read = |path| (Language::from_path(path), Stage::from_path(path));
        assert_eq!(read("a/b.wgsl"), (Some(Language::Wgsl), None));
        assert_eq!(read("x.frag.HLSL"), (Some(Language::Hlsl), Some(Stage::Fragment)));
        assert_eq!(read("spv.tensor.comp"), (Some(Language::Glsl), Some(Stage::Compute)));
        assert_eq!(read("a.vert/comp.slang"), (Some(Language::Slang), None));
        assert_eq!(read("notes.txt"), (None, None));
    }
}

//! The names that a document's files are saved under.

use crate::{Language, Stage};

/// The name for the source, which opens again in the same language and stage. `stage` is the one
/// that the user chose; without it the title's holds.
pub fn of_source(title: &str, language: Language, stage: Option<Stage>) -> String {
    let stage = stage.or(Stage::from_path(title));
    match (language, stage) {
        _ if (Language::from_path(title), Stage::from_path(title)) == (Some(language), stage) => {
            with_extension(title, title.rsplit('.').next().unwrap_or_default())
        }
        (Language::Glsl, Some(stage)) => with_extension(title, stage.id()),
        (Language::Hlsl | Language::Slang, Some(stage)) => {
            format!("{}.{}", with_extension(title, stage.id()), language.id())
        }
        _ => with_extension(title, language.id()),
    }
}

/// The title as a file name, with `extension` in place of a shader's. A stage is named once.
pub fn with_extension(title: &str, extension: &str) -> String {
    let mut stem = without(title, |last| Language::from_id(last).is_some());
    if stem.len() == title.len() || Stage::from_id(extension).is_some() {
        stem = without(stem, |last| Stage::from_id(last).is_some());
    }
    let words = stem.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    format!("{}.{extension}", if stem.is_empty() { "shader" } else { &stem })
}

fn without(name: &str, is_extension: fn(&str) -> bool) -> &str {
    name.rsplit_once('.').filter(|(_, last)| is_extension(last)).map_or(name, |(stem, _)| stem)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{Glsl, Hlsl, Wgsl};

    #[test]
    fn a_saved_source_names_its_stage_once() {
        for (title, language, stage, name) in [
            ("a.vert.glsl", Glsl, None, "a.vert.glsl"),
            ("a.vert.glsl", Glsl, Some(Stage::Vertex), "a.vert.glsl"),
            ("a.vert.glsl", Glsl, Some(Stage::Fragment), "a.frag"),
            ("a.vert", Glsl, None, "a.vert"),
            ("a.vert", Hlsl, None, "a.vert.hlsl"),
            ("a.vert", Wgsl, None, "a.wgsl"),
            ("a.frag.hlsl", Hlsl, Some(Stage::Vertex), "a.vert.hlsl"),
            ("Game of Life v1.2", Wgsl, None, "Game-of-Life-v1.2.wgsl"),
            ("", Glsl, Some(Stage::Compute), "shader.comp"),
        ] {
            assert_eq!(of_source(title, language, stage), name);
        }
    }

    #[test]
    fn an_output_takes_the_place_of_the_extension() {
        assert_eq!(with_extension("a.vert.glsl", "spv"), "a.vert.spv");
        assert_eq!(with_extension("a.vert.hlsl", "vert"), "a.vert");
        assert_eq!(with_extension("a.comp", "hlsl"), "a.hlsl");
    }
}

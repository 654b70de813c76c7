//! The commands that compile the output, and those that give its interface from the source.

use crate::model::Model;
use shaderlens_model::{Language, Stage};
use shaderlens_tree::{EntryPoint, Program};

fn profile(model: Model, stage: Stage) -> String {
    let stage = match stage {
        Stage::Compute => "cs",
        Stage::Vertex => "vs",
        Stage::Fragment => "ps",
    };
    format!("{stage}_{}_{}", model.version.0, model.version.1)
}

pub fn own(model: Model, stage: Stage, entry: &str) -> String {
    compile(model, stage, entry, "shader.hlsl")
}

fn compile(model: Model, stage: Stage, entry: &str, file: &str) -> String {
    let profile = profile(model, stage);
    if model.is_for_fxc() {
        return format!("fxc /T {profile} /E {entry} {file}");
    }
    let narrow = if model.has_16_bit_types { " -enable-16bit-types" } else { "" };
    format!("dxc -T {profile} -E {entry} -HV 2021{narrow} {file}")
}

/// `None` for a language that has no compiler of its own for Direct3D.
pub fn peer(program: &Program, model: Model, entry: &EntryPoint) -> Option<String> {
    match program.language {
        Language::Hlsl => Some(compile(model, entry.stage, &entry.name, "source.hlsl")),
        Language::Slang => {
            // slangc numbers the parameters of the entry points that it is given one after another.
            let entries = program.entry_points.iter().map(|it| format!(" -entry {}", it.name));
            let (entries, version) = (entries.collect::<String>(), model.version);
            let is_first = program.entry_points[0].function == entry.function;
            let profile = format!("sm_{}_{}", version.0, version.1);
            is_first
                .then(|| format!("slangc source.slang -target hlsl -profile {profile}{entries}"))
        }
        Language::Wgsl | Language::Glsl => None,
    }
}

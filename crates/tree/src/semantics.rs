//! What a semantic means in each stage.

use naga::BuiltIn;
use shaderlens_model::Stage;

pub enum Meaning {
    BuiltIn(BuiltIn),
    /// A colour output at this location.
    Target(u32),
    /// It gets a location like any other.
    Varying,
}

/// The name in lower case, and the number at its end.
pub fn parts(semantic: &str) -> (String, u32) {
    let name = semantic.trim_end_matches(|c: char| c.is_ascii_digit());
    (name.to_ascii_lowercase(), semantic[name.len()..].parse().unwrap_or(0))
}

pub fn meaning(semantic: &str, stage: Stage, is_output: bool) -> Result<Meaning, String> {
    use Stage::{Compute, Fragment, Vertex};
    let (name, number) = parts(semantic);
    let Some(name) = name.strip_prefix("sv_") else { return Ok(Meaning::Varying) };
    Ok(Meaning::BuiltIn(match (name, stage, is_output) {
        ("dispatchthreadid", Compute, false) => BuiltIn::GlobalInvocationId,
        ("groupthreadid", Compute, false) => BuiltIn::LocalInvocationId,
        ("groupindex", Compute, false) => BuiltIn::LocalInvocationIndex,
        ("groupid", Compute, false) => BuiltIn::WorkGroupId,
        ("waveindex", Compute, false) => BuiltIn::SubgroupId,
        ("wavelaneindex", Compute | Fragment, false) => BuiltIn::SubgroupInvocationId,
        ("wavelanecount", Compute | Fragment, false) => BuiltIn::SubgroupSize,
        ("vertexid" | "vulkanvertexid", Vertex, false) => BuiltIn::VertexIndex,
        ("instanceid" | "vulkaninstanceid", Vertex, false) => BuiltIn::InstanceIndex,
        ("startvertexlocation", Vertex, false) => BuiltIn::BaseVertex,
        ("startinstancelocation", Vertex, false) => BuiltIn::BaseInstance,
        ("drawindex", Vertex, false) => BuiltIn::DrawIndex,
        ("viewid", Vertex | Fragment, false) => BuiltIn::ViewIndex,
        ("position", Vertex, true) | ("position", Fragment, false) => {
            BuiltIn::Position { invariant: false }
        }
        ("pointsize", Vertex, true) => BuiltIn::PointSize,
        ("clipdistance", Vertex, true) | ("clipdistance", Fragment, false) => {
            BuiltIn::ClipDistances
        }
        ("culldistance", Vertex, true) | ("culldistance", Fragment, false) => BuiltIn::CullDistance,
        ("pointcoord", Fragment, false) => BuiltIn::PointCoord,
        ("isfrontface", Fragment, false) => BuiltIn::FrontFacing,
        ("sampleindex", Fragment, false) => BuiltIn::SampleIndex,
        ("primitiveid", Fragment, false) => BuiltIn::PrimitiveIndex,
        ("barycentrics", Fragment, false) => BuiltIn::Barycentric { perspective: true },
        ("coverage", Fragment, _) => BuiltIn::SampleMask,
        ("depth" | "depthgreaterequal" | "depthlessequal", Fragment, true) => BuiltIn::FragDepth,
        ("target", Fragment, true) => return Ok(Meaning::Target(number)),
        // To a vertex shader's input, and between stages, these are names like any other.
        ("position" | "clipdistance" | "culldistance" | "pointsize", Vertex | Fragment, false)
        | ("instanceid" | "vertexid", Vertex | Fragment, _) => return Ok(Meaning::Varying),
        _ => {
            let direction = if is_output { "output" } else { "input" };
            return Err(format!(
                "'{semantic}' is not supported as an {direction} of a {} shader",
                stage.name()
            ));
        }
    }))
}

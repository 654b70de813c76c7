//! The semantic of each stage variable, and its place in a signature.

use super::intrinsics::unsupported;
use naga::{BuiltIn, ConservativeDepth};
use shaderlens_model::{Diagnostic, Span, Stage};
use shaderlens_tree::{Io, semantics};

/// Direct3D has 32 registers between stages, of which system values take a few.
pub const LOCATIONS: u32 = 28;

/// `depth` is the promise about a written depth that the signature may carry.
pub fn semantic(
    io: &Io,
    stage: Stage,
    is_output: bool,
    depth: Option<ConservativeDepth>,
    span: Span,
) -> Result<String, Diagnostic> {
    let location = io.location.unwrap_or(0);
    let own = match io.builtin {
        None if stage == Stage::Fragment && is_output => {
            format!("SV_Target{}", location + io.blend_source.unwrap_or(0))
        }
        None => match &io.semantic {
            Some(written) if semantics::parts(written).0 == "sv_pointsize" => "PSIZE".into(),
            written => return Ok(written.clone().unwrap_or(format!("LOC{location}"))),
        },
        Some(BuiltIn::Barycentric { perspective: false }) => "SV_Barycentrics1".into(),
        Some(builtin) => match system_value(builtin, depth) {
            Some(name) => name.into(),
            None => return Err(unsupported("this built-in value", span)),
        },
    };
    // The source's own spelling stays.
    let is_same = |written: &&String| {
        let (written, own) = (semantics::parts(written), semantics::parts(&own));
        written.0.starts_with(&own.0) && (io.builtin.is_some() || written.1 == own.1)
    };
    Ok(io.semantic.as_ref().filter(is_same).cloned().unwrap_or(own))
}

fn system_value(builtin: BuiltIn, depth: Option<ConservativeDepth>) -> Option<&'static str> {
    Some(match builtin {
        BuiltIn::Position { .. } => "SV_Position",
        BuiltIn::ViewIndex => "SV_ViewID",
        BuiltIn::BaseInstance => "SV_StartInstanceLocation",
        BuiltIn::BaseVertex => "SV_StartVertexLocation",
        BuiltIn::ClipDistances => "SV_ClipDistance",
        BuiltIn::CullDistance => "SV_CullDistance",
        BuiltIn::InstanceIndex => "SV_InstanceID",
        BuiltIn::VertexIndex => "SV_VertexID",
        BuiltIn::PointSize => "PSIZE",
        BuiltIn::FragDepth => match depth {
            Some(ConservativeDepth::GreaterEqual) => "SV_DepthGreaterEqual",
            Some(ConservativeDepth::LessEqual) => "SV_DepthLessEqual",
            _ => "SV_Depth",
        },
        BuiltIn::FrontFacing => "SV_IsFrontFace",
        BuiltIn::PrimitiveIndex => "SV_PrimitiveID",
        BuiltIn::Barycentric { .. } => "SV_Barycentrics",
        BuiltIn::SampleIndex => "SV_SampleIndex",
        BuiltIn::SampleMask => "SV_Coverage",
        BuiltIn::GlobalInvocationId => "SV_DispatchThreadID",
        BuiltIn::LocalInvocationId => "SV_GroupThreadID",
        BuiltIn::LocalInvocationIndex => "SV_GroupIndex",
        BuiltIn::WorkGroupId => "SV_GroupID",
        _ => return None,
    })
}

/// Direct3D links stages by register, so both list the position, then the locations, then the rest.
pub fn rank(io: &Io) -> u64 {
    match io.builtin {
        Some(BuiltIn::Position { .. }) => 0,
        None => 1 + u64::from(io.location.unwrap_or(0)),
        Some(_) => u64::MAX,
    }
}

pub fn is_position(io: &Io) -> bool {
    matches!(io.builtin, Some(BuiltIn::Position { .. }))
}

/// The locations below the highest of these that none of them has.
pub fn gaps(ios: &mut dyn Iterator<Item = &Io>) -> Vec<u32> {
    let taken: Vec<_> =
        ios.filter(|io| io.builtin.is_none()).filter_map(|io| io.location).collect();
    let highest = taken.iter().copied().max().filter(|it| *it < LOCATIONS).unwrap_or(0);
    (0..highest).filter(|location| !taken.contains(location)).collect()
}

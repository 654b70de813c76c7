//! The attributes of what enters and leaves a stage.

use super::Checker;
use super::attributes::Attributes;
use crate::syntax::ast::Attribute;
use crate::types::{Element, Kind, Member, Ty};
use naga::{BuiltIn as B, ConservativeDepth, Interpolation, Sampling};
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Span, Stage};
use shaderlens_tree::{self as tree, Io, Length};

pub(super) const IO_ATTRIBUTES: [&str; 5] =
    ["blend_src", "builtin", "interpolate", "invariant", "location"];

#[derive(Clone, Copy)]
pub(super) struct BuiltInValue {
    pub name: &'static str,
    built_in: B,
    pub ty: &'static str,
    /// The stages that take it in, and the one that gives it out.
    pub inputs: &'static [Stage],
    pub output: Option<Stage>,
    /// The extension that it needs. `wgpu` is none, but stands for wgpu's own.
    extension: &'static str,
}

pub(super) const BUILT_INS: [BuiltInValue; 24] = {
    use Stage::{Compute as C, Fragment as F, Vertex as V};
    const fn row(
        (name, built_in, ty): (&'static str, B, &'static str),
        (inputs, output): (&'static [Stage], Option<Stage>),
        extension: &'static str,
    ) -> BuiltInValue {
        BuiltInValue { name, built_in, ty, inputs, output, extension }
    }
    const FLAT: B = B::Barycentric { perspective: false };
    [
        row(("position", B::Position { invariant: false }, "vec4<f32>"), (&[F], Some(V)), ""),
        row(("vertex_index", B::VertexIndex, "u32"), (&[V], None), ""),
        row(("instance_index", B::InstanceIndex, "u32"), (&[V], None), ""),
        row(("clip_distances", B::ClipDistances, ""), (&[], Some(V)), "clip_distances"),
        row(("front_facing", B::FrontFacing, "bool"), (&[F], None), ""),
        row(("frag_depth", B::FragDepth, "f32"), (&[], Some(F)), ""),
        row(("primitive_index", B::PrimitiveIndex, "u32"), (&[F], None), "primitive_index"),
        row(("sample_index", B::SampleIndex, "u32"), (&[F], None), ""),
        row(("sample_mask", B::SampleMask, "u32"), (&[F], Some(F)), ""),
        row(("local_invocation_id", B::LocalInvocationId, "vec3<u32>"), (&[C], None), ""),
        row(("local_invocation_index", B::LocalInvocationIndex, "u32"), (&[C], None), ""),
        row(("global_invocation_id", B::GlobalInvocationId, "vec3<u32>"), (&[C], None), ""),
        row(("global_invocation_index", B::GlobalInvocationId, "u32"), (&[C], None), ""),
        row(("workgroup_id", B::WorkGroupId, "vec3<u32>"), (&[C], None), ""),
        row(("workgroup_index", B::WorkGroupId, "u32"), (&[C], None), ""),
        row(("num_workgroups", B::NumWorkGroups, "vec3<u32>"), (&[C], None), ""),
        row(
            ("subgroup_invocation_id", B::SubgroupInvocationId, "u32"),
            (&[C, F], None),
            "subgroups",
        ),
        row(("subgroup_size", B::SubgroupSize, "u32"), (&[C, F], None), "subgroups"),
        row(("subgroup_id", B::SubgroupId, "u32"), (&[C], None), "subgroups"),
        row(("num_subgroups", B::NumSubgroups, "u32"), (&[C], None), "subgroups"),
        row(("draw_index", B::DrawIndex, "u32"), (&[V], None), "draw_index"),
        row(("view_index", B::ViewIndex, "u32"), (&[V, F], None), "wgpu"),
        row(
            ("barycentric", B::Barycentric { perspective: true }, "vec3<f32>"),
            (&[F], None),
            "wgpu",
        ),
        row(("barycentric_no_perspective", FLAT, "vec3<f32>"), (&[F], None), "wgpu"),
    ]
};

impl BuiltInValue {
    pub fn of(io: &Io) -> Option<Self> {
        BUILT_INS
            .into_iter()
            .find(|it| Some(it.built_in) == io.builtin && it.is_linear() == io.linear)
    }

    fn is_linear(&self) -> bool {
        matches!(self.built_in, B::GlobalInvocationId | B::WorkGroupId) && self.ty == "u32"
    }
}

const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("perspective", Interpolation::Perspective),
    ("linear", Interpolation::Linear),
    ("flat", Interpolation::Flat),
];
const FLAT_SAMPLINGS: [(&str, Sampling); 2] =
    [("first", Sampling::First), ("either", Sampling::Either)];
const SAMPLINGS: [(&str, Sampling); 3] =
    [("center", Sampling::Center), ("centroid", Sampling::Centroid), ("sample", Sampling::Sample)];
const DEPTH_MODES: [(&str, ConservativeDepth); 2] =
    [("less", ConservativeDepth::LessEqual), ("greater", ConservativeDepth::GreaterEqual)];

impl<'a> Checker<'_, 'a> {
    /// Checks all that does not depend on the stage.
    pub(super) fn io(&mut self, attributes: &Attributes<'_, 'a>, ty: Ty) -> Io {
        let errors = self.report.errors;
        let mut io = Io { location: self.number(attributes, "location"), ..Io::default() };
        if let Some(attribute) = attributes.get("builtin") {
            self.built_in_value(attribute, ty, &mut io);
        }
        let number = self.types[ty].flat().map(|it| it.0).filter(|&it| it != Element::BOOL);
        let location = attributes.get("location");
        if let Some(location) = location.filter(|_| number.is_none() && ty != Ty::ERROR) {
            let name = self.types.name(ty);
            let message = format!("`@location` is for a number or a vector of them, not `{name}`");
            self.error(message, location.span);
        }
        for attribute in ["interpolate", "blend_src"].iter().flat_map(|name| attributes.get(name)) {
            if location.is_none() {
                self.error(format!("`@{}` needs `@location`", attribute.name.text), attribute.span);
            }
        }
        if let Some(attribute) = attributes.get("interpolate") {
            let arguments = attribute.arguments();
            io.interpolation = self.word(&arguments[0], "interpolation type", &INTERPOLATIONS);
            let is_flat = io.interpolation.is_none_or(|it| it == Interpolation::Flat);
            let samplings: &[_] = if is_flat { &FLAT_SAMPLINGS } else { &SAMPLINGS };
            let sampling = arguments.get(1).filter(|_| io.interpolation.is_some());
            io.sampling = sampling.and_then(|it| self.word(it, "kind of sampling", samplings));
            if !is_flat && number.is_some_and(|it| it.scalar().is_integer()) {
                self.error("integers can only be `@interpolate(flat)`", attribute.span);
            }
        }
        if let Some(attribute) = attributes.get("invariant") {
            io.invariant = true;
            if !matches!(io.builtin, Some(B::Position { .. })) {
                self.error("`@invariant` is only for `@builtin(position)`", attribute.span);
            }
        }
        if let Some(attribute) = attributes.get("blend_src") {
            self.need("dual_source_blending", "@blend_src", attribute.span);
            io.blend_source = self.number(attributes, "blend_src");
            if io.blend_source > Some(1) || io.location > Some(0) {
                self.error("`@blend_src` must be 0 or 1, at `@location(0)`", attribute.span);
            }
        }
        self.has_interface &= self.report.errors == errors;
        io
    }

    fn built_in_value(&mut self, attribute: &Attribute<'a>, ty: Ty, io: &mut Io) {
        let (arguments, span) = (attribute.arguments(), attribute.span);
        let options = BUILT_INS.map(|value| (value.name, value));
        let Some(value) = self.word(&arguments[0], "built-in value", &options) else { return };
        (io.builtin, io.linear) = (Some(value.built_in), value.is_linear());
        match value.extension {
            "" => {}
            "wgpu" => self.note_wgpu(value.name, span),
            extension => self.need(extension, value.name, span),
        }
        let (fits, wanted) = match value.built_in {
            B::ClipDistances => (
                matches!(self.types[ty].kind, Kind::Array(Ty::F32, Length::Fixed(..=8))),
                "an array of at most 8 `f32`".into(),
            ),
            _ => (self.types.name(ty) == value.ty, format!("`{}`", value.ty)),
        };
        if !fits && ty != Ty::ERROR {
            let (name, found) = (value.name, self.types.name(ty));
            self.error(format!("`@builtin({name})` must be {wanted}, not `{found}`"), span);
        }
        match arguments.get(1) {
            Some(mode) if value.built_in == B::FragDepth => {
                io.depth_mode = self.word(mode, "depth mode", &DEPTH_MODES);
            }
            Some(mode) => self.error("only `frag_depth` takes a second argument", mode.span),
            None => {}
        }
    }

    /// Of the members of one struct.
    pub(super) fn distinct_locations(&mut self, members: &[tree::Member], types: &[Member]) {
        let located = || members.iter().zip(types).filter(|(it, _)| it.io.location.is_some());
        let mut taken = FxHashMap::default();
        for (member, _) in located() {
            let key = (member.io.location, member.io.blend_source);
            if let Some(first) = taken.insert(key, member.span) {
                self.used_twice(&member.io, member.span, first);
            }
        }
        let Some((blended, _)) = located().find(|(it, _)| it.io.blend_source.is_some()) else {
            return;
        };
        let pair: Vec<_> = located().map(|(it, member)| (it.io.blend_source, member.ty)).collect();
        if !matches!(pair[..], [(Some(_), first), (Some(_), second)] if first == second) {
            let message = "with `@blend_src`, a struct has two members with a location, of one \
                           type: `@blend_src(0)` and `@blend_src(1)`";
            let error = Diagnostic::error(message, blended.span);
            let others = located().filter(|(it, _)| it.span != blended.span).take(3);
            self.report.add(others.fold(error, |error, (other, _)| {
                error.with_note(format!("`{}` has a location", other.name), other.span)
            }));
        }
    }

    pub(super) fn used_twice(&mut self, io: &Io, span: Span, first: Span) {
        let what = match BuiltInValue::of(io) {
            Some(value) => format!("@builtin({})", value.name),
            None => format!("@location({})", io.location.unwrap_or(0)),
        };
        let error = Diagnostic::error(format!("`{what}` is used twice"), span);
        self.report.add(error.with_note("it was first used here", first));
    }
}

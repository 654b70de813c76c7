//! What enters and leaves a stage, and the stage's own layout.

use super::Glsl;
use super::types::{layout, numbered, when};
use crate::types::block_struct;
use naga::{BuiltIn, ConservativeDepth, EarlyDepthTest, Interpolation, Sampling};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Language, Span, Stage};
use shaderlens_tree::{EntryPoint, GlobalId, Io, Storage};

const SIZES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

/// In OpenGL and ES, the instance is counted from the first that is drawn.
pub fn built_in_name(
    built_in: BuiltIn,
    is_output: bool,
    flavour: GlslFlavour,
) -> Option<&'static str> {
    let is_vulkan = flavour == GlslFlavour::Vulkan;
    Some(match built_in {
        BuiltIn::Position { .. } if is_output => "gl_Position",
        BuiltIn::Position { .. } => "gl_FragCoord",
        BuiltIn::VertexIndex if is_vulkan => "gl_VertexIndex",
        BuiltIn::VertexIndex => "gl_VertexID",
        BuiltIn::InstanceIndex if is_vulkan => "gl_InstanceIndex",
        BuiltIn::InstanceIndex => "gl_InstanceID",
        BuiltIn::BaseVertex => "gl_BaseVertex",
        BuiltIn::BaseInstance => "gl_BaseInstance",
        BuiltIn::DrawIndex => "gl_DrawID",
        BuiltIn::ViewIndex => "gl_ViewIndex",
        BuiltIn::PointSize => "gl_PointSize",
        BuiltIn::PointCoord => "gl_PointCoord",
        BuiltIn::ClipDistances => "gl_ClipDistance",
        BuiltIn::CullDistance => "gl_CullDistance",
        BuiltIn::FragDepth => "gl_FragDepth",
        BuiltIn::FrontFacing => "gl_FrontFacing",
        BuiltIn::PrimitiveIndex => "gl_PrimitiveID",
        BuiltIn::SampleIndex => "gl_SampleID",
        BuiltIn::SampleMask if is_output => "gl_SampleMask",
        BuiltIn::SampleMask => "gl_SampleMaskIn",
        BuiltIn::Barycentric { perspective: true } => "gl_BaryCoordEXT",
        BuiltIn::Barycentric { perspective: false } => "gl_BaryCoordNoPerspEXT",
        BuiltIn::GlobalInvocationId => "gl_GlobalInvocationID",
        BuiltIn::LocalInvocationId => "gl_LocalInvocationID",
        BuiltIn::LocalInvocationIndex => "gl_LocalInvocationIndex",
        BuiltIn::WorkGroupId => "gl_WorkGroupID",
        BuiltIn::WorkGroupSize => "gl_WorkGroupSize",
        BuiltIn::NumWorkGroups => "gl_NumWorkGroups",
        BuiltIn::NumSubgroups => "gl_NumSubgroups",
        BuiltIn::SubgroupId => "gl_SubgroupID",
        BuiltIn::SubgroupSize => "gl_SubgroupSize",
        BuiltIn::SubgroupInvocationId => "gl_SubgroupInvocationID",
        _ => return None,
    })
}

impl<'a> Glsl<'a> {
    fn entry(&self) -> Option<&'a EntryPoint> {
        self.program.entry_points.first()
    }

    pub(super) fn built_in(&mut self, built_in: BuiltIn, is_output: bool, span: Span) -> String {
        let Some(name) = built_in_name(built_in, is_output, self.flavour) else {
            return self.printer.lacks("this built-in", span).to_string();
        };
        self.need_for_name(name);
        name.into()
    }

    /// Of a constant that only `local_size_x_id` declares.
    pub(super) fn size_axis(&self, id: GlobalId) -> Option<usize> {
        let overrides = self.entry()?.workgroup_overrides;
        (0..3).find(|&axis| overrides[axis] == Some(id) && self.program[id].name == SIZES[axis])
    }

    pub(super) fn global_name(&mut self, id: GlobalId) -> String {
        let global = &self.program[id];
        match (global.io.builtin, self.size_axis(id)) {
            (Some(it), _) => self.built_in(it, global.storage == Storage::Output, global.span),
            (_, Some(axis)) => format!("gl_WorkGroupSize.{}", &"xyz"[axis..=axis]),
            _ => self.printer.names.global(id).into(),
        }
    }

    /// Those that stand for parameters and results: the inputs and then the outputs, by location.
    pub(super) fn stage_variables(&mut self, mut all: Vec<GlobalId>) {
        let program = self.program;
        all.sort_by_cached_key(|&id| program[id].io.location.map_or(0, |it| it as usize + 1));
        for storage in [Storage::Input, Storage::Output] {
            self.printer.page.gap();
            all.iter()
                .filter(|&&id| program[id].storage == storage)
                .for_each(|&id| self.stage_variable(id));
        }
        self.printer.page.gap();
    }

    pub(super) fn stage_variable(&mut self, id: GlobalId) {
        let global = &self.program[id];
        let direction = if global.storage == Storage::Input { "in" } else { "out" };
        if let Some(built_in) = global.io.builtin {
            return self.redeclare(id, built_in, direction);
        }
        let before = self.stage_qualifiers(&global.io) + direction;
        match block_struct(self.program, id) {
            Some(members) => self
                .interface_block(&before, id, members, &|this, it| this.stage_qualifiers(&it.io)),
            None if self.program.language == Language::Glsl => self.variable(&(before + " "), id),
            // The comments around it stay with its struct or function.
            None => {
                let text = self.variable_text(&(before + " "), id);
                self.printer.page.line(&text, global.span)
            }
        }
    }

    fn stage_qualifiers(&mut self, io: &Io) -> String {
        let items =
            [("location", io.location), ("component", io.component), ("index", io.blend_source)];
        let items: Vec<_> = items.into_iter().filter_map(|it| numbered(it.0, it.1)).collect();
        if io.blend_source.is_some() && self.flavour == GlslFlavour::Es {
            self.need("EXT_blend_func_extended");
        }
        let interpolation = match io.interpolation {
            Some(Interpolation::Flat) => "flat ",
            Some(Interpolation::Linear) => "noperspective ",
            Some(Interpolation::PerVertex) => {
                self.need_for_name("gl_BaryCoordEXT");
                "pervertexEXT "
            }
            _ => "",
        };
        let sampling = match io.sampling {
            Some(Sampling::Centroid) => "centroid ",
            Some(Sampling::Sample) => "sample ",
            _ => "",
        };
        [&layout(&items), when(io.invariant, "invariant "), interpolation, sampling].concat()
    }

    /// Declares a built-in again, where that says something.
    fn redeclare(&mut self, id: GlobalId, built_in: BuiltIn, direction: &str) {
        let (global, name) = (&self.program[id], self.global_name(id));
        let promised = match self.entry().and_then(|entry| entry.early_depth_test) {
            Some(EarlyDepthTest::Allow { conservative }) => Some(conservative),
            _ => global.io.depth_mode,
        };
        let mut lines = Vec::new();
        match (built_in, promised) {
            (BuiltIn::ClipDistances | BuiltIn::CullDistance, _) => {
                lines.push(format!("{direction} float {name}{};", self.lengths(global.ty, &[])))
            }
            (BuiltIn::FragDepth, Some(promised)) if self.flavour != GlslFlavour::Es => {
                let promise = match promised {
                    ConservativeDepth::GreaterEqual => "greater",
                    ConservativeDepth::LessEqual => "less",
                    ConservativeDepth::Unchanged => "unchanged",
                };
                lines.push(format!("layout(depth_{promise}) out float {name};"));
            }
            _ => {}
        }
        let is_invariant = global.io.invariant || built_in == BuiltIn::Position { invariant: true };
        for (word, holds) in [("invariant", is_invariant), ("precise", global.qualifiers.precise)] {
            lines.extend((holds && direction == "out").then(|| format!("{word} {name};")));
        }
        lines.iter().for_each(|line| self.printer.page.line(line, global.span));
    }

    /// Each `layout(...) in;`
    pub(super) fn stage_layouts(&mut self) -> String {
        let Some(entry) = self.entry() else { return String::new() };
        let (mut items, mut text) = (Vec::new(), String::new());
        if entry.stage == Stage::Compute {
            for (axis, name) in SIZES.into_iter().enumerate() {
                let size = Some(entry.workgroup_size[axis]).filter(|&size| size != 1 || axis == 0);
                items.extend(numbered(name, size));
                let storage = entry.workgroup_overrides[axis].map(|id| self.program[id].storage);
                if let Some(Storage::Override { id, .. }) = storage {
                    items.extend(numbered(&format!("{name}_id"), id.map(u32::from)));
                }
            }
            if self.takes_derivatives {
                let group = if entry.workgroup_size[1..] == [1, 1] { "linear" } else { "quads" };
                self.need("NV_compute_shader_derivatives");
                text = format!("layout(derivative_group_{group}NV) in;\n");
            }
        } else if entry.early_depth_test == Some(EarlyDepthTest::Force) {
            items.push("early_fragment_tests".into());
        }
        if items.is_empty() { text } else { format!("{}in;\n{text}", layout(&items)) }
    }
}

//! Entry points and their execution modes.

use super::{Emitter, Number};
use crate::grammar::{Op, class, word};
use crate::module::{Id, Instruction, Origin};
use naga::{ConservativeDepth, EarlyDepthTest};
use rustc_hash::FxHashSet;
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_tree::{self as tree, EntryPoint, FunctionId, GlobalId, Storage};

/// Among the uses of a function, this stands for the derivatives of a compute shader.
const DERIVATIVES: Id = 0;

/// Whether a workgroup's invocations can take derivatives in rows of four, and in squares of four.
pub(super) fn quads(entry: &EntryPoint) -> (bool, bool) {
    let [x, y, z] = entry.workgroup_size;
    let in_rows = (x % 4, y, z) == (0, 1, 1) || entry.modes.contains(&"DerivativeGroupLinear");
    (in_rows, (x % 2, y % 2) == (0, 0))
}

impl Emitter<'_> {
    /// `keeps_overrides` declares even those that nothing uses.
    pub(super) fn entry_points(&mut self, keeps_overrides: bool) {
        let program = self.program;
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            if keeps_overrides && matches!(global.storage, Storage::Override { derived: false, .. })
            {
                self.global(id);
            }
        }
        let mut declared = Vec::new();
        for entry in &program.entry_points {
            let id = self.module.new_id();
            self.stage = entry.stage;
            self.function(entry.function, id);
            self.write_called();
            declared.push(self.entry_point(entry, id));
        }
        if program.entry_points.is_empty() {
            declared.push(self.library());
        }
        let memory_model = Instruction::new(Op::MemoryModel, 0, 0, &[0, 1], Origin::NONE);
        let (preamble, modes) = (&mut self.module.preamble, std::mem::take(&mut self.modes));
        preamble.extend([memory_model].into_iter().chain(declared).chain(modes));
        self.module.debug.splice(0..0, std::mem::take(&mut self.strings));
        self.functions.done.sort_by_cached_key(|(place, _)| *place);
        self.module.functions = self.functions.done.drain(..).map(|(_, code)| code).collect();
    }

    /// Writes every function, and the empty entry point that Vulkan needs beside them.
    fn library(&mut self) -> Instruction {
        self.stage = Stage::Fragment;
        for (id, function) in (0..).map(FunctionId).zip(&self.program.functions) {
            if function.body.is_some() && function.span.end > function.span.start {
                self.function_id(id);
            }
        }
        self.write_called();
        self.origin = Origin::GENERATED;
        let (void, [id, label]) = (self.ty(tree::TypeId::VOID), self.labels());
        let signature = self.intern(Op::TypeFunction, 0, &[void]);
        let code = [
            (Op::Function, void, id, &[0, signature][..]),
            (Op::Label, 0, label, &[]),
            (Op::Return, 0, 0, &[]),
            (Op::FunctionEnd, 0, 0, &[]),
        ];
        let code = code.map(|(op, ty, id, words)| Instruction::new(op, ty, id, words, self.origin));
        self.functions.done.push((u32::MAX, code.into()));
        let (name, model) = ("unused_entry_point", word!(EXECUTION_MODEL, GLCompute));
        self.name(id, name);
        self.mode(id, &[word!(EXECUTION_MODE, LocalSize), 1, 1, 1]);
        Instruction::with_text(Op::EntryPoint, 0, &[model, id], name, self.origin)
    }

    fn entry_point(&mut self, entry: &EntryPoint, id: Id) -> Instruction {
        self.origin = Origin::NONE;
        self.enter(entry.span);
        entry.resources.iter().for_each(|&resource| drop(self.global(resource)));
        // The next stage may read an output that is never written.
        for (id, global) in (0..).map(GlobalId).zip(&self.program.globals) {
            let is_varying = global.storage == Storage::Output && global.io.builtin.is_none();
            if is_varying && self.is_from(Language::Glsl) && entry.stage == Stage::Vertex {
                self.global(id);
            }
        }
        let used = self.used_by(id);
        let model = match entry.stage {
            Stage::Vertex => word!(EXECUTION_MODEL, Vertex),
            Stage::Fragment => {
                self.fragment_modes(entry, id, &used);
                word!(EXECUTION_MODEL, Fragment)
            }
            Stage::Compute => {
                self.compute_modes(entry, id, used.contains(&DERIVATIVES));
                word!(EXECUTION_MODEL, GLCompute)
            }
        };
        entry.modes.iter().for_each(|name| self.named_mode(entry, id, name));
        let mut declared =
            Instruction::with_text(Op::EntryPoint, 0, &[model, id], &entry.name, self.origin);
        declared.words.extend(used.into_iter().filter(|&id| {
            let Some(variable) = self.module.globals.get(id) else { return false };
            self.has_version(4) || matches!(variable.word(0), class::INPUT | class::OUTPUT)
        }));
        declared
    }

    /// The variables and functions that a function reaches, and those named since it ended.
    fn used_by(&mut self, function: Id) -> Vec<Id> {
        let (mut used, mut seen) = (vec![function], FxHashSet::default());
        used.extend(self.frame.uses.drain(..).filter(|&id| seen.insert(id)));
        let mut next = 0;
        while let Some(id) = used.get(next) {
            let inner = self.functions.uses.get(id).into_iter().flatten();
            used.extend(inner.filter(|&&id| seen.insert(id)));
            next += 1;
        }
        used
    }

    fn mode(&mut self, entry: Id, words: &[u32]) {
        let has_ids = words[0] == word!(EXECUTION_MODE, LocalSizeId);
        let op = if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
        self.modes.push(Instruction::new(op, 0, 0, &[&[entry], words].concat(), self.origin));
    }

    fn named_mode(&mut self, entry: &EntryPoint, id: Id, name: &str) {
        let is_fragment = entry.stage == Stage::Fragment;
        let (mode, extension) = match name {
            "maximally_reconverges" | "MaximallyReconverges" => {
                (word!(EXECUTION_MODE, MaximallyReconvergesKHR), "SPV_KHR_maximal_reconvergence")
            }
            "subgroup_uniform_control_flow" => (
                word!(EXECUTION_MODE, SubgroupUniformControlFlowKHR),
                "SPV_KHR_subgroup_uniform_control_flow",
            ),
            "vk::early_and_late_tests" if is_fragment => (
                word!(EXECUTION_MODE, EarlyAndLateFragmentTestsAMD),
                "SPV_AMD_shader_early_and_late_fragment_tests",
            ),
            "vk::post_depth_coverage" if is_fragment => {
                self.module.require(word!(CAPABILITY, SampleMaskPostDepthCoverage));
                (word!(EXECUTION_MODE, PostDepthCoverage), "SPV_KHR_post_depth_coverage")
            }
            "QuadDerivatives" | "RequireFullQuads" if is_fragment => {
                self.module.require(word!(CAPABILITY, QuadControlKHR));
                let mode = match name {
                    "QuadDerivatives" => word!(EXECUTION_MODE, QuadDerivativesKHR),
                    _ => word!(EXECUTION_MODE, RequireFullQuadsKHR),
                };
                (mode, "SPV_KHR_quad_control")
            }
            _ => return,
        };
        self.module.extend(extension);
        self.mode(id, &[mode]);
    }

    fn fragment_modes(&mut self, entry: &EntryPoint, id: Id, used: &[Id]) {
        self.mode(id, &[word!(EXECUTION_MODE, OriginUpperLeft)]);
        let depth = used.iter().find_map(|variable| self.depths.get(variable)).copied();
        let mut promise = depth.flatten();
        if entry.modes.contains(&"vk::depth_unchanged") {
            promise = Some(ConservativeDepth::Unchanged);
        }
        match entry.early_depth_test {
            Some(EarlyDepthTest::Force) => {
                self.mode(id, &[word!(EXECUTION_MODE, EarlyFragmentTests)])
            }
            Some(EarlyDepthTest::Allow { conservative }) => promise = Some(conservative),
            None => {}
        }
        if depth.is_some() {
            self.mode(id, &[word!(EXECUTION_MODE, DepthReplacing)]);
        }
        let mode = match promise {
            Some(ConservativeDepth::GreaterEqual) => word!(EXECUTION_MODE, DepthGreater),
            Some(ConservativeDepth::LessEqual) => word!(EXECUTION_MODE, DepthLess),
            Some(ConservativeDepth::Unchanged) => word!(EXECUTION_MODE, DepthUnchanged),
            None => return,
        };
        self.mode(id, &[mode]);
    }

    fn compute_modes(&mut self, entry: &EntryPoint, id: Id, has_derivatives: bool) {
        let [x, y, z] = entry.workgroup_size;
        if has_derivatives {
            let (mode, capability) = match quads(entry) {
                (true, _) => (
                    word!(EXECUTION_MODE, DerivativeGroupLinearKHR),
                    word!(CAPABILITY, ComputeDerivativeGroupLinearKHR),
                ),
                _ => (
                    word!(EXECUTION_MODE, DerivativeGroupQuadsKHR),
                    word!(CAPABILITY, ComputeDerivativeGroupQuadsKHR),
                ),
            };
            if quads(entry) == (false, false) {
                self.fail("derivatives in a compute shader need a workgroup that is made of quads");
            }
            self.module.require(capability);
            self.mode(id, &[mode]);
        }
        let size = self.workgroup_size(Some(entry));
        // The built-in constant sets the size of every entry point in the module.
        let mut others = self.program.entry_points.iter().filter(|it| it.stage == Stage::Compute);
        let mut is_common = || {
            others.all(|other| {
                (other.workgroup_size, other.workgroup_overrides)
                    == ([x, y, z], entry.workgroup_overrides)
            })
        };
        if self.is_fixed(size.id) || !self.has_version(6) && is_common() {
            if !self.is_fixed(size.id) && !self.named.contains(&size.id) {
                let built_in = [word!(DECORATION, BuiltIn), word!(BUILT_IN, WorkgroupSize)];
                self.name(size.id, "gl_WorkGroupSize");
                self.decorate(&[size.id], &built_in);
            }
            return self.mode(id, &[word!(EXECUTION_MODE, LocalSize), x, y, z]);
        }
        if !self.has_version(2) {
            self.fail("entry points with specialised sizes of their own need SPIR-V 1.2 or later");
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.component(size, axis).id);
        self.mode(id, &[word!(EXECUTION_MODE, LocalSizeId), x, y, z]);
    }

    pub(super) fn workgroup_size(&mut self, entry: Option<&EntryPoint>) -> Number {
        let (sizes, overrides) =
            entry.map_or(([1; 3], [None; 3]), |it| (it.workgroup_size, it.workgroup_overrides));
        self.as_constant(|this| {
            let sizes = [0, 1, 2].map(|axis| match overrides[axis] {
                Some(id) => {
                    let size = this.override_value(id);
                    this.cast(size, Scalar::U32)
                }
                None => this.uint(sizes[axis]),
            });
            this.vector(&sizes)
        })
    }

    pub(super) fn use_derivatives(&mut self) {
        match self.entry().map(|entry| entry.stage) {
            Some(Stage::Vertex) => drop(self.fail("a vertex shader cannot take derivatives")),
            Some(Stage::Compute) => self.frame.uses.push(DERIVATIVES),
            _ => {}
        }
    }
}

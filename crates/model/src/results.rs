//! What a run reports. The bytes themselves stay with the engine, and are asked for in windows.

use crate::debug::Observations;
use crate::diagnostic::IncludedPlace;
use crate::reflection::Dimension;
use crate::{Diagnostic, Scalar, Span, TexelFormat, Type};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    /// WebGPU where it can run the shader, else the CPU.
    #[default]
    Auto,
    Gpu,
    Cpu,
    /// Both. WebGPU's results are the main ones, and the CPU's are "the other engine's".
    Compare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Gpu,
    Cpu,
}

impl EngineKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Gpu => "WebGPU",
            Self::Cpu => "CPU",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineInfo {
    pub kind: EngineKind,
    /// Such as `SwiftShader`. Empty for the CPU.
    pub adapter: String,
}

/// How to run, apart from what the source text says. Links store these, so each has a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunSettings {
    pub engine: EngineChoice,
    /// Lanes in a subgroup on the CPU engine: a power of two from 4 to 128. `None` means 32, or
    /// the adapter's size under Compare.
    pub subgroup_size: Option<u32>,
    /// Steps that one workgroup may take on the CPU engine. `None` means the engine's default.
    pub step_budget: Option<u64>,
    /// Looks for races and other faults. Auto then takes the CPU engine.
    pub checks: bool,
    /// Counts how often each line runs. Auto then takes the CPU engine.
    pub heat_map: bool,
    /// Frames of a `frame` block to run at once.
    pub frames: u32,
    /// Nobody asked for this run, so a GPU cuts long loops off.
    pub is_automatic: bool,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            engine: EngineChoice::Auto,
            subgroup_size: None,
            step_budget: None,
            checks: false,
            heat_map: false,
            frames: 1,
            is_automatic: false,
        }
    }
}

/// An index into the memories of a plan or a summary.
pub type MemoryId = usize;

/// A buffer, texture or tensor of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// `name[2]` for one of an array of resources, `name.counter` for a hidden counter.
    pub name: String,
    /// As the source spells it, such as `RWStructuredBuffer<float3>`.
    pub type_name: String,
    pub layout: Layout,
    /// In bytes. A loaded file may make it longer than its type, or not a multiple of four.
    pub size: usize,
    /// Whether any dispatch or `swap` can change it.
    pub writable: bool,
    /// Its declaration, in the shader or the script.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// An array sized at run time has its length here. `untyped` marks a byte-address buffer.
    Buffer {
        ty: Type,
        untyped: bool,
    },
    Texture(TextureLayout),
    /// Elements are tightly packed, the last index changing fastest.
    Tensor {
        element: Scalar,
        shape: Vec<u32>,
    },
}

/// Texels are tightly packed: by mip level, then layer, row, column and sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureLayout {
    /// `R32Float` for a depth texture.
    pub format: TexelFormat,
    /// The size of one texel in `format`.
    pub texel_bytes: u32,
    pub dimension: Dimension,
    pub width: u32,
    pub height: u32,
    /// The depth of a 3D texture, else the array layers, six for each cube.
    pub layers: u32,
    pub mips: u32,
    pub samples: u32,
    pub is_depth: bool,
}

impl TextureLayout {
    /// The width, height and layers of a mip level.
    pub fn extent(&self, mip: u32) -> [u32; 3] {
        let shrink = |length: u32| length.checked_shr(mip).unwrap_or(0).max(1);
        let layers =
            if self.dimension == Dimension::D3 { shrink(self.layers) } else { self.layers };
        [shrink(self.width), shrink(self.height), layers]
    }

    fn mip_size(&self, mip: u32) -> u64 {
        let factors = self.extent(mip).into_iter().chain([self.samples, self.texel_bytes]);
        factors.fold(1, |size: u64, factor| size.saturating_mul(factor.into()))
    }

    /// The bytes of a mip level.
    pub fn mip_range(&self, mip: u32) -> Range<usize> {
        let start: u64 = (0..mip).map(|level| self.mip_size(level)).sum();
        start as usize..(start + self.mip_size(mip)) as usize
    }

    /// The first byte of a texel's first sample.
    pub fn texel_offset(&self, mip: u32, [x, y, layer]: [u32; 3]) -> usize {
        let [width, height, _] = self.extent(mip).map(|length| length as usize);
        let texel = (layer as usize * height + y as usize) * width + x as usize;
        self.mip_range(mip).start + texel * (self.samples * self.texel_bytes) as usize
    }

    /// In bytes, over all levels.
    pub fn size(&self) -> u64 {
        (0..self.mips).fold(0, |size, mip| size.saturating_add(self.mip_size(mip)))
    }
}

/// A `show` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Show {
    pub memory: MemoryId,
    pub view: View,
    /// From `show particles.mass plot`: an index into the layout's sections, and into its columns.
    pub field: Option<Field>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Table,
    Plot,
    Grid {
        width: u32,
    },
    /// The default for a texture.
    Image,
}

/// Neighbouring columns of one of a layout's sections.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub section: usize,
    pub columns: Range<usize>,
}

/// A `slider` line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slider {
    /// What it sets, such as `params.dt`.
    pub name: String,
    pub min: f64,
    pub max: f64,
    /// 1 for integers.
    pub step: f64,
    /// Where the script puts it.
    pub start: f64,
    /// Where it is now.
    pub value: f64,
    pub span: Span,
}

/// Where the user moved a slider to. Links store these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliderPosition {
    pub name: String,
    /// The slider's `start` when it was moved.
    pub start: f64,
    /// A run clamps it to the slider's range.
    pub value: f64,
}

impl SliderPosition {
    /// A position lapses when the script gives the slider another start, so that a typed value wins.
    pub fn applies_to(&self, slider: &Slider) -> bool {
        // A trip through JSON can change a number's last digit.
        let is_same = (self.start - slider.start).abs() <= 1e-14 * slider.start.abs();
        self.name == slider.name && is_same
    }
}

/// A loaded file that a run used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadedFile {
    pub memory: MemoryId,
    /// The name that it was loaded under: the memory's, or that of a member of it.
    pub name: String,
    pub file_name: String,
}

/// The outcome of an `expect` line, or of a Slang test's `CHECK` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The line as written, without its comment mark.
    pub text: String,
    pub passed: bool,
    /// What was found instead. Empty when it passed.
    pub detail: String,
    pub span: Span,
}

impl Verdict {
    /// A check that was skipped or not understood has failed.
    pub fn unmade(text: &str, reason: &str, span: Span) -> Self {
        Self {
            text: text.to_owned(),
            passed: false,
            detail: format!("not checked, as {reason}"),
            span,
        }
    }
}

/// One call of `printf`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrintedLine {
    pub text: String,
    /// Counted from 0 over the whole run.
    pub dispatch: u32,
    /// The global invocation id.
    pub invocation: [u32; 3],
    pub span: Option<Span>,
    /// Set for a call in an included file; `span` is then the `#include` line.
    pub included: Option<IncludedPlace>,
}

/// The most lines of `printf` output that a run keeps.
pub const PRINTED_LINES: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Printed {
    pub lines: Vec<PrintedLine>,
    /// Lines past the cap.
    pub dropped: u64,
}

/// Where two engines disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub other: EngineInfo,
    pub other_milliseconds: f64,
    /// Only the memories that differ.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub memory: MemoryId,
    /// Scalars, or channels of texels. Padding is not compared, and any NaN equals any other.
    pub values: u64,
    /// How many of those are integers or booleans.
    pub integers: u64,
    /// The largest `|a - b| / max(1, |a|, |b|)` between two floats that are not neighbours in their
    /// format. A NaN or an infinity against anything else counts as `f64::MAX`.
    pub max_error: f64,
    /// The largest distance between two floats. `None` when no floats differ.
    pub max_ulps: Option<u64>,
    pub first_offset: usize,
    /// The first difference in words: `dst[3] is 1.5 on WebGPU and 1.25 on the CPU`.
    pub first: String,
}

impl Difference {
    /// The `max_error` that rounding is allowed to explain, unless the user says otherwise.
    pub const TOLERANCE: f64 = 1e-4;

    pub fn is_within(&self, tolerance: f64) -> bool {
        self.integers == 0 && self.max_error <= tolerance
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1, over the whole run.
    pub fraction: f32,
    pub dispatch: u32,
    pub dispatches: u32,
}

/// Everything about a run but its bytes. A run that could not start has only diagnostics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// `None` when nothing ran.
    pub engine: Option<EngineInfo>,
    /// Why Auto did not take WebGPU, or why Compare had only the CPU, in one line.
    pub fallback: Option<String>,
    /// False after an error or Stop. The memories then hold what they did at that moment.
    pub finished: bool,
    pub dispatches: u32,
    /// Spent in the dispatches and in waiting for them. Never less than `gpu_milliseconds`.
    pub milliseconds: f64,
    /// By the adapter's timestamps, where it has them.
    pub gpu_milliseconds: Option<f64>,
    pub memories: Vec<Memory>,
    /// The files that filled memories. One that was left out is not here.
    pub loaded: Vec<LoadedFile>,
    /// The size of the loaded picture that default sizes and dispatches follow.
    pub picture: Option<[u32; 2]>,
    /// The script's `show` lines, or one for each writable memory when it has none.
    pub shows: Vec<Show>,
    pub sliders: Vec<Slider>,
    /// Whether the script has a `frame` block.
    pub animated: bool,
    pub verdicts: Vec<Verdict>,
    pub printed: Printed,
    pub diagnostics: Vec<Diagnostic>,
    pub comparison: Option<Comparison>,
    /// What the checks and the heat map saw.
    pub observations: Observations,
    /// Whether Checks was on but the CPU engine did not run. A warning says so too.
    pub checks_skipped: bool,
}

impl Summary {
    /// The files that filled a memory. Each member of a block can have its own.
    pub fn files_in(&self, memory: MemoryId) -> impl Iterator<Item = &LoadedFile> {
        self.loaded.iter().filter(move |file| file.memory == memory)
    }

    /// Each once, in the order of the `show` lines.
    pub fn shown_memories(&self) -> Vec<MemoryId> {
        let mut seen = vec![false; self.memories.len()];
        let shown = self.shows.iter().map(|show| show.memory);
        shown.filter(|&memory| !std::mem::replace(&mut seen[memory], true)).collect()
    }

    /// Whether it ran to the end with no error and no failed check.
    pub fn succeeded(&self) -> bool {
        self.finished
            && !self.diagnostics.iter().any(Diagnostic::is_error)
            && !self.checks_skipped
            && self.observations.findings.is_empty()
            && self.verdicts.iter().all(|verdict| verdict.passed)
    }
}

//! Messages of the run worker. Each is JSON, with any bulk bytes beside it as numbered blobs.
//!
//! The worker keeps the last run's memories. The page gets a summary, and asks for what it shows.

use crate::debug::{DebugRequest, DebugResponse};
use crate::options::ReadOptions;
use crate::results::{Field, MemoryId, Progress, RunSettings, SliderPosition, Summary};
use crate::{FileFormat, Scalar};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most bytes that one `Window` request may ask for.
pub const WINDOW_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunRequest {
    /// Stops any run in progress. Answered by any number of `Progress`, then `Ran`.
    /// Blob `n` holds the bytes of `inputs[n]`.
    Run(RunJob),
    /// Answered by `Done`. The run in progress ends with its own `Ran`, and a demo pauses.
    Stop,
    /// Answered by `Window`.
    Window { memory: MemoryId, bytes: Range<usize> },
    /// Answered by `Plot`.
    Plot(PlotRequest),
    /// Answered by `Image`.
    Image(ImageRequest),
    /// Answered by `Exported`.
    Export(ExportRequest),
    /// Answered by `Done`, unless the command says otherwise.
    Live(LiveCommand),
    /// Answered by any number of `Progress`, then `Debug`.
    Debug(DebugRequest),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunJob {
    pub source: String,
    /// `read.entry` is also what runs when the script has no `run` line.
    pub read: ReadOptions,
    pub settings: RunSettings,
    /// One whose name the shader and script do not have is left out, with a warning.
    pub inputs: Vec<InputFile>,
    pub sliders: Vec<SliderPosition>,
    /// For an edit while a demo plays: memories whose layout and fill are unchanged keep their
    /// contents, the clock goes on, and source with errors leaves the old demo playing.
    pub keep_state: bool,
}

/// A file that gives a memory its starting contents, in place of the script's length and fill.
/// Its blob is the file exactly as it was on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    /// The memory's name.
    pub name: String,
    pub file_name: String,
    pub format: FileFormat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlotRequest {
    pub memory: MemoryId,
    /// One series for each column. `None` takes the first columns of the longest section.
    pub field: Option<Field>,
    /// Reads the whole memory as an array of this scalar.
    pub view_as: Option<Scalar>,
    /// `None` for every row.
    pub rows: Option<Range<usize>>,
    /// At most this many points in each series.
    pub buckets: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageRequest {
    pub memory: MemoryId,
    pub source: ImageSource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageSource {
    Texture {
        mip: u32,
        layer: u32,
    },
    /// Row `y * width + x` of a section is pixel (x, y). Three or four columns are a colour from
    /// 0 to 1; otherwise the first column is shaded from its least value to its greatest.
    Grid {
        width: u32,
        field: Option<Field>,
        view_as: Option<Scalar>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    pub memory: MemoryId,
    pub format: ExportFormat,
    /// Reads the whole memory as an array of this scalar. A PNG goes by `image` instead.
    pub view_as: Option<Scalar>,
    /// What a PNG shows. `None` is a texture's first level and layer, or the script's grid.
    pub image: Option<ImageSource>,
}

impl ExportRequest {
    pub fn new(memory: MemoryId, format: ExportFormat) -> Self {
        Self { memory, format, view_as: None, image: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    Json,
    Raw,
    /// For a texture, or a buffer or tensor shown as a grid.
    Png,
    Npy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LiveCommand {
    /// Answered by a `Frame` after each frame, then by `Ran` once paused or failed.
    Play,
    Pause,
    /// Starts again from the setup. Answered by `Ran`.
    Reset,
    /// Runs the next dispatch of the `frame` block. Answered by `Ran`.
    Step,
    /// Moves `Summary::sliders[index]`. Without a `frame` block the script runs again, with no
    /// recompiling, and the answer is `Ran`.
    Slider {
        index: usize,
        value: f64,
    },
    /// In pixels of the image or grid under the pointer.
    Mouse {
        x: f64,
        y: f64,
        down: bool,
    },
    /// Draws this image after every run, frame and step, on the `OffscreenCanvas` that is
    /// transferred with the message. The worker sets its size. Sent again without a canvas, it
    /// changes what canvas number `canvas` shows.
    Attach {
        canvas: u32,
        image: ImageRequest,
    },
    Detach {
        canvas: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunResponse {
    /// At once, to a request that interrupts. More answers to it follow.
    Heard,
    /// The request waited for a GPU that did not answer when it was interrupted. The worker has
    /// given up on it, and holds no run.
    Abandoned,
    /// More answers to the same request follow.
    Progress(Progress),
    /// More answers to the same request follow.
    Frame(FrameStatus),
    Ran(Box<Summary>),
    /// Blob 0 holds the bytes, blob 1 the same bytes before the first dispatch, and under Compare
    /// blob 2 the other engine's. `bytes` is the request's range, cut to the memory's size.
    Window {
        memory: MemoryId,
        bytes: Range<usize>,
    },
    Plot(Plot),
    /// Blob 0 holds the pixels as RGBA8.
    Image(Image),
    /// Blob 0 holds the file.
    Exported {
        file_name: String,
        /// What the format could not keep, each as a lowercase sentence.
        remarks: Vec<String>,
    },
    Debug(DebugResponse),
    Done,
    /// The request could not be answered, as when there is no run to read from.
    Failed(String),
}

impl RunResponse {
    /// Whether this is the last answer to its request.
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Heard | Self::Progress(_) | Self::Frame(_))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameStatus {
    /// Frames finished.
    pub frame: u32,
    /// Seconds of play.
    pub time: f64,
    pub frames_per_second: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub rows: Range<usize>,
    /// Bucket `n` starts at row `rows.start + n * rows_per_bucket`.
    pub rows_per_bucket: usize,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// The column's path, such as `.pos.x`. Empty for an array of scalars.
    pub name: String,
    /// The least and greatest finite value in each bucket, or `None` where there is none.
    pub buckets: Vec<Option<(f64, f64)>>,
    /// NaNs and infinities, which are left out.
    pub non_finite: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// The values at the two ends of the shading, where the pixels are shaded and not colours.
    pub range: Option<(f64, f64)>,
}

/// What travels: a request or a response, and the number that pairs them. The page picks the number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbered<T> {
    pub id: u32,
    pub body: T,
}

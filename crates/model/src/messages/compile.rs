//! Messages of the compile worker.
//!
//! A request is answered by one [`Response::Read`] and then, if the source has no errors, by one
//! [`Response::Written`] for each target in turn. So when the worker dies, the page knows in which step.

use crate::Diagnostic;
use crate::options::{ReadOptions, Target, WriteOptions};
use crate::output::Output;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub source: String,
    pub read: ReadOptions,
    pub write: WriteOptions,
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Read {
        diagnostics: Vec<Diagnostic>,
        /// A `Reflection` as JSON, so that the code to read it can come after the first output.
        /// `None` when the source has errors.
        reflection: Option<String>,
        /// Likewise, what WGSL with errors declares, where the browser may still run it.
        declarations: Option<String>,
    },
    /// What grows with the shader is attached, since JSON is slow to read: the text's bytes, the
    /// code of each line's origin, and any binary.
    Written(Result<Output, Vec<Diagnostic>>),
}

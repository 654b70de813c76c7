//! Messages of the worker that compares outputs.

use serde::{Deserialize, Serialize};

/// The bytes of the old and the new text are attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub id: u32,
    pub most_lines: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response<Diff> {
    pub id: u32,
    pub diff: Diff,
    /// Lines past the most that were asked for.
    pub left_out: usize,
}

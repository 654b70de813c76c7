//! Messages of the worker that answers the source editor.

use crate::options::ReadOptions;
use serde::{Deserialize, Serialize};

/// The bytes of the source and of the built-ins' descriptions are attached, unless they and the
/// options are those of the request before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// A key of `Answers` in `app/glue/editor/host.ts`.
    pub question: String,
    /// In UTF-16 units, as are the offsets in the answer.
    pub offset: u32,
    pub options: ReadOptions,
}

/// The answer as JSON, if there is one. The page hands it to the editor unread.
pub type Response = Option<String>;

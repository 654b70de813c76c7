//! The file that holds all of a visitor's drafts and lesson progress: JSON, a value to a line, so
//! that neither writing nor reading it needs more memory than its largest draft.

use crate::draft::Draft;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 2;

/// The first line. Each later one is a draft.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    shaderlens_drafts: u32,
    /// How many lines follow, which tells a file that was cut off.
    pub drafts: usize,
    /// The ids of the lessons that are solved.
    pub solved: Vec<String>,
}

impl Header {
    pub fn new(drafts: usize, solved: Vec<String>) -> Self {
        Self { shaderlens_drafts: VERSION, drafts, solved }
    }

    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a header has no maps") + "\n"
    }

    pub fn from_line(line: &str) -> Result<Self, &'static str> {
        let header: Self = serde_json::from_str(line).unwrap_or_default();
        match header.shaderlens_drafts {
            0 => Err("it is not a file of exported drafts"),
            1..=VERSION => Ok(header),
            _ => Err("it was made by a newer version of Shaderlens"),
        }
    }
}

impl Draft {
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a draft has only string keys") + "\n"
    }

    pub fn from_line(line: &str) -> Option<Self> {
        let draft: Self = serde_json::from_str(line).ok()?;
        (!draft.id.is_empty()).then_some(Self { base: None, ..draft })
    }
}

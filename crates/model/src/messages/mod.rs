//! What the page and its workers say to each other.

pub mod assist;
pub mod compile;
pub mod diff;
pub mod run;

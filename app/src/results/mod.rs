//! What a run left in its buffers and textures.

mod bytes;
mod card;
mod console;
mod export;
mod format;
mod picture;
mod plot;
mod report;
mod rows;
mod tab;
mod table;
mod viewer;

pub use tab::ResultsTab;

//! What every part of the page shares. Nothing here knows of an editor, a worker or a feature.

mod compilation;
mod document;
mod extras;
mod freshness;
mod page;
mod panes;
mod preferences;
mod problems;
mod run;
mod targets;

pub use compilation::{Compiled, OutputState, Status, Written};
pub use document::{Home, OpenDocument};
pub use extras::{Dialogs, Extra, Extras, Parts, nothing, waiting};
pub use freshness::{Outdated, OutdatedLabel};
pub use page::State;
pub use panes::{OUTPUT_PANES, Tab};
pub use preferences::Preferences;
pub use problems::{MOST_PROBLEMS, Problem, Problems};
pub use run::{Activity, Outcome};
pub use shaderlens_link::Pane;
pub use targets::{TARGETS, target_extension, target_id};

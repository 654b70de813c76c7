//! Seeing inside a dispatch: the step debugger, findings, the heat map and "who wrote this?".

mod breakpoints;
mod editor;
mod findings;
mod lanes;
mod session;
mod tab;
mod toolbar;
mod variables;
mod wording;
mod writer;

pub use findings::Findings;
pub use tab::DebugTab;
pub use writer::WhoWrote;

use crate::editor::Editors;
use session::Debugger;
use variables::Tree;

/// Provides this feature's state and editor hooks.
pub fn install() {
    let debugger = Debugger::provide();
    let tree = Tree::provide(debugger);
    editor::connect(debugger, tree, Editors::get());
    toolbar::listen_for_keys(debugger);
}

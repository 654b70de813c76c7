//! The three editors: the source and the two outputs.

mod binding;
mod drive;
mod editors;
mod hooks;
mod host;
mod linked;

pub use editors::{EditorView, Editors};
pub use hooks::*;

use crate::state::{Pane, Problems, State};
use crate::ui::Notices;
use binding::Editor;
use host::Host;
use leptos::prelude::*;

pub fn provide(state: State, problems: Problems) {
    let editors = Editors::new(state);
    let labels = ["Source", "First output", "Second output"];
    for (pane, label) in linked::EDITOR_PANES.into_iter().zip(labels) {
        let host = Host::new(editors, pane, Notices::get());
        editors.slot(pane).editor.set_value(Some(Editor::new(
            host.into(),
            label,
            pane == Pane::Source,
        )));
    }
    editors.drive(problems);
    provide_context(editors);
}

//! A reminder of the keys and of the run script.

use crate::ui::Dialog;
use leptos::prelude::*;

const KEYS: &[(&str, &str)] = &[
    ("Ctrl+Enter", "Run"),
    ("Ctrl+Space", "Complete"),
    ("Ctrl+I", "Describe what is at the cursor"),
    ("F12, Ctrl+click", "Go to the definition"),
    ("Shift+F12", "List the uses of a name"),
    ("Ctrl+Shift+Space", "Show the parameters of a call"),
    ("F8", "Go to the next problem"),
    ("F9", "Set or clear a breakpoint"),
    ("Ctrl+Z", "Undo an edit, or a change to an option, slider, file or card"),
    ("Ctrl+F", "Find and replace"),
    ("Ctrl+/", "Comment or uncomment"),
    ("Ctrl+Shift+[ and ]", "Fold and unfold"),
    ("Ctrl+O, Ctrl+S", "Open a file, save to a file"),
    ("Esc, then Tab", "Move the focus out of the editor"),
];

const SCRIPT: &[(&str, &str)] = &[
    ("//! buffer src 1024 = rand(1)", "A buffer's length, and what fills it"),
    ("//! texture image 512 512", "A texture's size"),
    ("//! set params.dt = 0.01", "A uniform or an override"),
    ("//! run main 16 16", "Dispatch this many workgroups"),
    ("//! swap src dst", "Exchange two buffers"),
    ("//! for k in 0..8 … //! end", "Repeat"),
    ("//! frame … //! end", "Repeat on every animation frame"),
    ("//! slider params.dt 0 1", "A control in the page"),
    ("//! show dst plot", "Show as a table, a plot or a grid"),
    ("//! expect total = 42", "Check a result"),
];

#[component]
pub fn HelpDialog(open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Keys and run script" open class="help">
            <div class="help-columns" tabindex="0" role="group" aria-label="Reference">
                {section("Keys", "On a Mac, use ⌘ for Ctrl.", KEYS)}
                {section("Run script", "Comment lines in the shader set up its run.", SCRIPT)}
            </div>
        </Dialog>
    }
}

fn section(
    title: &'static str,
    remark: &'static str,
    rows: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    let row = |&(code, meaning): &(&'static str, &'static str)| {
        view! {
            <dt>
                <code>{code}</code>
            </dt>
            <dd>{meaning}</dd>
        }
    };
    view! {
        <section>
            <h3>{title}</h3>
            <p class="muted">{remark}</p>
            <dl>{rows.iter().map(row).collect_view()}</dl>
        </section>
    }
}

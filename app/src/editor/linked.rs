//! Linked lines: which source line each line of each pane came from, and which one is lit.

use super::binding::Editor;
use crate::state::{Outdated, Pane, State};
use leptos::prelude::*;

pub const EDITOR_PANES: [Pane; 3] = [Pane::Source, Pane::First, Pane::Second];

pub fn editor_index(pane: Pane) -> usize {
    EDITOR_PANES.iter().position(|other| *other == pane).unwrap_or(0)
}

#[derive(Clone, Copy)]
pub(super) struct Links {
    /// For each line of each editor: the code of its `LineOrigin`.
    origins: Memo<[Vec<i32>; 3]>,
    cursor: RwSignal<Option<(Pane, u32)>>,
    pointer: RwSignal<Option<(Pane, u32)>>,
    /// Set when the user has moved, as opposed to the text having changed under them.
    moved: StoredValue<bool>,
}

impl Links {
    pub fn new(state: State) -> Self {
        let is_left_behind = |outdated: Memo<_>| outdated.get() == Some(Outdated::Errors);
        let unlinked = Memo::new(move |_| state.outdated.outputs.map(is_left_behind));
        Self {
            origins: Memo::new(move |_| origins(state, unlinked.get())),
            cursor: RwSignal::new(None),
            pointer: RwSignal::new(None),
            moved: StoredValue::new(false),
        }
    }

    pub fn cursor_moved(self, pane: Pane, line: u32) {
        if self.cursor.get_untracked() != Some((pane, line)) {
            self.moved.set_value(true);
            self.pointer.set(None);
            self.cursor.set(Some((pane, line)));
        }
    }

    pub fn pointed_at(self, pane: Pane, line: u32) {
        self.moved.set_value(line > 0);
        self.pointer.set((line > 0).then_some((pane, line)));
    }

    pub fn forget(self) {
        self.cursor.set(None);
        self.pointer.set(None);
    }

    pub fn drive(self, state: State, editors: [Editor; 3]) {
        let all = editors.clone();
        Effect::new(move || {
            state.document.opened.track();
            self.origins.with(|origins| {
                for (editor, lines) in all.iter().zip(origins) {
                    editor.set_origins(lines);
                }
            });
        });
        Effect::new(move || {
            let place = self.pointer.get().or(self.cursor.get());
            let source_line = place.and_then(|(pane, line)| {
                let at = (line as usize).checked_sub(1)?;
                self.origins.with(|origins| origins[editor_index(pane)].get(at).copied())
            });
            let source_line = source_line.map_or(0, |line| line.max(0).unsigned_abs());
            let moved = self.moved.try_update_value(std::mem::take).unwrap_or(false);
            for (pane, editor) in EDITOR_PANES.into_iter().zip(&editors) {
                // A pane that comes to the front shows the partners too.
                let came_forward = state.panes.narrow.get() && state.panes.is_visible(pane);
                let elsewhere = place.is_some_and(|(from, _)| from != pane);
                let reveal = (moved || came_forward) && elsewhere && source_line > 0;
                editor.set_linked_line(source_line, reveal);
            }
        });
    }
}

fn origins(state: State, unlinked: [bool; 2]) -> [Vec<i32>; 3] {
    let [first, second] = [0, 1].map(|index| {
        state.outputs[index].with(|output| match &output.good {
            Some(good) if !unlinked[index] => {
                good.output.lines.iter().map(|it| it.code()).collect()
            }
            _ => Vec::new(),
        })
    });
    let last = first.iter().chain(&second).copied().max().unwrap_or(0);
    let mut source = vec![0; last.max(0).unsigned_abs() as usize];
    for &line in first.iter().chain(&second).filter(|line| **line > 0) {
        source[line as usize - 1] = line;
    }
    [source, first, second]
}

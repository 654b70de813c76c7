//! Linked lines: which source line each line of each pane came from, and which one is lit.

use super::{EDITOR_PANES, Editors, editor_index};
use crate::state::{Pane, State};
use leptos::prelude::*;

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
        Self {
            origins: Memo::new(move |_| origins(state)),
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

    pub fn drive(self, editors: Editors) {
        Effect::new(move || {
            editors.state.opened.track();
            self.origins.with(|origins| {
                for (pane, lines) in EDITOR_PANES.into_iter().zip(origins) {
                    editors.editor(pane).set_origins(lines);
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
            for pane in EDITOR_PANES {
                // A pane that comes to the front shows the partners too.
                let came_forward = editors.state.narrow.get() && editors.state.is_visible(pane);
                let elsewhere = place.is_some_and(|(from, _)| from != pane);
                let reveal = (moved || came_forward) && elsewhere && source_line > 0;
                editors.editor(pane).set_linked_line(source_line, reveal);
            }
        });
    }
}

fn origins(state: State) -> [Vec<i32>; 3] {
    let [first, second] = state.outputs.map(|output| {
        output.with(|output| match &output.good {
            Some((_, good)) if !output.stale => good.lines.iter().map(|it| it.code()).collect(),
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

//! Where spans lead: into the user's text, into included files, and through macros.

use crate::ast::Name;
use shaderlens_model::diagnostic::IncludedPlace;
use shaderlens_model::{Diagnostic, Span};
use std::rc::Rc;

/// Finds the files that `#include` names.
pub trait Includes {
    /// `from` is the name of the including file, or `None` for the user's own text. An error is
    /// a whole message for the user.
    fn read(&self, path: &str, from: Option<&str>) -> Result<IncludedFile, String>;
}

pub struct IncludedFile {
    /// Shown in diagnostics, and the same for every path that leads to this file.
    pub name: String,
    pub text: String,
}

/// Included files take offsets past the end of the user's text, so a span may lie there until it
/// has been through [`Sources::locate`] or [`Sources::trace`].
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// In order of their offsets.
    pub(crate) files: Vec<File>,
    /// The outermost macro calls and the macros that they use, in source order within a file.
    pub(crate) expansions: Vec<Expansion>,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub name: String,
    pub text: Rc<str>,
    pub base: u32,
    /// The line of the user's text that brought this file in.
    pub directive: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    pub name: Name,
    pub call: Span,
    pub definition: Span,
}

/// More notes than this would bury the message.
pub(crate) const MACRO_NOTES: usize = 4;

impl Sources {
    /// The span in the user's own text: itself, or the `#include` line that leads to it.
    pub fn locate(&self, span: Span) -> Span {
        match (self.file_at(span.start), self.file_at(span.end)) {
            (Some(file), _) => file.directive,
            (None, Some(file)) => Span::new(span.start, span.start).to(file.directive),
            (None, None) => span,
        }
    }

    /// Moves a diagnostic into the user's text, and notes the macros and the file behind it.
    pub fn trace(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(span) = diagnostic.span {
            let behind = self.expansions.iter().filter(|expansion| expansion.call == span);
            for expansion in behind.take(MACRO_NOTES) {
                let message = format!("expanded from macro `{}`", expansion.name);
                diagnostic = diagnostic.with_note(message, expansion.definition);
            }
            diagnostic.included = diagnostic.included.or_else(|| self.place(span));
            diagnostic.span = Some(self.locate(span));
        }
        for note in &mut diagnostic.notes {
            if let Some(place) = note.span.and_then(|span| self.place(span)) {
                note.message += &format!(" ({}:{}:{})", place.file, place.line, place.column);
            }
            note.span = note.span.map(|span| self.locate(span));
        }
        diagnostic
    }

    fn file_at(&self, offset: u32) -> Option<&File> {
        self.files[..self.files.partition_point(|file| file.base <= offset)].last()
    }

    fn place(&self, span: Span) -> Option<IncludedPlace> {
        let file = self.file_at(span.start)?;
        let before = file.text.get(..(span.start - file.base) as usize)?;
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Some(IncludedPlace {
            file: file.name.clone(),
            line: before.matches('\n').count() as u32 + 1,
            column: before[line_start..].chars().count() as u32 + 1,
        })
    }
}

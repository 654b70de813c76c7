//! Errors, completion and hovers for the `//!` lines.

use crate::editor::{Completion, Completions, Editors, Hover, Query};
use crate::state::{Pane, State};
use leptos::prelude::*;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::reflection::ResourceKind;
use shaderlens_model::types::Shape;
use shaderlens_model::{Reflection, Stage, Type};
use shaderlens_script::{COMMANDS, Entry, FUNCTIONS, VARIABLES};

pub fn install() {
    let (state, editors) = (State::get(), Editors::get());
    Effect::new(move || {
        let compiled =
            state.compiled.get().filter(|compiled| compiled.document.source == state.source.get());
        let found = compiled.map(|compiled| {
            shaderlens_script::check(&compiled.document.source, compiled.reflection())
        });
        state.set_diagnostics(Origin::Script, found.unwrap_or_default());
    });
    editors.on_complete(move |query| {
        let compiled = state.compiled.get_untracked();
        complete(
            query,
            compiled.as_ref().map_or(&Reflection::default(), |compiled| compiled.reflection()),
        )
    });
    editors.on_hover(hover);
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// On a script line, what stands between `//!` and the word at the place, and where that word starts.
fn before_word(query: &Query) -> Option<(&str, usize)> {
    let before = query
        .text
        .get(..query.offset)
        .filter(|_| query.pane == Pane::Source)?
        .trim_end_matches(is_in_word);
    Some((before.rsplit('\n').next()?.trim_start().strip_prefix("//!")?.trim_start(), before.len()))
}

fn complete(query: &Query, reflection: &Reflection) -> Option<Completions> {
    let (before, from) = before_word(query)?;
    let word = |kind| {
        move |entry: &Entry| Completion {
            label: entry.name.into(),
            kind,
            detail: entry.usage.into(),
            info: entry.summary.into(),
        }
    };
    let name = |label: &str, kind, detail: &str| Completion {
        label: label.into(),
        kind,
        detail: detail.into(),
        ..Completion::default()
    };
    let buffers = || {
        reflection.resources.iter().filter_map(|resource| match &resource.kind {
            ResourceKind::Buffer(buffer) => Some((resource.name.as_str(), &buffer.ty)),
            _ => None,
        })
    };
    let member =
        |member: &shaderlens_model::types::Member| name(&member.name, "property", &member.ty.name);

    let mut items = Vec::new();
    if before.is_empty() {
        items.extend(COMMANDS.iter().map(word("keyword")));
    } else if before.trim_end() == "run" {
        let computes = reflection.entry_points.iter().filter(|entry| entry.stage == Stage::Compute);
        items.extend(computes.map(|entry| name(&entry.name, "function", "entry point")));
    } else if let Some(path) = before.strip_suffix('.') {
        let mut names = path
            .rsplit([' ', '(', '=', ','])
            .next()?
            .split('.')
            .map(|name| name.split('[').next().unwrap_or(name));
        let root = names.next()?;
        let root = buffers().find(|(name, _)| *name == root)?.1;
        let ty = names.try_fold(root, |ty, name| {
            Some(&members(ty).iter().find(|member| member.name == name)?.ty)
        })?;
        items.extend(members(ty).iter().map(member));
    } else {
        // Loose uniforms are gathered under a name that nobody can type.
        let named = reflection.resources.iter().filter(|resource| !resource.name.starts_with('$'));
        items.extend(named.map(|resource| name(&resource.name, "variable", &resource.type_name)));
        items.extend(
            buffers()
                .filter(|(name, _)| name.starts_with('$'))
                .flat_map(|(_, ty)| members(ty))
                .map(member),
        );
        items.extend(
            reflection
                .overrides
                .iter()
                .map(|constant| name(&constant.name, "constant", "override")),
        );
        if before.trim_end().contains(' ') {
            items.extend(
                FUNCTIONS
                    .iter()
                    .map(word("function"))
                    .chain(VARIABLES.iter().map(word("constant"))),
            );
        }
    }
    Some(Completions { from, items })
}

/// A field of an array's elements is named as if it were the array's own.
fn members(ty: &Type) -> &[shaderlens_model::types::Member] {
    match &ty.shape {
        Shape::Struct(members) => members,
        Shape::Array { element, .. } => members(element),
        _ => &[],
    }
}

fn hover(query: &Query) -> Option<Hover> {
    let (before, start) = before_word(query)?;
    let word = query.text[start..].split(|character| !is_in_word(character)).next()?;
    let is_call = query.text[start + word.len()..].starts_with('(');
    let entries = if before.is_empty() { COMMANDS } else { is_call.then_some(FUNCTIONS)? };
    let entry = entries.iter().find(|entry| entry.name == word)?;
    Some(Hover {
        span: (start..start + word.len()).into(),
        code: entry.usage.into(),
        text: entry.summary.into(),
        link: None,
    })
}

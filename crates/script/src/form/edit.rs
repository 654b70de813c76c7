//! Writes a field's text back to the `//!` lines, or says why it cannot be.

use super::lines::{Line, Role, Script};
use super::{FieldKey, TextEdit, default_dispatch, memory_kind};
use crate::{PlanOptions, plan};
use shaderlens_model::{Diagnostic, Reflection, Span};

/// The change to the source that gives a field this text, or `None` where nothing changes. Empty
/// text takes the setting out. Text that would make a bad line is refused, with a message to show.
pub fn edit(
    source: &str,
    reflection: &Reflection,
    key: &FieldKey,
    text: &str,
) -> Result<Option<TextEdit>, String> {
    // A line break would end the comment, and a final backslash would continue it.
    let text =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\\'), " ");
    let (text, script) = (text.trim(), Script::read(source, reflection));
    check_digits(text)?;
    let mut changes: Vec<_> = change(source, reflection, &script, key, text).into_iter().collect();
    let kept = script.line_for(key).map(|line| line.span);
    let spoilt = script.lines_for(key).into_iter().filter(|it| !it.parses && Some(it.span) != kept);
    changes.extend(spoilt.map(|line| removal(source, line)));
    let Some(change) = merged(source, changes) else { return Ok(None) };
    if !text.is_empty() {
        let mut edited = source.to_owned();
        edited.replace_range(change.span.range(), &change.text);
        let was_sound = kept.is_none_or(|line| fault_in(line, source, reflection).is_none());
        check_line(&edited, reflection, key, text, was_sound)?;
    }
    Ok(Some(change))
}

/// `1,000` would be the two numbers 1 and 0.
fn check_digits(text: &str) -> Result<(), String> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let groups: Vec<&str> = text.trim_start_matches('-').split(',').collect();
    if groups.iter().all(|group| is_digits(group))
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups[1..].iter().any(|group| group.starts_with('0'))
    {
        return Err(format!("a comma separates values; write {}", text.replace(',', "")));
    }
    Ok(())
}

/// A line that was at fault already is held only to the new text, so that it can be mended in turn.
fn check_line(
    edited: &str,
    reflection: &Reflection,
    key: &FieldKey,
    text: &str,
    was_sound: bool,
) -> Result<(), String> {
    let script = Script::read(edited, reflection);
    let (line, field) = (script.line_for(key), script.span_of(key));
    let judged = if was_sound { line.map(|line| line.span) } else { field };
    if let Some(fault) = judged.and_then(|span| fault_in(span, edited, reflection)) {
        return Err(fault.message);
    }
    // A texture's size may bring its format along.
    let is_kept = |field: Span| text.starts_with(&edited[field.range()]);
    if field.is_some_and(is_kept) {
        Ok(())
    } else {
        Err(format!("`{text}` is not a value for this field"))
    }
}

fn fault_in(place: Span, source: &str, reflection: &Reflection) -> Option<Diagnostic> {
    let is_inside = |span: Span| place.start <= span.start && span.start < place.end;
    let diagnostics = plan(source, reflection, &PlanOptions::default()).diagnostics;
    diagnostics.into_iter().find(|it| it.is_error() && it.span.is_some_and(is_inside))
}

fn change(
    source: &str,
    reflection: &Reflection,
    script: &Script,
    key: &FieldKey,
    text: &str,
) -> Option<TextEdit> {
    let Some(line) = script.line_for(key) else {
        let line = new_line(source, reflection, key, text).filter(|_| !text.is_empty())?;
        return Some(insertion(source, script, key, &line));
    };
    let field = script.span_of(key);
    let before = |span: Span| source[..span.start as usize].trim_end();
    let (start, lead) = match (key, field) {
        (FieldKey::Value(_), _) if text.is_empty() => return Some(removal(source, line)),
        (_, Some(span)) if line.parses && !text.is_empty() => (span.start, ""),
        (FieldKey::Size(_) | FieldKey::Groups(_), _) => (line.name_end, " "),
        (FieldKey::Value(_), _) => (line.name_end, " = "),
        (FieldKey::Fill(_), Some(span)) => {
            (before(span).trim_end_matches('=').trim_end().len() as u32, " = ")
        }
        (FieldKey::Fill(_), None) => (line.span.end, " = "),
    };
    let span = Span::new(start, field.map_or(start, |span| span.end));
    let text = if text.is_empty() { String::new() } else { format!("{lead}{text}") };
    Some(TextEdit { span, text })
}

fn new_line(source: &str, reflection: &Reflection, key: &FieldKey, text: &str) -> Option<String> {
    let word =
        |name| Some(memory_kind(&reflection.resources[reflection.resource_named(name)?])?.word());
    Some(match key {
        FieldKey::Size(name) => format!("{} {name} {text}", word(name)?),
        FieldKey::Fill(name) => format!("{} {name} = {text}", word(name)?),
        FieldKey::Value(path) => format!("set {path} = {text}"),
        FieldKey::Groups(_) => {
            let plan = plan(source, reflection, &PlanOptions::default()).plan;
            format!("run {} {text}", default_dispatch(plan.as_ref(), reflection)?.0)
        }
    })
}

/// Puts a new line before the first that should follow it. A first line goes at the end of the
/// source, where it moves no other line and cannot come before a title or `#version`.
fn insertion(source: &str, script: &Script, key: &FieldKey, line: &str) -> TextEdit {
    let follows = |line: &&Line| match line.role {
        Role::Declare(_) | Role::Preamble => false,
        Role::Set => matches!(key, FieldKey::Size(_) | FieldKey::Fill(_)),
        Role::Run | Role::Step => true,
    };
    let next = script.lines.iter().find(follows).map(|next| whole_line(source, next.span).start);
    let at = next
        .or(script.lines.last().map(|last| whole_line(source, last.span).end))
        .unwrap_or(source.len() as u32);
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let before = source[..at as usize].trim_start_matches('\u{feff}');
    let lead = if before.is_empty() || before.ends_with('\n') { "" } else { newline };
    TextEdit { span: Span::new(at, at), text: format!("{lead}//! {line}{newline}") }
}

fn removal(source: &str, line: &Line) -> TextEdit {
    TextEdit { span: whole_line(source, line.span), text: String::new() }
}

/// One edit that makes all of these, which do not overlap.
fn merged(source: &str, mut changes: Vec<TextEdit>) -> Option<TextEdit> {
    changes.sort_by_cached_key(|change| change.span.start);
    changes.into_iter().reduce(|first, second| {
        let between = source.get(first.span.end as usize..second.span.start as usize);
        let text = first.text + between.unwrap_or_default() + &second.text;
        TextEdit { span: first.span.to(second.span), text }
    })
}

/// The line that holds `span`, with its line break but without a byte order mark.
fn whole_line(source: &str, span: Span) -> Span {
    let first = if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let start = source[..span.start as usize].rfind('\n').map_or(first, |at| at + 1);
    let end = source[span.end as usize..]
        .find('\n')
        .map_or(source.len(), |at| span.end as usize + at + 1);
    (start..end).into()
}

//! Finds the shader in Markdown.

use super::{Line, guess, lines};
use crate::Language;
use std::ops::Range;

pub struct Fenced {
    /// The lines of backticks or tildes.
    pub fences: Vec<Range<usize>>,
    /// What lies between them and is not the shader, and what to tell the user about it.
    pub skipped: Vec<(Range<usize>, &'static str)>,
    pub language: Option<Language>,
}

/// The text from one fence to the next. Without a tag it may be inside a block or between two:
/// a selection often misses the first fence or the last, so only its content tells.
struct Stretch<'a> {
    range: Range<usize>,
    tag: &'a str,
    has_code: bool,
}

/// `None` when there is no fence after `start`, outside comments.
pub fn find(source: &str, start: usize) -> Option<Fenced> {
    if !source.contains("```") && !source.contains("~~~") {
        return None;
    }
    let mut fences = Vec::new();
    let mut stretches = Vec::new();
    let mut open = Stretch { range: start..source.len(), tag: "", has_code: false };
    let mut in_comment = false;
    for line in lines(source, start..source.len()) {
        if let Some(tag) = fence_tag(line).filter(|_| !in_comment) {
            fences.push(line.range());
            open.range.end = line.start;
            let next = Stretch { range: line.range().end..source.len(), tag, has_code: false };
            stretches.push(std::mem::replace(&mut open, next));
        } else {
            open.has_code |= is_code(line.text);
            in_comment = ends_in_comment(line.text, in_comment);
        }
    }
    stretches.push(open);
    if fences.is_empty() {
        return None;
    }
    let looks_like_shader =
        |it: &&Stretch| it.has_code && guess::language(&source[it.range.clone()]).is_some();
    let shader = (stretches.iter().find(|it| tag_language(it.tag).is_some()))
        .or_else(|| stretches.iter().find(looks_like_shader))
        .or_else(|| stretches.iter().find(|it| it.has_code));
    let tag = shader.map_or("", |shader| shader.tag);
    let skip = |it: &Stretch| match it.tag {
        "" if it.has_code => None,
        "" => Some((it.range.clone(), "this text was skipped as prose around a Markdown fence")),
        _ if it.tag.eq_ignore_ascii_case(tag) => None,
        _ => Some((it.range.clone(), "this block was skipped: its fence names another language")),
    };
    let skipped = stretches.iter().filter_map(skip).collect();
    Some(Fenced { fences, skipped, language: tag_language(tag) })
}

/// The first word after the fence, if the line is one.
fn fence_tag(line: Line<'_>) -> Option<&str> {
    let info = line.text.strip_prefix("```").or(line.text.strip_prefix("~~~"))?;
    let info = info.trim_start_matches(['`', '~', ' ']);
    (!info.contains(['`', ';'])).then(|| info.split([' ', ',', ':']).next().unwrap_or_default())
}

fn tag_language(tag: &str) -> Option<Language> {
    Language::from_path(&format!(".{tag}"))
}

fn is_code(line: &str) -> bool {
    let is_directive = line.strip_prefix('#').is_some_and(|it| it.starts_with(char::is_lowercase));
    let code = line.split("//").next().unwrap_or_default().trim_end();
    is_directive || line.starts_with("//") || code.ends_with([';', '{', '}'])
}

fn ends_in_comment(mut line: &str, mut in_comment: bool) -> bool {
    loop {
        let Some((before, after)) = line.split_once(if in_comment { "*/" } else { "/*" }) else {
            return in_comment;
        };
        // Prose has such marks too, as in `shaders/*.hlsl`.
        let in_path = before.ends_with(char::is_alphanumeric) && after.starts_with(['.', '*']);
        if !in_comment && (before.contains("//") || in_path) {
            return false;
        }
        (line, in_comment) = (after, !in_comment);
    }
}

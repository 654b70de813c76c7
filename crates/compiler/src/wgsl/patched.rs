//! Edited source text that remembers where each byte came from.

use naga::{Module, UniqueArena};
use shaderlens_ir::passes::visit;
use shaderlens_ir::{from_naga_span, to_naga_span};
use shaderlens_model::{Diagnostic, Span};
use std::borrow::Cow;

pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> Self {
        Self::replace(Span::new(offset, offset), text)
    }

    /// Keeps the length and the line breaks.
    pub fn blank(source: &str, span: Span) -> Self {
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        Self::replace(span, source[span.range()].bytes().map(blank).collect::<String>())
    }
}

pub struct Patched<'a> {
    pub text: Cow<'a, str>,
    /// For each round of edits that moved text, where each was and where it is now.
    rounds: Vec<Vec<(Span, Span)>>,
}

impl<'a> Patched<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: Cow::Borrowed(text), rounds: Vec::new() }
    }

    /// Of edits that overlap, only the first is made.
    pub fn apply(&mut self, mut edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        edits.sort_by_cached_key(|edit| edit.span);
        let (mut text, mut round, mut copied) = (String::new(), Vec::new(), 0);
        for Edit { span, text: new } in edits {
            let Some(between) = self.text.get(copied..span.start as usize) else { continue };
            text.push_str(between);
            if new.len() != span.range().len() {
                round.push((span, Span::from(text.len()..text.len() + new.len())));
            }
            text.push_str(&new);
            copied = span.end as usize;
        }
        text.push_str(&self.text[copied..]);
        self.text = Cow::Owned(text);
        self.rounds.extend((!round.is_empty()).then_some(round));
    }

    /// Text that an edit made counts as all that it replaced.
    pub fn original(&self, span: Span) -> Span {
        self.rounds.iter().rev().fold(span, |span, round| {
            let back = |offset: u32, is_end: bool| {
                let after =
                    round.partition_point(|(_, new)| new.start + u32::from(is_end) <= offset);
                match after.checked_sub(1).map(|last| round[last]) {
                    None => offset,
                    Some((old, new)) if offset >= new.end => old.end + (offset - new.end),
                    Some((old, _)) if is_end => old.end,
                    Some((old, _)) => old.start,
                }
            };
            let start = back(span.start, false);
            Span::new(start, back(span.end, true).max(start))
        })
    }

    pub fn restore_diagnostic(&self, diagnostic: &mut Diagnostic) {
        let notes = diagnostic.notes.iter_mut().map(|note| &mut note.span);
        for span in notes.chain([&mut diagnostic.span]).flatten() {
            *span = self.original(*span);
        }
    }

    /// Points a module's spans at the original text. What was only inserted gets none.
    pub fn restore_spans(&self, module: &mut Module) {
        if self.rounds.is_empty() {
            return;
        }
        let restore = |span: &mut naga::Span| {
            let original = from_naga_span(*span).map(|span| self.original(span));
            *span =
                original.filter(|it| it.start < it.end).map_or(naga::Span::UNDEFINED, to_naga_span);
        };
        let mut types = UniqueArena::new();
        for (handle, ty) in module.types.iter() {
            let mut span = module.types.get_span(handle);
            restore(&mut span);
            types.insert(ty.clone(), span);
        }
        module.types = types;
        restore_arena(&mut module.constants, &restore);
        restore_arena(&mut module.overrides, &restore);
        restore_arena(&mut module.global_variables, &restore);
        restore_arena(&mut module.global_expressions, &restore);
        restore_arena(&mut module.functions, &restore);
        for function in visit::functions_mut(module) {
            restore_arena(&mut function.local_variables, &restore);
            restore_arena(&mut function.expressions, &restore);
            restore_block(&mut function.body, &restore);
        }
    }
}

fn restore_arena<T>(arena: &mut naga::Arena<T>, restore: &dyn Fn(&mut naga::Span)) {
    for (_, item, mut span) in arena.take().drain() {
        restore(&mut span);
        arena.append(item, span);
    }
}

fn restore_block(block: &mut naga::Block, restore: &dyn Fn(&mut naga::Span)) {
    for (statement, span) in block.span_iter_mut() {
        span.into_iter().for_each(restore);
        visit::blocks_mut(statement).into_iter().for_each(|inner| restore_block(inner, restore));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_lead_back_through_every_round() {
        let mut patched = Patched::new("a + b * c");
        patched.apply(vec![Edit::replace(Span::new(4, 5), "(bb)")]);
        patched.apply(vec![Edit::insert(0, "1 - ")]);
        assert_eq!(patched.text, "1 - a + (bb) * c");
        assert_eq!(patched.original(Span::new(4, 5)), Span::new(0, 1));
        assert_eq!(patched.original(Span::new(9, 11)), Span::new(4, 5));
        assert_eq!(patched.original(Span::new(15, 16)), Span::new(8, 9));
    }
}

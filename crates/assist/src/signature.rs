//! The parameters of the call that the cursor is in.

use crate::Analysis;
use crate::naming::{REACH, STATEMENTS, before_angles, is_one_of, open_angle};
use crate::resolve::Meaning;
use serde::Serialize;
use shaderlens_model::symbols::Kind;
use std::ops::Range;

/// One overload, cut around the parameter that is being given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signature {
    pub before: String,
    /// Empty if the overload has too few.
    pub parameter: String,
    pub after: String,
}

impl Analysis {
    /// The overloads, with the likeliest first, and what is said of that one.
    pub fn signatures(&mut self, offset: usize) -> Option<(Vec<Signature>, String)> {
        let (mut at, mut argument) = (self.tokens.first_from(offset), 0);
        for _ in 0..REACH {
            at = at.checked_sub(1)?;
            match self.tokens.get(at) {
                ";" | "{" | "}" => break,
                "," => argument += 1,
                "[" => argument = 0,
                "(" => match self.signatures_of(at, argument) {
                    None => argument = 0,
                    found => return found,
                },
                ">" => at = open_angle(&self.tokens, at).unwrap_or(at),
                _ => at = self.tokens.partner(at).min(at),
            }
        }
        None
    }

    /// `open` is the call's bracket.
    fn signatures_of(&mut self, open: usize, argument: usize) -> Option<(Vec<Signature>, String)> {
        let (tokens, mut callee) = (&self.tokens, open.checked_sub(1)?);
        if tokens.get(callee) == ">" && before_angles(tokens, callee).is_some() {
            callee = open_angle(tokens, callee)? - 1;
        }
        let (name, span) = (tokens.get(callee).to_owned(), tokens.span(callee));
        if !tokens.is_word(callee) || is_one_of(STATEMENTS, &name) {
            return None;
        }
        let meaning = self.meaning(callee);
        let first = meaning.symbols.first().filter(|it| it.declared != Some(span))?;
        let lines = match first.kind {
            Kind::Type if first.declared.is_some() => self.constructors(&name, open),
            Kind::Function | Kind::Method | Kind::Keyword => self.overloads(&meaning),
            _ => return None,
        };
        let mut all: Vec<_> = lines.iter().filter_map(|line| cut(line, argument)).collect();
        all.sort_by_cached_key(|it| it.parameter.is_empty() && argument > 0);
        (!all.is_empty()).then(|| (all, self.prose(first, meaning.owner.as_deref())))
    }

    /// Those that a struct declares, or else the one that takes its fields.
    fn constructors(&mut self, name: &str, open: usize) -> Vec<String> {
        let all = self.members_before(open).symbols;
        let declared = all.iter().filter(|it| it.name == "__init" && it.declared.is_some());
        let symbols: Vec<_> = declared.cloned().collect();
        if !symbols.is_empty() {
            let lines = self.overloads(&Meaning { symbols, owner: None });
            return lines.iter().map(|line| line.replacen("__init", name, 1)).collect();
        }
        let fields = all.iter().filter(|it| it.kind == Kind::Property);
        let fields: Vec<_> = fields.map(|it| self.typed(&it.name, &it.ty)).collect();
        Vec::from_iter((!fields.is_empty()).then(|| format!("{name}({})", fields.join(", "))))
    }
}

fn cut(line: &str, argument: usize) -> Option<Signature> {
    let all = parameters(line)?;
    let rest = all.last().filter(|last| line[(*last).clone()].ends_with("..."));
    let Range { start, end } =
        all.get(argument).or(rest).cloned().unwrap_or(line.len()..line.len());
    let [before, parameter, after] =
        [&line[..start], &line[start..end], &line[end..]].map(String::from);
    Some(Signature { before, parameter, after })
}

/// The items in the first round brackets.
fn parameters(line: &str) -> Option<Vec<Range<usize>>> {
    let first = line.find('(')? + 1;
    let (mut all, mut start, mut depth) = (Vec::new(), first, 0u32);
    for (at, letter) in line.char_indices().filter(|&(at, _)| at >= first) {
        match letter {
            ',' | ')' if depth == 0 => {
                all.push(at - line[start..at].trim_start().len()..at);
                start = at + 1;
                if letter == ')' {
                    break;
                }
            }
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(all)
}

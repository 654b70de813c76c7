//! Assignments to swizzles, which naga lacks, as assignments to single components.

use super::{Edit, Tokens};
use rustc_hash::FxHashSet;
use std::ops::Range;

const LETTERS: [&str; 4] = ["x", "y", "z", "w"];

/// Splits the assignment at `place`, and every other whose target cannot be a struct's member.
pub fn split(tokens: &Tokens, place: Range<usize>) -> Vec<Edit> {
    let members: FxHashSet<_> = tokens
        .indices()
        .filter(|&it| tokens.text(it + 1) == ":")
        .map(|it| tokens.text(it))
        .collect();
    let starts = tokens.indices().filter(|&index| matches!(tokens.before(index), ";" | "{" | "}"));
    let assignments = starts.filter_map(|start| {
        let is_faulty = place.contains(&start);
        Assignment::parse(tokens, start, &|name| is_faulty || !members.contains(name))
    });
    assignments.flat_map(|assignment| assignment.edits(tokens)).collect()
}

struct Assignment {
    vector: Range<usize>,
    components: Vec<usize>,
    /// In `v.zyx[i]`, the tokens of `i`.
    index: Option<Range<usize>>,
    operator: Range<usize>,
    semicolon: usize,
}

impl Assignment {
    fn parse(tokens: &Tokens, start: usize, may_swizzle: &dyn Fn(&str) -> bool) -> Option<Self> {
        let mut end = start;
        while matches!(tokens.text(end), "*" | "&") {
            end += 1;
        }
        end = tokens.partner(end).max(end) + 1;
        // The swizzles at the end of the target, composed into one.
        let mut swizzle: Option<(usize, Vec<usize>)> = None;
        let mut index = None;
        loop {
            match tokens.text(end) {
                "." if index.is_none() => {
                    let name = tokens.text(end + 1);
                    swizzle = match (swizzle, components(name)) {
                        (Some((first, outer)), Some(inner)) => {
                            let picked = inner.iter().map(|&at| outer.get(at).copied());
                            Some((first, picked.collect::<Option<_>>()?))
                        }
                        (None, Some(only)) if only.len() > 1 && may_swizzle(name) => {
                            Some((end, only))
                        }
                        _ => None,
                    };
                    end += 2;
                }
                "[" if index.is_none() => {
                    index = swizzle.is_some().then(|| end + 1..tokens.partner(end));
                    end = tokens.partner(end) + 1;
                }
                _ => break,
            }
        }
        let (first, components) = swizzle?;
        let semicolon = tokens.find(end, &[";", "{"]);
        let operator = end..(tokens.find(end, &["=", ";"]) + 1).min(semicolon);
        let is_assignment = matches!(
            &*tokens.joined(operator.clone()),
            "=" | "+="
                | "-="
                | "*="
                | "/="
                | "%="
                | "&="
                | "|="
                | "^="
                | "<<="
                | ">>="
                | "++"
                | "--"
        );
        let repeats = (1..components.len()).any(|at| components[..at].contains(&components[at]));
        (is_assignment && !repeats && tokens.text(semicolon) == ";").then_some(Self {
            vector: start..first,
            components,
            index,
            operator,
            semicolon,
        })
    }

    fn edits(&self, tokens: &Tokens) -> [Edit; 2] {
        let mut vector = tokens.joined(self.vector.clone());
        let mut before = "{ ".to_owned();
        // Indices in the target are evaluated once, and first.
        if vector.contains('[') {
            before += &format!("let swizzle_target = &{vector}; ");
            vector = "swizzle_target".into();
        }
        let letters: Vec<_> = self.components.iter().map(|&component| LETTERS[component]).collect();
        let mut after = ";".to_owned();
        if let Some(index) = self.index.clone() {
            let table: Vec<_> = self.components.iter().map(usize::to_string).collect();
            before += &format!("{vector}[array({})[{}]]", table.join(", "), tokens.joined(index));
        } else if let [letter] = letters[..] {
            before += &format!("{vector}.{letter}");
        } else {
            before += &format!("var swizzle_value = {vector}.{}; swizzle_value", letters.concat());
            for (letter, source) in letters.iter().zip(LETTERS) {
                after += &format!(" {vector}.{letter} = swizzle_value.{source};");
            }
        }
        [
            Edit::replace(tokens.span_of(self.vector.start..self.operator.start), before),
            Edit::replace(tokens.span(self.semicolon), after + " }"),
        ]
    }
}

fn components(name: &str) -> Option<Vec<usize>> {
    let within =
        |letters: &str| name.chars().map(|letter| letters.find(letter)).collect::<Option<Vec<_>>>();
    within("xyzw").or_else(|| within("rgba")).filter(|all| (1..=4).contains(&all.len()))
}

//! A line diff that sees through renumbered ids and temporaries.
//!
//! Lines are matched with those numbers blanked out. Then the numbers of matched lines must pair up
//! consistently, so a line that now uses another value still shows as changed.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::ops::Range;

/// Unchanged lines shown around a change.
const CONTEXT: usize = 3;
/// The diff takes quadratic time, so it is given at most this many lines at once.
const PIECE: usize = 3000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextDiff {
    /// Runs of changed lines with their context.
    pub hunks: Vec<Vec<Line>>,
    pub added: usize,
    pub removed: usize,
    /// Lines that differ only in numbering, and so are not shown.
    pub renumbered: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub change: Change,
    /// In the old text if it was removed, else in the new. Counted from 1.
    pub number: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Same,
    Removed,
    Added,
}

impl TextDiff {
    /// Keeps the first `most` lines of the hunks, and returns how many more there were.
    pub fn shorten(&mut self, most: usize) -> usize {
        let (total, mut room) = (self.hunks.iter().map(Vec::len).sum::<usize>(), most);
        self.hunks.retain_mut(|hunk| {
            hunk.truncate(room);
            room -= hunk.len();
            !hunk.is_empty()
        });
        total.saturating_sub(most)
    }
}

pub fn diff_text(old: &str, new: &str) -> TextDiff {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut known: FxHashMap<String, u32> = FxHashMap::default();
    let mut key = |line: &&str| {
        let next = known.len() as u32;
        *known.entry(split_numbers(line).0).or_insert(next)
    };
    let keys: [Vec<u32>; 2] =
        [old.iter().map(&mut key).collect(), new.iter().map(&mut key).collect()];
    let mut pairs = Vec::new();
    align(&keys, 0..old.len(), 0..new.len(), 16, &mut pairs);

    let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
    pairs.retain(|&(left, right)| {
        // Temporaries are numbered afresh in each function, and only functions end at the margin.
        if new[right] == "}" {
            forward.clear();
            backward.clear();
        }
        let numbers = split_numbers(old[left]).1.into_iter().zip(split_numbers(new[right]).1);
        numbers
            .filter(|&(left, right)| {
                *forward.entry(left).or_insert(right) != right
                    || *backward.entry(right).or_insert(left) != left
            })
            .count()
            == 0
    });

    let mut diff = TextDiff::default();
    let (mut lines, mut next) = (Vec::new(), (0, 0));
    for (left, right) in pairs.into_iter().chain([(old.len(), new.len())]) {
        lines.extend((next.0..left).map(|at| (Change::Removed, at)));
        lines.extend((next.1..right).map(|at| (Change::Added, at)));
        diff.removed += left - next.0;
        diff.added += right - next.1;
        if right < new.len() {
            lines.push((Change::Same, right));
            diff.renumbered += usize::from(old[left] != new[right]);
        }
        next = (left + 1, right + 1);
    }
    let mut open = false;
    for (index, &(change, at)) in lines.iter().enumerate() {
        let around = &lines[index.saturating_sub(CONTEXT)..lines.len().min(index + CONTEXT + 1)];
        let shown = around.iter().any(|(change, _)| *change != Change::Same);
        if shown && !open {
            diff.hunks.push(Vec::new());
        }
        if let Some(hunk) = diff.hunks.last_mut().filter(|_| shown) {
            let text = if change == Change::Removed { old[at] } else { new[at] };
            hunk.push(Line { change, number: at + 1, text: text.into() });
        }
        open = shown;
    }
    diff
}

/// A line without the numbers that a compiler hands out, and those numbers.
fn split_numbers(line: &str) -> (String, Vec<&str>) {
    // A listing lines up its `=`, so the indentation follows the id's length.
    let line = if line.trim_start().starts_with('%') { line.trim_start() } else { line };
    let (mut rest, mut numbers, mut at) = (String::new(), Vec::new(), 0);
    while let Some(found) = line[at..].find(|letter: char| letter.is_ascii_digit()) {
        let start = at + found;
        let end = start + line[start..].bytes().take_while(u8::is_ascii_digit).count();
        let prefixes = ["%", "_struct_", "_e", "; Bound: "];
        let is_word_start = |prefix: &str| {
            prefix != "_e"
                || !line[..start - 2].ends_with(|it: char| it.is_alphanumeric() || it == '_')
        };
        match prefixes
            .iter()
            .find(|prefix| line[..start].ends_with(**prefix) && is_word_start(prefix))
        {
            Some(&prefix) => {
                rest += &line[at..start];
                numbers.extend((prefix != "; Bound: ").then(|| &line[start..end]));
            }
            None => rest += &line[at..end],
        }
        at = end;
    }
    (rest + &line[at..], numbers)
}

/// Adds the pairs of lines that match, in order.
fn align(
    keys: &[Vec<u32>; 2],
    mut old: Range<usize>,
    mut new: Range<usize>,
    depth: u32,
    pairs: &mut Vec<(usize, usize)>,
) {
    while !old.is_empty() && !new.is_empty() && keys[0][old.start] == keys[1][new.start] {
        pairs.extend(old.next().zip(new.next()));
    }
    let (left, right) = (&keys[0][old.clone()], &keys[1][new.clone()]);
    let tail =
        left.iter().rev().zip(right.iter().rev()).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[..left.len() - tail], &right[..right.len() - tail]);
    if left.len() + right.len() <= PIECE {
        for operation in capture_diff_slices(Algorithm::Myers, left, right) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                pairs.extend(
                    (0..len).map(|at| (old.start + old_index + at, new.start + new_index + at)),
                );
            }
        }
    } else if depth > 0 && !left.is_empty() && !right.is_empty() {
        let (first, second) = split(left, right);
        let (first, second) = (old.start + first, new.start + second);
        align(keys, old.start..first, new.start..second, depth - 1, pairs);
        align(keys, first..old.end - tail, second..new.end - tail, depth - 1, pairs);
    }
    pairs.extend((old.end - tail..old.end).zip(new.end - tail..new.end));
}

/// Where to cut both sides: at the line nearest the middle that each has once, or else in half.
fn split(left: &[u32], right: &[u32]) -> (usize, usize) {
    let mut places: FxHashMap<u32, [(u32, usize); 2]> = FxHashMap::default();
    for (side, keys) in [left, right].into_iter().enumerate() {
        for (at, &key) in keys.iter().enumerate() {
            let place = &mut places.entry(key).or_default()[side];
            *place = (place.0 + 1, at);
        }
    }
    let unique = places.values().filter(|[left, right]| (left.0, right.0) == (1, 1));
    let nearest = unique
        .map(|[left, right]| (left.1, right.1))
        .min_by_key(|&(at, _)| (at.abs_diff(left.len() / 2), at));
    nearest.unwrap_or((left.len() / 2, right.len() / 2))
}

//! Changed bytes seldom get past a parser, so most turns change a whole word or line instead.

use std::hash::{DefaultHasher, Hash, Hasher};

const NUMBERS: &str = "0 1 2 3 4 5 -1 0u 32 64 65536 2147483647 -2147483648 4294967295u \
    4294967296 18446744073709551615 0.0 0.5 1e38 1e309";
const OPERATORS: &str = "+ - * / % << >> & | ^ && || == < = += , . ? :";

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(4));
    match text.and_then(|text| reword(text, seed)).filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn reword(text: &str, seed: u32) -> Option<String> {
    let mut hasher = DefaultHasher::new();
    let mut below = |count: usize| {
        seed.hash(&mut hasher);
        hasher.finish() as usize % count.max(1)
    };
    let words =
        || text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let lines = || text.split_inclusive('\n');
    let (olds, news): (Vec<_>, Vec<_>) = match below(8) {
        0 => (lines().collect(), vec![""]),
        1 => (lines().collect(), lines().collect()),
        2 => (lines().map(|line| &line[..0]).collect(), lines().collect()),
        3 => (
            text.matches(|c| c != ' ' && OPERATORS.contains(c)).collect(),
            OPERATORS.split(' ').collect(),
        ),
        4 => (text.matches(char::is_numeric).collect(), NUMBERS.split(' ').collect()),
        5 => (words().collect(), NUMBERS.split(' ').collect()),
        _ => (words().collect(), words().collect()),
    };
    let (old, new) = (olds.get(below(olds.len()))?, news.get(below(news.len()))?);
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], new, &text[start + old.len()..]].concat())
}

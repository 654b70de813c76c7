//! FileCheck's patterns: text, with simple regular expressions between `{{` and `}}`.

use std::ops::RangeInclusive;

/// A longer pattern cannot be meant for one number.
const PIECES: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Start,
    End,
    Bytes { ranges: Vec<RangeInclusive<u8>>, negated: bool, optional: bool, repeats: bool },
}

fn one_of(ranges: Vec<RangeInclusive<u8>>, negated: bool) -> Piece {
    Piece::Bytes { ranges, negated, optional: false, repeats: false }
}

fn literal(byte: u8) -> Piece {
    one_of(vec![byte..=byte], false)
}

impl Pattern {
    /// `None` when it needs groups, alternatives, counts or variables.
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut pieces = Vec::new();
        if text.contains("[[") {
            return None;
        }
        while let Some((before, rest)) = text.split_once("{{") {
            let (expression, after) = rest.split_once("}}")?;
            pieces.extend(before.bytes().map(literal));
            regular(expression.as_bytes(), &mut pieces)?;
            text = after;
        }
        pieces.extend(text.bytes().map(literal));
        (pieces.len() <= PIECES).then_some(Self(pieces))
    }

    /// Whether it matches anywhere in the line.
    pub fn is_in(&self, line: &str) -> bool {
        let line = line.as_bytes();
        // Whether the pieces so far can end just before each byte.
        let mut reached = vec![true; line.len() + 1];
        for piece in &self.0 {
            let before = reached.clone();
            for at in 0..=line.len() {
                reached[at] = match piece {
                    Piece::Start => before[at] && at == 0,
                    Piece::End => before[at] && at == line.len(),
                    Piece::Bytes { ranges, negated, optional, repeats } => {
                        let takes_previous = at > 0
                            && ranges.iter().any(|range| range.contains(&line[at - 1])) != *negated;
                        *optional && before[at]
                            || takes_previous && (before[at - 1] || *repeats && reached[at - 1])
                    }
                };
            }
        }
        reached.contains(&true)
    }
}

fn regular(mut expression: &[u8], pieces: &mut Vec<Piece>) -> Option<()> {
    while let [first, rest @ ..] = expression {
        expression = rest;
        match first {
            b'^' => pieces.push(Piece::Start),
            b'$' => pieces.push(Piece::End),
            b'.' => pieces.push(one_of(Vec::new(), true)),
            b'\\' => pieces.push(literal(*expression.split_off_first()?)),
            b'[' => {
                let mut class =
                    expression.split_off(..expression.iter().position(|&byte| byte == b']')?)?;
                expression = &expression[1..];
                let negated = class.first() == Some(&b'^');
                class = &class[usize::from(negated)..];
                let mut ranges = Vec::new();
                while let [low, rest @ ..] = class {
                    let (high, rest) =
                        if let [b'-', high, rest @ ..] = rest { (high, rest) } else { (low, rest) };
                    ranges.push(*low..=*high);
                    class = rest;
                }
                pieces.push(one_of(ranges, negated));
            }
            b'*' | b'+' | b'?' => {
                let Piece::Bytes { optional, repeats, .. } = pieces.last_mut()? else {
                    return None;
                };
                (*optional, *repeats) = (*first != b'+', *first != b'?');
            }
            b'(' | b')' | b'|' | b'{' => return None,
            _ => pieces.push(literal(*first)),
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_filecheck_would() {
        let matches = |pattern, line| Pattern::parse(pattern).unwrap().is_in(line);
        assert!(matches("1.5", "21.500000") && !matches("1.5", "1x5"));
        assert!(
            matches("{{^}}0.{{3[0-4]+}}9", "0.3129") && !matches("{{^}}0.{{3[0-4]+}}9", "0.39")
        );
        assert!(matches("{{^-?0$}}", "0") && !matches("{{^-?0$}}", "10"));
        assert_eq!(Pattern::parse("{{a|b}}"), None);
    }
}

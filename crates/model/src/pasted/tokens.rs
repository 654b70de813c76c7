//! Just enough of a lexer to look at code whose language is not known yet.

pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// Words with the `@` or `#` before them, strings and single marks. Comments are left out.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            if let Some(comment) = rest.strip_prefix("//") {
                rest = comment.split_once(['\n', '\r'])?.1;
            } else if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/")?.1;
            } else {
                let first = rest.chars().next()?;
                let tail = &rest[first.len_utf8()..];
                let after = match first {
                    '"' => tail.split_once(['"', '\n', '\r']).map_or("", |(_, after)| after),
                    '@' | '#' => tail.trim_start_matches(in_word),
                    _ if in_word(first) => tail.trim_start_matches(in_word),
                    _ => tail,
                };
                let token = &rest[..rest.len() - after.len()];
                rest = after;
                return Some(token);
            }
        }
    })
}

//! Whatever is typed gives a program or an error, and never a panic.

use crate::read;
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};

const SHADERS: [(Language, &str); 5] = [
    (Slang, include_str!("../../../../tests/shaders/language/generics.slang")),
    (Slang, include_str!("../../../../tests/shaders/language/members.slang")),
    (Slang, include_str!("../../../../tests/shaders/language/control.slang")),
    (Hlsl, include_str!("../../../../tests/shaders/language/templates.hlsl")),
    (Glsl, include_str!("../../../../tests/shaders/language/constants.comp")),
];

#[test]
fn shaders_with_words_swapped_dropped_or_cut_off_are_survived() {
    let rounds = std::env::var("MUTATIONS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    for (language, source) in SHADERS {
        let tokens: Vec<_> = source.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        let words: Vec<_> = (0..tokens.len()).filter(|at| is_word(&tokens[*at][0])).collect();
        for round in 0..rounds {
            let mut changed = tokens.clone();
            for _ in 0..1 + random(3) {
                changed[words[random(words.len())]] = tokens[words[random(words.len())]];
            }
            match round % 6 {
                0 => changed.truncate(random(tokens.len())),
                1 => drop(changed.remove(random(tokens.len()))),
                _ => {}
            }
            read(language, &String::from_utf8_lossy(&changed.concat()));
        }
    }
}

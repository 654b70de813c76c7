//! Advice on misspelt names.

/// The end of a message that names the known word nearest to a misspelt one, if any is near.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST: usize = 64;
    let limit = word.len().div_ceil(4).min(3);
    let plausible = |known: &&str| {
        *known != word && !known.starts_with("__") && known.len().abs_diff(word.len()) <= limit
    };
    if !(2..=LONGEST).contains(&word.len()) {
        return String::new();
    }
    let lower = word.to_lowercase();
    let distance = |known: &str| strsim::osa_distance(&lower, &known.to_lowercase());
    let nearest = known.into_iter().filter(plausible).map(|known| (distance(known), known)).min();
    match nearest {
        Some((distance, known)) if distance <= limit => format!("; did you mean `{known}`?"),
        _ => String::new(),
    }
}

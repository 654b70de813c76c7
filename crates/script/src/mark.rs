//! Marks an answer to a lesson's exercise.

use crate::syntax::comments;
use shaderlens_model::Language;
use shaderlens_model::results::Summary;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// This `expect` line of the exercise was not checked, so it was removed or changed.
    Missing(String),
    Failed {
        passed: usize,
        of: usize,
    },
    /// The exercise needs Checks, and the run did without.
    Unchecked,
    /// The values are right, but Checks found a fault.
    Findings,
    Solved,
}

impl Mark {
    /// `run` is a finished run of the answer, and `exercise` the source that the lesson gave.
    pub fn of(run: &Summary, exercise: &str, language: Language, needs_checks: bool) -> Self {
        let checked: Vec<_> = run.verdicts.iter().map(|verdict| essence(&verdict.text)).collect();
        let comments = comments(exercise, language);
        let lines = comments.iter().filter_map(|it| Some(it.after("!")?.trimmed().text));
        let mut expected = lines.filter(|line| line.starts_with("expect "));
        let passed = run.verdicts.iter().filter(|verdict| verdict.passed).count();
        if let Some(line) = expected.find(|line| !checked.contains(&essence(line))) {
            Self::Missing(line.into())
        } else if passed < run.verdicts.len() {
            Self::Failed { passed, of: run.verdicts.len() }
        } else if needs_checks && !run.observations.checked {
            Self::Unchecked
        } else if needs_checks && !run.observations.findings.is_empty() {
            Self::Findings
        } else {
            Self::Solved
        }
    }
}

/// A line without its spaces, or a comment after it.
fn essence(line: &str) -> String {
    line.split("//").next().unwrap_or_default().split_whitespace().collect()
}

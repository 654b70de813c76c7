//! A Slang test's `CHECK` lines, matched against its output buffers printed one value a line.

use super::pattern::Pattern;
use crate::near_miss;
use crate::syntax::Comment;
use shaderlens_model::results::{Layout, Memory, Verdict};
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Span};
use std::collections::BTreeSet;

/// Values of each buffer that are looked at.
const VALUES: usize = 1 << 16;
/// Lines times values, at most.
const COMPARISONS: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq)]
pub struct BufferChecks {
    /// `-output-using-type`. Otherwise each word is printed in hex.
    typed: bool,
    checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq)]
struct Check {
    text: String,
    span: Span,
    place: Place,
    count: usize,
    pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Later,
    Next,
    Same,
    /// `DAG`: later, in any order with its neighbours.
    Unordered,
    Nowhere,
}

impl BufferChecks {
    /// The error is a line that is not understood. The others depend on it, so none is judged.
    pub fn read(comments: &[Comment], prefix: &str, typed: bool) -> Result<Option<Self>, Verdict> {
        let tests = comments.iter().filter(|line| line.text.contains("filecheck"));
        let prefixes: BTreeSet<&str> = tests
            .flat_map(|line| line.text.split('=').skip(1))
            .filter_map(|rest| rest.split([')', ',']).next().map(str::trim))
            .collect();
        let mut checks = Vec::new();
        for line in comments.iter().map(Comment::trimmed) {
            if let Some((label, _)) = line.text.split_once(':')
                && is_slip_for(prefix, label)
                && !prefixes.contains(label)
            {
                let reason = format!("`{label}` is not the test's prefix `{prefix}`");
                return Err(Verdict::unmade(line.text, &reason, line.span()));
            }
            let Some((suffix, text)) =
                line.text.strip_prefix(prefix).and_then(|rest| rest.split_once(':'))
            else {
                continue;
            };
            let count = suffix.strip_prefix("-COUNT-").and_then(|count| count.parse().ok());
            let place = match suffix {
                "" | "-LABEL" => Place::Later,
                "-NEXT" => Place::Next,
                "-SAME" => Place::Same,
                "-DAG" => Place::Unordered,
                "-NOT" => Place::Nowhere,
                _ if count.is_some() => Place::Later,
                _ if is_unsupported(suffix)
                    && !prefixes.contains(&*format!("{prefix}{suffix}")) =>
                {
                    let reason = format!("`{prefix}{suffix}` is not supported");
                    return Err(Verdict::unmade(line.text, &reason, line.span()));
                }
                _ => continue,
            };
            let Some(pattern) = Pattern::parse(text.trim()) else {
                let reason = "this pattern is not supported";
                return Err(Verdict::unmade(line.text, reason, line.span()));
            };
            checks.push(Check {
                text: line.text.to_owned(),
                span: line.span(),
                place,
                count: count.unwrap_or(1),
                pattern,
            });
        }
        Ok((!checks.is_empty()).then_some(Self { typed, checks }))
    }

    pub fn judge<'a>(&self, outputs: impl Iterator<Item = (&'a Memory, &'a [u8])>) -> Vec<Verdict> {
        let mut lines: Vec<String> =
            outputs.flat_map(|(memory, bytes)| self.printed(memory, bytes)).collect();
        lines.truncate(COMPARISONS / self.checks.len());
        let mut verdicts: Vec<Verdict> = Vec::new();
        // `at` is past every match so far, and `ordered` past the last that was not unordered.
        let (mut at, mut ordered) = (0, 0);
        let (mut taken, mut forbidden) = (Vec::new(), Vec::new());
        for check in &self.checks {
            let find = |from: usize, to: usize| {
                (from..to.min(lines.len()))
                    .find(|n| !taken.contains(n) && check.pattern.is_in(&lines[*n]))
            };
            let found = match check.place {
                Place::Later => {
                    (0..check.count).try_fold(at, |from, _| Some(find(from, usize::MAX)? + 1))
                }
                Place::Next => find(at, at + 1).map(|n| n + 1),
                Place::Same => find(at.saturating_sub(1), at).map(|n| n + 1),
                Place::Unordered => find(ordered, usize::MAX).map(|n| n + 1),
                Place::Nowhere => Some(at),
            };
            let rest = lines.iter().skip(at).take(if check.place == Place::Next { 1 } else { 6 });
            let rest = rest.map(String::as_str).collect::<Vec<_>>().join(" ");
            let detail = match found {
                Some(_) => String::new(),
                None if rest.is_empty() => "there are no more values".into(),
                None => format!("the output goes on with {rest}"),
            };
            verdicts.push(Verdict {
                text: check.text.clone(),
                passed: found.is_some(),
                detail,
                span: check.span,
            });
            let end =
                found.unwrap_or(at + usize::from(check.place == Place::Next)).min(lines.len());
            if check.place == Place::Nowhere {
                forbidden.push(verdicts.len() - 1);
                continue;
            }
            self.forbid(&mut forbidden, &lines[at..end.saturating_sub(1).max(at)], &mut verdicts);
            at = at.max(end);
            match check.place {
                Place::Unordered => taken.extend(found.map(|end| end - 1)),
                _ => (ordered, taken) = (at, Vec::new()),
            }
        }
        self.forbid(&mut forbidden, &lines[at..], &mut verdicts);
        verdicts
    }

    /// Settles the pending `NOT` lines against the values that were passed over.
    fn forbid(&self, pending: &mut Vec<usize>, skipped: &[String], verdicts: &mut [Verdict]) {
        for index in pending.drain(..) {
            if let Some(line) = skipped.iter().find(|line| self.checks[index].pattern.is_in(line)) {
                (verdicts[index].passed, verdicts[index].detail) =
                    (false, format!("the output has {line}"));
            }
        }
    }

    fn printed(&self, memory: &Memory, bytes: &[u8]) -> Vec<String> {
        let scalar = element_scalar(memory).filter(|_| self.typed);
        let stored = scalar.unwrap_or(Scalar::U32);
        let values =
            (0..VALUES).map_while(|n| Value::read(stored, bytes, n * stored.size() as usize));
        let print = |value: Value| match (scalar, value.to_integer()) {
            (None, _) => format!("{:X}", value.bits),
            (_, Some(integer)) => integer.to_string(),
            _ => format!("{:.6}", value.to_f64()).to_lowercase(),
        };
        scalar
            .map(|scalar| format!("type: {}", type_name(scalar)))
            .into_iter()
            .chain(values.map(print))
            .collect()
    }
}

/// A directive of FileCheck's that is not supported, or a slip for one that is. Any other suffix
/// makes the prefix of another test.
fn is_unsupported(suffix: &str) -> bool {
    let known = ["-NEXT", "-SAME", "-DAG", "-NOT", "-LABEL", "-EMPTY"];
    suffix.starts_with("-COUNT")
        || suffix.ends_with("{LITERAL}")
        || near_miss(suffix, known).is_some()
}

/// Short prefixes, and those that are numbered, differ from one another by a letter on purpose.
fn is_slip_for(prefix: &str, label: &str) -> bool {
    prefix == "CHECK"
        && label != prefix
        && label.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b' ')
        && near_miss(label, [prefix]).is_some()
}

fn element_scalar(memory: &Memory) -> Option<Scalar> {
    let Layout::Buffer { ty, untyped: false } = &memory.layout else { return None };
    let Shape::Array { element, .. } = &ty.shape else { return None };
    match element.shape {
        Shape::Scalar(scalar) | Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
            Some(scalar)
        }
        _ => None,
    }
}

fn type_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".into(),
        Scalar::F16 => "half".into(),
        Scalar::F64 => "double".into(),
        _ if scalar.is_float() => "float".into(),
        _ => format!(
            "{}int{}_t",
            if scalar.is_unsigned_integer() { "u" } else { "" },
            8 * scalar.size()
        ),
    }
}

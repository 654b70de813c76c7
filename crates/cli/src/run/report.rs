//! What is printed of a run, apart from its tables.

use crate::shader::Shader;
use shaderlens_core::run::{EngineError, Session};
use shaderlens_model::Diagnostic;
use shaderlens_model::results::{EngineInfo, Summary};

/// The members of a JSON object that holds each memory shown.
pub async fn values(session: &mut Session) -> Result<String, EngineError> {
    let mut members = Vec::new();
    for memory in session.summary().shown_memories() {
        let part = session.part(memory)?;
        let json = shaderlens_core::data::export_json(session, &part, None).await?;
        let name = serde_json::json!(part.described.name);
        members.push(format!("{name}:{}", String::from_utf8_lossy(&json)));
    }
    Ok(members.join(","))
}

pub fn json(summary: &Summary, values: &str) -> String {
    format!("{{\"summary\":{},\"values\":{{{values}}}}}\n", serde_json::json!(summary))
}

pub fn printed(summary: &Summary, shader: &Shader) -> String {
    let mut text = String::new();
    for line in &summary.printed.lines {
        let place = line.span.map(|span| shader.sources.place(span, line.included.as_ref()));
        let place = place.as_ref().unwrap_or(&shader.name);
        let [x, y, z] = line.invocation;
        // The shader's text must not steer the terminal.
        let said = line
            .text
            .trim_end_matches('\n')
            .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
        text += &format!("{place} ({x}, {y}, {z}): {said}\n");
    }
    if summary.printed.dropped > 0 {
        text += &format!("printf output was cut: {} more lines\n", summary.printed.dropped);
    }
    text
}

pub fn checks(summary: &Summary) -> String {
    let verdicts = summary
        .verdicts
        .iter()
        .map(|verdict| format!("{} {}\n", if verdict.passed { '✓' } else { '✗' }, verdict.text));
    let mut text: String = verdicts.collect();
    if summary.observations.checked && summary.observations.findings.is_empty() && summary.finished
    {
        text += "The checks found nothing.\n";
    }
    let Some(comparison) = &summary.comparison else { return text };
    for difference in &comparison.differences {
        let distance =
            difference.max_ulps.map(|ulps| format!(", by at most {ulps} ULP")).unwrap_or_default();
        let name = &summary.memories[difference.memory].name;
        text += &format!(
            "{name}: {} values differ{distance}; {}\n",
            difference.values, difference.first
        );
    }
    if comparison.differences.is_empty() {
        text += "The two engines agree.\n";
    }
    text
}

pub fn status(summary: &Summary) -> String {
    let title = |engine: &EngineInfo| match engine.adapter.as_str() {
        "" => engine.kind.title().to_owned(),
        adapter => format!("{} ({adapter})", engine.kind.title()),
    };
    let noun = if summary.dispatches == 1 { "dispatch" } else { "dispatches" };
    let engine = summary.engine.as_ref().map(title).unwrap_or_default();
    let mut text =
        format!("{engine}: {} {noun} in {:.1} ms", summary.dispatches, summary.milliseconds);
    text.extend(summary.gpu_milliseconds.map(|time| format!(", {time:.3} ms on the GPU")));
    text.extend(
        summary
            .comparison
            .as_ref()
            .map(|other| format!("; {}: {:.1} ms", title(&other.other), other.other_milliseconds)),
    );
    text.extend(summary.fallback.as_ref().map(|reason| format!("\nWebGPU was not used: {reason}")));
    text
}

/// Why `--engine compare` fails, if it does.
pub fn disagreements(summary: &Summary, tolerance: f64) -> Vec<Diagnostic> {
    let Some(comparison) = &summary.comparison else {
        let reason = summary.fallback.as_ref();
        let skipped =
            |reason| Diagnostic::error(format!("the engines were not compared: {reason}"), None);
        return reason.map(skipped).into_iter().collect();
    };
    let beyond = comparison.differences.iter().filter(|it| !it.is_within(tolerance));
    let errors = beyond.map(|difference| {
        let memory = &summary.memories[difference.memory];
        let how = match (difference.integers, difference.max_error) {
            (0, f64::MAX) => "a NaN or an infinity is on one side only".to_owned(),
            (0, error) => format!("floats differ by {error:.1e}, and --tolerance is {tolerance:e}"),
            (integers, _) => format!("{integers} of its integers differ"),
        };
        Diagnostic::error(format!("the engines disagree on `{}`: {how}", memory.name), memory.span)
    });
    errors.collect()
}

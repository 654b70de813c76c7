//! `shaderlens run`.

use crate::arguments::{EngineName, Run};
use crate::shader::Shader;
use crate::{Failure, print, tables, write_to};
use shaderlens_gpu::GpuEngine;
use shaderlens_model::Diagnostic;
use shaderlens_model::messages::run::ExportFormat;
use shaderlens_model::results::{EngineChoice, EngineInfo, Progress, RunSettings, Summary};
use shaderlens_run::{Engine, EngineError, Host, Pending, Session, ready};
use shaderlens_script::{Input, PlanOptions, limits};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

struct Native {
    start: Instant,
    baseline: bool,
}

impl Host for Native {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(shaderlens_cpu::CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        Box::pin(async {
            let opened =
                if self.baseline { GpuEngine::baseline().await } else { GpuEngine::new().await };
            Ok(Box::new(opened.map_err(EngineError::new)?) as Box<dyn Engine>)
        })
    }

    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64() * 1000.0
    }

    fn carry_on(&self, _: Progress) -> Pending<'_, bool> {
        ready(Ok(true))
    }
}

pub fn run(arguments: &Run) -> Result<(), Failure> {
    if arguments.check && arguments.engine == EngineName::Gpu {
        return Err(Failure::Usage(
            "--check needs the CPU engine, so it cannot go with --engine gpu".into(),
        ));
    }
    let shader = Shader::open(&arguments.source)?;
    let options = PlanOptions {
        entry: arguments.source.entry.clone(),
        groups: arguments.groups,
        inputs: arguments.inputs.iter().map(input).collect::<Result<_, _>>()?,
        sliders: arguments.sliders.clone(),
    };
    let reading = shader.read();
    let host = Native { start: Instant::now(), baseline: arguments.baseline };
    let started = match reading.lowered {
        Some(lowered) => pollster::block_on(Session::run(
            shader.text.as_str().into(),
            lowered.into(),
            settings(arguments),
            options,
            &host,
        )),
        None => Err(Vec::new()),
    };
    match started {
        Ok(mut session) => {
            session.prepend_diagnostics(reading.diagnostics);
            pollster::block_on(present(&mut session, &shader, arguments))
        }
        Err(errors) => {
            let summary = Summary {
                diagnostics: [reading.diagnostics, errors].concat(),
                ..Summary::default()
            };
            shader.report(&summary.diagnostics);
            if arguments.json {
                print(&json(&summary, ""))?;
            }
            Err(Failure::Shader)
        }
    }
}

fn settings(arguments: &Run) -> RunSettings {
    RunSettings {
        engine: match arguments.engine {
            EngineName::Auto if arguments.check => EngineChoice::Cpu,
            EngineName::Auto => EngineChoice::Auto,
            EngineName::Cpu => EngineChoice::Cpu,
            EngineName::Gpu => EngineChoice::Gpu,
            EngineName::Compare => EngineChoice::Compare,
        },
        subgroup_size: arguments.subgroup_size,
        step_budget: arguments.step_budget,
        checks: arguments.check,
        frames: arguments.frames,
        ..RunSettings::default()
    }
}

fn input((name, path): &(String, PathBuf)) -> Result<Input, Failure> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the plan to refuse it.
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(limits::MEMORY_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| Failure::file("read", path, &error))?;
    Ok(Input { name: name.clone(), bytes: bytes.into(), image: None })
}

async fn present(session: &mut Session, shader: &Shader, arguments: &Run) -> Result<(), Failure> {
    let summary = session.summary().clone();
    if let Some((name, _)) = arguments
        .sliders
        .iter()
        .find(|(name, _)| summary.sliders.iter().all(|slider| slider.name != *name))
    {
        return Err(Failure::Usage(format!("the script has no slider named `{name}`")));
    }
    let failed = |error: EngineError| {
        shader.report(&error.diagnostics);
        Failure::Shader
    };
    let outputs = if summary.finished { &arguments.outputs[..] } else { &[] };
    for (name, path) in outputs {
        let unknown = || {
            Failure::Usage(format!(
                "--output names `{name}`, which the shader and its script do not declare"
            ))
        };
        let (memory, mut range) = session.plan().locate(name).ok_or_else(unknown)?;
        // A short file is padded for the run, and comes back as long as it was.
        if let Some(input) = session.options().inputs.iter().rfind(|input| input.name == *name) {
            range.end = range.end.min(range.start + input.bytes.len());
        }
        let bytes = match text_format(path) {
            Some(format) => session.export(memory, format, None).await,
            None => session.read(memory, range).await,
        };
        write_to(path, &bytes.map_err(failed)?)?;
    }
    if arguments.json {
        print(&json(&summary, &values(session).await.map_err(failed)?))?;
    } else if outputs.iter().all(|(_, path)| path != Path::new("-")) {
        let shown = if summary.finished && outputs.is_empty() {
            tables::shown(session, arguments).await.map_err(failed)?
        } else {
            String::new()
        };
        print(&[printed(&summary, shader), shown, checks(&summary)].concat())?;
    }
    let failures = summary.verdicts.iter().filter(|verdict| !verdict.passed);
    let failures = failures.map(|verdict| {
        Diagnostic::error(format!("this check failed: {}", verdict.detail), verdict.span)
    });
    let findings = summary.observations.findings.iter().map(|finding| finding.diagnostic());
    shader.report(
        &summary.diagnostics.iter().cloned().chain(findings).chain(failures).collect::<Vec<_>>(),
    );
    eprintln!("{}", status(&summary));
    if summary.succeeded() { Ok(()) } else { Err(Failure::Shader) }
}

fn text_format(path: &Path) -> Option<ExportFormat> {
    match path.extension()?.to_str()? {
        "csv" => Some(ExportFormat::Csv),
        "json" => Some(ExportFormat::Json),
        _ => None,
    }
}

/// The members of a JSON object that holds each memory shown.
async fn values(session: &mut Session) -> Result<String, EngineError> {
    let mut members = Vec::new();
    for memory in session.summary().shown_memories() {
        let json = session.export(memory, ExportFormat::Json, None).await?;
        let name = serde_json::json!(session.summary().memories[memory].name);
        members.push(format!("{name}:{}", String::from_utf8_lossy(&json)));
    }
    Ok(members.join(","))
}

fn json(summary: &Summary, values: &str) -> String {
    format!("{{\"summary\":{},\"values\":{{{values}}}}}\n", serde_json::json!(summary))
}

fn printed(summary: &Summary, shader: &Shader) -> String {
    let mut places = std::collections::HashMap::new();
    let mut text = String::new();
    for line in &summary.printed.lines {
        let place = places
            .entry(line.span)
            .or_insert_with(|| line.span.map_or(shader.name.clone(), |span| shader.place(span)));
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

fn checks(summary: &Summary) -> String {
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

fn status(summary: &Summary) -> String {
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

//! `shaderlens run`.

mod data;
mod host;
mod report;
mod tables;

use crate::arguments::{EngineName, Run};
use crate::shader::Shader;
use crate::{Failure, console, print};
use data::Output;
use host::Native;
use shaderlens_core::run::{EngineError, PlanOptions, Session};
use shaderlens_model::Diagnostic;
use shaderlens_model::results::{EngineChoice, RunSettings, Summary};
use std::path::{Path, PathBuf};

pub fn run(arguments: &Run) -> Result<(), Failure> {
    if arguments.check && arguments.engine == EngineName::Gpu {
        return Err(Failure::Usage(
            "--check needs the CPU engine, so it cannot go with --engine gpu".into(),
        ));
    }
    let outputs = arguments.outputs.iter().map(Output::new).collect::<Result<Vec<_>, _>>()?;
    let mut shader = Shader::open(&arguments.source)?;
    let options = PlanOptions {
        groups: arguments.groups,
        inputs: arguments.inputs.iter().map(data::load).collect::<Result<_, _>>()?,
        sliders: arguments.sliders.clone(),
        script: arguments.script.as_ref().map(|path| shader.add_script(path)).transpose()?,
        settings: arguments.settings.iter().map(|text| shader.sources.add("--set", text)).collect(),
        ..PlanOptions::default()
    };
    let reading = shader.read();
    shader.check_outputs(&paths(&arguments.outputs), &paths(&arguments.inputs))?;
    let host = Native::new(arguments.baseline);
    let running = reading.run(settings(arguments), options, &host);
    match host.showing_progress(|| pollster::block_on(running)) {
        Ok(mut session) => pollster::block_on(present(&mut session, &shader, &outputs, arguments)),
        Err(diagnostics) => {
            let summary = Summary { diagnostics, ..Summary::default() };
            shader.report(&summary.diagnostics);
            if arguments.json {
                print(&report::json(&summary, ""))?;
            }
            Err(Failure::Shader)
        }
    }
}

fn paths(files: &[(String, PathBuf)]) -> Vec<&Path> {
    files.iter().map(|(_, path)| path.as_path()).collect()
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

async fn present(
    session: &mut Session,
    shader: &Shader,
    outputs: &[Output<'_>],
    arguments: &Run,
) -> Result<(), Failure> {
    let mut summary = session.summary().clone();
    if let Some((name, _)) = arguments
        .sliders
        .iter()
        .find(|(name, _)| summary.sliders.iter().all(|slider| slider.name != *name))
    {
        return Err(Failure::Usage(format!("the script has no slider named `{name}`")));
    }
    if arguments.engine == EngineName::Compare {
        summary.diagnostics.extend(report::disagreements(&summary, arguments.tolerance));
    }
    let failed = |error: EngineError| {
        shader.report(&error.diagnostics);
        Failure::Shader
    };
    if summary.finished {
        data::save(session, outputs, shader).await?;
    }
    if arguments.json {
        print(&report::json(&summary, &report::values(session).await.map_err(failed)?))?;
    } else if !(summary.finished && paths(&arguments.outputs).contains(&Path::new("-"))) {
        let shown = if summary.finished && outputs.is_empty() {
            tables::shown(session, arguments).await.map_err(failed)?
        } else {
            String::new()
        };
        print(&[report::printed(&summary, shader), shown, report::checks(&summary)].concat())?;
    }
    let failures = summary.verdicts.iter().filter(|verdict| !verdict.passed);
    let failures = failures.map(|verdict| {
        Diagnostic::error(format!("this check failed: {}", verdict.detail), verdict.span)
    });
    let findings = summary.observations.findings.iter().map(|finding| finding.diagnostic());
    shader.report(
        &summary.diagnostics.iter().cloned().chain(findings).chain(failures).collect::<Vec<_>>(),
    );
    console::say(&(report::status(&summary) + "\n"));
    if summary.succeeded() { Ok(()) } else { Err(Failure::Shader) }
}

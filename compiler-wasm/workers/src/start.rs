//! From source text to a run.

use crate::parts;
use shaderlens_compiler::Reading;
use shaderlens_ir::Lowered;
use shaderlens_model::Diagnostic;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::results::RunSettings;
use shaderlens_run::{Host, Session};
use shaderlens_script::PlanOptions;

/// The error holds the diagnostics of a run that could not start.
pub async fn session(
    source: &str,
    read: &ReadOptions,
    mut settings: RunSettings,
    options: PlanOptions,
    host: &dyn Host,
) -> Result<Session, Vec<Diagnostic>> {
    let mut reading = parts::reader(read.language).await(source, read, None);
    let lowered = reading.take_runnable(&mut settings);
    let Reading { diagnostics, declarations, .. } = reading;
    // WGSL that we refuse may still be taken by the browser.
    let only_declared = || Some(Lowered { reflection: declarations?, ..Lowered::default() });
    let was_read = lowered.is_some();
    let Some(lowered) = lowered.or_else(only_declared) else { return Err(diagnostics) };
    let options =
        PlanOptions { entry: read.entry.clone(), defines: read.defines.clone(), ..options };
    match Session::run(source.into(), lowered.into(), settings, options, host).await {
        Ok(mut session) => {
            if was_read {
                session.prepend_diagnostics(diagnostics);
            }
            Ok(session)
        }
        Err(errors) => Err([diagnostics, errors].concat()),
    }
}

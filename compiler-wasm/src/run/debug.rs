//! The debugger's requests.

use super::host::WorkerHost;
use shaderlens_model::debug::{DebugRequest, DebugResponse};
use shaderlens_run::Session;

/// Dropped when another run starts.
#[derive(Default)]
pub struct Debugging {}

impl Debugging {
    pub async fn answer(
        &mut self,
        _request: DebugRequest,
        _session: &mut Session,
        _host: &WorkerHost,
    ) -> DebugResponse {
        DebugResponse::Failed("the debugger is not built yet".into())
    }
}

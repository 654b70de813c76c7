//! The debugger's requests.

use super::host::WorkerHost;
use super::inbox;
use shaderlens_core::run::{Debugger, Recording, Session, WriterSearch};
use shaderlens_model::debug::{DebugRequest, DebugResponse};
use shaderlens_model::messages::run::RunRequest;
use shaderlens_model::results::{MemoryId, Progress};

const STOPPED: &str = "the debugger was stopped";

/// Dropped when another run starts.
#[derive(Default)]
pub struct Debugging {
    debugger: Option<Debugger>,
    /// A search that gave way to other requests, with its memory, offset and length of run.
    search: Option<((MemoryId, usize, u32), WriterSearch)>,
}

impl Debugging {
    pub async fn answer(
        &mut self,
        request: DebugRequest,
        session: &mut Session,
        host: &WorkerHost,
    ) -> DebugResponse {
        self.try_answer(request, session, host).await.unwrap_or_else(DebugResponse::Failed)
    }

    async fn try_answer(
        &mut self,
        request: DebugRequest,
        session: &Session,
        host: &WorkerHost,
    ) -> Result<DebugResponse, String> {
        match request {
            DebugRequest::WhoWrote { memory, offset } => {
                return self.who_wrote(memory, offset, session, host).await;
            }
            DebugRequest::Start(moment) => {
                self.debugger = None;
                self.debugger = Some(Debugger::new(Recording::of(session)?, moment));
            }
            DebugRequest::Step { step, breakpoints } => {
                self.debugger()?.step(step, &breakpoints)?
            }
            DebugRequest::Focus(local_index) => self.debugger()?.focus(local_index)?,
            DebugRequest::Inspect { frame, expression, first } => {
                let (value, children) = self.debugger()?.inspect(frame, &expression, first)?;
                return Ok(DebugResponse::Value { value, children });
            }
            DebugRequest::Lanes { frame, expression } => {
                return self.debugger()?.lanes(frame, &expression).map(DebugResponse::Lanes);
            }
            DebugRequest::Pause => return Ok(DebugResponse::Done),
            DebugRequest::End => {
                self.debugger = None;
                return Ok(DebugResponse::Done);
            }
        }
        self.next_stop(host).await.inspect_err(|_| self.debugger = None)
    }

    fn debugger(&mut self) -> Result<&mut Debugger, String> {
        self.debugger.as_mut().ok_or_else(|| STOPPED.into())
    }

    async fn next_stop(&mut self, host: &WorkerHost) -> Result<DebugResponse, String> {
        let debugger = self.debugger()?;
        loop {
            if let Some(paused) = debugger.poll() {
                return Ok(DebugResponse::Paused(Box::new(paused?)));
            }
            let ends = |request: &RunRequest| {
                matches!(request, RunRequest::Debug(DebugRequest::End | DebugRequest::Start(_)))
            };
            if !host.breathe(Progress::default()).await || inbox::holds(ends) {
                return Err(STOPPED.into());
            }
            if inbox::holds(|request| *request == RunRequest::Debug(DebugRequest::Pause)) {
                debugger.interrupt();
            }
        }
    }

    async fn who_wrote(
        &mut self,
        memory: MemoryId,
        offset: usize,
        session: &Session,
        host: &WorkerHost,
    ) -> Result<DebugResponse, String> {
        let key = (memory, offset, session.summary().dispatches);
        let mut search = match self.search.take().filter(|(known, _)| *known == key) {
            Some((_, search)) => search,
            None => WriterSearch::new(Recording::of(session)?, memory, offset),
        };
        loop {
            if let Some(writer) = search.poll() {
                return writer.map(DebugResponse::Writer);
            }
            host.breathe(Progress::default()).await;
            if inbox::holds(|_| true) {
                self.search = Some((key, search));
                return Ok(DebugResponse::Unfinished);
            }
        }
    }
}

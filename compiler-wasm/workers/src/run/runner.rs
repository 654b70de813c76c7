//! Serves each kind of request, and keeps the last run.

use super::canvases::Canvases;
use super::debug::Debugging;
use super::files::{self, Files};
use super::host::WorkerHost;
use super::inbox::{self, Letter};
use super::live::{self, Clock};
use super::stuck;
use crate::parts;
use shaderlens_core::run::{EngineError, PlanOptions, Session, Window};
use shaderlens_model::Diagnostic;
use shaderlens_model::messages::run::{LiveCommand, RunJob, RunRequest, RunResponse, WINDOW_BYTES};
use shaderlens_model::results::{EngineChoice, Summary};
use wasm_bindgen::{JsCast, JsValue};

#[derive(Default)]
pub struct Runner {
    session: Option<Session>,
    files: Files,
    canvases: Canvases,
    clock: Clock,
    /// The `Play` request that frames answer.
    playing: Option<u32>,
    debugging: Debugging,
}

/// A response and its blobs.
type Answer = Result<(RunResponse, Vec<Vec<u8>>), EngineError>;

fn plain(response: RunResponse) -> Answer {
    Ok((response, Vec::new()))
}

fn ran(summary: Summary) -> Answer {
    plain(RunResponse::Ran(Box::new(summary)))
}

fn last_run(session: &mut Option<Session>) -> Result<&mut Session, EngineError> {
    session.as_mut().ok_or_else(|| EngineError::new("there is no run to read from"))
}

fn send(id: u32, answer: Answer) {
    match answer {
        Ok((response, blobs)) => inbox::answer(id, response, &blobs),
        Err(error) => inbox::answer(id, RunResponse::Failed(error.message().into()), &[]),
    }
}

impl Runner {
    pub async fn serve(&mut self, Letter { id, request, attachments }: Letter) {
        if request == RunRequest::Live(LiveCommand::Play) && self.is_animated() {
            self.pause().await;
            self.playing = Some(id);
            return live::ask_for_frame();
        }
        send(id, self.answer(id, request, attachments).await);
    }

    pub async fn play_frame(&mut self) {
        let (Some(id), Some(session)) = (self.playing, &mut self.session) else { return };
        live::ask_for_frame();
        self.clock.tick();
        if session.animate(self.clock.inputs, false, &WorkerHost::for_frame()).await {
            self.canvases.draw(session).await;
            send(id, plain(RunResponse::Frame(self.clock.status(session.frames()))));
        } else {
            self.pause().await;
        }
    }

    pub fn playing(&self) -> Option<u32> {
        self.playing
    }

    fn is_animated(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.summary().animated)
    }

    async fn answer(&mut self, id: u32, request: RunRequest, attachments: Vec<JsValue>) -> Answer {
        let host = WorkerHost::for_request(id);
        match request {
            RunRequest::Run(job) => self.run(job, &attachments, &host).await,
            RunRequest::Stop => {
                self.pause().await;
                plain(RunResponse::Done)
            }
            RunRequest::Window { memory, bytes } => {
                let range = bytes.start..bytes.end.min(bytes.start.saturating_add(WINDOW_BYTES));
                let Window { range, bytes, initial, other } =
                    last_run(&mut self.session)?.window(memory, range).await?;
                let blobs = [bytes, initial].into_iter().chain(other).collect();
                Ok((RunResponse::Window { memory, bytes: range }, blobs))
            }
            RunRequest::Plot(request) => {
                plain(RunResponse::Plot(last_run(&mut self.session)?.plot(&request).await?))
            }
            RunRequest::Image(request) => {
                let (image, pixels) = last_run(&mut self.session)?.image(&request).await?;
                Ok((RunResponse::Image(image), vec![pixels]))
            }
            RunRequest::Export(request) => {
                let (response, file) =
                    files::export(last_run(&mut self.session)?, &request).await?;
                Ok((response, vec![file]))
            }
            RunRequest::Live(command) => self.steer(id, command, attachments, &host).await,
            RunRequest::Debug(request) => {
                self.pause().await;
                let session = last_run(&mut self.session)?;
                plain(RunResponse::Debug(self.debugging.answer(request, session, &host).await))
            }
        }
    }

    async fn run(&mut self, mut job: RunJob, blobs: &[JsValue], host: &WorkerHost) -> Answer {
        if inbox::holds(|request| matches!(request, RunRequest::Run(_))) {
            return Err(EngineError::new("a later run took this one's place"));
        }
        self.pause().await;
        self.debugging = Debugging::default();
        if stuck::gpu_is_stuck() && job.settings.engine == EngineChoice::Gpu {
            // Which falls back to the CPU, and says why.
            job.settings.engine = EngineChoice::Auto;
        }
        // Otherwise the last run's memory is given back before the next one's is taken.
        let mut previous = self.session.take().filter(|_| job.keep_state);
        let options = PlanOptions {
            inputs: self.files.inputs(job.inputs, blobs).await,
            leaves_out_stale_inputs: true,
            positions: job.sliders,
            ..PlanOptions::default()
        };
        let reading = parts::read(&job.source, &job.read).await;
        let started = reading.leaving_wgsl_to_browser().run(job.settings, options, host).await;
        match (started, &mut previous) {
            (Ok(mut session), Some(old)) if session.summary().animated => {
                if session.take_over(old).await.is_err() {
                    self.clock.start_after(session.frames());
                }
                self.show(session).await
            }
            (Err(diagnostics), Some(old)) => {
                let summary = Summary { diagnostics, ..old.summary().clone() };
                self.session = previous;
                ran(summary)
            }
            (started, _) => self.begin_with(started).await,
        }
    }

    async fn begin_with(&mut self, started: Result<Session, Vec<Diagnostic>>) -> Answer {
        match started {
            Ok(session) => {
                self.clock.start_after(session.frames());
                self.show(session).await
            }
            Err(diagnostics) => ran(Summary { diagnostics, ..Summary::default() }),
        }
    }

    async fn show(&mut self, session: Session) -> Answer {
        let session = self.session.insert(session);
        if session.summary().animated {
            self.canvases.draw(session).await;
        }
        ran(session.summary().clone())
    }

    async fn restart(&mut self, host: &WorkerHost) -> Answer {
        self.pause().await;
        self.debugging = Debugging::default();
        let session =
            self.session.take().ok_or_else(|| EngineError::new("there is no run to repeat"))?;
        self.begin_with(session.restart(host).await).await
    }

    /// Gives `Play` its last answer.
    async fn pause(&mut self) {
        let (Some(id), Some(session)) = (self.playing.take(), &mut self.session) else { return };
        self.clock.pause();
        session.refresh(&WorkerHost::for_frame()).await;
        send(id, ran(session.summary().clone()));
    }

    async fn steer(
        &mut self,
        id: u32,
        command: LiveCommand,
        attachments: Vec<JsValue>,
        host: &WorkerHost,
    ) -> Answer {
        match command {
            LiveCommand::Step if self.is_animated() => return self.step(id, host).await,
            LiveCommand::Play | LiveCommand::Step => {
                return Err(EngineError::new("the last run has no `frame` block"));
            }
            LiveCommand::Pause => self.pause().await,
            LiveCommand::Reset => return self.restart(host).await,
            LiveCommand::Slider { index, value } => {
                last_run(&mut self.session)?.move_slider(index, value, host).await;
                if !self.is_animated() {
                    return self.restart(host).await;
                }
            }
            LiveCommand::Mouse { x, y, down } => {
                (self.clock.inputs.mouse, self.clock.inputs.mouse_down) = ([x, y], down);
            }
            LiveCommand::Attach { canvas, image } => {
                let element = attachments.into_iter().next().and_then(|it| it.dyn_into().ok());
                self.canvases.attach(canvas, image, element);
                self.canvases.draw(last_run(&mut self.session)?).await;
            }
            LiveCommand::Detach { canvas } => self.canvases.detach(canvas),
        }
        plain(RunResponse::Done)
    }

    async fn step(&mut self, id: u32, host: &WorkerHost) -> Answer {
        self.pause().await;
        let session = last_run(&mut self.session)?;
        let frames = session.frames();
        if session.animate(self.clock.inputs, true, host).await {
            session.refresh(host).await;
        }
        if session.frames() != frames {
            self.clock.step();
        }
        self.canvases.draw(session).await;
        send(id, plain(RunResponse::Frame(self.clock.status(session.frames()))));
        ran(session.summary().clone())
    }
}

//! The command as the driver sees it: engines, a clock, and progress on a terminal.

use crate::console::{self, Muted};
use shaderlens_core::run::{Engine, EngineError, GpuEngine, Host, Pending, ready};
use shaderlens_model::results::Progress;
use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// A run that is quicker than this shows no progress.
const QUIET: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(200);

pub struct Native {
    start: Instant,
    baseline: bool,
    progress: Mutex<Progress>,
}

impl Native {
    pub fn new(baseline: bool) -> Self {
        Self { start: Instant::now(), baseline, progress: Mutex::default() }
    }

    /// Another thread draws the line, as this one is blocked while it waits for a GPU.
    pub fn showing_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        if !std::io::stderr().is_terminal() {
            return work();
        }
        std::thread::scope(|scope| {
            let (_running, ended) = channel();
            scope.spawn(move || self.draw_until(&ended));
            work()
        })
    }

    fn draw_until(&self, ended: &Receiver<()>) {
        let mut width = 0;
        while ended.recv_timeout(if width == 0 { QUIET } else { REDRAW })
            == Err(RecvTimeoutError::Timeout)
        {
            let Progress { fraction, dispatch, dispatches } =
                self.progress.lock().map(|it| *it).unwrap_or_default();
            let (percent, seconds) = ((100.0 * fraction).min(99.0), self.start.elapsed().as_secs());
            let line = format!(
                "Running: {percent:.0}%, dispatch {} of {}, {seconds} s",
                dispatch + 1,
                dispatches.max(1)
            );
            width = line.len().max(width);
            console::say(&format!("\r{line:width$}"));
        }
        if width > 0 {
            console::say(&format!("\r{:width$}\r", ""));
        }
    }
}

impl Host for Native {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(shaderlens_core::run::CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        Box::pin(async {
            let _muted = Muted::new();
            let opened =
                if self.baseline { GpuEngine::baseline().await } else { GpuEngine::new().await };
            Ok(Box::new(opened.map_err(EngineError::new)?) as Box<dyn Engine>)
        })
    }

    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64() * 1000.0
    }

    fn carry_on(&self, progress: Progress) -> Pending<'_, bool> {
        if let Ok(mut shown) = self.progress.lock() {
            *shown = progress;
        }
        ready(Ok(true))
    }
}

//! Running the open document: the conversation with the run worker, and when to start one.

mod auto;
mod line;
mod session;
mod sliders;

pub use auto::AutoRun;
pub use session::Runner;
pub use sliders::slider_value;

pub fn install() {
    let runner = Runner::provide();
    auto::run_after_changes(runner);
    sliders::follow(runner);
}

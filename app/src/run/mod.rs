//! Running a shader: the run worker, what it last answered, and the controls for it.

mod auto;
mod controls;
mod files;
mod form;
mod live;
mod script_help;
mod session;
mod settings;

pub use controls::RunControls;
pub use files::LoadButton;
pub use form::SetupForm;
pub use live::LiveBar;
pub use session::{Activity, Outcome, Runner};

/// Provides this feature's state.
pub fn install() {
    let runner = Runner::provide();
    script_help::install();
    auto::run_after_compiles(runner);
    controls::listen_for_shortcut(runner);
}

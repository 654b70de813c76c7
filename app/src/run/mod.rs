//! The controls for running a shader, and for what it runs on.

mod controls;
mod form;
mod live;
mod loaded;
mod loading;
mod script_help;

pub use controls::RunControls;
pub use form::SetupForm;
pub use live::LiveBar;
pub use loaded::LoadedFiles;
pub use loading::{LoadButton, LoadPictureButton};

/// Provides this feature's editor hooks and listeners.
pub fn install() {
    script_help::install();
    controls::listen_for_shortcut();
    loading::take_arrivals();
}

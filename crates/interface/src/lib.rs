//! Layouts, bindings and stage variables, for each graphics API.

mod bindings;
pub mod direct3d;
mod formats;
pub mod held;
mod layout;
mod link;
pub mod opengl;
pub mod resources;
mod slots;
pub mod stage;
pub mod vulkan;
pub mod webgpu;

pub use bindings::{Bindings, Bound, Role};
pub use formats::fitting_format;
pub use layout::{Laid, Layouts, MAX_TYPE_BYTES, Parts, buffer_for};
pub use link::link_stages;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Direct3D,
    Vulkan,
    OpenGl,
    /// Runs and reflection have this interface too.
    WebGpu,
}

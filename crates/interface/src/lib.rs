//! Layouts, bindings and stage variables, for each graphics API.

mod bindings;
mod layout;

pub use bindings::{Bindings, Bound, Role};
pub use layout::{Laid, Layouts, MAX_TYPE_BYTES, Parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Direct3D,
    Vulkan,
    OpenGl,
    /// Runs and reflection have this interface too.
    WebGpu,
}

//! Rewrites that lift WebGPU's limits without changing any result.
//!
//! Each takes a valid module without overrides, and may leave unused things behind for `compact`.

mod buffer_words;
mod pack;
mod textures;
mod widen;

pub use pack::{pack_buffers, pack_offsets};
pub use textures::{TEXTURE_HEADER_BYTES, texture_header, textures_to_buffers};
pub use widen::widen;

use naga::GlobalVariable;
use shaderlens_model::reflection::Binding;

fn binding_of(global: &GlobalVariable) -> Option<Binding> {
    global.binding.as_ref().map(|at| Binding { group: at.group, binding: at.binding })
}

#[cfg(test)]
mod tests;

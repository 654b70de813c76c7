//! Buffers whose layout or types a target cannot declare.

mod address;
mod atomics;
mod byte_addresses;
mod globals;
mod moves;
mod shared;
mod site;
mod tensors;
mod words;

pub(crate) use atomics::atomic_outcome;
pub use byte_addresses::to_byte_addresses;
pub use shared::{merge_shared_bindings, shared_bindings};
pub use tensors::{tensor_accesses_to_calls, tensors_to_buffers};
pub use words::to_words;

//! NumPy's `.npy` files.

mod read;
mod write;

pub use read::Array;
pub use write::write;

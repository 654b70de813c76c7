//! Types and operations that a target lacks.
//!
//! A target that needs them all calls, after the passes of `boundary`:
//! `memory::tensors_to_buffers`, `memory::to_byte_addresses`, `memory::to_words`,
//! [`simplify_types`], [`split_aggregates`], [`simplify_shapes`], [`widen`] and [`polyfill`].

mod aggregates;
pub(crate) mod bits;
mod cost;
mod formula;
pub(crate) mod helpers;
pub(crate) mod maker;
mod matrices;
pub(crate) mod names;
mod parts;
pub(crate) mod places;
pub(crate) mod polyfill;
mod retype;
mod shapes;
mod small_floats;
mod texels;
mod types;
pub(crate) mod walk;
mod widen;

pub use aggregates::split_aggregates;
pub use maker::{Maker, is_small_float};
pub use places::split_swizzle_stores;
pub use polyfill::polyfill;
pub use retype::holds;
pub use shapes::{changes_layout, simplify_shapes};
pub use small_floats::FloatFormat;
pub use texels::whole_texels;
pub use types::{remove_empty_types, simplify_types};
pub use walk::{Role, rewrite};
pub use widen::widen;

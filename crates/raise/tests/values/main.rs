//! The passes over values and memory. A raised tree must leave the same bytes as its source.

mod cases;
mod random;
mod support;
mod targets;
mod text;
mod types;

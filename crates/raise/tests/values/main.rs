//! The passes over values and memory. A raised tree must leave the same bytes as its source.

mod cases;
mod random;
mod reading;
mod support;
mod targets;
#[path = "../flow/text.rs"]
mod text;
mod types;

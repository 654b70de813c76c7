//! The passes of `flow` and `guards`, by text before and after.

mod calls;
mod control;
mod guards;
mod hoist;
mod text;

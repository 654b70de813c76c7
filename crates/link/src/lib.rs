//! The permalink format.

//! Carries a plan out on an engine.

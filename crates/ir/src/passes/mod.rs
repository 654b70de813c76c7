//! Rewrites of a module that front ends, targets and engines share.

//! The monomorphic typed tree between checking and lowering.

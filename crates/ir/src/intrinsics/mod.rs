//! Operations that naga has no instruction for, kept as calls to named functions.

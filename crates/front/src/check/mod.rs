//! Checks a syntax tree and builds the typed tree.

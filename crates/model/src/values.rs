//! Reads and writes bytes as values of a reflected type.

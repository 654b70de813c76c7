//! Lowers the typed tree to a program.

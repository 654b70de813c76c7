//! The built-in functions of every dialect.

//! Tests through the `shaderlens` command.

mod commands;
mod kernels;
mod script;
mod slang_tests;
mod support;

//! Sets up tools, builds the site, and runs the tests and benchmarks.

fn main() {}

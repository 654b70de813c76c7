//! The Shaderlens page.

fn main() {}

//! The page's workers. One module serves both roles, so that it is downloaded once.

fn main() {
    shaderlens_workers::report_panics();
}

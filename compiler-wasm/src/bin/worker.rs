//! The page's workers. One module serves every role, so that it is downloaded once.

fn main() {
    shaderlens_workers::report_panics();
}

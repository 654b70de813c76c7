//! Links the wasm modules with the stack that the compiler's limits assume.

#[expect(dead_code, reason = "only the stack size is needed here")]
#[path = "../crates/model/src/limits.rs"]
mod limits;

fn main() {
    println!("cargo::rerun-if-changed=../crates/model/src/limits.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", limits::STACK_BYTES);
        // Splitting a module needs its relocations.
        println!("cargo::rustc-link-arg-bin=shaderlens-worker=--emit-relocs");
    }
}

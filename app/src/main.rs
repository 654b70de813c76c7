//! The Shaderlens page. It links no compiler: workers do the compiling and running.
//!
//! Each group of modules uses only those before it. `cargo xtask test lint` refuses a ring.

// The platform, and controls that know nothing of shaders.
mod browser;
mod ui;

// What the page holds.
mod state;

// What keeps that in step with the editors, the workers and storage.
mod compile;
mod content;
mod documents;
mod editor;
mod runner;

// Features.
mod debug;
mod drafts;
mod explain;
mod library;
mod outputs;
mod problems;
mod results;
mod run;
mod share;
mod source;

// The frame that lays them out.
mod shell;

/// Smaller and quicker than the standard library's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        browser::site::report_crash();
    }));
    leptos::mount::mount_to_body(shell::App);
}

//! The Shaderlens page. It links no compiler: workers do the compiling and running.

mod compile;
mod debug;
mod documents;
mod editor;
mod explain;
mod extras;
mod guard;
mod library;
mod outputs;
mod problems;
mod results;
mod run;
mod share;
mod shell;
mod site;
mod source;
mod state;
mod storage;
mod ui;
mod worker;

/// Smaller and quicker than the standard library's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        site::report_crash();
    }));
    leptos::mount::mount_to_body(shell::App);
}

//! The Debug tab.

use super::breakpoints::Breakpoints;
use super::lanes::Lanes;
use super::session::Debugger;
use super::toolbar::Toolbar;
use super::variables::Variables;
use super::wording::sentence;
use crate::ui::{Icon, icons, with_code};
use leptos::prelude::*;
use shaderlens_model::debug::StackFrame;

#[component]
pub fn DebugTab() -> impl IntoView {
    let debugger = Debugger::get();
    let started = Memo::new(move |_| debugger.paused.with(Option::is_some));
    let problem = move || {
        debugger.problem.get().map(|text| {
            view! { <p class="banner error" role="alert"><Icon path=icons::ERROR /><span>{with_code(&sentence(&text))}</span></p> }
        })
    };
    let introduction = || {
        view! {
            <p class="empty">
                "Step through one invocation on the CPU engine, with the rest of its workgroup beside it."
                <br />
                "Click beside a line number to set a breakpoint, then press Debug."
            </p>
        }
    };
    view! {
        <Toolbar />
        {problem}
        <div class="debug" aria-busy=move || debugger.busy.get().to_string()>
            <div class="debug-column debug-side">
                <Show when=move || started.get()><Stack /></Show>
                <Breakpoints />
            </div>
            <Show when=move || started.get() fallback=introduction>
                <Variables />
                <Lanes />
            </Show>
        </div>
    }
}

#[component]
fn Stack() -> impl IntoView {
    let debugger = Debugger::get();
    let row = move |(index, frame): (usize, &StackFrame)| {
        view! {
            <li>
                <button
                    type="button"
                    class="debug-row"
                    aria-current=move || (debugger.frame.get() == index).to_string()
                    on:click=move |_| debugger.frame.set(index)
                >
                    <code>{frame.function.clone()}</code>
                    <span class="muted">{format!("line {}", frame.line)}</span>
                </button>
            </li>
        }
    };
    let rows = move || {
        debugger.paused.get().map(|paused| paused.stack.iter().enumerate().map(row).collect_view())
    };
    let returned = move || debugger.paused.get().is_some_and(|paused| paused.stack.is_empty());
    view! {
        <section aria-label="Call stack">
            <h3 class="debug-heading">"Call stack"</h3>
            <ol>{rows}</ol>
            <Show when=returned><p class="debug-note">"Nothing is running."</p></Show>
        </section>
    }
}

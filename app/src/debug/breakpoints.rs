//! The list of breakpoints, where their conditions are typed.

use crate::editor::Editors;
use crate::ui::{IconButton, icons};
use leptos::prelude::*;

#[component]
pub fn Breakpoints() -> impl IntoView {
    let breakpoints = Editors::get().breakpoints;
    let lines = move || breakpoints.with(|all| all.iter().map(|it| it.line).collect::<Vec<_>>());
    let row = move |line: u32| {
        let condition = move || {
            breakpoints.with(|all| {
                all.iter()
                    .find(|it| it.line == line)
                    .map(|it| it.condition.clone())
                    .unwrap_or_default()
            })
        };
        let change = move |event| {
            let text = event_target_value(&event);
            breakpoints.update(|all| {
                all.iter_mut()
                    .filter(|it| it.line == line)
                    .for_each(|it| it.condition = text.clone())
            });
        };
        view! {
            <li class="debug-breakpoint">
                <span>{format!("Line {line}")}</span>
                <input
                    class="input debug-expression"
                    aria-label=format!("Condition on line {line}")
                    placeholder="always"
                    spellcheck="false"
                    autocomplete="off"
                    prop:value=condition
                    on:input=change
                />
                <IconButton
                    icon=icons::CLOSE
                    label=format!("Remove the breakpoint on line {line}")
                    on_click=move |_| breakpoints.update(|all| all.retain(|it| it.line != line))
                />
            </li>
        }
    };
    view! {
        <section aria-label="Breakpoints">
            <h3 class="debug-heading">"Breakpoints"</h3>
            <ul><For each=lines key=|line| *line children=row /></ul>
            <Show when=move || breakpoints.with(Vec::is_empty)>
                <p class="debug-note">"None. Click in the gutter, or press F9."</p>
            </Show>
        </section>
    }
}

//! "Who wrote this?"

use super::findings::debug_button;
use super::session::Debugger;
use super::wording::sentence;
use crate::editor::Editors;
use crate::state::{Activity, Pane};
use leptos::prelude::*;
use shaderlens_model::debug::{DebugRequest, DebugResponse, Writer};
use shaderlens_model::results::{EngineKind, MemoryId};

/// One line that says which invocation last wrote a byte of a memory.
#[component]
pub fn WhoWrote(memory: MemoryId, offset: usize) -> impl IntoView {
    let (debugger, editors) = (Debugger::get(), Editors::get());
    let answer = RwSignal::new(None);
    let again = RwSignal::new(());
    Effect::new(move || {
        debugger.state.outcome.track();
        again.track();
        answer.set(None);
        if debugger.state.activity.get() != Activity::Idle {
            return answer.set(Some(DebugResponse::Done));
        }
        debugger.ask(DebugRequest::WhoWrote { memory, offset }, move |response| match response {
            DebugResponse::Unfinished => _ = again.try_set(()),
            response => _ = answer.try_set(Some(response)),
        });
    });
    let content = move || match answer.get() {
        Some(DebugResponse::Writer(writer)) => found(debugger, editors, writer),
        Some(DebugResponse::Failed(reason)) => {
            view! { <span class="muted">{sentence(&reason)}</span> }.into_any()
        }
        Some(_) => {
            view! { <span class="muted">"Who wrote this is shown once nothing is running."</span> }
                .into_any()
        }
        None => view! { <span class="muted">"Finding who wrote this…"</span> }.into_any(),
    };
    view! { <span class="who-wrote" role="status">{content}</span> }
}

fn found(
    debugger: Debugger,
    editors: Editors,
    Writer { event, entry, writes, .. }: Writer,
) -> AnyView {
    let engine = debugger
        .runner
        .state
        .outcome
        .get_untracked()
        .and_then(|outcome| Some(outcome.summary.engine.as_ref()?.kind));
    let replayed = (engine == Some(EngineKind::Gpu))
        .then(|| view! { <span class="muted">" (in a replay on the CPU)"</span> });
    let Some(event) = event else {
        return view! { <span>"No invocation wrote this: it is as the script set it." {replayed}</span> }.into_any();
    };
    let how = if writes > 1 { format!("Last of {writes} writes") } else { "Written".into() };
    let select =
        move |_| event.span.into_iter().for_each(|span| editors.select(Pane::Source, span));
    view! {
        <span>
            {format!("{how} by invocation {} of ", event.moment.invocation_text())}
            <code>{entry}</code>
            {format!(" in dispatch {}, on ", event.moment.dispatch)}
            <button type="button" class="link" disabled=move || !debugger.run_is_current() on:click=select>
                {format!("line {}", event.line)}
            </button>
            {replayed}
        </span>
        {debug_button(debugger, event, "Debug this write")}
    }
    .into_any()
}

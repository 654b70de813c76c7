//! The parts that the Diff tab is made of.

use leptos::prelude::*;

pub fn section(title: &'static str, summary: String, body: AnyView) -> AnyView {
    view! {
        <section class="diff" aria-label=format!("Changes in {title}")>
            <div class="diff-title">
                <b>{title}</b>
                <span class="muted">{summary}</span>
            </div>
            <div class="diff-body" tabindex="0">{body}</div>
        </section>
    }
    .into_any()
}

pub fn remark(text: &str) -> AnyView {
    view! { <p class="muted diff-remark">{text.to_owned()}</p> }.into_any()
}

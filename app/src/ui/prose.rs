//! Messages that quote code.

use leptos::prelude::*;

/// Shows what stands between backticks as code. All of it stays text.
pub fn with_code(message: &str) -> impl IntoView + use<> {
    let paired = message.matches('`').count().is_multiple_of(2);
    let parts: Vec<&str> = if paired { message.split('`').collect() } else { vec![message] };
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => text.to_owned().into_any(),
        _ => view! { <code class="quoted">{text.to_owned()}</code> }.into_any(),
    };
    parts.into_iter().enumerate().map(part).collect_view()
}

/// Such as `1 byte` or `16 bytes`.
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

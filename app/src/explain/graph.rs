//! The control-flow graph of a SPIR-V function. Blocks are buttons, over an SVG of the edges.

use crate::editor::Editors;
use crate::state::{OUTPUT_PANES, Pane, State};
use crate::ui::{Select, counted};
use leptos::prelude::*;
use shaderlens_explain::spirv::{
    Block, Edge, EdgeKind, Listing, MAX_BLOCKS, NODE_HEADER, NODE_LINE, Rectangle,
};
use shaderlens_model::output::LineOrigin;
use std::sync::Arc;

#[component]
pub fn GraphView(pane: Pane, listing: Arc<Listing>, open: RwSignal<bool>) -> impl IntoView {
    let (state, editors) = (State::get(), Editors::get());
    let (cursor, source_cursor) = untrack(|| (editors.cursor(pane), editors.cursor(Pane::Source)));
    let output =
        state.outputs[usize::from(pane == OUTPUT_PANES[1])].with_untracked(|it| it.good.clone());
    let origins =
        StoredValue::new(output.map(|good| good.output.lines.clone()).unwrap_or_default());
    // Until the listing has been clicked in, the source's cursor says which function is current.
    let line = match cursor.line {
        1 => origins
            .read_value()
            .iter()
            .rposition(|it| *it == LineOrigin::Source(source_cursor.line))
            .map_or(1, |at| at as u32 + 1),
        line => line,
    };
    let functions = listing.functions();
    let chosen = RwSignal::new(functions.get(listing.function_at(line)).map_or(0, |it| it.1));
    let options: Vec<_> =
        functions.iter().map(|(id, line)| (line.to_string(), (*id).to_owned())).collect();
    let graph = Memo::new(move |_| listing.graph(chosen.get()));

    let node = move |(block, place): (&Block, Rectangle)| {
        let (span, is_current) =
            (block.span, block.lines.contains(&line) || block.lines.start == line + 1);
        let jump = move |_| {
            open.set(false);
            // The dialog keeps the focus until it has closed.
            request_animation_frame(move || editors.select(pane, span));
        };
        let current = NodeRef::<leptos::html::Button>::new();
        current.on_load(move |node| {
            if is_current || place.y < 2 * NODE_HEADER && line == 1 {
                request_animation_frame(move || request_animation_frame(move || _ = node.focus()));
            }
        });
        view! {
            <button
                type="button"
                class="block"
                data-role=block.role
                aria-current=is_current.then_some("true")
                style:left=pixels(place.x)
                style:top=pixels(place.y)
                style:width=pixels(place.width)
                style:height=pixels(place.height)
                node_ref=current
                on:click=jump
            >
                <span class="block-title">
                    <b>{block.label.clone()}</b>
                    <span>{block.role}</span>
                    <span class="muted">{source_lines(block, &origins.read_value())}</span>
                </span>
                <span class="block-code">{block.summary.join("\n")}</span>
            </button>
        }
    };
    let picture = move || {
        let graph = graph.read();
        let Some(drawing) = graph.draw() else {
            let text = format!(
                "This function has more than {MAX_BLOCKS} blocks, which is too many to draw."
            );
            return view! { <p class="empty">{text}</p> }.into_any();
        };
        view! {
            <div
                class="graph-canvas"
                style:width=pixels(drawing.width)
                style:height=pixels(drawing.height)
                style=("--header", pixels(NODE_HEADER))
                style=("--line", pixels(NODE_LINE))
            >
                <svg aria-hidden="true">
                    <marker id="graph-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
                        <path d="M0 0 8 4 0 8Z" />
                    </marker>
                    {graph.edges.iter().zip(drawing.edges).map(arrow).collect_view()}
                </svg>
                {graph.blocks.iter().zip(drawing.blocks).map(node).collect_view()}
            </div>
        }
        .into_any()
    };
    view! {
        <div class="graph-bar">
            <Select
                label="Function"
                options=options
                value=Signal::derive(move || chosen.get().to_string())
                on_change=move |line: String| chosen.set(line.parse().unwrap_or(0))
            />
            <span class="muted">
                {move || counted(graph.read().blocks.len() as u32, "block")} ". Click one to go to it."
            </span>
            <span class="spacer"></span>
            <span class="key forward">"branch"</span>
            <span class="key back">"back to a loop's header"</span>
            <span class="key merge">"where paths meet"</span>
        </div>
        <div class="graph-scroller">{picture}</div>
    }
}

fn arrow((edge, (path, [x, y])): (&Edge, (String, [i32; 2]))) -> impl IntoView + use<> {
    let class = match (edge.kind, edge.label.as_str()) {
        (EdgeKind::Back, _) => "edge back",
        (EdgeKind::Merge, _) => "edge merge",
        (_, "true") => "edge yes",
        (_, "false") => "edge no",
        _ => "edge",
    };
    view! {
        <g class=class>
            <path d=path />
            <text x=x.to_string() y=y.to_string()>{edge.label.clone()}</text>
        </g>
    }
}

fn pixels(length: i32) -> String {
    format!("{length}px")
}

fn source_lines(block: &Block, origins: &[LineOrigin]) -> String {
    let lines = block.lines.clone().filter_map(|line| match origins.get(line as usize - 1) {
        Some(&LineOrigin::Source(line)) => Some(line),
        _ => None,
    });
    match (lines.clone().min(), lines.max()) {
        (Some(first), Some(last)) if first < last => format!("lines {first}–{last}"),
        (Some(line), _) => format!("line {line}"),
        _ => String::new(),
    }
}

//! A memory as a line chart. The worker reduces any number of rows to a few hundred ranges.

use super::format::{brief, counted, grouped};
use crate::runner::Runner;
use leptos::prelude::*;
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{Plot, PlotRequest, RunRequest, RunResponse, Series};
use shaderlens_model::results::{Field, MemoryId};
use std::ops::Range;
use std::sync::Arc;
use web_sys::{Element, PointerEvent};

const BUCKETS: usize = 600;
/// The side of the square that is stretched over the chart.
const UNITS: f64 = 1000.0;
/// With this few rows each gets a dot.
const DOTTED_ROWS: usize = 64;

#[component]
pub fn Chart(
    id: MemoryId,
    name: String,
    field: Option<Field>,
    view_as: Option<Scalar>,
) -> impl IntoView {
    let runner = Runner::get();
    let plot = RwSignal::new(None::<Arc<Plot>>);
    let zoom = RwSignal::new(None::<Range<usize>>);
    Effect::new(move || {
        runner.revision.track();
        let request = PlotRequest {
            memory: id,
            field: field.clone(),
            view_as,
            rows: zoom.get(),
            buckets: BUCKETS,
        };
        runner.ask(RunRequest::Plot(request), Vec::new(), move |response, _| {
            if let RunResponse::Plot(answer) = response {
                plot.try_set(Some(Arc::new(answer)));
            }
        });
    });

    // Both from 0 to 1 across the chart.
    let (pointer, dragged_from) = (RwSignal::new(None::<f64>), RwSignal::new(None::<f64>));
    let across = |event: &PointerEvent| {
        let width = event_target::<Element>(event).client_width().max(1);
        (f64::from(event.offset_x()) / f64::from(width)).clamp(0.0, 1.0)
    };
    let press = move |event: PointerEvent| {
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
        dragged_from.set(Some(across(&event)));
    };
    let release = move |event: PointerEvent| {
        let (Some(from), Some(plot)) = (dragged_from.write().take(), plot.get_untracked()) else {
            return;
        };
        let [a, b] = [from, across(&event)].map(|at| rows_of(&plot, bucket_at(&plot, at)));
        if a != b {
            zoom.set(Some(a.start.min(b.start)..a.end.max(b.end)));
        }
    };
    let band = move || {
        let (to, from) = (pointer.get()?, dragged_from.get());
        let from = from.unwrap_or(to);
        let percent = |fraction: f64| format!("{}%", fraction * 100.0);
        Some(
            view! { <div class="plot-band" style:left=percent(from.min(to)) style:width=percent((from - to).abs())></div> },
        )
    };
    let drawing = move || {
        let plot = plot.get()?;
        let (low, high) = extent(&plot);
        let lines = plot.series.iter().enumerate().map(|(n, series)| {
            let dots = (plot.rows.len() <= DOTTED_ROWS).then(|| view! { <path class="dots" d=path(series, low, high, true) /> });
            view! { <g class=format!("series-{}", n % 4)><path d=path(series, low, high, false) />{dots}</g> }
        });
        let description = format!(
            "Plot of {name}: {} from {} to {}",
            counted(plot.rows.len() as u64, "row", "rows"),
            brief(low),
            brief(high)
        );
        Some(view! {
            <div class="plot-y" aria-hidden="true">{[high, (low + high) / 2.0, low].map(|it| view! { <span>{brief(it)}</span> })}</div>
            <svg viewBox="0 0 1000 1000" preserveAspectRatio="none" role="img" aria-label=description>
                <path class="rule" d="M0 0H1000M0 500H1000M0 1000H1000" />
                {lines.collect_view()}
            </svg>
            <div class="plot-x" aria-hidden="true">
                <span>{grouped(plot.rows.start as u64)}</span>
                <span>{grouped(plot.rows.end.saturating_sub(1) as u64)}</span>
            </div>
        })
    };
    let legend = move || {
        let plot = plot.get()?;
        let bucket = pointer.get().map(|at| bucket_at(&plot, at));
        let place = bucket.map(|bucket| match rows_of(&plot, bucket) {
            rows if rows.len() <= 1 => format!("[{}]", rows.start),
            rows => format!("[{}…{}]", rows.start, rows.end - 1),
        });
        let entries = plot.series.iter().enumerate().map(|(n, series)| {
            view! { <span class=format!("legend series-{}", n % 4)>{caption(series, bucket)}</span> }
        });
        Some(
            view! { <span>{place.unwrap_or("Drag to zoom".into())}</span> {entries.collect_view()} },
        )
    };
    view! {
        <div class="plot">
            {drawing}
            <div
                class="plot-touch"
                on:pointermove=move |event| pointer.set(Some(across(&event)))
                on:pointerleave=move |_| pointer.set(None)
                on:pointerdown=press
                on:pointerup=release
            >
                {band}
            </div>
        </div>
        <div class="card-footer">
            {legend}
            <button type="button" class="button" hidden=move || zoom.with(Option::is_none) on:click=move |_| zoom.set(None)>
                "Show all"
            </button>
        </div>
    }
}

fn bucket_at(plot: &Plot, across: f64) -> usize {
    let buckets = plot.series.first().map_or(0, |series| series.buckets.len());
    (across * buckets.saturating_sub(1) as f64).round() as usize
}

fn rows_of(plot: &Plot, bucket: usize) -> Range<usize> {
    let start = plot.rows.start + bucket * plot.rows_per_bucket;
    start..(start + plot.rows_per_bucket).min(plot.rows.end)
}

/// The least and greatest value, moved apart where they are the same.
fn extent(plot: &Plot) -> (f64, f64) {
    let ranges = plot.series.iter().flat_map(|series| series.buckets.iter().flatten().copied());
    let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    if low < high { (low, high) } else { (low - low.abs().max(1.0), high + high.abs().max(1.0)) }
}

/// Runs through the least and greatest of each bucket, and breaks where there is no finite value.
fn path(series: &Series, low: f64, high: f64, dots: bool) -> String {
    // Halved, so that the distance between two huge doubles is still finite.
    let y = |value: f64| (UNITS * ((high / 2.0 - value / 2.0) / (high / 2.0 - low / 2.0))).round();
    let step = UNITS / series.buckets.len().saturating_sub(1).max(1) as f64;
    let (mut text, mut joined) = (String::new(), false);
    for (n, bucket) in series.buckets.iter().enumerate() {
        if let Some((least, greatest)) = bucket {
            let verb = if joined { 'L' } else { 'M' };
            text += &format!("{verb}{:.1} {}V{}", n as f64 * step, y(*least), y(*greatest));
        }
        joined = bucket.is_some() && !dots;
    }
    text
}

fn caption(series: &Series, bucket: Option<usize>) -> String {
    let reading = match bucket.map(|bucket| series.buckets.get(bucket).copied().flatten()) {
        Some(Some((least, greatest))) if least == greatest => brief(least),
        Some(Some((least, greatest))) => format!("{} to {}", brief(least), brief(greatest)),
        Some(None) => "not finite".into(),
        None if series.non_finite > 0 => {
            format!("({} not finite, left out)", grouped(series.non_finite))
        }
        None => String::new(),
    };
    format!("{} {reading}", series.name.trim_start_matches('.')).trim().to_owned()
}

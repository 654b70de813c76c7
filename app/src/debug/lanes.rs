//! One value across the whole workgroup, and which lanes are active.

use super::session::Debugger;
use super::variables::Tree;
use super::wording::{sentence, triple};
use crate::ui::with_code;
use leptos::prelude::*;
use shaderlens_model::debug::{DebugRequest, DebugResponse, Paused};
use wasm_bindgen::JsCast;

/// A cell is as wide as the longest value, within these numbers of characters.
const NARROWEST: usize = 3;
const WIDEST: usize = 24;

#[derive(Clone, Default, PartialEq)]
struct Values {
    texts: Vec<Option<String>>,
    /// The least and the greatest, when they are numbers that differ.
    range: Option<(f64, f64)>,
    problem: Option<String>,
}

impl Values {
    fn new(texts: Vec<Option<String>>) -> Self {
        let numbers = texts.iter().flatten().filter_map(|text| number(text));
        let (least, greatest) = numbers
            .fold((f64::MAX, f64::MIN), |(least, greatest), it| (least.min(it), greatest.max(it)));
        Self { range: (least < greatest).then_some((least, greatest)), texts, problem: None }
    }

    fn text(&self, lane: usize) -> Option<&str> {
        self.texts.get(lane)?.as_deref()
    }

    /// From 0 to 1.
    fn level(&self, lane: usize) -> Option<f64> {
        let (least, greatest) = self.range?;
        Some((number(self.text(lane)?)? - least) / (greatest - least))
    }
}

fn number(text: &str) -> Option<f64> {
    let truth = text.parse::<bool>().map(f64::from).ok();
    truth.or(text.parse().ok()).filter(|number: &f64| number.is_finite())
}

#[component]
pub fn Lanes() -> impl IntoView {
    let (debugger, tree) = (Debugger::get(), Tree::get());
    let paused = Memo::new(move |_| debugger.paused.get().unwrap_or_default());
    let newest = move || {
        paused.with(|paused| {
            Some(paused.stack.get(debugger.frame.get())?.locals.last()?.expression.clone())
        })
    };
    let values = RwSignal::new(Values::default());
    Effect::new(move || {
        let (newest, chosen) = (newest(), tree.chosen.get());
        let Some(expression) = Some(chosen).filter(|chosen| !chosen.trim().is_empty()).or(newest)
        else {
            return values.set(Values::default());
        };
        debugger.query(
            |frame| DebugRequest::Lanes { frame, expression },
            move |response| match response {
                DebugResponse::Lanes(texts) => drop(values.try_set(Values::new(texts))),
                DebugResponse::Failed(problem) => {
                    drop(values.try_set(Values { problem: Some(problem), ..Values::default() }))
                }
                _ => {}
            },
        );
    });

    let count = Memo::new(move |_| paused.read().active.len());
    let longest = Memo::new(move |_| {
        values.read().texts.iter().flatten().map(|text| text.chars().count()).max().unwrap_or(0)
    });
    let columns = Memo::new(move |_| columns(&paused.read(), longest.get()));
    let active = move || paused.read().active.iter().filter(|active| **active).count();
    let width = move || format!("{}ch", longest.get().clamp(NARROWEST, WIDEST));
    let cell = move |lane: usize| {
        let is_active = move || paused.read().active.get(lane) == Some(&true);
        let is_chosen = move || paused.read().local_index as usize == lane;
        let description = move || describe(&paused.read(), lane, values.read().text(lane));
        view! {
            {lane.is_multiple_of(columns.get()).then(|| view! { <span class="lane-index" aria-hidden="true">{lane}</span> })}
            <button
                type="button"
                class="lane"
                class:inactive=move || !is_active()
                style=("--level", move || format!("{:.2}", values.read().level(lane).unwrap_or(0.0)))
                title=description
                aria-label=description
                aria-current=move || is_chosen().to_string()
                tabindex=move || if is_chosen() { "0" } else { "-1" }
                on:click=move |_| debugger.focus(lane as u32)
            >
                {move || values.read().text(lane).unwrap_or("·").to_owned()}
            </button>
        }
    };
    view! {
        <section class="debug-column debug-lanes" aria-label="Lanes">
            <div class="debug-lanes-header">
                <h3 class="debug-heading">"Lanes"</h3>
                <input
                    class="input debug-expression"
                    aria-label="Expression to show in every lane"
                    placeholder=move || newest().unwrap_or_else(|| "expression".into())
                    spellcheck="false"
                    autocomplete="off"
                    prop:value=tree.chosen
                    on:input=move |event| tree.chosen.set(event_target_value(&event))
                />
                <span class="badge" class:warning=move || (1..count.get()).contains(&active())>
                    {move || format!("{} of {} active", active(), count.get())}
                </span>
            </div>
            {move || values.read().problem.as_ref().map(|problem| view! { <p class="debug-note">{with_code(&sentence(problem))}</p> })}
            <div
                class="lanes"
                style=("--columns", move || columns.get().to_string())
                style=("--width", width)
                on:keydown=move |event| move_among_lanes(&event, columns.get_untracked()).unwrap_or(())
            >
                {move || (0..count.get()).map(cell).collect_view()}
            </div>
        </section>
    }
}

/// A row is a row of the workgroup where it has some, and else lines up with its subgroups.
fn columns(paused: &Paused, longest: usize) -> usize {
    let (width, all) = (paused.workgroup_size[0] as usize, paused.active.len());
    if width < all && (2..=32).contains(&width) {
        return width;
    }
    let usual = if all > 64 && longest <= 4 { 16 } else { 8 };
    usual.min(paused.subgroup_size.map_or(usual, |size| size as usize)).min(all).max(1)
}

fn describe(paused: &Paused, lane: usize, value: Option<&str>) -> String {
    let ([width, height, _], index) = (paused.workgroup_size.map(|side| side.max(1)), lane as u32);
    let mut text = format!(
        "Lane {lane}, local id {}",
        triple([index % width, index / width % height, index / width / height])
    );
    if let Some(size) = paused.subgroup_size {
        text += &format!(", subgroup {}", index / size);
    }
    if paused.active.get(lane) != Some(&true) {
        text += ", inactive";
    }
    value.map(|value| format!("{text}: {value}")).unwrap_or(text)
}

fn move_among_lanes(event: &web_sys::KeyboardEvent, columns: usize) -> Option<()> {
    let distance = match &*event.key() {
        "ArrowLeft" => -1,
        "ArrowRight" => 1,
        "ArrowUp" => -(columns as i32),
        "ArrowDown" => columns as i32,
        _ => return None,
    };
    event.prevent_default();
    let here: web_sys::Element = event_target(event);
    let cells = here.parent_element()?.query_selector_all(".lane").ok()?;
    let index = (0..cells.length()).find(|&index| here.is_same_node(cells.get(index).as_ref()))?;
    cells
        .get(index.checked_add_signed(distance)?)?
        .dyn_into::<web_sys::HtmlElement>()
        .ok()?
        .focus()
        .ok()
}

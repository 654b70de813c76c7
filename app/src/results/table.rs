//! A memory as a table of typed values. Only the rows in view exist.

use super::bytes::Bytes;
use super::format::grouped;
use super::rows::{Row, Rows};
use super::viewer::{Selection, Viewer};
use leptos::html::Div;
use leptos::prelude::*;
use shaderlens_model::Scalar;
use shaderlens_model::results::{Memory, MemoryId};
use shaderlens_model::values::Leaf;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{KeyboardEvent, ResizeObserver, WheelEvent};

/// As in `results.css`. The heading is one row too.
const ROW_PIXELS: f64 = 22.0;
/// Browsers cap an element's height, so past this a pixel of scrolling stands for more.
const TALLEST_PIXELS: f64 = 4e6;

#[derive(Clone, Copy)]
struct Grid {
    id: MemoryId,
    name: StoredValue<String>,
    rows: StoredValue<Rows>,
    count: usize,
    bytes: Bytes,
    viewer: Viewer,
    scroller: NodeRef<Div>,
    /// The first row in view. The fraction gathers small turns of the wheel.
    top: RwSignal<f64>,
    /// How many rows fit whole.
    fitting: RwSignal<usize>,
    /// The row and column that the keyboard is on.
    cursor: RwSignal<Option<(usize, usize)>>,
    /// Where we last put the scroll bar, which is coarser than `top`.
    placed: StoredValue<i32>,
}

#[component]
pub fn Table(id: MemoryId, memory: Memory, view_as: Option<Scalar>) -> impl IntoView {
    let rows = Rows::new(&memory, view_as);
    let (count, headings) = (rows.count(), headings(&rows));
    let grid = Grid {
        id,
        name: StoredValue::new(memory.name.clone()),
        rows: StoredValue::new(rows),
        count,
        bytes: Bytes::new(id),
        viewer: expect_context(),
        scroller: NodeRef::new(),
        top: RwSignal::new(0.0),
        fitting: RwSignal::new(16),
        cursor: RwSignal::new(None),
        placed: StoredValue::new(0),
    };
    grid.follow_size();
    let in_view = Memo::new(move |_| {
        let first = grid.top.get().round() as usize;
        first..count.min(first + grid.fitting.get() + 1)
    });
    let busy = move || {
        let ready = |row: Row| grid.bytes.at(row.offset).is_some_and(|place| place.current);
        (!grid.rows.with_value(|rows| in_view.get().filter_map(|row| rows.get(row)).all(ready)))
            .to_string()
    };
    let go_to = move |event| {
        if let Ok(row) = event_target_value(&event).replace([',', '_', ' '], "").parse::<usize>() {
            grid.cursor.set(Some((row.min(count - 1), 0)));
            grid.scroll_to(row as f64);
        }
    };
    view! {
        <div
            class="table-scroll"
            tabindex="0"
            role="group"
            aria-label=format!("Values of {}. The arrow keys move, and Enter selects.", memory.name)
            node_ref=grid.scroller
            on:scroll=move |_| grid.scrolled()
            on:wheel=move |event| grid.wheel(&event)
            on:keydown=move |event| grid.key(&event)
        >
            <div style:height=format!("{}px", grid.full_height().min(TALLEST_PIXELS))>
                <table class="values" class:long={count > 100} aria-label=memory.name.clone() aria-rowcount=count + 1 aria-busy=busy>
                    <thead><tr aria-rowindex="1">{headings}</tr></thead>
                    <tbody>{move || in_view.get().filter_map(|row| grid.row(row)).collect_view()}</tbody>
                </table>
            </div>
        </div>
        {(count > 100).then(|| view! {
            <label class="card-footer">
                <span>{format!("{} rows", grouped(count as u64))}</span>
                <input class="input" inputmode="numeric" placeholder="Go to row" aria-label="Go to row" on:change=go_to />
            </label>
        })}
    }
}

fn headings(rows: &Rows) -> AnyView {
    let heading =
        |text: &str, span: usize| view! { <th scope="col" colspan=span>{text.to_owned()}</th> };
    let Some(section) = rows.only_section() else {
        return [heading("member", 1), heading("byte", 1), heading("value", rows.most_columns())]
            .into_any();
    };
    let names = section
        .columns
        .iter()
        .map(|leaf| if leaf.path.is_empty() { "value" } else { label(&leaf.path) });
    ["index", "byte"]
        .into_iter()
        .chain(names)
        .map(|name| heading(name, 1))
        .collect_view()
        .into_any()
}

fn label(path: &str) -> &str {
    path.trim_start_matches('.')
}

impl Grid {
    fn row(self, number: usize) -> Option<AnyView> {
        let rows = self.rows.read_value();
        let row = rows.get(number)?;
        let labelled = rows.only_section().is_none();
        let cells = row.section.columns.iter().enumerate();
        let cells = cells.map(|(column, leaf)| {
            self.cell((number, column), row.offset + leaf.offset, leaf, labelled)
        });
        let offset = if self.viewer.hex.get() {
            format!("{:#x}", row.offset)
        } else {
            row.offset.to_string()
        };
        let path =
            if row.path.is_empty() { self.name.get_value() } else { label(&row.path).to_owned() };
        let view = view! {
            <tr aria-rowindex=number + 2>
                <th scope="row" title=row.section.type_name.clone()>{path}</th>
                <td class="offset">{offset}</td>
                {cells.collect_view()}
            </tr>
        };
        Some(view.into_any())
    }

    fn cell(self, position: (usize, usize), offset: usize, leaf: &Leaf, labelled: bool) -> AnyView {
        let reading = self.bytes.at(offset).and_then(|place| place.read(leaf.scalar));
        let reading = reading.as_ref();
        let text = reading
            .map(|it| if self.viewer.hex.get() { it.value.hex() } else { it.value.to_string() });
        let other =
            reading.and_then(|it| Some(it.distance().unwrap_or(format!("≠ {}", it.other?))));
        let view = view! {
            <td
                class="value"
                class:changed=reading.is_some_and(|it| it.before.is_some())
                class:differs=other.is_some()
                class:cursor=self.cursor.get() == Some(position)
                data-label=labelled.then(|| label(&leaf.path).to_owned())
                data-other=other.clone()
                title=reading.map(|it| it.details(offset))
                on:click=move |_| self.select(position)
            >
                {text.unwrap_or_default()}
            </td>
        };
        view.into_any()
    }

    fn select(self, (number, column): (usize, usize)) {
        self.cursor.set(Some((number, column)));
        let rows = self.rows.read_value();
        let selection = rows.get(number).and_then(|row| {
            let leaf = row.section.columns.get(column)?;
            let offset = row.offset + leaf.offset;
            let details = untrack(|| self.bytes.at(offset))?.read(leaf.scalar)?.details(offset);
            let name = format!("{}{}{}", self.name.get_value(), row.path, leaf.path);
            Some(Selection { memory: self.id, offset, name, details })
        });
        self.viewer.selected.set(selection);
    }

    fn key(self, event: &KeyboardEvent) {
        let (top, fitting) =
            (self.top.get_untracked().round() as usize, self.fitting.get_untracked());
        let (row, column) = self.cursor.get_untracked().unwrap_or((top, 0));
        let (row, column) = match event.key().as_str() {
            "ArrowUp" => (row.saturating_sub(1), column),
            "ArrowDown" => (row + 1, column),
            "ArrowLeft" => (row, column.saturating_sub(1)),
            "ArrowRight" => (row, column + 1),
            "PageUp" => (row.saturating_sub(fitting), column),
            "PageDown" => (row + fitting, column),
            "Home" => (0, column),
            "End" => (self.count, column),
            "Enter" => return self.select((row, column)),
            _ => return,
        };
        event.prevent_default();
        let row = row.min(self.count.saturating_sub(1));
        let columns =
            self.rows.with_value(|rows| rows.get(row).map_or(1, |row| row.section.columns.len()));
        self.cursor.set(Some((row, column.min(columns - 1))));
        self.scroll_to(top.clamp((row + 1).saturating_sub(fitting), row) as f64);
    }

    fn full_height(self) -> f64 {
        (self.count + 1) as f64 * ROW_PIXELS
    }

    fn last_top(self) -> f64 {
        self.count.saturating_sub(self.fitting.get_untracked()) as f64
    }

    fn scrolled(self) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let (position, range) =
            (scroller.scroll_top(), scroller.scroll_height() - scroller.client_height());
        if position != self.placed.get_value() {
            self.placed.set_value(position);
            self.top.set(
                (f64::from(position) / f64::from(range.max(1))).clamp(0.0, 1.0) * self.last_top(),
            );
        }
    }

    /// In a table too tall for the browser, its own scrolling would skip rows.
    fn wheel(self, event: &WheelEvent) {
        if self.full_height() > TALLEST_PIXELS && event.delta_y().abs() > event.delta_x().abs() {
            event.prevent_default();
            let unit =
                if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { ROW_PIXELS } else { 1.0 };
            self.scroll_to(self.top.get_untracked() + event.delta_y() / unit);
        }
    }

    fn scroll_to(self, top: f64) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let top = top.clamp(0.0, self.last_top());
        let range = f64::from(scroller.scroll_height() - scroller.client_height());
        scroller.set_scroll_top((top / self.last_top().max(1.0) * range).round() as i32);
        self.placed.set_value(scroller.scroll_top());
        self.top.set(top);
    }

    fn follow_size(self) {
        let measure = Closure::<dyn Fn()>::new(move || {
            let height =
                self.scroller.try_get_untracked().flatten().map_or(0, |it| it.client_height());
            if height > 0 {
                self.fitting.set(((f64::from(height) / ROW_PIXELS) as usize).max(2) - 1);
                self.scroll_to(self.top.get_untracked());
            }
        });
        let Ok(observer) = ResizeObserver::new(measure.as_ref().unchecked_ref()) else { return };
        let watching = StoredValue::new_local((observer, measure));
        self.scroller.on_load(move |scroller| {
            watching.with_value(|(observer, _)| observer.observe(&scroller))
        });
        on_cleanup(move || _ = watching.try_with_value(|(observer, _)| observer.disconnect()));
    }
}

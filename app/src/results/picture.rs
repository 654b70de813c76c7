//! A texture or a grid of numbers as an image, with zoom and the value under the pointer.

use super::bytes::Bytes;
use super::format::brief;
use super::viewer::{Selection, Viewer};
use crate::runner::Runner;
use crate::state::Activity;
use crate::ui::{IconButton, icons};
use js_sys::{Uint8Array, Uint8ClampedArray};
use leptos::html::Canvas;
use leptos::prelude::*;
use shaderlens_model::messages::run::{
    Image, ImageRequest, ImageSource, LiveCommand, RunRequest, RunResponse,
};
use shaderlens_model::results::{Field, Layout, Memory};
use shaderlens_model::values::Section;
use std::sync::atomic::{AtomicU32, Ordering};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    CanvasRenderingContext2d, HtmlCanvasElement, ImageData, KeyboardEvent, PointerEvent,
};

const FIT: &str = "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10";
const FULL_SCREEN: &str = "M9.5 2.5h4v4m0-4L9 7M6.5 13.5h-4v-4m0 4L7 9";
const MOST_ZOOM: f64 = 64.0;
/// A picture wider than this is shrunk to fit, which without smoothing would invent patterns.
const PIXELS_IN_VIEW: u32 = 512;

/// What the pixels stand for.
struct Subject {
    memory: Memory,
    request: ImageRequest,
    /// The section of a grid, with only the columns that it shows.
    cells: Option<Section>,
}

#[component]
pub fn Picture(
    memory: Memory,
    request: ImageRequest,
    /// Hands the canvas to the worker, which draws every frame on it.
    animated: bool,
) -> impl IntoView {
    let (runner, viewer): (_, Viewer) = (Runner::get(), expect_context());
    let (canvas, bytes) = (NodeRef::<Canvas>::new(), Bytes::new(request.memory));
    let label = format!("Image of {}. The arrow keys move, and Enter selects.", memory.name);
    let subject = Subject::new(memory, request.clone());
    let [width, height] = subject.size();
    let subject = StoredValue::new(subject);
    let (drawn, failure) = (RwSignal::new(None::<Image>), RwSignal::new(None::<String>));
    if animated {
        hand_over(runner, canvas, request);
    } else {
        redraw_after_runs(runner, canvas, request, drawn, failure);
    }

    let point = RwSignal::new(None::<[u32; 2]>);
    let probed =
        Memo::new(move |_| subject.read_value().probe(point.get()?, bytes, viewer.hex.get()));
    let track = move |event: PointerEvent| {
        let bounds = event_target::<HtmlCanvasElement>(&event).get_bounding_client_rect();
        let x = (f64::from(event.client_x()) - bounds.left()) / bounds.width() * f64::from(width);
        let y = (f64::from(event.client_y()) - bounds.top()) / bounds.height() * f64::from(height);
        point.set(Some([(x as u32).min(width - 1), (y as u32).min(height - 1)]));
        if animated {
            runner.tell(LiveCommand::Mouse { x, y, down: event.buttons() & 1 == 1 }, Vec::new());
        }
    };
    // A tap comes before its bytes do.
    let wanted = RwSignal::new(false);
    Effect::new(move || {
        if let (true, Some(selection)) = (wanted.get(), probed.get()) {
            wanted.set(false);
            viewer.selected.set(Some(selection));
        }
    });
    let select = move || wanted.set(runner.state.activity.get_untracked() == Activity::Idle);
    let key = move |event: KeyboardEvent| {
        let [x, y] = point.get_untracked().unwrap_or_default();
        let [x, y] = match event.key().as_str() {
            "ArrowLeft" => [x.saturating_sub(1), y],
            "ArrowRight" => [x + 1, y],
            "ArrowUp" => [x, y.saturating_sub(1)],
            "ArrowDown" => [x, y + 1],
            "Enter" => return select(),
            _ => return,
        };
        event.prevent_default();
        point.set(Some([x.min(width - 1), y.min(height - 1)]));
    };

    // Screen pixels to a texel; `None` fits the card.
    let zoom = RwSignal::new(None::<f64>);
    let zoom_by = move |steps: f64| {
        let shown = canvas
            .get_untracked()
            .map_or(1.0, |it| f64::from(it.client_width()) / f64::from(width));
        zoom.set(Some((shown.log2().round() + steps).exp2().clamp(1.0 / MOST_ZOOM, MOST_ZOOM)));
    };
    let caption = move || match (probed.get(), drawn.get().and_then(|image| image.range)) {
        (Some(Selection { name, details, .. }), _) => format!("{name} = {details}"),
        (_, Some((low, high))) => {
            format!("{width} × {height}, shaded from {} to {}", brief(low), brief(high))
        }
        _ => format!("{width} × {height}"),
    };
    view! {
        <div
            class="picture"
            class:large={width.max(height) > PIXELS_IN_VIEW}
            class:zoomed=move || zoom.get().is_some()
            style=("--aspect", (f64::from(width) / f64::from(height)).to_string())
            tabindex="0"
            role="group"
            aria-label=label
            on:keydown=key
        >
            {move || failure.get().map(|reason| view! { <p class="empty" role="alert">{reason}</p> })}
            <canvas
                hidden=move || failure.read().is_some()
                node_ref=canvas
                data-drawn=move || drawn.with(Option::is_some)
                style:width=move || zoom.get().map(|zoom| format!("{}px", zoom * f64::from(width)))
                on:pointermove=track
                on:pointerdown=track
                on:pointerup=track
                on:pointerleave=move |_| point.set(None)
                on:click=move |_| select()
            ></canvas>
        </div>
        <div class="card-footer">
            <span class="probe">{caption}</span>
            <IconButton icon=icons::COLLAPSE label="Zoom out" on_click=move |_| zoom_by(-1.0) />
            <IconButton icon=icons::PLUS label="Zoom in" on_click=move |_| zoom_by(1.0) />
            <IconButton icon=FIT label="Fit" on_click=move |_| zoom.set(None) />
            <IconButton icon=FULL_SCREEN label="Full screen" disabled=!document().fullscreen_enabled() on_click=toggle_full_screen />
        </div>
    }
}

fn toggle_full_screen(event: web_sys::MouseEvent) {
    if document().fullscreen_element().is_some() {
        document().exit_fullscreen();
    } else if let Ok(Some(card)) = event_target::<web_sys::Element>(&event).closest(".card") {
        _ = card.request_fullscreen();
    }
}

fn hand_over(runner: Runner, canvas: NodeRef<Canvas>, image: ImageRequest) {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    canvas.on_load(move |canvas| {
        if let Ok(offscreen) = canvas.transfer_control_to_offscreen() {
            runner.tell(LiveCommand::Attach { canvas: number, image }, vec![offscreen.into()]);
        }
    });
    on_cleanup(move || runner.tell(LiveCommand::Detach { canvas: number }, Vec::new()));
}

fn redraw_after_runs(
    runner: Runner,
    canvas: NodeRef<Canvas>,
    request: ImageRequest,
    drawn: RwSignal<Option<Image>>,
    failure: RwSignal<Option<String>>,
) {
    Effect::new(move || {
        runner.revision.track();
        let Some(canvas) = canvas.get() else { return };
        runner.ask(RunRequest::Image(request.clone()), Vec::new(), move |response, blobs| {
            match (response, blobs.first()) {
                (RunResponse::Image(image), Some(pixels)) => {
                    let outcome = draw(&canvas, &image, pixels);
                    failure.try_set(
                        outcome
                            .err()
                            .map(|_| "The browser cannot draw an image of this size.".into()),
                    );
                    drawn.try_set(Some(image));
                }
                (RunResponse::Failed(reason), _) => _ = failure.try_set(Some(reason)),
                _ => {}
            }
        });
    });
}

fn draw(canvas: &HtmlCanvasElement, image: &Image, pixels: &JsValue) -> Result<(), JsValue> {
    canvas.set_width(image.width);
    canvas.set_height(image.height);
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    // A photograph is not copied through the page's own memory.
    let pixels = Uint8ClampedArray::new(&pixels.unchecked_ref::<Uint8Array>().buffer());
    context.put_image_data(
        &ImageData::new_with_js_u8_clamped_array(&pixels, image.width)?,
        0.0,
        0.0,
    )
}

impl Subject {
    fn new(memory: Memory, request: ImageRequest) -> Self {
        let cells = match &request.source {
            ImageSource::Texture { .. } => None,
            ImageSource::Grid { field, view_as, .. } => {
                let sections = memory.sections(*view_as);
                field.clone().or(Field::default_for(&sections)).and_then(|field| {
                    let section = sections.get(field.section)?;
                    Some(Section {
                        columns: section.columns.get(field.columns)?.to_vec(),
                        ..section.clone()
                    })
                })
            }
        };
        Self { memory, request, cells }
    }

    /// Never zero.
    fn size(&self) -> [u32; 2] {
        let size = match (&self.request.source, &self.memory.layout) {
            (ImageSource::Texture { mip, .. }, Layout::Texture(texture)) => {
                [0, 1].map(|axis| texture.extent(*mip)[axis])
            }
            (ImageSource::Grid { width, .. }, _) => [
                *width,
                (self.cells.as_ref().map_or(0, Section::rows) as u32).div_ceil((*width).max(1)),
            ],
            _ => [1, 1],
        };
        size.map(|length| length.max(1))
    }

    /// What lies under a pixel, once its bytes have come. Tracked.
    fn probe(&self, [x, y]: [u32; 2], bytes: Bytes, hex: bool) -> Option<Selection> {
        let selection = |offset, path: String, details| {
            Some(Selection {
                memory: self.request.memory,
                offset,
                name: format!("{}{path}", self.memory.name),
                details,
            })
        };
        match (&self.request.source, &self.memory.layout) {
            (ImageSource::Texture { mip, layer }, Layout::Texture(texture)) => {
                let offset = texture.texel_offset(*mip, [x, y, *layer]);
                let place = bytes.at(offset)?;
                let texel = |version| place.bytes(version)?.get(..texture.texel_bytes as usize);
                let spell = |texel: &[u8]| {
                    if hex {
                        return texel
                            .iter()
                            .map(|byte| format!("{byte:02x}"))
                            .collect::<Vec<_>>()
                            .join(" ");
                    }
                    let is_float = texture.format.scalar().is_float();
                    let spell = |number: f64| {
                        if is_float { (number as f32).to_string() } else { number.to_string() }
                    };
                    texture.format.decode_numbers(texel).map(spell)
                        [..texture.format.channels() as usize]
                        .join(", ")
                };
                let other = texel(2).filter(|other| Some(*other) != texel(0));
                let other =
                    other.map(|other| format!("; {} on the CPU", spell(other))).unwrap_or_default();
                selection(offset, format!("({x}, {y})"), spell(texel(0)?) + &other)
            }
            _ => {
                let cells = self.cells.as_ref()?;
                let row = Some(y as usize * self.size()[0] as usize + x as usize)
                    .filter(|row| *row < cells.rows())?;
                let start = cells.row_offset(row);
                let values = cells.columns.iter().map(|leaf| {
                    let value = bytes.at(start + leaf.offset)?.read(leaf.scalar)?.value;
                    Some(if hex { value.hex() } else { value.to_string() })
                });
                let details = values.collect::<Option<Vec<_>>>()?.join(", ");
                selection(
                    start + cells.columns.first()?.offset,
                    cells.row_path(row),
                    format!("{details} at ({x}, {y})"),
                )
            }
        }
    }
}

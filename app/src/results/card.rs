//! One memory: its name and type, a choice of views, and its exports.

use super::export::FileButtons;
use super::format;
use super::picture::Picture;
use super::plot::Chart;
use super::table::Table;
use super::viewer::{Choices, Shown};
use crate::state::State;
use crate::ui::Select;
use leptos::prelude::*;
use shaderlens_link::ChosenView;
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{ImageRequest, ImageSource};
use shaderlens_model::results::{Field, Layout, Memory, TextureLayout, View};

const WIDEST_GRID: u32 = 16384;
const MOST_FIELDS: usize = 200;

const SCALARS: [(Scalar, &str); 14] = [
    (Scalar::U32, "u32"),
    (Scalar::I32, "i32"),
    (Scalar::F32, "f32"),
    (Scalar::F16, "f16"),
    (Scalar::F64, "f64"),
    (Scalar::U8, "u8"),
    (Scalar::I8, "i8"),
    (Scalar::U16, "u16"),
    (Scalar::I16, "i16"),
    (Scalar::U64, "u64"),
    (Scalar::I64, "i64"),
    (Scalar::BF16, "bfloat16"),
    (Scalar::E5M2, "e5m2"),
    (Scalar::E4M3, "e4m3"),
];

/// What a card has for one kind of memory.
struct Views {
    controls: AnyView,
    /// The picture that it shows, if it shows one.
    image: Memo<Option<ImageSource>>,
    /// What it shows otherwise.
    body: AnyView,
}

#[component]
pub fn Card(shown: Shown) -> impl IntoView {
    let choices = Choices::new(State::get().document, shown.key.clone());
    let memory = &shown.memory;
    let untyped = matches!(memory.layout, Layout::Buffer { untyped: true, .. });
    let view_as = Memo::new(move |_| choices.get().scalar.filter(|_| untyped));
    let (extent, Views { controls, image, body }) = match &memory.layout {
        Layout::Texture(texture) => {
            (texture.format.name().into(), texture_views(*texture, choices))
        }
        Layout::Buffer { .. } => {
            (format::size(memory.size), number_views(&shown, choices, view_as))
        }
        Layout::Tensor { shape, .. } => {
            let lengths: Vec<_> = shape.iter().map(u32::to_string).collect();
            (lengths.join(" × "), number_views(&shown, choices, view_as))
        }
    };
    let (id, own, animated) = (shown.show.memory, memory.clone(), shown.animated);
    let picture = move |source| {
        view! { <Picture memory=own.clone() request=ImageRequest { memory: id, source } animated /> }
    };
    let description = format!("{} · {extent}", memory.type_name);
    let origin = (!shown.files.is_empty()).then(|| format!("from {}", shown.files.join(", ")));
    let is_texture = matches!(memory.layout, Layout::Texture(_));
    view! {
        <section class="card" aria-label=memory.name.clone() data-memory=memory.name.clone()>
            <div class="card-header">
                <h3>{memory.name.clone()}</h3>
                <span class="card-type" title=description.clone()>{description.clone()}</span>
                {origin.map(|text| view! { <span class="badge card-origin" title=text.clone()>{text.clone()}</span> })}
                {untyped.then(|| scalar_picker(choices))}
                {controls}
                <FileButtons memory=id name=memory.name.clone() is_texture view_as image />
            </div>
            // Keyed, so that each picture has a canvas of its own to hand to the worker.
            <For each=move || image.get() key=|source| format!("{source:?}") children=picture />
            {body}
        </section>
    }
}

fn number_input(
    label: &'static str,
    value: Signal<u32>,
    [least, most]: [u32; 2],
    set: impl Fn(u32) + Send + 'static,
) -> AnyView {
    let changed = move |event| {
        let typed = event_target_value(&event).parse().unwrap_or(value.get_untracked());
        let allowed = typed.clamp(least, most);
        event_target::<web_sys::HtmlInputElement>(&event).set_value(&allowed.to_string());
        set(allowed);
    };
    let view = view! {
        <label class="card-number">
            {label}
            <input class="input" type="number" min=least max=most prop:value=value on:change=changed />
        </label>
    };
    view.into_any()
}

fn texture_views(texture: TextureLayout, choices: Choices) -> Views {
    let mip = Signal::derive(move || choices.get().mip.min(texture.mips - 1));
    let layer = Signal::derive(move || choices.get().layer.min(texture.extent(mip.get())[2] - 1));
    let set_mip = move |mip| choices.change(|card| card.mip = mip);
    let set_layer = move |layer| choices.change(|card| card.layer = layer);
    let controls = view! {
        {(texture.mips > 1).then(|| number_input("Mip", mip, [0, texture.mips - 1], set_mip))}
        {(texture.layers > 1).then(|| number_input("Layer", layer, [0, texture.layers - 1], set_layer))}
    };
    let image =
        Memo::new(move |_| Some(ImageSource::Texture { mip: mip.get(), layer: layer.get() }));
    Views { controls: controls.into_any(), image, body: ().into_any() }
}

fn number_views(shown: &Shown, choices: Choices, view_as: Memo<Option<Scalar>>) -> Views {
    let Shown { memory, show, .. } = shown.clone();
    let sections = memory.sections(None);
    let longest = sections.iter().max_by_key(|section| section.rows());
    let (rows, axes) = longest.map_or((0, &[][..]), |section| (section.rows(), &section.axes));
    let first_width = match (show.view, axes) {
        (View::Grid { width }, _) => width,
        (_, [_, .., last]) => last.length as u32,
        _ => 1 << rows.max(1).ilog2().div_ceil(2),
    };
    let scripted =
        if show.view == View::Image { View::Grid { width: first_width } } else { show.view };
    let view =
        Memo::new(
            move |_| if rows > 1 { choices.get().view_in_place_of(scripted) } else { scripted },
        );
    let choose = move |chosen| {
        choices.change(|card| {
            card.view = (chosen != scripted).then_some(ChosenView { scripted, chosen })
        });
    };
    let width = Memo::new(move |_| match view.get() {
        View::Grid { width } => Some(width.max(1)),
        _ => None,
    });
    let choice = move |(name, choice): (&'static str, View)| {
        let is_chosen =
            move || std::mem::discriminant(&view.get()) == std::mem::discriminant(&choice);
        view! {
            <button
                type="button"
                aria-pressed=move || is_chosen().to_string()
                on:click=move |_| _ = (!untrack(is_chosen)).then(|| choose(choice))
            >
                {name}
            </button>
        }
    };
    let kinds =
        [("Table", View::Table), ("Plot", View::Plot), ("Grid", View::Grid { width: first_width })];
    let (field, fields) = field_picker(&memory, show.field, choices);
    let field = Memo::new(move |_| field.get().filter(|_| view_as.get().is_none()));
    let shown_width = Signal::derive(move || width.get().unwrap_or(first_width));
    let controls = view! {
        <span class="card-fields" hidden=move || view.get() == View::Table>{fields}</span>
        <Show when=move || width.read().is_some()>
            {number_input("Width", shown_width, [1, WIDEST_GRID], move |width| choose(View::Grid { width }))}
        </Show>
        {(rows > 1).then(|| view! {
            <div class="segmented" role="group" aria-label="View">{kinds.map(choice)}</div>
        })}
    };
    let image = Memo::new(move |_| {
        Some(ImageSource::Grid { width: width.get()?, field: field.get(), view_as: view_as.get() })
    });
    let id = show.memory;
    let body = move || {
        let (memory, view_as) = (memory.clone(), view_as.get());
        match view.get() {
            View::Plot => {
                view! { <Chart id name=memory.name field=field.get() view_as /> }.into_any()
            }
            View::Grid { .. } => ().into_any(),
            View::Table | View::Image => view! { <Table id memory view_as /> }.into_any(),
        }
    };
    Views { controls: controls.into_any(), image, body: body.into_any() }
}

fn scalar_picker(choices: Choices) -> impl IntoView {
    let options = SCALARS.map(|(_, name)| (name.to_owned(), format!("as {name}"))).to_vec();
    let value = move || {
        let chosen = choices.get().scalar;
        SCALARS.iter().find(|row| Some(row.0) == chosen).unwrap_or(&SCALARS[0]).1.to_owned()
    };
    let changed = move |name: String| {
        choices
            .change(|card| card.scalar = SCALARS.iter().find(|row| row.1 == name).map(|row| row.0));
    };
    view! { <Select label="View as" options=options value=Signal::derive(value) on_change=changed /> }
}

/// The one column to plot or shade, and where there is more than one, the control that chooses it.
fn field_picker(
    memory: &Memory,
    scripted: Option<Field>,
    choices: Choices,
) -> (Signal<Option<Field>>, Option<AnyView>) {
    let sections = memory.sections(None);
    let arrays = sections.iter().enumerate().filter(|(_, section)| section.rows() > 1);
    let columns = arrays.flat_map(|(index, section)| {
        section.columns.iter().enumerate().map(move |(column, leaf)| {
            let name = format!("{}{}", section.path.trim_start_matches("[]"), leaf.path);
            (
                name.trim_start_matches('.').to_owned(),
                Field { section: index, columns: column..column + 1 },
            )
        })
    });
    let columns: Vec<_> = columns.take(MOST_FIELDS).collect();
    let mut options = vec![(String::new(), "Default field".to_owned())];
    options.extend(columns.iter().map(|(name, _)| (name.clone(), name.clone())));
    let value = Signal::derive(move || choices.get().field);
    let field = Signal::derive(move || {
        let chosen = value.get();
        let found = columns.iter().find(|(name, _)| !chosen.is_empty() && *name == chosen);
        found.map(|(_, field)| field.clone()).or(scripted.clone())
    });
    let changed = move |name: String| choices.change(|card| card.field = name);
    let has_choice = options.len() > 2;
    (
        field,
        has_choice
            .then(|| view! { <Select label="Field" options value on_change=changed /> }.into_any()),
    )
}

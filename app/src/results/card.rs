//! One memory: its name and type, a choice of views, and its exports.

use super::Shown;
use super::format;
use super::picture::Picture;
use super::plot::Chart;
use super::table::Table;
use crate::run::{LoadButton, Runner};
use crate::ui::{Icon, Notices, Popover, Select, download, icons};
use js_sys::Uint8Array;
use leptos::prelude::*;
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{
    ExportFormat, ImageRequest, ImageSource, RunRequest, RunResponse,
};
use shaderlens_model::results::{Field, Layout, Memory, MemoryId, TextureLayout, View};

const MORE: &str = "M3.5 8h.01M8 8h.01m4.49 0h.01";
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

#[component]
pub fn Card(shown: Shown) -> impl IntoView {
    let memory = &shown.memory;
    let view_as = RwSignal::new(None);
    let (extent, (controls, body)) = match &memory.layout {
        Layout::Texture(texture) => (texture.format.name().into(), texture_views(&shown, *texture)),
        Layout::Buffer { .. } => (format::size(memory.size), number_views(&shown, view_as)),
        Layout::Tensor { shape, .. } => {
            let lengths: Vec<_> = shape.iter().map(u32::to_string).collect();
            (lengths.join(" × "), number_views(&shown, view_as))
        }
    };
    let description = format!("{} · {extent}", memory.type_name);
    view! {
        <section class="card" aria-label=memory.name.clone()>
            <div class="card-header">
                <h3>{memory.name.clone()}</h3>
                <span class="card-type" title=description.clone()>{description.clone()}</span>
                {controls}
                <Files id=shown.show.memory memory=memory.clone() view_as=view_as />
            </div>
            {body}
        </section>
    }
}

/// A number between limits, as a control and the signal that it sets.
fn number_input(label: &'static str, value: RwSignal<u32>, least: u32, most: u32) -> AnyView {
    let changed = move |event| {
        let typed = event_target_value(&event).parse().unwrap_or(value.get_untracked());
        value.set(typed.clamp(least, most));
    };
    let view = view! {
        <label class="card-number">
            {label}
            <input class="input" type="number" min=least max=most prop:value=value on:change=changed />
        </label>
    };
    view.into_any()
}

fn texture_views(shown: &Shown, texture: TextureLayout) -> (AnyView, AnyView) {
    let (mip, layer) = (RwSignal::new(0), RwSignal::new(0));
    let controls = view! {
        {(texture.mips > 1).then(|| number_input("Mip", mip, 0, texture.mips - 1))}
        {(texture.layers > 1).then(|| number_input("Layer", layer, 0, texture.layers - 1))}
    };
    let Shown { memory, show, animated } = shown.clone();
    let body = move || {
        let layer = layer.get().min(texture.extent(mip.get())[2] - 1);
        let request = ImageRequest {
            memory: show.memory,
            source: ImageSource::Texture { mip: mip.get(), layer },
        };
        view! { <Picture memory=memory.clone() request=request animated=animated /> }
    };
    (controls.into_any(), body.into_any())
}

fn number_views(shown: &Shown, view_as: RwSignal<Option<Scalar>>) -> (AnyView, AnyView) {
    let Shown { memory, show, animated } = shown.clone();
    let sections = memory.sections(None);
    let longest = sections.iter().max_by_key(|section| section.rows());
    let (rows, axes) = longest.map_or((0, &[][..]), |section| (section.rows(), &section.axes));
    let width = RwSignal::new(match (show.view, axes) {
        (View::Grid { width }, _) => width,
        (_, [_, .., last]) => last.length as u32,
        _ => 1 << rows.max(1).ilog2().div_ceil(2),
    });
    let kind = RwSignal::new(match show.view {
        View::Plot => "Plot",
        View::Grid { .. } | View::Image => "Grid",
        View::Table => "Table",
    });
    let choice = move |name: &'static str| {
        view! {
            <button type="button" aria-pressed=move || (kind.get() == name).to_string() on:click=move |_| kind.set(name)>
                {name}
            </button>
        }
    };
    let field = RwSignal::new(show.field.clone());
    let fields = field_picker(&memory, field);
    let untyped = matches!(memory.layout, Layout::Buffer { untyped: true, .. });
    let controls = view! {
        {untyped.then(|| scalar_picker(view_as))}
        <span class="card-fields" hidden=move || kind.get() == "Table">{fields}</span>
        {move || (kind.get() == "Grid").then(|| number_input("Width", width, 1, 16384))}
        {(rows > 1).then(|| view! {
            <div class="segmented" role="group" aria-label="View">{["Table", "Plot", "Grid"].map(choice)}</div>
        })}
    };
    let (id, kind) = (show.memory, Memo::new(move |_| kind.get()));
    let body = move || {
        let (memory, view_as) = (memory.clone(), view_as.get());
        let field = move || field.get().filter(|_| view_as.is_none());
        match kind.get() {
            "Plot" => {
                view! { <Chart id=id name=memory.name field=field() view_as=view_as /> }.into_any()
            }
            "Grid" => {
                let source = ImageSource::Grid { width: width.get(), field: field(), view_as };
                let request = ImageRequest { memory: id, source };
                view! { <Picture memory=memory request=request animated=animated /> }.into_any()
            }
            _ => view! { <Table id=id memory=memory view_as=view_as /> }.into_any(),
        }
    };
    (controls.into_any(), body.into_any())
}

fn scalar_picker(view_as: RwSignal<Option<Scalar>>) -> impl IntoView {
    let options = SCALARS.map(|(_, name)| (name.to_owned(), format!("as {name}"))).to_vec();
    let value = move || {
        SCALARS.iter().find(|row| Some(row.0) == view_as.get()).unwrap_or(&SCALARS[0]).1.to_owned()
    };
    let changed =
        move |name: String| view_as.set(SCALARS.iter().find(|row| row.1 == name).map(|row| row.0));
    view! { <Select label="View as" options=options value=Signal::derive(value) on_change=changed /> }
}

/// Chooses the one column to plot or shade, where there is more than one.
fn field_picker(memory: &Memory, field: RwSignal<Option<Field>>) -> Option<AnyView> {
    let sections = memory.sections(None);
    let arrays = sections.iter().enumerate().filter(|(_, section)| section.rows() > 1);
    let columns = arrays.flat_map(|(index, section)| {
        section.columns.iter().enumerate().map(move |(column, leaf)| {
            let name = format!("{}{}", section.path.trim_start_matches("[]"), leaf.path);
            (
                name.trim_start_matches('.').to_owned(),
                Some(Field { section: index, columns: column..column + 1 }),
            )
        })
    });
    let first = ("Default field".to_owned(), field.get_untracked());
    let (names, fields): (Vec<_>, Vec<_>) =
        std::iter::once(first).chain(columns).take(MOST_FIELDS).unzip();
    let options: Vec<_> =
        names.into_iter().enumerate().map(|(n, name)| (n.to_string(), name)).collect();
    let value = RwSignal::new("0".to_owned());
    let changed = move |id: String| {
        field.set(id.parse().ok().and_then(|n: usize| fields.get(n).cloned().flatten()));
        value.set(id);
    };
    (options.len() > 2).then(|| {
        view! { <Select label="Field" options=options value=value on_change=changed /> }.into_any()
    })
}

#[component]
fn Files(id: MemoryId, memory: Memory, view_as: RwSignal<Option<Scalar>>) -> impl IntoView {
    let (runner, notices) = (Runner::get(), Notices::get());
    let export = move |format: ExportFormat| {
        let request = RunRequest::Export { memory: id, format, view_as: view_as.get_untracked() };
        runner.ask(request, Vec::new(), move |response, blobs| match (response, blobs.first()) {
            (RunResponse::Exported { file_name, .. }, Some(blob)) => {
                download(&file_name, &Uint8Array::new(blob).to_vec())
            }
            (RunResponse::Failed(reason), _) => {
                notices.error(format!("Nothing was exported: {reason}."))
            }
            _ => {}
        });
    };
    let item = move |(format, title): (ExportFormat, &'static str)| {
        view! {
            <button type="button" class="menu-item" on:click=move |_| export(format)>
                <Icon path=icons::DOWNLOAD />
                {title}
            </button>
        }
    };
    let formats = [
        (ExportFormat::Csv, "Export CSV"),
        (ExportFormat::Json, "Export JSON"),
        (ExportFormat::Raw, "Export raw bytes"),
    ];
    let image = matches!(memory.layout, Layout::Texture(_));
    view! {
        <Popover icon=MORE label=format!("Export or load {}", memory.name)>
            {formats.map(item)}
            <LoadButton name=memory.name image=image />
        </Popover>
    }
}

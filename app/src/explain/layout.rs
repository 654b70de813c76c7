//! The Layout tab: a buffer's bytes, its fields, and a struct for the host.

use crate::state::{Outdated, OutdatedLabel, State};
use crate::ui::{Icon, Notices, Select, counted, icons};
use leptos::prelude::*;
use shaderlens_explain::layout::{
    Cell, Content, Diagram, Field, Host, Row, Rules, host_code, layouts_of,
};
use shaderlens_model::Type;

const COLOURS: usize = 8;

#[derive(Clone, PartialEq)]
struct Buffer {
    name: String,
    type_name: String,
    ty: Type,
}

#[component]
pub fn LayoutTab() -> impl IntoView {
    let state = State::get();
    let buffers = Memo::new(move |_| {
        let compiled = state.declared.get();
        let resources = compiled.iter().flat_map(|it| &it.reflection().resources);
        let buffers = resources.flat_map(|resource| {
            layouts_of(resource).into_iter().map(|(name, ty)| Buffer {
                name,
                type_name: resource.type_name.clone(),
                ty: ty.clone(),
            })
        });
        let structs = compiled.iter().flat_map(|it| &it.reflection().structs).map(|ty| Buffer {
            name: ty.name.clone(),
            type_name: "struct, as in a storage buffer".into(),
            ty: ty.clone(),
        });
        buffers.chain(structs).collect::<Vec<_>>()
    });
    let any = Memo::new(move |_| !buffers.read().is_empty());
    move || match any.get() {
        true => view! { <Layouts buffers /> }.into_any(),
        false => view! { <p class="empty">"Declare a buffer, and its bytes are drawn here."</p> }
            .into_any(),
    }
}

#[component]
fn Layouts(buffers: Memo<Vec<Buffer>>) -> impl IntoView {
    let (state, notices) = (State::get(), Notices::get());
    let (document, outdated) = (state.document, state.outdated.layout);
    let name = document.part(|it| it.view.layout.buffer.clone());
    let host = document.part(|it| {
        Host::ALL.into_iter().find(|host| host.title() == it.view.layout.host).unwrap_or(Host::Rust)
    });
    let rules = document
        .part(|it| Rules::ALL.into_iter().find(|rules| rules.title() == it.view.layout.rules));
    let pointed = RwSignal::new(None::<usize>);
    let buffer = Memo::new(move |_| {
        let (buffers, name) = (buffers.read(), name.read());
        // A struct has more to show than a plain array.
        let richest =
            || buffers.iter().rev().max_by_key(|it| Diagram::new("", &it.ty).fields.len());
        buffers.iter().find(|it| it.name == *name).or_else(richest).cloned()
    });
    let shown = move |draw: &dyn Fn(&Buffer, &Type) -> String| {
        buffer.read().as_ref().map(|it| draw(it, &laid_out(it, rules.get()))).unwrap_or_default()
    };
    let diagram = Memo::new(move |_| {
        buffer
            .read()
            .as_ref()
            .map(|it| Diagram::new(&it.name, &laid_out(it, rules.get())))
            .unwrap_or_default()
    });
    let code = Memo::new(move |_| shown(&|buffer, ty| host_code(&buffer.name, ty, host.get())));
    let remark = move || {
        let language = state.declared.get().map(|it| it.document.read.language).unwrap_or_default();
        let which = if outdated.get() == Some(Outdated::Errors) { "the earlier" } else { "this" };
        let shader = format!("{which} {} shader", language.title());
        shown(&|buffer, ty| remark(&buffer.ty, ty, rules.get(), &shader))
    };
    let options = Signal::derive(move || {
        buffers
            .read()
            .iter()
            .map(|it| (it.name.clone(), format!("{}: {}", it.name, it.type_name)))
            .collect()
    });
    let rule_button = move |choice: Option<Rules>| {
        choice_button(
            choice.map_or("As declared", Rules::title),
            Signal::derive(move || rules.get() == choice),
            (move || {
                document.look(|view| view.layout.rules = choice.map_or("", Rules::title).into())
            })
            .into(),
        )
    };
    let host_button = move |choice: Host| {
        choice_button(
            choice.title(),
            Signal::derive(move || host.get() == choice),
            (move || document.look(|view| view.layout.host = choice.title().into())).into(),
        )
    };
    let copy = move |_| {
        notices.copy(
            &code.read_untracked(),
            "Host struct",
            outdated.get_untracked().map(Outdated::caveat),
        );
    };
    let rows = move || {
        let diagram = diagram.read();
        diagram.rows.iter().map(|row| byte_row(row, &diagram.fields, pointed)).collect_view()
    };
    let fields = move || {
        let diagram = diagram.read();
        let is_leaf = |index: usize| {
            diagram
                .fields
                .get(index + 1)
                .is_none_or(|next| next.depth <= diagram.fields[index].depth)
        };
        diagram
            .fields
            .iter()
            .enumerate()
            .map(|(index, field)| field_row(index, field, is_leaf(index), pointed))
            .collect_view()
    };
    view! {
        <div class="toolbar">
            <Select
                label="Buffer"
                class="layout-buffer"
                options
                value=Signal::derive(move || shown(&|buffer, _| buffer.name.clone()))
                on_change=move |chosen| document.look(|view| view.layout.buffer = chosen)
            />
            <div class="segmented layout-rules" role="group" aria-label="Layout rules">
                {[None].into_iter().chain(Rules::ALL.map(Some)).map(rule_button).collect_view()}
            </div>
            <span class="muted layout-size">{move || shown(&|_, ty| size_of(ty))}</span>
            <OutdatedLabel outdated />
        </div>
        <div class="layout" data-outdated=move || Outdated::attribute(outdated.get()) on:pointerleave=move |_| pointed.set(None)>
            <section aria-label="Bytes">
                <div class="bytes">
                    <div class="byte-row ruler" aria-hidden="true">
                        <span></span>
                        {[0, 4, 8, 12].map(|at| view! { <span>{format!("+{at}")}</span> })}
                    </div>
                    {rows}
                </div>
                <p class="muted layout-remark">
                    {move || diagram.read().cut_short.then_some("The rest is too much to draw. ")} {remark}
                </p>
            </section>
            <section aria-label="Fields" tabindex="0">
                <table class="table fields">
                    <thead>
                        <tr>
                            {["Field", "Type", "Offset", "Size", "Align", "Stride", "Padding"].map(|title| view! { <th>{title}</th> })}
                        </tr>
                    </thead>
                    <tbody>{fields}</tbody>
                </table>
            </section>
            <section class="host" aria-label="Host struct">
                <div class="host-bar">
                    <div class="segmented" role="group" aria-label="Host language">
                        {Host::ALL.map(host_button)}
                    </div>
                    <button
                        type="button"
                        class="button quiet"
                        on:click=copy
                    >
                        <Icon path=icons::COPY />
                        {move || Outdated::label(outdated.get(), "Copy struct")}
                    </button>
                </div>
                <pre tabindex="0">{code}</pre>
            </section>
        </div>
    }
}

fn laid_out(buffer: &Buffer, rules: Option<Rules>) -> Type {
    rules.map_or_else(|| buffer.ty.clone(), |rules| rules.apply(&buffer.ty))
}

fn size_of(ty: &Type) -> String {
    let size = match ty.runtime_array() {
        None => counted(ty.size, "byte"),
        Some((0, stride)) => format!("{} for each element", counted(stride, "byte")),
        Some((offset, stride)) => {
            format!("{}, then {stride} for each element", counted(offset, "byte"))
        }
    };
    format!("{size}, aligned to {}", ty.align)
}

/// Says which rules agree with the source's, since that is what a host struct depends on.
fn remark(declared: &Type, shown: &Type, rules: Option<Rules>, shader: &str) -> String {
    // Padding at the end does not count: a cbuffer, for one, is padded to a whole row.
    let places = |ty: &Type| {
        let mut rows = Diagram::new("", ty).rows;
        for row in &mut rows {
            row.cells.pop_if(|cell| cell.content == Content::Padding);
        }
        rows.retain(|row| !row.cells.is_empty());
        rows
    };
    let agrees = |other: &Type| places(other) == places(declared);
    let Some(rules) = rules else {
        let same: Vec<_> = Rules::ALL
            .into_iter()
            .filter(|it| agrees(&it.apply(declared)))
            .map(Rules::title)
            .collect();
        let same = if same.is_empty() { "none of the other rules".into() } else { same.join(", ") };
        return format!("As {shader} lays it out. The same bytes as under: {same}.");
    };
    let verdict = if agrees(shown) { "The same bytes as" } else { "Not the layout that" };
    format!("{} {verdict} the shader uses.", rules.summary())
}

fn choice_button(
    title: &'static str,
    pressed: Signal<bool>,
    choose: Callback<()>,
) -> impl IntoView {
    view! {
        <button type="button" aria-pressed=move || pressed.get().to_string() on:click=move |_| choose.run(())>
            {title}
        </button>
    }
}

fn colour(field: usize) -> String {
    format!("var(--series-{})", field % COLOURS)
}

fn byte_row(
    row: &Row,
    fields: &[Field],
    pointed: RwSignal<Option<usize>>,
) -> impl IntoView + use<> {
    let mut offset = row.offset;
    let cell = |Cell { width, label, content }: &Cell| {
        let (class, field, scalar_size, title) = match *content {
            Content::Data { field, scalar_size } => {
                let type_name = fields.get(field).map_or("", |it| &it.type_name);
                (
                    "cell data",
                    Some(field),
                    scalar_size,
                    format!("{label} at byte {offset} ({type_name})"),
                )
            }
            Content::Padding => {
                ("cell padding", None, 1, format!("{label} bytes of padding at byte {offset}"))
            }
            Content::More => {
                ("cell more", None, 1, "The other elements are laid out the same way".into())
            }
        };
        offset += u64::from(*width);
        view! {
            <span
                class=class
                class:pointed=move || field.is_some() && pointed.get() == field
                title=title
                style=("--bytes", width.to_string())
                style=("--scalar", scalar_size.to_string())
                style=("--colour", colour(field.unwrap_or(0)))
                on:pointerenter=move |_| pointed.set(field)
            >
                {label.clone()}
            </span>
        }
    };
    view! {
        <div class="byte-row">
            <span class="byte-offset">{row.offset.to_string()}</span>
            {row.cells.iter().map(cell).collect_view()}
        </div>
    }
}

fn field_row(
    index: usize,
    field: &Field,
    is_leaf: bool,
    pointed: RwSignal<Option<usize>>,
) -> impl IntoView + use<> {
    let optional = |number: Option<u32>| number.map_or(String::new(), |it| it.to_string());
    let cells = [
        field.type_name.clone(),
        field.offset.to_string(),
        field.size.map_or("…".into(), |size| size.to_string()),
        field.align.to_string(),
        optional(field.stride),
        field.padding(),
    ];
    view! {
        <tr
            class:pointed=move || pointed.get() == Some(index)
            style=("--colour", if is_leaf { colour(index) } else { "transparent".into() })
            style=("--depth", field.depth.to_string())
            on:pointerenter=move |_| pointed.set(Some(index))
        >
            <td>{field.name.clone()}</td>
            {cells.map(|text| view! { <td>{text}</td> })}
        </tr>
    }
}

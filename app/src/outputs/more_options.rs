//! The options behind an output pane's button: guards, constants and SPIR-V's own.

use super::options::Options;
use crate::state::State;
use crate::ui::{Popover, Switch, icons};
use leptos::prelude::*;
use shaderlens_model::Language;
use shaderlens_model::options::{RegisterShift, Safety, Target};

#[component]
pub fn MoreOptions(target: Memo<Target>) -> impl IntoView {
    let (state, write) = (State::get(), Options::get());
    let language = state.document.part(|document| document.read.language);
    let active = Signal::derive(move || {
        write.now.with(|now| {
            let is_spirv_set = now.debug_info || !now.shifts.is_empty();
            now.safety != Safety::default()
                || !now.constants.is_empty()
                || is_spirv_set && target.get() == Target::Spirv
        })
    });
    let spirv = move || (target.get() == Target::Spirv).then(|| spirv_options(write, language));
    view! {
        <Popover icon=icons::SLIDERS label="Output options" active>
            {guards(write, language)}
            {constants(state, write)}
            {spirv}
        </Popover>
    }
}

fn guards(write: Options, language: Memo<Language>) -> impl IntoView {
    let switch = move |label, field: fn(&mut Safety) -> &mut bool| {
        let checked = Signal::derive(move || {
            *field(&mut write.now.with(|write| write.safety).for_language(language.get()))
        });
        let on_change = move |on| {
            let language = language.get_untracked();
            write.change(|write| {
                let mut wanted = Safety { as_wgpu: false, ..write.safety.for_language(language) };
                *field(&mut wanted) = on;
                write.safety = wanted.exactly(language);
            })
        };
        view! { <Switch label checked on_change /> }
    };
    let preset = move |label: &'static str, safety: Safety| {
        view! {
            <button
                type="button"
                aria-pressed=move || write.now.with(|write| write.safety == safety).to_string()
                on:click=move |_| write.change(|write| write.safety = safety)
            >
                {label}
            </button>
        }
    };
    view! {
        <p class="popover-title">"Safety code"</p>
        <div class="segmented">
            {preset("Faithful", Safety::default())}
            {preset("Unguarded", Safety { unguarded: true, ..Safety::default() })}
            {preset("As wgpu", Safety::WGPU)}
        </div>
        {switch("Bound loops", |safety| &mut safety.bound_loops)}
        {switch("Clamp indices", |safety| &mut safety.clamp_indices)}
        {switch("Zero workgroup memory", |safety| &mut safety.zero_workgroup_memory)}
        <p class="muted">"Faithful keeps what the source's language promises. Runs ignore these."</p>
    }
}

/// A labelled box whose text is an option's. An empty one leaves the option unset.
fn field(
    label: String,
    placeholder: String,
    value: Signal<String>,
    set: Callback<String>,
) -> impl IntoView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                class="input code narrow"
                spellcheck="false"
                autocapitalize="off"
                placeholder=placeholder
                prop:value=value
                on:change=move |event| set.run(event_target_value(&event).trim().to_owned())
            />
        </label>
    }
}

fn constants(state: State, write: Options) -> impl IntoView {
    let declared = Memo::new(move |_| {
        let compiled = state.compiled.get();
        let overrides = compiled.iter().flat_map(|compiled| &compiled.reflection().overrides);
        let default = |value: Option<f64>| value.map(|it| it.to_string()).unwrap_or_default();
        overrides.map(|it| (it.name.clone(), default(it.default))).collect::<Vec<_>>()
    });
    let row = move |(name, default): (String, String)| {
        let key = StoredValue::new(name.clone());
        let value = Signal::derive(move || {
            let constants = write.now.get().constants;
            constants.into_iter().find(|it| key.read_value() == it.0).unwrap_or_default().1
        });
        let set = move |text: String| {
            write.change(|write| {
                write.constants.retain(|it| key.read_value() != it.0);
                write.constants.extend((!text.is_empty()).then(|| (key.get_value(), text)));
            })
        };
        field(name, default, value, Callback::new(set))
    };
    move || {
        let rows = Some(declared.get()).filter(|rows| !rows.is_empty())?;
        Some(view! {
            <hr />
            <p class="popover-title">"Constants in the output"</p>
            {rows.into_iter().map(row).collect_view()}
        })
    }
}

fn spirv_options(write: Options, language: Memo<Language>) -> impl IntoView {
    let shift = move |class: char| {
        let value = Signal::derive(move || {
            let own = write.now.get().shifts.into_iter().find(|it| it.class == class);
            own.map(|it| it.by.to_string()).unwrap_or_default()
        });
        let set = move |text: String| {
            write.change(|write| {
                write.shifts.retain(|it| it.class != class);
                let by = text.parse().ok().filter(|&by| by > 0);
                write.shifts.extend(by.map(|by| RegisterShift { class, by, space: None }));
            })
        };
        field(format!("Shift {class} registers by"), "0".into(), value, Callback::new(set))
    };
    let has_registers = move || matches!(language.get(), Language::Hlsl | Language::Slang);
    view! {
        <hr />
        <p class="popover-title">"SPIR-V"</p>
        <Switch
            label="Source and line numbers"
            checked=Signal::derive(move || write.now.with(|write| write.debug_info))
            on_change=move |on| write.change(|write| write.debug_info = on)
        />
        {move || has_registers().then(|| "btus".chars().map(shift).collect_view())}
    }
}

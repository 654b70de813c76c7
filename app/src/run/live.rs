//! The transport and sliders of a live demo.

use crate::runner::{Runner, slider_value};
use crate::state::Activity;
use crate::ui::{Icon, IconButton, icons};
use leptos::prelude::*;
use shaderlens_model::messages::run::{FrameStatus, LiveCommand};
use shaderlens_model::results::{Slider, SliderPosition};

const PAUSE: &str = "M5.5 3v10m5-10v10";
const STEP: &str = "M3.5 3.5v9L10 8Zm9-.5v10";
const RESET: &str = "M3 8a5 5 0 1 0 1.6-3.7L3 5.8m0-3v3h3";

#[component]
pub fn LiveBar() -> impl IntoView {
    let runner = Runner::get();
    let animated = Memo::new(move |_| {
        runner.state.outcome.with(|it| it.as_ref().is_some_and(|it| it.summary.animated))
    });
    let sliders = Memo::new(move |_| {
        runner
            .state
            .outcome
            .with(|it| it.as_ref().map(|it| it.summary.sliders.clone()).unwrap_or_default())
    });
    // Not rebuilt when only a value changes, which would end the drag that changed it.
    let count = Memo::new(move |_| sliders.with(Vec::len));
    let control = move |index: usize| {
        let slider = Memo::new(move |_| sliders.with(|all| all.get(index).cloned()));
        view! { <SliderControl slider /> }
    };
    view! {
        <div class="live-bar" hidden=move || !animated.get() && count.get() == 0>
            {move || animated.get().then(Transport)}
            {move || (0..count.get()).map(control).collect_view()}
        </div>
    }
}

#[component]
fn Transport() -> impl IntoView {
    let runner = Runner::get();
    let playing = Memo::new(move |_| runner.state.activity.get() == Activity::Playing);
    let toggle = move |_| {
        if playing.get_untracked() {
            runner.tell(LiveCommand::Pause, Vec::new());
        } else {
            runner.drive(LiveCommand::Play);
        }
    };
    let reset = move |_| {
        runner.frame.set(FrameStatus::default());
        runner.drive(LiveCommand::Reset);
    };
    let clock = move || {
        let FrameStatus { frame, time, frames_per_second } = runner.frame.get();
        match (frame, playing.get()) {
            (0, _) => String::new(),
            (_, true) => format!("frame {frame} · {time:.1} s · {frames_per_second:.0} fps"),
            (_, false) => format!("frame {frame} · {time:.1} s"),
        }
    };
    view! {
        <div class="transport" role="group" aria-label="Animation">
            <button type="button" class="button" on:click=toggle>
                {move || view! { <Icon path=if playing.get() { PAUSE } else { icons::PLAY } /> }}
                <span>{move || if playing.get() { "Pause" } else { "Play" }}</span>
            </button>
            <IconButton icon=STEP label="Step one dispatch" disabled=playing on_click=move |_| runner.drive(LiveCommand::Step) />
            <IconButton icon=RESET label="Reset" on_click=reset />
            <span class="clock">{clock}</span>
        </div>
    }
}

#[component]
fn SliderControl(slider: Memo<Option<Slider>>) -> impl IntoView {
    let document = Runner::get().state.document;
    let number =
        move |read: fn(&Slider) -> f64| slider.with(|slider| slider.as_ref().map_or(0.0, read));
    let moved = move |event| {
        let (Some(Slider { name, start, .. }), Ok(value)) =
            (slider.get_untracked(), event_target_value(&event).parse())
        else {
            return;
        };
        document.change("a slider", |document| {
            document.sliders.retain(|position| position.name != name);
            document.sliders.extend((value != start).then_some(SliderPosition {
                name,
                start,
                value,
            }));
        });
    };
    let value = move || slider.get().map_or(0.0, |it| slider_value(&it, &document.get().sliders));
    view! {
        <label class="slider">
            <span>{move || slider.get().map(|slider| slider.name)}</span>
            <input
                type="range"
                min=move || number(|slider| slider.min)
                max=move || number(|slider| slider.max)
                step=move || number(|slider| slider.step)
                prop:value=value
                on:input=moved
            />
            <span class="reading" aria-hidden="true">{move || (value() as f32).to_string()}</span>
        </label>
    }
}

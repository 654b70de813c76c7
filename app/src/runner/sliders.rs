//! Moves the run's sliders to where the document has them, whether by hand or by undo.

use super::session::{Runner, with_sliders};
use crate::state::Activity;
use leptos::prelude::*;
use shaderlens_link::Product;
use shaderlens_model::messages::run::LiveCommand;
use shaderlens_model::results::{Slider, SliderPosition};

pub fn slider_value(slider: &Slider, positions: &[SliderPosition]) -> f64 {
    let moved = positions.iter().find(|position| position.applies_to(slider));
    moved.map_or(slider.start, |position| position.value.max(slider.min).min(slider.max))
}

pub(super) fn follow(runner: Runner) {
    let state = runner.state;
    let wanted = state.document.part(|document| document.sliders.clone());
    Effect::new(move |_| {
        let (wanted, activity) = (wanted.get(), state.activity.get());
        let (outcome, sent) = (state.outcome.get()?, runner.sent.get_value()?);
        // A run that is under way is followed up when it ends. Other changes wait for their own run.
        let is_busy = matches!(activity, Activity::Running(_));
        let can_move = outcome.summary.animated || runner.has_run(Product::Demo);
        (sent.sliders != wanted && !is_busy && can_move).then_some(())?;

        let moves = outcome.summary.sliders.iter().enumerate().filter_map(|(index, slider)| {
            let value = slider_value(slider, &wanted);
            (value != slider_value(slider, &sent.sliders))
                .then_some(LiveCommand::Slider { index, value })
        });
        let moves: Vec<_> = moves.collect();
        runner.sent.set_value(Some(with_sliders(&sent, wanted)));
        match &moves[..] {
            _ if outcome.summary.animated => {
                moves.into_iter().for_each(|it| runner.tell(it, Vec::new()))
            }
            [only] => runner.drive(only.clone()),
            _ => runner.run(),
        }
        Some(())
    });
}

//! What the source editor shows: the current line, values on hover and the heat map.

use super::session::Debugger;
use super::variables::Tree;
use crate::editor::{Editors, Heat, Hover, Query};
use crate::state::Pane;
use leptos::prelude::*;
use shaderlens_model::Span;
use shaderlens_model::debug::LineHeat;

pub fn connect(debugger: Debugger, tree: Tree, editors: Editors) {
    Effect::new(move || {
        let line = debugger
            .paused
            .get()
            .and_then(|paused| Some(paused.stack.get(debugger.frame.get())?.line));
        editors.current_line.set(line.filter(|&line| line > 0));
    });
    Effect::new(move || {
        let Some(outcome) =
            debugger.state.outcome.get().filter(|_| untrack(|| debugger.run_is_current()))
        else {
            return editors.heat.set(Vec::new());
        };
        let seen = &outcome.summary.observations;
        let hottest = seen.heat.iter().map(|line| line.runs).max().unwrap_or(0);
        editors.heat.set(seen.heat.iter().map(|line| heat(line, hottest)).collect());
    });
    editors.on_hover(move |query| untrack(|| hover(tree, query)));
}

fn heat(&LineHeat { line, runs, lanes }: &LineHeat, hottest: u64) -> Heat {
    // Rounded down, so that 100% means that no lane was ever idle.
    let share = u128::from(runs) * 100 / u128::from(lanes.max(1));
    let share = if share == 0 { "<1".into() } else { share.to_string() };
    let times = if runs == 1 { "once".into() } else { format!("{runs} times") };
    Heat {
        line,
        label: format!("{} {share:>3}%", short_count(runs)),
        title: format!("Ran {times} over all invocations, with {share}% of the lanes active"),
        level: ((runs as f32).ln_1p() / (hottest as f32).ln_1p()).powi(2),
    }
}

/// At most four characters, such as `950`, `1.2k` or `34M`.
fn short_count(count: u64) -> String {
    let units = [(1_000_000_000_000, 'T'), (1_000_000_000, 'G'), (1_000_000, 'M'), (1000, 'k')];
    match units.into_iter().find(|&(unit, _)| count >= unit) {
        Some((unit, letter)) if count < 10 * unit => {
            format!("{}.{}{letter}", count / unit, count % unit * 10 / unit)
        }
        Some((unit, letter)) => format!("{}{letter}", count / unit),
        None => count.to_string(),
    }
}

fn hover(tree: Tree, query: &Query) -> Option<Hover> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) =
        query.text.split_at_checked(query.offset).filter(|_| query.pane == Pane::Source)?;
    let (before, after) = (before.trim_end_matches(is_word), after.trim_start_matches(is_word));
    let word = before.len()..query.text.len() - after.len();
    let variable = tree.named(&query.text[word.clone()]).filter(|_| !before.ends_with('.'))?;
    Some(Hover {
        span: Span::from(word),
        code: format!("{} = {}", variable.name, variable.text),
        ..Hover::default()
    })
}

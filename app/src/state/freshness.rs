//! The one place that works out what is out of date. Everything that is shown keeps the document
//! that it was made from, and that is compared with the open one.

use super::compilation::{Compiled, OutputState, Status};
use super::document::OpenDocument;
use super::run::{Activity, Outcome};
use crate::ui::Notices;
use leptos::prelude::*;
use shaderlens_link::{Document, Product};
use std::sync::Arc;

/// For each thing that is shown, why it is out of date. `None` also where there is no such thing.
#[derive(Clone, Copy)]
pub struct Freshness {
    /// Of `State::declared`.
    pub layout: Memo<Option<Outdated>>,
    pub outputs: [Memo<Option<Outdated>>; 2],
    pub results: Memo<Option<Outdated>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outdated {
    /// Its successor is being made.
    Pending,
    /// No successor can be made.
    Errors,
    /// Nobody has asked for its successor.
    Changed,
}

pub(super) struct Shown {
    pub status: Memo<Status>,
    pub declared: RwSignal<Option<Arc<Compiled>>>,
    pub outputs: [RwSignal<OutputState>; 2],
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    pub activity: RwSignal<Activity>,
}

impl Freshness {
    pub(super) fn new(document: OpenDocument, shown: Shown) -> Self {
        let Shown { status, declared, outputs, outcome, activity } = shown;
        let judge = move |product, made_from: &Document, otherwise, was: Option<&Option<_>>| {
            (!document.get().gives_same(product, made_from)).then(|| match status.get() {
                Status::Errors | Status::Failed(_) => Outdated::Errors,
                // So that typing in faulty code does not make the mark blink.
                Status::Compiling if was == Some(&Some(Outdated::Errors)) => Outdated::Errors,
                _ => otherwise,
            })
        };
        let layout = Memo::new(move |was| {
            judge(Product::Reading, &declared.get()?.document, Outdated::Pending, was)
        });
        let outputs = outputs.map(|output| {
            Memo::new(move |was| {
                let output = output.read();
                let is_refused = !output.errors.is_empty();
                let otherwise = if is_refused { Outdated::Errors } else { Outdated::Pending };
                judge(Product::Output, &output.good.as_ref()?.document, otherwise, was)
            })
        });
        let results = Memo::new(move |was| {
            let outcome = outcome.get()?;
            let changed = judge(outcome.product(), &outcome.document, Outdated::Changed, was);
            let is_running = matches!(activity.get(), Activity::Running(_));
            if is_running { Some(Outdated::Pending) } else { changed }
        });
        Self { layout, outputs, results }
    }
}

impl Outdated {
    /// Follows "is".
    pub fn caveat(self) -> &'static str {
        match self {
            Self::Pending => "out of date: a newer one is on its way",
            Self::Errors => "out of date: it is from before the errors",
            Self::Changed => "out of date: it is from an earlier edit",
        }
    }

    /// For `data-outdated`, by which the styles dim things and mark tabs.
    pub fn attribute(outdated: Option<Self>) -> Option<&'static str> {
        outdated.map(|why| if why == Self::Pending { "pending" } else { "stale" })
    }

    /// The name of a control that copies or saves something.
    pub fn label(outdated: Option<Self>, action: &str) -> String {
        match outdated {
            Some(Self::Errors | Self::Changed) => format!("{action} (out of date)"),
            _ => action.into(),
        }
    }

    /// The name to save a file under. One that is out of date says so, now and in its name.
    pub fn mark_file(outdated: Option<Self>, name: String, notices: Notices) -> String {
        let (Some(why), Some((stem, extension))) = (outdated, name.rsplit_once('.')) else {
            return name;
        };
        notices.warning(format!("{name} is {}.", why.caveat()));
        format!("{stem}.out-of-date.{extension}")
    }
}

/// Says that what it stands beside is out of date.
#[component]
pub fn OutdatedLabel(outdated: Memo<Option<Outdated>>) -> impl IntoView {
    let text = move || match outdated.get() {
        None => "",
        Some(Outdated::Pending) => "Out of date",
        Some(Outdated::Errors) => "Out of date: from before the errors",
        Some(Outdated::Changed) => "Out of date: from an earlier edit",
    };
    view! {
        <span class="badge warning outdated-label" data-outdated=move || Outdated::attribute(outdated.get())>
            {text}
        </span>
    }
}

//! What fills the places of `state::Extras`.
//!
//! `app/build/wasm.ts` moves whatever only `parts` reaches into a file of its own, so the rest of
//! the page must come here through `Extra` alone. A debug build is not split.

use super::help::HelpDialog;
use super::menu::menu;
use crate::drafts::DraftsDialog;
use crate::library::{GalleryDialog, LessonPanel, LessonsDialog};
use crate::state::{Extra, Parts, State, Tab};
use crate::{debug, explain, outputs, problems, results, run, runner, share, source};
use leptos::prelude::*;
use std::pin::Pin;
use wasm_split_helpers::SplitLoaderError;

pub fn download() -> Pin<Box<dyn Future<Output = Option<Parts>>>> {
    Box::pin(async { parts().await.ok() })
}

#[cfg(not(debug_assertions))]
#[wasm_split_helpers::wasm_split(extras, fallible)]
fn parts() -> Result<Parts, SplitLoaderError> {
    Ok(Parts { install, draw })
}

#[cfg(debug_assertions)]
async fn parts() -> Result<Parts, SplitLoaderError> {
    Ok(Parts { install, draw })
}

fn install() {
    outputs::forget_missing_names(State::get());
    runner::install();
    run::install();
    explain::install();
    debug::install();
}

fn draw(extra: Extra) -> AnyView {
    match extra {
        Extra::RunControls => run::RunControls().into_any(),
        Extra::OpenLink => share::OpenLink().into_any(),
        Extra::Menu(dialogs) => menu(dialogs).into_any(),
        Extra::Dialogs(open) => view! {
            <DraftsDialog open=open.drafts />
            <GalleryDialog open=open.gallery />
            <LessonsDialog open=open.lessons />
            <HelpDialog open=open.help />
            <share::ShareDialog open=open.share />
        }
        .into_any(),
        Extra::Lesson => LessonPanel().into_any(),
        Extra::ReadControls => source::ReadControls().into_any(),
        Extra::OutputControls(index) => {
            let tools = view! { <explain::OutputTools index /> }.into_any();
            view! { <outputs::OutputControls index tools /> }.into_any()
        }
        Extra::Usage(index) => view! { <outputs::Usage index /> }.into_any(),
        Extra::Tab(Tab::Results) => results::ResultsTab().into_any(),
        Extra::Tab(Tab::Problems) => problems::ProblemsTab().into_any(),
        Extra::Tab(Tab::Layout) => explain::LayoutTab().into_any(),
        Extra::Tab(Tab::Diff) => explain::DiffTab().into_any(),
        Extra::Tab(Tab::Debug) => debug::DebugTab().into_any(),
    }
}

//! The tree of locals, watches, workgroup memory and buffers.

use super::session::Debugger;
use crate::ui::{Icon, IconButton, icons};
use leptos::prelude::*;
use shaderlens_model::debug::{DebugRequest, DebugResponse, Paused, Variable};
use std::collections::{BTreeMap, BTreeSet};

/// A value with its children, or why there is none.
type Answer = Result<(Variable, Vec<Variable>), String>;

#[derive(Clone, Copy)]
pub struct Tree {
    debugger: Debugger,
    /// The expression that the lane view shows. Empty for the newest local.
    pub chosen: RwSignal<String>,
    watches: RwSignal<Vec<String>>,
    expanded: RwSignal<BTreeSet<String>>,
    /// What the worker said of each watch and expanded value.
    fetched: RwSignal<BTreeMap<String, Answer>>,
    /// The text of each row at the last stop, to mark what has changed since.
    before: RwSignal<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Locals,
    Watch,
    Private,
    Shared,
    Buffers,
}

#[derive(Clone, PartialEq)]
struct Row {
    variable: Variable,
    depth: u32,
    /// Set for the row that stands for the children from this one on.
    more_from: Option<u32>,
    failed: bool,
}

impl Tree {
    pub fn provide(debugger: Debugger) -> Self {
        let tree = Self {
            debugger,
            chosen: RwSignal::default(),
            watches: RwSignal::default(),
            expanded: RwSignal::default(),
            fetched: RwSignal::default(),
            before: RwSignal::default(),
        };
        Effect::new(move || {
            debugger.state.document.shader.track();
            tree.chosen.set(String::new());
            tree.watches.set(Vec::new());
            tree.expanded.set(BTreeSet::new());
        });
        Effect::new(move || {
            if debugger.busy.get() {
                let rows = untrack(|| {
                    [Group::Locals, Group::Watch, Group::Private, Group::Shared, Group::Buffers]
                        .map(|it| tree.rows(it))
                });
                let rows = rows.into_iter().flatten().filter(|row| row.more_from.is_none());
                tree.before
                    .set(rows.map(|row| (row.variable.expression, row.variable.text)).collect());
            }
        });
        Effect::new(move || {
            debugger.frame.track();
            if debugger.paused.with(Option::is_none) {
                return tree.fetched.set(BTreeMap::new());
            }
            let wanted =
                tree.watches.get_untracked().into_iter().chain(tree.expanded.get_untracked());
            wanted.for_each(|expression| tree.fetch(expression, 0));
        });
        provide_context(tree);
        tree
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn fetch(self, expression: String, first: u32) {
        let key = expression.clone();
        self.debugger.query(
            |frame| DebugRequest::Inspect { frame, expression, first },
            move |response| {
                self.fetched.update(|fetched| match (response, fetched.get_mut(&key)) {
                    (DebugResponse::Value { children, .. }, Some(Ok((_, known)))) if first > 0 => {
                        known.truncate(first as usize);
                        known.extend(children);
                    }
                    (DebugResponse::Value { value, children }, _) => {
                        drop(fetched.insert(key.clone(), Ok((value, children))))
                    }
                    (DebugResponse::Failed(reason), _) => {
                        drop(fetched.insert(key.clone(), Err(reason)))
                    }
                    _ => {}
                });
            },
        );
    }

    fn toggle(self, expression: &str) {
        if self.expanded.write().take(expression).is_none() {
            self.expanded.write().insert(expression.into());
            self.fetch(expression.into(), 0);
        }
    }

    /// The variable with this name in the chosen frame.
    pub fn named(self, name: &str) -> Option<Variable> {
        let paused = self.debugger.paused.get()?;
        let mut all = [Group::Locals, Group::Private, Group::Shared, Group::Buffers]
            .into_iter()
            .flat_map(|group| self.roots(&paused, group));
        all.find(|variable| variable.name == name).cloned()
    }

    fn roots(self, paused: &Paused, group: Group) -> &[Variable] {
        match group {
            Group::Locals => {
                paused.stack.get(self.debugger.frame.get()).map_or(&[], |frame| &frame.locals)
            }
            Group::Watch => &[],
            Group::Private => &paused.private,
            Group::Shared => &paused.shared,
            Group::Buffers => &paused.buffers,
        }
    }

    fn rows(self, group: Group) -> Vec<Row> {
        let mut rows = Vec::new();
        if let Some(paused) = self.debugger.paused.get() {
            self.roots(&paused, group)
                .iter()
                .for_each(|variable| self.add_rows(variable, 0, &mut rows));
        }
        for watch in if group == Group::Watch { self.watches.get() } else { Vec::new() } {
            match self.fetched.read().get(&watch) {
                Some(Ok((variable, _))) => self.add_rows(variable, 0, &mut rows),
                unknown => {
                    let text = unknown
                        .and_then(|answer| answer.as_ref().err().cloned())
                        .unwrap_or_default();
                    let variable = Variable {
                        name: watch.clone(),
                        expression: watch,
                        text,
                        ..Variable::default()
                    };
                    rows.push(Row { variable, depth: 0, more_from: None, failed: true });
                }
            }
        }
        rows
    }

    fn add_rows(self, variable: &Variable, depth: u32, rows: &mut Vec<Row>) {
        let row =
            |depth, more_from| Row { variable: variable.clone(), depth, more_from, failed: false };
        rows.push(row(depth, None));
        if self.expanded.read().contains(&variable.expression)
            && let Some(Ok((_, children))) = self.fetched.read().get(&variable.expression)
        {
            children.iter().for_each(|child| self.add_rows(child, depth + 1, rows));
            if (children.len() as u32) < variable.children {
                rows.push(row(depth + 1, Some(children.len() as u32)));
            }
        }
    }
}

#[component]
pub fn Variables() -> impl IntoView {
    let tree = Tree::get();
    let add_watch = move |event: web_sys::KeyboardEvent| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let expression = input.value().trim().to_owned();
        if event.key() == "Enter" && !expression.is_empty() {
            input.set_value("");
            if !tree.watches.read_untracked().contains(&expression) {
                tree.watches.write().push(expression.clone());
            }
            tree.fetch(expression, 0);
        }
    };
    view! {
        <div class="debug-column debug-variables">
            {section(tree, Group::Locals, "Locals")}
            {section(tree, Group::Private, "Private")}
            {section(tree, Group::Shared, "Workgroup memory")}
            {section(tree, Group::Buffers, "Buffers")}
            {section(tree, Group::Watch, "Watch")}
            <input
                class="input debug-expression debug-new-watch"
                aria-label="Watch an expression"
                placeholder="Watch an expression, such as a[i + 1]"
                spellcheck="false"
                autocomplete="off"
                on:keydown=add_watch
            />
        </div>
    }
}

fn section(tree: Tree, group: Group, title: &'static str) -> impl IntoView {
    let rows = Memo::new(move |_| tree.rows(group));
    let key = |row: &Row| {
        (
            row.variable.expression.clone(),
            row.variable.text.clone(),
            row.variable.type_name.clone(),
            row.depth,
            row.more_from,
        )
    };
    view! {
        <section aria-label=title hidden=move || rows.with(Vec::is_empty)>
            <h3 class="debug-heading">{title}</h3>
            <ul><For each=move || rows.get() key=key children=move |it| row(tree, group, it) /></ul>
        </section>
    }
}

fn row(tree: Tree, group: Group, Row { variable, depth, more_from, failed }: Row) -> AnyView {
    let Variable { name, expression, type_name, text, children } = variable;
    let own = StoredValue::new(expression);
    let indent = ("--depth", depth.to_string());
    if let Some(first) = more_from {
        return view! {
            <li class="debug-variable" style=indent>
                <button type="button" class="link debug-more" on:click=move |_| tree.fetch(own.get_value(), first)>
                    {format!("Show more of the remaining {}", children - first)}
                </button>
            </li>
        }
        .into_any();
    }
    let now = text.clone();
    let changed =
        move || tree.before.read().get(&own.get_value()).is_some_and(|before| *before != now);
    let is_open = move || tree.expanded.read().contains(&own.get_value()).to_string();
    let expander = (children > 0).then(|| {
        view! {
            <button
                type="button"
                class="debug-expander"
                aria-label=format!("Parts of {}", own.get_value())
                aria-expanded=is_open
                on:click=move |_| tree.toggle(&own.get_value())
            >
                <Icon path=icons::CHEVRON_RIGHT />
            </button>
        }
    });
    let remove = (group == Group::Watch && depth == 0).then(|| {
        let remove = move |_| {
            let expression = own.get_value();
            tree.watches.write().retain(|watch| *watch != expression);
        };
        view! { <IconButton icon=icons::CLOSE label=format!("Stop watching {}", own.get_value()) on_click=remove /> }
    });
    view! {
        <li class="debug-variable" style=indent>
            {expander}
            <button
                type="button"
                class="debug-row"
                title="Show in every lane"
                disabled=own.with_value(String::is_empty)
                aria-current=move || own.with_value(|own| !own.is_empty() && *own == *tree.chosen.read()).to_string()
                on:click=move |_| tree.chosen.set(own.get_value())
            >
                <code class="debug-name">{name}</code>
                <code class="debug-value" class:changed=changed class:failed=failed>{text}</code>
                <code class="debug-type">{type_name}</code>
            </button>
            {remove}
        </li>
    }
    .into_any()
}

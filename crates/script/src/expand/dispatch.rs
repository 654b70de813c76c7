//! Turns `run` lines into dispatches.

use super::{PlanOptions, Planner, layout};
use crate::formula::Number;
use crate::syntax::{Command, Expression, Name, Node, Path, Run, Statement, walk};
use crate::{Bound, Dispatch, Result, Step, error, limits, unknown, warning};
use shaderlens_model::reflection::EntryPoint;
use shaderlens_model::{Diagnostic, Reflection, Span, Stage};
use std::sync::Arc;

/// Adds the one dispatch of a script that has none, or that `options.groups` overrules.
pub fn ensure_a_run(
    statements: &mut Vec<Statement>,
    reflection: &Reflection,
    options: &PlanOptions,
) -> Result<()> {
    let mut first_run = None;
    walk(statements, &mut |statement| {
        if let Command::Run(run) = &statement.command {
            first_run.get_or_insert_with(|| run.entry.text.clone());
        }
    });
    if first_run.is_some() && options.groups.is_none() {
        return Ok(());
    }
    if options.groups.is_some() {
        statements.retain(|statement| {
            !matches!(
                statement.command,
                Command::Run(_) | Command::Swap(..) | Command::For { .. } | Command::Frame(_)
            )
        });
    }
    let entry = match options.entry.as_ref().or(first_run.as_ref()) {
        Some(name) => &reflection.entry_points[compute_entry(reflection, name, None)?],
        None => {
            reflection.entry_points.iter().find(|entry| entry.stage == Stage::Compute).ok_or_else(
                || error("there is nothing to run, as the shader has no compute entry point", None),
            )?
        }
    };
    let span = entry.span;
    let groups = options
        .groups
        .into_iter()
        .flatten()
        .map(|count| Expression { node: Node::Number(Number::Integer(count.into())), span });
    let run = Run {
        entry: Name { text: entry.name.clone(), span },
        groups: groups.collect(),
        rebindings: Vec::new(),
    };
    // It goes inside a `frame` block, after what is set there, and before any check.
    let frame =
        statements.iter().position(|statement| matches!(statement.command, Command::Frame(_)));
    let block = match frame {
        Some(frame) => match &mut statements[frame].command {
            Command::Frame(body) => body,
            _ => return Ok(()),
        },
        None => statements,
    };
    let comes_after =
        |statement: &Statement| matches!(statement.command, Command::Expect(_) | Command::Swap(..));
    block.insert(
        block.iter().position(comes_after).unwrap_or(block.len()),
        Statement { command: Command::Run(run), span },
    );
    Ok(())
}

/// Says so when the script's own `run` lines overrule the entry point that was asked for.
pub fn unused_entry(statements: &[Statement], options: &PlanOptions) -> Option<Diagnostic> {
    let entry = options.entry.as_ref().filter(|_| options.groups.is_none())?;
    let mut other = None;
    walk(statements, &mut |statement| match &statement.command {
        Command::Run(run) if run.entry.text != *entry => _ = other.get_or_insert(&run.entry),
        _ => {}
    });
    let Name { text, span } = other?;
    let message =
        format!("the choice of the entry point `{entry}` is not used, as the script runs `{text}`");
    Some(warning(message, *span))
}

fn compute_entry(reflection: &Reflection, name: &str, span: Option<Span>) -> Result<usize> {
    let entries = &reflection.entry_points;
    match entries.iter().position(|entry| entry.name == name) {
        Some(index) if entries[index].stage == Stage::Compute => Ok(index),
        Some(index) => {
            let stage = entries[index].stage.name();
            Err(error(
                format!("`{name}` is a {stage} entry point, and only compute ones can run"),
                span,
            ))
        }
        None => {
            let names = entries.iter().map(|entry| entry.name.as_str());
            Err(unknown(format!("there is no entry point named `{name}`"), name, names, span))
        }
    }
}

impl Planner {
    /// The entry point and workgroups of a `run` line.
    pub(super) fn extent(&self, run: &Run) -> Result<(usize, [u32; 3])> {
        let entry = compute_entry(&self.reflection, &run.entry.text, Some(run.entry.span))?;
        let mut groups = [1; 3];
        for (count, expression) in groups.iter_mut().zip(&run.groups) {
            *count = self.count(expression, "workgroups along one axis", 0..=limits::WORKGROUPS)?;
        }
        Ok((entry, groups))
    }

    pub(super) fn dispatch(&self, run: &Run, span: Span) -> Result<Dispatch> {
        let (index, mut groups) = self.extent(run)?;
        let entry = &self.reflection.entry_points[index];
        if let Some(declared) = super::resized(&self.reflection, &self.overrides) {
            let message = format!(
                "`{}` sizes a resource, so it can be set only once, before the first `run`",
                declared.name
            );
            return Err(error(message, span));
        }
        let mut bindings = self.bindings.clone();
        for (resource, memory) in &run.rebindings {
            self.rebind(Arc::make_mut(&mut bindings), resource, memory)?;
        }
        if !run.rebindings.is_empty() {
            self.check_aliasing(entry, &bindings, span)?;
        }
        if run.groups.is_empty() {
            groups = self.groups_for_picture(entry, &bindings, span)?.unwrap_or(groups);
        }
        let invocations = groups
            .iter()
            .chain(&entry.workgroup_size)
            .fold(1u64, |count, &n| count.saturating_mul(n.into()));
        if invocations > limits::INVOCATIONS {
            return Err(error(
                format!(
                    "{invocations} invocations are past the limit of {} in one dispatch",
                    limits::INVOCATIONS
                ),
                span,
            ));
        }
        Ok(Dispatch {
            entry: index,
            groups,
            bindings,
            overrides: self.overrides.clone(),
            span: Some(span),
        })
    }

    fn rebind(&self, bindings: &mut [Bound], resource: &Path, memory: &Path) -> Result<()> {
        let (own, other) = (self.memory(resource)?, self.memory(memory)?);
        let index = self.templates[own];
        let Some(element) = self.bindings[index].memories.iter().position(|&bound| bound == own)
        else {
            return Err(error(
                format!("the shader has no variable `{}` to bind to", resource.text),
                resource.span,
            ));
        };
        if let Some(reason) = layout::mismatch(
            &self.reflection.resources[index],
            &self.memories[own],
            &self.memories[other],
        ) {
            return Err(error(
                format!("`{}` cannot be bound to `{}`: {reason}", memory.text, resource.text),
                memory.span,
            ));
        }
        for index in self.sharers(index).into_iter().chain([index]) {
            bindings[index].memories.iter_mut().skip(element).take(1).for_each(|it| *it = other);
        }
        let counter = self.by_name.get(&format!("{}.counter", self.memories[other].name));
        if let Some((slot, &counter)) = bindings[index].counters.get_mut(element).zip(counter) {
            *slot = counter;
        }
        Ok(())
    }

    /// WebGPU forbids a second binding of anything that is written.
    fn check_aliasing(&self, entry: &EntryPoint, bindings: &[Bound], span: Span) -> Result<()> {
        let mut users = vec![None; self.memories.len()];
        for &index in &entry.resources {
            let resource = &self.reflection.resources[index];
            for &memory in &bindings[index].memories {
                if let Some(earlier) = users[memory].replace(index)
                    && (earlier == index || !self.reflection.share_memory(earlier, index))
                    && let earlier = &self.reflection.resources[earlier]
                    && (layout::is_writable(earlier) || layout::is_writable(resource))
                {
                    let name = &self.memories[memory].name;
                    let message = format!(
                        "`{name}` is bound to both `{}` and `{}`, and one of them can be written",
                        earlier.name, resource.name
                    );
                    return Err(error(message, span));
                }
            }
        }
        Ok(())
    }

    pub(super) fn mark_writable<'a>(&mut self, steps: impl Iterator<Item = &'a Step>) {
        for step in steps {
            match step {
                Step::Swap(first, second) => {
                    [first, second].into_iter().for_each(|&id| self.memories[id].writable = true)
                }
                Step::Dispatch(dispatch) => {
                    let used = &self.reflection.entry_points[dispatch.entry].resources;
                    let written = used
                        .iter()
                        .filter(|&&index| layout::is_writable(&self.reflection.resources[index]));
                    for bound in written.map(|&index| &dispatch.bindings[index]) {
                        bound
                            .memories
                            .iter()
                            .chain(&bound.counters)
                            .for_each(|&id| self.memories[id].writable = true);
                    }
                }
                Step::Set(_) | Step::Expect(_) => {}
            }
        }
    }
}

//! `show` and `slider` lines.

use super::{PlanOptions, Planner};
use crate::formula::Number;
use crate::selection::Selection;
use crate::syntax::{Command, Expression, Name, Node, Path, Statement, Values, walk};
use crate::{Result, Step, error, limits};
use shaderlens_model::results::{Field, Layout, MemoryId, Show, Slider, View};

/// A `set` line for a slider's target says where the slider starts, and does nothing else.
pub fn give_sliders_their_starts(statements: &mut Vec<Statement>) -> Result<()> {
    let mut sliders =
        statements.iter().filter(|statement| matches!(statement.command, Command::Slider { .. }));
    if let Some(extra) = sliders.nth(limits::SLIDERS) {
        return Err(error(
            format!("this is past the limit of {} sliders", limits::SLIDERS),
            extra.span,
        ));
    }
    let mut at = 0;
    while at < statements.len() {
        if let Command::Slider { target, .. } = &statements[at].command
            && let Some((set, value)) =
                statements.iter().enumerate().find_map(|(place, other)| match &other.command {
                    Command::Set { target: other, values }
                        if other.text == target.text && values.items.len() == 1 =>
                    {
                        Some((place, values.items[0].clone()))
                    }
                    _ => None,
                })
        {
            if let Command::Slider { start, .. } = &mut statements[at].command {
                start.get_or_insert(value);
            }
            statements.remove(set);
            at -= usize::from(set < at);
        }
        at += 1;
    }
    Ok(())
}

impl Planner {
    /// Lets sizes depend on sliders, wherever their lines are.
    pub(super) fn preview_sliders(&mut self, statements: &[Statement], options: &PlanOptions) {
        let mut scratch = self.clone();
        for statement in statements {
            scratch.preview_let(statement);
            if let Ok(Some(slider)) = scratch.slider(statement, options) {
                self.known.insert(slider.name, Number::Float(slider.value));
            }
        }
    }

    /// Faults in these lines are reported when the script is planned.
    pub(super) fn preview_overrides(
        mut self,
        mut statements: Vec<Statement>,
        options: &PlanOptions,
    ) -> Vec<Option<f64>> {
        _ = give_sliders_their_starts(&mut statements);
        let mut scratch = self.clone();
        for statement in &statements {
            scratch.preview_let(statement);
            if let Ok(Some(slider)) = scratch.slider(statement, options) {
                self.sliders = vec![statement.clone()];
                _ = self.move_slider(0, slider.value);
            }
        }
        for statement in &statements {
            self.preview_let(statement);
            match &statement.command {
                Command::Set { target, values } if self.override_named(&target.text).is_some() => {
                    _ = self.set(target, values);
                }
                Command::Run(_) | Command::For { .. } | Command::Frame(_) => break,
                _ => {}
            }
        }
        self.overrides.to_vec()
    }

    fn preview_let(&mut self, statement: &Statement) {
        if let Command::Let { name, value } = &statement.command {
            self.variables.extend(self.number(value).map(|number| (name.text.clone(), number)));
        }
    }

    /// Sliders take effect before the first step, wherever their lines are.
    pub(super) fn place_sliders(
        &mut self,
        statements: &[Statement],
        options: &PlanOptions,
        steps: &mut Vec<Step>,
    ) -> Result<Vec<Slider>> {
        let (mut scratch, mut sliders) = (self.clone(), Vec::new());
        for statement in statements {
            scratch.preview_let(statement);
            if let Some(slider) = scratch.slider(statement, options)? {
                self.sliders.push(statement.clone());
                steps.extend(self.move_slider(sliders.len(), slider.value)?);
                sliders.push(slider);
            }
        }
        Ok(sliders)
    }

    fn slider(&self, statement: &Statement, options: &PlanOptions) -> Result<Option<Slider>> {
        let Command::Slider { target, range, start } = &statement.command else { return Ok(None) };
        let range = range
            .iter()
            .map(|bound| Ok(self.number(bound)?.float()))
            .collect::<Result<Vec<_>>>()?;
        let (min, max) = (range[0], range[1]);
        if !(min < max && (max - min).is_finite() && range.get(2).is_none_or(|&step| step > 0.0)) {
            return Err(error(
                "a slider needs a least value below its greatest, and a step above 0",
                statement.span,
            ));
        }
        let declared = self
            .override_named(&target.text)
            .map(|index| &options.declared(&self.reflection)[index]);
        let scalar = declared
            .map(|declared| declared.scalar)
            .or_else(|| self.select(target).ok()?.scalar(0));
        let whole = scalar.is_some_and(|scalar| !scalar.is_float());
        let step = range.get(2).copied().unwrap_or(if whole { 1.0 } else { (max - min) / 1000.0 });
        let start = start.as_ref().map(|start| self.number(start)).transpose()?.map(Number::float);
        let middle = min + step * ((max - min) / step / 2.0).round();
        let start = start.or(declared.and_then(|declared| declared.default)).unwrap_or(middle);
        let name = target.text.clone();
        let slider = Slider { name, min, max, step, start, value: start, span: statement.span };
        let given = options.sliders.iter().find(|(name, _)| *name == slider.name);
        let kept = options.positions.iter().find(|position| position.applies_to(&slider));
        let moved = given.map(|(_, value)| *value).or(kept.map(|position| position.value));
        let value = moved.filter(|value| value.is_finite()).map_or(start, |to| to.clamp(min, max));
        Ok(Some(Slider { value, ..slider }))
    }

    /// Gives a slider a new value, and returns the step that writes it, if it lives in memory.
    pub fn move_slider(&mut self, index: usize, value: f64) -> Result<Option<Step>> {
        let Some(Statement { command: Command::Slider { target, .. }, span }) =
            self.sliders.get(index).cloned()
        else {
            return Ok(None);
        };
        if target.accessors.is_empty()
            && self.override_named(&target.text).is_none()
            && !self.names_a_memory(&target)
        {
            self.variables.insert(target.text, Number::Float(value));
            return Ok(None);
        }
        // As a sum it is no literal, so an integer target rounds it down.
        let operands = [value, 0.0]
            .map(|number| Expression { node: Node::Number(Number::Float(number)), span });
        let item = Expression {
            node: Node::Binary(crate::formula::Operator::Add, Box::new(operands)),
            span,
        };
        self.set(&target, &Values { items: vec![item], bracketed: false, span })
    }

    /// The `show` lines. Without any, a Slang test's outputs come first, then all that is written.
    pub(super) fn shows(&self, statements: &[Statement], outputs: &[String]) -> Result<Vec<Show>> {
        let mut lines = Vec::new();
        walk(statements, &mut |statement| {
            if let Command::Show { target, view, width } = &statement.command {
                lines.push(
                    self.show(target, view.as_ref(), width.as_ref())
                        .map(|show| Show { span: Some(statement.span), ..show }),
                );
            }
        });
        if !lines.is_empty() {
            return lines.into_iter().collect();
        }
        let mut shown: Vec<MemoryId> =
            outputs.iter().filter_map(|name| self.by_name.get(name).copied()).collect();
        let written: Vec<_> = (0..self.memories.len())
            .filter(|id| self.memories[*id].writable && !shown.contains(id))
            .collect();
        shown.extend(written);
        if shown.is_empty() {
            shown.extend(0..self.memories.len());
        }
        Ok(shown
            .into_iter()
            .map(|memory| Show { memory, view: self.default_view(memory), field: None, span: None })
            .collect())
    }

    fn default_view(&self, memory: MemoryId) -> View {
        if matches!(self.memories[memory].layout, Layout::Texture(_)) {
            View::Image
        } else {
            View::Table
        }
    }

    fn show(&self, target: &Path, view: Option<&Name>, width: Option<&Expression>) -> Result<Show> {
        let selection = self.select(target)?;
        if selection.axes.iter().any(|axis| axis.indexed) {
            return Err(error("`show` takes a name and fields, but no indices", target.span));
        }
        let (memory, default) = (selection.memory, self.default_view(selection.memory));
        let view = match view.map(|view| (view.text.as_str(), view.span)) {
            None => default,
            Some(("table" | "grid" | "image", _)) if default == View::Image => View::Image,
            Some(("plot", span)) if default == View::Image => {
                return Err(error("a texture is shown as an image", span));
            }
            Some(("table", _)) => View::Table,
            Some(("plot", _)) => View::Plot,
            Some(("grid" | "image", _)) => View::Grid {
                width: match (width, &self.elements_of(memory).axes[..]) {
                    (Some(width), _) => {
                        self.count(width, "a grid's width", 1..=limits::TEXTURE_SIDE)?
                    }
                    (None, [_, .., innermost]) => innermost.length as u32,
                    (None, axes) => {
                        axes.first().map_or(1, |only| only.length.isqrt().max(1) as u32)
                    }
                },
            },
            Some((other, span)) => {
                return Err(error(
                    format!("expected `table`, `plot`, `grid` or `image`, but found `{other}`"),
                    span,
                ));
            }
        };
        Ok(Show { memory, view, field: self.field(&selection), span: None })
    }

    /// The columns that a path with fields picks.
    fn field(&self, selection: &Selection) -> Option<Field> {
        if !selection.path.contains('.') {
            return None;
        }
        let sections = self.memories[selection.memory].sections(None);
        sections.iter().enumerate().find_map(|(index, section)| {
            let is_picked = |leaf: &shaderlens_model::values::Leaf| {
                let path = format!("{}{}", section.path, leaf.path);
                path.strip_prefix(&selection.path)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            let columns = section.columns.iter().position(is_picked)?
                ..section.columns.iter().rposition(is_picked)? + 1;
            Some(Field { section: index, columns })
        })
    }
}

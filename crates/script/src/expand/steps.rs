//! Carries out the statements that make steps.

use super::Planner;
use super::names::Context;
use crate::expectation::{ExpectLine, Test};
use crate::formula::{Formula, Number};
use crate::selection::Selection;
use crate::syntax::{Command, Expect, Expression, Node, Path, Statement, Values};
use crate::{Assignment, Expectation, Result, Step, error, limits};
use shaderlens_model::results::Layout;
use shaderlens_model::{Scalar, Span};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct Spent {
    steps: usize,
    bytes: usize,
    operations: u64,
}

impl Planner {
    pub(super) fn carry_out(
        &mut self,
        statements: &[Statement],
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        for statement in statements {
            self.count_step(statement.span)?;
            match &statement.command {
                Command::Let { name, value } => {
                    self.variables.insert(name.text.clone(), self.number(value)?);
                }
                Command::Set { target, values } => steps.extend(self.set(target, values)?),
                Command::Run(run) => {
                    steps.push(Step::Dispatch(self.dispatch(run, statement.span)?))
                }
                Command::Swap(first, second) => steps.push(self.swap(first, second)?),
                Command::Expect(expect) => {
                    steps.push(Step::Expect(self.expect(expect, statement.span)?))
                }
                Command::For { name, from, to, body } => {
                    let (turns, outer) =
                        (self.whole(from)?..self.whole(to)?, self.variables.remove(&name.text));
                    for turn in turns {
                        self.count_step(statement.span)?;
                        self.variables.insert(name.text.clone(), Number::Integer(turn));
                        self.carry_out(body, steps)?;
                    }
                    self.variables.remove(&name.text);
                    self.variables.extend(outer.map(|outer| (name.text.clone(), outer)));
                }
                Command::Declare(_)
                | Command::Sampler { .. }
                | Command::Slider { .. }
                | Command::Show { .. }
                | Command::Frame(_) => {}
            }
        }
        Ok(())
    }

    fn count_step(&mut self, span: Span) -> Result<()> {
        self.spent.steps += 1;
        self.spent.bytes += span.range().len();
        let limit = if self.spent.steps > limits::STEPS {
            format!("{} steps", limits::STEPS)
        } else if self.spent.bytes > limits::UNROLLED_BYTES {
            format!("{} MiB of lines", limits::UNROLLED_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(error(
            format!("with its loops unrolled, the script is past the limit of {limit}"),
            span,
        ))
    }

    /// Setting an override makes no step: it changes the dispatches that follow.
    pub(super) fn set(&mut self, target: &Path, values: &Values) -> Result<Option<Step>> {
        if let Some(index) = self.override_named(&target.text) {
            let [value] = &values.items[..] else {
                return Err(error("an override takes one value", values.span));
            };
            let scalar = self.reflection.overrides[index].scalar;
            check_literal(value, scalar, false)?;
            let number = Number::from(self.number(value)?.stored_as(scalar));
            Arc::make_mut(&mut self.overrides)[index] = Some(number.float());
            self.known.insert(target.text.clone(), number);
            return Ok(None);
        }
        if self.variables.contains_key(&target.text) && !self.names_a_memory(target) {
            return Err(error(
                format!("`{}` is the script's own name; change it with `let`", target.text),
                target.span,
            ));
        }
        let assignment = self.assignment(self.select(target)?.finished(), values, Context::Fill)?;
        let one = assignment.values[0].constant().filter(|_| assignment.target.scalars() == 1);
        match one.zip(assignment.target.scalar(0)) {
            Some((number, scalar)) if scalar.is_integer() => {
                self.known.insert(target.text.clone(), number.stored_as(scalar).into())
            }
            Some((number, _)) => self.known.insert(target.text.clone(), number),
            None => self.known.remove(&target.text),
        };
        Ok(Some(Step::Set(assignment)))
    }

    pub(super) fn assignment(
        &mut self,
        target: Selection,
        values: &Values,
        context: Context,
    ) -> Result<Assignment> {
        let (width, scalars) = (target.width(), target.scalars());
        let untyped =
            matches!(self.memories[target.memory].layout, Layout::Buffer { untyped: true, .. });
        let mut formulas = Vec::new();
        let mut literal_types = Vec::new();
        target.each(1, &mut |_, slot| {
            literal_types.extend((literal_types.len() < values.items.len()).then_some(slot.scalar))
        });
        for item in &values.items {
            if matches!(&item.node, Node::Path(path) if path.text == "mouse") {
                let [x, y] = self.inputs.mouse;
                let down = f64::from(u8::from(self.inputs.mouse_down));
                let count = if values.items.len() == 1 { width.clamp(2, 4) } else { 2 };
                formulas.extend(
                    [x, y, down, 0.0][..count]
                        .iter()
                        .map(|&part| Formula::Constant(Number::Float(part))),
                );
                continue;
            }
            if let Some(&scalar) = literal_types
                .get(formulas.len() % width.max(1))
                .filter(|_| context == Context::Fill)
            {
                check_literal(item, scalar, untyped)?;
            }
            formulas.push(self.formula(item, context)?);
        }
        if formulas.len() > scalars {
            return Err(error(
                format!("there are {} values here, but room for only {scalars}", formulas.len()),
                values.span,
            ));
        }
        let repeats =
            formulas.len() == width && width > 1 || formulas.len() == 1 && !values.bracketed;
        let (mut nodes, mut summed) = (0, 0);
        for formula in &mut formulas {
            formula.visit(&mut |node| {
                nodes += 1;
                summed +=
                    if let Formula::Sum(selection) = node { selection.scalars() as u64 } else { 0 };
            });
        }
        let assignment = Assignment { target, values: formulas, repeats };
        self.spent.operations +=
            summed + width as u64 + nodes * (assignment.scalars() / assignment.values.len()) as u64;
        if self.spent.operations > limits::OPERATIONS {
            let message = format!(
                "the script's fills and checks are past the limit of {} operations",
                limits::OPERATIONS
            );
            return Err(error(message, values.span));
        }
        Ok(assignment)
    }

    fn expect(&mut self, expect: &Expect, span: Span) -> Result<Expectation> {
        let mut sides = self.assignment(
            self.select(&expect.target)?.finished(),
            &expect.values,
            Context::Expect,
        )?;
        let mut memories = vec![sides.memory()];
        for formula in &mut sides.values {
            formula.visit(&mut |node| {
                if let Formula::Load(selection, _) | Formula::Sum(selection) = node {
                    memories.push(selection.memory);
                }
            });
        }
        memories.sort_unstable();
        memories.dedup();
        let tolerance = match &expect.tolerance {
            Some((amount, unit)) => Some((self.number(amount)?.float(), *unit)),
            None => None,
        };
        let line = ExpectLine {
            text: expect.text.clone(),
            span,
            sides,
            relation: expect.relation,
            tolerance,
        };
        Ok(Expectation { memories, test: Test::Line(line) })
    }

    fn swap(&self, first: &Path, second: &Path) -> Result<Step> {
        let ids = (self.memory(first)?, self.memory(second)?);
        let (a, b) = (&self.memories[ids.0], &self.memories[ids.1]);
        let alike = match (&a.layout, &b.layout) {
            (Layout::Buffer { .. }, Layout::Buffer { .. }) => a.size == b.size,
            (a, b) => a == b,
        };
        if !alike {
            let message = format!(
                "`{}` and `{}` cannot be swapped, as they differ in size or format",
                a.name, b.name
            );
            return Err(error(message, first.span.to(second.span)));
        }
        Ok(Step::Swap(ids.0, ids.1))
    }
}

/// A computed value is rounded down and wrapped, but a literal that needs that is a slip.
/// The words of an untyped buffer have no sign.
fn check_literal(item: &Expression, scalar: Scalar, untyped: bool) -> Result<()> {
    let (Node::Number(number) | Node::Bits(number)) = item.node else { return Ok(()) };
    if !scalar.is_integer() {
        return Ok(());
    }
    let bits = 8 * scalar.size();
    let Some(whole) =
        number.whole().filter(|whole| (-(1 << (bits - 1))..1 << bits).contains(whole))
    else {
        return Err(error(format!("{number} does not fit in a {bits}-bit integer"), item.span));
    };
    let stored = number.stored_as(scalar);
    if untyped || matches!(item.node, Node::Bits(_)) || stored.to_integer() == Some(whole) {
        return Ok(());
    }
    let kind = if scalar.is_signed_integer() { "a signed" } else { "an unsigned" };
    let message = format!(
        "{number} does not fit in {kind} {bits}-bit integer; for the same bits, write {}",
        stored.hex()
    );
    Err(error(message, item.span))
}

//! Resolves names: to numbers, to formulas, and to parts of memories.

use super::Planner;
use crate::formula::{Formula, Function, Number, Position};
use crate::selection::{Element, Selection};
use crate::syntax::{Accessor, Expression, Name, Node, Path};
use crate::{FUNCTIONS, Part, Result, VARIABLES, error, unknown};
use shaderlens_model::reflection::{Buffer, Resource, ResourceKind};
use shaderlens_model::results::{Layout, Memory, MemoryId};
use shaderlens_model::types::Shape;
use shaderlens_model::{Span, Type};
use std::ops::RangeInclusive;

/// What an expression may mention, beyond the script's numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Constant,
    /// The position in the memory.
    Fill,
    /// That, and the contents of memories.
    Expect,
}

impl Planner {
    pub(super) fn number(&self, expression: &Expression) -> Result<Number> {
        Ok(self.formula(expression, Context::Constant)?.evaluate(&Position::default(), &|_| &[]))
    }

    pub(super) fn whole(&self, expression: &Expression) -> Result<i128> {
        let number = self.number(expression)?;
        number.whole().ok_or_else(|| {
            error(format!("{number} is not a whole number; use `ceil` or `floor`"), expression.span)
        })
    }

    pub(super) fn count(
        &self,
        expression: &Expression,
        what: &str,
        range: RangeInclusive<u32>,
    ) -> Result<u32> {
        let whole = self.whole(expression)?;
        u32::try_from(whole).ok().filter(|count| range.contains(count)).ok_or_else(|| {
            let message = match whole < i128::from(*range.start()) {
                true => format!("{what} must be at least {}, but this is {whole}", range.start()),
                false => format!("{whole} is past the limit of {} for {what}", range.end()),
            };
            error(message, expression.span)
        })
    }

    pub(super) fn formula(&self, expression: &Expression, context: Context) -> Result<Formula> {
        let part = |operand| self.formula(operand, context);
        let formula = match &expression.node {
            Node::Number(number) | Node::Bits(number) => Formula::Constant(*number),
            Node::Path(path) => self.named(path, context)?,
            Node::Call(name, arguments) => self.call(name, arguments, context)?,
            Node::Binary(operator, sides) => {
                Formula::Binary(*operator, Box::new([part(&sides[0])?, part(&sides[1])?]))
            }
            Node::Conditional(parts) => Formula::Conditional(Box::new([
                part(&parts[0])?,
                part(&parts[1])?,
                part(&parts[2])?,
            ])),
        };
        Ok(formula.folded())
    }

    fn named(&self, path: &Path, context: Context) -> Result<Formula> {
        let name = path.text.as_str();
        if let Some(number) = self.variables.get(name) {
            return Ok(Formula::Constant(*number));
        }
        let index = Position::NAMES.iter().position(|&index| index == name);
        if let Some(which) = index.filter(|_| context != Context::Constant) {
            return Ok(Formula::Index(which));
        }
        let built_in = self.built_in(name);
        if context == Context::Expect && built_in.is_none() && self.root(path).is_some() {
            return self.load(path);
        }
        if let Some(number) = built_in.or_else(|| self.setting(name)) {
            return Ok(Formula::Constant(number));
        }
        let message = if index.is_some() {
            format!("`{name}` has a value only in a fill, `set` or `expect`")
        } else if self.root(path).is_some() {
            format!("no earlier `set` gives `{name}` one value, and only `expect` can read memory")
        } else {
            let known = self.variables.keys().chain(self.known.keys()).map(String::as_str);
            let candidates = known.chain(VARIABLES.iter().map(|variable| variable.name));
            return Err(unknown(format!("`{name}` has no value"), name, candidates, path.span));
        };
        Err(error(message, path.span))
    }

    fn built_in(&self, name: &str) -> Option<Number> {
        Some(match name {
            "true" => Number::Integer(1),
            "false" | "mip" => Number::Integer(0),
            "pi" => Number::Float(std::f64::consts::PI),
            "inf" => Number::Float(f64::INFINITY),
            "nan" | "NaN" => Number::Float(f64::NAN),
            "time" => Number::Float(self.inputs.time),
            "frame" => Number::Integer(self.inputs.frame.into()),
            "mouse.x" => Number::Float(self.inputs.mouse[0]),
            "mouse.y" => Number::Float(self.inputs.mouse[1]),
            "mouse.down" => Number::Integer(self.inputs.mouse_down.into()),
            _ => return None,
        })
    }

    /// What `set` last gave to `name` or to the only field so named, or an override's default.
    fn setting(&self, name: &str) -> Option<Number> {
        let is_field =
            |path: &str| path.strip_suffix(name).is_some_and(|owner| owner.ends_with('.'));
        let mut fields = self.known.iter().filter(|(path, _)| is_field(path));
        let field = || fields.next().filter(|_| fields.next().is_none()).map(|(_, number)| *number);
        let default =
            || self.reflection.overrides[self.override_named(name)?].default.map(Number::Float);
        let longest = || {
            self.longest_buffer()
                .filter(|_| name == "n")
                .map(|length| Number::Integer(length as i128))
        };
        self.known.get(name).copied().or_else(default).or_else(field).or_else(longest)
    }

    pub(super) fn override_named(&self, name: &str) -> Option<usize> {
        self.reflection.overrides.iter().position(|known| known.name == name)
    }

    pub(super) fn longest_buffer(&self) -> Option<usize> {
        let buffers = (0..self.memories.len())
            .filter(|&id| matches!(self.memories[id].layout, Layout::Buffer { .. }));
        buffers
            .map(|id| self.elements_of(id))
            .filter(|elements| !elements.axes.is_empty())
            .map(|elements| elements.axes[0].length)
            .max()
    }

    /// What a declaration's length counts and its fill covers: the array sized at run time, where
    /// the buffer has one.
    pub(super) fn elements_of(&self, memory: MemoryId) -> Selection {
        self.elements_seen_as(self.templates[memory], memory)
    }

    fn elements_seen_as(&self, resource: usize, memory: MemoryId) -> Selection {
        let mut selection = Selection::whole(memory, &self.seen_as(resource, memory));
        if super::layout::has_runtime_array(&self.reflection.resources[resource]) {
            while let Some(Shape::Struct(members)) = selection.shape()
                && let Some(last) = members.last()
            {
                selection.enter(&last.name.clone());
            }
        }
        selection.finished()
    }

    fn call(&self, name: &Name, arguments: &[Expression], context: Context) -> Result<Formula> {
        if let Some(function) = Function::find(&name.text, arguments.len()) {
            let arguments = arguments.iter().map(|argument| self.formula(argument, context));
            return Ok(Formula::Call(function, arguments.collect::<Result<_>>()?));
        }
        let Some(entry) = FUNCTIONS.iter().find(|entry| entry.name == name.text) else {
            let names = FUNCTIONS.iter().map(|entry| entry.name);
            return Err(unknown(
                format!("`{}` is not a function", name.text),
                &name.text,
                names,
                name.span,
            ));
        };
        let misuse = || error(format!("expected `{}`", entry.usage), name.span);
        let [Expression { node: Node::Path(path), .. }] = arguments else { return Err(misuse()) };
        let selection = match self.by_name.get(&path.text) {
            Some(&memory) => {
                let resource = self.views.get(&path.text).unwrap_or(&self.templates[memory]);
                self.elements_seen_as(*resource, memory)
            }
            None => self.select(path)?.finished(),
        };
        let size = match (entry.name, &self.memories[selection.memory].layout) {
            ("sum", _) if context == Context::Expect => {
                return Ok(Formula::Sum(Box::new(selection)));
            }
            ("sum", _) => return Err(error("only `expect` can read memory", name.span)),
            ("len", Layout::Buffer { .. }) => selection
                .axes
                .iter()
                .find(|axis| !axis.indexed)
                .map_or(selection.elements(), |axis| axis.length),
            ("len", _) => selection.elements(),
            ("width", Layout::Texture(texture)) => texture.width as usize,
            ("height", Layout::Texture(texture)) => texture.height as usize,
            _ => return Err(misuse()),
        };
        Ok(Formula::Constant(Number::Integer(size as i128)))
    }

    /// The memory that a path starts with, and the accessors that are left.
    fn root<'a>(&self, path: &'a Path) -> Option<(Selection, &'a [Accessor])> {
        // A resource's own name may hold fields and indices.
        let (mut name, mut found) = (path.root.clone(), None);
        for taken in 0..=path.accessors.len() {
            found = self.by_name.get_key_value(&name).map(|named| (named, taken)).or(found);
            match path.accessors.get(taken) {
                Some(Accessor::Field(field)) => name = format!("{name}.{}", field.text),
                Some(Accessor::Index(index)) => match self.whole(index) {
                    Ok(index) => name = format!("{name}[{index}]"),
                    Err(_) => break,
                },
                _ => break,
            }
        }
        match found {
            Some(((name, &memory), taken)) => Some((
                Selection::whole(memory, &self.seen_by(name, memory)),
                &path.accessors[taken..],
            )),
            None => Some((self.member_of_a_block(&path.root)?, &path.accessors)),
        }
    }

    /// Members of a `cbuffer` or of a block without a variable are known by their own names.
    fn member_of_a_block(&self, name: &str) -> Option<Selection> {
        let has_it = |resource: &Resource| {
            matches!(&resource.kind, ResourceKind::Buffer(Buffer { ty: Type { shape: Shape::Struct(members), .. }, .. })
                if members.iter().any(|member| member.name == name))
        };
        let blocks = self.reflection.resources.iter().zip(&*self.bindings).enumerate();
        let mut owners =
            blocks.filter(|(_, (it, _))| has_it(it)).filter_map(|(index, (_, bound))| {
                let id = *bound.memories.first()?;
                let mut selection = Selection::whole(id, &self.seen_as(index, id));
                selection.enter(name).then_some(selection)
            });
        owners.next().filter(|_| owners.next().is_none())
    }

    pub(crate) fn locate(&self, name: &str) -> Option<Part> {
        if let Some(&memory) = self.by_name.get(name) {
            return Some(Part { memory, offset: 0, described: self.seen_by(name, memory) });
        }
        let member = self.member_of_a_block(name)?;
        let (memory, offset, block) = (member.memory, member.offset, &self.memories[member.memory]);
        let Element::Typed(ty) = member.element.clone() else { return None };
        let takes_the_rest = self
            .block_holding(name)
            .is_some_and(|index| self.bindings[index].memories.first() == Some(&memory));
        let end = if takes_the_rest { block.size } else { member.finished().bytes().end };
        let described = Memory {
            name: name.to_owned(),
            type_name: ty.name.clone(),
            layout: Layout::Buffer { ty, untyped: false },
            size: end.saturating_sub(offset),
            ..block.clone()
        };
        Some(Part { memory, offset, described })
    }

    pub(super) fn names_a_memory(&self, path: &Path) -> bool {
        self.root(path).is_some()
    }

    /// A whole memory.
    pub(super) fn memory(&self, path: &Path) -> Result<MemoryId> {
        let selection = self.select(path)?;
        match self.root(path) {
            Some((_, [])) => Ok(selection.memory),
            _ => Err(error(
                format!("`{}` is not a whole buffer, texture or tensor", path.text),
                path.span,
            )),
        }
    }

    pub(super) fn unknown_memory(
        &self,
        name: &str,
        span: impl Into<Option<Span>>,
    ) -> Box<shaderlens_model::Diagnostic> {
        let overrides = self.reflection.overrides.iter().map(|known| known.name.as_str());
        let candidates = self.by_name.keys().map(String::as_str).chain(overrides);
        unknown(
            format!("the shader and the script declare nothing named `{name}`"),
            name,
            candidates,
            span,
        )
    }

    pub(super) fn select(&self, path: &Path) -> Result<Selection> {
        self.follow(path, &mut |selection, axis, accessor| {
            let axis = &mut selection.axes[axis];
            let (from, to, span) = match accessor {
                Accessor::Range(from, to) => {
                    (self.whole(from)?, self.whole(to)?, from.span.to(to.span))
                }
                Accessor::Index(index) => {
                    self.whole(index).map(|from| (from, from.saturating_add(1), index.span))?
                }
                Accessor::Field(_) => return Ok(()),
            };
            if from < 0 || to <= from || to > axis.length as i128 {
                return Err(error(
                    format!("this must pick from the {} elements, 0..{0}", axis.length),
                    span,
                ));
            }
            axis.chosen = from as usize..to as usize;
            Ok(())
        })
    }

    /// One scalar, at indices that may vary.
    fn load(&self, path: &Path) -> Result<Formula> {
        let not_one = || {
            error(
                format!("`{}` is more than one number; give each index, as in `[i]`", path.text),
                path.span,
            )
        };
        let mut indices = Vec::new();
        let selection = self.follow(path, &mut |_, _, accessor| {
            let Accessor::Index(index) = accessor else { return Err(not_one()) };
            indices.push(self.formula(index, Context::Expect)?);
            Ok(())
        });
        let selection = selection?.finished();
        if selection.width() != 1
            || selection.axes[indices.len()..].iter().any(|axis| axis.length > 1)
        {
            return Err(not_one());
        }
        Ok(Formula::Load(Box::new(selection), indices))
    }

    /// Follows the fields of a path, and hands each index or range to `choose` with its axis.
    fn follow(
        &self,
        path: &Path,
        choose: &mut dyn FnMut(&mut Selection, usize, &Accessor) -> Result<()>,
    ) -> Result<Selection> {
        let (mut selection, accessors) =
            self.root(path).ok_or_else(|| self.unknown_memory(&path.root, path.span))?;
        for accessor in accessors {
            if let Accessor::Field(field) = accessor {
                enter_field(&mut selection, field)?;
                continue;
            }
            // The axes of a tensor or texture are there from the start. Those before a field are past.
            let open = selection.axes.len()
                - selection.path.len().saturating_sub(selection.path.trim_end_matches("[]").len())
                    / 2;
            let axis = (open..selection.axes.len())
                .find(|&axis| !selection.axes[axis].indexed)
                .unwrap_or(selection.axes.len());
            if axis == selection.axes.len() {
                while selection.unwrap() {}
                if !selection.open_axis() {
                    return Err(error(
                        format!("`{}` has more indices than its type", path.text),
                        path.span,
                    ));
                }
            }
            selection.axes[axis].indexed = true;
            choose(&mut selection, axis, accessor)?;
        }
        Ok(selection)
    }
}

/// A field of an array means that field of each element.
fn enter_field(selection: &mut Selection, field: &Name) -> Result<()> {
    selection.open_arrays();
    let members: Vec<String> = match selection.shape() {
        Some(Shape::Struct(members)) => members.iter().map(|member| member.name.clone()).collect(),
        _ => Vec::new(),
    };
    while !selection.enter(&field.text) {
        if !selection.unwrap() {
            let message = format!("there is no field `{}` here", field.text);
            return Err(unknown(
                message,
                &field.text,
                members.iter().map(String::as_str),
                field.span,
            ));
        }
        selection.open_arrays();
    }
    Ok(())
}

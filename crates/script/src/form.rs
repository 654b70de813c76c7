//! The page's form: reads its fields from the `//!` lines, and writes changes back to them.

use crate::syntax::{Command, Declaration, Expression, Kind, Statement, comments, parse, walk};
use crate::{Plan, PlanOptions, Step, plan};
use shaderlens_model::reflection::{BufferSpace, Dimension, Resource, ResourceKind};
use shaderlens_model::results::Layout;
use shaderlens_model::types::Shape;
use shaderlens_model::{Reflection, Span, Stage, Type};

/// A uniform with more fields than this is one field of the form.
const FIELDS_OF_A_UNIFORM: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    pub fields: Vec<FormField>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FormField {
    pub key: FieldKey,
    /// Such as `src length` or `params.dt`.
    pub label: String,
    /// The type, as the source spells it. Empty for workgroups.
    pub type_name: String,
    /// As the script has it. Empty when the script says nothing.
    pub value: String,
    /// What applies while `value` is empty.
    pub placeholder: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldKey {
    /// A buffer's length, a texture's size or a tensor's shape.
    Size(String),
    Fill(String),
    /// A uniform, one of its fields, or an override.
    Value(String),
    /// The workgroups of the script's `n`-th `run` line.
    Groups(usize),
}

/// Text to put in place of a span of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

/// The fields for a shader, with what its script says in each.
pub fn form(source: &str, reflection: &Reflection) -> Form {
    let script = Script::read(source, reflection);
    let plan = plan(source, reflection, &PlanOptions::default()).plan;
    let mut fields = Vec::new();
    let mut add = |key: FieldKey, label: String, type_name: &str, placeholder: String| {
        let value = script.span_of(&key).map_or("", |span| &source[span.range()]).to_owned();
        fields.push(FormField { key, label, type_name: type_name.to_owned(), value, placeholder });
    };
    let is_extra =
        |declaration: &&Declaration| reflection.resource_named(&declaration.name.text).is_none();
    let extras = script.declarations().map(|(_, declaration)| declaration).filter(is_extra);
    let own = reflection
        .resources
        .iter()
        .filter_map(|resource| Some((&resource.name, memory_kind(resource)?, Some(resource))));
    for (name, kind, resource) in
        own.chain(extras.map(|extra| (&extra.name.text, extra.kind, None)))
    {
        let type_name = resource.map_or("", |resource| &resource.type_name);
        let is_fixed = matches!(resource.map(|resource| &resource.kind), Some(ResourceKind::Buffer(buffer)) if buffer.ty.runtime_array().is_none());
        if !is_fixed {
            let word = ["length", "size", "shape"][kind as usize];
            add(
                FieldKey::Size(name.clone()),
                format!("{name} {word}"),
                type_name,
                planned_size(plan.as_ref(), reflection, name),
            );
        }
        add(FieldKey::Fill(name.clone()), format!("{name} fill"), type_name, "0".into());
    }
    for resource in &reflection.resources {
        if let (ResourceKind::Buffer(buffer), None) = (&resource.kind, memory_kind(resource)) {
            let mut values = Vec::new();
            uniform_fields(
                if resource.name.starts_with('$') { "" } else { &resource.name },
                &buffer.ty,
                &mut values,
            );
            for (path, ty) in values {
                add(FieldKey::Value(path.clone()), path, &ty.name, "0".into());
            }
        }
    }
    for declared in &reflection.overrides {
        let default = declared.default.map(|default| default.to_string()).unwrap_or_default();
        add(FieldKey::Value(declared.name.clone()), declared.name.clone(), "override", default);
    }
    let entries: Vec<&str> = script.runs().iter().map(|run| run.entry.text.as_str()).collect();
    for (index, entry) in entries.iter().enumerate() {
        add(FieldKey::Groups(index), format!("{entry} workgroups"), "", "1".into());
    }
    if let Some((entry, [x, y, z])) =
        default_dispatch(plan.as_ref(), reflection).filter(|_| entries.is_empty())
    {
        add(FieldKey::Groups(0), format!("{entry} workgroups"), "", format!("{x} {y} {z}"));
    }
    Form { fields }
}

/// The change to the source that gives a field this text. Empty text takes the setting out.
pub fn edit(source: &str, reflection: &Reflection, key: &FieldKey, text: &str) -> Option<TextEdit> {
    // A line break would end the comment, and a final backslash would continue it.
    let text =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\\'), " ");
    let (text, script) = (text.trim(), Script::read(source, reflection));
    if let Some(span) = script.span_of(key).filter(|_| !text.is_empty()) {
        return Some(TextEdit { span, text: text.to_owned() });
    }
    let spaced =
        |prefix: &str| if text.is_empty() { String::new() } else { format!("{prefix}{text}") };
    // Replaces a part of a line, with the space and sign before it.
    let replace_after = |end: u32, text: String| {
        let span = Span::new(end, script.span_of(key).map_or(end, |span| span.end));
        Some(TextEdit { span, text })
    };
    let line = match key {
        FieldKey::Size(name) | FieldKey::Fill(name) => {
            let is_size = matches!(key, FieldKey::Size(_));
            let addition = spaced(if is_size { " " } else { " = " });
            match script.declaration(name) {
                Some((_, declaration)) if is_size => {
                    return replace_after(declaration.name.span.end, addition);
                }
                Some((statement, declaration)) => {
                    let before = declaration.fill.as_ref().map(|fill| {
                        source[..fill.span.start as usize]
                            .trim_end()
                            .trim_end_matches('=')
                            .trim_end()
                    });
                    return replace_after(
                        before.map_or(statement.span.end, |before| before.len() as u32),
                        addition,
                    );
                }
                None => format!(
                    "{} {name}{addition}",
                    memory_kind(&reflection.resources[reflection.resource_named(name)?])?.word()
                ),
            }
        }
        FieldKey::Value(path) => match script.set(path) {
            Some((statement, _)) => {
                return Some(TextEdit {
                    span: whole_line(source, statement.span),
                    text: String::new(),
                });
            }
            None => format!("set {path} = {text}"),
        },
        FieldKey::Groups(index) => match script.runs().get(*index) {
            Some(run) => return replace_after(run.entry.span.end, spaced(" ")),
            None => format!(
                "run {} {text}",
                default_dispatch(
                    plan(source, reflection, &PlanOptions::default()).plan.as_ref(),
                    reflection
                )?
                .0
            ),
        },
    };
    (!text.is_empty()).then(|| script.insertion(source, key, &line))
}

/// `None` for uniforms and samplers, which have no size or fill in the form.
fn memory_kind(resource: &Resource) -> Option<Kind> {
    match &resource.kind {
        ResourceKind::Buffer(buffer) => {
            (buffer.space == BufferSpace::Storage).then_some(Kind::Buffer)
        }
        ResourceKind::Texture(_) | ResourceKind::StorageTexture(_) => Some(Kind::Texture),
        ResourceKind::Tensor(_) => Some(Kind::Tensor),
        ResourceKind::Sampler { .. } => None,
    }
}

fn uniform_fields<'a>(path: &str, ty: &'a Type, found: &mut Vec<(String, &'a Type)>) {
    match &ty.shape {
        Shape::Struct(members)
            if path.is_empty() || found.len() + members.len() <= FIELDS_OF_A_UNIFORM =>
        {
            let dot = if path.is_empty() { "" } else { "." };
            members.iter().for_each(|member| {
                uniform_fields(&format!("{path}{dot}{}", member.name), &member.ty, found)
            });
        }
        _ => found.push((path.to_owned(), ty)),
    }
}

fn planned_size(plan: Option<&Plan>, reflection: &Reflection, name: &str) -> String {
    let Some(memory) = plan.and_then(|plan| Some(&plan.memories[plan.locate(name)?.0])) else {
        return String::new();
    };
    let sizes = match (
        &memory.layout,
        reflection.resource_named(name).map(|index| &reflection.resources[index].kind),
    ) {
        (Layout::Tensor { shape, .. }, _) => shape.clone(),
        (Layout::Texture(texture), _) if texture.dimension == Dimension::D1 => vec![texture.width],
        (Layout::Texture(texture), _)
            if texture.layers == 1 || texture.dimension == Dimension::Cube =>
        {
            vec![texture.width, texture.height]
        }
        (Layout::Texture(texture), _) => texture.extent(0).into(),
        (_, Some(ResourceKind::Buffer(buffer))) => buffer
            .ty
            .runtime_array()
            .map(|(offset, stride)| (memory.size as u32 - offset) / stride.max(1))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}

fn default_dispatch<'a>(
    plan: Option<&Plan>,
    reflection: &'a Reflection,
) -> Option<(&'a str, [u32; 3])> {
    let planned = plan.into_iter().flat_map(|plan| &plan.setup).find_map(|step| match step {
        Step::Dispatch(dispatch) => {
            Some((reflection.entry_points[dispatch.entry].name.as_str(), dispatch.groups))
        }
        _ => None,
    });
    planned.or_else(|| {
        Some((
            &reflection.entry_points.iter().find(|entry| entry.stage == Stage::Compute)?.name,
            [1; 3],
        ))
    })
}

/// The line that holds `span`, with its line break but without a byte order mark.
fn whole_line(source: &str, span: Span) -> Span {
    let first = if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let start = source[..span.start as usize].rfind('\n').map_or(first, |at| at + 1);
    let end = source[span.end as usize..]
        .find('\n')
        .map_or(source.len(), |at| span.end as usize + at + 1);
    (start..end).into()
}

struct Script {
    statements: Vec<Statement>,
    /// The last `//!` line.
    last: Option<Span>,
}

impl Script {
    fn read(source: &str, reflection: &Reflection) -> Self {
        let comments = comments(source, reflection.language);
        let statements = parse(&comments, &mut Vec::new());
        let last = comments.iter().rfind(|comment| comment.alone && comment.text.starts_with('!'));
        Self {
            last: last.filter(|_| !statements.is_empty()).map(|comment| comment.span()),
            statements,
        }
    }

    fn declarations(&self) -> impl Iterator<Item = (&Statement, &Declaration)> {
        self.statements.iter().filter_map(|statement| match &statement.command {
            Command::Declare(declaration) => Some((statement, declaration)),
            _ => None,
        })
    }

    fn declaration(&self, name: &str) -> Option<(&Statement, &Declaration)> {
        self.declarations().find(|(_, declaration)| declaration.name.text == name)
    }

    /// The first `set` line for a path, or for its bare member, and the span of its values.
    fn set(&self, path: &str) -> Option<(&Statement, Span)> {
        let mut found = None;
        walk(&self.statements, &mut |statement| {
            if let Command::Set { target, values } = &statement.command
                && (target.text == path
                    || path.split_once('.').is_some_and(|(_, member)| member == target.text))
            {
                found.get_or_insert((statement, values.span));
            }
        });
        found
    }

    fn runs(&self) -> Vec<&crate::syntax::Run> {
        let mut runs = Vec::new();
        walk(&self.statements, &mut |statement| {
            runs.extend(if let Command::Run(run) = &statement.command { Some(run) } else { None })
        });
        runs
    }

    fn span_of(&self, key: &FieldKey) -> Option<Span> {
        let covering = |items: &[Expression]| Some(items.first()?.span.to(items.last()?.span));
        match key {
            FieldKey::Size(name) => covering(&self.declaration(name)?.1.sizes),
            FieldKey::Fill(name) => Some(self.declaration(name)?.1.fill.as_ref()?.span),
            FieldKey::Value(path) => Some(self.set(path)?.1),
            FieldKey::Groups(index) => covering(&self.runs().get(*index)?.groups),
        }
    }

    /// Puts a new line before the first that should follow it. A first line goes at the end of the
    /// source, where it moves no other line and cannot come before a title or `#version`.
    fn insertion(&self, source: &str, key: &FieldKey, line: &str) -> TextEdit {
        let follows = |statement: &&Statement| match statement.command {
            Command::Declare(_) | Command::Let { .. } | Command::Sampler { .. } => false,
            Command::Set { .. } => matches!(key, FieldKey::Size(_) | FieldKey::Fill(_)),
            _ => true,
        };
        let next =
            self.statements.iter().find(follows).map(|next| whole_line(source, next.span).start);
        let at = next
            .or(self.last.map(|last| whole_line(source, last).end))
            .unwrap_or(source.len() as u32);
        let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
        let before = source[..at as usize].trim_start_matches('\u{feff}');
        let lead = if before.is_empty() || before.ends_with('\n') { "" } else { newline };
        TextEdit { span: Span::new(at, at), text: format!("{lead}//! {line}{newline}") }
    }
}

//! The page's form: reads its fields from the `//!` lines, and writes changes back to them.

mod edit;
mod lines;

pub use edit::edit;

use crate::syntax::Kind;
use crate::{Plan, PlanOptions, Step, plan};
use lines::{Role, Script};
use shaderlens_model::reflection::{BufferSpace, Dimension, Resource, ResourceKind};
use shaderlens_model::results::{Layout, Memory, Summary};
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
    let mut extras: Vec<(&String, Kind, Option<&Resource>)> = Vec::new();
    for line in &script.lines {
        if let Role::Declare(kind) = line.role
            && reflection.resource_named(&line.name).is_none()
            && extras.iter().all(|(name, ..)| **name != line.name)
        {
            extras.push((&line.name, kind, None));
        }
    }
    let own = reflection
        .resources
        .iter()
        .filter_map(|resource| Some((&resource.name, memory_kind(resource)?, Some(resource))));
    for (name, kind, resource) in own.chain(extras) {
        let type_name = resource.map_or("", |resource| &resource.type_name);
        let is_fixed = matches!(resource.map(|resource| &resource.kind), Some(ResourceKind::Buffer(buffer)) if buffer.ty.runtime_array().is_none());
        if !is_fixed {
            let word = ["length", "size", "shape"][kind as usize];
            let part = plan.as_ref().and_then(|plan| plan.locate(name));
            add(
                FieldKey::Size(name.clone()),
                format!("{name} {word}"),
                type_name,
                part.map(|part| size_of(&part.described, reflection)).unwrap_or_default(),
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
    let entries: Vec<&str> = script.runs().map(|run| run.name.as_str()).collect();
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

impl Form {
    /// Takes the placeholders from a run of the same source, as only that knows its loaded files.
    pub fn follow_run(&mut self, summary: &Summary, reflection: &Reflection) {
        for field in self.fields.iter_mut().filter(|_| !summary.loaded.is_empty()) {
            match &field.key {
                FieldKey::Size(name) => {
                    if let Some(memory) = summary.memories.iter().find(|it| it.name == *name) {
                        field.placeholder = size_of(memory, reflection);
                    }
                }
                FieldKey::Groups(_) if summary.picture.is_some() => {
                    field.placeholder = "auto".into()
                }
                _ => {}
            }
        }
    }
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

fn size_of(memory: &Memory, reflection: &Reflection) -> String {
    let sizes = match (
        &memory.layout,
        reflection.resource_named(&memory.name).map(|index| &reflection.resources[index].kind),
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

//! What is done around each of naga's writers: a copy of the module, its validation and its bindings.

use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo};
use naga::{GlobalVariable, Module, Scalar};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{narrow, resolve_overrides, sentence, validate, validate_with, visit};
use shaderlens_ir::{Lowered, from_naga_span, to_naga_span};
use shaderlens_model::options::{Safety, Target, WriteOptions};
use shaderlens_model::output::OutputBinding;
use shaderlens_model::reflection::{Binding, Resource, ResourceKind};
use shaderlens_model::{Diagnostic, Severity, Span};
use std::cell::OnceCell;

/// Features of naga's WGSL that only some of its writers have.
const FEATURES: [(Capabilities, &str); 8] = [
    (Capabilities::RAY_QUERY, "ray queries"),
    (Capabilities::RAY_HIT_VERTEX_POSITION, "the vertex positions of a ray's hit"),
    (Capabilities::RAY_TRACING_PIPELINE, "ray tracing pipelines"),
    (Capabilities::RAY_TRACING_INVOCATION_REORDER, "hit objects"),
    (Capabilities::COOPERATIVE_MATRIX, "cooperative matrices"),
    (Capabilities::MESH_SHADER.union(Capabilities::MESH_SHADER_POINT_TOPOLOGY), "this mesh shader"),
    (Capabilities::SHADER_FLOAT32_ATOMIC, "atomics on floats"),
    (Capabilities::TEXTURE_EXTERNAL, "external textures"),
];

/// Of a name in the output. Those of generic types and functions hold their arguments.
const NAME_BYTES: usize = 64 << 10;
/// What the output would take if each operation named the longest name.
const OUTPUT_BYTES: usize = 256 << 20;

pub struct Translation<'a> {
    pub lowered: &'a Lowered,
    pub target: Target,
    pub options: &'a WriteOptions,
    pub module: Module,
    pub notes: Vec<Diagnostic>,
    /// The resources that use each binding, for themselves or for a counter or sampler.
    bound: OnceCell<FxHashMap<Option<Binding>, Vec<&'a Resource>>>,
}

impl<'a> Translation<'a> {
    pub fn new(
        lowered: &'a Lowered,
        target: Target,
        options: &'a WriteOptions,
    ) -> Result<Self, Diagnostic> {
        let module = narrow(&lowered.module, options.entry.as_deref())?;
        check_size(&module)?;
        Ok(Self { lowered, target, options, module, notes: Vec::new(), bound: OnceCell::new() })
    }

    pub fn note(&mut self, message: impl Into<String>, span: impl Into<Option<Span>>) {
        self.notes.push(Diagnostic::new(Severity::Note, message, span));
    }

    /// An error for something that the target, or naga's writer for it, does not have.
    pub fn lacks(&self, what: &str, span: naga::Span) -> Diagnostic {
        Diagnostic::error(
            format!("{what} cannot be translated to {}", self.target.title()),
            from_naga_span(span),
        )
    }

    pub fn writer_failed(&self, error: &dyn std::fmt::Display) -> Diagnostic {
        let reason = sentence(&error.to_string());
        Diagnostic::error(
            format!("this cannot be translated to {}: {reason}", self.target.title()),
            None,
        )
    }

    /// Gives overrides the values asked for, or else their defaults.
    pub fn resolve_overrides(&mut self) -> Result<(), Diagnostic> {
        let mut values = Vec::new();
        for (key, text) in &self.options.constants {
            let mut declared = self.lowered.reflection.overrides.iter();
            let found = declared
                .find(|it| it.name == *key || it.id.is_some_and(|id| key.parse() == Ok(id)));
            let flag = text.parse::<bool>().map(|it| u8::from(it).into());
            let (Some(found), Ok(value)) = (found, flag.or_else(|_| text.parse::<f64>())) else {
                let message = format!("there is no constant `{key}` that can be `{text}`");
                return Err(Diagnostic::error(message, None));
            };
            values.push((found.name.clone(), value));
        }
        for (_, constant, span) in self.module.overrides.iter_mut_span() {
            let Some(name) = constant.name.as_ref().filter(|_| constant.init.is_none()) else {
                continue;
            };
            if values.iter().all(|(given, _)| given != name) {
                let message = format!("the override `{name}` has no default, so it is 1 here");
                self.notes.push(Diagnostic::warning(message, from_naga_span(*span)));
                values.push((name.clone(), 1.0));
            }
        }
        resolve_overrides(&mut self.module, &values)
    }

    pub fn safety(&self) -> Safety {
        self.options.safety.for_language(self.lowered.reflection.language)
    }

    pub fn bounds_checks(&self) -> BoundsCheckPolicies {
        let policy = match self.safety().clamp_indices {
            true => BoundsCheckPolicy::Restrict,
            false => BoundsCheckPolicy::Unchecked,
        };
        BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            ..Default::default()
        }
    }

    /// Names the feature behind a validation error, if it is one that the writer would panic on.
    fn explain(&self, supported: Capabilities, error: Diagnostic) -> Diagnostic {
        if validate(&self.module).is_err() {
            return Diagnostic {
                message: format!("this could not be translated: {}", error.message),
                ..error
            };
        }
        let mut missing = FEATURES.iter().filter(|(feature, _)| !supported.contains(*feature));
        let found = missing.find_map(|&(feature, name)| {
            let error = validate_with(&self.module, Capabilities::all() - feature).err()?;
            Some(self.lacks(name, error.span.map_or(naga::Span::UNDEFINED, to_naga_span)))
        });
        found.unwrap_or(error)
    }

    /// Validates the module as it now is, for a writer that has these capabilities.
    pub fn validate(&self, supported: Capabilities) -> Result<ModuleInfo, Diagnostic> {
        let optional =
            FEATURES.iter().fold(Capabilities::empty(), |all, (feature, _)| all | *feature);
        validate_with(&self.module, !optional | supported)
            .map_err(|error| self.explain(supported, error))
    }

    fn by_binding(&self) -> FxHashMap<Option<Binding>, Vec<&'a Resource>> {
        let mut bound = FxHashMap::<_, Vec<_>>::default();
        for resource in &self.lowered.reflection.resources {
            let companion = match &resource.kind {
                ResourceKind::Buffer(buffer) => buffer.counter,
                ResourceKind::Texture(texture) => texture.sampler,
                _ => None,
            };
            for binding in [resource.binding, companion] {
                bound.entry(binding).or_default().push(resource);
            }
        }
        bound
    }

    /// A row of the binding table.
    pub fn binding_row(
        &self,
        global: &GlobalVariable,
        name: &str,
        output_slot: String,
    ) -> OutputBinding {
        let binding = global.binding.map(|it| Binding { group: it.group, binding: it.binding });
        let users = self.bound.get_or_init(|| self.by_binding()).get(&binding);
        let users = users.map_or(&[][..], Vec::as_slice);
        let resources = users.iter().filter(|it| it.binding == binding);
        let resource = resources.min_by_key(|it| Some(&it.name) != global.name.as_ref());
        let companion = users.iter().find_map(|it| match &it.kind {
            ResourceKind::Buffer(buffer) if buffer.counter == binding => {
                Some(format!("the counter of `{}`", it.name))
            }
            ResourceKind::Texture(texture) if texture.sampler == binding => {
                Some(format!("the sampler of `{}`", it.name))
            }
            _ => None,
        });
        let type_name = resource.map(|it| it.type_name.clone()).or(companion);
        let source_slot = match binding {
            _ if type_name.is_none() => "none".into(),
            Some(Binding { group, binding }) => format!("group {group}, binding {binding}"),
            None => "immediate data".into(),
        };
        OutputBinding {
            name: name.into(),
            type_name: type_name.unwrap_or_default(),
            source_slot,
            output_slot,
        }
    }

    /// Where the module first has a scalar for which `wanted` holds.
    pub fn find_scalar(&self, wanted: fn(Scalar) -> bool) -> Option<naga::Span> {
        let module = &self.module;
        let mut holds: Vec<Option<Scalar>> = Vec::with_capacity(module.types.len());
        for (_, ty) in module.types.iter() {
            holds.push(match &ty.inner {
                naga::TypeInner::Struct { members, .. } => {
                    members.iter().find_map(|it| holds[it.ty.index()])
                }
                naga::TypeInner::Array { base, .. }
                | naga::TypeInner::BindingArray { base, .. }
                | naga::TypeInner::Pointer { base, .. } => holds[base.index()],
                naga::TypeInner::Atomic(scalar) => Some(*scalar).filter(|&it| wanted(it)),
                inner => inner.scalar().filter(|&it| wanted(it)),
            });
        }
        let in_expression = |expression: &naga::Expression| match *expression {
            naga::Expression::Literal(literal) => Some(literal.scalar()).filter(|&it| wanted(it)),
            naga::Expression::As { target, .. } => Some(target).filter(|&it| wanted(it)),
            naga::Expression::Bitcast { ty, .. } | naga::Expression::ZeroValue(ty) => {
                holds[ty.index()]
            }
            _ => None,
        };
        let mut found = Vec::new();
        let globals = &module.global_variables;
        found.extend(
            globals
                .iter()
                .filter_map(|(it, global)| Some((holds[global.ty.index()]?, globals.get_span(it)))),
        );
        for function in visit::functions(module) {
            let (locals, expressions) = (&function.local_variables, &function.expressions);
            found.extend(
                locals.iter().filter_map(|(it, local)| {
                    Some((holds[local.ty.index()]?, locals.get_span(it)))
                }),
            );
            found.extend(
                expressions.iter().filter_map(|(it, value)| {
                    Some((in_expression(value)?, expressions.get_span(it)))
                }),
            );
        }
        found.extend(
            module
                .types
                .iter()
                .filter_map(|(it, _)| Some((holds[it.index()]?, module.types.get_span(it)))),
        );
        let order = |span: naga::Span| span.to_range().map_or(usize::MAX, |range| range.start);
        found.into_iter().map(|(_, span)| span).min_by_key(|&span| order(span))
    }
}

/// Operations are limited as a shader is read, so only names can make its output huge.
fn check_size(module: &Module) -> Result<(), Diagnostic> {
    let (mut longest, mut place, mut operations) = (0, naga::Span::UNDEFINED, 0);
    let mut see = |name: Option<&String>, span| {
        if let Some(name) = name.filter(|name| name.len() > longest) {
            (longest, place) = (name.len(), span);
        }
    };
    let Module { types, constants, overrides, global_variables: globals, functions, .. } = module;
    for (handle, ty) in types.iter() {
        see(ty.name.as_ref(), types.get_span(handle));
        if let naga::TypeInner::Struct { members, .. } = &ty.inner {
            members.iter().for_each(|it| see(it.name.as_ref(), types.get_span(handle)));
        }
    }
    constants.iter().for_each(|(at, it)| see(it.name.as_ref(), constants.get_span(at)));
    overrides.iter().for_each(|(at, it)| see(it.name.as_ref(), overrides.get_span(at)));
    globals.iter().for_each(|(at, it)| see(it.name.as_ref(), globals.get_span(at)));
    functions.iter().for_each(|(at, it)| see(it.name.as_ref(), functions.get_span(at)));
    for function in visit::functions(module) {
        let naga::Function { local_variables: locals, expressions, .. } = function;
        locals.iter().for_each(|(at, it)| see(it.name.as_ref(), locals.get_span(at)));
        function
            .named_expressions
            .iter()
            .for_each(|(&at, it)| see(Some(it), expressions.get_span(at)));
        function.arguments.iter().for_each(|it| see(it.name.as_ref(), types.get_span(it.ty)));
        operations += expressions.len();
    }
    module.entry_points.iter().for_each(|it| see(Some(&it.name), naga::Span::UNDEFINED));
    let message = if longest > NAME_BYTES {
        format!("a name is longer than the limit of {NAME_BYTES} bytes")
    } else if longest.saturating_mul(operations) > OUTPUT_BYTES {
        format!(
            "a name of {longest} bytes could take the output past the limit of {} MiB",
            OUTPUT_BYTES >> 20
        )
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(message, from_naga_span(place)))
}

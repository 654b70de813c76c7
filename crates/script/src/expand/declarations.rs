//! Makes a memory for every resource and every declaration, and fills it.

use super::layout::{self, Defaults, Request};
use super::names::Context;
use super::{PlanOptions, Planner, files};
use crate::formula::Number;
use crate::selection::Selection;
use crate::syntax::{Command, Declaration, Expression, Node, Path, Statement, walk};
use crate::{
    AddressMode, Bound, CompareFunction, Contents, Fill, Input, Result, SamplerState, error,
    limits, unknown,
};
use shaderlens_model::reflection::{Resource, ResourceKind};
use shaderlens_model::results::{Layout, Memory, MemoryId};
use shaderlens_model::{Scalar, Span, TexelFormat, Type};

/// What is known while the memories are being made.
struct Sources<'a> {
    inputs: &'a [Input],
    /// Names that `swap` or a binding puts in each other's place.
    partners: Vec<(&'a str, &'a str)>,
    defaults: Defaults,
    declared: Vec<(MemoryId, &'a Declaration)>,
}

impl<'a> Sources<'a> {
    fn partners_of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.partners
            .iter()
            .filter_map(move |&(a, b)| if a == name { Some(b) } else { (b == name).then_some(a) })
    }
}

impl Planner {
    /// Returns each memory's fills. `written` is the script before `options` changed its dispatches.
    pub(super) fn declare(
        &mut self,
        written: &[Statement],
        statements: &[Statement],
        options: &PlanOptions,
    ) -> Result<Vec<Vec<Fill>>> {
        let mut partners = Vec::new();
        walk(written, &mut |statement| match &statement.command {
            Command::Swap(first, second) => {
                partners.push((first.text.as_str(), second.text.as_str()))
            }
            Command::Run(run) => partners
                .extend(run.rebindings.iter().map(|(a, b)| (a.text.as_str(), b.text.as_str()))),
            _ => {}
        });
        partners.sort_unstable();
        partners.dedup();
        let filtered =
            self.reflection.resources.iter().any(|resource| default_sampler(resource).is_some());
        let mut defaults =
            Defaults { length: 64, extent: [16; 2], filtered, follow_picture: false };
        self.picture = self.loaded_picture(&options.inputs, defaults);
        if let Some(extent @ [width, height]) = self.picture.as_ref().map(|picture| picture.size) {
            let length = u64::from(width) * u64::from(height);
            defaults = Defaults { length, extent, filtered, follow_picture: true };
        }
        let mut sources =
            Sources { inputs: &options.inputs, partners, defaults, declared: Vec::new() };

        // Sizes may depend on numbers from earlier lines. Errors in those lines are reported later.
        self.preview_sliders(statements, options);
        for input in
            options.inputs.iter().filter(|input| !matches!(input.contents, Contents::Raw(_)))
        {
            self.add_undeclared(&input.name, statements, &sources)?;
        }
        let mut scopes = Vec::new();
        for statement in statements {
            for name in measured_by(statement) {
                self.add_undeclared(name, statements, &sources)?;
            }
            match &statement.command {
                Command::Declare(declaration) => {
                    self.add_declared(declaration, &mut sources)?;
                    scopes.resize(
                        sources.declared.len(),
                        (self.variables.clone(), self.known.clone()),
                    );
                }
                Command::Let { name, value } => self
                    .variables
                    .extend(self.number(value).map(|number| (name.text.clone(), number))),
                Command::Set { target, values } if values.items.len() == 1 => {
                    self.known.extend(
                        self.number(&values.items[0]).map(|number| (target.text.clone(), number)),
                    );
                }
                _ => {}
            }
        }
        self.fit_defaults_to_dispatches(statements, &mut sources.defaults);
        self.bind_resources(statements, &sources)?;

        let mut fills = vec![Vec::new(); self.memories.len()];
        for (&(memory, declaration), scope) in sources.declared.iter().zip(scopes) {
            (self.variables, self.known) = scope;
            let is_replaced = |input: &Input| {
                self.locate(&input.name).is_some_and(|part| {
                    part.memory == memory && part.bytes().contains(&self.elements_of(memory).offset)
                })
            };
            // A list may be longer than the file that takes its place.
            let has_length =
                layout::has_runtime_array(&self.reflection.resources[self.templates[memory]]);
            let is_buffer = matches!(self.memories[memory].layout, Layout::Buffer { .. });
            if declaration.data.is_some()
                || is_buffer && !has_length
                || !options.inputs.iter().any(is_replaced)
            {
                fills[memory] = self.fills(memory, declaration)?;
            }
        }
        self.variables.clear();
        self.known.clear();
        Ok(fills)
    }

    /// The resource that `name` is, or is an element of.
    pub(super) fn resource_of(&self, name: &str) -> Option<usize> {
        let array = || self.reflection.resource_named(name.strip_suffix(']')?.rsplit_once('[')?.0);
        self.reflection
            .resource_named(name)
            .or_else(|| array().filter(|&index| self.reflection.resources[index].count.is_some()))
    }

    fn add_declared<'a>(
        &mut self,
        declaration: &'a Declaration,
        sources: &mut Sources<'a>,
    ) -> Result<()> {
        let Path { text: name, span, .. } = &declaration.name;
        let own = self.resource_of(name).or_else(|| self.block_holding(name));
        let borrowed = || {
            sources.partners_of(name).find_map(|partner| {
                self.resource_of(partner)
                    .or(self.by_name.get(partner).map(|&id| self.templates[id]))
            })
        };
        let reflection = self.reflection.clone();
        let index = own.or_else(borrowed).ok_or_else(|| {
            let names = reflection.resources.iter().map(|resource| resource.name.as_str());
            unknown(format!("`{name}` is not a variable of the shader, and no `run` or `swap` gives it a type"), name, names, *span)
        })?;
        let resource = &reflection.resources[index];
        if layout::kind(resource) != Some(declaration.kind) {
            let actual = layout::kind(resource).map_or("sampler", |kind| kind.word());
            return Err(error(
                format!("`{name}` is a {actual}, not a {}", declaration.kind.word()),
                *span,
            ));
        }
        let sizes = declaration.sizes.iter().map(|size| self.count(size, "a size", 1..=u32::MAX));
        let request = Request {
            sizes: sizes.collect::<Result<_>>()?,
            bytes: declaration.data.as_ref().map(|(_, size)| *size),
            listed: declaration
                .fill
                .as_ref()
                .filter(|fill| fill.bracketed || fill.items.len() > 1)
                .map(|fill| fill.items.len()),
            format: declaration.format,
            mips: declaration
                .mips
                .as_ref()
                .map(|mips| self.count(mips, "mip levels", 0..=32))
                .transpose()?,
        };
        let is_element = resource.count.is_some() && reflection.resource_named(name).is_none();
        let names = if own.is_some() && !is_element {
            element_names(resource, 1)
        } else {
            vec![name.clone()]
        };
        for name in names {
            if let Some(&memory) =
                self.by_name.get(&name).filter(|_| self.views.contains_key(&name))
            {
                let owner = &self.memories[memory].name;
                let message = format!(
                    "`{name}` shares the memory of `{owner}`, which is declared already; fill it with `set`"
                );
                return Err(error(message, *span));
            }
            if self.by_name.contains_key(&name) {
                return Err(error(format!("`{name}` is declared twice"), *span));
            }
            let memory = self.add_memory(name, index, request.clone(), sources, *span)?;
            sources.declared.push((memory, declaration));
        }
        Ok(())
    }

    /// Makes a resource's memory ahead of the others, so that their sizes can follow it, unless a
    /// line is going to.
    fn add_undeclared(
        &mut self,
        name: &str,
        statements: &[Statement],
        sources: &Sources,
    ) -> Result<()> {
        let index_of = |name: &str| self.resource_of(name).or_else(|| self.block_holding(name));
        let reflection = self.reflection.clone();
        let Some(index) = index_of(name) else { return Ok(()) };
        let resource = &reflection.resources[index];
        let declares_it = |statement: &Statement| matches!(&statement.command, Command::Declare(it) if index_of(&it.name.text).is_some_and(|it| it == index || reflection.share_memory(it, index)));
        if resource.count.is_some()
            || layout::kind(resource).is_none()
            || self.by_name.contains_key(&resource.name)
            || statements.iter().any(declares_it)
        {
            return Ok(());
        }
        let mut sources =
            Sources { partners: sources.partners.clone(), declared: Vec::new(), ..*sources };
        self.fit_defaults_to_dispatches(statements, &mut sources.defaults);
        let request = self.like_a_partner(&resource.name, resource, &sources);
        self.add_memory(resource.name.clone(), index, request, &sources, resource.span).map(drop)
    }

    /// The block without a variable whose last member is `name`.
    pub(super) fn block_holding(&self, name: &str) -> Option<usize> {
        self.reflection.resources.iter().position(|resource| match &resource.kind {
            ResourceKind::Buffer(buffer) => matches!(&buffer.ty.shape, shaderlens_model::types::Shape::Struct(members)
                if members.last().is_some_and(|last| last.name == name && (members.len() == 1 || last.ty.runtime_array().is_some()))),
            _ => false,
        })
    }

    fn add_memory(
        &mut self,
        name: String,
        index: usize,
        mut request: Request,
        sources: &Sources,
        span: Span,
    ) -> Result<MemoryId> {
        let resource = &self.reflection.resources[index];
        let is_own = name == resource.name
            || resource.count.is_some() && name == format!("{}[0]", resource.name);
        let aliases = [Some(&resource.name), resource.block_name.as_ref()]
            .into_iter()
            .flatten()
            .filter(|_| is_own);
        let names: Vec<String> = aliases.chain([&name]).cloned().collect();
        let is_sampled = matches!(resource.kind, ResourceKind::Texture(_));
        if request.format.is_none() && is_sampled {
            request.format =
                sources.partners_of(&name).find_map(|partner| self.storage_format(partner));
        }
        let is_for_this = |input: &&Input| {
            names.contains(&input.name)
                || is_own
                    && self.resource_of(&input.name).or_else(|| self.block_holding(&input.name))
                        == Some(index)
                    && resource.count.is_none()
        };
        let is_named = |input: &Input| {
            let named = self.resource_of(&input.name).or_else(|| self.block_holding(&input.name));
            named.is_some_and(|named| self.reflection.share_memory(named, index))
        };
        let is_open = request.sizes.is_empty()
            && (request.bytes, request.listed) == (None, None)
            && !sources.inputs.iter().any(is_named);
        if let Some(input) = sources.inputs.iter().rfind(is_for_this) {
            let is_member = !names.contains(&input.name);
            files::size(input, is_member, resource, sources.defaults, &mut request)?;
        }
        // What the script leaves open, or a file outranks, suits every block at the binding.
        for sharer in self.sharers(index).into_iter().filter(|_| is_own) {
            let is_for_sharer = |it: &&Input| {
                self.resource_of(&it.name).or_else(|| self.block_holding(&it.name)) == Some(sharer)
            };
            let (other, mut wish) = (&self.reflection.resources[sharer], Request::default());
            match sources.inputs.iter().rfind(is_for_sharer) {
                Some(input) => {
                    let is_member = self.resource_of(&input.name).is_none();
                    files::size(input, is_member, other, sources.defaults, &mut wish)?;
                }
                None if is_open => {}
                None => continue,
            }
            let size = |resource, request| {
                layout::layout(resource, request, sources.defaults).map(|it| it.1).ok()
            };
            let own = size(resource, &request).filter(|_| is_open || request.bytes.is_some());
            request.bytes = size(other, &wish).max(own);
        }
        let (layout, size) = layout::layout(resource, &request, sources.defaults)
            .map_err(|fault| error(format!("`{name}` {fault}"), span))?;
        let total = self
            .memories
            .iter()
            .fold(size, |total, memory| total.saturating_add(memory.size as u64));
        if size > limits::MEMORY_BYTES {
            let message = format!(
                "`{name}` needs {} MiB, which is past the limit of {} MiB",
                size.div_ceil(1 << 20),
                limits::MEMORY_BYTES >> 20
            );
            return Err(error(message, span));
        }
        if total > limits::TOTAL_BYTES || self.memories.len() >= limits::MEMORIES {
            let (mebibytes, count) = (limits::TOTAL_BYTES >> 20, limits::MEMORIES);
            return Err(error(
                format!(
                    "with `{name}`, the run is past the limit of {mebibytes} MiB in {count} buffers, textures and tensors"
                ),
                span,
            ));
        }
        let id = self.memories.len();
        let has_counter =
            matches!(&resource.kind, ResourceKind::Buffer(buffer) if buffer.counter.is_some());
        let memory = Memory {
            name,
            type_name: resource.type_name.clone(),
            layout,
            size: size as usize,
            writable: false,
            span: Some(span),
        };
        self.by_name.extend(names.into_iter().map(|name| (name, id)));
        self.templates.push(index);
        self.memories.push(memory.clone());
        self.share(id);
        if has_counter {
            let (name, layout) = (
                memory.name + ".counter",
                Layout::Buffer { ty: Type::scalar("uint", Scalar::U32), untyped: false },
            );
            self.by_name.insert(name.clone(), id + 1);
            self.templates.push(index);
            self.memories.push(Memory {
                name,
                type_name: "uint".into(),
                layout,
                size: 4,
                ..memory
            });
        }
        Ok(id)
    }

    fn storage_format(&self, name: &str) -> Option<TexelFormat> {
        match &self.reflection.resources[self.resource_of(name)?].kind {
            ResourceKind::StorageTexture(texture) => Some(texture.format),
            _ => None,
        }
    }

    /// What the script leaves out is as large as what it declares, or else as its dispatches.
    fn fit_defaults_to_dispatches(&self, statements: &[Statement], defaults: &mut Defaults) {
        walk(statements, &mut |statement| {
            if let Command::Run(run) = &statement.command
                && let Ok((entry, groups)) = self.extent(run)
            {
                let size = self.reflection.entry_points[entry].workgroup_size;
                let [x, y, z] = [0, 1, 2].map(|axis| groups[axis].saturating_mul(size[axis]));
                defaults.length = defaults
                    .length
                    .max((u64::from(x) * u64::from(y)).saturating_mul(z.into()).min(1 << 32));
                if !defaults.follow_picture {
                    defaults.extent =
                        [x.min(2048).max(defaults.extent[0]), y.min(2048).max(defaults.extent[1])];
                }
            }
        });
        defaults.length = defaults.length.max(self.longest_buffer().unwrap_or(0) as u64);
    }

    /// Gives every resource its own memories, making those that the script did not declare.
    fn bind_resources(&mut self, statements: &[Statement], sources: &Sources) -> Result<()> {
        let reflection = self.reflection.clone();
        let mut bindings = Vec::new();
        for (index, resource) in reflection.resources.iter().enumerate() {
            let mut bound = Bound { sampler: default_sampler(resource), ..Bound::default() };
            let index_in = |name: &str| {
                name.strip_prefix(&resource.name)?
                    .strip_prefix('[')?
                    .strip_suffix(']')?
                    .parse::<u32>()
                    .ok()
            };
            let named = self.by_name.keys().chain(sources.inputs.iter().map(|input| &input.name));
            let mentioned =
                named.filter(|_| resource.count == Some(0)).filter_map(|name| index_in(name)).max();
            let names = layout::kind(resource)
                .map(|_| element_names(resource, mentioned.unwrap_or(0).saturating_add(1)));
            for name in names.unwrap_or_default() {
                let memory = match self.by_name.get(&name) {
                    Some(&memory) => memory,
                    None => self.add_memory(
                        name.clone(),
                        index,
                        self.like_a_partner(&name, resource, sources),
                        sources,
                        resource.span,
                    )?,
                };
                bound.memories.push(memory);
                bound.counters.extend(matches!(&resource.kind, ResourceKind::Buffer(buffer) if buffer.counter.is_some()).then_some(memory + 1));
            }
            bindings.push(bound);
        }
        for statement in statements {
            if let &Command::Sampler { ref name, linear, address, compare } = &statement.command {
                let state =
                    self.resource_of(&name.text).and_then(|index| bindings[index].sampler.as_mut());
                let state = state.ok_or_else(|| {
                    error(format!("the shader has no sampler named `{}`", name.text), name.span)
                })?;
                if compare.is_some() && state.compare.is_none() {
                    return Err(error(
                        format!("`{}` is not a comparison sampler", name.text),
                        statement.span,
                    ));
                }
                *state = SamplerState { linear, address, compare: compare.or(state.compare) };
            }
        }
        self.bindings = bindings.into();
        Ok(())
    }

    /// An undeclared memory takes the size of one that it is swapped with.
    fn like_a_partner(&self, name: &str, resource: &Resource, sources: &Sources) -> Request {
        let partner = sources
            .partners_of(name)
            .find_map(|partner| self.by_name.get(partner))
            .map(|&id| &self.memories[id]);
        match partner.map(|memory| (&memory.layout, memory.size as u64)) {
            Some((Layout::Buffer { .. }, size)) if layout::has_runtime_array(resource) => {
                Request { bytes: Some(size), ..Request::default() }
            }
            Some((Layout::Texture(texture), _)) if texture.layers == 1 && texture.height > 1 => {
                Request { sizes: vec![texture.width, texture.height], ..Request::default() }
            }
            Some((Layout::Tensor { shape, .. }, _)) => {
                Request { sizes: shape.clone(), ..Request::default() }
            }
            _ => Request::default(),
        }
    }

    fn fills(&mut self, memory: MemoryId, declaration: &Declaration) -> Result<Vec<Fill>> {
        if let Some((bytes, _)) = &declaration.data {
            return Ok(vec![Fill::Bytes { offset: 0, bytes: bytes.clone() }]);
        }
        let Some(values) = &declaration.fill else { return Ok(Vec::new()) };
        let mut fills = vec![self.assignment(self.elements_of(memory), values, Context::Fill)?];
        if let Layout::Texture(texture) = self.memories[memory].layout
            && fills[0].repeats
        {
            for mip in 1..texture.mips {
                self.variables.insert("mip".into(), Number::Integer(mip.into()));
                fills.push(self.assignment(
                    Selection::mip(memory, &texture, mip),
                    values,
                    Context::Fill,
                )?);
            }
        }
        Ok(fills.into_iter().map(Fill::Values).collect())
    }
}

/// The names whose sizes a line needs before the memories have all been made.
fn measured_by(statement: &Statement) -> Vec<&str> {
    let (mut pending, functions): (Vec<&Expression>, &[&str]) = match &statement.command {
        Command::Declare(declaration) => {
            (declaration.sizes.iter().collect(), &["width", "height", "len"])
        }
        // A buffer's default length is not settled until every line has been read.
        Command::Let { value, .. } => (vec![value], &["width", "height"]),
        _ => return Vec::new(),
    };
    let mut names = Vec::new();
    while let Some(expression) = pending.pop() {
        match &expression.node {
            Node::Call(function, arguments) => match &arguments[..] {
                [Expression { node: Node::Path(path), .. }]
                    if functions.contains(&&*function.text) =>
                {
                    names.push(path.text.as_str())
                }
                _ => pending.extend(arguments),
            },
            Node::Binary(_, sides) => pending.extend(&sides[..]),
            Node::Conditional(parts) => pending.extend(&parts[..]),
            Node::Number(_) | Node::Bits(_) | Node::Path(_) => {}
        }
    }
    names
}

/// `unsized_length` is for an array whose length the source does not give.
pub(super) fn element_names(resource: &Resource, unsized_length: u32) -> Vec<String> {
    let Some(count) = resource.count else { return vec![resource.name.clone()] };
    // One past the limit is enough to be refused.
    let count = if count == 0 { unsized_length } else { count }.min(limits::MEMORIES as u32 + 1);
    (0..count).map(|index| format!("{}[{index}]", resource.name)).collect()
}

fn default_sampler(resource: &Resource) -> Option<SamplerState> {
    let compares = match &resource.kind {
        ResourceKind::Sampler { comparison } => *comparison,
        ResourceKind::Texture(texture) if texture.sampler.is_some() => {
            texture.sampled == shaderlens_model::reflection::Sampled::Depth
        }
        _ => return None,
    };
    Some(SamplerState {
        linear: true,
        address: AddressMode::Clamp,
        compare: compares.then_some(CompareFunction::LessEqual),
    })
}

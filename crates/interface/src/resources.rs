//! Finds a shader's resources, wherever in its uniform globals they are, and gathers loose uniforms
//! into buffers.

use crate::{Api, Layouts, buffer_for};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::{Access, AttributeArgument, Binding};
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_tree::{
    BufferKind, BufferType, Global, GlobalId, Layout, Major, Member, Program, Storage, Struct,
    Type, TypeId, Types,
};

const MAX_RESOURCES: usize = 4096;
/// The name in reflection of the buffer that gathers loose uniforms.
pub const LOOSE_UNIFORMS: &str = "$Globals";
/// And of one that gathers an entry point's `uniform` parameters, where they are kept apart.
pub const ENTRY_UNIFORMS: &str = "$Params";

/// A resource or an array of them.
#[derive(Debug)]
pub struct Found {
    /// Its declaration, named by its path. One that is part of a global has that global's binding
    /// and register.
    pub global: Global,
    /// Of one element.
    pub ty: TypeId,
    /// Of an array, through all its dimensions: 0 when the source gives none.
    pub count: Option<u32>,
    /// The global that it is or is in. `None` for a buffer that gathers loose uniforms.
    pub origin: Option<GlobalId>,
    /// It is all of its global.
    pub is_whole: bool,
    /// The `ParameterBlock` that it is or is inside, by its place in the list.
    pub block: Option<usize>,
    /// The entry point whose parameter it comes from, where each has its own.
    pub entry: Option<usize>,
    /// The resources inside a constant buffer.
    pub contents: Holding,
    /// A buffer that holds no data.
    pub is_empty: bool,
    /// A structured buffer has a counter. Whoever finds that one is used sets this.
    pub counts: bool,
    pub binding: Option<Binding>,
    /// Of the counter, or of a combined texture's sampler where that is bound apart.
    pub companion: Option<Binding>,
}

impl Found {
    pub fn buffer(&self, types: &Types) -> Option<BufferType> {
        if let Type::Buffer(buffer) = types[self.ty] { Some(buffer) } else { None }
    }

    pub fn is(&self, types: &Types, kind: BufferKind) -> bool {
        self.buffer(types).is_some_and(|buffer| buffer.kind == kind)
    }

    pub fn needs_binding(&self, types: &Types) -> bool {
        !self.is_empty && !self.is(types, BufferKind::PushConstant)
    }

    /// The set and the binding that its global asks for, by a register if in no other way.
    pub fn request(&self) -> (Option<u32>, Option<u32>) {
        match self.global.register.filter(|_| self.global.binding.binding.is_none()) {
            Some(register) => (register.space, register.slot.map(|(_, number)| number)),
            None => (self.global.binding.group, self.global.binding.binding),
        }
    }
}

/// The resources in a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Holding {
    #[default]
    Nothing,
    /// By its place in the list.
    Resource(usize),
    /// Each member or element.
    Parts(Vec<Holding>),
    /// An array of structs whose resources are arrays, with an element for each of its own.
    Each(Box<Holding>),
}

/// What has become of a uniform global.
#[derive(Clone, Debug)]
pub enum Site {
    Resource(usize),
    /// A member of a buffer in the list.
    Member(usize, u32),
    /// It stays a loose uniform.
    Loose(Holding),
}

#[derive(Debug, Default)]
pub struct Resources {
    pub list: Vec<Found>,
    /// With the entry point for which it holds, where each has its own.
    pub sites: Vec<(GlobalId, Option<usize>, Site)>,
}

/// `types` begins as a copy of the program's.
pub fn find(
    program: &Program,
    types: &mut Types,
    layouts: &mut Layouts,
    api: Api,
) -> Result<Resources, Diagnostic> {
    let mut finder = Finder {
        program,
        types,
        layouts,
        api,
        resources: Resources::default(),
        holders: Holders::default(),
    };
    let is_apart = api == Api::Direct3D || finder.is_slangc();
    let parameters = program.functions.iter().flat_map(|function| &function.parameters);
    let parameters: FxHashSet<_> = parameters.filter_map(|it| it.uniform).collect();
    let globals = (0..).map(GlobalId).zip(&program.globals).filter(|(id, global)| {
        global.storage == Storage::Uniform && !(is_apart && parameters.contains(id))
    });
    finder.scope(&globals.map(|(id, _)| id).collect::<Vec<_>>(), None)?;
    for (index, entry) in program.entry_points.iter().enumerate().filter(|_| is_apart) {
        let own = program[entry.function].parameters.iter().filter_map(|it| it.uniform);
        finder.scope(&own.collect::<Vec<_>>(), Some(index))?;
    }
    Ok(finder.resources)
}

/// What is left of a type without its array dimensions.
pub fn innermost(types: &Types, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = types[ty] {
        ty = element;
    }
    ty
}

/// Whether it is a resource, or an array of them.
pub fn is_bindable(types: &Types, ty: TypeId) -> bool {
    types.is_resource(innermost(types, ty))
}

/// Tells the types that hold resources, and remembers.
#[derive(Default)]
pub struct Holders(FxHashMap<TypeId, bool>);

impl Holders {
    pub fn holds(&mut self, types: &Types, ty: TypeId) -> bool {
        let ty = innermost(types, ty);
        if !matches!(types[ty], Type::Struct(_)) {
            return types.is_resource(ty);
        }
        if let Some(&known) = self.0.get(&ty) {
            return known;
        }
        let holds = types.members(ty).iter().any(|member| self.holds(types, member.ty));
        self.0.insert(ty, holds);
        holds
    }
}

struct Finder<'a> {
    program: &'a Program,
    types: &'a mut Types,
    layouts: &'a mut Layouts,
    api: Api,
    resources: Resources,
    holders: Holders,
}

/// What is being searched.
#[derive(Clone)]
struct Search {
    global: Global,
    origin: Option<GlobalId>,
    is_whole: bool,
    block: Option<usize>,
    entry: Option<usize>,
    /// How many elements the arrays of structs around it have.
    count: Option<u32>,
}

impl Finder<'_> {
    fn is_slangc(&self) -> bool {
        self.program.language == Language::Slang && matches!(self.api, Api::Direct3D | Api::Vulkan)
    }

    /// The globals, or the parameters of one entry point.
    fn scope(&mut self, ids: &[GlobalId], entry: Option<usize>) -> Result<(), Diagnostic> {
        let program = self.program;
        let stays_loose = self.api == Api::OpenGl && program.language == Language::Glsl;
        let mut loose: Vec<_> =
            ids.iter().copied().filter(|&id| !is_bindable(self.types, program[id].ty)).collect();
        loose.retain(|_| !stays_loose);
        // Each compiler has its own place for the buffer among the other resources.
        let before = match self.api {
            Api::Vulkan if program.language == Language::Hlsl => loose.first(),
            Api::Vulkan | Api::Direct3D => ids.first().filter(|_| !loose.is_empty()),
            Api::OpenGl | Api::WebGpu => None,
        };
        let (before, mut buffer, mut held) = (before.copied(), None, FxHashMap::default());
        // What has no register goes after all that has one.
        loose.sort_by_cached_key(|&id| program[id].offset.unwrap_or(u32::MAX));
        for &id in ids {
            if before == Some(id) {
                buffer = Some(self.gather(&loose, entry)?);
            }
            let (global, origin) = (program[id].clone(), Some(id));
            let search = Search { global, origin, is_whole: true, block: None, entry, count: None };
            match self.search(&search)? {
                Holding::Resource(index) => {
                    self.resources.sites.push((id, entry, Site::Resource(index)));
                }
                holding if stays_loose => {
                    self.resources.sites.push((id, entry, Site::Loose(holding)));
                }
                holding => drop(held.insert(id, holding)),
            }
        }
        if !loose.is_empty() {
            let buffer = buffer.map_or_else(|| self.gather(&loose, entry), Ok)?;
            let parts = loose.iter().map(|id| held.remove(id).unwrap_or_default());
            self.resources.list[buffer].contents = Holding::of_parts(parts.collect());
            let sites = (0..).zip(loose).map(|(at, id)| (id, entry, Site::Member(buffer, at)));
            self.resources.sites.extend(sites);
        }
        Ok(())
    }

    fn gather(&mut self, loose: &[GlobalId], entry: Option<usize>) -> Result<usize, Diagnostic> {
        let (mut members, mut attributes) = (Vec::new(), Vec::new());
        for global in loose.iter().map(|&id| &self.program[id]) {
            for mut attribute in global.attributes.iter().cloned() {
                attribute.arguments.insert(0, AttributeArgument::Text(global.name.clone()));
                attributes.push(attribute);
            }
            members.push(Member {
                offset: global.offset,
                pack_offset: global.offset,
                major: global.major,
                lengths: global.lengths.clone(),
                qualifiers: global.qualifiers,
                ..Member::new(&global.name, global.ty, global.span)
            });
        }
        let name = if entry.is_some() { ENTRY_UNIFORMS } else { LOOSE_UNIFORMS };
        let span = members.first().map_or(Span::default(), |member| member.span);
        let contents = self.types.structure(Struct { name: name[1..].into(), members, span });
        let (kind, layout, major) = match self.program.language {
            _ if entry.is_some() && self.api == Api::Vulkan => {
                (BufferKind::PushConstant, Layout::Std430, Major::Outer)
            }
            Language::Glsl | Language::Slang => {
                (BufferKind::Constant, Layout::Std140, Major::Outer)
            }
            _ => (BufferKind::Constant, Layout::Registers, Major::Inner),
        };
        let buffer = BufferType { kind, contents, access: Access::Read, layout, major };
        let ty = self.types.intern(Type::Buffer(buffer));
        let global = Global::new(name, ty, Storage::Uniform, span);
        let global = Global { attributes, anonymous: true, ..global };
        self.add(&Search { global, origin: None, is_whole: true, block: None, entry, count: None })
    }

    fn search(&mut self, search: &Search) -> Result<Holding, Diagnostic> {
        let Global { ty, span, ref name, .. } = search.global;
        if self.resources.list.len() > MAX_RESOURCES {
            let message = format!("a shader can have at most {MAX_RESOURCES} resources");
            return Err(Diagnostic::error(message, span));
        }
        if is_bindable(self.types, ty) {
            let index = self.add(search)?;
            self.search_buffer(index, search)?;
            return Ok(Holding::Resource(index));
        }
        if !self.holders.holds(self.types, ty) {
            return Ok(Holding::Nothing);
        }
        let (mut part, mut parts) = (Search { is_whole: false, ..search.clone() }, Vec::new());
        if let Type::Array(element, length) = self.types[ty] {
            let length = self.layouts.length(length).unwrap_or(0);
            part.global.ty = element;
            if self.is_slangc() {
                part.count = Some(length.saturating_mul(search.count.unwrap_or(1)));
                return Ok(Holding::Each(self.search(&part)?.into()));
            }
            for index in 0..length.min(MAX_RESOURCES as u32 + 2) {
                part.global.name = format!("{name}[{index}]");
                parts.push(self.search(&part)?);
            }
        }
        for member in self.types.members(ty).to_vec() {
            let global = &mut part.global;
            (global.name, global.ty) = (format!("{name}.{}", member.name), member.ty);
            (global.format, global.qualifiers) = (member.format, member.qualifiers);
            global.coherent = search.global.coherent || member.qualifiers.memory.coherent;
            global.lengths = member.lengths;
            parts.push(self.search(&part)?);
        }
        Ok(Holding::of_parts(parts))
    }

    fn add(&mut self, search: &Search) -> Result<usize, Diagnostic> {
        let (mut ty, mut count, mut block) = (search.global.ty, search.count, search.block);
        while let Type::Array(element, length) = self.types[ty] {
            let length = self.layouts.length(length).unwrap_or(0);
            (ty, count) = (element, Some(length.saturating_mul(count.unwrap_or(1))));
        }
        let (index, mut is_empty, mut counts) = (self.resources.list.len(), false, false);
        if let Type::Buffer(buffer) = self.types[ty] {
            let stated = search.global.major.filter(|_| search.is_whole);
            let buffer = buffer_for(self.api, self.program.language, buffer, stated);
            ty = self.types.intern(Type::Buffer(buffer));
            is_empty = self.layouts.of_buffer(self.types, buffer).is_empty();
            counts = matches!(buffer.kind, BufferKind::Append | BufferKind::Consume);
            block = if buffer.kind == BufferKind::ParameterBlock { Some(index) } else { block };
        }
        self.layouts.check(search.global.span)?;
        let mut global = search.global.clone();
        if !search.is_whole {
            (global.block_name, global.anonymous, global.init) = (None, false, None);
            (global.attributes, global.counter_binding) = (Vec::new(), None);
        }
        self.resources.list.push(Found {
            global,
            ty,
            count,
            origin: search.origin,
            is_whole: search.is_whole,
            block,
            entry: search.entry,
            contents: Holding::Nothing,
            is_empty,
            counts,
            binding: None,
            companion: None,
        });
        Ok(index)
    }

    fn search_buffer(&mut self, index: usize, search: &Search) -> Result<(), Diagnostic> {
        let found = &self.resources.list[index];
        let buffer = found.buffer(self.types);
        let Some(buffer) = buffer.filter(|it| self.holders.holds(self.types, it.contents)) else {
            return Ok(());
        };
        let is_constant = matches!(buffer.kind, BufferKind::Constant | BufferKind::ParameterBlock);
        if found.count.is_some() || !is_constant {
            let name = self.types.name(search.global.ty, self.program.language);
            let message = format!("'{name}' cannot hold resources");
            return Err(Diagnostic::error(message, search.global.span));
        }
        let mut inner = Search { is_whole: false, block: found.block, ..search.clone() };
        inner.global.ty = buffer.contents;
        self.resources.list[index].contents = self.search(&inner)?;
        Ok(())
    }
}

impl Holding {
    fn of_parts(parts: Vec<Self>) -> Self {
        match parts.iter().all(|part| *part == Self::Nothing) {
            true => Self::Nothing,
            false => Self::Parts(parts),
        }
    }
}

//! What enters and leaves a stage: variables are split up, and each part gets a built-in or a
//! location.

use crate::Layouts;
use crate::resources::innermost;
use naga::{BuiltIn, ConservativeDepth, Interpolation};
use rustc_hash::FxHashSet;
use shaderlens_model::{Diagnostic, Language, Scalar, Span, Stage};
use shaderlens_tree::semantics::{self, Meaning};
use shaderlens_tree::{Function, Io, Mode, Qualifiers, Type, TypeId, Types};

pub const MAX_LEAVES: usize = 1024;
const MAX_LOCATION: u32 = 4095;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

/// A variable that crosses a stage's boundary, or a part of one.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// Which variable it is part of, and where in that.
    pub variable: usize,
    pub steps: Vec<u32>,
    pub name: String,
    pub ty: TypeId,
    pub io: Io,
    pub qualifiers: Qualifiers,
    pub span: Span,
}

impl Leaf {
    /// A whole variable.
    pub fn new(name: &str, ty: TypeId, io: &Io, qualifiers: Qualifiers, span: Span) -> Self {
        let (name, io) = (name.into(), io.clone());
        Self { variable: 0, steps: Vec::new(), name, ty, io, qualifiers, span }
    }
}

/// What a function takes or gives as an entry point, each with the position of its parameter. The
/// result has none, and comes first.
pub fn signature(function: &Function, direction: Direction) -> Vec<(Option<usize>, Leaf)> {
    let Function { result, ref result_io, result_qualifiers, span, .. } = *function;
    let mut variables = Vec::new();
    if direction == Direction::Out && result != TypeId::VOID {
        variables.push((None, Leaf::new("output", result, result_io, result_qualifiers, span)));
    }
    let other = if direction == Direction::In { Mode::Out } else { Mode::In };
    for (index, parameter) in function.parameters.iter().enumerate() {
        if parameter.mode != other && parameter.uniform.is_none() {
            let local = &function[parameter.local];
            let leaf =
                Leaf::new(&local.name, local.ty, &parameter.io, local.qualifiers, local.span);
            variables.push((Some(index), leaf));
        }
    }
    variables
}

/// One side of one stage.
pub struct Side<'a> {
    pub types: &'a mut Types,
    pub layouts: &'a mut Layouts,
    pub language: Language,
    pub stage: Stage,
    pub direction: Direction,
    /// Matrices, and arrays of anything but structs, stay whole, as Vulkan has them.
    pub keeps_arrays: bool,
}

impl Side<'_> {
    /// Parts without a location get the lowest that are free, in the order of their declarations.
    pub fn leaves(&mut self, variables: Vec<Leaf>) -> Result<Vec<Leaf>, Diagnostic> {
        let mut leaves = Vec::new();
        for (variable, whole) in variables.into_iter().enumerate() {
            let span = whole.span;
            self.split(Leaf { variable, ..whole }, &mut leaves)?;
            self.layouts.check(span)?;
        }
        let mut taken = FxHashSet::default();
        for leaf in leaves.iter().filter(|leaf| leaf.io.builtin.is_none()) {
            let (count, source) = (self.locations(leaf.ty), leaf.io.blend_source.unwrap_or(0));
            let fault = match (leaf.io.location, leaf.io.component) {
                _ if self.stage == Stage::Compute => {
                    "a compute shader's parameter needs a semantic such as SV_DispatchThreadID"
                        .into()
                }
                (_, Some(1..)) => {
                    "variables that share a location by `component` are not supported".into()
                }
                (Some(location), _) if location > MAX_LOCATION => {
                    format!("a location can be at most {MAX_LOCATION}")
                }
                (Some(location), _) if !taken.insert((location, source)) => {
                    format!("location {location} is used twice")
                }
                (Some(location), _) => {
                    let rest = (location..location + count).filter(|_| self.keeps_arrays);
                    taken.extend(rest.map(|location| (location, source)));
                    continue;
                }
                (None, _) => continue,
            };
            return Err(Diagnostic::error(fault, leaf.span));
        }
        let mut next = 0;
        for leaf in &mut leaves {
            if leaf.io.builtin.is_none() && leaf.io.location.is_none() {
                let count = self.locations(leaf.ty);
                while (next..next + count).any(|location| taken.contains(&(location, 0))) {
                    next += 1;
                }
                leaf.io.location = Some(next);
                next += count;
            }
        }
        Ok(leaves)
    }

    fn locations(&mut self, ty: TypeId) -> u32 {
        let of_vector =
            |scalar: Scalar, length: u8| (scalar.size() * u32::from(length)).div_ceil(16);
        match self.types[ty] {
            Type::Vector(scalar, length) => of_vector(scalar, length),
            // slangc counts the columns.
            Type::Matrix { scalar, outer, inner } if self.language == Language::Slang => {
                of_vector(scalar, inner) * u32::from(outer.max(inner))
            }
            Type::Matrix { scalar, outer, inner } => of_vector(scalar, inner) * u32::from(outer),
            Type::Array(element, length) => {
                let length = self.layouts.length(length).unwrap_or(0);
                self.locations(element).saturating_mul(length).min(MAX_LOCATION)
            }
            _ => 1,
        }
    }

    /// Gives a leaf what its semantic means.
    fn interpret(&self, leaf: &mut Leaf) -> Result<(), Diagnostic> {
        let io = &mut leaf.io;
        let (Some(semantic), None) = (&io.semantic, io.builtin) else { return Ok(()) };
        let meaning = semantics::meaning(semantic, self.stage, self.direction == Direction::Out);
        match meaning.map_err(|message| Diagnostic::error(message, leaf.span))? {
            Meaning::BuiltIn(_) if matches!(self.types[leaf.ty], Type::Struct(_)) => {
                io.semantic = None;
            }
            Meaning::BuiltIn(BuiltIn::Barycentric { .. }) => {
                let perspective = io.interpolation != Some(Interpolation::Linear);
                io.builtin = Some(BuiltIn::Barycentric { perspective });
            }
            Meaning::BuiltIn(builtin) => {
                io.builtin = Some(builtin);
                io.depth_mode = match &*semantics::parts(semantic).0 {
                    "sv_depthgreaterequal" => Some(ConservativeDepth::GreaterEqual),
                    "sv_depthlessequal" => Some(ConservativeDepth::LessEqual),
                    _ => io.depth_mode,
                };
            }
            Meaning::Target(location) => io.location = io.location.or(Some(location)),
            Meaning::Varying => {}
        }
        Ok(())
    }

    fn split(&mut self, mut leaf: Leaf, leaves: &mut Vec<Leaf>) -> Result<(), Diagnostic> {
        self.interpret(&mut leaf)?;
        let is_whole = match self.types[leaf.ty] {
            Type::Scalar(_) | Type::Enum(..) | Type::Vector(..) => true,
            _ => {
                self.keeps_arrays && self.types.scalar_of(innermost(self.types, leaf.ty)).is_some()
            }
        };
        if leaf.io.builtin.is_some() || is_whole {
            leaves.push(leaf);
            return Ok(());
        }
        if leaves.len() > MAX_LEAVES || self.types.is_resource(leaf.ty) {
            let name = self.types.name(leaf.ty, self.language);
            let message = format!("'{name}' cannot be passed between stages");
            return Err(Diagnostic::error(message, leaf.span));
        }
        let count = match self.types[leaf.ty] {
            Type::Array(_, length) => self.layouts.length(length).unwrap_or(0),
            Type::Matrix { outer, .. } => outer.into(),
            _ => self.types.members(leaf.ty).len() as u32,
        };
        let (semantic, start) = (leaf.io.semantic.take(), leaves.len());
        for index in 0..count.min(MAX_LEAVES as u32 + 2) {
            let mut part = leaf.clone();
            part.steps.push(index);
            if let Some(member) = self.types.members(leaf.ty).get(index as usize) {
                (part.name, part.ty) = (member.name.clone(), member.ty);
                (part.qualifiers, part.span) = (member.qualifiers, member.span);
                part.io = Io {
                    location: member.io.location.or(leaf.io.location),
                    interpolation: member.io.interpolation.or(leaf.io.interpolation),
                    sampling: member.io.sampling.or(leaf.io.sampling),
                    invariant: member.io.invariant || leaf.io.invariant,
                    ..member.io.clone()
                };
            } else {
                part.name = format!("{}_{index}", leaf.name);
                part.ty = self.types.element(leaf.ty).unwrap_or(TypeId::ERROR);
            }
            let first = leaves.len();
            self.split(part, leaves)?;
            if leaves.len() == first && self.types.members(leaf.ty).is_empty() {
                break;
            }
            // Parts without a location of their own follow the one before.
            let last = leaves[first..].iter().rfind(|last| last.io.builtin.is_none());
            let after = last.and_then(|it| it.io.location?.checked_add(self.locations(it.ty)));
            leaf.io.location = leaf.io.location.and(after).or(leaf.io.location);
        }
        if let Some(semantic) = semantic {
            let name = semantic.trim_end_matches(|c: char| c.is_ascii_digit());
            let mut number = semantics::parts(&semantic).1;
            for part in leaves[start..].iter_mut().filter(|part| part.io.builtin.is_none()) {
                part.io.semantic = Some(format!("{name}{number}"));
                number = number.saturating_add(self.locations(part.ty));
            }
        }
        Ok(())
    }
}

/// The type that naga and WGSL give a built-in, and a name for it.
pub fn builtin_type(types: &mut Types, builtin: BuiltIn) -> (TypeId, &'static str) {
    use Scalar::{Bool, F32, U32};
    let (scalar, length, name) = match builtin {
        BuiltIn::Position { .. } => (F32, 4, "position"),
        BuiltIn::PointSize => (F32, 1, "point_size"),
        BuiltIn::PointCoord => (F32, 2, "point_coord"),
        BuiltIn::FragDepth => (F32, 1, "depth"),
        BuiltIn::ClipDistances => (F32, 1, "clip_distances"),
        BuiltIn::CullDistance => (F32, 1, "cull_distances"),
        BuiltIn::Barycentric { .. } => (F32, 3, "barycentrics"),
        BuiltIn::FrontFacing => (Bool, 1, "front_facing"),
        BuiltIn::GlobalInvocationId => (U32, 3, "global_id"),
        BuiltIn::LocalInvocationId => (U32, 3, "local_id"),
        BuiltIn::WorkGroupId => (U32, 3, "workgroup_id"),
        BuiltIn::NumWorkGroups => (U32, 3, "workgroup_count"),
        BuiltIn::LocalInvocationIndex => (U32, 1, "local_index"),
        BuiltIn::SubgroupInvocationId => (U32, 1, "lane"),
        BuiltIn::SubgroupSize => (U32, 1, "lane_count"),
        BuiltIn::SubgroupId => (U32, 1, "subgroup_id"),
        BuiltIn::NumSubgroups => (U32, 1, "subgroup_count"),
        BuiltIn::VertexIndex => (U32, 1, "vertex_index"),
        BuiltIn::InstanceIndex => (U32, 1, "instance_index"),
        BuiltIn::SampleIndex => (U32, 1, "sample_index"),
        BuiltIn::SampleMask => (U32, 1, "sample_mask"),
        BuiltIn::ViewIndex => (U32, 1, "view_index"),
        _ => (U32, 1, "builtin"),
    };
    (types.scalar_or_vector(scalar, length), name)
}

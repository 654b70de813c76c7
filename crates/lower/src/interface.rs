//! What enters and leaves a stage: variables are split into scalars and vectors, and each of those
//! gets a built-in or a location.

use crate::place::{Place, Step};
use crate::{Lowerer, Value, identifier};
use naga::{Binding, BuiltIn, Expression, Interpolation, Statement};
use rustc_hash::FxHashSet;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_tree::semantics::{self, Meaning};
use shaderlens_tree::{Io, Length, Type, TypeId, Types};

const MAX_LEAVES: usize = 1024;
const MAX_LOCATION: u32 = 4095;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub ty: TypeId,
    pub io: &'a Io,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Leaf {
    /// Which variable it is part of, and where in that.
    variable: usize,
    steps: Vec<u32>,
    name: String,
    ty: TypeId,
    io: Io,
    span: Span,
}

/// The type that naga gives a built-in, and a name for it.
pub(crate) fn builtin_type(types: &mut Types, builtin: BuiltIn) -> (TypeId, &'static str) {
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

impl Lowerer<'_> {
    pub(crate) fn leaves(
        &mut self,
        variables: &[Variable],
        stage: Stage,
        direction: Direction,
    ) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (index, variable) in variables.iter().enumerate() {
            let Variable { name, ty, io, span } = *variable;
            let whole = Leaf {
                variable: index,
                steps: Vec::new(),
                name: name.into(),
                ty,
                io: io.clone(),
                span,
            };
            self.split_variable(whole, stage, direction, &mut leaves);
        }
        let mut taken = FxHashSet::default();
        for leaf in leaves.iter().filter(|leaf| leaf.io.builtin.is_none()) {
            let fault = match (leaf.io.location, leaf.io.component) {
                _ if stage == Stage::Compute => {
                    "a compute shader's parameter needs a semantic such as SV_DispatchThreadID"
                        .into()
                }
                (_, Some(1..)) => {
                    "variables that share a location by `component` are not supported".into()
                }
                (Some(location), _) if location > MAX_LOCATION => {
                    format!("a location can be at most {MAX_LOCATION}")
                }
                (Some(location), _)
                    if !taken.insert((location, leaf.io.blend_source.unwrap_or(0))) =>
                {
                    format!("location {location} is used twice")
                }
                _ => continue,
            };
            self.report(Diagnostic::error(fault, leaf.span));
        }
        let mut next = 0;
        for leaf in
            leaves.iter_mut().filter(|leaf| leaf.io.builtin.is_none() && leaf.io.location.is_none())
        {
            let count = self.locations(leaf.ty);
            while (next..next + count).any(|location| taken.contains(&(location, 0))) {
                next += 1;
            }
            leaf.io.location = Some(next);
            next += count;
        }
        leaves
    }

    fn locations(&self, ty: TypeId) -> u32 {
        (self.scalar(ty).size() * self.width(ty)).div_ceil(16)
    }

    fn split_variable(
        &mut self,
        mut leaf: Leaf,
        stage: Stage,
        direction: Direction,
        leaves: &mut Vec<Leaf>,
    ) {
        let is_struct = matches!(self.types[leaf.ty], Type::Struct(_));
        if let Some(semantic) = leaf.io.semantic.take().filter(|_| leaf.io.builtin.is_none()) {
            match semantics::meaning(&semantic, stage, direction == Direction::Out) {
                Ok(Meaning::BuiltIn(_)) if is_struct => {}
                Ok(Meaning::BuiltIn(builtin)) => leaf.io.builtin = Some(builtin),
                Ok(Meaning::Target(location)) => {
                    leaf.io.location = leaf.io.location.or(Some(location))
                }
                Ok(Meaning::Varying) => {}
                Err(message) => return self.report(Diagnostic::error(message, leaf.span)),
            }
        }
        if leaf.io.builtin.is_some() || self.is_flat(leaf.ty) {
            return leaves.push(leaf);
        }
        if leaves.len() > MAX_LEAVES || self.types.is_resource(leaf.ty) || self.exhausted() {
            let message = format!("'{}' cannot be passed between stages", self.type_name(leaf.ty));
            return self.report(Diagnostic::error(message, leaf.span));
        }
        let count = self.at(leaf.span, |this| this.part_count(leaf.ty));
        for index in 0..count.min(MAX_LEAVES as u32 + 2) {
            let mut part = leaf.clone();
            part.steps.push(index);
            part.ty = self.part_type(leaf.ty, Step::Fixed(index));
            part.name = format!("{}_{index}", leaf.name);
            if let Some(member) = self.types.members(leaf.ty).get(index as usize) {
                (part.name, part.span) = (member.name.clone(), member.span);
                part.io = Io {
                    location: member.io.location.or(leaf.io.location),
                    interpolation: member.io.interpolation.or(leaf.io.interpolation),
                    sampling: member.io.sampling.or(leaf.io.sampling),
                    invariant: member.io.invariant || leaf.io.invariant,
                    ..member.io.clone()
                };
            }
            let first = leaves.len();
            self.split_variable(part, stage, direction, leaves);
            // Parts without a location of their own follow the one before.
            let last = leaves[first..].iter().rfind(|last| last.io.builtin.is_none());
            let after =
                last.and_then(|last| last.io.location?.checked_add(self.locations(last.ty)));
            leaf.io.location = leaf.io.location.and(after).or(leaf.io.location);
        }
    }

    /// The type that crosses at a location, and its binding.
    fn located(&mut self, leaf: &Leaf, is_interpolated: bool) -> (TypeId, Binding) {
        let scalar = self.scalar(leaf.ty);
        let ty = if scalar == Scalar::Bool {
            self.types.with_scalar(leaf.ty, Scalar::U32)
        } else {
            leaf.ty
        };
        let interpolation = match scalar {
            Scalar::F16 | Scalar::F32 => {
                leaf.io.interpolation.unwrap_or(Interpolation::Perspective)
            }
            _ => Interpolation::Flat,
        };
        let binding = Binding::Location {
            location: leaf.io.location.unwrap_or(0),
            interpolation: is_interpolated.then_some(interpolation),
            sampling: leaf
                .io
                .sampling
                .filter(|_| is_interpolated && interpolation != Interpolation::Flat),
            blend_src: None,
            per_primitive: false,
        };
        (ty, binding)
    }

    /// Adds the arguments for one of the variables that `leaves` came from, and puts it together.
    pub(crate) fn read_input(&mut self, leaves: &[Leaf], variable: usize, ty: TypeId) -> Value {
        let mut own = leaves.iter().filter(|leaf| leaf.variable == variable).peekable();
        self.assemble(ty, &mut Vec::new(), &mut own)
    }

    fn assemble<'l>(
        &mut self,
        ty: TypeId,
        steps: &mut Vec<u32>,
        leaves: &mut std::iter::Peekable<impl Iterator<Item = &'l Leaf>>,
    ) -> Value {
        if let Some(leaf) = leaves.next_if(|leaf| leaf.steps == *steps) {
            return self.at(leaf.span, |this| this.read_leaf(leaf));
        }
        if leaves.peek().is_none_or(|leaf| !leaf.steps.starts_with(steps)) {
            return self.zero(ty);
        }
        let mut parts = Vec::new();
        for index in 0..self.part_count(ty).min(MAX_LEAVES as u32) {
            steps.push(index);
            let part = self.part_type(ty, Step::Fixed(index));
            parts.push(self.assemble(part, steps, leaves));
            steps.pop();
        }
        self.compose(ty, &parts)
    }

    fn read_leaf(&mut self, leaf: &Leaf) -> Value {
        let value = match leaf.io.builtin {
            Some(BuiltIn::ClipDistances | BuiltIn::CullDistance) => {
                return self.fail("clip and cull distances cannot be read as inputs", leaf.ty);
            }
            Some(builtin) if leaf.io.linear => self.linear_index(builtin),
            Some(builtin) => self.named_builtin(builtin, &leaf.name),
            None => {
                let is_interpolated =
                    self.entry.is_some_and(|entry| entry.stage == Stage::Fragment);
                let (ty, binding) = self.located(leaf, is_interpolated);
                let naga_type = self.value_type(ty);
                let handle = self.argument(&leaf.name, naga_type, Some(binding));
                Value { handle, ty, held: Default::default() }
            }
        };
        match self.is_flat(leaf.ty) && self.width(leaf.ty) <= self.width(value.ty) {
            true => self.convert(value, leaf.ty),
            false => self.reshape(value, leaf.ty),
        }
    }

    /// Returns the outputs from the entry point. A variable without a place is left out.
    pub(crate) fn write_outputs(
        &mut self,
        leaves: &[Leaf],
        places: &[Option<Place>],
        stage: Stage,
    ) {
        let mut outputs: Vec<(String, Binding, Value)> = Vec::new();
        let mut distances =
            [(BuiltIn::ClipDistances, Vec::new()), (BuiltIn::CullDistance, Vec::new())];
        let blends = leaves.iter().any(|leaf| leaf.io.blend_source == Some(1));
        for leaf in leaves {
            let Some(mut place) = places[leaf.variable].clone() else { continue };
            for &step in &leaf.steps {
                place = self.step(place, Step::Fixed(step));
            }
            let value = self.load(&place);
            if let Some((_, list)) =
                distances.iter_mut().find(|(kind, _)| Some(*kind) == leaf.io.builtin)
            {
                list.extend(self.scalars(value));
                continue;
            }
            let (ty, mut binding) = match leaf.io.builtin {
                Some(builtin) => (builtin_type(self.types, builtin).0, Binding::BuiltIn(builtin)),
                None => self.located(leaf, stage == Stage::Vertex),
            };
            match &mut binding {
                Binding::BuiltIn(BuiltIn::Position { invariant }) => {
                    *invariant |= leaf.io.invariant
                }
                Binding::Location { blend_src, .. } if blends => {
                    *blend_src = leaf.io.blend_source.or(Some(0))
                }
                _ => {}
            }
            outputs.push((leaf.name.clone(), binding, self.reshape(value, ty)));
        }
        for (builtin, list) in distances.into_iter().filter(|(_, list)| !list.is_empty()) {
            let ty = self.types.array(TypeId::F32, Length::Fixed(list.len() as u32));
            let name = builtin_type(self.types, builtin).1.into();
            outputs.push((name, Binding::BuiltIn(builtin), self.fill(ty, list)));
        }
        let is_position =
            |binding: &Binding| matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }));
        if stage == Stage::Vertex && !outputs.iter().any(|(_, binding, _)| is_position(binding)) {
            // naga demands a position, though Vulkan and D3D do not.
            let position = BuiltIn::Position { invariant: false };
            let (ty, name) = builtin_type(self.types, position);
            outputs.push((name.into(), Binding::BuiltIn(position), self.zero(ty)));
        }
        let value = self.gather_outputs(outputs);
        self.push(Statement::Return { value });
    }

    fn gather_outputs(
        &mut self,
        outputs: Vec<(String, Binding, Value)>,
    ) -> Option<naga::Handle<Expression>> {
        match &outputs[..] {
            [] => return None,
            [(_, binding, value)] => {
                let (ty, binding) = (self.value_type(value.ty), Some(binding.clone()));
                self.frame.function.result = Some(naga::FunctionResult { ty, binding });
                return Some(value.handle);
            }
            _ => {}
        }
        let (mut members, mut components, mut end, mut align) = (Vec::new(), Vec::new(), 0u32, 1);
        for (name, binding, value) in outputs {
            let sized = self.describe(value.ty).sized;
            let offset = end.next_multiple_of(sized.align);
            (end, align) = (offset + sized.size, align.max(sized.align));
            let (name, binding) = (Some(identifier(&name)), Some(binding));
            members.push(naga::StructMember { name, ty: sized.ty, binding, offset });
            components.push(value.handle);
        }
        let name = format!("{}_output", self.entry.map_or("", |entry| &entry.name));
        let ty = self.struct_type(&name, members, end.next_multiple_of(align), Default::default());
        self.frame.function.result = Some(naga::FunctionResult { ty, binding: None });
        Some(self.append(Expression::Compose { ty, components }))
    }
}

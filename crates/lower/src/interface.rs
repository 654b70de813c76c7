//! Reads a stage's inputs and writes its outputs, a scalar or a vector at a time.

use crate::place::{Place, Step};
use crate::{Lowerer, Value, identifier};
use naga::{Binding, BuiltIn, Expression, Interpolation, Statement};
use shaderlens_interface::stage::{Direction, Leaf, MAX_LEAVES, Side, builtin_type};
use shaderlens_model::{Scalar, Stage};
use shaderlens_tree::{Length, TypeId};

impl Lowerer<'_> {
    pub(crate) fn leaves(
        &mut self,
        variables: Vec<Leaf>,
        stage: Stage,
        direction: Direction,
    ) -> Vec<Leaf> {
        let (types, layouts, language) = (&mut *self.types, &mut self.layouts, self.tree.language);
        let mut side = Side { types, layouts, language, stage, direction, keeps_arrays: false };
        let leaves = side.leaves(variables);
        self.settle_layouts();
        leaves.map_err(|error| self.report(error)).unwrap_or_default()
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

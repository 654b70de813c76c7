//! Entry points, and the built-in inputs that any function may read.

use crate::call::Arguments;
use crate::place::Place;
use crate::reflect::Reach;
use crate::{Lowerer, Value, identifier};
use naga::{BuiltIn, CollectiveOperation, Expression, GatherMode, SubgroupOperation};
use shaderlens_interface::held::Held;
use shaderlens_interface::stage::{Direction, Leaf, builtin_type, signature};
use shaderlens_model::reflection::Sizes;
use shaderlens_model::{Scalar, Stage, reflection};
use shaderlens_tree::{BinaryOp, EntryPoint, GlobalId, Mode, Storage, TypeId};

impl<'a> Lowerer<'a> {
    pub(crate) fn entry_point(&mut self, entry: &'a EntryPoint) {
        self.entry = Some(entry);
        self.span = entry.span;
        self.instances.retain(|_, instance| !instance.depends_on_entry);
        let (mut frame, mut reach) = self.in_new_frame(|this| {
            this.frame.is_entry = true;
            let mut reach = this.declare_globals_with_effects();
            match entry.stage {
                Stage::Compute => this.compute_body(entry),
                Stage::Vertex | Stage::Fragment if this.is_wgsl() => this.direct_body(entry),
                Stage::Vertex | Stage::Fragment => this.graphics_body(entry, &mut reach),
            }
            this.prologue(entry, &mut reach);
            reach
        });
        let name = identifier(&entry.name);
        frame.function.name = Some(name.clone());
        let (mut sizes, mut overrides) = (entry.workgroup_size, [None; 3]);
        for (axis, global) in entry.workgroup_overrides.into_iter().enumerate() {
            let Some(global) = global else { continue };
            sizes[axis] = self.default_of(global).map_or(sizes[axis], |size| size as u32);
            overrides[axis] = self.override_handle(global).map(|handle| {
                let span = naga::Span::UNDEFINED;
                self.module.global_expressions.append(Expression::Override(handle), span)
            });
            let is_settable = overrides[axis].is_some();
            self.note_size(global, if is_settable { Sizes::Workgroup } else { Sizes::Variables });
        }
        self.module.entry_points.push(naga::EntryPoint {
            name: name.clone(),
            stage: match entry.stage {
                Stage::Compute => naga::ShaderStage::Compute,
                Stage::Vertex => naga::ShaderStage::Vertex,
                Stage::Fragment => naga::ShaderStage::Fragment,
            },
            early_depth_test: entry.early_depth_test,
            workgroup_size: if entry.stage == Stage::Compute { sizes } else { [0; 3] },
            workgroup_size_overrides: overrides.iter().any(Option::is_some).then_some(overrides),
            function: frame.function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        self.variables.entry_points.push(frame.variables);
        for &id in &entry.resources {
            let place = self.global(id);
            let held = self.held_at(&place);
            if let Held::One(resource) = *self.holdings.get(held) {
                reach.globals.extend(self.resources[resource].global);
            }
        }
        let used = self.resources.iter().filter(|resource| {
            [resource.global, resource.companion]
                .iter()
                .flatten()
                .any(|g| reach.globals.contains(g))
        });
        self.reflection.entry_points.push(reflection::EntryPoint {
            name,
            stage: entry.stage,
            workgroup_size: sizes,
            resources: used.filter_map(|resource| resource.reflected).collect(),
            attributes: entry.attributes.clone(),
            span: self.tree.sources.locate(entry.span),
        });
    }

    /// An initialiser with an effect runs even if nothing reads its variable, and the order of all
    /// initialisers then matters.
    fn declare_globals_with_effects(&mut self) -> Reach {
        let mut reach = Reach::default();
        let variables = (0..).map(GlobalId).zip(&self.tree.globals).filter_map(|(id, global)| {
            let is_variable = matches!(global.storage, Storage::Private | Storage::Constant);
            Some((id, global.init.as_ref().filter(|_| is_variable)?.has_effects()))
        });
        let variables: Vec<_> = variables.collect();
        let count =
            variables.iter().rposition(|&(_, has_effects)| has_effects).map_or(0, |last| last + 1);
        for &(id, has_effects) in &variables[..count] {
            self.in_new_frame(|this| this.global(id));
            let variable = self.globals.variables.get(&id).filter(|_| has_effects);
            reach.globals.extend(variable.map(|&(variable, _)| variable));
        }
        reach
    }

    /// The entry point is the function itself.
    fn compute_body(&mut self, entry: &EntryPoint) {
        let source = &self.tree[entry.function];
        self.begin_function(entry.function);
        for (parameter, value) in source.parameters.iter().zip(self.parameter_values(entry)) {
            if let Some(value) = value {
                self.define(parameter.local, value, true);
            }
        }
        self.function_body(entry.function);
    }

    /// The entry point calls the function, and gathers its outputs.
    fn graphics_body(&mut self, entry: &EntryPoint, reach: &mut Reach) {
        let source = &self.tree[entry.function];
        let (mut arguments, mut places) = (Arguments::default(), Vec::new());
        let mut outputs: Vec<_> =
            signature(source, Direction::Out).into_iter().map(|(_, output)| output).collect();
        for (parameter, value) in source.parameters.iter().zip(self.parameter_values(entry)) {
            let local = &source[parameter.local];
            if let (Mode::In, Some(value)) = (parameter.mode, value) {
                self.pass_value(value, &mut arguments);
                continue;
            }
            let pointer = self.variable(&local.name, local.ty);
            let place = self.unnamed_variable(pointer, local.ty);
            if let Some(value) = value {
                self.store(&place, value);
            }
            self.pass_place(entry.function, parameter, place.clone(), &mut arguments);
            places.push(Some(place));
        }
        let result = self.finish_call(entry.function, arguments);
        if source.result != TypeId::VOID {
            places.insert(0, Some(Place::of_value(result)));
        }
        self.extend_reach(reach);
        for (id, variable) in self.stage_globals(Storage::Output) {
            let is_wanted = self.is_reached(id, reach) || variable.io.location.is_some();
            places.push(is_wanted.then(|| self.global(id)));
            outputs.push(variable);
        }
        let leaves = self.leaves(outputs, entry.stage, Direction::Out);
        self.write_outputs(&leaves, &places, entry.stage);
    }

    /// `None` for an output.
    fn parameter_values(&mut self, entry: &EntryPoint) -> Vec<Option<Value>> {
        let source = &self.tree[entry.function];
        let inputs = signature(source, Direction::In).into_iter().map(|(_, input)| input);
        let leaves = self.leaves(inputs.collect(), entry.stage, Direction::In);
        let mut inputs = 0..;
        let values = source.parameters.iter().map(|parameter| match parameter.uniform {
            Some(global) => {
                let place = self.global(global);
                Some(self.load(&place))
            }
            None if parameter.mode == Mode::Out => None,
            None => {
                inputs.next().map(|at| self.read_input(&leaves, at, source[parameter.local].ty))
            }
        });
        values.collect()
    }

    fn stage_globals(&self, storage: Storage) -> Vec<(GlobalId, Leaf)> {
        let globals = (0..).map(GlobalId).zip(&self.tree.globals);
        let wanted = globals.filter(|(_, global)| global.storage == storage);
        wanted.map(|(id, g)| (id, Leaf::new(&g.name, g.ty, &g.io, g.qualifiers, g.span))).collect()
    }

    fn is_reached(&self, id: GlobalId, reach: &Reach) -> bool {
        self.globals
            .variables
            .get(&id)
            .is_some_and(|(variable, _)| reach.globals.contains(variable))
    }

    /// Adds what the entry point uses so far, and what the initialisers of that use.
    fn extend_reach(&mut self, reach: &mut Reach) -> Vec<naga::Handle<naga::Function>> {
        self.collect_globals(&self.frame.function, reach);
        let mut waiting: Vec<_> =
            self.globals.variables.values().filter_map(|&(v, f)| Some((f?, v))).collect();
        // One that is finished later may use those before it, and never the other way round.
        waiting.sort_unstable();
        let mut initialisers = Vec::new();
        for &(function, variable) in waiting.iter().rev() {
            if reach.globals.contains(&variable) {
                self.collect_globals(&self.module.functions[function], reach);
                initialisers.push(function);
            }
        }
        initialisers.reverse();
        initialisers
    }

    /// Puts before the body whatever sets up the globals that it uses.
    fn prologue(&mut self, entry: &EntryPoint, reach: &mut Reach) {
        let initialisers = self.extend_reach(reach);
        let mut prologue = self.block(|this| {
            for (builtin, global) in this.globals.builtins.clone() {
                if reach.globals.contains(&global) {
                    let (value, pointer) =
                        (this.compute_builtin(builtin), this.global_pointer(global, None));
                    this.store_pointer(pointer, value);
                }
            }
            let (ids, inputs): (Vec<_>, Vec<_>) = this
                .stage_globals(Storage::Input)
                .into_iter()
                .filter(|(_, v)| v.io.builtin.is_none())
                .unzip();
            let leaves = this.leaves(inputs, entry.stage, Direction::In);
            for (index, id) in ids.into_iter().enumerate() {
                if this.is_reached(id, reach) {
                    let (value, place) =
                        (this.read_input(&leaves, index, this.tree[id].ty), this.global(id));
                    this.store(&place, value);
                }
            }
            for function in initialisers {
                this.call_function(function, Vec::new(), TypeId::VOID);
            }
        });
        prologue.append(&mut self.frame.function.body);
        self.frame.function.body = prologue;
    }

    /// naga allows these two only in a workgroup of one dimension.
    fn must_compute(&self, builtin: BuiltIn) -> bool {
        let is_flat = |entry: &EntryPoint| {
            entry.workgroup_size[1..] == [1, 1] && entry.workgroup_overrides[1..] == [None, None]
        };
        matches!(builtin, BuiltIn::SubgroupInvocationId | BuiltIn::SubgroupId)
            && !self.entry.is_none_or(is_flat)
    }

    pub(crate) fn builtin(&mut self, builtin: BuiltIn) -> Value {
        if builtin == BuiltIn::WorkGroupSize {
            return self.workgroup_size();
        }
        if self.frame.is_entry && !self.must_compute(builtin) {
            return self.builtin_argument(builtin, "");
        }
        let (ty, name) = builtin_type(self.types, builtin);
        let known = self.globals.builtins.iter().find(|(other, _)| *other == builtin);
        let global = known.map(|&(_, global)| global).unwrap_or_else(|| {
            let global = naga::GlobalVariable {
                name: Some(name.into()),
                space: naga::AddressSpace::Private,
                binding: None,
                ty: self.value_type(ty),
                init: None,
                memory_decorations: naga::MemoryDecorations::empty(),
            };
            let global = self.module.global_variables.append(global, naga::Span::UNDEFINED);
            self.globals.builtins.push((builtin, global));
            global
        });
        let pointer = self.global_pointer(global, None);
        self.load_pointer(pointer, ty)
    }

    /// An id in the grid of invocations or of workgroups, as one number.
    pub(crate) fn linear_index(&mut self, builtin: BuiltIn) -> Value {
        let (id, mut extent) = (self.builtin(builtin), self.builtin(BuiltIn::NumWorkGroups));
        if builtin == BuiltIn::GlobalInvocationId {
            let size = self.workgroup_size();
            extent = self.binary(BinaryOp::Multiply, extent, size);
        }
        let mut index = self.part(id, 2);
        for axis in [1, 0] {
            let (extent, offset) = (self.part(extent, axis), self.part(id, axis));
            let scaled = self.binary(BinaryOp::Multiply, index, extent);
            index = self.binary(BinaryOp::Add, scaled, offset);
        }
        index
    }

    /// For a parameter that the source names.
    pub(crate) fn named_builtin(&mut self, builtin: BuiltIn, name: &str) -> Value {
        match self.must_compute(builtin) || builtin == BuiltIn::WorkGroupSize {
            true => self.builtin(builtin),
            false => self.builtin_argument(builtin, name),
        }
    }

    fn builtin_argument(&mut self, builtin: BuiltIn, name: &str) -> Value {
        if let Some(&(_, value)) = self.frame.builtins.iter().find(|(other, _)| *other == builtin) {
            return value;
        }
        let (ty, usual_name) = builtin_type(self.types, builtin);
        let (name, naga_type) =
            (if name.is_empty() { usual_name } else { name }, self.value_type(ty));
        let handle = self.argument(name, naga_type, Some(naga::Binding::BuiltIn(builtin)));
        let value = Value { handle, ty, held: Default::default() };
        self.frame.builtins.push((builtin, value));
        value
    }

    /// At the start of the entry point, where every lane is active.
    fn compute_builtin(&mut self, builtin: BuiltIn) -> Value {
        if !self.must_compute(builtin) {
            return self.builtin_argument(builtin, "");
        }
        if builtin == BuiltIn::SubgroupInvocationId {
            let one = self.uint(1);
            return self.collective(
                SubgroupOperation::Add,
                CollectiveOperation::ExclusiveScan,
                one,
            );
        }
        let index = self.builtin_argument(BuiltIn::LocalInvocationIndex, "");
        let first = self.gather(GatherMode::BroadcastFirst, index);
        let size = self.builtin_argument(BuiltIn::SubgroupSize, "");
        self.binary(BinaryOp::Divide, first, size)
    }

    pub(crate) fn workgroup_size(&mut self) -> Value {
        self.frame.depends_on_entry = true;
        let ty = self.types.vector(Scalar::U32, 3);
        let Some(entry) = self.entry else { return self.zero(ty) };
        let sizes = [0, 1, 2].map(|axis| match entry.workgroup_overrides[axis] {
            Some(global) => {
                let place = self.global(global);
                let size = self.load(&place);
                self.convert(size, TypeId::U32)
            }
            None => self.uint(entry.workgroup_size[axis]),
        });
        self.compose(ty, &sizes)
    }
}

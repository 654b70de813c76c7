//! Functions and calls.

use crate::memory::{MemoryKey, SiteKind};
use crate::place::{Place, Root};
use crate::stmt::ends;
use crate::{Lowerer, Value, identifier};
use naga::{Expression, Handle, Statement, TypeInner};
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_ir::intrinsics;
use shaderlens_model::Diagnostic;
use shaderlens_tree::{Expr, FunctionId, GlobalId, Length, LocalId, Mode, Parameter, Type, TypeId};

pub(crate) const MAX_CALL_DEPTH: usize = 1024;

pub(crate) type Key = (FunctionId, Vec<Passing>);

/// How an argument reaches a function. A function is lowered once for each way it is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Passing {
    Value(HeldId),
    /// To a variable of the caller's.
    Pointer(HeldId),
    /// The function is made for this place, and is passed the indices in it, after a pointer to its
    /// root if that is a variable of the caller's.
    Place(Place),
}

#[derive(Clone)]
pub(crate) struct Instance {
    function: Handle<naga::Function>,
    held_on_return: Vec<HeldId>,
    pub depends_on_entry: bool,
}

/// A call whose arguments are being gathered.
#[derive(Default)]
pub(crate) struct Arguments {
    passing: Vec<Passing>,
    handles: Vec<Handle<Expression>>,
    /// For each pointer: its position, what it points to, and the place to copy that back to.
    outputs: Vec<(usize, Place, Option<Place>)>,
}

impl Lowerer<'_> {
    pub(crate) fn call(&mut self, function: FunctionId, exprs: &[Expr]) -> Value {
        let mut arguments = Arguments::default();
        for (parameter, expr) in self.tree[function].parameters.iter().zip(exprs) {
            if parameter.mode == Mode::In {
                let value = self.value(expr);
                let value = self.convert(value, self.tree[function][parameter.local].ty);
                self.pass_value(value, &mut arguments);
                continue;
            }
            let place = self.written_place(expr);
            self.pass_place(function, parameter, place, &mut arguments);
        }
        self.finish_call(function, arguments)
    }

    pub(crate) fn pass_value(&mut self, value: Value, arguments: &mut Arguments) {
        arguments.passing.push(Passing::Value(value.held));
        if !self.is_implied(value.ty, value.held) {
            arguments.handles.push(value.handle);
        }
    }

    pub(crate) fn pass_place(
        &mut self,
        function: FunctionId,
        parameter: &Parameter,
        mut place: Place,
        arguments: &mut Arguments,
    ) {
        let ty = self.tree[function][parameter.local].ty;
        let is_local = matches!(place.root, Root::Variable { .. });
        let by_reference =
            parameter.mode == Mode::Ref || self.usage(function).atomic.contains(&parameter.local);
        // An untyped buffer may be passed as a shorter one, or as one of any length.
        let words = |ty| {
            if let Type::Array(TypeId::U32, length) = self.types[ty] { Some(length) } else { None }
        };
        let shortened = words(place.ty).and(words(ty)).filter(|_| self.is_wgsl());
        let is_whole = place.steps.is_empty() && place.picks.is_empty() && place.ty == ty;
        let is_shared = parameter.mode == Mode::Ref && !self.describe(ty).has_resources;
        let is_local_part = is_shared && !is_whole && !self.is_wgsl();
        if by_reference && (!is_local || is_local_part) && (place.ty == ty || shortened.is_some()) {
            if let Root::Variable { pointer, local } = &mut place.root {
                arguments.handles.push(*pointer);
                (*pointer, *local) = (any_handle(), parameter.local);
            }
            if let Some(Length::Fixed(_)) = shortened {
                place.ty = ty;
            }
            for operand in place.operands() {
                arguments.handles.push(operand.handle);
                operand.handle = any_handle();
            }
            return arguments.passing.push(Passing::Place(place));
        }
        // WGSL's pointers never lead into a vector, which naga's arguments cannot either.
        if self.is_wgsl()
            && let SiteKind::Plain(pointer) = self.site(&place).kind
        {
            arguments.passing.push(Passing::Pointer(HeldId::NOTHING));
            return arguments.handles.push(pointer);
        }
        // A reference shares its variable, so an output beside one needs a copy.
        let is_aliased = !is_shared
            && (self.tree[function].parameters.iter().any(|it| it.mode == Mode::Ref)
                || arguments.outputs.iter().any(|(_, other, _)| other.root == place.root));
        let (pointer, variable, original) = match place.root {
            Root::Variable { pointer, .. } if is_whole && !is_aliased => (pointer, place, None),
            _ => {
                let pointer = self.variable(&self.tree[function][parameter.local].name, ty);
                let copy = self.unnamed_variable(pointer, ty);
                if parameter.mode != Mode::Out || is_local && place.ty == ty {
                    let value = self.load(&place);
                    let value = self.convert(value, ty);
                    self.store(&copy, value);
                }
                let is_writable = !matches!(place.root, Root::Value(_) | Root::Bound { .. });
                (pointer, copy, is_writable.then_some(place))
            }
        };
        let held =
            if parameter.mode == Mode::Out { HeldId::NOTHING } else { self.held_at(&variable) };
        arguments.outputs.push((arguments.passing.len(), variable, original));
        arguments.passing.push(Passing::Pointer(held));
        arguments.handles.push(pointer);
    }

    /// A variable that is none of the source's locals.
    pub(crate) fn unnamed_variable(&self, pointer: Handle<Expression>, ty: TypeId) -> Place {
        Place::new(
            Root::Variable { pointer, local: LocalId(u32::MAX - pointer.index() as u32) },
            ty,
        )
    }

    pub(crate) fn finish_call(&mut self, function: FunctionId, arguments: Arguments) -> Value {
        let ty = self.tree[function].result;
        let Some(instance) = self.instance((function, arguments.passing)) else {
            return self.zero(ty);
        };
        self.frame.depends_on_entry |= instance.depends_on_entry;
        let held = |index: usize| instance.held_on_return.get(index).copied().unwrap_or_default();
        let result = self.call_function(instance.function, arguments.handles, ty);
        for (position, variable, original) in arguments.outputs {
            self.hold(&variable, held(position + 1));
            if let Some(original) = original {
                let value = self.load(&variable);
                let value = self.convert(value, original.ty);
                self.store(&original, value);
            }
        }
        Value { held: held(0), ..result }
    }

    /// The name of the global that a function is made for.
    fn variable_passed(&self, passing: &Passing) -> Option<&str> {
        let Passing::Place(Place {
            root: Root::Memory { memory, .. } | Root::View { memory, .. },
            ..
        }) = passing
        else {
            return None;
        };
        let global = match self.memories[*memory].key {
            MemoryKey::Resource(resource) => self.resources.get(resource)?.global?,
            MemoryKey::Global(id) => self.globals.variables.get(&id)?.0,
        };
        self.module.global_variables[global].name.as_deref()
    }

    /// The name of the resource that is a function's first argument.
    fn resource_passed(&self, passing: &[Passing]) -> Option<&str> {
        let &Passing::Value(held) = passing.first()? else { return None };
        let &Held::One(resource) = self.holdings.get(held) else { return None };
        self.module.global_variables[self.resources[resource].global?].name.as_deref()
    }

    /// Lowers a program that has no entry point, so that there is something to show. A function that
    /// can only be made for a global is left to its callers.
    pub(crate) fn library(&mut self) {
        for id in (0..self.tree.globals.len() as u32).map(GlobalId) {
            self.in_new_frame(|this| this.global(id));
        }
        for (id, function) in (0..).map(FunctionId).zip(&self.tree.functions) {
            let passing = function.parameters.iter().map(|parameter| match parameter.space {
                _ if self.is_bindable(function[parameter.local].ty) => None,
                None => Some(Passing::Value(HeldId::NOTHING)),
                Some(naga::AddressSpace::Function) => Some(Passing::Pointer(HeldId::NOTHING)),
                Some(_) => None,
            });
            if let Some(passing) = passing.collect() {
                self.instance((id, passing));
            }
        }
    }

    fn instance(&mut self, key: Key) -> Option<Instance> {
        if let Some(instance) = self.instances.get(&key) {
            return Some(instance.clone());
        }
        let (id, source) = (key.0, &self.tree[key.0]);
        let fault = if self.call_stack.contains(&id) {
            Some(format!("'{}' is called recursively, which shaders cannot do", source.name))
        } else if self.call_stack.len() >= MAX_CALL_DEPTH {
            Some(format!("calls nest past the limit of {MAX_CALL_DEPTH}"))
        } else {
            source
                .body
                .is_none()
                .then(|| format!("'{}' is declared but never defined", source.name))
        };
        if let Some(fault) = fault {
            self.report(Diagnostic::error(fault, self.span));
            return None;
        }
        let (mut frame, ()) = self.in_new_frame(|this| {
            this.begin_function(id);
            this.at(source.span, |this| {
                for (parameter, passing) in source.parameters.iter().zip(&key.1) {
                    this.receive(parameter.local, id, passing);
                }
                if source.result != TypeId::VOID {
                    let ty = this.value_type(source.result);
                    this.frame.function.result = Some(naga::FunctionResult { ty, binding: None });
                }
            });
            this.function_body(id);
        });
        let is_entry = self.entry.is_some_and(|entry| entry.function == id);
        let mut name = identifier(&source.name) + if is_entry { "_body" } else { "" };
        for variable in key.1.iter().filter_map(|passing| self.variable_passed(passing)) {
            name = format!("{name}_{variable}");
        }
        if self.helpers.has(id) {
            name = intrinsics::name(&name, self.resource_passed(&key.1).unwrap_or("value"));
        }
        frame.function.name = Some(name).filter(|name| !name.is_empty());
        let span = self.naga_span(source.span);
        let function = self.module.functions.append(frame.function, span);
        self.variables.functions.push((function, frame.variables));
        let (held_on_return, depends_on_entry) = (frame.held_on_return, frame.depends_on_entry);
        let instance = Instance { function, held_on_return, depends_on_entry };
        self.instances.insert(key, instance.clone());
        Some(instance)
    }

    pub(crate) fn begin_function(&mut self, id: FunctionId) {
        let source = &self.tree[id];
        let last = source.body.iter().flatten().last().map_or(0, |statement| statement.span.end);
        self.frame.source = Some(id);
        self.frame.usage = self.usage(id);
        self.frame.generated = source.span.end <= source.span.start;
        self.frame.scope_end = source.span.end.max(last);
    }

    pub(crate) fn function_body(&mut self, id: FunctionId) {
        self.call_stack.push(id);
        if let Some(body) = &self.tree[id].body {
            self.statements(body);
        }
        self.call_stack.pop();
        if !ends(&self.frame.function.body) {
            let returns = self.frame.function.result.is_some();
            let value = returns.then(|| self.zero(self.tree[id].result));
            self.give_back(value);
        }
    }

    fn receive(&mut self, local: LocalId, function: FunctionId, passing: &Passing) {
        let declared = &self.tree[function][local];
        let (name, ty) = (&declared.name, declared.ty);
        match passing {
            Passing::Value(held) => {
                let handle = if self.is_implied(ty, *held) {
                    self.uint(0).handle
                } else {
                    let naga_type = self.value_type(ty);
                    self.argument(name, naga_type, None)
                };
                self.define(local, Value { handle, ty, held: *held }, true);
            }
            Passing::Pointer(held) => {
                let pointer = self.pointer_argument(name, ty);
                let place = Place::new(Root::Variable { pointer, local }, ty);
                self.hold(&place, *held);
                self.bind_local(local, place);
            }
            Passing::Place(place) => {
                let mut place = place.clone();
                if let Root::Variable { pointer, .. } = &mut place.root {
                    *pointer = self.pointer_argument(&format!("{name}_whole"), place.root_type);
                }
                for operand in place.operands() {
                    let naga_type = self.value_type(operand.ty);
                    operand.handle = self.argument(&format!("{name}_index"), naga_type, None);
                }
                self.bind_alias(local, place);
            }
        }
    }

    fn pointer_argument(&mut self, name: &str, ty: TypeId) -> Handle<Expression> {
        let (base, space) = (self.value_type(ty), naga::AddressSpace::Function);
        let naga_type = self.naga_type(TypeInner::Pointer { base, space });
        self.argument(name, naga_type, None)
    }

    /// Returns from the function being built.
    pub(crate) fn give_back(&mut self, value: Option<Value>) {
        let Some(source) = self.frame.source.map(|id| &self.tree[id]) else { return };
        let value = value.filter(|_| self.frame.function.result.is_some());
        let value = value.map(|value| self.convert(value, source.result));
        let now = |parameter: &Parameter| Some(self.frame.held.get(parameter.local));
        let held: Vec<_> =
            [value.map(|v| v.held)].into_iter().chain(source.parameters.iter().map(now)).collect();
        self.frame.held_on_return.resize(held.len(), HeldId::NOTHING);
        for (before, now) in self.frame.held_on_return.iter_mut().zip(held) {
            *before = self.holdings.either(*before, now.unwrap_or_default());
        }
        self.push(Statement::Return { value: value.map(|value| value.handle) });
    }
}

/// Stands for every handle in a key.
fn any_handle() -> Handle<Expression> {
    naga::Arena::new().append(Expression::FunctionArgument(0), naga::Span::UNDEFINED)
}

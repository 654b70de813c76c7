//! Functions: their declarations, and an instance for each set of generic arguments.

use super::Checker;
use super::agenda::Job;
use super::callables::{Callable, CallableId, Instance, InstanceId, Param, Receiver};
use super::generics::Arg;
use super::meaning::Meaning;
use super::scope::{Entity, Ranked};
use crate::slang::{NEW_VALUE, dispatch, errors};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, FunctionKind, Ident, Modifiers};
use shaderlens_tree::{Function, FunctionId, Length, Local, Mode, Type, TypeId};
use std::rc::Rc;

impl Checker {
    pub(crate) fn new_callable(
        &mut self,
        decl: Rc<ast::Function>,
        modifiers: &Modifiers,
    ) -> CallableId {
        let owner = self.scopes.owner();
        let marked = |name| modifiers.attribute(name).is_some();
        let receiver = match () {
            _ if owner.is_none() || modifiers.has("static") => Receiver::None,
            _ if decl.kind == FunctionKind::Constructor => Receiver::None,
            _ if marked("mutating") || marked("__ref") => Receiver::Written,
            _ if self.rules().methods_are_const || decl.is_const => Receiver::Read,
            _ => Receiver::Inferred,
        };
        self.functions.add(Callable {
            first: decl.clone(),
            decl,
            modifiers: modifiers.clone(),
            scope: self.scopes.current,
            owner,
            receiver,
            setter: None,
            specializations: Vec::new(),
            instances: FxHashMap::default(),
        })
    }

    pub(crate) fn add_overload(&mut self, name: &Ident, callable: CallableId) {
        self.define(name, Entity::Callables(vec![Ranked { callable, rank: 0, distance: 0 }]));
    }

    pub(crate) fn settle_later(&mut self, callable: CallableId) {
        self.wait(super::agenda::Waiting::Function(callable));
    }

    pub(super) fn declare_function(&mut self, decl: &Rc<ast::Function>, modifiers: &Modifiers) {
        let id = self.new_callable(decl.clone(), modifiers);
        if decl.kind == FunctionKind::Constructor
            && !self.rules().has_constructors
            && self.rules().has_methods
        {
            self.error("HLSL has no constructors", decl.name.span);
        }
        if decl.kind == FunctionKind::Operator && !self.in_prelude() {
            self.overloaded_operators.insert(decl.name.name.clone());
        }
        if decl.specialization.is_none() {
            self.add_overload(&decl.name, id);
            return self.settle_later(id);
        }
        let primaries = self.siblings(id);
        if primaries.is_empty() {
            self.error(format!("`{}` is not a template", decl.name.name), decl.name.span);
        }
        primaries.into_iter().for_each(|primary| self.functions[primary].specializations.push(id));
    }

    /// `void S::f() { }`
    pub(super) fn define_outside_type(&mut self, decl: &Rc<ast::Function>, modifiers: &Modifiers) {
        let Some(owner) = &decl.owner else { return };
        let scope = match self.meaning(owner) {
            Meaning::Namespace(scope) => scope,
            Meaning::Type(ty) if self.structs.is_declared(ty) => self.structs[ty].scope,
            meaning if meaning.is_error() => return,
            _ => return drop(self.error("expected a struct or a namespace", owner.span)),
        };
        self.within(scope, |cx| cx.declare_function(decl, modifiers));
    }

    /// The overloads declared before this one in its own scope.
    fn siblings(&self, id: CallableId) -> Vec<CallableId> {
        let callable = &self.functions[id];
        match self.scopes[callable.scope].names.get(&callable.decl.name.name) {
            Some((Entity::Callables(all), _)) => {
                all.iter().map(|ranked| ranked.callable).take_while(|other| *other != id).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Resolves a declaration's signature, joins it to its prototype, and queues its body.
    pub(super) fn settle_function(&mut self, mut id: CallableId) {
        if self.budget.exhausted {
            return;
        }
        let (siblings, span) = (self.siblings(id), self.functions[id].decl.name.span);
        if !self.allow_width(siblings.len() + 1, "overloads of this name", span) {
            return;
        }
        if let Some(earlier) = siblings.into_iter().find(|other| self.same_signature(*other, id)) {
            if !self.join(earlier, id) {
                return;
            }
            id = earlier;
        }
        let Callable { decl, scope, owner, .. } = &self.functions[id];
        let (decl, scope, is_free) = (decl.clone(), *scope, owner.is_none());
        let plain =
            decl.generics.params.is_empty().then(|| self.instance(id, Vec::new(), decl.name.span));
        let is_open =
            |&instance: &InstanceId| self.functions[instance].params.iter().any(|p| p.open);
        let Some(instance) = plain.flatten().filter(|instance| !is_open(instance)) else { return };
        if decl.body.is_some() {
            let function = self.function_of(instance);
            let failed =
                self.functions[instance].params.iter().any(|param| param.ty == TypeId::ERROR);
            if is_free && !failed && self.program[function].result != TypeId::ERROR {
                let modifiers = self.functions[id].modifiers.clone();
                self.detached(scope, |cx| cx.dialect().function(cx, function, &modifiers, &decl));
            }
        }
    }

    fn same_signature(&mut self, a: CallableId, b: CallableId) -> bool {
        let (first, second) = (self.functions[a].decl.clone(), self.functions[b].decl.clone());
        let counts =
            |decl: &ast::Function| (decl.params.len(), decl.generics.params.len(), decl.is_const);
        if counts(&first) != counts(&second) || first.kind == FunctionKind::Conversion {
            return false;
        }
        if !first.generics.params.is_empty() {
            return first.body.is_none() && second.body.is_some();
        }
        let mut types = |id, span| {
            let instance = self.instance(id, Vec::new(), span)?;
            let params = self.functions[instance].params.iter();
            params
                .map(|param| (param.ty != TypeId::ERROR).then_some((param.ty, param.precision)))
                .collect::<Option<Vec<_>>>()
        };
        let types = (types(a, first.name.span), types(b, second.name.span));
        types.0.is_some() && types.0 == types.1
    }

    /// Makes a later declaration part of an earlier one. True if it brings the body.
    fn join(&mut self, earlier: CallableId, later: CallableId) -> bool {
        let Callable { decl, modifiers, scope, .. } = &self.functions[later];
        let (decl, modifiers) = (decl.clone(), modifiers.clone());
        if let Some((Entity::Callables(all), _)) =
            self.scopes[*scope].names.get_mut(&decl.name.name)
        {
            all.retain(|ranked| ranked.callable != later);
        }
        let first = self.functions[earlier].decl.clone();
        let shape = |id: CallableId| {
            let instance = &self.functions[(*self.functions[id].instances.get(&[][..])?)?];
            Some((instance.result, instance.params.clone()))
        };
        if first.body.is_some() && decl.body.is_some() {
            self.report_redefinition(&decl.name, first.name.span);
            return false;
        }
        if decl.generics.params.is_empty() && shape(earlier) != shape(later) {
            let message = format!(
                "`{}` was declared with another result or other qualifiers",
                decl.name.name
            );
            self.error(message, decl.name.span);
        }
        if decl.body.is_none() {
            return false;
        }
        let callable = &mut self.functions[earlier];
        (callable.decl, callable.modifiers) = (decl, modifiers);
        let mut made: Vec<_> = callable.instances.values().flatten().copied().collect();
        made.retain(|&instance| self.functions[instance].function.is_some());
        made.sort_by_cached_key(|instance| instance.0);
        self.agenda.queue.extend(made.into_iter().map(Job::Body));
        true
    }

    /// The signature for these generic arguments.
    pub(crate) fn instance(
        &mut self,
        id: CallableId,
        args: Vec<Arg>,
        site: Span,
    ) -> Option<InstanceId> {
        if let Some(known) = self.functions[id].instances.get(&args) {
            return *known;
        }
        self.functions[id].instances.insert(args.clone(), None);
        let (decl, outer) = (self.functions[id].decl.clone(), self.functions[id].scope);
        let scope =
            if args.is_empty() { outer } else { self.bind(outer, &decl.generics, &args, site) };
        let resolve = |cx: &mut Self| cx.detached(scope, |cx| cx.signature(id, &decl));
        let (params, result) = self.nested_declaration(site, resolve)?;
        let instance = Instance {
            callable: id,
            args,
            scope,
            params,
            result,
            function: None,
            started: false,
            writes_this: true,
        };
        let instance = self.specialized(&instance).unwrap_or(instance);
        Some(self.functions.add_instance(id, instance.args.clone(), instance))
    }

    fn specialized(&mut self, general: &Instance) -> Option<Instance> {
        self.functions[general.callable].specializations.clone().into_iter().find_map(|id| {
            let (decl, scope) = (self.functions[id].decl.clone(), self.functions[id].scope);
            let written = self.detached(scope, |cx| {
                cx.generic_args(decl.specialization.as_deref().unwrap_or_default())
            })?;
            let special = self.instance(id, Vec::new(), decl.name.span)?;
            let special = &self.functions[special];
            let agrees = written.iter().zip(&general.args).all(|(a, b)| a.same(b));
            (agrees && special.params == general.params)
                .then(|| Instance { args: general.args.clone(), ..special.clone() })
        })
    }

    /// The instance of a function with parameters of interface types, for these concrete ones.
    pub(super) fn close(&mut self, open: InstanceId, types: &[TypeId], site: Span) -> InstanceId {
        let mut instance = self.functions[open].clone();
        let mut key = instance.args.clone();
        for (param, ty) in instance.params.iter_mut().zip(types) {
            if std::mem::take(&mut param.open) {
                param.ty = *ty;
                key.push(Arg::Type(*ty));
            }
        }
        if let Some(Some(known)) = self.functions[instance.callable].instances.get(&key) {
            return *known;
        }
        instance.scope = self.bind(instance.scope, &ast::Generics::default(), &[], site);
        self.functions.add_instance(instance.callable, key, instance)
    }

    pub(super) fn signature(
        &mut self,
        id: CallableId,
        decl: &ast::Function,
    ) -> (Vec<Param>, Option<TypeId>) {
        let mut params = Vec::with_capacity(decl.params.len());
        for (declared, param) in decl.params.iter().enumerate() {
            let has = |keyword| param.modifiers.has(keyword);
            let mode = match () {
                _ if has("__ref") => Mode::Ref,
                _ if has("inout") || has("in") && has("out") => Mode::InOut,
                _ if has("out") => Mode::Out,
                _ if has("groupshared") => Mode::Ref,
                _ => Mode::In,
            };
            let (meanings, in_pack) = match self.type_or_interface(&param.ty) {
                Meaning::Pack(items) => (items, true),
                meaning => (vec![meaning], false),
            };
            for meaning in meanings {
                let (ty, interface) = match meaning {
                    Meaning::Interface(interface) if !has(NEW_VALUE) => {
                        (TypeId::ERROR, Some(interface))
                    }
                    meaning => (self.as_type(meaning, param.ty.span), None),
                };
                let ty = if in_pack { ty } else { self.storable(ty, param.span) };
                let is_unsized = matches!(self.program.types[ty], Type::Array(element, Length::Runtime) if !self.program.types.is_resource(element));
                let open =
                    interface.is_some() || is_unsized && self.rules().sizes_parameters_by_argument;
                params.push(Param {
                    ty: self.qualify(&param.modifiers, ty),
                    mode,
                    precision: self.dialect().precision_named(self, &param.ty),
                    declared,
                    in_pack,
                    open,
                    interface,
                });
            }
        }
        let result = match &decl.result {
            None if decl.kind == FunctionKind::Constructor => self.functions[id].owner,
            None => Some(TypeId::VOID),
            Some(ty) if ty.as_name() == Some("auto") && self.rules().has_auto => None,
            Some(ty) => match dispatch::declared_type(self, ty) {
                Meaning::Interface(_) => None,
                meaning => Some(self.as_type(meaning, ty.span)),
            },
        };
        (params, result)
    }

    /// The function in the tree, whose body is checked later unless callers depend on it.
    pub(crate) fn function_of(&mut self, id: InstanceId) -> FunctionId {
        let instance = &self.functions[id];
        if let Some(function) = instance.function {
            return function;
        }
        let callable = &self.functions[instance.callable];
        let (decl, receiver) = (&callable.decl, callable.receiver);
        let name = decl.name.name.trim_start_matches('_');
        let name = match callable.owner {
            Some(owner) => format!("{}_{name}", self.type_name(owner)),
            None => decl.name.name.to_string(),
        };
        let mut function =
            Function::new(name, instance.result.unwrap_or(TypeId::ERROR), decl.name.span);
        if let Some(owner) = callable.owner.filter(|_| receiver != Receiver::None) {
            let mode = match receiver {
                Receiver::Read => Mode::In,
                Receiver::Written => Mode::InOut,
                _ => Mode::Ref,
            };
            function.add_parameter(Local::new("this", owner, decl.name.span), mode);
        }
        for param in &instance.params {
            function
                .add_parameter(parameter_local(&decl.params[param.declared], param.ty), param.mode);
        }
        let function = self.program.add_function(function);
        errors::add_error_parameters(self, id, function);
        self.functions[id].function = Some(function);
        self.agenda.check_later(Job::Body(id));
        dispatch::dispatch_later(self, id, function);
        function
    }
}

pub(super) fn parameter_local(param: &ast::Param, ty: TypeId) -> Local {
    match &param.name {
        Some(name) => Local::new(&*name.name, ty, name.span),
        None => Local::new("", ty, param.span),
    }
}

//! The queue of checking that can wait, which is mostly the bodies of functions.

use super::Checker;
use super::agenda::Job;
use super::body::Returns;
use super::callables::{Callable, CallableId, Instance, InstanceId, Receiver};
use super::functions::parameter_local;
use super::generics::Arg;
use super::scope::Entity;
use crate::slang::{View, errors, interfaces, lambdas, views};

use shaderlens_syntax::ast::{self, FunctionKind, Ident};
use shaderlens_tree::{FunctionId, Local, LocalId, Mode, TypeId};

impl Checker {
    pub(crate) fn check_queued(&mut self) {
        while let Some(job) = self.agenda.queue.pop_front() {
            match job {
                Job::Body(instance) => self.check_body(instance),
                Job::Struct(ty, span) => interfaces::check_requirements(self, ty, span),
                Job::Constraints(generic, scope, span) => {
                    self.check_constraints(generic, scope, span)
                }
            }
            self.settle_waiting();
        }
    }

    pub(crate) fn check_body(&mut self, id: InstanceId) {
        let instance = &self.functions[id];
        let decl = self.functions[instance.callable].decl.clone();
        let Some(block) = decl.body.as_ref().filter(|_| !instance.started) else { return };
        let scope = self.scopes.child(instance.scope);
        let function = self.function_of(id);
        self.functions[id].started = true;
        let check = |cx: &mut Self| {
            cx.detached(scope, |cx| cx.check_statements(id, function, &decl, block))
        };
        self.nested_declaration(decl.name.span, check);
    }

    fn check_statements(
        &mut self,
        id: InstanceId,
        function: FunctionId,
        decl: &ast::Function,
        block: &ast::Block,
    ) {
        let Instance { callable, params, result, .. } = self.functions[id].clone();
        let Callable { owner, receiver, .. } = self.functions[callable];
        let span = decl.name.span;
        self.body.result = Some(result.map_or(Returns::Inferred(None), Returns::Type));
        if let Some(owner) = owner.filter(|_| receiver != Receiver::None) {
            let (this, _) = self.body.new_local("this", owner, span);
            self.body.this = Some(this);
            if !lambdas::enter_closure(self, callable) {
                self.define_local(&Ident { name: "this".into(), span }, this);
            }
            let reason = if self.rules().methods_are_const {
                "the method is not marked `[mutating]`"
            } else {
                "the method is `const`"
            };
            self.body.facts[this.index()].fixed = (receiver == Receiver::Read).then_some(reason);
        }
        let mut params = params.iter().peekable();
        for (declared, syntax) in decl.params.iter().enumerate() {
            let mut locals: Vec<LocalId> = Vec::new();
            let mut in_pack = true;
            while let Some(param) = params.next_if(|param| param.declared == declared) {
                let Local { name, ty, span, .. } = parameter_local(syntax, param.ty);
                let (local, _) = self.body.new_local(&name, ty, span);
                self.body.locals[local.index()].qualifiers =
                    self.qualifiers(&syntax.modifiers, Some(&syntax.ty), ty);
                self.body.facts[local.index()].is_reference = param.mode == Mode::Ref;
                let fixed = syntax.modifiers.has("const") || syntax.modifiers.has("__constref");
                self.body.facts[local.index()].fixed = fixed.then_some("it is constant");
                self.body.facts[local.index()].view = param
                    .interface
                    .map(View::Interface)
                    .or_else(|| views::view_of_type(self, self.scopes.current, &syntax.ty));
                locals.push(local);
                in_pack = param.in_pack;
            }
            let body = self.body.id;
            match &syntax.name {
                Some(name) if !in_pack => self.define_local(name, locals[0]),
                Some(name) => {
                    let items = locals.into_iter().map(|local| Entity::Local { body, local });
                    self.define(name, Entity::Pack(items.collect()));
                }
                None => {}
            }
        }
        let mut out = Vec::new();
        errors::begin_throwing(self, id, span, &mut out);
        if let Some(owner) = owner.filter(|_| decl.kind == FunctionKind::Constructor) {
            self.begin_construction(owner, span, &mut out);
        }
        let result = self.function_body(block, &decl.name, &mut out);
        let writes_this = self.body.this_written;
        let instance = &mut self.functions[id];
        (instance.result, instance.writes_this) = (Some(result), writes_this);
        lambdas::leave_closure(self, callable);
        let modifiers = &self.functions[callable].modifiers;
        let qualifiers = self.qualifiers(modifiers, decl.result.as_ref(), result);
        let function = &mut self.program[function];
        if receiver == Receiver::Inferred && !writes_this {
            function.parameters[0].mode = Mode::In;
        }
        (function.result, function.span, function.body) = (result, span, Some(out));
        function.body_span = block.span;
        function.result_qualifiers = qualifiers;
        function.locals = std::mem::take(&mut self.body.locals);
    }

    /// Looks for misspelt names in the generic functions that nothing has instantiated.
    pub(super) fn try_unused_generics(&mut self) {
        self.try_unused_structs();
        let mut next = 0;
        while let Some(callable) = self.functions.get(CallableId(next)) {
            next += 1;
            let setting = self.scopes[callable.scope].setting;
            let used =
                callable.instances.values().flatten().any(|&made| self.functions[made].started);
            let (decl, outer) = (callable.decl.clone(), callable.scope);
            if used || setting.prelude || setting.depth > 0 && !setting.trial || decl.body.is_none()
            {
                continue;
            }
            let args = vec![Arg::Type(TypeId::ERROR); decl.generics.params.len()];
            let scope = self.trial_scope(outer, &decl.generics, decl.name.span);
            let callable = CallableId(next - 1);
            let (params, result) = self.detached(scope, |cx| cx.signature(callable, &decl));
            let instance = Instance {
                callable,
                args,
                scope,
                params,
                result,
                function: None,
                started: false,
                writes_this: true,
            };
            let instance = self.functions.add_instance(callable, instance.args.clone(), instance);
            self.check_body(instance);
            // What a trial asks for is no part of the program.
            self.agenda.queue.clear();
        }
    }
}

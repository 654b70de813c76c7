//! Calls of functions, methods and constructors.

use super::assign::WriteBack;
use super::body::{any_error, sequence};
use super::callables::{InstanceId, Receiver};
use super::choice::{Choice, Target};
use super::meaning::{Meaning, Overloads, Role};
use super::scope::{Entity, Want};
use super::{Call, Checker};
use crate::builtins;
use crate::slang::{dispatch, errors, interfaces, properties, views};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, FunctionKind, Ident};
use shaderlens_tree::{Expr, ExprKind, Mode, TypeId};

impl Checker {
    pub(super) fn call(&mut self, callee: &ast::Expr, args: &[ast::Expr], span: Span) -> Meaning {
        if let Some(meaning) = self.dialect().syntax_call(self, callee, args, span) {
            return meaning;
        }
        let target = match self.meaning_as(callee, Role::Callee) {
            Meaning::Generic(generic) if self.has_defaults(generic) => {
                self.instantiate(generic, Vec::new(), span)
            }
            target => dispatch::changeable(self, target, span),
        };
        if target.is_error() {
            // The arguments may have faults of their own, but need not be values.
            self.meanings(args);
            return target;
        }
        let args = self.arguments(args);
        Meaning::Value(match target {
            _ if any_error(&args) => Expr::error(span),
            Meaning::Type(ty) => self.construct(ty, args, span),
            Meaning::Overloads(overloads) => self.call_overloads(overloads, args, span),
            Meaning::Value(value) => match self.methods(value, "operator()", callee.span) {
                Ok(overloads) => self.call_overloads(overloads, args, span),
                Err(value) => self.error(
                    format!("a `{}` cannot be called", self.type_name(value.ty)),
                    callee.span,
                ),
            },
            Meaning::Interface(interface) => match <[Expr; 1]>::try_from(args) {
                Ok([value])
                    if interfaces::implementing(self, &value, interface) != TypeId::ERROR =>
                {
                    value
                }
                Ok(_) => Expr::error(span),
                Err(_) => self.error("an interface cannot be constructed", span),
            },
            other => self.error(format!("cannot call {}", self.describe(&other)), callee.span),
        })
    }

    /// The methods of this name, or the receiver back.
    pub(crate) fn methods(
        &mut self,
        receiver: Expr,
        name: &str,
        span: Span,
    ) -> Result<Overloads, Expr> {
        match self.find_member(receiver.ty, name, Want::Anything) {
            Some(Entity::Callables(found)) => {
                Ok(Overloads::new(Ident { name: name.into(), span }, found, Some(receiver)))
            }
            _ => Err(receiver),
        }
    }

    /// The cost of the overload that fits best, if any does. Reports nothing.
    pub(crate) fn best_cost(
        &mut self,
        overloads: &Overloads,
        args: &[Expr],
        span: Span,
    ) -> Option<u32> {
        self.declared_candidates(overloads, args, span)
            .iter()
            .filter_map(|candidate| candidate.cost())
            .min()
    }

    pub(crate) fn call_overloads(
        &mut self,
        mut overloads: Overloads,
        args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        if any_error(&args) {
            return Expr::error(span);
        }
        views::narrow_by_views(self, &mut overloads, &args, span);
        let mut candidates = self.declared_candidates(&overloads, &args, span);
        let fits = candidates.iter().filter_map(|candidate| candidate.cost()).min();
        let generics =
            if overloads.built_in { self.plain_args(&overloads.generics, span) } else { None };
        let mut call =
            Call { name: overloads.name, generics: generics.unwrap_or_default(), args, span };
        let mut signatures = Vec::new();
        if overloads.built_in && fits.is_none() {
            let special = match &overloads.receiver {
                Some(receiver) => self.built_in_method(receiver, &call),
                None => self.dialect().intrinsic(self, &call),
            };
            if let Some(result) = special {
                return result;
            }
        }
        if let Some(receiver) = overloads.receiver.as_ref().filter(|_| candidates.is_empty()) {
            return self.report_no_member(receiver.ty, &call.name);
        }
        if overloads.built_in && overloads.receiver.is_none() && fits != Some(0) {
            signatures = builtins::signatures(self, &call);
            candidates.extend(self.built_in_candidates(&signatures, &call.args));
        }
        let shown = match candidates.first().map(|candidate| candidate.target) {
            Some(Target::Declared(id, _)) if &*call.name.name == "__init" => {
                self.functions[id].owner
            }
            _ => None,
        };
        let shown = shown.map(|owner| self.type_name(owner));
        let name = shown.as_deref().unwrap_or(&call.name.name);
        match (Choice { name, candidates: &candidates, args: &call.args, span }).best(self) {
            Some(Target::Declared(_, Some(instance))) => {
                self.invoke(instance, overloads.receiver, call.args, &call.name, span)
            }
            Some(Target::BuiltIn(index)) => {
                self.observe(super::Event::Call(&call.name, None));
                let (signature, mut back) = (&signatures[index], WriteBack::default());
                self.open_arguments(&mut call.args, &signature.params, &mut back);
                let Some(args) = self.convert_arguments(call.args, &signature.params) else {
                    return Expr::error(span);
                };
                let result = builtins::build(self, signature, Call { args, ..call });
                self.close_write_back(back, result)
            }
            _ => Expr::error(span),
        }
    }

    fn built_in_method(&mut self, receiver: &Expr, call: &Call) -> Option<Expr> {
        let is_length = self.rules().length_method == &*call.name.name;
        if is_length
            && call.args.is_empty()
            && let Some(length) = self.length_of(receiver, call.span)
        {
            return Some(length);
        }
        self.dialect().method(self, receiver, call)
    }

    fn open_arguments(
        &mut self,
        args: &mut [Expr],
        params: &[(TypeId, Mode)],
        back: &mut WriteBack,
    ) {
        for (arg, _) in args.iter_mut().zip(params).filter(|(_, (_, mode))| *mode != Mode::In) {
            properties::open_place(self, arg, back, true);
        }
    }

    pub(super) fn convert_arguments(
        &mut self,
        args: Vec<Expr>,
        params: &[(TypeId, Mode)],
    ) -> Option<Vec<Expr>> {
        let convert = |(arg, &(ty, mode)): (Expr, &(TypeId, Mode))| match mode {
            Mode::In => self.coerce(arg, ty),
            _ if !self.writable(&arg) => Expr::error(arg.span),
            _ => self.structs.upcast(arg, ty).unwrap_or_else(|arg| arg.convert(ty)),
        };
        let args: Vec<_> = args.into_iter().zip(params).map(convert).collect();
        (!any_error(&args)).then_some(args)
    }

    /// Calls an instance with arguments that are known to fit it.
    pub(crate) fn invoke(
        &mut self,
        id: InstanceId,
        receiver: Option<Expr>,
        mut args: Vec<Expr>,
        name: &Ident,
        span: Span,
    ) -> Expr {
        self.observe(super::Event::Call(name, Some(self.functions[id].callable)));
        let function = self.function_of(id);
        let callable = &self.functions[self.functions[id].callable];
        let (kind, owner, first) = (callable.receiver, callable.owner, callable.first.clone());
        let is_getter = callable.setter.is_some();
        if self.functions[id].result.is_none() || kind == Receiver::Inferred {
            self.check_body(id);
        }
        let instance = self.functions[id].clone();
        let Some(result) = instance.result else {
            return self
                .error(format!("the result of `{}` cannot be worked out here", name.name), span);
        };
        let params: Vec<_> = instance.params.iter().map(|param| (param.ty, param.mode)).collect();
        let mut back = WriteBack::default();
        let mut all = Vec::with_capacity(params.len() + 1);
        match (owner.filter(|_| kind != Receiver::None), receiver) {
            (Some(owner), receiver) => {
                let Some(mut this) = self.receiver_for(owner, receiver, name) else {
                    return Expr::error(span);
                };
                if kind == Receiver::Written || kind == Receiver::Inferred && instance.writes_this {
                    properties::open_place(self, &mut this, &mut back, true);
                    let is_known =
                        kind == Receiver::Written || self.program[function].body.is_some();
                    let is_temporary = matches!(
                        this.root().kind,
                        ExprKind::Call(..) | ExprKind::Construct(_) | ExprKind::Current
                    );
                    if kind == Receiver::Inferred
                        && (is_temporary || !is_known && self.unwritable(&this).is_some())
                    {
                        this = self.body.variable(this, &mut back.before);
                    } else if !self.writable(&this) {
                        return Expr::error(span);
                    }
                }
                all.push(this);
            }
            (None, Some(unused))
                if first.kind != FunctionKind::Constructor && unused.has_effects() =>
            {
                back.before.push(self.effect(unused));
            }
            _ => {}
        }
        for param in instance.params.iter().skip(args.len()) {
            let Some(default) = &first.params[param.declared].default else {
                return Expr::error(span);
            };
            let value = self.replay(instance.scope, default);
            args.push(Expr { span, ..value });
        }
        self.open_arguments(&mut args, &params, &mut back);
        let Some(args) = self.convert_arguments(args, &params) else { return Expr::error(span) };
        all.extend(args);
        views::note_result(self, function, &first);
        if is_getter {
            self.slang.getters.insert(function, id);
        }
        let (call, failure) =
            errors::call_that_may_throw(self, id, function, all, result, span, &mut back.before);
        back.after.extend(failure);
        self.close_write_back(back, call)
    }

    /// Checks a default value where it was declared, for use in the current function.
    pub(super) fn replay(&mut self, scope: super::scope::ScopeId, value: &ast::Expr) -> Expr {
        self.budget.replays += 1;
        let check = |cx: &mut Self| cx.within(scope, |cx| cx.expression(value));
        let checked = self.nested_declaration(value.span, check);
        self.budget.replays -= 1;
        checked.unwrap_or(Expr::error(value.span))
    }

    /// The result of a call, once what it wrote has been passed on to setters.
    pub(super) fn close_write_back(&mut self, mut back: WriteBack, result: Expr) -> Expr {
        if back.after.is_empty() || result.ty == TypeId::ERROR {
            return sequence(back.before, result);
        }
        let result = if result.ty == TypeId::VOID {
            let nothing = super::body::zero(TypeId::VOID, result.span);
            back.before.push(self.effect(result));
            nothing
        } else {
            self.body.temporary(result, &mut back.before)
        };
        back.before.extend(back.after);
        sequence(back.before, self.rvalue(result))
    }
}

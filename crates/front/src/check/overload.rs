//! How well each overload fits a call, whether it is declared or built in.

use super::callables::{CallableId, InstanceId, Param};
use super::choice::{Candidate, Choice, Fit, Misfit, Target};
use super::generics::Arg;
use super::meaning::Overloads;
use super::scope::Ranked;
use super::{Call, Checker, Signature};
use crate::slang::interfaces;
use shaderlens_model::Span;
use shaderlens_tree::{Expr, Mode, Type, TypeId};

/// A declared function wins over a built-in one that fits as well.
const BUILT_IN_RANK: u32 = 1000;

impl Checker {
    /// The index of the best overload and the arguments converted for it, or reports the candidates.
    pub fn choose(&mut self, call: &Call, overloads: &[Signature]) -> Option<(usize, Vec<Expr>)> {
        self.observe(super::Event::Offer(overloads));
        let candidates = self.built_in_candidates(overloads, &call.args);
        let Target::BuiltIn(index) = Choice {
            name: &call.name.name,
            candidates: &candidates,
            args: &call.args,
            span: call.span,
        }
        .best(self)?
        else {
            return None;
        };
        Some((index, self.convert_arguments(call.args.clone(), &overloads[index].params)?))
    }

    pub(super) fn built_in_candidates(
        &mut self,
        signatures: &[Signature],
        args: &[Expr],
    ) -> Vec<Candidate> {
        let candidate = |(index, signature): (usize, &Signature)| {
            let cost = self.fit(&signature.params, signature.params.len(), args);
            let fit = cost.map(|cost| Fit {
                cost,
                rank: BUILT_IN_RANK,
                defaults: index,
                ..Fit::default()
            });
            Candidate { target: Target::BuiltIn(index), params: signature.params.clone(), fit }
        };
        signatures.iter().enumerate().map(candidate).collect()
    }

    pub(super) fn declared_candidates(
        &mut self,
        overloads: &Overloads,
        args: &[Expr],
        span: Span,
    ) -> Vec<Candidate> {
        self.budget.steps += overloads.candidates.len();
        let states_precision = |ranked: &Ranked| {
            let mut params = self.functions[ranked.callable].decl.params.iter();
            params.any(|param| self.dialect().precision_named(self, &param.ty).is_some())
        };
        let all = &overloads.candidates;
        let by_precision = all.len() > 1 && all.iter().any(states_precision);
        let candidate = |&Ranked { callable, rank, distance }: &Ranked| {
            let instance = match self.instance_for(callable, overloads, args, span) {
                Ok(instance) => instance,
                Err(misfit) => {
                    return Candidate {
                        target: Target::Declared(callable, None),
                        params: Vec::new(),
                        fit: Err(misfit),
                    };
                }
            };
            let first = self.functions[callable].first.clone();
            let declared = &self.functions[instance].params;
            let has_default =
                |index: usize| first.params.get(index).is_some_and(|param| param.default.is_some());
            let required = declared
                .iter()
                .rposition(|param| !has_default(param.declared))
                .map_or(0, |last| last + 1);
            let params: Vec<_> = declared.iter().map(|param| (param.ty, param.mode)).collect();
            let generic = self.scopes[self.functions[instance].scope].setting.depth
                != self.scopes[self.functions[callable].scope].setting.depth;
            let defaults = params.len().saturating_sub(args.len());
            let differs =
                |(param, arg): &(&Param, &Expr)| param.precision != self.precision_of(arg);
            let precision =
                declared.iter().zip(args).filter(|it| by_precision && differs(it)).count();
            let fit = self.fit(&params, required, args).map(|cost| Fit {
                cost,
                precision,
                rank,
                generic,
                distance,
                defaults,
            });
            Candidate { target: Target::Declared(callable, Some(instance)), params, fit }
        };
        overloads.candidates.iter().map(candidate).collect()
    }

    fn instance_for(
        &mut self,
        id: CallableId,
        overloads: &Overloads,
        args: &[Expr],
        span: Span,
    ) -> Result<InstanceId, Misfit> {
        let (decl, scope) = (self.functions[id].decl.clone(), self.functions[id].scope);
        let instance = if decl.generics.params.is_empty() {
            if !overloads.generics.is_empty() {
                return Err(Misfit::Generic("it is not generic".into()));
            }
            if !decl.generics.constraints.is_empty() {
                self.detached(scope, |cx| {
                    interfaces::constraints_hold(cx, &decl.generics.constraints)
                })
                .map_err(Misfit::Generic)?;
            }
            self.instance(id, Vec::new(), span)
        } else {
            let generics = self
                .infer_call(&decl, scope, &overloads.generics, args, span)
                .map_err(Misfit::Generic)?;
            self.generic_instance(id, generics, overloads.candidates.len() > 1, span)?
        };
        let instance = instance.ok_or(Misfit::Broken)?;
        let params = self.functions[instance].params.clone();
        if params.iter().all(|param| !param.open) {
            return Ok(instance);
        }
        if params.iter().skip(args.len()).any(|param| param.open) {
            return Err(Misfit::Count { least: params.len(), most: params.len() });
        }
        for (param, arg) in params.iter().zip(args) {
            let element = |ty| {
                if let Type::Array(element, _) = self.program.types[ty] {
                    Some(element)
                } else {
                    None
                }
            };
            match param.interface {
                Some(interface) => interfaces::require_conformance(self, arg.ty, interface)
                    .map_err(Misfit::Generic)?,
                None if param.open && element(param.ty) != element(arg.ty) => return Ok(instance),
                None => {}
            }
        }
        let types: Vec<_> = args.iter().map(|arg| arg.ty).collect();
        Ok(self.close(instance, &types, span))
    }

    fn generic_instance(
        &mut self,
        id: CallableId,
        args: Vec<Arg>,
        has_rivals: bool,
        span: Span,
    ) -> Result<Option<InstanceId>, Misfit> {
        if let Some(&Some(known)) = self.functions[id].instances.get(&args) {
            return Ok(Some(known));
        }
        let (decl, outer) = (self.functions[id].decl.clone(), self.functions[id].scope);
        if !decl.generics.constraints.is_empty() {
            let scope = self.bind(outer, &decl.generics, &args, span);
            self.detached(scope, |cx| interfaces::constraints_hold(cx, &decl.generics.constraints))
                .map_err(Misfit::Generic)?;
        }
        if !has_rivals || self.rules().constrains_generics {
            return Ok(self.instance(id, args, span));
        }
        // As in C++, a template whose signature fails for these arguments steps aside.
        self.tentatively(|cx| cx.instance(id, args.clone(), span)).ok_or_else(|| {
            self.functions[id].instances.remove(&args);
            Misfit::Generic("its signature is not valid for these arguments".into())
        })
    }

    fn fit(
        &mut self,
        params: &[(TypeId, Mode)],
        least: usize,
        args: &[Expr],
    ) -> Result<u32, Misfit> {
        if !(least..=params.len()).contains(&args.len()) {
            return Err(Misfit::Count { least, most: params.len() });
        }
        let mut total = 0u32;
        for (index, (&(ty, mode), arg)) in params.iter().zip(args).enumerate() {
            let cost = match mode {
                _ if ty == arg.ty && !arg.untyped => Some(0),
                _ if ty == TypeId::ERROR => return Err(Misfit::Broken),
                Mode::In => self.conversion_cost(arg, ty),
                Mode::Ref => (ty == arg.ty).then_some(0),
                Mode::Out | Mode::InOut => self.write_back_cost(arg, ty, mode),
            };
            total = total.saturating_add(cost.ok_or(Misfit::Argument(index))?);
        }
        Ok(total)
    }

    pub(crate) fn type_list(&self, args: &[Expr]) -> String {
        args.iter().map(|arg| self.type_name(arg.ty)).collect::<Vec<_>>().join(", ")
    }
}

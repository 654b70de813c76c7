//! `__init`, the constructor that a struct has without one, and the casts that call them.

use crate::check::Checker;
use crate::check::convert::cost;
use crate::check::lists::is_zero;
use crate::check::meaning::Overloads;
use crate::check::scope::{Entity, Want};
use shaderlens_model::Span;
use shaderlens_syntax::ast::Ident;
use shaderlens_tree::{Expr, Type, TypeId};

impl Checker {
    /// Those that a struct declares, in itself or in extensions.
    pub(crate) fn constructors(&mut self, ty: TypeId, span: Span) -> Option<Overloads> {
        matches!(self.program.types[ty], Type::Struct(_))
            .then(|| self.any_constructors(ty, span))?
    }

    fn any_constructors(&mut self, ty: TypeId, span: Span) -> Option<Overloads> {
        match self
            .rules()
            .has_constructors
            .then(|| self.find_member(ty, "__init", Want::Anything))??
        {
            Entity::Callables(found) => {
                Some(Overloads::new(Ident { name: "__init".into(), span }, found, None))
            }
            _ => None,
        }
    }

    /// Gives the arguments back where HLSL's rules apply.
    pub(crate) fn slang_construct(
        &mut self,
        ty: TypeId,
        mut args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr, Vec<Expr>> {
        if !matches!(self.program.types[ty], Type::Struct(_)) {
            let is_built_in = args.iter().all(|arg| self.program.types.scalar_of(arg.ty).is_some());
            let added = if self.has_extensions() { self.any_constructors(ty, span) } else { None };
            return match added {
                Some(added)
                    if self
                        .best_cost(&added, &args, span)
                        .is_some_and(|cost| cost == 0 || !is_built_in) =>
                {
                    Ok(self.call_overloads(added, args, span))
                }
                _ if args.len() == 1 && args[0].ty == self.list_type => {
                    Ok(self.coerce(args.remove(0), ty))
                }
                _ => Err(args),
            };
        }
        if self.program.types.is_tagged(ty) {
            return Ok(match args.pop().filter(|_| args.is_empty()) {
                Some(only) => self.coerce(only, ty),
                None => {
                    self.error("a type that is known only at run time cannot be constructed", span)
                }
            });
        }
        let is_copy = matches!(&args[..], [only] if self.derives(only.ty, ty));
        if let Some(constructors) = self.constructors(ty, span).filter(|_| !args.is_empty()) {
            let has_own = self
                .structs
                .get(&ty)
                .is_some_and(|info| self.scopes[info.scope.0].names.contains_key("__init"));
            let cost = self.best_cost(&constructors, &args, span);
            if if is_copy { cost == Some(0) } else { has_own || cost.is_some() } {
                return Ok(self.call_overloads(constructors, args, span));
            }
        }
        Ok(match () {
            _ if args.is_empty() => self.default_value(ty, span),
            _ if is_copy => self.coerce(args.remove(0), ty),
            _ => self.by_members(ty, args, span),
        })
    }

    /// A cast that is no conversion of numbers.
    pub(crate) fn slang_cast(&mut self, value: Expr, ty: TypeId, span: Span) -> Expr {
        let is_aggregate = matches!(self.program.types[ty], Type::Struct(_) | Type::Array(..));
        // Up to the 2026 language, `(S)0` is another way to write `{}`.
        let means_default = self.slang.version.is_none_or(|year| year <= 2026)
            && value.ty == TypeId::I32
            && self.literal(&value).is_some_and(is_zero);
        if self.converts(&value, ty) {
            return self.coerce(value, ty);
        }
        if is_aggregate
            && means_default
            && matches!(value.kind, shaderlens_tree::ExprKind::Literal(_))
        {
            return self.default_value(ty, span);
        }
        let from = value.ty;
        self.slang_construct(ty, vec![value], span)
            .unwrap_or_else(|_| self.report_bad_cast(from, ty, span))
    }

    fn implicit_constructors(&mut self, ty: TypeId, span: Span) -> Option<Overloads> {
        let mut found = self.constructors(ty, span)?;
        found
            .candidates
            .retain(|one| self.callables[one.callable.0].modifiers.has("__implicit_conversion"));
        Some(found).filter(|found| !found.candidates.is_empty())
    }

    pub(crate) fn implicit_constructor_cost(&mut self, value: &Expr, ty: TypeId) -> Option<u32> {
        if let Some(held) = self.unwrapped(value, ty) {
            return self.conversion_cost(&held, ty).map(|cost| cost + cost::CONSTRUCTOR);
        }
        let constructors = self.implicit_constructors(ty, value.span)?;
        if !self.slang.converting.insert(ty) {
            return None;
        }
        let cost = self.best_cost(&constructors, std::slice::from_ref(value), value.span);
        self.slang.converting.remove(&ty);
        Some(cost? + cost::CONSTRUCTOR)
    }

    pub(crate) fn construct_implicitly(&mut self, value: Expr, ty: TypeId) -> Expr {
        let span = value.span;
        if let Some(held) = self.unwrapped(&value, ty) {
            return self.coerce(held, ty);
        }
        match self.implicit_constructors(ty, span) {
            Some(constructors) => self.call_overloads(constructors, vec![value], span),
            None => self.report_bad_cast(value.ty, ty, span),
        }
    }
}

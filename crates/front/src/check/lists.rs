//! Initialiser lists and default values, as far as the dialects agree on them.

use super::Checker;
use super::body::zero;
use super::construct::assemble;
use crate::slang::constructors;
use shaderlens_model::Span;

use shaderlens_tree::{Expr, ExprKind, Length, Literal, Member, SPELLED_SCALARS, Type, TypeId};

impl Checker {
    /// Gives an array without a length that of its initialiser.
    pub(super) fn sized_by(&mut self, ty: TypeId, value: &Expr) -> TypeId {
        let Type::Array(mut element, length) = self.program.types[ty] else { return ty };
        let count = match (&value.kind, self.program.types[value.ty]) {
            _ if value.ty == TypeId::ERROR => return TypeId::ERROR,
            (ExprKind::Construct(items), _) if value.ty == self.list_type => {
                element = items.first().map_or(element, |first| self.sized_by(element, first));
                self.dialect().list_length(self, element, items)
            }
            (_, Type::Array(from, given)) if let Some(count) = self.default_length(given) => {
                element = self.sized_by(element, &zero(from, value.span));
                if length == Length::Runtime && matches!(given, Length::Override(_)) {
                    return self.array_of(element, given, value.span);
                }

                count.into()
            }
            _ => return ty,
        };
        if length == Length::Runtime && count == 0 && !self.rules().allows_empty_arrays {
            return self.error("an array needs at least one element", value.span).ty;
        }
        let count = Length::Fixed(count.try_into().unwrap_or(u32::MAX));
        self.array_of(element, if length == Length::Runtime { count } else { length }, value.span)
    }

    pub(crate) fn scalars_of(&self, ty: TypeId) -> u64 {
        match self.program.types[ty] {
            Type::Struct(_)
                if self.measure(ty).is_some_and(|measure| measure.scalars <= SPELLED_SCALARS) =>
            {
                let scalars = |(index, member): (usize, &Member)| match self
                    .structs
                    .fields_in_unit(ty, index)
                {
                    Some(fields) => fields.len() as u64,
                    None => self.scalars_of(member.ty),
                };
                self.program.types.members(ty).iter().enumerate().map(scalars).sum()
            }
            Type::Array(element, length) if let Some(count) = self.default_length(length) => {
                self.scalars_of(element) * u64::from(count)
            }
            _ => self.measure(ty).map_or(1, |measure| measure.scalars.max(1)),
        }
    }

    pub(crate) fn scalars_in(&self, value: &Expr) -> u64 {
        match &value.kind {
            ExprKind::Construct(items) if value.ty == self.list_type => {
                items.iter().map(|item| self.scalars_in(item)).sum()
            }
            _ => self.scalars_of(value.ty),
        }
    }

    /// Builds a value from an initialiser list.
    pub(super) fn initialise(&mut self, ty: TypeId, list: Expr) -> Expr {
        let ExprKind::Construct(items) = list.kind else { return Expr::error(list.span) };
        self.dialect().initialise(self, ty, items, list.span)
    }

    pub(crate) fn can_spell(&mut self, ty: TypeId, span: Span) -> bool {
        let scalars = self.measure(ty).map_or(0, |measure| measure.scalars);
        if scalars > SPELLED_SCALARS {
            self.error(format!("this would spell out more than {SPELLED_SCALARS} scalars"), span);
        }
        scalars <= SPELLED_SCALARS && self.spend(scalars as usize, span)
    }

    /// What `T()` and `{}` give: the constructor without arguments, else defaults, else zero.
    pub(crate) fn default_value(&mut self, ty: TypeId, span: Span) -> Expr {
        if let Some(constructors) = constructors::declared(self, ty, span)
            && self.best_cost(&constructors, &[], span).is_some()
        {
            return self.call_overloads(constructors, Vec::new(), span);
        }
        self.member_defaults(ty, span)
    }

    pub(super) fn member_defaults(&mut self, ty: TypeId, span: Span) -> Expr {
        if !self.structs.initialises(&self.program.types, ty) {
            return zero(ty, span);
        }
        if self.program.types.members(ty).is_empty() && !self.can_spell(ty, span) {
            return Expr::error(span);
        }
        let parts =
            (0..self.part_count(ty)).map(|index| self.default_part(ty, index, span)).collect();
        assemble(parts, ty, span)
    }

    pub(crate) fn default_part(&mut self, ty: TypeId, index: usize, span: Span) -> Expr {
        let part = self.part_type(ty, index);
        let written = self
            .structs
            .get(ty)
            .and_then(|info| Some((info.scope, info.fields.get(index)?.clone()?)));
        match written.as_ref().and_then(|(scope, field)| Some((*scope, field.init.as_ref()?))) {
            _ if !self.spend(1, span) => Expr::error(span),
            Some((scope, value)) => {
                let value = self.replay(scope, value);
                self.coerce(value, part)
            }
            None if self.structs.initialises(&self.program.types, part) => {
                self.default_value(part, span)
            }
            None => zero(part, span),
        }
    }
}

pub(crate) fn is_zero(literal: Literal) -> bool {
    match literal {
        Literal::Bool(value) => !value,
        Literal::Int(value) => value == 0,
        Literal::Float(value) => value.to_bits() == 0,
    }
}

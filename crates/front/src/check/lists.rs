//! Initialiser lists, default values, and HLSL's casts that treat a value as a run of scalars.
//!
//! GLSL's lists mirror their type. HLSL ignores inner braces and needs exactly as many scalars as
//! the type has. Slang lets inner braces be left out, and defaults whatever is missing at the end.

use super::Checker;
use super::body::{sequence, zero};
use super::construct::assemble;
use shaderlens_model::{Language, Span};
use shaderlens_tree::SPELLED_SCALARS;
use shaderlens_tree::{Block, Expr, ExprKind, Length, Literal, Member, Type, TypeId};
use std::collections::VecDeque;

/// The values that are yet to be placed.
struct Supply {
    values: VecDeque<Expr>,
    before: Block,
    span: Span,
}

impl Checker {
    /// Gives an array without a length that of its initialiser.
    pub(super) fn sized_by(&mut self, ty: TypeId, value: &Expr) -> TypeId {
        let Type::Array(mut element, length) = self.program.types[ty] else { return ty };
        let count = match (&value.kind, self.program.types[value.ty]) {
            _ if value.ty == TypeId::ERROR => return TypeId::ERROR,
            (ExprKind::Construct(items), _) if value.ty == self.list_type => {
                element = items.first().map_or(element, |first| self.sized_by(element, first));
                let is_flat = |item: &Expr| {
                    item.ty != self.list_type && self.scalars_in(item) < self.scalars_of(element)
                };
                let by_scalars = self.language == Language::Hlsl
                    || self.is_slang()
                        && items.iter().any(is_flat)
                        && self.base_of(element).is_none();
                if by_scalars {
                    self.scalars_in(value).div_ceil(self.scalars_of(element).max(1))
                } else {
                    items.len() as u64
                }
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
        if length == Length::Runtime && count == 0 && !self.is_slang() {
            return self.error("an array needs at least one element", value.span).ty;
        }
        let count = Length::Fixed(count.try_into().unwrap_or(u32::MAX));
        self.array_of(element, if length == Length::Runtime { count } else { length }, value.span)
    }

    fn scalars_of(&self, ty: TypeId) -> u64 {
        match self.program.types[ty] {
            Type::Struct(_)
                if self.measure(ty).is_some_and(|measure| measure.scalars <= SPELLED_SCALARS) =>
            {
                let scalars =
                    |(index, member): (usize, &Member)| match self.fields_in_unit(ty, index) {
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

    fn scalars_in(&self, value: &Expr) -> u64 {
        match &value.kind {
            ExprKind::Construct(items) if value.ty == self.list_type => {
                items.iter().map(|item| self.scalars_in(item)).sum()
            }
            _ => self.scalars_of(value.ty),
        }
    }

    /// Builds a value from an initialiser list.
    pub(super) fn initialise(&mut self, ty: TypeId, list: Expr) -> Expr {
        let (span, given) = (list.span, self.scalars_in(&list));
        let ExprKind::Construct(items) = list.kind else { return Expr::error(span) };
        match self.language {
            Language::Glsl if items.is_empty() => {
                crate::glsl::require(self, "GL_EXT_null_initializer", "{}", span);
                zero(ty, span)
            }
            Language::Glsl if self.part_count(ty) == 0 => self
                .error(format!("`{}` cannot take an initialiser list", self.type_name(ty)), span),
            Language::Glsl => self.construct_by_parts(ty, items, span),
            Language::Slang => self.slang_list(ty, items, span),
            _ if items.is_empty() => zero(ty, span),
            _ if given != self.scalars_of(ty) => {
                let (name, wanted) = (self.type_name(ty), self.scalars_of(ty));
                self.error(
                    format!("`{name}` needs {wanted} values, but the list has {given}"),
                    span,
                )
            }
            _ => {
                let mut flat = Vec::new();
                self.unnest(items, &mut flat);
                self.fill_from(ty, flat, span)
            }
        }
    }

    fn unnest(&self, items: Vec<Expr>, flat: &mut Vec<Expr>) {
        for item in items {
            match item.kind {
                ExprKind::Construct(inner) if item.ty == self.list_type => self.unnest(inner, flat),
                _ => flat.push(item),
            }
        }
    }

    /// HLSL's `(S)0`, `(S)x` for a scalar, and `(T)s` for an aggregate with enough scalars.
    pub(super) fn flat_cast(&mut self, value: Expr, ty: TypeId, span: Span) -> Expr {
        let is_data = |cx: &Self, ty| {
            matches!(
                cx.program.types[ty],
                Type::Struct(_) | Type::Array(_, Length::Fixed(_) | Length::Override(_))
            ) || cx.program.types.scalar_of(ty).is_some()
        };
        let (have, want) = (self.scalars_of(value.ty), self.scalars_of(ty));
        let is_single = self.program.types.components(value.ty) == Some(1);
        let are_matrices =
            [value.ty, ty].iter().all(|ty| matches!(self.program.types[*ty], Type::Matrix { .. }));
        if !is_data(self, value.ty)
            || !is_data(self, ty)
            || have < want && !is_single
            || are_matrices
        {
            return self.report_bad_cast(value.ty, ty, span);
        }
        let is_cleared = is_single && self.literal(&value).is_some_and(is_zero);
        if self.holds_bit_fields(ty) && !is_cleared {
            return self.refuse_flattening(ty, span);
        }
        if !is_single {
            return self.fill_from(ty, vec![value], span);
        }
        if is_cleared {
            return zero(ty, span);
        }
        if !self.can_spell(ty, span) {
            return Expr::error(span);
        }
        let mut before = Vec::new();
        let value = self.temporary(value, &mut before);
        let filled = self.fill_from(ty, vec![value; want as usize], span);
        sequence(before, filled)
    }

    fn can_spell(&mut self, ty: TypeId, span: Span) -> bool {
        let scalars = self.measure(ty).map_or(0, |measure| measure.scalars);
        if scalars > SPELLED_SCALARS {
            self.error(format!("this would spell out more than {SPELLED_SCALARS} scalars"), span);
        }
        scalars <= SPELLED_SCALARS && self.spend(scalars as usize, span)
    }

    fn fill_from(&mut self, ty: TypeId, mut values: Vec<Expr>, span: Span) -> Expr {
        let mut before = Vec::new();
        // Taking a value apart evaluates it early, so effects must be put in order first.
        if values.iter().any(Expr::has_effects)
            && values.iter().any(|value| self.part_count(value.ty) > 0)
        {
            values = values
                .into_iter()
                .map(|value| {
                    self.constant(&value).unwrap_or_else(|| self.temporary(value, &mut before))
                })
                .collect();
        }
        let mut supply = Supply { values: values.into(), before, span };
        let filled = self.fill_flat(ty, &mut supply);
        sequence(supply.before, filled)
    }

    fn fill_flat(&mut self, ty: TypeId, supply: &mut Supply) -> Expr {
        let is_compound = |cx: &Self, ty| {
            matches!(
                cx.program.types[ty],
                Type::Struct(_) | Type::Array(..) | Type::Vector(..) | Type::Matrix { .. }
            )
        };
        while let Some(next) = supply.values.pop_front() {
            let is_alike =
                self.numeric(ty).zip(self.numeric(next.ty)).is_some_and(|(a, b)| a.1 == b.1);
            if next.ty == ty || is_alike || !is_compound(self, ty) && !is_compound(self, next.ty) {
                let are_numbers =
                    [ty, next.ty].iter().all(|ty| self.program.types.scalar_of(*ty).is_some());
                return if are_numbers {
                    self.convert_number(next, ty)
                } else {
                    self.coerce(next, ty)
                };
            }
            if is_compound(self, ty)
                && (!is_compound(self, next.ty) || self.scalars_of(next.ty) <= self.scalars_of(ty))
            {
                supply.values.push_front(next);
                break;
            }
            if !self.can_spell(next.ty, next.span) {
                return Expr::error(supply.span);
            }
            if self.structs.get(&next.ty).is_some_and(|info| !info.units.is_empty()) {
                return self.refuse_flattening(next.ty, next.span);
            }
            let mut parts = self.take_apart(next, &mut supply.before);
            while let Some(part) = parts.pop() {
                supply.values.push_front(part);
            }
        }
        self.assemble_parts(ty, supply.span, &mut |cx, part, _| {
            cx.spend(usize::from(supply.values.is_empty()), supply.span)
                .then(|| cx.fill_flat(part, supply))
        })
    }

    fn take_apart(&mut self, whole: Expr, before: &mut Block) -> Vec<Expr> {
        let whole = if matches!(whole.kind, ExprKind::Construct(_)) {
            whole
        } else {
            self.reusable(whole, before)
        };
        match whole.kind {
            ExprKind::Construct(parts) => parts,
            _ => (0..self.part_count(whole.ty))
                .map(|index| self.part(whole.clone(), index))
                .collect(),
        }
    }

    fn slang_list(&mut self, ty: TypeId, mut items: Vec<Expr>, span: Span) -> Expr {
        match &items[..] {
            [] => return self.default_value(ty, span),
            [only]
                if only.ty == ty || self.part_count(ty) == 0 && !self.structs.contains_key(&ty) =>
            {
                return self.coerce(items.remove(0), ty);
            }
            _ => {}
        }
        if let Some(constructors) = self.constructors(ty, span) {
            return self.call_overloads(constructors, items, span);
        }
        let components =
            items.iter().map(|item| self.program.types.components(item.ty)).sum::<Option<u32>>();
        if components.is_some()
            && (components == self.program.types.components(ty)
                || components == Some(1) && self.numeric(ty).is_some())
        {
            return self.construct(ty, items, span);
        }
        self.by_members(ty, items, span)
    }

    /// Fills parts in order, and defaults those that are left.
    pub(crate) fn by_members(&mut self, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
        let mut supply = Supply { values: items.into(), before: Vec::new(), span };
        let filled = self.fill_parts(ty, &mut supply);
        match supply.values.front() {
            Some(extra) if filled.ty != TypeId::ERROR => {
                self.error(format!("too many values for `{}`", self.type_name(ty)), extra.span)
            }
            _ => filled,
        }
    }

    fn fill_parts(&mut self, ty: TypeId, supply: &mut Supply) -> Expr {
        let count = self.part_count(ty);
        if count > supply.values.len()
            && self.program.types.members(ty).is_empty()
            && !self.can_spell(ty, supply.span)
        {
            return Expr::error(supply.span);
        }
        self.assemble_parts(ty, supply.span, &mut |cx, part, index| {
            let Some(next) = supply.values.pop_front() else {
                let default = index.map(|index| cx.default_part(ty, index, supply.span));
                return default.or_else(|| Some(zero(part, supply.span)));
            };
            let is_scalar = cx.program.types.components(next.ty) == Some(1);
            let spreads = is_scalar && cx.numeric(part).is_some() && !cx.structs.contains_key(&ty);
            let fills_rest = index.is_some_and(|index| supply.values.len() >= count - index);
            let is_whole = next.ty == cx.list_type
                || cx.part_count(part) == 0
                || cx.converts(&next, part)
                    && !spreads
                    && !(is_scalar && fills_rest && cx.numeric(part).is_some());
            if is_whole {
                return Some(cx.coerce(next, part));
            }
            supply.values.push_front(next);
            Some(cx.fill_parts(part, supply))
        })
    }

    /// What `T()` and `{}` give: the constructor without arguments, else defaults, else zero.
    pub(crate) fn default_value(&mut self, ty: TypeId, span: Span) -> Expr {
        if let Some(constructors) = self.constructors(ty, span)
            && self.best_cost(&constructors, &[], span).is_some()
        {
            return self.call_overloads(constructors, Vec::new(), span);
        }
        self.member_defaults(ty, span)
    }

    pub(super) fn member_defaults(&mut self, ty: TypeId, span: Span) -> Expr {
        if !self.initialises(ty) {
            return zero(ty, span);
        }
        if self.program.types.members(ty).is_empty() && !self.can_spell(ty, span) {
            return Expr::error(span);
        }
        let parts =
            (0..self.part_count(ty)).map(|index| self.default_part(ty, index, span)).collect();
        assemble(parts, ty, span)
    }

    fn default_part(&mut self, ty: TypeId, index: usize, span: Span) -> Expr {
        let part = self.part_type(ty, index);
        let written = self
            .structs
            .get(&ty)
            .and_then(|info| Some((info.scope, info.fields.get(index)?.clone()?)));
        match written.as_ref().and_then(|(scope, field)| Some((*scope, field.init.as_ref()?))) {
            _ if !self.spend(1, span) => Expr::error(span),
            Some((scope, value)) => {
                let value = self.replay(scope, value);
                self.coerce(value, part)
            }
            None if self.initialises(part) => self.default_value(part, span),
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

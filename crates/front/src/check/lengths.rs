//! The lengths of arrays, which may rest on specialisation constants.

use super::Checker;
use naga::MathFunction;
use shaderlens_model::Span;
use shaderlens_syntax::ast;
use shaderlens_tree::{
    Expr, ExprKind, Global, GlobalId, Length, Literal, Op, Storage, Type, TypeId,
};

impl Checker {
    /// An array of this size, or with `Length::Runtime`.
    pub fn array_type(&mut self, element: TypeId, size: Option<&ast::Expr>) -> TypeId {
        let Some(size) = size else {
            return self.array_of(element, Length::Runtime, Span::default());
        };
        let value = self.expression(size);
        // An array may be empty until the host specialises it.
        let is_valid = matches!(
            self.evaluator().default_literal(&value),
            Some((Literal::Int(0..=0xffff_ffff), _))
        );
        let specialised = if is_valid { self.as_override(&value) } else { None };
        let length = specialised
            .map(Length::Override)
            .or_else(|| self.array_length(&value).map(Length::Fixed));
        let ty = length.map_or(TypeId::ERROR, |length| self.array_of(element, length, size.span));
        self.body.lengths.push((ty, value));
        ty
    }

    /// With every specialisation constant at its default.
    pub(crate) fn default_length(&self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(length) => Some(length),
            Length::Override(id) => Some(self.evaluator().default_length(id)?.0),
            Length::Runtime => None,
        }
    }

    /// The length of an array, where no specialisation may change it afterwards.
    pub(crate) fn required_length(&mut self, array: TypeId) -> Option<u32> {
        let Type::Array(_, length) = self.program.types[array] else { return None };
        if let Length::Override(id) = length {
            let Global { ty, span, .. } = self.program[id];
            self.required_literal(&Expr::new(ExprKind::Global(id), ty, span));
        }
        self.default_length(length)
    }

    /// Whether two arrays are of one type until something is specialised.
    pub(super) fn same_by_default(&self, a: TypeId, b: TypeId) -> bool {
        let (Type::Array(a, first), Type::Array(b, second)) =
            (self.program.types[a], self.program.types[b])
        else {
            return false;
        };
        self.default_length(first) == self.default_length(second)
            && (a == b || self.same_by_default(a, b))
    }

    /// A specialisation constant for an integer that is computed from some, if it is. The same
    /// computation gives the same constant, so that arrays of its length are of one type.
    pub(super) fn as_override(&mut self, value: &Expr) -> Option<GlobalId> {
        let (_, overrides) = self.evaluator().default_literal(value)?;
        if overrides.is_empty() || !self.program.types.scalar_of(value.ty)?.is_integer() {
            return None;
        }
        let init = self.in_terms_of_overrides(value, &mut 1024)?;
        if let ExprKind::Global(id) = init.kind {
            return Some(id);
        }
        let mut key = Computation::default();
        key.add(&init);
        let storage = Storage::Override { id: None, derived: true };
        let global =
            Global { init: Some(init), ..Global::new("length", value.ty, storage, value.span) };
        Some(*self.derived_overrides.entry(key).or_insert_with(|| self.program.add_global(global)))
    }

    fn in_terms_of_overrides(&self, value: &Expr, budget: &mut usize) -> Option<Expr> {
        *budget = budget.checked_sub(1)?;
        if let Some(literal) = self.literal(value) {
            return Some(Expr::literal(literal, value.ty, value.span));
        }
        let mut inner = |operand: &Expr| self.in_terms_of_overrides(operand, budget).map(Box::new);
        let kind = match &value.kind {
            ExprKind::Global(id) if self.program[*id].storage == Storage::Constant => {
                return inner(self.program[*id].init.as_ref()?).map(|init| *init);
            }
            ExprKind::Local(local) => {
                return inner(self.body.formulas.get(local)?).map(|init| *init);
            }
            ExprKind::Global(_) => return Some(value.clone()),
            ExprKind::Swizzle(base, picks) if picks.len() == 1 => {
                let base = if let ExprKind::Global(id) = base.kind {
                    self.program[id].init.as_ref()?
                } else {
                    base
                };
                let ExprKind::Construct(parts) = &base.kind else { return None };
                return inner(
                    parts
                        .get(usize::from(picks[0]))
                        .filter(|_| parts.len() == self.part_count(base.ty))?,
                )
                .map(|part| *part);
            }
            ExprKind::Convert(a) => ExprKind::Convert(inner(a)?),
            ExprKind::Unary(op, a) => ExprKind::Unary(*op, inner(a)?),
            ExprKind::Binary(op, a, b) => ExprKind::Binary(*op, inner(a)?, inner(b)?),
            ExprKind::Conditional(a, b, c) => {
                ExprKind::Conditional(inner(a)?, inner(b)?, inner(c)?)
            }
            ExprKind::And(a, b) => ExprKind::And(inner(a)?, inner(b)?),
            ExprKind::Or(a, b) => ExprKind::Or(inner(a)?, inner(b)?),
            ExprKind::Op(op, operands) if formula_number(op).is_some() => {
                let operands = operands.iter().map(|operand| inner(operand).map(|it| *it));
                ExprKind::Op(op.clone(), operands.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Expr::new(kind, value.ty, value.span))
    }
}

/// Tells apart the operations that a specialised length may use.
fn formula_number(op: &Op) -> Option<u64> {
    match op {
        Op::Math(MathFunction::Min) => Some(0),
        Op::Math(MathFunction::Max) => Some(1),
        Op::Defined(definition) if definition.name == "%" => Some(2),
        _ => None,
    }
}

/// An expression of overrides without its spans: each node's type, kind and number, in order.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Computation(Vec<(TypeId, std::mem::Discriminant<ExprKind>, u64)>);

impl Computation {
    fn add(&mut self, expr: &Expr) {
        let number = match expr.kind {
            ExprKind::Literal(Literal::Int(value)) => value as u64,
            ExprKind::Literal(Literal::Float(value)) => value.to_bits(),
            ExprKind::Literal(Literal::Bool(value)) => value.into(),
            ExprKind::Global(id) => id.0.into(),
            ExprKind::Unary(op, _) => op as u64,
            ExprKind::Binary(op, ..) => op as u64,
            ExprKind::Op(ref op, _) => formula_number(op).unwrap_or(0),
            _ => 0,
        };
        self.0.push((expr.ty, std::mem::discriminant(&expr.kind), number));
        expr.for_each_operand(&mut |operand| self.add(operand));
    }
}

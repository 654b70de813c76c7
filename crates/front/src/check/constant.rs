//! Evaluates expressions while checking, for lengths, labels, attributes and initialisers.

use super::Checker;
use super::fold;
use super::limits::SPELLED_SCALARS;
use super::types::Shape;
use crate::tree::{
    BinaryOp, Expr, ExprKind, Global, GlobalId, Literal, LocalId, Op, Storage, Type, TypeId,
};
use naga::MathFunction;
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Constant {
    /// The components of a scalar, enum, vector or matrix, in order.
    Numbers(Rc<[Literal]>),
    Parts(Rc<[Constant]>),
    Zero,
}

/// The specialisation constants that an evaluation may take at their defaults, and did.
type Overrides<'a> = Option<&'a std::cell::RefCell<Vec<GlobalId>>>;

impl Checker {
    pub(super) fn evaluate(&self, value: &Expr) -> Option<Constant> {
        self.evaluate_with(value, None)
    }

    /// The value of a constant scalar. Reports nothing.
    pub fn literal(&self, value: &Expr) -> Option<Literal> {
        (self.module.types.components(value.ty)? == 1)
            .then(|| self.numbers(value, None))??
            .first()
            .copied()
    }

    /// A constant as `Literal`, `Zero` and `Construct` alone. Reports nothing.
    pub fn constant(&mut self, value: &Expr) -> Option<Expr> {
        let constant = self.evaluate(value)?;
        let is_small = matches!(constant, Constant::Zero)
            || self.measure(value.ty)?.scalars <= SPELLED_SCALARS;
        is_small.then(|| self.constant_expr(&constant, value.ty, value.span))
    }

    pub(super) fn constant_expr(&mut self, constant: &Constant, ty: TypeId, span: Span) -> Expr {
        let parts = match (constant, self.numeric(ty)) {
            (Constant::Zero, _) => return super::body::zero(ty, span),
            (Constant::Numbers(numbers), Some((scalar, Shape::Vector(_) | Shape::Matrix(..)))) => {
                let scalar = self.module.types.scalar(scalar);
                numbers.iter().map(|number| Expr::literal(*number, scalar, span)).collect()
            }
            (Constant::Numbers(numbers), _) => return Expr::literal(numbers[0], ty, span),
            (Constant::Parts(_), _) if !self.spend(self.part_count(ty), span) => {
                return Expr::error(span);
            }
            (Constant::Parts(parts), _) => {
                let part = |(index, part)| {
                    let ty = self.part_type(ty, index);
                    self.constant_expr(part, ty, span)
                };
                parts.iter().enumerate().map(part).collect()
            }
        };
        Expr::new(ExprKind::Construct(parts), ty, span)
    }

    /// Checks an expression that must be a constant integer from 0 to `u32::MAX`.
    pub fn constant_u32(&mut self, expr: &ast::Expr) -> Option<u32> {
        let value = u32::try_from(self.constant_int(expr)?).ok();
        if value.is_none() {
            self.error("this must not be negative, and must fit in 32 bits", expr.span);
        }
        value
    }

    pub(crate) fn constant_int(&mut self, expr: &ast::Expr) -> Option<i64> {
        let value = self.expression(expr);
        self.required_int(&value)
    }

    pub(crate) fn required_int(&mut self, value: &Expr) -> Option<i64> {
        match self.required_literal(value)? {
            Literal::Int(value) => Some(value),
            Literal::Bool(value) if !self.is_glsl() => Some(value.into()),
            _ => {
                self.error(
                    format!("expected an integer, found `{}`", self.type_name(value.ty)),
                    value.span,
                );
                None
            }
        }
    }

    /// A specialisation constant that the value depends on is fixed at its default, with a warning.
    pub(crate) fn required_literal(&mut self, value: &Expr) -> Option<Literal> {
        let used = std::cell::RefCell::new(Vec::new());
        let numbers = self.numbers(value, Some(&used)).filter(|numbers| numbers.len() == 1);
        if numbers.is_none() && value.ty != TypeId::ERROR {
            self.error("expected a constant scalar", value.span);
        }
        for id in used.into_inner().into_iter().filter(|_| numbers.is_some()) {
            let fixed = Storage::Override { id: None, derived: true };
            if std::mem::replace(&mut self.module[id].storage, fixed) != fixed {
                let name = &self.module[id].name;
                let message = format!(
                    "`{name}` must be known here, so it keeps its default and cannot be specialised"
                );
                self.warning(message, value.span);
            }
        }
        Some(numbers?[0])
    }

    /// Notes a constant local whose value rests on specialisation constants.
    pub(super) fn remember_specialised(&mut self, local: LocalId, value: &Expr) {
        let used = std::cell::RefCell::new(Vec::new());
        let constant = self.evaluate_with(value, Some(&used));
        self.body.facts[local.index()].specialised =
            constant.map(|constant| (constant, used.into_inner()));
    }

    /// A specialisation constant for an integer that is computed from some, if it is.
    pub fn as_override(&mut self, value: &Expr) -> Option<GlobalId> {
        let used = std::cell::RefCell::new(Vec::new());
        self.numbers(value, Some(&used))?;
        if used.into_inner().is_empty() || !self.module.types.scalar_of(value.ty)?.is_integer() {
            return None;
        }
        let init = self.in_terms_of_overrides(value, &mut 1024)?;
        if let ExprKind::Global(id) = init.kind {
            return Some(id);
        }
        let storage = Storage::Override { id: None, derived: true };
        Some(self.module.add_global(Global {
            init: Some(init),
            ..Global::new("length", value.ty, storage, value.span)
        }))
    }

    fn in_terms_of_overrides(&self, value: &Expr, budget: &mut usize) -> Option<Expr> {
        *budget = budget.checked_sub(1)?;
        if let Some(literal) = self.literal(value) {
            return Some(Expr::literal(literal, value.ty, value.span));
        }
        let mut inner = |operand: &Expr| self.in_terms_of_overrides(operand, budget).map(Box::new);
        let kind = match &value.kind {
            ExprKind::Global(id) if self.module[*id].storage == Storage::Constant => {
                return inner(self.module[*id].init.as_ref()?).map(|init| *init);
            }
            ExprKind::Global(_) => return Some(value.clone()),
            ExprKind::Swizzle(base, picks) if picks.len() == 1 => {
                let base = if let ExprKind::Global(id) = base.kind {
                    self.module[id].init.as_ref()?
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
            _ => return None,
        };
        Some(Expr::new(kind, value.ty, value.span))
    }

    fn numbers(&self, value: &Expr, overrides: Overrides) -> Option<Rc<[Literal]>> {
        let count = self.module.types.components(value.ty)?;
        match self.evaluate_with(value, overrides)? {
            Constant::Numbers(numbers) => Some(numbers),
            Constant::Zero => {
                let zero = fold::convert(
                    Literal::Int(0),
                    Scalar::I32,
                    self.module.types.scalar_of(value.ty)?,
                )?;
                Some(vec![zero; count as usize].into())
            }
            Constant::Parts(_) => None,
        }
    }

    fn evaluate_with(&self, value: &Expr, overrides: Overrides) -> Option<Constant> {
        let inner = |operand: &Expr| self.evaluate_with(operand, overrides);
        let truth = |operand: &Expr| {
            Some(*self.numbers(operand, overrides)?.first()? == Literal::Bool(true))
        };
        let part = |whole: Constant, index: usize| match whole {
            Constant::Parts(parts) => parts.get(index).cloned(),
            Constant::Zero => Some(Constant::Zero),
            Constant::Numbers(numbers) => {
                let width = self.module.types.components(value.ty)? as usize;
                Some(Constant::Numbers(numbers.chunks(width).nth(index)?.into()))
            }
        };
        let borrow = |(constant, used): &(Constant, Vec<GlobalId>)| {
            overrides?.borrow_mut().extend(used);
            Some(constant.clone())
        };
        match &value.kind {
            ExprKind::Zero if value.ty != TypeId::VOID => Some(Constant::Zero),
            ExprKind::Local(local) => {
                let facts = self.body.facts.get(local.index())?;
                facts.constant.clone().or_else(|| borrow(facts.specialised.as_ref()?))
            }
            ExprKind::Global(id) => match (self.constants.get(id), &self.module[*id]) {
                (Some((constant, used)), _) if used.is_empty() => Some(constant.clone()),
                (Some(known), _) => borrow(known),
                (None, Global { storage: Storage::Override { .. }, init, .. }) => {
                    overrides?.borrow_mut().push(*id);
                    inner(init.as_ref()?)
                }
                // A dialect's built-in constants.
                (None, Global { storage: Storage::Constant, init, .. })
                    if !self.runtime_constants.contains(id) =>
                {
                    inner(init.as_ref()?)
                }
                _ => None,
            },
            ExprKind::Member(base, index) => part(inner(base)?, *index as usize),
            ExprKind::Index(base, index) => {
                let Literal::Int(index) = *self.numbers(index, overrides)?.first()? else {
                    return None;
                };
                part(inner(base)?, usize::try_from(index).ok()?)
            }
            ExprKind::Construct(parts)
                if matches!(self.module.types[value.ty], Type::Struct(_) | Type::Array(..)) =>
            {
                (value.ty != self.list_type)
                    .then(|| parts.iter().map(inner).collect::<Option<_>>().map(Constant::Parts))?
            }
            ExprKind::Conditional(condition, accept, reject) => {
                inner(if truth(condition)? { accept } else { reject })
            }
            ExprKind::And(left, right) => inner(if truth(left)? { right } else { left }),
            ExprKind::Or(left, right) => inner(if truth(left)? { left } else { right }),
            _ => self.compute(value, overrides).map(|numbers| Constant::Numbers(numbers.into())),
        }
    }

    /// Keeps the value of a constant global, so that each is evaluated once.
    pub(super) fn remember_global(&mut self, id: GlobalId) {
        let used = std::cell::RefCell::new(Vec::new());
        let init =
            self.module[id].init.as_ref().filter(|_| self.module[id].storage == Storage::Constant);
        match init.and_then(|init| self.evaluate_with(init, Some(&used))) {
            Some(constant) => {
                let mut used = used.into_inner();
                used.sort_unstable();
                used.dedup();
                self.constants.insert(id, (constant, used));
            }
            None => drop(self.runtime_constants.insert(id)),
        }
    }

    fn compute(&self, value: &Expr, overrides: Overrides) -> Option<Vec<Literal>> {
        let types = &self.module.types;
        let (scalar, count) = (types.scalar_of(value.ty)?, types.components(value.ty)? as usize);
        let inner = |operand: &Expr| self.numbers(operand, overrides);
        let width = |ty| {
            if let Type::Matrix { inner, .. } = types[ty] { Some(usize::from(inner)) } else { None }
        };
        match &value.kind {
            ExprKind::Literal(literal) => Some(vec![*literal]),
            ExprKind::Construct(parts) => {
                Some(parts.iter().map(inner).collect::<Option<Vec<_>>>()?.concat())
            }
            ExprKind::Swizzle(base, picks) => {
                let base = inner(base)?;
                picks.iter().map(|pick| base.get(usize::from(*pick)).copied()).collect()
            }
            ExprKind::MatrixSwizzle(base, picks) => {
                let (width, base) = (width(base.ty)?, inner(base)?);
                picks
                    .iter()
                    .map(|&(row, column)| {
                        base.get(usize::from(row) * width + usize::from(column)).copied()
                    })
                    .collect()
            }
            ExprKind::Convert(operand) => {
                let (from, numbers) = (types.scalar_of(operand.ty)?, inner(operand)?);
                let source = |at: usize| {
                    width(operand.ty)
                        .zip(width(value.ty))
                        .map_or(at, |(have, want)| at / want * have + at % want)
                };
                (0..count)
                    .map(|at| fold::convert(spread(&numbers, source(at))?, from, scalar))
                    .collect()
            }
            ExprKind::Unary(op, operand) => {
                inner(operand)?.iter().map(|number| fold::unary(*op, *number, scalar)).collect()
            }
            ExprKind::Binary(op, left, right) => {
                // The right operand is the shallower, so a long chain that is not constant fails fast.
                let (b, a, scalar) = (inner(right)?, inner(left)?, types.scalar_of(left.ty)?);
                (0..count)
                    .map(|at| fold::binary(*op, spread(&a, at)?, spread(&b, at)?, scalar))
                    .collect()
            }
            ExprKind::Op(op, operands) => {
                let args = operands.iter().map(inner).collect::<Option<Vec<_>>>()?;
                let from = types.scalar_of(operands.last()?.ty)?;
                let numbers = match op {
                    Op::Multiply => product(&args, width(operands[0].ty), count, from),
                    Op::Bitcast if args[0].len() == count => {
                        return args[0]
                            .iter()
                            .map(|bits| fold::bitcast(*bits, from, scalar))
                            .collect();
                    }
                    op => operation(op, &args, count, from),
                };
                numbers?.into_iter().map(|number| fold::convert(number, from, scalar)).collect()
            }
            _ => None,
        }
    }
}

/// A component of an operand, which may be a scalar that stands for all of them.
fn spread(numbers: &[Literal], at: usize) -> Option<Literal> {
    numbers.get(if numbers.len() == 1 { 0 } else { at }).copied()
}

fn dot(pairs: impl Iterator<Item = (Literal, Literal)>, scalar: Scalar) -> Option<Literal> {
    let terms = pairs.map(|(a, b)| fold::binary(BinaryOp::Multiply, a, b, scalar));
    terms.reduce(|sum, term| fold::binary(BinaryOp::Add, sum?, term?, scalar))?
}

/// `rows` is that of the left operand, where it is a matrix.
fn product(
    args: &[Rc<[Literal]>],
    rows: Option<usize>,
    count: usize,
    scalar: Scalar,
) -> Option<Vec<Literal>> {
    let [left, right] = args else { return None };
    if left.len() == 1 || right.len() == 1 {
        return (0..count)
            .map(|at| {
                fold::binary(BinaryOp::Multiply, spread(left, at)?, spread(right, at)?, scalar)
            })
            .collect();
    }
    let rows = rows.unwrap_or(1);
    let cell = |at: usize| {
        let column = right.chunks(left.len() / rows).nth(at / rows)?;
        dot(left.iter().skip(at % rows).step_by(rows).copied().zip(column.iter().copied()), scalar)
    };
    (0..count).map(cell).collect()
}

fn operation(
    op: &Op,
    args: &[Rc<[Literal]>],
    count: usize,
    scalar: Scalar,
) -> Option<Vec<Literal>> {
    let inner =
        |a: &[Literal], b: &[Literal]| dot(a.iter().copied().zip(b.iter().copied()), scalar);
    let length = |a: &[Literal]| fold::math(MathFunction::Sqrt, &[inner(a, a)?], scalar);
    let single = match (op, args) {
        (Op::All, [a]) => Literal::Bool(!a.contains(&Literal::Bool(false))),
        (Op::Any, [a]) => Literal::Bool(a.contains(&Literal::Bool(true))),
        (Op::Equal, [a, b]) => Literal::Bool(a == b),
        (Op::Math(MathFunction::Dot), [a, b]) => inner(a, b)?,
        (Op::Math(MathFunction::Length), [a]) => length(a)?,
        (Op::Math(MathFunction::Normalize), [a]) => {
            return a
                .iter()
                .map(|x| fold::binary(BinaryOp::Divide, *x, length(a)?, scalar))
                .collect();
        }
        (Op::Select, [mask, a, b]) => {
            return (0..count)
                .map(|at| spread(if spread(mask, at)? == Literal::Bool(true) { a } else { b }, at))
                .collect();
        }
        (Op::Math(function), _) => {
            let lane = |at| args.iter().map(|arg| spread(arg, at)).collect::<Option<Vec<_>>>();
            return (0..count).map(|at| fold::math(*function, &lane(at)?, scalar)).collect();
        }
        _ => return None,
    };
    Some(vec![single])
}

//! Evaluates constant expressions, for every reader and for lowering.

use crate::functions::{operation, product, spread};
use crate::{
    Definition, Expr, ExprKind, GlobalId, Literal, LocalId, Op, Program, Storage, Type, TypeId,
    Types, fold, packing,
};
use naga::MathFunction;
use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span};
use std::cell::RefCell;
use std::rc::Rc;

/// The most scalars that a constant, cast or initialiser spells out one by one.
pub const SPELLED_SCALARS: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub enum Constant {
    /// The components of a scalar, enum, vector or matrix, in order.
    Numbers(Rc<[Literal]>),
    Parts(Rc<[Constant]>),
    Zero,
}

impl Constant {
    /// As `Literal`, `Zero` and `Construct` alone. Parts are shared here and not there, so ask
    /// first how large the type is.
    pub fn to_expr(&self, types: &mut Types, ty: TypeId, span: Span) -> Expr {
        let parts = match (self, types[ty]) {
            (Self::Zero, _) => return Expr::new(ExprKind::Zero, ty, span),
            (Self::Numbers(numbers), Type::Vector(scalar, _) | Type::Matrix { scalar, .. }) => {
                let scalar = types.scalar(scalar);
                numbers.iter().map(|number| Expr::literal(*number, scalar, span)).collect()
            }
            (Self::Numbers(numbers), _) => return Expr::literal(numbers[0], ty, span),
            (Self::Parts(parts), _) => {
                let part = |(index, part): (usize, &Self)| {
                    let member = types.members(ty).get(index).map(|member| member.ty);
                    let ty = member.or_else(|| types.element(ty)).unwrap_or(TypeId::ERROR);
                    part.to_expr(types, ty, span)
                };
                parts.iter().enumerate().map(part).collect()
            }
        };
        Expr::new(ExprKind::Construct(parts), ty, span)
    }
}

/// A value, with these overrides at their defaults.
#[derive(Clone, Debug)]
pub struct Known {
    pub value: Constant,
    pub overrides: Vec<GlobalId>,
}

/// The values of constant globals, so that each is evaluated once.
#[derive(Default)]
pub struct Constants(FxHashMap<GlobalId, Option<Known>>);

impl Constants {
    pub fn of(program: &Program) -> Self {
        let mut constants = Self::default();
        (0..program.globals.len() as u32).for_each(|id| constants.remember(program, GlobalId(id)));
        constants
    }

    /// Call it for each global once its initialiser is final, after those that it uses.
    pub fn remember(&mut self, program: &Program, id: GlobalId) {
        let global = &program[id];
        let init = global.init.as_ref().filter(|_| global.storage == Storage::Constant);
        let known = init.and_then(|init| Evaluator::new(program, self).known(init));
        self.0.insert(id, known);
    }
}

/// The overrides that were taken at their defaults.
#[derive(Default)]
struct Defaults {
    used: Vec<GlobalId>,
    /// So that a chain of overrides that each use the last one twice takes linear time.
    values: FxHashMap<GlobalId, Constant>,
}

/// Gives `None` for what is known only at run time, and reports nothing.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    program: &'a Program,
    constants: &'a Constants,
    locals: Option<&'a FxHashMap<LocalId, Known>>,
    /// Set where overrides may be taken at their defaults.
    overrides: Option<&'a RefCell<Defaults>>,
    /// Of the definition that is being evaluated.
    operands: &'a [Constant],
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, constants: &'a Constants) -> Self {
        Self { program, constants, locals: None, overrides: None, operands: &[] }
    }

    /// Inside a function, with the values of its constant locals.
    pub fn with_locals(self, locals: &'a FxHashMap<LocalId, Known>) -> Self {
        Self { locals: Some(locals), ..self }
    }

    /// The value with every override at its default.
    pub fn known(&self, expr: &Expr) -> Option<Known> {
        let defaults = RefCell::<Defaults>::default();
        let value = Evaluator { overrides: Some(&defaults), ..*self }.evaluate(expr)?;
        let mut overrides = defaults.into_inner().used;
        overrides.sort_by_cached_key(|id| id.index());
        overrides.dedup();
        Some(Known { value, overrides })
    }

    /// The value of a scalar.
    pub fn literal(&self, expr: &Expr) -> Option<Literal> {
        (self.program.types.components(expr.ty)? == 1)
            .then(|| self.numbers(expr))??
            .first()
            .copied()
    }

    /// The default of an override, as the length of an array, and the overrides that it rests on.
    pub fn default_length(&self, id: GlobalId) -> Option<(u32, Vec<GlobalId>)> {
        let global = Expr::new(ExprKind::Global(id), self.program[id].ty, Span::default());
        let (Literal::Int(length), overrides) = self.default_literal(&global)? else { return None };
        Some((length.try_into().ok()?, overrides))
    }

    /// The value of a scalar with every override at its default, and the overrides that it rests on.
    pub fn default_literal(&self, expr: &Expr) -> Option<(Literal, Vec<GlobalId>)> {
        let Known { value, overrides } = self.known(expr)?;
        let [literal] = *self.components(value, expr.ty)? else { return None };
        Some((literal, overrides))
    }

    /// The components of a scalar, vector or matrix.
    pub fn numbers(&self, expr: &Expr) -> Option<Rc<[Literal]>> {
        self.program.types.components(expr.ty)?;
        self.components(self.evaluate(expr)?, expr.ty)
    }

    fn components(&self, constant: Constant, ty: TypeId) -> Option<Rc<[Literal]>> {
        let types = &self.program.types;
        match constant {
            Constant::Numbers(numbers) => Some(numbers),
            Constant::Zero => {
                let zero = fold::convert(Literal::Int(0), Scalar::I32, types.scalar_of(ty)?)?;
                Some(vec![zero; types.components(ty)? as usize].into())
            }
            Constant::Parts(_) => None,
        }
    }

    pub fn evaluate(&self, value: &Expr) -> Option<Constant> {
        let types = &self.program.types;
        let inner = |operand: &Expr| self.evaluate(operand);
        let truth = |operand: &Expr| Some(*self.numbers(operand)?.first()? == Literal::Bool(true));
        let part = |whole: Constant, index: usize| match whole {
            Constant::Parts(parts) => parts.get(index).cloned(),
            Constant::Zero => Some(Constant::Zero),
            Constant::Numbers(numbers) => {
                let width = types.components(value.ty)? as usize;
                Some(Constant::Numbers(numbers.chunks(width).nth(index)?.into()))
            }
        };
        match &value.kind {
            ExprKind::Zero if value.ty != TypeId::VOID => Some(Constant::Zero),
            ExprKind::Local(local) => self.recall(self.locals?.get(local)?),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Operand(index) => self.operands.get(*index as usize).cloned(),
            ExprKind::Op(Op::Defined(definition), arguments) => self.defined(definition, arguments),
            ExprKind::Op(
                Op::Math(function @ (MathFunction::Modf | MathFunction::Frexp)),
                arguments,
            ) => {
                let [whole] = &arguments[..] else { return None };
                let parts = self
                    .numbers(whole)?
                    .iter()
                    .map(|&x| fold::split(*function, x))
                    .collect::<Option<_>>();
                let (fractions, others): (Vec<_>, Vec<_>) = parts?;
                Some(Constant::Parts(
                    [fractions, others].map(|it| Constant::Numbers(it.into())).into(),
                ))
            }
            ExprKind::Op(Op::NonUniform, arguments) => inner(arguments.first()?),
            ExprKind::Member(base, index) => part(inner(base)?, *index as usize),
            ExprKind::Index(base, index) => {
                let Literal::Int(index) = *self.numbers(index)?.first()? else { return None };
                part(inner(base)?, usize::try_from(index).ok()?)
            }
            ExprKind::Construct(parts)
                if matches!(types[value.ty], Type::Array(..))
                    || !types.members(value.ty).is_empty() =>
            {
                parts.iter().map(inner).collect::<Option<_>>().map(Constant::Parts)
            }
            ExprKind::Conditional(condition, accept, reject) => {
                inner(if truth(condition)? { accept } else { reject })
            }
            ExprKind::And(left, right) => inner(if truth(left)? { right } else { left }),
            ExprKind::Or(left, right) => inner(if truth(left)? { left } else { right }),
            _ => self.compute(value).map(|numbers| Constant::Numbers(numbers.into())),
        }
    }

    fn global(&self, id: GlobalId) -> Option<Constant> {
        let global = &self.program[id];
        match (self.constants.0.get(&id), global.storage) {
            (Some(Some(known)), _) => self.recall(known),
            (_, Storage::Override { .. }) => {
                let defaults = self.overrides?;
                if let Some(value) = defaults.borrow().values.get(&id) {
                    return Some(value.clone());
                }
                defaults.borrow_mut().used.push(id);
                let value = self.evaluate(global.init.as_ref()?)?;
                defaults.borrow_mut().values.insert(id, value.clone());
                Some(value)
            }
            (None, Storage::Constant) => self.evaluate(global.init.as_ref()?),
            _ => None,
        }
    }

    fn defined(&self, definition: &Definition, arguments: &[Expr]) -> Option<Constant> {
        let result = definition.result.as_ref().filter(|_| definition.outputs.is_empty())?;
        let mut operands: Vec<_> =
            arguments.iter().map(|argument| self.evaluate(argument)).collect::<Option<_>>()?;
        for step in &definition.steps {
            operands.push(Evaluator { operands: &operands, ..*self }.evaluate(step)?);
        }
        Evaluator { operands: &operands, ..*self }.evaluate(result)
    }

    fn recall(&self, known: &Known) -> Option<Constant> {
        if !known.overrides.is_empty() {
            self.overrides?.borrow_mut().used.extend(&known.overrides);
        }
        Some(known.value.clone())
    }

    fn compute(&self, value: &Expr) -> Option<Vec<Literal>> {
        let types = &self.program.types;
        let (scalar, count) = (types.scalar_of(value.ty)?, types.components(value.ty)? as usize);
        let inner = |operand: &Expr| self.numbers(operand);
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
                let typical = operands.get(usize::from(*op == Op::Select))?;
                let (from, rows) = (types.scalar_of(typical.ty)?, width(operands[0].ty));
                let numbers = match op {
                    Op::Multiply => product(&args, rows, count, from),
                    Op::Bitcast => {
                        return packing::bitcast(&args[0], from, scalar)
                            .filter(|it| it.len() == count);
                    }
                    // "No bit" is all ones in the result's width.
                    Op::Math(MathFunction::FirstLeadingBit | MathFunction::FirstTrailingBit) => {
                        let widen = |bit| match bit {
                            Literal::Int(bit) if !(0..64).contains(&bit) => Literal::Int(-1),
                            bit => bit,
                        };
                        operation(op, &args, rows, count, from)
                            .map(|it| it.into_iter().map(widen).collect())
                    }
                    op => operation(op, &args, rows, count, from),
                };
                numbers?.into_iter().map(|number| fold::convert(number, from, scalar)).collect()
            }
            _ => None,
        }
    }
}

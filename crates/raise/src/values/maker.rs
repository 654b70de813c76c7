//! Builds expressions and works out their types. A literal marked `untyped` takes the scalar of
//! what it meets.

use super::cost::is_pure;
use crate::Builder;
use naga::MathFunction as M;
use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, FunctionId, Length, Literal, Op, Program, Stmt, StmtKind,
    Type, TypeId, fold,
};

pub(crate) const NOWHERE: Span = Span { start: 0, end: 0 };

pub struct Maker<'a> {
    pub program: &'a mut Program,
    pub function: FunctionId,
    /// By name, and the types of the parameters and the result.
    pub(super) helpers: FxHashMap<(String, Vec<TypeId>), FunctionId>,
    /// The value of an override can call nothing.
    pub in_override: bool,
}

pub(crate) fn uint(value: u32) -> Expr {
    Expr::uint(value, NOWHERE)
}

pub(crate) fn zero(ty: TypeId) -> Expr {
    Expr::new(ExprKind::Zero, ty, NOWHERE)
}

pub(crate) fn op(op: Op, arguments: Vec<Expr>, ty: TypeId) -> Expr {
    Expr::op(op, arguments, ty, NOWHERE)
}

pub(crate) fn stmt(kind: StmtKind) -> Stmt {
    Stmt::new(kind, NOWHERE)
}

pub(crate) fn assign(place: Expr, value: Expr) -> Expr {
    let span = place.span;
    Expr::assign(place, value, span)
}

/// `value`, after the statements if there are any.
pub(crate) fn after(block: Block, value: Expr) -> Expr {
    let (ty, span) = (value.ty, value.span);
    if block.is_empty() {
        value
    } else {
        Expr::new(ExprKind::Sequence(block, value.into()), ty, span)
    }
}

pub(crate) fn integer(expr: &Expr) -> Option<i64> {
    if let ExprKind::Literal(Literal::Int(value)) = expr.kind { Some(value) } else { None }
}

pub(crate) fn unsigned(size: u32) -> Scalar {
    [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][size.ilog2() as usize]
}

/// bfloat16 or fp8, which have conversions and no arithmetic.
pub fn is_small_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2)
}

impl<'a> Maker<'a> {
    /// It is in no function yet, so it can only add helpers.
    pub fn new(program: &'a mut Program) -> Self {
        Self { program, function: FunctionId(0), helpers: FxHashMap::default(), in_override: false }
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder { program: self.program, function: self.function }
    }

    pub fn kind(&self, ty: TypeId) -> Type {
        self.program.types[ty]
    }

    pub fn scalar(&self, ty: TypeId) -> Scalar {
        self.program.types.scalar_of(ty).unwrap_or(Scalar::U32)
    }

    pub fn width(&self, ty: TypeId) -> u32 {
        self.program.types.components(ty).unwrap_or(1)
    }

    pub fn is_scalar(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Scalar(_) | Type::Enum(..))
    }

    /// A scalar or a vector.
    pub fn is_flat(&self, ty: TypeId) -> bool {
        self.is_scalar(ty) || matches!(self.kind(ty), Type::Vector(..))
    }

    pub fn is_matrix(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Matrix { .. })
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Struct(_) | Type::Array(..))
    }

    pub fn flat(&mut self, scalar: Scalar, width: u32) -> TypeId {
        self.program.types.scalar_or_vector(scalar, width as u8)
    }

    pub fn with_scalar(&mut self, ty: TypeId, scalar: Scalar) -> TypeId {
        self.program.types.with_scalar(ty, scalar)
    }

    pub fn declare(&mut self, block: &mut Block, name: &str, value: Expr) -> Expr {
        self.builder().declare(block, name, value.ty, Some(value))
    }

    /// The same shape over another scalar.
    pub fn cast(&mut self, value: Expr, scalar: Scalar) -> Expr {
        let (from, ty) = (self.scalar(value.ty), self.with_scalar(value.ty, scalar));
        if let ExprKind::Literal(literal) = value.kind
            && (value.untyped || value.ty != ty)
            && let own = if value.untyped { fold::widest(from) } else { from }
            && let Some(own) = fold::convert(literal, own, own)
            && let Some(folded) = fold::convert(own, from, scalar)
        {
            let written = value.written.filter(|_| folded == literal && value.untyped);
            return Expr { written, ..Expr::literal(folded, ty, value.span) };
        }
        value.convert(ty)
    }

    /// Changes the scalar, and then the shape.
    pub fn to(&mut self, value: Expr, ty: TypeId) -> Expr {
        match self.program.types.scalar_of(ty) {
            Some(scalar) if value.ty != ty || value.untyped => self.cast(value, scalar).convert(ty),
            _ => value.convert(ty),
        }
    }

    /// A scalar in each component of `shape`. Anything else stays as it is.
    pub fn spread(&mut self, value: Expr, shape: TypeId) -> Expr {
        let shape = if self.is_scalar(value.ty) { shape } else { value.ty };
        let ty = self.with_scalar(shape, self.scalar(value.ty));
        self.to(value, ty)
    }

    /// To as many of `scalar` as hold the same bits.
    pub fn bitcast(&mut self, mut value: Expr, scalar: Scalar) -> Expr {
        if let ExprKind::Op(Op::Bitcast, inner) = &mut value.kind
            && self.program.types.scalar_of(inner[0].ty) == Some(scalar)
            && self.is_flat(inner[0].ty)
        {
            return inner[0].take();
        }
        let from = self.scalar(value.ty);
        if from.size() == scalar.size()
            && (from == scalar || from.is_integer() && scalar.is_integer())
        {
            return self.cast(value, scalar);
        }
        let ty = match from.size() == scalar.size() {
            true => self.with_scalar(value.ty, scalar),
            false => self.flat(scalar, self.width(value.ty) * from.size() / scalar.size()),
        };
        let value = self.cast(value, from);
        op(Op::Bitcast, vec![value], ty)
    }

    /// The scalar that these agree on, and the shape that their scalars spread to.
    fn common(&self, values: &[Expr]) -> (Scalar, TypeId) {
        let typed = values.iter().find(|it| !it.untyped).unwrap_or(&values[0]);
        let shaped = values.iter().find(|it| !self.is_scalar(it.ty)).unwrap_or(typed);
        (self.scalar(typed.ty), shaped.ty)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        use BinaryOp::*;
        let operands = [left, right];
        let (scalar, shape) = self.common(&operands);
        let [left, right] = operands;
        let shifts = matches!(op, ShiftLeft | ShiftRight);
        let scalars =
            if shifts { [self.scalar(left.ty), self.scalar(right.ty)] } else { [scalar; 2] };
        let (left, right) = (self.cast(left, scalars[0]), self.cast(right, scalars[1]));
        let ty =
            self.with_scalar(shape, if op.is_comparison() { Scalar::Bool } else { scalars[0] });
        match (op, integer(&left), integer(&right)) {
            (_, Some(a), Some(b))
                if let Some(folded) =
                    fold::binary(op, Literal::Int(a), Literal::Int(b), scalars[0]) =>
            {
                Expr::literal(folded, ty, NOWHERE)
            }
            (Add | Subtract | Or | ShiftLeft | ShiftRight, _, Some(0))
            | (Multiply | Divide, _, Some(1)) => left,
            (Add | Or, Some(0), _) | (Multiply, Some(1), _) => right,
            (Add | Subtract | Multiply | Divide | Remainder, ..) => {
                Expr::new(ExprKind::Binary(op, left.into(), right.into()), ty, NOWHERE)
            }
            _ => {
                let (left, right) = (self.spread(left, shape), self.spread(right, shape));
                Expr::new(ExprKind::Binary(op, left.into(), right.into()), ty, NOWHERE)
            }
        }
    }

    /// With a number on the right.
    pub fn binary_with(&mut self, op: BinaryOp, left: Expr, right: u32) -> Expr {
        self.binary(op, left, Expr { untyped: true, ..uint(right) })
    }

    pub fn fold(&mut self, op: BinaryOp, terms: Vec<Expr>) -> Expr {
        terms.into_iter().reduce(|sum, term| self.binary(op, sum, term)).unwrap_or_else(|| uint(0))
    }

    pub fn select(&mut self, condition: Expr, accept: Expr, reject: Expr) -> Expr {
        let arms = [accept, reject];
        let (scalar, shape) = self.common(&arms);
        let shape = if self.is_scalar(condition.ty) { shape } else { condition.ty };
        let ty = self.with_scalar(shape, scalar);
        let [accept, reject] = arms.map(|arm| self.to(arm, ty));
        op(Op::Select, vec![condition, accept, reject], ty)
    }

    /// With the arguments and the result that naga gives it.
    pub fn math(&mut self, function: M, mut arguments: Vec<Expr>) -> Expr {
        let (scalar, shape) = self.common(&arguments);
        if function == M::Dot && self.is_scalar(shape) {
            return self.fold(BinaryOp::Multiply, arguments);
        }
        let fixed = packing(function);
        for (index, argument) in arguments.iter_mut().enumerate() {
            let (wanted, spreads) = match (function, index, fixed) {
                (.., Some((from, ..))) => (from, false),
                (M::Ldexp, 1, _) => (Scalar::I32, true),
                (M::ExtractBits, 1.., _) | (M::InsertBits, 2.., _) => (Scalar::U32, false),
                (M::Refract, 2, _) => (scalar, false),
                _ => (scalar, true),
            };
            let value = self.cast(argument.take(), wanted);
            *argument = if spreads { self.spread(value, shape) } else { value };
        }
        let ty = match (function, fixed, self.kind(shape)) {
            (_, Some((_, to, width)), _) => self.flat(to, width),
            (M::Dot | M::Length | M::Distance | M::Determinant, ..) => self.flat(scalar, 1),
            (M::Transpose, _, Type::Matrix { outer, inner, .. }) => {
                self.program.types.matrix(scalar, inner, outer)
            }
            _ => self.with_scalar(shape, scalar),
        };
        op(Op::Math(function), arguments, ty)
    }

    /// `None` for an array whose length is not a number.
    pub fn part_count(&self, ty: TypeId) -> Option<u32> {
        match self.kind(ty) {
            Type::Matrix { outer, .. } => Some(outer.into()),
            Type::Struct(id) => Some(self.program.types[id].members.len() as u32),
            Type::Array(_, Length::Fixed(length)) => Some(length),
            Type::Array(..) => None,
            _ => Some(self.width(ty)),
        }
    }

    pub fn part_type(&mut self, ty: TypeId, index: u32) -> TypeId {
        let member = self.program.types.members(ty).get(index as usize).map(|it| it.ty);
        member.or_else(|| self.program.types.element(ty)).unwrap_or(ty)
    }

    /// A scalar is its own part.
    pub fn part(&mut self, value: Expr, index: u32) -> Expr {
        match self.is_flat(value.ty) {
            true => self.swizzle(value, &[index as u8]),
            false => self.builder().part(value, index),
        }
    }

    pub fn swizzle(&mut self, mut value: Expr, picks: &[u8]) -> Expr {
        let ty = self.flat(self.scalar(value.ty), picks.len() as u32);
        if let ExprKind::Swizzle(base, earlier) = &mut value.kind {
            let picks: Vec<_> = picks.iter().map(|&pick| earlier[usize::from(pick)]).collect();
            return self.swizzle(base.take(), &picks);
        }
        if self.is_scalar(value.ty) || ty == value.ty && [0, 1, 2, 3].starts_with(picks) {
            return value.convert(ty);
        }
        value.swizzle(picks.to_vec(), ty)
    }

    /// Copies `value` for each.
    pub fn parts(&mut self, value: &Expr) -> Vec<Expr> {
        (0..self.part_count(value.ty).unwrap_or(0)).map(|at| self.part(value.clone(), at)).collect()
    }

    pub fn scalars(&mut self, value: &Expr) -> Vec<Expr> {
        if self.is_scalar(value.ty) {
            return vec![value.clone()];
        }
        self.parts(value).iter().flat_map(|part| self.scalars(part)).collect()
    }

    /// Neighbours that are components of one vector become one swizzle.
    pub fn construct(&mut self, ty: TypeId, parts: Vec<Expr>) -> Expr {
        let mut joined: Vec<Expr> = Vec::new();
        for part in parts {
            if let Some(last) = joined.last_mut().filter(|_| self.is_flat(ty))
                && let (ExprKind::Swizzle(base, picks), ExprKind::Swizzle(other, more)) =
                    (&mut last.kind, &part.kind)
                && is_pure(base)
                && base == other
            {
                *last = self.swizzle(base.take(), &[&picks[..], more].concat());
            } else {
                joined.push(part);
            }
        }
        match &mut joined[..] {
            [only] if only.ty == ty || self.is_scalar(ty) => only.take().convert(ty),
            _ => Expr::new(ExprKind::Construct(joined), ty, NOWHERE),
        }
    }

    /// Of as many components as the parts have.
    pub fn vector(&mut self, parts: Vec<Expr>) -> Expr {
        let scalar = self.common(&parts).0;
        let ty = self.flat(scalar, parts.iter().map(|part| self.width(part.ty)).sum());
        let parts = parts.into_iter().map(|part| self.cast(part, scalar)).collect();
        self.construct(ty, parts)
    }

    /// Constructs `ty` from the scalars and vectors that `next` gives for each type in turn.
    pub fn fill(&mut self, ty: TypeId, next: &mut dyn FnMut(&mut Self, TypeId) -> Expr) -> Expr {
        if self.is_flat(ty) {
            return next(self, ty);
        }
        let parts = (0..self.part_count(ty).unwrap_or(0)).map(|index| {
            let part = self.part_type(ty, index);
            self.fill(part, next)
        });
        let parts = parts.collect();
        self.construct(ty, parts)
    }
}

/// For a function of fixed types, its arguments' scalar, and its result's scalar and width.
fn packing(function: M) -> Option<(Scalar, Scalar, u32)> {
    use M::*;
    use Scalar::{F32, I32, U32};
    Some(match function {
        Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm | Pack2x16float => {
            (F32, U32, 1)
        }
        Pack4xI8 | Pack4xI8Clamp => (I32, U32, 1),
        Pack4xU8 | Pack4xU8Clamp | Dot4U8Packed => (U32, U32, 1),
        Dot4I8Packed => (U32, I32, 1),
        Unpack4x8snorm | Unpack4x8unorm => (U32, F32, 4),
        Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float => (U32, F32, 2),
        Unpack4xI8 => (U32, I32, 4),
        Unpack4xU8 => (U32, U32, 4),
        _ => return None,
    })
}

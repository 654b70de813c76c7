//! What is merely undefined or infinite at run time, and an error among constants.

use super::{Checker, Operand, Phase};
use crate::types::{Element, Ty};
use naga::MathFunction as M;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{
    BinaryOp, Constant, Constants, Evaluator, Expr, ExprKind, Literal, Op, fold,
};

impl Checker<'_, '_> {
    /// `expr` is one operation on the values of `operands`.
    pub(super) fn evaluate(
        &self,
        expr: &Expr,
        operands: &[Operand],
        ty: Ty,
    ) -> Result<Constant, String> {
        let element = self.types[ty].element.unwrap_or(Element::BOOL);
        let unfit = || format!("the result cannot be represented as `{}`", element.name());
        let integers = |index: usize| operands.get(index).and_then(|it| self.integers(it));
        if let (Some(left), Some(right)) = (integers(0), integers(1))
            && overflows(&expr.kind, &left, &right, element)
        {
            return Err(unfit());
        }
        if let (ExprKind::Binary(op @ (BinaryOp::ShiftLeft | BinaryOp::ShiftRight), ..), true) =
            (&expr.kind, element == Element::AbstractInt)
        {
            // The count is not taken modulo a width, since there is none.
            let pairs = integers(0).into_iter().flatten().zip(integers(1).into_iter().flatten());
            let shift = |(value, count): (i128, i128)| match op {
                BinaryOp::ShiftLeft => Literal::Int((value << count.min(63)) as i64),
                _ => Literal::Int((value >> count.min(63)) as i64),
            };
            return Ok(Constant::Numbers(pairs.map(shift).collect()));
        }
        let value = Evaluator::new(&self.types.program, &Constants::default()).evaluate(expr);
        value.filter(is_finite).ok_or_else(|| match expr.kind {
            ExprKind::Op(Op::Math(M::Pack2x16float | M::QuantizeToF16), _) => {
                "the argument cannot be represented as `f16`".into()
            }
            ExprKind::Op(Op::Bitcast, _) => "these bits are not a finite number".into(),
            _ if element.scalar().is_float() => {
                format!("the result is not a finite `{}`", element.name())
            }
            _ => unfit(),
        })
    }

    /// The faults that a constant right operand makes, whatever the left one is.
    pub(super) fn operands_are_allowed(
        &mut self,
        op: BinaryOp,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> bool {
        use BinaryOp::*;
        let width = match self.types[left.ty].element {
            Some(Element::Of(scalar)) => i128::from(8 * scalar.size()),
            _ => i128::MAX,
        };
        let fault = match op {
            Divide | Remainder if self.integers(right).is_some_and(|it| it.contains(&0)) => {
                "this divides an integer by zero".into()
            }
            ShiftLeft | ShiftRight
                if self.integers(right).is_some_and(|it| it.iter().any(|&n| n >= width)) =>
            {
                format!("the count of this shift must be less than {width}")
            }
            _ => return true,
        };
        self.refuse(right.phase, &fault, span);
        right.phase != Phase::Const || self.is_skipped
    }

    /// The faults that some constant arguments make, whatever the others are.
    pub(super) fn arguments_are_allowed(
        &mut self,
        op: &Op,
        arguments: &[Operand],
        span: Span,
    ) -> bool {
        let scalar = arguments.first().and_then(|it| self.types[it.ty].element);
        let scalar = scalar.map_or(Scalar::U32, Element::scalar);
        let any_pair = |a: &Operand, b: &Operand, test: BinaryOp| {
            let holds = |(a, b): (&Literal, &Literal)| {
                fold::binary(test, *a, *b, scalar) == Some(Literal::Bool(true))
            };
            self.numbers(a).zip(self.numbers(b)).is_some_and(|(a, b)| a.iter().zip(&*b).any(holds))
        };
        let outside = |operand: &Operand, range: std::ops::Range<i128>| {
            self.integers(operand).is_some_and(|all| all.iter().any(|it| !range.contains(it)))
        };
        let bits = i128::from(8 * scalar.size());
        let exponents = match scalar {
            Scalar::F16 => 16,
            Scalar::F32 => 128,
            _ => 1024,
        };
        let lanes = if *op == Op::QuadBroadcast { 4 } else { 128 };
        let (involved, fault): (&[Operand], String) = match (op, arguments) {
            (Op::Math(M::Clamp), [_, low, high]) if any_pair(low, high, BinaryOp::Greater) => {
                (&arguments[1..], "the low bound of `clamp` is above its high bound".into())
            }
            (Op::Math(M::SmoothStep), [low, high, _]) if any_pair(low, high, BinaryOp::Equal) => {
                (&arguments[..2], "the two edges of `smoothstep` are equal".into())
            }
            (Op::Math(M::ExtractBits | M::InsertBits), [.., offset, count])
                if self
                    .integer(offset)
                    .zip(self.integer(count))
                    .is_some_and(|(a, b)| a + b > bits) =>
            {
                let fault = format!("the offset and the count add up to more than {bits} bits");
                (&arguments[arguments.len() - 2..], fault)
            }
            (Op::Math(M::Ldexp), [_, exponent]) if outside(exponent, i128::MIN..exponents + 1) => {
                (&arguments[1..], format!("the exponent must be at most {exponents}"))
            }
            (Op::Broadcast | Op::QuadBroadcast, [_, lane]) if lane.phase != Phase::Const => {
                self.error("the lane to broadcast from must be a constant expression", lane.span());
                return false;
            }
            (
                Op::Broadcast
                | Op::QuadBroadcast
                | Op::Shuffle
                | Op::ShuffleDown
                | Op::ShuffleUp
                | Op::ShuffleXor,
                [_, lane],
            ) if outside(lane, 0..lanes) => {
                (&arguments[1..], format!("the second argument must be from 0 to {}", lanes - 1))
            }
            _ => return true,
        };
        let phase = involved.iter().map(|it| it.phase).max().unwrap_or(Phase::Const);
        self.refuse(phase, &fault, span);
        phase != Phase::Const || self.is_skipped
    }
}

/// Concrete integers wrap, except in a division or a shift. Abstract ones never do.
fn overflows(kind: &ExprKind, left: &[i128], right: &[i128], element: Element) -> bool {
    let fits = |value: i128| element.integers().contains(&value);
    let count = left.len().max(right.len());
    let mut pairs = (0..count).map(|at| (left[at % left.len()], right[at % right.len()]));
    match kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => {
            pairs.any(|(a, b)| !a.checked_div(b).is_some_and(fits))
        }
        ExprKind::Binary(BinaryOp::ShiftLeft, ..) => {
            pairs.any(|(a, b)| a != 0 && (b > 63 || !fits(a << b)))
        }
        _ if element != Element::AbstractInt => false,
        ExprKind::Binary(BinaryOp::Add, ..) => pairs.any(|(a, b)| !fits(a + b)),
        ExprKind::Binary(BinaryOp::Subtract, ..) => pairs.any(|(a, b)| !fits(a - b)),
        ExprKind::Binary(BinaryOp::Multiply, ..) => pairs.any(|(a, b)| !fits(a * b)),
        ExprKind::Op(Op::Math(M::Dot), _) => {
            let add = |sum: i128, (a, b): (i128, i128)| {
                Some(sum + a * b).filter(|&it| fits(it) && fits(a * b))
            };
            pairs.try_fold(0, add).is_none()
        }
        _ => false,
    }
}

fn is_finite(value: &Constant) -> bool {
    match value {
        Constant::Numbers(numbers) => {
            !numbers.iter().any(|number| matches!(number, Literal::Float(it) if !it.is_finite()))
        }
        Constant::Parts(parts) => parts.iter().all(is_finite),
        Constant::Zero => true,
    }
}

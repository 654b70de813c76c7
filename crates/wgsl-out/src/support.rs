//! What WGSL has of the tree's operations, for the passes that replace the rest.

use crate::Consumer;
use naga::{CollectiveOperation, MathFunction as M, SubgroupOperation};
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Op, Program, Storage, Type};

pub fn keeps_bitcast(program: &Program, expr: &Expr) -> bool {
    let ExprKind::Op(Op::Bitcast, operands) = &expr.kind else { return false };
    let is_halves = |ty| matches!(program.types[ty], Type::Vector(Scalar::F16, 2 | 4));
    let is_words = |ty| matches!(program.types[ty], Type::Scalar(it) | Type::Vector(it, 2) if it.size() == 4 && it != Scalar::Bool);
    let is_wide =
        |ty| matches!(program.types[ty], Type::Scalar(it) | Type::Vector(it, _) if it.size() == 8);
    let (from, to) = (operands[0].ty, expr.ty);
    is_halves(from) && is_words(to)
        || is_words(from) && is_halves(to)
        || is_wide(from) && is_wide(to)
}

pub fn keeps_shape(program: &Program, expr: &Expr) -> bool {
    let types = &program.types;
    let is_scalar = |it: &Expr| matches!(types[it.ty], Type::Scalar(_));
    match &expr.kind {
        ExprKind::Op(Op::Math(M::Mix), operands) => {
            matches!(&operands[..], [from, to, by] if from.ty == expr.ty && to.ty == expr.ty && by.ty == shaderlens_tree::TypeId::F32 && types.scalar_of(expr.ty) == Some(Scalar::F32))
        }
        ExprKind::Binary(BinaryOp::Multiply, left, right) => is_scalar(left) || is_scalar(right),
        ExprKind::Construct(parts) => parts.iter().all(is_scalar),
        _ => false,
    }
}

pub fn lacks_operation(program: &Program, expr: &Expr, consumer: Consumer) -> bool {
    let ExprKind::Op(op, operands) = &expr.kind else { return false };
    let first = operands.first().and_then(|first| program.types.scalar_of(first.ty));
    match *op {
        Op::Math(function) => lacks_function(program, function, operands, consumer),
        Op::IsNan
        | Op::IsInf
        | Op::FloatToHalfBits
        | Op::HalfBitsToFloat
        | Op::SaturatingConvert => true,
        Op::Elect => consumer == Consumer::Naga,
        Op::Subgroup(SubgroupOperation::All | SubgroupOperation::Any, scan) => {
            scan != CollectiveOperation::Reduce || operands[0].ty != shaderlens_tree::TypeId::BOOL
        }
        Op::Subgroup(op, scan) => {
            let has_scans = matches!(op, SubgroupOperation::Add | SubgroupOperation::Mul);
            first == Some(Scalar::Bool) || scan != CollectiveOperation::Reduce && !has_scans
        }
        Op::Broadcast | Op::QuadBroadcast => {
            let lanes = if *op == Op::Broadcast { 128.0 } else { 4.0 };
            first == Some(Scalar::Bool)
                || !number(&operands[1]).is_some_and(|it| (0.0..lanes).contains(&it))
        }
        Op::BroadcastFirst
        | Op::Shuffle
        | Op::ShuffleDown
        | Op::ShuffleUp
        | Op::ShuffleXor
        | Op::QuadSwap(_) => first == Some(Scalar::Bool),
        Op::Atomic(_) => match operands[0].root().kind {
            ExprKind::Global(id) => program[id].storage == Storage::Private,
            ExprKind::Local(_) => true,
            _ => false,
        },
        _ => false,
    }
}

/// A literal, or one that is spread over a vector.
fn number(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Literal(Literal::Int(whole)) => Some(*whole as f64),
        ExprKind::Literal(Literal::Float(real)) => Some(*real),
        ExprKind::Convert(inner) => number(inner),
        _ => None,
    }
}

fn lacks_function(program: &Program, function: M, operands: &[Expr], consumer: Consumer) -> bool {
    use M::*;
    let Some(scalar) = operands.first().and_then(|first| program.types.scalar_of(first.ty)) else {
        return false;
    };
    // A driver may do anything with bounds that are the wrong way round, and naga leaves them to it.
    let may_be_reversed = |low: usize| {
        let bounds = number(&operands[low]).zip(number(&operands[low + 1]));
        consumer == Consumer::Naga
            && program.language != Language::Wgsl
            && !bounds.is_some_and(|(low, high)| low < high)
    };
    match function {
        Outer | Inverse => true,
        Modf => operands.len() > 1,
        // naga gives the exponent the width of the number.
        Frexp => operands.len() > 1 || consumer == Consumer::Naga && scalar != Scalar::F32,
        Clamp => may_be_reversed(1),
        SmoothStep => may_be_reversed(0),
        Sign => scalar.is_unsigned_integer(),
        Fma | Floor | Ceil | Round | Trunc => scalar.is_integer(),
        CountOneBits | CountLeadingZeros | CountTrailingZeros | FirstLeadingBit
        | FirstTrailingBit | ReverseBits | ExtractBits | InsertBits => scalar.size() != 4,
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh
        | Atanh | Radians | Degrees | Exp | Exp2 | Log | Log2 | Pow => scalar == Scalar::F64,
        QuantizeToF16 => scalar != Scalar::F32,
        _ => false,
    }
}

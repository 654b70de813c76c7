//! Operators on scalars, and the macros that turn a closure into an instruction.

use super::{Builder, Num};
use crate::code::{Op, ScalarFn};
use crate::halves;
use naga::{AtomicFunction, BinaryOperator, RelationalFunction, Scalar, ScalarKind, UnaryOperator};

/// A function of the raw bits of up to three scalars.
macro_rules! scalar_fn {
    (|$($name:ident: $ty:ty),+| $body:expr) => {
        |a: u64, b: u64, c: u64| -> u64 {
            let [$($name,)+ ..] = [a, b, c];
            $(let $name = <$ty as $crate::lanes::Bits>::from_raw($name);)+
            $crate::lanes::Bits::raw($body)
        }
    };
}

/// An instruction on 32-bit values that runs over whole chunks.
macro_rules! lanes {
    (|$($name:ident: $ty:ty),+| $body:expr) => {
        $crate::code::Op::Lanes(|registers, instr, chunks| {
            const OPERANDS: usize = [$(stringify!($name)),+].len();
            registers.map::<OPERANDS>(instr.out, instr.args, chunks, #[inline(always)] |a, b, c| {
                let [$($name,)+ ..] = [a, b, c];
                $(let $name = <$ty as $crate::lanes::Bits>::from_raw($name as u64);)+
                $crate::lanes::Bits::raw($body) as u32
            })
        })
    };
}

/// An instruction that runs lane by lane, on values of any width.
macro_rules! each {
    ($($closure:tt)+) => {
        $crate::code::Op::Each($crate::compile::arithmetic::scalar_fn!($($closure)+))
    };
}

/// The same closure at one of two types, by the width of a scalar.
macro_rules! by_width {
    ($scalar:expr, $narrow:ty, $wide:ty, |$($name:ident),+| $body:expr) => {
        if $scalar.width == 8 {
            $crate::compile::arithmetic::each!(|$($name: $wide),+| $body)
        } else {
            $crate::compile::arithmetic::lanes!(|$($name: $narrow),+| $body)
        }
    };
}

macro_rules! float {
    ($scalar:expr, $($closure:tt)+) => { $crate::compile::arithmetic::by_width!($scalar, f32, f64, $($closure)+) };
}

macro_rules! signed {
    ($scalar:expr, $($closure:tt)+) => { $crate::compile::arithmetic::by_width!($scalar, i32, i64, $($closure)+) };
}

macro_rules! unsigned {
    ($scalar:expr, $($closure:tt)+) => { $crate::compile::arithmetic::by_width!($scalar, u32, u64, $($closure)+) };
}

macro_rules! integer {
    ($scalar:expr, $($closure:tt)+) => {
        if $scalar.kind == naga::ScalarKind::Sint {
            $crate::compile::arithmetic::signed!($scalar, $($closure)+)
        } else {
            $crate::compile::arithmetic::unsigned!($scalar, $($closure)+)
        }
    };
}

pub(super) use {by_width, each, float, integer, lanes, scalar_fn, signed, unsigned};

impl Builder<'_> {
    /// Runs an instruction whose result has the type of its first operand.
    pub(super) fn apply(&mut self, op: Op, args: &[Num]) -> Num {
        let result = self.compute_num(op, args, args[0].scalar);
        self.narrow(result)
    }

    /// Brings a result that was computed in 32 bits back to what its type can hold.
    pub(super) fn narrow(&mut self, num: Num) -> Num {
        let op = match num.scalar {
            Scalar::F16 => lanes!(|a: f32| halves::round(a)),
            Scalar::I16 => lanes!(|a: i32| a << 16 >> 16),
            Scalar::U16 => lanes!(|a: u32| a & 0xffff),
            _ => return num,
        };
        self.compute_num(op, &[num], num.scalar)
    }

    pub(super) fn unary(&mut self, op: UnaryOperator, a: Num) -> Num {
        let op = match (op, a.scalar.kind) {
            (UnaryOperator::Negate, ScalarKind::Float) => {
                return self.compute_num(float!(a.scalar, |a| -a), &[a], a.scalar);
            }
            (UnaryOperator::Negate, _) => unsigned!(a.scalar, |a| a.wrapping_neg()),
            _ => unsigned!(a.scalar, |a| !a),
        };
        self.apply(op, &[a])
    }

    pub(super) fn binary(&mut self, op: BinaryOperator, a: Num, b: Num) -> Num {
        use BinaryOperator as B;
        let scalar = a.scalar;
        let is_float = scalar.kind == ScalarKind::Float;
        let power_of_two =
            self.known(b.low).filter(|divisor| scalar == Scalar::U32 && divisor.is_power_of_two());
        let instruction = match (op, power_of_two) {
            (B::Greater, _) => return self.binary(B::Less, b, a),
            (B::GreaterEqual, _) => return self.binary(B::LessEqual, b, a),
            (B::Equal | B::NotEqual | B::Less | B::LessEqual, _) => {
                return self.compute_num(comparison(op, scalar), &[a, b], Scalar::BOOL);
            }
            (B::ShiftLeft | B::ShiftRight, _) => return self.shift(op, a, b),
            (B::Divide, Some(divisor)) => {
                let amount = self.unsigned(divisor.trailing_zeros());
                return self.shift(B::ShiftRight, a, amount);
            }
            (B::Modulo, Some(divisor)) => {
                let mask = self.unsigned(divisor - 1);
                return self.binary(B::And, a, mask);
            }
            (B::Add, _) if is_float => float!(scalar, |a, b| a + b),
            (B::Subtract, _) if is_float => float!(scalar, |a, b| a - b),
            (B::Multiply, _) if is_float => float!(scalar, |a, b| a * b),
            (B::Divide, _) if is_float => float!(scalar, |a, b| a / b),
            (B::Modulo, _) if is_float => float!(scalar, |a, b| a - b * (a / b).trunc()),
            (B::Add, _) => unsigned!(scalar, |a, b| a.wrapping_add(b)),
            (B::Subtract, _) => unsigned!(scalar, |a, b| a.wrapping_sub(b)),
            (B::Multiply, _) => unsigned!(scalar, |a, b| a.wrapping_mul(b)),
            // WGSL's rule for a zero divisor, and for the one quotient that overflows.
            (B::Divide, _) => integer!(scalar, |a, b| a.checked_div(b).unwrap_or(a)),
            (B::Modulo, _) => integer!(scalar, |a, b| a.checked_rem(b).unwrap_or(0)),
            (B::And | B::LogicalAnd, _) => unsigned!(scalar, |a, b| a & b),
            (B::InclusiveOr | B::LogicalOr, _) => unsigned!(scalar, |a, b| a | b),
            (B::ExclusiveOr, _) => unsigned!(scalar, |a, b| a ^ b),
        };
        self.apply(instruction, &[a, b])
    }

    /// The amount wraps at the width of the value.
    fn shift(&mut self, op: BinaryOperator, a: Num, amount: Num) -> Num {
        let mut amount = Num::new(amount.low, Scalar::U32);
        if a.scalar.width == 2 {
            let mask = self.unsigned(15);
            amount = self.binary(BinaryOperator::And, amount, mask);
        }
        let op = match (op, a.scalar.kind, a.is_wide()) {
            (BinaryOperator::ShiftLeft, _, true) => each!(|a: u64, by: u32| a.wrapping_shl(by)),
            (_, ScalarKind::Sint, true) => each!(|a: i64, by: u32| a.wrapping_shr(by)),
            (_, _, true) => each!(|a: u64, by: u32| a.wrapping_shr(by)),
            (BinaryOperator::ShiftLeft, ..) => shift!(u32::wrapping_shl),
            (_, ScalarKind::Sint, _) => shift!(|a: u32, by| (a as i32).wrapping_shr(by) as u32),
            _ => shift!(u32::wrapping_shr),
        };
        self.apply(op, &[a, amount])
    }

    pub(super) fn select(&mut self, condition: Num, accept: Num, reject: Num) -> Num {
        let mut pick = |accept, reject| {
            self.compute(
                lanes!(|mask: u32, a: u32, b: u32| a & mask | b & !mask),
                &[condition.low, accept, reject],
            )
        };
        let low = pick(accept.low, reject.low);
        let high = if accept.is_wide() { pick(accept.high, reject.high) } else { accept.high };
        Num { low, high, scalar: accept.scalar }
    }

    pub(super) fn classify(&mut self, function: RelationalFunction, a: Num) -> Num {
        let op = match function {
            RelationalFunction::IsNan => float!(a.scalar, |a| a.is_nan()),
            _ => float!(a.scalar, |a| a.is_infinite()),
        };
        self.compute_num(op, &[a], Scalar::BOOL)
    }
}

/// Vector units shift all lanes by one amount, so a uniform amount has a loop of its own.
macro_rules! shift {
    ($function:expr) => {
        Op::Lanes(|registers, instr, chunks| {
            let (function, amount) = ($function, registers.source(instr.args[1]));
            if amount.is_uniform() {
                let amount = amount.lane(0);
                registers.map::<1>(instr.out, instr.args, chunks, |a, _, _| function(a, amount));
            } else {
                registers.map::<2>(instr.out, instr.args, chunks, |a, by, _| function(a, by));
            }
        })
    };
}
use shift;

fn comparison(op: BinaryOperator, scalar: Scalar) -> Op {
    match (op, scalar.kind == ScalarKind::Float) {
        (BinaryOperator::Equal, true) => float!(scalar, |a, b| a == b),
        (BinaryOperator::NotEqual, true) => float!(scalar, |a, b| a != b),
        (BinaryOperator::Less, true) => float!(scalar, |a, b| a < b),
        (_, true) => float!(scalar, |a, b| a <= b),
        (BinaryOperator::Equal, false) => unsigned!(scalar, |a, b| a == b),
        (BinaryOperator::NotEqual, false) => unsigned!(scalar, |a, b| a != b),
        (BinaryOperator::Less, false) => integer!(scalar, |a, b| a < b),
        (_, false) => integer!(scalar, |a, b| a <= b),
    }
}

/// The ways in which atomics and subgroup operations join two values.
#[derive(Clone, Copy)]
pub enum Join {
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// Bits of the result above the scalar's own may hold anything.
pub fn join(join: Join, scalar: Scalar) -> ScalarFn {
    macro_rules! floats {
        (|$a:ident, $b:ident| $body:expr) => {
            match scalar.width {
                2 => scalar_fn!(|$a: f32, $b: f32| halves::round($body)),
                4 => scalar_fn!(|$a: f32, $b: f32| $body),
                _ => scalar_fn!(|$a: f64, $b: f64| $body),
            }
        };
    }
    match (join, scalar.kind, scalar.width == 8) {
        (Join::Add, ScalarKind::Float, _) => floats!(|a, b| a + b),
        (Join::Subtract, ScalarKind::Float, _) => floats!(|a, b| a - b),
        (Join::Multiply, ScalarKind::Float, _) => floats!(|a, b| a * b),
        (Join::Min, ScalarKind::Float, _) => floats!(|a, b| a.min(b)),
        (Join::Max, ScalarKind::Float, _) => floats!(|a, b| a.max(b)),
        (Join::Add, ..) => |a, b, _| a.wrapping_add(b),
        (Join::Subtract, ..) => |a, b, _| a.wrapping_sub(b),
        (Join::Multiply, ..) => |a, b, _| a.wrapping_mul(b),
        (Join::Min, ScalarKind::Sint, false) => scalar_fn!(|a: i32, b: i32| a.min(b)),
        (Join::Max, ScalarKind::Sint, false) => scalar_fn!(|a: i32, b: i32| a.max(b)),
        (Join::Min, ScalarKind::Sint, true) => scalar_fn!(|a: i64, b: i64| a.min(b)),
        (Join::Max, ScalarKind::Sint, true) => scalar_fn!(|a: i64, b: i64| a.max(b)),
        (Join::Min, ..) => |a, b, _| a.min(b),
        (Join::Max, ..) => |a, b, _| a.max(b),
        (Join::And, ..) => |a, b, _| a & b,
        (Join::Or, ..) => |a, b, _| a | b,
        (Join::Xor, ..) => |a, b, _| a ^ b,
    }
}

pub fn atomic(function: &AtomicFunction, scalar: Scalar) -> ScalarFn {
    let how = match *function {
        AtomicFunction::Exchange { compare: None } => return |_, new, _| new,
        AtomicFunction::Exchange { .. } => {
            return |old, new, expected| if old == expected { new } else { old };
        }
        AtomicFunction::Add => Join::Add,
        AtomicFunction::Subtract => Join::Subtract,
        AtomicFunction::And => Join::And,
        AtomicFunction::ExclusiveOr => Join::Xor,
        AtomicFunction::InclusiveOr => Join::Or,
        AtomicFunction::Min => Join::Min,
        AtomicFunction::Max => Join::Max,
    };
    join(how, scalar)
}

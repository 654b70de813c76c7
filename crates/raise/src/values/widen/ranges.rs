//! Keeps a 32-bit integer in the range of a narrower one.

use crate::values::bits::low_bits;
use crate::values::maker::{Maker, NOWHERE, integer};
use naga::MathFunction;
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Written};

/// To the range of `scalar`.
pub(super) fn clamp(maker: &mut Maker, value: Expr, scalar: Scalar) -> Expr {
    let most = i64::from(low_bits(scalar) >> u32::from(scalar.is_signed_integer()));
    let [least, most] = [if scalar.is_signed_integer() { !most } else { 0 }, most]
        .map(|limit| maker.builder().number(limit, value.ty));
    maker.math(MathFunction::Clamp, vec![value, least, most])
}

/// A literal, which may be spread over a vector.
fn constant(expr: &Expr) -> Option<i64> {
    if let ExprKind::Convert(inner) = &expr.kind { integer(inner) } else { integer(expr) }
}

/// Keeps as many low bits as `scalar` has, and extends them.
pub(super) fn wrap(maker: &mut Maker, value: Expr, scalar: Scalar) -> Expr {
    let spare = 32 - 8 * scalar.size();
    if scalar.is_signed_integer() {
        let high = maker.binary_with(BinaryOp::ShiftLeft, value, spare);
        return maker.binary_with(BinaryOp::ShiftRight, high, spare);
    }
    let largest = match &value.kind {
        ExprKind::Binary(BinaryOp::And, _, mask) => constant(mask),
        ExprKind::Binary(BinaryOp::ShiftRight, _, count) => {
            constant(count).map(|it| 0xffff_ffff >> (it & 31))
        }
        _ => None,
    };
    if largest.is_some_and(|it| (0..=low_bits(scalar).into()).contains(&it)) {
        return value;
    }
    let written = Written::Number(format!("{:#x}", low_bits(scalar)));
    let mask = Expr { untyped: true, ..Expr::uint(low_bits(scalar), NOWHERE).written_as(written) };
    maker.binary(BinaryOp::And, value, mask)
}

/// Without what [`wrap`] puts around it, for a use that only its low bits decide.
pub(super) fn unwrapped(mut value: Expr, scalar: Scalar) -> Expr {
    let spare = Some(i64::from(32 - 8 * scalar.size()));
    match &mut value.kind {
        ExprKind::Binary(BinaryOp::And, inner, bits)
            if inner.ty == value.ty && constant(bits) == Some(low_bits(scalar).into()) =>
        {
            inner.take()
        }
        ExprKind::Binary(BinaryOp::ShiftRight, high, count) if constant(count) == spare => {
            match &mut high.kind {
                ExprKind::Binary(BinaryOp::ShiftLeft, inner, count)
                    if inner.ty == value.ty && constant(count) == spare =>
                {
                    inner.take()
                }
                _ => value,
            }
        }
        _ => value,
    }
}

//! `Modf` and `Frexp`, in both their forms.

use crate::values::helpers::returning;
use crate::values::maker::{Maker, assign, op};
use crate::values::names::math_name;
use crate::values::places::Test;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_tree::{Block, Expr, Op, Stmt, TypeId};

/// A subnormal is scaled up first. Zero, and what is not finite, have the exponent 0.
const EXPONENT: &str = "x: let is_tiny = as_u32(x) & 0x7f800000 == 0;
    let field = i32(as_u32(select(is_tiny, x * 16777216, x)) >> 23 & 0xff);
    select((field == 0) | (field == 0xff), 0, field - select(is_tiny, i32(150), 126))";
const DOUBLE_EXPONENT: &str = "x: let is_tiny = as_u32(x).y & 0x7ff00000 == 0;
    let field = i32(as_u32(select(is_tiny, x * 18014398509481984.0, x)).y >> 20 & 0x7ff);
    select((field == 0) | (field == 0x7ff), 0, field - select(is_tiny, i32(1076), 1022))";

pub(super) fn replace(
    maker: &mut Maker,
    function: M,
    operands: Vec<Expr>,
    ty: TypeId,
    lacks: Test,
) -> Expr {
    let name = format!("{}_", math_name(function));
    let names = if function == M::Modf { "x >whole" } else { "x >exponent" };
    maker.call(&name, names, operands, ty, &|maker, parameters| {
        let mut block = Vec::new();
        let (fraction, other) = split(maker, function, parameters[0].clone(), &mut block, lacks);
        let result = if let Some(place) = parameters.get(1) {
            block.push(Stmt::expr(assign(place.clone(), maker.to(other, place.ty))));
            maker.to(fraction, ty)
        } else {
            let parts = [(0, fraction), (1, other)].map(|(index, part)| {
                let wanted = maker.part_type(ty, index);
                maker.to(part, wanted)
            });
            maker.construct(ty, parts.into())
        };
        block.push(returning(result));
        block
    })
}

/// The fraction, and the whole part or the exponent.
fn split(maker: &mut Maker, function: M, x: Expr, block: &mut Block, lacks: Test) -> (Expr, Expr) {
    let is_double = maker.scalar(x.ty) == Scalar::F64;
    let x = if is_double { x } else { maker.cast(x, Scalar::F32) };
    let ty = if function == M::Modf { x.ty } else { maker.with_scalar(x.ty, Scalar::I32) };
    let other = maker.builder().declare(block, "other", ty, None);
    let native = op(Op::Math(function), vec![x.clone(), other.clone()], x.ty);
    if !lacks(maker.program, &native) {
        return (maker.declare(block, "fraction", native), other);
    }
    let (value, fraction) = match function {
        M::Modf => {
            (maker.math(M::Trunc, vec![x.clone()]), "x whole: select(x == whole, 0, x - whole)")
        }
        _ if is_double => (
            maker.by_components("exponent_", DOUBLE_EXPONENT, vec![x.clone()], ty),
            "x e: ldexp(x, -e)",
        ),
        _ => (maker.formula("exponent_", EXPONENT, vec![x.clone()], ty), "x e: ldexp(x, -e)"),
    };
    if let Some(shaderlens_tree::StmtKind::Declare(_, init)) =
        block.last_mut().map(|it| &mut it.kind)
    {
        *init = Some(value);
    }
    (maker.evaluate(fraction, &[x, other.clone()]), other)
}

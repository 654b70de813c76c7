//! Leaves the shapes of vector and matrix that GLSL, WGSL and SPIR-V share.

use super::bits::{Halves, split_cast};
use super::helpers::returning;
use super::maker::{Maker, after, is_small_float, op};
use super::parts::{is_gather, part_by_part, reduce_parts};
use super::places::{Test, flatten, isolate, last, plain_store};
use super::retype::retype;
use super::walk::{Role, rewrite, take_operands, touches, with_operands};
use super::{matrices, names, polyfill};
use crate::flow;
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BinaryOp, BufferType, Expr, ExprKind, Layout, Length, Major, Op, Program, Stmt, Type, TypeId,
};

/// Leaves vectors of 2 to 4, and matrices of floats of 2 to 4 by 2 to 4. The rest become scalars
/// and arrays. Afterwards:
/// - there is no `MatrixSwizzle`, and no swizzle of a scalar;
/// - `Convert` changes only the scalar of a scalar or a vector, or spreads a scalar of the same
///   type over a vector;
/// - a matrix is constructed from its `m[i]`, and is an operand only of `Add` and `Subtract` with
///   its like, `Op::Multiply`, `Transpose`, `Determinant` and `Inverse`;
/// - `Op::Math` has the operands and the result that naga gives it, except that a count or a
///   position in an integer that is not of 32 bits keeps its type.
///
/// What `keeps` names is left as it is if its types are. `memory::to_byte_addresses` must first
/// take any buffer of which [`changes_layout`] holds.
pub fn simplify_shapes(program: &mut Program, keeps: Test) {
    let is_kept = |program: &Program, expr: &Expr| {
        !touches(expr, &|ty| is_odd(program.types[ty])) && keeps(program, expr)
    };
    flow::expand_definitions(program, &|program, expr| {
        !touches(expr, &|ty| is_odd(program.types[ty]))
    });
    // Only a reference can be refused, and none has such a place.
    let _ = isolate(program, &|program, place| {
        place.contains(&|part| match &part.kind {
            ExprKind::MatrixSwizzle(..) => true,
            ExprKind::Convert(inner) => {
                let types = &program.types;
                std::ptr::eq(part, place)
                    && (types.components(part.ty) != types.components(inner.ty)
                        || touches(part, &|ty| matches!(types[ty], Type::Matrix { .. })))
            }
            _ => false,
        })
    });
    rewrite(program, &|maker, expr, role| take_matrix_apart(maker, expr, role, &is_kept));
    retype(program, &|types, ty| match ty {
        Type::Vector(scalar, 1) => Type::Scalar(scalar),
        Type::Matrix { scalar, outer, inner } if is_odd(ty) => {
            Type::Array(types.scalar_or_vector(scalar, inner), Length::Fixed(outer.into()))
        }
        _ => ty,
    });
    rewrite(program, &|maker, expr, role| fit(maker, expr, role, keeps));
}

/// Whether [`simplify_shapes`] would move a byte of this buffer.
pub fn changes_layout(program: &Program, buffer: BufferType) -> bool {
    let (mut pending, mut seen) =
        (vec![(buffer.contents, buffer.major)], rustc_hash::FxHashSet::default());
    while let Some((ty, major)) = pending.pop() {
        match program.types[ty] {
            matrix @ Type::Matrix { outer, inner, .. } if is_odd(matrix) => {
                let is_like_array = match buffer.layout {
                    Layout::Scalar | Layout::Unpadded => {
                        major == Major::Outer || outer == 1 || inner == 1
                    }
                    Layout::Registers => major == Major::Outer && outer > 1,
                    _ => major == Major::Outer,
                };
                if !is_like_array {
                    return true;
                }
            }
            Type::Array(element, _) => pending.push((element, major)),
            Type::Struct(id) if seen.insert(2 * id.0 + major as u32) => {
                let members = program.types[id].members.iter();
                pending.extend(members.map(|it| (it.ty, it.major.unwrap_or(major))));
            }
            _ => {}
        }
    }
    false
}

fn is_odd(ty: Type) -> bool {
    match ty {
        Type::Matrix { scalar, outer, inner } => {
            outer == 1 || inner == 1 || !scalar.is_float() || is_small_float(scalar)
        }
        ty => matches!(ty, Type::Vector(_, 1)),
    }
}

fn take_matrix_apart(maker: &mut Maker, expr: &mut Expr, role: Role, is_kept: Test) -> bool {
    if let ExprKind::Assign { place, .. } = &mut expr.kind {
        if place.contains(&|it| matches!(it.kind, ExprKind::MatrixSwizzle(..))) {
            flatten(maker, place);
            if matches!(last(place).kind, ExprKind::MatrixSwizzle(..)) {
                plain_store(maker, expr, role);
                return true;
            }
        }
        return false;
    }
    let is_operation = matches!(
        expr.kind,
        ExprKind::MatrixSwizzle(..)
            | ExprKind::Construct(_)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Op(..)
    );
    if !is_operation || !touches(expr, &|ty| maker.is_matrix(ty)) || is_kept(maker.program, expr) {
        return false;
    }
    let (ty, has_odd) = (expr.ty, touches(expr, &|ty| is_odd(maker.kind(ty))));
    *expr = match &mut expr.kind {
        ExprKind::MatrixSwizzle(..) => {
            flatten(maker, expr);
            return match expr.kind {
                ExprKind::MatrixSwizzle(..) => role != Role::Place && read_elements(maker, expr),
                _ => true,
            };
        }
        ExprKind::Construct(_) if maker.is_aggregate(ty) => return false,
        ExprKind::Construct(parts) => {
            let row = maker.part_type(ty, 0);
            if maker.is_matrix(ty) && parts.iter().all(|it| it.ty == row) {
                return false;
            }
            regroup(maker, std::mem::take(parts), ty)
        }
        ExprKind::Convert(_) if role == Role::Place || ty == TypeId::VOID => return false,
        ExprKind::Convert(value) => convert(maker, value.take(), ty),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) if a.ty == b.ty && !has_odd => {
            return false;
        }
        ExprKind::Binary(BinaryOp::Multiply, a, b) if a.ty != b.ty && !has_odd => {
            op(Op::Multiply, take_operands(expr), ty)
        }
        ExprKind::Op(
            operation @ (Op::Multiply
            | Op::Math(M::Transpose | M::Determinant | M::Inverse | M::Outer)),
            operands,
        ) => match has_odd {
            true => matrices::expand(maker, operation, std::mem::take(operands), ty),
            false => return false,
        },
        ExprKind::Op(Op::All | Op::Any | Op::Equal, _) => reduce_parts(maker, expr),
        ExprKind::Op(Op::Math(M::Modf | M::Frexp), _) => split_rows(maker, expr),
        ExprKind::Op(Op::Bitcast, value)
            if maker.with_scalar(value[0].ty, maker.scalar(ty)) != ty =>
        {
            split_cast(maker, value[0].take(), ty, Halves::InPairs)
        }
        ExprKind::Op(operation, _) if !is_by_component(operation) => return false,
        _ => part_by_part(maker, expr),
    };
    true
}

pub(super) fn is_by_component(op: &Op) -> bool {
    use Op::*;
    is_gather(op)
        || matches!(op, Math(_) | Select | SelectReversed | IsNan | IsInf | Bitcast | Subgroup(..))
        || matches!(op, SaturatingConvert | FloatToHalfBits | HalfBitsToFloat | Derivative(..))
}

fn read_elements(maker: &mut Maker, expr: &mut Expr) -> bool {
    let ExprKind::MatrixSwizzle(matrix, picks) = &mut expr.kind else { return false };
    let digits: String = picks.iter().map(|(outer, inner)| format!("_m{outer}{inner}")).collect();
    let name = maker.type_name(matrix.ty) + &digits;
    *expr = maker.apply(&name, "m", vec![matrix.take()], expr.ty, &|maker, matrix| {
        let elements = picks.iter().map(|&(outer, inner)| {
            let vector = maker.part(matrix[0].clone(), outer.into());
            maker.part(vector, inner.into())
        });
        let elements = elements.collect();
        maker.vector(elements)
    });
    true
}

/// A vector, or a matrix from its `m[i]`, with the components of these parts in order.
fn regroup(maker: &mut Maker, parts: Vec<Expr>, ty: TypeId) -> Expr {
    let group = |maker: &mut Maker, parts: Vec<Expr>| {
        let mut parts = parts.into_iter();
        maker.fill(ty, &mut |maker, row| {
            let (mut taken, mut width) = (Vec::new(), 0);
            while width < maker.width(row)
                && let Some(part) = parts.next()
            {
                width += maker.width(part.ty);
                taken.push(maker.cast(part, maker.scalar(row)));
            }
            maker.construct(row, taken)
        })
    };
    let row = if maker.is_matrix(ty) { maker.part_type(ty, 0) } else { ty };
    let (row, mut at) = (maker.width(row), 0);
    let stays_whole = parts.iter().all(|part| {
        at = at % row + maker.width(part.ty);
        at <= row && maker.is_flat(part.ty)
    });
    if stays_whole {
        return group(maker, parts);
    }
    let name = format!("to_{}", maker.type_name(ty));
    maker.apply(&name, "a b c d e f g h i j k l m n o p", parts, ty, &|maker, parts| {
        let scalars = parts.iter().flat_map(|part| maker.scalars(part)).collect();
        group(maker, scalars)
    })
}

fn convert(maker: &mut Maker, mut value: Expr, ty: TypeId) -> Expr {
    if value.ty == ty {
        return value;
    }
    if maker.width(ty) == 1 || maker.width(value.ty) == 1 {
        while !maker.is_scalar(value.ty) {
            value = maker.part(value, 0);
        }
        value = maker.cast(value, maker.scalar(ty));
    }
    let by_rows = match (maker.kind(value.ty), maker.kind(ty)) {
        (Type::Matrix { outer, inner, .. }, Type::Matrix { outer: rows, inner: columns, .. }) => {
            rows <= outer && columns <= inner
        }
        _ if maker.is_scalar(value.ty) && maker.is_flat(ty) => return value.convert(ty),
        _ => maker.is_scalar(value.ty),
    };
    if !by_rows {
        return regroup(maker, vec![value], ty);
    }
    let name = format!("to_{}", maker.type_name(ty));
    maker.each_part(&name, vec![value], ty, &|_, mut rows, ty| rows.remove(0).convert(ty))
}

/// `Modf` or `Frexp` of a matrix.
pub(super) fn split_rows(maker: &mut Maker, expr: &mut Expr) -> Expr {
    let (operands, ty) = (take_operands(expr), expr.ty);
    maker.call(&names::name_of(&expr.kind), "m >other", operands, ty, &|maker, wholes| {
        let mut rows = maker.parts(&wholes[0]).into_iter().zip(maker.parts(&wholes[1]));
        vec![returning(maker.fill(ty, &mut |_, ty| {
            with_operands(expr, rows.next().into_iter().flat_map(<[_; 2]>::from).collect(), ty)
        }))]
    })
}

/// Mends what was done to a vector that is now a scalar, and fits operands to their operations.
fn fit(maker: &mut Maker, expr: &mut Expr, role: Role, keeps: Test) -> bool {
    let ty = expr.ty;
    let is_kept =
        matches!(expr.kind, ExprKind::Convert(_) | ExprKind::Op(..)) && keeps(maker.program, expr);
    *expr = match &mut expr.kind {
        ExprKind::Index(base, index) if maker.is_scalar(base.ty) => {
            let effects = index.has_effects().then(|| Stmt::expr(index.take()));
            after(effects.into_iter().collect(), base.take())
        }
        ExprKind::Swizzle(base, _) if maker.is_scalar(base.ty) => base.take().convert(ty),
        ExprKind::Construct(parts) if maker.is_scalar(ty) && parts.len() == 1 => parts[0].take(),
        ExprKind::Convert(value) if value.ty == ty => value.take(),
        ExprKind::Op(Op::Bitcast | Op::All | Op::Any, value) if value[0].ty == ty => {
            value[0].take()
        }
        _ if is_kept || role == Role::Place => return false,
        ExprKind::Convert(value) if maker.is_flat(ty) && maker.is_flat(value.ty) => {
            let (from, to) = (maker.width(value.ty), maker.width(ty));
            if from == to || from == 1 && maker.scalar(value.ty) == maker.scalar(ty) {
                return false;
            }
            let kept = maker.swizzle(value.take(), &[0, 1, 2, 3][..from.min(to) as usize]);
            maker.to(kept, ty)
        }
        ExprKind::Op(Op::Multiply, operands) if operands.iter().all(|it| maker.is_flat(it.ty)) => {
            let [left, right] = [0, 1].map(|at| operands[at].take());
            if maker.is_scalar(left.ty) || maker.is_scalar(right.ty) {
                maker.binary(BinaryOp::Multiply, left, right)
            } else {
                maker.math(M::Dot, vec![left, right])
            }
        }
        ExprKind::Op(Op::Math(M::Modf | M::Frexp | M::Outer), _) => return false,
        ExprKind::Op(Op::Math(function), operands) => {
            let (function, scalar) = (*function, maker.scalar(operands[0].ty));
            let is_wider = match function {
                _ if scalar == Scalar::Bool => true,
                M::Dot | M::Normalize | M::Reflect | M::Refract | M::FaceForward => {
                    operands.iter().all(|it| maker.is_scalar(it.ty))
                }
                M::Floor | M::Ceil | M::Round | M::Trunc | M::Fma => scalar.is_integer(),
                M::Abs | M::Sign => scalar.is_unsigned_integer(),
                _ => false,
            };
            polyfill::fit_math(maker, expr);
            if is_wider {
                polyfill::replace_math(maker, expr);
            }
            return false;
        }
        _ => return false,
    };
    false
}

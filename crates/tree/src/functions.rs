//! The operations that take whole vectors and matrices, on literals.

use crate::{BinaryOp, Literal, Op, fold, packing};
use naga::MathFunction as M;
use shaderlens_model::Scalar;
use std::rc::Rc;

/// A component of an operand, which may be a scalar that stands for all of them.
pub fn spread(numbers: &[Literal], at: usize) -> Option<Literal> {
    numbers.get(if numbers.len() == 1 { 0 } else { at }).copied()
}

fn dot(pairs: impl Iterator<Item = (Literal, Literal)>, scalar: Scalar) -> Option<Literal> {
    let terms = pairs.map(|(a, b)| fold::binary(BinaryOp::Multiply, a, b, scalar));
    terms.reduce(|sum, term| fold::binary(BinaryOp::Add, sum?, term?, scalar))?
}

/// `rows` is that of the left operand, where it is a matrix.
pub fn product(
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

/// `rows` is that of the first operand, where it is a matrix. The result has `count` components.
pub fn operation(
    op: &Op,
    args: &[Rc<[Literal]>],
    rows: Option<usize>,
    count: usize,
    scalar: Scalar,
) -> Option<Vec<Literal>> {
    let single = match (op, args) {
        (Op::All, [a]) => Literal::Bool(!a.contains(&Literal::Bool(false))),
        (Op::Any, [a]) => Literal::Bool(a.contains(&Literal::Bool(true))),
        (Op::Equal, [a, b]) => Literal::Bool(a == b),
        (Op::Select, [mask, a, b]) | (Op::SelectReversed, [b, a, mask]) => {
            return (0..count)
                .map(|at| spread(if spread(mask, at)? == Literal::Bool(true) { a } else { b }, at))
                .collect();
        }
        (Op::Math(M::Transpose), [matrix]) => {
            let (rows, columns) = (rows?, count / rows?);
            return Some((0..count).map(|at| matrix[at % columns * rows + at / columns]).collect());
        }
        (Op::Math(M::Determinant), [matrix]) if rows? * rows? == matrix.len() => {
            Arithmetic(scalar).determinant(&matrix.chunks(rows?).collect::<Vec<_>>(), 0)?
        }
        (Op::Math(function), _) => return Arithmetic(scalar).math(*function, args, count),
        _ => return None,
    };
    Some(vec![single])
}

/// In one scalar, with each step rounded to it.
#[derive(Clone, Copy)]
struct Arithmetic(Scalar);

impl Arithmetic {
    fn apply(self, op: BinaryOp, a: Literal, b: Literal) -> Option<Literal> {
        fold::binary(op, a, b, self.0)
    }

    fn each(self, op: BinaryOp, a: &[Literal], b: &[Literal]) -> Option<Vec<Literal>> {
        (0..a.len().max(b.len())).map(|at| self.apply(op, spread(a, at)?, spread(b, at)?)).collect()
    }

    fn dot(self, a: &[Literal], b: &[Literal]) -> Option<Literal> {
        dot(a.iter().copied().zip(b.iter().copied()), self.0)
    }

    fn length(self, a: &[Literal]) -> Option<Literal> {
        match a {
            [_] => fold::math(M::Abs, a, self.0),
            _ => fold::math(M::Sqrt, &[self.dot(a, a)?], self.0),
        }
    }

    /// Of these columns, from this row down.
    fn determinant(self, columns: &[&[Literal]], row: usize) -> Option<Literal> {
        if let [last] = columns {
            return Some(last[row]);
        }
        let term = |at: usize| {
            let others = [&columns[..at], &columns[at + 1..]].concat();
            self.apply(BinaryOp::Multiply, columns[at][row], self.determinant(&others, row + 1)?)
        };
        (1..columns.len()).try_fold(term(0)?, |sum, at| {
            self.apply(if at % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract }, sum, term(at)?)
        })
    }

    fn math(self, function: M, args: &[Rc<[Literal]>], count: usize) -> Option<Vec<Literal>> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let is_negative = |number| matches!(number, Literal::Float(value) if value < 0.0);
        let (zero, one) = (Literal::Float(0.0), Literal::Float(1.0));
        match (function, args) {
            (M::Dot, [a, b]) => Some(vec![self.dot(a, b)?]),
            (M::Length, [a]) => Some(vec![self.length(a)?]),
            (M::Distance, [a, b]) => Some(vec![self.length(&self.each(Subtract, a, b)?)?]),
            (M::Normalize, [a]) => self.each(Divide, a, &[self.length(a)?]),
            (M::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => {
                let turned = |v: &[Literal], by: usize| [0, 1, 2].map(|at| v[(at + by) % 3]);
                let forth = self.each(Multiply, &turned(a, 1), &turned(b, 2))?;
                self.each(Subtract, &forth, &self.each(Multiply, &turned(a, 2), &turned(b, 1))?)
            }
            (M::FaceForward, [normal, incident, reference]) => {
                let faces = is_negative(self.dot(incident, reference)?);
                self.each(Multiply, normal, &[Literal::Float(if faces { 1.0 } else { -1.0 })])
            }
            (M::Reflect, [incident, normal]) => {
                let twice =
                    self.apply(Multiply, self.dot(normal, incident)?, Literal::Float(2.0))?;
                self.each(Subtract, incident, &self.each(Multiply, normal, &[twice])?)
            }
            (M::Refract, [incident, normal, ratio]) => {
                let (cosine, ratio) = (self.dot(normal, incident)?, ratio[0]);
                let rest = self.apply(Subtract, one, self.apply(Multiply, cosine, cosine)?)?;
                let bent = self.apply(Multiply, self.apply(Multiply, ratio, ratio)?, rest)?;
                let k = self.apply(Subtract, one, bent)?;
                if is_negative(k) {
                    return Some(vec![zero; count]);
                }
                let root = fold::math(M::Sqrt, &[k], self.0)?;
                let along = self.apply(Add, self.apply(Multiply, ratio, cosine)?, root)?;
                let scaled = self.each(Multiply, incident, &[ratio])?;
                self.each(Subtract, &scaled, &self.each(Multiply, normal, &[along])?)
            }
            _ => packing::math(function, args).or_else(|| {
                let lane = |at| args.iter().map(|arg| spread(arg, at)).collect::<Option<Vec<_>>>();
                (0..count).map(|at| fold::math(function, &lane(at)?, self.0)).collect()
            }),
        }
    }
}

//! Built-in functions of whole vectors and matrices. A matrix is its columns, one after another.

use super::{Builder, Num};
use crate::lanes::Reg;
use naga::{BinaryOperator as B, MathFunction as M, Scalar, TypeInner, UnaryOperator};
use std::rc::Rc;

impl Builder<'_> {
    /// `None` for a function that works on each component alone.
    pub(super) fn geometry(
        &mut self,
        function: M,
        operands: &[Rc<[Num]>],
        first: &TypeInner,
    ) -> Option<Vec<Num>> {
        let a = &operands[0][..];
        let b = operands.get(1).map_or(a, |operand| operand);
        let rows = match *first {
            TypeInner::Matrix { rows, .. } => rows as usize,
            _ => a.len(),
        };
        Some(match function {
            M::Dot => vec![self.dot(a, b)],
            M::Dot4I8Packed | M::Dot4U8Packed => {
                let scalar = if function == M::Dot4I8Packed { Scalar::I32 } else { Scalar::U32 };
                let [a, b] = [a, b].map(|packed| -> Vec<Num> {
                    let bytes = self.split_bits(packed[0].low, 8, scalar == Scalar::I32);
                    bytes.into_iter().map(|byte| Num::new(byte, scalar)).collect()
                });
                vec![self.dot(&a, &b)]
            }
            M::Outer => b.iter().flat_map(|&factor| self.scale(B::Multiply, a, factor)).collect(),
            M::Cross => [(1, 2), (2, 0), (0, 1)]
                .map(|(i, j)| self.determinant(&[a[i], a[j], b[i], b[j]], 2))
                .into(),
            M::Length => vec![self.length(a)],
            M::Distance => {
                let difference = self.pairwise(B::Subtract, a, b);
                vec![self.length(&difference)]
            }
            M::Normalize => {
                let length = self.length(a);
                self.scale(B::Divide, a, length)
            }
            M::FaceForward => {
                let along = self.dot(b, &operands[2]);
                let facing = self.binary(B::Less, along, Num::new(Reg::ZERO, along.scalar));
                let turn = |&num: &Num| {
                    let flipped = self.unary(UnaryOperator::Negate, num);
                    self.select(facing, num, flipped)
                };
                a.iter().map(turn).collect()
            }
            M::Reflect => {
                let along = self.dot(b, a);
                let twice = self.binary(B::Add, along, along);
                let normal = self.scale(B::Multiply, b, twice);
                self.pairwise(B::Subtract, a, &normal)
            }
            M::Refract => self.refract(a, b, operands[2][0]),
            M::Transpose => {
                (0..rows).flat_map(|row| a.iter().skip(row).step_by(rows).copied()).collect()
            }
            M::Determinant => vec![self.determinant(a, rows)],
            M::Inverse => {
                let determinant = self.determinant(a, rows);
                let adjugate: Vec<Num> =
                    (0..a.len()).map(|at| self.cofactor(a, rows, at % rows, at / rows)).collect();
                self.scale(B::Divide, &adjugate, determinant)
            }
            _ => return None,
        })
    }

    /// `shared` is the number of columns on the left. A vector there is one row.
    pub(super) fn matrix_product(
        &mut self,
        left: &[Num],
        right: &[Num],
        shared: usize,
    ) -> Vec<Num> {
        let rows = left.len() / shared;
        let mut product = Vec::new();
        for column in right.chunks(shared) {
            for row in 0..rows {
                let row: Vec<Num> = left.iter().skip(row).step_by(rows).copied().collect();
                product.push(self.dot(&row, column));
            }
        }
        product
    }

    fn pairwise(&mut self, op: B, a: &[Num], b: &[Num]) -> Vec<Num> {
        a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect()
    }

    fn scale(&mut self, op: B, vector: &[Num], factor: Num) -> Vec<Num> {
        vector.iter().map(|&num| self.binary(op, num, factor)).collect()
    }

    fn dot(&mut self, a: &[Num], b: &[Num]) -> Num {
        let products = self.pairwise(B::Multiply, a, b);
        self.reduce(B::Add, &products)
    }

    fn length(&mut self, vector: &[Num]) -> Num {
        if let [only] = vector {
            return self.component(M::Abs, &[*only]);
        }
        let squared = self.dot(vector, vector);
        self.component(M::Sqrt, &[squared])
    }

    fn refract(&mut self, incident: &[Num], normal: &[Num], ratio: Num) -> Vec<Num> {
        let (zero, one) = (Num::new(Reg::ZERO, ratio.scalar), self.float(1.0, ratio.scalar));
        let cosine = self.dot(normal, incident);
        let cosine_squared = self.binary(B::Multiply, cosine, cosine);
        let sine_squared = self.binary(B::Subtract, one, cosine_squared);
        let bent_squared = self.reduce(B::Multiply, &[ratio, ratio, sine_squared]);
        let k = self.binary(B::Subtract, one, bent_squared);
        let (root, near) = (self.component(M::Sqrt, &[k]), self.binary(B::Multiply, ratio, cosine));
        let depth = self.binary(B::Add, near, root);
        let (along, across) =
            (self.scale(B::Multiply, incident, ratio), self.scale(B::Multiply, normal, depth));
        let reflected = self.binary(B::Less, k, zero);
        let refracted = self.pairwise(B::Subtract, &along, &across);
        refracted.into_iter().map(|num| self.select(reflected, zero, num)).collect()
    }

    fn determinant(&mut self, matrix: &[Num], size: usize) -> Num {
        if size == 1 {
            return matrix[0];
        }
        let cofactors: Vec<Num> =
            (0..size).map(|row| self.cofactor(matrix, size, 0, row)).collect();
        self.dot(&matrix[..size], &cofactors)
    }

    fn cofactor(&mut self, matrix: &[Num], size: usize, column: usize, row: usize) -> Num {
        let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
        let minor = self.determinant(&kept.map(|at| matrix[at]).collect::<Vec<_>>(), size - 1);
        if (column + row) % 2 == 1 { self.unary(UnaryOperator::Negate, minor) } else { minor }
    }
}

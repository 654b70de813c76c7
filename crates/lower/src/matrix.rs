//! Linear algebra, for every shape and scalar of matrix.

use crate::{Lowerer, Value};
use naga::{BinaryOperator, MathFunction};
use shaderlens_tree::{BinaryOp, Type, TypeId};

impl Lowerer<'_> {
    pub(crate) fn dot(&mut self, left: Value, right: Value) -> Value {
        let scalar = self.scalar(left.ty);
        let ty = self.types.scalar(scalar);
        let has_instruction = scalar.size() >= 4 || scalar == shaderlens_model::Scalar::F16;
        if has_instruction && !self.is_single(left.ty) && ty != TypeId::BOOL {
            return self.naga_math(MathFunction::Dot, &[left, right], ty);
        }
        let products = self.binary(BinaryOp::Multiply, left, right);
        let products = self.scalars(products);
        self.sum(products, ty)
    }

    fn sum(&mut self, terms: Vec<Value>, ty: TypeId) -> Value {
        let sum = terms.into_iter().reduce(|sum, term| self.binary(BinaryOp::Add, sum, term));
        Value { ty, ..sum.unwrap_or_else(|| self.zero(ty)) }
    }

    /// With `m[i]` as a column.
    pub(crate) fn multiply(&mut self, left: Value, right: Value) -> Value {
        let ty = match (self.types[left.ty], self.types[right.ty]) {
            (Type::Vector(..), Type::Vector(..)) => return self.dot(left, right),
            (Type::Matrix { scalar, inner, .. }, Type::Vector(..)) => {
                self.types.vector(scalar, inner)
            }
            (Type::Vector(..), Type::Matrix { scalar, outer, .. }) => {
                self.types.vector(scalar, outer)
            }
            (Type::Matrix { scalar, inner, .. }, Type::Matrix { outer, .. }) => {
                self.types.matrix(scalar, outer, inner)
            }
            _ => return self.binary(BinaryOp::Multiply, left, right),
        };
        if [left.ty, right.ty].iter().all(|&ty| self.is_naga_matrix(ty) || self.is_flat(ty)) {
            let left = if self.is_constant(right) { self.opaque(left) } else { left };
            return self.naga_binary(BinaryOperator::Multiply, left, right, ty);
        }
        if self.is_matrix(right.ty) {
            let columns = self.parts(right);
            let parts: Vec<_> = columns.into_iter().map(|c| self.multiply(left, c)).collect();
            return self.compose(ty, &parts);
        }
        let pairs = self.parts(left).into_iter().zip(self.parts(right));
        let terms = pairs.map(|(column, x)| self.binary(BinaryOp::Multiply, column, x)).collect();
        self.sum(terms, ty)
    }

    pub(crate) fn transposed_type(&mut self, ty: TypeId) -> TypeId {
        match self.types[ty] {
            Type::Matrix { scalar, outer, inner } => self.types.matrix(scalar, inner, outer),
            _ => ty,
        }
    }

    pub(crate) fn transpose(&mut self, matrix: Value) -> Value {
        let ty = self.transposed_type(matrix.ty);
        if self.is_naga_matrix(ty) {
            return self.naga_math(MathFunction::Transpose, &[matrix], ty);
        }
        let (count, scalars) = (self.part_count(ty) as usize, self.scalars(matrix));
        let columns = (0..count).flat_map(|first| scalars.iter().skip(first).step_by(count));
        self.fill(ty, columns.copied().collect())
    }

    pub(crate) fn outer_product(&mut self, column: Value, row: Value) -> Value {
        let (outer, inner) = (self.width(row.ty) as u8, self.width(column.ty) as u8);
        let ty = self.types.matrix(self.scalar(row.ty), outer, inner);
        let factors = self.scalars(row).into_iter();
        let columns: Vec<_> = factors.map(|x| self.binary(BinaryOp::Multiply, column, x)).collect();
        self.compose(ty, &columns)
    }

    pub(crate) fn determinant(&mut self, matrix: Value) -> Value {
        let ty = self.types.scalar(self.scalar(matrix.ty));
        if self.is_naga_matrix(matrix.ty) {
            return self.naga_math(MathFunction::Determinant, &[matrix], ty);
        }
        let rows = self.parts(matrix);
        let rows: Vec<_> = rows.into_iter().map(|row| self.parts(row)).collect();
        self.expand_minors(&rows, &[0, 1, 2, 3][..rows.len()], ty)
    }

    fn expand_minors(&mut self, rows: &[Vec<Value>], columns: &[usize], ty: TypeId) -> Value {
        let [first, rest @ ..] = rows else { return self.number(1, ty) };
        let mut total = self.zero(ty);
        for (position, &column) in columns.iter().enumerate() {
            let Some(&entry) = first.get(column) else { continue };
            if rest.is_empty() {
                return entry;
            }
            let others: Vec<_> = columns.iter().copied().filter(|&c| c != column).collect();
            let minor = self.expand_minors(rest, &others, ty);
            let term = self.binary(BinaryOp::Multiply, entry, minor);
            let op = if position % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
            total = if position == 0 { term } else { self.binary(op, total, term) };
        }
        total
    }
}

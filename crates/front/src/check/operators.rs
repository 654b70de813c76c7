//! Unary, binary and conditional operators.

use super::Checker;
use super::convert::cost;
use super::meaning::Meaning;
use super::types::Shape;
use crate::slang::{dispatch, interfaces, tuples};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{self, BinaryOp, UnaryOp};
use shaderlens_tree::fold;
use shaderlens_tree::{self as tree, Expr, ExprKind, Literal, Op, Type, TypeId, Written};

impl Checker {
    /// Walks the left spine in a loop, since a long sum is a deep tree.
    pub(super) fn binary_chain(&mut self, expr: &ast::Expr) -> Meaning {
        let (mut first, mut steps) = (expr, Vec::new());
        while let ast::ExprKind::Binary { op, op_span, left, right } = &first.kind {
            steps.push((*op, *op_span, right, first.span));
            first = left;
        }
        let (mut result, mut left_span) = (self.meaning(first), first.span);
        for (op, op_span, right, span) in steps.into_iter().rev() {
            result = match (result, self.meaning(right)) {
                (Meaning::Interface(a), Meaning::Interface(b)) if op == BinaryOp::BitAnd => {
                    Meaning::Interface(interfaces::conjunction(self, a, b))
                }
                (left, right_meaning) => {
                    let (left, right) =
                        (self.as_value(left, left_span), self.as_value(right_meaning, right.span));
                    Meaning::Value(Expr { span, ..self.binary(op, left, right, op_span) })
                }
            };
            left_span = span;
        }
        result
    }

    /// `left op right` by the language's rules.
    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        if left.ty == TypeId::ERROR || right.ty == TypeId::ERROR {
            return Expr::error(span);
        }
        let mut operands = [self.see_through(left), self.see_through(right)];
        if self.may_be_overloaded(&operands) {
            let name = format!("operator{}", op.symbol());
            match self.overloaded(&name, operands.into(), span, span).map_err(<[Expr; 2]>::try_from)
            {
                Ok(result) => return result,
                Err(Ok(back)) => operands = back,
                Err(Err(_)) => return Expr::error(span),
            }
        }
        let [left, right] = operands;
        let types = (left.ty, right.ty);
        let result = match op {
            _ if tuples::is_tuple(self, left.ty) && left.ty == right.ty => {
                tuples::compare_tuples(self, op, left, right, span)
            }
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::LogicalXor => {
                self.logical(op, left, right, span)
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                self.shift(tree_op(op), left, right, span)
            }
            BinaryOp::Equal | BinaryOp::NotEqual
                if !self.rules().operators_by_component
                    && self.numeric(left.ty).is_none_or(|(_, shape)| shape != Shape::Scalar) =>
            {
                self.whole_equality(op, left, right, span)
            }
            _ => self.arithmetic(tree_op(op), left, right, span),
        };
        result.unwrap_or_else(|| {
            let (left, right) = (self.type_name(types.0), self.type_name(types.1));
            self.error(
                format!("`{}` cannot be applied to `{left}` and `{right}`", op.symbol()),
                span,
            )
        })
    }

    fn logical(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let shape = self.common_shape(left.ty, right.ty)?;
        if !self.rules().loose_scalars && (left.ty, right.ty) != (TypeId::BOOL, TypeId::BOOL) {
            return None;
        }
        let ty = self.shaped(Scalar::Bool, shape);
        let (left, right) = (self.convert_number(left, ty), self.convert_number(right, ty));
        let is_folded =
            matches!((&left.kind, &right.kind), (ExprKind::Literal(_), ExprKind::Literal(_)));
        Some(match op {
            BinaryOp::LogicalAnd if ty == TypeId::BOOL && !is_folded => {
                Expr::new(ExprKind::And(left.into(), right.into()), ty, span)
            }
            BinaryOp::LogicalOr if ty == TypeId::BOOL && !is_folded => {
                Expr::new(ExprKind::Or(left.into(), right.into()), ty, span)
            }
            _ => self.combine(tree_op(op), left, right, ty, span),
        })
    }

    fn shift(&mut self, op: tree::BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        if let Some(folded) = self.fold_untyped(op, &left, &right, span) {
            return Some(folded);
        }
        let promoted = |(scalar, _): (Scalar, Shape)| {
            if scalar == Scalar::Bool && self.rules().loose_scalars { Scalar::I32 } else { scalar }
        };
        let (value, count) =
            (promoted(self.number_of(left.ty)?), promoted(self.number_of(right.ty)?));
        let shape = self.common_shape(left.ty, right.ty)?;
        let is_matrix = matches!(shape, Shape::Matrix(..));
        if !value.is_integer()
            || !count.is_integer()
            || !self.rules().operators_by_component
                && (is_matrix || self.numeric(left.ty)?.1 != shape)
        {
            return None;
        }
        // DXC widens a literal that is shifted by a 64-bit count.
        let value = if left.untyped && count.size() == 8 { count } else { value };
        let (ty, right) = (self.shaped(value, shape), self.operand(right, count, shape));
        let left = self.convert_number(left, ty);
        Some(self.combine(op, left, right, ty, span))
    }

    /// GLSL's `==` on vectors, matrices, arrays and structs, which gives one `bool`.
    fn whole_equality(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Option<Expr> {
        let ty = self
            .common_type(&left, &right)
            .filter(|ty| self.converts(&left, *ty) && self.converts(&right, *ty))?;
        if self.program.types.is_resource(ty) || ty == TypeId::VOID || ty == self.list_type {
            return None;
        }
        let equal = Expr::op(
            Op::Equal,
            vec![self.coerce(left, ty), self.coerce(right, ty)],
            TypeId::BOOL,
            span,
        );
        Some(if op == BinaryOp::Equal { equal } else { self.unary(UnaryOp::Not, equal, span) })
    }

    fn arithmetic(
        &mut self,
        op: tree::BinaryOp,
        mut left: Expr,
        mut right: Expr,
        span: Span,
    ) -> Option<Expr> {
        use tree::BinaryOp::{And, Equal, Multiply, NotEqual, Or, Remainder, Xor};
        if let Some(folded) = self.fold_untyped(op, &left, &right, span) {
            return Some(folded);
        }
        let is_bitwise = matches!(op, And | Or | Xor);
        if let Type::Enum(_, scalar) = self.program.types[left.ty]
            && left.ty == right.ty
            && (op.is_comparison() || is_bitwise && self.rules().enums_are_scoped_numbers)
        {
            let (enumeration, ty) = (left.ty, self.program.types.scalar(scalar));
            (left, right) = (self.convert_number(left, ty), self.convert_number(right, ty));
            let result = self.arithmetic(op, left, right, span)?;
            return Some(if is_bitwise {
                self.convert_number(result, enumeration)
            } else {
                result
            });
        }
        let mut scalar = self.common_scalar(&left, &right)?;
        if !self.rules().operators_by_component
            && op == Multiply
            && let Some(shape) = product_shape(self.numeric(left.ty)?.1, self.numeric(right.ty)?.1)
        {
            let ty = self.shaped(scalar, shape?);
            let operands = [left, right].map(|operand| {
                let ty = self.program.types.with_scalar(operand.ty, scalar);
                operand.convert(ty)
            });
            return Some(Expr::op(Op::Multiply, operands.into(), ty, span));
        }
        let shape = self.common_shape(left.ty, right.ty)?;
        let is_equality = matches!(op, Equal | NotEqual);
        let refused = match () {
            _ if op.is_comparison() && shape != Shape::Scalar => {
                !self.rules().operators_by_component
            }
            _ if scalar == Scalar::Bool => !is_equality && !self.rules().loose_scalars,
            _ if op == Remainder => scalar.is_float() && !self.rules().float_remainder,
            _ => is_bitwise && scalar.is_float(),
        };
        if refused {
            return None;
        }
        if scalar == Scalar::Bool && !is_equality && !is_bitwise {
            scalar = Scalar::I32;
        }
        let ty = self.shaped(if op.is_comparison() { Scalar::Bool } else { scalar }, shape);
        let (left, right) = (self.operand(left, scalar, shape), self.operand(right, scalar, shape));
        if op == Remainder
            && self.rules().remainder_follows_divisor
            && scalar.is_signed_integer()
            && [&right, &left].iter().any(|it| self.evaluator().known(it).is_none())
        {
            return Some(crate::glsl::remainder(self, vec![left, right], ty, span));
        }
        Some(self.combine(op, left, right, ty, span))
    }

    /// Converts an operand, leaving a scalar a scalar.
    fn operand(&mut self, value: Expr, scalar: Scalar, shape: Shape) -> Expr {
        let own = self.number_of(value.ty).map_or(shape, |(_, own)| own);
        let ty = self.shaped(scalar, if own == Shape::Scalar { own } else { shape });
        if own.components() > shape.components() {
            self.coerce(value, ty)
        } else {
            self.convert_number(value, ty)
        }
    }

    fn combine(
        &mut self,
        op: tree::BinaryOp,
        left: Expr,
        right: Expr,
        ty: TypeId,
        span: Span,
    ) -> Expr {
        let folded = match (&left.kind, &right.kind, self.program.types.scalar_of(left.ty)) {
            (ExprKind::Literal(a), ExprKind::Literal(b), Some(scalar)) => {
                fold::binary(op, *a, *b, scalar)
            }
            _ => None,
        };
        folded_to(folded, Expr::new(ExprKind::Binary(op, left.into(), right.into()), ty, span))
    }

    fn fold_untyped(
        &mut self,
        op: tree::BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Option<Expr> {
        let (&ExprKind::Literal(a), &ExprKind::Literal(b), true) =
            (&left.kind, &right.kind, left.untyped && right.untyped)
        else {
            return None;
        };
        let scalar = if matches!((a, b), (Literal::Int(_), Literal::Int(_))) {
            Scalar::I64
        } else {
            Scalar::F64
        };
        let folded = fold::binary(
            op,
            fold::convert(a, Scalar::I64, scalar)?,
            fold::convert(b, Scalar::I64, scalar)?,
            scalar,
        )?;
        let value = self.untyped(folded, span);
        let written = Expr::binary(op, left.clone(), right.clone(), value.ty);
        Some(value.written_as(Written::Folded(written)))
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        if operand.ty == TypeId::ERROR {
            return operand;
        }
        let mut operands = vec![self.see_through(operand)];
        if self.may_be_overloaded(&operands) {
            operands = match self.overloaded_unary(op, operands, span) {
                Ok(result) => return result,
                Err(operands) => operands,
            };
        }
        let operand = operands.remove(0);
        if !matches!(op, UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement) {
            return self.increment(op, operand, span);
        }
        let (from, loose) = (operand.ty, self.rules().loose_scalars);
        let allowed = self.number_of(from).filter(|&(scalar, shape)| match op {
            UnaryOp::Not => loose || (scalar, shape) == (Scalar::Bool, Shape::Scalar),
            UnaryOp::Complement if scalar.is_float() => false,
            _ => loose || scalar != Scalar::Bool,
        });
        let Some((scalar, shape)) = allowed else {
            return self.error(
                format!("`{}` cannot be applied to `{}`", op.symbol(), self.type_name(from)),
                span,
            );
        };
        let (tree_op, scalar) = match (op, scalar) {
            (UnaryOp::Not, _) => (tree::UnaryOp::Not, Scalar::Bool),
            (UnaryOp::Complement, Scalar::Bool) if self.rules().complement_of_bool_is_not => {
                (tree::UnaryOp::Not, Scalar::Bool)
            }
            (UnaryOp::Complement, _) => (tree::UnaryOp::BitNot, scalar),
            _ => (tree::UnaryOp::Negate, scalar),
        };
        if let (&ExprKind::Literal(literal), true) =
            (&operand.kind, operand.untyped && op != UnaryOp::Not)
        {
            let folded = fold::unary(tree_op, literal, fold::widest(scalar));
            let Some(folded) = folded.filter(|_| op != UnaryOp::Plus) else {
                return Expr { span, ..operand };
            };
            let value = self.untyped(folded, span);
            let written = Expr::new(ExprKind::Unary(tree_op, operand.into()), value.ty, span);
            return value.written_as(Written::Folded(written));
        }
        let scalar = if scalar == Scalar::Bool && tree_op != tree::UnaryOp::Not {
            Scalar::I32
        } else {
            scalar
        };
        let ty = self.shaped(scalar, shape);
        let operand = self.convert_number(operand, ty);
        let folded = match operand.kind {
            ExprKind::Literal(literal) => fold::unary(tree_op, literal, scalar),
            _ => None,
        };
        let result = match op {
            UnaryOp::Plus => self.rvalue(operand),
            _ => folded_to(folded, Expr::new(ExprKind::Unary(tree_op, operand.into()), ty, span)),
        };
        let keeps_enum = op == UnaryOp::Complement
            && self.rules().enums_are_scoped_numbers
            && self.numeric(from).is_none();
        if keeps_enum { self.convert_number(result, from) } else { result }
    }

    pub(crate) fn conditional(
        &mut self,
        condition: Expr,
        accept: Expr,
        reject: Expr,
        span: Span,
    ) -> Expr {
        if [&condition, &accept, &reject].iter().any(|operand| operand.ty == TypeId::ERROR) {
            return Expr::error(span);
        }
        let common = self.common_type(&accept, &reject).or_else(|| {
            let costs = [(&accept, reject.ty), (&reject, accept.ty)]
                .map(|(arm, ty)| Some((self.conversion_cost(arm, ty)?, ty)));
            costs
                .into_iter()
                .flatten()
                .filter(|(cost, _)| *cost < cost::TRUNCATE)
                .min()
                .map(|(_, ty)| ty)
        });
        let common = common.or_else(|| {
            let interface = interfaces::shared_interface(self, accept.ty, reject.ty)?;
            Some(dispatch::dynamic_type(self, interface, span))
        });
        let Some(ty) = common.filter(|ty| *ty != self.list_type) else {
            let (accept, reject) = (self.type_name(accept.ty), self.type_name(reject.ty));
            return self.error(
                format!("the arms of `?:` have different types, `{accept}` and `{reject}`"),
                span,
            );
        };
        if let (Some((_, shape)), Some((scalar, _))) =
            (self.numeric(condition.ty), self.numeric(ty))
            && shape.components() > 1
            && self.rules().operators_by_component
        {
            let (mask, ty) = (self.shaped(Scalar::Bool, shape), self.shaped(scalar, shape));
            let operands = vec![
                self.coerce(condition, mask),
                self.coerce(accept, ty),
                self.coerce(reject, ty),
            ];
            return if super::body::any_error(&operands) {
                Expr::error(span)
            } else {
                Expr::op(Op::Select, operands, ty, span)
            };
        }
        let condition = self.truth(condition);
        let untyped = accept.untyped && reject.untyped && accept.ty == reject.ty;
        let [accept, reject] =
            [accept, reject].map(|arm| if untyped { arm } else { self.coerce(arm, ty) });
        if [&condition, &accept, &reject].iter().any(|operand| operand.ty == TypeId::ERROR) {
            return Expr::error(span);
        }
        Expr {
            untyped,
            ..Expr::new(
                ExprKind::Conditional(condition.into(), accept.into(), reject.into()),
                ty,
                span,
            )
        }
    }

    /// A condition, as one `bool`.
    pub(super) fn truth(&mut self, value: Expr) -> Expr {
        let is_wide = self.program.types.components(value.ty).is_some_and(|count| count > 1);
        if value.ty != TypeId::ERROR && (is_wide || !self.converts(&value, TypeId::BOOL)) {
            return self.error(
                format!("a condition must be a `bool`, not `{}`", self.type_name(value.ty)),
                value.span,
            );
        }
        self.coerce(value, TypeId::BOOL)
    }
}

/// The literal that an operation on literals comes to, if it does, or else the operation.
fn folded_to(value: Option<Literal>, operation: Expr) -> Expr {
    match value {
        Some(value) => Expr::literal(value, operation.ty, operation.span)
            .written_as(Written::Folded(operation)),
        None => operation,
    }
}

/// For GLSL's `*`: `None` unless it is a matrix product, then its shape if the operands agree.
fn product_shape(left: Shape, right: Shape) -> Option<Option<Shape>> {
    Some(match (left, right) {
        (Shape::Matrix(columns, rows), Shape::Vector(length)) => {
            (columns == length).then_some(Shape::Vector(rows))
        }
        (Shape::Vector(length), Shape::Matrix(columns, rows)) => {
            (rows == length).then_some(Shape::Vector(columns))
        }
        (Shape::Matrix(inner, rows), Shape::Matrix(columns, length)) => {
            (inner == length).then_some(Shape::Matrix(columns, rows))
        }
        _ => return None,
    })
}

fn tree_op(op: BinaryOp) -> tree::BinaryOp {
    use tree::BinaryOp as Tree;
    match op {
        BinaryOp::Add => Tree::Add,
        BinaryOp::Subtract => Tree::Subtract,
        BinaryOp::Multiply => Tree::Multiply,
        BinaryOp::Divide => Tree::Divide,
        BinaryOp::Remainder => Tree::Remainder,
        BinaryOp::ShiftLeft => Tree::ShiftLeft,
        BinaryOp::ShiftRight => Tree::ShiftRight,
        BinaryOp::BitAnd | BinaryOp::LogicalAnd => Tree::And,
        BinaryOp::BitOr | BinaryOp::LogicalOr => Tree::Or,
        BinaryOp::BitXor | BinaryOp::LogicalXor => Tree::Xor,
        BinaryOp::Equal => Tree::Equal,
        BinaryOp::NotEqual => Tree::NotEqual,
        BinaryOp::Less => Tree::Less,
        BinaryOp::LessEqual => Tree::LessEqual,
        BinaryOp::Greater => Tree::Greater,
        BinaryOp::GreaterEqual => Tree::GreaterEqual,
    }
}

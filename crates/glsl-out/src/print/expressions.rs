//! Literals, constructors and operators.

use super::Glsl;
use shaderlens_model::{Language, Scalar};
use shaderlens_print::{self as print, Code, Precedence, Syntax};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Op, Type, TypeId, UnaryOp, scalar_name};

/// The operator of an operation that is not an `ExprKind::Binary`.
fn compound(op: &Op) -> Option<&str> {
    match op {
        Op::Multiply => Some("*"),
        Op::Defined(definition) if definition.name == "%" => Some("%"),
        _ => None,
    }
}

impl<'a> Glsl<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Code {
        let types = &self.program.types;
        let is_vector = |it: &Expr| matches!(types[it.ty], Type::Vector(..));
        match &expr.kind {
            ExprKind::Literal(_) => match print::spelled(types, expr) {
                Some(spelled) => self.spelled(&spelled),
                None => self.literal(expr),
            },
            ExprKind::Zero => self.zero(expr),
            ExprKind::Global(id) => Code::atom(self.global_name(*id)),
            ExprKind::Convert(inner) if inner.ty == expr.ty || types.is_resource(expr.ty) => {
                self.expr(inner)
            }
            ExprKind::Convert(inner)
                if types.components(inner.ty) == Some(1) && is_vector(expr) =>
            {
                self.construct(expr.ty, std::slice::from_ref(inner))
            }
            ExprKind::Convert(inner) => Code::call(&self.type_name(expr.ty), &[self.expr(inner)]),
            ExprKind::Construct(parts) => self.construct(expr.ty, parts),
            ExprKind::Unary(UnaryOp::Not, operand) if is_vector(operand) => {
                Code::call("not", &[self.expr(operand)])
            }
            ExprKind::Unary(UnaryOp::Not, operand)
                if matches!(operand.kind, ExprKind::Op(Op::Equal, _)) =>
            {
                self.equality(BinaryOp::NotEqual, operand)
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr),
            ExprKind::Assign { place, value, .. } => self.assignment(place, value, expr),
            ExprKind::Op(op, arguments) => self.operation(op, arguments, expr),
            _ => print::common(self, expr),
        }
    }

    fn spelled(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Unary(op, operand) => print::unary(*op, self.spelled(operand)),
            ExprKind::Binary(op, a, b) => print::binary(*op, self.spelled(a), self.spelled(b)),
            _ => self.literal(expr),
        }
    }

    pub(super) fn literal(&mut self, expr: &Expr) -> Code {
        let types = &self.program.types;
        let scalar = types.scalar_of(expr.ty).unwrap_or(Scalar::I32);
        let value = print::value_of(types, expr);
        // glslang reads a half's digits as a float, then folds with that or cuts it short. So the
        // digits must give the value as a float, and not merely round to it.
        let as_float = value
            .filter(|it| {
                scalar == Scalar::F16 && matches!(it, Literal::Float(it) if it.abs() <= 65504.0)
            })
            .map(|it| Expr { kind: ExprKind::Literal(it), ty: TypeId::F32, ..expr.clone() });
        let text = print::number(types, as_float.as_ref().unwrap_or(expr)).ok_or(match value {
            Some(Literal::Float(value)) if value < 0.0 => "uintBitsToFloat(0xFF800000u)",
            Some(Literal::Float(value)) if value > 0.0 => "uintBitsToFloat(0x7F800000u)",
            _ => "uintBitsToFloat(0x7FC00000u)",
        });
        match text {
            Ok(text) => self.number(text, scalar),
            Err(bits) if scalar == Scalar::F32 => Code::atom(bits),
            Err(bits) => Code::call(&self.type_name(expr.ty), &[Code::atom(bits)]),
        }
    }

    fn number(&mut self, digits: String, scalar: Scalar) -> Code {
        self.need_for_scalar(scalar);
        let suffix = match scalar {
            Scalar::Bool | Scalar::I32 | Scalar::F32 => "",
            Scalar::U32 => "u",
            Scalar::I64 => "l",
            Scalar::U64 => "ul",
            Scalar::F16 => "hf",
            Scalar::F64 => "lf",
            _ => return Code::atom(format!("{}({digits})", scalar_name(scalar, Language::Glsl))),
        };
        Code::literal(digits + suffix)
    }

    fn zero(&mut self, expr: &Expr) -> Code {
        let types = &self.program.types;
        let Some(scalar) = types.scalar_of(expr.ty) else {
            return self.printer.lacks("a value of this type that is not set", expr.span);
        };
        let digits = match scalar {
            Scalar::Bool => "false",
            _ if scalar.is_float() => "0.0",
            _ => "0",
        };
        match types[expr.ty] {
            Type::Vector(..) | Type::Matrix { .. } => {
                Code::atom(format!("{}({digits})", self.type_name(expr.ty)))
            }
            _ => self.number(digits.into(), scalar),
        }
    }

    fn construct(&mut self, ty: TypeId, parts: &'a [Expr]) -> Code {
        let (types, name) = (&self.program.types, self.type_name(ty));
        let parts = match (types[ty], parts) {
            (Type::Vector(..), [only]) if only.ty == ty => return self.expr(only),
            (Type::Vector(..), [first, rest @ ..])
                if matches!(first.kind, ExprKind::Literal(_))
                    && rest.iter().all(|it| it.kind == first.kind && it.span == first.span) =>
            {
                &parts[..1]
            }
            (Type::Vector(..) | Type::Matrix { .. }, _) => parts,
            _ => return print::call(self, &name, parts),
        };
        // A constructor converts its arguments.
        let arguments = parts.iter().map(|part| match &part.kind {
            ExprKind::Convert(inner) if types.components(inner.ty) == types.components(part.ty) => {
                self.expr(inner)
            }
            _ => self.expr(part),
        });
        Code::call(&name, &arguments.collect::<Vec<_>>())
    }

    fn binary(&mut self, op: BinaryOp, left: &'a Expr, right: &'a Expr, whole: &'a Expr) -> Code {
        let types = &self.program.types;
        let function = match (op, types[left.ty], types[right.ty]) {
            (BinaryOp::Multiply, Type::Matrix { .. }, Type::Matrix { .. }) => "matrixCompMult",
            (BinaryOp::Equal, Type::Vector(..), _) => "equal",
            (BinaryOp::NotEqual, Type::Vector(..), _) => "notEqual",
            (BinaryOp::Less, Type::Vector(..), _) => "lessThan",
            (BinaryOp::LessEqual, Type::Vector(..), _) => "lessThanEqual",
            (BinaryOp::Greater, Type::Vector(..), _) => "greaterThan",
            (BinaryOp::GreaterEqual, Type::Vector(..), _) => "greaterThanEqual",
            _ => return print::common(self, whole),
        };
        Code::call(function, &[self.expr(left), self.expr(right)])
    }

    /// `==` or `!=` on the operands of an `Op::Equal`.
    pub(super) fn equality(&mut self, op: BinaryOp, equal: &'a Expr) -> Code {
        match &equal.kind {
            ExprKind::Op(_, sides) if sides.len() == 2 => {
                print::binary(op, self.expr(&sides[0]), self.expr(&sides[1]))
            }
            _ => self.printer.lacks("this comparison", equal.span),
        }
    }

    fn assignment(&mut self, place: &'a Expr, value: &'a Expr, whole: &'a Expr) -> Code {
        match (&place.kind, &value.kind) {
            (ExprKind::Texel { texture, coordinate }, _) => {
                let arguments = [self.expr(texture), self.expr(coordinate), self.expr(value)];
                Code::call("imageStore", &arguments)
            }
            (_, ExprKind::Op(op, operands))
                if let ([first, second], Some(operator)) = (&operands[..], compound(op))
                    && first.span == place.span
                    && first.root().kind == place.root().kind
                    && self.expr(first) == self.expr(place) =>
            {
                let (place, operand) = (self.expr(place), self.expr(second));
                Code::new(format!("{place} {operator}= {operand}"), Precedence::Assignment)
            }
            _ => self.call_into(place, value).unwrap_or_else(|| print::common(self, whole)),
        }
    }
}

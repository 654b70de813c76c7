//! The expressions that HLSL spells in its own way.

use super::Hlsl;
use shaderlens_model::{Scalar, Span};
use shaderlens_print::{Code, arguments, call, common, number, quoted, value_of};
use shaderlens_tree::{Expr, ExprKind, Literal, Op, Qualifiers, Type, TypeId, Written};

impl<'a> Hlsl<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Code {
        match &expr.kind {
            ExprKind::Literal(_) => self.literal(expr),
            ExprKind::Zero => self.cast(expr.ty, Code::atom("0")),
            ExprKind::Construct(parts) => self.construct(expr.ty, parts),
            ExprKind::Convert(operand) => self.convert(expr.ty, operand),
            ExprKind::MatrixSwizzle(base, picks) => {
                let picks = picks.iter().map(|(row, column)| format!("_m{row}{column}"));
                self.expression(base).suffix(&format!(".{}", picks.collect::<String>()))
            }
            ExprKind::Texel { texture, coordinate } => {
                let texture = self.expression(texture);
                texture.suffix(&format!("[{}]", self.expression(coordinate)))
            }
            ExprKind::At { buffer, offset } => self.access("Load", expr.ty, buffer, &[offset]),
            ExprKind::Assign { place, value, .. } => match &place.kind {
                ExprKind::At { buffer, offset } => {
                    self.access("Store", place.ty, buffer, &[offset, value])
                }
                _ => common(self, expr),
            },
            ExprKind::Op(Op::Defined(intrinsic), list) => match list.split_first() {
                Some((receiver, rest)) if intrinsic.method => {
                    self.expression(receiver).method(&intrinsic.name, &arguments(self, rest))
                }
                _ => call(self, &intrinsic.name, list),
            },
            ExprKind::Op(Op::Printf(format), list) => {
                let mut list = arguments(self, list);
                list.insert(0, Code::atom(quoted(format)));
                Code::call("printf", &list)
            }
            ExprKind::Op(..) => self.printer.lacks("this operation", expr.span),
            _ => common(self, expr),
        }
    }

    /// With its `=`. A resource that is not set yet has none.
    pub(super) fn initialiser(&mut self, value: Option<&'a Expr>) -> String {
        let is_unset =
            |it: &&Expr| it.kind == ExprKind::Zero && self.program.types.is_resource(it.ty);
        match value.filter(|it| !is_unset(it)) {
            Some(value) => format!(" = {}", self.expression(value)),
            None => String::new(),
        }
    }

    pub(super) fn literal(&mut self, expr: &Expr) -> Code {
        let types = &self.program.types;
        let (Some(scalar), Some(value)) = (types.scalar_of(expr.ty), value_of(types, expr)) else {
            return self.printer.lacks("this literal", expr.span);
        };
        let Some(text) = number(types, expr) else { return self.not_finite(expr.ty, value) };
        if let Type::Enum(..) = types[expr.ty] {
            return self.enum_case(expr.ty, value, text);
        }
        let written = match expr.written.as_deref() {
            Some(Written::Number(written)) => written.as_str(),
            _ => "",
        };
        let suffix = match scalar {
            Scalar::F32 if expr.untyped && text.strip_suffix(".0") == Some(written) => {
                return Code::literal(written.into());
            }
            Scalar::F32
                if !expr.untyped
                    || written.ends_with(['f', 'F']) && !written.contains(['x', 'X']) =>
            {
                "f"
            }
            Scalar::U32 if !expr.untyped || written.ends_with(['u', 'U']) => "u",
            Scalar::F16 => "h",
            Scalar::F64 => "L",
            Scalar::I64 if value == Literal::Int(i64::MIN) => {
                return Code::atom("int64_t(0x8000000000000000ull)");
            }
            Scalar::I64 => "ll",
            Scalar::U64 => "ull",
            Scalar::I32 if value == Literal::Int(i32::MIN.into()) => {
                return Code::atom(format!("int({text})"));
            }
            Scalar::I16 | Scalar::U16 if !expr.untyped => {
                return Code::atom(format!("{}({text})", self.type_name(expr.ty)));
            }
            _ => "",
        };
        Code::literal(text + suffix)
    }

    fn not_finite(&mut self, ty: TypeId, value: Literal) -> Code {
        let bits = match value {
            Literal::Float(value) if value > 0.0 => "0x7f800000u",
            Literal::Float(value) if value < 0.0 => "0xff800000u",
            _ => "0x7fc00000u",
        };
        let float = Code::call("asfloat", &[Code::atom(bits)]);
        if ty == TypeId::F32 { float } else { Code::call(&self.type_name(ty), &[float]) }
    }

    fn enum_case(&mut self, ty: TypeId, value: Literal, number: String) -> Code {
        let declared = self.program.enums.iter().find(|it| it.ty == ty);
        let case =
            declared.and_then(|it| it.cases.iter().find(|it| Literal::Int(it.value) == value));
        match case {
            Some(case) => Code::atom(format!("{}::{}", self.type_name(ty), case.name)),
            None => self.cast(ty, Code::literal(number)),
        }
    }

    fn cast(&mut self, ty: TypeId, operand: Code) -> Code {
        // slangc reads the lengths of a cast the other way round, so several need a name.
        let name = match self.program.types[ty] {
            Type::Array(element, _) if !matches!(self.program.types[element], Type::Array(..)) => {
                self.declarator(ty, "", &[], Qualifiers::default())
            }
            _ => self.type_name(ty),
        };
        Code::prefix(&format!("({name})"), operand)
    }

    fn construct(&mut self, ty: TypeId, parts: &'a [Expr]) -> Code {
        match self.program.types[ty] {
            Type::Struct(_) | Type::Array(..) if parts.is_empty() => self.cast(ty, Code::atom("0")),
            Type::Struct(_) | Type::Array(..) => Code::list("{ ", &arguments(self, parts), " }"),
            Type::Texture(_) => self.printer.lacks("this combined sampler", Span::default()),
            _ => {
                let name = self.type_name(ty);
                call(self, &name, parts)
            }
        }
    }

    fn convert(&mut self, ty: TypeId, operand: &'a Expr) -> Code {
        let (types, code) = (&self.program.types, self.expression(operand));
        let is_same = types.scalar_of(ty) == types.scalar_of(operand.ty);
        let code = match (types[operand.ty], types[ty]) {
            (Type::Vector(_, 2..), Type::Scalar(_)) => code.suffix(".x"),
            (Type::Vector(_, from), Type::Vector(_, to)) if from > to => {
                code.suffix(&".xyz"[..usize::from(to) + 1])
            }
            (Type::Scalar(_), Type::Scalar(_)) => return Code::call(&self.type_name(ty), &[code]),
            (Type::Vector(_, from), Type::Vector(_, to)) if from == to => {
                return Code::call(&self.type_name(ty), &[code]);
            }
            _ => return self.cast(ty, code),
        };
        if is_same { code } else { Code::call(&self.type_name(ty), &[code]) }
    }

    /// `Load` or `Store` of a byte-address buffer.
    fn access(&mut self, verb: &str, ty: TypeId, buffer: &'a Expr, list: &[&'a Expr]) -> Code {
        let name = match self.program.types[ty] {
            Type::Scalar(Scalar::U32) => verb.to_owned(),
            Type::Vector(Scalar::U32, length @ 2..) => format!("{verb}{length}"),
            _ => format!("{verb}<{}>", self.type_name(ty)),
        };
        let buffer = self.expression(buffer);
        buffer.method(&name, &list.iter().map(|it| self.expression(it)).collect::<Vec<_>>())
    }
}

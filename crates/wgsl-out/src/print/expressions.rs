//! Expressions.

use super::{Writer, built_in_name};
use crate::Consumer;
use shaderlens_model::Scalar;
use shaderlens_print::{self as print, Code, Precedence, Syntax};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, GlobalId, Op, Storage, Type, TypeId};

impl<'a> Writer<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Code {
        let is_base = std::mem::take(&mut self.is_base);
        match &expr.kind {
            ExprKind::Literal(_) => self.literal(expr),
            ExprKind::Zero => match (expr.ty, self.consumer) {
                (TypeId::BOOL, _) => Code::atom("false"),
                (TypeId::U32, _) => Code::atom("0u"),
                (TypeId::I32, Consumer::Browser) => Code::atom("0"),
                (TypeId::F32, Consumer::Browser) => Code::atom("0.0"),
                _ => Code::call(&self.ty(expr.ty), &[]),
            },
            ExprKind::Local(id) if self.is_pointer[id.index()] && !is_base => {
                Code::prefix("*", print::common(self, expr))
            }
            ExprKind::Global(id) => self.global_name(*id),
            ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..) => {
                self.is_base = true;
                print::common(self, expr)
            }
            ExprKind::Construct(parts) => {
                let name = self.ty(expr.ty);
                print::call(self, &name, parts)
            }
            ExprKind::Convert(value) => Code::call(&self.ty(expr.ty), &[self.expr(value)]),
            ExprKind::Assign { place, value, .. } if is_texel(place) => {
                self.built_in(expr, &[place, value])
            }
            ExprKind::Call(id, arguments) => {
                let parameters = self.program[*id].parameters.iter();
                let is_pointer: Vec<_> = parameters.map(|it| it.space.is_some()).collect();
                let arguments = self.list(&Vec::from_iter(arguments), &is_pointer);
                Code::call(self.printer.names.function(*id), &arguments)
            }
            ExprKind::Op(Op::Multiply, operands) if let [left, right] = &operands[..] => {
                let left = self.expr(left);
                print::binary(BinaryOp::Multiply, left, self.expr(right))
            }
            ExprKind::Op(Op::Select, operands)
                if let [condition, accept, reject] = &operands[..] =>
            {
                self.built_in(expr, &[reject, accept, condition])
            }
            ExprKind::Op(_, operands) => self.built_in(expr, &Vec::from_iter(operands)),
            _ => print::common(self, expr),
        }
    }

    /// An override that the source has no name for is its value.
    pub(super) fn global_name(&mut self, id: GlobalId) -> Code {
        match (self.program[id].storage, &self.program[id].init) {
            (Storage::Override { derived: true, .. }, Some(value)) => self.expr(value),
            _ => Code::atom(self.printer.names.global(id)),
        }
    }

    fn literal(&mut self, expr: &Expr) -> Code {
        let types = &self.program.types;
        let Some(number) = print::number(types, expr) else {
            return self.printer.lacks("a number that is not finite", expr.span);
        };
        let suffix = match types.scalar_of(expr.ty) {
            _ if expr.untyped => "",
            // The sign is an operator, and what follows it would be too large.
            Some(Scalar::I32) if number == "-2147483648" => return Code::atom("i32(-2147483648)"),
            Some(Scalar::I64) if number == "-9223372036854775808" => {
                return Code::new("-9223372036854775807li - 1li", Precedence::Sum);
            }
            Some(Scalar::I32) => "i",
            Some(Scalar::U32) => "u",
            Some(Scalar::I64) => "li",
            Some(Scalar::U64) => "lu",
            Some(Scalar::F16) => "h",
            Some(Scalar::F32) => "f",
            Some(Scalar::F64) => "lf",
            _ => "",
        };
        Code::literal(number + suffix)
    }

    pub(super) fn address(&mut self, place: &'a Expr) -> Code {
        match place.kind {
            ExprKind::Local(id) if self.is_pointer[id.index()] => print::common(self, place),
            _ => Code::prefix("&", self.expr(place)),
        }
    }

    /// Whether it is a variable or a part of one, which may be too large to read.
    pub(super) fn is_memory(&self, expr: &Expr) -> bool {
        let types = &self.program.types;
        let is_whole =
            matches!(types[expr.ty], Type::Array(..) | Type::Struct(_) | Type::Atomic(_));
        is_whole
            && match expr.root().kind {
                ExprKind::Contents(_) => true,
                ExprKind::Global(id) => self.program[id].storage == Storage::Workgroup,
                ExprKind::Local(id) => self.is_pointer[id.index()],
                _ => false,
            }
    }

    fn list(&mut self, operands: &[&'a Expr], is_pointer: &[bool]) -> Vec<Code> {
        let code = |(index, &operand): (usize, &&'a Expr)| match is_pointer.get(index) {
            Some(true) => self.address(operand),
            _ => match self.expr(operand) {
                // It would be read as the start of a template.
                code if index + 1 < operands.len() && code.has_less_than() => code.parenthesised(),
                code => code,
            },
        };
        operands.iter().enumerate().map(code).collect()
    }

    fn built_in(&mut self, expr: &Expr, operands: &[&'a Expr]) -> Code {
        let Some(mut name) = built_in_name(&self.program.types, expr) else {
            return self.printer.lacks("this operation", expr.span);
        };
        let op = if let ExprKind::Op(op, _) = &expr.kind { Some(op) } else { None };
        let mut flat = Vec::new();
        for &operand in operands {
            match &operand.kind {
                ExprKind::Texel { texture, coordinate } => flat.extend([&**texture, coordinate]),
                _ => flat.push(operand),
            }
        }
        let texture = flat.first().and_then(|first| match self.program.types[first.ty] {
            Type::Texture(texture) => Some(texture),
            _ => None,
        });
        let at = if matches!(op, Some(Op::Sample(_))) { 2 } else { 1 };
        if texture.is_some_and(|it| it.arrayed)
            && op != Some(&Op::TextureSize)
            && let Some(ExprKind::Construct(parts)) = flat.get(at).map(|it| &it.kind)
            && let [coordinates, layer] = &parts[..]
        {
            flat.splice(at..=at, [coordinates, as_integer(layer)]);
        }
        let takes_pointer = matches!(op, Some(Op::Atomic(_) | Op::UniformLoad | Op::ArrayLength));
        let mut arguments = self.list(&flat, &[takes_pointer && texture.is_none()]);
        match op {
            Some(Op::Bitcast) => name += &format!("<{}>", self.ty(expr.ty)),
            Some(Op::Sample(how)) if texture.is_some_and(|it| !it.shadow) => {
                arguments.splice(..0, how.gather.map(|it| Code::atom(it.to_string())));
            }
            _ => {}
        }
        Code::call(&name, &arguments)
    }
}

fn is_texel(place: &Expr) -> bool {
    matches!(place.kind, ExprKind::Texel { .. })
}

/// The tree converts a layer to the scalar of the coordinates.
fn as_integer(layer: &Expr) -> &Expr {
    match &layer.kind {
        ExprKind::Convert(inner) if matches!(inner.ty, TypeId::I32 | TypeId::U32) => inner,
        _ => layer,
    }
}

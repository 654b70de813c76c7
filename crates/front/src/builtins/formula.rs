//! Built-in functions written as one expression of shader code. A call stays a call in the tree,
//! and carries the formula as its `Definition`.
//!
//! The arguments are `a`, `b`, `c` and `d`. `name = value, ...` names a value for what follows,
//! and gives an `out` argument its value. The last value is converted to the result. A formula
//! may call Slang's built-ins, those in [`PRIVATE`], and these:
//!
//! - `u32(x)`, `S(x)`, `U(x)` and so on convert the scalar and keep the shape. `S` is the scalar
//!   of `a`, and `I` and `U` are as wide as `x`.
//! - `as_u32(x)` and so on do the same by reinterpreting bits, and `as_result(x)` too.
//! - `vector(x, y, ...)` joins scalars, and `words(x)` splits 64 bits into two `uint`s.
//! - `wide(x)` extends an integer to at least 32 bits.

use super::{How, NOWHERE, Row, build_row, pattern, rows};
use crate::check::{Call, Checker, Dialect};
use crate::slang::Slang;
use naga::MathFunction as Math;
use rustc_hash::FxHashMap;
use shaderlens_model::Scalar;
use shaderlens_syntax::ast;
use shaderlens_tree::{
    BinaryOp, Definition, Expr, ExprKind, Literal, Mode, Op, Type, TypeId, UnaryOp,
};
use std::cell::RefCell;
use std::rc::Rc;

const PRIVATE: &[Row] = &[
    Row("count_ones", "integer sv: T -> T", How::Math(Math::CountOneBits)),
    Row("highest_bit", "integer sv: T -> T", How::Math(Math::FirstLeadingBit)),
    Row("lowest_bit", "integer sv: T -> T", How::Math(Math::FirstTrailingBit)),
    Row("dot_i8", "u32 u32 -> i32", How::Math(Math::Dot4I8Packed)),
    Row("dot_u8", "u32 u32 -> u32", How::Math(Math::Dot4U8Packed)),
    // Signed bytes in `a`, and unsigned ones in `b`.
    Row(
        "dot_mixed",
        "u32 u32 -> i32",
        How::Formula("i32(dot_u8(a & 0x7f7f7f7fu, b) - dot_u8(a & 0x80808080u, b))"),
    ),
    Row("add_capped", "u32 u32 -> u32", How::Formula("min(b, ~a) + a")),
    Row(
        "add_clamped",
        "i32 i32 -> i32",
        How::Formula("clamp(b, ~2147483647 - min(a, 0), 2147483647 - max(a, 0)) + a"),
    ),
    Row(
        "high_product",
        "u32 sv: T T -> T",
        How::Formula(
            "t = (a >> 16) * (b & 65535) + ((a & 65535) * (b & 65535) >> 16), \
             u = (a & 65535) * (b >> 16) + (t & 65535), \
             (a >> 16) * (b >> 16) + (t >> 16) + (u >> 16)",
        ),
    ),
    // The bits of a ballot for the lanes below `a`.
    Row(
        "lanes_below",
        "u32 -> u32/4",
        How::Formula(
            "t = clamp(i32(a) - vector(0, 32, 64, 96), 0, 32), \
             select(t == 32, 0xffffffffu, (1u << u32(t)) - 1)",
        ),
    ),
    Row("count_lanes", "u32/4 -> u32", How::Formula("t = countbits(a), t.x + t.y + t.z + t.w")),
];

const ARGUMENTS: [&str; 4] = ["a", "b", "c", "d"];

pub fn define(
    cx: &mut Checker,
    text: &'static str,
    params: &[(TypeId, Mode)],
    result: TypeId,
    call: Call,
) -> Expr {
    let mut formula = Formula::new(cx, params, result);
    formula.values = inputs(params);
    let value = formula.evaluate(&parse(text));
    let outputs = outputs(params).map(|(name, _)| formula.value(name)).collect();
    formula.finish(value, outputs, call)
}

/// Applies a formula for scalars to each component.
pub fn define_each(
    cx: &mut Checker,
    text: &'static str,
    params: &[(TypeId, Mode)],
    result: TypeId,
    call: Call,
) -> Expr {
    let whole = params[0].0;
    let count = cx.program.types.components(whole).unwrap_or(1) as u8;
    if matches!(cx.program.types[whole], Type::Scalar(_)) {
        return define(cx, text, params, result, call);
    }
    let scalar_result =
        cx.program.types.scalar_of(result).map(|scalar| cx.program.types.scalar(scalar));
    let mut formula = Formula::new(cx, params, scalar_result.unwrap_or(result));
    let mut values = Vec::new();
    let mut parts: Vec<_> = outputs(params).map(|(name, ty)| (name, ty, Vec::new())).collect();
    for index in 0..count {
        formula.values.clear();
        for (name, input) in inputs(params) {
            let component = formula.component(input, index);
            formula.values.push((name, component));
        }
        values.push(formula.evaluate(&parse(text)));
        for (name, _, parts) in &mut parts {
            parts.push(formula.value(name));
        }
    }
    let outputs = parts.into_iter().map(|(_, ty, parts)| formula.join(parts, ty)).collect();
    formula.result = result;
    let value = formula.join(values, result);
    formula.finish(value, outputs, call)
}

fn inputs(params: &[(TypeId, Mode)]) -> Vec<(ast::Name, Expr)> {
    let named = ARGUMENTS.into_iter().zip(params).enumerate();
    let inputs = named.filter(|(_, (_, (_, mode)))| *mode == Mode::In);
    inputs.map(|(index, (name, &(ty, _)))| (name.into(), operand(index, ty))).collect()
}

fn outputs(params: &[(TypeId, Mode)]) -> impl Iterator<Item = (&'static str, TypeId)> {
    let named = ARGUMENTS.into_iter().zip(params);
    named.filter_map(|(name, &(ty, mode))| (mode == Mode::Out).then_some((name, ty)))
}

fn operand(index: usize, ty: TypeId) -> Expr {
    Expr::new(ExprKind::Operand(index as u32), ty, NOWHERE)
}

fn parse(text: &'static str) -> Rc<ast::Expr> {
    thread_local! {
        static PARSED: RefCell<FxHashMap<&'static str, Rc<ast::Expr>>> = RefCell::default();
    }
    let read = || Rc::new(shaderlens_syntax::parse_expression(text));
    PARSED.with_borrow_mut(|parsed| parsed.entry(text).or_insert_with(read).clone())
}

struct Formula<'a> {
    cx: &'a mut Checker,
    values: Vec<(ast::Name, Expr)>,
    parameters: Vec<Mode>,
    steps: Vec<Expr>,
    scalar: Scalar,
    result: TypeId,
}

impl<'a> Formula<'a> {
    fn new(cx: &'a mut Checker, params: &[(TypeId, Mode)], result: TypeId) -> Self {
        let first = params.first().and_then(|&(ty, _)| cx.program.types.scalar_of(ty));
        let (scalar, parameters) =
            (first.unwrap_or(Scalar::U32), params.iter().map(|&(_, mode)| mode).collect());
        Self { cx, values: Vec::new(), parameters, steps: Vec::new(), scalar, result }
    }

    fn finish(self, value: Expr, outputs: Vec<Expr>, call: Call) -> Expr {
        let Self { parameters, steps, result: ty, .. } = self;
        let result = (ty != TypeId::VOID).then(|| Expr { untyped: false, ..value }.convert(ty));
        let definition = Definition {
            name: call.name.name.to_string(),
            method: false,
            parameters,
            steps,
            outputs,
            result,
        };
        Expr::op(Op::Defined(definition.into()), call.args, ty, call.span)
    }

    fn bind(&mut self, name: ast::Name, value: Expr) {
        self.values.push((name, operand(self.parameters.len() + self.steps.len(), value.ty)));
        self.steps.push(Expr { untyped: false, ..value });
    }

    fn value(&mut self, name: &str) -> Expr {
        match self.values.iter().rfind(|(known, _)| &**known == name) {
            Some((_, value)) => value.clone(),
            None => self.malformed(),
        }
    }

    fn malformed(&mut self) -> Expr {
        self.cx
            .error("internal error: the definition of this built-in function is malformed", NOWHERE)
    }

    fn scalar_of(&self, value: &Expr) -> Scalar {
        self.cx.program.types.scalar_of(value.ty).unwrap_or(Scalar::F32)
    }

    fn convert(&mut self, value: Expr, scalar: Scalar) -> Expr {
        let ty = self.cx.program.types.with_scalar(value.ty, scalar);
        match value.kind {
            ExprKind::Literal(literal) if value.untyped => Expr::literal(literal, ty, NOWHERE),
            _ => value.convert(ty),
        }
    }

    fn component(&mut self, value: Expr, index: u8) -> Expr {
        let scalar = self.scalar_of(&value);
        let ty = self.cx.program.types.scalar(scalar);
        match self.cx.program.types[value.ty] {
            Type::Vector(..) => value.swizzle(vec![index], ty),
            Type::Matrix { inner, .. } => {
                let element = vec![(index / inner, index % inner)];
                Expr::new(ExprKind::MatrixSwizzle(value.into(), element), ty, NOWHERE)
            }
            _ => value,
        }
    }

    fn join(&mut self, parts: Vec<Expr>, ty: TypeId) -> Expr {
        let scalar = self.cx.program.types.scalar_of(ty).unwrap_or(Scalar::U32);
        let parts = parts.into_iter().map(|part| self.convert(part, scalar)).collect();
        Expr::new(ExprKind::Construct(parts), ty, NOWHERE)
    }

    fn evaluate(&mut self, expr: &ast::Expr) -> Expr {
        let span = NOWHERE;
        let untyped = |literal, ty| Expr { untyped: true, ..Expr::literal(literal, ty, span) };
        match &expr.kind {
            ast::ExprKind::Name(name) => self.value(name),
            ast::ExprKind::Bool(value) => Expr::bool(*value, span),
            ast::ExprKind::Int(int, _) if int.unsigned => Expr::uint(int.value as u32, span),
            ast::ExprKind::Int(int, _) => untyped(Literal::Int(int.value as i64), TypeId::I32),
            ast::ExprKind::Float(value, _, _) => untyped(Literal::Float(*value), TypeId::F32),
            ast::ExprKind::Comma(parts) => {
                parts.iter().fold(Expr::error(span), |_, part| self.evaluate(part))
            }
            ast::ExprKind::Assign { target, value, .. } => {
                let (name, value) = (target.as_name().unwrap_or_default(), self.evaluate(value));
                self.bind(name.into(), value);
                self.value(name)
            }
            ast::ExprKind::Unary { op, operand } => {
                let operand = self.evaluate(operand);
                let (ty, op) = match op {
                    ast::UnaryOp::Negate => (operand.ty, UnaryOp::Negate),
                    ast::UnaryOp::Not => (operand.ty, UnaryOp::Not),
                    ast::UnaryOp::Complement => (operand.ty, UnaryOp::BitNot),
                    _ => return operand,
                };
                Expr::new(ExprKind::Unary(op, operand.into()), ty, span)
            }
            ast::ExprKind::Binary { op, left, right, .. } => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.binary(*op, left, right)
            }
            ast::ExprKind::Member { base, member } => {
                let base = self.evaluate(base);
                let order: Vec<u8> =
                    member.name.bytes().map(|letter| (letter - b'w' + 3) % 4).collect();
                let scalar = self.scalar_of(&base);
                let ty = self.cx.program.types.scalar_or_vector(scalar, order.len() as u8);
                base.swizzle(order, ty)
            }
            ast::ExprKind::Index { base, indices } => {
                let (base, index) = (self.evaluate(base), self.evaluate(&indices[0]));
                let ty = self.cx.program.types.element(base.ty).unwrap_or(TypeId::ERROR);
                base.index(index, ty)
            }
            ast::ExprKind::Call { callee, args } => {
                let args = args.iter().map(|arg| self.evaluate(arg)).collect();
                self.call(callee.as_name().unwrap_or_default(), args)
            }
            _ => self.malformed(),
        }
    }

    fn binary(&mut self, op: ast::BinaryOp, left: Expr, right: Expr) -> Expr {
        let op = match op {
            ast::BinaryOp::Add => BinaryOp::Add,
            ast::BinaryOp::Subtract => BinaryOp::Subtract,
            ast::BinaryOp::Multiply => BinaryOp::Multiply,
            ast::BinaryOp::Divide => BinaryOp::Divide,
            ast::BinaryOp::Remainder => BinaryOp::Remainder,
            ast::BinaryOp::ShiftLeft => BinaryOp::ShiftLeft,
            ast::BinaryOp::ShiftRight => BinaryOp::ShiftRight,
            ast::BinaryOp::BitAnd | ast::BinaryOp::LogicalAnd => BinaryOp::And,
            ast::BinaryOp::BitOr | ast::BinaryOp::LogicalOr => BinaryOp::Or,
            ast::BinaryOp::BitXor | ast::BinaryOp::LogicalXor => BinaryOp::Xor,
            ast::BinaryOp::Equal => BinaryOp::Equal,
            ast::BinaryOp::NotEqual => BinaryOp::NotEqual,
            ast::BinaryOp::Less => BinaryOp::Less,
            ast::BinaryOp::LessEqual => BinaryOp::LessEqual,
            ast::BinaryOp::Greater => BinaryOp::Greater,
            ast::BinaryOp::GreaterEqual => BinaryOp::GreaterEqual,
        };
        let types = &self.cx.program.types;
        let shape = if matches!(types[left.ty], Type::Scalar(_)) { right.ty } else { left.ty };
        let common = pattern::common_scalar(types, &mut [&left, &right].into_iter());
        let (scalar, right_scalar) = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => (self.scalar_of(&left), Scalar::U32),
            _ => (common.unwrap_or(Scalar::F32), common.unwrap_or(Scalar::F32)),
        };
        let result = if op.is_comparison() { Scalar::Bool } else { scalar };
        let ty = self.cx.program.types.with_scalar(shape, result);
        let (left, right) = (self.convert(left, scalar), self.convert(right, right_scalar));
        Expr::new(ExprKind::Binary(op, left.into(), right.into()), ty, NOWHERE)
    }

    fn call(&mut self, name: &str, mut args: Vec<Expr>) -> Expr {
        let own = args.first().map_or(self.scalar, |first| self.scalar_of(first));
        let base = name.strip_prefix("as_").unwrap_or(name);
        let target = pattern::named_scalar(base, if base == "S" { self.scalar } else { own });
        let types = &mut self.cx.program.types;
        let reinterpreted = match (name, target) {
            ("vector", _) => {
                let scalar = pattern::common_scalar(types, &mut args.iter()).unwrap_or(own);
                let ty = types.vector(scalar, args.len() as u8);
                return self.join(args, ty);
            }
            ("wide", _) => {
                let word = if own.is_signed_integer() { Scalar::I32 } else { Scalar::U32 };
                return self.convert(args.remove(0), if own.size() < 4 { word } else { own });
            }
            ("words", _) => types.vector(Scalar::U32, 2),
            ("as_result", _) => self.result,
            (_, Some(scalar)) if base == name => return self.convert(args.remove(0), scalar),
            (_, Some(scalar)) => types.with_scalar(args[0].ty, scalar),
            (_, None) => return self.call_row(name, args),
        };
        if args[0].ty == reinterpreted {
            return args.remove(0);
        }
        Expr::op(Op::Bitcast, args, reinterpreted, NOWHERE)
    }

    /// Uses the first row with as many parameters as there are arguments.
    fn call_row(&mut self, name: &str, args: Vec<Expr>) -> Expr {
        let private = PRIVATE.iter().filter(|row| row.0 == name);
        for Row(_, signature, how) in private.chain(rows(&Slang, name).iter().map(|row| row.1)) {
            let (params, result) = pattern::fit(self.cx, signature, &args, &[], Slang.rules());
            if params.len() != args.len() {
                continue;
            }
            let converted = args.into_iter().zip(&params).map(|(arg, &(ty, _))| {
                let scalar = self.cx.program.types.scalar_of(ty).unwrap_or(Scalar::F32);
                self.convert(arg, scalar).convert(ty)
            });
            let (args, span) = (converted.collect(), NOWHERE);
            let name = ast::Ident { name: name.into(), span };
            let call = Call { name, generics: Vec::new(), args, span };
            return build_row(self.cx, how, &params, result, call);
        }
        self.malformed()
    }
}

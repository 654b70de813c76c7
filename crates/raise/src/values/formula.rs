//! A small language for the formulas of these passes, which is far shorter than building nodes.
//!
//! A formula names its operands, and after a colon has an expression, or statements and then one:
//! `x low: let above = x - low; above * above`. Operators bind as in Rust. A number takes the
//! scalar of what it meets.
//!
//! | Written | Means |
//! |---|---|
//! | `u32(x)`, `as_u32(x)` | A conversion that keeps the shape, and a bit cast |
//! | `T`, `U` | In those, the first operand's scalar, and the unsigned integer of its size |
//! | `vec(a, b)`, `x.yx`, `x[i]` | Vectors and their parts |
//! | `min(a, b)`, `select(c, a, b)` | The functions of `names.rs` |
//! | `f(a)`, where `f` is an operand | Its call or operation, with these further arguments |
//! | `let`, `=`, `if`, `while`, `for i < n`, `return` | Statements |

use super::helpers::returning;
use super::maker::{Maker, NOWHERE, assign, op, stmt, unsigned};
use super::names::math_named;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Literal, Op, Stmt, StmtKind, TypeId, UnaryOp, Written,
};

/// Each before any that it begins with, and with how tightly it binds.
const OPERATORS: [(&str, BinaryOp, u8); 16] = {
    use BinaryOp::*;
    [
        ("<<", ShiftLeft, 5),
        (">>", ShiftRight, 5),
        ("==", Equal, 1),
        ("!=", NotEqual, 1),
        ("<=", LessEqual, 1),
        (">=", GreaterEqual, 1),
        ("<", Less, 1),
        (">", Greater, 1),
        ("|", Or, 2),
        ("^", Xor, 3),
        ("&", And, 4),
        ("+", Add, 6),
        ("-", Subtract, 6),
        ("*", Multiply, 7),
        ("/", Divide, 7),
        ("%", Remainder, 7),
    ]
};

impl Maker<'_> {
    /// The formula's value as a `ty`, in place or by a helper with this name.
    pub fn formula(&mut self, name: &str, text: &str, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        let names = text.split(':').next().unwrap_or_default();
        match text.contains(';') {
            true => self.call(name, names, arguments, ty, &|maker, it| maker.body(text, it)),
            false => self.apply(name, names, arguments, ty, &|maker, it| maker.evaluate(text, it)),
        }
    }

    /// An expression, with a copy of an operand wherever it is named.
    pub fn evaluate(&mut self, text: &str, operands: &[Expr]) -> Expr {
        Parser::new(self, text, operands).expression(0)
    }

    /// Statements of the current function. An expression at their end is returned.
    pub fn body(&mut self, text: &str, operands: &[Expr]) -> Block {
        Parser::new(self, text, operands).block()
    }
}

struct Parser<'p, 'a> {
    maker: &'p mut Maker<'a>,
    rest: &'p str,
    names: Vec<(&'p str, Expr)>,
}

impl<'p, 'a> Parser<'p, 'a> {
    fn new(maker: &'p mut Maker<'a>, text: &'p str, operands: &[Expr]) -> Self {
        let (names, rest) = text.split_once(':').unwrap_or_default();
        Self { maker, rest, names: names.split(' ').zip(operands.iter().cloned()).collect() }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, test: &dyn Fn(char) -> bool) -> &'p str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn word(&mut self) -> &'p str {
        self.take_while(&|c| c.is_ascii_alphanumeric() || c == '_')
    }

    fn block(&mut self) -> Block {
        let mut block = Vec::new();
        self.eat("{");
        while !self.eat("}") && !self.rest.is_empty() {
            self.statement(&mut block);
        }
        block
    }

    fn statement(&mut self, block: &mut Block) {
        if self.eat("let ") {
            let name = self.word();
            self.eat("=");
            let value = self.expression(0);
            self.names
                .push((name, self.maker.declare(block, name, Expr { untyped: false, ..value })));
        } else if self.eat("if ") {
            let (condition, accept) = (self.expression(0), self.block());
            block.push(stmt(StmtKind::If { condition, accept, reject: Vec::new() }));
        } else if self.eat("while ") {
            let (condition, body) = (Some(self.expression(0)), self.block());
            block.push(stmt(StmtKind::Loop { condition, test_first: true, body, step: None }));
        } else if self.eat("for ") {
            let name = self.word();
            self.eat("<");
            let (count, names, mut rest) = (self.expression(0), self.names.clone(), self.rest);
            block.push(self.maker.repeat(name, count, &mut |maker, index| {
                let names = [&names[..], &[(name, index)]].concat();
                let mut inner = Parser { maker, rest, names };
                let body = inner.block();
                rest = &rest[rest.len() - inner.rest.len()..];
                body
            }));
            self.rest = rest;
        } else {
            let (returns, value) = (self.eat("return "), self.expression(0));
            block.push(if self.eat("=") {
                let new = self.expression(0);
                let new = self.maker.to(new, value.ty);
                Stmt::expr(assign(value, new))
            } else if returns || self.rest.is_empty() {
                let result = self.maker.program[self.maker.function].result;
                returning(self.maker.to(value, result))
            } else {
                Stmt::expr(value)
            });
        }
        self.eat(";");
    }

    fn expression(&mut self, looser: u8) -> Expr {
        let mut left = self.operand();
        while let Some(&(token, op, binds)) =
            OPERATORS.iter().find(|(token, ..)| self.rest.trim_start().starts_with(token))
            && binds > looser
        {
            self.eat(token);
            let right = self.expression(binds);
            left = self.maker.binary(op, left, right);
        }
        left
    }

    fn operand(&mut self) -> Expr {
        for (token, op) in [("-", UnaryOp::Negate), ("!", UnaryOp::Not), ("~", UnaryOp::BitNot)] {
            if self.eat(token) {
                let value = self.operand();
                let kind = match value.kind {
                    ExprKind::Literal(Literal::Int(it)) if op == UnaryOp::Negate => {
                        Literal::Int(-it)
                    }
                    ExprKind::Literal(Literal::Float(it)) => Literal::Float(-it),
                    _ => {
                        let ty = value.ty;
                        return Expr::new(ExprKind::Unary(op, value.into()), ty, NOWHERE);
                    }
                };
                return Expr { kind: ExprKind::Literal(kind), written: None, ..value };
            }
        }
        let mut value = self.primary();
        loop {
            if self.eat(".") {
                let picks: Vec<_> = self.word().bytes().map(|it| (it - b'w' + 3) % 4).collect();
                value = self.maker.swizzle(value, &picks);
            } else if self.eat("[") {
                let index = self.expression(0);
                self.eat("]");
                value = self.maker.builder().index(value, Expr { untyped: false, ..index });
            } else {
                return value;
            }
        }
    }

    fn primary(&mut self) -> Expr {
        if self.eat("(") {
            return self.arguments().remove(0);
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return self.number();
        }
        let name = self.word();
        let named = self.names.iter().rfind(|(known, _)| *known == name).map(|it| it.1.clone());
        if !self.eat("(") {
            return named.unwrap_or_else(|| self.fault());
        }
        let mut arguments = self.arguments();
        let Some(mut callee) = named else { return self.function(name, arguments) };
        if let ExprKind::Call(_, list) | ExprKind::Op(_, list) = &mut callee.kind {
            arguments.iter_mut().for_each(|argument| argument.untyped = false);
            list.append(&mut arguments);
        }
        callee
    }

    fn arguments(&mut self) -> Vec<Expr> {
        let mut arguments = vec![self.expression(0)];
        while self.eat(",") {
            arguments.push(self.expression(0));
        }
        self.eat(")");
        arguments
    }

    fn number(&mut self) -> Expr {
        let text = self.take_while(&|c| c.is_ascii_alphanumeric() || c == '.');
        let number = match (text.strip_prefix("0x"), text.parse::<u32>()) {
            (Some(digits), _) => Expr::uint(u32::from_str_radix(digits, 16).unwrap_or(0), NOWHERE)
                .written_as(Written::Number(text.into())),
            (_, Ok(value)) => Expr::uint(value, NOWHERE),
            _ => Expr::literal(Literal::Float(text.parse().unwrap_or(0.0)), TypeId::F32, NOWHERE),
        };
        Expr { untyped: true, ..number }
    }

    fn function(&mut self, name: &str, mut arguments: Vec<Expr>) -> Expr {
        let (maker, first) = (&mut *self.maker, arguments[0].ty);
        let own = maker.scalar(self.names[0].1.ty);
        let scalar = match name.trim_start_matches("as_") {
            "T" => own,
            "U" => unsigned(own.size()),
            "bool" => Scalar::Bool,
            "i32" => Scalar::I32,
            "u32" => Scalar::U32,
            "u64" => Scalar::U64,
            "f32" => Scalar::F32,
            "f64" => Scalar::F64,
            "vec" => return maker.vector(arguments),
            "select" => {
                let [condition, accept, reject] = [0, 1, 2].map(|at| arguments[at].take());
                return maker.select(condition, accept, reject);
            }
            "half_bits" => {
                return op(Op::FloatToHalfBits, arguments, maker.with_scalar(first, Scalar::U32));
            }
            "half_value" => {
                return op(Op::HalfBitsToFloat, arguments, maker.with_scalar(first, Scalar::F32));
            }
            _ => match math_named(name) {
                Some(function) => return maker.math(function, arguments),
                None => return self.fault(),
            },
        };
        let value = arguments.remove(0);
        if name.starts_with("as_") {
            maker.bitcast(value, scalar)
        } else {
            maker.cast(value, scalar)
        }
    }

    /// Formulas are fixed text, so only a mistake in one comes here.
    fn fault(&mut self) -> Expr {
        debug_assert!(false, "a formula has a mistake before `{}`", self.rest);
        self.rest = "";
        Expr::error(NOWHERE)
    }
}

//! Literals, names and operators.

use super::names::Declared;
use super::{Checker, Operand, Phase};
use crate::builtins::{self, Choice, Overload};
use crate::syntax::ast::{self, ExprKind as Syntax, Operator, Templated};
use crate::types::{Element, Kind, Ty};
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{BinaryOp, Constant, Expr, ExprKind, Literal, UnaryOp, Written};

impl<'a> Checker<'_, 'a> {
    /// Checks an expression, and loads from it if it is a reference.
    pub(super) fn value(&mut self, expr: &ast::Expr<'a>) -> Operand {
        let operand = self.expression(expr);
        self.load(operand)
    }

    pub(super) fn load(&mut self, operand: Operand) -> Operand {
        let (ty, span) = (operand.ty, operand.span());
        if ty == Ty::VOID {
            return self.fail("this function returns no value", span);
        }
        let Some(memory) = operand.memory.filter(|_| operand.is_reference) else { return operand };
        if !self.types[ty].is_handle() && !self.is_constructible(ty, "a value", span) {
            return Operand::error(span);
        }
        self.uses.read(memory.root, span);
        Operand::runtime(ty, operand.expr)
    }

    pub(super) fn expression(&mut self, expr: &ast::Expr<'a>) -> Operand {
        let span = expr.span;
        match &expr.kind {
            _ if self.report.is_exhausted() => Operand::error(span),
            Syntax::Error => Operand::error(span),
            Syntax::Literal(value, element, text) => self.literal(*value, *element, text, span),
            Syntax::String(_) => self.fail("WGSL has no strings", span),
            Syntax::Name(name) => self.named_value(name, span),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Index(base, index) => self.index(base, index, span),
            Syntax::Member(base, name) => self.member(base, *name, span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::AddressOf(operand) => self.address_of(operand, span),
            Syntax::Dereference(operand) => self.dereference(operand, span),
            Syntax::Binary(..) => self.chain(expr),
        }
    }

    pub(super) fn literal(
        &mut self,
        value: Literal,
        element: Element,
        text: &str,
        span: Span,
    ) -> Operand {
        if let Element::Of(scalar) = element {
            self.use_scalar(scalar, span);
        }
        let ty = self.types.flat(element, 1);
        let mut operand = Operand::constant(ty, Constant::Numbers([value].into()), span);
        if element != Element::BOOL {
            operand.expr = operand.expr.written_as(Written::Number(text.into()));
        }
        operand
    }

    fn named_value(&mut self, written: &Templated<'a>, span: Span) -> Operand {
        self.observe(super::Event::Name(written.name));
        let Some((Declared::Value(operand, _), declared)) = self.lookup(written.name.text) else {
            self.misused(written.name, "value");
            return Operand::error(span);
        };
        let mut operand = operand.clone();
        operand.expr.span = span;
        if let ExprKind::Contents(buffer) = &mut operand.expr.kind {
            buffer.span = span;
        }
        self.check_not_skipped(written.name, declared);
        self.template(written, 0, 0).map_or(Operand::error(span), |_| operand)
    }

    /// Picks an overload and converts the arguments for it. Reports nothing if there is none.
    pub(super) fn overload(
        &mut self,
        name: &str,
        arguments: &mut Vec<Operand>,
    ) -> Option<(&'static Overload, Ty)> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty).collect();
        let are_constant = arguments.iter().all(|argument| argument.phase == Phase::Const);
        let choose =
            |it: &'static Overload| Some((it, it.choose(&types, are_constant, &mut self.types)?));
        let (overload, Choice { parameters, result }) =
            builtins::overloads(name).iter().find_map(choose)?;
        let pairs = std::mem::take(arguments).into_iter().zip(parameters);
        *arguments = pairs.map(|(argument, ty)| self.coerce(argument, ty)).collect();
        Some((overload, result))
    }

    fn unary(&mut self, op: UnaryOp, operand: &ast::Expr<'a>, span: Span) -> Operand {
        let sign = match op {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "!",
            UnaryOp::BitNot => "~",
        };
        let mut operands = vec![self.value(operand)];
        let Some((_, ty)) = self.overload(sign, &mut operands) else {
            return self.no_operator(sign, &operands, span);
        };
        self.compute(ty, operands, span, &|mut parts| ExprKind::Unary(op, parts.remove(0).into()))
    }

    /// Goes down the left operands in a loop, since a long sum is as deep as it is long.
    fn chain(&mut self, expr: &ast::Expr<'a>) -> Operand {
        let (mut links, mut first) = (Vec::new(), expr);
        while let Syntax::Binary(operator, left, right) = &first.kind {
            links.push((*operator, right, first.span));
            first = left;
        }
        let mut left = self.value(first);
        for (operator, right, span) in links.into_iter().rev() {
            left = match operator {
                Operator::Plain(op) => {
                    let right = self.value(right);
                    self.binary(op, left, right, span)
                }
                _ => self.short_circuit(operator, left, right, span),
            };
        }
        left
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        let (sign, mut operands) = (Operator::Plain(op).text(), vec![left, right]);
        let Some((overload, ty)) = self.overload(sign, &mut operands) else {
            return self.no_operator(sign, &operands, span);
        };
        if !self.operands_are_allowed(op, &operands[0], &operands[1], span) {
            return Operand::error(span);
        }
        self.compute(ty, operands, span, &|parts| match overload.op {
            Some(product) => ExprKind::Op(product.clone(), parts),
            None => pair(parts, |left, right| ExprKind::Binary(op, left, right)),
        })
    }

    fn short_circuit(
        &mut self,
        operator: Operator,
        left: Operand,
        right: &ast::Expr<'a>,
        span: Span,
    ) -> Operand {
        let is_or = operator == Operator::Or;
        let decides = left.phase == Phase::Const && self.truth(&left) == Some(is_or);
        let outer = self.is_skipped;
        self.is_skipped |= decides;
        let mut operands = vec![left, self.value(right)];
        self.is_skipped = outer;
        if self.overload(operator.text(), &mut operands).is_none() {
            return self.no_operator(operator.text(), &operands, span);
        }
        if decides && operands[1].phase == Phase::Const {
            return Operand::constant(
                Ty::BOOL,
                Constant::Numbers([Literal::Bool(is_or)].into()),
                span,
            );
        }
        // An override's default can hold no branch, and needs none.
        let branches = operands.iter().any(|operand| operand.phase == Phase::Runtime);
        self.compute(Ty::BOOL, operands, span, &|parts| {
            pair(parts, |left, right| match (branches, is_or) {
                (true, true) => ExprKind::Or(left, right),
                (true, false) => ExprKind::And(left, right),
                (false, true) => ExprKind::Binary(BinaryOp::Or, left, right),
                (false, false) => ExprKind::Binary(BinaryOp::And, left, right),
            })
        })
    }

    fn no_operator(&mut self, sign: &str, operands: &[Operand], span: Span) -> Operand {
        if operands.iter().any(Operand::is_error) {
            return Operand::error(span);
        }
        let names: Vec<_> =
            operands.iter().map(|it| format!("`{}`", self.types.name(it.ty))).collect();
        let mut error =
            Diagnostic::error(format!("there is no `{sign}` for {}", names.join(" and ")), span);
        let elements: Vec<_> = operands.iter().map(|it| self.types[it.ty].element).collect();
        let is_pointer = |it: &&Operand| matches!(self.types[it.ty].kind, Kind::Pointer(..));
        let advice = match (sign, &elements[..]) {
            _ if let Some(pointer) = operands.iter().find(is_pointer) => {
                Some(("this is a pointer; write `*` before it".into(), pointer.span()))
            }
            ("&&" | "||", _) => operands
                .iter()
                .find(|it| it.ty != Ty::BOOL)
                .map(|it| (format!("each side of `{sign}` must be one `bool`"), it.span())),
            ("<<" | ">>", &[_, Some(count)]) if !count.converts_to(Element::Of(Scalar::U32)) => {
                Some(("the count of a shift must be `u32`".into(), operands[1].span()))
            }
            (_, &[Some(left), Some(right)]) if left.common(right).is_none() => {
                let advice = "WGSL never converts between kinds of number; convert one side";
                Some((
                    format!("{advice}, as in `{}(…)`", left.concrete().name()),
                    operands[1].span(),
                ))
            }
            _ => None,
        };
        if let Some((advice, place)) = advice {
            error = error.with_note(advice, place);
        }
        self.report.add(error);
        Operand::error(span)
    }
}

pub(super) fn pair(
    mut parts: Vec<Expr>,
    join: impl FnOnce(Box<Expr>, Box<Expr>) -> ExprKind,
) -> ExprKind {
    let right = parts.remove(1);
    join(parts.remove(0).into(), right.into())
}

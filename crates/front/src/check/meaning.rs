//! What an expression stands for, which may be a value, a type or something else that has a name.

use super::Checker;
use super::body::{any_error, sequence};
use super::generics::{Arg, GenericId};
use super::scope::{Ranked, ScopeId, Want};
use crate::builtins;
use crate::slang::{InterfaceId, dispatch, interfaces, lambdas, optional, sizes, tuples};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{self, ExprKind as Syntax, FloatSuffix, Ident, IntWidth};
use shaderlens_tree::{Expr, ExprKind, Literal, Stmt, Type, TypeId, Written};

pub(crate) enum Meaning {
    Value(Expr),
    Type(TypeId),
    Interface(InterfaceId),
    Namespace(ScopeId),
    /// Without its arguments.
    Generic(GenericId),
    Overloads(Overloads),
    Pack(Vec<Meaning>),
}

/// The functions of one name, before a call chooses among them.
pub(crate) struct Overloads {
    pub name: Ident,
    pub candidates: Vec<Ranked>,
    /// The object of a method call. When `None`, a method takes `this`.
    pub receiver: Option<Expr>,
    pub generics: Vec<Arg>,
    /// Whether the built-in functions of the name take part.
    pub built_in: bool,
}

impl Overloads {
    pub fn new(name: Ident, candidates: Vec<Ranked>, receiver: Option<Expr>) -> Self {
        Self { name, candidates, receiver, generics: Vec::new(), built_in: false }
    }
}

impl Meaning {
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Value(Expr { ty: TypeId::ERROR, .. }) | Self::Type(TypeId::ERROR))
    }

    pub fn error() -> Self {
        Self::Type(TypeId::ERROR)
    }
}

/// Where a name stands, which decides what it may find and how its absence is put.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    Type,
    Callee,
}

impl Checker {
    pub fn expression(&mut self, expr: &ast::Expr) -> Expr {
        let meaning = self.meaning(expr);
        self.as_value(meaning, expr.span)
    }

    pub(crate) fn as_value(&mut self, meaning: Meaning, span: Span) -> Expr {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Type(TypeId::ERROR) => Expr::error(span),
            other => {
                let found = self.describe(&other);
                self.error(format!("expected a value, found {found}"), span)
            }
        }
    }

    pub(crate) fn describe(&self, meaning: &Meaning) -> String {
        match meaning {
            Meaning::Value(value) => format!("a value of type `{}`", self.type_name(value.ty)),
            Meaning::Type(ty) => format!("the type `{}`", self.type_name(*ty)),
            Meaning::Interface(id) => {
                format!("the interface `{}`", interfaces::interface_name(self, *id))
            }
            Meaning::Namespace(_) => "a namespace".into(),
            Meaning::Generic(id) => {
                format!("`{}` without its arguments", self.generics[id.0].name.name)
            }
            Meaning::Overloads(overloads) => format!("the function `{}`", overloads.name.name),
            Meaning::Pack(_) => "a pack".into(),
        }
    }

    /// The meanings of a list, with packs spread out.
    pub(crate) fn meanings(&mut self, list: &[ast::Expr]) -> Vec<(Meaning, Span)> {
        let mut all = Vec::with_capacity(list.len());
        for expr in list {
            match self.meaning(expr) {
                Meaning::Pack(items) => all.extend(items.into_iter().map(|item| (item, expr.span))),
                meaning => all.push((meaning, expr.span)),
            }
        }
        all
    }

    pub(crate) fn arguments(&mut self, list: &[ast::Expr]) -> Vec<Expr> {
        self.meanings(list)
            .into_iter()
            .map(|(meaning, span)| self.as_value(meaning, span))
            .collect()
    }

    pub(crate) fn meaning(&mut self, expr: &ast::Expr) -> Meaning {
        self.meaning_as(expr, Role::Value)
    }

    pub(crate) fn meaning_as(&mut self, expr: &ast::Expr, role: Role) -> Meaning {
        self.nested(expr.span, |cx| cx.interpret(expr, role)).unwrap_or(Meaning::error())
    }

    fn interpret(&mut self, expr: &ast::Expr, role: Role) -> Meaning {
        let span = expr.span;
        if matches!(expr.kind, Syntax::Call { .. } | Syntax::Index { .. })
            && let Some(value) = self.dialect().expression(self, expr)
        {
            return Meaning::Value(value);
        }
        match &expr.kind {
            Syntax::Name(name) => self.name(&Ident { name: name.clone(), span }, role),
            Syntax::Global(name) if self.in_prelude() => self.name(name, role),
            Syntax::Global(name) => self.within(self.scopes.file, |cx| cx.name(name, role)),
            Syntax::Member { base, member } | Syntax::Scope { base, member } => {
                let base = self.meaning(base);
                self.member(base, member, role, span)
            }
            Syntax::Generic { base, args } => self.apply_generic(base, args, role, span),
            Syntax::Index { base, indices } => self.index(base, indices, role, span),
            Syntax::Array { element, size } => {
                let element = self.resolve_type(element);
                Meaning::Type(self.array_type(element, size.as_deref()))
            }
            Syntax::Modified { modifiers, ty } => {
                let ty = self.resolve_type(ty);
                Meaning::Type(self.qualify(modifiers, ty))
            }
            Syntax::Call { callee, args } => {
                self.note_named_type(callee, span);
                self.call(callee, args, span)
            }
            Syntax::Binary { .. } => self.binary_chain(expr),
            Syntax::Keyword { keyword, operand } => {
                tuples::prefix_keyword(self, *keyword, operand, span)
            }
            _ => Meaning::Value(self.plain_value(expr)),
        }
    }

    /// The expressions that can be nothing but values.
    fn plain_value(&mut self, expr: &ast::Expr) -> Expr {
        use ast::UnaryOp::{AddressOf, Dereference};
        let span = expr.span;
        match &expr.kind {
            Syntax::Bool(value) => Expr::bool(*value, span),
            Syntax::Int(literal, text) => spelled(self.integer(*literal, span), text),
            Syntax::Float(value, suffix, text) => spelled(self.float(*value, *suffix, span), text),
            Syntax::String(text) => {
                let ty = self.program.types.intern(Type::String);
                Expr::new(ExprKind::String(text.to_string()), ty, span)
            }
            Syntax::Pointer(_) | Syntax::Unary { op: Dereference | AddressOf, .. } => {
                self.error("pointers are not supported", span)
            }
            Syntax::Reference(_) => self.error("references are not supported; use `inout`", span),
            Syntax::Cast { ty, value } => self.written_cast(ty, value, span),
            Syntax::Unary { op: ast::UnaryOp::Negate, operand }
                if let Some(least) = self.least_integer(operand) =>
            {
                Expr { span, ..least }
            }
            Syntax::Unary { op, operand } => {
                let operand = self.expression(operand);
                self.unary(*op, operand, span)
            }
            Syntax::Assign { op, op_span, target, value } => {
                let (target, value) = (self.expression(target), self.expression(value));
                self.assignment(*op, *op_span, target, value, span)
            }
            Syntax::Conditional { condition, accept, reject } => {
                let [condition, accept, reject] =
                    [condition, accept, reject].map(|e| self.expression(e));
                self.conditional(condition, accept, reject, span)
            }
            Syntax::Comma(list) => {
                let mut values = self.arguments(list);
                match values.pop() {
                    Some(last) => {
                        sequence(values.into_iter().map(|v| self.effect(v)).collect(), last)
                    }
                    None => Expr::error(span),
                }
            }
            Syntax::List(list) => match self.arguments(list) {
                items if any_error(&items) => Expr::error(span),
                items => Expr::new(ExprKind::Construct(items), self.list_type, span),
            },
            Syntax::Query { query, operand } => sizes::query(self, *query, operand, span),
            Syntax::Is { value, ty } => optional::is_test(self, value, ty, span),
            Syntax::As { value, ty } => optional::as_cast(self, value, ty, span),
            Syntax::Lambda { params, body } => lambdas::value(self, params, body, span),
            _ => Expr::error(span),
        }
    }

    fn written_cast(&mut self, ty: &ast::TypeExpr, value: &ast::Expr, span: Span) -> Expr {
        self.note_named_type(ty, span);
        let is_path = matches!(ty.kind, Syntax::Scope { .. } | Syntax::Member { .. });
        let meaning = if is_path { self.meaning(ty) } else { self.type_or_interface(ty) };
        let ty = match dispatch::changeable(self, meaning, ty.span) {
            // The parser cannot tell `(S::f)(x)` from a cast. What follows a postfix is unclear.
            Meaning::Overloads(overloads)
                if !matches!(
                    value.kind,
                    Syntax::Member { .. } | Syntax::Index { .. } | Syntax::Call { .. }
                ) =>
            {
                let args = if let Syntax::Comma(list) = &value.kind {
                    list
                } else {
                    std::slice::from_ref(value)
                };
                let args = self.arguments(args);
                return self.call_overloads(overloads, args, span);
            }
            Meaning::Interface(interface) => {
                let value = self.expression(value);
                return if interfaces::implementing(self, &value, interface) == TypeId::ERROR {
                    Expr::error(span)
                } else {
                    value
                };
            }
            meaning => self.as_type(meaning, ty.span),
        };
        let value = self.expression(value);
        self.cast(value, ty, span)
    }

    /// The least `int` or `int64_t`, whose magnitude does not fit its type.
    fn least_integer(&mut self, magnitude: &ast::Expr) -> Option<Expr> {
        let Syntax::Int(ast::IntLiteral { value, unsigned: false, decimal: true, width }, _) =
            magnitude.kind
        else {
            return None;
        };
        let scalar = match value {
            _ if !self.rules().negates_least_integer => return None,
            0x8000_0000 if width == IntWidth::Default => Scalar::I32,
            0x8000_0000_0000_0000 => Scalar::I64,
            _ => return None,
        };
        Some(Expr::literal(
            Literal::Int((value as i64).wrapping_neg()),
            self.program.types.scalar(scalar),
            magnitude.span,
        ))
    }

    /// A statement that evaluates something and drops its value.
    pub(crate) fn effect(&mut self, value: Expr) -> Stmt {
        if value.ty == self.list_type {
            return Stmt::expr(self.error("an initialiser list needs a type to build", value.span));
        }
        Stmt::expr(value)
    }

    fn name(&mut self, name: &Ident, role: Role) -> Meaning {
        self.observe(super::Event::Name(name, role));
        let want = if role == Role::Type { Want::Type } else { Want::Anything };
        let found = self.find(&name.name, want);
        let is_member = found.as_ref().is_some_and(|(_, is_member)| *is_member);
        let found = found.map(|(entity, _)| self.refer(entity, name, None));
        let built_in = role == Role::Callee
            && (builtins::exists(self, &name.name) || self.dialect().has_intrinsic(&name.name));
        match found {
            Some(Meaning::Overloads(overloads)) => {
                let built_in = built_in && (!is_member || self.rules().overloads_across_scopes);
                return Meaning::Overloads(Overloads { built_in, ..overloads });
            }
            Some(Meaning::Value(value))
                if built_in
                    && self.rules().overloads_across_scopes
                    && self.numeric(value.ty).is_some() => {}
            Some(meaning) => return meaning,
            None => {}
        }
        if built_in {
            let overloads = Overloads::new(name.clone(), Vec::new(), None);
            return Meaning::Overloads(Overloads { built_in, ..overloads });
        }
        if let Some(ty) = self.built_in_type(&name.name, None, name.span) {
            return Meaning::Type(ty);
        }
        if let Some(meaning) = self.dialect().named(self, name) {
            return meaning;
        }
        if role == Role::Value
            && let Some(variable) = self.lingering_variable(name)
        {
            return Meaning::Value(variable);
        }
        if role == Role::Type && self.find(&name.name, Want::Anything).is_some() {
            self.error(format!("`{}` is not a type", name.name), name.span);
        } else if &*name.name == "this" && self.rules().has_methods {
            self.error("`this` is only available in a method that is not static", name.span);
        } else if builtins::exists(self, &name.name) {
            self.error(format!("`{}` is a function, and needs arguments", name.name), name.span);
        } else {
            let what = match role {
                Role::Value => "name",
                Role::Type => "type",
                Role::Callee => "function",
            };
            self.report_unknown(what, name);
        }
        Meaning::error()
    }

    fn integer(&mut self, literal: ast::IntLiteral, span: Span) -> Expr {
        let ast::IntLiteral { value, unsigned, width, decimal } = literal;
        let (fits_int, fits_uint) = (value <= i32::MAX as u64, value <= u32::MAX.into());
        let scalar = match (width, unsigned) {
            (IntWidth::Short, false) => Scalar::I16,
            (IntWidth::Short, true) => Scalar::U16,
            (IntWidth::Default, true) if fits_uint => Scalar::U32,
            (IntWidth::Default, false)
                if fits_int || fits_uint && !self.rules().widens_literals =>
            {
                Scalar::I32
            }
            (IntWidth::Default, _) if !self.rules().widens_literals => {
                return self.error("this integer does not fit in 32 bits", span);
            }
            (IntWidth::Default, false) if fits_uint && !decimal => Scalar::U32,
            _ if unsigned || value > i64::MAX as u64 => Scalar::U64,
            _ => Scalar::I64,
        };
        let value = Literal::Int(value as i64);
        if self.rules().untyped_literals
            && width == IntWidth::Default
            && !unsigned
            && scalar != Scalar::U64
        {
            return self.untyped(value, span);
        }
        let value = shaderlens_tree::fold::convert(value, Scalar::U64, scalar).unwrap_or(value);
        Expr::literal(value, self.program.types.scalar(scalar), span)
    }

    fn float(&mut self, value: f64, suffix: FloatSuffix, span: Span) -> Expr {
        let value = Literal::Float(value);
        let scalar = match suffix {
            FloatSuffix::None if self.rules().untyped_literals => {
                return self.untyped(value, span);
            }
            FloatSuffix::None | FloatSuffix::Float => Scalar::F32,
            FloatSuffix::Half => Scalar::F16,
            FloatSuffix::Double => Scalar::F64,
        };
        let value = shaderlens_tree::fold::convert(value, Scalar::F64, scalar).unwrap_or(value);
        Expr::literal(value, self.program.types.scalar(scalar), span)
    }

    /// An HLSL literal, which keeps 64 bits until its use gives it a type.
    pub(super) fn untyped(&mut self, value: Literal, span: Span) -> Expr {
        let ty = match value {
            Literal::Bool(value) => return Expr::bool(value, span),
            Literal::Float(_) => TypeId::F32,
            Literal::Int(value) if i32::try_from(value).is_ok() => TypeId::I32,
            Literal::Int(value) if u32::try_from(value).is_ok() => TypeId::U32,
            Literal::Int(_) => self.program.types.scalar(Scalar::I64),
        };
        Expr { untyped: true, ..Expr::literal(value, ty, span) }
    }
}

fn spelled(literal: Expr, text: &str) -> Expr {
    literal.written_as(Written::Number(text.into()))
}

//! Implicit conversions and their costs, and casts.

use super::Checker;
use super::body::zero;
use super::types::Shape;
use crate::slang::{constructors, dispatch, interfaces};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::fold;
use shaderlens_tree::{
    BufferType, Expr, ExprKind, Length, Literal, Mode, TextureType, Type, TypeId, Written,
};

/// What conversions cost when overloads are compared. The order follows Slang's.
pub(crate) mod cost {
    pub const TRIVIAL: u32 = 1;
    pub const LITERAL: u32 = 20;
    pub const BASE: u32 = 50;
    pub const FROM_BOOL: u32 = 120;
    pub const WIDEN: u32 = 150;
    pub const TO_WIDER_SIGNED: u32 = 200;
    pub const TO_UNSIGNED: u32 = 250;
    pub const TO_SIGNED: u32 = 300;
    pub const TO_FLOAT: u32 = 400;
    pub const CONSTRUCTOR: u32 = 700;
    pub const NARROW: u32 = 900;
    /// DXC spreads a scalar only when no overload takes it as a scalar.
    pub const HLSL_SPLAT: u32 = 2000;
    pub const TRUNCATE: u32 = 8000;
}

impl Checker {
    /// Whether [`Checker::coerce`] would succeed.
    pub fn converts(&mut self, value: &Expr, ty: TypeId) -> bool {
        self.conversion_cost(value, ty).is_some()
    }

    pub(crate) fn conversion_cost(&mut self, value: &Expr, to: TypeId) -> Option<u32> {
        let from = value.ty;
        if from == to || from == TypeId::ERROR || to == TypeId::ERROR {
            return Some(0);
        }
        if let (Some((scalar, shape)), Some((to_scalar, to_shape))) =
            (self.number_of(from), self.numeric(to))
        {
            let from_enum = if self.numeric(from).is_none() { cost::BASE } else { 0 };
            return Some(
                from_enum
                    + self.scalar_cost(value, scalar, to_scalar)?
                    + self.shape_cost(shape, to_shape)?,
            );
        }
        if from == self.list_type {
            let probe = |cx: &mut Self| cx.tentatively(|cx| cx.coerce(value.clone(), to));
            return self.spend(1, value.span).then(|| probe(self))?.map(|_| cost::TRIVIAL);
        }
        if self.structs.derives(from, to) {
            return Some(cost::BASE);
        }
        if dispatch::dynamic_interface(self, to)
            .is_some_and(|interface| interfaces::conforms(self, from, interface))
        {
            return Some(2 * cost::BASE);
        }
        if self.resource_converts(from, to) || self.same_by_default(from, to) {
            return Some(cost::TRIVIAL);
        }
        if let Some(contents) =
            self.seen_through(from).filter(|_| self.rules().resources_are_values)
        {
            return Some(cost::TRIVIAL + self.conversion_cost(&zero(contents, value.span), to)?);
        }
        self.conversion_operator(value, to)
            .or_else(|| constructors::implicit_constructor_cost(self, value, to))
    }

    /// For an `out` or `inout` argument, which converts back as well.
    pub(super) fn write_back_cost(
        &mut self,
        place: &Expr,
        param: TypeId,
        mode: Mode,
    ) -> Option<u32> {
        if self.structs.derives(place.ty, param) {
            return Some(if place.ty == param { 0 } else { cost::BASE });
        }
        if self.same_by_default(place.ty, param) {
            return Some(cost::TRIVIAL);
        }
        let (shape, param_shape) = (self.numeric(place.ty)?.1, self.numeric(param)?.1);
        if shape.components() != param_shape.components()
            && (mode == Mode::InOut || !self.rules().out_arguments_reshape)
        {
            return None;
        }
        let back = self.conversion_cost(&zero(param, place.span), place.ty)?;
        Some(if mode == Mode::InOut { back.max(self.conversion_cost(place, param)?) } else { back })
    }

    /// Like [`Checker::numeric`], and an enum that needs no cast counts as its scalar.
    pub(super) fn number_of(&self, ty: TypeId) -> Option<(Scalar, Shape)> {
        match self.program.types[ty] {
            Type::Enum(_, scalar) if self.structs.get(ty)?.converts => {
                Some((scalar, Shape::Scalar))
            }
            _ => self.numeric(ty),
        }
    }

    fn scalar_cost(&self, value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        if from == to { Some(0) } else { self.dialect().scalar_cost(self, value, from, to) }
    }

    fn shape_cost(&self, from: Shape, to: Shape) -> Option<u32> {
        if from == to { Some(0) } else { self.dialect().shape_cost(from, to) }
    }

    /// Whether two resources differ only in qualifiers that the second may drop or add.
    fn resource_converts(&self, from: TypeId, to: TypeId) -> bool {
        let drops = self.rules().resources_drop_qualifiers;
        let allows = |have: Access, want: Access| have == want || have == Access::ReadWrite;
        match (self.program.types[from], self.program.types[to]) {
            (Type::Buffer(a), Type::Buffer(b)) => {
                let same =
                    BufferType { access: b.access, layout: b.layout, major: b.major, ..a } == b;
                same && (a.access == b.access || drops && allows(a.access, b.access))
            }
            (Type::Texture(a), Type::Texture(b)) if drops => {
                TextureType { storage: b.storage, ..a } == b
                    && a.storage.zip(b.storage).is_some_and(|(a, b)| allows(a, b))
            }
            (Type::Sampler { .. }, Type::Sampler { .. }) => drops,
            (
                Type::Tensor { element, rank, access },
                Type::Tensor { element: to_element, rank: to_rank, access: want },
            ) => (element, rank) == (to_element, to_rank) && allows(access, want),
            (Type::Array(a, length), Type::Array(b, to_length)) => {
                let is_unsized =
                    to_length == Length::Runtime && a == b && self.program.types.is_resource(a);
                is_unsized || length == to_length && self.resource_converts(a, b)
            }
            _ => false,
        }
    }

    /// `operator float()`, in a language without constructors to convert by.
    fn conversion_operator(&mut self, value: &Expr, to: TypeId) -> Option<u32> {
        self.conversion_instance(value.ty, to, value.span).map(|_| cost::CONSTRUCTOR)
    }

    fn conversion_instance(
        &mut self,
        from: TypeId,
        to: TypeId,
        span: Span,
    ) -> Option<super::callables::InstanceId> {
        self.structs.get(from).filter(|_| !self.rules().has_constructors)?;
        let super::scope::Entity::Callables(all) =
            self.find_member(from, "operator", super::scope::Want::Anything)?
        else {
            return None;
        };
        let costs = all.into_iter().filter_map(|ranked| {
            let instance = self.instance(ranked.callable, Vec::new(), span)?;
            let result = self.functions[instance].result?;
            let cost = if self.numeric(result).is_some() {
                self.conversion_cost(&zero(result, span), to)
            } else {
                (result == to).then_some(0)
            };
            Some((cost?, instance))
        });
        costs.min_by_key(|(cost, _)| *cost).map(|(_, instance)| instance)
    }

    /// Converts implicitly, or reports why not.
    pub fn coerce(&mut self, value: Expr, ty: TypeId) -> Expr {
        let span = value.span;
        if value.ty == TypeId::ERROR || ty == TypeId::ERROR {
            return Expr::error(span);
        }
        if value.ty == ty {
            return self.settled(value);
        }
        if value.ty == self.list_type {
            return self.initialise(ty, value);
        }
        let Some(cost) = self.conversion_cost(&value, ty) else {
            if let Some(interface) = dispatch::dynamic_interface(self, ty) {
                interfaces::implementing(self, &value, interface);
                return Expr::error(span);
            }
            let (from, to) = (self.type_name(value.ty), self.type_name(ty));
            let castable = self
                .program
                .types
                .components(ty)
                .is_some_and(|want| self.program.types.components(value.ty) >= Some(want));
            let hint = if castable { " implicitly" } else { "" };
            return self.error(format!("cannot{hint} convert `{from}` to `{to}`"), span);
        };
        if cost >= cost::TRUNCATE {
            let (from, to) = (self.type_name(value.ty), self.type_name(ty));
            self.warning(format!("`{from}` is cut down to `{to}` implicitly"), span);
        }
        if self.number_of(value.ty).is_some() && self.numeric(ty).is_some() {
            return self.convert_number(value, ty);
        }
        if self.resource_converts(value.ty, ty) || self.same_by_default(value.ty, ty) {
            return value.convert(ty);
        }
        if let Some(interface) = dispatch::dynamic_interface(self, ty)
            && interfaces::conforms(self, value.ty, interface)
        {
            return dispatch::erase(self, value, interface, ty);
        }
        let value = match self.structs.upcast(value, ty) {
            Ok(base) => return base,
            Err(value) => value,
        };
        if self.seen_through(value.ty).is_some() {
            return self.coerce(self.see_through(value), ty);
        }
        if let Some(instance) = self.conversion_instance(value.ty, ty, span) {
            let name = shaderlens_syntax::ast::Ident { name: "operator".into(), span };
            let result = self.invoke(instance, Some(value), Vec::new(), &name, span);
            return self.coerce(result, ty);
        }
        constructors::construct_implicitly(self, value, ty)
    }

    /// A literal without a suffix, fixed at its default type.
    pub(crate) fn settled(&mut self, value: Expr) -> Expr {
        let ty = value.ty;
        if value.untyped { self.convert_number(value, ty) } else { value }
    }

    /// Converts among scalars, enums, vectors and matrices, folding literals.
    pub(crate) fn convert_number(&mut self, value: Expr, ty: TypeId) -> Expr {
        if self.rules().literals_keep_digits
            && value.ty == TypeId::F32
            && self.program.types.scalar_of(ty) == Some(Scalar::F64)
            && let Some(exact) = all_digits(&value)
        {
            let double = self.program.types.scalar(Scalar::F64);
            let written = value.written.filter(|it| matches!(**it, Written::Number(_)));
            return Expr { written, ..Expr::literal(exact, double, value.span) }.convert(ty);
        }
        let (types, span) = (&mut self.program.types, value.span);
        let (Some(from), Some(to)) = (types.scalar_of(value.ty), types.scalar_of(ty)) else {
            return Expr::error(span);
        };
        match value.kind {
            ExprKind::Literal(literal) => {
                let from = if value.untyped { fold::widest(from) } else { from };
                let is_single = matches!(types[ty], Type::Scalar(_) | Type::Enum(..));
                let scalar = if is_single { ty } else { types.scalar(to) };
                let is_inexact =
                    matches!(literal, Literal::Float(it) if f64::from(it as f32) != it);
                if value.untyped && to == Scalar::F64 && is_inexact && !self.in_prelude() {
                    let message = "this literal keeps all its digits in DXC's HLSL 2021, as here, \
                        but is a `float` in HLSL 202x and Clang; end it with `L` or `f`";
                    self.warning(message, span);
                }
                match fold::convert(literal, from, to) {
                    Some(literal) => {
                        let is_whole = !from.is_float()
                            && matches!(value.written.as_deref(), Some(Written::Number(_)));
                        let keeps_spelling = value.ty == scalar
                            || value.untyped
                                && to != Scalar::Bool
                                && (from.is_float() == to.is_float() || is_whole);
                        let written = match value.written {
                            Some(_) if !keeps_spelling => {
                                Some(Written::Folded(value.convert(scalar)).into())
                            }
                            written => written,
                        };
                        Expr { written, ..Expr::literal(literal, scalar, span) }.convert(ty)
                    }
                    None => Expr { untyped: false, ..value }.convert(ty),
                }
            }
            ExprKind::Conditional(condition, accept, reject) if value.untyped => {
                let [accept, reject] =
                    [accept, reject].map(|arm| Box::new(self.convert_number(*arm, ty)));
                Expr::new(ExprKind::Conditional(condition, accept, reject), ty, span)
            }
            _ => Expr { untyped: false, ..value }.convert(ty),
        }
    }

    /// `(T)value`
    pub fn cast(&mut self, value: Expr, ty: TypeId, span: Span) -> Expr {
        if value.ty == TypeId::ERROR || ty == TypeId::ERROR {
            return Expr::error(span);
        }
        if ty == TypeId::VOID {
            return self.after(value, zero(ty, span));
        }
        let value = if self.seen_through(ty).is_none() { self.see_through(value) } else { value };
        let shape = |cx: &Self, ty| {
            cx.numeric(ty).map(|(_, shape)| shape).or(cx
                .program
                .types
                .scalar_of(ty)
                .map(|_| Shape::Scalar))
        };
        let is_direct = match (shape(self, value.ty), shape(self, ty)) {
            (Some(Shape::Matrix(outer, inner)), Some(Shape::Matrix(to_outer, to_inner)))
                if outer * inner > 1 =>
            {
                to_outer <= outer && to_inner <= inner
            }
            (Some(Shape::Vector(have)), Some(Shape::Vector(want))) => have == 1 || want <= have,
            (Some(from), Some(to)) => {
                from.components() == 1
                    || to.components() == 1
                    || from.components() == to.components()
            }
            _ => false,
        };
        if is_direct {
            return Expr { span, ..self.convert_number(value, ty) };
        }
        if self.numeric(ty).is_none() && value.ty == ty || value.ty == self.list_type {
            return self.coerce(value, ty);
        }
        self.dialect().cast(self, value, ty, span)
    }

    pub(crate) fn report_bad_cast(&mut self, from: TypeId, to: TypeId, span: Span) -> Expr {
        self.error(
            format!("cannot convert `{}` to `{}`", self.type_name(from), self.type_name(to)),
            span,
        )
    }

    /// The type that both take in arithmetic, heeding literals without a suffix.
    pub fn common_type(&mut self, left: &Expr, right: &Expr) -> Option<TypeId> {
        if left.ty == right.ty || self.same_by_default(left.ty, right.ty) {
            return Some(left.ty);
        }
        let (scalar, shape) =
            (self.common_scalar(left, right)?, self.common_shape(left.ty, right.ty)?);
        Some(self.shaped(scalar, shape))
    }

    pub(super) fn common_scalar(&self, left: &Expr, right: &Expr) -> Option<Scalar> {
        let (a, b) = (self.number_of(left.ty)?.0, self.number_of(right.ty)?.0);
        if a == b { Some(a) } else { self.dialect().common_scalar(self, (left, a), (right, b)) }
    }

    pub(super) fn common_shape(&self, left: TypeId, right: TypeId) -> Option<Shape> {
        let (a, b) = (self.number_of(left)?.1, self.number_of(right)?.1);
        match (a, b) {
            _ if a == b => Some(a),
            (Shape::Scalar, other) | (other, Shape::Scalar) => Some(other),
            _ => self.dialect().common_shape(a, b),
        }
    }
}

/// A float that is made of literals alone, worked out in 64 bits.
fn all_digits(value: &Expr) -> Option<Literal> {
    match (value.written.as_deref(), &value.kind) {
        (Some(Written::Number(text)), ExprKind::Literal(Literal::Float(_))) => {
            text.trim_end_matches(['f', 'F']).parse().ok().map(Literal::Float)
        }
        (Some(Written::Folded(operation)), _) => match &operation.kind {
            ExprKind::Unary(op, operand) => fold::unary(*op, all_digits(operand)?, Scalar::F64),
            ExprKind::Binary(op, left, right) => {
                fold::binary(*op, all_digits(left)?, all_digits(right)?, Scalar::F64)
            }
            _ => all_digits(&Expr { written: None, ..value.clone() }),
        },
        (_, &ExprKind::Literal(literal)) => Some(literal),
        _ => None,
    }
}

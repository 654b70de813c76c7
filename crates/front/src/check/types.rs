//! Types as they are written: built-in names, arrays, and the shapes of numbers.

use super::generics::Arg;
use super::limits::TYPE_SCALARS;
use super::meaning::{Meaning, Role};
use super::{Checker, GenericArg};
use crate::slang::dispatch;
use shaderlens_model::{Scalar, Span, limits};
use shaderlens_syntax::ast;
use shaderlens_tree::{Expr, Length, Literal, Type, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    Vector(u8),
    Matrix(u8, u8),
}

impl Shape {
    pub fn components(self) -> u8 {
        match self {
            Self::Scalar => 1,
            Self::Vector(length) => length,
            Self::Matrix(outer, inner) => outer * inner,
        }
    }
}

impl Checker {
    pub fn resolve_type(&mut self, ty: &ast::TypeExpr) -> TypeId {
        let meaning = self.type_or_interface(ty);
        self.as_type(meaning, ty.span)
    }

    pub(crate) fn as_type(&mut self, meaning: Meaning, span: Span) -> TypeId {
        match meaning {
            Meaning::Type(ty) => ty,
            Meaning::Interface(interface) => dispatch::dynamic_type(self, interface, span),
            other if other.is_error() => TypeId::ERROR,
            other => {
                let found = self.describe(&other);
                self.error(format!("expected a type, found {found}"), span).ty
            }
        }
    }

    /// Gives a type, an interface, or a pack of types.
    pub(crate) fn type_or_interface(&mut self, ty: &ast::TypeExpr) -> Meaning {
        match self.meaning_as(ty, Role::Type) {
            meaning @ (Meaning::Interface(_) | Meaning::Pack(_)) => meaning,
            Meaning::Generic(generic) if self.has_defaults(generic) => {
                self.instantiate(generic, Vec::new(), ty.span)
            }
            meaning => Meaning::Type(self.as_type(meaning, ty.span)),
        }
    }

    /// The scalar and shape of a scalar, vector or matrix.
    pub(crate) fn numeric(&self, ty: TypeId) -> Option<(Scalar, Shape)> {
        match self.program.types[ty] {
            Type::Scalar(scalar) => Some((scalar, Shape::Scalar)),
            Type::Vector(scalar, length) => Some((scalar, Shape::Vector(length))),
            Type::Matrix { scalar, outer, inner } => Some((scalar, Shape::Matrix(outer, inner))),
            _ => None,
        }
    }

    pub(crate) fn shaped(&mut self, scalar: Scalar, shape: Shape) -> TypeId {
        match shape {
            Shape::Scalar => self.program.types.scalar(scalar),
            Shape::Vector(length) => self.program.types.vector(scalar, length),
            Shape::Matrix(outer, inner) => self.program.types.matrix(scalar, outer, inner),
        }
    }

    /// The type itself, if a variable can have it.
    pub(crate) fn storable(&mut self, ty: TypeId, span: Span) -> TypeId {
        if ty == self.list_type {
            return self.error("an initialiser list needs a type to build", span).ty;
        }
        if ty == TypeId::VOID || self.program.types[ty] == Type::String {
            let name = self.type_name(ty);
            return self.error(format!("a value of type `{name}` cannot be stored"), span).ty;
        }
        ty
    }

    pub(crate) fn array_length(&mut self, size: &Expr) -> Option<u32> {
        let length = self.required_int(size)?;
        let least = i64::from(!self.rules().allows_empty_arrays);
        let length = u32::try_from(length).ok().filter(|_| length >= least);
        if length.is_none() {
            self.error("the length of an array must be positive and fit in 32 bits", size.span);
        }
        length
    }

    pub(crate) fn array_of(&mut self, element: TypeId, length: Length, span: Span) -> TypeId {
        if self.storable(element, span) == TypeId::ERROR {
            return TypeId::ERROR;
        }
        let array = self.program.types.array(element, length);
        let measure = self.measure(array).unwrap_or_default();
        if measure.scalars > TYPE_SCALARS {
            self.error(format!("a type cannot hold more than {TYPE_SCALARS} scalars"), span).ty
        } else if measure.depth > limits::NESTING {
            self.error(format!("types are nested more than {} deep", limits::NESTING), span).ty
        } else {
            array
        }
    }

    pub(super) fn built_in_type(
        &mut self,
        name: &str,
        args: Option<&[Arg]>,
        span: Span,
    ) -> Option<TypeId> {
        if name == "void" && args.is_none() {
            return Some(TypeId::VOID);
        }
        if let Some(ty) = self.dialect().data_type(self, name, args, span) {
            return Some(ty);
        }
        let args = match args {
            Some(args) => match self.plain_args(args, span) {
                None if args.iter().any(|arg| matches!(arg, Arg::Interface(_))) => {
                    return Some(TypeId::ERROR);
                }
                plain => Some(plain?),
            },
            None => None,
        };
        self.dialect().type_named(self, name, args.as_deref(), span)
    }

    /// Arguments in the form that dialects and built-ins take.
    pub(super) fn plain_args(&mut self, args: &[Arg], span: Span) -> Option<Vec<GenericArg>> {
        let plain = |arg: &Arg| match *arg {
            Arg::Type(ty) => Some(GenericArg::Type(ty)),
            Arg::Value(value, TypeId::BOOL) => Some(GenericArg::Value(Literal::Bool(value != 0))),
            Arg::Value(value, _) => Some(GenericArg::Value(Literal::Int(value))),
            Arg::Interface(interface) => Some(dispatch::dynamic_type(self, interface, span))
                .filter(|ty| *ty != TypeId::ERROR)
                .map(GenericArg::Type),
            Arg::Pack(_) => None,
        };
        args.iter().map(plain).collect()
    }
}

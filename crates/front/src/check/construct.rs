//! `T(args)` for every kind of type.

use super::Checker;
use super::body::{any_error, sequence, zero};
use super::generics::count;
use super::types::Shape;
use crate::builtins::{Defining, NOWHERE};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Expr, ExprKind, Literal, Type, TypeId};

impl Checker {
    /// `T(args)`.
    pub fn construct(&mut self, ty: TypeId, args: Vec<Expr>, span: Span) -> Expr {
        if ty == TypeId::ERROR || any_error(&args) {
            return Expr::error(span);
        }
        self.dialect().construct(self, ty, args, span)
    }

    pub(crate) fn report_no_constructor(&mut self, ty: TypeId, hint: &str, span: Span) -> Expr {
        self.error(format!("`{}` has no such constructor{hint}", self.type_name(ty)), span)
    }

    /// An array or struct from exactly its elements or members.
    pub(crate) fn construct_by_parts(
        &mut self,
        mut ty: TypeId,
        args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let list = Expr::new(ExprKind::Construct(args), self.list_type, span);
        ty = self.sized_by(ty, &list);
        let ExprKind::Construct(args) = list.kind else { return Expr::error(span) };
        let wanted = self.part_count(ty);
        if ty == TypeId::ERROR {
            return Expr::error(span);
        }
        if args.len() != wanted {
            let (name, wanted) = (self.type_name(ty), count(wanted, "value"));
            return self.error(format!("`{name}` is made of {wanted}, not {}", args.len()), span);
        }
        let convert = |(index, arg)| {
            let part = self.part_type(ty, index);
            self.coerce(arg, part)
        };
        let parts = args.into_iter().enumerate().map(convert).collect();
        assemble(parts, ty, span)
    }

    /// How many members, elements, columns or components a type has.
    pub(crate) fn part_count(&self, ty: TypeId) -> usize {
        match self.program.types[ty] {
            Type::Vector(_, length) | Type::Matrix { outer: length, .. } => length.into(),
            Type::Array(_, length) => self.default_length(length).unwrap_or(0) as usize,
            _ => self.program.types.members(ty).len(),
        }
    }

    pub(super) fn part_type(&mut self, ty: TypeId, index: usize) -> TypeId {
        let member = self.program.types.members(ty).get(index).map(|member| member.ty);
        member.or_else(|| self.program.types.element(ty)).unwrap_or(TypeId::ERROR)
    }

    pub(crate) fn part(&mut self, whole: Expr, index: usize) -> Expr {
        let (ty, span) = (self.part_type(whole.ty, index), whole.span);
        match self.program.types[whole.ty] {
            _ if whole.kind == ExprKind::Zero => zero(ty, span),
            Type::Struct(_) => whole.member(index as u32, ty),
            Type::Vector(..) => whole.swizzle(vec![index as u8], ty),
            _ => whole.index(Expr::int(index as i32, span), ty),
        }
    }

    pub(crate) fn construct_number(
        &mut self,
        scalar: Scalar,
        shape: Shape,
        args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let ty = self.shaped(scalar, shape);
        let (wanted, given) = (usize::from(shape.components()), args.len());
        let mut shapes = Vec::with_capacity(given);
        for arg in &args {
            match self.numeric(arg.ty).or_else(|| {
                self.program.types.scalar_of(arg.ty).map(|scalar| (scalar, Shape::Scalar))
            }) {
                Some((_, shape)) => shapes.push(shape),
                None if self.rules().flattens_arguments && self.part_count(arg.ty) > 0 => {
                    return self.initialise(
                        ty,
                        Expr::new(ExprKind::Construct(args), self.list_type, span),
                    );
                }
                None => return self.report_bad_cast(arg.ty, ty, arg.span),
            }
        }
        let mut args = args;
        match (&shapes[..], shape) {
            ([Shape::Scalar], Shape::Matrix(..)) | ([Shape::Matrix(..)], Shape::Matrix(..)) => {
                return self.glsl_matrix(scalar, shape, args.remove(0), span);
            }
            ([Shape::Scalar], _) | ([_], Shape::Scalar) => {
                let value = self.convert_number(args.remove(0), ty);
                return Expr { span, ..value };
            }
            _ => {}
        }
        let total: usize = shapes.iter().map(|shape| usize::from(shape.components())).sum();
        let last = shapes.last().map_or(0, |shape| usize::from(shape.components()));

        if total != wanted
            && !(self.rules().drops_last_components && total > wanted && total - last < wanted)
        {
            let (name, wanted) = (self.type_name(ty), count(wanted, "component"));
            return self
                .error(format!("`{name}` has {wanted}, but the arguments have {total}"), span);
        }
        let (mut before, mut parts) = (Vec::new(), Vec::with_capacity(given));
        for (index, (arg, own)) in args.into_iter().zip(shapes).enumerate() {
            let keep =
                if index + 1 == given { last - (total - wanted) } else { own.components().into() };
            let own_type = self.shaped(scalar, own);
            if keep == usize::from(own.components()) {
                parts.push(self.convert_number(arg, own_type));
            } else if let Shape::Matrix(_, inner) = own {
                parts =
                    parts.into_iter().map(|part| self.body.temporary(part, &mut before)).collect();
                let whole = self.reusable(arg.convert(own_type), &mut before);
                for at in 0..keep {
                    let column = self.part(whole.clone(), at / usize::from(inner));
                    parts.push(self.part(column, at % usize::from(inner)));
                }
            } else {
                let cut = self.program.types.scalar_or_vector(scalar, keep as u8);
                parts.push(arg.convert(cut));
            }
        }
        match &parts[..] {
            [only] if only.ty == ty => Expr { span, ..parts.remove(0) },
            _ => sequence(before, assemble(parts, ty, span)),
        }
    }

    /// A matrix with a scalar on its diagonal, or another matrix set into the identity.
    fn glsl_matrix(&mut self, scalar: Scalar, shape: Shape, value: Expr, span: Span) -> Expr {
        let ty = self.shaped(scalar, shape);
        let (Shape::Matrix(outer, inner), Some((_, from))) = (shape, self.numeric(value.ty)) else {
            return Expr::error(span);
        };
        if matches!(from, Shape::Matrix(have_outer, have_inner) if have_outer >= outer && have_inner >= inner)
        {
            return Expr { span, ..value.convert(ty) };
        }
        let (from_type, element) = (self.shaped(scalar, from), self.program.types.scalar(scalar));
        let value = self.convert_number(value, from_type);
        let defining = Defining::function(&self.type_name(ty), vec![value], span);
        let value = defining.operand(0);
        let cells = (0..outer).flat_map(|column| (0..inner).map(move |row| (column, row)));
        let cell = |(column, row): (u8, u8)| match from {
            Shape::Scalar if column == row => value.clone(),
            Shape::Matrix(have_outer, have_inner) if column < have_outer && row < have_inner => {
                let column = self.part(value.clone(), column.into());
                self.part(column, row.into())
            }
            _ => Expr::literal(Literal::Float(u8::from(column == row).into()), element, NOWHERE),
        };
        let parts = cells.map(cell).collect();
        defining.giving(assemble(parts, ty, NOWHERE))
    }
}

pub(crate) fn assemble(parts: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    match () {
        _ if any_error(&parts) => Expr::error(span),
        _ if parts.is_empty() => zero(ty, span),
        _ => Expr::new(ExprKind::Construct(parts), ty, span),
    }
}

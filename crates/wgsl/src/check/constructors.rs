//! Making values: `vec3f(…)`, `vec3(…)`, `array(…)`, a struct's name, and `bitcast`.

use super::{Checker, Operand, Phase};
use crate::report::counted;
use crate::types::{Element, Kind, Ty};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Constant, Expr, ExprKind, Length, Op};

/// Arguments of `array(…)`, which is Chrome's limit.
const ELEMENTS: usize = 32767;

impl Checker<'_, '_> {
    pub(super) fn construct(&mut self, ty: Ty, arguments: Vec<Operand>, span: Span) -> Operand {
        if ty == Ty::ERROR || !self.is_constructible(ty, "a value", span) {
            return Operand::error(span);
        }
        match self.types[ty].kind {
            _ if arguments.is_empty() => Operand::constant(ty, Constant::Zero, span),
            Kind::Array(_, Length::Fixed(count)) => {
                self.aggregate(ty, count as usize, arguments, span)
            }
            Kind::Struct(_) => self.aggregate(ty, self.types[ty].members.len(), arguments, span),
            _ => self.numeric(ty, &self.types.name(ty), arguments, span),
        }
    }

    /// A vector (with one column) or a matrix whose scalar follows from the arguments.
    pub(super) fn infer_numeric(
        &mut self,
        name: &str,
        (columns, rows): (u8, u8),
        arguments: Vec<Operand>,
        span: Span,
    ) -> Operand {
        let least = if columns > 1 { Element::AbstractFloat } else { Element::AbstractInt };
        let mut elements = arguments.iter().map(|argument| self.types[argument.ty].element);
        let first = elements.next().unwrap_or(Some(least));
        let element = elements.fold(first, |common, next| common?.common(next?));
        let element = if columns > 1 { element.and_then(|it| it.common(least)) } else { element };
        match element {
            Some(element) if columns == 1 && arguments.is_empty() => {
                Operand::constant(self.types.flat(element, rows), Constant::Zero, span)
            }
            Some(element) => {
                let kind = if columns > 1 {
                    Kind::Matrix(element, columns, rows)
                } else {
                    Kind::Vector(element, rows)
                };
                let ty = self.types.intern(kind);
                self.numeric(ty, name, arguments, span)
            }
            None if columns > 1 => {
                self.no_constructor(name, &arguments, "they must all be floats of one type", span)
            }
            None => {
                self.no_constructor(name, &arguments, "they must all have one type of scalar", span)
            }
        }
    }

    pub(super) fn infer_array(&mut self, arguments: Vec<Operand>, span: Span) -> Operand {
        let Some(first) = arguments.first() else {
            return self.fail("an array needs at least one element, or a type", span);
        };
        let mut element = first.ty;
        for argument in &arguments {
            let Some(common) = self.types.common(element, argument.ty) else {
                let (before, found) = (self.types.name(element), self.types.name(argument.ty));
                let message =
                    format!("an array's elements have one type, but `{found}` follows `{before}`");
                let error = shaderlens_model::Diagnostic::error(message, argument.span());
                self.report.add(error.with_note("the array is here", span));
                return Operand::error(span);
            };
            element = common;
        }
        let ty = self.array_of(element, Length::Fixed(arguments.len() as u32), first.span(), span);
        self.construct(ty.unwrap_or(Ty::ERROR), arguments, span)
    }

    fn aggregate(&mut self, ty: Ty, count: usize, arguments: Vec<Operand>, span: Span) -> Operand {
        let name = self.types.name(ty);
        if arguments.len() != count {
            let (wanted, found) = (counted(count, "value"), arguments.len());
            return self.fail(format!("`{name}` is made from {wanted}, not {found}"), span);
        }
        if count > ELEMENTS {
            return self.fail(format!("this array is past the limit of {ELEMENTS} elements"), span);
        }
        let mut parts = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            let part = self.types.part(ty, index);
            parts.push(self.convert(
                argument,
                part,
                &|| format!("for part {} of `{name}`", index + 1),
                None,
            ));
        }
        if parts.iter().any(Operand::is_error) {
            return Operand::error(span);
        }
        let phase = parts.iter().map(|part| part.phase).max().unwrap_or(Phase::Const);
        let value: Option<Constant> =
            parts.iter().map(|part| part.value.clone()).collect::<Option<_>>().map(Constant::Parts);
        if let (Phase::Const, Some(value)) = (phase, &value) {
            let kind = ExprKind::Construct(vec![Expr::error(span); parts.len()]);
            return self.made_by(Operand::constant(ty, value.clone(), span), kind, parts);
        }
        let parts = parts.into_iter().map(|part| self.spell_for(phase, part)).collect();
        let expr = Expr::new(ExprKind::Construct(parts), self.types[ty].tree, span);
        Operand { phase, value, ..Operand::runtime(ty, expr) }
    }

    fn numeric(&mut self, ty: Ty, name: &str, mut arguments: Vec<Operand>, span: Span) -> Operand {
        let Some(element) = self.types[ty].element else { return Operand::error(span) };
        if matches!(&arguments[..], [only] if self.types.with_element(only.ty, element) == ty) {
            return self.cast(arguments.remove(0), ty, span);
        }
        let kinds: Vec<_> = arguments.iter().map(|argument| self.types[argument.ty].kind).collect();
        let all = |test: &dyn Fn(Kind) -> bool| kinds.iter().all(|&kind| test(kind));
        let are_scalars = all(&|kind| matches!(kind, Kind::Scalar(_)));
        let wanted = self.types[ty].holds.scalars;
        let found: u64 =
            arguments.iter().map(|argument| self.types[argument.ty].holds.scalars).sum();
        let spreads = matches!(self.types[ty].kind, Kind::Vector(..)) && found == 1;
        let converts =
            |it: &Operand| self.types[it.ty].element.is_some_and(|it| it.converts_to(element));
        let fault = match self.types[ty].kind {
            Kind::Scalar(_) => "it takes one scalar".into(),
            Kind::Vector(..)
                if !all(&|kind| matches!(kind, Kind::Scalar(_) | Kind::Vector(..))) =>
            {
                "it takes scalars and vectors".into()
            }
            Kind::Matrix(_, _, rows)
                if !are_scalars
                    && !all(&|kind| matches!(kind, Kind::Vector(_, it) if it == rows)) =>
            {
                format!("it takes scalars alone, or columns of {rows}")
            }
            _ if found != wanted && !spreads => format!("it has {wanted} components, not {found}"),
            _ if !arguments.iter().all(converts) => {
                format!("each component must be `{}`", element.name())
            }
            _ => String::new(),
        };
        if !fault.is_empty() {
            return self.no_constructor(name, &arguments, &fault, span);
        }
        let convert = |argument: Operand| {
            let ty = self.types.with_element(argument.ty, element);
            self.coerce(argument, ty)
        };
        let parts = arguments.into_iter().map(convert).collect();
        self.compute(ty, parts, span, &|mut parts| match spreads {
            true => ExprKind::Convert(parts.remove(0).into()),
            false => ExprKind::Construct(parts),
        })
    }

    fn no_constructor(
        &mut self,
        name: &str,
        arguments: &[Operand],
        why: &str,
        span: Span,
    ) -> Operand {
        let found = self.list_types(arguments);
        self.fail(format!("`{name}` cannot be made from `({found})`: {why}"), span)
    }

    pub(super) fn list_types(&self, operands: &[Operand]) -> String {
        let names: Vec<_> = operands.iter().take(20).map(|it| self.types.name(it.ty)).collect();
        names.join(", ")
    }

    pub(super) fn bitcast(&mut self, ty: Ty, operand: Operand, span: Span) -> Operand {
        let element = |this: &Self, ty: Ty| this.types[ty].flat().map(|(element, _)| element);
        let is_unsigned = element(self, operand.ty) == Some(Element::AbstractInt)
            && element(self, ty) == Some(Element::Of(Scalar::U32))
            && self.integers(&operand).is_some_and(|all| all.iter().all(|&it| it >= 0));
        let from = match is_unsigned {
            true => self.types.with_element(operand.ty, Element::Of(Scalar::U32)),
            false => self.types.concrete(operand.ty),
        };
        let are_numbers =
            [from, ty].iter().all(|&it| element(self, it).is_some_and(|it| it != Element::BOOL));
        if !are_numbers || self.types[from].size != self.types[ty].size {
            let (from, to) = (self.types.name(from), self.types.name(ty));
            let rule = "both must be numbers or vectors of them, of one size";
            return self.fail(format!("`bitcast` cannot turn `{from}` into `{to}`: {rule}"), span);
        }
        let operand = self.coerce(operand, from);
        self.compute(ty, vec![operand], span, &|parts| ExprKind::Op(Op::Bitcast, parts))
    }
}

//! Assignment, and which places can be written.

use super::Checker;
use super::body::sequence;
use crate::slang::{interfaces, properties};
use shaderlens_model::Span;
use shaderlens_model::reflection::Access;
use shaderlens_syntax::ast::{BinaryOp, UnaryOp};
use shaderlens_tree::{Block, Expr, ExprKind, Storage, Type, TypeId};

/// What surrounds a change to a property or subscript, which is made on a copy.
#[derive(Default)]
pub(crate) struct WriteBack {
    pub before: Block,
    pub after: Block,
}

impl Checker {
    pub(crate) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        op_span: Span,
        mut target: Expr,
        value: Expr,
        span: Span,
    ) -> Expr {
        if target.ty == TypeId::ERROR || value.ty == TypeId::ERROR {
            return Expr::error(span);
        }
        let mut operands = vec![target, value];
        if self.may_be_overloaded(&operands) {
            let name = format!("operator{}=", op.map_or("", BinaryOp::symbol));
            operands = match self.overloaded(&name, operands, op_span, span) {
                Ok(result) => return result,
                Err(operands) => operands,
            };
        }
        let value = operands.remove(1);
        target = operands.remove(0);
        if let Some(refusal) = interfaces::refuse_existential_change(self, &target, &value) {
            return refusal;
        }
        let is_disturbed = op.is_some() && self.body.may_change(&value, &target);
        self.store(target, op.is_some(), false, span, |cx, current| match op {
            Some(op) => {
                // The right side may change the place, and is evaluated before the place is read.
                let (mut before, value) = (Vec::new(), cx.compound_operand(op, current.ty, value));
                let value =
                    if is_disturbed { cx.body.temporary(value, &mut before) } else { value };
                sequence(before, cx.binary(op, current, value, op_span))
            }
            None => value,
        })
    }

    fn compound_operand(&mut self, op: BinaryOp, target: TypeId, value: Expr) -> Expr {
        let converts = self.rules().compound_converts_first
            && !matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let Some(((scalar, _), (own, shape))) =
            self.numeric(target).zip(self.numeric(value.ty)).filter(|_| converts)
        else {
            return value;
        };
        if own.is_float() && scalar.is_integer() {
            let symbol = op.symbol();
            self.warning(
                format!("Slang makes this an integer before `{symbol}=` uses it"),
                value.span,
            );
        }
        let ty = self.shaped(scalar, shape);
        self.convert_number(value, ty)
    }

    pub(super) fn increment(&mut self, op: UnaryOp, target: Expr, span: Span) -> Expr {
        let Some((scalar, _)) =
            self.numeric(target.ty).filter(|(scalar, _)| *scalar != shaderlens_model::Scalar::Bool)
        else {
            return self.error(
                format!("`{}` cannot be applied to `{}`", op.symbol(), self.type_name(target.ty)),
                span,
            );
        };
        let gives_old = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
        let adds = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        let op =
            if adds { shaderlens_tree::BinaryOp::Add } else { shaderlens_tree::BinaryOp::Subtract };
        let ty = self.program.types.scalar(scalar);
        let one = self.convert_number(Expr::int(1, span), ty);
        self.store(target, true, gives_old, span, |_, current| {
            let ty = current.ty;
            Expr::binary(op, current, one, ty)
        })
    }

    /// Stores what `compute` makes of the value that the place holds.
    fn store(
        &mut self,
        mut place: Expr,
        reads: bool,
        gives_old: bool,
        span: Span,
        compute: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let mut back = WriteBack::default();
        let bit_field = self.as_bit_field(&place);
        properties::open_place(self, &mut place, &mut back, reads);
        if !self.writable(&place) {
            return Expr::error(span);
        }
        let ty = place.ty;
        if !self.rules().resources_are_values && self.program.types.is_resource(ty)
            || matches!(self.program.types[ty], Type::Array(_, shaderlens_tree::Length::Runtime))
        {
            return self
                .error(format!("a `{}` cannot be assigned", self.type_name(ty)), place.span);
        }
        let value = compute(self, Expr::new(ExprKind::Current, ty, place.span));
        let value = self.coerce(value, ty);
        if value.ty == TypeId::ERROR {
            return value;
        }
        let value = match bit_field {
            Some((bits, _)) => self.narrowed(bits, value),
            None => value,
        };
        let assign = ExprKind::Assign { place: place.into(), value: value.into(), gives_old };
        self.close_write_back(back, Expr::new(assign, ty, span))
    }

    /// Whether the place can be written. Reports why not.
    pub fn writable(&mut self, place: &Expr) -> bool {
        if place.ty == TypeId::ERROR {
            return false;
        }
        if let Some(reason) = self.unwritable(place) {
            self.error(reason, place.span);
            return false;
        }
        self.body.this_written |=
            self.body.this.is_some_and(|this| place.root().kind == ExprKind::Local(this));
        self.dialect().written(self, place);
        true
    }

    pub(super) fn unwritable(&self, place: &Expr) -> Option<String> {
        fn repeats<T: PartialEq>(picks: &[T]) -> bool {
            picks.iter().enumerate().any(|(at, pick)| picks[..at].contains(pick))
        }
        let twice = || Some("a swizzle that names a component twice cannot be written".to_string());
        let fixed =
            |name: &str, reason: &str| Some(format!("`{name}` cannot be changed: {reason}"));
        match &place.kind {
            ExprKind::Swizzle(_, picks) if repeats(picks) => twice(),
            ExprKind::MatrixSwizzle(_, picks) if repeats(picks) => twice(),
            ExprKind::Member(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Swizzle(base, _)
            | ExprKind::MatrixSwizzle(base, _) => self.unwritable(base),
            ExprKind::Sequence(_, last) => self.unwritable(last),
            ExprKind::Local(local) => {
                fixed(&self.body.locals[local.index()].name, self.body.facts[local.index()].fixed?)
            }
            ExprKind::Global(id) => match self.program[*id].storage {
                Storage::Private | Storage::Workgroup | Storage::Output => None,
                Storage::Constant | Storage::Override { .. } => {
                    fixed(&self.program[*id].name, "it is constant")
                }
                Storage::Input => fixed(&self.program[*id].name, "it is an input"),
                Storage::Uniform if !self.rules().has_statics => {
                    fixed(&self.program[*id].name, "it is a uniform")
                }
                Storage::Uniform => {
                    fixed(&self.program[*id].name, "a global that is not `static` is a uniform")
                }
            },
            ExprKind::Contents(resource)
            | ExprKind::At { buffer: resource, .. }
            | ExprKind::Texel { texture: resource, .. } => {
                let access = match self.program.types[resource.ty] {
                    Type::Buffer(buffer) => Some(buffer.access),
                    Type::Texture(texture) => texture.storage,
                    _ => None,
                };
                let read_only = access.is_none_or(|access| access == Access::Read);
                read_only.then(|| format!("`{}` is read-only", self.type_name(resource.ty)))
            }
            ExprKind::Error => None,
            _ => Some("this is a value, and cannot be assigned to".into()),
        }
    }

    /// The same value, no longer a place.
    pub(crate) fn rvalue(&self, value: Expr) -> Expr {
        let (ty, span) = (value.ty, value.span);
        if self.numeric(ty).is_none()
            || matches!(value.kind, ExprKind::Literal(_) | ExprKind::Convert(_))
        {
            return value;
        }
        Expr::new(ExprKind::Convert(value.into()), ty, span)
    }

    /// Evaluates something for its effects before another value.
    pub(crate) fn after(&mut self, first: Expr, value: Expr) -> Expr {
        let before = first.has_effects().then(|| self.effect(first));
        sequence(before.into_iter().collect(), value)
    }
}

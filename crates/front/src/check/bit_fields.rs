//! Bit fields. Neighbours share one unsigned member, their unit, from its lowest bit up. A read is
//! shifts and a mask, and a write is made on a copy that is put back afterwards.

use super::Checker;
use super::assign::WriteBack;
use super::body::zero;
use super::construct::assemble;
use super::scope::{Entity, Want};
use crate::slang::properties;
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Member, Type, TypeId};

#[derive(Clone, Copy)]
pub(crate) struct BitField {
    /// The index of its unit among the members.
    pub unit: u32,
    pub unit_type: TypeId,
    ty: TypeId,
    offset: u32,
    width: u32,
}

/// Puts the bit fields of a struct into units, as they are declared.
pub(super) struct Packer {
    owner: TypeId,
    open: Option<OpenUnit>,
}

/// The unit that the next bit field may still go into.
#[derive(Clone, Copy)]
struct OpenUnit {
    index: u32,
    scalar: Scalar,
    used: u32,
}

/// Is given a part's type, and its index unless it is a bit field.
type NextPart<'a> = dyn FnMut(&mut Checker, TypeId, Option<usize>) -> Option<Expr> + 'a;

impl Packer {
    /// For a run of neighbours in this struct.
    pub fn new(owner: TypeId) -> Self {
        Self { owner, open: None }
    }

    /// `member` is the field as if it had no width.
    pub fn add(
        &mut self,
        cx: &mut Checker,
        member: Member,
        field: &ast::Variable,
        written: &ast::Expr,
    ) {
        let (owner, size) = (self.owner, self.size(cx, &member, field, written));
        let open = self.open.take();
        let is_named = !member.name.is_empty();
        let (scalar, width) = match size {
            Some((_, 0)) => return,
            Some(size) => size,
            None => {
                return cx.define(&field.name, Entity::Type(TypeId::ERROR));
            }
        };
        let unit_type = cx.program.types.scalar(scalar);
        let unit = open.filter(|it| it.used + width <= 8 * scalar.size()).unwrap_or_else(|| {
            let index = cx.add_member(owner, Member::new("bits", unit_type, member.span), None);
            cx.structs.update(owner, |info| {
                info.units.insert(index, Vec::new());
                info.holds_bit_fields = true;
            });
            OpenUnit { index, scalar, used: 0 }
        });
        if is_named && let Type::Struct(id) = cx.program.types[owner] {
            let bits =
                BitField { unit: unit.index, unit_type, ty: member.ty, offset: unit.used, width };
            cx.program.types[id].members[unit.index as usize].name += &format!("_{}", member.name);
            cx.structs.update(owner, |info| info.units.entry(unit.index).or_default().push(bits));
            cx.define(&field.name, Entity::BitField { owner, bits });
        }
        self.open = Some(OpenUnit { used: unit.used + width, ..unit });
    }

    /// The scalar of its unit, and its width. Reports why it has none.
    fn size(
        &self,
        cx: &mut Checker,
        member: &Member,
        field: &ast::Variable,
        written: &ast::Expr,
    ) -> Option<(Scalar, u32)> {
        let width = cx.constant_u32(written)?;
        let scalar = match cx.program.types[member.ty] {
            Type::Scalar(scalar) | Type::Enum(_, scalar) if scalar.is_integer() => scalar,
            Type::Error => return None,
            _ => {
                cx.error("a bit field must be an integer or an enum", member.span);
                return None;
            }
        };
        let unsigned = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64];
        let unit = unsigned.into_iter().find(|it| it.size() == scalar.size())?;
        let fault = match () {
            () if width > 8 * unit.size() => "this bit field is wider than its type",
            () if width == 0 && !member.name.is_empty() => "a bit field with a name needs a bit",
            () if field.init.is_some() => "a bit field cannot have an initialiser",
            () if self.open.is_some_and(|open| open.scalar != unit) => {
                "neighbouring bit fields whose types differ in size are not supported: compilers \
                 pack them differently"
            }
            () => return Some((unit, width)),
        };
        cx.error(fault, member.span.to(written.span));
        None
    }
}

impl Checker {
    /// In `uint a : WIDTH;`, the name is a semantic, for DXC too.
    pub(super) fn warn_of_named_width(&mut self, member: &Member) {
        let Some(name) = &member.io.semantic else { return };
        let is_integer =
            matches!(self.program.types[member.ty], Type::Scalar(it) if it.is_integer());
        if is_integer && let Some((Entity::Value(_), false)) = self.find(name, Want::Anything) {
            let message = format!("`{name}` is a semantic here; for a bit field, write `({name})`");
            self.warning(message, member.span);
        }
    }

    pub(super) fn read_bit_field(&mut self, bits: BitField, unit: Expr) -> Expr {
        let Some(scalar) = self.program.types.scalar_of(bits.ty) else { return unit };
        let value = if scalar.is_unsigned_integer() {
            let low = with(BinaryOp::ShiftRight, unit, bits.offset.into());
            with(BinaryOp::And, low, bits.mask())
        } else {
            let (signed, spare) =
                (self.program.types.scalar(scalar), 8 * scalar.size() - bits.width);
            let top = with(BinaryOp::ShiftLeft, unit, (spare - bits.offset).into());
            with(BinaryOp::ShiftRight, top.convert(signed), spare.into())
        };
        value.convert(bits.ty)
    }

    /// The field and its unit, if `value` reads one. Nothing else can reach a unit.
    pub(super) fn as_bit_field(&mut self, value: &Expr) -> Option<(BitField, Expr)> {
        let mut unit = value;
        while let ExprKind::Convert(inner) | ExprKind::Binary(_, inner, _) = &unit.kind {
            unit = inner;
        }
        let ExprKind::Member(base, index) = &unit.kind else { return None };
        let sharing = self.structs.fields_in_unit(base.ty, *index as usize)?.to_vec();
        let bits = sharing.into_iter().find(|&bits| {
            let read = self.read_bit_field(bits, unit.clone());
            read.ty == value.ty && read.kind == value.kind
        })?;
        Some((bits, unit.clone()))
    }

    /// What the field holds once `value` is stored in it.
    pub(super) fn narrowed(&mut self, bits: BitField, value: Expr) -> Expr {
        self.read_bit_field(BitField { offset: 0, ..bits }, value.convert(bits.unit_type))
    }

    /// If the place is a bit field, makes it a copy of that.
    pub(crate) fn open_bit_field(&mut self, place: &mut Expr, back: &mut WriteBack) {
        let Some((bits, mut unit)) = self.as_bit_field(place) else { return };
        properties::open_place(self, &mut unit, back, true);
        if !self.writable(&unit) {
            *place = Expr::error(place.span);
            return;
        }
        let unit = self.body.alias(unit, &mut back.before);
        let old = Expr { span: place.span, ..self.read_bit_field(bits, unit.clone()) };
        *place = self.body.variable(old, &mut back.before);
        let others = with(BinaryOp::And, unit.clone(), !(bits.mask() << bits.offset));
        let new = Expr::binary(BinaryOp::Or, others, bits.placed(place.clone()), bits.unit_type);
        back.after.insert(0, self.effect(Expr::assign(unit, new, place.span)));
    }

    /// A value of `ty` from what `next` gives for each part that a list names.
    pub(crate) fn assemble_parts(&mut self, ty: TypeId, span: Span, next: &mut NextPart) -> Expr {
        let parts = (0..self.part_count(ty)).map_while(|index| {
            let part = self.part_type(ty, index);
            let Some(fields) = self.structs.fields_in_unit(ty, index).map(<[_]>::to_vec) else {
                return next(self, part, Some(index));
            };
            let mut unit = zero(part, span);
            for bits in fields {
                let value = next(self, bits.ty, None)?;
                unit = match unit.kind {
                    _ if value.ty == TypeId::ERROR => return Some(value),
                    ExprKind::Zero => bits.placed(value),
                    _ => Expr::binary(BinaryOp::Or, unit, bits.placed(value), part),
                };
            }
            Some(unit)
        });
        assemble(parts.collect(), ty, span)
    }

    pub(crate) fn refuse_flattening(&mut self, ty: TypeId, span: Span) -> Expr {
        let name = self.type_name(ty);
        let message = format!(
            "`{name}` has bit fields, which compilers convert differently; copy its members one by one"
        );
        self.error(message, span)
    }
}

impl BitField {
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// A unit that holds `value` in this field, and nothing else.
    fn placed(self, value: Expr) -> Expr {
        let cut = with(BinaryOp::And, value.convert(self.unit_type), self.mask());
        with(BinaryOp::ShiftLeft, cut, self.offset.into())
    }
}

fn with(op: BinaryOp, left: Expr, number: u64) -> Expr {
    if number == 0 && op != BinaryOp::And {
        return left;
    }
    let (ty, span) = (left.ty, left.span);
    Expr::binary(op, left, Expr::literal(Literal::Int(number as i64), ty, span), ty)
}

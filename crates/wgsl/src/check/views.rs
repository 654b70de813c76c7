//! `bufferView` and `bufferArrayView`, which give a type to part of an untyped buffer.

use super::{Checker, Memory, Operand, Phase};
use crate::syntax::ast::Name;
use crate::types::{Kind, Ty};
use shaderlens_model::Span;
use shaderlens_tree::{BinaryOp, Expr, Length, Op, TypeId};

impl Checker<'_, '_> {
    pub(super) fn buffer_size(
        &mut self,
        name: Name,
        pointer: &Operand,
    ) -> Option<(Length, Memory)> {
        let test = |this: &Self, ty: Ty, _| matches!(this.types[ty].kind, Kind::Buffer(_));
        let (store, memory) = self.pointee(name, pointer, "a `buffer`", &test)?;
        if let Kind::Buffer(bytes) = self.types[store].kind { Some((bytes, memory)) } else { None }
    }

    pub(super) fn view(
        &mut self,
        name: Name,
        ty: Ty,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let is_array = name.text == "bufferArrayView";
        self.arity(name, &arguments, if is_array { 3 } else { 2 }, span)?;
        let pointer = arguments.remove(0);
        let (bytes, memory) = self.buffer_size(name, &pointer)?;
        let (described, shown) = (&self.types[ty], self.types.name(ty));
        let holds = described.holds;
        if !described.is_plain() || holds.bool || holds.atomic || holds.override_length {
            let rule = "it must be plain data with no `bool` and no atomic";
            self.error(format!("a buffer cannot be viewed as `{shown}`: {rule}"), span);
            return None;
        }
        if is_array && !holds.runtime_length {
            self.error(format!("`{shown}` has a fixed size, so view it with `bufferView`"), span);
            return None;
        }
        let counts: Vec<_> =
            arguments.into_iter().map(|it| self.byte_count(it)).collect::<Option<_>>()?;
        if let Some(fault) = self.view_fault(ty, bytes, &counts) {
            let known = counts.iter().filter(|count| count.value.is_some());
            self.refuse(known.map(|it| it.phase).max().unwrap_or(Phase::Const), &fault, span);
        }
        let mask = Expr::uint(!(self.types[ty].align as u32 - 1), span);
        let mut parts = vec![pointer.expr];
        parts.extend(counts.into_iter().map(|count| self.spell(count).convert(TypeId::U32)));
        let offset = parts.remove(1);
        parts.insert(1, Expr::binary(BinaryOp::And, offset, mask, TypeId::U32));
        let ty = self.types.intern(Kind::Pointer(memory.space, ty, memory.access));
        Some(Operand { memory: Some(memory), ..self.operation(Op::View, parts, ty, span) })
    }

    fn byte_count(&mut self, count: Operand) -> Option<Operand> {
        let count = self.concretize(count);
        match count.ty {
            Ty::I32 | Ty::U32 => return Some(count),
            Ty::ERROR => {}
            ty => {
                let message =
                    format!("a count of bytes must be an integer, not `{}`", self.types.name(ty));
                self.error(message, count.span());
            }
        }
        None
    }

    /// `counts` has the offset, and the size if there is one.
    fn view_fault(&self, ty: Ty, bytes: Length, counts: &[Operand]) -> Option<String> {
        let (offset, size) =
            (self.integer(&counts[0]), counts.get(1).and_then(|it| self.integer(it)));
        let described = &self.types[ty];
        let (start, stride) =
            match described.members.last().filter(|_| described.holds.runtime_length) {
                Some(last) => (last.offset, self.types[last.ty].size),
                None => (0, described.size),
            };
        let [start, stride, align] = [start, stride, described.align].map(i128::from);
        let end = offset.unwrap_or(0) + size.unwrap_or(start + stride);
        Some(match (offset, size, bytes) {
            (Some(..0), ..) | (_, Some(..0), _) => "a count of bytes must not be negative".into(),
            (Some(offset), ..) if offset % align != 0 => {
                format!(
                    "the offset must be a multiple of {align}, the alignment of the view's type"
                )
            }
            (_, Some(size), _) if size < start + stride || (size - start) % stride != 0 => {
                format!("the size must be {start} bytes and then one or more elements of {stride}")
            }
            (.., Length::Fixed(bytes)) if end > bytes.into() => {
                format!("this view ends at byte {end}, past the buffer's {bytes}")
            }
            _ => return None,
        })
    }
}

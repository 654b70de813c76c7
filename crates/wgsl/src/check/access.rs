//! Indices, members, swizzles and pointers.

use super::expressions::pair;
use super::{Checker, Operand, Phase};
use crate::syntax::ast::{self, Name};
use crate::types::{Kind, Space};
use shaderlens_model::{Diagnostic, Span, suggest};
use shaderlens_tree::{self as tree, Constant, Expr, ExprKind, Length};

impl<'a> Checker<'_, 'a> {
    /// What `.` and `[]` select from, which they reach through a pointer too.
    fn base(&mut self, written: &ast::Expr<'a>) -> Operand {
        let base = self.expression(written);
        match self.types[base.ty].kind {
            Kind::Pointer(_, store, _) => Operand { ty: store, is_reference: true, ..base },
            Kind::Void => self.load(base),
            _ => base,
        }
    }

    pub(super) fn index(
        &mut self,
        base: &ast::Expr<'a>,
        index: &ast::Expr<'a>,
        span: Span,
    ) -> Operand {
        let (mut base, index) = (self.base(base), self.value(index));
        let index = self.concretize(index);
        if index.phase != Phase::Const {
            base = self.concretize(base);
        }
        if base.is_error() || index.is_error() {
            return Operand::error(span);
        }
        let Some((ty, length)) = self.types.indexed(base.ty) else {
            let message = format!("a `{}` cannot be indexed", self.types.name(base.ty));
            return self.fail(message, span);
        };
        if !self.types[index.ty].is_integer() {
            let message =
                format!("an index must be an integer, not `{}`", self.types.name(index.ty));
            return self.fail(message, index.span());
        }
        let end = if let Length::Fixed(length) = length { length.into() } else { i128::MAX };
        let mut at = self.integer(&index);
        if let Some(outside) = at.take_if(|at| !(0..end).contains(at)) {
            let message =
                format!("index {outside} is out of bounds for `{}`", self.types.name(base.ty));
            self.refuse(index.phase, &message, index.span());
        }
        let phase = base.phase.max(index.phase);
        let value =
            base.value.as_ref().zip(at).map(|(whole, at)| self.part(whole, ty, at as usize));
        if phase == Phase::Const {
            let element = Operand::constant(ty, value.unwrap_or(Constant::Zero), span);
            let kind = pair(vec![Expr::error(span); 2], ExprKind::Index);
            return self.made_by(element, kind, vec![base, index]);
        }
        let (memory, is_reference, tree) = (base.memory, base.is_reference, self.types[ty].tree);
        let parts = vec![self.spell_for(phase, base), self.spell_for(phase, index)];
        let trees = &self.types.program.types;
        // Each of an array of buffers is a handle.
        let handle = match trees[parts[0].ty] {
            tree::Type::Array(one, _) if matches!(trees[one], tree::Type::Buffer(_)) => Some(one),
            _ => None,
        };
        let mut expr = Expr::new(pair(parts, ExprKind::Index), handle.unwrap_or(tree), span);
        if handle.is_some() {
            expr = expr.contents(tree);
        }
        Operand { phase, value, memory, is_reference, ..Operand::runtime(ty, expr) }
    }

    pub(super) fn member(&mut self, base: &ast::Expr<'a>, name: Name<'a>, span: Span) -> Operand {
        let base = self.base(base);
        self.observe(super::Event::Member(base.ty, name));
        let members = self.types.program.types.members(self.types[base.ty].tree);
        let index = match self.types[base.ty].kind {
            Kind::Error => return Operand::error(span),
            Kind::Vector(..) => return self.swizzle(base, name, span),
            Kind::Result(..) => members.iter().position(|it| it.name == name.text),
            _ => self.member_indices.get(&(base.ty, name.text)).map(|&index| index as usize),
        };
        let Some(index) = index else {
            let known = members.iter().filter(|_| self.report.has_room());
            let advice = suggest(name.text, known.map(|member| member.name.as_str()));
            let whole = self.types.name(base.ty);
            return self
                .fail(format!("`{whole}` has no member `{}`{advice}", name.text), name.span);
        };
        let ty = self.types.part(base.ty, index);
        let value = base.value.as_ref().map(|whole| self.part(whole, ty, index));
        let Operand { phase, memory, is_reference, .. } = base;
        if let (Phase::Const, Some(value)) = (phase, &value) {
            let kind = ExprKind::Member(Expr::error(span).into(), index as u32);
            return self.made_by(Operand::constant(ty, value.clone(), span), kind, vec![base]);
        }
        let expr = Expr { span, ..base.expr.member(index as u32, self.types[ty].tree) };
        Operand { phase, value, memory, is_reference, ..Operand::runtime(ty, expr) }
    }

    fn swizzle(&mut self, mut base: Operand, name: Name, span: Span) -> Operand {
        let Some((element, length)) = self.types[base.ty].flat() else {
            return Operand::error(span);
        };
        let in_set = |set: &str| name.text.chars().map(|it| Some(set.find(it)? as u8)).collect();
        let picks: Option<Vec<u8>> = in_set("xyzw");
        let picks = picks.or_else(|| in_set("rgba"));
        let fault = match &picks {
            None => "components are `x`, `y`, `z` and `w`, or else `r`, `g`, `b` and `a`".into(),
            Some(picks) if picks.len() > 4 => "a swizzle has at most 4 components".into(),
            Some(picks) if picks.iter().any(|&pick| pick >= length) => {
                format!("it has {length} components")
            }
            Some(_) => String::new(),
        };
        let Some(mut picks) = picks.filter(|_| fault.is_empty()) else {
            let whole = self.types.name(base.ty);
            return self
                .fail(format!("`{whole}` has no member `{}`: {fault}", name.text), name.span);
        };
        let ty = self.types.flat(element, picks.len() as u8);
        let Some(memory) = base.memory else {
            let build =
                |mut parts: Vec<Expr>| ExprKind::Swizzle(parts.remove(0).into(), picks.clone());
            return self.compute(ty, vec![base], span, &build);
        };
        if let ExprKind::Swizzle(inner, earlier) = base.expr.kind {
            picks.iter_mut().for_each(|pick| *pick = earlier[usize::from(*pick)]);
            base.expr = *inner;
        }
        Operand::reference(
            ty,
            Expr { span, ..base.expr.swizzle(picks, self.types[ty].tree) },
            memory,
        )
    }

    pub(super) fn address_of(&mut self, written: &ast::Expr<'a>, span: Span) -> Operand {
        let operand = self.expression(written);
        let whole = operand.expr.base().map(|base| self.types.program.types[base.ty]);
        let fault = match operand.memory.filter(|_| operand.is_reference) {
            _ if operand.is_error() => return Operand::error(span),
            None => "only a variable, or a part of one, has an address",
            Some(memory) if memory.space == Space::Handle => {
                "a texture or a sampler has no address"
            }
            Some(_) if matches!(whole, Some(tree::Type::Vector(..))) => {
                "a component of a vector has no address"
            }
            Some(memory) => {
                let ty = self.types.intern(Kind::Pointer(memory.space, operand.ty, memory.access));
                let expr = Expr { span, ..operand.expr };
                return Operand { memory: Some(memory), ..Operand::runtime(ty, expr) };
            }
        };
        let mut error = Diagnostic::error(fault, span);
        if let Some((name, what, place)) =
            self.declaration_under(written).filter(|_| !operand.is_reference)
        {
            error = error.with_note(format!("`{name}` is {what}"), place);
        }
        self.report.add(error);
        Operand::error(span)
    }

    pub(super) fn dereference(&mut self, written: &ast::Expr<'a>, span: Span) -> Operand {
        let pointer = self.expression(written);
        match (self.types[pointer.ty].kind, pointer.memory) {
            (Kind::Pointer(_, store, _), Some(memory)) => {
                Operand::reference(store, Expr { span, ..pointer.expr }, memory)
            }
            (Kind::Error, _) => Operand::error(span),
            _ => self
                .fail(format!("`*` needs a pointer, not `{}`", self.types.name(pointer.ty)), span),
        }
    }
}

//! Tuples, and the packs of variadic generics.

use crate::check::Checker;
use crate::check::assign::WriteBack;
use crate::check::body::{sequence, zero};
use crate::check::construct::assemble;
use crate::check::generics::{Arg, GenericId};
use crate::check::meaning::Meaning;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, BinaryOp, PrefixKeyword};
use shaderlens_tree::{Expr, Member, TypeId};

/// One round of an `expand`.
#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    index: usize,
    /// Known once an `each` has been seen.
    length: Option<usize>,
}

impl Checker {
    pub(crate) fn is_tuple(&self, ty: TypeId) -> bool {
        self.is_prelude_type(ty, "Tuple")
    }

    /// Gives an instance of `Tuple` its members, which the language cannot declare.
    pub(crate) fn add_pack_members(&mut self, ty: TypeId, generic: GenericId, args: &[Arg]) {
        if self.is_tuple(ty) {
            let span = self.generics[generic.0].name.span;
            for (index, element) in Arg::flatten(args).iter().enumerate() {
                let element = self.storable(element.ty().unwrap_or(TypeId::VOID), span);
                self.add_member(ty, Member::new(format!("_{index}"), element, span), None);
            }
            self.complete_struct(ty, span);
        }
    }

    pub(super) fn make_tuple(&mut self, values: Vec<Expr>, span: Span) -> Expr {
        let ty = self.prelude_type(
            "Tuple",
            values.iter().map(|value| Arg::Type(value.ty)).collect(),
            span,
        );
        assemble(values, ty, span)
    }

    /// The elements of a tuple, which `before` evaluates once.
    pub(super) fn elements(
        &mut self,
        tuple: Expr,
        before: &mut shaderlens_tree::Block,
    ) -> Vec<Expr> {
        let tuple = self.reusable(tuple, before);
        (0..self.part_count(tuple.ty)).map(|index| self.part(tuple.clone(), index)).collect()
    }

    /// Reads `_1` and `_2_0`.
    pub(crate) fn tuple_swizzle(&self, ty: TypeId, name: &str) -> Option<Vec<usize>> {
        let indices = name.strip_prefix('_').filter(|_| self.is_tuple(ty))?.split('_');
        indices
            .map(|index| index.parse().ok().filter(|index| *index < self.part_count(ty)))
            .collect()
    }

    pub(crate) fn pick_from_tuple(&mut self, tuple: Expr, indices: &[usize], span: Span) -> Expr {
        if let [only] = indices {
            return self.part(tuple, *only);
        }
        let mut before = Vec::new();
        let elements = self.elements(tuple, &mut before);
        let picked =
            self.make_tuple(indices.iter().map(|index| elements[*index].clone()).collect(), span);
        sequence(before, picked)
    }

    /// A temporary tuple whose elements are then stored to these places.
    pub(super) fn scatter_tuple(
        &mut self,
        places: Vec<Expr>,
        ty: TypeId,
        span: Span,
        back: &mut WriteBack,
    ) -> Expr {
        let whole = self.variable(zero(ty, span), &mut back.before);
        for (index, place) in places.into_iter().enumerate() {
            let value = self.part(whole.clone(), index);
            let store = self.assignment(None, span, place, value, span);
            back.after.push(self.effect(store));
        }
        whole
    }

    /// Tuples are ordered by their first elements that differ.
    pub(crate) fn compare_tuples(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Option<Expr> {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        if !matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) {
            return None;
        }
        if !self.spend(self.part_count(left.ty), span) {
            return Some(Expr::error(span));
        }
        let mut before = Vec::new();
        let left = self.temporary(left, &mut before);
        let (left, right) = (self.elements(left, &mut before), self.elements(right, &mut before));
        let mut result = Expr::bool(matches!(op, Equal | LessEqual | GreaterEqual), span);
        for (a, b) in left.into_iter().zip(right).rev() {
            let same = self.binary(Equal, a.clone(), b.clone(), span);
            let same = if same.ty == TypeId::BOOL || same.ty == TypeId::ERROR {
                same
            } else {
                Expr::op(shaderlens_tree::Op::All, vec![same], TypeId::BOOL, span)
            };
            let decided = if matches!(op, Equal | NotEqual) {
                Expr::bool(op == NotEqual, span)
            } else {
                self.binary(op, a, b, span)
            };
            result = self.conditional(same, result, decided, span);
        }
        Some(sequence(before, result))
    }

    pub(crate) fn prefix_keyword(
        &mut self,
        keyword: PrefixKeyword,
        operand: &ast::Expr,
        span: Span,
    ) -> Meaning {
        match keyword {
            PrefixKeyword::Expand => self.expand(operand, span),
            PrefixKeyword::Each => self.each(operand, span),
            PrefixKeyword::Try => self.try_call(operand),
            PrefixKeyword::NoDiff | PrefixKeyword::New => self.meaning(operand),
        }
    }

    fn expand(&mut self, pattern: &ast::Expr, span: Span) -> Meaning {
        let (outer, mut items) = (self.slang.expansion, Vec::new());
        self.budget.replays += 1;
        let result = loop {
            self.slang.expansion = Some(Expansion { index: items.len(), length: None });
            let item = self.meaning(pattern);
            match self.slang.expansion.and_then(|expansion| expansion.length) {
                Some(0) => break Meaning::Pack(items),
                Some(length) if items.len() + 1 < length => items.push(item),
                Some(_) => break Meaning::Pack(items.into_iter().chain([item]).collect()),
                None if item.is_error() => break item,
                None => {
                    break Meaning::Value(self.error("`expand` needs an `each` inside it", span));
                }
            }
        };
        self.budget.replays -= 1;
        self.slang.expansion = outer;
        result
    }

    /// The items of a pack, or the elements or element types of a tuple.
    pub(super) fn pack_items(&mut self, operand: &ast::Expr) -> Option<Vec<Meaning>> {
        match self.meaning(operand) {
            Meaning::Pack(items) => Some(items),
            Meaning::Type(ty) if self.is_tuple(ty) => Some(
                self.program
                    .types
                    .members(ty)
                    .iter()
                    .map(|member| Meaning::Type(member.ty))
                    .collect(),
            ),
            Meaning::Value(tuple) if self.is_tuple(tuple.ty) && !tuple.has_effects() => Some(
                (0..self.part_count(tuple.ty))
                    .map(|index| Meaning::Value(self.part(tuple.clone(), index)))
                    .collect(),
            ),
            other if other.is_error() => None,
            other => {
                self.error(
                    format!("expected a pack or a tuple variable, found {}", self.describe(&other)),
                    operand.span,
                );
                None
            }
        }
    }

    fn each(&mut self, operand: &ast::Expr, span: Span) -> Meaning {
        let Some(items) = self.pack_items(operand) else { return Meaning::error() };
        if !self.allow_width(items.len(), "items in this pack", operand.span) {
            return Meaning::error();
        }
        let Some(expansion) = &mut self.slang.expansion else {
            return Meaning::Value(self.error("`each` must be inside an `expand`", span));
        };
        if expansion.length.replace(items.len()).is_some_and(|length| length != items.len()) {
            return Meaning::Value(
                self.error("the packs in one `expand` must have one length", span),
            );
        }
        items.into_iter().nth(expansion.index).unwrap_or(Meaning::error())
    }
}

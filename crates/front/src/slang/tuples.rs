//! Tuples, and the packs of variadic generics.

use super::errors;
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

pub(crate) fn is_tuple(cx: &Checker, ty: TypeId) -> bool {
    super::is_prelude_type(cx, ty, "Tuple")
}

/// Gives an instance of `Tuple` its members, which the language cannot declare.
pub(crate) fn add_pack_members(cx: &mut Checker, ty: TypeId, generic: GenericId, args: &[Arg]) {
    if is_tuple(cx, ty) {
        let span = cx.generics[generic.0].name.span;
        for (index, element) in Arg::flatten(args).iter().enumerate() {
            let element = cx.storable(element.ty().unwrap_or(TypeId::VOID), span);
            cx.add_member(ty, Member::new(format!("_{index}"), element, span), None);
        }
        cx.complete_struct(ty, span);
    }
}

pub(super) fn make_tuple(cx: &mut Checker, values: Vec<Expr>, span: Span) -> Expr {
    let ty = super::prelude_type(
        cx,
        "Tuple",
        values.iter().map(|value| Arg::Type(value.ty)).collect(),
        span,
    );
    assemble(values, ty, span)
}

/// The elements of a tuple, which `before` evaluates once.
pub(super) fn take_apart(
    cx: &mut Checker,
    tuple: Expr,
    before: &mut shaderlens_tree::Block,
) -> Vec<Expr> {
    let tuple = cx.reusable(tuple, before);
    (0..cx.part_count(tuple.ty)).map(|index| cx.part(tuple.clone(), index)).collect()
}

/// Reads `_1` and `_2_0`.
pub(crate) fn tuple_swizzle(cx: &Checker, ty: TypeId, name: &str) -> Option<Vec<usize>> {
    let indices = name.strip_prefix('_').filter(|_| is_tuple(cx, ty))?.split('_');
    indices.map(|index| index.parse().ok().filter(|index| *index < cx.part_count(ty))).collect()
}

pub(crate) fn pick_from_tuple(
    cx: &mut Checker,
    tuple: Expr,
    indices: &[usize],
    span: Span,
) -> Expr {
    if let [only] = indices {
        return cx.part(tuple, *only);
    }
    let mut before = Vec::new();
    let elements = take_apart(cx, tuple, &mut before);
    let picked =
        make_tuple(cx, indices.iter().map(|index| elements[*index].clone()).collect(), span);
    sequence(before, picked)
}

/// A temporary tuple whose elements are then stored to these places.
pub(super) fn scatter_tuple(
    cx: &mut Checker,
    places: Vec<Expr>,
    ty: TypeId,
    span: Span,
    back: &mut WriteBack,
) -> Expr {
    let whole = cx.body.variable(zero(ty, span), &mut back.before);
    for (index, place) in places.into_iter().enumerate() {
        let value = cx.part(whole.clone(), index);
        let store = cx.assignment(None, span, place, value, span);
        back.after.push(cx.effect(store));
    }
    whole
}

/// Tuples are ordered by their first elements that differ.
pub(crate) fn compare_tuples(
    cx: &mut Checker,
    op: BinaryOp,
    left: Expr,
    right: Expr,
    span: Span,
) -> Option<Expr> {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    if !matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) {
        return None;
    }
    if !cx.spend(cx.part_count(left.ty), span) {
        return Some(Expr::error(span));
    }
    let mut before = Vec::new();
    let left = cx.body.temporary(left, &mut before);
    let (left, right) = (take_apart(cx, left, &mut before), take_apart(cx, right, &mut before));
    let mut result = Expr::bool(matches!(op, Equal | LessEqual | GreaterEqual), span);
    for (a, b) in left.into_iter().zip(right).rev() {
        let same = cx.binary(Equal, a.clone(), b.clone(), span);
        let same = if same.ty == TypeId::BOOL || same.ty == TypeId::ERROR {
            same
        } else {
            Expr::op(shaderlens_tree::Op::All, vec![same], TypeId::BOOL, span)
        };
        let decided = if matches!(op, Equal | NotEqual) {
            Expr::bool(op == NotEqual, span)
        } else {
            cx.binary(op, a, b, span)
        };
        result = cx.conditional(same, result, decided, span);
    }
    Some(sequence(before, result))
}

pub(crate) fn prefix_keyword(
    cx: &mut Checker,
    keyword: PrefixKeyword,
    operand: &ast::Expr,
    span: Span,
) -> Meaning {
    match keyword {
        PrefixKeyword::Expand => expand(cx, operand, span),
        PrefixKeyword::Each => pick_each(cx, operand, span),
        PrefixKeyword::Try => errors::try_call(cx, operand),
        PrefixKeyword::NoDiff | PrefixKeyword::New => cx.meaning(operand),
    }
}

fn expand(cx: &mut Checker, pattern: &ast::Expr, span: Span) -> Meaning {
    let (outer, mut items) = (cx.slang.expansion, Vec::new());
    cx.budget.replays += 1;
    let result = loop {
        cx.slang.expansion = Some(Expansion { index: items.len(), length: None });
        let item = cx.meaning(pattern);
        match cx.slang.expansion.and_then(|expansion| expansion.length) {
            Some(0) => break Meaning::Pack(items),
            Some(length) if items.len() + 1 < length => items.push(item),
            Some(_) => break Meaning::Pack(items.into_iter().chain([item]).collect()),
            None if item.is_error() => break item,
            None => {
                break Meaning::Value(cx.error("`expand` needs an `each` inside it", span));
            }
        }
    };
    cx.budget.replays -= 1;
    cx.slang.expansion = outer;
    result
}

/// The items of a pack, or the elements or element types of a tuple.
pub(super) fn pack_items(cx: &mut Checker, operand: &ast::Expr) -> Option<Vec<Meaning>> {
    match cx.meaning(operand) {
        Meaning::Pack(items) => Some(items),
        Meaning::Type(ty) if is_tuple(cx, ty) => Some(
            cx.program.types.members(ty).iter().map(|member| Meaning::Type(member.ty)).collect(),
        ),
        Meaning::Value(tuple) if is_tuple(cx, tuple.ty) && !tuple.has_effects() => Some(
            (0..cx.part_count(tuple.ty))
                .map(|index| Meaning::Value(cx.part(tuple.clone(), index)))
                .collect(),
        ),
        other if other.is_error() => None,
        other => {
            cx.error(
                format!("expected a pack or a tuple variable, found {}", cx.describe(&other)),
                operand.span,
            );
            None
        }
    }
}

fn pick_each(cx: &mut Checker, operand: &ast::Expr, span: Span) -> Meaning {
    let Some(items) = pack_items(cx, operand) else { return Meaning::error() };
    if !cx.allow_width(items.len(), "items in this pack", operand.span) {
        return Meaning::error();
    }
    let Some(expansion) = &mut cx.slang.expansion else {
        return Meaning::Value(cx.error("`each` must be inside an `expand`", span));
    };
    if expansion.length.replace(items.len()).is_some_and(|length| length != items.len()) {
        return Meaning::Value(cx.error("the packs in one `expand` must have one length", span));
    }
    items.into_iter().nth(expansion.index).unwrap_or(Meaning::error())
}

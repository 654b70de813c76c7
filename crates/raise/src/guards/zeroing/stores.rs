//! Shares out among a workgroup's invocations the stores that zero its memory.

use super::NOWHERE;
use crate::Builder;
use crate::flow::control::{branch, store};
use shaderlens_tree::{
    BinaryOp, Block, EntryPoint, Expr, ExprKind, GlobalId, Length, Program, Stmt, StmtKind, Type,
    TypeId,
};

/// Beyond this many stores, what is left is assigned whole.
const MOST_LEAVES: usize = 4096;

/// A number times some overrides.
#[derive(Clone, PartialEq)]
pub(super) struct Count(u32, Vec<GlobalId>);

impl Count {
    pub fn of_workgroup(entry: &EntryPoint) -> Self {
        let axes = entry.workgroup_size.iter().zip(entry.workgroup_overrides);
        Self::product(
            &axes
                .map(|(&size, id)| id.map_or(Length::Fixed(size), Length::Override))
                .collect::<Vec<_>>(),
        )
    }

    fn product(lengths: &[Length]) -> Self {
        let mut all = Self(1, Vec::new());
        for length in lengths {
            match *length {
                Length::Fixed(length) => all.0 = all.0.saturating_mul(length),
                Length::Override(id) => all.1.push(id),
                Length::Runtime => {}
            }
        }
        all
    }

    pub fn is(&self, number: u32) -> bool {
        self.0 == number && self.1.is_empty()
    }

    fn expr(&self, builder: &mut Builder) -> Expr {
        let overrides = self
            .1
            .iter()
            .map(|&id| Expr::new(ExprKind::Global(id), builder.program[id].ty, NOWHERE));
        let mut factors: Vec<_> = overrides.map(|it| it.convert(TypeId::U32)).collect();
        factors.extend((self.0 != 1).then(|| Expr::uint(self.0, NOWHERE)));
        let product =
            factors.into_iter().reduce(|all, next| builder.binary(BinaryOp::Multiply, all, next));
        product.unwrap_or(Expr::uint(1, NOWHERE))
    }
}

/// A place that is zeroed at once, with an `Operand` for each index, and the lengths of those arrays.
pub(super) struct Leaf(Expr, Vec<Length>);

pub(super) fn gather(program: &Program, place: Expr, leaves: &mut Vec<Leaf>) {
    fn descend(program: &Program, Leaf(place, mut lengths): Leaf, leaves: &mut Vec<Leaf>) {
        match program.types[place.ty] {
            _ if leaves.len() >= MOST_LEAVES => leaves.push(Leaf(place, lengths)),
            Type::Array(element, length) => {
                let index =
                    Expr::new(ExprKind::Operand(lengths.len() as u32), TypeId::U32, NOWHERE);
                lengths.push(length);
                descend(program, Leaf(place.index(index, element), lengths), leaves);
            }
            Type::Struct(id)
                if program.types[id]
                    .members
                    .iter()
                    .any(|it| program.types.components(it.ty).is_none()) =>
            {
                for (at, member) in (0..).zip(&program.types[id].members) {
                    descend(
                        program,
                        Leaf(place.clone().member(at, member.ty), lengths.clone()),
                        leaves,
                    );
                }
            }
            _ => leaves.push(Leaf(place, lengths)),
        }
    }
    descend(program, Leaf(place, Vec::new()), leaves);
}

/// `index` is the invocation's, in a workgroup of `size`.
pub(super) fn zero(builder: &mut Builder, leaves: Vec<Leaf>, index: &Expr, size: &Count) -> Block {
    let mut groups: Vec<(Count, Vec<Leaf>)> = Vec::new();
    for leaf in leaves {
        let count = Count::product(&leaf.1);
        match groups.iter_mut().find(|(other, _)| *other == count) {
            Some((_, group)) => group.push(leaf),
            None => groups.push((count, vec![leaf])),
        }
    }
    let mut out = Vec::new();
    for (count, group) in groups {
        let stores = |builder: &mut Builder, index: &Expr| -> Block {
            group.iter().map(|leaf| store_zero(builder, leaf, index)).collect()
        };
        let end = count.expr(builder);
        if count == *size {
            out.extend(stores(builder, index));
        } else if count.1.is_empty() && count.0 <= size.0 {
            let is_inside = match count.0 {
                1 => builder.binary(BinaryOp::Equal, index.clone(), Expr::uint(0, NOWHERE)),
                _ => builder.binary(BinaryOp::Less, index.clone(), end),
            };
            out.push(branch(is_inside, stores(builder, index), Vec::new()));
        } else {
            let mut whole = Vec::new();
            let counter = builder.declare(&mut whole, "i", TypeId::U32, Some(index.clone()));
            let (current, stride) =
                (Expr::new(ExprKind::Current, TypeId::U32, NOWHERE), size.expr(builder));
            let step = Some(Expr::assign(
                counter.clone(),
                builder.binary(BinaryOp::Add, current, stride),
                NOWHERE,
            ));
            let (body, condition) =
                (stores(builder, &counter), Some(builder.binary(BinaryOp::Less, counter, end)));
            whole.push(Stmt::new(
                StmtKind::Loop { condition, test_first: true, body, step },
                NOWHERE,
            ));
            out.push(Stmt::new(StmtKind::Block(whole), NOWHERE));
        }
    }
    out
}

/// `index` counts through all the arrays of the place, the innermost fastest.
fn store_zero(builder: &mut Builder, Leaf(place, lengths): &Leaf, index: &Expr) -> Stmt {
    let mut place = place.clone();
    place.rewrite(&mut |part| {
        let ExprKind::Operand(level) = part.kind else { return };
        let level = level as usize;
        *part = index.clone();
        let inner = Count::product(&lengths[level + 1..]);
        if !inner.is(1) {
            let inner = inner.expr(builder);
            *part = builder.binary(BinaryOp::Divide, part.take(), inner);
        }
        if level > 0 {
            let own = Count::product(&lengths[level..=level]).expr(builder);
            *part = builder.binary(BinaryOp::Remainder, part.take(), own);
        }
    });
    // A barrier follows, so even an atomic takes a plain store.
    if let Type::Atomic(scalar) = builder.program.types[place.ty] {
        place.ty = builder.program.types.scalar(scalar);
    }
    store(place.clone(), Expr::new(ExprKind::Zero, place.ty, NOWHERE))
}

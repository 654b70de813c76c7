//! What is known of each number where it is used, so that an idle guard can be left out.

mod facts;
mod interval;
mod walk;

pub(super) use interval::Range;
pub(super) use walk::{Site, rewrite_with_ranges};

use crate::flow::effects::{Analysis, Set, origin};
use naga::{BuiltIn, MathFunction};
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_tree::semantics::{Meaning, meaning};
use shaderlens_tree::{
    BinaryOp, Constants, Evaluator, Expr, ExprKind, Io, Literal, Op, Program, Storage, Type,
    TypeId, UnaryOp, fold,
};

/// The most nodes that are looked at for one answer, which keeps the work linear.
const EFFORT: u32 = 48;
/// Only this many of the latest facts count, for the same reason.
const RECENT_FACTS: usize = 32;

/// A range for each component.
type Components = [Range; 4];

/// Something that holds of an expression until what it reads is written.
struct Fact {
    subject: Expr,
    reads: Set,
    is_alive: bool,
    claim: Claim,
}

enum Claim {
    Within(Range),
    Each(Components),
    /// It is less than the length of this array.
    Below(Expr),
    LengthOf(Expr),
}

/// Of a local that never changes.
#[derive(Clone)]
struct Fixed {
    components: Components,
    /// What it is another name for, where that is short and never changes either.
    value: Option<Expr>,
}

pub(super) struct Ranges {
    pub analysis: Analysis,
    constants: Constants,
    /// The largest workgroup along each axis, and in all.
    workgroup: [f64; 4],
    locals: Vec<Option<Fixed>>,
    facts: Vec<Fact>,
    /// Of `ExprKind::Current`, which is known only while the step of a loop is tried.
    current: Range,
    /// What the expression that is being walked writes. Nothing is learnt about that.
    written: Set,
}

impl Ranges {
    /// Of all its components.
    pub fn of(&self, program: &Program, expr: &Expr) -> Range {
        self.component(program, expr, None, &mut { EFFORT })
    }

    /// Whether an index is provably inside an array that has its length at run time.
    pub fn is_inside(&self, program: &Program, array: &Expr, index: &Expr) -> bool {
        let range = self.of(program, index);
        let is_length = |expr| self.measured(expr).is_some_and(|it| self.is_same(it, array));
        // No buffer is bound without an element.
        if range.is_within(0.0, 0.0) && !is_view(array) {
            return true;
        }
        let is_below = |index: &Expr| {
            self.claims(index).any(|it| matches!(it, Claim::Below(it) if self.is_same(it, array)))
        };
        let index = self.resolved(index);
        let is_last = |expr: &'_ Expr| match &self.resolved(expr).kind {
            ExprKind::Binary(BinaryOp::Subtract, length, one) => {
                self.measured(length).is_some_and(|it| self.is_same(it, array))
                    && self.of(program, one).is_within(1.0, 1.0)
            }
            _ => false,
        };
        is_below(index)
            || range.least >= 0.0
                && match &index.kind {
                    ExprKind::Convert(inner) => is_below(inner),
                    _ if is_view(array) => false,
                    ExprKind::Binary(BinaryOp::Remainder, _, length) => is_length(length),
                    ExprKind::Op(Op::Math(MathFunction::Min), pair) => pair.iter().any(is_last),
                    _ => is_last(index),
                }
    }

    fn claims<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Claim> {
        let recent = self.facts.iter().rev().take(RECENT_FACTS);
        recent.filter(move |it| it.is_alive && self.is_same(&it.subject, expr)).map(|it| &it.claim)
    }

    fn resolved<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        match expr.kind {
            ExprKind::Local(local) => match self.locals.get(local.index()) {
                Some(Some(Fixed { value: Some(value), .. })) => value,
                _ => expr,
            },
            _ => expr,
        }
    }

    /// The array that this is the length of.
    fn measured<'a>(&'a self, expr: &'a Expr) -> Option<&'a Expr> {
        match &self.resolved(expr).kind {
            ExprKind::Op(Op::ArrayLength, array) => array.first(),
            ExprKind::Convert(inner) if is_word(expr) => self.measured(inner),
            _ => self
                .claims(expr)
                .find_map(|it| if let Claim::LengthOf(it) = it { Some(it) } else { None }),
        }
    }

    /// Whether they are one computation, wherever they were written. The first is short.
    fn is_same(&self, one: &Expr, other: &Expr) -> bool {
        self.matches(one, other, &mut { EFFORT })
    }

    fn matches(&self, one: &Expr, other: &Expr, effort: &mut u32) -> bool {
        use ExprKind::*;
        if one.ty != other.ty || *effort == 0 {
            return false;
        }
        *effort -= 1;
        let mut same = |one, other| self.matches(one, other, effort);
        match (&self.resolved(one).kind, &self.resolved(other).kind) {
            (one @ (Local(_) | Global(_) | Literal(_)), other) => one == other,
            (Member(a, i), Member(b, j)) => i == j && same(a, b),
            (Swizzle(a, i), Swizzle(b, j)) => i == j && same(a, b),
            (Contents(a), Contents(b)) | (Convert(a), Convert(b)) => same(a, b),
            (Index(a, i), Index(b, j)) => same(a, b) && same(i, j),
            (Binary(p, a, i), Binary(q, b, j)) => p == q && same(a, b) && same(i, j),
            _ => false,
        }
    }

    /// Of one component, or of all.
    fn component(
        &self,
        program: &Program,
        expr: &Expr,
        pick: Option<u8>,
        effort: &mut u32,
    ) -> Range {
        let Some(scalar) = program.types.scalar_of(expr.ty) else { return Range::ALL };
        let (pick, mut range) = (
            pick.filter(|_| matches!(program.types[expr.ty], Type::Vector(..))),
            Range::of(scalar),
        );
        if *effort == 0 {
            return range;
        }
        *effort -= 1;
        let count = program.types.components(expr.ty).unwrap_or(1).min(4) as usize;
        let computed = self.compute(program, expr, scalar, pick, effort);
        if scalar.is_float() || computed.fits(scalar) {
            range = computed;
        }
        for claim in self.claims(expr) {
            range = range.both(match (claim, pick) {
                (Claim::Within(known), _) => *known,
                (Claim::Each(known), Some(pick)) => known[usize::from(pick)],
                (Claim::Each(known), None) => {
                    known[..count].iter().fold(known[0], |all, it| all.either(*it))
                }
                _ => Range::ALL,
            });
        }
        // Code that cannot be reached keeps its guards.
        if range.least <= range.most { range } else { Range::of(scalar) }
    }

    fn compute(
        &self,
        program: &Program,
        expr: &Expr,
        scalar: Scalar,
        pick: Option<u8>,
        effort: &mut u32,
    ) -> Range {
        let types = &program.types;
        let count = types.components(expr.ty).unwrap_or(1) as usize;
        let chosen = |all: &[Range]| match pick {
            Some(pick) => all.get(usize::from(pick)).copied(),
            None => all.iter().take(count).copied().reduce(Range::either),
        };
        let number = |literal: &Literal| match *literal {
            Literal::Bool(value) => Range::new(u8::from(value).into(), u8::from(value).into()),
            Literal::Int(value) => {
                let value = fold::exact(
                    fold::wrap(value, if scalar.is_float() { Scalar::I64 } else { scalar }),
                    scalar,
                ) as f64;
                Range::new(value, value).held_as(scalar)
            }
            Literal::Float(value) => Range::new(value, value).held_as(scalar),
        };
        let mut inner = |operand: &Expr, pick| self.component(program, operand, pick, effort);
        let found = match &expr.kind {
            ExprKind::Literal(literal) => Some(number(literal)),
            ExprKind::Zero => Some(Range::new(0.0, 0.0)),
            ExprKind::Current => Some(self.current),
            ExprKind::Local(local) => {
                self.locals.get(local.index()).and_then(|it| chosen(&it.as_ref()?.components))
            }
            ExprKind::Global(id) if program[*id].storage == Storage::Input => {
                chosen(&self.input(builtin_of(&program[*id].io)))
            }
            ExprKind::Global(_) | ExprKind::Member(..)
                if matches!(expr.root().kind, ExprKind::Global(_)) =>
            {
                let numbers = Evaluator::new(program, &self.constants).numbers(expr);
                numbers.and_then(|it| chosen(&it.iter().map(number).collect::<Vec<_>>()))
            }
            ExprKind::Swizzle(base, picks) => {
                chosen(&picks.iter().map(|&pick| inner(base, Some(pick))).collect::<Vec<_>>())
            }
            ExprKind::Index(base, _) if types.scalar_of(base.ty).is_some() => {
                Some(inner(base, None))
            }
            ExprKind::Construct(parts) if parts.len() == count => match pick {
                Some(pick) => Some(inner(&parts[usize::from(pick)], None)),
                None => parts.iter().map(|part| inner(part, None)).reduce(Range::either),
            },
            ExprKind::Construct(parts) => {
                parts.iter().map(|part| inner(part, None)).reduce(Range::either)
            }
            // Nothing is promised of the integer that a NaN becomes.
            ExprKind::Convert(value) => (types.scalar_of(value.ty))
                .filter(|from| scalar != Scalar::Bool && (scalar.is_float() || !from.is_float()))
                .map(|_| inner(value, pick).held_as(scalar)),
            ExprKind::Unary(UnaryOp::Negate, value) => {
                Some(Range::new(0.0, 0.0).binary(BinaryOp::Subtract, inner(value, pick), scalar))
            }
            ExprKind::Binary(op, left, right) if !op.is_comparison() => {
                let right = inner(right, pick);
                Some(inner(left, pick).binary(*op, right, scalar))
            }
            ExprKind::Conditional(_, accept, reject) => {
                Some(inner(accept, pick).either(inner(reject, pick)))
            }
            ExprKind::Op(op, arguments) => match (op, &arguments[..]) {
                (Op::Select, [_, one, other]) | (Op::SelectReversed, [one, other, _]) => {
                    Some(inner(one, pick).either(inner(other, pick)))
                }
                (Op::Math(function), [first, ..]) => types.scalar_of(first.ty).map(|from| {
                    Range::math(*function, &mut |at| inner(&arguments[at], pick), from)
                }),
                (Op::NonUniform, [value]) => Some(inner(value, pick)),
                (Op::Input(builtin), _) => chosen(&self.input(Some(*builtin))),
                (Op::TextureSize, [_]) | (Op::TextureLevels | Op::TextureSamples, _)
                    if program.language == Language::Wgsl =>
                {
                    Some(Range::new(1.0, i32::MAX.into()))
                }
                (Op::ArrayLength, [array]) => {
                    Some(Range::new(if is_view(array) { 0.0 } else { 1.0 }, i32::MAX.into()))
                }
                _ => None,
            },
            _ => None,
        };
        found.unwrap_or(Range::ALL)
    }

    fn input(&self, builtin: Option<BuiltIn>) -> Components {
        let below = |size: f64| Range::new(0.0, size - 1.0);
        match builtin {
            Some(BuiltIn::LocalInvocationId) => self.workgroup.map(below),
            Some(BuiltIn::LocalInvocationIndex) => [below(self.workgroup[3]); 4],
            Some(BuiltIn::SubgroupInvocationId) => [below(128.0); 4],
            // No render target is nearly this wide.
            Some(BuiltIn::Position { .. }) => [below(1e7), below(1e7), Range::ALL, Range::ALL],
            Some(BuiltIn::SubgroupSize) => [Range::new(1.0, 128.0); 4],
            Some(BuiltIn::NumWorkGroups | BuiltIn::NumSubgroups) => {
                [Range::new(1.0, u32::MAX.into()); 4]
            }
            _ => [Range::ALL; 4],
        }
    }
}

/// The input of a compute shader that this is.
pub(super) fn builtin_of(io: &Io) -> Option<BuiltIn> {
    let named = || match meaning(io.semantic.as_ref()?, Stage::Compute, false) {
        Ok(Meaning::BuiltIn(builtin)) => Some(builtin),
        _ => None,
    };
    io.builtin.or_else(named).filter(|_| !io.linear)
}

fn is_view(array: &Expr) -> bool {
    !matches!(origin(array).kind, ExprKind::Contents(_))
        || matches!(array.root().kind, ExprKind::Op(..))
}

fn is_word(expr: &Expr) -> bool {
    [TypeId::I32, TypeId::U32].contains(&expr.ty)
}

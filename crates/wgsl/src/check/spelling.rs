//! Puts constants into the tree as they were written.
//!
//! An abstract expression has no type in the tree until it is used, so each constant remembers the
//! operation that made it. That is written out if it gives the very same value in the concrete
//! type, on any target. Otherwise the value is.

use super::{Checker, Operand, Phase};
use crate::syntax::ast::Name;
use crate::types::{Element, Kind, Ty};
use naga::MathFunction as M;
use rustc_hash::FxHashMap;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    self as tree, BinaryOp, Constant, Expr, ExprKind, GlobalId, Length, Literal, Op, UnaryOp,
    WrittenLengths,
};

/// The most operations inside one another, through names too, before the value takes their place.
const DEPTH: u32 = 64;

/// The functions that every target has, and defines wherever WGSL's result is finite.
#[rustfmt::skip]
const PORTABLE: &[M] = &[
    M::Abs, M::Min, M::Max, M::Floor, M::Ceil, M::Sqrt, M::InverseSqrt, M::Sin, M::Cos, M::Tan,
    M::Acos, M::Atan, M::Exp, M::Exp2, M::Log, M::Log2, M::Radians, M::Degrees, M::Dot, M::Cross,
    M::Length, M::Normalize,
];

pub(super) struct Recipe {
    /// With anything in the place of each operand.
    kind: ExprKind,
    operands: Vec<Operand>,
    /// Of the result, before any use converted it.
    ty: Ty,
    depth: u32,
}

/// The `const` declarations, each of which is a global once it is used.
#[derive(Default)]
pub(super) struct Named<'a> {
    /// With the initial value of each.
    declared: Vec<(Name<'a>, Operand)>,
    /// An abstract one has a value for each type that it is used as.
    pub converted: FxHashMap<(usize, Ty), Constant>,
    globals: FxHashMap<(usize, Ty), GlobalId>,
    /// The lengths of the arrays that the declaration being checked has named.
    pub lengths: Vec<(u32, Operand)>,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn named(&mut self, name: Name<'a>, mut value: Operand) -> Operand {
        if value.name.is_some() {
            let (kind, other) = (ExprKind::Convert(Expr::error(name.span).into()), value.clone());
            value = self.made_by(Operand { name: None, recipe: None, ..value }, kind, vec![other]);
        }
        self.constants.declared.push((name, value.clone()));
        Operand { name: Some(self.constants.declared.len() - 1), ..value }
    }

    /// Gives a constant the operation that made it from these others.
    pub(super) fn made_by(
        &self,
        value: Operand,
        kind: ExprKind,
        operands: Vec<Operand>,
    ) -> Operand {
        let depths = operands.iter().filter_map(|it| Some(it.recipe.as_ref()?.depth));
        let depth = 1 + depths.max().unwrap_or(0);
        let is_kept = match &kind {
            _ if depth > DEPTH || self.is_skipped => false,
            ExprKind::Op(op, _) => matches!(op, Op::Math(function) if PORTABLE.contains(function)),
            // A part is worth picking only from what has a name.
            _ if is_part(&kind) => {
                let whole = &operands[0];
                !matches!(self.types[whole.ty].kind, Kind::Result(..))
                    && (whole.name.is_some()
                        || whole.recipe.as_ref().is_some_and(|it| is_part(&it.kind)))
            }
            _ => true,
        };
        let ty = value.ty;
        Operand { recipe: is_kept.then(|| Recipe { kind, operands, ty, depth }.into()), ..value }
    }

    /// An operand as an expression of the tree. It must not be abstract.
    pub(super) fn spell(&mut self, operand: Operand) -> Expr {
        match operand.name {
            _ if operand.phase != Phase::Const => operand.expr,
            // Its value there may be none that the declaration has.
            _ if self.is_skipped => self.spell_value(&operand),
            Some(name) => self.spell_name(name, &operand),
            None => self.follow(&operand).unwrap_or_else(|| self.spell_value(&operand)),
        }
    }

    /// For a part of an expression of this phase. Targets can say little in that of an override.
    pub(super) fn spell_for(&mut self, phase: Phase, operand: Operand) -> Expr {
        let recipe = operand.recipe.filter(|_| phase != Phase::Override);
        self.spell(Operand { recipe, ..operand })
    }

    /// A length, a size or a label, if it is more than a number.
    pub(super) fn written(&mut self, operand: Operand) -> Option<Expr> {
        let is_number = operand.name.is_none()
            && operand.recipe.is_none()
            && !matches!(operand.expr.written.as_deref(), Some(tree::Written::Folded(_)));
        (operand.phase == Phase::Const && !is_number).then(|| self.spell(operand))
    }

    pub(super) fn written_lengths(&mut self, mut ty: Ty) -> WrittenLengths {
        let (mut given, mut lengths) = (std::mem::take(&mut self.constants.lengths), Vec::new());
        while let Kind::Array(element, length) = self.types[ty].kind {
            let at = given.iter().rposition(|(own, _)| Length::Fixed(*own) == length);
            lengths.push(at.and_then(|at| self.written(given.remove(at).1)));
            ty = element;
        }
        if lengths.iter().any(Option::is_some) { lengths } else { Vec::new() }
    }

    /// Converts one global for every use that can, and makes another only for the rest.
    fn spell_name(&mut self, name: usize, operand: &Operand) -> Expr {
        let declared = self.constants.declared[name].1.clone();
        let mut homes = Vec::new();
        if let Some((Element::AbstractInt, count)) = self.types[declared.ty].flat() {
            homes.extend(
                [Scalar::I32, Scalar::U32].map(|it| self.types.flat(Element::Of(it), count)),
            );
        }
        let is_float = self.types[operand.ty].element.is_some_and(|it| it.scalar().is_float());
        let made = homes.iter().find(|&&ty| self.constants.globals.contains_key(&(name, ty)));
        let home = made.or(homes.first().filter(|_| is_float));
        let home = home.and_then(|&ty| self.retyped(&declared, ty));
        let home =
            home.unwrap_or(Operand { ty: operand.ty, value: operand.value.clone(), ..declared });
        let (key, ty) = ((name, home.ty), self.types[home.ty].tree);
        if !self.constants.globals.contains_key(&key) {
            let Name { text, span } = self.constants.declared[name].0;
            let mut global = tree::Global::new(text, ty, tree::Storage::Constant, span);
            (global.init, global.qualifiers.constant) = (Some(self.spell(home)), true);
            self.constants.globals.insert(key, self.types.program.add_global(global));
        }
        let global = Expr::new(ExprKind::Global(self.constants.globals[&key]), ty, operand.span());
        global.convert(self.types[operand.ty].tree)
    }

    /// A constant as another type, if that can hold it.
    fn retyped(&mut self, operand: &Operand, ty: Ty) -> Option<Operand> {
        let (value, key) = (operand.value.as_ref()?, operand.name.map(|name| (name, ty)));
        let value = match key.and_then(|key| self.constants.converted.get(&key)) {
            _ if ty == operand.ty => value.clone(),
            Some(known) => known.clone(),
            None => self.convert_constant(value, operand.ty, ty).ok()?,
        };
        self.constants.converted.extend(key.map(|key| (key, value.clone())));
        Some(Operand { ty, value: Some(value), ..operand.clone() })
    }

    /// The operation that made a constant, in the type that the constant has now.
    fn follow(&mut self, result: &Operand) -> Option<Expr> {
        let recipe = result.recipe.clone()?;
        let was = self.types[recipe.ty].element;
        // Converting the part spares a copy of the whole.
        let own = match was == Some(Element::AbstractInt) && is_part(&recipe.kind) {
            true => self.types.concrete(recipe.ty),
            false => result.ty,
        };
        let is = self.types[own].element;
        let is_cast = matches!(recipe.kind, ExprKind::Convert(_));
        let mut operands = Vec::new();
        for operand in &recipe.operands {
            let ty = match self.types[operand.ty].element.filter(|it| it.is_abstract()).zip(is) {
                Some((own, is)) if Some(own) == was || is_cast && own.converts_to(is) => {
                    self.types.with_element(operand.ty, is)
                }
                _ => self.types.concrete(operand.ty),
            };
            operands.push(self.retyped(operand, ty)?);
        }
        let mut expr = Expr::new(recipe.kind.clone(), self.types[own].tree, result.span());
        let computes = match &recipe.kind {
            ExprKind::Convert(_) => self.types[operands[0].ty].element != is,
            kind => matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Op(..)),
        };
        if computes && !self.gives_same(&mut expr, &operands, result) {
            return None;
        }
        if is_cast && operands[0].ty == result.ty {
            return Some(self.spell(operands.remove(0)));
        }
        let mut operands = operands.into_iter();
        expr.for_each_operand_mut(&mut |slot| {
            if let Some(operand) = operands.next() {
                *slot = self.spell(operand);
            }
        });
        Some(expr.convert(self.types[result.ty].tree))
    }

    /// Whether one operation on these operands gives `result`, with nothing that targets differ on.
    fn gives_same(&mut self, expr: &mut Expr, operands: &[Operand], result: &Operand) -> bool {
        let described = &self.types[operands[0].ty];
        let Some((Element::Of(scalar), _)) = described.flat() else { return false };
        let integers = |index: usize| operands.get(index).and_then(|it| self.integers(it));
        let (left, right) = (integers(0).unwrap_or_default(), integers(1).unwrap_or_default());
        let every_pair = |test: &dyn Fn(i128, i128) -> Option<i128>| {
            let mut pairs = left.iter().cycle().zip(right.iter().cycle()).take(4);
            let range = Element::Of(scalar).integers();
            pairs.all(|(&a, &b)| test(a, b).is_some_and(|it| range.contains(&it)))
        };
        let is_portable = match &expr.kind {
            _ if scalar.size() < 4 && scalar != Scalar::Bool => false,
            ExprKind::Convert(_) => !scalar.is_float() || self.is_modest(&operands[0]),
            ExprKind::Unary(UnaryOp::Negate, _) => {
                left.iter().all(|&it| Element::Of(scalar).integers().contains(&-it))
            }
            ExprKind::Unary(..) => !scalar.is_float(),
            ExprKind::Binary(op, ..) => match op {
                BinaryOp::Add => every_pair(&|a, b| a.checked_add(b)),
                BinaryOp::Subtract => every_pair(&|a, b| a.checked_sub(b)),
                BinaryOp::Multiply => every_pair(&|a, b| a.checked_mul(b)),
                BinaryOp::Divide => true,
                _ if op.is_comparison() => true,
                _ if scalar.is_float() => false,
                BinaryOp::Remainder => every_pair(&|a, b| (a >= 0 && b > 0).then_some(0)),
                BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                    every_pair(&|a, b| (a >= 0 && b < 32).then_some(0))
                }
                _ => true,
            },
            ExprKind::Op(op, _) => scalar.is_float() || matches!(op, Op::Math(M::Min | M::Max)),
            _ => false,
        };
        let mut values = operands.iter();
        expr.for_each_operand_mut(&mut |slot| {
            if let Some(operand) = values.next() {
                *slot = self.spell_value(operand);
            }
        });
        let value = is_portable.then(|| self.evaluate(expr, operands, result.ty).ok()).flatten();
        let again = self.numbers(&Operand { value, ..result.clone() });
        again
            .zip(self.numbers(result))
            .is_some_and(|(a, b)| a.iter().zip(&*b).all(|(a, b)| is_same(*a, *b)))
    }

    /// Whether floats convert to any integer without saturating.
    fn is_modest(&self, floats: &Operand) -> bool {
        let fits = |it: &Literal| matches!(it, Literal::Float(value) if (0.0..2e9).contains(value));
        self.numbers(floats).is_some_and(|all| all.iter().all(fits))
    }

    /// Its value, made of literals alone.
    pub(super) fn spell_value(&mut self, operand: &Operand) -> Expr {
        let (described, span) = (&self.types[operand.ty], operand.span());
        let ty = described.tree;
        match &operand.value {
            Some(Constant::Parts(_)) if !self.report.spend(described.holds.scalars * 8, span) => {
                Expr::error(span)
            }
            Some(Constant::Numbers(numbers))
                if let Kind::Vector(element, _) = described.kind
                    && numbers.iter().all(|&number| is_same(number, numbers[0])) =>
            {
                let scalar = self.types.program.types.scalar(element.scalar());
                Expr::literal(numbers[0], scalar, span).convert(ty)
            }
            Some(value) => {
                let expr = value.to_expr(&mut self.types.program.types, ty, span);
                let is_literal = matches!(expr.kind, ExprKind::Literal(_));
                Expr { written: operand.expr.written.clone().filter(|_| is_literal), ..expr }
            }
            None => Expr::error(span),
        }
    }
}

fn is_part(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..))
}

/// Unlike `==`, it tells the two zeros apart.
fn is_same(a: Literal, b: Literal) -> bool {
    match (a, b) {
        (Literal::Float(a), Literal::Float(b)) => a.to_bits() == b.to_bits(),
        _ => a == b,
    }
}

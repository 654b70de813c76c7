//! Spells out the built-in functions that a target lacks.

use super::control::store;
use super::effects::{Analysis, Effects};
use super::initialisers::forget_written;
use super::saving::{Pin, describe, is_repeatable, is_small};
use crate::{Builder, rewrite_functions};
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use shaderlens_tree::{
    Block, Constants, Definition, Evaluator, Expr, ExprKind, FunctionId, GlobalId, Mode, Op,
    Program, Stmt, StmtKind, TypeId, rewrite_exprs,
};
use std::sync::Arc;

type Signature = (String, Vec<TypeId>);

/// A formula with more nodes than this gets a helper.
const SHORT: u32 = 9;
/// The most nodes in an argument that an initialiser repeats, for want of temporaries.
const REPEATED_IN_INITIALISER: u32 = 64;

/// Replaces each `Op::Defined` that `keeps` refuses: in place where that is short or works on a
/// resource, and otherwise by a call of a helper with its name.
pub fn expand_definitions(program: &mut Program, keeps: &dyn Fn(&Program, &Expr) -> bool) {
    forget_written(program, &|program, expr| {
        matches!(expr.kind, ExprKind::Op(Op::Defined(_), _)) && !keeps(program, expr)
    });
    let (analysis, constants) = (Analysis::of(program), Constants::of(program));
    let mut pass = Definitions { keeps, analysis, constants, helpers: FxHashMap::default() };
    rewrite_functions(program, &mut |builder, body| {
        pass.analysis.enter(builder.program, builder.function, body);
        rewrite_exprs(body, &mut |expr| pass.expand(builder, expr));
    });
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        if let Some(mut init) = program[id].init.take() {
            init.rewrite(&mut |expr| pass.expand_in_initialiser(program, expr));
            program[id].init = Some(init);
        }
    }
}

struct Definitions<'a> {
    keeps: &'a dyn Fn(&Program, &Expr) -> bool,
    analysis: Analysis,
    constants: Constants,
    helpers: FxHashMap<Signature, Vec<(Arc<Definition>, FunctionId)>>,
}

impl Definitions<'_> {
    fn refused(&self, program: &Program, expr: &Expr) -> Option<Arc<Definition>> {
        match &expr.kind {
            ExprKind::Op(Op::Defined(definition), _) if !(self.keeps)(program, expr) => {
                Some(definition.clone())
            }
            _ => None,
        }
    }

    /// What was a constant stays one.
    fn fold(&self, program: &mut Program, expr: &mut Expr) -> bool {
        let value = Evaluator::new(program, &self.constants).evaluate(expr);
        value.map(|value| *expr = value.to_expr(&mut program.types, expr.ty, expr.span)).is_some()
    }

    fn expand(&mut self, builder: &mut Builder, expr: &mut Expr) {
        let Some(definition) = self.refused(builder.program, expr) else { return };
        let ExprKind::Op(_, arguments) = &expr.kind else { return };
        let has_resource = arguments.iter().any(|it| builder.program.types.is_resource(it.ty));
        let uses = Uses::of(&definition);
        let is_short = definition.outputs.is_empty()
            && definition.steps.is_empty()
            && definition.result.as_ref().is_some_and(|result| is_small(result, SHORT));
        let saved =
            (is_short || has_resource).then(|| self.saved(builder.program, arguments, &uses));
        match saved {
            Some(saved) if has_resource || !saved.contains(&true) => {
                *expr = self.in_place(builder, &definition, expr.take(), &saved);
            }
            _ if self.fold(builder.program, expr) => {}
            _ => self.call_helper(builder, definition, expr),
        }
    }

    /// Which arguments need a temporary, if the formula is to stand in place.
    fn saved(&self, program: &Program, arguments: &[Expr], uses: &Uses) -> Vec<bool> {
        let effects: Vec<_> = arguments.iter().map(|it| self.analysis.value(program, it)).collect();
        let saved = arguments.iter().enumerate().map(|(index, argument)| {
            let own = effects[index];
            let is_constant =
                || Evaluator::new(program, &self.constants).numbers(argument).is_some();
            effects.iter().enumerate().any(|(other, &it)| other != index && it.conflicts(own))
                || !(uses.is_once(index)
                    || is_repeatable(argument, own)
                    || is_small(argument, SHORT) && is_constant())
        });
        saved.collect()
    }

    fn in_place(
        &mut self,
        builder: &mut Builder,
        definition: &Definition,
        call: Expr,
        saved: &[bool],
    ) -> Expr {
        let ExprKind::Op(_, mut operands) = call.kind else { return call };
        // A store could change what a later output reads.
        let (mut block, mut stored) = (Vec::new(), Effects::default());
        for (_, place) in definition.parameters.iter().zip(&operands).filter(|it| *it.0 != Mode::In)
        {
            stored |= Effects::writing(self.analysis.storage(builder.program, place));
        }
        for (index, operand) in operands.iter_mut().enumerate() {
            let pin = Pin::new(
                &self.analysis,
                if saved[index] { Effects::ANY } else { stored },
                saved[index],
            );
            match definition.parameters[index] {
                Mode::In => pin.operand(builder, &mut block, None, operand),
                _ => pin.place(builder, &mut block, operand),
            }
        }
        let result = self.compute(builder, definition, operands, call.span, &mut block);
        builder.after(block, result.unwrap_or(Expr::new(ExprKind::Zero, TypeId::VOID, call.span)))
    }

    /// Adds the steps and the stores to `block`, and gives the result.
    fn compute(
        &mut self,
        builder: &mut Builder,
        definition: &Definition,
        mut operands: Vec<Expr>,
        span: Span,
        block: &mut Block,
    ) -> Option<Expr> {
        let uses = Uses::of(definition);
        for step in &definition.steps {
            let value = self.formula(builder, step, &operands, span);
            let name = describe(builder, &value);
            let stays = uses.is_once(operands.len());
            operands.push(if stays { value } else { builder.save(block, &name, value) });
        }
        let places =
            definition.parameters.iter().zip(&operands).filter(|(mode, _)| **mode != Mode::In);
        for ((_, mut place), output) in places.zip(&definition.outputs) {
            while let ExprKind::Convert(inner) = &place.kind {
                place = inner;
            }
            let value = self.formula(builder, output, &operands, span);
            block.push(store(place.clone(), value.convert(place.ty)));
        }
        definition.result.as_ref().map(|result| self.formula(builder, result, &operands, span))
    }

    fn formula(
        &mut self,
        builder: &mut Builder,
        formula: &Expr,
        operands: &[Expr],
        span: Span,
    ) -> Expr {
        let mut value = formula.clone();
        value.rewrite(&mut |part| match part.kind {
            ExprKind::Operand(index) => *part = operands[index as usize].clone(),
            _ => {
                part.span = span;
                self.expand(builder, part);
            }
        });
        value
    }

    fn call_helper(&mut self, builder: &mut Builder, definition: Arc<Definition>, expr: &mut Expr) {
        let ExprKind::Op(_, arguments) = &mut expr.kind else { return };
        let key = (definition.name.clone(), arguments.iter().map(|it| it.ty).collect::<Vec<_>>());
        let known =
            self.helpers.get(&key).and_then(|list| list.iter().find(|it| it.0 == definition));
        let helper = known.map(|it| it.1).unwrap_or_else(|| {
            let name = if definition.name == "%" { "modulo" } else { &definition.name };
            let names = ["x", "y", "z", "w"].into_iter().chain(std::iter::repeat("operand"));
            let parameters: Vec<_> = (names.zip(&key.1).zip(&definition.parameters))
                .map(|((name, &ty), &mode)| (name, ty, mode))
                .collect();
            let helper = builder.helper(name, &parameters, expr.ty, &mut |builder, operands| {
                let (mut body, nowhere) = (Vec::new(), Span::default());
                let result = self.compute(builder, &definition, operands, nowhere, &mut body);
                body.extend(
                    result.map(|result| Stmt::new(StmtKind::Return(Some(result)), nowhere)),
                );
                body
            });
            self.helpers.entry(key).or_default().push((definition, helper));
            helper
        });
        expr.kind = ExprKind::Call(helper, std::mem::take(arguments));
    }

    /// An initialiser has no locals, and a call would stop it from being a constant.
    fn expand_in_initialiser(&mut self, program: &mut Program, expr: &mut Expr) {
        let Some(definition) = self.refused(program, expr) else { return };
        let is_short = definition.steps.is_empty()
            && definition.result.as_ref().is_some_and(|result| is_small(result, SHORT));
        if !is_short && self.fold(program, expr) {
            return;
        }
        let ExprKind::Op(_, arguments) = &expr.kind else { return };
        let mut operands = arguments.clone();
        for formula in definition.steps.iter().chain(&definition.result) {
            let is_repeatable =
                |it: &Expr| is_small(it, REPEATED_IN_INITIALISER) && !it.has_effects();
            if !definition.outputs.is_empty() || !operands.iter().all(is_repeatable) {
                // Making a helper adds nothing to the function that a builder is for.
                let builder = &mut Builder { program, function: FunctionId(0) };
                if !self.fold(builder.program, expr) {
                    self.call_helper(builder, definition.clone(), expr);
                }
                return;
            }
            let mut value = formula.clone();
            value.rewrite(&mut |part| match part.kind {
                ExprKind::Operand(index) => *part = operands[index as usize].clone(),
                _ => {
                    part.span = expr.span;
                    self.expand_in_initialiser(program, part);
                }
            });
            operands.push(value);
        }
        if let Some(result) = operands.pop() {
            *expr = result;
        }
    }
}

/// How often a definition evaluates each argument and step.
struct Uses(Vec<u32>);

impl Uses {
    fn of(definition: &Definition) -> Self {
        fn count(expr: &Expr, mut weight: u32, counts: &mut [u32]) {
            if let ExprKind::Operand(index) = expr.kind {
                counts[index as usize] += weight;
            }
            let is_lazy = matches!(
                expr.kind,
                ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Conditional(..)
            );
            expr.for_each_operand(&mut |operand| {
                count(operand, weight, counts);
                // What may be skipped is not evaluated exactly once.
                weight = if is_lazy { 2 } else { weight };
            });
        }
        let mut counts = vec![0; definition.parameters.len() + definition.steps.len()];
        for formula in definition.steps.iter().chain(&definition.outputs).chain(&definition.result)
        {
            count(formula, 1, &mut counts);
        }
        Self(counts)
    }

    fn is_once(&self, operand: usize) -> bool {
        self.0[operand] == 1
    }
}

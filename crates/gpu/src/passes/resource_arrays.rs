//! Gives each element of an array of resources its own binding, as WebGPU has no such arrays.
//!
//! Where the index is not constant, each use becomes a statement, and then a branch with one arm for
//! each element. An index past the end picks the last.

use super::{Adapted, binding_of};
use crate::Result;
use crate::slots::Role;
use naga::MathFunction;
use shaderlens_model::Diagnostic;
use shaderlens_raise::flow::{self, Grammar};
use shaderlens_raise::{Builder, Reach, rewrite_functions};
use shaderlens_script::Bound;
use shaderlens_tree::{
    BinaryOp, Block, Constants, Evaluator, Expr, ExprKind, Global, GlobalId, Literal, Mode, Op,
    Program, Stmt, StmtKind, Type, TypeId, rewrite_blocks,
};
use std::collections::BTreeMap;

/// Few adapters could bind more, and each is an arm of every branch.
const CHOICES: u32 = 32;
/// The most run-time indices in one operation, each of which multiplies its arms.
const NESTED_CHOICES: usize = 2;

pub fn run(adapted: &mut Adapted, bindings: &[Bound]) -> Result<()> {
    let program = &adapted.program;
    let lengths = Reach::of(program).globals.into_iter().filter_map(|id| {
        let Type::Array(..) = program.types[program[id].ty] else { return None };
        let slot = adapted.slots.iter().find(|it| Some(it.binding) == binding_of(&program[id]))?;
        Some(match slot.role {
            Role::Uniform(source) | Role::Storage { source, .. } | Role::Texture(source) => {
                (id, bindings[source.resource].memories.len().max(1) as u32)
            }
            // A script gives all the samplers of an array the same settings.
            _ => (id, 1),
        })
    });
    let lengths: BTreeMap<_, _> = lengths.collect();
    if lengths.is_empty() {
        return Ok(());
    }
    let mut program = std::mem::take(&mut adapted.program);
    let constants = Constants::of(&program);
    let mut pass = Flatten { adapted, lengths, constants, elements: BTreeMap::new(), fault: None };
    rewrite_functions(&mut program, &mut |builder, body| pass.isolate_in(builder, body));
    flow::hoist(&mut program, Grammar::C, &|_, _, _| false);
    rewrite_functions(&mut program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for stmt in std::mem::take(block) {
                pass.branch(builder, stmt, block, 0);
            }
        })
    });
    for entry in &mut program.entry_points {
        entry.resources.retain(|id| !pass.lengths.contains_key(id));
    }
    let fault = pass.fault;
    adapted.program = program;
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

struct Flatten<'a> {
    adapted: &'a mut Adapted,
    lengths: BTreeMap<GlobalId, u32>,
    constants: Constants,
    elements: BTreeMap<(GlobalId, u32), GlobalId>,
    fault: Option<Diagnostic>,
}

impl Flatten<'_> {
    /// The array and the index, if this picks an element.
    fn choice<'e>(&self, expr: &'e Expr) -> Option<(GlobalId, &'e Expr)> {
        let ExprKind::Index(base, index) = &expr.kind else { return None };
        let ExprKind::Global(id) = base.kind else { return None };
        self.lengths.contains_key(&id).then_some((id, index))
    }

    fn element(&mut self, program: &mut Program, array: GlobalId, index: u32, like: &Expr) -> Expr {
        let index = index.min(self.lengths[&array] - 1);
        let id = *self.elements.entry((array, index)).or_insert_with(|| {
            let (name, at) =
                (format!("{}_{index}", program[array].name), binding_of(&program[array]));
            let ty = program.types.element(program[array].ty).unwrap_or(like.ty);
            let mut global = Global { name, ty, lengths: Vec::new(), ..program[array].clone() };
            let slot = self.adapted.slots.iter().find(|slot| Some(slot.binding) == at);
            if let Some(role) = slot.map(|slot| slot.role.for_element(index as usize)) {
                self.adapted.bind(&mut global, role);
            }
            program.add_global(global)
        });
        Expr::new(ExprKind::Global(id), program[id].ty, like.span)
    }

    fn isolate_in(&mut self, builder: &mut Builder, block: &mut Block) {
        for stmt in block {
            stmt.for_each_expr_mut(&mut |expr| _ = self.isolate(builder, expr, false));
            stmt.for_each_block_mut(&mut |inner| self.isolate_in(builder, inner));
        }
    }

    /// Makes each operation on a chosen resource a statement. Says whether `expr` is a place or a
    /// resource that still holds a choice.
    fn isolate(&mut self, builder: &mut Builder, expr: &mut Expr, is_place: bool) -> bool {
        let mut chooses = false;
        if let Some((array, index)) = self.choice(expr) {
            match Evaluator::new(builder.program, &self.constants).literal(index) {
                Some(Literal::Int(index)) => {
                    *expr = self.element(builder.program, array, index as u32, expr);
                    return false;
                }
                _ => chooses = true,
            }
        }
        if let ExprKind::Sequence(block, _) = &mut expr.kind {
            self.isolate_in(builder, block);
        }
        let places = place_operands(builder.program, expr, is_place);
        let mut position = 0;
        expr.for_each_operand_mut(&mut |operand| {
            chooses |= self.isolate(builder, operand, places.contains(&position));
            position += 1;
        });
        if !chooses || is_place || builder.program.types.is_resource(expr.ty) {
            return chooses;
        }
        let mut block = Vec::new();
        let value = match expr.ty {
            TypeId::VOID => {
                block.push(Stmt::expr(expr.take()));
                Expr::new(ExprKind::Zero, TypeId::VOID, block[0].span)
            }
            ty => {
                let chosen = builder.declare(&mut block, "chosen", ty, None);
                let span = expr.span;
                block.push(Stmt::expr(Expr::assign(chosen.clone(), expr.take(), span)));
                chosen
            }
        };
        *expr = builder.after(block, value);
        false
    }

    fn branch(&mut self, builder: &mut Builder, stmt: Stmt, block: &mut Block, depth: usize) {
        let mut found = None;
        stmt.for_each_expr(&mut |whole| {
            whole.visit(&mut |expr| {
                if found.is_none() && self.choice(expr).is_some() {
                    found = Some(expr.clone());
                }
            })
        });
        let Some((chosen, (array, index))) =
            found.as_ref().and_then(|it| Some((it, self.choice(it)?)))
        else {
            return block.push(stmt);
        };
        let length = self.lengths[&array];
        if length > CHOICES || depth == NESTED_CHOICES && length > 1 {
            let message = format!(
                "on WebGPU, a run-time index chooses among at most {CHOICES} resources, and an operation has at most {NESTED_CHOICES} such indices"
            );
            self.fault.get_or_insert(Diagnostic::error(message, chosen.span));
            return;
        }
        let (mut stmt, span) = (stmt, chosen.span);
        if let StmtKind::Declare(local, Some(value)) = &mut stmt.kind {
            let (place, value) = (Expr::new(ExprKind::Local(*local), value.ty, span), value.take());
            builder.program[builder.function][*local].qualifiers.constant = false;
            block.push(Stmt::new(StmtKind::Declare(*local, None), span));
            stmt = Stmt::expr(Expr::assign(place, value, span));
        }
        let choice = builder.save(block, "choice", index.clone().convert(TypeId::U32));
        let mut rest = Vec::new();
        for number in (0..length).rev() {
            let (element, mut copy) =
                (self.element(builder.program, array, number, chosen), stmt.clone());
            let replace = &mut |expr: &mut Expr| {
                if expr == chosen {
                    *expr = element.clone();
                }
            };
            copy.for_each_expr_mut(&mut |expr| expr.rewrite(replace));
            let mut accept = Vec::new();
            self.branch(builder, copy, &mut accept, depth + usize::from(length > 1));
            rest = if number + 1 == length {
                accept
            } else {
                let condition =
                    builder.binary(BinaryOp::Equal, choice.clone(), Expr::uint(number, span));
                vec![Stmt::new(StmtKind::If { condition, accept, reject: rest }, span)]
            };
        }
        block.append(&mut rest);
    }
}

/// The positions of the operands that are not read as values.
fn place_operands(program: &Program, expr: &Expr, is_place: bool) -> Vec<usize> {
    match &expr.kind {
        ExprKind::Call(function, _) => {
            let modes = program[*function].parameters.iter().enumerate();
            modes.filter(|(_, it)| it.mode != Mode::In).map(|(position, _)| position).collect()
        }
        ExprKind::Op(Op::Math(MathFunction::Modf | MathFunction::Frexp), _) => vec![1],
        ExprKind::Op(Op::Atomic(_) | Op::ArrayLength | Op::View, _) | ExprKind::Assign { .. } => {
            vec![0]
        }
        ExprKind::Convert(_) if is_place => vec![0],
        _ => expr.base().map(|_| 0).into_iter().collect(),
    }
}

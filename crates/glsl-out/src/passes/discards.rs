//! In the other languages a discarded fragment goes on as a helper, so that its neighbours can still
//! take derivatives. GLSL's `discard` ends it.

use crate::types::innermost;
use rustc_hash::FxHashMap;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Span, Stage};
use shaderlens_raise::{Reach, flow, rewrite_functions};
use shaderlens_tree::{
    Expr, ExprKind, FunctionId, Global, Level, Op, Program, Stmt, StmtKind, Storage, Type, TypeId,
    rewrite_blocks,
};

const NOWHERE: Span = Span::new(0, 0);

/// Where a derivative may follow a discard, puts the discard off to the end of the shader. Gives
/// whether each must instead be written as `demote`: for Vulkan, or when memory is written.
pub fn run(program: &mut Program, flavour: GlslFlavour) -> bool {
    if program.language == Language::Glsl {
        return program.entry_points.iter().any(|entry| entry.modes.contains(&"demote"));
    }
    let mut walk = Walk::default();
    for id in Reach::of(program).functions {
        walk.own = Summary::default();
        walk.block(program[id].body.as_deref().unwrap_or_default());
        walk.functions.insert(id, walk.own);
    }
    let fragments = program.entry_points.iter().filter(|entry| entry.stage == Stage::Fragment);
    let fragments: Vec<_> = fragments.map(|it| (it, walk.functions[&it.function])).collect();
    if !fragments.iter().any(|(_, summary)| summary.derives_after_discard) {
        return false;
    }
    let is_written = |ty| match program.types[innermost(&program.types, ty)] {
        Type::Buffer(buffer) => buffer.access != Access::Read,
        Type::Texture(texture) => texture.storage.is_some_and(|access| access != Access::Read),
        _ => false,
    };
    let discarding = fragments.iter().filter(|(_, summary)| summary.discards > 0);
    let mut used =
        discarding.clone().flat_map(|(entry, _)| Reach::of_entry(program, entry).globals);
    if flavour == GlslFlavour::Vulkan || used.any(|id| is_written(program[id].ty)) {
        return true;
    }
    put_off(program, &discarding.map(|(entry, _)| entry.function).collect::<Vec<_>>());
    false
}

fn put_off(program: &mut Program, entries: &[FunctionId]) {
    let init = Some(Expr::bool(false, NOWHERE));
    let flag = Global { init, ..Global::new("discarded", TypeId::BOOL, Storage::Private, NOWHERE) };
    let flag = Expr::new(ExprKind::Global(program.add_global(flag)), TypeId::BOOL, NOWHERE);
    let (accept, reject) = (vec![Stmt::new(StmtKind::Discard, NOWHERE)], Vec::new());
    let last = Stmt::new(StmtKind::If { condition: flag.clone(), accept, reject }, NOWHERE);
    rewrite_functions(program, &mut |builder, body| {
        let is_entry = entries.contains(&builder.function);
        rewrite_blocks(body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                match stmt.kind {
                    StmtKind::Discard => {
                        let set = Expr::assign(flag.clone(), Expr::bool(true, NOWHERE), stmt.span);
                        stmt.kind = StmtKind::Expr(set);
                    }
                    StmtKind::Return(_) if is_entry => block.push(last.clone()),
                    _ => {}
                }
                block.push(stmt);
            }
        });
        body.extend((is_entry && !flow::ends(body)).then(|| last.clone()));
    });
}

/// The counts only need to tell whether a loop added to them.
#[derive(Clone, Copy, Default)]
struct Summary {
    discards: u32,
    derivatives: u32,
    derives_after_discard: bool,
}

#[derive(Default)]
struct Walk {
    functions: FxHashMap<FunctionId, Summary>,
    own: Summary,
}

impl Walk {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let before = self.own;
            stmt.for_each_expr(&mut |expr| self.expr(expr));
            stmt.for_each_block(&mut |inner| self.block(inner));
            let own = &mut self.own;
            own.discards += u32::from(matches!(stmt.kind, StmtKind::Discard));
            own.derives_after_discard |= matches!(stmt.kind, StmtKind::Loop { .. })
                && own.discards > before.discards
                && own.derivatives > before.derivatives;
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            self.block(block);
        }
        expr.for_each_operand(&mut |operand| self.expr(operand));
        let derives = Summary { derivatives: 1, ..Summary::default() };
        let next = match &expr.kind {
            ExprKind::Call(id, _) => self.functions.get(id).copied().unwrap_or_default(),
            ExprKind::Op(Op::Sample(how), _) if matches!(how.level, Level::Auto | Level::Bias) => {
                derives
            }
            ExprKind::Op(Op::Derivative(..) | Op::QuadBroadcast | Op::QuadSwap(_), _) => derives,
            _ => return,
        };
        let own = &mut self.own;
        own.derives_after_discard |=
            next.derives_after_discard || own.discards > 0 && next.derivatives > 0;
        own.discards += next.discards.min(1);
        own.derivatives += next.derivatives.min(1);
    }
}

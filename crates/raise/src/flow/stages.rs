//! Copies of the functions that mean different things to different entry points.

use crate::Reach;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Span, Stage};
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, Op, Program, rewrite_exprs, visit_exprs,
};

/// The most expressions that may be copied.
const MAX_COPIED: usize = 1_000_000;

/// Copies functions until each that reaches an expression which `depends` names is used only by
/// entry points that are `alike`. Gives each such function, and the index of one of its entry points.
pub fn split_by_stage(
    program: &mut Program,
    depends: &dyn Fn(&Expr) -> bool,
    alike: &dyn Fn(&EntryPoint, &EntryPoint) -> bool,
) -> Result<Vec<(FunctionId, usize)>, Diagnostic> {
    // Zero for a function that does not depend on its entry point.
    let mut sizes = vec![0; program.functions.len()];
    for id in Reach::of(program).functions {
        let (mut size, mut is_dependent) = (0, false);
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            size += 1;
            is_dependent |= depends(expr)
                || matches!(expr.kind, ExprKind::Call(callee, _) if sizes[callee.index()] > 0);
        });
        sizes[id.index()] = if is_dependent { size } else { 0 };
    }
    let mut groups: Vec<(Vec<usize>, Reach)> = Vec::new();
    for (index, entry) in program.entry_points.iter().enumerate() {
        if sizes[entry.function.index()] == 0 {
            continue;
        }
        match groups.iter_mut().find(|(all, _)| alike(&program.entry_points[all[0]], entry)) {
            Some((all, reach)) => {
                all.push(index);
                reach.add_entry(program, entry);
            }
            None => groups.push((vec![index], Reach::of_entry(program, entry))),
        }
    }

    // Every copy is made before any call is changed.
    let (mut is_taken, mut copied, mut instances) = (vec![false; sizes.len()], 0, Vec::new());
    for (_, reach) in &groups {
        let mut own = FxHashMap::default();
        for &id in reach.functions.iter().filter(|id| sizes[id.index()] > 0) {
            let mut instance = id;
            if std::mem::replace(&mut is_taken[id.index()], true) {
                copied += sizes[id.index()];
                if copied > MAX_COPIED {
                    let message = format!(
                        "copying this for each entry point passes the limit of {MAX_COPIED} operations"
                    );
                    return Err(Diagnostic::error(message, program[id].span));
                }
                instance = program.add_function(program[id].clone());
            }
            own.insert(id, instance);
        }
        instances.push(own);
    }
    let mut owners = Vec::new();
    for ((entries, reach), own) in groups.iter().zip(instances) {
        let redirect = |id: &mut FunctionId| *id = own.get(id).copied().unwrap_or(*id);
        entries.iter().for_each(|&index| redirect(&mut program.entry_points[index].function));
        for &id in reach.functions.iter().filter_map(|id| own.get(id)) {
            rewrite_exprs(program[id].body.as_deref_mut().unwrap_or_default(), &mut |expr| {
                if let ExprKind::Call(callee, _) = &mut expr.kind {
                    redirect(callee);
                }
            });
            owners.push((id, entries[0]));
        }
    }
    Ok(owners)
}

/// The first fence that a vertex or fragment shader reaches, of one entry point or of all.
pub fn fence_outside_compute(program: &Program, only: Option<&str>) -> Option<Span> {
    let (mut reach, mut found) = (Reach::default(), None);
    for entry in &program.entry_points {
        if entry.stage != Stage::Compute && only.is_none_or(|name| name == entry.name) {
            reach.add_entry(program, entry);
        }
    }
    for id in reach.functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            if matches!(expr.kind, ExprKind::Op(Op::MemoryBarrier(_), _)) {
                found.get_or_insert(expr.span);
            }
        });
    }
    found
}

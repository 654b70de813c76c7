//! Runs at entry the initialisers that a target cannot declare.

use super::control::store;
use crate::Reach;
use rustc_hash::FxHashSet;
use shaderlens_tree::{
    Expr, ExprKind, GlobalId, Program, StmtKind, Storage, WrittenLengths, rewrite_blocks,
    visit_exprs,
};

/// Moves each initialiser of a constant or private global that `allows` refuses, and those that rest
/// on it, to the start of the entry points that use it. Such a constant becomes private.
pub fn run_initialisers(program: &mut Program, allows: &dyn Fn(&Program, &Expr) -> bool) {
    if program.entry_points.is_empty() {
        return;
    }
    let (mut order, used) = (Reach::default(), Reach::of(program));
    let globals = (0..program.globals.len() as u32).map(GlobalId);
    globals.filter(|&id| used.has_global(id)).for_each(|id| order.add_global(program, id));
    let mut moved = FxHashSet::default();
    for &id in &order.globals {
        let rests = |expr: &Expr| match expr.kind {
            ExprKind::Global(id) => moved.contains(&id),
            ExprKind::Call(..) => !moved.is_empty(),
            _ => false,
        };
        if matches!(program[id].storage, Storage::Constant | Storage::Private | Storage::Output)
            && program[id]
                .init
                .as_ref()
                .is_some_and(|it| it.contains(&rests) || !allows(program, it))
        {
            moved.insert(id);
        }
    }
    if moved.is_empty() {
        return;
    }
    order.globals.retain(|id| moved.contains(id));
    own_entry_functions(program);
    let reaches: Vec<_> =
        program.entry_points.iter().map(|it| Reach::of_entry(program, it)).collect();
    for (index, reach) in reaches.iter().enumerate() {
        let stores = order.globals.iter().filter(|&&id| reach.has_global(id)).filter_map(|&id| {
            let init = program[id].init.clone()?;
            let mut stmt = store(Expr::new(ExprKind::Global(id), program[id].ty, init.span), init);
            stmt.span = Default::default();
            Some(stmt)
        });
        let (stores, function) = (stores.collect::<Vec<_>>(), program.entry_points[index].function);
        program[function].body.get_or_insert_default().splice(0..0, stores);
    }
    for id in order.globals {
        let global = &mut program[id];
        (global.init, global.qualifiers.constant) = (None, false);
        if global.storage == Storage::Constant {
            global.storage = Storage::Private;
        }
    }
    forget_written(
        program,
        &|_, expr| matches!(expr.kind, ExprKind::Global(id) if moved.contains(&id)),
    );
}

/// Gives a copy of its function to each entry point that shares it with a caller or another entry
/// point, so that what is put at its start runs once.
pub(crate) fn own_entry_functions(program: &mut Program) {
    let mut taken = vec![false; program.functions.len()];
    for body in program.functions.iter().filter_map(|function| function.body.as_ref()) {
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Call(id, _) = expr.kind {
                taken[id.index()] = true;
            }
        });
    }
    for index in 0..program.entry_points.len() {
        let id = program.entry_points[index].function;
        if std::mem::replace(&mut taken[id.index()], true) {
            program.entry_points[index].function = program.add_function(program[id].clone());
        }
    }
}

/// Leaves the bare number for each length, label and workgroup size whose spelling has such a part.
pub fn forget_written(program: &mut Program, has: &dyn Fn(&Program, &Expr) -> bool) {
    let forget = |program: &Program, written: &mut Option<Expr>| {
        written.take_if(|expr| expr.contains(&|part| has(program, part)));
    };
    let lengths = |program: &mut Program, find: &dyn Fn(&mut Program) -> &mut WrittenLengths| {
        let mut lengths = std::mem::take(find(program));
        lengths.iter_mut().for_each(|length| forget(program, length));
        *find(program) = lengths;
    };
    for at in 0..program.globals.len() {
        lengths(program, &|program| &mut program.globals[at].lengths);
    }
    for at in 0..program.types.structs.len() {
        for member in 0..program.types.structs[at].members.len() {
            lengths(program, &|program| &mut program.types.structs[at].members[member].lengths);
        }
    }
    for at in 0..program.functions.len() {
        for local in 0..program.functions[at].locals.len() {
            lengths(program, &|program| &mut program.functions[at].locals[local].lengths);
        }
    }
    for at in 0..program.entry_points.len() {
        let mut size = std::mem::take(&mut program.entry_points[at].written_size);
        size.iter_mut().for_each(|part| forget(program, part));
        program.entry_points[at].written_size = size;
    }
    crate::rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                if let StmtKind::Switch { cases, .. } = &mut stmt.kind {
                    cases.iter_mut().for_each(|case| forget(builder.program, &mut case.written));
                }
            }
        })
    });
}

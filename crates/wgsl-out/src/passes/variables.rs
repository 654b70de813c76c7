//! Pointers, `let` and `var`.

use crate::Consumer;
use naga::AddressSpace;
use shaderlens_model::Language;
use shaderlens_tree::{
    Expr, ExprKind, Function, FunctionId, Local, Mode, Program, Stmt, StmtKind, Storage, Type,
    visit_exprs, visit_stmts,
};

/// Whether `&` can be put before an argument, for a pointer to a variable of the caller's.
pub fn has_address(program: &Program, place: &Expr, takes_parts: bool) -> bool {
    match &place.kind {
        ExprKind::Local(_) => true,
        ExprKind::Member(base, _) | ExprKind::Index(base, _) if takes_parts => {
            !matches!(program.types[base.ty], Type::Vector(..)) && has_address(program, base, true)
        }
        _ => false,
    }
}

/// Makes `Out` and `InOut` parameters pointers. It follows `copy_arguments`.
pub fn point_to_outputs(program: &mut Program) {
    for parameter in program.functions.iter_mut().flat_map(|function| &mut function.parameters) {
        if matches!(parameter.mode, Mode::Out | Mode::InOut) {
            (parameter.mode, parameter.space) = (Mode::Ref, Some(AddressSpace::Function));
        }
    }
}

/// Marks each local that can be a `let` as `read_only`, and copies the parameters that are changed.
pub fn choose_keywords(program: &mut Program, consumer: Consumer) {
    for id in (0..program.functions.len() as u32).map(FunctionId) {
        let mut needs_memory = needs_memory(program, &program[id]);
        if consumer == Consumer::Naga {
            hide_constants(program, &program[id], &mut needs_memory);
        }
        let is_wgsl = program.language == Language::Wgsl;
        let function = &mut program[id];
        for (local, &needs_memory) in function.locals.iter_mut().zip(&needs_memory) {
            let is_written_var = is_wgsl && local.span.end > local.span.start;
            let stays = &mut local.qualifiers.memory.read_only;
            *stays = !needs_memory && (*stays || !is_written_var);
        }
        let mut copies = Vec::new();
        for index in 0..function.parameters.len() {
            let (variable, mode) =
                (function.parameters[index].local, function.parameters[index].mode);
            if mode == Mode::In && needs_memory[variable.index()] {
                let Local { name, ty, span, .. } = function[variable].clone();
                let given = function.add_local(Local::new(name + "_in", ty, Default::default()));
                function.parameters[index].local = given;
                let value = Expr::new(ExprKind::Local(given), ty, span);
                copies.push(Stmt::new(StmtKind::Declare(variable, Some(value)), span));
            }
        }
        function.body.iter_mut().for_each(|body| drop(body.splice(..0, copies.drain(..))));
    }
}

/// naga sees through a `let`, and would refuse a division by one that is zero.
fn hide_constants(program: &Program, function: &Function, needs_memory: &mut [bool]) {
    let is_unknown = |expr: &Expr| match expr.kind {
        ExprKind::Local(id) => !function[id].qualifiers.constant,
        ExprKind::Global(id) => program[id].storage != Storage::Constant,
        _ => matches!(expr.kind, ExprKind::Call(..)),
    };
    visit_stmts(function.body.as_deref().unwrap_or_default(), &mut |stmt| {
        if let StmtKind::Declare(id, Some(value)) = &stmt.kind {
            needs_memory[id.index()] |= !value.contains(&is_unknown);
        }
    });
}

/// For each local, whether it is assigned to or pointed to.
pub fn needs_memory(program: &Program, function: &Function) -> Vec<bool> {
    let body = function.body.as_deref().unwrap_or_default();
    let (mut places, mut needs) = (Vec::new(), vec![false; function.locals.len()]);
    visit_stmts(body, &mut |stmt| match &stmt.kind {
        StmtKind::Alias(_, place) => places.push(place),
        StmtKind::Declare(id, None) => needs[id.index()] = true,
        _ => {}
    });
    visit_exprs(body, &mut |expr| match &expr.kind {
        ExprKind::Assign { place, .. } => places.push(place),
        ExprKind::Call(callee, arguments) => {
            let pairs = program[*callee].parameters.iter().zip(arguments);
            places.extend(pairs.filter(|(it, _)| it.mode != Mode::In).map(|(_, place)| place));
        }
        _ => {}
    });
    for place in places {
        if let ExprKind::Local(id) = place.root().kind {
            needs[id.index()] = true;
        }
    }
    needs
}

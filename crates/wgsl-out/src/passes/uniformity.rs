//! Makes a shader pass WGSL's analysis of uniformity, where that changes nothing that it computes.

use super::barriers::defer_fences;
use super::buffers::make_read_only;
use super::localise::localise;
use super::{any_expr, global_under, visit_bodies};
use crate::Consumer;
use naga::BuiltIn;
use rustc_hash::FxHashSet;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_raise::{Reach, rewrite_functions};
use shaderlens_tree::{
    Expr, ExprKind, GlobalId, Op, Program, Stmt, StmtKind, Storage, rewrite_blocks, visit_stmts,
};
use shaderlens_wgsl::{Collective, Divergence, divergences};

/// Each round finds the nearest cause of each fault. After this many, every private variable and every
/// fence is taken for one.
const CAREFUL_ROUNDS: usize = 12;
const ROUNDS: usize = 48;

fn find(program: &Program, asks: &dyn Fn(&Op) -> bool) -> Result<Vec<Divergence>, Diagnostic> {
    match any_expr(program, &|expr| matches!(&expr.kind, ExprKind::Op(op, _) if asks(op))) {
        true => divergences(program, &Reach::of(program).functions, asks),
        false => Ok(Vec::new()),
    }
}

/// The rules that the shader breaks, and that can be switched off.
pub fn broken_rules(
    program: &Program,
    consumer: Consumer,
) -> Result<Vec<&'static str>, Diagnostic> {
    let mut broken = Vec::new();
    let rules = [
        (Collective::Derivative, "derivative_uniformity"),
        (Collective::Subgroup, "subgroup_uniformity"),
    ];
    for (kind, name) in rules.into_iter().take(if consumer == Consumer::Naga { 1 } else { 2 }) {
        if !find(program, &|op| Collective::of(op) == Some(kind))?.is_empty() {
            broken.push(name);
        }
    }
    Ok(broken)
}

/// naga asks for no proof, so it is only spared the fences that not every invocation may reach.
pub fn prove_barriers(
    program: &mut Program,
    consumer: Consumer,
    output: &mut Output,
) -> Result<(), Diagnostic> {
    let asks = |op: &Op| match consumer {
        Consumer::Browser => Collective::of(op) == Some(Collective::Barrier),
        Consumer::Naga => matches!(op, Op::MemoryBarrier(_)),
    };
    // For each load that has been made uniform, the fault that it was to cure.
    let mut loads: Vec<(Span, Diagnostic)> = Vec::new();
    for round in 0.. {
        let faults = find(program, &asks)?;
        let is_hasty = round >= CAREFUL_ROUNDS;
        let mut fences = FxHashSet::default();
        visit_bodies(program, &mut |expr| {
            fences.extend(
                matches!(expr.kind, ExprKind::Op(Op::MemoryBarrier(_), _)).then_some(expr.span),
            );
        });
        let at_fences: FxHashSet<_> =
            faults.iter().map(|it| it.call).filter(|it| fences.contains(it)).collect();
        let is_loose =
            |fault: &Divergence| fences.contains(&fault.call) && !is_private(program, fault);
        if let Some(fault) = faults.iter().find(|it| is_loose(it))
            && round < ROUNDS
            && !can_see_fences(program)
        {
            let message = "WGSL has no fence, so the barriers order this memory instead";
            output.notes.push(Diagnostic::warning(message, fault.call));
            defer_fences(program, &|fence| is_hasty || at_fences.contains(&fence.span));
            continue;
        }
        let mut cured = FxHashSet::default();
        for fault in &faults {
            let may_cure = round < ROUNDS && program.language != Language::Wgsl;
            let is_cured = fault.read.filter(|_| may_cure).is_some_and(|(id, span)| {
                let storage = program[id].storage;
                if !cured.insert((id, Some(span).filter(|_| storage == Storage::Workgroup))) {
                    return true;
                }
                match storage {
                    Storage::Private => {
                        let reach = Reach::of(program);
                        localise(program, &reach, id);
                        true
                    }
                    Storage::Workgroup => {
                        loads.push((span, fault.error.clone()));
                        load_uniformly(program, id, span)
                    }
                    _ => make_read_only(program, id, output),
                }
            });
            if !is_cured {
                let earlier = loads.iter().find(|(span, _)| *span == fault.call);
                let error = earlier.map_or(&fault.error, |(_, error)| error).clone();
                return Err(explained(error, fences.contains(&fault.call)));
            }
        }
        if faults.is_empty() {
            break;
        }
        if round == CAREFUL_ROUNDS {
            let reach = Reach::of(program);
            for &id in &reach.globals {
                if program[id].storage == Storage::Private {
                    localise(program, &reach, id);
                }
            }
        }
    }
    Ok(())
}

fn is_private(program: &Program, fault: &Divergence) -> bool {
    fault.read.is_some_and(|(id, _)| program[id].storage == Storage::Private)
}

fn explained(mut error: Diagnostic, is_fence: bool) -> Diagnostic {
    error.message.insert_str(0, "in WGSL, ");
    match is_fence {
        true => error.with_note("WGSL has no fence, so this becomes a barrier", None),
        false => error,
    }
}

/// Whether invocations may talk to one another between barriers: through atomics whose values they
/// read, through volatile memory, or as lanes of one subgroup.
fn can_see_fences(program: &Program) -> bool {
    let (mut atomics, mut unread, mut has_lanes) = (0, 0, false);
    let is_atomic = |expr: &Expr| matches!(expr.kind, ExprKind::Op(Op::Atomic(_), _));
    visit_bodies(program, &mut |expr| {
        atomics += usize::from(is_atomic(expr));
        has_lanes |= matches!(&expr.kind, ExprKind::Op(op, _) if Collective::of(op) == Some(Collective::Subgroup));
    });
    for function in program.functions.iter().filter(|it| it.body.is_some()) {
        visit_stmts(function.body.as_deref().unwrap_or_default(), &mut |stmt| {
            unread += usize::from(matches!(&stmt.kind, StmtKind::Expr(expr) if is_atomic(expr)));
        });
        has_lanes |= function.parameters.iter().any(|it| {
            matches!(it.io.builtin, Some(BuiltIn::SubgroupInvocationId | BuiltIn::SubgroupId))
        });
    }
    let is_volatile = Reach::of(program).globals.iter().any(|&id| program[id].volatile);
    atomics > unread || has_lanes || is_volatile
}

/// Reads workgroup memory at this place with `workgroupUniformLoad`. The next round tells whether
/// every invocation reaches it, with the same address.
fn load_uniformly(program: &mut Program, id: GlobalId, span: Span) -> bool {
    let mut found = false;
    rewrite_functions(program, &mut |builder, body| {
        let mut load = |expr: &mut Expr| {
            let mut place = expr;
            if place.span != span || global_under(place) != Some(id) {
                return false;
            }
            // A component has no address.
            while place
                .base()
                .is_some_and(|base| builder.program.types.components(base.ty).is_some())
            {
                let (ExprKind::Swizzle(base, _) | ExprKind::Index(base, _)) = &mut place.kind
                else {
                    return false;
                };
                place = base;
            }
            let ty = place.ty;
            *place = Expr::op(Op::UniformLoad, vec![place.take()], ty, span);
            found = true;
            true
        };
        rewrite_blocks(body, &mut |block| {
            let each =
                |stmt: &mut Stmt| stmt.for_each_expr_mut(&mut |expr| values(expr, &mut load));
            block.iter_mut().for_each(each);
        });
    });
    found
}

/// Offers `take` each expression that is read, until it takes one that holds the rest.
fn values(expr: &mut Expr, take: &mut dyn FnMut(&mut Expr) -> bool) {
    if take(expr) {
        return;
    }
    let mut is_place = matches!(
        expr.kind,
        ExprKind::Assign { .. } | ExprKind::Op(Op::UniformLoad | Op::Atomic(_), _)
    );
    expr.for_each_operand_mut(&mut |operand| {
        if !std::mem::take(&mut is_place) {
            values(operand, take);
        }
    });
}

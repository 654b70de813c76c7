//! Makes a shader pass WGSL's analysis of uniformity, where that changes nothing that it computes.

use super::barriers::defer_fences;
use super::behaviour::complete_paths;
use super::buffers::make_read_only;
use super::localise::localise;
use super::reconverge::reconverge;
use super::{any_expr, global_under, visit_bodies};
use crate::Consumer;
use naga::BuiltIn;
use rustc_hash::FxHashSet;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_raise::{Reach, rewrite_functions};
use shaderlens_tree::{
    AtomicOp, Expr, ExprKind, Op, Program, Stmt, StmtKind, Storage, Type, rewrite_blocks,
    visit_stmts,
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
    let mut proof = Proof { program, output, loads: Vec::new(), is_reshaped: false };
    for round in 0.. {
        let faults = find(proof.program, &asks)?;
        let Some(first) = faults.first() else { break };
        if round == ROUNDS || proof.program.language == Language::Wgsl {
            return Err(proof.refusal(first));
        }
        proof.cure(&faults, round >= CAREFUL_ROUNDS)?;
    }
    Ok(())
}

struct Proof<'a> {
    program: &'a mut Program,
    output: &'a mut Output,
    /// For each load that has been made uniform, the fault that it was to cure.
    loads: Vec<(Span, Diagnostic)>,
    is_reshaped: bool,
}

impl Proof<'_> {
    fn fences(&self) -> FxHashSet<Span> {
        let mut fences = FxHashSet::default();
        visit_bodies(self.program, &mut |expr| {
            fences.extend(
                matches!(expr.kind, ExprKind::Op(Op::MemoryBarrier(_), _)).then_some(expr.span),
            );
        });
        fences
    }

    fn cure(&mut self, faults: &[Divergence], is_hasty: bool) -> Result<(), Diagnostic> {
        let (program, reach) = (&*self.program, Reach::of(self.program));
        let mut privates = reach.globals.clone();
        privates.retain(|&id| {
            program[id].storage == Storage::Private
                && (is_hasty || faults.iter().any(|fault| fault.variable == Some(id)))
        });
        if !privates.is_empty() {
            privates.into_iter().for_each(|id| localise(self.program, &reach, id));
            return Ok(());
        }
        let mut fences = self.fences();
        let loose = faults.iter().find(|fault| fences.contains(&fault.call));
        if let Some(fault) = loose.filter(|_| !can_see_fences(program)) {
            let message = "WGSL has no fence, so the barriers order this memory instead";
            self.output.notes.push(Diagnostic::warning(message, fault.call));
            fences.retain(|span| is_hasty || faults.iter().any(|fault| fault.call == *span));
            defer_fences(self.program, &|fence| fences.contains(&fence.span));
            return Ok(());
        }
        let mut seen = FxHashSet::default();
        for fault in faults.iter().filter(|fault| seen.insert(fault.cause)) {
            if load_uniformly(self.program, fault.cause) {
                self.loads.push((fault.cause, fault.error.clone()));
            } else if fault.variable.is_some_and(|id| make_read_only(self.program, id, self.output))
            {
            } else if std::mem::replace(&mut self.is_reshaped, true) {
                return Err(self.refusal(fault));
            } else {
                reconverge(self.program);
                complete_paths(self.program);
                break;
            }
        }
        Ok(())
    }

    fn refusal(&self, fault: &Divergence) -> Diagnostic {
        let earlier = self.loads.iter().find(|(span, _)| *span == fault.call);
        let mut error = earlier.map_or(&fault.error, |(_, error)| error).clone();
        error.message.insert_str(0, "in WGSL, ");
        match self.fences().contains(&fault.call) {
            true => error.with_note("WGSL has no fence, so this becomes a barrier", None),
            false => error,
        }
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

/// If workgroup memory is read here, has `workgroupUniformLoad` read it. The next round tells whether
/// every invocation reaches that, with the same address.
fn load_uniformly(program: &mut Program, span: Span) -> bool {
    let mut found = false;
    rewrite_functions(program, &mut |builder, body| {
        let program = &*builder.program;
        let is_shared = |it: &Expr| {
            global_under(it).is_some_and(|id| program[id].storage == Storage::Workgroup)
        };
        let mut load = |mut expr: &mut Expr| {
            match &mut expr.kind {
                _ if expr.span != span => return false,
                ExprKind::Op(op @ Op::Atomic(AtomicOp::Load), place) if is_shared(&place[0]) => {
                    (*op, found) = (Op::UniformLoad, true);
                    return true;
                }
                _ => {}
            }
            if !is_shared(expr) {
                return false;
            }
            // A component has no address.
            while expr.base().is_some_and(|base| matches!(program.types[base.ty], Type::Vector(..)))
            {
                let (ExprKind::Swizzle(base, _) | ExprKind::Index(base, _)) = &mut expr.kind else {
                    return false;
                };
                expr = base;
            }
            let ty = expr.ty;
            (*expr, found) = (Expr::op(Op::UniformLoad, vec![expr.take()], ty, span), true);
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
        ExprKind::Assign { .. }
            | ExprKind::Op(Op::UniformLoad | Op::Atomic(_) | Op::ArrayLength, _)
    );
    expr.for_each_operand_mut(&mut |operand| {
        if !std::mem::take(&mut is_place) {
            values(operand, take);
        }
    });
}

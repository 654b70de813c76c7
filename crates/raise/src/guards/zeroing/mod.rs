//! Variables that start at zero.

mod filled;
mod stores;

use super::indices::holds_resources;
use super::ranges::builtin_of;
use crate::flow::effects::{Analysis, Use, origin};
use crate::flow::own_entry_functions;
use crate::{Builder, Reach};
use filled::{set_first, stored};
use naga::{Barrier, BuiltIn};
use shaderlens_model::{Language, Span, Stage};
use shaderlens_tree::{
    Block, EntryPoint, Expr, ExprKind, GlobalId, Local, Mode, Op, Program, Stmt, Storage, TypeId,
    visit_exprs,
};

const NOWHERE: Span = Span::new(0, 0);
/// More stores than this go into a helper.
const STORES_IN_PLACE: usize = 2;

pub(super) fn zero_private_variables(program: &mut Program) {
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let ty = program[id].ty;
        if program[id].storage == Storage::Private && !holds_resources(program, ty) {
            program[id].init.get_or_insert(Expr::new(ExprKind::Zero, ty, NOWHERE));
        }
    }
}

/// Zeroes what each entry point reads of it. Without `all`, only what it never plainly stores to,
/// such as a counter, which could not work otherwise.
pub(super) fn zero_workgroup_memory(program: &mut Program, all: bool) {
    if !program.globals.iter().any(|global| global.storage == Storage::Workgroup) {
        return;
    }
    own_entry_functions(program);
    let analysis = Analysis::of(program);
    for index in 0..program.entry_points.len() {
        let entry = program.entry_points[index].clone();
        let variables = unset_variables(program, &analysis, &entry, all);
        if entry.stage == Stage::Compute && !variables.is_empty() {
            let start =
                zero(&mut Builder { program, function: entry.function }, &entry, &variables);
            program[entry.function].body.get_or_insert_default().splice(0..0, start);
        }
    }
}

fn unset_variables(
    program: &Program,
    analysis: &Analysis,
    entry: &EntryPoint,
    all: bool,
) -> Vec<GlobalId> {
    let reach = Reach::of_entry(program, entry);
    // How often each global is named, and how often to be stored to.
    let mut counts = vec![(0, 0); program.globals.len()];
    let mut is_stored = vec![false; program.globals.len()];
    for &id in &reach.functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            if let ExprKind::Global(id) = expr.kind {
                counts[id.index()].0 += 1;
            }
            let plain = stored(expr)
                .filter(|(_, value)| !value.contains(&|it| it.kind == ExprKind::Current));
            analysis.for_each_use(program, expr, &mut |operand, how| {
                if let ExprKind::Global(id) = origin(operand).kind
                    && matches!(how, Use::Write | Use::Atomic)
                {
                    counts[id.index()].1 += u32::from(plain.is_some());
                    is_stored[id.index()] |=
                        plain.is_some() || how == Use::Write && stored(expr).is_none();
                }
            });
        });
    }
    let set_first = set_first(program, analysis, entry);
    let ids = (0..program.globals.len() as u32).map(GlobalId);
    ids.filter(|&id| {
        let (named, stores) = counts[id.index()];
        program[id].storage == Storage::Workgroup
            && named > stores
            && (all || !is_stored[id.index()])
            && !set_first.contains(&id)
    })
    .collect()
}

/// The statements that zero these variables, and wait for that.
fn zero(builder: &mut Builder, entry: &EntryPoint, variables: &[GlobalId]) -> Block {
    let mut leaves = Vec::new();
    for &id in variables {
        let place = Expr::new(ExprKind::Global(id), builder.program[id].ty, NOWHERE);
        stores::gather(builder.program, place, &mut leaves);
    }
    let size = stores::Count::of_workgroup(entry);
    let index = if size.is(1) { Expr::uint(0, NOWHERE) } else { local_index(builder) };
    let mut start = if leaves.len() <= STORES_IN_PLACE {
        stores::zero(builder, leaves, &index, &size)
    } else {
        let parameters = [("local_index", TypeId::U32, Mode::In)];
        let (parameters, arguments) =
            if size.is(1) { (&[][..], Vec::new()) } else { (&parameters[..], vec![index.clone()]) };
        let helper = builder.helper(
            "zero_workgroup_memory",
            parameters,
            TypeId::VOID,
            &mut |builder, own| {
                stores::zero(
                    builder,
                    std::mem::take(&mut leaves),
                    own.first().unwrap_or(&index),
                    &size,
                )
            },
        );
        vec![Stmt::expr(builder.call(helper, arguments, NOWHERE))]
    };
    if !size.is(1) {
        start.push(Stmt::expr(Expr::op(
            Op::ControlBarrier(Barrier::WORK_GROUP),
            Vec::new(),
            TypeId::VOID,
            NOWHERE,
        )));
    }
    start
}

/// From a parameter of the entry point, which gets one if it has none.
fn local_index(builder: &mut Builder) -> Expr {
    const INDEX: BuiltIn = BuiltIn::LocalInvocationIndex;
    let (program, function) = (&mut *builder.program, builder.function);
    if program.language == Language::Glsl {
        return Expr::op(Op::Input(INDEX), Vec::new(), TypeId::U32, NOWHERE);
    }
    for parameter in &program[function].parameters {
        let whole = Expr::new(
            ExprKind::Local(parameter.local),
            program[function][parameter.local].ty,
            NOWHERE,
        );
        if builtin_of(&parameter.io) == Some(INDEX) {
            return whole.convert(TypeId::U32);
        }
        let mut members = (0..).zip(program.types.members(whole.ty));
        if let Some((at, member)) = members.find(|(_, it)| builtin_of(&it.io) == Some(INDEX)) {
            return whole.member(at, member.ty).convert(TypeId::U32);
        }
    }
    let is_wgsl = program.language == Language::Wgsl;
    let local =
        program[function].add_parameter(Local::new("local_index", TypeId::U32, NOWHERE), Mode::In);
    match program[function].parameters.last_mut() {
        Some(added) if is_wgsl => added.io.builtin = Some(INDEX),
        Some(added) => added.io.semantic = Some("SV_GroupIndex".into()),
        None => {}
    }
    Expr::new(ExprKind::Local(local), TypeId::U32, NOWHERE)
}

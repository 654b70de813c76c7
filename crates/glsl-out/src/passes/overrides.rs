//! Makes overrides specialisation constants for Vulkan, and plain constants otherwise.

use super::constants::{Constness, Known};
use super::visit_all;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_raise::{Reach, flow};
use shaderlens_tree::{
    Constants, Evaluator, Expr, ExprKind, GlobalId, Length, Literal, Program, Storage, Type, fold,
};

/// Gives what the host must be told.
pub fn run(program: &mut Program, flavour: GlslFlavour) -> Result<Vec<String>, Diagnostic> {
    let reach = Reach::of(program);
    let is_override = |id: &GlobalId| matches!(program[*id].storage, Storage::Override { .. });
    let overrides: Vec<_> = reach.globals.iter().copied().filter(is_override).collect();
    let computed = computed_at_run_time(program, &overrides);
    if flavour == GlslFlavour::Vulkan && !must_be_fixed(program, &reach, &computed) {
        return Ok(keep(program, &overrides, &computed));
    }
    let settable = overrides.iter().map(|&id| &program[id]).filter(|global| {
        matches!(global.storage, Storage::Override { derived: false, .. }) && global.init.is_some()
    });
    let names: Vec<_> = settable.map(|global| format!("`{}`", global.name)).collect();
    let mut changes = flow::fix_overrides(program)?;
    if !names.is_empty() {
        let names = names.join(", ");
        changes.push(format!("{names} cannot be specialised; compile with `--set NAME=VALUE`"));
    }
    Ok(changes)
}

fn is_derived(program: &Program, id: GlobalId) -> bool {
    matches!(program[id].storage, Storage::Override { derived: true, .. })
}

/// Those that are derived by more than Vulkan's operations on specialisation constants.
fn computed_at_run_time(program: &Program, overrides: &[GlobalId]) -> Vec<bool> {
    let (constness, mut computed) = (Constness::of(program), vec![false; program.globals.len()]);
    for &id in overrides.iter().filter(|&&id| is_derived(program, id)) {
        computed[id.index()] = program[id].init.as_ref().is_some_and(|init| {
            let is_lacked = |it: &Expr| super::functions::lacks(program, it, GlslFlavour::Vulkan);
            constness.known(program, init) == Known::AtRunTime
                || init.contains(&is_lacked)
                || init
                    .contains(&|it| matches!(it.kind, ExprKind::Global(id) if computed[id.index()]))
        });
    }
    computed
}

/// GLSL sizes a workgroup only by a constant's id, and cannot construct or copy a specialised array.
fn must_be_fixed(program: &Program, reach: &Reach, computed: &[bool]) -> bool {
    let sizing = |ty| match program.types[ty] {
        Type::Array(_, Length::Override(id)) => Some(id),
        _ => None,
    };
    let mut is_copied = false;
    visit_all(program, &mut |expr| {
        is_copied |= sizing(expr.ty).is_some()
            && match &expr.kind {
                ExprKind::Assign { value, .. } => value.kind != ExprKind::Zero,
                kind => matches!(kind, ExprKind::Construct(_) | ExprKind::Op(..)),
            };
    });
    let mut sizes = program.entry_points.iter().flat_map(|it| it.workgroup_overrides).flatten();
    is_copied
        || sizes.any(|id| is_derived(program, id))
        || reach.types().filter_map(sizing).any(|id| computed[id.index()])
}

/// The default of a specialisation constant must be a number.
fn keep(program: &mut Program, overrides: &[GlobalId], computed: &[bool]) -> Vec<String> {
    let (constants, mut changes) = (Constants::of(program), Vec::new());
    for &id in overrides.iter().filter(|&&id| !is_derived(program, id)).collect::<Vec<_>>() {
        let (global, evaluator) = (&program[id], Evaluator::new(program, &constants));
        let (name, ty) = (&global.name, global.ty);
        let value = match global.init.as_ref().and_then(|init| evaluator.default_literal(init)) {
            _ if matches!(global.init, Some(Expr { kind: ExprKind::Literal(_), .. })) => continue,
            Some((value, others)) => {
                changes.extend(others.first().map(|&other| {
                    let other = &program[other].name;
                    format!("the default of `{name}` does not follow `{other}`, so set both")
                }));
                value
            }
            None => {
                changes.push(format!("`{name}` is 1 until it is set, which the source demands"));
                let scalar = program.types.scalar_of(ty).unwrap_or(Scalar::U32);
                fold::convert(Literal::Int(1), Scalar::I32, scalar).unwrap_or(Literal::Float(1.0))
            }
        };
        program[id].init = Some(Expr::literal(value, ty, Span::default()));
    }
    for index in 0..program.entry_points.len() {
        for (axis, id) in program.entry_points[index].workgroup_overrides.into_iter().enumerate() {
            if let Some(Expr { kind: ExprKind::Literal(Literal::Int(size @ 1..)), .. }) =
                id.and_then(|id| program[id].init.as_ref())
            {
                program.entry_points[index].workgroup_size[axis] = *size as u32;
            }
        }
    }
    for &id in overrides.iter().filter(|id| computed[id.index()]) {
        program[id].storage = Storage::Private;
    }
    changes
}

/// For each global, whether it is a computed length that is written between the brackets. glslang
/// takes a named one for 1 when it checks an index, but needs the name to match an argument.
pub fn unnamed_lengths(program: &Program) -> Vec<bool> {
    let ids = (0..program.globals.len() as u32).map(GlobalId);
    let mut unnamed: Vec<bool> = ids.map(|id| is_derived(program, id)).collect();
    visit_all(program, &mut |expr| {
        if let ExprKind::Global(id) = expr.kind {
            unnamed[id.index()] = false;
        }
    });
    for function in program.functions.iter().filter(|function| function.body.is_some()) {
        for mut ty in function.parameters.iter().map(|it| function[it.local].ty) {
            while let Type::Array(element, length) = program.types[ty] {
                if let Length::Override(id) = length {
                    unnamed[id.index()] = false;
                }
                ty = element;
            }
        }
    }
    unnamed
}

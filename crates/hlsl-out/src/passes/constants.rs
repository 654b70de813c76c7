//! Specialisation constants, the constant expressions in declarations, and what is kept unused.

use super::Remarks;
use rustc_hash::FxHashSet;
use shaderlens_model::{Diagnostic, Language, Scalar};
use shaderlens_raise::{Reach, flow, rewrite_functions};
use shaderlens_tree::{
    Expr, ExprKind, GlobalId, Length, Program, StmtKind, Storage, Type, WrittenLengths,
    rewrite_blocks, visit_stmts,
};

/// On Direct3D, DXC and slangc make a specialisation constant a loose uniform, so one of theirs
/// that is not given a value becomes that. Any other becomes a constant.
pub fn settle_overrides(
    program: &mut Program,
    values: &[(String, String)],
    remarks: &mut Remarks,
) -> Result<(), Diagnostic> {
    flow::set_overrides(program, values)?;
    let mut uniforms = Vec::new();
    if matches!(program.language, Language::Hlsl | Language::Slang) && !sizes_anything(program) {
        for (index, global) in program.globals.iter_mut().enumerate() {
            let Storage::Override { id, derived: false } = global.storage else { continue };
            let is_set = |(key, _): &(String, String)| {
                *key == global.name || id.is_some() && key.parse().ok() == id
            };
            if !values.iter().any(is_set) {
                let message = format!(
                    "Direct3D has no specialisation constants, so `{}` is a loose uniform unless it is set when compiling",
                    global.name
                );
                remarks.notes.push(Diagnostic::warning(message, global.span));
                uniforms.push((index, std::mem::replace(&mut global.storage, Storage::Uniform)));
            }
        }
    }
    remarks.host_changes.extend(flow::fix_overrides(program)?);
    for (index, storage) in uniforms {
        match program.language {
            Language::Hlsl => program.globals[index].storage = storage,
            _ => program.globals[index].init = None,
        }
    }
    Ok(())
}

fn sizes_anything(program: &Program) -> bool {
    let is_override = |it: &shaderlens_tree::Global| matches!(it.storage, Storage::Override { .. });
    let is_sized = |ty| matches!(program.types[ty], Type::Array(_, Length::Override(_)));
    program.globals.iter().any(is_override)
        && (program.entry_points.iter().any(|it| it.workgroup_overrides != [None; 3])
            || program
                .globals
                .iter()
                .any(|it| matches!(it.storage, Storage::Override { derived: true, .. }))
            || Reach::of(program).types().any(is_sized))
}

/// The integer constants that DXC takes in a length, a label or an attribute.
#[derive(Default)]
struct Integers {
    globals: FxHashSet<GlobalId>,
    locals: FxHashSet<u32>,
}

impl Integers {
    fn take(&self, program: &Program, expr: &Expr) -> bool {
        !expr.contains(&|part| {
            let is_whole = match program.types[part.ty] {
                Type::Scalar(scalar) | Type::Enum(_, scalar) => {
                    matches!(scalar, Scalar::I32 | Scalar::U32)
                }
                _ => false,
            };
            !is_whole
                || match part.kind {
                    ExprKind::Global(id) => !self.globals.contains(&id),
                    ExprKind::Local(id) => !self.locals.contains(&id.0),
                    ExprKind::Literal(_) | ExprKind::Convert(_) => false,
                    ExprKind::Unary(..) | ExprKind::Binary(..) => false,
                    _ => true,
                }
        })
    }

    fn check(&self, program: &Program, written: &mut Option<Expr>) {
        let is_number = |expr: &Expr| matches!(program.types[expr.ty], Type::Scalar(_));
        written.take_if(|expr| !self.take(program, expr) || !is_number(expr));
    }

    fn check_all(&self, program: &Program, mut lengths: WrittenLengths) -> WrittenLengths {
        lengths.iter_mut().for_each(|length| self.check(program, length));
        lengths
    }
}

/// Drops the spelling of each length, label and workgroup size that HLSL would not take for a
/// constant, which leaves its number.
pub fn check_spellings(program: &mut Program) {
    let mut integers = Integers::default();
    let mut order = Reach::default();
    (0..program.globals.len() as u32).for_each(|id| order.add_global(program, GlobalId(id)));
    for id in order.globals {
        let init = program[id].init.as_ref().filter(|_| program[id].storage == Storage::Constant);
        if init.is_some_and(|init| integers.take(program, init)) {
            integers.globals.insert(id);
        }
    }
    for index in 0..program.globals.len() {
        let lengths = std::mem::take(&mut program.globals[index].lengths);
        program.globals[index].lengths = integers.check_all(program, lengths);
    }
    for id in 0..program.types.structs.len() {
        for index in 0..program.types.structs[id].members.len() {
            let lengths = std::mem::take(&mut program.types.structs[id].members[index].lengths);
            program.types.structs[id].members[index].lengths = integers.check_all(program, lengths);
        }
    }
    for index in 0..program.entry_points.len() {
        let mut sizes = std::mem::take(&mut program.entry_points[index].written_size);
        sizes.iter_mut().for_each(|size| integers.check(program, size));
        program.entry_points[index].written_size = sizes;
    }
    rewrite_functions(program, &mut |builder, body| {
        let (program, function) = (&mut *builder.program, builder.function);
        integers.locals.clear();
        visit_stmts(body, &mut |stmt| {
            let StmtKind::Declare(id, Some(value)) = &stmt.kind else { return };
            let is_constant = program[function][*id].qualifiers.constant;
            if is_constant && integers.take(program, value) {
                integers.locals.insert(id.0);
            }
        });
        for index in 0..program[function].locals.len() {
            let lengths = std::mem::take(&mut program[function].locals[index].lengths);
            program[function].locals[index].lengths = integers.check_all(program, lengths);
        }
        rewrite_blocks(body, &mut |block| {
            for stmt in block {
                if let StmtKind::Switch { cases, .. } = &mut stmt.kind {
                    cases.iter_mut().for_each(|case| integers.check(program, &mut case.written));
                }
            }
        });
    });
}

/// Adds globals that nothing uses. Every loose uniform has a place in `$Globals`. A translation of
/// the whole file also keeps that file's constants, and the resources of an HLSL source.
pub fn keep_declared(program: &Program, reach: &mut Reach, is_whole_file: bool) {
    let is_hlsl = program.language == Language::Hlsl;
    let supplied =
        program.functions.iter().flat_map(|it| &it.parameters).filter_map(|it| it.uniform);
    let supplied: FxHashSet<GlobalId> = supplied.collect();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        let is_own = program.sources.text(global.span) == Some(&global.name)
            && program.sources.included_place(global.span).is_none();
        let is_plain = |init: &Expr| {
            !init.contains(&|part| {
                let is_word = |it: Scalar| it.size() == 4;
                matches!(part.kind, ExprKind::Call(..))
                    || matches!(part.kind, ExprKind::Global(id) if program[id].storage != Storage::Constant)
                    || !program.types.scalar_of(part.ty).is_some_and(is_word)
            })
        };
        let is_resource =
            program.types.is_resource(super::intrinsics::innermost(program, global.ty));
        let is_kept = match global.storage {
            _ if supplied.contains(&id) => false,
            Storage::Override { .. } => is_hlsl,
            Storage::Uniform => {
                is_hlsl && (!is_resource || global.loose || is_whole_file && is_own)
            }
            Storage::Constant => {
                is_whole_file && is_own && global.init.as_ref().is_some_and(is_plain)
            }
            _ => false,
        };
        if is_kept {
            reach.add_global(program, id);
        }
    }
}

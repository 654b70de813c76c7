//! Gives overrides their values before a shader is written.

use crate::Reach;
use shaderlens_model::{Diagnostic, Scalar, Span, suggest};
use shaderlens_tree::{
    Constants, Evaluator, Expr, ExprKind, GlobalId, Length, Literal, Program, Storage, Type, fold,
    visit_exprs,
};

/// Gives overrides the values asked for (`WriteOptions::constants`) as their defaults.
pub fn set_overrides(program: &mut Program, values: &[(String, String)]) -> Result<(), Diagnostic> {
    for (key, text) in values {
        let id = find(program, key)?;
        let (ty, span) = (program[id].ty, program[id].span);
        let literal = program.types.scalar_of(ty).and_then(|scalar| parse(text.trim(), scalar));
        let Some(literal) = literal else {
            let (name, ty) = (&program[id].name, program.types.name(ty, program.language));
            return Err(Diagnostic::error(
                format!("`{name}` is of type `{ty}`, which cannot hold `{text}`"),
                span,
            ));
        };
        program[id].init = Some(Expr::literal(literal, ty, span));
    }
    if values.is_empty() { Ok(()) } else { measure(program).map(drop) }
}

/// Makes every override a `Storage::Constant` with its default, and fixes the lengths and workgroup
/// sizes that rest on them. One without a default becomes 1, and the result says so to the host.
pub fn fix_overrides(program: &mut Program) -> Result<Vec<String>, Diagnostic> {
    let overrides: Vec<_> = (0..program.globals.len() as u32)
        .map(GlobalId)
        .filter(|&id| matches!(program[id].storage, Storage::Override { .. }))
        .collect();
    if overrides.is_empty() {
        return Ok(Vec::new());
    }
    let (reach, mut changes) = (Reach::of(program), Vec::new());
    for &id in &overrides {
        let (ty, span) = (program[id].ty, program[id].span);
        if program[id].init.is_none() {
            let scalar = program.types.scalar_of(ty).unwrap_or(Scalar::U32);
            let one = fold::convert(Literal::Int(1), Scalar::I32, scalar);
            program[id].init = Some(Expr::literal(one.unwrap_or(Literal::Float(1.0)), ty, span));
            if reach.has_global(id) {
                let name = &program[id].name;
                changes.push(format!(
                    "`{name}` has no default and cannot be set by the host, so it is 1; compile with `--set {name}=VALUE`"
                ));
            }
        }
    }
    for (id, length) in measure(program)? {
        program.types.fix_length(id, length);
    }
    for id in overrides {
        (program[id].storage, program[id].qualifiers.constant) = (Storage::Constant, true);
    }
    for index in 0..program.entry_points.len() {
        let overrides = std::mem::take(&mut program.entry_points[index].workgroup_overrides);
        for (axis, id) in overrides.into_iter().enumerate() {
            let Some(id) = id else { continue };
            let size = Expr::new(ExprKind::Global(id), program[id].ty, Span::default());
            program.entry_points[index].written_size[axis].get_or_insert(size);
        }
    }
    Ok(changes)
}

fn find(program: &Program, key: &str) -> Result<GlobalId, Diagnostic> {
    let mut names = Vec::new();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if let Storage::Override { id: number, derived: false } = global.storage {
            if global.name == key || number.is_some_and(|number| key.parse() == Ok(number)) {
                return Ok(id);
            }
            names.push(global.name.as_str());
        }
    }
    let advice = suggest(key, names);
    Err(Diagnostic::error(
        format!("there is no override or specialisation constant `{key}`{advice}"),
        None,
    ))
}

fn parse(text: &str, scalar: Scalar) -> Option<Literal> {
    if let Ok(truth) = text.parse() {
        return (scalar == Scalar::Bool).then_some(Literal::Bool(truth));
    }
    if scalar.is_float() {
        let value = Literal::Float(text.parse().ok()?);
        let value = fold::convert(value, Scalar::F64, scalar).unwrap_or(value);
        return matches!(value, Literal::Float(value) if value.is_finite()).then_some(value);
    }
    let value = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let (value, bits) = value.ok().map(|value| (value, fold::wrap(value as i64, scalar)))?;
    (fold::exact(bits, scalar) == value)
        .then(|| fold::convert(Literal::Int(bits), scalar, scalar))?
}

/// Brings workgroup sizes up to date, and gives the length of each array that rests on an override.
/// What rests on one without a default is left out.
fn measure(program: &mut Program) -> Result<Vec<(GlobalId, u32)>, Diagnostic> {
    let (constants, reach) = (Constants::of(program), Reach::of(program));
    let evaluator = Evaluator::new(program, &constants);
    let count = |id: GlobalId, what: &str| {
        let global = Expr::new(ExprKind::Global(id), program[id].ty, Span::default());
        match evaluator.default_literal(&global) {
            Some((Literal::Int(count), _)) if !(1..=i64::from(i32::MAX)).contains(&count) => {
                let message = format!(
                    "this gives {what} of {count}; set the constants that it rests on to give 1 or more"
                );
                Err(Diagnostic::error(message, program[id].span))
            }
            Some((Literal::Int(count), _)) => Ok(Some(count as u32)),
            _ => Ok(None),
        }
    };
    let mut lengths = Vec::new();
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        if matches!(program[id].storage, Storage::Override { .. }) {
            lengths.extend(evaluator.default_length(id).map(|(length, _)| (id, length)));
        }
    }
    for ty in reach.types() {
        // An array of nothing is fine until it is used, as it is in Vulkan.
        if let Type::Array(_, Length::Override(id)) = program.types[ty]
            && !lengths.contains(&(id, 0))
        {
            count(id, "an array length")?;
        }
    }
    let mut fault = None;
    let check = &mut |expr: &Expr| {
        if let (ExprKind::Construct(parts), Type::Array(_, Length::Override(id))) =
            (&expr.kind, program.types[expr.ty])
            && let Some(&(_, length)) =
                lengths.iter().find(|it| it.0 == id && it.1 as usize != parts.len())
        {
            let message = format!(
                "this array has {} elements, but its length is set to {length}",
                parts.len()
            );
            fault.get_or_insert(Diagnostic::error(message, expr.span));
        }
    };
    reach
        .functions
        .iter()
        .for_each(|&id| visit_exprs(program[id].body.as_deref().unwrap_or_default(), check));
    reach
        .globals
        .iter()
        .filter_map(|&id| program[id].init.as_ref())
        .for_each(|init| init.visit(check));
    let mut sizes = Vec::new();
    for entry in &program.entry_points {
        let mut size = entry.workgroup_size;
        for (size, id) in size.iter_mut().zip(entry.workgroup_overrides) {
            if let Some(id) = id {
                *size = count(id, "a workgroup size")?.unwrap_or(*size);
            }
        }
        sizes.push(size);
    }
    for (entry, size) in program.entry_points.iter_mut().zip(sizes) {
        entry.workgroup_size = size;
    }
    fault.map_or(Ok(lengths), Err)
}

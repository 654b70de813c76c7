//! WGSL lets a name hide a built-in one, so a name is changed only where that would matter.

use crate::print::built_in_name;
use rustc_hash::FxHashSet;
use shaderlens_model::Language;
use shaderlens_raise::Reach;
use shaderlens_tree::{BufferKind, Expr, Program, Storage, Type, Types, visit_exprs};

/// Puts an underscore after each name that would hide something which the output uses, and tells a
/// block's struct from its variable.
pub fn unhide_built_ins(program: &mut Program, reach: &Reach) {
    let mut everywhere = declaration_words(program, reach);
    let Program { types, globals, functions, entry_points, .. } = program;
    for id in &reach.functions {
        let (function, mut used) = (&mut functions[id.index()], FxHashSet::default());
        let body = function.body.as_deref().unwrap_or_default();
        visit_exprs(body, &mut |expr| note(types, expr, &mut used));
        function.locals.iter_mut().for_each(|local| rename(&mut local.name, &used));
        everywhere.extend(used);
    }
    for init in reach.globals.iter().flat_map(|id| &globals[id.index()].init) {
        init.visit(&mut |expr| note(types, expr, &mut everywhere));
    }
    for global in reach.globals.iter().map(|id| &globals[id.index()]) {
        if let Type::Buffer(buffer) = types[global.ty]
            && let Type::Struct(id) = types[buffer.contents]
            && types[id].name == global.name
        {
            types[id].name += "Block";
        }
    }
    let names = (globals.iter_mut().map(|it| &mut it.name))
        .chain(functions.iter_mut().map(|it| &mut it.name))
        .chain(entry_points.iter_mut().map(|it| &mut it.name))
        .chain(types.structs.iter_mut().map(|it| &mut it.name));
    names.for_each(|name| rename(name, &everywhere));
}

fn note(types: &Types, expr: &Expr, used: &mut FxHashSet<String>) {
    used.extend(built_in_name(types, expr));
}

fn rename(name: &mut String, used: &FxHashSet<String>) {
    if used.contains(name.trim_matches(|c: char| !c.is_alphanumeric() && c != '_')) {
        name.push('_');
    }
}

/// The address spaces, access modes, formats and types of handles.
fn declaration_words(program: &Program, reach: &Reach) -> FxHashSet<String> {
    let mut text = String::new();
    for ty in reach.types() {
        match program.types[ty] {
            Type::Buffer(buffer) => text.push_str(match buffer.kind {
                BufferKind::Constant | BufferKind::ParameterBlock => "uniform",
                BufferKind::PushConstant => "immediate",
                _ => "storage read read_write",
            }),
            Type::Texture(_) | Type::Sampler { .. } => {
                text += &program.types.name(ty, Language::Wgsl)
            }
            _ => continue,
        }
        text.push(' ');
    }
    for &id in &reach.globals {
        match program[id].storage {
            Storage::Private => text += "private ",
            Storage::Workgroup => text += "workgroup ",
            _ => {}
        }
    }
    if reach.functions.iter().flat_map(|&id| &program[id].parameters).any(|it| it.space.is_some()) {
        text += "function private workgroup uniform storage read_write";
    }
    text.split([' ', '<', '>', ',']).filter(|it| !it.is_empty()).map(String::from).collect()
}

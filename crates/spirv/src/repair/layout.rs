//! Only types in buffers may have offsets and strides (VUID-StandaloneSpirv-None-10684), but naga
//! gives them to every type. Here values and other memory get plain types, buffers keep theirs, and
//! a type that is needed both ways gets a twin, with a copy at each load and store.

use crate::grammar::{Op, class, decoration, read_string};
use crate::module::{Code, Globals, Id, Instruction, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Diagnostic;

/// Before SPIR-V 1.4, a copy between twins names every part. This bounds those of one module.
const COPIED_PARTS: usize = 60_000;

pub fn separate_layouts(module: &mut Module) -> Result<(), Diagnostic> {
    let (mut in_buffers, mut plain) = (FxHashSet::default(), FxHashSet::default());
    let mut seen = vec![false; module.bound as usize];
    for instruction in module.sections().flatten() {
        if !std::mem::replace(&mut seen[instruction.ty as usize], true) {
            reach(&module.globals, instruction.ty, &mut plain);
        }
        if instruction.op == Op::TypePointer {
            let set = if is_buffer(instruction.word(0)) { &mut in_buffers } else { &mut plain };
            reach(&module.globals, instruction.word(1), set);
        }
    }

    let types = module.types();
    let mut twins: FxHashMap<Id, Id> = FxHashMap::default();
    for mut global in module.globals.take() {
        let mut laid_out = |id| twins.get(&id).copied().unwrap_or(id);
        if in_buffers.contains(&global.id) && plain.contains(&global.id) {
            let mut twin = Instruction { id: module.new_id(), ..global.clone() };
            twin.replace_uses(&mut laid_out);
            twins.insert(global.id, twin.id);
            module.globals.push(twin);
        } else if in_buffers.contains(&global.id)
            || global.op == Op::TypePointer && is_buffer(global.word(0))
        {
            global.replace_uses(&mut laid_out);
        }
        module.globals.push(global);
    }

    module.annotations.retain_mut(|annotation| {
        let target = annotation.word(0);
        let kind = annotation.word(if annotation.op == Op::Decorate { 1 } else { 2 });
        use decoration::{ARRAY_STRIDE, BLOCK, COL_MAJOR, MATRIX_STRIDE, OFFSET};
        if !matches!(kind, ARRAY_STRIDE | BLOCK | COL_MAJOR | MATRIX_STRIDE | OFFSET) {
            return true;
        }
        annotation.words[0] = twins.get(&target).copied().unwrap_or(target);
        // The outputs of a mesh shader are blocks without a layout.
        in_buffers.contains(&target) || kind == BLOCK
    });
    if twins.is_empty() {
        return Ok(());
    }
    let named = module.debug.iter().filter(|it| twins.contains_key(&it.word(0)));
    for mut name in named.cloned().collect::<Vec<_>>() {
        match (name.op, twins.get(&name.word(0))) {
            (Op::Name, Some(&twin)) => {
                module.name(twin, &format!("{}_layout", read_string(&name.words[1..])));
            }
            (Op::MemberName, Some(&twin)) => {
                name.words[0] = twin;
                module.debug.push(name);
            }
            _ => {}
        }
    }
    copy_between_twins(module, &twins, &types)
}

fn is_buffer(class: u32) -> bool {
    matches!(class, class::UNIFORM | class::STORAGE_BUFFER | class::PUSH_CONSTANT)
}

fn reach(globals: &Globals, ty: Id, found: &mut FxHashSet<Id>) {
    if let Some(aggregate) = globals.get(ty)
        && matches!(aggregate.op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray)
        && found.insert(ty)
    {
        aggregate.for_each_use(|part| reach(globals, part, found));
    }
}

fn copy_between_twins(
    module: &mut Module,
    twins: &FxHashMap<Id, Id>,
    types: &[Id],
) -> Result<(), Diagnostic> {
    let mut budget = COPIED_PARTS;
    module.rewrite_code(&mut |code, mut instruction| {
        let value_type = match instruction.op {
            Op::Load => instruction.ty,
            Op::Store => types[instruction.word(1) as usize],
            _ => return code.push(instruction),
        };
        let pointer = code.module.globals.pointer(types[instruction.word(0) as usize]);
        let twin = twins.get(&value_type).filter(|_| pointer.is_some_and(|it| is_buffer(it.0)));
        match twin {
            Some(&twin) if instruction.op == Op::Load => {
                let loaded = code.value(Op::Load, twin, &instruction.words);
                copy(code, loaded, twin, value_type, &mut budget);
                code.finish_as(instruction.id);
            }
            Some(&twin) => {
                instruction.words[1] =
                    copy(code, instruction.word(1), value_type, twin, &mut budget);
                code.push(instruction);
            }
            None => code.push(instruction),
        }
    });
    if budget == 0 {
        let message = "copying arrays this large to or from a buffer needs SPIR-V 1.4 or later";
        return Err(Diagnostic::error(message, None));
    }
    Ok(())
}

fn copy(code: &mut Code, value: Id, from: Id, to: Id, budget: &mut usize) -> Id {
    if from == to {
        return value;
    }
    if code.module.minor_version() >= 4 {
        return code.value(Op::CopyLogical, to, &[value]);
    }
    let [sources, targets] = [from, to].map(|ty| match code.module.globals.array(ty) {
        Some((element, length)) => vec![element; (length as usize).min(*budget)],
        None => code.module.globals.get(ty).map(|ty| ty.words.to_vec()).unwrap_or_default(),
    });
    *budget = budget.saturating_sub(sources.len());
    let copy_part = |(index, (from, to))| {
        let part = code.value(Op::CompositeExtract, from, &[value, index]);
        copy(code, part, from, to, budget)
    };
    let parts: Vec<Id> = (0..).zip(sources.into_iter().zip(targets)).map(copy_part).collect();
    code.value(Op::CompositeConstruct, to, &parts)
}

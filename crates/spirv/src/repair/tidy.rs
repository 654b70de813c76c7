//! Removes what nothing uses, and numbers ids in the order of their definitions.

use crate::grammar::{Op, class, decoration, read_string};
use crate::module::{Id, Instruction, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::output::LineOrigin;

/// naga keeps an aliased array apart from the type that it stands for, yet assigns one to the other.
pub fn merge_equal_globals(module: &mut Module) {
    let strides = module.decorated(decoration::ARRAY_STRIDE);
    let (mut first_with, mut merged) = (FxHashMap::default(), FxHashMap::default());
    for mut global in module.globals.take() {
        if !merged.is_empty() {
            global.replace_uses(&mut |id| merged.get(&id).copied().unwrap_or(id));
        }
        let contents = (global.op, global.ty, global.words.clone(), strides.get(&global.id));
        let first = *first_with.entry(contents).or_insert(global.id);
        if first == global.id || matches!(global.op, Op::TypeStruct | Op::Variable) {
            module.globals.push(global);
        } else {
            merged.insert(global.id, first);
        }
    }
    if merged.is_empty() {
        return;
    }
    for instruction in module.functions.iter_mut().flatten() {
        instruction.replace_uses(&mut |id| merged.get(&id).copied().unwrap_or(id));
    }
}

/// Removes each branch to the very next block, if nothing else refers to that block.
pub fn join_blocks(module: &mut Module) {
    let uses = module.use_counts(|it| it.id == 0 || it.op == Op::Phi);
    for function in &mut module.functions {
        let mut kept = 0;
        for at in 0..function.len() {
            let label = &function[at];
            if let [.., before, branch] = &function[..kept]
                && label.op == Op::Label
                && (branch.op, branch.word(0)) == (Op::Branch, label.id)
                && before.op != Op::LoopMerge
                && uses[label.id as usize] == 1
            {
                kept -= 1;
            } else {
                function.swap(kept, at);
                kept += 1;
            }
        }
        function.truncate(kept);
    }
}

/// The source's own functions stay even if nothing calls them, unless one entry point was picked.
pub fn remove_unused(module: &mut Module, one_entry_point: bool) {
    let types = module.types();
    let mut used = vec![false; module.bound as usize];
    fn keep(used: &mut [bool], instruction: &Instruction) {
        used[instruction.id as usize] = true;
        instruction.for_each_use(|id| used[id as usize] = true);
    }
    module.preamble.iter().filter(|it| it.id == 0).for_each(|it| keep(&mut used, it));

    // Everything that can go is defined before its uses, so one walk backwards finds it all.
    for function in module.functions.iter_mut().rev() {
        let is_source = matches!(function[0].origin, LineOrigin::Source(_));
        if !used[function[0].id as usize] && (one_entry_point || !is_source) {
            function.clear();
        }
        function.iter().filter(|it| it.op == Op::Phi).for_each(|it| keep(&mut used, it));
        function.reverse();
        function.retain(|instruction| {
            let is_handle = || {
                let pointer = module.globals.pointer(types[instruction.word(0) as usize]);
                matches!(pointer, Some((class::UNIFORM_CONSTANT, _)))
            };
            let is_pure =
                instruction.op == Op::AccessChain || instruction.op == Op::Load && is_handle();
            let kept = !is_pure || used[instruction.id as usize];
            if kept {
                keep(&mut used, instruction);
            }
            kept
        });
        function.reverse();
    }
    module.functions.retain(|function| !function.is_empty());
    for global in module.globals.iter().rev() {
        if used[global.id as usize] || global.op == Op::Variable {
            keep(&mut used, global);
        }
    }
    for global in module.globals.take().into_iter().filter(|it| used[it.id as usize]) {
        module.globals.push(global);
    }

    module.preamble.retain(|it| it.id == 0 || used[it.id as usize]);
    let prints = |it: &Instruction| {
        it.op == Op::ExtInstImport && read_string(&it.words).starts_with("NonSemantic")
    };
    if !module.preamble.iter().any(prints) {
        module.remove_extension("SPV_KHR_non_semantic_info");
    }
    let mut seen = FxHashSet::default();
    module.annotations.retain(|it| used[it.word(0) as usize] && seen.insert(it.words.clone()));
    // Equal scalars share an id, so one constant's name would label every other use of its value.
    let mut named = FxHashSet::default();
    module.debug.retain(|it| match (it.op, it.word(0)) {
        (Op::String, _) => used[it.id as usize],
        (Op::Name, id) => {
            let is_scalar = module.globals.get(id).is_some_and(|global| {
                use Op::{Constant, ConstantFalse, ConstantNull, ConstantTrue};
                matches!(global.op, Constant | ConstantTrue | ConstantFalse | ConstantNull)
            });
            used[id as usize] && !is_scalar && named.insert(id)
        }
        (_, id) => used[id as usize],
    });
}

pub fn renumber(module: &mut Module) {
    let mut numbers: Vec<Id> = vec![0; module.bound as usize];
    let mut bound = 1;
    for instruction in module.sections().flatten().filter(|it| it.id != 0) {
        numbers[instruction.id as usize] = bound;
        bound += 1;
    }
    module.bound = bound;
    let mut globals = module.globals.take();
    let sections = [&mut module.preamble, &mut module.debug, &mut module.annotations, &mut globals];
    for instruction in sections.into_iter().chain(&mut module.functions).flatten() {
        instruction.id = numbers[instruction.id as usize];
        instruction.replace_uses(&mut |id| numbers[id as usize]);
    }
    globals.into_iter().for_each(|global| module.globals.push(global));
    module.debug.sort_by_cached_key(|it| if it.op == Op::String { 0 } else { it.word(0) });
    module.annotations.sort_by_cached_key(|it| it.word(0));
}

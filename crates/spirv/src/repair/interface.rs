//! Vulkan's rules for built-in variables and arrays of resources.

use crate::grammar::{Op, capability, class, decoration};
use crate::module::{Id, Instruction, Module};
use rustc_hash::FxHashMap;

const SAMPLE_MASK: u32 = 20;

/// `SampleMask` is an array of one word, not the word itself.
pub fn make_sample_masks_arrays(module: &mut Module) {
    let mut masks = module.decorated(decoration::BUILT_IN);
    masks.retain(|_, built_in| *built_in == SAMPLE_MASK);
    if masks.is_empty() {
        return;
    }
    let mut word_pointers = FxHashMap::default();
    let (variables, rest): (Vec<_>, Vec<_>) =
        module.globals.take().into_iter().partition(|global| masks.contains_key(&global.id));
    rest.into_iter().for_each(|global| module.globals.push(global));
    for mut variable in variables {
        if let Some((class, word)) = module.globals.pointer(variable.ty)
            && module.globals.array(word).is_none()
        {
            word_pointers.insert(variable.id, variable.ty);
            let one = module.uint(1);
            let array = module.intern(Op::TypeArray, 0, &[word, one]);
            variable.ty = module.intern(Op::TypePointer, 0, &[class, array]);
        }
        module.globals.push(variable);
    }
    module.rewrite_code(&mut |code, mut instruction| {
        if let (Op::Load | Op::Store, Some(&ty)) =
            (instruction.op, word_pointers.get(&instruction.word(0)))
        {
            let first = code.module.uint(0);
            instruction.words[0] = code.value(Op::AccessChain, ty, &[instruction.word(0), first]);
        }
        code.push(instruction);
    });
}

/// A texture or sampler parameter is a pointer, but naga passes an element of an array by value.
pub fn pass_handles_by_pointer(module: &mut Module) {
    let types = module.types();
    let mut pointers: FxHashMap<Id, Id> = FxHashMap::default();
    for instruction in module.functions.iter_mut().flatten() {
        match instruction.op {
            Op::Load => {
                let pointer = module.globals.pointer(types[instruction.word(0) as usize]);
                if matches!(pointer, Some((class::UNIFORM_CONSTANT, _))) {
                    pointers.insert(instruction.id, instruction.word(0));
                }
            }
            Op::FunctionCall => {
                instruction.replace_uses(&mut |id| pointers.get(&id).copied().unwrap_or(id));
            }
            _ => {}
        }
    }
}

/// Each buffer of an array is a `Block`, and an array without a length needs a capability.
pub fn decorate_resource_arrays(module: &mut Module) {
    let mut blocks = module.decorated(decoration::BLOCK);
    let resource = |variable: &Instruction| {
        let (class, pointee) = module.globals.pointer(variable.ty)?;
        let array = module.globals.get(pointee)?;
        (variable.op == Op::Variable
            && matches!(class, class::UNIFORM_CONSTANT | class::UNIFORM | class::STORAGE_BUFFER)
            && matches!(array.op, Op::TypeArray | Op::TypeRuntimeArray))
        .then_some((class, array.op, array.word(0)))
    };
    let arrays: Vec<_> = module.globals.iter().filter_map(resource).collect();
    for (class, op, element) in arrays {
        if class != class::UNIFORM_CONSTANT && blocks.insert(element, 0).is_none() {
            module.decorate(element, decoration::BLOCK);
        }
        if op == Op::TypeRuntimeArray {
            module.require(capability::RUNTIME_DESCRIPTOR_ARRAY);
            module.extend("SPV_EXT_descriptor_indexing");
        }
    }
}

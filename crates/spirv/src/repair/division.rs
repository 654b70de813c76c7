//! naga guards integer division with a helper function, even when the divisor is a safe constant.

use crate::grammar::Op;
use crate::module::{Function, Globals, Id, Instruction, Module};
use rustc_hash::FxHashMap;
use shaderlens_model::output::LineOrigin;

pub fn divide_directly_by_constants(module: &mut Module) {
    let is_generated = |function: &Function| function[0].origin == LineOrigin::Generated;
    if !module.functions.iter().any(is_generated) {
        return;
    }
    let names: FxHashMap<Id, String> =
        module.names().filter(|(_, name)| name == "naga_div" || name == "naga_mod").collect();
    let mut helpers = FxHashMap::default();
    for function in module.functions.iter().filter(|it| is_generated(it)) {
        let Some(name) = names.get(&function[0].id) else { continue };
        // Vulkan leaves `OpSRem` undefined for negative operands, so that helper stays.
        let op = function.iter().map(|instruction| instruction.op).find(|&op| match op {
            Op::UDiv | Op::SDiv => name == "naga_div",
            _ => op == Op::UMod,
        });
        helpers.extend(op.map(|op| (function[0].id, op)));
    }
    for call in module.functions.iter_mut().flatten().filter(|it| it.op == Op::FunctionCall) {
        if let Some(&op) = helpers.get(&call.word(0))
            && is_positive(&module.globals, call.word(2))
            && module.globals.get(call.word(2)).is_some_and(|divisor| divisor.ty == call.ty)
        {
            *call = Instruction { op, words: call.words[1..].into(), ..*call };
        }
    }
}

fn is_positive(globals: &Globals, constant: Id) -> bool {
    globals.get(constant).is_some_and(|constant| match constant.op {
        Op::Constant => constant.word(0) != 0 && constant.words.iter().all(|&word| word < 1 << 31),
        Op::ConstantComposite => constant.words.iter().all(|&part| is_positive(globals, part)),
        _ => false,
    })
}

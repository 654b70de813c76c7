//! Drops the types and constants that folding has left without a use.

use crate::grammar::Op;
use crate::module::{Instruction, Module};

pub fn run(module: &mut Module) {
    let mut is_used = vec![false; module.bound as usize];
    fn mark(is_used: &mut [bool], instruction: &Instruction) {
        is_used[instruction.ty as usize] = true;
        instruction.for_each_operand(&mut |id| is_used[id as usize] = true);
    }
    module.code().chain(&module.preamble).for_each(|it| mark(&mut is_used, it));
    let built_ins = module.annotations.iter().filter(|it| {
        it.op == Op::Decorate && it.word(1) == crate::grammar::word!(DECORATION, BuiltIn)
    });
    built_ins.for_each(|it| mark(&mut is_used, it));
    for global in module.globals.iter().rev() {
        let is_interface = matches!(
            global.op,
            Op::Variable | Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse
        );
        if is_interface || is_used[global.id as usize] {
            is_used[global.id as usize] = true;
            mark(&mut is_used, global);
        }
    }
    let is_kept = |it: &Instruction| {
        it.op == Op::String
            || is_used[it.word(0) as usize]
            || module.globals.get(it.word(0)).is_none()
    };
    module.debug.retain(is_kept);
    module.annotations.retain(is_kept);
    module.globals.retain(&|global| is_used[global.id as usize]);
}

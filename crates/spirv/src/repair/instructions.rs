//! Single instructions that naga writes with the wrong operands.

use crate::grammar::Op;
use crate::module::{Code, Id, Instruction, Module};

const FREXP_STRUCT: u32 = 52;

/// Storage and multisampled images have no levels to name.
pub fn query_images_without_levels(module: &mut Module) {
    let types = module.types();
    for query in module.functions.iter_mut().flatten().filter(|it| it.op == Op::ImageQuerySizeLod) {
        let image = module.globals.get_if(Op::TypeImage, types[query.word(0) as usize]);
        if image.is_some_and(|image| image.word(4) == 1 || image.word(5) != 1) {
            query.op = Op::ImageQuerySize;
            query.words.truncate(1);
        }
    }
}

/// naga makes the exponent as wide as the float, where SPIR-V always has 32 bits.
pub fn give_frexp_32_bit_exponents(module: &mut Module) {
    let is_frexp = |it: &Instruction| it.op == Op::ExtInst && it.word(1) == FREXP_STRUCT;
    if !module.functions.iter().flatten().any(is_frexp) {
        return;
    }
    module.rewrite_code(&mut |code, frexp| {
        let result = code.module.globals.get(frexp.ty).filter(|_| is_frexp(&frexp));
        let Some((float, exponent)) = result.map(|it| (it.word(0), it.word(1))) else {
            return code.push(frexp);
        };
        let int = int_like(code, exponent);
        if int == exponent {
            return code.push(frexp);
        }
        let pair = code.module.intern(Op::TypeStruct, 0, &[float, int]);
        let pair = code.value(Op::ExtInst, pair, &frexp.words);
        let fraction = code.value(Op::CompositeExtract, float, &[pair, 0]);
        let power = code.value(Op::CompositeExtract, int, &[pair, 1]);
        let power = code.value(Op::SConvert, exponent, &[power]);
        code.push(Instruction::new(Op::CompositeConstruct, frexp.ty, frexp.id, &[fraction, power]));
    });
}

fn int_like(code: &mut Code, model: Id) -> Id {
    let int = code.module.intern(Op::TypeInt, 0, &[32, 1]);
    match code.module.globals.get_if(Op::TypeVector, model).map(|vector| vector.word(1)) {
        Some(length) => code.module.intern(Op::TypeVector, 0, &[int, length]),
        None => int,
    }
}

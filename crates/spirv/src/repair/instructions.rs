//! Single instructions that naga writes wrongly, or not at all.

use crate::grammar::{Op, capability};
use crate::module::{Code, Id, Instruction, Module};

const FREXP_STRUCT: u32 = 52;
const EXCLUSIVE_SCAN: u32 = 2;
/// The memory semantics for buffers, workgroup memory and images.
const ANY_MEMORY: u32 = 0x40 | 0x100 | 0x800;
const ACQUIRE_RELEASE: u32 = 0x8;

/// Vulkan has no subgroup memory, so a subgroup's barrier orders the kinds that it does have.
pub fn give_barriers_memory_to_order(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    for barrier in functions.iter_mut().flatten() {
        if let (Op::ControlBarrier | Op::MemoryBarrier, Some(semantics)) =
            (barrier.op, barrier.words.last_mut())
            && module.globals.get(*semantics).is_some_and(|it| it.word(0) & ANY_MEMORY == 0)
        {
            *semantics = module.uint(ACQUIRE_RELEASE | ANY_MEMORY);
        }
    }
    module.functions = functions;
}

/// naga has no election, so front ends ask whether the lanes before this one number zero.
pub fn elect_natively(module: &mut Module) {
    if !module.capabilities.iter().any(|it| it.word(0) == capability::GROUP_ARITHMETIC) {
        return;
    }
    let (zero, one, uses) = (module.uint(0), module.uint(1), module.use_counts(|_| true));
    module.rewrite_code(&mut |code, test| {
        let counts_lanes = |scan: &mut Instruction| {
            scan.op == Op::GroupNonUniformIAdd
                && scan.words[1..] == [EXCLUSIVE_SCAN, one]
                && (test.op, &test.words[..]) == (Op::IEqual, &[scan.id, zero][..])
                && uses[scan.id as usize] == 1
        };
        match code.out.pop_if(counts_lanes) {
            Some(scan) => {
                code.module.require(capability::GROUP_NON_UNIFORM);
                code.push(Instruction::new(
                    Op::GroupNonUniformElect,
                    test.ty,
                    test.id,
                    &scan.words[..1],
                ));
            }
            None => code.push(test),
        }
    });
    let arithmetic = Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32;
    if !module.has_code(|it| arithmetic.contains(&(it.op as u32))) {
        module.capabilities.retain(|it| it.word(0) != capability::GROUP_ARITHMETIC);
    }
}

/// Storage and multisampled images have no levels to name.
pub fn query_images_without_levels(module: &mut Module) {
    if !module.has_code(|it| it.op == Op::ImageQuerySizeLod) {
        return;
    }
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
    if !module.has_code(is_frexp) {
        return;
    }
    module.rewrite_code(&mut |code, frexp| {
        let result = code.module.globals.get(frexp.ty).filter(|_| is_frexp(&frexp));
        let Some((float, exponent)) = result.map(|it| (it.word(0), it.word(1))) else {
            return code.push(frexp);
        };
        let int = integer_like(code, exponent, &[32, 1]);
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

/// `!=` holds for a NaN, and an integer is widened by its own signedness, not its result's.
pub fn compare_and_convert_as_sources_do(module: &mut Module) {
    if !module.has_code(|it| matches!(it.op, Op::FOrdNotEqual | Op::SConvert | Op::UConvert)) {
        return;
    }
    let types = module.types();
    module.rewrite_code(&mut |code, mut instruction| {
        if instruction.op == Op::FOrdNotEqual {
            instruction.op = Op::FUnordNotEqual;
        }
        if matches!(instruction.op, Op::SConvert | Op::UConvert) {
            let integer = |ty: Id| {
                let globals = &code.module.globals;
                let scalar = globals.get_if(Op::TypeVector, ty).map_or(ty, |vector| vector.word(0));
                globals.get(scalar).map_or((0, false), |it| (it.word(0), it.word(1) == 1))
            };
            match (integer(types[instruction.word(0) as usize]), integer(instruction.ty)) {
                ((_, true), _) => instruction.op = Op::SConvert,
                // `OpUConvert` cannot give a signed type.
                ((from, false), (to, true)) if from < to => {
                    let unsigned = integer_like(code, instruction.ty, &[to, 0]);
                    instruction.words[0] = code.value(Op::UConvert, unsigned, &instruction.words);
                    instruction.op = Op::Bitcast;
                }
                _ => {}
            }
        }
        code.push(instruction);
    });
}

/// A constant vector lists scalars of its own type. naga leaves named and zero vectors in one, and
/// to clamp unsigned texel coordinates it builds an unsigned vector from signed constants.
pub fn match_constants_to_their_vectors(module: &mut Module) {
    for mut global in module.globals.take() {
        let vector = module.globals.get_if(Op::TypeVector, global.ty);
        if let (Op::ConstantComposite, Some(scalar)) = (global.op, vector.map(|it| it.word(0))) {
            for part in std::mem::take(&mut global.words) {
                let inner = module.globals.get(part).and_then(|it| {
                    let length = module.globals.get_if(Op::TypeVector, it.ty)?.word(1);
                    Some((it.words.clone(), length as usize))
                });
                match inner {
                    Some((scalars, length)) if scalars.len() == length => {
                        global.words.extend(scalars.iter().copied())
                    }
                    Some((_, length)) => {
                        let zero = module.intern(Op::ConstantNull, scalar, &[]);
                        global.words.extend(std::iter::repeat_n(zero, length));
                    }
                    None => global.words.push(part),
                }
            }
            for part in &mut global.words {
                let constant = module.globals.get_if(Op::Constant, *part);
                if let Some(words) =
                    constant.filter(|it| it.ty != scalar).map(|it| it.words.clone())
                {
                    *part = module.intern(Op::Constant, scalar, &words);
                }
            }
        }
        module.globals.push(global);
    }
}

/// `scalar` is a width and a signedness.
fn integer_like(code: &mut Code, model: Id, scalar: &[u32]) -> Id {
    let int = code.module.intern(Op::TypeInt, 0, scalar);
    match code.module.globals.get_if(Op::TypeVector, model).map(|vector| vector.word(1)) {
        Some(length) => code.module.intern(Op::TypeVector, 0, &[int, length]),
        None => int,
    }
}

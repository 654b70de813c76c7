//! Declares the capabilities that naga forgets, and drops those that it asks for without need.

use crate::grammar::{Op, capability::*, class, decoration, encoding};
use crate::module::Module;
use rustc_hash::FxHashSet;
use shaderlens_model::Diagnostic;

const BASE_VERTEX: u32 = 4424;
const BASE_INSTANCE: u32 = 4425;

pub fn declare(module: &mut Module) -> Result<(), Diagnostic> {
    let by_type = [FLOAT16, FLOAT64, INT8, INT16, INT64];
    let storage = [STORAGE_BUFFER_16, UNIFORM_16, PUSH_CONSTANT_16, INPUT_OUTPUT_16];
    module
        .capabilities
        .retain(|it| !by_type.contains(&it.word(0)) && !storage.contains(&it.word(0)));
    module.remove_extension("SPV_KHR_16bit_storage");

    let mut needed = Vec::new();
    let mut with_16_bits = FxHashSet::default();
    for global in module.globals.iter() {
        let is_scalar = matches!(global.op, Op::TypeInt | Op::TypeFloat);
        let mut has_16_bits = is_scalar && global.word(0) == 16;
        global.for_each_use(|id| has_16_bits |= with_16_bits.contains(&id));
        if has_16_bits {
            with_16_bits.insert(global.id);
        }
        needed.push(match (global.op, &global.words[..]) {
            (Op::TypeInt, [8, _]) => INT8,
            (Op::TypeInt, [16, _]) => INT16,
            (Op::TypeInt, [64, _]) => INT64,
            (Op::TypeFloat, [16]) => FLOAT16,
            (Op::TypeFloat, [64]) => FLOAT64,
            (Op::TypeFloat, [16, encoding::BFLOAT16]) => BFLOAT16,
            (Op::TypeFloat, [8, _]) => FLOAT8,
            (Op::Variable, [class, ..]) if with_16_bits.contains(&global.id) => match *class {
                class::STORAGE_BUFFER => STORAGE_BUFFER_16,
                class::UNIFORM => UNIFORM_16,
                class::PUSH_CONSTANT => PUSH_CONSTANT_16,
                class::INPUT | class::OUTPUT => INPUT_OUTPUT_16,
                _ => continue,
            },
            _ => continue,
        });
    }
    let types = module.types();
    for read in module.functions.iter().flatten().filter(|it| it.op == Op::ImageRead) {
        let image = module.globals.get(types[read.word(0) as usize]);
        needed.extend(image.filter(|image| image.word(6) == 0).map(|_| READ_WITHOUT_FORMAT));
    }
    let built_ins = module.decorated(decoration::BUILT_IN);
    if built_ins.values().any(|&built_in| matches!(built_in, BASE_VERTEX | BASE_INSTANCE)) {
        needed.push(DRAW_PARAMETERS);
    }

    let before_1_3 = module.minor_version() < 3;
    for capability in needed {
        module.require(capability);
        match capability {
            BFLOAT16 => module.extend("SPV_KHR_bfloat16"),
            FLOAT8 => module.extend("SPV_EXT_float8"),
            DRAW_PARAMETERS if before_1_3 => module.extend("SPV_KHR_shader_draw_parameters"),
            _ if before_1_3 && storage.contains(&capability) => {
                module.extend("SPV_KHR_16bit_storage");
            }
            _ => {}
        }
    }
    let subgroups = GROUP_NON_UNIFORM..GROUP_NON_UNIFORM + 8;
    if module.capabilities.iter().any(|it| subgroups.contains(&it.word(0))) && before_1_3 {
        return Err(Diagnostic::error("subgroups need SPIR-V 1.3 or later", None));
    }
    module.capabilities.sort_by_cached_key(|it| it.word(0));
    Ok(())
}

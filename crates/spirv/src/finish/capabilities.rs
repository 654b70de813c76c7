//! The capabilities that types need, and the extensions that capabilities need.

use super::{Descriptors, Marks};
use crate::grammar::{Op, class, encoding, word};
use crate::module::{Instruction, Module};

/// Bits for the narrow scalars that a type holds. Those of the last two are only ever moved.
const INT8: u8 = 1;
const INT16: u8 = 2;
const FLOAT16: u8 = 4;
const FLOAT8: u8 = 8;
const BFLOAT16: u8 = 16;

macro_rules! extensions {
    ($($($capability:ident)|+ => $name:literal $core:literal,)*) => {
        /// Its extension, and the minor version from which it needs none.
        fn extension(capability: u32) -> Option<(&'static str, u8)> {
            $(if $(capability == word!(CAPABILITY, $capability))||+ { return Some(($name, $core)); })*
            None
        }
    };
}

extensions! {
    DrawParameters => "SPV_KHR_shader_draw_parameters" 3,
    MultiView => "SPV_KHR_multiview" 3,
    StorageBuffer16BitAccess | UniformAndStorageBuffer16BitAccess | StoragePushConstant16
        | StorageInputOutput16 => "SPV_KHR_16bit_storage" 3,
    StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8
        => "SPV_KHR_8bit_storage" 5,
    ShaderNonUniform | RuntimeDescriptorArray | InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing | StorageTexelBufferArrayDynamicIndexing
        => "SPV_EXT_descriptor_indexing" 5,
    DemoteToHelperInvocation => "SPV_EXT_demote_to_helper_invocation" 6,
    DotProduct => "SPV_KHR_integer_dot_product" 6,
    TensorsARM => "SPV_ARM_tensors" 7,
    Float8EXT => "SPV_EXT_float8" 7,
    BFloat16TypeKHR => "SPV_KHR_bfloat16" 7,
    Int64ImageEXT => "SPV_EXT_shader_image_int64" 7,
    FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric" 7,
    ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR
        => "SPV_KHR_compute_shader_derivatives" 7,
    AtomicFloat32AddEXT | AtomicFloat64AddEXT => "SPV_EXT_shader_atomic_float_add" 7,
    AtomicFloat16AddEXT => "SPV_EXT_shader_atomic_float16_add" 7,
    AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT
        => "SPV_EXT_shader_atomic_float_min_max" 7,
}

pub fn run(module: &mut Module, marks: &Marks) {
    let (mut needed, mut narrow) = (Vec::new(), vec![0; module.bound as usize]);
    for global in module.globals.iter().filter(|it| it.ty == 0) {
        let bits = &mut 0;
        match (global.op, &global.words[..]) {
            (Op::TypeInt, [8, _]) => *bits = INT8,
            (Op::TypeInt, [16, _]) => *bits = INT16,
            (Op::TypeInt, [64, _]) => needed.push(word!(CAPABILITY, Int64)),
            (Op::TypeFloat, [16]) => *bits = FLOAT16,
            (Op::TypeFloat, [64]) => needed.push(word!(CAPABILITY, Float64)),
            (Op::TypeFloat, [16, encoding::BFLOAT16]) => {
                *bits = BFLOAT16;
                needed.push(word!(CAPABILITY, BFloat16TypeKHR));
            }
            (Op::TypeFloat, [8, _]) => {
                *bits = FLOAT8;
                needed.push(word!(CAPABILITY, Float8EXT));
            }
            _ => global.for_each_operand(&mut |id| *bits |= narrow[id as usize]),
        }
        narrow[global.id as usize] = *bits;
    }
    if module.globals.iter().any(|it| narrow[it.id as usize] != 0) {
        for_narrow_scalars(module, marks, &narrow, &mut needed);
    }
    needed.into_iter().for_each(|capability| module.require(capability));
    if module.has(word!(CAPABILITY, AtomicFloat16AddEXT)) {
        module.extend("SPV_EXT_shader_atomic_float_add");
    }
    let extensions: Vec<_> =
        module.capabilities.iter().filter_map(|it| extension(it.word(0))).collect();
    for (name, core) in extensions {
        if module.minor_version < core {
            module.extend(name);
        }
    }
}

/// A device may be able to load, store and convert narrow scalars, and yet not compute with them.
fn for_narrow_scalars(module: &Module, marks: &Marks, narrow: &[u8], needed: &mut Vec<u32>) {
    let (types, mut computed) = (module.types(), 0);
    let is_aggregate = |ty| {
        let op = module.globals.get(ty).map(|it| it.op);
        matches!(op, Some(Op::TypeStruct | Op::TypeArray))
    };
    for instruction in module.globals.iter().chain(module.code()) {
        let own = narrow[instruction.ty as usize];
        match instruction.op {
            Op::Variable => match storage(instruction, marks, module.minor_version) {
                Some([of_bytes, of_pairs]) => {
                    needed.extend((own & (INT8 | FLOAT8) != 0).then_some(of_bytes));
                    needed.extend((own & (INT16 | FLOAT16 | BFLOAT16) != 0).then_some(of_pairs));
                }
                None => computed |= own,
            },
            Op::Load | Op::CopyObject if !is_aggregate(instruction.ty) => {}
            Op::Store if !is_aggregate(types[instruction.word(1) as usize]) => {}
            Op::AccessChain | Op::ArrayLength | Op::FConvert | Op::SConvert | Op::UConvert => {}
            _ => {
                computed |= own;
                instruction
                    .for_each_operand(&mut |id| computed |= narrow[types[id as usize] as usize]);
            }
        }
    }
    // A validator takes even the name of a value for a use of it.
    for name in module.debug.iter().filter(|it| it.op == Op::Name) {
        let ty = types[name.word(0) as usize];
        if module.globals.get(ty).is_some_and(|ty| ty.op != Op::TypePointer) {
            computed |= narrow[ty as usize];
        }
    }
    // Without any storage of their size, the types themselves need the capabilities.
    let stored = module.globals.iter().filter(|it| it.op == Op::Variable);
    let stored = stored.fold(0, |all, it| all | narrow[it.ty as usize]);
    computed |= module.globals.iter().fold(0, |all, it| all | narrow[it.id as usize]) & !stored;
    let arithmetic = [
        (INT8, word!(CAPABILITY, Int8)),
        (INT16, word!(CAPABILITY, Int16)),
        (FLOAT16, word!(CAPABILITY, Float16)),
    ];
    needed.extend(arithmetic.iter().filter(|it| computed & it.0 != 0).map(|it| it.1));
}

/// What a variable needs to hold scalars of 8 bits and of 16, if the host or another stage sees it.
fn storage(variable: &Instruction, marks: &Marks, minor_version: u8) -> Option<[u32; 2]> {
    let uniform_bytes = word!(CAPABILITY, UniformAndStorageBuffer8BitAccess);
    Some(match marks.resources.get(&variable.id).map(|it| it.0) {
        Some(Descriptors::StorageBuffer) => [
            if minor_version < 3 {
                uniform_bytes
            } else {
                word!(CAPABILITY, StorageBuffer8BitAccess)
            },
            word!(CAPABILITY, StorageBuffer16BitAccess),
        ],
        Some(Descriptors::UniformBuffer) => {
            [uniform_bytes, word!(CAPABILITY, UniformAndStorageBuffer16BitAccess)]
        }
        Some(Descriptors::PushConstant) => {
            [word!(CAPABILITY, StoragePushConstant8), word!(CAPABILITY, StoragePushConstant16)]
        }
        _ if matches!(variable.word(0), class::INPUT | class::OUTPUT) => {
            [word!(CAPABILITY, Int8), word!(CAPABILITY, StorageInputOutput16)]
        }
        _ => return None,
    })
}

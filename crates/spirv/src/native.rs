//! Puts native types and instructions in place of intrinsics and their portable bodies.

use crate::grammar::{Op, capability, class, decoration, encoding};
use crate::module::{Code, Id, Instruction, Module};
use rustc_hash::FxHashMap;
use shaderlens_ir::intrinsics::{Native, carrier};
use shaderlens_model::reflection::{Access, ResourceKind};
use shaderlens_model::{Reflection, Scalar};

#[derive(Clone, Copy)]
struct Tensor {
    variable: Id,
    ty: Id,
    element: Scalar,
    arrayed: bool,
}

pub fn replace_intrinsics(module: &mut Module, reflection: &Reflection) {
    let tensors = declare_tensors(module, reflection);
    let natives: FxHashMap<Id, Native> =
        module.names().filter_map(|(id, name)| Some((id, Native::from_name(&name)?))).collect();
    if natives.is_empty() {
        return;
    }
    // A function reaches its tensor itself or through a callee, which comes before it.
    let mut reached = tensors;
    for function in &module.functions {
        let mut tensor = None;
        for instruction in function {
            instruction.for_each_use(|id| tensor = tensor.or(reached.get(&id).copied()));
        }
        if let Some(tensor) = tensor {
            reached.insert(function[0].id, tensor);
        }
    }
    module.functions.retain(|function| !natives.contains_key(&function[0].id));

    let types = module.types();
    module.rewrite_code(&mut |code, call| {
        let native = natives.get(&call.word(0)).filter(|_| call.op == Op::FunctionCall);
        let tensor = reached.get(&call.word(0)).copied();
        match (native.copied(), tensor) {
            (Some(Native::Decode { from }), _) => {
                let value = to_native(code, from, call.word(1), types[call.word(1) as usize]);
                code.push(Instruction::new(Op::FConvert, call.ty, call.id, &[value]));
            }
            (Some(Native::Encode { to, saturate }), _) => {
                encode(code, &call, types[call.word(1) as usize], to, saturate);
            }
            (Some(native), Some(tensor)) => access_tensor(code, &call, native, tensor, &types),
            _ => code.push(call),
        }
    });
}

fn declare_tensors(module: &mut Module, reflection: &Reflection) -> FxHashMap<Id, Tensor> {
    let mut tensors = FxHashMap::default();
    if !reflection.resources.iter().any(|it| matches!(it.kind, ResourceKind::Tensor(_))) {
        return tensors;
    }
    let sets = module.decorated(decoration::DESCRIPTOR_SET);
    let bindings = module.decorated(decoration::BINDING);
    let names: FxHashMap<Id, String> = module.names().collect();
    let mut found = Vec::new();
    for global in module.globals.take() {
        let slot = sets.get(&global.id).zip(bindings.get(&global.id));
        let resource = slot.and_then(|(&set, &binding)| {
            reflection.resources.iter().find_map(|resource| match &resource.kind {
                ResourceKind::Tensor(tensor)
                    if resource
                        .binding
                        .is_some_and(|it| (it.group, it.binding) == (set, binding))
                        && names.get(&global.id) == Some(&resource.name) =>
                {
                    Some((tensor, resource.count))
                }
                _ => None,
            })
        });
        match resource {
            Some((tensor, count)) => found.push((global, tensor, count)),
            None => module.globals.push(global),
        }
    }
    for (mut variable, tensor, count) in found {
        module.require(capability::TENSORS);
        module.extend("SPV_ARM_tensors");
        let operands = [scalar_type(module, tensor.element), module.uint(tensor.rank)];
        let ty = module.intern(Op::TypeTensorARM, 0, &operands);
        let whole = match count {
            None => ty,
            Some(0) => module.intern(Op::TypeRuntimeArray, 0, &[ty]),
            Some(count) => array_type(module, ty, count),
        };
        variable.ty = module.intern(Op::TypePointer, 0, &[class::UNIFORM_CONSTANT, whole]);
        variable.words = [class::UNIFORM_CONSTANT][..].into();
        if tensor.access == Access::Write {
            module.decorate(variable.id, decoration::NON_READABLE);
        }
        let (element, arrayed) = (tensor.element, count.is_some());
        tensors.insert(variable.id, Tensor { variable: variable.id, ty, element, arrayed });
        module.globals.push(variable);
    }
    tensors
}

fn access_tensor(
    code: &mut Code,
    call: &Instruction,
    native: Native,
    tensor: Tensor,
    types: &[Id],
) {
    let mut arguments = call.words[1..].iter().copied();
    let mut next = || arguments.next().unwrap_or(0);
    let mut pointer = tensor.variable;
    if tensor.arrayed {
        let index = next();
        if code.module.globals.get(index).is_none() {
            code.module.require(capability::TENSOR_ARRAY_DYNAMIC_INDEXING);
        }
        let ty = code.module.intern(Op::TypePointer, 0, &[class::UNIFORM_CONSTANT, tensor.ty]);
        pointer = code.value(Op::AccessChain, ty, &[pointer, index]);
    }
    let mut words = vec![code.value(Op::Load, tensor.ty, &[pointer]), next()];
    match native {
        Native::TensorRead { fallback, non_temporal } => {
            if fallback || non_temporal {
                words.push(u32::from(non_temporal) | u32::from(fallback) << 1);
            }
            if fallback {
                let value = next();
                words.push(to_native(code, tensor.element, value, types[value as usize]));
            }
            let ty = shaped_like(code.module, call.ty, tensor.element);
            let value = code.value(Op::TensorReadARM, ty, &words);
            to_carrier(code, tensor.element, value, call.ty);
            code.finish_as(call.id);
        }
        Native::TensorWrite { non_temporal } => {
            let value = next();
            words.push(to_native(code, tensor.element, value, types[value as usize]));
            words.extend(non_temporal.then_some(1));
            code.push(Instruction::new(Op::TensorWriteARM, 0, 0, &words));
        }
        _ => code.push(Instruction::new(Op::TensorQuerySizeARM, call.ty, call.id, &words)),
    }
}

fn encode(code: &mut Code, call: &Instruction, from: Id, to: Scalar, saturate: bool) {
    let globals = &code.module.globals;
    let component = globals.get_if(Op::TypeVector, from).map_or(from, |vector| vector.word(0));
    let op = match globals.get_if(Op::TypeInt, component).map(|integer| integer.word(1)) {
        Some(0) => Op::ConvertUToF,
        Some(_) => Op::ConvertSToF,
        None => Op::FConvert,
    };
    let ty = shaped_like(code.module, call.ty, to);
    let value = code.value(op, ty, &[call.word(1)]);
    if saturate && to.size() == 1 {
        code.module.decorate(value, decoration::SATURATED_FLOAT8);
    }
    to_carrier(code, to, value, call.ty);
    code.finish_as(call.id);
}

fn is_carried(scalar: Scalar) -> bool {
    scalar != Scalar::Bool && u32::from(carrier(scalar).width) != scalar.size()
}

/// The integer type as wide as a carried scalar, and the instruction that resizes it.
fn bits_of(scalar: Scalar) -> (Scalar, Op) {
    match scalar {
        Scalar::I8 => (Scalar::I8, Op::SConvert),
        Scalar::BF16 => (Scalar::U16, Op::UConvert),
        _ => (Scalar::U8, Op::UConvert),
    }
}

/// Converts a scalar, vector or array of the type `carried`.
fn to_native(code: &mut Code, scalar: Scalar, value: Id, carried: Id) -> Id {
    if !is_carried(scalar) {
        return value;
    }
    let ty = shaped_like(code.module, carried, scalar);
    if let Some((element, length)) = code.module.globals.array(carried) {
        let convert = |index| {
            let part = code.value(Op::CompositeExtract, element, &[value, index]);
            to_native(code, scalar, part, element)
        };
        let parts: Vec<Id> = (0..length).map(convert).collect();
        return code.value(Op::CompositeConstruct, ty, &parts);
    }
    let (integer, resize) = bits_of(scalar);
    let integer_type = shaped_like(code.module, carried, integer);
    let bits = code.value(resize, integer_type, &[value]);
    if integer == scalar { bits } else { code.value(Op::Bitcast, ty, &[bits]) }
}

fn to_carrier(code: &mut Code, scalar: Scalar, mut value: Id, carried: Id) -> Id {
    if !is_carried(scalar) {
        return value;
    }
    if let Some((element, length)) = code.module.globals.array(carried) {
        let native = scalar_type(code.module, scalar);
        let convert = |index| {
            let part = code.value(Op::CompositeExtract, native, &[value, index]);
            to_carrier(code, scalar, part, element)
        };
        let parts: Vec<Id> = (0..length).map(convert).collect();
        return code.value(Op::CompositeConstruct, carried, &parts);
    }
    let (integer, resize) = bits_of(scalar);
    if integer != scalar {
        let integer_type = shaped_like(code.module, carried, integer);
        value = code.value(Op::Bitcast, integer_type, &[value]);
    }
    code.value(resize, carried, &[value])
}

/// The scalar, vector or array type like `model`, but of `scalar`.
fn shaped_like(module: &mut Module, model: Id, scalar: Scalar) -> Id {
    let component = scalar_type(module, scalar);
    match module.globals.get(model).map(|ty| (ty.op, ty.word(0), ty.word(1))) {
        Some((Op::TypeVector | Op::TypeArray, element, _)) if element == component => model,
        Some((op @ (Op::TypeVector | Op::TypeArray), _, length)) => {
            module.intern(op, 0, &[component, length])
        }
        _ => component,
    }
}

fn array_type(module: &mut Module, element: Id, length: u32) -> Id {
    let length = module.uint(length);
    module.intern(Op::TypeArray, 0, &[element, length])
}

fn scalar_type(module: &mut Module, scalar: Scalar) -> Id {
    let width = scalar.size() * 8;
    match scalar {
        Scalar::Bool => module.intern(Op::TypeBool, 0, &[]),
        Scalar::BF16 => module.intern(Op::TypeFloat, 0, &[width, encoding::BFLOAT16]),
        Scalar::E4M3 => module.intern(Op::TypeFloat, 0, &[width, encoding::E4M3]),
        Scalar::E5M2 => module.intern(Op::TypeFloat, 0, &[width, encoding::E5M2]),
        _ if scalar.is_float() => module.intern(Op::TypeFloat, 0, &[width]),
        _ => module.intern(Op::TypeInt, 0, &[width, scalar.is_signed_integer().into()]),
    }
}

//! naga gives `frexp` of an `f16` a 16-bit exponent, a type that WGSL does not have.

use naga::{Module, PredeclaredType, Scalar, TypeInner};
use shaderlens_ir::passes::retype;

/// Only for a shader that has no 16-bit integers of its own.
pub fn widen_exponents(module: &mut Module) {
    let mut results = module.special_types.predeclared_types.keys();
    if !results.any(|key| matches!(key, PredeclaredType::FrexpResult { scalar: Scalar::F16, .. })) {
        return;
    }
    retype(module, &mut |types, ty| match &mut ty.inner {
        TypeInner::Scalar(scalar) | TypeInner::Vector { scalar, .. } if *scalar == Scalar::I16 => {
            *scalar = Scalar::I32;
        }
        TypeInner::Struct { members, span }
            if ty.name.as_ref().is_some_and(|it| it.starts_with("__frexp")) =>
        {
            let size = types[members[1].ty].inner.components().unwrap_or(1).next_power_of_two() * 4;
            (members[1].offset, *span) = (size, 2 * size);
        }
        _ => {}
    });
}

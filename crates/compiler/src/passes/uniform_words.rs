//! Reads a uniform buffer as rows of four words, where the target would lay its type out otherwise.

use super::place::{Place, ROW};
use naga::{
    AddressSpace, ArraySize, Expression, GlobalVariable, Handle, Module, Scalar, Span, Type,
    TypeInner, VectorSize,
};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};
use std::num::NonZeroU32;

/// Leaves alone the buffers whose types `fit`. Returns whether there were others.
pub fn run(module: &mut Module, fit: &dyn Fn(&Module, Handle<Type>) -> bool) -> bool {
    let misfits = module.global_variables.iter().filter(|(_, global)| {
        let is_array = matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. });
        global.space == AddressSpace::Uniform && !is_array && !fit(module, global.ty)
    });
    let types: FxHashMap<_, _> = misfits.map(|(handle, global)| (handle, global.ty)).collect();
    if types.is_empty() {
        return false;
    }
    let row = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 };
    let base = module.types.insert(Type { name: None, inner: row }, Span::UNDEFINED);
    let mut sorted: Vec<_> = types.iter().collect();
    sorted.sort_unstable();
    for (&global, &ty) in sorted {
        let rows = module.types[ty].inner.size(module.to_ctx()).div_ceil(ROW);
        let size = ArraySize::Constant(NonZeroU32::new(rows).unwrap_or(NonZeroU32::MIN));
        let inner = TypeInner::Array { base, size, stride: ROW };
        module.global_variables[global].ty =
            module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
    }
    rewrite(module, &mut Words { types, places: FxHashMap::default() });
    true
}

struct Words {
    /// The type that each buffer had.
    types: FxHashMap<Handle<GlobalVariable>, Handle<Type>>,
    /// What each pointer into one of them stands for.
    places: FxHashMap<Value, Place>,
}

impl Rewrite for Words {
    fn begin(&mut self, _: &mut Builder, _: &naga::Function) {
        self.places.clear();
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let place = match expression {
            Expression::GlobalVariable(global) if self.types.contains_key(&global) => {
                let buffer = builder.add(expression);
                Place::in_rows(buffer, self.types[&global])
            }
            Expression::AccessIndex { base, index } if self.places.contains_key(&base) => {
                self.places[&base].part(builder, index)
            }
            Expression::Access { base, index } if self.places.contains_key(&base) => {
                self.places[&base].element(builder, index)
            }
            Expression::Load { pointer } if self.places.contains_key(&pointer) => {
                return self.places[&pointer].load(builder);
            }
            _ => return builder.add(expression),
        };
        let placeholder = builder.uint(0);
        self.places.insert(placeholder, place);
        placeholder
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::layout::fits_registers;
    use shaderlens_ir::passes::testing::after;

    fn run(ty: &str, read: &str) -> String {
        let source = format!(
            "struct S {{ a: vec4f, m: {ty} }} @group(0) @binding(0) var<uniform> u: S;
            fn f(i: u32) -> f32 {{ return {read}; }}"
        );
        after(&source, |module| _ = super::run(module, &fits_registers))
    }

    #[test]
    fn a_two_row_matrix_is_read_from_words() {
        let text = run("mat3x2f", "u.m[1].y");
        assert!(text.contains("u: array<vec4<u32>, 3>"), "{text}");
        assert!(text.contains("= u[1];") && text.contains(".w);"), "{text}");
        assert!(run("mat3x2f", "u.m[i].y").contains("((i * 8u) + 20u)"));
    }

    #[test]
    fn a_buffer_that_fits_keeps_its_type() {
        assert!(run("mat3x3f", "u.m[i].y").contains("u: S"));
    }
}

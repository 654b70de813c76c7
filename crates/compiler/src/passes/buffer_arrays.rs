//! naga's HLSL and GLSL have no arrays of buffers. Each becomes one buffer and a variable that is set
//! before every access, and in the text the buffer's name is then indexed by that variable.

use super::layout::is_buffer;
use naga::{
    AddressSpace, ArraySize, Expression, GlobalVariable, Handle, MemoryDecorations, Module,
};
use naga::{Scalar, Span, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};

pub struct BufferArray {
    pub buffer: Handle<GlobalVariable>,
    pub size: ArraySize,
}

/// The one variable is named `index_name`.
pub fn run(module: &mut Module, index_name: &str) -> Vec<BufferArray> {
    let mut arrays = Vec::new();
    for (buffer, global) in module.global_variables.iter_mut() {
        if let TypeInner::BindingArray { base, size } = module.types[global.ty].inner
            && is_buffer(global.space)
        {
            global.ty = base;
            arrays.push(BufferArray { buffer, size });
        }
    }
    if !arrays.is_empty() {
        let uint = Type { name: None, inner: TypeInner::Scalar(Scalar::U32) };
        let index = GlobalVariable {
            name: Some(index_name.into()),
            space: AddressSpace::Private,
            binding: None,
            ty: module.types.insert(uint, Span::UNDEFINED),
            init: None,
            memory_decorations: MemoryDecorations::empty(),
        };
        let index = module.global_variables.append(index, Span::UNDEFINED);
        rewrite(module, &mut Collapse { arrays: &arrays, index, chosen: FxHashMap::default() });
    }
    arrays
}

struct Collapse<'a> {
    arrays: &'a [BufferArray],
    index: Handle<GlobalVariable>,
    /// Which buffer of its array each pointer leads into.
    chosen: FxHashMap<Value, Value>,
}

impl Collapse<'_> {
    /// Sets the variable, if `pointer` leads into one of the buffers.
    fn choose(&self, builder: &mut Builder, pointer: Value) {
        if let Some(&index) = self.chosen.get(&pointer) {
            let variable = builder.add(Expression::GlobalVariable(self.index));
            builder.store(variable, index);
        }
    }
}

impl Rewrite for Collapse<'_> {
    fn begin(&mut self, _: &mut Builder, _: &naga::Function) {
        self.chosen.clear();
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let base = match expression {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
            Expression::Load { pointer } => {
                self.choose(builder, pointer);
                return builder.add(expression);
            }
            Expression::ArrayLength(pointer) if self.chosen.contains_key(&pointer) => {
                self.choose(builder, pointer);
                // A name has it read here, while the variable is right.
                let length = builder.add(expression);
                builder.function.named_expressions.insert(length, "count".into());
                return length;
            }
            _ => return builder.add(expression),
        };
        let root = builder.function.expressions[base].clone();
        let is_array = |global| self.arrays.iter().any(|array| array.buffer == global);
        let (pointer, index) = match (self.chosen.get(&base), &root, &expression) {
            (Some(&index), ..) => (builder.add(expression), index),
            (None, &Expression::GlobalVariable(it), &Expression::Access { index, .. })
                if is_array(it) =>
            {
                (builder.add(root), builder.convert(index, Scalar::U32))
            }
            (None, &Expression::GlobalVariable(it), &Expression::AccessIndex { index, .. })
                if is_array(it) =>
            {
                (builder.add(root), builder.uint(index))
            }
            _ => return builder.add(expression),
        };
        self.chosen.insert(pointer, index);
        pointer
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        if let Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } = statement {
            self.choose(builder, pointer);
        }
        builder.push(statement);
        None
    }
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn the_index_is_set_before_each_access() {
        let source = "enable wgpu_binding_array; struct S { n: u32 }
            @group(0) @binding(0) var<storage, read_write> b: binding_array<S, 2>;
            fn f(i: u32) { b[1].n = b[i].n; }";
        let text = after(source, |module| assert_eq!(super::run(module, "which").len(), 1));
        assert!(text.contains("b: S;") && text.contains("which = i; let"), "{text}");
        assert!(text.contains("which = 1u; b.n ="), "{text}");
    }
}

//! Puts several buffers of words, such as tensors, into one binding.

use super::binding_of;
use crate::intrinsics::tensor::word_buffer;
use crate::passes::{Builder, Rewrite, Value, rewrite};
use naga::{BinaryOperator, Expression, GlobalVariable, Handle, Module, Span};
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Binding;

/// The directory that begins a pack of buffers of these sizes, and the byte offset of each buffer,
/// then of the end. Word `k` of the directory is the word at which buffer `k` starts.
pub fn pack_offsets(sizes: &[usize]) -> (Vec<u8>, Vec<usize>) {
    let mut offsets = vec![4 * sizes.len()];
    for (index, size) in sizes.iter().enumerate() {
        offsets.push(offsets[index] + size.next_multiple_of(4));
    }
    let starts = offsets[..sizes.len()].iter();
    (starts.flat_map(|offset| ((offset / 4) as u32).to_le_bytes()).collect(), offsets)
}

/// Replaces the buffers at `bindings` with one writable buffer at the first of them, laid out by
/// [`pack_offsets`]. They must be tensors or textures made into buffers, which check their own bounds.
pub fn pack_buffers(module: &mut Module, bindings: &[Binding]) {
    let Some(&first) = bindings.first() else { return };
    let slot = |global| bindings.iter().position(|&it| Some(it) == binding_of(global));
    let globals = module.global_variables.iter();
    let slots =
        globals.filter_map(|(handle, global)| Some((handle, slot(global)? as u32))).collect();
    let pack = word_buffer(module, "pack", first, true, true);
    let pack = module.global_variables.append(pack, Span::UNDEFINED);
    rewrite(module, &mut Pack { pack, slots, pointers: Default::default() });
}

struct Pack {
    pack: Handle<GlobalVariable>,
    slots: FxHashMap<Handle<GlobalVariable>, u32>,
    /// The pointers to the pack in this function, and the slot that each stands for.
    pointers: FxHashMap<Value, u32>,
}

impl Rewrite for Pack {
    fn begin(&mut self, _: &mut Builder, _: &naga::Function) {
        self.pointers.clear();
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let (base, index) = match expression {
            Expression::GlobalVariable(global) if self.slots.contains_key(&global) => {
                let pointer = builder.add(Expression::GlobalVariable(self.pack));
                self.pointers.insert(pointer, self.slots[&global]);
                return pointer;
            }
            Expression::Access { base, index } if self.pointers.contains_key(&base) => {
                (base, index)
            }
            Expression::AccessIndex { base, index } if self.pointers.contains_key(&base) => {
                (base, builder.uint(index))
            }
            _ => return builder.add(expression),
        };
        let entry = builder.member(base, self.pointers[&base]);
        let start = builder.load(entry);
        let index = builder.binary(BinaryOperator::Add, start, index);
        builder.element(base, index)
    }
}

//! Buffers seen as 32-bit words, as WGSL text for the bodies of intrinsics.

use naga::{AddressSpace, GlobalVariable, Handle, Module, TypeInner};

/// A storage buffer called `words`, which is an array of `u32` or of `atomic<u32>`.
#[derive(Clone, Copy)]
pub(super) struct Words {
    pub atomic: bool,
}

impl Words {
    pub fn declaration(self) -> String {
        let word = if self.atomic { "atomic<u32>" } else { "u32" };
        format!("@group(0) @binding(0) var<storage, read_write> words: array<{word}>;")
    }

    pub fn load(self, index: &str) -> String {
        match self.atomic {
            true => format!("atomicLoad(&words[{index}])"),
            false => format!("words[{index}]"),
        }
    }

    pub fn store(self, index: &str, value: &str) -> String {
        match self.atomic {
            true => format!("atomicStore(&words[{index}], {value});"),
            false => format!("words[{index}] = {value};"),
        }
    }
}

/// Statements that store the low bytes of `bits` at the byte `offset` within `word`. Two atomics that
/// touch only those bytes cannot undo a neighbour's store, as a load and a store could.
pub(super) fn store_bytes(word: &str, offset: &str, bytes: u32, bits: &str) -> String {
    let mask = u32::MAX >> (32 - 8 * bytes);
    format!(
        "let shift = (({offset}) & 3u) * 8u;
         atomicAnd(&{word}, ~({mask}u << shift));
         atomicOr(&{word}, (({bits}) & {mask}u) << shift);"
    )
}

pub(super) fn narrow_store(module: &Module, buffer: Handle<GlobalVariable>, bytes: u32) -> String {
    let global = &module.global_variables[buffer];
    let (ty, which, path) = match module.types[global.ty].inner {
        TypeInner::BindingArray { .. } => ("binding_array<Block>", "which: u32,", "[which].words"),
        TypeInner::Struct { .. } => ("Block", "", ".words"),
        _ => ("array<atomic<u32>>", "", ""),
    };
    let declaration = match global.space {
        AddressSpace::WorkGroup => "var<workgroup> words: array<atomic<u32>, 1>;".into(),
        _ => format!("@group(0) @binding(0) var<storage, read_write> words: {ty};"),
    };
    let store = store_bytes(&format!("words{path}[offset / 4u]"), "offset", bytes, "value");
    format!(
        "struct Block {{ words: array<atomic<u32>> }} {declaration}
         fn store{}_OF_GLOBAL({which} offset: u32, value: u32) {{ {store} }}",
        bytes * 8
    )
}

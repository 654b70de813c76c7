//! Built-in functions and operators, as data.

mod functions;
mod signature;
pub mod textures;

pub use signature::{Choice, Overload};

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Those with rules that a row cannot state.
pub const SPECIAL: [&str; 20] = [
    "arrayLength",
    "atomicAdd",
    "atomicAnd",
    "atomicCompareExchangeWeak",
    "atomicExchange",
    "atomicLoad",
    "atomicMax",
    "atomicMin",
    "atomicOr",
    "atomicStore",
    "atomicStoreMax",
    "atomicStoreMin",
    "atomicSub",
    "atomicXor",
    "bitcast",
    "bufferArrayView",
    "bufferLength",
    "bufferView",
    "debugPrintf",
    "workgroupUniformLoad",
];

static OVERLOADS: LazyLock<FxHashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let mut overloads = FxHashMap::<_, Vec<_>>::default();
    for (signatures, scalars, meanings) in functions::ROWS {
        for (name, op) in *meanings {
            let parse = |signature| Overload::new(signature, scalars, op.as_ref());
            overloads.entry(*name).or_default().extend(signatures.split("; ").map(parse));
        }
    }
    overloads
});

/// Of a function or an operator on numbers.
pub fn overloads(name: &str) -> &'static [Overload] {
    OVERLOADS.get(name).map_or(&[], Vec::as_slice)
}

pub fn exists(name: &str) -> bool {
    OVERLOADS.contains_key(name)
        || SPECIAL.contains(&name)
        || textures::forms(name).next().is_some()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    OVERLOADS.keys().copied().chain(SPECIAL).chain(textures::FORMS.iter().map(|form| form.name))
}

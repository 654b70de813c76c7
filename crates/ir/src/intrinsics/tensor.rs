//! `GL_ARM_tensors` over storage buffers.
//!
//! One buffer holds a tensor, or a whole array of them. It begins with a header of `1 + rank` words
//! for each: the index of the word where its elements start, then its dimensions, outermost first.
//! Elements are tightly packed in row-major order, a `bool` taking four bytes.

use super::wgsl_name;
use super::words::{Words, store_bytes};
use naga::{AddressSpace, GlobalVariable, Handle, Module, StorageAccess, Type, TypeInner};
use shaderlens_model::Scalar;
use shaderlens_model::reflection::{Access, Binding, Tensor};
use std::ops::Range;

/// Where the parts of a tensor's buffer lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorLayout {
    /// The first bytes of the buffer.
    pub header: Vec<u8>,
    /// The bytes of each tensor's elements.
    pub data: Vec<Range<usize>>,
    /// The size of the buffer in bytes, a multiple of 8.
    pub size: usize,
}

impl TensorLayout {
    /// Takes one shape, or one for each tensor of an array. `None` if they need 2 GiB or more.
    pub fn new(element: Scalar, shapes: &[&[u32]]) -> Option<Self> {
        let header_size: usize = shapes.iter().map(|shape| 4 * (1 + shape.len())).sum();
        let mut layout =
            Self { header: Vec::new(), data: Vec::new(), size: header_size.next_multiple_of(8) };
        for shape in shapes {
            let bytes = shape.iter().try_fold(element.size(), |bytes, &n| bytes.checked_mul(n))?;
            let end = i32::try_from(layout.size as u64 + u64::from(bytes)).ok()? as usize;
            layout.header.extend((layout.size as u32 / 4).to_le_bytes());
            layout.header.extend(shape.iter().flat_map(|dimension| dimension.to_le_bytes()));
            layout.data.push(layout.size..end);
            layout.size = end.next_multiple_of(8);
        }
        Some(layout)
    }
}

/// A tensor, or an array of them, and the global that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TensorVariable {
    pub global: Handle<GlobalVariable>,
    pub element: Scalar,
    pub rank: u32,
    /// Its intrinsics then take an index first.
    pub arrayed: bool,
    atomic: bool,
}

impl TensorVariable {
    /// Adds the global. Reflection must list it as a tensor with the same binding.
    pub fn declare(
        module: &mut Module,
        name: &str,
        binding: Binding,
        tensor: &Tensor,
        arrayed: bool,
        span: naga::Span,
    ) -> Self {
        let writable = tensor.access != Access::Read;
        let atomic = writable && tensor.element.size() < 4;
        let global = word_buffer(module, name, binding, writable, atomic);
        let global = module.global_variables.append(global, span);
        Self { global, element: tensor.element, rank: tensor.rank, arrayed, atomic }
    }

    fn words(self) -> Words {
        Words { atomic: self.atomic }
    }

    /// The parameter that picks one of an array, the argument that passes it on, and its header.
    fn which(self) -> (&'static str, &'static str, String) {
        match self.arrayed {
            true => ("which: u32,", "which,", format!("which * {}u", self.rank + 1)),
            false => ("", "", "0u".into()),
        }
    }

    /// Declares the buffer, and a function that gives an element's byte offset, or 0 out of bounds.
    fn preamble(self) -> String {
        let (which, _, header) = self.which();
        let steps: String = (0..self.rank)
            .map(|axis| {
                let size = self.words().load(&format!("{header} + {}u", axis + 1));
                format!(
                    "let size{axis} = {size};
                     if at[{axis}] >= size{axis} {{ return 0u; }}
                     index = index * size{axis} + at[{axis}];"
                )
            })
            .collect();
        format!(
            "{} fn tensor_offset_OF_GLOBAL({which} at: array<u32, {}>) -> u32 {{
                 var index = 0u; {steps}
                 return {} * 4u + index * {}u;
             }}",
            self.words().declaration(),
            self.rank,
            self.words().load(&header),
            self.element.size(),
        )
    }

    /// A loop over `length` elements at `next`. A coordinate that would wrap stays out of bounds.
    fn along_innermost(self, length: u32, statement: &str) -> String {
        let last = self.rank.saturating_sub(1);
        format!(
            "var next = at;
             for (var i = 0u; i < {length}u; i++) {{
                 next[{last}] = max(at[{last}], at[{last}] + i);
                 {statement}
             }}"
        )
    }

    pub(super) fn reader(self, length: Option<u32>, fallback: bool, non_temporal: bool) -> String {
        let (which, pass_which, _) = self.which();
        let (ty, rank) = (wgsl_name(self.element), self.rank);
        let word = self.words().load("offset / 4u");
        let pair = format!("u64({word}) | (u64({}) << 32u)", self.words().load("offset / 4u + 1u"));
        let (shift, bits) = ("(offset & 3u) * 8u", self.element.size() * 8);
        let value = match self.element {
            Scalar::Bool => format!("{word} != 0u"),
            Scalar::U32 => word,
            Scalar::I32 | Scalar::F32 => format!("bitcast<{ty}>({word})"),
            Scalar::I64 | Scalar::U64 | Scalar::F64 => format!("bitcast<{ty}>({pair})"),
            Scalar::F16 => format!("bitcast<vec2<f16>>({word} >> ({shift})).x"),
            Scalar::I8 | Scalar::I16 => {
                format!("{ty}(bitcast<i32>(({word} >> ({shift})) << {0}u) >> {0}u)", 32 - bits)
            }
            _ => format!("{ty}(({word} >> ({shift})) & {}u)", (1u32 << bits) - 1),
        };
        let (or, parameter, outside) = match fallback {
            true => ("_or", format!("fallback: {ty}"), "fallback".into()),
            false => ("", String::new(), format!("{ty}()")),
        };
        let name = format!("tensor_read{or}{}", hint(non_temporal));
        let parameters = format!("{which} at: array<u32, {rank}>, {parameter}");
        let mut source = format!(
            "{} fn {name}_OF_GLOBAL({parameters}) -> {ty} {{
                 let offset = tensor_offset_OF_GLOBAL({pass_which} at);
                 if offset == 0u {{ return {outside}; }}
                 return {value};
             }}",
            self.preamble()
        );
        if let Some(length) = length {
            let rest = if fallback { "fallback" } else { "" };
            let read = format!("values[i] = {name}_OF_GLOBAL({pass_which} next, {rest});");
            source += &format!(
                "fn {name}_x{length}_OF_GLOBAL({parameters}) -> array<{ty}, {length}> {{
                     var values: array<{ty}, {length}>; {} return values;
                 }}",
                self.along_innermost(length, &read)
            );
        }
        source
    }

    pub(super) fn writer(self, length: Option<u32>, non_temporal: bool) -> String {
        let (which, pass_which, _) = self.which();
        let (ty, rank, words) = (wgsl_name(self.element), self.rank, self.words());
        let bits = match self.element {
            Scalar::F16 => "bitcast<u32>(vec2(value, 0.0h))",
            Scalar::F32 => "bitcast<u32>(value)",
            _ => "u32(value)",
        };
        let store = match self.element.size() {
            8 => format!(
                "let bits = bitcast<u64>(value); {} {}",
                words.store("offset / 4u", "u32(bits)"),
                words.store("offset / 4u + 1u", "u32(bits >> 32u)")
            ),
            4 => words.store("offset / 4u", bits),
            bytes => store_bytes("words[offset / 4u]", "offset", bytes, bits),
        };
        let name = format!("tensor_write{}", hint(non_temporal));
        let parameters = format!("{which} at: array<u32, {rank}>");
        let mut source = format!(
            "{} fn {name}_OF_GLOBAL({parameters}, value: {ty}) {{
                 let offset = tensor_offset_OF_GLOBAL({pass_which} at);
                 if offset != 0u {{ {store} }}
             }}",
            self.preamble()
        );
        if let Some(length) = length {
            let write = format!("{name}_OF_GLOBAL({pass_which} next, values[i]);");
            source += &format!(
                "fn {name}_x{length}_OF_GLOBAL({parameters}, values: array<{ty}, {length}>) {{ {} }}",
                self.along_innermost(length, &write)
            );
        }
        source
    }

    pub(super) fn size_query(self) -> String {
        let (which, _, header) = self.which();
        format!(
            "{} fn tensor_size_OF_GLOBAL({which} dimension: u32) -> u32 {{ return {}; }}",
            self.words().declaration(),
            self.words().load(&format!("{header} + 1u + dimension"))
        )
    }
}

fn hint(non_temporal: bool) -> &'static str {
    if non_temporal { "_nontemporal" } else { "" }
}

/// A storage buffer that is an array of words.
pub(super) fn word_buffer(
    module: &mut Module,
    name: &str,
    binding: Binding,
    writable: bool,
    atomic: bool,
) -> GlobalVariable {
    let mut add = |inner| module.types.insert(Type { name: None, inner }, naga::Span::UNDEFINED);
    let word = naga::Scalar::U32;
    let base = add(if atomic { TypeInner::Atomic(word) } else { TypeInner::Scalar(word) });
    let mut access = StorageAccess::LOAD;
    access.set(StorageAccess::STORE, writable);
    GlobalVariable {
        name: Some(name.into()),
        space: AddressSpace::Storage { access },
        binding: Some(naga::ResourceBinding { group: binding.group, binding: binding.binding }),
        ty: add(TypeInner::Array { base, size: naga::ArraySize::Dynamic, stride: 4 }),
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    }
}

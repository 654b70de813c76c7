//! Gives every resource a plain register: its binding in the space of its group, where that is free.
//!
//! While naga writes, each has a register number of its own that no shader would use, by which its
//! declaration is found again. Samplers, which naga reaches through wgpu's heap, are then declared
//! directly.

use crate::passes::buffer_arrays::BufferArray;
use crate::targets::Translation;
use crate::text::{Line, Listing, Role, scan};
use naga::back::hlsl::BindTarget;
use naga::{
    AddressSpace, ArraySize, GlobalVariable, ImageClass, Module, ResourceBinding, StorageAccess,
    TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_model::output::OutputBinding;

pub const BUFFER_INDEX: &str = "nagaBufferIndex";
const FIRST_TAG: u32 = 3_900_000_000;
const SAMPLER_INDICES: &str = "nagaGroup0SamplerIndexArray";
const HEAPS: [&str; 2] = ["nagaSamplerHeap", "nagaComparisonSamplerHeap"];

pub struct Registers {
    /// By tag.
    resources: Vec<Resource>,
}

struct Resource {
    /// As it was before it was tagged.
    global: GlobalVariable,
    class: char,
    register: u32,
    space: u32,
    /// `[4]` or `[]`, for an array that naga does not declare as one.
    brackets: Option<String>,
    is_comparison: bool,
}

impl Registers {
    pub fn assign(module: &mut Module, buffer_arrays: &[BufferArray]) -> Self {
        let groups = module
            .global_variables
            .iter()
            .filter_map(|(_, it)| Some(it.binding?.group.saturating_add(1)));
        let mut free_space = groups.max().unwrap_or(0);
        let mut next_free: FxHashMap<(u32, char), (u32, u32, u32)> = FxHashMap::default();
        let mut globals: Vec<_> =
            module.global_variables.iter_mut().filter(|(_, it)| it.binding.is_some()).collect();
        globals.sort_by_cached_key(|(_, global)| global.binding);
        let mut resources = Vec::new();
        for (handle, global) in globals {
            let Some(ResourceBinding { group, binding }) = global.binding else { continue };
            let buffer_array =
                buffer_arrays.iter().find(|it| it.buffer == handle).map(|it| it.size);
            let (element, size) = match module.types[global.ty].inner {
                TypeInner::BindingArray { base, size } => (&module.types[base].inner, Some(size)),
                ref inner => (inner, buffer_array),
            };
            let class = class(global.space, element);
            let count = match size {
                Some(ArraySize::Constant(length)) => Some(length.get()),
                Some(_) => None,
                None => Some(if element.is_external_image() { 3 } else { 1 }),
            };
            // An array takes a register for each element, and one without a length a whole space.
            let (space, register) = match (count, next_free.get(&(group, class))) {
                (None, _) => {
                    free_space = free_space.saturating_add(1);
                    (free_space - 1, 0)
                }
                (_, Some(&(last_binding, shared, _))) if last_binding == binding => (group, shared),
                (_, last) => (group, last.map_or(binding, |&(_, _, end)| end.max(binding))),
            };
            next_free.insert(
                (space, class),
                (binding, register, register.saturating_add(count.unwrap_or(0))),
            );
            let brackets = size.filter(|_| class == 's' || buffer_array.is_some());
            let brackets =
                brackets.map(|_| count.map_or("[]".into(), |count| format!("[{count}]")));
            let is_comparison = *element == TypeInner::Sampler { comparison: true };
            let tag = FIRST_TAG + resources.len() as u32;
            resources.push(Resource {
                global: global.clone(),
                class,
                register,
                space,
                brackets,
                is_comparison,
            });
            global.binding = Some(ResourceBinding { group: 0, binding: tag });
        }
        if let Some((_, global)) =
            module.global_variables.iter().find(|(_, it)| it.space == AddressSpace::Immediate)
        {
            let global = global.clone();
            resources.push(Resource {
                global,
                class: 'b',
                register: 0,
                space: free_space,
                brackets: None,
                is_comparison: false,
            });
        }
        Self { resources }
    }

    /// Immediate data comes last, if there is any.
    pub fn immediates(&self) -> BindTarget {
        BindTarget {
            register: FIRST_TAG + self.resources.len().saturating_sub(1) as u32,
            ..BindTarget::default()
        }
    }

    /// Writes the real registers, and returns the binding table.
    pub fn restore(&self, listing: &mut Listing, translation: &Translation) -> Vec<OutputBinding> {
        let mut rows = Vec::new();
        let mut buffer_arrays = Vec::new();
        let mut planes: FxHashMap<u32, u32> = FxHashMap::default();
        for line in listing.lines.iter_mut().filter(|line| line.depth == 0) {
            let Some((tag, resource)) = self.tagged(&line.text) else {
                if HEAPS.iter().chain([&SAMPLER_INDICES]).any(|it| line.text.contains(it)) {
                    line.role = Role::Removed;
                }
                continue;
            };
            let name = scan::declared_name(&line.text).unwrap_or_default().to_owned();
            // An external texture is three planes and a constant buffer.
            let class = if line.text.starts_with("cbuffer") { 'b' } else { resource.class };
            let earlier = planes.entry(tag).or_default();
            let register = resource.register
                + if class == resource.class {
                    std::mem::replace(earlier, *earlier + 1)
                } else {
                    0
                };
            let slot = format!("{class}{register}, space{}", resource.space);
            line.text = resource.declaration(&line.text, &name, &slot);
            rows.push((tag, translation.binding_row(&resource.global, &name, slot)));
            buffer_arrays.extend((resource.brackets.is_some() && class != 's').then_some(name));
        }
        let has_sampler_arrays =
            self.resources.iter().any(|it| it.class == 's' && it.brackets.is_some());
        for line in listing.lines.iter_mut().filter(|line| line.depth > 0) {
            if has_sampler_arrays {
                index_samplers_directly(line);
            }
            if !buffer_arrays.is_empty() {
                line.text = scan::replace_words(&line.text, &mut |word| {
                    let is_array = buffer_arrays.iter().any(|name| name == word);
                    is_array.then(|| format!("{word}[NonUniformResourceIndex({BUFFER_INDEX})]"))
                });
            }
        }
        listing.sweep();
        rows.sort_by_cached_key(|(tag, _)| *tag);
        rows.into_iter().map(|(_, row)| row).collect()
    }

    fn tagged(&self, text: &str) -> Option<(u32, &Resource)> {
        let is_declaration = text.contains("register(") || text.starts_with("static const ");
        let numbers = scan::words(text)
            .filter(|_| is_declaration)
            .map(|word| word.trim_start_matches(['b', 't', 'u']));
        let tag =
            numbers.filter_map(|word| word.parse::<u32>().ok()?.checked_sub(FIRST_TAG)).last()?;
        Some((tag, self.resources.get(tag as usize)?))
    }
}

impl Resource {
    fn declaration(&self, text: &str, name: &str, slot: &str) -> String {
        let brackets = self.brackets.as_deref().unwrap_or_default();
        let Some((head, register)) = text.split_once("register(") else {
            let ty = if self.is_comparison { "SamplerComparisonState" } else { "SamplerState" };
            return format!("{ty} {name}{brackets} : register({slot});");
        };
        let head = head.trim_end_matches([' ', ':']);
        let tail = register.split_once(')').map_or("", |(_, tail)| tail);
        match tail.strip_prefix(" { ").and_then(|member| member.split_once(' ')) {
            Some((ty, _)) if self.brackets.is_some() => {
                format!("ConstantBuffer<{ty}> {name}{brackets} : register({slot});")
            }
            _ => format!("{head}{brackets} : register({slot}){tail}"),
        }
    }
}

fn class(space: AddressSpace, element: &TypeInner) -> char {
    match (space, element) {
        (AddressSpace::Uniform, _) => 'b',
        (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => 'u',
        (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => 'u',
        (_, TypeInner::Sampler { .. }) => 's',
        _ => 't',
    }
}

/// `heap[indices[samplers + i]]` becomes `samplers[i]`.
fn index_samplers_directly(line: &mut Line) {
    while let Some(start) = HEAPS.iter().find_map(|heap| line.text.find(heap)) {
        let text = &line.text;
        let Some((before, after)) = text[start..].split_once(&format!("{SAMPLER_INDICES}[")) else {
            return;
        };
        let end = scan::find_outside_brackets(after, 0, &[]);
        let (Some((_, wrapper)), Some((array, index))) =
            (before.split_once('['), after[..end].split_once(" + "))
        else {
            return;
        };
        line.text = format!(
            "{}{array}[{wrapper}{index}{}",
            &text[..start],
            after.get(end + 1..).unwrap_or_default()
        );
    }
}

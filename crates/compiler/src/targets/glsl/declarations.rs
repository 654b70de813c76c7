//! Gives resources their names and bindings, structs their padding, and the file its extensions.

use crate::passes::layout::{NaturalLayout, is_buffer};
use crate::passes::zero_loops::UNROLLED;
use crate::targets::Translation;
use crate::text::{Line, Listing, Role, scan};
use naga::back::glsl::BindingMap;
use naga::{
    AddressSpace, Constant, Expression, GlobalVariable, ImageClass, Literal, Scalar, Span, Type,
    TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_model::Diagnostic;
use shaderlens_model::output::{LineOrigin, OutputBinding};

/// Every word of padding is a member, and an argument of each constructor.
const PADDING_BYTES: u32 = 4096;
const EXTENSIONS: [(&str, &[&str]); 4] = [
    (
        "GL_EXT_shader_explicit_arithmetic_types",
        &["float16_t", "f16vec", "f16mat", "int16_t", "16vec", "packFloat2x16"],
    ),
    ("GL_KHR_shader_subgroup_basic", &["gl_Subgroup", "gl_NumSubgroups", "subgroupBarrier"]),
    ("GL_KHR_shader_subgroup_quad", &["subgroupQuad"]),
    ("GL_EXT_debug_printf", &["debugPrintfEXT"]),
];

pub struct Resources {
    /// With the kind of binding point and its number, for those that have one.
    globals: Vec<(GlobalVariable, Option<(&'static str, u8)>)>,
    /// For each struct, the sizes of the padding members after each of its members.
    padding: Vec<Vec<Vec<u32>>>,
}

impl Resources {
    /// naga names a resource after its binding. So its own name goes to a constant, to learn how
    /// the writer spells it.
    pub fn prepare(translation: &mut Translation) -> Result<Self, Diagnostic> {
        let padding = padding(translation)?;
        let module = &mut translation.module;
        let ty = module
            .types
            .insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
        let init =
            module.global_expressions.append(Expression::Literal(Literal::U32(0)), Span::UNDEFINED);
        let mut next: FxHashMap<&str, u8> = FxHashMap::default();
        let mut globals = Vec::new();
        let mut resources: Vec<_> = module.global_variables.iter_mut_span().collect();
        resources.sort_by_cached_key(|(_, global, _)| global.binding);
        for (_, global, span) in resources {
            let kind = match (global.space, &module.types[global.ty].inner) {
                (AddressSpace::Uniform, _) => Some("uniform block"),
                (AddressSpace::Storage { .. }, _) => Some("storage block"),
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                    Some("image unit")
                }
                (_, TypeInner::Image { .. }) => Some("texture unit"),
                (AddressSpace::Immediate, _) => None,
                _ => continue,
            };
            let slot = kind.map(|kind| {
                let next = next.entry(kind).or_default();
                (kind, std::mem::replace(next, next.saturating_add(1)))
            });
            if slot.is_some_and(|(_, number)| number == u8::MAX) {
                let message = "over 255 resources of one kind cannot be translated to GLSL";
                return Err(Diagnostic::error(message, shaderlens_ir::from_naga_span(*span)));
            }
            globals.push((global.clone(), slot));
            let name = Some(global.name.take().unwrap_or_else(|| "resource".into()));
            module.constants.append(Constant { name, ty, init }, *span);
        }
        Ok(Self { globals, padding })
    }

    pub fn binding_map(&self) -> BindingMap {
        self.globals
            .iter()
            .filter_map(|(global, slot)| Some((global.binding?, (*slot)?.1)))
            .collect()
    }

    pub fn restore(&self, listing: &mut Listing, translation: &Translation) -> Vec<OutputBinding> {
        let constants = listing
            .lines
            .iter_mut()
            .filter(|line| line.depth == 0 && line.text.starts_with("const "));
        let mut names: FxHashMap<String, (String, LineOrigin)> = FxHashMap::default();
        let mut rows = Vec::new();
        for (line, (global, slot)) in constants.rev().zip(self.globals.iter().rev()) {
            line.role = Role::Removed;
            let name = scan::declared_name(&line.text).unwrap_or_default();
            let output_slot =
                slot.map_or("uniform".into(), |(kind, number)| format!("{kind} {number}"));
            rows.insert(0, translation.binding_row(global, name, output_slot));
            let written = global.binding.map_or("_immediates_binding".into(), |it| {
                format!("_group_{}_binding_{}", it.group, it.binding)
            });
            names.insert(written, (name.to_owned(), line.origin));
        }
        listing.sweep();
        for item in listing.items_mut() {
            let is_declaration =
                item[0].text.contains("uniform ") || item[0].text.starts_with("layout(");
            let mut declared = None;
            for line in item.iter_mut().filter(|line| line.text.contains("_binding_")) {
                line.text = scan::replace_words(&line.text, &mut |word| {
                    let (name, origin) = names.get(word.rsplit_once('_')?.0)?;
                    declared = Some(*origin);
                    Some(name.clone())
                });
            }
            if let Some(origin) = declared.filter(|_| is_declaration) {
                item.iter_mut().for_each(|line| line.origin = origin);
            }
        }
        self.pad_structs(listing, translation);
        rows
    }

    /// naga ignores offsets. It declares sized structs in order, and the others as their blocks.
    fn pad_structs(&self, listing: &mut Listing, translation: &Translation) {
        if self.padding.iter().flatten().all(Vec::is_empty) {
            return;
        }
        let module = &translation.module;
        let structs =
            module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
        let padding: Vec<_> = structs.map(|(handle, _)| handle).zip(&self.padding).collect();
        let is_sized =
            |ty: naga::Handle<Type>| !module.types[ty].inner.is_dynamically_sized(&module.types);
        let mut sized = padding.iter().filter(|(ty, _)| is_sized(*ty));
        let blocks = module
            .global_variables
            .iter()
            .filter(|(_, it)| is_buffer(it.space) && !is_sized(it.ty));
        let mut blocks =
            blocks.filter_map(|(_, global)| padding.iter().find(|(ty, _)| *ty == global.ty));
        let mut constructors = FxHashMap::default();
        let mut lines = Vec::new();
        let mut current = None;
        for line in std::mem::take(&mut listing.lines) {
            let pads = if line.depth > 0 {
                current.as_mut().and_then(Iterator::next)
            } else {
                let found = match &line.text {
                    text if text.starts_with("struct ") => sized.next(),
                    text if text.starts_with("layout(") && text.ends_with('{') => blocks.next(),
                    _ => None,
                };
                if let (Some((_, members)), Some(name)) = (found, scan::declared_name(&line.text)) {
                    constructors.insert(name.to_owned(), *members);
                }
                current = found.map(|(_, members)| members.iter().enumerate());
                None
            };
            let pads = pads.into_iter().flat_map(|(member, sizes)| {
                sizes.iter().enumerate().map(move |(index, &size)| {
                    format!("{} _pad{member}_{index};", padding_type(size))
                })
            });
            let pads: Vec<_> = pads.map(|text| Line { text, ..line.clone() }).collect();
            lines.push(line);
            lines.extend(pads);
        }
        for line in lines
            .iter_mut()
            .filter(|line| scan::words(&line.text).any(|word| constructors.contains_key(word)))
        {
            line.text = scan::replace_calls(&line.text, &mut |name, arguments| {
                let padded =
                    arguments.iter().zip(*constructors.get(name)?).flat_map(|(argument, sizes)| {
                        [argument.clone()]
                            .into_iter()
                            .chain(sizes.iter().map(|&size| format!("{}(0)", padding_type(size))))
                    });
                Some(format!("{name}({})", padded.collect::<Vec<_>>().join(", ")))
            });
        }
        listing.lines = lines;
    }
}

fn padding_type(size: u32) -> &'static str {
    if size == 2 { "uint16_t" } else { "uint" }
}

fn padding(translation: &Translation) -> Result<Vec<Vec<Vec<u32>>>, Diagnostic> {
    let module = &translation.module;
    let Some(layout) = NaturalLayout::new(module) else { return Ok(Vec::new()) };
    for (handle, global) in module.global_variables.iter() {
        if matches!(global.space, AddressSpace::Storage { .. })
            && !layout.has_natural_strides(global.ty)
        {
            return Err(translation
                .lacks("this buffer's array stride", module.global_variables.get_span(handle)));
        }
    }
    let mut all = Vec::new();
    for (ty, _) in
        module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }))
    {
        let mut members = Vec::new();
        for mut gap in layout.gaps(ty).into_iter().map(Option::unwrap_or_default) {
            if gap.len() > PADDING_BYTES as usize {
                let what =
                    format!("a struct with over the limit of {PADDING_BYTES} bytes of padding");
                return Err(translation.lacks(&what, module.types.get_span(ty)));
            }
            let sizes = std::iter::from_fn(|| {
                let size = if gap.start % 4 == 0 && gap.len() >= 4 { 4 } else { 2 };
                gap.nth(size as usize - 1).map(|_| size)
            });
            members.push(sizes.collect());
        }
        all.push(members);
    }
    Ok(all)
}

/// Drops the long ones, whose place loops have taken.
pub fn repair_zero_initializers(listing: &mut Listing) {
    let is_variable = |line: &&mut Line| {
        line.role == Role::Variable || line.depth == 0 && !line.text.starts_with("const ")
    };
    for line in listing.lines.iter_mut().filter(is_variable) {
        let Some((declaration, value)) = line.text.split_once(" = ") else { continue };
        // No 32-bit integer converts to a narrower one by itself.
        if let Some((ty @ ("int16_t" | "uint16_t"), _)) = declaration.split_once(' ')
            && matches!(value, "0;" | "0u;")
        {
            line.text = format!("{declaration} = {ty}(0);");
            continue;
        }
        let values = value
            .split(", ")
            .map(|it| it.rsplit('(').next().unwrap_or(it).trim_end_matches([')', ';']));
        let is_zero = |it: &str| matches!(it, "0" | "0u" | "0.0" | "0.0LF" | "false");
        if values.clone().count() > UNROLLED as usize
            && values.clone().all(is_zero)
            && declaration.contains(' ')
        {
            line.text = format!("{declaration};");
        }
    }
}

/// naga zeroes the 16-bit members of structs and elements of arrays with 32-bit literals too.
pub fn narrow_zero_parts(listing: &mut Listing) {
    let narrow = |text: &str| ["int16_t ", "uint16_t "].iter().any(|ty| text.starts_with(ty));
    let mut structs = std::collections::HashMap::<String, Vec<bool>>::new();
    let mut open: Option<(String, Vec<bool>)> = None;
    let zero = |part: &str| match part {
        "0" => "int16_t(0)".to_owned(),
        "0u" => "uint16_t(0)".to_owned(),
        _ => part.to_owned(),
    };
    for line in &mut listing.lines {
        if let Some(name) = line.text.strip_prefix("struct ").and_then(scan::declared_name) {
            open = Some((name.into(), Vec::new()));
        } else if line.depth == 0 {
            structs.extend(open.take().filter(|(_, members)| members.contains(&true)));
        } else if let Some((_, members)) = &mut open {
            members.push(narrow(&line.text));
        }
        if !structs.is_empty() {
            line.text = scan::replace_calls(&line.text, &mut |name, parts| {
                let parts = parts.iter().zip(structs.get(name)?);
                let parts =
                    parts.map(|(part, &narrow)| if narrow { zero(part) } else { part.clone() });
                Some(format!("{name}({})", parts.collect::<Vec<_>>().join(", ")))
            });
        }
        if line.text.contains("int16_t[") {
            let mend = |after: &str| {
                let Some((head, list)) = after.split_once("](") else { return after.to_owned() };
                let end = list.find(|it| !"0u, ".contains(it)).unwrap_or(0);
                let parts: Vec<_> = list[..end].split(", ").map(zero).collect();
                format!("{head}]({}{}", parts.join(", "), &list[end..])
            };
            let (first, rest) = line.text.split_once("int16_t[").unwrap_or_default();
            let rest: Vec<_> = rest.split("int16_t[").map(mend).collect();
            line.text = format!("{first}int16_t[{}", rest.join("int16_t["));
        }
    }
}

/// GLSL's sample masks are arrays of `int`, which naga takes for a `uint`.
pub fn index_sample_masks(listing: &mut Listing) {
    for line in listing.lines.iter_mut().filter(|line| line.text.contains("gl_SampleMask")) {
        line.text =
            match line.text.strip_prefix("gl_SampleMask = ").and_then(|it| it.strip_suffix(';')) {
                Some(mask) => format!("gl_SampleMask[0] = int({mask});"),
                None => line.text.replace("gl_SampleMaskIn", "uint(gl_SampleMaskIn[0])"),
            };
    }
}

/// `gl_CullDistance` has no length until it is declared again, which naga does only for clipping.
pub fn size_cull_distances(listing: &mut Listing, module: &naga::Module) {
    let culling = Some(naga::Binding::BuiltIn(naga::BuiltIn::CullDistance));
    let mut members = module.types.iter().flat_map(|(_, ty)| match &ty.inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    });
    if let Some(member) = members.find(|it| it.binding == culling)
        && let TypeInner::Array { size: naga::ArraySize::Constant(length), .. } =
            module.types[member.ty].inner
        && let Some(main) = listing.lines.iter().position(|it| it.text.starts_with("void main("))
    {
        listing
            .lines
            .insert(main, Line::generated(format!("out float gl_CullDistance[{length}];")));
    }
}

pub fn add_extensions(listing: &mut Listing) {
    let mentions = |prefixes: &[&str]| {
        listing.lines.iter().any(|line| prefixes.iter().any(|it| line.text.contains(it)))
    };
    let needed = EXTENSIONS.iter().filter(|(_, prefixes)| mentions(prefixes));
    let mut extensions: Vec<_> = needed.map(|(extension, _)| *extension).collect();
    if mentions(&["subgroup"]) {
        extensions.extend(
            mentions(&["float16_t", "f16vec"])
                .then_some("GL_EXT_shader_subgroup_extended_types_float16"),
        );
        extensions.extend(
            mentions(&["int16_t", "16vec"])
                .then_some("GL_EXT_shader_subgroup_extended_types_int16"),
        );
    }
    for extension in extensions {
        let directive = format!("#extension {extension} : require");
        if !listing.lines.iter().any(|line| line.text == directive) {
            listing.lines.insert(0, Line::generated(directive));
        }
    }
}

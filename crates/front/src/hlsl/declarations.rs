//! `cbuffer`, and what modifiers, attributes and semantics say about globals and members.

use super::types;
use crate::check::Checker;
use naga::{BuiltIn, Interpolation, Sampling};
use shaderlens_model::reflection::{Access, Attribute, AttributeArgument};
use shaderlens_model::{Span, TexelFormat};
use shaderlens_syntax::ast::{self, DeclKind, Modifiers, Semantic};
use shaderlens_tree::{
    BufferKind, BufferType, Expr, ExprKind, Global, Io, Literal, Major, Member, Normalized,
    Register, Storage, Struct, Type, TypeId,
};

pub(super) fn pragmas(cx: &mut Checker, pragmas: &[ast::Pragma]) {
    for pragma in pragmas {
        let words: Vec<&str> = pragma.words.iter().map(|word| &**word).collect();
        let major = match words[..] {
            ["pack_matrix", "(", "row_major", ")"] => Major::Outer,
            ["pack_matrix", "(", "column_major", ")"] => Major::Inner,
            _ => continue,
        };
        cx.hlsl.packing.push((pragma.span.start, major));
    }
}

fn stated_major(modifiers: &Modifiers) -> Option<Major> {
    modifiers.keywords.iter().rev().find_map(|word| match &*word.name {
        "row_major" => Some(Major::Outer),
        "column_major" => Some(Major::Inner),
        _ => None,
    })
}

fn major(cx: &Checker, modifiers: &Modifiers, span: Span) -> Option<Major> {
    let pragma = cx.hlsl.packing.iter().rfind(|(at, _)| *at < span.start);
    stated_major(modifiers).or(pragma.map(|&(_, major)| major))
}

pub(super) fn declaration(cx: &mut Checker, decl: &ast::Decl) -> bool {
    match &decl.kind {
        DeclKind::Block(block) => constant_block(cx, block, &decl.modifiers),
        DeclKind::Precision(_) | DeclKind::Qualifiers(_) => {
            cx.error("this declaration belongs to GLSL", decl.span);
        }
        DeclKind::Variable(variable) => {
            cx.hlsl.element = variable.ty.as_ref().and_then(element_modifiers).unwrap_or_default();
            return false;
        }
        DeclKind::Alias(alias) => {
            super::qualifiers::note_alias(cx, &decl.modifiers, alias);
            let inner = match &alias.ty.kind {
                ast::ExprKind::Modified { modifiers, .. } => stated_major(modifiers),
                _ => element_modifiers(&alias.ty).and_then(|modifiers| stated_major(&modifiers)),
            };
            if stated_major(&decl.modifiers)
                .or(inner)
                .is_some_and(|major| major != cx.hlsl.flavour.major)
            {
                cx.error(
                    "a matrix order in a type alias is not supported; put it on the member",
                    decl.span,
                );
            }
            return false;
        }
        _ => return false,
    }
    true
}

fn element_modifiers(ty: &ast::TypeExpr) -> Option<Modifiers> {
    match &ty.kind {
        ast::ExprKind::Array { element, .. } => element_modifiers(element),
        ast::ExprKind::Generic { args, .. } => match &args.first()?.kind {
            ast::ExprKind::Modified { modifiers, .. } => Some((**modifiers).clone()),
            _ => None,
        },
        _ => None,
    }
}

fn constant_block(cx: &mut Checker, block: &ast::InterfaceBlock, modifiers: &Modifiers) {
    let (name, span, flavour) = (block.name.name.to_string(), block.name.span, cx.hlsl.flavour);
    let members = cx.block_members(&block.members);
    let contents =
        cx.program.types.structure(Struct { name: name.clone(), members: members.clone(), span });
    let (kind, access) = match () {
        () if modifiers.has("tbuffer") => (BufferKind::Block, Access::Read),
        () if modifiers.has("buffer") => (BufferKind::Block, Access::ReadWrite),
        () => (BufferKind::Constant, Access::Read),
    };
    let (layout, major) = (types::default_layout(kind, flavour), flavour.major);
    let ty =
        cx.program.types.intern(Type::Buffer(BufferType { kind, contents, access, layout, major }));
    let mut declared = Global::new(name, ty, Storage::Uniform, span);
    declared.anonymous = block.instance.is_none();
    declared.qualifiers = cx.qualifiers(modifiers, None, ty);
    cx.hlsl.element = Modifiers::default();
    global(cx, modifiers, &mut declared);
    if let Some(instance) = &block.instance {
        declared.block_name =
            Some(std::mem::replace(&mut declared.name, instance.name.to_string()));
    }
    let (ty, id) = (declared.ty, cx.program.add_global(declared));
    let whole = Expr::new(ExprKind::Global(id), ty, Span::default()).contents(contents);
    if let Some(instance) = &block.instance {
        return cx.define_value(instance, whole);
    }
    for (index, member) in (0..).zip(members) {
        let name = ast::Ident { name: member.name.as_str().into(), span: member.span };
        cx.define_value(&name, whole.clone().member(index, member.ty));
    }
}

/// An attribute of Vulkan's, in either spelling.
fn vulkan<'m>(modifiers: &'m Modifiers, name: &str) -> Option<&'m ast::Attribute> {
    modifiers.attributes.iter().find(|attribute| {
        let full = &*attribute.name.name;
        full.strip_prefix("vk::").or(full.strip_prefix("vk_")).unwrap_or(full) == name
    })
}

/// The number in `[[vk::name(N)]]` or in `layout(name = N)`.
fn number(cx: &mut Checker, modifiers: &Modifiers, name: &str) -> Option<u32> {
    let item = modifiers.layout.iter().find(|item| &*item.name.name == name);
    let expr = match vulkan(modifiers, name) {
        Some(attribute) if attribute.args.is_empty() => {
            cx.error(format!("'{}' needs a number", attribute.name.name), attribute.span);
            return None;
        }
        Some(attribute) => attribute.args.first(),
        None => item?.value.as_ref(),
    };
    cx.constant_u32(expr?)
}

pub(super) fn text(attribute: &ast::Attribute) -> Option<&str> {
    match &attribute.args.first()?.kind {
        ast::ExprKind::String(text) => Some(text),
        _ => None,
    }
}

/// The number after the first `letters` characters of a name such as `t3` or `space1`.
fn numbered(cx: &mut Checker, word: &ast::Ident, letters: usize, example: &str) -> Option<u32> {
    let number = word.name.get(letters..).and_then(|digits| digits.parse().ok());
    if number.is_none() {
        cx.error(format!("expected something like '{example}', not '{}'", word.name), word.span);
    }
    number
}

pub(super) fn global(cx: &mut Checker, modifiers: &Modifiers, global: &mut Global) {
    let element = std::mem::take(&mut cx.hlsl.element);
    let id = number(cx, modifiers, "constant_id");
    if id.is_some()
        || modifiers.attribute("SpecializationConstant").is_some()
        || vulkan(modifiers, "specialization_constant").is_some()
    {
        let id = id.and_then(|id| {
            u16::try_from(id)
                .map_err(|_| cx.error("a constant's id can be at most 65535", global.span))
                .ok()
        });
        if !matches!(cx.program.types[global.ty], Type::Scalar(_) | Type::Enum(..) | Type::Error) {
            cx.error("a specialisation constant must be a scalar", global.span);
        }
        global.storage = Storage::Override { id, derived: false };
        return;
    }
    if global.storage != Storage::Uniform {
        return;
    }
    binding(cx, modifiers, global);
    global.major = major(cx, modifiers, global.span);
    let stated = format(cx, modifiers);
    global.format = stated.or_else(|| normalized_format(cx, global));
    global.format_inferred = global.format != stated;
    global.coherent = global.qualifiers.memory.coherent;
    global.attributes = reflected(cx, modifiers);
    let is_pushed = vulkan(modifiers, "push_constant").is_some()
        || modifiers.layout.iter().any(|item| &*item.name.name == "push_constant");
    let flavour = cx.hlsl.flavour;
    let mut buffer = match cx.program.types[global.ty] {
        Type::Buffer(buffer) => buffer,
        Type::Struct(_) if is_pushed => {
            global.loose = true;
            let (kind, contents, major) = (BufferKind::Constant, global.ty, flavour.major);
            let layout = types::default_layout(kind, flavour);
            BufferType { kind, contents, access: Access::Read, layout, major }
        }
        _ => return,
    };
    if is_pushed {
        buffer.kind = BufferKind::PushConstant;
        buffer.layout = types::default_layout(buffer.kind, flavour);
    }
    // Members have taken up any pragma already.
    let mut held = buffer.contents;
    while let Type::Array(element, _) = cx.program.types[held] {
        held = element;
    }
    if matches!(cx.program.types[held], Type::Matrix { .. }) {
        global.major = major(cx, &element, global.span);
        buffer.major = global.major.unwrap_or(buffer.major);
    }
    global.ty = cx.program.types.intern(Type::Buffer(buffer));
}

fn binding(cx: &mut Checker, modifiers: &Modifiers, global: &mut Global) {
    for semantic in &modifiers.semantics {
        let Semantic::Register { slot, space, .. } = semantic else { continue };
        let mut register = global.register.unwrap_or_default();
        if let Some(slot) = slot {
            let letter = slot.name.chars().next().map(|letter| letter.to_ascii_lowercase());
            if letter == Some('c') && !cx.program.types.is_resource(global.ty) {
                global.offset = numbered(cx, slot, 1, "c0").map(|it| it.saturating_mul(16));
                continue;
            }
            if !matches!(letter, Some('b' | 't' | 'u' | 's')) {
                cx.warning(
                    format!("the register '{}' is ignored: only b, t, u and s bind", slot.name),
                    slot.span,
                );
                continue;
            }
            register.slot = letter.zip(numbered(cx, slot, 1, "t0"));
        }
        let space = space.as_ref().and_then(|space| numbered(cx, space, "space".len(), "space0"));
        global.register = Some(Register { space, ..register });
    }
    global.counter_binding = number(cx, modifiers, "counter_binding");
    global.combined_sampler = vulkan(modifiers, "combinedImageSampler").is_some();
    if let Some(binding) = number(cx, modifiers, "binding") {
        let set = vulkan(modifiers, "binding").and_then(|attribute| attribute.args.get(1));
        let group =
            set.and_then(|set| cx.constant_u32(set)).or_else(|| number(cx, modifiers, "set"));
        global.binding = shaderlens_tree::BindingRequest { group, binding: Some(binding) };
    }
}

fn format(cx: &mut Checker, modifiers: &Modifiers) -> Option<TexelFormat> {
    let Some(attribute) = vulkan(modifiers, "format").or(vulkan(modifiers, "image_format")) else {
        return modifiers
            .layout
            .iter()
            .find_map(|item| crate::formats::format_named(&item.name.name));
    };
    let name = text(attribute).unwrap_or_default();
    let format = crate::formats::format_named(name);
    if format.is_none() && name != "unknown" {
        cx.error(format!("the texture format '{name}' is not supported"), attribute.span);
    }
    format
}

/// `unorm` and `snorm` ask for a format that clamps, and 8 bits is the usual one.
fn normalized_format(cx: &Checker, global: &Global) -> Option<TexelFormat> {
    use TexelFormat::*;
    let mut ty = global.ty;
    while let Type::Array(inner, _) = cx.program.types[ty] {
        ty = inner;
    }
    let Type::Texture(texture) = cx.program.types[ty] else { return None };
    let formats = match global.qualifiers.normalized? {
        Normalized::Unsigned => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        Normalized::Signed => [R8Snorm, Rg8Snorm, Rgba8Snorm],
    };
    Some(formats[cx.program.types.components(texture.texel)?.min(3) as usize - 1])
}

/// The attributes that a run reads.
pub(super) fn reflected(cx: &mut Checker, modifiers: &Modifiers) -> Vec<Attribute> {
    let is_wanted =
        |name: &str| name.starts_with("playground") || name.eq_ignore_ascii_case("WaveSize");
    let mut attributes = Vec::new();
    for attribute in modifiers.attributes.iter().filter(|attribute| is_wanted(&attribute.name.name))
    {
        let mut arguments = Vec::new();
        for argument in &attribute.args {
            if let ast::ExprKind::String(text) = &argument.kind {
                arguments.push(AttributeArgument::Text(text.to_string()));
                continue;
            }
            let value = cx.expression(argument);
            arguments.push(AttributeArgument::Number(match cx.literal(&value) {
                Some(Literal::Int(number)) => number as f64,
                Some(Literal::Float(number)) => number,
                Some(Literal::Bool(truth)) => u8::from(truth).into(),
                None if value.ty == TypeId::ERROR => continue,
                None => {
                    cx.error(
                        "an attribute's argument must be a constant number or a string",
                        argument.span,
                    );
                    continue;
                }
            }));
        }
        attributes.push(Attribute {
            name: attribute.name.name.to_string(),
            arguments,
            span: attribute.span,
        });
    }
    attributes
}

pub(super) fn member(cx: &mut Checker, modifiers: &Modifiers, member: &mut Member) {
    member.major = major(cx, modifiers, member.span);
    member.format = format(cx, modifiers);
    member.io = io(cx, modifiers);
    for semantic in &modifiers.semantics {
        let Semantic::PackOffset { register, component, span } = semantic else { continue };
        let position = |word: &ast::Ident| {
            ["xr", "yg", "zb", "wa"]
                .iter()
                .position(|c| word.name.len() == 1 && c.contains(&*word.name))
        };
        let Some(component) = component.as_ref().map_or(Some(0), position) else {
            cx.error("the component of a packoffset is x, y, z or w", *span);
            continue;
        };
        let within = 4 * component as u32;
        let size = match cx.program.types[member.ty] {
            Type::Scalar(scalar) | Type::Enum(_, scalar) => scalar.size(),
            Type::Vector(scalar, length) => scalar.size() * u32::from(length),
            _ => 16,
        };
        if within > 0 && within + size > 16 {
            cx.error(
                format!("'{}' would straddle two registers at this offset", member.name),
                *span,
            );
        }
        member.pack_offset = numbered(cx, register, 1, "c0")
            .map(|register| register.saturating_mul(16).saturating_add(within));
    }
    member.offset = number(cx, modifiers, "offset").or(member.pack_offset);
}

pub(super) fn io(cx: &mut Checker, modifiers: &Modifiers) -> Io {
    let mut io = Io {
        location: number(cx, modifiers, "location"),
        blend_source: number(cx, modifiers, "index"),
        ..Io::default()
    };
    for semantic in &modifiers.semantics {
        if let Semantic::Name(name) = semantic {
            io.semantic = Some(name.name.to_string());
        }
    }
    if let Some(attribute) = vulkan(modifiers, "builtin") {
        let name = text(attribute).unwrap_or_default();
        io.builtin = vulkan_builtin(name);
        if io.builtin.is_none() {
            cx.error(format!("the built-in '{name}' is not supported"), attribute.span);
        }
    }
    for word in &modifiers.keywords {
        match &*word.name {
            "nointerpolation" | "flat" => io.interpolation = Some(Interpolation::Flat),
            "noperspective" => io.interpolation = Some(Interpolation::Linear),
            "centroid" => io.sampling = Some(Sampling::Centroid),
            "sample" => io.sampling = Some(Sampling::Sample),
            "precise" => io.invariant = true,
            _ => {}
        }
    }
    io
}

/// The argument of `vk::builtin`.
fn vulkan_builtin(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "PointSize" => BuiltIn::PointSize,
        "BaseVertex" => BuiltIn::BaseVertex,
        "BaseInstance" => BuiltIn::BaseInstance,
        "DrawIndex" => BuiltIn::DrawIndex,
        _ => return None,
    })
}

//! Gives every resource a global and a binding.

use super::entry;
use super::uses::{Use, Uses};
use super::{global, placed, rewrite_all, with_innermost};
use crate::Reach;
use crate::flow::{self, Analysis, own_entry_functions};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::resources::{self, Found, Holding, Resources, Site};
use shaderlens_interface::{Api, Bindings, Bound, Layouts, Role, fitting_format, vulkan, webgpu};
use shaderlens_model::options::RegisterShift;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_tree::{
    BindingRequest, BufferKind, Expr, ExprKind, Global, GlobalId, Length, Program, Type, TypeId,
};

/// Makes every resource a global of its own (or an array of one dimension), named by its path;
/// gathers plain uniforms, and entry points' `uniform` parameters, into buffers; and gives each its
/// layout and its `Global::binding`, as `api` and the source language's own compiler decide.
/// `Global::counter_binding` is that of a counter, or of a combined texture's sampler. Textures and
/// samplers take the types that their use calls for. For Direct3D and OpenGL, the target assigns the
/// slots afterwards.
///
/// [`resolve_resources`](super::resolve_resources) must follow. Until then, the `init` of a uniform
/// says which resources are inside it.
pub fn bind_resources(
    program: &mut Program,
    api: Api,
    shifts: &[RegisterShift],
) -> Result<Bindings, Diagnostic> {
    let language = program.language;
    let has_registers = matches!(language, Language::Hlsl | Language::Slang);
    if api == Api::Direct3D && has_registers {
        let members = program.types.structs.iter_mut().flat_map(|it| &mut it.members);
        members.for_each(|member| member.offset = member.pack_offset);
    }
    let mut types = program.types.clone();
    let found = resources::find(program, &mut types, &mut Layouts::new(program), api)?;
    let Resources { mut list, sites } = found;
    program.types = types;
    let ids = declare(program, &list);
    redirect(program, &sites, &ids);

    let uses = Uses::of(program, api == Api::WebGpu)?;
    for (found, &id) in list.iter_mut().zip(&ids) {
        found.counts |= uses.has(id, Use::Counted);
        let ty = used_type(program, found, &|kind| uses.has(id, kind), api);
        let declared = program[id].ty;
        program[id].ty = with_innermost(&mut program.types, declared, ty);
    }
    let mut host_changes: Vec<_> = match (api, language) {
        (Api::Vulkan, _) | (Api::OpenGl, Language::Glsl) => {
            let used = |entry| {
                let reach = Reach::of_entry(program, entry);
                (0..ids.len()).filter(|&index| reach.has_global(ids[index])).collect()
            };
            let users: Vec<_> = program.entry_points.iter().map(used).collect();
            vulkan::assign(&mut list, &program.types, language, shifts, &users)
        }
        _ => {
            let moved = webgpu::assign(&mut list, &program.types, language);
            moved.into_iter().filter(|_| api == Api::WebGpu).map(|it| it.message).collect()
        }
    };
    let is_subpass = |it: &&Found| matches!(program.types[it.ty], Type::Texture(it) if it.subpass);
    host_changes.extend(
        list.iter()
            .filter(is_subpass)
            .filter(|_| api != Api::Vulkan)
            .map(|it| format!("bind the subpass input `{}` as a texture", it.global.name)),
    );
    if api == Api::Vulkan || api == Api::OpenGl {
        vulkan::number_constants(program);
    }
    let bound = list.iter().zip(&ids).filter(|(found, _)| !found.is_empty).map(|(found, &id)| {
        let (group, binding) = found.binding.map(|it| (it.group, it.binding)).unzip();
        program[id].binding = BindingRequest { group, binding };
        program[id].counter_binding = found.companion.map(|it| it.binding);
        Bound {
            global: id,
            name: found.global.name.clone(),
            type_name: program.types.name(found.global.ty, language),
            source_slot: source_slot(program, found, api),
            role: Role::Own,
            origin: found.origin.filter(|_| !found.is_whole).unwrap_or(id),
            block: found.block.map(|block| ids[block]),
        }
    });
    Ok(Bindings { resources: bound.collect(), host_changes })
}

/// The global of each resource.
fn declare(program: &mut Program, list: &[Found]) -> Vec<GlobalId> {
    let mut reused = FxHashSet::default();
    let ids = list.iter().map(|found| {
        let mut declared = Global { init: None, ..found.global.clone() };
        declared.ty = match (program.types[declared.ty], found.count) {
            (_, None) => found.ty,
            (Type::Array(element, length), Some(count))
                if program.types.is_resource(element)
                    && (found.is_whole || length == Length::Fixed(count)) =>
            {
                program.types.array(found.ty, length)
            }
            (_, Some(count)) => {
                declared.lengths.clear();
                let length = if count == 0 { Length::Runtime } else { Length::Fixed(count) };
                program.types.array(found.ty, length)
            }
        };
        if let Some(id) = found.origin.filter(|&id| found.is_whole && reused.insert(id)) {
            program[id] = declared;
            return id;
        }
        let words = declared.name.split(['$', '.', '[', ']']).filter(|word| !word.is_empty());
        let is_bare = !found.is_whole && found.origin.is_some_and(|id| program[id].anonymous);
        declared.name = words.skip(is_bare.into()).collect::<Vec<_>>().join("_");
        if found.origin.is_none() {
            declared.name.make_ascii_lowercase();
        }
        if !found.is_whole {
            declared.register = None;
        }
        program.add_global(declared)
    });
    let ids: Vec<_> = ids.collect();
    for (found, &id) in list.iter().zip(&ids) {
        if found.is_empty || found.contents != Holding::Nothing {
            program[id].init = Some(shape(&found.contents, &ids));
        }
    }
    ids
}

/// The resources in a uniform, as an expression.
fn shape(holding: &Holding, ids: &[GlobalId]) -> Expr {
    let kind = match holding {
        Holding::Nothing => ExprKind::Zero,
        Holding::Resource(index) => ExprKind::Global(ids[*index]),
        Holding::Parts(parts) => {
            ExprKind::Construct(parts.iter().map(|it| shape(it, ids)).collect())
        }
        Holding::Each(element) => ExprKind::Convert(shape(element, ids).into()),
    };
    Expr::new(kind, TypeId::VOID, Span::default())
}

/// Makes each use of a loose uniform or of a `uniform` parameter name its new place.
fn redirect(program: &mut Program, sites: &[(GlobalId, Option<usize>, Site)], ids: &[GlobalId]) {
    let (nowhere, mut places) = (Span::default(), FxHashMap::default());
    for (id, entry, site) in sites {
        let place = match *site {
            Site::Resource(index) => global(program, ids[index], nowhere),
            Site::Member(index, member) => {
                let buffer = global(program, ids[index], nowhere);
                let Type::Buffer(ty) = program.types[buffer.ty] else { continue };
                buffer.contents(ty.contents).member(member, program[*id].ty)
            }
            Site::Loose(ref holding) => {
                if *holding != Holding::Nothing {
                    program[*id].init = Some(shape(holding, ids));
                }
                global(program, *id, nowhere)
            }
        };
        places.insert((*id, *entry), place);
    }
    rewrite_all(program, &mut |expr| {
        if let ExprKind::Global(id) = expr.kind
            && let Some(place) = places.get(&(id, None)).filter(|place| place.base().is_some())
        {
            *expr = placed(place, expr.span);
        }
    });
    let parameters = program.entry_points.iter().flat_map(|it| &program[it.function].parameters);
    if parameters.filter_map(|parameter| parameter.uniform).next().is_none() {
        return;
    }
    own_entry_functions(program);
    let analysis = Analysis::of(program);
    for index in 0..program.entry_points.len() {
        let function = program.entry_points[index].function;
        let (mut replaced, mut prologue) = (FxHashMap::default(), Vec::new());
        for parameter in std::mem::take(&mut program[function].parameters) {
            let place = |id| places.get(&(id, Some(index))).or(places.get(&(id, None)));
            let Some(place) = parameter.uniform.and_then(place) else {
                program[function].parameters.push(parameter);
                continue;
            };
            let place = Expr { ty: program[function][parameter.local].ty, ..place.clone() };
            if analysis.use_of_local(function, parameter.local) != flow::Use::Name {
                prologue.push(entry::declaration(parameter.local, Some(place)));
            } else {
                replaced.insert(parameter.local, place);
            }
        }
        entry::edit_body(program, function, prologue, &mut |expr| {
            if let ExprKind::Local(local) = expr.kind
                && let Some(place) = replaced.get(&local)
            {
                *expr = placed(place, expr.span);
            }
        });
    }
}

/// WebGPU has many more formats for writing alone, so a storage texture gets no more access than
/// it uses.
fn used_type(program: &mut Program, found: &Found, has: &dyn Fn(Use) -> bool, api: Api) -> TypeId {
    let types = &mut program.types;
    let mut ty = types[found.ty];
    match &mut ty {
        Type::Sampler { comparison } => *comparison |= has(Use::Compared),
        Type::Texture(texture) if texture.storage.is_none() => texture.shadow |= has(Use::Compared),
        Type::Texture(texture) if api == Api::WebGpu && texture.format.is_none() => {
            let scalar = types.scalar_of(texture.texel).unwrap_or(Scalar::F32);
            let fitting = fitting_format(scalar, types.components(texture.texel).unwrap_or(4));
            texture.format = found.global.format.or(Some(fitting));
            texture.atomic = has(Use::Atomic);
            if texture.storage == Some(Access::ReadWrite) && !has(Use::Read) {
                texture.storage = Some(Access::Write);
            }
        }
        _ => {}
    }
    types.intern(ty)
}

fn source_slot(program: &Program, found: &Found, api: Api) -> String {
    let Global { register, binding, .. } = found.global;
    let register = register.filter(|_| api == Api::Direct3D || binding.binding.is_none());
    let slot = match (register.and_then(|it| Some((it.slot?, it.space))), binding.binding) {
        _ if found.origin.is_none() => return "none".into(),
        (Some(((class, number), space)), _) => {
            format!("{class}{number}, space{}", space.unwrap_or(0))
        }
        (None, Some(number)) => {
            let group = if program.language == Language::Wgsl { "group" } else { "set" };
            format!("{group} {}, binding {number}", binding.group.unwrap_or(0))
        }
        _ if !found.is(&program.types, BufferKind::PushConstant) => return "none".into(),
        _ if program.language == Language::Wgsl => "immediate data".into(),
        _ => "push constant".into(),
    };
    if found.is_whole { slot } else { format!("from {slot}") }
}

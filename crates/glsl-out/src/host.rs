//! What goes with the text: commands, the binding table, and what the host must do.

use crate::passes::visit_all;
use crate::raise::Raised;
use crate::types::innermost;
use naga::{BuiltIn, Interpolation};
use rustc_hash::FxHashMap;
use shaderlens_interface::opengl::{self, Point};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::output::OutputBinding;
use shaderlens_model::{Language, Stage, TexelFormat};
use shaderlens_print::format_name;
use shaderlens_raise::Reach;
use shaderlens_tree::{
    BufferKind, EntryPoint, ExprKind, Global, GlobalId, Layout, Op, Program, Storage, Type,
};

/// The name in the output of each resource that it has.
pub type Names = FxHashMap<GlobalId, String>;

fn glslang(flavour: GlslFlavour, stage: Stage) -> String {
    let target = if flavour == GlslFlavour::Vulkan { " -V --target-env vulkan1.2" } else { "" };
    format!("glslang{target} -S {}", stage.id())
}

pub fn command(flavour: GlslFlavour, stage: Stage, index: usize) -> String {
    // glslang takes a macro only when it links, which `-V` implies.
    let links = if flavour == GlslFlavour::Vulkan { "" } else { " -l" };
    let define = if index == 0 { String::new() } else { format!("{links} -DENTRY_POINT_{index}") };
    format!("{}{define} shader.glsl", glslang(flavour, stage))
}

/// No other compiler binds for OpenGL as we do.
pub fn peer_command(
    language: Language,
    flavour: GlslFlavour,
    entry: &EntryPoint,
) -> Option<String> {
    let (name, stage) = (&entry.name, entry.stage);
    match (language, flavour) {
        (Language::Glsl, GlslFlavour::Vulkan) => {
            Some(format!("{} source.glsl", glslang(flavour, stage)))
        }
        (Language::Slang, GlslFlavour::Vulkan) => {
            Some(format!("slangc source.slang -target glsl -entry {name} -stage {}", stage.name()))
        }
        _ => None,
    }
}

fn resource(program: &Program, id: GlobalId) -> Type {
    program.types[innermost(&program.types, program[id].ty)]
}

fn slot(raised: &Raised, names: &Names, id: GlobalId) -> Option<String> {
    let (program, name) = (&raised.program, names.get(&id)?);
    let binding = program[id].binding;
    if raised.flavour == GlslFlavour::Vulkan {
        return Some(match binding.binding {
            Some(number) => format!("set {}, binding {number}", binding.group.unwrap_or(0)),
            None => "push constants".into(),
        });
    }
    let point = Point::of(&program.types, program[id].ty);
    Some(match (point, binding.binding.filter(|_| raised.flavour == GlslFlavour::OpenGl)) {
        (Some(point), Some(number)) => format!("{} {number}", point.name()),
        (Some(point @ (Point::UniformBlock | Point::StorageBlock)), None) => {
            format!("{} {name}", point.name())
        }
        _ => format!("uniform {name}"),
    })
}

pub fn bindings(raised: &Raised, names: &Names) -> Vec<OutputBinding> {
    let program = &raised.program;
    let mut units = Names::default();
    for pair in &raised.pairs {
        if let (Some(sampler), Some(slot)) = (pair.sampler, slot(raised, names, pair.global)) {
            let all = units.entry(sampler).or_default();
            all.extend([if all.is_empty() { "" } else { ", " }, &slot]);
        }
    }
    let mut rows = raised.bindings.rows(&|bound| {
        slot(raised, names, bound.global).or_else(|| units.get(&bound.global).cloned())
    });
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if let Some(name) = names.get(&id).filter(|_| is_loose(program, global)) {
            let source_slot =
                global.io.location.map_or("uniform".into(), |it| format!("location {it}"));
            rows.push(OutputBinding {
                name: global.name.clone(),
                type_name: program.types.name(global.ty, Language::Glsl),
                source_slot,
                output_slot: format!("uniform {name}"),
            });
        }
    }
    rows
}

fn is_loose(program: &Program, global: &Global) -> bool {
    global.storage == Storage::Uniform
        && !program.types.is_resource(innermost(&program.types, global.ty))
}

pub fn changes(raised: &Raised, source: &Program, names: &Names) -> Vec<String> {
    let mut changes = raised.bindings.host_changes.clone();
    changes.extend(conventions(raised).into_iter().map(String::from));
    let (program, flavour) = (&raised.program, raised.flavour);
    for pair in &raised.pairs {
        if let (Some(sampler), Some(slot)) = (pair.sampler, slot(raised, names, pair.global)) {
            let (texture, sampler) = (&program[pair.texture].name, &program[sampler].name);
            changes.push(format!("bind `{texture}` and `{sampler}` together, as {slot}"));
        }
    }
    for bound in raised.bindings.resources.iter().filter(|it| names.contains_key(&it.global)) {
        let was = source.globals.get(bound.origin.index()).map(|_| resource(source, bound.origin));
        let change = resource_change(raised, bound.global, was);
        changes.extend(change.map(|change| format!("`{}` {change}", bound.name)));
    }
    let has = |test: &dyn Fn(Type) -> bool| names.keys().any(|&id| test(resource(program, id)));
    if has(
        &|ty| matches!(ty, Type::Buffer(it) if it.layout == Layout::Unpadded && it.kind != BufferKind::Typed),
    ) {
        changes.extend(
            (source.language != Language::Glsl).then(|| "enable `scalarBlockLayout`".into()),
        );
    }
    let mut prints = false;
    visit_all(program, &mut |expr| prints |= matches!(expr.kind, ExprKind::Op(Op::Printf(_), _)));
    if prints && flavour == GlslFlavour::OpenGl {
        changes.push("`debugPrintfEXT` prints only on Vulkan".into());
    }
    changes
}

/// `was` is the resource's type in the source.
fn resource_change(raised: &Raised, id: GlobalId, was: Option<Type>) -> Option<String> {
    let (program, is_opengl) = (&raised.program, raised.flavour != GlslFlavour::Vulkan);
    Some(match (was?, resource(program, id), program[id].format) {
        (Type::Texture(it), ..) if it.external => {
            "is a plain texture of red, green and blue".into()
        }
        (_, _, Some(TexelFormat::Bgra8Unorm)) => "is an `rgba8` image".into(),
        (Type::Buffer(it), ..) if it.kind == BufferKind::PushConstant && is_opengl => {
            "is a uniform block, with the same bytes".into()
        }
        (Type::Buffer(it), Type::Buffer(now), format) if it.kind == BufferKind::Typed => {
            match format {
                _ if !opengl::is_texel_buffer(&program.types, now) => {
                    "is a storage buffer of tightly packed elements".into()
                }
                Some(format) if program.language != Language::Glsl => {
                    format!("must have the format `{}`", format_name(format))
                }
                _ => return None,
            }
        }
        (Type::Tensor { .. }, Type::Buffer(_), _) => {
            "is a storage buffer that starts with the tensor's dimensions".into()
        }
        _ => return None,
    })
}

/// Where the API's own state must make up for how the source's API draws.
fn conventions(raised: &Raised) -> Vec<&'static str> {
    let (program, flavour) = (&raised.program, raised.flavour);
    let globals: Vec<&Global> = Reach::of(program).globals.iter().map(|&id| &program[id]).collect();
    let has = |test: &dyn Fn(&Global) -> bool| globals.iter().any(|global| test(global));
    let is_position = |it: &Global| matches!(it.io.builtin, Some(BuiltIn::Position { .. }));
    let (has_position, is_glsl) = (has(&is_position), program.language == Language::Glsl);
    let is_flat = has(&|it| it.io.interpolation == Some(Interpolation::Flat));
    let all = match (flavour, is_glsl) {
        (GlslFlavour::Vulkan, true) => [None, None],
        (GlslFlavour::Vulkan, false) => [
            has_position.then_some("y points up in clip space, so give the viewport a negative height"),
            None,
        ],
        (_, true) => [
            has(&|it| is_position(it) && it.storage == Storage::Output).then_some(
                "if the source is for Vulkan, depth runs from 0 to 1 in clip space, which takes clip control",
            ),
            None,
        ],
        (GlslFlavour::OpenGl, false) => [
            has_position.then_some(
                "call `glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE)`, so that depth runs from 0 to 1 \
                 and the first row of a texture is the top",
            ),
            is_flat.then_some("call `glProvokingVertex(GL_FIRST_VERTEX_CONVENTION)`, for flat varyings"),
        ],
        (GlslFlavour::Es, false) => [
            has_position.then_some(
                "depth runs from 0 to 1 in clip space and the first row of a texture is the top: use \
                 `EXT_clip_control`, or change the projection",
            ),
            is_flat.then_some("flat varyings come from the last vertex, unless `WEBGL_provoking_vertex` is used"),
        ],
    };
    all.into_iter().flatten().collect()
}

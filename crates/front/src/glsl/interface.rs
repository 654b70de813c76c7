//! Global variables and interface blocks.

use super::qualifiers::{self, Layouts, Subject};
use super::{implicit_sizes, require, stage, types, variables};
use crate::check::Checker;
use naga::Interpolation;
use shaderlens_model::reflection::{Access, Attribute, AttributeArgument};
use shaderlens_model::{Scalar, Span, Stage, TexelFormat};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    BindingRequest, BufferKind, BufferType, Expr, ExprKind, Global, GlobalId, Io, Layout, Length,
    Literal, Major, Member, Storage, Struct, Type, TypeId,
};

/// The most scalars in the initial value of a uniform that a run applies.
const INITIAL_SCALARS: usize = 4096;

/// What `layout(...) uniform;` and `layout(...) buffer;` have set.
pub struct Defaults {
    uniform: (Layout, Major),
    buffer: (Layout, Major),
}

impl Default for Defaults {
    fn default() -> Self {
        Self { uniform: (Layout::Std140, Major::Outer), buffer: (Layout::Std430, Major::Outer) }
    }
}

/// Qualifiers with nothing after them.
pub fn defaults(cx: &mut Checker, decl: &ast::Decl) {
    let modifiers = &decl.modifiers;
    if modifiers.has("in") {
        return stage::layout(cx, modifiers, decl.span);
    }
    let is_block = modifiers.has("uniform") || modifiers.has("buffer");
    let layouts =
        Layouts::read(cx, modifiers, if is_block { Subject::Defaults } else { Subject::Other });
    let Defaults { uniform, buffer } = &mut cx.glsl.defaults;
    let (packing, major) = if modifiers.has("buffer") { buffer } else { uniform };
    (*packing, *major) = (layouts.packing.unwrap_or(*packing), layouts.major.unwrap_or(*major));
}

/// `invariant a, b;`, `precise a, b;`, or a type with no variable after it.
pub fn requalify(cx: &mut Checker, modifiers: &ast::Modifiers, names: &[ast::Ident]) {
    for name in names {
        let expr = ast::Expr::new(ast::ExprKind::Name(name.name.clone()), name.span);
        if modifiers.has("invariant") || modifiers.has("precise") {
            let precise = modifiers.has("precise");
            match cx.expression(&expr).kind {
                ExprKind::Global(id) => {
                    cx.program[id].io.invariant |= modifiers.has("invariant");
                    cx.program[id].qualifiers.precise |= precise;
                }
                ExprKind::Local(local) => {
                    cx.body.locals[local.index()].qualifiers.precise |= precise
                }
                _ => {}
            }
        } else if !variables::specialize_limit(cx, modifiers, name) {
            cx.resolve_type(&expr);
        }
    }
}

pub fn global(cx: &mut Checker, modifiers: &ast::Modifiers, global: &mut Global) {
    qualifiers::refuse_unsupported(cx, modifiers);
    global.ty = implicit_sizes::complete(cx, &global.name, global.ty);
    let is_vertex = cx.glsl.stage.stage == Stage::Vertex;
    if modifiers.has("attribute") || (modifiers.has("varying") && !is_vertex) {
        global.storage = Storage::Input;
    } else if modifiers.has("varying") {
        global.storage = Storage::Output;
    }
    let subject = match global.storage {
        Storage::Uniform => Subject::Resource,
        Storage::Input | Storage::Output => Subject::StageVariable,
        Storage::Constant => Subject::Constant,
        _ => Subject::Other,
    };
    let layouts = Layouts::read(cx, modifiers, subject);
    let span = global.span;
    if let Some(keyword) = modifiers.keyword("buffer") {
        cx.error("`buffer` variables must be inside a block", keyword.span);
    } else if global.storage != Storage::Uniform
        && types::holds(cx, global.ty, &|ty| cx.program.types.is_resource(ty))
    {
        cx.error(format!("a `{}` must be declared `uniform`", cx.type_name(global.ty)), span);
    }
    match global.storage {
        Storage::Uniform => resource(cx, modifiers, &layouts, global),
        Storage::Input | Storage::Output => {
            global.io = qualifiers::io(modifiers, &layouts);
            check_stage_variable(cx, global.storage, global.ty, &global.io, span);
            if let Some(init) = global.init.take() {
                cx.error("an `in` or `out` variable cannot have an initialiser", init.span);
            }
        }
        Storage::Workgroup if cx.glsl.stage.stage != Stage::Compute => {
            cx.error("only compute shaders have `shared` variables", span);
        }
        Storage::Workgroup => {
            // Workgroup memory is zeroed for every run, which is all that `= {}` asks for.
            if let Some(init) = global.init.take().filter(|init| init.kind != ExprKind::Zero) {
                cx.error("a `shared` variable cannot have an initialiser", init.span);
            }
        }
        _ => {
            if let Some(id) = layouts.number("constant_id") {
                specialize(cx, id, global);
            }
        }
    }
}

fn specialize(cx: &mut Checker, id: u32, global: &mut Global) {
    let Some(id) = stage::constant_id(cx, id, global.span) else { return };
    if !matches!(cx.program.types[global.ty], Type::Scalar(_) | Type::Error) {
        cx.error("a specialisation constant must be a scalar", global.span);
    } else if let Some(earlier) = stage::override_with_id(cx, id) {
        let message =
            format!("`constant_id = {id}` is already given to `{}`", cx.program[earlier].name);
        cx.error(message, global.span);
    } else if global.init.is_some() {
        global.storage = Storage::Override { id: Some(id), derived: false };
        cx.glsl.stage.overrides.insert(id, GlobalId(cx.program.globals.len() as u32));
    }
}

fn resource(cx: &mut Checker, modifiers: &ast::Modifiers, layouts: &Layouts, global: &mut Global) {
    bind(layouts, global);
    global.io.location = layouts.number("location");
    global.input_attachment = layouts.number("input_attachment_index");
    global.ty = qualifiers::with_access(cx, modifiers, global.ty);
    global.attributes.extend(global.init.as_ref().and_then(|init| initial_value(cx, init)));
    if layouts.has("push_constant") {
        cx.error("`push_constant` applies to a block", global.span);
    }
    if let Some((format, span)) = layouts.format {
        format_image(cx, format, span, global);
    }
}

/// Tells a run what OpenGL gives a uniform when it links the program: each scalar, in order.
fn initial_value(cx: &mut Checker, init: &Expr) -> Option<Attribute> {
    let (mut arguments, mut pending) = (Vec::new(), vec![cx.constant(init)?]);
    while let Some(part) = pending.pop().filter(|_| arguments.len() <= INITIAL_SCALARS) {
        let (number, count) = match part.kind {
            ExprKind::Construct(parts) => {
                pending.extend(parts.into_iter().rev());
                continue;
            }
            ExprKind::Literal(Literal::Bool(truth)) => (u8::from(truth).into(), 1),
            ExprKind::Literal(Literal::Int(number)) if number.unsigned_abs() < 1 << 53 => {
                (number as f64, 1)
            }
            ExprKind::Literal(Literal::Float(number)) if number.is_finite() => (number, 1),
            ExprKind::Zero => (0.0, cx.scalars_of(part.ty).min(INITIAL_SCALARS as u64 + 1)),
            _ => return None,
        };
        arguments.extend((0..count).map(|_| AttributeArgument::Number(number)));
    }
    let name = Attribute::INITIAL_VALUE.into();
    (arguments.len() <= INITIAL_SCALARS).then_some(Attribute { name, arguments, span: init.span })
}

fn bind(layouts: &Layouts, global: &mut Global) {
    let (group, binding) = (layouts.number("set"), layouts.number("binding"));
    global.binding = BindingRequest { group, binding };
    global.major = layouts.major;
    global.coherent = global.qualifiers.memory.coherent;
    global.volatile = global.qualifiers.memory.volatile;
}

fn format_image(cx: &mut Checker, format: TexelFormat, span: Span, global: &mut Global) {
    let image = types::innermost(cx, global.ty);
    let texel = match cx.program.types[image] {
        Type::Texture(texture) if texture.storage.is_some() => texture.texel,
        Type::Buffer(buffer) => {
            let texel = types::innermost(cx, buffer.contents);
            // Texels are stored as they are declared, so only the formats of whole words will do.
            if format.channel_bits()[0] != 32 {
                cx.error("an image buffer must have a format of 32-bit channels", span);
            }
            let stored =
                cx.program.types.scalar_or_vector(format.scalar(), format.channels() as u8);
            let buffer = types::texel_buffer(cx, stored, buffer.access);
            global.ty = types::replace_innermost(cx, global.ty, buffer);
            texel
        }
        Type::Error => return,
        _ => return drop(cx.error("a format applies to images only", span)),
    };
    if cx.program.types.scalar_of(texel) != Some(format.scalar()) {
        cx.error(format!("this format does not suit a `{}`", cx.type_name(image)), span);
    }
    global.format = Some(format);
}

fn check_stage_variable(cx: &mut Checker, storage: Storage, ty: TypeId, io: &Io, span: Span) {
    let stage = cx.glsl.stage.stage;
    let holds = |test: fn(Scalar) -> bool| {
        types::holds(cx, ty, &|ty| cx.program.types.scalar_of(ty).is_some_and(test))
    };
    let is_outer = matches!(
        (stage, storage),
        (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output)
    );
    let is_flat = matches!(io.interpolation, Some(Interpolation::Flat | Interpolation::PerVertex));
    let fault = if stage == Stage::Compute {
        "a compute shader has no `in` or `out` variables"
    } else if holds(|scalar| scalar == Scalar::Bool) {
        "an `in` or `out` variable cannot hold a `bool`"
    } else if is_outer
        && types::holds(cx, ty, &|ty| matches!(cx.program.types[ty], Type::Struct(_)))
    {
        "vertex inputs and fragment outputs cannot be structs"
    } else if is_outer && (io.interpolation.is_some() || io.sampling.is_some()) {
        "vertex inputs and fragment outputs are not interpolated"
    } else if is_outer
        && stage == Stage::Fragment
        && matches!(cx.program.types[types::innermost(cx, ty)], Type::Matrix { .. })
    {
        "a fragment output cannot be a matrix"
    } else if (stage, storage) == (Stage::Fragment, Storage::Input)
        && !is_flat
        && holds(|scalar| scalar.is_integer() || scalar == Scalar::F64)
    {
        "a fragment input that holds integers or doubles must be `flat`"
    } else {
        return;
    };
    cx.error(fault, span);
}

pub fn member(cx: &mut Checker, modifiers: &ast::Modifiers, member: &mut Member) {
    let layouts = Layouts::read(cx, modifiers, Subject::Member);
    member.io = qualifiers::io(modifiers, &layouts);
    (member.offset, member.major) = (layouts.number("offset"), layouts.major);
    member.align = alignment(cx, &layouts, member.span);
}

fn alignment(cx: &mut Checker, layouts: &Layouts, span: Span) -> Option<u32> {
    let align = layouts.number("align")?;
    if !align.is_power_of_two() {
        cx.error("`align` must be a power of two", span);
    }
    Some(align).filter(|align| align.is_power_of_two())
}

pub fn block(cx: &mut Checker, modifiers: &ast::Modifiers, block: &ast::InterfaceBlock) {
    if &*block.name.name == "gl_PerVertex" {
        for member in &block.members {
            if let ast::DeclKind::Variable(variable) = &member.kind {
                variables::redeclare_member(cx, &member.modifiers, variable);
            }
        }
        return;
    }
    qualifiers::refuse_unsupported(cx, modifiers);
    let (name, span) = (block.name.name.to_string(), block.name.span);
    let mut contents = Struct { name, members: cx.block_members(&block.members), span };
    let shown = block.instance.as_ref().unwrap_or(&block.name);
    let mut global = Global::new(&*shown.name, TypeId::ERROR, Storage::Uniform, shown.span);
    global.block_name = block.instance.is_some().then(|| contents.name.clone());
    global.anonymous = block.instance.is_none();
    global.qualifiers = cx.qualifiers(modifiers, None, TypeId::VOID);
    if block.members.is_empty() {
        cx.error("a block must have at least one member", span);
    }
    if let Some(last) = contents.members.last_mut().filter(|_| !modifiers.has("buffer")) {
        last.ty = implicit_sizes::complete(cx, &last.name, last.ty);
    }
    let holds_resource =
        |member: &&Member| types::holds(cx, member.ty, &|ty| cx.program.types.is_resource(ty));
    if let Some(member) = contents.members.iter().find(holds_resource) {
        cx.error("a block cannot hold samplers, images or tensors", member.span);
    }
    let structure = if modifiers.has("uniform") || modifiers.has("buffer") {
        buffer_block(cx, modifiers, block, contents, &mut global)
    } else if modifiers.has("in") || modifiers.has("out") {
        stage_block(cx, modifiers, &mut contents, &mut global);
        global.ty = cx.program.types.structure(contents);
        global.ty
    } else {
        let message = "a block must be `uniform`, `buffer`, `in` or `out`";
        cx.error(message, span);
        global.storage = Storage::Private;
        global.ty = cx.program.types.structure(contents);
        global.ty
    };
    for size in block.dimensions.iter().rev() {
        global.ty = cx.array_type(global.ty, size.as_ref());
    }
    global.lengths = cx.written_lengths(global.ty, false);
    global.ty = implicit_sizes::complete(cx, &global.name, global.ty);
    let ty = global.ty;
    let whole = Expr::new(ExprKind::Global(cx.program.add_global(global)), ty, shown.span);
    if let Some(instance) = &block.instance {
        return cx.define_value(instance, whole);
    }
    let whole = if ty == structure { whole } else { whole.contents(structure) };
    for (index, member) in cx.program.types.members(structure).to_vec().into_iter().enumerate() {
        let name = ast::Ident { name: member.name.into(), span: member.span };
        cx.define_value(&name, whole.clone().member(index as u32, member.ty));
    }
}

/// Gives the struct of the contents.
fn buffer_block(
    cx: &mut Checker,
    modifiers: &ast::Modifiers,
    block: &ast::InterfaceBlock,
    mut contents: Struct,
    global: &mut Global,
) -> TypeId {
    let layouts = Layouts::read(cx, modifiers, Subject::Resource);
    let (span, storage) = (contents.span, modifiers.keyword("buffer"));
    bind(&layouts, global);
    let (kind, (packing, major)) = match (storage, layouts.has("push_constant")) {
        (Some(_), _) => (BufferKind::Block, cx.glsl.defaults.buffer),
        (None, true) => (BufferKind::PushConstant, (Layout::Std430, cx.glsl.defaults.uniform.1)),
        (None, false) => (BufferKind::Constant, cx.glsl.defaults.uniform),
    };
    let (layout, major) = (layouts.packing.unwrap_or(packing), layouts.major.unwrap_or(major));
    if let Some(keyword) = storage {
        require(cx, "430 310es GL_ARB_shader_storage_buffer_object", "buffer", keyword.span);
    } else if (kind, layout) == (BufferKind::Constant, Layout::Std430) {
        require(cx, "GL_EXT_scalar_block_layout", "layout(std430) uniform", span);
    }
    let is_bound = global.binding != BindingRequest::default() || !block.dimensions.is_empty();
    if layouts.has("push_constant") && (storage.is_some() || is_bound) {
        cx.error("push constants are one `uniform` block without a `set` or `binding`", span);
    }
    let (align, last) = (alignment(cx, &layouts, span), contents.members.len().saturating_sub(1));
    for (index, member) in contents.members.iter_mut().enumerate() {
        member.align = member.align.or(align);
        let is_unsized = matches!(cx.program.types[member.ty], Type::Array(_, Length::Runtime));
        if is_unsized && (storage.is_none() || index != last) {
            cx.error("only the last member of a `buffer` block can be without a size", member.span);
        }
    }
    let qualified = |word| block.members.iter().map(move |member| member.modifiers.has(word));
    global.coherent |= contents.members.iter().any(|it| it.qualifiers.memory.coherent);
    global.volatile |= contents.members.iter().any(|it| it.qualifiers.memory.volatile);
    let writes =
        storage.is_some() && !modifiers.has("readonly") && !qualified("readonly").all(|has| has);
    let access = if writes { Access::ReadWrite } else { Access::Read };
    let contents = cx.program.types.structure(contents);
    global.ty =
        cx.program.types.intern(Type::Buffer(BufferType { kind, contents, access, layout, major }));
    contents
}

fn stage_block(
    cx: &mut Checker,
    modifiers: &ast::Modifiers,
    contents: &mut Struct,
    global: &mut Global,
) {
    global.storage = if modifiers.has("in") { Storage::Input } else { Storage::Output };
    let layouts = Layouts::read(cx, modifiers, Subject::StageVariable);
    global.io = qualifiers::io(modifiers, &layouts);
    if let (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output) =
        (cx.glsl.stage.stage, global.storage)
    {
        cx.error("vertex inputs and fragment outputs cannot be blocks", contents.span);
    }
    for member in &mut contents.members {
        member.io.interpolation = member.io.interpolation.or(global.io.interpolation);
        member.io.sampling = member.io.sampling.or(global.io.sampling);
        check_stage_variable(cx, global.storage, member.ty, &member.io, member.span);
    }
}

/// Refuses a write into a `readonly` member of a block.
pub fn written(cx: &mut Checker, place: &Expr) {
    for part in std::iter::successors(Some(place), |part| part.base()) {
        if let ExprKind::Member(base, index) = &part.kind
            && let Member { name, qualifiers, .. } =
                &cx.program.types.members(base.ty)[*index as usize]
            && qualifiers.memory.read_only
        {
            cx.error(format!("`{name}` is `readonly` and cannot be written"), place.span);
        }
    }
}

/// Whether an image or tensor with this access may be used so. Reports why not.
pub fn permits(
    cx: &mut Checker,
    resource: &Expr,
    access: Access,
    wanted: Access,
    name: &str,
) -> bool {
    // The type of something both `readonly` and `writeonly` says the former.
    let is_unreadable = matches!(resource.root().kind, ExprKind::Global(id)
        if cx.program[id].qualifiers.memory.write_only);
    let qualifier = match (wanted, access) {
        (Access::Write | Access::ReadWrite, Access::Read) => "readonly",
        (Access::Read | Access::ReadWrite, _) if access == Access::Write || is_unreadable => {
            "writeonly"
        }
        _ => return true,
    };
    cx.error(format!("`{name}` cannot be used on something `{qualifier}`"), resource.span);
    false
}

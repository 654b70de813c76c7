//! Layout, memory, interpolation and precision qualifiers.

use super::{require, types};
use crate::check::Checker;
use crate::formats::format_named;
use naga::{Interpolation, Sampling};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Scalar, Span, Stage, TexelFormat};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    BufferType, Io, Layout, Major, Memory, Precision, Qualifiers, TextureType, Type, TypeId,
};

/// What a `layout(...)` stands before, as messages call it.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Resource,
    StageVariable,
    Constant,
    Member,
    /// `layout(...) in;`
    Stage,
    /// `layout(...) uniform;`
    Defaults,
    BuiltIn,
    Other,
}

/// The items of all the `layout(...)`s of a declaration. Of two that conflict, the later counts.
#[derive(Default)]
pub struct Layouts {
    numbers: Vec<(&'static str, u32)>,
    flags: Vec<&'static str>,
    pub packing: Option<Layout>,
    pub major: Option<Major>,
    pub format: Option<(TexelFormat, Span)>,
}

/// A name, whether it takes a number, and what it may stand before.
const ITEMS: &[(&str, bool, &[Subject])] = {
    use Subject::*;
    &[
        ("set", true, &[Resource]),
        ("binding", true, &[Resource]),
        ("input_attachment_index", true, &[Resource]),
        ("push_constant", false, &[Resource]),
        ("location", true, &[StageVariable, Member, Resource]),
        ("component", true, &[StageVariable, Member]),
        ("index", true, &[StageVariable]),
        ("offset", true, &[Member]),
        ("align", true, &[Member, Resource]),
        ("constant_id", true, &[Constant]),
        ("std140", false, &[Resource, Defaults]),
        ("std430", false, &[Resource, Defaults]),
        ("scalar", false, &[Resource, Defaults]),
        ("shared", false, &[Resource, Defaults]),
        ("packed", false, &[Resource, Defaults]),
        ("row_major", false, &[Resource, Defaults, Member]),
        ("column_major", false, &[Resource, Defaults, Member]),
        ("local_size_x", true, &[Stage]),
        ("local_size_y", true, &[Stage]),
        ("local_size_z", true, &[Stage]),
        ("local_size_x_id", true, &[Stage]),
        ("local_size_y_id", true, &[Stage]),
        ("local_size_z_id", true, &[Stage]),
        ("early_fragment_tests", false, &[Stage]),
        ("derivative_group_linearnv", false, &[Stage]),
        ("derivative_group_quadsnv", false, &[Stage]),
        ("origin_upper_left", false, &[BuiltIn]),
        ("depth_any", false, &[BuiltIn]),
        ("depth_greater", false, &[BuiltIn]),
        ("depth_less", false, &[BuiltIn]),
        ("depth_unchanged", false, &[BuiltIn]),
    ]
};

impl Layouts {
    pub fn read(cx: &mut Checker, modifiers: &ast::Modifiers, subject: Subject) -> Self {
        let mut layouts = Self::default();
        for ast::LayoutItem { name, value } in &modifiers.layout {
            let word = name.name.to_ascii_lowercase();
            let fault = match (ITEMS.iter().find(|item| item.0 == word), value) {
                (Some((_, _, subjects)), _) if !subjects.contains(&subject) => {
                    "does not apply here"
                }
                (Some((_, true, _)), None) => "needs a value",
                (Some((_, false, _)), Some(_)) => "takes no value",
                (Some(&(known, ..)), Some(value)) => {
                    layouts.numbers.extend(cx.constant_u32(value).map(|number| (known, number)));
                    continue;
                }
                (Some(&(known, ..)), None) => {
                    layouts.flag(cx, known, name.span);
                    continue;
                }
                (None, _) => match format_named(&word) {
                    Some(format) if subject == Subject::Resource => {
                        layouts.format = Some((format, name.span));
                        continue;
                    }
                    Some(_) => "does not apply here",
                    None => "is not supported",
                },
            };
            cx.error(format!("the layout qualifier `{}` {fault}", name.name), name.span);
        }
        layouts
    }

    fn flag(&mut self, cx: &mut Checker, name: &'static str, span: Span) {
        match name {
            // OpenGL leaves these two to the driver, and std140 is a layout that it may choose.
            "std140" | "shared" | "packed" => self.packing = Some(Layout::Std140),
            "std430" => self.packing = Some(Layout::Std430),
            "scalar" => {
                require(cx, "GL_EXT_scalar_block_layout", name, span);
                self.packing = Some(Layout::Unpadded);
            }
            "column_major" => self.major = Some(Major::Outer),
            "row_major" => self.major = Some(Major::Inner),
            _ => self.flags.push(name),
        }
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.numbers.iter().rfind(|(known, _)| *known == name).map(|&(_, number)| number)
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.contains(&name)
    }
}

pub fn io(modifiers: &ast::Modifiers, layouts: &Layouts) -> Io {
    let mut io = Io {
        location: layouts.number("location"),
        component: layouts.number("component"),
        blend_source: layouts.number("index"),
        ..Io::default()
    };
    for keyword in &modifiers.keywords {
        match &*keyword.name {
            "flat" => io.interpolation = Some(Interpolation::Flat),
            "smooth" => io.interpolation = Some(Interpolation::Perspective),
            "noperspective" => io.interpolation = Some(Interpolation::Linear),
            "pervertexEXT" => io.interpolation = Some(Interpolation::PerVertex),
            "centroid" => io.sampling = Some(Sampling::Centroid),
            "sample" => io.sampling = Some(Sampling::Sample),
            "invariant" => io.invariant = true,
            _ => {}
        }
    }
    io
}

/// Reports the qualifiers of features that cannot be compiled.
pub fn refuse_unsupported(cx: &mut Checker, modifiers: &ast::Modifiers) {
    for keyword in &modifiers.keywords {
        if matches!(&*keyword.name, "patch" | "subroutine" | "perprimitiveEXT") {
            cx.error(format!("`{}` is not supported", keyword.name), keyword.span);
        }
    }
}

/// Applies `readonly` and `writeonly` to an image or a tensor, or to arrays of them.
pub fn with_access(cx: &mut Checker, modifiers: &ast::Modifiers, ty: TypeId) -> TypeId {
    let (access, keyword) = match (modifiers.keyword("readonly"), modifiers.keyword("writeonly")) {
        (Some(keyword), _) => (Access::Read, keyword),
        (None, Some(keyword)) => (Access::Write, keyword),
        (None, None) => return ty,
    };
    let qualified = match cx.program.types[types::innermost(cx, ty)] {
        Type::Texture(texture) if texture.storage.is_some() => {
            Type::Texture(TextureType { storage: Some(access), ..texture })
        }
        Type::Tensor { element, rank, .. } => Type::Tensor { element, rank, access },
        Type::Buffer(buffer) => Type::Buffer(BufferType { access, ..buffer }),
        Type::Texture(_) | Type::Sampler { .. } => {
            let message = format!("`{}` applies to images, tensors and buffers", keyword.name);
            return cx.error(message, keyword.span).ty;
        }
        _ => return ty,
    };
    let qualified = cx.program.types.intern(qualified);
    types::replace_innermost(cx, ty, qualified)
}

/// The memory qualifiers and the precision of a declaration.
pub fn declared(cx: &Checker, modifiers: &ast::Modifiers, ty: TypeId) -> Qualifiers {
    let memory = Memory {
        coherent: modifiers.keywords.iter().any(|keyword| keyword.name.ends_with("coherent")),
        volatile: modifiers.has("volatile"),
        restrict: modifiers.has("restrict"),
        read_only: modifiers.has("readonly"),
        write_only: modifiers.has("writeonly"),
    };
    let precision = precision_class(cx, ty)
        .and_then(|class| stated_precision(modifiers).or_else(|| default_precision(cx, class)));
    Qualifiers { memory, precision, ..Qualifiers::default() }
}

fn stated_precision(modifiers: &ast::Modifiers) -> Option<Precision> {
    modifiers.keywords.iter().find_map(|keyword| match &*keyword.name {
        "lowp" => Some(Precision::Low),
        "mediump" => Some(Precision::Medium),
        "highp" => Some(Precision::High),
        _ => None,
    })
}

/// The type whose `precision` statement covers this one.
fn precision_class(cx: &Checker, ty: TypeId) -> Option<TypeId> {
    let ty = types::innermost(cx, ty);
    match cx.program.types.scalar_of(ty) {
        Some(Scalar::F32) => Some(TypeId::F32),
        Some(Scalar::I32 | Scalar::U32) => Some(TypeId::I32),
        _ => cx.program.types.is_resource(ty).then_some(ty),
    }
}

fn default_precision(cx: &Checker, class: TypeId) -> Option<Precision> {
    let mut scopes = cx.scopes.outward(cx.scopes.current);
    if !cx.glsl.precisions.is_empty()
        && let Some(&stated) = scopes.find_map(|scope| cx.glsl.precisions.get(&(scope, class)))
    {
        return Some(stated);
    }
    // GLSL ES has these before any statement.
    let is_fragment = cx.glsl.stage.stage == Stage::Fragment;
    match class {
        _ if !cx.glsl.features.es => None,
        TypeId::F32 | TypeId::I32 if !is_fragment => Some(Precision::High),
        TypeId::I32 => Some(Precision::Medium),
        _ => matches!(&*cx.type_name(class), "sampler2D" | "samplerCube").then_some(Precision::Low),
    }
}

/// `precision mediump float;`
pub fn precision(cx: &mut Checker, modifiers: &ast::Modifiers, ty: &ast::TypeExpr) {
    let resolved = cx.resolve_type(ty);
    let Some(precision) = stated_precision(modifiers) else {
        return drop(cx.error("expected `highp`, `mediump` or `lowp` before this type", ty.span));
    };
    if resolved != TypeId::ERROR && precision_class(cx, resolved) != Some(resolved) {
        cx.error("a default precision is for `float`, `int` or an opaque type", ty.span);
    }
    cx.glsl.precisions.insert((cx.scopes.current, resolved), precision);
    if cx.scopes.current == cx.scopes.file {
        cx.program.default_precisions.push((resolved, precision));
    }
}

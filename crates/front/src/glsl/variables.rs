//! The built-in variables and constants.

use super::qualifiers::{Layouts, Subject};
use super::{memory, require, stage, types};
use crate::builtins;
use crate::check::Checker;
use naga::{BuiltIn, ConservativeDepth, EarlyDepthTest, MathFunction};
use shaderlens_model::Stage::{self, Compute, Fragment, Vertex};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast;
use shaderlens_tree::{Expr, ExprKind, Global, GlobalId, Length, Op, Stmt, Storage, Type, TypeId};

enum Source {
    In(BuiltIn),
    Out(BuiltIn),
    /// An output at location 0.
    Color,
    /// A formula of `builtins`.
    Formula(&'static str),
    Computed(fn(&mut Checker, Span) -> Expr),
    Unsupported,
}

/// A name, its type (with `[]` for an array), its stage unless it is in all, a requirement, and
/// where its value comes from.
struct Variable(&'static str, &'static str, Option<Stage>, &'static str, Source);

const BASIC: &str = "GL_KHR_shader_subgroup_basic";
const BALLOT: &str = "GL_KHR_shader_subgroup_ballot";
const BARYCENTRIC: &str = "GL_EXT_fragment_shader_barycentric";
const DRAW: &str = "GL_ARB_shader_draw_parameters";
const SAMPLES: &str = "400 320es GL_ARB_sample_shading GL_OES_sample_variables";

/// The most elements of `gl_ClipDistance`, `gl_CullDistance` and `gl_FragData`.
const LONGEST: u32 = 8;

#[rustfmt::skip]
const VARIABLES: &[Variable] = {
    use Source::*;
    &[
        Variable("gl_GlobalInvocationID", "uvec3", Some(Compute), "", In(BuiltIn::GlobalInvocationId)),
        Variable("gl_LocalInvocationID", "uvec3", Some(Compute), "", In(BuiltIn::LocalInvocationId)),
        Variable("gl_LocalInvocationIndex", "uint", Some(Compute), "", In(BuiltIn::LocalInvocationIndex)),
        Variable("gl_WorkGroupID", "uvec3", Some(Compute), "", In(BuiltIn::WorkGroupId)),
        Variable("gl_NumWorkGroups", "uvec3", Some(Compute), "", In(BuiltIn::NumWorkGroups)),
        Variable("gl_WorkGroupSize", "uvec3", Some(Compute), "", Computed(stage::workgroup_size)),
        Variable("gl_NumSubgroups", "uint", Some(Compute), BASIC, In(BuiltIn::NumSubgroups)),
        Variable("gl_SubgroupID", "uint", Some(Compute), BASIC, In(BuiltIn::SubgroupId)),
        Variable("gl_SubgroupSize", "uint", None, BASIC, Formula("WaveGetLaneCount()")),
        Variable("gl_SubgroupInvocationID", "uint", None, BASIC, Formula("WaveGetLaneIndex()")),
        Variable("gl_SubgroupLtMask", "uvec4", None, BALLOT, Formula("lanes_below(WaveGetLaneIndex())")),
        Variable("gl_SubgroupLeMask", "uvec4", None, BALLOT, Formula("lanes_below(WaveGetLaneIndex() + 1)")),
        Variable("gl_SubgroupEqMask", "uvec4", None, BALLOT, Formula("lanes_below(WaveGetLaneIndex() + 1) ^ lanes_below(WaveGetLaneIndex())")),
        Variable("gl_SubgroupGeMask", "uvec4", None, BALLOT, Formula("lanes_below(WaveGetLaneCount()) ^ lanes_below(WaveGetLaneIndex())")),
        Variable("gl_SubgroupGtMask", "uvec4", None, BALLOT, Formula("lanes_below(WaveGetLaneCount()) ^ lanes_below(WaveGetLaneIndex() + 1)")),
        Variable("gl_ViewIndex", "int", None, "GL_EXT_multiview", In(BuiltIn::ViewIndex)),

        Variable("gl_VertexIndex", "int", Some(Vertex), "", In(BuiltIn::VertexIndex)),
        Variable("gl_InstanceIndex", "int", Some(Vertex), "", In(BuiltIn::InstanceIndex)),
        Variable("gl_VertexID", "int", Some(Vertex), "", Computed(|cx, span| renamed(cx, "gl_VertexIndex", "gl_VertexID", span))),
        Variable("gl_InstanceID", "int", Some(Vertex), "", Computed(instance_id)),
        Variable("gl_BaseVertex", "int", Some(Vertex), "460", In(BuiltIn::BaseVertex)),
        Variable("gl_BaseInstance", "int", Some(Vertex), "460", In(BuiltIn::BaseInstance)),
        Variable("gl_DrawID", "int", Some(Vertex), "460", In(BuiltIn::DrawIndex)),
        Variable("gl_BaseVertexARB", "int", Some(Vertex), DRAW, Computed(|cx, span| by_name(cx, "gl_BaseVertex", span))),
        Variable("gl_BaseInstanceARB", "int", Some(Vertex), DRAW, Computed(|cx, span| by_name(cx, "gl_BaseInstance", span))),
        Variable("gl_DrawIDARB", "int", Some(Vertex), DRAW, Computed(|cx, span| by_name(cx, "gl_DrawID", span))),
        Variable("gl_Position", "vec4", Some(Vertex), "", Out(BuiltIn::Position { invariant: false })),
        Variable("gl_PointSize", "float", Some(Vertex), "", Out(BuiltIn::PointSize)),
        Variable("gl_ClipDistance", "float[]", Some(Vertex), "", Out(BuiltIn::ClipDistances)),
        Variable("gl_CullDistance", "float[]", Some(Vertex), "", Out(BuiltIn::CullDistance)),

        Variable("gl_FragCoord", "vec4", Some(Fragment), "", In(BuiltIn::Position { invariant: false })),
        Variable("gl_FrontFacing", "bool", Some(Fragment), "", In(BuiltIn::FrontFacing)),
        Variable("gl_PointCoord", "vec2", Some(Fragment), "", In(BuiltIn::PointCoord)),
        Variable("gl_PrimitiveID", "int", Some(Fragment), "", In(BuiltIn::PrimitiveIndex)),
        Variable("gl_SampleID", "int", Some(Fragment), SAMPLES, In(BuiltIn::SampleIndex)),
        Variable("gl_SamplePosition", "vec2", Some(Fragment), SAMPLES, Computed(sample_position)),
        Variable("gl_SampleMaskIn", "int[]", Some(Fragment), SAMPLES, In(BuiltIn::SampleMask)),
        Variable("gl_SampleMask", "int[]", Some(Fragment), SAMPLES, Out(BuiltIn::SampleMask)),
        Variable("gl_BaryCoordEXT", "vec3", Some(Fragment), BARYCENTRIC, In(BuiltIn::Barycentric { perspective: true })),
        Variable("gl_BaryCoordNoPerspEXT", "vec3", Some(Fragment), BARYCENTRIC, In(BuiltIn::Barycentric { perspective: false })),
        Variable("gl_FragDepth", "float", Some(Fragment), "", Out(BuiltIn::FragDepth)),
        Variable("gl_FragColor", "vec4", Some(Fragment), "", Color),
        Variable("gl_FragData", "vec4[]", Some(Fragment), "", Color),
        Variable("gl_HelperInvocation", "bool", None, "", Unsupported),
        Variable("gl_Layer", "int", None, "", Unsupported),
        Variable("gl_ViewportIndex", "int", None, "", Unsupported),

        Variable("gl_TensorOperandsNonTemporalARM", "uint", None, "GL_ARM_tensors", Formula("1u")),
        Variable("gl_TensorOperandsOutOfBoundsValueARM", "uint", None, "GL_ARM_tensors", Formula("2u")),
        Variable("gl_MaxComputeWorkGroupSize", "ivec3", None, "", Formula("vector(1024, 1024, 64)")),
        Variable("gl_MaxComputeWorkGroupCount", "ivec3", None, "", Formula("vector(65535, 65535, 65535)")),
    ]
};

/// The least that GLSL 4.60 allows.
const LIMITS: &[(&str, i32)] = &[
    ("gl_MaxVertexAttribs", 16),
    ("gl_MaxVertexUniformVectors", 256),
    ("gl_MaxVertexUniformComponents", 1024),
    ("gl_MaxVertexOutputComponents", 64),
    ("gl_MaxVertexOutputVectors", 16),
    ("gl_MaxVertexTextureImageUnits", 16),
    ("gl_MaxVaryingComponents", 60),
    ("gl_MaxVaryingVectors", 15),
    ("gl_MaxFragmentInputComponents", 128),
    ("gl_MaxFragmentInputVectors", 15),
    ("gl_MaxFragmentUniformVectors", 256),
    ("gl_MaxFragmentUniformComponents", 1024),
    ("gl_MaxTextureImageUnits", 16),
    ("gl_MaxCombinedTextureImageUnits", 96),
    ("gl_MaxImageUnits", 8),
    ("gl_MaxDrawBuffers", 8),
    ("gl_MaxClipDistances", 8),
    ("gl_MaxCullDistances", 8),
    ("gl_MaxCombinedClipAndCullDistances", 8),
    ("gl_MaxSamples", 4),
    ("gl_MaxComputeUniformComponents", 1024),
    ("gl_MaxComputeTextureImageUnits", 16),
    ("gl_MaxComputeImageUniforms", 8),
    ("gl_MinProgramTexelOffset", -8),
    ("gl_MaxProgramTexelOffset", 7),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().map(|variable| variable.0).chain(LIMITS.iter().map(|limit| limit.0))
}

/// Whatever the stage.
pub fn variable_type(name: &str) -> Option<&'static str> {
    find(name).map(|variable| variable.1)
}

fn find(name: &str) -> Option<&'static Variable> {
    VARIABLES.iter().find(|variable| variable.0 == name)
}

pub fn named(cx: &mut Checker, name: &str, span: Span) -> Option<Expr> {
    if let Some(&(_, value)) = LIMITS.iter().find(|limit| limit.0 == name) {
        return Some(Expr::int(value, span));
    }
    if let Some(&(_, value)) = memory::CONSTANTS.iter().find(|constant| constant.0 == name) {
        require(cx, "GL_KHR_memory_scope_semantics", name, span);
        return Some(Expr::int(value, span));
    }
    if name.ends_with("Distance") && cx.glsl.stage.stage == Fragment && find(name).is_some() {
        return Some(
            cx.error(format!("reading `{name}` in a fragment shader is not supported"), span),
        );
    }
    find(name).map(|variable| checked(cx, variable, span))
}

fn checked(cx: &mut Checker, variable: &Variable, span: Span) -> Expr {
    let &Variable(name, _, stage, requirement, _) = variable;
    require(cx, requirement, name, span);
    if name.starts_with("gl_Subgroup") && cx.glsl.stage.stage == Vertex {
        return cx.error(format!("`{name}` is not supported in vertex shaders"), span);
    }
    if let Some(stage) = stage {
        stage::expect(cx, stage, name, span);
    }
    value(cx, variable, span)
}

pub fn by_name(cx: &mut Checker, name: &str, span: Span) -> Expr {
    find(name).map_or(Expr::error(span), |variable| value(cx, variable, span))
}

fn value(cx: &mut Checker, variable: &Variable, span: Span) -> Expr {
    match variable.4 {
        Source::Formula(text) => {
            let ty = declared_type(cx, variable, span);
            builtins::by_formula(cx, variable.0, text, Vec::new(), ty, span)
        }
        Source::Computed(compute) => compute(cx, span),
        Source::Unsupported => cx.error(format!("`{}` is not supported", variable.0), span),
        _ => {
            let id = global(cx, variable, span);
            Expr::new(ExprKind::Global(id), cx.program[id].ty, span)
        }
    }
}

fn declared_type(cx: &mut Checker, variable: &Variable, span: Span) -> TypeId {
    let element = variable.1.trim_end_matches("[]");
    let ty = types::named(cx, element, span).unwrap_or(TypeId::ERROR);
    let length = match variable.4 {
        _ if element == variable.1 => return ty,
        Source::In(BuiltIn::SampleMask) | Source::Out(BuiltIn::SampleMask) => 1,
        _ => cx.glsl.implicit_sizes.of(variable.0).unwrap_or(LONGEST).min(LONGEST),
    };
    cx.program.types.array(ty, Length::Fixed(length))
}

/// Made on first use.
fn global(cx: &mut Checker, variable: &Variable, span: Span) -> GlobalId {
    if let Some(&id) = cx.glsl.builtins.get(variable.0) {
        return id;
    }
    let mut global =
        Global::new(variable.0, declared_type(cx, variable, span), Storage::Output, span);
    match variable.4 {
        Source::In(builtin) => {
            (global.storage, global.io.builtin) = (Storage::Input, Some(builtin))
        }
        Source::Out(builtin) => global.io.builtin = Some(builtin),
        _ => global.io.location = Some(0),
    }
    global.io.invariant = cx.glsl.stage.all_invariant && variable.0 == "gl_Position";
    let id = cx.program.add_global(global);
    cx.glsl.builtins.insert(variable.0, id);
    id
}

fn instance_id(cx: &mut Checker, span: Span) -> Expr {
    cx.warning(
        "`gl_InstanceID` is read as `gl_InstanceIndex`, which counts from the first instance drawn",
        span,
    );
    renamed(cx, "gl_InstanceIndex", "gl_InstanceID", span)
}

/// One of Vulkan's variables, which keeps the name that OpenGL has for it.
fn renamed(cx: &mut Checker, vulkan: &str, opengl: &str, span: Span) -> Expr {
    let value = by_name(cx, vulkan, span);
    if let ExprKind::Global(id) = value.kind {
        cx.program[id].name = opengl.into();
    }
    value
}

/// Reading the sample index makes the shader run for each sample, at that sample's position.
fn sample_position(cx: &mut Checker, span: Span) -> Expr {
    let ty = cx.program.types.vector(Scalar::F32, 2);
    let position = by_name(cx, "gl_FragCoord", span).swizzle(vec![0, 1], ty);
    let fraction = Expr::op(Op::Math(MathFunction::Fract), vec![position], ty, span);
    builtins::sequence(vec![Stmt::expr(by_name(cx, "gl_SampleID", span))], fraction)
}

/// `layout(constant_id = 1) gl_MaxImageUnits;`
pub fn specialize_limit(cx: &mut Checker, modifiers: &ast::Modifiers, name: &ast::Ident) -> bool {
    let Some(&(_, value)) = LIMITS.iter().find(|limit| limit.0 == &*name.name) else {
        return false;
    };
    let init = Some(Expr::int(value, name.span));
    let mut global =
        Global { init, ..Global::new(&*name.name, TypeId::I32, Storage::Constant, name.span) };
    super::interface::global(cx, modifiers, &mut global);
    let id = cx.program.add_global(global);
    cx.define_value(name, Expr::new(ExprKind::Global(id), TypeId::I32, name.span));
    true
}

/// A declaration whose name starts with `gl_`.
pub fn redeclare(cx: &mut Checker, modifiers: &ast::Modifiers, declared: &ast::Variable) {
    let layouts = Layouts::read(cx, modifiers, Subject::BuiltIn);
    let promises = [
        ("depth_greater", ConservativeDepth::GreaterEqual),
        ("depth_less", ConservativeDepth::LessEqual),
        ("depth_unchanged", ConservativeDepth::Unchanged),
    ];
    if let Some(&(_, conservative)) = promises.iter().find(|(name, _)| layouts.has(name)) {
        cx.glsl.stage.early_depth_test.get_or_insert(EarlyDepthTest::Allow { conservative });
    }
    redeclare_member(cx, modifiers, declared);
}

/// Takes over the length and the invariance, which is all that a redeclaration can change.
pub fn redeclare_member(cx: &mut Checker, modifiers: &ast::Modifiers, declared: &ast::Variable) {
    let ast::Ident { name, span } = &declared.name;
    let Some(variable) = find(name) else {
        cx.error("names that start with `gl_` are reserved", *span);
        return;
    };
    if !matches!(variable.4, Source::In(_) | Source::Out(_)) {
        return;
    }
    let ty = declared.ty.as_ref().map_or(TypeId::ERROR, |ty| cx.resolve_type(ty));
    let id = global(cx, variable, *span);
    cx.program[id].io.invariant |= modifiers.has("invariant");
    match (cx.program.types[ty], cx.program.types[cx.program[id].ty]) {
        (Type::Error, _) => {}
        (Type::Array(element, Length::Runtime), Type::Array(own, _)) if element == own => {}
        (Type::Array(TypeId::F32, Length::Fixed(1..=LONGEST)), Type::Array(TypeId::F32, _)) => {
            cx.program[id].ty = ty
        }
        (declared, own) if declared == own => {}
        _ => drop(
            cx.error(format!("`{name}` has the type `{}`", cx.type_name(cx.program[id].ty)), *span),
        ),
    }
}

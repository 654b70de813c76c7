//! The names that HLSL reserves.

use crate::model::Model;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Language;
use shaderlens_model::reflection::Dimension;
use shaderlens_print::{Names, Spelling};
use shaderlens_raise::Reach;
use shaderlens_tree::{Expr, ExprKind, Literal, Op, Program, Type, visit_exprs};
use std::sync::OnceLock;

/// Those of DXC and slangc that cannot be a name even inside a struct.
const KEYWORDS: &str = "NULL This alignas alignof asm auto break case catch cbuffer centroid \
    char class column_major const const_cast constexpr continue decltype default delete discard do \
    dynamic_cast else enum explicit export extern false for friend globallycoherent goto \
    groupshared if in inline inout interface line lineadj linear long mutable namespace new \
    noexcept nointerpolation noperspective nullptr operator out packoffset point precise private \
    protected public register reinterpret_cast reordercoherent return row_major sampler sampler1D \
    sampler2D sampler3D samplerCUBE sampler_state shared short signed sizeof snorm static \
    static_assert static_cast struct switch tbuffer template this throw triangle triangleadj true \
    try typedef typeid typename uniform union unorm unsigned using virtual void volatile wchar_t \
    while";

/// Types, and words that start a statement of Slang.
const OTHERS: &str = "AppendStructuredBuffer BlendState Buffer ByteAddressBuffer ComputeShader \
    ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader \
    GeometryShader HullShader InputPatch LineStream OutputPatch PixelShader PointStream RWBuffer \
    RWByteAddressBuffer RWStructuredBuffer RWTexture1D RWTexture1DArray RWTexture2D \
    RWTexture2DArray RWTexture2DMS RWTexture2DMSArray RWTexture3D RasterizerState RayDesc RayQuery \
    RaytracingAccelerationStructure RenderTargetView ResourceDescriptorHeap SamplerComparisonState \
    SamplerDescriptorHeap SamplerState StructuredBuffer Texture1D Texture1DArray Texture2D \
    Texture2DArray Texture2DMS Texture2DMSArray Texture3D TextureBuffer TextureCube \
    TextureCubeArray TriangleStream VertexShader defer each expand import let matrix no_diff \
    spirv_asm var vector vk";

/// Those of fxc alone.
const EFFECT_WORDS: &str = "Texture asm_fragment compile compile_fragment pass pixelshader \
    sample stateblock stateblock_state string technique technique10 technique11 texture \
    vertexshader";

const SCALARS: &str = "bool double dword float float16_t float32_t float64_t half int int16_t \
    int32_t int64_t int8_t min10float min12int min16float min16int min16uint uint uint16_t uint32_t \
    uint64_t uint8_t";

/// The intrinsics that a function of WGSL or GLSL may be named after. It would become an overload.
const INTRINSICS: &str = "abort abs acos all and any asdouble asfloat asin asint asuint atan atan2 \
    ceil clamp clip cos cosh countbits cross ddx ddy degrees determinant distance dot dst exp exp2 \
    f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor fma fmod frac frexp fwidth \
    isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul normalize \
    or pow printf radians rcp reflect refract reversebits round rsqrt saturate select sign sin \
    sincos sinh smoothstep sqrt step tan tanh transpose trunc";

type Words = FxHashSet<&'static str>;

fn words() -> &'static [Words; 5] {
    static WORDS: OnceLock<[Words; 5]> = OnceLock::new();
    let split = |list: &'static str| list.split_ascii_whitespace().collect();
    WORDS.get_or_init(|| [KEYWORDS, OTHERS, SCALARS, INTRINSICS, EFFECT_WORDS].map(split))
}

fn is_reserved_member(name: &str) -> bool {
    let [keywords, _, scalars, ..] = words();
    let scalar = match *name.as_bytes() {
        [.., b'1'..=b'4', b'x', b'1'..=b'4'] => &name[..name.len() - 3],
        [.., b'1'..=b'4'] => &name[..name.len() - 1],
        _ => name,
    };
    keywords.contains(name)
        || matches!(name, "vector" | "matrix")
        || scalars.contains(scalar)
        || name.starts_with("__")
}

fn is_reserved(name: &str) -> bool {
    is_reserved_member(name) || words()[1].contains(name)
}

/// A name may hide an intrinsic, so only one that hides an intrinsic in use is changed.
pub fn names(program: &mut Program, reach: &Reach, model: Model) -> Names {
    let avoid = |name: &mut String, is_taken: bool| name.extend(is_taken.then_some('_'));
    let mut anywhere = FxHashSet::default();
    for &id in &reach.functions {
        let mut called = FxHashSet::default();
        let body = program[id].body.as_deref().unwrap_or_default();
        visit_exprs(body, &mut |expr| called.extend(intrinsic_name(expr)));
        for local in &mut program[id].locals {
            let is_taken = called.contains(&local.name);
            avoid(&mut local.name, is_taken);
        }
        anywhere.extend(called);
    }
    for init in reach.globals.iter().flat_map(|&id| &program[id].init) {
        init.visit(&mut |expr| anywhere.extend(intrinsic_name(expr)));
    }
    let outer = |name: &mut String| avoid(name, anywhere.contains(name));
    let is_foreign = matches!(program.language, Language::Wgsl | Language::Glsl);
    for &id in &reach.functions {
        let name = &mut program[id].name;
        avoid(name, anywhere.contains(name) || is_foreign && words()[3].contains(name.as_str()));
    }
    reach.structs.iter().for_each(|&id| outer(&mut program.types[id].name));
    for case in program.enums.iter_mut().flat_map(|it| &mut it.cases) {
        let is_taken = is_reserved_member(&case.name);
        avoid(&mut case.name, is_taken);
    }
    let mut blocks = Vec::new();
    for &id in &reach.globals {
        outer(&mut program[id].name);
        if let Type::Buffer(buffer) = program.types[program[id].ty]
            && let Type::Struct(block) = program.types[buffer.contents]
            && program[id].anonymous
        {
            program.types[block].members.iter_mut().for_each(|it| outer(&mut it.name));
            blocks.push((id, block));
        }
    }
    let mut spelling =
        Spelling { is_reserved, is_reserved_member, has_unicode: false, has_overloads: true };
    if model.is_for_fxc() {
        spelling.is_reserved = |name| is_reserved(name) || words()[4].contains(name);
        spelling.is_reserved_member = |name| is_reserved_member(name) || words()[4].contains(name);
    }
    let exposed: Vec<_> = blocks.iter().map(|it| it.1).collect();
    let mut names = Names::new(program, reach, &exposed, spelling);
    // A `cbuffer` may have the name of a member.
    for (id, block) in blocks {
        if let Some(index) =
            program.types[block].members.iter().position(|it| it.name == program[id].name)
        {
            let name = names.member(block, index as u32).to_owned();
            names.fix_global(id, &name);
        }
    }
    overload_helpers(program, reach, &mut names);
    names
}

/// The helpers that measure buffers or textures of different types share one name.
fn overload_helpers(program: &Program, reach: &Reach, names: &mut Names) {
    let (mut first, mut signatures) = (FxHashMap::default(), FxHashSet::default());
    for &id in &reach.functions {
        let function = &program[id];
        let [only] = &function.parameters[..] else { continue };
        let ty = function[only.local].ty;
        let is_spelled_so = match program.types[ty] {
            Type::Buffer(_) => true,
            Type::Texture(it) => {
                !it.shadow && (it.storage.is_none() || it.dimension == Dimension::D2)
            }
            _ => false,
        };
        let spelled = program
            .types
            .name(ty, Language::Hlsl)
            .replace("RWTexture", "WTexture")
            .replace("Sampler", "Texture");
        if is_spelled_so && function.span.range().is_empty() {
            let shared: &String =
                first.entry(&function.name).or_insert_with(|| names.function(id).into());
            if signatures.insert((&function.name, spelled)) {
                names.fix_function(id, shared);
            }
        }
    }
}

fn intrinsic_name(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Op(Op::Defined(intrinsic), _) if !intrinsic.method => {
            Some(intrinsic.name.clone())
        }
        ExprKind::Op(Op::Printf(_), _) => Some("printf".into()),
        ExprKind::Literal(Literal::Float(value)) if !value.is_finite() => Some("asfloat".into()),
        _ => None,
    }
}

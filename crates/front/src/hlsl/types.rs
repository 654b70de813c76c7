//! The resource types.

use super::Flavour;
use crate::check::{Checker, GenericArg};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{BufferKind, BufferType, Layout, Length, TextureType, Type, TypeId};

pub(super) const NAMES: &str = "
    Buffer RWBuffer StructuredBuffer RWStructuredBuffer AppendStructuredBuffer ConsumeStructuredBuffer
    ByteAddressBuffer RWByteAddressBuffer ConstantBuffer TextureBuffer SamplerState
    SamplerComparisonState Texture1D Texture1DArray Texture2D Texture2DArray Texture2DMS
    Texture2DMSArray Texture3D TextureCube TextureCubeArray RWTexture1D RWTexture1DArray RWTexture2D
    RWTexture2DArray RWTexture3D";

pub(super) fn named(
    cx: &mut Checker,
    name: &str,
    args: Option<&[GenericArg]>,
    span: Span,
) -> Option<TypeId> {
    let (args, flavour) = (args.unwrap_or_default(), cx.hlsl.flavour);
    let ty = match name {
        "SamplerState" | "sampler" => Type::Sampler { comparison: false },
        "SamplerComparisonState" => Type::Sampler { comparison: true },
        _ => {
            if let Some(feature) = unsupported(name) {
                return Some(
                    cx.error(format!("'{name}' is not supported: it belongs to {feature}"), span)
                        .ty,
                );
            }
            if let Some((kind, access)) = buffer_kind(name, flavour) {
                return Some(buffer(cx, name, kind, access, args, span));
            }
            let mut texture = texture_shape(name, flavour)?;
            texture.texel = element(cx, name, args, true, span);
            if texture.texel == TypeId::ERROR {
                return Some(TypeId::ERROR);
            }
            Type::Texture(texture)
        }
    };
    Some(cx.program.types.intern(ty))
}

fn unsupported(name: &str) -> Option<&'static str> {
    Some(match name {
        "PointStream" | "LineStream" | "TriangleStream" => "geometry shaders",
        "InputPatch" | "OutputPatch" => "hull and domain shaders",
        "OutputVertices" | "OutputIndices" | "OutputPrimitives" => "mesh shaders",
        "RaytracingAccelerationStructure" | "RayQuery" | "RayDesc" => "ray tracing",
        "SubpassInput" | "SubpassInputMS" => "subpass inputs",
        "FeedbackTexture2D" | "FeedbackTexture2DArray" => "sampler feedback",
        "DescriptorHandle" => "descriptor heaps",
        _ if name.starts_with("RasterizerOrdered") => "rasterizer-ordered views",
        _ => return None,
    })
}

fn buffer_kind(name: &str, flavour: &Flavour) -> Option<(BufferKind, Access)> {
    use Access::{Read, ReadWrite};
    Some(match name {
        "Buffer" => (BufferKind::Typed, Read),
        "RWBuffer" => (BufferKind::Typed, ReadWrite),
        "StructuredBuffer" => (BufferKind::Structured, Read),
        "RWStructuredBuffer" => (BufferKind::Structured, ReadWrite),
        "AppendStructuredBuffer" => (BufferKind::Append, ReadWrite),
        "ConsumeStructuredBuffer" => (BufferKind::Consume, ReadWrite),
        "ByteAddressBuffer" => (BufferKind::ByteAddress, Read),
        "RWByteAddressBuffer" => (BufferKind::ByteAddress, ReadWrite),
        "ConstantBuffer" => (BufferKind::Constant, Read),
        "TextureBuffer" => (BufferKind::Block, Read),
        "ParameterBlock" if flavour.has_parameter_blocks => (BufferKind::ParameterBlock, Read),
        _ => return None,
    })
}

/// `Some(None)` for the default.
pub(crate) fn layout_named(name: &str) -> Option<Option<Layout>> {
    Some(match name {
        "DefaultDataLayout" | "DefaultPushConstantDataLayout" => None,
        "Std140DataLayout" => Some(Layout::Std140),
        "Std430DataLayout" => Some(Layout::Std430),
        "ScalarDataLayout" => Some(Layout::Unpadded),
        "CDataLayout" => Some(Layout::Scalar),
        _ => return None,
    })
}

pub(super) fn default_layout(kind: BufferKind, flavour: &Flavour) -> Layout {
    use BufferKind::*;
    match kind {
        Typed | ByteAddress => Layout::Scalar,
        PushConstant => Layout::Std430,
        Constant | ParameterBlock => flavour.constant_layout,
        Block => flavour.block_layout,
        Structured | Append | Consume => flavour.structured_layout,
    }
}

/// The first generic argument. A texel is a scalar or a vector, and `float4` by default.
fn element(
    cx: &mut Checker,
    name: &str,
    args: &[GenericArg],
    is_texel: bool,
    span: Span,
) -> TypeId {
    let fault = match args.first() {
        None if is_texel => return cx.program.types.vector(Scalar::F32, 4),
        Some(&GenericArg::Type(ty)) => match cx.program.types[ty] {
            Type::Scalar(_) | Type::Vector(..) | Type::Enum(..) | Type::Error => return ty,
            Type::Void => format!("'{name}' cannot hold 'void'"),
            _ if is_texel => {
                format!("'{name}' holds scalars or vectors, not '{}'", cx.type_name(ty))
            }
            _ => return ty,
        },
        _ => format!("'{name}' needs an element type, as in '{name}<float4>'"),
    };
    cx.error(fault, span).ty
}

fn buffer(
    cx: &mut Checker,
    name: &str,
    kind: BufferKind,
    access: Access,
    args: &[GenericArg],
    span: Span,
) -> TypeId {
    let element = match kind {
        BufferKind::ByteAddress if args.is_empty() => TypeId::U32,
        BufferKind::ByteAddress => {
            return cx.error(format!("'{name}' takes no element type"), span).ty;
        }
        _ => element(cx, name, args, kind == BufferKind::Typed, span),
    };
    let marker = args.get(1).map(|arg| match *arg {
        GenericArg::Type(ty) if cx.hlsl.flavour.takes_layout_arguments => {
            layout_named(&cx.type_name(ty))
        }
        _ => None,
    });
    let layout = match marker {
        _ if element == TypeId::ERROR => return element,
        Some(None) => return cx.error(format!("'{name}' takes one element type"), span).ty,
        _ => marker.flatten().flatten(),
    };
    let contents = match kind {
        BufferKind::Constant | BufferKind::ParameterBlock | BufferKind::Block => element,
        _ => cx.program.types.array(element, Length::Runtime),
    };
    let flavour = cx.hlsl.flavour;
    let (layout, major) = (layout.unwrap_or(default_layout(kind, flavour)), flavour.major);
    let ty = Type::Buffer(BufferType { kind, contents, access, layout, major });
    let ty = cx.program.types.intern(ty);
    if let Some(&GenericArg::Type(marker)) = args.get(1)
        && cx.type_name(marker) == "CDataLayout"
    {
        cx.hlsl.byte_bools.note(ty);
    }
    ty
}

fn texture_shape(name: &str, flavour: &Flavour) -> Option<TextureType> {
    let (prefix, mut rest) = flavour
        .texture_prefixes
        .iter()
        .find_map(|&prefix| Some((prefix, name.strip_prefix(prefix)?)))?;
    let mut take = |word| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let dimensions = [
        ("1D", Dimension::D1),
        ("2D", Dimension::D2),
        ("3D", Dimension::D3),
        ("Cube", Dimension::Cube),
    ];
    let (_, dimension) = dimensions.into_iter().find(|&(word, _)| take(word))?;
    let multisampled = dimension == Dimension::D2 && take("MS");
    let arrayed = dimension != Dimension::D3 && take("Array");
    let shadow = prefix == "DepthTexture" || prefix == "Sampler" && take("Shadow");
    let storage = match prefix {
        "RWTexture" => Some(Access::ReadWrite),
        "WTexture" => Some(Access::Write),
        _ => None,
    };
    let (texel, combined) = (TypeId::F32, prefix == "Sampler");
    rest.is_empty().then_some(TextureType {
        arrayed,
        multisampled,
        storage,
        combined,
        shadow,
        ..TextureType::new(dimension, texel)
    })
}

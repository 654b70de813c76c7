//! The functions of images, texel buffers and subpass inputs.

use super::textures::{axes, extents, overload};
use super::{interface, memory, stage, types, variables};
use crate::builtins::{How, Overload, Row, store, void};
use crate::check::{Call, Checker};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Stage};
use shaderlens_tree::{BufferKind, Expr, ExprKind, Literal, Op, TextureType, Type, TypeId};

pub const ROWS: &[Row] = &[
    Row("imageLoad", "", How::Custom(overloads, load)),
    Row("imageStore", "", How::Custom(overloads, write)),
    Row("imageSize imageSamples", "", How::Custom(overloads, size)),
    Row(
        "imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr imageAtomicXor \
         imageAtomicExchange imageAtomicCompSwap",
        "",
        How::Custom(overloads, atomic),
    ),
];

pub const SUBPASS_ROWS: &[Row] =
    &[Row("subpassLoad", "", How::Custom(subpass_overloads, subpass_load))];

/// What images and texel buffers have in common.
pub struct Image {
    /// Of four components, however many are stored.
    pub texel: TypeId,
    stored: TypeId,
    access: Access,
    coordinates: u8,
    extents: u8,
    multisampled: bool,
}

fn image(cx: &mut Checker, ty: TypeId) -> Option<Image> {
    match cx.program.types[ty] {
        Type::Texture(texture) => Some(Image {
            texel: texture.texel,
            stored: texture.texel,
            access: texture.storage?,
            // The third coordinate of a cube counts faces through all the layers.
            coordinates: (axes(texture) + u8::from(texture.arrayed)).min(3),
            extents: extents(texture),
            multisampled: texture.multisampled,
        }),
        Type::Buffer(buffer) if buffer.kind == BufferKind::Typed => {
            let stored = types::innermost(cx, buffer.contents);
            let scalar = cx.program.types.scalar_of(stored)?;
            let (texel, access) = (cx.program.types.vector(scalar, 4), buffer.access);
            Some(Image { texel, stored, access, coordinates: 1, extents: 1, multisampled: false })
        }
        _ => None,
    }
}

pub fn first_buffer(cx: &mut Checker, call: &Call) -> Option<Image> {
    let ty = call.args.first()?.ty;
    image(cx, ty).filter(|_| matches!(cx.program.types[ty], Type::Buffer(_)))
}

fn overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    // With anything but an image first, those of an `image2D` are shown as the candidates.
    let texel = cx.program.types.vector(Scalar::F32, 4);
    let usual =
        TextureType { storage: Some(Access::ReadWrite), ..TextureType::new(Dimension::D2, texel) };
    let usual = cx.program.types.intern(Type::Texture(usual));
    let mut choices = call.args.first().map(|arg| arg.ty).into_iter().chain([usual]);
    let Some((ty, image)) = choices.find_map(|ty| Some((ty, image(cx, ty)?))) else {
        return Vec::new();
    };
    let types = &mut cx.program.types;
    let mut place = vec![ty, types.scalar_or_vector(Scalar::I32, image.coordinates)];
    place.extend(image.multisampled.then_some(TypeId::I32));
    let scalar = types.element(image.texel).unwrap_or(TypeId::ERROR);
    let (values, result) = match &*call.name.name {
        "imageSize" => {
            return vec![overload(&[ty], types.scalar_or_vector(Scalar::I32, image.extents))];
        }
        "imageSamples" => return vec![overload(&[ty], TypeId::I32)],
        "imageLoad" => (Vec::new(), image.texel),
        "imageStore" => (vec![image.texel], TypeId::VOID),
        "imageAtomicCompSwap" => (vec![scalar; 2], scalar),
        _ => (vec![scalar], scalar),
    };
    vec![overload(&[place, values].concat(), result)]
}

/// Takes the image and the coordinate off the call, and gives the texel as a place.
fn texel(cx: &mut Checker, call: &mut Call, wanted: Access) -> Option<Expr> {
    let (resource, coordinate) = (call.args.remove(0), call.args.remove(0));
    let image = image(cx, resource.ty)?;
    if image.multisampled {
        cx.error("multisampled images are not supported", resource.span);
        return None;
    }
    if !interface::permits(cx, &resource, image.access, wanted, &call.name.name) {
        return None;
    }
    let kind = match cx.program.types[resource.ty] {
        Type::Buffer(buffer) => {
            ExprKind::Index(resource.contents(buffer.contents).into(), coordinate.into())
        }
        _ => ExprKind::Texel { texture: resource.into(), coordinate: coordinate.into() },
    };
    Some(Expr::new(kind, image.stored, call.span))
}

pub fn load(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    let Some(stored) = texel(cx, &mut call, Access::Read) else { return Expr::error(call.span) };
    // The channels that are not stored read as 0, and alpha as 1.
    let scalar = cx.program.types.element(result).unwrap_or(TypeId::ERROR);
    let channels = cx.program.types.components(stored.ty).unwrap_or(4);
    if channels == 4 {
        return cx.rvalue(stored);
    }
    let missing = (channels..4)
        .map(|channel| Expr::literal(Literal::Int((channel == 3).into()), scalar, call.span));
    Expr::new(ExprKind::Construct([stored].into_iter().chain(missing).collect()), result, call.span)
}

fn write(cx: &mut Checker, mut call: Call, _: TypeId) -> Expr {
    let Some(place) = texel(cx, &mut call, Access::Write) else { return Expr::error(call.span) };
    void(vec![store(place, call.args.remove(0))], call.span)
}

fn atomic(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    let Some(place) = texel(cx, &mut call, Access::ReadWrite) else {
        return Expr::error(call.span);
    };
    let op = memory::operation(&call.name.name);
    call.args.insert(0, if place.ty == result { place } else { place.swizzle(vec![0], result) });
    Expr::op(Op::Atomic(op), call.args, result, call.span)
}

pub fn size(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    let resource = call.args.remove(0);
    let (op, operand) = match cx.program.types[resource.ty] {
        Type::Buffer(buffer) => (Op::ArrayLength, resource.contents(buffer.contents)),
        _ if &*call.name.name == "imageSamples" => (Op::TextureSamples, resource),
        _ => (Op::TextureSize, resource),
    };
    Expr::op(op, vec![operand], result, call.span)
}

fn subpass_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let Some(Type::Texture(input)) = call.args.first().map(|arg| cx.program.types[arg.ty]) else {
        return Vec::new();
    };
    if !input.subpass {
        return Vec::new();
    }
    vec![overload(
        &[call.args[0].ty, TypeId::I32][..1 + usize::from(input.multisampled)],
        input.texel,
    )]
}

/// The coordinate is for the targets that bind a subpass input as a texture.
fn subpass_load(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    stage::expect(cx, Stage::Fragment, "subpassLoad", call.name.span);
    let [float, int] = [Scalar::F32, Scalar::I32].map(|scalar| cx.program.types.vector(scalar, 2));
    let position = variables::by_name(cx, "gl_FragCoord", call.span).swizzle(vec![0, 1], float);
    call.args.insert(1, position.convert(int));
    if call.args.len() == 2 {
        call.args.push(Expr::int(0, call.span));
    }
    Expr::op(Op::TextureLoad, call.args, result, call.span)
}

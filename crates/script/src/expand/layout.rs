//! Works out the layout and size of a memory from its resource and what is asked of it.

use crate::limits;
use crate::syntax::Kind;
use shaderlens_model::reflection::{
    Access, Buffer, Dimension, Resource, ResourceKind, Sampled, Tensor,
};
use shaderlens_model::results::{Layout, Memory, TextureLayout};
use shaderlens_model::types::Shape;
use shaderlens_model::{Scalar, TexelFormat};

/// A default length never makes a buffer larger than this, unless one element is.
const DEFAULT_BYTES: u64 = 64 << 20;

/// What the script or a file asks of a memory. Anything left out gets a default.
#[derive(Clone, Default)]
pub struct Request {
    pub sizes: Vec<u32>,
    /// The size of a file or of a Slang test's data.
    pub bytes: Option<u64>,
    /// How many values a list fills it with.
    pub listed: Option<usize>,
    pub format: Option<TexelFormat>,
    /// 0 asks for every level.
    pub mips: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Defaults {
    pub length: u64,
    pub extent: [u32; 2],
    /// Whether the shader has a sampler, so that its textures should be filterable.
    pub filtered: bool,
    /// Whether the length and extent are those of a loaded picture.
    pub follow_picture: bool,
}

pub fn kind(resource: &Resource) -> Option<Kind> {
    match resource.kind {
        ResourceKind::Buffer(_) => Some(Kind::Buffer),
        ResourceKind::Texture(_) | ResourceKind::StorageTexture(_) => Some(Kind::Texture),
        ResourceKind::Tensor(_) => Some(Kind::Tensor),
        ResourceKind::Sampler { .. } => None,
    }
}

pub fn is_writable(resource: &Resource) -> bool {
    match &resource.kind {
        ResourceKind::Buffer(Buffer { access, .. })
        | ResourceKind::Tensor(Tensor { access, .. }) => *access != Access::Read,
        ResourceKind::StorageTexture(texture) => texture.access != Access::Read,
        ResourceKind::Texture(_) | ResourceKind::Sampler { .. } => false,
    }
}

pub fn has_runtime_array(resource: &Resource) -> bool {
    matches!(&resource.kind, ResourceKind::Buffer(buffer) if buffer.ty.runtime_array().is_some())
}

/// The layout and its size in bytes, or what is wrong with the request.
pub fn layout(
    resource: &Resource,
    request: &Request,
    defaults: Defaults,
) -> Result<(Layout, u64), String> {
    let (layout, size) = match &resource.kind {
        ResourceKind::Buffer(buffer) => return buffer_layout(buffer, request, defaults),
        ResourceKind::Tensor(tensor) => tensor_layout(tensor, request)?,
        _ => texture_layout(resource, request, defaults)?,
    };
    match request.bytes {
        Some(bytes) if bytes != size => Err(format!(
            "takes {size} bytes, but its file has {bytes}; give its size in the script"
        )),
        _ => Ok((layout, size)),
    }
}

fn buffer_layout(
    buffer: &Buffer,
    request: &Request,
    defaults: Defaults,
) -> Result<(Layout, u64), String> {
    let layout = |ty| Layout::Buffer { ty, untyped: buffer.untyped };
    let Some((offset, stride)) = buffer.ty.runtime_array() else {
        let mut ty = &buffer.ty;
        while let Shape::Struct(members) = &ty.shape
            && let [only] = &members[..]
        {
            ty = &only.ty;
        }
        let length =
            if let Shape::Array { length: Some(length), .. } = ty.shape { length } else { 1 };
        if request.sizes.first().is_some_and(|&asked| asked != length) {
            return Err(format!(
                "has the type `{}`, whose length is fixed at {length}",
                buffer.ty.name
            ));
        }
        return Ok((
            layout(buffer.ty.clone()),
            request.bytes.unwrap_or(0).max(buffer.ty.size.into()),
        ));
    };
    let (offset, stride) = (u64::from(offset), u64::from(stride.max(1)));
    let scalars = |length| buffer.ty.with_runtime_length(length).scalar_count();
    let width = (scalars(1) - scalars(0)).max(1);
    let listed =
        request.listed.map(|values| values as u64).filter(|&values| values != width || width == 1);
    let length = match (request.bytes, request.sizes.first(), listed) {
        (Some(bytes), ..) => bytes.saturating_sub(offset) / stride,
        (_, Some(&length), _) => length.into(),
        (.., Some(values)) => values.div_ceil(width),
        _ if defaults.follow_picture => defaults.length,
        _ => (defaults.length * if buffer.untyped { 4 } else { 1 }).min(DEFAULT_BYTES / stride),
    };
    let length = length.clamp(1, u32::MAX.into());
    let size = (offset + length * stride).max(request.bytes.unwrap_or(0));
    Ok((layout(buffer.ty.with_runtime_length(length as u32)), size))
}

fn tensor_layout(tensor: &Tensor, request: &Request) -> Result<(Layout, u64), String> {
    let (rank, element_size) = (tensor.rank as usize, u64::from(tensor.element.size()));
    let length = request.bytes.map(|bytes| bytes / element_size);
    let shape = match (rank, length, request.listed) {
        (1, Some(length), _) => vec![length.clamp(1, u32::MAX.into()) as u32],
        _ if request.sizes.len() == rank => request.sizes.clone(),
        _ if !request.sizes.is_empty() => {
            return Err(format!("has rank {rank}, so it needs {rank} dimensions"));
        }
        (1, _, Some(values)) => vec![values as u32],
        // The four innermost dimensions have room for a vector's worth each.
        _ => (0..rank)
            .map(|axis| {
                if rank <= 2 {
                    8
                } else if axis + 4 >= rank {
                    4
                } else {
                    1
                }
            })
            .collect(),
    };
    let size = shape.iter().fold(element_size, |size, &length| size.saturating_mul(length.into()));
    Ok((Layout::Tensor { element: tensor.element, shape }, size))
}

fn texture_layout(
    resource: &Resource,
    request: &Request,
    defaults: Defaults,
) -> Result<(Layout, u64), String> {
    let (dimension, arrayed, multisampled, is_depth, format) = match &resource.kind {
        ResourceKind::StorageTexture(texture) => {
            (texture.dimension, texture.arrayed, false, false, texture.format)
        }
        ResourceKind::Texture(texture) => {
            let default = match texture.sampled {
                Sampled::Float | Sampled::External if defaults.filtered => TexelFormat::Rgba16Float,
                Sampled::Float | Sampled::External => TexelFormat::Rgba32Float,
                Sampled::Sint => TexelFormat::Rgba32Sint,
                Sampled::Uint => TexelFormat::Rgba32Uint,
                Sampled::Depth => TexelFormat::R32Float,
            };
            let is_depth = texture.sampled == Sampled::Depth;
            let format = request.format.filter(|_| !is_depth).unwrap_or(default);
            if format.scalar() != default.scalar() {
                return Err(format!(
                    "has the type `{}`, which cannot read {}",
                    resource.type_name,
                    format.name()
                ));
            }
            (texture.dimension, texture.arrayed, texture.multisampled, is_depth, format)
        }
        _ => return Err("is not a texture".into()),
    };
    if request.format.is_some_and(|asked| asked != format) && !is_depth {
        return Err(format!("has the format {} in the shader", format.name()));
    }
    let sides = if dimension == Dimension::D1 { 1 } else { 2 };
    let most = sides + usize::from(arrayed || dimension == Dimension::D3);
    if request.sizes.len() > most {
        return Err(format!(
            "has the type `{}`, which takes at most {most} sizes",
            resource.type_name
        ));
    }
    if request.sizes.iter().any(|&side| side > limits::TEXTURE_SIDE) {
        return Err(format!("is past the limit of {} texels a side", limits::TEXTURE_SIDE));
    }
    let [default_width, default_height] =
        if dimension == Dimension::D2 { defaults.extent } else { [16; 2] };
    let width = request.sizes.first().copied().unwrap_or(default_width);
    let height = if sides == 1 {
        1
    } else {
        request.sizes.get(1).or(request.sizes.first()).copied().unwrap_or(default_height)
    };
    let layers = match (request.sizes.get(sides), dimension) {
        (count, Dimension::Cube) => 6 * count.copied().unwrap_or(1),
        (Some(&layers), _) => layers,
        (None, Dimension::D3) => width,
        (None, _) => 1 + u32::from(arrayed),
    };
    if dimension == Dimension::Cube && width != height {
        return Err("is a cube, so its width and height must be equal".into());
    }
    let levels = 1 + width
        .max(height)
        .max(if dimension == Dimension::D3 { layers } else { 1 })
        .max(1)
        .ilog2();
    let mips = match request.mips {
        _ if multisampled || matches!(resource.kind, ResourceKind::StorageTexture(_)) => 1,
        Some(0) => levels,
        Some(mips) if mips > levels => {
            return Err(format!("has room for only {levels} mip levels"));
        }
        mips => mips.unwrap_or(1),
    };
    let samples = if multisampled { 4 } else { 1 };
    let texture = TextureLayout {
        format,
        texel_bytes: format.size(),
        dimension,
        width,
        height,
        layers,
        mips,
        samples,
        is_depth,
    };
    Ok((Layout::Texture(texture), texture.size()))
}

/// Why `other` cannot take the place of `own`, the resource's own memory.
pub fn mismatch(resource: &Resource, own: &Memory, other: &Memory) -> Option<String> {
    match (&resource.kind, &own.layout, &other.layout) {
        (ResourceKind::Buffer(buffer), _, Layout::Buffer { .. }) => {
            let least = buffer.ty.with_runtime_length(1).size as usize;
            (other.size < least).then(|| {
                format!("it has {} bytes, and `{}` needs {least}", other.size, buffer.ty.name)
            })
        }
        (ResourceKind::Tensor(tensor), _, Layout::Tensor { element, shape }) => {
            (*element != tensor.element || shape.len() != tensor.rank as usize)
                .then(|| "its elements or rank differ".into())
        }
        (kind, Layout::Texture(own), Layout::Texture(other)) => {
            let class = |texture: &TextureLayout| -> (Dimension, u32, bool, Scalar) {
                (texture.dimension, texture.samples, texture.is_depth, texture.format.scalar())
            };
            let needs_format = matches!(kind, ResourceKind::StorageTexture(_));
            (class(own) != class(other) || needs_format && own.format != other.format)
                .then(|| "its dimension or format differs".into())
        }
        _ => Some("it is a different kind of resource".into()),
    }
}

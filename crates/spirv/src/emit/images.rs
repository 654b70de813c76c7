//! Textures and texel buffers: their types, and reading, writing and measuring them.

use super::place::{Place, Root};
use super::{Emitter, Number, Shape};
use crate::grammar::{Op, class, word};
use crate::module::{Id, Words};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, TexelFormat};
use shaderlens_tree::{self as tree, Expr, ExprKind, Length, TextureType, Type, TypeId};

const BUFFER: u32 = 5;
const SUBPASS: u32 = 6;
pub(super) const LOD: u32 = 2;
const SAMPLE: u32 = 64;

/// A texture or a texel buffer that has not been loaded yet.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pointer: Id,
    /// Of what the pointer leads to, which may be an image with its sampler.
    pointee: Id,
    /// Of the image alone.
    pub ty: Id,
    /// A pointer to the sampler that the shader itself pairs it with.
    pub sampler: Option<Id>,
    pub texture: TextureType,
    is_buffer: bool,
    /// What instructions read from it and write to it.
    pub scalar: Scalar,
}

impl Image {
    fn has_levels(self) -> bool {
        let TextureType { storage, multisampled, subpass, .. } = self.texture;
        storage.is_none() && !multisampled && !subpass && !self.is_buffer
    }
}

fn format_number(format: TexelFormat, scalar: Scalar) -> u32 {
    macro_rules! table {
        ($($format:ident $name:ident,)*) => {
            match format {
                TexelFormat::R64Uint if scalar == Scalar::I64 => word!(IMAGE_FORMAT, R64i),
                $(TexelFormat::$format => word!(IMAGE_FORMAT, $name),)*
            }
        };
    }
    table!(
        R8Unorm R8, R8Snorm R8Snorm, R8Uint R8ui, R8Sint R8i, R16Uint R16ui, R16Sint R16i,
        R16Float R16f, Rg8Unorm Rg8, Rg8Snorm Rg8Snorm, Rg8Uint Rg8ui, Rg8Sint Rg8i, R32Uint R32ui,
        R32Sint R32i, R32Float R32f, Rg16Uint Rg16ui, Rg16Sint Rg16i, Rg16Float Rg16f,
        Rgba8Unorm Rgba8, Rgba8Snorm Rgba8Snorm, Rgba8Uint Rgba8ui, Rgba8Sint Rgba8i,
        Bgra8Unorm Unknown, Rgb10a2Uint Rgb10a2ui, Rgb10a2Unorm Rgb10A2, Rg11b10Ufloat R11fG11fB10f,
        R64Uint R64ui, Rg32Uint Rg32ui, Rg32Sint Rg32i, Rg32Float Rg32f, Rgba16Uint Rgba16ui,
        Rgba16Sint Rgba16i, Rgba16Float Rgba16f, Rgba32Uint Rgba32ui, Rgba32Sint Rgba32i,
        Rgba32Float Rgba32f, R16Unorm R16, R16Snorm R16Snorm, Rg16Unorm Rg16, Rg16Snorm Rg16Snorm,
        Rgba16Unorm Rgba16, Rgba16Snorm Rgba16Snorm,
    )
}

impl Emitter<'_> {
    /// A texel buffer is described as a texture of one dimension.
    pub(super) fn texture_of(&self, ty: TypeId) -> Option<TextureType> {
        match self.types[ty] {
            Type::Texture(texture) => Some(texture),
            Type::Buffer(buffer) if buffer.kind == tree::BufferKind::Typed => {
                let Type::Array(texel, Length::Runtime) = self.types[buffer.contents] else {
                    return None;
                };
                let storage = Some(buffer.access).filter(|access| *access != Access::Read);
                Some(TextureType { storage, ..TextureType::new(Dimension::D1, texel) })
            }
            _ => None,
        }
    }

    fn sampled_scalar(&self, texture: TextureType) -> Scalar {
        match self.types.scalar_of(texture.texel).unwrap_or(Scalar::F32) {
            wide @ (Scalar::I64 | Scalar::U64) => wide,
            scalar if scalar.is_float() => Scalar::F32,
            scalar if scalar.is_signed_integer() => Scalar::I32,
            _ => Scalar::U32,
        }
    }

    /// Without a sampler.
    pub(super) fn image_type(
        &mut self,
        texture: TextureType,
        is_buffer: bool,
        format: Option<TexelFormat>,
    ) -> Id {
        let TextureType { dimension, arrayed, multisampled, shadow, subpass, .. } = texture;
        let (is_storage, scalar) = (texture.storage.is_some(), self.sampled_scalar(texture));
        let dim = if subpass {
            SUBPASS
        } else if is_buffer {
            BUFFER
        } else {
            dimension as u32
        };
        let format = texture.format.or(format).filter(|_| is_storage);
        let format = format.map_or(0, |format| format_number(format, scalar));
        let either = |storage, sampled| if is_storage { storage } else { sampled };
        let (cubes, is_extended) =
            (dim == 3 && arrayed, matches!(format, 6..=20 | 25..=29 | 34..=39));
        let needs = [
            (dim == 0, either(word!(CAPABILITY, Image1D), word!(CAPABILITY, Sampled1D))),
            (is_buffer, either(word!(CAPABILITY, ImageBuffer), word!(CAPABILITY, SampledBuffer))),
            (cubes, either(word!(CAPABILITY, ImageCubeArray), word!(CAPABILITY, SampledCubeArray))),
            (subpass, word!(CAPABILITY, InputAttachment)),
            (is_storage && multisampled, word!(CAPABILITY, StorageImageMultisample)),
            (is_storage && multisampled && arrayed, word!(CAPABILITY, ImageMSArray)),
            (is_extended, word!(CAPABILITY, StorageImageExtendedFormats)),
            (scalar.size() == 8, word!(CAPABILITY, Int64ImageEXT)),
        ];
        needs.iter().filter(|it| it.0).for_each(|it| self.module.require(it.1));
        let texel = self.numeric(Shape::single(scalar));
        let sampled = 1 + u32::from(is_storage || subpass);
        let words =
            [texel, dim, shadow.into(), arrayed.into(), multisampled.into(), sampled, format];
        self.intern(Op::TypeImage, 0, &words)
    }

    pub(super) fn image(&mut self, place: &Place) -> Image {
        let (pointee, texture) = match (place.root, self.texture_of(place.ty)) {
            (Root::Resource { innermost, .. }, Some(texture)) => (innermost, texture),
            _ => (self.unexpected("this texture"), TextureType::new(Dimension::D2, TypeId::F32)),
        };
        let combined = self.module.globals.get(pointee).filter(|it| it.op == Op::TypeSampledImage);
        let ty = combined.map_or(pointee, |it| it.word(0));
        let is_buffer = matches!(self.types[place.ty], Type::Buffer(_));
        let (pointer, scalar) = (self.pointer(place, pointee), self.sampled_scalar(texture));
        Image { pointer, pointee, ty, sampler: None, texture, is_buffer, scalar }
    }

    pub(super) fn with_sampler(&mut self, image: Image, sampler: &Expr) -> Image {
        let (place, ty) = (self.place(sampler), self.intern(Op::TypeSampler, 0, &[]));
        Image { sampler: Some(self.pointer(&place, ty)), ..image }
    }

    pub(super) fn texture_operand(&mut self, expr: &Expr) -> Image {
        match &expr.kind {
            ExprKind::Construct(parts) if parts.len() == 2 => {
                let image = self.texture_operand(&parts[0]);
                self.with_sampler(image, &parts[1])
            }
            ExprKind::Convert(inner) => self.texture_operand(inner),
            ExprKind::Sequence(block, inner) => {
                self.statements(block);
                self.texture_operand(inner)
            }
            ExprKind::Op(tree::Op::NonUniform, arguments) => {
                let image = self.texture_operand(&arguments[0]);
                self.marks.non_uniform.extend(image.sampler.into_iter().chain([image.pointer]));
                image
            }
            _ => {
                let place = self.place(expr);
                self.image(&place)
            }
        }
    }

    /// Loads it with its sampler, if it has one.
    pub(super) fn load_sampled(&mut self, image: Image) -> Id {
        let loaded = self.emit(Op::Load, image.pointee, &[image.pointer]);
        let Some(sampler) = image.sampler else { return loaded };
        let loaded = self.without_sampler(image.ty, image.pointee, loaded);
        let ty = self.intern(Op::TypeSampler, 0, &[]);
        let sampler = self.emit(Op::Load, ty, &[sampler]);
        let ty = self.intern(Op::TypeSampledImage, 0, &[image.ty]);
        self.emit(Op::SampledImage, ty, &[loaded, sampler])
    }

    /// A sampler that it is paired with counts as used, as it does for glslang.
    fn load_image(&mut self, image: Image) -> Id {
        let loaded = self.load_sampled(image);
        match image.sampler {
            Some(_) => self.emit(Op::Image, image.ty, &[loaded]),
            None => self.without_sampler(image.ty, image.pointee, loaded),
        }
    }

    fn without_sampler(&mut self, ty: Id, declared: Id, loaded: Id) -> Id {
        if ty == declared { loaded } else { self.emit(Op::Image, ty, &[loaded]) }
    }

    pub(super) fn texel(&mut self, texture: &Place, coordinate: Number, ty: TypeId) -> Place {
        let (image, coordinate) = (self.image(texture), self.word_sized(coordinate).id);
        Place::new(Root::Texel { image, coordinate, shape: self.shape_of(ty) }, ty)
    }

    fn word_sized(&mut self, value: Number) -> Number {
        self.cast(value, if value.scalar.is_signed_integer() { Scalar::I32 } else { Scalar::U32 })
    }

    fn require_unless_formatted(&mut self, image: Image, capability: u32) {
        if self.module.globals.get(image.ty).is_some_and(|ty| ty.word(6) == 0) {
            self.module.require(capability);
        }
    }

    /// `which` is the level or the sample.
    pub(super) fn fetch(&mut self, image: Image, coordinate: Id, which: Option<Number>) -> Number {
        let mut words = Words::from_slice(&[self.load_image(image), coordinate]);
        if image.texture.multisampled || image.has_levels() {
            let which = which.unwrap_or_else(|| self.whole(0, Shape::single(Scalar::I32)));
            let operand = if image.has_levels() { LOD } else { SAMPLE };
            words.extend_from_slice(&[operand, self.word_sized(which).id]);
        }
        let is_storage = image.texture.storage.is_some();
        if is_storage {
            self.require_unless_formatted(image, word!(CAPABILITY, StorageImageReadWithoutFormat));
        }
        let op = if is_storage || image.texture.subpass { Op::ImageRead } else { Op::ImageFetch };
        self.compute(op, Shape { scalar: image.scalar, count: 4 }, &words)
    }

    pub(super) fn write_texel(&mut self, image: Image, coordinate: Id, texel: Number) {
        self.require_unless_formatted(image, word!(CAPABILITY, StorageImageWriteWithoutFormat));
        let mut texel = self.cast(texel, image.scalar);
        // A texel needs as many components as the image's format has.
        if texel.count < 4 {
            let rest = self.whole(0, Shape { count: 4 - texel.count, ..texel.shape() });
            texel = self.vector(&[texel, rest]);
        }
        let loaded = self.load_image(image);
        self.command(Op::ImageWrite, &[loaded, coordinate, texel.id]);
    }

    pub(super) fn texel_pointer(&mut self, image: Image, coordinate: Id, scalar: Scalar) -> Id {
        if scalar != image.scalar {
            return self.unexpected("an atomic on a texel of under 32 bits");
        }
        let (texel, sample) = (self.numeric(Shape::single(scalar)), self.uint(0).id);
        let ty = self.pointer_type(class::IMAGE, texel);
        self.emit(Op::ImageTexelPointer, ty, &[image.pointer, coordinate, sample])
    }

    pub(super) fn image_size(&mut self, image: Image, level: Option<Number>) -> Number {
        self.module.require(word!(CAPABILITY, ImageQuery));
        let dimensions = [1, 2, 3, 2][image.texture.dimension as usize];
        let shape =
            Shape { scalar: Scalar::U32, count: dimensions + u8::from(image.texture.arrayed) };
        let loaded = self.load_image(image);
        if !image.has_levels() {
            return self.compute(Op::ImageQuerySize, shape, &[loaded]);
        }
        let level = level.unwrap_or_else(|| self.uint(0));
        let level = self.word_sized(level);
        self.compute(Op::ImageQuerySizeLod, shape, &[loaded, level.id])
    }

    pub(super) fn texture_operation(
        &mut self,
        op: &tree::Op,
        texture: &Expr,
        rest: &[Expr],
    ) -> Number {
        let image = self.texture_operand(texture);
        if image.texture.subpass {
            let here = self.whole(0, Shape { scalar: Scalar::I32, count: 2 });
            let sample = rest.get(1).map(|sample| self.number(sample));
            return self.fetch(image, here.id, sample);
        }
        let values = self.numbers(rest);
        let query = match (op, &values[..]) {
            (tree::Op::TextureLoad, [coordinate, which @ ..]) => {
                let coordinate = self.word_sized(*coordinate);
                return self.fetch(image, coordinate.id, which.first().copied());
            }
            (tree::Op::TextureSize, _) => return self.image_size(image, values.first().copied()),
            (tree::Op::TextureLevels, _) if image.has_levels() => Op::ImageQueryLevels,
            (tree::Op::TextureSamples, _) if image.texture.multisampled => Op::ImageQuerySamples,
            _ => return self.uint(1),
        };
        self.module.require(word!(CAPABILITY, ImageQuery));
        let loaded = self.load_image(image);
        self.compute(query, Shape::single(Scalar::U32), &[loaded])
    }
}

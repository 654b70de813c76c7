//! Textures: their declarations, and sampling, loading, storing and querying them.

use crate::atomics::atomic_function;
use crate::{Fact, Lowerer, Value};
use naga::{
    AddressSpace, Expression, Handle, ImageClass, ImageDimension, ImageQuery, SampleLevel,
    ScalarKind, Statement, StorageAccess, TypeInner,
};
use shaderlens_interface::fitting_format;
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_interface::resources::Found;
use shaderlens_ir::intrinsics::carrier;
use shaderlens_ir::intrinsics::texel::{Operation, TexelAtomic};
use shaderlens_model::reflection::{self, Access, Binding, Dimension, ResourceKind, Sampled};
use shaderlens_model::{Scalar, Stage, TexelFormat};
use shaderlens_tree::{
    AtomicOp, BinaryOp, Level, Literal, Op, Sample, TextureType, Type, TypeId, UnaryOp,
};

/// A texture, as an operand.
#[derive(Clone, Copy)]
struct Image {
    handle: Handle<Expression>,
    resource: usize,
    arrayed: bool,
    class: ImageClass,
    /// How many coordinates it takes, without the layer.
    dimensions: u8,
    is_cube: bool,
    /// What naga reads from it.
    scalar: Scalar,
}

macro_rules! formats {
    ($($name:ident)*) => {
        fn naga_format(format: TexelFormat) -> naga::StorageFormat {
            match format { $(TexelFormat::$name => naga::StorageFormat::$name),* }
        }
    };
}

formats!(
    R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Float Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint R32Uint
    R32Sint R32Float Rg16Uint Rg16Sint Rg16Float Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint Bgra8Unorm
    Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat R64Uint Rg32Uint Rg32Sint Rg32Float Rgba16Uint Rgba16Sint
    Rgba16Float Rgba32Uint Rgba32Sint Rgba32Float R16Unorm R16Snorm Rg16Unorm Rg16Snorm Rgba16Unorm
    Rgba16Snorm
);

impl Lowerer<'_> {
    pub(crate) fn declare_texture(
        &mut self,
        found: &Found,
        texture: TextureType,
        binding: Option<Binding>,
        sampler: Option<Binding>,
    ) -> ResourceKind {
        let TextureType { dimension, arrayed, multisampled: multi, .. } = texture;
        let (index, scalar) = (self.resources.len() - 1, self.scalar(texture.texel));
        let is_depth = texture.shadow || self.facts.contains(&Fact::Compared(index));
        let (class, kind) = if let Some(access) = texture.storage {
            if multi || dimension == Dimension::Cube {
                self.error("storage textures that are cubes or multisampled are not supported");
            }
            self.resources[index].keeps_access = texture.format.is_some();
            self.resources[index].has_atomics = texture.atomic;
            let format = texture
                .format
                .or(found.global.format)
                .unwrap_or_else(|| fitting_format(scalar, self.width(texture.texel)));
            let class = ImageClass::Storage {
                format: naga_format(format),
                access: StorageAccess::LOAD | StorageAccess::STORE,
            };
            (
                class,
                ResourceKind::StorageTexture(reflection::StorageTexture {
                    dimension,
                    arrayed,
                    format,
                    access,
                }),
            )
        } else {
            let (class, sampled) = match carrier(scalar).kind {
                _ if texture.external => {
                    self.module.generate_external_texture_types();
                    (ImageClass::External, Sampled::External)
                }
                _ if is_depth => (ImageClass::Depth { multi }, Sampled::Depth),
                kind @ ScalarKind::Float => (ImageClass::Sampled { kind, multi }, Sampled::Float),
                kind @ ScalarKind::Sint => (ImageClass::Sampled { kind, multi }, Sampled::Sint),
                _ => (ImageClass::Sampled { kind: ScalarKind::Uint, multi }, Sampled::Uint),
            };
            let texture =
                reflection::Texture { dimension, arrayed, multisampled: multi, sampled, sampler };
            (class, ResourceKind::Texture(texture))
        };
        let dim = match dimension {
            Dimension::D1 => ImageDimension::D1,
            Dimension::D2 => ImageDimension::D2,
            Dimension::D3 => ImageDimension::D3,
            Dimension::Cube => ImageDimension::Cube,
        };
        let ty = self.naga_type(TypeInner::Image { dim, arrayed, class });
        self.resources[index].global =
            Some(self.bind(found, "", AddressSpace::Handle, ty, binding));
        if sampler.is_some() {
            let ty = self.naga_type(TypeInner::Sampler { comparison: is_depth });
            self.resources[index].companion =
                Some(self.bind(found, "_sampler", AddressSpace::Handle, ty, sampler));
        }
        kind
    }

    /// Gives each storage texture no more access than it uses, since WebGPU has many more formats for
    /// writing alone.
    pub(crate) fn narrow_texture_access(&mut self) {
        for resource in self.resources.clone() {
            let (Some(global), Some(reflected)) = (resource.global, resource.reflected) else {
                continue;
            };
            let ResourceKind::StorageTexture(texture) =
                &mut self.reflection.resources[reflected].kind
            else {
                continue;
            };
            let needs_more = resource.is_read || resource.has_atomics || resource.keeps_access;
            if texture.access == Access::ReadWrite && !needs_more {
                texture.access = Access::Write;
            }
            let narrowed = match texture.access {
                _ if resource.has_atomics => StorageAccess::all(),
                Access::Read => StorageAccess::LOAD,
                Access::Write => StorageAccess::STORE,
                Access::ReadWrite => continue,
            };
            let whole = self.module.types[self.module.global_variables[global].ty].inner.clone();
            let base = self.with_access(global, narrowed);
            self.module.global_variables[global].ty = match whole {
                TypeInner::BindingArray { size, .. } => {
                    self.naga_type(TypeInner::BindingArray { base, size })
                }
                _ => base,
            };
        }
    }

    /// The type of a storage texture, or of each in an array, with another access.
    fn with_access(
        &mut self,
        global: Handle<naga::GlobalVariable>,
        wanted: StorageAccess,
    ) -> Handle<naga::Type> {
        let mut image = self.module.types[self.image_type(global)].inner.clone();
        if let TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } = &mut image {
            *access = wanted;
        }
        self.naga_type(image)
    }

    fn image_type(&self, global: Handle<naga::GlobalVariable>) -> Handle<naga::Type> {
        let ty = self.module.global_variables[global].ty;
        match self.module.types[ty].inner {
            TypeInner::BindingArray { base, .. } => base,
            _ => ty,
        }
    }

    /// The texture and the sampler of what the shader combined itself.
    fn separate(&mut self, value: Value) -> Option<(Value, Value)> {
        let &Held::Pair(texture, sampler) = self.holdings.get(value.held) else { return None };
        let both = Value { ty: TypeId::U32, held: HeldId::NOTHING, ..value };
        let (mut low, mut high) = (both, both);
        if self.resources[sampler].is_array {
            (low, high) = (
                self.binary_with(BinaryOp::And, both, 0xffff),
                self.binary_with(BinaryOp::ShiftRight, both, 16),
            );
        }
        low.held = self.holdings.intern(Held::One(texture));
        high.held = self.holdings.intern(Held::One(sampler));
        Some((low, high))
    }

    fn image(&mut self, texture: Value) -> Option<Image> {
        let texture = self.separate(texture).map_or(texture, |(texture, _)| texture);
        let (resource, index) = self.resolve(texture)?;
        let global = self.resources[resource].global?;
        let TypeInner::Image { dim, arrayed, class } =
            self.module.types[self.image_type(global)].inner
        else {
            return None;
        };
        let scalar = match class {
            ImageClass::Storage { format, .. } => naga::Scalar::from(format),
            ImageClass::Sampled { kind, .. } => naga::Scalar { kind, width: 4 },
            _ => naga::Scalar::F32,
        };
        let scalar =
            [Scalar::I32, Scalar::U32, Scalar::U64].into_iter().find(|&s| carrier(s) == scalar);
        let dimensions = match dim {
            ImageDimension::D1 => 1,
            ImageDimension::D2 => 2,
            ImageDimension::D3 | ImageDimension::Cube => 3,
        };
        let (handle, is_cube) = (self.global_pointer(global, index), dim == ImageDimension::Cube);
        Some(Image {
            handle,
            resource,
            arrayed,
            class,
            dimensions,
            is_cube,
            scalar: scalar.unwrap_or(Scalar::F32),
        })
    }

    /// The coordinate proper, and the layer.
    fn split_coordinate(&mut self, image: Image, coordinate: Value) -> (Value, Option<Value>) {
        let count = image.dimensions.min(self.width(coordinate.ty) as u8);
        let layer = image.arrayed.then(|| self.part(coordinate, self.width(coordinate.ty) - 1));
        (self.swizzle(coordinate, &[0, 1, 2][..count.into()]), layer)
    }

    fn integer_coordinate(
        &mut self,
        image: Image,
        coordinate: Value,
    ) -> (Handle<Expression>, Option<Handle<Expression>>) {
        let scalar =
            if self.scalar(coordinate.ty).is_signed_integer() { Scalar::I32 } else { Scalar::U32 };
        let coordinate = self.cast(coordinate, scalar);
        let (coordinate, layer) = self.split_coordinate(image, coordinate);
        (coordinate.handle, layer.map(|layer| layer.handle))
    }

    /// What naga read, as the type that is wanted. A depth is in the first component.
    fn texel(&mut self, image: Image, read: Expression, is_one: bool, ty: TypeId) -> Value {
        let read_type = self.types.scalar_or_vector(image.scalar, if is_one { 1 } else { 4 });
        let mut texel = self.emit(read, read_type);
        if is_one && self.width(ty) > 1 {
            let (zero, one) = (self.zero(read_type), self.number(1, read_type));
            let four = self.types.vector(image.scalar, 4);
            texel = self.compose(four, &[texel, zero, zero, one]);
        }
        self.convert(texel, ty)
    }

    pub(crate) fn load_texel(
        &mut self,
        texture: Value,
        coordinate: Value,
        which: Option<Value>,
        ty: TypeId,
    ) -> Value {
        let Some(image) = self.image(texture) else { return self.zero(ty) };
        self.resources[image.resource].is_read = true;
        let (coordinate, array_index) = self.integer_coordinate(image, coordinate);
        let which = which.unwrap_or_else(|| self.zero(TypeId::I32));
        let which = Some(self.convert(which, TypeId::I32).handle);
        let sample = which.filter(|_| image.class.is_multisampled());
        let level = which.filter(|_| image.class.is_mipmapped());
        let load =
            Expression::ImageLoad { image: image.handle, coordinate, array_index, sample, level };
        self.texel(image, load, image.class.is_depth(), ty)
    }

    pub(crate) fn store_texel(&mut self, texture: Value, coordinate: Value, texel: Value) {
        let Some(image) = self.image(texture) else { return };
        let (coordinate, array_index) = self.integer_coordinate(image, coordinate);
        let (texel, four) = (self.cast(texel, image.scalar), self.types.vector(image.scalar, 4));
        let value = self.reshape(texel, four).handle;
        self.push(Statement::ImageStore { image: image.handle, coordinate, array_index, value });
    }

    pub(crate) fn texel_atomic(
        &mut self,
        op: AtomicOp,
        texture: Value,
        coordinate: Value,
        values: &[Value],
        is_used: bool,
    ) -> Value {
        let (mut value, ty) = (values[values.len() - 1], values[0].ty);
        let Some(image) = self.image(texture) else { return self.zero(ty) };
        self.resources[image.resource].has_atomics = true;
        let is_native = !is_used && op != AtomicOp::Exchange && image.scalar != Scalar::F32;
        if let Some(mut fun) = atomic_function(op).filter(|_| is_native) {
            if op == AtomicOp::Subtract {
                (fun, value) = (naga::AtomicFunction::Add, self.unary(UnaryOp::Negate, value));
            }
            let (coordinate, array_index) = self.integer_coordinate(image, coordinate);
            let (image, value) = (image.handle, self.cast(value, image.scalar).handle);
            self.push(Statement::ImageAtomic { image, coordinate, array_index, fun, value });
            return self.zero(ty);
        }
        let operation = match op {
            AtomicOp::Add => Operation::Add,
            AtomicOp::Subtract => Operation::Subtract,
            AtomicOp::And => Operation::And,
            AtomicOp::Or => Operation::Or,
            AtomicOp::Xor => Operation::Xor,
            AtomicOp::Min => Operation::Min,
            AtomicOp::Max => Operation::Max,
            AtomicOp::Exchange => Operation::Exchange,
            _ => Operation::CompareExchange,
        };
        let Some(global) = self.resources[image.resource].global else { return self.zero(ty) };
        let [compare, value] = [values[0], value].map(|it| self.cast(it, image.scalar));
        let number = self.value_type(value.ty);
        let whole = self.cast(coordinate, Scalar::I32);
        let (point, layer) = self.split_coordinate(image, whole);
        let layer = layer.unwrap_or_else(|| self.zero(TypeId::I32));
        let (point_type, layer_type) = (self.value_type(point.ty), self.value_type(layer.ty));
        let image_type = self.with_access(global, StorageAccess::all());
        let parameters = [image_type, point_type, layer_type, number, number];
        let arguments = [Value { handle: image.handle, ..value }, point, layer, compare, value];
        let atomic = TexelAtomic { operation, parameters };
        let before = self.call_texel_atomic(atomic, &arguments, value.ty);
        self.convert(before, ty)
    }

    fn image_size(&mut self, image: Image, level: Option<Value>) -> Value {
        let level = level
            .filter(|_| image.class.is_mipmapped())
            .map(|level| self.convert(level, TypeId::U32).handle);
        let ty = self
            .types
            .scalar_or_vector(Scalar::U32, if image.is_cube { 2 } else { image.dimensions });
        self.emit(
            Expression::ImageQuery { image: image.handle, query: ImageQuery::Size { level } },
            ty,
        )
    }

    pub(crate) fn query(
        &mut self,
        op: &Op,
        texture: Value,
        level: Option<Value>,
        ty: TypeId,
    ) -> Value {
        let Some(image) = self.image(texture) else { return self.zero(ty) };
        let count = |this: &mut Self, query| {
            this.emit(Expression::ImageQuery { image: image.handle, query }, TypeId::U32)
        };
        match op {
            Op::TextureLevels if image.class.is_mipmapped() => count(self, ImageQuery::NumLevels),
            Op::TextureSamples if image.class.is_multisampled() => {
                count(self, ImageQuery::NumSamples)
            }
            Op::TextureSize if image.arrayed => {
                let (size, layers) =
                    (self.image_size(image, level), count(self, ImageQuery::NumLayers));
                let ty = self.types.vector(Scalar::U32, self.width(size.ty) as u8 + 1);
                self.compose(ty, &[size, layers])
            }
            Op::TextureSize => self.image_size(image, level),
            _ => self.uint(1),
        }
    }

    /// The sampler of a combined texture, or the next operand.
    fn sampler(
        &mut self,
        texture: Value,
        operands: &mut impl Iterator<Item = Value>,
        compares: bool,
    ) -> Option<Handle<Expression>> {
        let is_combined =
            matches!(self.types[texture.ty], Type::Texture(TextureType { combined: true, .. }));
        let separate =
            if is_combined { self.separate(texture).map(|pair| pair.1) } else { operands.next() };
        let (resource, index) = self.resolve(separate.unwrap_or(texture))?;
        let own = &self.resources[resource];
        let global = if separate.is_some() { own.global } else { own.companion }?;
        let is_comparison = self.module.types[self.image_type(global)].inner
            == TypeInner::Sampler { comparison: true };
        if compares && !is_comparison {
            self.facts.insert(Fact::Compared(resource));
        } else if is_comparison && !compares {
            self.error("one sampler cannot be used both with and without a comparison");
        }
        Some(self.global_pointer(global, index))
    }

    fn nearest_layer(&mut self, layer: Value) -> Value {
        match (self.frame.integers.get(&layer.handle), self.known(layer)) {
            (Some(&integer), _) => integer,
            (_, Some(Literal::Float(known))) => {
                self.number((known.round_ties_even() as i32).into(), TypeId::I32)
            }
            _ => {
                let nearest = self.math(naga::MathFunction::Round, &[layer]);
                self.cast(nearest, Scalar::I32)
            }
        }
    }

    pub(crate) fn sample(
        &mut self,
        how: Sample,
        texture: Value,
        operands: &[Value],
        ty: TypeId,
    ) -> Value {
        self.try_sample(how, texture, &mut operands.iter().copied(), ty).unwrap_or_else(|| {
            let has_error = self.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
            if has_error { self.zero(ty) } else { self.fail("this texture cannot be sampled", ty) }
        })
    }

    fn try_sample(
        &mut self,
        how: Sample,
        texture: Value,
        operands: &mut impl Iterator<Item = Value>,
        ty: TypeId,
    ) -> Option<Value> {
        let image = self.image(texture)?;
        let sampler = self.sampler(texture, operands, how.compare)?;
        if how.compare && !image.class.is_depth() {
            self.facts.insert(Fact::Compared(image.resource));
        }
        if image.scalar != Scalar::F32 && how.gather.is_none() {
            return Some(
                self.fail("sampling a texture of integers is not supported; load from it", ty),
            );
        }
        let mut float =
            |this: &mut Self| operands.next().map(|value| this.cast(value, Scalar::F32));
        let coordinate = float(self)?;
        let (mut coordinate, layer) = self.split_coordinate(image, coordinate);
        let array_index = layer.map(|layer| self.nearest_layer(layer).handle);
        let depth_ref = if how.compare { Some(float(self)?.handle) } else { None };
        let in_fragment =
            matches!(how.level, Level::Auto | Level::Bias) && self.is_in(Stage::Fragment);
        let level = match how.level {
            Level::Auto if in_fragment && how.gather.is_none() => SampleLevel::Auto,
            Level::Auto | Level::Zero => SampleLevel::Zero,
            Level::Bias if in_fragment => SampleLevel::Bias(float(self)?.handle),
            Level::Exact | Level::Bias => match float(self)? {
                level if self.known(level) == Some(Literal::Float(0.0)) => SampleLevel::Zero,
                level if image.class.is_depth() => {
                    let integer = self.frame.integers.get(&level.handle).copied();
                    SampleLevel::Exact(
                        integer.unwrap_or_else(|| self.cast(level, Scalar::I32)).handle,
                    )
                }
                level => SampleLevel::Exact(level.handle),
            },
            Level::Gradient => {
                SampleLevel::Gradient { x: float(self)?.handle, y: float(self)?.handle }
            }
        };
        if how.compare && !matches!(level, SampleLevel::Auto | SampleLevel::Zero) {
            return Some(self.fail(
                "a comparison with a bias, gradients or a level other than 0 is not supported",
                ty,
            ));
        }
        let mut offset =
            if how.offset { Some(self.cast(operands.next()?, Scalar::I32)) } else { None };
        if let Some(texels) = offset.take_if(|offset| !self.is_spelled_out(offset.handle)) {
            let is_zero =
                |handle| self.known(Value { handle, ..texels }) == Some(Literal::Float(0.0));
            if level != SampleLevel::Zero && !matches!(level, SampleLevel::Exact(it) if is_zero(it))
            {
                return Some(self.fail("the offset of a sample must be a constant", ty));
            }
            let size = self.image_size(image, None);
            let (texels, size) = (self.cast(texels, Scalar::F32), self.cast(size, Scalar::F32));
            let distance = self.binary(BinaryOp::Divide, texels, size);
            coordinate = self.binary(BinaryOp::Add, coordinate, distance);
        }
        let sample = Expression::ImageSample {
            image: image.handle,
            sampler,
            gather: how
                .gather
                .map(|component| naga::SwizzleComponent::from_index(component.into())),
            coordinate: coordinate.handle,
            array_index,
            offset: offset.map(|offset| offset.handle),
            level,
            depth_ref,
            clamp_to_edge: how.clamp_to_edge,
        };
        Some(self.texel(image, sample, image.class.is_depth() && how.gather.is_none(), ty))
    }
}

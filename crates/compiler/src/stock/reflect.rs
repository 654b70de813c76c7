//! Reflection of a module that naga read.

use naga::common::wgsl::TypeContext;
use naga::proc::Layouter;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, Expression, Handle, ImageClass, Literal, Module};
use naga::{ScalarKind, StorageAccess, TypeInner};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{drop_unused, resolve_overrides};
use shaderlens_model::reflection::*;
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::{Language, Scalar, Stage, TexelFormat, Type};

pub fn reflect(module: &Module, info: &ModuleInfo) -> Reflection {
    let uses = |entry, global: Handle<naga::GlobalVariable>| {
        !info.get_entry_point(entry)[global].is_empty()
    };
    let mut layouter = Layouter::default();
    if layouter.update(module.to_ctx()).is_err() {
        return Reflection::default();
    }
    let reflector = Reflector { module, layouter };
    let mut resources: Vec<_> = module
        .global_variables
        .iter()
        .filter_map(|(handle, _)| Some((handle, reflector.resource(handle)?)))
        .collect();
    resources.sort_by_cached_key(|(_, resource)| resource.span);

    let entry_points = module.entry_points.iter().enumerate().filter_map(|(index, entry)| {
        Some(EntryPoint {
            name: entry.name.clone(),
            stage: stage(entry.stage)?,
            workgroup_size: workgroup_size(module, entry),
            resources: (0..resources.len()).filter(|&at| uses(index, resources[at].0)).collect(),
            attributes: Vec::new(),
            // naga records no span for an entry point.
            span: entry
                .function
                .body
                .span_iter()
                .find_map(|(_, &it)| from_naga_span(it))
                .unwrap_or_default(),
        })
    });
    let entry_points = entry_points.collect();
    let mut overrides: Vec<_> =
        module.overrides.iter().filter_map(|(handle, _)| reflector.constant(handle)).collect();
    overrides.sort_by_cached_key(|constant| constant.span);
    let resources = resources.into_iter().map(|(_, resource)| resource).collect();
    Reflection { language: Language::Wgsl, entry_points, resources, overrides, structs: Vec::new() }
}

/// With overrides at their defaults, and 1 for those that have none.
fn workgroup_size(module: &Module, entry: &naga::EntryPoint) -> [u32; 3] {
    let declared = entry.workgroup_size.map(|size| size.max(1));
    if entry.workgroup_size_overrides.is_none() {
        return declared;
    }
    let mut sizes_only = Module {
        types: module.types.clone(),
        constants: module.constants.clone(),
        overrides: module.overrides.clone(),
        global_expressions: module.global_expressions.clone(),
        entry_points: vec![naga::EntryPoint { function: Default::default(), ..entry.clone() }],
        ..Module::default()
    };
    drop_unused(&mut sizes_only);
    let unset = sizes_only.overrides.iter().filter(|(_, constant)| constant.init.is_none());
    let values: Vec<_> = unset.filter_map(|(_, it)| Some((it.name.clone()?, 1.0))).collect();
    let resolved = resolve_overrides(&mut sizes_only, &values);
    resolved.map_or(declared, |()| sizes_only.entry_points[0].workgroup_size)
}

fn stage(stage: naga::ShaderStage) -> Option<Stage> {
    match stage {
        naga::ShaderStage::Compute => Some(Stage::Compute),
        naga::ShaderStage::Vertex => Some(Stage::Vertex),
        naga::ShaderStage::Fragment => Some(Stage::Fragment),
        _ => None,
    }
}

struct Reflector<'a> {
    module: &'a Module,
    layouter: Layouter,
}

impl Reflector<'_> {
    fn resource(&self, handle: Handle<naga::GlobalVariable>) -> Option<Resource> {
        let global = &self.module.global_variables[handle];
        let declared = global.ty;
        let (ty, count) = match self.module.types[declared].inner {
            TypeInner::BindingArray { base, size } => (base, Some(length(size).unwrap_or(0))),
            _ => (declared, None),
        };
        let buffer = |space, access| {
            let ty = self.layout(ty)?;
            Some(ResourceKind::Buffer(Buffer {
                space,
                access,
                ty,
                untyped: false,
                counter: None,
                other_layouts: Vec::new(),
            }))
        };
        let kind = match global.space {
            AddressSpace::Uniform => buffer(BufferSpace::Uniform, Access::Read)?,
            AddressSpace::Immediate => buffer(BufferSpace::Immediate, Access::Read)?,
            AddressSpace::Storage { access: flags } => buffer(BufferSpace::Storage, access(flags))?,
            AddressSpace::Handle => opaque_kind(&self.module.types[ty].inner)?,
            _ => return None,
        };
        Some(Resource {
            name: global.name.clone()?,
            block_name: None,
            binding: global.binding.map(|at| Binding { group: at.group, binding: at.binding }),
            count,
            kind,
            type_name: self.module.to_ctx().type_to_string(declared),
            attributes: Vec::new(),
            span: from_naga_span(self.module.global_variables.get_span(handle)).unwrap_or_default(),
        })
    }

    fn layout(&self, ty: Handle<naga::Type>) -> Option<Type> {
        let layout = self.layouter[ty];
        let name = self.module.to_ctx().type_to_string(ty);
        let (mut size, mut align) = (layout.size, layout.alignment * 1u32);
        let shape = match self.module.types[ty].inner {
            TypeInner::Scalar(of) | TypeInner::Atomic(of) => Shape::Scalar(scalar(of)?),
            TypeInner::Vector { size, scalar: of } => {
                Shape::Vector { scalar: scalar(of)?, length: size as u32 }
            }
            TypeInner::Matrix { columns, rows, scalar: of } => Shape::Matrix {
                scalar: scalar(of)?,
                outer: columns as u32,
                inner: rows as u32,
                outer_stride: size / columns as u32,
                inner_stride: of.width.into(),
            },
            TypeInner::Array { base, size: count, stride } => {
                size = length(count).unwrap_or(0) * stride;
                let element = Box::new(self.layout(base)?);
                align = element.align;
                Shape::Array { element, length: length(count), stride }
            }
            TypeInner::Struct { ref members, .. } => {
                let reflected = members.iter().map(|member| {
                    let (member_name, ty) = (member.name.clone()?, self.layout(member.ty)?);
                    align = align.max(ty.align);
                    Some(Member { name: member_name, offset: member.offset, ty })
                });
                let reflected: Vec<_> = reflected.collect::<Option<_>>()?;
                if let Some(tail) = reflected.last().filter(|last| last.ty.size == 0) {
                    size = tail.offset;
                }
                Shape::Struct(reflected)
            }
            _ => return None,
        };
        Some(Type { name, size, align, shape })
    }

    fn constant(&self, handle: Handle<naga::Override>) -> Option<Override> {
        let constant = &self.module.overrides[handle];
        Some(Override {
            sizes: Default::default(),
            name: constant.name.clone()?,
            id: constant.id,
            scalar: scalar(self.module.types[constant.ty].inner.scalar()?)?,
            has_default: constant.init.is_some(),
            default: constant.init.and_then(|init| self.number(init)),
            span: from_naga_span(self.module.overrides.get_span(handle)).unwrap_or_default(),
        })
    }

    fn number(&self, expression: Handle<Expression>) -> Option<f64> {
        match self.module.global_expressions[expression] {
            Expression::Constant(constant) => self.number(self.module.constants[constant].init),
            Expression::ZeroValue(_) => Some(0.0),
            Expression::Literal(Literal::Bool(value)) => Some(u8::from(value).into()),
            Expression::Literal(Literal::I32(value)) => Some(value.into()),
            Expression::Literal(Literal::U32(value)) => Some(value.into()),
            Expression::Literal(Literal::F16(value)) => Some(value.into()),
            Expression::Literal(Literal::F32(value)) => Some(value.into()),
            Expression::Literal(Literal::F64(value)) => Some(value),
            _ => None,
        }
    }
}

fn opaque_kind(inner: &TypeInner) -> Option<ResourceKind> {
    let (dimension, arrayed, class) = match *inner {
        TypeInner::Sampler { comparison } => return Some(ResourceKind::Sampler { comparison }),
        TypeInner::Image { dim, arrayed, class } => (dim, arrayed, class),
        _ => return None,
    };
    let dimension = match dimension {
        naga::ImageDimension::D1 => Dimension::D1,
        naga::ImageDimension::D2 => Dimension::D2,
        naga::ImageDimension::D3 => Dimension::D3,
        naga::ImageDimension::Cube => Dimension::Cube,
    };
    let sampled = match class {
        ImageClass::Storage { format, access: flags } => {
            let (format, access) = (texel_format(format), access(flags));
            let texture = StorageTexture { dimension, arrayed, format, access };
            return Some(ResourceKind::StorageTexture(texture));
        }
        ImageClass::Sampled { kind: ScalarKind::Sint, .. } => Sampled::Sint,
        ImageClass::Sampled { kind: ScalarKind::Uint, .. } => Sampled::Uint,
        ImageClass::Sampled { .. } => Sampled::Float,
        ImageClass::Depth { .. } => Sampled::Depth,
        ImageClass::External => Sampled::External,
    };
    let multisampled = class.is_multisampled();
    Some(ResourceKind::Texture(Texture {
        dimension,
        arrayed,
        multisampled,
        sampled,
        sampler: None,
    }))
}

fn length(size: ArraySize) -> Option<u32> {
    match size {
        ArraySize::Constant(length) => Some(length.get()),
        ArraySize::Pending(_) | ArraySize::Dynamic => None,
    }
}

fn access(flags: StorageAccess) -> Access {
    match (flags.contains(StorageAccess::LOAD), flags.contains(StorageAccess::STORE)) {
        (true, false) => Access::Read,
        (false, true) => Access::Write,
        _ => Access::ReadWrite,
    }
}

fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    Some(match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Scalar::Bool,
        (ScalarKind::Sint, 2) => Scalar::I16,
        (ScalarKind::Sint, 4) => Scalar::I32,
        (ScalarKind::Sint, 8) => Scalar::I64,
        (ScalarKind::Uint, 2) => Scalar::U16,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Uint, 8) => Scalar::U64,
        (ScalarKind::Float, 2) => Scalar::F16,
        (ScalarKind::Float, 4) => Scalar::F32,
        (ScalarKind::Float, 8) => Scalar::F64,
        _ => return None,
    })
}

fn texel_format(format: naga::StorageFormat) -> TexelFormat {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match format { $(naga::StorageFormat::$name => TexelFormat::$name,)* }
        };
    }
    same_names!(
        R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Float Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint
        R32Uint R32Sint R32Float Rg16Uint Rg16Sint Rg16Float Rgba8Unorm Rgba8Snorm Rgba8Uint
        Rgba8Sint Bgra8Unorm Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat R64Uint Rg32Uint Rg32Sint
        Rg32Float Rgba16Uint Rgba16Sint Rgba16Float Rgba32Uint Rgba32Sint Rgba32Float R16Unorm
        R16Snorm Rg16Unorm Rg16Snorm Rgba16Unorm Rgba16Snorm
    )
}

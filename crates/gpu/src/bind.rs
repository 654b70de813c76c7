//! Gets the memories of one dispatch ready, in the form that each slot takes them.

use crate::device::Gpu;
use crate::kernel::Kernel;
use crate::memory::Store;
use crate::passes::pack::pack_offsets;
use crate::passes::textures::{TEXTURE_HEADER_BYTES, texture_header};
use crate::slots::{Role, Source};
use crate::{Result, formats};
use shaderlens_ir::intrinsics::tensor::TensorLayout;
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::{Access, ResourceKind};
use shaderlens_model::results::{Layout, MemoryId};
use shaderlens_run::{EngineError, Job};
use shaderlens_script::{AddressMode, CompareFunction, Dispatch, SamplerState};
use wgpu::{BindingResource, BindingType, Buffer, BufferBindingType};

pub struct Binder<'a> {
    pub gpu: &'a Gpu,
    pub job: &'a Job,
    pub dispatch: &'a Dispatch,
    pub stores: &'a mut [Store],
    pub cut: &'a mut Option<Buffer>,
    pub copies: Vec<StagedCopy>,
}

/// A memory that goes into a staging buffer before the dispatch, and may come out after it.
pub struct StagedCopy {
    pub memory: Buffer,
    pub staging: Buffer,
    pub offset: u64,
    pub size: u64,
    pub comes_back: bool,
}

pub enum Bound {
    Buffer(Buffer, usize),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// The header of a tensor's or texture's buffer, where its memories lie, and its size.
struct Part {
    header: Vec<u8>,
    memories: Vec<(MemoryId, usize)>,
    size: usize,
}

impl Bound {
    pub fn resource(&self) -> BindingResource<'_> {
        match self {
            Self::Buffer(buffer, size) => BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(*size as u64),
            }),
            Self::Texture(view) => BindingResource::TextureView(view),
            Self::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

impl Binder<'_> {
    pub async fn bind(&mut self, kernel: &Kernel, role: &Role) -> Result<(BindingType, Bound)> {
        let storage =
            |writable: bool| buffer_type(BufferBindingType::Storage { read_only: !writable });
        Ok(match *role {
            Role::Uniform(source) => {
                (buffer_type(BufferBindingType::Uniform), self.buffer(source, 16, false).await?)
            }
            // The size of the binding gives the length of an array, so it is padded no more than it must be.
            Role::Storage { source, writable } => {
                if kernel.measures_arrays {
                    self.check_length(source)?;
                }
                (storage(writable), self.buffer(source, 4, writable).await?)
            }
            Role::Staged { ref parts, writable } => {
                (storage(writable), self.stage(parts, writable).await?)
            }
            Role::Texture(source) => self.texture(source).await?,
            Role::Sampler(resource) => {
                let state = self.dispatch.bindings[resource].sampler;
                sampler(
                    self.gpu,
                    state.ok_or_else(|| EngineError::new("a sampler has no settings"))?,
                )
            }
            Role::Cut => {
                let buffer = self.cut.get_or_insert_with(|| self.gpu.working_buffer(4));
                (storage(true), Bound::Buffer(buffer.clone(), 4))
            }
            Role::Printed => {
                let (printer, buffer) =
                    kernel.printer.as_ref().ok_or_else(|| EngineError::new("nothing prints"))?;
                self.gpu.write(buffer, 0, &[0; 4]);
                (storage(true), Bound::Buffer(buffer.clone(), printer.buffer_size()))
            }
        })
    }

    async fn buffer(&mut self, source: Source, granule: usize, writable: bool) -> Result<Bound> {
        let store = &mut self.stores[source.memory(self.dispatch)];
        let buffer = store.buffer(self.gpu, writable).await?;
        let is_fixed = matches!(&self.kind(source), ResourceKind::Buffer(it) if it.ty.runtime_array().is_none());
        let size = self.stores[source.memory(self.dispatch)].size.max(1);
        Ok(Bound::Buffer(buffer, size.next_multiple_of(if is_fixed { 16 } else { granule })))
    }

    /// A binding is whole words, so a shader would count the padding after small elements.
    fn check_length(&self, source: Source) -> Result<()> {
        let memory = &self.job.memories[source.memory(self.dispatch)];
        let ResourceKind::Buffer(buffer) = self.kind(source) else { return Ok(()) };
        let Some((offset, stride)) = buffer.ty.runtime_array() else { return Ok(()) };
        let length = |size: usize| size.saturating_sub(offset as usize) / stride.max(1) as usize;
        if buffer.untyped || length(memory.size) == length(memory.size.next_multiple_of(4)) {
            return Ok(());
        }
        let message = format!(
            "WebGPU can tell the length of `{}` only if it is a multiple of 4 bytes",
            memory.name
        );
        Err(Diagnostic::error(message, memory.span).into())
    }

    fn kind(&self, source: Source) -> &ResourceKind {
        &self.job.lowered.reflection.resources[source.resource].kind
    }

    async fn texture(&mut self, source: Source) -> Result<(BindingType, Bound)> {
        let memory = source.memory(self.dispatch);
        let mismatch =
            || EngineError::new(format!("`{}` is not a texture", self.job.memories[memory].name));
        let Layout::Texture(layout) = &self.job.memories[memory].layout else {
            return Err(mismatch());
        };
        let format = formats::texture_format(layout);
        let (ty, view_dimension, mip_level_count) = match self.kind(source) {
            ResourceKind::Texture(texture) => {
                let view_dimension = formats::view_dimension(texture.dimension, texture.arrayed);
                let sample_type =
                    format.sample_type(None, Some(self.gpu.features)).ok_or_else(mismatch)?;
                (
                    BindingType::Texture {
                        sample_type,
                        view_dimension,
                        multisampled: texture.multisampled,
                    },
                    view_dimension,
                    None,
                )
            }
            ResourceKind::StorageTexture(texture) => {
                let view_dimension = formats::view_dimension(texture.dimension, texture.arrayed);
                let access = match texture.access {
                    Access::Read => wgpu::StorageTextureAccess::ReadOnly,
                    Access::Write => wgpu::StorageTextureAccess::WriteOnly,
                    Access::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
                };
                (
                    BindingType::StorageTexture { access, format, view_dimension },
                    view_dimension,
                    Some(1),
                )
            }
            _ => return Err(mismatch()),
        };
        let texture = self.stores[memory].texture(self.gpu, layout).await?;
        let view = wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension),
            mip_level_count,
            ..Default::default()
        };
        Ok((ty, Bound::Texture(self.gpu.guarded(|_| texture.create_view(&view)))))
    }

    async fn stage(&mut self, sources: &[Source], writable: bool) -> Result<Bound> {
        let parts = sources.iter().map(|source| self.part(*source)).collect::<Result<Vec<_>>>()?;
        let (directory, offsets) = match &parts[..] {
            [only] => (Vec::new(), vec![0, only.size]),
            _ => pack_offsets(&parts.iter().map(|part| part.size).collect::<Vec<_>>()),
        };
        let size = offsets[parts.len()];
        let staging = self.gpu.working_buffer(size);
        self.gpu.write(&staging, 0, &directory);
        for (part, start) in parts.iter().zip(offsets) {
            self.gpu.write(&staging, start, &part.header);
            for &(memory, offset) in &part.memories {
                let store = &mut self.stores[memory];
                self.copies.push(StagedCopy {
                    memory: store.buffer(self.gpu, writable).await?,
                    staging: staging.clone(),
                    offset: (start + offset) as u64,
                    size: store.size.next_multiple_of(4) as u64,
                    comes_back: writable && self.job.memories[memory].writable,
                });
            }
        }
        Ok(Bound::Buffer(staging, size))
    }

    fn part(&self, source: Source) -> Result<Part> {
        let first = source.memory(self.dispatch);
        let element = match &self.job.memories[first].layout {
            Layout::Tensor { element, .. } => *element,
            Layout::Texture(texture) => {
                let size = TEXTURE_HEADER_BYTES + self.stores[first].size.next_multiple_of(4);
                return Ok(Part {
                    header: texture_header(texture.extent(0)),
                    memories: vec![(first, TEXTURE_HEADER_BYTES)],
                    size,
                });
            }
            Layout::Buffer { .. } => {
                return Err(EngineError::new("a buffer cannot stand for a tensor or texture"));
            }
        };
        let memories = &self.dispatch.bindings[source.resource].memories;
        let shape = |&memory: &MemoryId| match &self.job.memories[memory].layout {
            Layout::Tensor { shape, .. } => &shape[..],
            _ => &[],
        };
        let layout = TensorLayout::new(element, &memories.iter().map(shape).collect::<Vec<_>>());
        let TensorLayout { header, data, size } =
            layout.ok_or_else(|| EngineError::new("a tensor takes 2 GiB or more"))?;
        Ok(Part {
            header,
            memories: memories
                .iter()
                .zip(data)
                .map(|(&memory, bytes)| (memory, bytes.start))
                .collect(),
            size,
        })
    }
}

fn buffer_type(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

fn sampler(gpu: &Gpu, state: SamplerState) -> (BindingType, Bound) {
    let address = match state.address {
        AddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
        AddressMode::Repeat => wgpu::AddressMode::Repeat,
        AddressMode::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let (filter, mipmap_filter, kind) = match state.linear {
        true => (
            wgpu::FilterMode::Linear,
            wgpu::MipmapFilterMode::Linear,
            wgpu::SamplerBindingType::Filtering,
        ),
        false => (
            wgpu::FilterMode::Nearest,
            wgpu::MipmapFilterMode::Nearest,
            wgpu::SamplerBindingType::NonFiltering,
        ),
    };
    let compare = state.compare.map(|function| match function {
        CompareFunction::Never => wgpu::CompareFunction::Never,
        CompareFunction::Less => wgpu::CompareFunction::Less,
        CompareFunction::Equal => wgpu::CompareFunction::Equal,
        CompareFunction::LessEqual => wgpu::CompareFunction::LessEqual,
        CompareFunction::Greater => wgpu::CompareFunction::Greater,
        CompareFunction::NotEqual => wgpu::CompareFunction::NotEqual,
        CompareFunction::GreaterEqual => wgpu::CompareFunction::GreaterEqual,
        CompareFunction::Always => wgpu::CompareFunction::Always,
    });
    let descriptor = wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        compare,
        ..Default::default()
    };
    let kind = if compare.is_some() { wgpu::SamplerBindingType::Comparison } else { kind };
    (
        BindingType::Sampler(kind),
        Bound::Sampler(gpu.guarded(|device| device.create_sampler(&descriptor))),
    )
}

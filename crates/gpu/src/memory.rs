//! One memory of a run. It moves between the host, a buffer and a texture as dispatches need it.

use crate::device::Gpu;
use crate::{Result, depth, formats};
use shaderlens_model::reflection::Dimension;
use shaderlens_model::results::TextureLayout;
use shaderlens_run::EngineError;
use std::ops::Range;
use wgpu::{Buffer, Extent3d, TexelCopyBufferLayout, Texture, TextureUsages};

const MIRRORED_BYTES: usize = 64 << 10;

pub struct Store {
    home: Home,
    pub size: usize,
    /// Writes that the GPU cannot do in place, and any after them.
    patches: Vec<(usize, Vec<u8>)>,
}

pub enum Home {
    Host(Vec<u8>),
    /// With a copy of a small buffer that no dispatch has written, which spares `set` a wait.
    Buffer(Buffer, Option<Vec<u8>>),
    Texture(Texture, TextureLayout),
}

impl Store {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len(), home: Home::Host(bytes), patches: Vec::new() }
    }

    /// `None` while writes are waiting to be applied.
    #[cfg(target_arch = "wasm32")]
    pub fn settled_home(&self) -> Option<&Home> {
        self.patches.is_empty().then_some(&self.home)
    }

    pub fn write(&mut self, gpu: &Gpu, offset: usize, bytes: &[u8]) {
        let end = offset + bytes.len();
        let whole_words = offset.is_multiple_of(4) && (end.is_multiple_of(4) || end == self.size);
        match &mut self.home {
            Home::Host(own) => own[offset..end].copy_from_slice(bytes),
            Home::Buffer(buffer, Some(mirror)) => {
                mirror[offset..end].copy_from_slice(bytes);
                gpu.write(
                    buffer,
                    offset / 4 * 4,
                    &mirror[offset / 4 * 4..end.next_multiple_of(4).min(self.size)],
                );
            }
            Home::Buffer(buffer, None) if whole_words && self.patches.is_empty() => {
                gpu.write(buffer, offset, bytes)
            }
            _ => self.patches.push((offset, bytes.to_vec())),
        }
    }

    pub async fn read(&mut self, gpu: &Gpu, bytes: Range<usize>) -> Result<Vec<u8>> {
        if !self.patches.is_empty() {
            self.bring_to_host(gpu).await?;
        }
        self.read_unpatched(gpu, bytes).await
    }

    pub async fn buffer(&mut self, gpu: &Gpu, for_writing: bool) -> Result<Buffer> {
        if let (Home::Buffer(buffer, mirror), []) = (&mut self.home, &self.patches[..]) {
            mirror.take_if(|_| for_writing);
            return Ok(buffer.clone());
        }
        if self.size as u64 > gpu.limits.max_storage_buffer_binding_size {
            let limit = gpu.limits.max_storage_buffer_binding_size >> 20;
            return Err(EngineError::new(format!(
                "this adapter binds buffers of at most {limit} MiB"
            )));
        }
        let buffer = gpu.working_buffer(self.size);
        let bytes = self.bring_to_host(gpu).await?;
        gpu.write(&buffer, 0, bytes);
        let mirror = (!for_writing && bytes.len() <= MIRRORED_BYTES).then(|| bytes.to_vec());
        self.home = Home::Buffer(buffer.clone(), mirror);
        Ok(buffer)
    }

    pub async fn texture(&mut self, gpu: &Gpu, layout: &TextureLayout) -> Result<Texture> {
        if let (Home::Texture(texture, _), []) = (&self.home, &self.patches[..]) {
            return Ok(texture.clone());
        }
        let texture = upload(gpu, layout, self.bring_to_host(gpu).await?)?;
        // No dispatch changes a depth texture, and not every one can be read back.
        if !layout.is_depth {
            self.home = Home::Texture(texture.clone(), *layout);
        }
        Ok(texture)
    }

    async fn bring_to_host(&mut self, gpu: &Gpu) -> Result<&[u8]> {
        if !matches!(self.home, Home::Host(_)) {
            self.home = Home::Host(self.read_unpatched(gpu, 0..self.size).await?);
            for (offset, bytes) in std::mem::take(&mut self.patches) {
                self.write(gpu, offset, &bytes);
            }
        }
        Ok(if let Home::Host(bytes) = &self.home { bytes } else { &[] })
    }

    async fn read_unpatched(&self, gpu: &Gpu, bytes: Range<usize>) -> Result<Vec<u8>> {
        match &self.home {
            _ if bytes.is_empty() => Ok(Vec::new()),
            Home::Host(own) | Home::Buffer(_, Some(own)) => Ok(own[bytes].to_vec()),
            Home::Buffer(buffer, None) => read_buffer(gpu, buffer, bytes).await,
            Home::Texture(texture, layout) => read_texture(gpu, texture, layout, bytes).await,
        }
    }
}

/// A browser frees GPU memory only when it next collects garbage.
impl Drop for Home {
    fn drop(&mut self) {
        match self {
            Self::Host(_) => {}
            Self::Buffer(buffer, _) => buffer.destroy(),
            Self::Texture(texture, _) => texture.destroy(),
        }
    }
}

pub async fn read_buffer(gpu: &Gpu, buffer: &Buffer, bytes: Range<usize>) -> Result<Vec<u8>> {
    let start = bytes.start / 4 * 4;
    let size = bytes.end.next_multiple_of(4) - start;
    let copy = |encoder: &mut wgpu::CommandEncoder, staging: &Buffer| {
        encoder.copy_buffer_to_buffer(buffer, start as u64, staging, 0, size as u64);
    };
    let mut words = gpu.download(size, copy).await?;
    words.truncate(bytes.end - start);
    words.drain(..bytes.start - start);
    Ok(words)
}

fn upload(gpu: &Gpu, layout: &TextureLayout, bytes: &[u8]) -> Result<Texture> {
    let mut usage =
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    if layout.is_depth {
        usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    } else if layout.samples > 1 {
        return Err(EngineError::new(
            "WebGPU cannot fill a multisampled colour texture with given bytes",
        ));
    } else if formats::is_storable(layout.format) {
        usage |= TextureUsages::STORAGE_BINDING;
    }
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: extent(layout.extent(0)),
        mip_level_count: layout.mips,
        sample_count: layout.samples,
        dimension: match layout.dimension {
            Dimension::D1 => wgpu::TextureDimension::D1,
            Dimension::D2 | Dimension::Cube => wgpu::TextureDimension::D2,
            Dimension::D3 => wgpu::TextureDimension::D3,
        },
        format: formats::texture_format(layout),
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let texture = gpu.guarded(|device| device.create_texture(&descriptor));
    if layout.is_depth {
        return depth::fill(gpu, &texture, layout, bytes).map(|()| texture);
    }
    for mip in 0..layout.mips {
        let size @ [width, height, _] = layout.extent(mip);
        let rows = rows(width * layout.texel_bytes, height);
        let level = wgpu::TexelCopyTextureInfo { mip_level: mip, ..texture.as_image_copy() };
        gpu.guarded(|_| {
            gpu.queue.write_texture(level, &bytes[layout.mip_range(mip)], rows, extent(size))
        });
    }
    Ok(texture)
}

/// Copies only the rows that hold `bytes`, a layer of a level at a time.
async fn read_texture(
    gpu: &Gpu,
    texture: &Texture,
    layout: &TextureLayout,
    bytes: Range<usize>,
) -> Result<Vec<u8>> {
    let mut read = Vec::with_capacity(bytes.len());
    for mip in 0..layout.mips {
        let [width, height, layers] = layout.extent(mip);
        let row = (width * layout.texel_bytes) as usize;
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        for layer in 0..layers {
            let start = layout.texel_offset(mip, [0, 0, layer]);
            let within = |offset: usize| offset.saturating_sub(start).min(row * height as usize);
            let wanted = within(bytes.start)..within(bytes.end);
            if wanted.is_empty() {
                continue;
            }
            let (first, count) =
                (wanted.start / row, wanted.end.div_ceil(row) - wanted.start / row);
            let origin = wgpu::Origin3d { x: 0, y: first as u32, z: layer };
            let source =
                wgpu::TexelCopyTextureInfo { mip_level: mip, origin, ..texture.as_image_copy() };
            let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &Buffer| {
                let target = wgpu::TexelCopyBufferInfo {
                    buffer,
                    layout: rows(padded_row as u32, count as u32),
                };
                encoder.copy_texture_to_buffer(source, target, extent([width, count as u32, 1]));
            };
            let padded = gpu.download(padded_row * count, copy).await?;
            let tight =
                padded.chunks(padded_row).map(|padded| &padded[..row]).collect::<Vec<_>>().concat();
            read.extend_from_slice(&tight[wanted.start % row..][..wanted.len()]);
        }
    }
    Ok(read)
}

fn rows(bytes_per_row: u32, rows_per_image: u32) -> TexelCopyBufferLayout {
    TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes_per_row),
        rows_per_image: Some(rows_per_image),
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> Extent3d {
    Extent3d { width, height, depth_or_array_layers }
}

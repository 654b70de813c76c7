//! Draws a texture or grid on a canvas without reading it back, as `Session::image` would.

use crate::GpuEngine;
use crate::device::Gpu;
use crate::memory::Home;
use crate::shader::{self, buffer_entry, full_screen_pipeline};
use shaderlens_model::{Scalar, TexelFormat};
use shaderlens_run::{Picture, SHADES};
use web_sys::OffscreenCanvas;
use wgpu::{BindGroupEntry, Buffer, CurrentSurfaceTexture, RenderPipeline};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Painter {
    canvas: OffscreenCanvas,
    surface: wgpu::Surface<'static>,
    size: [u32; 2],
    /// A `Cells` of `picture.wgsl`.
    cells: Buffer,
    /// The least and greatest value.
    range: Buffer,
    measure: wgpu::ComputePipeline,
    from_buffer: RenderPipeline,
    from_texture: RenderPipeline,
}

/// How `picture.wgsl` reads a cell.
#[derive(Clone, Copy)]
enum Encoding {
    Floats,
    Unsigned,
    Signed,
    Bytes,
    Halves,
}

impl GpuEngine {
    /// Draws on the engine's own canvas, to be copied from at once. `None` for the rare layouts
    /// that only `Session::image` knows, and for memories that no dispatch has used yet.
    pub fn draw(&mut self, picture: &Picture) -> Option<&OffscreenCanvas> {
        if self.painter.is_none() {
            self.painter = Painter::new(&self.gpu);
        }
        let (gpu, painter) = (&self.gpu, self.painter.as_mut()?);
        let (Picture::Texture { memory, .. } | Picture::Grid { memory, .. }) = *picture;
        match (self.stores.get(memory)?.settled_home()?, picture) {
            (Home::Buffer(buffer, _), _) => {
                gpu.write(&painter.cells, 0, &cells(picture)?.map(u32::to_le_bytes).concat());
                painter.draw_buffer(gpu, buffer, picture)?;
            }
            (Home::Texture(texture, layout), &Picture::Texture { mip, layer, .. })
                if layout.format.scalar().is_float()
                    && texture.dimension() == wgpu::TextureDimension::D2 =>
            {
                gpu.write(
                    &painter.cells,
                    0,
                    &[0, 0, 0, 0, 0, layout.format.channels()].map(u32::to_le_bytes).concat(),
                );
                let view =
                    gpu.guarded(|_| texture.create_view(&crate::formats::one_layer(mip, layer)));
                let entries = [
                    buffer_entry(0, &painter.cells),
                    BindGroupEntry {
                        binding: 3,
                        resource: wgpu::BindingResource::TextureView(&view),
                    },
                ];
                let bindings =
                    shader::bind(gpu, &painter.from_texture.get_bind_group_layout(0), &entries);
                painter.render(gpu, &painter.from_texture.clone(), &bindings, picture.size())?;
            }
            _ => return None,
        }
        Some(&painter.canvas)
    }
}

/// The fields of `Cells`, where the picture is whole words at one stride.
fn cells(picture: &Picture) -> Option<[u32; 6]> {
    let [width, height] = picture.size();
    let (start, stride, count, encoding, channels) = match picture {
        Picture::Texture { texture, mip, layer, .. } => {
            let encoding = match texture.format {
                TexelFormat::Rgba8Unorm => Encoding::Bytes,
                TexelFormat::Rgba16Float => Encoding::Halves,
                TexelFormat::Rgba32Float | TexelFormat::R32Float => Encoding::Floats,
                _ => return None,
            };
            let start = texture.texel_offset(*mip, [0, 0, *layer]);
            (
                start,
                texture.texel_bytes as usize,
                width * height,
                encoding,
                texture.format.channels(),
            )
        }
        Picture::Grid { section, .. } => {
            let (first, stride) = (section.columns.first()?, section.axes.last()?.stride);
            let encoding = match first.scalar {
                Scalar::F32 => Encoding::Floats,
                Scalar::U32 => Encoding::Unsigned,
                Scalar::I32 => Encoding::Signed,
                _ => return None,
            };
            let used = if picture.is_shaded() { 1 } else { 3 };
            let evenly_spaced = section
                .axes
                .windows(2)
                .all(|pair| pair[0].stride == pair[1].length * pair[1].stride);
            let adjacent = (0..used).all(|n| {
                section.columns[n].offset == first.offset + 4 * n
                    && section.columns[n].scalar == first.scalar
            });
            let channels = if picture.is_shaded() { 0 } else { 3 };
            (evenly_spaced && adjacent).then_some((
                section.offset + first.offset,
                stride,
                section.rows() as u32,
                encoding,
                channels,
            ))?
        }
    };
    Some([start as u32 / 4, stride as u32 / 4, count, width, encoding as u32, channels])
}

impl Painter {
    fn new(gpu: &Gpu) -> Option<Self> {
        let canvas = OffscreenCanvas::new(1, 1).ok()?;
        let surface = gpu
            .instance
            .create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas.clone()))
            .ok()?;
        let shades =
            SHADES.map(|[red, green, blue]| format!("vec3f({red}, {green}, {blue})")).join(", ");
        let wgsl = format!("const SHADES = array({shades});\n{}", include_str!("picture.wgsl"));
        let measure = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &shader::module(gpu, &wgsl),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        };
        Some(Self {
            canvas,
            surface,
            size: [0; 2],
            cells: gpu.working_buffer(24),
            range: gpu.working_buffer(8),
            measure: gpu.guarded(|device| device.create_compute_pipeline(&measure)),
            from_buffer: full_screen_pipeline(gpu, &wgsl, "from_buffer", FORMAT, 1),
            from_texture: full_screen_pipeline(gpu, &wgsl, "from_texture", FORMAT, 1),
        })
    }

    fn draw_buffer(&mut self, gpu: &Gpu, buffer: &Buffer, picture: &Picture) -> Option<()> {
        let entries =
            [buffer_entry(0, &self.cells), buffer_entry(1, buffer), buffer_entry(2, &self.range)];
        if picture.is_shaded() {
            let bindings = shader::bind(gpu, &self.measure.get_bind_group_layout(0), &entries);
            gpu.submit(|encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&self.measure);
                pass.set_bind_group(0, &bindings, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            });
        }
        let bindings = shader::bind(gpu, &self.from_buffer.get_bind_group_layout(0), &entries);
        self.render(gpu, &self.from_buffer.clone(), &bindings, picture.size())
    }

    fn render(
        &mut self,
        gpu: &Gpu,
        pipeline: &RenderPipeline,
        bindings: &wgpu::BindGroup,
        size: [u32; 2],
    ) -> Option<()> {
        if size.iter().any(|&side| side == 0 || side > gpu.limits.max_texture_dimension_2d) {
            return None;
        }
        if std::mem::replace(&mut self.size, size) != size {
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: FORMAT,
                color_space: Default::default(),
                width: size[0],
                height: size[1],
                present_mode: Default::default(),
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Opaque,
                view_formats: Vec::new(),
            };
            gpu.guarded(|device| self.surface.configure(device, &configuration));
        }
        let CurrentSurfaceTexture::Success(target) = self.surface.get_current_texture() else {
            return None;
        };
        gpu.submit(|encoder| {
            let view = &target.texture.create_view(&Default::default());
            let attachment = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..3, 0..1);
        });
        gpu.queue.present(target);
        Some(())
    }
}

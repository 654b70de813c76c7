//! Fills a depth texture by drawing it, since WebGPU copies no floats into one.

use crate::Result;
use crate::device::Gpu;
use crate::shader::{bind, buffer_entry, full_screen_pipeline};
use shaderlens_model::results::TextureLayout;
use shaderlens_run::EngineError;

/// `level` holds where the layer starts, its width, and the samples of a texel.
const SHADER: &str = "
@group(0) @binding(0) var<storage> depths: array<f32>;
@group(0) @binding(1) var<uniform> level: vec3u;
@fragment fn fragment(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32) -> @builtin(frag_depth) f32 {
  return depths[level.x + (u32(at.y) * level.y + u32(at.x)) * level.z + sample];
}";

pub fn fill(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    layout: &TextureLayout,
    bytes: &[u8],
) -> Result<()> {
    if !bytes.as_chunks().0.iter().all(|word| (0.0..=1.0).contains(&f32::from_le_bytes(*word))) {
        return Err(EngineError::new("a depth texture of WebGPU holds only values from 0 to 1"));
    }
    let (depths, level) = (gpu.working_buffer(bytes.len()), gpu.working_buffer(16));
    gpu.write(&depths, 0, bytes);
    let pipeline = full_screen_pipeline(gpu, SHADER, "fragment", texture.format(), layout.samples);
    let bindings = bind(
        gpu,
        &pipeline.get_bind_group_layout(0),
        &[buffer_entry(0, &depths), buffer_entry(1, &level)],
    );
    for (mip, layer) in
        (0..layout.mips).flat_map(|mip| (0..layout.layers).map(move |layer| (mip, layer)))
    {
        let start = layout.texel_offset(mip, [0, 0, layer]) as u32 / 4;
        gpu.write(
            &level,
            0,
            &[start, layout.extent(mip)[0], layout.samples].map(u32::to_le_bytes).concat(),
        );
        gpu.submit(|encoder| {
            let view = texture.create_view(&crate::formats::one_layer(mip, layer));
            let attachment = wgpu::RenderPassDepthStencilAttachment {
                view: &view,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(attachment),
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.draw(0..3, 0..1);
        });
    }
    Ok(())
}

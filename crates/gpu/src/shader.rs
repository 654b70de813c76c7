//! Shader modules: the user's, with the browser's remarks on it, and the engine's own.

use crate::Result;
use crate::device::Gpu;
use shaderlens_ir::passes::sentence;
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::{Diagnostic, Severity, Span};
use shaderlens_run::EngineError;
use wgpu::{CompilationMessageType, ShaderModule};

const FULL_SCREEN: &str = "
@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4 - 1, 0, 1);
}";

pub fn module(gpu: &Gpu, wgsl: &str) -> ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    gpu.guarded(|device| device.create_shader_module(descriptor))
}

/// Compiles WGSL whose byte offsets are the user's, and gives the browser's warnings with it.
pub async fn as_written(gpu: &Gpu, wgsl: &str) -> Result<(ShaderModule, Vec<Diagnostic>)> {
    let module = module(gpu, wgsl);
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for remark in module.get_compilation_info().await.messages {
        let span = remark.location.map(|at| Span::new(at.offset, at.offset + at.length));
        let message = sentence(remark.message.trim());
        let severity = match (remark.message_type, diagnostics.last_mut()) {
            (CompilationMessageType::Info, Some(last)) => {
                last.notes.push(shaderlens_model::diagnostic::Note {
                    message,
                    span,
                    included: None,
                });
                continue;
            }
            (CompilationMessageType::Info, None) => Severity::Note,
            (CompilationMessageType::Warning, _) => Severity::Warning,
            (CompilationMessageType::Error, _) => Severity::Error,
        };
        diagnostics.push(Diagnostic::new(severity, message, span).with_origin(Origin::Browser));
    }
    let checked = gpu.check().await;
    if diagnostics.iter().any(Diagnostic::is_error) && !gpu.is_lost() {
        diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        return Err(EngineError { diagnostics });
    }
    checked.map(|()| (module, diagnostics))
}

/// Compiles WGSL that we wrote, whose places mean nothing to the user.
pub async fn generated(gpu: &Gpu, wgsl: &str) -> Result<ShaderModule> {
    let error = match as_written(gpu, wgsl).await {
        Ok((module, _)) => return Ok(module),
        Err(error) => error,
    };
    let Some(first) = error.diagnostics.first().filter(|first| first.origin == Origin::Browser)
    else {
        return Err(error);
    };
    let reason = first.message.lines().next().unwrap_or_default();
    let reason = reason.rsplit("error: ").next().unwrap_or(reason);
    let mut refusal =
        Diagnostic::error(format!("WebGPU refused the WGSL that this becomes: {reason}"), None);
    if let Some(before) = first.span.and_then(|span| wgsl.get(..span.start as usize)) {
        let line =
            wgsl[before.rfind('\n').unwrap_or(0)..].trim_start().lines().next().unwrap_or_default();
        refusal =
            refusal.with_note(format!("at `{}`", &line[..line.floor_char_boundary(120)]), None);
    }
    Err(refusal.into())
}

/// Runs a fragment shader for every sample of a colour or depth target.
pub fn full_screen_pipeline(
    gpu: &Gpu,
    wgsl: &str,
    entry: &str,
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::RenderPipeline {
    let module = &module(gpu, &format!("{FULL_SCREEN}{wgsl}"));
    let colour = [Some(format.into())];
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: if format.has_depth_aspect() { &[] } else { &colour },
        }),
        depth_stencil: format.has_depth_aspect().then(|| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    };
    gpu.guarded(|device| device.create_render_pipeline(&descriptor))
}

pub fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    entries: &[wgpu::BindGroupEntry],
) -> wgpu::BindGroup {
    gpu.guarded(|device| {
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    })
}

pub fn buffer_entry(binding: u32, buffer: &wgpu::Buffer) -> wgpu::BindGroupEntry<'_> {
    wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
}

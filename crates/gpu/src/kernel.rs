//! An entry point, with values for its overrides, compiled for the adapter.

use crate::device::{Gpu, IN_BROWSER};
use crate::passes::{self, Adapted, IMMEDIATES};
use crate::printf::Printer;
use crate::slots::{self, Role, Slot};
use crate::{Result, shader};
use shaderlens_compiler::{Consumer, runnable_wgsl, wgsl_for_browser};
use shaderlens_ir::Lowered;
use shaderlens_ir::passes::{specialize, visit};
use shaderlens_model::{Diagnostic, Language, Reflection};
use shaderlens_run::{EngineError, Job};
use shaderlens_script::Dispatch;
use wgpu::{BindGroupLayout, BindGroupLayoutEntry, ComputePipeline};

pub struct Kernel {
    pub slots: Vec<Slot>,
    /// With the buffer that it writes.
    pub printer: Option<(Printer, wgpu::Buffer)>,
    /// The browser's warnings.
    pub remarks: Vec<Diagnostic>,
    /// Whether it may ask for the length of an array sized at run time.
    pub measures_arrays: bool,
    module: wgpu::ShaderModule,
    entry: String,
    constants: Vec<(String, f64)>,
    /// The layout depends on the formats and samplers that are bound, so there may be several.
    pipelines: Vec<Pipeline>,
}

#[derive(Clone)]
pub struct Pipeline {
    entries: Vec<BindGroupLayoutEntry>,
    pub layouts: Vec<BindGroupLayout>,
    pub pipeline: ComputePipeline,
}

impl Kernel {
    pub async fn compile(gpu: &Gpu, job: &Job, dispatch: &Dispatch) -> Result<Self> {
        let Lowered { module, reflection, .. } = &*job.lowered;
        let entry = &reflection.entry_points[dispatch.entry];
        let given = || {
            reflection
                .overrides
                .iter()
                .zip(&*dispatch.overrides)
                .filter_map(|(it, value)| Some((it, (*value)?)))
        };
        let mut declared = Vec::new();
        for &index in &entry.resources {
            declared.extend(slots::declared(index, &reflection.resources[index], IMMEDIATES)?);
        }

        // WGSL that only the browser can read has declarations, and no module.
        let mut adapted = None;
        if !module.entry_points.is_empty() {
            let open =
                given().filter(|(it, _)| it.sizes < shaderlens_model::reflection::Sizes::Variables);
            let values: Vec<_> = open.map(|(it, value)| (it.name.clone(), value)).collect();
            let module =
                specialize(&*job.lowered_for(dispatch)?, Some(&entry.name), &values)?.module;
            adapted =
                Some(passes::adapt(gpu, module, reflection, declared.clone(), &dispatch.bindings)?);
        }
        let unchanged = |slot: &Slot| {
            declared.contains(slot) && slot.binding.group < gpu.limits.max_bind_groups
        };
        let runs_as_written = IN_BROWSER
            && reflection.language == Language::Wgsl
            && !enables_native_extension(&job.source);
        if let Some(adapted) =
            adapted.filter(|it| !(runs_as_written && it.slots.iter().all(unchanged)))
        {
            return Self::generate(gpu, adapted, &entry.name, reflection.language).await;
        }
        let (module, remarks) = shader::as_written(gpu, &wgsl_for_browser(&job.source)).await?;
        let constants = given()
            .map(|(it, value)| (it.id.map_or(it.name.clone(), |id| id.to_string()), value))
            .collect();
        Ok(Self {
            slots: declared,
            printer: None,
            remarks,
            measures_arrays: job.source.contains("arrayLength"),
            module,
            entry: entry.name.clone(),
            constants,
            pipelines: Vec::new(),
        })
    }

    async fn generate(
        gpu: &Gpu,
        adapted: Adapted,
        entry: &str,
        language: Language,
    ) -> Result<Self> {
        let Adapted { mut module, mut slots, printer } = adapted;
        passes::renumber(&mut module, &mut slots);
        let is_length = |it: &naga::Expression| matches!(it, naga::Expression::ArrayLength(_));
        let measures_arrays =
            visit::functions(&module).any(|function| visit::any_expression(function, is_length));
        if !IN_BROWSER {
            passes::native::run(&mut module, language);
        }
        let consumer = if IN_BROWSER { Consumer::Browser } else { Consumer::Native };
        // The language decides what an access past the end of a buffer does.
        let reflection = Reflection { language, ..Reflection::default() };
        let runnable = runnable_wgsl(
            &Lowered { module, reflection, ..Lowered::default() },
            entry,
            &[],
            consumer,
        );
        let runnable = runnable.map_err(|diagnostics| EngineError { diagnostics })?;
        let module = shader::generated(gpu, &runnable.wgsl).await?;
        let printer = printer.map(|printer| {
            let buffer = gpu.working_buffer(printer.buffer_size());
            (printer, buffer)
        });
        Ok(Self {
            slots,
            printer,
            remarks: Vec::new(),
            measures_arrays,
            module,
            entry: runnable.entry,
            constants: Vec::new(),
            pipelines: Vec::new(),
        })
    }

    /// `entries` has one for each slot.
    pub async fn pipeline(
        &mut self,
        gpu: &Gpu,
        entries: Vec<BindGroupLayoutEntry>,
    ) -> Result<Pipeline> {
        if let Some(known) = self.pipelines.iter().find(|known| known.entries == entries) {
            return Ok(known.clone());
        }
        let limits = &gpu.limits;
        let count =
            |test: fn(&Slot) -> bool| self.slots.iter().filter(|slot| test(slot)).count() as u32;
        let groups =
            self.slots.iter().map(|slot| slot.binding.group.saturating_add(1)).max().unwrap_or(0);
        for (what, used, limit) in [
            ("bind groups", groups, limits.max_bind_groups),
            (
                "storage buffers",
                count(Slot::is_storage_buffer),
                limits.max_storage_buffers_per_shader_stage,
            ),
            (
                "uniform buffers",
                count(|slot| matches!(slot.role, Role::Uniform(_))),
                limits.max_uniform_buffers_per_shader_stage,
            ),
        ] {
            if used > limit {
                return Err(EngineError::new(format!(
                    "the shader uses {used} {what}, and this adapter has {limit}"
                )));
            }
        }
        let pipeline = gpu.guarded(|device| {
            let layout = |group| {
                let entries = self.in_group(group, &entries);
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                    label: None,
                    entries: &entries,
                })
            };
            let layouts: Vec<_> = (0..groups).map(layout).collect();
            let bind_group_layouts: &Vec<_> = &layouts.iter().map(Some).collect();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            });
            let constants: &Vec<_> =
                &self.constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &self.module,
                entry_point: Some(&self.entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                cache: None,
            });
            Pipeline { entries: entries.clone(), layouts, pipeline }
        });
        gpu.check().await?;
        self.pipelines.push(pipeline.clone());
        Ok(pipeline)
    }

    /// Of things that stand one for each slot, those of a group.
    pub fn in_group<T: Clone>(&self, group: u32, things: &[T]) -> Vec<T> {
        let paired = self.slots.iter().zip(things);
        paired
            .filter(|(slot, _)| slot.binding.group == group)
            .map(|(_, thing)| thing.clone())
            .collect()
    }
}

/// No browser knows naga's own extensions, whose names begin alike.
fn enables_native_extension(source: &str) -> bool {
    source.lines().any(|line| line.trim_start().starts_with("enable") && line.contains("wgpu_"))
}

//! An entry point, with values for its overrides, compiled for the adapter.

use crate::device::{Gpu, IN_BROWSER};
use crate::passes::printf::Printer;
use crate::passes::{self, Adapted, IMMEDIATES, needs, turns};
use crate::slots::{self, Role, Slot};
use crate::{Result, shader};
use shaderlens_model::options::Safety;
use shaderlens_model::{Diagnostic, Language, pasted};
use shaderlens_raise::Reach;
use shaderlens_run::{EngineError, Job};
use shaderlens_script::Dispatch;
use shaderlens_tree::{ExprKind, Op, visit_exprs};
use shaderlens_wgsl_out::{Consumer, Environment};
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
    /// With `turns`, the loops of an invocation may take that many.
    pub async fn compile(
        gpu: &Gpu,
        job: &Job,
        dispatch: &Dispatch,
        turns: Option<u32>,
    ) -> Result<Self> {
        let reflection = &job.lowered.reflection;
        let mut declared = Vec::new();
        for &index in &reflection.entry_points[dispatch.entry].resources {
            declared.extend(slots::declared(index, &reflection.resources[index], IMMEDIATES)?);
        }
        // WGSL that only the browser or naga can read has no tree.
        let Some(program) = &job.lowered.program else {
            return Self::as_written(gpu, job, dispatch, declared).await;
        };
        let mut adapted = passes::adapt(gpu, program, reflection, declared.clone(), dispatch)?;
        let unchanged = |slot: &Slot| {
            declared.contains(slot) && slot.binding.group < gpu.limits.max_bind_groups
        };
        let suits_browser = IN_BROWSER
            && reflection.language == Language::Wgsl
            && !enables_native_extension(&job.source)
            && adapted.slots.iter().all(unchanged);
        let turns = turns
            .filter(|_| turns::has_loops(&adapted.program) && adapted.room_for_buffers(gpu) > 0);
        let mut remarks = Vec::new();
        if suits_browser {
            let written = Self::as_written(gpu, job, dispatch, declared).await?;
            match turns {
                Some(_) => remarks = written.remarks,
                None => return Ok(written),
            }
        }
        if let Some(turns) = turns {
            turns::limit(&mut adapted, turns);
        }
        Ok(Self { remarks, ..Self::generate(gpu, adapted).await? })
    }

    async fn as_written(
        gpu: &Gpu,
        job: &Job,
        dispatch: &Dispatch,
        slots: Vec<Slot>,
    ) -> Result<Self> {
        let reflection = &job.lowered.reflection;
        // Only pasted lines and retired directives are blanked, so the byte offsets are the user's.
        let text = shaderlens_wgsl::for_browser(&pasted::clean(&job.source).text);
        let (module, remarks) = shader::as_written(gpu, &text).await?;
        let given = reflection.overrides.iter().zip(&*dispatch.overrides);
        let constants = given.filter_map(|(it, value)| {
            Some((it.id.map_or(it.name.clone(), |id| id.to_string()), (*value)?))
        });
        Ok(Self {
            slots,
            printer: None,
            remarks,
            measures_arrays: job.source.contains("arrayLength"),
            module,
            entry: reflection.entry_points[dispatch.entry].name.clone(),
            constants: constants.collect(),
            pipelines: Vec::new(),
        })
    }

    async fn generate(gpu: &Gpu, mut adapted: Adapted) -> Result<Self> {
        adapted.renumber();
        let program = std::mem::take(&mut adapted.program);
        let mut measures_arrays = false;
        for id in Reach::of(&program).functions {
            visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
                measures_arrays |= matches!(expr.kind, ExprKind::Op(Op::ArrayLength, _));
            });
        }
        let is_wgsl = program.language == Language::Wgsl;
        let environment = Environment {
            consumer: if IN_BROWSER { Consumer::Browser } else { Consumer::Naga },
            // WGSL that enables f16 asks for the adapter's own.
            has_f16: is_wgsl || gpu.features.contains(wgpu::Features::SHADER_F16),
            // As on the CPU engine. A browser clamps WGSL by itself, and wgpu leaves that to the driver.
            safety: Safety { clamp_indices: !(is_wgsl && IN_BROWSER), ..Safety::default() },
            line_map: false,
        };
        let mut written =
            shaderlens_wgsl_out::write_for(program, &mut adapted.bindings, &environment)?;
        needs::check(&written.needs, gpu.features)?;
        adapted.program = written.program;
        adapted.keep_used();
        let printer = adapted.printer.map(|printer| {
            let buffer = gpu.working_buffer(printer.buffer_size());
            (printer, buffer)
        });
        Ok(Self {
            slots: adapted.slots,
            printer,
            remarks: Vec::new(),
            measures_arrays,
            module: shader::generated(gpu, &written.output.text).await?,
            entry: written.entries.remove(0),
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

//! The WebGPU engine as the driver sees it.

use crate::Result;
use crate::bind::Binder;
use crate::device::Gpu;
use crate::kernel::Kernel;
use crate::memory::Store;
use crate::passes::turns;
use crate::timer::{BATCH, Timer};
use shaderlens_model::diagnostic::Origin;
use shaderlens_model::results::{EngineInfo, EngineKind, MemoryId};
use shaderlens_run::{Advance, Engine, EngineError, EngineReport, Job, Pending};
use shaderlens_script::Dispatch;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

const KEPT_KERNELS: usize = 16;

/// An entry point, the values of the overrides, and the bound on loops.
type KernelKey = (usize, Arc<[Option<f64>]>, Option<u32>);

/// Runs compute shaders on a GPU.
pub struct GpuEngine {
    pub(crate) gpu: Rc<Gpu>,
    timer: Option<Timer>,
    job: Option<Job>,
    pub(crate) stores: Vec<Store>,
    /// The latest first.
    kernels: Vec<(KernelKey, Kernel)>,
    dispatches: u32,
    /// Dispatches that have been submitted and not waited for.
    in_flight: u32,
    /// Where the job's loops say that they were cut off, once a kernel has such loops.
    cut: Option<wgpu::Buffer>,
    report: EngineReport,
    #[cfg(target_arch = "wasm32")]
    pub(crate) painter: Option<crate::picture::Painter>,
}

impl GpuEngine {
    /// Fails, with the reason in one line, where there is no adapter.
    pub async fn new() -> std::result::Result<Self, String> {
        Ok(Self::on(Rc::new(Gpu::open(false).await?)))
    }

    /// With WebGPU's default limits, and none of its optional shader features.
    pub async fn baseline() -> std::result::Result<Self, String> {
        Ok(Self::on(Rc::new(Gpu::open(true).await?)))
    }

    /// Another engine, with nothing loaded. `None` once the device is lost.
    pub fn on_same_device(&self) -> Option<Self> {
        (!self.gpu.is_lost()).then(|| Self::on(self.gpu.clone()))
    }

    fn on(gpu: Rc<Gpu>) -> Self {
        Self {
            timer: Timer::new(&gpu),
            gpu,
            job: None,
            stores: Vec::new(),
            kernels: Vec::new(),
            dispatches: 0,
            in_flight: 0,
            cut: None,
            report: EngineReport::default(),
            #[cfg(target_arch = "wasm32")]
            painter: None,
        }
    }

    async fn load_job(&mut self, job: &Job, contents: Vec<Vec<u8>>) -> Result<()> {
        // Whatever went wrong before belongs to the last job.
        _ = self.settle().await;
        if self.gpu.is_lost() {
            *self =
                Self::on(Rc::new(Gpu::open(self.gpu.baseline).await.map_err(EngineError::new)?));
        }
        if !self.job.as_ref().is_some_and(|last| Rc::ptr_eq(&last.lowered, &job.lowered)) {
            self.kernels.clear();
        }
        self.job = Some(job.clone());
        self.stores = contents.into_iter().map(Store::new).collect();
        (self.dispatches, self.cut, self.report) = (0, None, EngineReport::default());
        Ok(())
    }

    async fn submit(&mut self, dispatch: &Dispatch) -> Result<()> {
        if self.in_flight == BATCH {
            self.settle().await?;
        }
        let (gpu, job) = (
            &*self.gpu,
            self.job.as_ref().ok_or_else(|| EngineError::new("nothing has been loaded"))?,
        );
        let size = job.lowered.reflection.entry_points[dispatch.entry].workgroup_size;
        let turns = job.settings.is_automatic.then(|| turns::budget(gpu, dispatch.groups, size));
        let key = (dispatch.entry, dispatch.overrides.clone(), turns);
        let known = self.kernels.iter().position(|(known, _)| *known == key);
        let kernel = match known {
            Some(index) => self.kernels.remove(index).1,
            None => Kernel::compile(gpu, job, dispatch, turns).await?,
        };
        self.kernels.truncate(KEPT_KERNELS - 1);
        self.kernels.insert(0, (key, kernel));
        let kernel = &mut self.kernels[0].1;
        for remark in &kernel.remarks {
            if !self.report.diagnostics.contains(remark) {
                self.report.diagnostics.push(remark.clone());
            }
        }

        let mut binder = Binder {
            gpu,
            job,
            dispatch,
            stores: &mut self.stores,
            cut: &mut self.cut,
            copies: Vec::new(),
        };
        let (mut layout, mut bound) = (Vec::new(), Vec::new());
        for slot in &kernel.slots {
            let (ty, resource) = binder.bind(kernel, &slot.role).await?;
            let binding = slot.binding.binding;
            layout.push(wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            });
            bound.push((binding, resource));
        }
        let entries: Vec<_> = bound
            .iter()
            .map(|(binding, it)| wgpu::BindGroupEntry {
                binding: *binding,
                resource: it.resource(),
            })
            .collect();
        let pipeline = kernel.pipeline(gpu, layout).await?;

        gpu.submit(|encoder| {
            for copy in &binder.copies {
                encoder.copy_buffer_to_buffer(
                    &copy.memory,
                    0,
                    &copy.staging,
                    copy.offset,
                    copy.size,
                );
            }
            let timestamp_writes = self.timer.as_ref().map(|timer| timer.writes(self.in_flight));
            let mut pass = encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&pipeline.pipeline);
            for (group, layout) in (0..).zip(&pipeline.layouts) {
                let descriptor = wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries: &kernel.in_group(group, &entries),
                };
                pass.set_bind_group(group, &gpu.device.create_bind_group(&descriptor), &[]);
            }
            let [x, y, z] = dispatch.groups;
            pass.dispatch_workgroups(x, y, z);
            drop(pass);
            for copy in binder.copies.iter().filter(|copy| copy.comes_back) {
                encoder.copy_buffer_to_buffer(
                    &copy.staging,
                    copy.offset,
                    &copy.memory,
                    0,
                    copy.size,
                );
            }
        });
        binder.copies.iter().for_each(|copy| copy.staging.destroy());
        self.in_flight += 1;
        self.dispatches += 1;
        if let Some((printer, buffer)) = &kernel.printer {
            printer.collect(gpu, buffer, self.dispatches - 1, &mut self.report.printed).await?;
        }
        Ok(())
    }

    /// Waits for the dispatches in flight, and takes their times and errors.
    async fn settle(&mut self) -> Result<()> {
        match (&self.timer, std::mem::take(&mut self.in_flight)) {
            (_, 0) => self.gpu.check().await,
            (None, _) => self.gpu.finish().await,
            (Some(timer), count) => {
                let milliseconds = timer.milliseconds(&self.gpu, count).await?;
                *self.report.gpu_milliseconds.get_or_insert(0.0) += milliseconds;
                Ok(())
            }
        }
    }
}

impl Engine for GpuEngine {
    fn info(&self) -> EngineInfo {
        EngineInfo { kind: EngineKind::Gpu, adapter: self.gpu.name.clone() }
    }

    fn has_fallback_adapter(&self) -> bool {
        self.gpu.is_fallback
    }

    fn subgroup_size(&self) -> Option<u32> {
        self.gpu.subgroup_size
    }

    fn load<'a>(&'a mut self, job: &'a Job, contents: Vec<Vec<u8>>) -> Pending<'a, ()> {
        pending(self.load_job(job, contents))
    }

    fn begin<'a>(&'a mut self, dispatch: &'a Dispatch) -> Pending<'a, ()> {
        pending(self.submit(dispatch))
    }

    /// A GPU cannot pause a dispatch, so `begin` has sent all of it.
    fn advance(&mut self) -> Pending<'_, Advance> {
        shaderlens_run::ready(Ok(Advance::Done))
    }

    fn write(&mut self, memory: MemoryId, offset: usize, bytes: &[u8]) -> Result<()> {
        self.stores[memory].write(&self.gpu, offset, bytes);
        Ok(())
    }

    fn swap(&mut self, first: MemoryId, second: MemoryId) {
        self.stores.swap(first, second);
    }

    fn read(&mut self, memory: MemoryId, bytes: Range<usize>) -> Pending<'_, Vec<u8>> {
        pending(self.stores[memory].read(&self.gpu, bytes))
    }

    fn report(&mut self) -> Pending<'_, EngineReport> {
        pending(async {
            self.settle().await?;
            if let Some(cut) = self.cut.take() {
                turns::check(&self.gpu, &cut).await?;
            }
            Ok(std::mem::take(&mut self.report))
        })
    }
}

/// Marks what the compiler's passes report as found while running.
fn pending<'a, T>(work: impl Future<Output = Result<T>> + 'a) -> Pending<'a, T> {
    Box::pin(async {
        work.await.map_err(|mut error| {
            let own = error
                .diagnostics
                .iter_mut()
                .filter(|diagnostic| diagnostic.origin != Origin::Browser);
            own.for_each(|diagnostic| diagnostic.origin = Origin::Run);
            error
        })
    })
}

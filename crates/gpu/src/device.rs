//! The adapter and device, and waiting for them without missing an error.

use crate::Result;
use futures_channel::oneshot;
use shaderlens_ir::passes::sentence;
use shaderlens_run::EngineError;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use wgpu::{Buffer, BufferUsages, CommandEncoder, ErrorFilter, Features};

pub const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

const WEB_FEATURES: Features =
    Features::SHADER_F16.union(Features::TIMESTAMP_QUERY).union(Features::FLOAT32_FILTERABLE);
const NATIVE_FEATURES: Features = WEB_FEATURES
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::MEMORY_DECORATION_VOLATILE);

type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

pub struct Gpu {
    #[cfg(target_arch = "wasm32")]
    pub instance: wgpu::Instance,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    /// Whether the adapter says that it is software. A browser's fallback adapter does.
    pub is_fallback: bool,
    /// Whether it was opened with only what every WebGPU has.
    pub baseline: bool,
    /// What shaders may use.
    pub features: Features,
    pub limits: wgpu::Limits,
    /// `None` where it varies, or there are no subgroups.
    pub subgroup_size: Option<u32>,
    lost: Arc<OnceLock<String>>,
    /// Whether each guarded call since the last `check` was valid.
    verdicts: RefCell<Vec<Verdict>>,
}

impl Gpu {
    pub async fn open(baseline: bool) -> std::result::Result<Self, String> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let missing = if IN_BROWSER {
            "this browser has no WebGPU adapter"
        } else {
            "no GPU driver was found for WebGPU"
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| missing)?;
        let (wanted, required_limits) = match (baseline, IN_BROWSER) {
            (true, _) => (Features::TIMESTAMP_QUERY, wgpu::Limits::defaults()),
            (_, true) => (WEB_FEATURES, adapter.limits()),
            (_, false) => (NATIVE_FEATURES, adapter.limits()),
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits,
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) =
            opened.map_err(|error| format!("the WebGPU adapter could not be opened: {error}"))?;

        let lost = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (lost.clone(), lost.clone());
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(message));
        // wgpu would panic. Nothing is known of a device after an error that no call expected.
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = on_error.set(error.to_string())
        }));

        let info = adapter.get_info();
        #[cfg(target_arch = "wasm32")]
        let (name, features) = ask_browser(&device);
        #[cfg(not(target_arch = "wasm32"))]
        let (name, features) = (info.name, device.features());
        // A browser that does not tell the sizes gives 0.
        let one_size = features.contains(Features::SUBGROUP)
            && info.subgroup_min_size > 0
            && info.subgroup_min_size == info.subgroup_max_size;
        Ok(Self {
            #[cfg(target_arch = "wasm32")]
            instance,
            limits: device.limits(),
            subgroup_size: one_size.then_some(info.subgroup_min_size),
            is_fallback: info.device_type == wgpu::DeviceType::Cpu,
            verdicts: RefCell::default(),
            device,
            queue,
            name,
            baseline,
            features,
            lost,
        })
    }

    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Makes calls whose errors the next `check` reports.
    pub fn guarded<T>(&self, calls: impl FnOnce(&wgpu::Device) -> T) -> T {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let value = calls(&self.device);
        let verdicts = scopes.into_iter().rev().map(|scope| Box::pin(scope.pop()) as Verdict);
        self.verdicts.borrow_mut().extend(verdicts);
        value
    }

    pub fn submit(&self, record: impl FnOnce(&mut CommandEncoder)) {
        self.guarded(|device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        });
    }

    /// The first error since the last check.
    pub async fn check(&self) -> Result<()> {
        let mut first = None;
        for verdict in self.verdicts.take() {
            first = first.or(verdict.await);
        }
        match (self.lost.get(), first) {
            (Some(reason), _) => Err(lost(reason)),
            (_, Some(wgpu::Error::OutOfMemory { .. })) => {
                Err(EngineError::new("the GPU is out of memory"))
            }
            (_, Some(error)) => {
                Err(EngineError::new(format!("WebGPU refused this: {}", gist(&error.to_string()))))
            }
            _ => Ok(()),
        }
    }

    /// Waits for all that was submitted.
    pub async fn finish(&self) -> Result<()> {
        let (sender, done) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        self.wait(done).await
    }

    pub fn buffer(&self, size: usize, usage: BufferUsages) -> Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        };
        self.guarded(|device| device.create_buffer(&descriptor))
    }

    /// Zeroed, and fit for any binding.
    pub fn working_buffer(&self, size: usize) -> Buffer {
        let usage = BufferUsages::STORAGE
            | BufferUsages::UNIFORM
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        self.buffer(size.max(1).next_multiple_of(16), usage)
    }

    /// `offset` is a multiple of four, and a last word is filled up with zeros.
    pub fn write(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) {
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        self.guarded(|_| {
            self.queue.write_buffer(buffer, offset as u64, words);
            if !rest.is_empty() {
                self.queue.write_buffer(
                    buffer,
                    (offset + words.len()) as u64,
                    &[rest, &[0; 3]].concat()[..4],
                );
            }
        });
    }

    /// Reads back what `copy` puts in a new buffer of `size` bytes, a multiple of four.
    pub async fn download(
        &self,
        size: usize,
        copy: impl FnOnce(&mut CommandEncoder, &Buffer),
    ) -> Result<Vec<u8>> {
        let staging = self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.submit(|encoder| copy(encoder, &staging));
        let (sender, mapped) = oneshot::channel();
        self.guarded(|_| {
            staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome))
        });
        self.wait(mapped).await?.map_err(|_| self.give_up())?;
        let bytes = staging.get_mapped_range(..).map_err(|_| self.give_up())?.to_vec();
        staging.destroy();
        Ok(bytes)
    }

    async fn wait<T>(&self, answer: oneshot::Receiver<T>) -> Result<T> {
        // The browser calls back by itself. Elsewhere callbacks run here.
        if !IN_BROWSER && self.device.poll(wgpu::PollType::wait_indefinitely()).is_err() {
            return Err(self.give_up());
        }
        let answer = answer.await;
        self.check().await?;
        answer.map_err(|_| self.give_up())
    }

    /// For a device that fails without saying why.
    fn give_up(&self) -> EngineError {
        lost(self.lost.get_or_init(|| "it stopped answering".into()))
    }
}

fn lost(reason: &str) -> EngineError {
    EngineError::new(format!(
        "the WebGPU device was lost ({}); the next run opens another",
        gist(reason)
    ))
}

/// The cause in a message of wgpu's, which ends with it, or of a browser's, which begins with it.
fn gist(message: &str) -> String {
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    if IN_BROWSER {
        return sentence(lines.next().unwrap_or("no reason given"));
    }
    let causes: Vec<_> = lines
        .skip_while(|line| {
            *line == "Validation Error"
                || *line == "Caused by:"
                || line.starts_with("In ")
                || line.starts_with("Error matching")
        })
        .collect();
    sentence(&causes.join(" "))
}

/// wgpu passes on neither the adapter's name nor `subgroups`, which the worker's script asks for.
#[cfg(target_arch = "wasm32")]
fn ask_browser(device: &wgpu::Device) -> (String, Features) {
    use js_sys::wasm_bindgen::{JsCast, JsValue};
    let get = |object: &JsValue, name: &str| {
        js_sys::Reflect::get(object, &name.into()).unwrap_or_default()
    };
    let own = device.as_webgpu().map(JsValue::from).unwrap_or_default();
    let text = |name: &str| {
        get(&get(&own, "adapterInfo"), name).as_string().filter(|text| !text.is_empty())
    };
    let maker = || {
        [text("vendor"), text("architecture")].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let mut features = device.features();
    features.set(
        Features::SUBGROUP,
        get(&own, "features").unchecked_ref::<js_sys::Set>().has(&"subgroups".into()),
    );
    (text("description").unwrap_or_else(maker), features)
}

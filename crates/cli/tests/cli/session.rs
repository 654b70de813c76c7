//! What the page asks of a run: fallback, Compare, windows, plots, images, frames and Stop.

use crate::support::{floats, words};
use pollster::block_on;
use shaderlens_cpu::CpuEngine;
use shaderlens_model::messages::run::{ImageRequest, ImageSource, PlotRequest};
use shaderlens_model::results::{
    EngineChoice, EngineInfo, MemoryId, Progress, RunSettings, SliderPosition,
};
use shaderlens_model::{FileFormat, Severity};
use shaderlens_run::{
    Advance, Dispatch, Engine, EngineError, EngineReport, Host, Job, Pending, SHADES, Session,
    ready,
};
use shaderlens_script::{Contents, FrameInputs, Input, PlanOptions};
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<uniform> amount: f32;
@group(0) @binding(2) var picture: texture_2d<f32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += amount; }
";
const DATA: MemoryId = 0;

/// Stands in for a GPU: the CPU engine, with its second float three ULPs off, or a lost device.
struct Faulty {
    cpu: CpuEngine,
    is_lost: bool,
    adapter: &'static str,
    clock: Rc<Cell<f64>>,
}

/// Its dispatch takes this long, which passes at the next read, as with a real GPU.
const GPU_MILLISECONDS: f64 = 282.0;

impl Engine for Faulty {
    fn info(&self) -> EngineInfo {
        EngineInfo { adapter: self.adapter.into(), ..self.cpu.info() }
    }

    fn has_fallback_adapter(&self) -> bool {
        self.adapter == "fallback"
    }

    fn load<'a>(&'a mut self, job: &'a Job, mut contents: Vec<Vec<u8>>) -> Pending<'a, ()> {
        contents[DATA][4] += 3;
        self.cpu.load(job, contents)
    }

    fn begin<'a>(&'a mut self, dispatch: &'a Dispatch) -> Pending<'a, ()> {
        self.cpu.begin(dispatch)
    }

    fn advance(&mut self) -> Pending<'_, Advance> {
        if self.is_lost {
            ready(Err(EngineError::new("the device was lost")))
        } else {
            self.cpu.advance()
        }
    }

    fn write(&mut self, memory: MemoryId, offset: usize, bytes: &[u8]) -> Result<(), EngineError> {
        self.cpu.write(memory, offset, bytes)
    }

    fn swap(&mut self, first: MemoryId, second: MemoryId) {
        self.cpu.swap(first, second);
    }

    fn read(&mut self, memory: MemoryId, bytes: Range<usize>) -> Pending<'_, Vec<u8>> {
        self.clock.set(GPU_MILLISECONDS + 1.0);
        self.cpu.read(memory, bytes)
    }

    fn report(&mut self) -> Pending<'_, EngineReport> {
        let is_first = self.clock.replace(GPU_MILLISECONDS + 2.0) < GPU_MILLISECONDS + 2.0;
        ready(Ok(EngineReport {
            gpu_milliseconds: is_first.then_some(GPU_MILLISECONDS),
            ..Default::default()
        }))
    }
}

#[derive(Default)]
struct TestHost {
    loses_device: bool,
    stops_at: Option<f32>,
    progress: Cell<f32>,
    adapter: &'static str,
    checks: bool,
    clock: Rc<Cell<f64>>,
}

impl Host for TestHost {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        let (is_lost, adapter, clock) = (self.loses_device, self.adapter, self.clock.clone());
        ready(Ok(Box::new(Faulty { cpu: CpuEngine::default(), is_lost, adapter, clock })))
    }

    fn now(&self) -> f64 {
        self.clock.get()
    }

    fn carry_on(&self, progress: Progress) -> Pending<'_, bool> {
        self.progress.set(progress.fraction);
        ready(Ok(self.stops_at.is_none_or(|fraction| progress.fraction < fraction)))
    }
}

impl TestHost {
    /// Semicolons separate the script's lines.
    fn start(
        &self,
        script: &str,
        engine: EngineChoice,
        options: PlanOptions,
    ) -> Result<Session, String> {
        let source = format!("//! {}{SHADER}", script.replace("; ", "\n//! "));
        let lowered =
            shaderlens_compiler::read(&source, &Default::default(), None).lowered.unwrap();
        let settings = RunSettings { engine, checks: self.checks, ..RunSettings::default() };
        block_on(Session::run(source.into(), lowered.into(), settings, options, self))
            .map_err(|errors| errors[0].message.clone())
    }

    fn run(&self, script: &str) -> Session {
        self.start(script, EngineChoice::Cpu, PlanOptions::default()).unwrap()
    }
}

fn data(session: &mut Session) -> Vec<f32> {
    floats(&block_on(session.read(DATA, 0..usize::MAX)).unwrap())
}

fn input(name: &str, contents: Contents) -> Input {
    Input { name: name.into(), file_name: format!("{name}.file"), contents }
}

#[test]
fn auto_prefers_the_cpu_engine_to_a_software_adapter() {
    let uses = |adapter, engine| {
        let host = TestHost { adapter, ..TestHost::default() };
        let session = host.start("buffer data 4", engine, PlanOptions::default()).unwrap();
        session.summary().engine.as_ref().unwrap().adapter == adapter
    };
    for adapter in [
        "google swiftshader",
        "llvmpipe (LLVM 15.0.6, 256 bits)",
        "Microsoft Basic Render Driver",
        "microsoft warp",
        "fallback",
    ] {
        assert!(!uses(adapter, EngineChoice::Auto), "{adapter}");
        assert!(uses(adapter, EngineChoice::Gpu) && uses(adapter, EngineChoice::Compare));
    }
    assert!(uses("AMD Radeon RX 7600", EngineChoice::Auto));
}

#[test]
fn the_wait_for_a_gpu_counts_wherever_it_falls() {
    for script in ["run main; expect data >= 0", "run main; set data[0] = 1", "run main"] {
        let session = TestHost::default().start(script, EngineChoice::Gpu, PlanOptions::default());
        let summary = session.unwrap().summary().clone();
        assert_eq!(summary.gpu_milliseconds, Some(GPU_MILLISECONDS));
        assert_eq!(summary.milliseconds, GPU_MILLISECONDS + 2.0, "{script}");
    }
}

#[test]
fn checks_that_an_engine_cannot_make_fail_the_run() {
    let host = TestHost { checks: true, ..TestHost::default() };
    let summary =
        |engine| host.start("run main", engine, PlanOptions::default()).unwrap().summary().clone();
    let skipped = summary(EngineChoice::Gpu);
    assert!(skipped.checks_skipped && !skipped.succeeded());
    assert!(skipped.diagnostics[0].message.contains("need the CPU engine"));
    for made in [EngineChoice::Auto, EngineChoice::Compare].map(summary) {
        assert!(made.observations.checked && made.succeeded());
    }
}

#[test]
fn a_slider_keeps_its_position_until_its_start_changes() {
    let slider = |script: &str| {
        let positions = vec![SliderPosition { name: "amount".into(), start: 1.0, value: 10.0 }];
        let options = PlanOptions { positions, ..PlanOptions::default() };
        let mut session = TestHost::default().start(script, EngineChoice::Cpu, options).unwrap();
        let slider = session.summary().sliders[0].clone();
        assert_eq!(f64::from(data(&mut session)[0]), slider.value);
        (slider.start, slider.value)
    };
    assert_eq!(slider("slider amount 0 20 = 1"), (1.0, 10.0));
    assert_eq!(slider("slider amount 0 5 = 1"), (1.0, 5.0));
    assert_eq!(slider("set amount = 2; slider amount 0 20"), (2.0, 2.0));
}

#[test]
fn the_page_leaves_out_a_file_whose_name_is_gone() {
    let inputs = vec![
        input("gone", Contents::Unreadable("it is damaged".into())),
        input("data", Contents::Raw(vec![0; 16].into())),
    ];
    let start = |leaves_out_stale_inputs| {
        let options =
            PlanOptions { inputs: inputs.clone(), leaves_out_stale_inputs, ..Default::default() };
        TestHost::default().start("run main", EngineChoice::Cpu, options)
    };
    assert!(start(false).err().unwrap().contains("nothing named `gone`"));
    let summary = start(true).unwrap().summary().clone();
    let [warning] = &summary.diagnostics[..] else { panic!("{:?}", summary.diagnostics) };
    assert!(
        warning.severity == Severity::Warning && warning.message.contains("gone.file is left out")
    );
    assert_eq!(summary.loaded.len(), 1);
    assert_eq!(summary.files_in(DATA).next().unwrap().file_name, "data.file");
}

#[test]
fn auto_starts_again_on_the_cpu_and_says_why() {
    let host = TestHost { loses_device: true, ..TestHost::default() };
    let script = "buffer data 4 = 1; set amount = 2";
    let mut session = host.start(script, EngineChoice::Auto, PlanOptions::default()).unwrap();
    assert_eq!(session.summary().fallback.as_deref(), Some("the device was lost"));
    assert!(session.summary().succeeded());
    assert_eq!(data(&mut session), [3.0; 4]);
    assert_eq!(
        host.start(script, EngineChoice::Gpu, PlanOptions::default()).err().unwrap(),
        "the device was lost"
    );
}

#[test]
fn compare_measures_a_difference_in_ulps() {
    let mut session = TestHost::default()
        .start("buffer data 4 = 1", EngineChoice::Compare, PlanOptions::default())
        .unwrap();
    let differences = session.summary().comparison.clone().unwrap().differences;
    assert_eq!(
        (differences.len(), differences[0].values, differences[0].max_ulps),
        (1, 1, Some(3))
    );
    assert_eq!(differences[0].first, "data[1] is 1.0000004 on WebGPU and 1 on the CPU");
    let window = block_on(session.window(DATA, 4..8)).unwrap();
    assert_eq!(words(&window.bytes)[0] - words(&window.other.unwrap())[0], 3);
}

#[test]
fn stop_keeps_what_was_done() {
    let host = TestHost { stops_at: Some(0.3), ..TestHost::default() };
    let mut session = host.run("buffer data 4; set amount = 1; for k in 0..10; run main; end");
    assert_eq!(
        (session.summary().finished, host.progress.get(), data(&mut session)[0]),
        (false, 0.3, 3.0)
    );
}

#[test]
fn a_window_has_the_starting_bytes_and_is_cut_to_size() {
    let mut session = TestHost::default().run("buffer data 6 = i; set amount = 10");
    let window = block_on(session.window(DATA, 12..999)).unwrap();
    assert_eq!(
        (window.range, floats(&window.bytes), floats(&window.initial)),
        (12..24, vec![13.0, 4.0, 5.0], vec![3.0, 4.0, 5.0])
    );
    assert!(block_on(session.window(99, 0..4)).is_err());
}

#[test]
fn a_plot_keeps_each_buckets_extremes() {
    let mut session = TestHost::default().run("buffer data = 1, -5, 2, nan, inf, nan, 7");
    let request = PlotRequest { memory: DATA, field: None, view_as: None, rows: None, buckets: 3 };
    let plot = block_on(session.plot(&request)).unwrap();
    assert_eq!((plot.rows_per_bucket, plot.series[0].non_finite), (3, 3));
    assert_eq!(plot.series[0].buckets, [Some((-5.0, 2.0)), None, Some((7.0, 7.0))]);
}

#[test]
fn a_grid_is_shaded_from_least_to_greatest() {
    let mut session = TestHost::default().run("buffer data = 2, 4, 6, 10, nan");
    let request = ImageRequest {
        memory: DATA,
        source: ImageSource::Grid { width: 3, field: None, view_as: None },
    };
    let (image, pixels) = block_on(session.image(&request)).unwrap();
    assert_eq!((image.width, image.height, image.range), (3, 2, Some((2.0, 10.0))));
    let colours: Vec<_> = pixels.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
    assert_eq!(colours, [SHADES[0], SHADES[1], SHADES[2], SHADES[4], [255, 0, 255], [0; 3]]);
}

#[test]
fn a_loaded_image_sets_a_textures_size_and_comes_back() {
    let pixels = vec![1, 2, 3, 255, 250, 128, 0, 255];
    let contents =
        shaderlens_data::read(FileFormat::Pixels([1, 2]), "picture", pixels.clone().into());
    let inputs = vec![input("picture", contents.unwrap())];
    let options = PlanOptions { inputs, ..PlanOptions::default() };
    let mut session =
        TestHost::default().start("texture picture 8 8 = 1", EngineChoice::Cpu, options).unwrap();
    let memory = session.plan().locate("picture").unwrap().memory;
    let (image, found) = block_on(
        session.image(&ImageRequest { memory, source: ImageSource::Texture { mip: 0, layer: 0 } }),
    )
    .unwrap();
    assert_eq!((image.width, image.height, found), (1, 2, pixels));
}

#[test]
fn a_demo_steps_slides_and_survives_an_edit() {
    let host = TestHost::default();
    let script = "buffer data 4; slider amount 0 100 = 1; frame; run main; run main; end";
    let mut session = host.run(script);
    assert_eq!((session.frames(), data(&mut session)[0]), (1, 2.0));
    assert!(block_on(session.animate(FrameInputs::default(), true, &host)));
    assert_eq!((session.frames(), data(&mut session)[0]), (1, 3.0));
    block_on(session.move_slider(0, 10.0, &host));
    assert!(block_on(session.animate(FrameInputs::default(), false, &host)));
    assert_eq!((session.frames(), data(&mut session)[0]), (2, 13.0));

    let mut edited = host.run(&script.replace("run main; run main", "run main"));
    block_on(edited.take_over(&mut session)).unwrap();
    assert_eq!((edited.frames(), data(&mut edited)[0]), (2, 13.0));
    let mut refilled = host.run(&script.replace("data 4", "data 4 = 50"));
    block_on(refilled.take_over(&mut session)).unwrap();
    assert_eq!(data(&mut refilled)[0], 52.0);
    assert_eq!(data(&mut block_on(session.restart(&host)).unwrap())[0], 20.0);
}

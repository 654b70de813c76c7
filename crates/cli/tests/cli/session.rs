//! What the page asks of a run: fallback, Compare, windows, plots, images, frames and Stop.

use crate::support::{floats, words};
use pollster::block_on;
use shaderlens_cpu::CpuEngine;
use shaderlens_model::messages::run::{ImageRequest, ImageSource, PlotRequest};
use shaderlens_model::results::{EngineChoice, EngineInfo, MemoryId, Progress, RunSettings};
use shaderlens_run::{
    Advance, Dispatch, Engine, EngineError, EngineReport, Host, Job, Pending, SHADES, Session,
    ready,
};
use shaderlens_script::{FrameInputs, Input, PlanOptions};
use std::cell::Cell;
use std::ops::Range;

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
}

impl Engine for Faulty {
    fn info(&self) -> EngineInfo {
        self.cpu.info()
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
        self.cpu.read(memory, bytes)
    }

    fn report(&mut self) -> Pending<'_, EngineReport> {
        self.cpu.report()
    }
}

#[derive(Default)]
struct TestHost {
    loses_device: bool,
    stops_at: Option<f32>,
    progress: Cell<f32>,
}

impl Host for TestHost {
    fn cpu(&self) -> Box<dyn Engine> {
        Box::new(CpuEngine::default())
    }

    fn gpu(&self) -> Pending<'_, Box<dyn Engine>> {
        ready(Ok(Box::new(Faulty { cpu: CpuEngine::default(), is_lost: self.loses_device })))
    }

    fn now(&self) -> f64 {
        0.0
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
        let settings = RunSettings { engine, ..RunSettings::default() };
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
    let inputs =
        vec![Input { name: "picture".into(), bytes: pixels.clone().into(), image: Some([1, 2]) }];
    let options = PlanOptions { inputs, ..PlanOptions::default() };
    let mut session =
        TestHost::default().start("texture picture 8 8 = 1", EngineChoice::Cpu, options).unwrap();
    let memory = session.plan().locate("picture").unwrap().0;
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

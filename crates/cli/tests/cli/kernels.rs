//! The eight kernels on both engines, against plain code.

use crate::support::{ENGINES, Shader, floats, project_shader, words};
use shaderlens_script::PlanOptions;

struct Kernel(String);

impl Kernel {
    fn new(name: &str) -> Self {
        Self(project_shader(&format!("kernels/{name}.wgsl")))
    }

    fn input(&self, name: &str) -> Vec<u8> {
        let lowered =
            shaderlens_compiler::read(&self.0, &Default::default(), None).lowered.unwrap();
        let plan = shaderlens_script::plan(&self.0, &lowered.reflection, &PlanOptions::default())
            .plan
            .unwrap();
        plan.initial_contents(plan.locate(name).unwrap().memory)
    }

    fn outputs(&self, name: &str) -> [(&'static str, Vec<u8>); 2] {
        ENGINES.map(|engine| (engine, Shader::new("kernel.wgsl", &self.0).output(engine, name)))
    }

    #[track_caller]
    fn gives_words(&self, name: &str, expected: &[u32]) {
        assert!(
            expected.iter().any(|&word| word != expected[0]),
            "the reference is too plain to prove anything"
        );
        for (engine, bytes) in self.outputs(name) {
            assert!(words(&bytes) == expected, "{name} is wrong on the {engine}");
        }
    }

    #[track_caller]
    fn gives_floats(&self, name: &str, expected: &[f64]) {
        for (engine, bytes) in self.outputs(name) {
            assert_eq!(bytes.len(), 4 * expected.len());
            for (index, (found, expected)) in floats(&bytes).into_iter().zip(expected).enumerate() {
                let is_close =
                    (f64::from(found) - expected).abs() <= 1e-4 * expected.abs().max(1.0);
                assert!(
                    is_close,
                    "float {index} of {name} is {found} on the {engine}, not {expected}"
                );
            }
        }
    }
}

fn doubles(bytes: &[u8]) -> Vec<f64> {
    floats(bytes).into_iter().map(f64::from).collect()
}

#[test]
fn bitonic() {
    let kernel = Kernel::new("bitonic");
    let mut sorted = words(&kernel.input("data"));
    sorted.sort_unstable();
    kernel.gives_words("data", &sorted);
}

#[test]
fn histogram() {
    let kernel = Kernel::new("histogram");
    let mut bins = [0; 256];
    words(&kernel.input("src")).into_iter().for_each(|value| bins[value as usize] += 1);
    kernel.gives_words("bins", &bins);
}

#[test]
fn life() {
    let kernel = Kernel::new("life");
    let mut cells = words(&kernel.input("src"));
    for _ in 0..25 {
        let next = |cell: usize| {
            let around = (0..9)
                .filter(|&n| n != 4)
                .map(|n| cells[(cell / 64 + 63 + n / 3) % 64 * 64 + (cell + 63 + n % 3) % 64]);
            u32::from(matches!((around.sum::<u32>(), cells[cell]), (3, _) | (2, 1)))
        };
        cells = (0..4096).map(next).collect();
    }
    kernel.gives_words("src", &cells);
}

#[test]
fn mandelbrot() {
    let escape = |pixel: usize| {
        let c =
            [(pixel % 512) as f32 / 512.0 * 3.0 - 2.0, (pixel / 512) as f32 / 512.0 * 3.0 - 1.5];
        let orbit = std::iter::successors(Some([0.0f32; 2]), |[x, y]| {
            Some([x * x - y * y + c[0], 2.0 * x * y + c[1]])
        });
        let turns = orbit.take(255).take_while(|[x, y]| x * x + y * y <= 4.0).count() as u8;
        u32::from_le_bytes([turns, turns, turns, 255])
    };
    let expected: Vec<u32> = (0..512 * 512).map(escape).collect();
    for (engine, bytes) in Kernel::new("mandelbrot").outputs("img") {
        assert_eq!(bytes.len(), 4 * expected.len());
        // A GPU may fuse a multiply and an add, which moves a few chaotic orbits at the set's edge.
        let allowed = if engine == "gpu" { expected.len() / 200 } else { 0 };
        let wrong = words(&bytes)
            .iter()
            .zip(&expected)
            .filter(|(found, expected)| found != expected)
            .count();
        assert!(wrong <= allowed, "{wrong} pixels are wrong on the {engine}");
    }
}

#[test]
fn matmul() {
    let kernel = Kernel::new("matmul");
    let (a, b) = (doubles(&kernel.input("a")), doubles(&kernel.input("b")));
    let cell = |n: usize| (0..256).map(|k| a[n / 256 * 256 + k] * b[k * 256 + n % 256]).sum();
    kernel.gives_floats("c", &(0..65536).map(cell).collect::<Vec<_>>());
}

#[test]
fn nbody() {
    let kernel = Kernel::new("nbody");
    // Position, mass, velocity and padding.
    let mut bodies: Vec<[f64; 8]> = doubles(&kernel.input("src")).as_chunks().0.to_vec();
    for _ in 0..11 {
        let before = bodies.clone();
        for body in &mut bodies {
            let mut acceleration = [0.0, -1.0, 0.0];
            for other in &before {
                let apart = [0, 1, 2].map(|axis| other[axis] - body[axis]);
                let pull = other[3] * (apart.iter().map(|d| d * d).sum::<f64>() + 0.05).powf(-1.5);
                (0..3).for_each(|axis| acceleration[axis] += apart[axis] * pull);
            }
            for axis in 0..3 {
                body[4 + axis] += acceleration[axis] * 0.001;
                body[axis] += body[4 + axis] * 0.001;
            }
        }
    }
    kernel.gives_floats("src", bodies.as_flattened());
}

#[test]
fn reduce() {
    let kernel = Kernel::new("reduce");
    kernel.gives_floats("total", &[doubles(&kernel.input("src")).iter().sum()]);
}

#[test]
fn scan() {
    let kernel = Kernel::new("scan");
    let sums = words(&kernel.input("data"))
        .into_iter()
        .scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
    kernel.gives_words("data", &sums.collect::<Vec<_>>());
}

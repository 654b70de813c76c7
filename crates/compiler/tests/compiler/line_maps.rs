use crate::support::*;
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};

const KERNELS: [&str; 8] =
    ["bitonic", "histogram", "life", "mandelbrot", "matmul", "nbody", "reduce", "scan"];

fn mapped(source: &str, target: Target) -> Output {
    try_write(source, target, &WriteOptions { line_map: true, ..Default::default() }).unwrap()
}

#[test]
fn each_line_has_its_partners() {
    let source = "var<private> a: i32;
        @compute @workgroup_size(1)
        fn main() {
            var b = a / a;
            let c = b;
            if c > 0 {
                a = c;
            }
        }";
    for target in TEXT_TARGETS {
        let output = mapped(source, target);
        let origin = |part: &str| {
            output.lines[output.text.lines().position(|it| it.contains(part)).unwrap()]
        };
        let partners = ["main", " b", " c = b", "c > ", "a = c"].map(origin);
        assert_eq!(partners, [3, 4, 5, 6, 7].map(LineOrigin::Source), "{}", output.text);
        if target == Target::Hlsl {
            assert_eq!(
                ["static int a", "int naga_div"].map(origin),
                [LineOrigin::Source(1), LineOrigin::Generated]
            );
        }
    }
}

#[test]
fn the_kernels_are_linked_and_mapping_changes_no_text() {
    for target in TEXT_TARGETS {
        let (mut statements, mut linked) = (0, 0);
        for name in KERNELS {
            let source = project_shader(&format!("kernels/{name}.wgsl"));
            let map = mapped(&source, target);
            assert_eq!(map.text, output(&source, target).text);
            assert_eq!(map.lines.len(), map.text.lines().count());
            for (number, line) in (1..).zip(source.lines()) {
                let code = line.split("//").next().unwrap().trim_end();
                if code.starts_with(' ') && code.ends_with([';', '{']) && !code.contains("} else {")
                {
                    statements += 1;
                    linked += usize::from(map.lines.contains(&LineOrigin::Source(number)));
                }
            }
        }
        assert!(linked * 100 >= statements * 95, "{target:?}: {linked} of {statements}");
    }
}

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
        let partners = ["main", " b = ", " c = b", "c > ", "a = c"].map(origin);
        assert_eq!(partners, [3, 4, 5, 6, 7].map(LineOrigin::Source), "{}", output.text);
        if target == Target::Hlsl {
            assert_eq!(
                ["static int a", "int divide(int a, int b)"].map(origin),
                [LineOrigin::Source(1), LineOrigin::Generated]
            );
        }
    }
}

#[test]
fn a_declaration_without_a_value_has_a_partner() {
    let source = "@compute @workgroup_size(1) fn main() {\n var a: i32;\n a = 1;\n}";
    assert!(mapped(source, Target::Hlsl).lines.contains(&LineOrigin::Source(2)));
}

/// The kernels, and the shaders in the folder that `REFERENCE_SHADERS` names, if it is set.
fn real_shaders() -> Vec<(String, String)> {
    let kernels =
        KERNELS.map(|name| (name.into(), project_shader(&format!("kernels/{name}.wgsl"))));
    let folder = std::env::var_os("REFERENCE_SHADERS").map(|it| std::fs::read_dir(it).unwrap());
    let reference = folder.into_iter().flatten().map(|entry| {
        let path = entry.unwrap().path();
        (path.display().to_string(), std::fs::read_to_string(path).unwrap())
    });
    kernels.into_iter().chain(reference).collect()
}

/// The numbers of the indented lines that end a statement or open one, in a function.
fn statement_lines(source: &str) -> Vec<u32> {
    let (mut lines, mut in_function, mut in_signature) = (Vec::new(), false, false);
    for (number, line) in (1..).zip(source.lines()) {
        let code = line.split("//").next().unwrap().trim_end();
        if in_signature {
            in_signature = !code.contains('{');
        } else if code.starts_with(' ') {
            let is_bare = ["{", "} else {"].contains(&code.trim_start());
            lines.extend((in_function && code.ends_with([';', '{']) && !is_bare).then_some(number));
        } else if code.len() > 1 {
            in_function = !code.starts_with("struct") && !code.starts_with("cbuffer");
            in_signature = code.matches('(').count() > code.matches(')').count();
        }
    }
    lines
}

#[test]
fn statements_have_partners_and_mapping_changes_no_text() {
    for (name, source) in real_shaders() {
        let mut unlinked = Vec::new();
        let statements = statement_lines(&source);
        for target in [Target::Hlsl, Target::Spirv] {
            let map = mapped(&source, target);
            assert_eq!(map.text, output(&source, target).text);
            assert_eq!(map.lines.len(), map.text.lines().count());
            let is_unlinked = |line: &&u32| !map.lines.contains(&LineOrigin::Source(**line));
            unlinked.extend(statements.iter().filter(is_unlinked));
        }
        unlinked.sort_unstable();
        unlinked.dedup();
        let (unlinked, total): (Vec<&u32>, _) = (unlinked, statements.len());
        assert!(total > 0 && unlinked.len() * 20 <= total, "{name}: {unlinked:?} of {total}");
    }
}

#[test]
fn the_other_text_targets_link_the_kernels_too() {
    for target in [Target::Msl, Target::Glsl, Target::Wgsl] {
        let (mut statements, mut linked) = (0, 0);
        for name in KERNELS {
            let source = project_shader(&format!("kernels/{name}.wgsl"));
            let map = mapped(&source, target);
            assert_eq!(map.text, output(&source, target).text);
            for line in statement_lines(&source) {
                statements += 1;
                linked += usize::from(map.lines.contains(&LineOrigin::Source(line)));
            }
        }
        assert!(linked * 100 >= statements * 95, "{target:?}: {linked} of {statements}");
    }
}

use shaderlens_explain::layout::{Diagram, Host, Rules, host_code};
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::{Scalar, Type};
use std::process::Command;

fn shaped(name: &str, shape: Shape) -> Type {
    Type { name: name.into(), size: 0, align: 1, shape }
}

fn vector(length: u32) -> Type {
    shaped("vec", Shape::Vector { scalar: Scalar::F32, length })
}

fn structure(name: &str, members: Vec<(&str, Type)>) -> Type {
    let member = |(name, ty): (&str, Type)| Member { name: name.into(), offset: 0, ty };
    shaped(name, Shape::Struct(members.into_iter().map(member).collect()))
}

/// `{ float a; vec3 b; vec2 c; float d[2]; float type; Inner f[2]; mat3x2 g; float h; }`
fn sample() -> Type {
    let float = || Type::scalar("float", Scalar::F32);
    let inner =
        structure("Inner", vec![("x", Type::scalar("double", Scalar::F64)), ("y", float())]);
    let matrix =
        Shape::Matrix { scalar: Scalar::F32, outer: 3, inner: 2, outer_stride: 8, inner_stride: 4 };
    structure(
        "Sample",
        vec![
            ("a", float()),
            ("b", vector(3)),
            ("c", vector(2)),
            ("d", Type::array(float(), Some(2), 0)),
            ("type", float()),
            ("f", Type::array(inner, Some(2), 0)),
            ("g", shaped("mat3x2", matrix)),
            ("h", float()),
        ],
    )
}

#[test]
fn each_set_of_rules_gives_its_own_offsets() {
    for (rules, expected) in [
        (Rules::Wgsl, [0, 16, 32, 40, 48, 56, 88, 112]),
        (Rules::Std430, [0, 16, 32, 40, 48, 56, 88, 112]),
        (Rules::Std140, [0, 16, 32, 48, 80, 96, 128, 176]),
        (Rules::Scalar, [0, 4, 16, 24, 32, 40, 68, 92]),
        (Rules::Structured, [0, 4, 16, 24, 32, 40, 72, 96]),
        (Rules::D3d, [0, 4, 16, 32, 52, 64, 96, 136]),
    ] {
        let Shape::Struct(members) = rules.apply(&sample()).shape else { panic!() };
        assert_eq!(members.iter().map(|it| it.offset).collect::<Vec<_>>(), expected, "{rules:?}");
    }
}

fn drawn(name: &str, ty: &Type) -> Vec<String> {
    let row = |row: &shaderlens_explain::layout::Row| {
        let cells: Vec<String> =
            row.cells.iter().map(|cell| format!("{}:{}", cell.label, cell.width)).collect();
        format!("{} {}", row.offset, cells.join(" "))
    };
    Diagram::new(name, &Rules::Std430.apply(ty)).rows.iter().map(row).collect()
}

#[test]
fn the_diagram_shows_padding_and_shortens_arrays() {
    let item = structure("Item", vec![("n", Type::scalar("u32", Scalar::U32)), ("p", vector(3))]);
    let many = structure(
        "Many",
        vec![("items", Type::array(item.clone(), Some(1_000_000), 0)), ("last", vector(2))],
    );
    assert_eq!(
        drawn("many", &many),
        [
            "0 items[0].n:4 12:12",
            "16 items[0].p:12 4:4",
            "32 items[1].n:4 12:12",
            "48 items[1].p:12 4:4",
            "64 … 999998 more:16",
            "32000000 last:8 8:8",
        ]
    );
    let fields = Diagram::new("items", &Rules::Std430.apply(&Type::array(item, None, 0))).fields;
    let fields: Vec<_> = fields
        .iter()
        .map(|it| (&*it.name, it.depth, it.size, it.stride, it.padding_after))
        .collect();
    assert_eq!(
        fields,
        [("items", 0, None, Some(32), 0), ("n", 1, Some(4), None, 12), ("p", 1, Some(12), None, 4)]
    );
}

#[test]
fn the_table_gives_padding_inside_matrices_and_arrays() {
    let shape = Shape::Matrix {
        scalar: Scalar::F32,
        outer: 3,
        inner: 3,
        outer_stride: 16,
        inner_stride: 4,
    };
    let (matrix, float) = (shaped("mat3", shape), Type::scalar("float", Scalar::F32));
    let members = vec![
        ("m", matrix.clone()),
        ("ms", Type::array(matrix, Some(2), 0)),
        ("a", Type::array(float, Some(3), 0)),
        ("rest", Type::array(vector(3), None, 0)),
    ];
    let padding = |rules: Rules| -> Vec<String> {
        let diagram = Diagram::new("s", &rules.apply(&structure("S", members.clone())));
        diagram.fields.iter().map(|field| field.padding()).collect()
    };
    assert_eq!(padding(Rules::Std140), ["12 inside", "24 inside", "36 inside", "4 per element"]);
    assert_eq!(padding(Rules::Std430), ["12 inside", "24 inside", "4", "4 per element"]);
    assert_eq!(padding(Rules::D3d)[0], "8 inside, 4 after");
    assert_eq!(padding(Rules::Scalar), [""; 4]);
}

#[test]
fn a_huge_type_is_cut_short() {
    let deep = (0..12).fold(vector(4), |ty, _| Type::array(ty, Some(4), 0));
    let diagram = Diagram::new("deep", &Rules::Std430.apply(&deep));
    assert!(diagram.cut_short && diagram.rows.len() <= 512);
}

fn run(program: &str, arguments: &[&str], file: &str, code: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), code).unwrap();
    let done =
        Command::new(program).args(arguments).arg(file).current_dir(&folder).output().unwrap();
    assert!(done.status.success(), "{}\n{code}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

/// The code asserts every offset and size, so compiling it checks them.
#[test]
fn host_structs_compile_with_the_same_offsets() {
    let mut rust = String::new();
    for (index, rules) in Rules::ALL.into_iter().enumerate() {
        let nested = Type::array(Type::array(vector(3), Some(2), 0), Some(2), 0);
        let ty = rules.apply(&structure(
            "All",
            vec![("s", sample()), ("n", nested), ("rest", Type::array(vector(3), None, 0))],
        ));
        let c = host_code("all", &ty, Host::C);
        assert!(c.contains("offsetof(Sample, h)"));
        run("cc", &["-fsyntax-only"], "host.c", &c);
        rust += &format!("pub mod m{index} {{ {} }}", host_code("all", &ty, Host::Rust));
    }
    let rust = rust.replace(", bytemuck::Pod, bytemuck::Zeroable", "");
    run("rustc", &["--crate-type=lib", "--emit=metadata", "--edition=2024"], "host.rs", &rust);
}

#[test]
fn typescript_reads_and_writes_at_the_same_offsets() {
    let code = host_code("sample", &Rules::Std140.apply(&sample()), Host::TypeScript)
        + "const floats = Float32Array.from({ length: sizeOfSample / 4 }, (_, i) => i * 4);
           const value = readSample(new DataView(floats.buffer));
           const copy = new Float32Array(floats.length);
           writeSample(new DataView(copy.buffer), value);
           console.log(value.d[1], value.f[1].y, value.g[2][1], copy[164 / 4], copy[1]);";
    let blocks = code.split("\n\n").filter(|block| !block.starts_with("export interface"));
    let types = [": DataView", ": Inner", ": Sample"];
    let code = types.iter().fold(blocks.collect::<String>(), |code, ty| code.replace(ty, ""));
    assert_eq!(run("node", &[], "host.mjs", &code), "64 120 164 164 0\n");
}

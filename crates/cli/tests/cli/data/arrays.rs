//! NumPy's files, made here by hand from the format's description.

use super::{holding, load, loaded};

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn six_floats(shape: &str) -> Vec<u8> {
    npy("'<f4'", false, shape, &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes).concat())
}

#[test]
fn any_byte_order_layout_and_width_gives_the_same_values() {
    let values = [1u8, 2, 3, 4, 5, 6];
    let halves = [0x3c00u16, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600];
    for file in [
        six_floats("(2, 3)"),
        six_floats("(1, 2, 3)"),
        npy("'>f8'", false, "(2, 3)", &values.map(|it| f64::from(it).to_be_bytes()).concat()),
        npy("'<f2'", false, "(2, 3)", &halves.map(u16::to_le_bytes).concat()),
        npy("'>i8'", true, "(2, 3)", &[1i64, 4, 2, 5, 3, 6].map(i64::to_be_bytes).concat()),
        npy("'|u1'", false, "(2, 3)", &values),
    ] {
        assert_eq!(loaded("array<vec3f>", "d.npy", file), "[[1,2,3],[4,5,6]]");
    }
    assert_eq!(loaded("array<f32>", "d.npy", six_floats("(2, 3)")), "[1,2,3,4,5,6]");
    assert_eq!(
        loaded("texture_2d<f32>", "d.npy", six_floats("(2, 3)")),
        "[[[1],[2],[3]],[[4],[5],[6]]]"
    );
    assert_eq!(
        loaded("texture_2d<f32>", "d.npy", npy("'|u1'", false, "(1, 1, 3)", &[255, 0, 51])),
        "[[[1,0,0.2,1]]]"
    );
    let complex = npy("'>c8'", false, "(1,)", &[1f32, -2.0].map(f32::to_be_bytes).concat());
    assert_eq!(loaded("array<vec2f>", "d.npy", complex), "[[1,-2]]");
}

#[test]
fn records_are_matched_by_name() {
    let descr = "[('id', '>i2'), ('', '|V2'), ('tags', '|u1', (2,)), ('at', '<f4', (3,))]";
    let data =
        [&[0xff, 0xfc, 9, 9, 5, 6], &[1f32, 2.0, 3.0].map(f32::to_le_bytes).concat()[..]].concat();
    let file = npy(descr, false, "(1,)", &data);
    assert_eq!(loaded("array<Point>", "d.npy", &file), r#"[{"at":[1,2,3],"id":-4,"tags":[5,6]}]"#);
    load("array<f32>", "d.npy", file).fails(1, &["is no struct"]);
}

#[test]
fn a_wrong_type_or_shape_is_refused() {
    let deep = format!("{}'<f4'{}", "[('a', ".repeat(500), ")]".repeat(500));
    for (ty, file, status, message) in [
        ("array<u32>", six_floats("(6,)"), 1, "it holds floats (f32)"),
        ("array<vec3f>", six_floats("(3, 2)"), 1, "(3, 2), but `array<vec3<f32>>` takes (n, 3)"),
        ("array<vec3f>", six_floats("(6,)"), 1, "takes (n, 3)"),
        ("array<f32, 4>", six_floats("(6,)"), 1, "takes (4,)"),
        ("texture_2d<f32>", six_floats("(6,)"), 1, "(height, width)"),
        (
            "texture_storage_2d<rgba32float, write>",
            six_floats("(2, 3)"),
            1,
            "those of rgba32float have 4",
        ),
        ("array<u32>", npy("'<i8'", false, "(1,)", &[255; 8]), 1, "-1 does not fit"),
        ("array<f32>", six_floats("(7,)"), 2, "cut short"),
        ("array<f32>", six_floats("(4000000000, 1000)"), 2, "cut short"),
        ("array<f32>", six_floats("(5,)"), 2, "more follows"),
        ("array<f32>", npy("'<U1'", false, "(1,)", &[0; 4]), 2, "'<U1'"),
        ("array<f32>", npy("'|O'", false, "(1,)", &[0; 8]), 2, "not a number"),
        ("array<f32>", npy(&deep, false, "(1,)", &[0; 4]), 2, "past the limit"),
        ("array<f32>", vec![0; 16], 2, "does not start as a .npy"),
    ] {
        load(ty, "d.npy", file).fails(status, &[message]);
    }
    let doubles = npy("'<f8'", false, "(2,)", &[0.1f64, 0.5].map(f64::to_le_bytes).concat());
    load("array<f32>", "d.npy", doubles).fails(0, &["changed 1 of its values"]);
}

#[test]
fn what_is_written_has_its_type_and_shape_and_no_padding() {
    let shader = holding("array<vec3f>", "buffer data = 1, 2, 3, 4, 5, 6");
    shader.command("run --engine cpu --output data=d.npy").succeeds();
    let file = shader.file("d.npy");
    let (header, data) = file.split_at(10 + usize::from(file[8]));
    let header = String::from_utf8_lossy(header).replace(' ', "");
    assert!(header.contains("'descr':'<f4'") && header.contains("'shape':(2,3"), "{header}");
    assert_eq!(crate::support::floats(data), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

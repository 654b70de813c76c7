//! CSV as spreadsheets save it, and JSON as people write it.

use super::{holding, load, loaded};
use crate::support::utf16;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let plain = "index,x,y\n0,1.5,-2\n1,0.25,4e3\n";
    let expected = "[[1.5,-2],[0.25,4000]]";
    for text in [
        plain,
        "\u{feff}index,x,y\r\n0,1.5,-2\r\n1,0.25,4.00E+03\r\n",
        "index,x,y\r0,1.5,-2\r1,0.25,4000",
        "index;x;y\n0;1,5;-2\n1;0,25;4000\n",
        "index\tx\ty\n0\t1,5\t−2\n1\t0,25\t4000\n",
        "\"index\",\"x\",\"y\"\n\"0\",\"1,5\",\"-2\"\n\"1\",\"0,25\",\"4000\"\n",
        "sep=;\nindex;x;y\n0;1.5;-2\n1;0.25;4000\n",
        "Run 3; of 2024,,\nExported,2024,\n,,\nindex,x,y\n0,1.5,-2\n\n1,0.25,4000\n,,\n,,\n",
        ",Index, Y, X,\n,1, 4000, 0.25,\n,0, -2, 1.5,\n",
        "1.5,-2\n0.25,4000\n",
        "# x y\n1.500000e+00  -2.000000e+00\n2.500000e-01   4.000000e+03\n",
        ",x,y\n7,1.5,-2\n9,0.25,4000\n",
        ",0,1\n0,1.5,-2\n1,0.25,4000\n",
        "label,x,y\nfirst,1.5,-2\nsecond,0.25,4000\n",
        "Points\n1.5,-2\n0.25,4000\n",
    ] {
        assert_eq!(loaded("array<vec2f>", "d.csv", text), expected, "{text}");
    }
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            loaded("array<vec2f>", "d.tsv", utf16(&plain.replace(',', "\t"), bytes_of)),
            expected
        );
    }
    for text in
        ["1.5\n2\n", "1.5,2", "value\n1,5\n2\n", "sep=;\n1,5\n2\n", "time,value\n9,1.5\n8,2"]
    {
        assert_eq!(loaded("array<f32>", "d.csv", text), "[1.5,2]", "{text}");
    }
    assert_eq!(loaded("array<i32>", "d.csv", "1.0,2\n3E+00,-4\n"), "[1,2,3,-4]");
}

#[test]
fn a_table_that_is_wrong_or_ambiguous_gets_its_cause_and_place() {
    for (ty, text, status, message) in [
        ("array<f32>", "1,5\n2,5\n", 1, "`sep=;`"),
        ("array<f32>", "1,5\n2\n", 2, "`sep=;`"),
        ("array<f32>", "index;value\n0;1.234\n1;5\n", 2, "line 2, the `.` in `1.234` could group"),
        ("array<f32>", "index,value\n0,\"1,234\"\n1,5.5\n", 2, "could group thousands"),
        ("array<f32>", "value\r\r1\rN/A\r3\r", 1, "line 4, column 1, `N/A` is not a number"),
        ("array<f32>", "index,value\n0,1\n2,3\n", 1, "span 3 rows"),
        ("array<f32>", "index,value\n0,1\n0,2\n2,3\n", 1, "lines 2 and 3"),
        ("array<f32>", "time,heat\n0.5,1\n", 1, "`time`, `heat`"),
        ("array<f32>", "n/a\n1\n", 1, "`n/a` is not a number"),
        ("array<f32>", "#DIV/0!\n1\n", 1, "`#DIV/0!` is not a number"),
        ("array<f32>", "1\n\n3\n4\n", 2, "line 2 is empty"),
        ("array<f32>", "index,value\n0,\n1,\n", 1, "no column of values"),
        ("array<f32>", "index,value\n0,\n1,2\n", 1, "line 2, column 2, the cell is empty"),
        ("array<f32>", "1e39", 1, "does not fit in the type f32"),
        ("array<f32>", "nothing here\n", 2, "no numbers"),
        ("array<vec3f>", "1,2x,3\n4,5,6\n", 1, "line 1, column 2, `2x`"),
        ("array<vec3f>", "1,,3\n4,5,6\n", 1, "the cell is empty"),
        ("array<vec3f>", "x,y\n1,2\n", 1, "no column `z`"),
        ("array<vec3f>", "1,2\n3,4\n5,6\n", 1, "(3, 2), but `array<vec3<f32>>` takes (n, 3)"),
        ("array<vec2f>", "1,2\n3,4,5\n", 2, "line 2 has 3 cells"),
        ("array<u32>", "1\n-1\n", 1, "-1 does not fit in the type u32"),
        ("array<u32>", "1.5\n", 1, "not a whole number"),
        ("array<u32, 4>", "1\n2\n", 1, "takes (4,)"),
        (
            "texture_storage_2d<rgba8unorm, write>",
            "y,x,r,g,b,a\n0,0,200,0,0,1",
            1,
            "200 is outside the range",
        ),
    ] {
        load(ty, "d.csv", text).fails(status, &["d.csv", message]);
    }
}

#[test]
fn a_table_keeps_every_mip_level() {
    let saver = holding("texture_2d<f32>", "texture data 4 2 mips 0 = mip + x");
    saver.command("run --engine cpu --output data=d.csv --output data=d.bin").succeeds();
    let loader = holding("texture_2d<f32>", "").with_file("d.csv", saver.file("d.csv"));
    loader.command("run --engine cpu --input data=d.csv --output data=d.bin").succeeds();
    assert_eq!(loader.file("d.bin"), saver.file("d.bin"));
}

#[test]
fn json_is_matched_by_name_and_shape() {
    let point = r#"[{"at":[1,2,3],"id":-4,"tags":[5,6]}]"#;
    let text = "\u{feff}[\r\n  {\"tags\": [5, 6], \"id\": -4.0, \"at\": [1, \"2\", 3e0]}\r\n]";
    assert_eq!(loaded("array<Point>", "d.json", text), point);
    assert_eq!(loaded("array<Point>", "d.json", "[[1, 2, 3, -4, 5, 6]]"), point);
    let report =
        holding("array<u32>", "buffer data = 4, 5").command("run --engine cpu --json").stdout;
    assert_eq!(loaded("array<u32>", "d.json", utf16(&report, u16::to_le_bytes)), "[4,5]");
    for (text, status, message) in [
        (point.replace("\"id\"", "\"Id\""), 1, "at [0], it lacks the field `id`"),
        (point.replace("-4", "-4,\"more\":1"), 1, "a field `more`"),
        (point.replace("[1,2,3]", "[1,2]"), 1, "at [0].at, it has the shape (2,)"),
        (point.replace('6', "null"), 1, "`null` is not a number"),
        ("[[1,2,3,4,5,6],[1]]".into(), 1, "not all of one length"),
        ("[]".into(), 1, "empty list"),
        ("[NaN]".into(), 2, "need quotes"),
        ("[1,".into(), 2, "not valid JSON"),
        ("[".repeat(100_000) + &"]".repeat(100_000), 1, "limit of 32 levels"),
    ] {
        load("array<Point>", "d.json", text).fails(status, &[message]);
    }
}

#[test]
fn json_keeps_every_digit_of_a_64_bit_integer() {
    let source = "RWStructuredBuffer<uint64_t> data; [numthreads(1, 1, 1)] void main() {}";
    let shader =
        crate::support::Shader::new("a.hlsl", source).with_file("d.json", "[18446744073709551615]");
    shader.command("run --engine cpu --input data=d.json --output data=d.bin").succeeds();
    assert_eq!(shader.file("d.bin"), [255; 8]);
}

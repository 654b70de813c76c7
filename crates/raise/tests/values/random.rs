//! Seeded random layouts and random arithmetic.

use crate::support::{Bytes, Random, agrees};
use shaderlens_model::Language;

/// Each scalar, and what its vectors begin with.
const INTEGERS: [(&str, &str); 8] = [
    ("int8_t", "i8"),
    ("uint8_t", "u8"),
    ("int16_t", "i16"),
    ("uint16_t", "u16"),
    ("int", "i"),
    ("uint", "u"),
    ("int64_t", "i64"),
    ("uint64_t", "u64"),
];
const FLOATS: [(&str, &str); 3] = [("float16_t", "f16"), ("float", ""), ("double", "d")];

fn rounds() -> u64 {
    std::env::var("ROUNDS").ok().and_then(|it| it.parse().ok()).unwrap_or(12)
}

fn flat((scalar, prefix): (&str, &str), width: usize) -> String {
    if width == 1 { scalar.into() } else { format!("{prefix}vec{width}") }
}

/// A type, and paths from a value of it to parts, each with whether the part can be added to.
fn member(random: &mut Random, structs: &mut String, depth: u32) -> (String, Vec<(String, bool)>) {
    let (ty, mut paths) = match random.below(if depth == 0 { 4 } else { 6 }) {
        0 => (flat(("bool", "b"), 1 + random.below(4)), Vec::new()),
        1 | 2 => {
            let (scalar, width) =
                (random.pick(&[&INTEGERS[..], &FLOATS].concat()), 1 + random.below(4));
            let paths = ["", ".y", ".yx", "[next() % 2]", ".yx[next() % 2]"];
            (
                flat(scalar, width),
                paths[..if width == 1 { 1 } else { 5 }]
                    .iter()
                    .map(|it| (it.to_string(), true))
                    .collect(),
            )
        }
        3 => {
            let ty = format!(
                "{}mat{}x{}",
                random.pick(&FLOATS).1,
                2 + random.below(3),
                2 + random.below(3)
            );
            (
                ty,
                ["", "[1]", "[next() % 2]", "[0].yx", "[next() % 2][next() % 2]"]
                    .map(|it| (it.into(), true))
                    .into(),
            )
        }
        _ => {
            let (members, paths) = members(random, structs, depth - 1);
            let name = format!("S{}", structs.len());
            *structs += &format!("struct {name} {{ {members} }};\n");
            (name, paths)
        }
    };
    paths.push((String::new(), false));
    if random.below(3) > 0 {
        return (ty, paths);
    }
    let index = random.pick(&["[1]", "[next() % 2]"]);
    let inner = paths.into_iter().map(|(path, adds)| (format!("{index}{path}"), adds));
    (format!("{ty}[{}]", 2 + random.below(5)), inner.chain([(String::new(), false)]).collect())
}

fn members(random: &mut Random, structs: &mut String, depth: u32) -> (String, Vec<(String, bool)>) {
    let (mut text, mut all) = (String::new(), Vec::new());
    for index in 0..2 + random.below(3) {
        let (ty, paths) = member(random, structs, depth);
        text += &format!("{ty} m{index}; ");
        all.extend(paths.into_iter().map(|(path, adds)| (format!(".m{index}{path}"), adds)));
    }
    (text, all)
}

#[test]
fn every_layout_keeps_its_bytes() {
    for seed in 0..rounds() {
        let (mut random, mut source) = (Random(seed), String::new());
        let (members, paths) = members(&mut random, &mut source, 2);
        for (binding, block) in ["uniform U", "readonly buffer R", "buffer W"].iter().enumerate() {
            let layout = random.pick(&["std140", "scalar", "std430"]);
            let major = random.pick(&["row_major", "column_major"]);
            let name = block[block.len() - 1..].to_lowercase();
            source += &format!(
                "layout({layout}, {major}, binding = {binding}) {block} {{ {members} }} {name};\n"
            );
        }
        source += "layout(local_size_x = 1) in;
            int count = 0; int next() { return ++count / 2; }
            void main() {\n";
        for _ in 0..12 {
            let (path, adds) = &paths[random.below(paths.len())];
            let from = random.pick(&["u", "r", "w"]);
            source += &match random.below(if *adds { 5 } else { 2 }) {
                0 => format!("w{path} = {from}{path};\n"),
                1 => format!("if (u{path} != {from}{path}) w{path} = w{path} = {from}{path};\n"),
                2 => format!("w{path} += {from}{path};\n"),
                3 => format!("w{path} = w{path}++ - {from}{path};\n"),
                _ => format!("w{path} -= (w{path} += {from}{path});\n"),
            };
        }
        agrees(Language::Glsl, Bytes::Finite, &(source + "}"));
    }
}

fn integer(random: &mut Random, scalar: (&str, &str), width: usize, depth: u32) -> String {
    let ty = flat(scalar, width);
    if depth == 0 {
        return match random.below(5) {
            0 => format!("{ty}({})", random.pick(&[1, -1, 127, 128, 255, 32767, -32768, 7])),
            _ => format!("{ty}(data.inputs[{}].{})", random.below(8), &"xyzw"[..width]),
        };
    }
    let other = random.pick(&INTEGERS);
    let [a, b] = [(); 2].map(|_| integer(random, scalar, width, depth - 1));
    let bits = ["8", "16", "64"]
        .into_iter()
        .find(|it| scalar.1.ends_with(it))
        .map_or(32, |it| it.parse().unwrap());
    match random.below(10) {
        0..3 => format!("({a} {} {b})", random.pick(&["+", "-", "*", "&", "|", "^"])),
        3 => format!("({a} {} ({b} & {ty}(63) | {ty}(1)))", random.pick(&["/", "%"])),
        4 => format!("({a} {} ({b} & {ty}({})))", random.pick(&["<<", ">>"]), bits - 1),
        5 => format!("({}{a})", random.pick(&["-", "~"])),
        6 => format!("{}({a}, {b})", random.pick(&["min", "max"])),
        7 => format!(
            "{ty}({}({a}))",
            random.pick(&["bitCount", "findLSB", "findMSB", "bitfieldReverse"])
        ),
        8 if random.below(2) == 0 => {
            format!("bitfieldExtract({a}, {}, data.count & 3)", random.below(5))
        }
        8 => format!(
            "bitfieldInsert({a}, {b}, {}, {})",
            random.below(4),
            random.pick(&["3", "data.count & 3"])
        ),
        _ => format!("{ty}({})", integer(random, other, width, depth - 1)),
    }
}

#[test]
fn integers_of_every_width_wrap_alike() {
    for seed in 0..rounds() {
        let (mut random, mut body) = (Random(seed), String::new());
        for (index, scalar) in INTEGERS.into_iter().enumerate() {
            let width = 1 + random.below(4);
            let value = integer(&mut random, scalar, width, 3);
            body += &format!(
                "data.outputs[{index}].{} = {}({value});\n",
                &"xyzw"[..width],
                flat(INTEGERS[6], width)
            );
        }
        let block = "buffer Data { i64vec4 inputs[8]; i64vec4 outputs[8]; int count; } data;";
        agrees(
            Language::Glsl,
            Bytes::Any,
            &format!("layout(local_size_x = 1) in; {block} void main() {{\n{body}}}"),
        );
    }
}

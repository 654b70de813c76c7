use crate::file;
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shaderlens_link::*;
use shaderlens_model::options::{Target, Version};
use shaderlens_model::{FileFormat, Language, Scalar, Stage, results};

// These links are out in the world: they are never regenerated.
const SMALLEST: &str = "v1.eNqrVirOLy1KTlWyUkrLU8hNzMzT0FSorlWqBQBvFQhO";
const EVERY_FIELD: &str = "v1.eNpdkEFqxDAMRa8yaNVCKExpu8iuUCizKXQ9DcETK67BsYMsZ0hDztJb9AJzsUoZ6KIbw3-Svr68AHsOCDW80uXn8o1QQU6FOkVT8nY3GB9vbnfL-hGlRmgs1AsEE10xTrtcyEGn-Cp7Mm7AyILkpVmQWoi02PuIGerjEd5EP0DTrBWcyTOq57_2_GksUjski0Fmnqr7RuDoaWonpOxTFLqvHpWaHnlWj1Mq0bYhpVH2MBVcZcPk8axFNuSQNQAMW2bCPmDHaiUuXQrBjBmtNmTsUrSK2ZwkVDBzKgziRiVe0zq5RirdWBT3Pmy3LeL694N-cLImmkGFTXw3RgXZf-EWfi_-p5l1EJ7fDy_tGdZm_QUAuoa7";
const VERSION_2: &str = "v2.eNo9ULtuwzAM_Bd2jOHGQdDBa-dOHYMMtERbAmTL0COOYfjfSypxN_GOd7zTBtHnoAhaeEL1HiK0G-BnVxsXnWVqhb2CQKiFcDgNGQeRCC8Ub2kKLLttMOEo1IB2EsOEIUHbVPBAl5k4181-r6C3jl77gf4TYK3ig0Vvi2PsfRiRTeA1dmsSKfz8LpyLvbCLNDF_g9n45IEhhUGXFhoTflzkFY1fJmhTyMRhLC0FVMHOibgXJOwcsb0ynu2EHIIthRerk4H2uu-7BCcn67OPdfkxhQ4DA33zxeNo59LW4UqMXkRyHDP0PO4z7XMSsMt9L5vQsTrk8iv8a7q5nhngLFL8-3QCvv4HWJCJYQ";
const UNKNOWN_FIELDS: &str =
    "v1.eNqrVirOLy1KTlWyUqpQ0lHKSSxJLVKyijaM1VEqy0wtV7KqVqrKz89VsjKqrQUAP2gOQQ";

fn document(fragment: &str) -> Document {
    match decode(fragment) {
        Ok(Link::Document(document)) => *document,
        other => panic!("{other:?}"),
    }
}

#[test]
fn fixed_links_keep_their_meaning() {
    assert_eq!(document(SMALLEST), Document::new("fn main() {}", Language::Wgsl));
    assert_eq!(document(UNKNOWN_FIELDS), Document::new("x", Language::Wgsl));

    let mut expected = Document::new("void main() {}\n", Language::Glsl);
    expected.title = "Größe".into();
    expected.read.stage = Some(Stage::Fragment);
    expected.read.entry = Some("main".into());
    expected.read.defines = vec![("N".into(), "4".into())];
    expected.write.entry = Some("main".into());
    expected.write.shader_model = Some(Version(6, 2));
    expected.write.spirv_version = Some(Version(1, 5));
    expected.write.safety.bound_loops = true;
    expected.view = View {
        targets: [Target::Msl, Target::Reflection],
        collapsed: vec![Pane::Second],
        tab: "layout".into(),
        ..View::default()
    };
    expected.run.insert("engine".into(), "cpu".into());
    expected.files.push(LoadedFile {
        resource: "img".into(),
        format: FileFormat::Pixels([1, 1]),
        ..file("dot.png", vec![1, 2, 3, 255])
    });
    assert_eq!(document(EVERY_FIELD), expected);
    assert_eq!(document(&encode(&expected).unwrap()), expected);
}

#[test]
fn a_fixed_link_of_version_2_keeps_its_meaning() {
    let mut expected = Document::new("x", Language::Hlsl);
    expected.sources.insert("a/b.hlsli".into(), "y".into());
    expected.sliders.push(results::SliderPosition { name: "gain".into(), start: 1.0, value: 0.1 });
    expected.load(LoadedFile { format: FileFormat::Csv, ..file("a.csv", b"1,2".into()) });
    expected.absent.push("photo".into());
    let view =
        ChosenView { scripted: results::View::Table, chosen: results::View::Grid { width: 4 } };
    let card = Card {
        shown: Some(true),
        view: Some(view),
        field: "pos.x".into(),
        scalar: Some(Scalar::F16),
        mip: 1,
        layer: 2,
    };
    expected.cards.insert("data#2".into(), card);
    expected.view.hex = true;
    expected.view.layout =
        LayoutChoice { buffer: "b".into(), rules: "std140".into(), host: "C++".into() };
    assert_eq!(document(VERSION_2), expected);
    assert_eq!(document(&encode(&expected).unwrap()), expected);
}

#[test]
fn short_links_name_examples_and_lessons() {
    assert_eq!(decode("#example=n-body"), Ok(Link::Example("n-body".into())));
    assert_eq!(decode("lesson=barriers"), Ok(Link::Lesson("barriers".into())));
    assert_eq!(decode("example=../index"), Err(Error::Damaged));
}

#[test]
fn punctuation_after_a_link_is_ignored() {
    assert_eq!(decode(&format!("#{SMALLEST}).")), decode(SMALLEST));
}

#[test]
fn a_link_cut_anywhere_says_so() {
    for end in 2..EVERY_FIELD.len() {
        assert_eq!(decode(&EVERY_FIELD[..end]), Err(Error::CutOff), "cut at {end}");
    }
}

#[test]
fn a_changed_character_never_gives_another_shader() {
    for at in 3..EVERY_FIELD.len() {
        let mut changed = EVERY_FIELD.to_owned();
        changed.replace_range(at..=at, if &EVERY_FIELD[at..=at] == "A" { "g" } else { "A" });
        if let Ok(link) = decode(&changed) {
            assert_eq!(Ok(link), decode(EVERY_FIELD), "changed at {at}");
        }
    }
    assert_eq!(decode("v1.abc%20def"), Err(Error::Damaged));
}

#[test]
fn other_fragments_are_told_apart() {
    assert_eq!(decode("v3.abcd"), Err(Error::NewerVersion));
    assert_eq!(decode("section-2"), Err(Error::NotALink));
    assert_eq!(decode(""), Err(Error::NotALink));
}

#[test]
fn inflation_is_limited() {
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; INFLATED_BYTES + 1], 1);
    let fragment = format!("v1.{}", URL_SAFE_NO_PAD.encode(deflated));
    assert_eq!(decode(&fragment), Err(Error::InflatesTooFar));
    assert_eq!(
        encode(&Document::new(" ".repeat(INFLATED_BYTES), Language::Wgsl)),
        Err(Error::TooLong)
    );
}

#[test]
fn big_files_stay_behind_and_leave_a_record() {
    let files = vec![file("big.bin", vec![0; FILE_BYTES + 1]), file("small.bin", vec![7; 16])];
    let encoded = encode(&Document { files, ..Document::default() }).unwrap();
    assert_eq!(document(&encoded).absent, ["big.bin"]);
    assert_eq!(document(&encoded).files, [file("small.bin", vec![7; 16])]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives(characters in prop::collection::vec(any::<char>(), 0..200)) {
        let original = Document::new(String::from_iter(characters), Language::Slang);
        prop_assert_eq!(document(&encode(&original).unwrap()), original);
    }

    #[test]
    fn random_bytes_are_refused(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        let fragment = format!("v1.{}", URL_SAFE_NO_PAD.encode(bytes));
        prop_assert!(decode(&fragment).is_err());
    }
}

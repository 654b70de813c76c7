//! The page's form, which reads and writes the `//!` lines.

use crate::script::{SHADER, reflection, source};
use shaderlens_script::{FieldKey, edit, form};

/// The script after the edit, with semicolons between its lines, or why the edit is refused.
fn attempt(script: &str, key: FieldKey, text: &str) -> Result<String, String> {
    let (mut source, reflection) = (source(script), reflection());
    let change = edit(&source, &reflection, &key, text)?.unwrap();
    source.replace_range(change.span.range(), &change.text);
    let fields = form(&source, &reflection).fields;
    assert_eq!(fields.iter().find(|field| field.key == key).unwrap().value, text);
    let script = source.replace(SHADER, "");
    Ok(script.lines().map(|line| line.trim_start_matches("//! ")).collect::<Vec<_>>().join("; "))
}

fn edited(script: &str, key: FieldKey, text: &str) -> String {
    attempt(script, key, text).unwrap()
}

#[test]
fn the_form_edits_only_its_own_part_of_a_line() {
    let (size, fill) = (FieldKey::Size("src".into()), FieldKey::Fill("src".into()));
    assert_eq!(
        edited("buffer src 4 = i // ramp", size.clone(), "2 * 8"),
        "buffer src 2 * 8 = i // ramp"
    );
    assert_eq!(edited("buffer src 4 = i", size.clone(), ""), "buffer src = i");
    assert_eq!(edited("buffer src 4 = i", fill.clone(), ""), "buffer src 4");
    assert_eq!(edited("buffer src 4", fill, "rand(1)"), "buffer src 4 = rand(1)");
    assert_eq!(edited("run scale", size, "8"), "buffer src 8; run scale");
    assert_eq!(
        edited("run scale dst=counts", FieldKey::Groups(0), "2 3"),
        "run scale 2 3 dst=counts"
    );
    assert_eq!(edited("buffer src 4", FieldKey::Groups(0), "2"), "buffer src 4; run scale 2");
    assert_eq!(
        edited("run scale", FieldKey::Value("params.tint".into()), "1, 0, 0"),
        "set params.tint = 1, 0, 0; run scale"
    );
    assert_eq!(
        edited("set OFFSET = 1; run scale", FieldKey::Value("OFFSET".into()), ""),
        "run scale"
    );
}

#[test]
fn a_value_that_would_make_a_bad_line_is_refused() {
    let (size, count) = (FieldKey::Size("src".into()), FieldKey::Value("params.count".into()));
    for (key, text, message) in [
        (&size, "1,000", "write 1000"),
        (&size, "1,500", "expected the end of the line"),
        (&size, "2.5", "not a whole number"),
        (&size, "lots", "`lots` has no value"),
        (&size, "1e12", "past the limit"),
        (&size, "// 4", "not a value"),
        (&FieldKey::Fill("src".into()), "rand(", "expected a value"),
        (&FieldKey::Groups(0), "1,000", "write 1000"),
        (&FieldKey::Value("params.scale".into()), "0,5", "room for only 1"),
        (&count, "-1", "unsigned"),
        (&count, "3 €", "`€`"),
    ] {
        for script in ["let k = 1", "buffer src 4 = i; set params.count = 1; run scale 2"] {
            let refusal = attempt(script, key.clone(), text).unwrap_err();
            assert!(refusal.contains(message), "{text}: {refusal}");
        }
    }
}

#[test]
fn a_line_that_does_not_parse_is_found_and_mended() {
    let (size, fill) = (FieldKey::Size("src".into()), FieldKey::Fill("src".into()));
    let shown = form(&source("buffer src 1,000 = i"), &reflection()).fields;
    assert_eq!(shown.iter().find(|field| field.key == size).unwrap().value, "1,000");
    let scale = FieldKey::Value("params.scale".into());
    for (script, key, text, expected) in [
        ("buffer src 1,000 = i // ramp", &size, "200", "buffer src 200 = i // ramp"),
        ("buffer src 1,000", &size, "", "buffer src"),
        ("buffer src 1,000 = rand(", &fill, "2", "buffer src 1,000 = 2"),
        ("buffer src 4 =", &fill, "2", "buffer src 4 = 2"),
        ("buffer src 1,000; let k = 1; buffer src 200", &size, "8", "let k = 1; buffer src 8"),
        ("set params.scale = 2 *; run scale", &scale, "3", "set params.scale = 3; run scale"),
        ("set scale 2", &scale, "3", "set scale = 3"),
        ("run scale 2x3 dst=counts", &FieldKey::Groups(0), "2 3", "run scale 2 3 dst=counts"),
    ] {
        assert_eq!(edited(script, key.clone(), text), expected);
    }
}

#[test]
fn placeholders_follow_a_loaded_picture() {
    use shaderlens_model::{FileFormat, results::Summary};
    use shaderlens_script::{Input, PlanOptions, plan};
    let (source, reflection) = (source("let k = 1"), reflection());
    let contents = shaderlens_data::read(FileFormat::Pixels([5, 3]), "image", vec![0; 60].into());
    let input = Input { name: "image".into(), file_name: "a".into(), contents: contents.unwrap() };
    let options = PlanOptions { inputs: vec![input], ..PlanOptions::default() };
    let plan = plan(&source, &reflection, &options).plan.unwrap();
    let (memories, loaded, picture) = (plan.memories, plan.loaded, plan.picture);
    let mut shown = form(&source, &reflection);
    shown.follow_run(&Summary { memories, loaded, picture, ..Summary::default() }, &reflection);
    let placeholder = |key| &shown.fields.iter().find(|it| it.key == key).unwrap().placeholder;
    assert_eq!(placeholder(FieldKey::Size("image".into())), "5 3");
    assert_eq!(placeholder(FieldKey::Groups(0)), "auto");
}

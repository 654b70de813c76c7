use crate::file;
use shaderlens_link::backup::Header;
use shaderlens_link::{Document, Draft, Record, Revision, Saving};
use shaderlens_model::{FileFormat, Language};

fn revision(name: &str) -> Revision {
    Revision { writer: name[..1].into(), number: name[1..].parse().unwrap() }
}

/// `a2` is the second change by tab `a`.
fn draft(name: &str, base: Option<&str>, source: &str) -> Draft {
    let document = Document::new(source, Language::Wgsl);
    Draft { id: "d".into(), saved: 1, revision: revision(name), base: base.map(revision), document }
}

fn saving(new: Draft, stored: Draft) -> Saving {
    new.record().over(Some(&stored.record()))
}

#[test]
fn a_tab_writes_over_what_it_has_seen() {
    assert_eq!(draft("a1", None, "x").record().over(None), Saving::Write);
    assert_eq!(saving(draft("b1", Some("a1"), "y"), draft("a1", None, "x")), Saving::Write);
    assert_eq!(saving(draft("a3", Some("a1"), "z"), draft("a2", None, "y")), Saving::Write);
    assert_eq!(saving(draft("a2", Some("a1"), "y"), draft("a3", None, "z")), Saving::Skip);
}

#[test]
fn a_tab_that_only_looked_undoes_nothing() {
    let idle = || draft("a1", Some("a1"), "x");
    assert_eq!(saving(idle(), draft("a1", None, "x")), Saving::Write);
    assert_eq!(saving(idle(), draft("b1", None, "y")), Saving::Skip);
    assert_eq!(idle().record().over(None), Saving::Skip);
}

#[test]
fn a_change_to_any_part_is_a_conflict() {
    let changes: [fn(&mut Document); 7] = [
        |it| it.source = "y".into(),
        |it| it.title = "y".into(),
        |it| it.read.defines.push(("N".into(), "1".into())),
        |it| it.write.safety.bound_loops = true,
        |it| _ = it.run.insert("engine".into(), "cpu".into()),
        |it| it.load(file("a.bin", vec![2])),
        |it| it.cards.entry("a".into()).or_default().mip = 1,
    ];
    let with_file = |name| {
        let mut draft = draft(name, Some("a1"), "x");
        draft.document.load(file("a.bin", vec![1]));
        draft
    };
    assert_eq!(saving(with_file("c1"), with_file("b1")), Saving::Write);
    for change in changes {
        let mut theirs = with_file("b1");
        change(&mut theirs.document);
        assert_eq!(saving(with_file("c1"), theirs), Saving::Conflict);
    }
}

#[test]
fn files_are_stored_apart_and_a_lost_one_is_noted() {
    let mut whole = draft("a1", None, "x");
    whole.document.load(file("big", vec![7; 1 << 20]));
    whole.document.load(file("small", vec![1]));
    let json = whole.record().to_json();
    assert!(json.len() < 1000, "{}", json.len());
    let record = Record::from_json(&json).unwrap();
    assert_eq!(record.clone().restore(vec![Some(vec![7; 1 << 20]), Some(vec![1])]), whole);
    let (record, is_whole) = whole.record_with_small_files();
    assert!(!is_whole);
    let partial = record.restore(Vec::new()).document;
    assert_eq!((partial.absent, partial.files), (vec!["big".into()], vec![file("small", vec![1])]));
}

#[test]
fn a_file_of_version_1_keeps_its_reading_whatever_its_name() {
    let stored = r#"5 {"files":[{"name":"a.npy","bytes":"AQ"},{"name":"a.png","size":[2,1]}]}"#;
    let draft = Draft::from_version_1("d", stored).unwrap();
    let formats: Vec<_> = draft.document.files.iter().map(|file| file.format).collect();
    assert_eq!((draft.saved, formats), (5, vec![FileFormat::Raw, FileFormat::Pixels([2, 1])]));
}

#[test]
fn a_backup_holds_each_draft_whole_on_one_line() {
    let mut original = draft("a1", None, "one\ntwo");
    original.document.load(file("a.bin", vec![1, 2, 3]));
    assert_eq!(original.to_line().lines().count(), 1);
    assert_eq!(Draft::from_line(&original.to_line()), Some(original));

    let header = Header::new(1, vec!["races".into()]);
    assert_eq!(
        Header::from_line(r#"{"shaderlens_drafts":2,"drafts":1,"solved":["races"]}"#),
        Ok(header)
    );
    assert!(Header::from_line("{}").unwrap_err().contains("not a file of"));
    assert!(Header::from_line(r#"{"shaderlens_drafts":3}"#).unwrap_err().contains("newer"));
}

use shaderlens_explain::diff::{Change, diff_memories, diff_text};
use shaderlens_model::Scalar;
use shaderlens_model::results::{Layout, Memory};

fn changes(old: &str, new: &str) -> Vec<String> {
    let lines =
        diff_text(old, new).hunks.into_iter().flatten().filter(|line| line.change != Change::Same);
    lines
        .map(|line| {
            format!("{}{}", if line.change == Change::Added { '+' } else { '-' }, line.text)
        })
        .collect()
}

#[test]
fn renumbered_ids_are_not_changes() {
    let old = "; Bound: 11\n %8 = OpLoad %a\n %9 = OpLoad %b\n%10 = OpFSub %8 %9";
    let new =
        "; Bound: 12\n %8 = OpConstant 2\n %9 = OpLoad %a\n%10 = OpLoad %b\n%11 = OpFSub %9 %10";
    assert_eq!(changes(old, new), ["+ %8 = OpConstant 2"]);
    assert_eq!(diff_text(old, new).renumbered, 4);
}

#[test]
fn swapped_operands_are_a_change() {
    let old = "%8 = OpLoad %a\n%9 = OpLoad %b\n%10 = OpFSub %8 %9\nOpStore %c %10";
    assert_eq!(
        changes(old, &old.replace("%8 %9", "%9 %8")),
        ["-%10 = OpFSub %8 %9", "+%10 = OpFSub %9 %8"]
    );
}

#[test]
fn temporaries_are_paired_within_each_function_and_other_numbers_count() {
    let old = "f() {\n _e1 = a;\n}\ng() {\n _e1 = b_e1;\n}";
    assert_eq!(changes(old, &old.replacen("_e1", "_e4", 1)), [""; 0]);
    assert_eq!(changes(old, &old.replace("b_e1", "b_e2")).len(), 2);
}

#[test]
fn long_texts_are_compared_in_pieces() {
    let old: String = (0..20_000).map(|n| format!("line {n}\n")).collect();
    let new = old.replace("line 7\n", "").replace("line 19990\n", "other\n");
    assert_eq!(changes(&old, &new), ["-line 7", "-line 19990", "+other"]);
    assert_eq!(diff_text(&old, &new).hunks.iter().map(Vec::len).collect::<Vec<_>>(), [7, 8]);
}

#[test]
fn values_are_compared_by_type() {
    let bytes = |values: [f32; 3]| values.map(f32::to_le_bytes).concat();
    let memory = |element, length| Memory {
        name: "t".into(),
        type_name: String::new(),
        layout: Layout::Tensor { element, shape: vec![length] },
        size: 4 * length as usize,
        writable: true,
        span: None,
    };
    let (old, new) = (bytes([1.0, f32::NAN, 2.0]), bytes([1.0, -f32::NAN, 2.5]));
    let diff =
        diff_memories((&memory(Scalar::F32, 3), &old), (&memory(Scalar::F32, 5), &new), 8).unwrap();
    assert_eq!(
        (diff.compared, diff.changed, &*diff.examples[0].path, &*diff.examples[0].new),
        (3, 1, "[2]", "2.5")
    );
    assert_eq!(
        diff_memories((&memory(Scalar::U32, 3), &old), (&memory(Scalar::F32, 3), &new), 8),
        None
    );
}

#[test]
fn a_long_diff_is_cut_short_across_its_hunks() {
    let text = |changed: &str| format!("{changed}\n{}{changed}\n", "same\n".repeat(20));
    let mut diff = diff_text(&text("old"), &text("new"));
    assert_eq!(diff.shorten(7), 3);
    assert_eq!(diff.hunks.iter().map(Vec::len).collect::<Vec<_>>(), [5, 2]);
    assert_eq!((diff.added, diff.removed), (2, 2));
}

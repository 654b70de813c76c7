use crate::file;
use shaderlens_link::{Document, Replacement, Rewrite};
use shaderlens_model::Language::{self, Hlsl, Slang, Wgsl};

const HLSL: &str =
    "RWStructuredBuffer<uint> data;\n[numthreads(4, 1, 1)]\nvoid main() { data[0] = 1; }";
const OTHER_HLSL: &str = "RWTexture2D<float> image;\n[numthreads(8, 8, 1)]\nvoid fill() {}";

fn pasting<'a>(old: &'a str, new: &'a str) -> Rewrite<'a> {
    Rewrite { old, new, is_pasted: true, language_is_chosen: false, title_is_own: true }
}

fn set_up(language: Language) -> Document {
    let mut document = Document { title: "Mine".into(), ..Document::new(HLSL, language) };
    document.read.defines.push(("N".into(), "4".into()));
    document.load(file("data", vec![1]));
    document.cards.entry("data".into()).or_default().shown = Some(false);
    document.run.insert("engine".into(), "cpu".into());
    document
}

#[test]
fn a_new_version_keeps_the_setup() {
    for new in [
        &HLSL.replace("= 1", "= 2"),
        "",
        "void main() { data[0] = 1; }",
        &format!("{HLSL}\n{OTHER_HLSL}"),
    ] {
        let document = Document { source: new.into(), ..set_up(Hlsl) };
        let expected = Replacement { document, is_another_shader: false };
        assert_eq!(set_up(Hlsl).rewritten(pasting(HLSL, new)), expected);
    }
}

#[test]
fn another_shader_keeps_only_what_holds_for_any() {
    let Replacement { document, is_another_shader } =
        set_up(Hlsl).rewritten(pasting(HLSL, OTHER_HLSL));
    let expected =
        Document { title: "Mine".into(), run: set_up(Hlsl).run, ..Document::new(OTHER_HLSL, Hlsl) };
    assert_eq!((document, is_another_shader), (expected, true));

    let named = format!("tests/fill.hlsl\n{OTHER_HLSL}");
    let over_example = Rewrite { title_is_own: false, ..pasting(HLSL, &named) };
    assert_eq!(set_up(Hlsl).rewritten(over_example).document.title, "fill.hlsl");
}

#[test]
fn slang_stays_only_where_someone_chose_it() {
    let after = |rewrite| set_up(Slang).rewritten(rewrite).document.read.language;
    let slang = format!("interface IShape {{ float area(); }}\n{HLSL}");
    assert_eq!(after(pasting(&slang, HLSL)), Hlsl);
    assert_eq!(after(pasting(HLSL, OTHER_HLSL)), Hlsl);
    assert_eq!(after(pasting(HLSL, HLSL)), Slang);
    assert_eq!(after(Rewrite { language_is_chosen: true, ..pasting(HLSL, OTHER_HLSL) }), Slang);
    assert_eq!(
        after(Rewrite { language_is_chosen: true, ..pasting(HLSL, "@compute fn f() {}") }),
        Wgsl
    );
}

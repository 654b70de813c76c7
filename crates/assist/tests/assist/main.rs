mod built_ins;
mod completion;
mod half_typed;
mod names;
mod signatures;

use shaderlens_assist::{Analysis, Descriptions};
use shaderlens_model::Language::{self, *};
use shaderlens_model::options::ReadOptions;
use shaderlens_model::symbols::Indexer;

const WGSL: &str = "struct Body { @align(16) position: vec3f, mass: f32 }
    alias Bodies = array<Body>;
    @group(0) @binding(0) var<storage> bodies: Bodies;
    @group(0) @binding(1) var image: texture_2d<u32>;
    const N = 4;
    fn weight(body: Body, m: mat3x2f) -> f32 {";

fn descriptions(language: Language) -> Descriptions {
    Descriptions::parse(include_str!("../../../../public/reference/builtins.txt"), language)
}

fn indexer(language: Language) -> Indexer {
    if language == Wgsl { shaderlens_wgsl::index } else { shaderlens_front::index }
}

fn analyse(language: Language, source: &str) -> Analysis {
    let options = ReadOptions { language, ..ReadOptions::default() };
    Analysis::new(source, &options, indexer(language), descriptions(language)).unwrap()
}

/// `$` marks the place that is asked about.
fn at(language: Language, source: &str) -> (Analysis, usize) {
    (analyse(language, &source.replace('$', "")), source.find('$').unwrap())
}

fn labels(language: Language, source: &str) -> Vec<String> {
    let (mut analysis, offset) = at(language, source);
    analysis.complete(offset).into_iter().flat_map(|it| it.items).map(|it| it.label).collect()
}

fn hover(language: Language, source: &str) -> String {
    let (mut analysis, offset) = at(language, source);
    analysis.hover(offset).map(|hover| hover.code).unwrap_or_default()
}

/// The definition must be the word after `/*here*/`.
fn assert_defined_here(language: Language, source: &str) {
    let (mut analysis, offset) = at(language, source);
    let expected = source.replace('$', "").find("/*here*/").unwrap() + 8;
    assert_eq!(analysis.definition(offset).map(|it| it.start as usize), Some(expected), "{source}");
}

//! Resources and stage variables, as each API has them.

mod bindings;
mod resources;
mod stages;

use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Language, Stage};
use shaderlens_tree::Program;

fn read(language: Language, source: &str) -> Program {
    let stage = source.contains("gl_VertexIndex").then_some(Stage::Vertex);
    let options = ReadOptions { language, stage, ..ReadOptions::default() };
    let reading = shaderlens_front::read(source, &options, None);
    let mut program = reading.program.unwrap_or_else(|| panic!("{:?}", reading.diagnostics));
    shaderlens_interface::link_stages(&mut program);
    shaderlens_raise::select(&program, None).unwrap()
}

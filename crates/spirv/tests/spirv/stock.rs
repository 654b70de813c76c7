use crate::{assert_has, assert_reads_like_spirv_dis, kernels, validate};
use shaderlens_model::options::{Safety, WriteOptions};
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_model::{Diagnostic, Reflection, SourceMap};

fn stock(source: &str, debug_info: bool) -> Result<Output, Diagnostic> {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let options =
        WriteOptions { safety: Safety::WGPU, line_map: true, debug_info, ..Default::default() };
    shaderlens_spirv::stock::write(
        &module,
        &Reflection::default(),
        &SourceMap::new(source),
        &options,
    )
}

#[test]
fn what_naga_writes_reads_as_spirv_dis_shows_it() {
    for source in kernels().filter(|source| !source.contains("override")).take(4) {
        assert_reads_like_spirv_dis(
            &stock(&source.replace("enable subgroups;", ""), false).unwrap(),
        );
    }
}

#[test]
fn lines_become_the_line_map_and_stay_only_when_asked_for() {
    let source = "var<private> x: u32;\n@compute @workgroup_size(1) fn main() {\n x = x / x;\n}";
    let (plain, debug) = (stock(source, false).unwrap(), stock(source, true).unwrap());
    assert_has(&plain, &["%naga_div", "!OpLine", "!OpString", "!OpSource"]);
    assert_has(&debug, &["OpLine", "OpSource WGSL"]);
    let store = plain.text.lines().position(|line| line.contains("OpStore %x")).unwrap();
    assert_eq!(plain.lines[store], LineOrigin::Source(3));
    [plain, debug].iter().for_each(validate);
}

#[test]
fn what_nagas_writer_lacks_is_an_error() {
    let source = "@group(0) @binding(0) var video: texture_external;
        @compute @workgroup_size(1) fn main() { _ = textureDimensions(video); }";
    assert!(stock(source, false).unwrap_err().message.starts_with("naga cannot write this"));
}

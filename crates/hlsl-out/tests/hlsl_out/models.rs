//! The shader model.

use crate::*;
use shaderlens_model::options::Version;

fn at(major: u8, minor: u8) -> WriteOptions {
    WriteOptions { shader_model: Some(Version(major, minor)), ..WriteOptions::default() }
}

#[test]
fn one_that_is_too_low_is_an_error_at_what_needs_more() {
    for (directive, statement, model) in [
        ("enable f16;", "o[0] = i32(f16(o[1]));", "6.2"),
        ("enable subgroups;", "o[0] = subgroupAdd(o[1]);", "6.0"),
        ("enable subgroups;", "o[0] = subgroupInclusiveAdd(o[1]);", "6.0"),
    ] {
        let source = kernel(directive, statement);
        let error = try_write("a.wgsl", &source, &at(5, 1)).unwrap_err();
        assert!(error.message.contains(&format!("needs shader model {model}")), "{error:?}");
        assert!(statement.contains(&source[error.span.unwrap().range()]), "{error:?}");
    }
}

#[test]
fn the_command_has_the_lowest_that_will_do() {
    let output = write("a.wgsl", &kernel("enable f16;", "o[0] = i32(f16(o[1]));"));
    assert_eq!(output.commands, ["dxc -T cs_6_2 -E main -HV 2021 -enable-16bit-types shader.hlsl"]);
    let output = write_file("tests/shaders/interface/attributes.hlsl");
    assert!(output.commands[0].contains("cs_6_6"));
}

#[test]
fn an_intrinsic_of_a_later_model_is_spelled_out() {
    let source = "RWBuffer<uint> o; [numthreads(1, 1, 1)] void main() { o[0] = pack_u8(o[1]); }";
    let output = write("a.hlsl", source);
    assert!(output.commands[0].contains("cs_6_6") && output.text.contains("pack_u8("));
    assert!(!try_write("a.hlsl", source, &at(6, 0)).unwrap().text.contains("pack_u8("));
}

#[test]
fn fxc_gets_no_templates_and_no_select() {
    let declarations = "struct L { n: f32, all: array<vec2f> }
        @group(0) @binding(1) var<storage> texture: L;";
    let body = "let v = vec2(texture.n); o[0] = bitcast<i32>(select(v, -v, v < vec2(1)).y);";
    let output = try_write("a.wgsl", &kernel(declarations, body), &at(5, 1)).unwrap();
    assert_eq!(output.commands, ["fxc /T cs_5_1 /E main shader.hlsl"]);
    assert_has(&output, &["asfloat(texture_.Load(0))", "? -v : v"]);
}

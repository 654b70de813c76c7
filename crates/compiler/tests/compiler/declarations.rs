//! A source with no entry point still has layouts.

use shaderlens_model::options::ReadOptions;
use shaderlens_model::types::Shape;
use shaderlens_model::{Language, Reflection};

fn declared(source: &str, language: Language) -> Option<Reflection> {
    let reading =
        shaderlens_compiler::read(source, &ReadOptions { language, ..Default::default() }, None);
    reading.lowered.map(|lowered| lowered.reflection).or(reading.declarations)
}

#[test]
fn a_lone_struct_lies_as_in_a_storage_buffer() {
    for (language, source, offset) in [
        (Language::Hlsl, "struct Ray { float3 origin; float3 way; };", 12),
        (Language::Slang, "struct Ray { float3 origin; float3 way; };", 16),
        (Language::Glsl, "#version 450\nstruct Ray { vec3 origin; vec3 way; };", 16),
        (Language::Wgsl, "struct Ray { origin: vec3f, way: vec3f }", 16),
    ] {
        let structs = declared(source, language).unwrap().structs;
        let [Shape::Struct(members)] = &structs.iter().map(|it| &it.shape).collect::<Vec<_>>()[..]
        else {
            panic!("{language:?}: {structs:?}");
        };
        assert_eq!((&*structs[0].name, members[1].offset), ("Ray", offset), "{language:?}");
    }
}

#[test]
fn a_lone_cbuffer_is_a_resource_and_an_error_leaves_nothing() {
    let found =
        declared("struct L { float a; }; cbuffer Scene { L light; };", Language::Hlsl).unwrap();
    assert_eq!((&*found.resources[0].name, found.structs.len()), ("Scene", 0));
    assert_eq!(declared("cbuffer Scene { flaot a; };", Language::Hlsl), None);
}

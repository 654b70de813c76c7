use crate::*;

#[test]
fn every_description_names_a_real_built_in() {
    let mut unknown = Vec::new();
    for language in [Wgsl, Hlsl, Slang, Glsl] {
        let options = ReadOptions { language, ..ReadOptions::default() };
        let mut checker = indexer(language)("", &options, &mut String::new).checker;
        let descriptions = descriptions(language);
        assert!(descriptions.built_ins().count() > 150);
        for (receiver, name) in descriptions.built_ins() {
            let declaration = match receiver {
                "" => {
                    let is_known = checker.built_in(name).is_some();
                    unknown.extend((!is_known).then(|| format!("{language:?} {name}")));
                    continue;
                }
                "[" => "int it[2]",
                "Texture" => "Texture2D it",
                "StructuredBuffer" | "RWStructuredBuffer" => "RWStructuredBuffer<int> it",
                "Append" => "AppendStructuredBuffer<int> it",
                "Consume" => "ConsumeStructuredBuffer<int> it",
                "ByteAddress" | "RWByteAddress" => "RWByteAddressBuffer it",
                "Atomic" => "groupshared Atomic<int> it",
                _ => panic!("no type stands for {receiver}"),
            };
            let (mut analysis, offset) =
                at(language, &format!("{declaration}; void f() {{ it.${name} }}"));
            if analysis.hover(offset).is_none_or(|it| it.text.is_empty()) {
                unknown.push(format!("{language:?} {receiver}.{name}"));
            }
        }
    }
    assert_eq!(unknown, [""; 0]);
}

#[test]
fn signatures_are_those_of_the_checkers() {
    for (language, source, code) in [
        (Hlsl, "$lerp", "T lerp(T a, T b, T t)"),
        (Hlsl, "$sincos", "void sincos(T radians, out T sine, out T cosine)"),
        (Hlsl, "ByteAddressBuffer b; void f() { b.$Load2 }", "uint2 Load2(uint offset)"),
        (Hlsl, "StructuredBuffer<float3> b; void f() { b.$Load }", "float3 Load(uint index)"),
        (Hlsl, "static int binding; [[vk::$binding(0)]] Texture2D t;", "binding"),
        (Glsl, "uniform $Block { int n; };", "uniform Block"),
        (Glsl, "$gl_FragCoord", "vec4 gl_FragCoord"),
        (Wgsl, "$textureNumLevels", "fn textureNumLevels(texture) -> u32"),
        (Wgsl, "const position = 1; fn f(@builtin($position) p: vec4f) {}", "position: vec4f"),
    ] {
        assert_eq!(hover(language, source), code);
    }
}

#[test]
fn a_type_of_numbers_is_described() {
    for (language, source, text) in [
        (Hlsl, "$float2x3", "A matrix of 32-bit float, with 2 rows and 3 columns."),
        (Glsl, "$mat2x3", "A matrix of 32-bit float, with 2 columns and 3 rows."),
        (Wgsl, "$vec3u", "A vector of 3 × 32-bit unsigned integer."),
    ] {
        let (mut analysis, offset) = at(language, source);
        assert_eq!(analysis.hover(offset).unwrap().text, text);
    }
}

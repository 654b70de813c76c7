//! The rule buttons against the compiler: a struct declared under any rules, and laid out afresh by
//! others, must be what the compiler makes of it under those.

use shaderlens_explain::layout::Rules;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::reflection::ResourceKind;
use shaderlens_model::types::Shape;
use shaderlens_model::{Language, Type};

/// The type of the first member of each buffer, in order.
fn declared(language: Language, source: &str) -> Vec<Type> {
    let options = ReadOptions { language, ..Default::default() };
    let reading = shaderlens_compiler::read(source, &options, None);
    let lowered = reading.lowered.unwrap_or_else(|| panic!("{source}\n{:?}", reading.diagnostics));
    let first = |resource: shaderlens_model::reflection::Resource| {
        let ResourceKind::Buffer(buffer) = resource.kind else { panic!("{source}") };
        match buffer.ty.shape {
            Shape::Array { element, .. } => *element,
            Shape::Struct(members) => members[0].ty.clone(),
            _ => panic!("{source}"),
        }
    };
    lowered.reflection.resources.into_iter().map(first).collect()
}

/// Without the strides of a matrix of one component, which place nothing.
fn placed(mut ty: Type) -> Type {
    match &mut ty.shape {
        &mut Shape::Matrix { scalar, outer: 1, inner: 1, .. } => ty.shape = Shape::Scalar(scalar),
        Shape::Array { element, .. } => **element = placed((**element).clone()),
        Shape::Struct(members) => members.iter_mut().for_each(|it| it.ty = placed(it.ty.clone())),
        _ => {}
    }
    ty
}

/// Puts each type alone, in an array and in an inner struct, between members of every size.
fn check(language: Language, types: &[String], small: [&str; 3], buffers: &str, rules: &[Rules]) {
    let member = |ty: &str, name: &str, length: Option<u32>| match (language, length) {
        (Language::Wgsl, None) => format!("{name}: {ty},"),
        (Language::Wgsl, Some(length)) => format!("{name}: array<{ty}, {length}>,"),
        (_, None) => format!("{ty} {name};"),
        (_, Some(length)) => format!("{ty} {name}[{length}];"),
    };
    let prelude = match language {
        Language::Wgsl => "enable f16;",
        Language::Glsl => {
            "#version 460\n#extension GL_EXT_scalar_block_layout : require\n\
             #extension GL_EXT_shader_explicit_arithmetic_types : require"
        }
        _ => "",
    };
    for ty in types {
        let inner = member(ty, "a", None) + &member(small[1], "b", None);
        let mut members = String::new();
        let parts = [(&**ty, None), (ty, Some(1)), (ty, Some(3)), ("I", None), ("I", Some(2))];
        for (index, (ty, length)) in parts.into_iter().enumerate() {
            for (at, small) in small.iter().enumerate() {
                members += &member(small, &format!("s{index}{at}"), None);
                members += &member(ty, &format!("m{index}{at}"), length);
            }
        }
        let source =
            format!("{prelude}\nstruct I {{ {inner} }};\nstruct S {{ {members} }};\n{buffers}");
        let layouts = declared(language, &source);
        assert_eq!(layouts.len(), rules.len());
        for (from, start) in rules.iter().zip(&layouts) {
            for (to, expected) in rules.iter().zip(&layouts) {
                assert!(
                    placed(to.apply(start)) == placed(expected.clone()),
                    "{language:?} `{ty}` from {from:?} to {to:?}"
                );
            }
        }
    }
}

/// Each pattern with `S` for each scalar, `N` for 2 to 4, and `R` and `C` for `least` to 4.
fn spell(patterns: &[&str], scalars: &[&str], least: u32) -> Vec<String> {
    let mut all = Vec::new();
    for (pattern, scalar) in patterns.iter().flat_map(|it| scalars.iter().map(move |s| (it, s))) {
        for (rows, columns) in (least..=4).flat_map(|r| (least..=4).map(move |c| (r, c))) {
            let sized = pattern.replace('R', &rows.to_string()).replace('C', &columns.to_string());
            all.push(sized.replace('N', &rows.max(2).to_string()).replace('S', scalar));
        }
    }
    all.sort();
    all.dedup();
    all
}

const HLSL_TYPES: [&str; 4] = ["S", "SN", "SRxC", "row_major SRxC"];
const HLSL_SMALL: [&str; 3] = ["half", "float", "float3"];

#[test]
fn hlsl_agrees() {
    let buffers = "cbuffer A { S a; float end; }; StructuredBuffer<S> b;
        [numthreads(1, 1, 1)] void main() {}";
    let types = spell(&HLSL_TYPES, &["half", "float", "double"], 1);
    check(Language::Hlsl, &types, HLSL_SMALL, buffers, &[Rules::D3d, Rules::Structured]);
}

#[test]
fn slang_agrees() {
    let buffers = "StructuredBuffer<S, Std140DataLayout> a; StructuredBuffer<S> b;
        StructuredBuffer<S, ScalarDataLayout> c; [numthreads(1, 1, 1)] void main() {}";
    let types = spell(&HLSL_TYPES, &["half", "double"], 1);
    check(
        Language::Slang,
        &types,
        HLSL_SMALL,
        buffers,
        &[Rules::Std140, Rules::Std430, Rules::Scalar],
    );
}

#[test]
fn glsl_agrees() {
    let buffers = "layout(std140) buffer A { S a; }; layout(std430) buffer B { S b; };
        layout(scalar) buffer C { S c; }; layout(local_size_x = 1) in; void main() {}";
    let mut types = spell(&["SvecN", "SmatCxR"], &["f16", "", "d"], 2);
    types.extend(["bool", "uint8_t", "u8vec3", "int64_t"].map(String::from));
    let rules = [Rules::Std140, Rules::Std430, Rules::Scalar];
    check(Language::Glsl, &types, ["float16_t", "float", "vec3"], buffers, &rules);
}

#[test]
fn wgsl_agrees() {
    let buffers = "@group(0) @binding(0) var<storage> a: array<S>;";
    let types = spell(&["S", "vecN<S>", "matCxR<S>"], &["f16", "f32"], 2);
    check(Language::Wgsl, &types, ["f16", "f32", "vec3f"], buffers, &[Rules::Wgsl]);
}

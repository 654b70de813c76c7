use crate::read;
use shaderlens_interface::Api;
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};
use shaderlens_raise::Reach;
use shaderlens_raise::boundary::{to_stage_globals, to_stage_parameters};
use shaderlens_tree::{Io, Program, Storage, TypeId};

fn described(program: &Program, name: &str, ty: TypeId, io: &Io) -> String {
    if let members @ [_, ..] = program.types.members(ty) {
        let members = members.iter().map(|it| described(program, &it.name, it.ty, &it.io));
        return format!("{name} {{ {} }}", members.collect::<Vec<_>>().join(", "));
    }
    let location = io.location.map_or(String::new(), |location| format!(" @{location}"));
    format!("{name}: {}{location}", program.types.name(ty, Glsl))
}

/// The stage globals of each entry point.
fn globals(language: Language, source: &str) -> Vec<String> {
    let mut program = read(language, source);
    to_stage_globals(&mut program, Api::Vulkan).unwrap();
    let of_entry = |entry| {
        let mut used = Reach::of_entry(&program, entry).globals;
        used.sort();
        let used = used.into_iter().map(|id| &program[id]);
        let used = used.filter(|it| matches!(it.storage, Storage::Input | Storage::Output));
        used.map(|it| described(&program, &it.name, it.ty, &it.io)).collect::<Vec<_>>().join(", ")
    };
    program.entry_points.iter().map(of_entry).collect()
}

/// The first entry point's signature, and how many functions it reaches.
fn signature(language: Language, source: &str) -> (String, usize) {
    let mut program = read(language, source);
    to_stage_parameters(&mut program, Api::WebGpu, &|_| false).unwrap();
    let function = &program[program.entry_points[0].function];
    let parameters = function.parameters.iter().map(|parameter| {
        let local = &function[parameter.local];
        described(&program, &local.name, local.ty, &parameter.io)
    });
    let result = described(&program, "->", function.result, &function.result_io);
    let text = format!("{} {result}", parameters.collect::<Vec<_>>().join(", "));
    (text, Reach::of(&program).functions.len())
}

#[test]
fn locations_follow_declarations_and_matrices_stay_whole() {
    let source = "struct V { float4 p : SV_Position; bool lit : B; float clip : SV_ClipDistance; };
        V main(float3x4 m : M, float q : Q, out float extra[2] : E) {
            V v = { m[0], q > 0, q }; extra[0] = extra[1] = q; return v;
        }";
    let expected = "m: mat3x4 @0, q: float @3, gl_Position: vec4, lit: uint @0, \
        out_extra: float[2] @1, gl_ClipDistance: float[1]";
    assert_eq!(globals(Hlsl, source), [expected]);
}

#[test]
fn a_semantic_has_one_location_in_both_stages() {
    let source = "struct V { float4 p : SV_Position; float3 n : NORMAL; float2 uv : TEXCOORD0; };
        [shader(\"vertex\")] V vs() { return (V)0; }
        [shader(\"pixel\")] float4 ps(float2 uv : texcoord) : SV_Target1 { return uv.xyxy; }";
    let expected = ["gl_Position: vec4, n: vec3 @0, uv: vec2 @1", "uv: vec2 @1, result: vec4 @1"];
    assert_eq!(globals(Hlsl, source), expected);
}

#[test]
fn slang_alone_counts_instances_from_the_draw() {
    let source =
        "[shader(\"vertex\")] float4 main(uint i : SV_InstanceID) : SV_Position { return i; }";
    assert_eq!(globals(Hlsl, source), ["gl_InstanceIndex: int, gl_Position: vec4"]);
    let expected = "gl_InstanceIndex: int, gl_BaseInstance: int, gl_Position: vec4";
    assert_eq!(globals(Slang, source), [expected]);
}

#[test]
fn a_signature_that_can_stay_does() {
    let source = "struct V { float4 p : SV_Position; float2 uv : UV; };
        V main(float2 uv : UV) { V v = { uv.xyxy, uv }; return v; }";
    assert_eq!(signature(Hlsl, source), ("uv: vec2 @0 -> { p: vec4, uv: vec2 @0 }".into(), 1));
}

#[test]
fn stage_globals_become_parameters_without_a_wrapper() {
    let source = "#version 450
        layout(location = 0) in vec2 unused;
        layout(location = 1) in vec2 uv;
        layout(location = 2) in mat2 turn;
        layout(location = 0) out vec2 turned;
        vec2 twice() { return 2 * uv; }
        void main() { turned = turn * twice(); gl_Position = vec4(gl_VertexIndex); }";
    let expected = "uv_in: vec2 @1, turn_0: vec2 @2, turn_1: vec2 @3, vertex_index: uint \
        -> { turned: vec2 @0, gl_Position: vec4 }";
    assert_eq!(signature(Glsl, source), (expected.into(), 2));
}

#[test]
fn many_returns_get_one_wrapper() {
    let returns: String = (0..40).map(|at| format!("if (x == {at}) return {at};")).collect();
    let source = format!(
        "float4 main(float x : X, out float depth : SV_Depth) : SV_Target {{ depth = x; {returns} return 0; }}"
    );
    let expected = "x: float @0 -> { output: vec4 @0, depth: float }";
    assert_eq!(signature(Hlsl, &source), (expected.into(), 2));
}

#[test]
fn a_body_that_never_ends_has_its_outputs() {
    let source = "#version 450
        layout(location = 0) out int r;
        void main() { for (;;) r = gl_VertexIndex; }";
    assert!(signature(Glsl, source).0.ends_with("-> { r: int @0, position: vec4 }"));
}

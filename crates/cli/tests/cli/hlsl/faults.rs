//! What cannot be translated is named, on its line.

use super::OUT;
use crate::support::Shader;

#[track_caller]
fn refuses(source: &str, line: u32, words: &str) {
    let shader = Shader::new("shader.hlsl", &format!("{OUT}{source}"));
    shader
        .command("compile --target hlsl")
        .fails(1, &[words, &format!("shader.hlsl:{}:", line + 1)]);
}

#[test]
fn recursion_is_refused() {
    refuses(
        "uint f(uint n) {\nreturn f(n); }\n[numthreads(1,1,1)] void main() { f(1); }",
        2,
        "recursively",
    );
}

#[test]
fn a_resource_cannot_be_chosen_at_run_time() {
    let start = "RWStructuredBuffer<uint> other;
        [numthreads(1,1,1)] void main(uint i : SV_GroupIndex) { RWStructuredBuffer<uint> b = result;\n";
    refuses(&format!("{start} if (i) b = other;\n b[0] = 1; }}"), 4, "depends on the run");
    refuses(&format!("{start} while (i--) {{ b[0] = 1;\n b = other; }} }}"), 4, "in a loop");
}

#[test]
fn other_stages_are_named() {
    refuses("[maxvertexcount(3)] void main() {}", 1, "geometry shaders");
    refuses("[shader(\"raygeneration\")] void main() {}", 1, "raygeneration shaders");
}

#[test]
fn a_semantic_must_fit_its_stage() {
    refuses("[numthreads(1,1,1)] void main(\nuint i : SV_VertexID) {}", 2, "'SV_VertexID'");
    refuses("[numthreads(1,1,1)] void main(\nuint i) {}", 2, "needs a semantic");
}

#[test]
fn members_cannot_overlap() {
    let source = "cbuffer C { float4 a : packoffset(c0);\nfloat b : packoffset(c0.y); };
        [numthreads(1,1,1)] void main() {}";
    refuses(source, 2, "'b' overlaps 'a'");
}

#[test]
fn huge_types_are_refused() {
    let source = "groupshared float4 big[65536][65536];
        [numthreads(1,1,1)] void main() { big[0][0] = 1; }";
    Shader::new("shader.hlsl", source)
        .command("compile --target hlsl")
        .fails(1, &["cannot hold more than"]);
}

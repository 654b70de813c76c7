use crate::*;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use shaderlens_model::limits::STACK_BYTES;

const WGSL_REST: &str = "/* é */ var<function> a = array(1, 2); let p = &bodies[N - 1]; let q = &a;
    for (var i = 0u; i < arrayLength(&bodies); i++) { (*q)[i] += i32((*p).position.x); }
    switch a[0] { case 1, 2 { return frexp(1.5).fract; } default { } }
    loop { let t = textureLoad(image, vec2(0), 0).rg; continuing { break if t.x > scale.x; } }
    return (m * body.position).y + modf(weight2(q, K).x).whole + ALL[1].z; }
    override K: u32 = 2; var<workgroup> shared_sum: array<atomic<u32>, K>; var<private> scale: vec2u;
    const ALL = array(vec3(1.0), vec3(2.0));
    fn weight2(p: ptr<function, array<i32, 2>>, k: u32) -> vec2f { return vec2f(f32((*p)[k])); }
    @compute @workgroup_size(K) fn main(@builtin(local_invocation_id) id: vec3u) {
        let old = atomicCompareExchangeWeak(&shared_sum[id.x], 1, 2).old_value; var b = array(1, 2);
        _ = weight2(&b, old).yx.x + weight(bodies[K], mat3x2f()); }";
const HLSL: &str = "#define TWICE(x) (x + x)\nnamespace N { enum E { One, Two = 2 }; struct A { int a : 3; }; }
    template<typename T, int K> struct Box : N::A { T held[K]; T get(int i = 0) { return held[i]; } };
    cbuffer C : register(b0) { float4x4 m; }; RWStructuredBuffer<Box<float2, 2> > boxes; // ü
    Texture2D<float4> image; SamplerState s; RWByteAddressBuffer raw; typedef vector<uint, 2> U;
    template<typename T> T unused(T t) { Box<T, 3> b; return b.get().x + t; }
    [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
        for (int i = 0; i < N::Two; i++) { raw.Store(TWICE(i), boxes[id.x].get(i).y); }
        switch (id.x) { case 1: { U u = mul(m, image.SampleLevel(s, id.xy, 0)).xy; break; } } }";
const SLANG: &str = "interface IShape { associatedtype P; float area(); property int n { get; }
        float twice<U : IShape>(U u) { return u.area() + this.area(); } }
    struct Square : IShape { typealias P = int; float side; __init(float s) { side = s; }
        float area() { return side * side; } property int n { get { return 4; } } }
    extension<T : IFloat> vector<T, 2> { T first() { return this.x; } }
    float sum<each T>(expand each T all) { return 0; } groupshared Atomic<int> count; Sampler2D image;
    float total<T : IShape, let K : int>(T all[K], IShape other) { var t = makeTuple(1, all[0].area());
        let f = (int x) => x + t._0; Optional<Square> o = Square(2); if (let q = o) { count.add(q.n); }
        return other.area() + f(1) + image.Sample(0).xy.first() + o.value.side; }";
const GLSL: &str = "#version 450\nlayout(local_size_x = 2) in; struct L { vec3 p; float w[2]; };
    layout(std430, binding = 0) buffer B { uint n; L all[]; } data; layout(binding = 1) uniform U { mat3 m; };
    layout(binding = 2) uniform sampler2D image; float f(in L l, out int k);
    void main() { int k, j = data.all.length(); do { L l = L(m[0].stp, float[2](1, 2));
        data.all[gl_GlobalInvocationID.x].w[k] = f(l, k) + textureLod(image, l.p.xy, 0).r; } while (k < j); }
    float f(in L l, out int k) { k = 1; return l.w[0]; }";

fn ask_everything(analysis: &mut Analysis, offset: usize) {
    let text = analysis.text().to_owned();
    let mut spans = analysis.uses(offset);
    spans.extend(analysis.definition(offset));
    spans.extend(analysis.hover(offset).map(|it| it.span));
    assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "at {offset} in {text}");
    assert!(analysis.signatures(offset).is_none_or(|(all, _)| !all.is_empty()));
    assert!(analysis.complete(offset).is_none_or(|it| it.from <= offset));
}

fn ask_about_damaged(language: Language, source: String) {
    let rounds = std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap());
    let run = move || {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let mut place = |text: &str| text.floor_char_boundary(random.random_range(0..=text.len()));
        let mut whole = analyse(language, &source);
        source.match_indices('.').for_each(|(dot, _)| ask_everything(&mut whole, dot + 1));
        for round in 0..rounds {
            let (mut text, mut cut) = (source.clone(), 0);
            for _ in 0..=round % 3 {
                cut = place(&text);
                let (end, from) = (text.floor_char_boundary(cut + round % 17), place(&source));
                let stray = &source[from..source.floor_char_boundary(from + round % 7)];
                text.replace_range(cut..if round % 4 == 0 { text.len() } else { end }, stray);
            }
            let mut analysis = analyse(language, &text);
            let dots = text.match_indices('.').map(|(dot, _)| dot + 1).skip(round % 5).step_by(5);
            for offset in dots.chain([cut, text.len(), place(&text), place(&text)]) {
                ask_everything(&mut analysis, offset);
            }
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
}

#[test]
fn cut_off_and_garbled_wgsl_can_be_asked_about() {
    ask_about_damaged(Wgsl, format!("{WGSL} {WGSL_REST}"));
}

#[test]
fn cut_off_and_garbled_hlsl_can_be_asked_about() {
    ask_about_damaged(Hlsl, HLSL.into());
}

#[test]
fn cut_off_and_garbled_slang_can_be_asked_about() {
    ask_about_damaged(Slang, SLANG.into());
}

#[test]
fn cut_off_and_garbled_glsl_can_be_asked_about() {
    ask_about_damaged(Glsl, GLSL.into());
}

#[test]
fn errors_past_the_limit_of_a_compile_do_not_end_the_analysis() {
    let faults: String = (0..150).map(|n| format!("unknown{n}();")).collect();
    let source = format!("struct S {{ int n; }}; void f() {{ {faults} }} void g(S s) {{ s.$ }}");
    assert_eq!(labels(Hlsl, &source), ["n"]);
}

//! What `compile` writes computes the same as its source, and other languages' rules hold in it.

use crate::support::{Shader, floats, project_shader, words};

/// The buffer `o` of `length` words, from the source and from its HLSL, which must agree.
#[track_caller]
fn through_hlsl(name: &str, source: &str, length: usize) -> Vec<u8> {
    let shader = Shader::new(name, source);
    let hlsl = Shader::new("via.hlsl", &shader.command("compile --target hlsl").succeeds().stdout);
    let [direct, via] = [shader, hlsl].map(|shader| {
        let shader = shader.with_file("in.bin", vec![0; 4 * length]);
        shader.command("run --engine cpu --input o=in.bin --output o=out.bin").succeeds();
        shader.file("out.bin")
    });
    assert_eq!(direct, via);
    direct
}

fn hlsl(declarations: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<uint> o; {declarations}
        [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {{ {body} }}"
    )
}

const OUT_OF_BOUNDS: &str = "struct S { m: mat2x2f, head: array<u32, 2>, rest: array<u32> }
    @group(0) @binding(0) var<storage, read_write> o: S;
    var<workgroup> total: u32;
    @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {
        o.m[zero + 2][zero + 5] = bitcast<f32>(0x3f800000u);
        o.head[i32(zero) - 1] = 2;
        o.rest[9] = total + 3;
    }";

#[test]
fn wgsl_indices_are_clamped_in_buffers_too() {
    let result = words(&through_hlsl("a.wgsl", OUT_OF_BOUNDS, 8));
    assert_eq!(result, [0, 0, 0, 0x3f80_0000, 0, 2, 0, 3]);
}

#[test]
fn the_guards_of_wgsl_can_be_left_out() {
    let source = OUT_OF_BOUNDS.replace("size(1)", "size(2)").replace("+ 3;", "+ 3; total = 1;");
    let shader = Shader::new("a.wgsl", &source);
    for target in ["hlsl", "glsl"] {
        let guards = |flags: &str| {
            let text = shader.command(&format!("compile -t {target} {flags}")).succeeds().stdout;
            [text.contains("min("), text.contains("arrier")]
        };
        assert_eq!(guards(""), [true, true]);
        assert_eq!(guards("--unguarded"), [false, false]);
        assert_eq!(guards("--unguarded --clamp-indices"), [true, false]);
        assert_eq!(guards("--as-wgpu"), [false, true]);
    }
}

#[test]
fn hlsl_keeps_its_own_rule_for_the_end_of_a_buffer() {
    let shader = Shader::new("a.hlsl", &hlsl("", "o[zero + 9] = 1;"));
    assert!(!shader.command("compile -t hlsl --clamp-indices").succeeds().stdout.contains("min("));
}

#[test]
fn frexp_keeps_the_sign() {
    let body = "float e; o[0] = asuint(frexp(zero - 8.0, e)); o[1] = asuint(e);
        o[2] = asuint(frexp(float(zero), e)); o[3] = asuint(e);
        half2 h; o[4] = asuint(float(frexp(half2(1, zero - 3.0), h).y)); o[5] = asuint(float(h.y));";
    let result = floats(&through_hlsl("a.hlsl", &hlsl("", body), 6));
    assert_eq!(result, [-0.5, 4.0, 0.0, 0.0, -0.75, 2.0]);
}

#[test]
fn hlsl_divides_by_zero_and_converts_nan_as_d3d_does() {
    let body = "o[0] = 5 / zero; o[1] = 5 % zero; uint2 v = 4 / uint2(2, zero); o[2] = v.x;
        o[3] = v.y; o[4] = int(asfloat(0x7fc00000 + zero));";
    assert_eq!(words(&through_hlsl("a.hlsl", &hlsl("", body), 5)), [!0, !0, 2, !0, 0]);
}

#[test]
fn a_double_may_occur_only_inside_an_expression() {
    let shader = Shader::new("a.hlsl", &hlsl("", "o[0] = uint(1e9L / double(zero + 3));"));
    assert_eq!(words(&shader.output("gpu", "o"))[0], 333_333_333);
}

#[test]
fn static_members_are_defined_outside_their_struct() {
    let declarations = "struct S { static const uint2 k; static const int n; static uint count;
            uint get() { return k.y + count++; } };
        const uint2 S::k = uint2(1, 2); static const int S::n = 3; uint S::count = 10;";
    let body = "S s; uint a[S::n] = { s.get(), s.get(), 0 }; o[0] = a[0]; o[1] = a[1];";
    assert_eq!(words(&through_hlsl("a.hlsl", &hlsl(declarations, body), 2)), [12, 13]);
}

#[test]
fn bit_fields_wrap_and_share_words() {
    let shader = Shader::new("a.hlsl", &project_shader("language/bit-fields.hlsl"));
    assert!(shader.command("run --engine cpu").succeeds().stdout.contains("✓ expect"));
    let body = "S s = { 13 }; s.b = 14; o[0] = s.a; o[1] = s.b; o[2] = sizeof(S);";
    let source = hlsl("struct S { uint a : 3; int b : 4; uint c : 25; }", body);
    assert_eq!(words(&through_hlsl("a.slang", &source, 3)), [5, !1, 4]);
}

#[test]
fn bit_fields_that_compilers_disagree_on_are_refused() {
    let fails = |members: &str, body, message| {
        let shader = Shader::new("a.hlsl", &hlsl(&format!("struct S {{ {members} }};"), body));
        shader.command("compile -t hlsl").fails(1, &[message]);
    };
    fails("uint a : 3; uint16_t b : 3;", "", "differ in size");
    fails("uint a : 3;", "S s = { 1 }; o[0] = (uint)s;", "has bit fields");
    fails("uint a : 3;", "S s = (S)5;", "has bit fields");
    fails("uint a : 33;", "", "wider than its type");
    fails("uint a : 3;", "const S s = { 1 }; s.a = 2;", "cannot be changed");
}

#[test]
fn what_hlsl_compilers_read_differently_gets_a_warning() {
    let warnings = |declarations| {
        Shader::new("a.hlsl", &hlsl(declarations, "")).command("compile -t hlsl").succeeds().stderr
    };
    assert!(warnings("static double d = 0.1;").contains("end it with `L` or `f`"));
    assert!(warnings("static const int W = 3; struct S { uint a : W; };").contains("write `(W)`"));
    assert_eq!(warnings("static double a = 0.5, b = 0.1L, c = 0.1f; static float d = 0.1;"), "");
}

#[test]
fn a_wgsl_table_may_have_thousands_of_elements() {
    let list = |item: fn(u32) -> String| (0..2050).map(item).collect::<Vec<_>>().join(", ");
    let source = format!(
        "const a = array<u32, 2050>({0}); var<private> b: array<vec2<u32>, 2050> = array({1},);
        const origin = vec2u(); @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() {{
            const c = array({2});
            o[0] = a[2049]; o[1] = b[o[1] + 2047].y; o[2] = u32(c[2046] * -2);
        }}",
        list(|it| it.to_string()),
        list(|it| if it < 2040 { "origin".into() } else { format!("vec2<u32>(0, {it})") }),
        list(|it| format!("-{it}.5")),
    );
    assert_eq!(words(&through_hlsl("a.wgsl", &source, 3)), [2049, 2047, 4093]);
}

#[test]
fn long_chains_are_cut_and_keep_their_values() {
    let repeat =
        |part: &str| (0..300).map(|n| part.replace('#', &n.to_string())).collect::<String>();
    let helper =
        format!("uint pick(uint x) {{ {} return 7; }}", repeat("if (x == #) return 2 * #; else "));
    let body = format!(
        "uint n = 0; o[0] = zero{}; o[1] = {}7; o[2] = pick(zero + 250); o[3] = pick(zero + 999);
         o[4] = zero > 0{}; o[5] = n;",
        repeat(" + (zero + #)"),
        repeat("zero + 200 == # ? 3 * # : "),
        repeat(" || n++ == 123"),
    );
    let source = hlsl(&helper, &body);
    let shader = Shader::new("a.hlsl", &source);
    for (target, name) in [("hlsl", "b.hlsl"), ("glsl", "b.comp"), ("wgsl", "b.wgsl")] {
        let text = shader.command(&format!("compile -t {target}")).succeeds().stdout;
        assert!(text.contains("partial") && text.contains("undecided"), "{text}");
        let back = Shader::new(name, &format!("//! buffer o 6\n{text}"));
        assert_eq!(words(&back.output("cpu", "o")), [44850, 600, 500, 7, 1, 124], "{target}");
    }
}

#[test]
fn msl_saturates_a_float_that_becomes_16_bits() {
    let source = project_shader("writers/to-int16.hlsl");
    let unsigned =
        source.replace("(int16_t)d[1]", "uint16_t2(d[1], d[2]).y + ((uint16_t2)d[3].xx).x");
    for (source, bound) in [(source, "32767"), (unsigned, "65535")] {
        let text = Shader::new("a.hlsl", &source).command("compile -t msl").succeeds().stdout;
        assert!(text.contains(bound), "{text}");
    }
}

#[test]
fn a_zero_vector_fills_its_components_on_the_gpu() {
    let source = project_shader("writers/zero-vector-gpu.hlsl");
    assert_eq!(words(&Shader::new("a.hlsl", &source).output("gpu", "o")), [5]);
}

#[test]
fn as_wgpu_refuses_the_arrays_of_resources_that_naga_lacks() {
    let shader = Shader::new("a.frag", &project_shader("interface/bindless.frag"));
    for target in ["hlsl", "glsl"] {
        shader.command(&format!("compile -t {target} --as-wgpu")).fails(1, &["array of resources"]);
    }
}
